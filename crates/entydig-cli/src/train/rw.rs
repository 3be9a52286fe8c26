use anyhow::Result;
use entydig::Method;
use entydig::model::home;
use entydig::sense_vectors::RandomWalks;

use super::skipgram::{Settings, show_on};
use crate::common::{ModelChoice, probability, progress};

/// Train the method rw's sense vectors on random walks in the lexicon's graph
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig train rw
  entydig train rw --tree --stop 0.3")]
pub struct Args {
    /// The probability that a walk stops after each step
    #[arg(long, value_name = "P", default_value_t = RandomWalks::default().stop, value_parser = probability)]
    stop: f32,
    /// Walks from each sense in each pass
    #[arg(long, value_name = "N", default_value_t = RandomWalks::default().walks)]
    walks: usize,
    /// Keep to the tree of primary descriptors
    #[arg(long)]
    tree: bool,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        home::writable()?;
        let (model, mut walks) = (self.model.load()?, RandomWalks::default());
        walks.skip_gram = self.settings.checked()?;
        walks.stop = self.stop;
        walks.walks = self.walks;
        walks.tree = self.tree;
        let vectors = walks.train(&model, &show_on(&progress()))?;
        super::pp::store(&vectors, &model, Method::Rw)
    }
}

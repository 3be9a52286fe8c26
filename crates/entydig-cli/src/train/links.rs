use std::path::PathBuf;

use anyhow::Result;
use entydig::formats::weights;
use entydig_thesaurus::evaluation::Study;

use crate::common::ModelChoice;
use crate::link::read;

/// Fit the weights that `link` combines its evidence with
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig train links thesaurus.tsv --gold gold.tsv -o weights.json")]
pub struct Args {
    /// The thesaurus that the gold entries are from
    thesaurus: PathBuf,
    /// A table of some of its entries, with the right senses in the column sense
    #[arg(long, value_name = "FILE")]
    gold: PathBuf,
    /// The file to write the weights to, as JSON
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let study =
            Study::new(self.model.load()?, read(&self.thesaurus)?, Some(&read(&self.gold)?))?;
        Ok(weights::write(&study.fit()?, &self.output)?)
    }
}

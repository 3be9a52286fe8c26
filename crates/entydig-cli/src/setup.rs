use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use entydig::model::home;
use entydig_sv::setup::Sources;
use indicatif::{HumanBytes, HumanCount};

use crate::common::{progress, say};

/// Build the full model: all of SALDO, its morphology and word vectors. Or one from a wordnet
#[derive(clap::Args)]
#[command(
    after_help = "The model is stored in $ENTYDIG_HOME, or else in the platform's data folder.

Examples:
  entydig setup
  entydig setup --from ~/saldo --vectors ~/sv_core_news_lg-3.8.0.tar.gz
  entydig setup --wordnet wordnet-3.0.tar.gz --name en --examples semcor-3.0.tar.gz"
)]
pub struct Args {
    /// A folder with saldo.xml and saldom.xml, compressed or not
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Word vectors: a spaCy package, or word2vec's binary or text format
    #[arg(long, value_name = "PATH")]
    vectors: Option<PathBuf>,
    /// Build the model without word vectors
    #[arg(long, conflicts_with = "vectors")]
    no_vectors: bool,
    /// Download the files from under this address, not from the official ones
    #[arg(long, value_name = "URL", env = "ENTYDIG_MIRROR")]
    mirror: Option<String>,
    #[command(flatten)]
    wordnet: crate::setup_wordnet::Args,
}

/// Lets one process at a time build a model, so that none undoes or repeats another's work.
pub fn wait_for_turn() -> Result<std::fs::File> {
    Ok(home::lock(|| say("Waiting for another entydig to finish building a model."))?)
}

impl Args {
    pub fn run(self) -> Result<()> {
        let _turn = wait_for_turn()?;
        let bar = progress();
        bar.enable_steady_tick(Duration::from_millis(200));
        if self.wordnet.is_given() {
            return self.wordnet.run(self.vectors, &bar);
        }
        let mut sources = Sources::default();
        (sources.from, sources.vectors) = (self.from, self.vectors);
        (sources.without_vectors, sources.mirror) = (self.no_vectors, self.mirror);
        let built = sources.build(&|task, done, total| {
            bar.set_message(match (done, total) {
                (0, _) => task.to_owned(),
                (_, None) => format!("{task}: {}", HumanBytes(done)),
                (_, Some(total)) => {
                    format!("{task}: {} of {}", HumanBytes(done), HumanBytes(total))
                }
            });
        })?;
        let path = home::save(&built.model)?;
        bar.finish_and_clear();
        let (name, senses) =
            (&built.model.name, HumanCount(built.model.lexicon().senses().len() as u64));
        say(format_args!("The model {name}, with {senses} senses, is at {}.", path.display()));
        if let Some(why) = built.missing_vectors {
            say(format_args!("It has no word vectors, and is less accurate for it. {why}"));
        }
        Ok(())
    }
}

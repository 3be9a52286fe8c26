use std::path::PathBuf;

use anyhow::{Result, ensure};
use entydig::model::home;
use entydig_wordnet::Sources;
use indicatif::{HumanCount, ProgressBar};

use crate::common::say;

/// The options of `setup` for a wordnet.
#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "A model from a wordnet")]
pub struct Args {
    /// Princeton's database files in a folder or archive, or a WN-LMF file. Repeat it for
    /// extensions of that file
    #[arg(long, value_name = "PATH", requires = "name", conflicts_with = "from")]
    wordnet: Vec<PathBuf>,
    /// The model's name, for --model
    #[arg(long, requires = "wordnet")]
    name: Option<String>,
    /// A sense-annotated corpus: SemCor's tagfiles, Raganato's XML, JSON Lines or CoNLL-U
    #[arg(long, value_name = "CORPUS", requires = "wordnet")]
    examples: Vec<PathBuf>,
    /// More relations: two synsets or senses on each line, or a wordnet that has them
    #[arg(long, value_name = "FILE", requires = "wordnet")]
    relations: Vec<PathBuf>,
}

impl Args {
    pub fn is_given(&self) -> bool {
        !self.wordnet.is_empty()
    }

    pub fn run(self, vectors: Option<PathBuf>, bar: &ProgressBar) -> Result<()> {
        let name = self.name.unwrap_or_default();
        ensure!(
            !name.eq_ignore_ascii_case(entydig_sv::setup::NAME),
            "{name} is the name of the Swedish model; choose another"
        );
        home::path(&name)?;
        let mut files = self.wordnet.into_iter();
        let mut sources = Sources::new(files.next().unwrap_or_default());
        sources.extensions = files.collect();
        (sources.examples, sources.relations) = (self.examples, self.relations);
        sources.vectors = vectors;
        let built = sources.build(&name, &|task| bar.set_message(task.to_owned()))?;
        let path = home::save(&built.model)?;
        bar.finish_and_clear();
        built.notes.iter().for_each(say);
        say(format_args!(
            "The model {name}, with {} senses, is at {}. Use it with --model {name}.",
            HumanCount(built.model.lexicon().senses().len() as u64),
            path.display()
        ));
        Ok(())
    }
}

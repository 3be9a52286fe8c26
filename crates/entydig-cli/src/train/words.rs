use std::path::PathBuf;

use anyhow::Result;
use entydig::formats::Format;
use entydig::formats::training_text::{self, Units};
use entydig::formats::word2vec::Destination;
use entydig::vectors::TrainingText;

use super::skipgram::{Settings, show_on};
use crate::common::{ModelChoice, one_of, progress, say};

/// Train word vectors on text, by skip-gram with negative sampling
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig train words corpus.txt.gz -o words.bin
  entydig train words corpus.txt.gz --analyse -o words.bin --contexts contexts.bin")]
pub struct Args {
    /// The text, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file for the word vectors: word2vec's text if it ends in .txt or .vec, else binary
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A file for the context vectors
    #[arg(long, value_name = "FILE")]
    contexts: Option<PathBuf>,
    /// The text's format [default: by extension]
    #[arg(long, value_parser = one_of(Format::ALL), ignore_case = true)]
    format: Option<Format>,
    /// Train on lemmas such as rock..nn, with compounds split, in place of lower-case forms
    #[arg(long, alias = "analyze")]
    analyse: bool,
    /// Take the text as word2vec does: a sentence a line, and words between spaces
    #[arg(long, alias = "tokenized", conflicts_with_all = ["analyse", "format"])]
    tokenised: bool,
    /// Leave out words that occur less often
    #[arg(long, value_name = "N", default_value_t = 5)]
    min_count: u64,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let settings = self.settings.checked()?;
        let model = self.analyse.then(|| self.model.load()).transpose()?;
        let units = match &model {
            Some(model) => Units::Lemmas(model),
            None if self.tokenised => Units::Spaced,
            None => Units::Forms,
        };
        // A file that cannot be written is found out before the training, not after it.
        let words = Destination::create(&self.output)?;
        let contexts = self.contexts.as_deref().map(Destination::create).transpose()?;

        let (mut text, bar) = (TrainingText::new()?, progress());
        bar.enable_steady_tick(std::time::Duration::from_millis(200));
        for path in &self.files {
            bar.set_message(format!("reading {}", path.display()));
            let format = self.format.or(Format::of_path(path)).unwrap_or(Format::Text);
            training_text::read(format.open(path)?, format, units, settings.threads, &mut text)?;
        }
        let tokens = text.tokens();
        let trained = text.train(&settings, self.min_count, &show_on(&bar))?;
        bar.finish_and_clear();
        words.save(&trained.words)?;
        contexts.map(|file| file.save(&trained.contexts)).transpose()?;
        say(format_args!("Trained vectors for {} words on {tokens} tokens", trained.words.len()));
        Ok(())
    }
}

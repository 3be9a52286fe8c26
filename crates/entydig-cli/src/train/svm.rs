use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use entydig::experts::{Settings, Training};
use entydig::model::home;

use crate::common::{ModelChoice, Output, say};
use crate::eval::CorpusOptions;

/// Train word experts, a linear SVM for each lemma, for the method svm
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig train svm train.jsonl
  entydig train svm dev.jsonl --profiles --collocations
  entydig train svm senseval-train.xml --mapping senses.tsv")]
pub struct Args {
    /// Corpora with gold senses [default: the examples in the model's profiles]
    #[arg(value_name = "CORPUS")]
    paths: Vec<PathBuf>,
    /// Train on the examples in the model's profiles as well
    #[arg(long)]
    profiles: bool,
    /// Add the word's form, and the words and tags next to it, to the bag of words
    #[arg(long)]
    collocations: bool,
    /// Tokens of context to each side
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
    window: u16,
    /// The cost of a training error
    #[arg(short = 'C', long, value_name = "C", default_value_t = 1.0)]
    cost: f32,
    /// Write the features in SVMlight's format, and train nothing
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[command(flatten)]
    reading: CorpusOptions,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if self.export.is_none() {
            home::writable()?;
        }
        let (model, mut settings) = (self.model.load()?, Settings::default());
        (settings.window, settings.c) = (self.window.into(), self.cost);
        settings.collocations = self.collocations;
        let mut training = Training::new(&model, settings);
        for path in &self.paths {
            let corpus = self.reading.read(path, &model)?;
            let (used, path) = (training.add_corpus(&corpus), path.display());
            ensure!(
                used > 0,
                "{path} has no sense of an ambiguous lemma in the model {}",
                model.name
            );
            let labels = corpus.items.iter().flat_map(|item| &item.gold).map(|gold| gold.1.len());
            say(format_args!(
                "{path}: {used} of {} labels are senses of ambiguous lemmas in the model",
                labels.sum::<usize>()
            ));
        }
        if self.profiles || self.paths.is_empty() {
            say(format_args!("The model's profiles: {} examples", training.add_profiles()));
        }
        if self.export.is_some() {
            return Output { output: self.export }.write(|out| Ok(training.export(out)?));
        }
        let start = Instant::now();
        let (experts, seconds) = (training.train()?, start.elapsed().as_secs_f64());
        say(format_args!(
            "Trained experts for {} lemmas in {seconds:.3} s. They are at {}; use them with --method svm.",
            experts.lemmas(),
            experts.save(&model)?.display()
        ));
        Ok(())
    }
}

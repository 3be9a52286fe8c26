use std::path::PathBuf;

use anyhow::Result;
use entydig_thesaurus::Annotations;
use entydig_thesaurus::evaluation::{Sampling, Study};
use entydig_thesaurus::formats::SENSE;

use crate::common::ModelChoice;
use crate::link::{Target, read};

/// Draw ambiguous entries to label, from each class and part of speech
#[derive(clap::Args)]
#[command(after_help = "Examples:
  entydig thesaurus sample thesaurus.tsv --draw 4 -o sample.tsv")]
pub struct Args {
    /// The thesaurus to draw from
    thesaurus: PathBuf,
    /// The least number of matched entries that a class must have in a part of speech
    #[arg(long, value_name = "N", default_value_t = Sampling::default().min_entries)]
    min_entries: usize,
    /// The least number of them that must be unambiguous
    #[arg(long, value_name = "N", default_value_t = Sampling::default().min_unambiguous)]
    min_unambiguous: usize,
    /// How many ambiguous ones to draw; a class with fewer is passed by
    #[arg(long, value_name = "N", default_value_t = Sampling::default().draw)]
    draw: usize,
    /// The seed of the draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    model: ModelChoice,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let Self { min_entries, min_unambiguous, draw, seed, .. } = self;
        let study = Study::new(self.model.load()?, read(&self.thesaurus)?, None)?;
        let sample = study.sample(Sampling { min_entries, min_unambiguous, draw, seed })?;
        let mut blank = Annotations::default();
        blank.set(SENSE, 0, "");
        self.target.write(&sample, &blank)
    }
}

//! What `train words` and `train rw` share.

use anyhow::Result;
use entydig::vectors::SkipGram;
use indicatif::ProgressBar;

use crate::common::threads;

#[derive(clap::Args)]
pub struct Settings {
    /// The length of a vector
    #[arg(long, value_name = "N", default_value_t = SkipGram::default().dimensions)]
    dimensions: usize,
    /// The most words of context to each side
    #[arg(long, value_name = "N", default_value_t = SkipGram::default().window)]
    window: usize,
    /// Negative samples for each word
    #[arg(long, value_name = "N", default_value_t = SkipGram::default().negatives)]
    negatives: usize,
    /// Passes over the data
    #[arg(long, value_name = "N", default_value_t = SkipGram::default().passes)]
    passes: usize,
    /// The learning rate at the start
    #[arg(long, value_name = "X", default_value_t = SkipGram::default().rate)]
    rate: f32,
    /// Thin out words with a larger share of the data than this; 0 keeps all
    #[arg(long, value_name = "X", default_value_t = SkipGram::default().sample)]
    sample: f32,
    /// With --threads 1, a seed gives the same vectors on every run
    #[arg(long, value_name = "N", default_value_t = SkipGram::default().seed)]
    seed: u64,
}

impl Settings {
    pub fn checked(&self) -> Result<SkipGram> {
        let mut settings = SkipGram::default();
        settings.dimensions = self.dimensions;
        settings.window = self.window;
        settings.negatives = self.negatives;
        settings.passes = self.passes;
        settings.rate = self.rate;
        settings.sample = self.sample;
        settings.seed = self.seed;
        settings.threads = threads();
        settings.check()?;
        Ok(settings)
    }
}

pub fn show_on(bar: &ProgressBar) -> impl Fn(f32) -> entydig::Result<()> + Sync {
    |done| {
        bar.set_message(format!("training: {:.0}%", 100.0 * done));
        Ok(())
    }
}

//! Ranking a word's senses, given weighted context words.
//!
//! A [`Scorer`] gives evidence for each candidate of an [`Instance`]. An [`Ensemble`] weighs the
//! evidence of its scorers into probabilities. Every method is an ensemble.

mod baseline;
mod discourse;
mod ensemble;
mod fit;
mod instance;
mod pagerank;
mod profile;
mod usage;

use std::sync::Arc;

pub(crate) use baseline::{FirstSense, Random};
pub(crate) use discourse::DiscourseRank;
pub use ensemble::{Ensemble, Stage, Weights};
pub use fit::{Choice, fit_weights};
pub use instance::{Batch, Decay, Instance, Neighbour, Window};
pub(crate) use pagerank::PageRank;
pub use profile::{Prior, ProfileIndex, ProfileMatch};
pub(crate) use usage::UsageMatch;
pub use usage::{Synsets, Usage};

use crate::text::{Morphology, Passage};
use crate::vectors::WordVectors;

/// The parts of a model that scorers are built from.
#[derive(Clone)]
pub struct Knowledge {
    pub morphology: Arc<Morphology>,
    pub index: Arc<ProfileIndex>,
    pub vectors: Option<WordVectors>,
}

/// A source of evidence. Each thread has its own, so it may keep buffers and caches.
pub trait Scorer: Send + Sync {
    /// The names of the kinds of evidence that it gives.
    fn columns(&self) -> &'static [&'static str];

    /// Fills in evidence for each candidate; higher is likelier, on a scale like log odds.
    fn score(&mut self, instance: &Instance, evidence: &mut Evidence);

    /// Shows the instances that [`Scorer::score`] gets next, for work that is cheaper in bulk.
    fn prepare(&mut self, _instances: &mut dyn Iterator<Item = Instance>) -> crate::Result<()> {
        Ok(())
    }

    /// Shows the whole batch, before this scorer's stage picks its instances.
    fn survey(&mut self, _passages: &[Passage], _batch: &Batch) -> crate::Result<()> {
        Ok(())
    }

    /// False if it has nothing to say. Its stage then leaves the instance as the last one did.
    fn applies_to(&self, _instance: &Instance) -> bool {
        true
    }

    /// A scorer for another thread, sharing this one's data.
    fn fork(&self) -> Box<dyn Scorer>;
}

/// One scorer's columns in a table with a row for each candidate. It starts at zero.
pub struct Evidence<'a> {
    values: &'a mut [f32],
    stride: usize,
}

impl Evidence<'_> {
    #[inline]
    pub fn at(&mut self, candidate: usize, column: usize) -> &mut f32 {
        &mut self.values[candidate * self.stride + column]
    }
}

//! Evidence from sense profiles.

mod features;
mod index;

use std::sync::Arc;

use entydig_math::quantised::Direction;

use features::FEATURES;
pub(super) use features::Meanings;
pub use index::ProfileIndex;

use super::{Evidence, Instance, Scorer};
use crate::graph::Graph;
use crate::text::Morphology;
use crate::vectors::WordVectors;

/// What speaks for a sense before its context is seen.
#[derive(Clone)]
pub struct Prior {
    pub morphology: Arc<Morphology>,
    pub index: Arc<ProfileIndex>,
    pub graph: Option<Arc<Graph>>,
}

impl Scorer for Prior {
    fn columns(&self) -> &'static [&'static str] {
        &["share", "first", "lemma", "inflection", "degree"]
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        for (row, candidate) in instance.candidates().iter().enumerate() {
            let node = self.morphology.lexicon.concept(candidate.sense);
            *evidence.at(row, 0) = self.index.log_share(candidate.lemma, candidate.rank);
            *evidence.at(row, 1) = f32::from(candidate.rank == 0);
            *evidence.at(row, 2) = candidate.lemma_prior;
            *evidence.at(row, 3) = f32::from(candidate.fits);
            *evidence.at(row, 4) = self.graph.as_ref().map_or(0.0, |g| g.degree(node).ln_1p());
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

/// How like the context is to each sense's cues, examples and neighbours in the graph: in its
/// words, and in its word vectors if the model has them.
#[derive(Clone)]
pub struct ProfileMatch {
    index: Arc<ProfileIndex>,
    meanings: Meanings,
    features: Vec<(u32, f32)>,
    topic: Direction,
}

impl ProfileMatch {
    pub fn new(index: Arc<ProfileIndex>, vectors: Option<WordVectors>) -> Self {
        let meanings = Meanings { rarity: index.rarity.clone(), vectors };
        Self { index, meanings, features: Vec::new(), topic: Direction::default() }
    }
}

impl Scorer for ProfileMatch {
    fn columns(&self) -> &'static [&'static str] {
        &[
            "cues",
            "words",
            "form",
            "adjacent",
            "nearby",
            "syntax",
            "valency",
            "cue_vector",
            "example_vector",
            "graph_vector",
        ]
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        let candidates = instance.candidates();
        let has_topic = self.meanings.describe(instance, &mut self.features, &mut self.topic);
        let mut first_row = 0;
        for same in candidates.chunk_by(|a, b| a.lemma == b.lemma) {
            let entries = self.index.entries.get(same[0].lemma.index());
            // Loads that depend on no branch wait for memory together rather than in turn.
            let wanted = self.features.iter().filter_map(|f| entries.get(guess(entries, f.0)));
            std::hint::black_box(wanted.fold(0, |all, entry| all ^ entry.feature));
            for &(feature, weight) in &self.features {
                let from = position(entries, feature);
                for entry in entries[from..].iter().take_while(|entry| entry.feature == feature) {
                    if let Some(row) = same.iter().position(|c| c.rank == u16::from(entry.rank)) {
                        *evidence.at(first_row + row, entry.column().into()) +=
                            weight * entry.strength();
                    }
                }
            }
            first_row += same.len();
        }
        if has_topic {
            for (row, candidate) in candidates.iter().enumerate() {
                for (column, (scale, vector)) in self.index.vectors(candidate.sense).enumerate() {
                    *evidence.at(row, FEATURES + column) = scale * self.topic.dot(vector);
                }
            }
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

/// Features are hashes, so one's value tells its place to within a few entries.
#[inline]
fn guess(entries: &[index::Entry], feature: u32) -> usize {
    ((u64::from(feature) * entries.len() as u64) >> 32) as usize
}

/// Where `feature` is or would be. This costs one cache miss where bisection costs several.
#[inline]
fn position(entries: &[index::Entry], feature: u32) -> usize {
    let mut at = guess(entries, feature);
    // Long lists stray further from the guess, which a second one makes up for.
    if let Some(entry) = entries.get(at) {
        at = (at + guess(entries, feature))
            .saturating_sub(guess(entries, entry.feature))
            .min(entries.len());
    }
    while at > 0 && entries[at - 1].feature >= feature {
        at -= 1;
    }
    at + entries[at..].iter().take_while(|entry| entry.feature < feature).count()
}

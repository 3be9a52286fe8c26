//! Word-by-word Personalized PageRank.

use std::sync::Arc;

use super::{Evidence, Instance, Scorer};
use crate::graph::{Graph, Walker, Weighted};
use crate::text::Morphology;

/// The log rank of each candidate in a walk from the context's content words. Each word's weight
/// is split evenly over its senses.
#[derive(Clone)]
pub struct PageRank {
    morphology: Arc<Morphology>,
    walker: Walker,
    seeds: Vec<Weighted>,
}

impl PageRank {
    pub fn new(morphology: Arc<Morphology>, graph: Arc<Graph>) -> Self {
        Self { morphology, walker: Walker::new(graph), seeds: Vec::new() }
    }
}

impl Scorer for PageRank {
    fn columns(&self) -> &'static [&'static str] {
        &["pagerank"]
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        let (lexicon, passage) = (&self.morphology.lexicon, instance.passage);
        let candidates = instance.candidates();
        self.seeds.clear();
        for near in instance.content_words() {
            let senses = passage.senses(near.token as usize);
            // The target's own mass is left out, also where the word is repeated.
            let repeats = senses.iter().any(|a| candidates.iter().any(|b| a.sense == b.sense))
                && senses.len() > 1;
            if !repeats && passage.heads_senses(near.token as usize) {
                let weight = near.weight / senses.len() as f32;
                let nodes = senses.iter().map(|candidate| lexicon.concept(candidate.sense));
                self.seeds.extend(nodes.map(|node| Weighted { node, weight }));
            }
        }
        // Tagging sorts senses, and the order of a sum must not depend on what is tagged already.
        self.seeds.sort_unstable_by_key(|seed| (seed.node, seed.weight.to_bits()));
        self.walker.start(&self.seeds);
        for (row, candidate) in candidates.iter().enumerate() {
            let rank = self.walker.rank(lexicon.concept(candidate.sense));
            *evidence.at(row, 0) = rank.max(1e-20).ln();
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

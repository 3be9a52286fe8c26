//! Word-by-word Personalized PageRank as UKB runs it on wordnets: with sense counts, and with a
//! context that goes on past the sentence.

use std::sync::Arc;

use super::{Evidence, Instance, Knowledge, ProfileIndex, Scorer};
use crate::graph::{Graph, Walker, Weighted};
use crate::lexicon::Pos;
use crate::text::{Candidate, Morphology};

/// Senses with a smaller share of their word's mass cost a walk much and change it little.
const MIN_SHARE: f32 = 0.01;
/// The distance in tokens at which a word has half its mass.
const HALF: f32 = 10.0;

/// Each candidate's log rank in a walk from the content words around it, and its log prior.
#[derive(Clone)]
pub struct DiscourseRank {
    morphology: Arc<Morphology>,
    index: Arc<ProfileIndex>,
    walker: Walker,
    /// Tokens to each side that are taken from other sentences of the passage.
    reach: usize,
    seeds: Vec<Weighted>,
}

impl DiscourseRank {
    pub fn new(knowledge: Knowledge, graph: Arc<Graph>, reach: usize) -> Self {
        let Knowledge { morphology, index, .. } = knowledge;
        Self { morphology, index, walker: Walker::new(graph), reach, seeds: Vec::new() }
    }

    fn log_prior(&self, candidate: &Candidate) -> f32 {
        self.index.log_share(candidate.lemma, candidate.rank) + candidate.lemma_prior
    }

    fn seed(&mut self, instance: &Instance, token: usize) {
        let (passage, candidates) = (instance.passage, instance.candidates());
        let senses = passage.senses(token);
        // The target's own mass is left out, also where the word is repeated.
        let repeats = senses.iter().any(|a| candidates.iter().any(|b| a.sense == b.sense));
        if passage.pos(token) > Pos::ProperNoun || repeats || !passage.heads_senses(token) {
            return;
        }
        let near = HALF / (HALF + token.abs_diff(instance.target) as f32);
        for candidate in senses {
            let (node, share) =
                (self.morphology.lexicon.concept(candidate.sense), self.log_prior(candidate).exp());
            if share >= MIN_SHARE {
                self.seeds.push(Weighted { node, weight: near * share });
            }
        }
    }
}

impl Scorer for DiscourseRank {
    fn columns(&self) -> &'static [&'static str] {
        &["discourse", "discourse_prior"]
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        let (passage, target) = (instance.passage, instance.target);
        self.seeds.clear();
        instance.context.iter().for_each(|near| self.seed(instance, near.token as usize));
        let around = target.saturating_sub(self.reach)..passage.len().min(target + self.reach + 1);
        let own = passage.sentence_of(target);
        around.filter(|token| !own.contains(token)).for_each(|token| self.seed(instance, token));
        // Tagging sorts senses, and the order of a sum must not depend on what is tagged already.
        self.seeds.sort_unstable_by_key(|seed| (seed.node, seed.weight.to_bits()));
        self.walker.start(&self.seeds);
        for (row, candidate) in instance.candidates().iter().enumerate() {
            let node = self.morphology.lexicon.concept(candidate.sense);
            // Common senses have many gloss links, and the prior counts that already.
            let rank = self.walker.rank(node) / self.walker.graph().degree(node).max(1.0).sqrt();
            *evidence.at(row, 0) = rank.max(1e-20).ln();
            *evidence.at(row, 1) = self.log_prior(candidate);
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

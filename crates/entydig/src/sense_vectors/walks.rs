//! Sense vectors from random walks on the lexicon's graph (Nieto Piña and Johansson).

use entydig_math::simd::{add_scaled, normalise};
use fastrand::Rng;

use super::embed::graph_of;
use super::{Priors, SenseVectors, Table};
use crate::graph::Graph;
use crate::vectors::skipgram::END;
use crate::vectors::{Progress, SkipGram};
use crate::{Error, Model, Result};

/// Walks in a block of work.
const BLOCK: usize = 1024;
/// A smaller probability of stopping makes walks that forget where they began.
const MIN_STOP: f32 = 0.01;
const MAX_WALKS: usize = 1000;

/// Settings for the method `rw`'s vectors.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RandomWalks {
    pub skip_gram: SkipGram,
    /// The probability that a walk stops after each step.
    pub stop: f32,
    /// Walks from each sense in each pass. Every pass has new ones.
    pub walks: usize,
    /// Whether to keep to the tree of primary descriptors.
    pub tree: bool,
}

impl Default for RandomWalks {
    fn default() -> Self {
        Self { skip_gram: SkipGram::default(), stop: 0.25, walks: 3, tree: false }
    }
}

impl RandomWalks {
    pub fn train(&self, model: &Model, progress: Progress) -> Result<SenseVectors> {
        self.skip_gram.check()?;
        if !(MIN_STOP..=1.0).contains(&self.stop) || !(1..=MAX_WALKS).contains(&self.walks) {
            let message =
                format!("stop must be from {MIN_STOP} to 1, and walks from 1 to {MAX_WALKS}");
            return Err(Error::invalid(message));
        }
        let (mut graph, lexicon) = (graph_of(model, "training rw")?, model.lexicon());
        if self.tree {
            let lacks =
                || model.lacks("training rw on the tree", "primary descriptors", "entydig setup");
            graph = model.tree.as_deref().ok_or_else(lacks)?;
        }
        let mut starts = Vec::from_iter(lexicon.senses().map(|sense| lexicon.concept(sense)));
        starts.retain(|&node| !graph.neighbours(node).is_empty());
        if starts.is_empty() {
            return Err(Error::invalid(format!(
                "the model {} has no relations to walk on",
                model.name
            )));
        }
        let mut rng = Rng::with_seed(self.skip_gram.seed);
        rng.shuffle(&mut starts);
        let walks = starts.len() * self.walks;
        let fill = |block: usize, rng: &mut Rng, out: &mut Vec<u32>| {
            let numbers = block * BLOCK..walks.min((block + 1) * BLOCK);
            numbers.for_each(|number| self.walk(graph, starts[number % starts.len()], rng, out));
            Ok(())
        };
        let (mut counts, mut nodes) = (vec![0; graph.len()], Vec::new());
        for block in 0..walks.div_ceil(BLOCK) {
            fill(block, &mut rng, &mut nodes)?;
            nodes.drain(..).filter(|&node| node != END).for_each(|node| counts[node as usize] += 1);
        }
        let (own, around) = self.skip_gram.train(&counts, walks.div_ceil(BLOCK), fill, progress)?;

        let width = self.skip_gram.dimensions;
        let row = |sense| {
            let node = lexicon.concept(sense) as usize;
            (counts[node] > 0).then_some(node * width..(node + 1) * width)
        };
        let mut senses = vec![0.0; lexicon.senses().len() * width];
        for (vector, sense) in senses.chunks_mut(width).zip(lexicon.senses()) {
            row(sense).into_iter().for_each(|row| vector.copy_from_slice(&own[row]));
            // Unrelated words have negative products, which grow with a vector's length, and so
            // with the sense's degree. Left as they are, the vectors would favour obscure senses.
            normalise(vector);
        }
        let mut contexts = vec![0.0; lexicon.lemmas().len() * width];
        for (vector, lemma) in contexts.chunks_mut(width).zip(lexicon.lemmas()) {
            let rows = || lexicon.senses_of(lemma).iter().filter_map(|&sense| row(sense));
            let share = (rows().count() as f32).recip();
            rows().for_each(|row| add_scaled(vector, share, &around[row]));
        }
        Ok(SenseVectors::new(
            model,
            Table::new(width, senses),
            Table::new(width, contexts),
            Vec::new(),
            Priors::NONE,
        ))
    }

    /// Appends a walk of at least one step.
    fn walk(&self, graph: &Graph, mut node: u32, rng: &mut Rng, out: &mut Vec<u32>) {
        out.push(node);
        while let Some(edge) = rng.choice(graph.neighbours(node)) {
            node = edge.node;
            out.push(node);
            if rng.f32() < self.stop {
                break;
            }
        }
        out.push(END);
    }
}

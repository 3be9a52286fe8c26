//! What a model says of how near two senses are: in its graph, and in its word vectors.

use std::sync::Arc;

use entydig::Model;
use entydig::graph::{Graph, Walker, Weighted};
use entydig::lexicon::{SenseId, fold};
use entydig_math::simd::{add_scaled, add_scaled_i8, normalise};
use rustc_hash::FxHashMap;

/// The length of the vectors here; zero for a model without word vectors.
pub fn dimensions(model: &Model) -> usize {
    model.vectors.as_ref().map_or(0, |vectors| vectors.dimensions)
}

/// Adds the unit vector of a word or phrase.
pub fn add_word(model: &Model, word: &str, weight: f32, sum: &mut [f32]) {
    let Some(vectors) = &model.vectors else { return };
    let (folded, mut own) = (fold(word), vec![0.0; sum.len()]);
    for part in folded.split(' ').take(8) {
        // Short words in a phrase are particles and pronouns.
        let weight = part.chars().count().min(6).pow(2) as f32;
        vectors.get(part).into_iter().for_each(|vector| add_scaled(&mut own, weight, &vector));
    }
    normalise(&mut own);
    add_scaled(sum, weight, &own);
}

/// A unit vector for a sense, from its profile, its neighbours in the graph, and its own word as far
/// as that word means this sense.
pub fn sense_vector(model: &Model, sense: SenseId) -> Vec<f32> {
    let (lexicon, mut sum) = (model.lexicon(), vec![0.0; dimensions(model)]);
    for ((scale, vector), weight) in model.index.vectors(sense).zip([0.6, 0.2, 0.5]) {
        add_scaled_i8(&mut sum, weight * scale, vector);
    }
    // A derived word seldom has a profile, but its base may: *krypande* means what its *krypa* does.
    let above = lexicon.primary(sense).and_then(|primary| model.index.vectors(primary).next());
    above.into_iter().for_each(|(scale, vector)| add_scaled_i8(&mut sum, 0.5 * scale, vector));
    if let Some(&lemma) = lexicon.lemmas_of(sense).first() {
        let rank = lexicon.senses_of(lemma).iter().position(|&other| other == sense);
        let share = model.index.log_share(lemma, rank.unwrap_or_default() as u16).exp();
        add_word(model, lexicon.spelling(lemma), share, &mut sum);
    }
    normalise(&mut sum);
    sum
}

/// Where mass per edge falls under this, a local walk stops spreading it.
const MIN_FLOW: f32 = 1e-4;

/// Personalized PageRank from one node at a time. A graph that has no exact solution would take a
/// sweep of all nodes for each, so there the walk is followed only as far as it has mass.
pub struct Reach {
    walker: Walker,
    /// Each node's rank, and the mass that it has yet to spread.
    local: FxHashMap<u32, (f32, f32)>,
}

impl Reach {
    pub fn new(graph: Arc<Graph>) -> Self {
        Self { walker: Walker::new(graph), local: FxHashMap::default() }
    }

    pub fn start(&mut self, node: u32) {
        if self.walker.graph().is_exact() {
            return self.walker.start(&[Weighted { node, weight: 1.0 }]);
        }
        let (graph, damping) = (self.walker.graph(), entydig::graph::DAMPING);
        self.local.clear();
        self.local.insert(node, (0.0, 1.0));
        let mut queue = std::collections::VecDeque::from([node]);
        while let Some(node) = queue.pop_front() {
            let (rank, waiting) = self.local.entry(node).or_default();
            let mass = std::mem::take(waiting);
            *rank += (1.0 - damping) * mass;
            let flow = damping * mass / graph.degree(node);
            for edge in graph.neighbours(node) {
                let waiting = &mut self.local.entry(edge.node).or_default().1;
                let (before, bar) = (*waiting, MIN_FLOW * graph.degree(edge.node));
                *waiting += flow * edge.weight;
                queue.extend((before < bar && *waiting >= bar).then_some(edge.node));
            }
        }
    }

    /// The node's rank per edge, which is the same from either end.
    pub fn to(&self, node: u32) -> f32 {
        let graph = self.walker.graph();
        let rank = match graph.is_exact() {
            true => self.walker.rank(node),
            false => self.local.get(&node).map_or(0.0, |(rank, waiting)| rank + 0.15 * waiting),
        };
        rank / graph.degree(node).max(1.0)
    }
}

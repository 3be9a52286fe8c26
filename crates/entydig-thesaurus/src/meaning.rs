//! What a model says of how near two senses are: in its graph, and in its word vectors.

use std::sync::{Arc, OnceLock};

use entydig::Model;
use entydig::graph::{DAMPING, Graph, Walker, Weighted};
use entydig::lexicon::{SenseId, fold};
use entydig_math::simd::{add_scaled, add_scaled_i8, normalise};
use rustc_hash::FxHashMap;

/// A unit vector for each sense, made when it is first asked for. Clones share them.
#[derive(Clone)]
pub struct Meanings {
    model: Arc<Model>,
    senses: Arc<[OnceLock<Box<[f32]>>]>,
}

impl Meanings {
    pub fn new(model: Arc<Model>) -> Self {
        Self { senses: model.lexicon().senses().map(|_| OnceLock::new()).collect(), model }
    }

    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Zero for a model without word vectors.
    pub fn dimensions(&self) -> usize {
        self.model.vectors.as_ref().map_or(0, |vectors| vectors.dimensions)
    }

    /// The vector of a word or phrase.
    pub fn of_word(&self, word: &str) -> Vec<f32> {
        let mut sum = vec![0.0; self.dimensions()];
        for part in fold(word).split(' ').take(8) {
            // Short words in a phrase are particles and pronouns.
            let weight = part.chars().take(6).count().pow(2) as f32;
            let own = self.model.vectors.as_ref().and_then(|vectors| vectors.get(part));
            own.into_iter().for_each(|vector| add_scaled(&mut sum, weight, &vector));
        }
        normalise(&mut sum);
        sum
    }

    /// From the sense's profile, its neighbours in the graph, and its own word as far as that word
    /// means this sense.
    pub fn of(&self, sense: SenseId) -> &[f32] {
        self.senses[sense.index()].get_or_init(|| {
            let (lexicon, index) = (self.model.lexicon(), &self.model.index);
            let mut sum = vec![0.0; self.dimensions()];
            // A derived word seldom has a profile, but its base may: *krypande* follows its *krypa*.
            let above = lexicon.primary(sense).and_then(|primary| index.vectors(primary).next());
            let parts = index.vectors(sense).zip([0.6, 0.2, 0.5]).chain(above.zip(Some(0.5)));
            parts.for_each(|((scale, own), weight)| add_scaled_i8(&mut sum, weight * scale, own));
            if let Some(&lemma) = lexicon.lemmas_of(sense).first() {
                let rank = lexicon.senses_of(lemma).iter().position(|&other| other == sense);
                let share = index.log_share(lemma, rank.unwrap_or_default() as u16).exp();
                add_scaled(&mut sum, share, &self.of_word(lexicon.spelling(lemma)));
            }
            normalise(&mut sum);
            sum.into()
        })
    }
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
        let graph = self.walker.graph();
        self.local.clear();
        self.local.insert(node, (0.0, 1.0));
        let mut queue = std::collections::VecDeque::from([node]);
        while let Some(node) = queue.pop_front() {
            let (rank, waiting) = self.local.entry(node).or_default();
            let mass = std::mem::take(waiting);
            *rank += (1.0 - DAMPING) * mass;
            let flow = DAMPING * mass / graph.degree(node);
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
            false => self
                .local
                .get(&node)
                .map_or(0.0, |(rank, waiting)| rank + (1.0 - DAMPING) * waiting),
        };
        rank / graph.degree(node).max(1.0)
    }
}

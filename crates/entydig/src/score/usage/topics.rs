//! What each synset is about, as a direction among the word vectors.

use entydig_math::simd::{add_scaled, add_scaled_i8, normalise};
use rayon::prelude::*;

use super::Rows;
use crate::graph::Graph;
use crate::score::Knowledge;

/// The weight of a sense's examples, against its definition and synonyms.
const EXAMPLES: f32 = 0.7;
/// The weight of a synset's own vector, against that of all its neighbours.
const OWN: f32 = 1.0;

/// The vectors of the synsets' glosses and examples, evened out over the graph: a definition is a
/// few words, and those of its neighbours say what it leaves out.
pub fn of(known: &Knowledge, graph: &Graph, width: usize) -> Rows {
    let (lexicon, mut topics) = (&known.morphology.lexicon, vec![0.0; graph.len() * width]);
    for sense in lexicon.senses() {
        let topic = &mut topics[lexicon.concept(sense) as usize * width..][..width];
        for ((scale, vector), weight) in known.index.vectors(sense).zip([1.0, EXAMPLES]) {
            add_scaled_i8(topic, weight * scale, vector);
        }
    }
    topics.chunks_mut(width).for_each(|topic| _ = normalise(topic));
    let mut evened = vec![0.0; topics.len()];
    evened.par_chunks_mut(width).enumerate().for_each(|(node, sum)| {
        let topic = |node: usize| &topics[node * width..][..width];
        for edge in graph.neighbours(node as u32) {
            // A hub is next to everything, and so about nothing.
            add_scaled(
                sum,
                edge.weight / graph.degree(edge.node).sqrt(),
                topic(edge.node as usize),
            );
        }
        normalise(sum);
        add_scaled(sum, OWN, topic(node));
        normalise(sum);
    });
    Rows::new(evened.chunks(width))
}

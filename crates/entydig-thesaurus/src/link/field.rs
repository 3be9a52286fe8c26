//! The evidence in a class that lists a whole subject field, as WordNet Domains' do.
//!
//! Roget and Bring list the words that come to mind, so common senses are likelier, and a word that
//! is missing means nothing. A field has every word of its subject. There a rare sense is as likely
//! as a common one, and what counts is how much of the lexicon around a sense the class covers.

use std::sync::Arc;

use entydig::Model;
use entydig::graph::Graph;
use entydig::lexicon::{Lexicon, SenseId};
use rustc_hash::FxHashMap;

use super::seeds::Seeds;

pub const COLUMNS: [&str; 4] =
    ["field.ancestry", "field.neighbours", "field.synonyms", "field.missing_synonym"];
pub type Row = [f32; COLUMNS.len()];

/// A class is a field if it lists this share of its settled senses' siblings.
const COVERAGE: f32 = 0.25;
/// So many senses without a listed sibling are counted in, lest a few words make a field.
const DOUBT: f32 = 10.0;
/// What a sense counts for at each step up its path.
const FADE: f32 = 0.5;
const DEPTH: usize = 16;
/// A concept's coverage is smoothed with this many senses at that of its descriptor.
const SMOOTHING: f32 = 4.0;
/// The most entries that are tried as reasons for a candidate.
const MAX_KIN: usize = 32;

/// Counts of senses at a concept.
#[derive(Clone, Copy, Default)]
struct Tally {
    own: f32,
    children: f32,
    /// Its own and all its descendants', faded.
    below: f32,
}

/// The concepts above a sense, from its own, with what it counts for at each.
fn ancestry(lexicon: &Lexicon, sense: SenseId) -> impl Iterator<Item = (u32, f32)> {
    let fading = std::iter::successors(Some(1.0), |weight| Some(weight * FADE));
    lexicon.path(sense).take(DEPTH).map(|above| lexicon.concept(above)).zip(fading)
}

impl Tally {
    fn count(&mut self, step: usize, weight: f32, amount: f32) {
        self.own += if step == 0 { amount } else { 0.0 };
        self.children += if step == 1 { amount } else { 0.0 };
        self.below += weight * amount;
    }
}

/// The whole lexicon's [`Tally`] for each concept.
pub struct Census {
    model: Arc<Model>,
    graph: Arc<Graph>,
    tallies: Vec<Tally>,
}

impl Census {
    pub fn new(model: Arc<Model>, graph: Arc<Graph>) -> Self {
        let mut tallies = vec![Tally::default(); graph.len()];
        for sense in model.lexicon().senses() {
            for (step, (node, weight)) in ancestry(model.lexicon(), sense).enumerate() {
                tallies[node as usize].count(step, weight, 1.0);
            }
        }
        Self { model, graph, tallies }
    }
}

/// What a class has at a concept.
#[derive(Default)]
struct Held {
    /// Each sense whose word is listed counts as one.
    listed: Tally,
    /// Each counts as far as it is believed.
    believed: Tally,
    /// Some of the places that have a sense at the concept or just under it.
    places: Vec<usize>,
}

pub struct Field {
    census: Arc<Census>,
    beliefs: FxHashMap<SenseId, f32>,
    held: FxHashMap<u32, Held>,
    /// The share of the lexicon's senses that the class has.
    share: f32,
    /// How seldom a settled sense's synonym is missing from the class, as a logarithm.
    omission: f32,
}

impl Field {
    /// None if the class is no field.
    pub fn new(census: &Arc<Census>, seeds: &Seeds) -> Option<Self> {
        let lexicon = census.model.lexicon();
        let mut beliefs = FxHashMap::<SenseId, f32>::default();
        let mut held = FxHashMap::<u32, Held>::default();
        for (place, own) in seeds.places.iter().enumerate() {
            for (&sense, &belief) in
                seeds.senses[own.clone()].iter().zip(&seeds.beliefs[own.clone()])
            {
                // A word that is listed twice is still one word of the lexicon.
                let before = beliefs.get(&sense).copied();
                let more = (belief - before.unwrap_or_default()).max(0.0);
                *beliefs.entry(sense).or_default() += more;
                for (step, (node, weight)) in ancestry(lexicon, sense).enumerate() {
                    let held = held.entry(node).or_default();
                    held.listed.count(step, weight, f32::from(before.is_none()));
                    held.believed.count(step, weight, more);
                    held.places.extend((step < 2 && held.places.len() < MAX_KIN).then_some(place));
                }
            }
        }
        let (mut covered, mut with_siblings) = (0.0, DOUBT);
        let (mut omitted, mut with_synonyms) = (1.0, 2.0);
        for (&sense, _) in beliefs.iter().filter(|settled| *settled.1 >= 1.0) {
            let tallies = |(node, _)| (held[&node].listed, census.tallies[node as usize]);
            let mut path = ancestry(lexicon, sense).map(tallies);
            let (listed, all) = path.next().expect("a path starts with its sense");
            if all.own > 1.0 {
                omitted += f32::from(listed.own < all.own);
                with_synonyms += 1.0;
            }
            // Any thesaurus lists synonyms, so they do not count as siblings.
            if let Some(above) = path.next().filter(|above| above.1.children > all.own) {
                covered += (above.0.children - listed.own) / (above.1.children - all.own);
                with_siblings += 1.0;
            }
        }
        let share = seeds.beliefs.iter().sum::<f32>() / lexicon.senses().len() as f32;
        let omission = (omitted / with_synonyms).ln();
        (covered >= COVERAGE * with_siblings).then(|| Self {
            census: census.clone(),
            beliefs,
            held,
            share,
            omission,
        })
    }

    /// The evidence for one of a word's `own` senses, as if the class lacked the senses `without`.
    pub fn row(&self, sense: SenseId, own: &[SenseId], without: &[SenseId]) -> Row {
        let Census { model, graph, tallies } = &*self.census;
        let (lexicon, nothing) = (model.lexicon(), Held::default());
        let held = |node: u32| self.held.get(&node).unwrap_or(&nothing);
        // The word's own senses are in question, so they leave the lexicon's counts too.
        let mut left_out = FxHashMap::<u32, [Tally; 2]>::default();
        for &sense in own.iter().chain(without) {
            for (step, (node, weight)) in ancestry(lexicon, sense).enumerate() {
                let [all, believed] = left_out.entry(node).or_default();
                all.count(step, weight, f32::from(own.contains(&sense)));
                believed.count(step, weight, self.beliefs[&sense]);
            }
        }
        let out = |node: u32| left_out.get(&node).copied().unwrap_or_default();
        let path = Vec::from_iter(ancestry(lexicon, sense).map(|above| above.0));
        let coverage = path.iter().rev().fold(self.share, |above, &node| {
            let believed = (held(node).believed.below - out(node)[1].below).max(0.0);
            let all = (tallies[node as usize].below - out(node)[0].below).max(0.0);
            (believed + SMOOTHING * above) / (all + SMOOTHING)
        });
        let neighbours = graph.neighbours(path[0]).iter().map(|edge| {
            let believed = (held(edge.node).believed.own - out(edge.node)[1].own).max(0.0);
            edge.weight * believed / tallies[edge.node as usize].own.max(1.0)
        });
        let neighbours = neighbours.sum::<f32>() / graph.degree(path[0]).max(1.0);
        let synonyms = without.iter().filter(|&&other| lexicon.concept(other) == path[0]);
        let listed = held(path[0]).listed.own - synonyms.count() as f32;
        [
            coverage.max(1e-12).ln(),
            (neighbours + 0.003).ln(),
            (listed - out(path[0])[0].own).ln_1p(),
            if listed < tallies[path[0] as usize].own { self.omission } else { 0.0 },
        ]
    }

    /// Places that may speak for a sense: its synonyms, siblings and neighbours in the graph.
    pub fn kin(&self, sense: SenseId) -> impl Iterator<Item = usize> {
        let lexicon = self.census.model.lexicon();
        let near = ancestry(lexicon, sense).take(2).map(|above| above.0);
        let edges = self.census.graph.neighbours(lexicon.concept(sense));
        let held = near.chain(edges.iter().map(|edge| edge.node)).filter_map(|n| self.held.get(&n));
        held.flat_map(|held| held.places.iter().copied()).take(4 * MAX_KIN)
    }
}

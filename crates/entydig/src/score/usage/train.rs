//! Learning how senses are used: one softmax over all lemmas, by stochastic gradient descent.
//!
//! Most senses have few examples or none. So each feature also has weights for the synset, its
//! hypernym and its class, and the context's vector is mapped onto the synset's topic: what is
//! learned of *devour* then holds for *gobble*. The prior is given, so that the weights learn only
//! what the context adds to it.

use entydig_math::simd::{add_scaled, add_scaled_i8, dot, dot_i8};
use entydig_math::softmax;
use rustc_hash::FxHashMap;

use super::context::{Context, WIDTH};
use super::{GIST, Rows, STEPS, Usage, log_count, project, topics};
use crate::corpus::Labelled;
use crate::graph::Graph;
use crate::lexicon::SenseId;
use crate::profile::{Example, ProfileSet};
use crate::score::{Instance, Knowledge, ProfileIndex};
use crate::text::{Analyser, Given, Passage};

/// *Be* has ten times as many, and they would teach nothing more.
const MAX_OF_LEMMA: usize = 1500;
/// Smaller gradients are not worth their update.
const MIN_SLOPE: f32 = 0.02;
/// The weight of the log counts as a prior.
const TRUST: f32 = 0.8;
const PASSES: usize = 2;
const SPARSE_RATE: f32 = 0.04;
const ROW_RATE: f32 = 0.12;
const MAP_RATE: f32 = 0.05;

struct Lesson {
    passage: usize,
    target: usize,
    /// For each candidate: whether it is right, and its log prior.
    candidates: Vec<(bool, f32)>,
}

/// The analysed passages, and their labelled, ambiguous words.
fn lessons(
    known: &Knowledge,
    profiles: &ProfileSet,
    shown: &[(SenseId, Example)],
    corpus: Vec<Labelled>,
) -> (Vec<Passage>, Vec<Lesson>) {
    let (lexicon, mut analyser) =
        (&known.morphology.lexicon, Analyser::new(known.morphology.clone()));
    let (mut passages, mut lessons) = (Vec::new(), Vec::new());
    let tally = |items: &[Labelled]| {
        let mut counts = FxHashMap::<SenseId, f32>::default();
        let ids = items.iter().flat_map(|item| &item.gold).flat_map(|gold| &gold.1);
        ids.filter_map(|id| lexicon.sense(id)).for_each(|s| *counts.entry(s).or_default() += 1.0);
        counts
    };
    let everywhere = tally(&corpus);
    for mut item in corpus {
        // The counts include this passage, as they will not that which is to be tagged.
        let here = tally(std::slice::from_ref(&item));
        let prior = |sense: SenseId| {
            let own = here.get(&sense).map_or(0.0, |count| count / everywhere[&sense]);
            TRUST * log_count(profiles.senses.get(&sense).map_or(0.0, |p| p.count) * (1.0 - own))
        };
        analyser.analyse(&mut item.passage);
        for (target, ids) in &item.gold {
            let is_right = |sense| ids.iter().any(|id| id == lexicon.sense_name(sense));
            let senses = item.passage.senses(*target).iter();
            let candidates = senses.map(|c| (is_right(c.sense), prior(c.sense))).collect();
            lessons.push(Lesson { passage: passages.len(), target: *target, candidates });
        }
        passages.push(item.passage);
    }
    // A dictionary shows rare senses as often as common ones, so its examples have no prior.
    for (sense, example) in shown {
        let Some(&lemma) = lexicon.lemmas_of(*sense).first() else { continue };
        if lexicon.senses_of(lemma).len() > 1 {
            let (lemma, pos) = (Some(lexicon.spelling(lemma)), Some(lexicon.pos(lemma)));
            let (mut passage, given) =
                (Passage::default(), Given { lemma, pos, senses: None, target: true });
            passage.read_with(&example.text, [(example.target.clone(), given)]);
            analyser.analyse(&mut passage);
            let Some(target) = passage.targets().next() else { continue };
            let candidates =
                passage.senses(target).iter().map(|c| (c.sense == *sense, 0.0)).collect();
            lessons.push(Lesson { passage: passages.len(), target, candidates });
            passages.push(passage);
        }
    }
    lessons
        .retain(|Lesson { candidates, .. }| candidates.len() > 1 && candidates.iter().any(|c| c.0));
    fastrand::Rng::with_seed(1).shuffle(&mut lessons);
    let mut seen = vec![0; lexicon.lemmas().len()];
    lessons.retain(|lesson| {
        let seen = &mut seen[passages[lesson.passage].senses(lesson.target)[0].lemma.index()];
        *seen += 1;
        *seen <= MAX_OF_LEMMA
    });
    (passages, lessons)
}

impl Usage {
    /// Learns from the examples that a wordnet has `shown` and from a corpus. `known` has these
    /// profiles already. The result depends on nothing but the arguments.
    pub fn train(
        known: &Knowledge,
        graph: &Graph,
        classes: &[u16],
        profiles: &ProfileSet,
        shown: &[(SenseId, Example)],
        corpus: Vec<Labelled>,
    ) -> Self {
        let (lexicon, meanings) =
            (&known.morphology.lexicon, known.index.meanings(known.vectors.clone()));
        let topics = match meanings.dimensions() {
            0 => Rows::new([].into_iter()),
            width => topics::of(known, graph, width),
        };
        let (passages, mut lessons) = lessons(known, profiles, shown, corpus);
        let bits = (lessons.len() * 128).next_power_of_two().ilog2().clamp(12, 24);
        // AdaGrad: each weight has the sum of its squared gradients, and each dense row one sum.
        let mut sparse = vec![[0.0, 1.0f32]; 1 << bits];
        let class_count = classes.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let mut rows = vec![(Vec::<f32>::new(), 1.0f32); classes.len() + class_count];
        let mut map = vec![0.0; if meanings.dimensions() > 0 { GIST * WIDTH } else { 0 }];

        let (mut rng, mut context, mut near) =
            (fastrand::Rng::with_seed(2), Context::default(), Vec::new());
        let (mut features, mut ends, mut scores) = (Vec::new(), Vec::new(), Vec::new());
        let (steps, mut step) = ((PASSES * lessons.len()) as f32, 0.0);
        for _ in 0..PASSES {
            rng.shuffle(&mut lessons);
            for Lesson { passage, target, candidates } in &lessons {
                let (passage, target) = (&passages[*passage], *target);
                near.clear();
                ProfileIndex::WINDOW.around(
                    passage,
                    passage.sentence_of(target),
                    target,
                    target,
                    &mut near,
                );
                context.describe(
                    &Instance { passage, target, context: &near },
                    lexicon,
                    classes,
                    &meanings,
                );
                let (senses, vector) = (passage.senses(target), &context.vector);
                let gist = project(&map, vector);
                let owners =
                    |concept: usize| [concept, classes.len() + usize::from(classes[concept])];
                features.clear();
                ends.clear();
                ends.push(0);
                for candidate in senses {
                    context.cross(candidate.sense, lexicon, classes, bits, |at, value| {
                        features.push((at, value))
                    });
                    ends.push(features.len());
                }
                let own = |row: usize| &features[ends[row]..ends[row + 1]];
                scores.clear();
                scores.extend(senses.iter().enumerate().map(|(row, candidate)| {
                    let concept = lexicon.concept(candidate.sense) as usize;
                    let weights = owners(concept).map(|owner| &rows[owner].0);
                    let dense: f32 = weights.iter().map(|row| dot(&vector[..row.len()], row)).sum();
                    let sparse: f32 =
                        own(row).iter().map(|&(at, value)| sparse[at][0] * value).sum();
                    let (scale, topic) = topics.leading(concept, GIST);
                    candidates[row].1 + dense + sparse + scale * dot_i8(&gist[..topic.len()], topic)
                }));
                softmax(&mut scores);
                let right: f32 =
                    scores.iter().zip(candidates).map(|(p, c)| p * f32::from(c.0)).sum();
                let mut towards = [0.0; GIST];
                for (row, (p, candidate)) in scores.iter().zip(senses).enumerate() {
                    let slope =
                        p - if candidates[row].0 { (p + 1e-20) / (right + 1e-20) } else { 0.0 };
                    if slope.abs() < MIN_SLOPE {
                        continue;
                    }
                    for &(at, value) in own(row) {
                        let ([weight, squares], slope) = (&mut sparse[at], slope * value);
                        *squares += slope * slope;
                        *weight -= SPARSE_RATE * slope / squares.sqrt();
                    }
                    let concept = lexicon.concept(candidate.sense) as usize;
                    for owner in owners(concept) {
                        let (weights, squares) = &mut rows[owner];
                        weights.resize(vector.len(), 0.0);
                        *squares += slope * slope;
                        add_scaled(weights, -ROW_RATE * slope / squares.sqrt(), vector);
                    }
                    let (scale, topic) = topics.leading(concept, GIST);
                    add_scaled_i8(&mut towards, slope * scale, topic);
                }
                step += 1.0;
                for (row, slope) in map.chunks_mut(WIDTH).zip(towards).filter(|row| row.1 != 0.0) {
                    add_scaled(row, -MAP_RATE * (1.0 - step / steps) * slope, vector);
                }
            }
        }
        let count = |sense| profiles.senses.get(&sense).map_or(0.0, |profile| profile.count);
        Self {
            counts: lexicon.senses().map(count).collect(),
            sparse: sparse.iter().map(|[weight, _]| (weight * STEPS).round() as i8).collect(),
            rows: Rows::new(rows.iter().map(|row| &row.0[..])),
            map: map.into(),
            topics,
        }
    }
}

//! The evidence for the candidates of a class's entries, in a thesaurus such as Roget's.
//!
//! Part of it comes from the other entries' words, through the scorers that tag text. The rest
//! comes from their senses, and so changes as those become known.

use std::ops::Range;
use std::sync::Arc;

use entydig::graph::{Graph, Reach};
use entydig::lexicon::{Pos, SenseId, fold};
use entydig::score::{Batch, Ensemble, Neighbour, Prior, ProfileMatch, Scorer, Weights};
use entydig::text::{Analyser, Given, Passage};
use entydig::{Model, Result};

use super::Link;
use super::seeds::Seeds;
use crate::meaning::{Meanings, products};
use crate::{Thesaurus, WordClass};

/// An entry's context is the nearest this many of its class.
const WINDOW: usize = 160;
/// A thesaurus is no sentence, so the scorers are told that no word is next to the target.
const FAR: i32 = 100;

/// The weights of context words: even over the class, and falling with distance in the paragraph.
const SCALES: [&str; 2] = ["class", "near"];
/// The scorers' columns that hold whatever the context, and those that are taken for each scale.
const PRIORS: [&str; 3] = ["share", "first", "degree"];
const WORDS: [&str; 2] = ["cues", "cue_vector"];
/// The ways in which two senses can be near.
const TIES: [&str; 3] = ["pagerank", "descriptor", "sense_vector"];
const FIXED: usize = PRIORS.len() + SCALES.len() * WORDS.len();

type Scaled = [f32; SCALES.len()];
type Ties = [f32; TIES.len()];

pub fn columns() -> impl Iterator<Item = String> {
    let scaled = |names: Vec<&'static str>| {
        SCALES
            .iter()
            .flat_map(move |scale| names.clone().into_iter().map(move |n| format!("{scale}.{n}")))
    };
    let priors = PRIORS.into_iter().map(String::from);
    priors.chain(scaled(WORDS.into())).chain(scaled(TIES.into()))
}

/// One thread's buffers.
pub struct Worker {
    meanings: Meanings,
    analyser: Analyser,
    ensemble: Ensemble,
    reach: Reach,
}

/// An entry whose candidates are to be ranked.
pub struct Target {
    /// The entries around it, by their places in the class.
    pub context: Vec<(usize, Scaled)>,
    /// For each candidate, the evidence that does not depend on the other entries' senses.
    fixed: Vec<[f32; FIXED]>,
    /// For each candidate, its ties to each seed of the context.
    ties: Vec<Vec<Ties>>,
}

/// The places that make up the context of `place`.
fn window(place: usize, length: usize) -> Range<usize> {
    let start = place.saturating_sub(WINDOW / 2).min(length.saturating_sub(WINDOW));
    start..length.min(start + WINDOW)
}

impl Worker {
    pub fn new(meanings: Meanings, graph: Arc<Graph>) -> Self {
        let Model { morphology, index, vectors, .. } = (**meanings.model()).clone();
        let analyser = Analyser::new(morphology.clone());
        let prior = Prior { morphology, index: index.clone(), graph: Some(graph.clone()) };
        let scorers: Vec<Box<dyn Scorer>> =
            vec![Box::new(prior), Box::new(ProfileMatch::new(index, vectors))];
        let ensemble = Ensemble::weighted(vec![(scorers, f32::INFINITY)], &Weights::new());
        Self { meanings, analyser, ensemble, reach: Reach::new(graph) }
    }

    /// The evidence for some places of a class, which are in order.
    pub fn gather(
        &mut self,
        thesaurus: &Thesaurus,
        members: &[usize],
        seeds: &Seeds,
        places: &[usize],
        links: &[Link],
    ) -> Result<Vec<Target>> {
        let (Some(&first), Some(&last)) = (places.first(), places.last()) else {
            return Ok(Vec::new());
        };
        let seen = window(first, members.len()).start..window(last, members.len()).end;
        let entry = |place: usize| &thesaurus.entries()[members[place]];
        let words = Vec::from_iter(seen.clone().map(|place| fold(&entry(place).word)));
        let passage = self.passage(thesaurus, &members[seen.clone()], links);
        let (width, from) = (self.meanings.dimensions(), seeds.places[seen.start].start);
        let senses = &seeds.senses[from..seeds.places[seen.end - 1].end];
        let nodes =
            Vec::from_iter(senses.iter().map(|&s| self.meanings.model().lexicon().concept(s)));
        let vectors = Vec::from_iter(senses.iter().map(|&sense| self.meanings.of(sense))).concat();
        let rows = |seeds: Range<usize>| {
            &vectors[(seeds.start - from) * width..(seeds.end - from) * width]
        };
        let gather = |&place: &usize| {
            let around = window(place, members.len());
            let word = |place: usize| &words[place - seen.start];
            let paragraph = &entry(place).neighbours;
            let listed = paragraph.start.max(around.start)..paragraph.end.min(around.end);
            let spread =
                is_alphabetical(&words[listed.start - seen.start..listed.end - seen.start]);
            let compared = seeds.places[around.start].start..seeds.places[around.end - 1].end;
            let others = around.filter(|&other| word(other) != word(place));
            let mut context = Vec::from_iter(others.map(|other| {
                let distance = if spread { 10.0 } else { other.abs_diff(place) as f32 };
                (other, [1.0, if paragraph.contains(&other) { distance.powf(-1.3) } else { 0.002 }])
            }));
            for scale in 0..SCALES.len() {
                let total: f32 = context.iter().map(|near| near.1[scale]).sum();
                context.iter_mut().for_each(|near| near.1[scale] /= total);
            }
            let own = seeds.own(place, &links[members[place]]);
            let fixed =
                self.fixed(&passage, seen.start, place, &context, &seeds.senses[own.clone()])?;
            let near = context.iter().flat_map(|near| seeds.places[near.0].clone());
            let near = Vec::from_iter(near);
            let cosines = products(
                rows(own.clone()),
                rows(compared.clone()),
                width,
                own.len() * compared.len(),
            );
            let ties = seeds.senses[own].iter().zip(cosines.chunks(compared.len())).map(
                |(&sense, cosines)| {
                    self.ties(
                        sense,
                        near.iter()
                            .map(|seed| (nodes[seed - from], cosines[seed - compared.start])),
                    )
                },
            );
            let ties = ties.collect();
            Ok(Target { context, fixed, ties })
        };
        places.iter().map(gather).collect()
    }

    /// The entries as tokens, each in a sentence of its own so that none joins another.
    fn passage(&mut self, thesaurus: &Thesaurus, entries: &[usize], links: &[Link]) -> Passage {
        let (lexicon, mut passage) = (self.meanings.model().lexicon(), Passage::default());
        for &at in entries {
            let (entry, senses) = (&thesaurus.entries()[at], links[at].options());
            let ids = Vec::from_iter(senses.iter().map(|&sense| lexicon.sense_name(sense)));
            let own = senses.first().and_then(|&sense| lexicon.lemmas_of(sense).first());
            let pos = match entry.word_class {
                WordClass::Tagged(pos) => pos,
                _ => own.map_or(Pos::Other, |&lemma| lexicon.pos(lemma)),
            };
            let (lemma, ids) = (Some(&*entry.word), ids.join("|"));
            passage.push(
                &entry.word,
                Given { lemma, pos: Some(pos), senses: Some(&ids), target: true },
            );
            passage.end_sentence();
        }
        self.analyser.analyse(&mut passage);
        passage
    }

    fn fixed(
        &mut self,
        passage: &Passage,
        first: usize,
        place: usize,
        context: &[(usize, Scaled)],
        senses: &[SenseId],
    ) -> Result<Vec<[f32; FIXED]>> {
        let (passages, mut batch) = (std::slice::from_ref(passage), Batch::default());
        for scale in 0..SCALES.len() {
            let neighbour = |&(other, weights): &(usize, Scaled)| Neighbour {
                token: (other - first) as u32,
                offset: FAR,
                weight: weights[scale],
            };
            batch.push(passages, 0, place - first, |out| out.extend(context.iter().map(neighbour)));
        }
        let names = Vec::from_iter(self.ensemble.columns());
        let (table, candidates) =
            (self.ensemble.evidence(passages, &batch)?, passage.senses(place - first));
        let row = |sense: &SenseId| {
            let own = candidates.iter().position(|candidate| candidate.sense == *sense);
            let value = |scale: usize, name: &str| {
                let column = names.iter().position(|known| *known == name)?;
                Some(table[(scale * candidates.len() + own?) * names.len() + column])
            };
            std::array::from_fn(|at| match at.checked_sub(PRIORS.len()) {
                None => value(0, PRIORS[at]).unwrap_or_default(),
                Some(at) => {
                    let name = WORDS[at % WORDS.len()];
                    let value = value(at / WORDS.len(), name).unwrap_or_default();
                    // The first shared word says more than the tenth.
                    if name.ends_with("vector") { value } else { (100.0 * value).ln_1p() }
                }
            })
        };
        Ok(senses.iter().map(row).collect())
    }

    /// A sense's ties to others, given their nodes and its cosines with them.
    fn ties(&mut self, sense: SenseId, others: impl Iterator<Item = (u32, f32)>) -> Vec<Ties> {
        let lexicon = self.meanings.model().lexicon();
        let primary = lexicon.primary(sense).map(|primary| lexicon.concept(primary));
        self.reach.start(lexicon.concept(sense));
        // The root keeps one close neighbour from drowning many that are fairly close.
        let ties =
            |(node, cosine)| [self.reach.to(node).sqrt(), f32::from(primary == Some(node)), cosine];
        others.map(ties).collect()
    }
}

/// In a list that is sorted by spelling, neighbours are no more alike than other words.
fn is_alphabetical(words: &[String]) -> bool {
    let rising = words.windows(2).filter(|pair| pair[0] <= pair[1]).count();
    words.len() > 6 && rising * 100 >= (words.len() - 1) * 85
}

/// A sum of ties for each scale.
type Sums = [Ties; SCALES.len()];

fn add(mut sums: Sums, factor: f32, part: Sums) -> Sums {
    let pairs = sums.iter_mut().flatten().zip(part.as_flattened());
    pairs.for_each(|(sum, part)| *sum += factor * part);
    sums
}

impl Target {
    /// What each place of the context adds to a candidate's sums, given how far each seed is believed.
    fn parts(
        &self,
        candidate: usize,
        seeds: &Seeds,
        beliefs: &[f32],
    ) -> impl Iterator<Item = Sums> {
        let mut ties = self.ties[candidate].iter();
        self.context.iter().map(move |(place, weights)| {
            let mut sum = Ties::default();
            for (belief, ties) in beliefs[seeds.places[*place].clone()].iter().zip(&mut ties) {
                sum.iter_mut().zip(ties).for_each(|(sum, tie)| *sum += belief * tie);
            }
            weights.map(|weight| sum.map(|sum| weight * sum))
        })
    }

    fn row(&self, candidate: usize, sums: Sums) -> impl Iterator<Item = f32> {
        let log = |sum: f32, least: f32| (sum.max(0.0) + least).ln();
        let shaped =
            sums.map(|[walk, descriptor, cosine]| [log(walk, 1e-4), log(descriptor, 0.01), cosine]);
        self.fixed[candidate].into_iter().chain(shaped.into_iter().flatten())
    }

    /// A row of [`columns`] for each candidate.
    pub fn rows(
        &self,
        seeds: &Seeds,
        beliefs: &[f32],
    ) -> impl Iterator<Item = impl Iterator<Item = f32>> {
        let sums =
            move |at| self.parts(at, seeds, beliefs).fold(Sums::default(), |s, p| add(s, 1.0, p));
        (0..self.fixed.len()).map(move |at| self.row(at, sums(at)))
    }

    /// Each candidate's score without the senses at each place of the context, and last with all.
    pub fn scores_without(&self, seeds: &Seeds, beliefs: &[f32], weights: &[f32]) -> Vec<Vec<f32>> {
        let scores = |at| {
            let parts = Vec::from_iter(self.parts(at, seeds, beliefs).chain([Sums::default()]));
            let all = parts.iter().fold(Sums::default(), |sums, &part| add(sums, 1.0, part));
            let rows = parts.into_iter().map(|part| self.row(at, add(all, -1.0, part)));
            rows.map(|row| row.zip(weights).map(|(value, weight)| value * weight).sum()).collect()
        };
        (0..self.fixed.len()).map(scores).collect()
    }
}

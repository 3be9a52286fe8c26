//! Profiles compiled into tables for scoring.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use entydig_math::quantised::Direction;
use entydig_math::simd::{normalise, quantise};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::features::{Column, Meanings, column_of, feature};
use crate::graph::Graph;
use crate::lexicon::{LemmaId, SenseId};
use crate::profile::{Example, Profile, ProfileSet};
use crate::score::{Decay, Instance, Window};
use crate::store::{Array, Lists, Multimap};
use crate::stored;
use crate::text::{Analyser, Given, Morphology, Passage, tokenise};
use crate::vectors::WordVectors;

/// The rate at which a feature is taken to occur with a sense whose examples lack it.
const WORD_FLOOR: f32 = 0.06;
const FRAME_FLOOR: f32 = 0.2;
/// How far a sense's graph neighbours are trusted where they stand in for cues or examples.
const STAND_IN: f32 = 0.6;
/// Hubs have thousands of neighbours, and a few say as much.
const MAX_NEIGHBOURS: usize = 40;
const STEPS: f32 = 40.0;

/// A feature that speaks for the sense with this rank.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Entry {
    pub feature: u32,
    pub rank: u8,
    /// The strength, and [`CUE`].
    steps: u8,
}

/// Marks a cue, which has the feature of a word in an example but a column of its own.
const CUE: u8 = 128;

impl Entry {
    fn new(feature: u32, column: u8, strength: f32) -> Self {
        let mark = if column == Column::Cues as u8 { CUE } else { 0 };
        Self { feature, rank: 0, steps: ((strength * STEPS).round() as u8).min(CUE - 1) | mark }
    }

    #[inline]
    pub fn column(self) -> u8 {
        if self.steps >= CUE { Column::Cues as u8 } else { column_of(self.feature) }
    }

    #[inline]
    pub fn strength(self) -> f32 {
        f32::from(self.steps % CUE) / STEPS
    }
}

stored! {
    /// What [`Prior`](super::Prior) and [`ProfileMatch`](super::ProfileMatch) read.
    pub struct ProfileIndex {
        pub(super) rarity: Multimap<f32>,
        /// By lemma and rank.
        log_shares: Lists<f32>,
        /// By lemma, sorted by feature.
        pub(super) entries: Lists<Entry>,
        /// By sense: the vectors of its cues, examples and neighbours, or the last alone.
        vectors: Lists<i8>,
        scales: Array<[f32; 3]>,
        dimensions: usize,
    }
}

#[derive(Default)]
struct Compiled {
    entries: Vec<Entry>,
    vectors: Vec<i8>,
    scales: [f32; 3],
}

impl ProfileIndex {
    /// The context that profiles are compiled and matched with.
    pub const WINDOW: Window = Window { width: 20, decay: Decay::Root };

    pub fn new(
        morphology: &Arc<Morphology>,
        graph: Option<&Graph>,
        vectors: Option<&WordVectors>,
        profiles: &ProfileSet,
    ) -> Self {
        let lexicon = &morphology.lexicon;
        let meanings = Meanings { rarity: rarity(morphology, profiles), vectors: vectors.cloned() };
        let mut members = vec![Vec::new(); graph.map_or(0, Graph::len)];
        for sense in lexicon.senses().filter(|_| graph.is_some()) {
            members[lexicon.concept(sense) as usize].push(sense);
        }
        let (senses, unprofiled) = (Vec::from_iter(lexicon.senses()), Profile::default());
        let compile = |senses: &[SenseId]| {
            let analyser = Analyser::new(morphology.clone());
            let mut compiler =
                Compiler { analyser, meanings: &meanings, passage: Passage::default() };
            Vec::from_iter(senses.iter().map(|&sense| {
                let own = lexicon.concept(sense);
                let near =
                    graph.iter().flat_map(|graph| graph.neighbours(own)).map(|edge| edge.node);
                let mut related: Vec<LemmaId> = (near.chain(graph.map(|_| own)))
                    .flat_map(|node| &members[node as usize])
                    .filter(|&&other| other != sense)
                    .filter_map(|&other| lexicon.lemmas_of(other).first().copied())
                    .collect();
                related.sort_by_key(|&lemma| (std::cmp::Reverse(lexicon.centrality(lemma)), lemma));
                related.truncate(MAX_NEIGHBOURS);
                let related: Vec<_> =
                    related.iter().map(|&lemma| lexicon.spelling(lemma)).collect();
                compiler.sense(profiles.senses.get(&sense).unwrap_or(&unprofiled), &related)
            }))
        };
        let share = senses.len().div_ceil(rayon::current_num_threads()).max(1);
        let compiled: Vec<Compiled> = senses.par_chunks(share).flat_map_iter(compile).collect();

        let ambiguous = |lemma| Some(lexicon.senses_of(lemma)).filter(|senses| senses.len() > 1);
        let entries = lexicon.lemmas().map(|lemma| {
            let mut entries = Vec::new();
            for (sense, rank) in lexicon.senses_of(lemma).iter().zip(0..=u8::MAX) {
                if ambiguous(lemma).is_some() || profiles.senses.contains_key(sense) {
                    entries.extend(
                        compiled[sense.index()].entries.iter().map(|&e| Entry { rank, ..e }),
                    );
                }
            }
            entries.sort_by_key(|entry| (entry.feature, entry.rank, entry.column()));
            entries
        });
        let log_shares = |lemma| {
            let shares = ambiguous(lemma).map(|_| profiles.estimated_shares(lexicon, lemma));
            Vec::from_iter(shares.into_iter().flatten().map(f32::ln))
        };
        Self {
            log_shares: lexicon.lemmas().map(log_shares).collect(),
            entries: entries.collect(),
            vectors: compiled.iter().map(|sense| &sense.vectors).collect(),
            scales: compiled.iter().map(|sense| sense.scales).collect(),
            dimensions: meanings.dimensions(),
            rarity: meanings.rarity,
        }
    }

    pub(in crate::score) fn meanings(&self, vectors: Option<WordVectors>) -> Meanings {
        Meanings { rarity: self.rarity.clone(), vectors }
    }

    /// The log of the share of a lemma's occurrences that its sense with this rank has.
    #[inline]
    pub fn log_share(&self, lemma: LemmaId, rank: u16) -> f32 {
        self.log_shares.get(lemma.index()).get(usize::from(rank)).copied().unwrap_or_default()
    }

    /// The scale and direction of a sense's cues, examples and graph neighbours.
    #[inline]
    pub fn vectors(&self, sense: SenseId) -> impl Iterator<Item = (f32, &[i8])> {
        let directions = self.vectors.get(sense.index()).chunks(self.dimensions.max(1));
        self.scales[sense.index()].into_iter().zip(directions.cycle())
    }
}

/// Each stem's inverse document frequency among the examples and glosses, scaled to at most 1.
fn rarity(morphology: &Arc<Morphology>, profiles: &ProfileSet) -> Multimap<f32> {
    let mut analyser = Analyser::new(morphology.clone());
    let (mut counts, mut documents) = (FxHashMap::<u64, u32>::default(), 0);
    for profile in profiles.senses.values() {
        let examples = profile.examples.iter().map(|e| (&e.text, e.target.clone()));
        for (text, target) in examples.chain([(&profile.gloss, 0..0)]) {
            let words = tokenise::tokens(text, 0..text.len()).filter(|span| *span != target);
            let mut stems: Vec<u64> = words.map(|span| analyser.word(&text[span]).stem).collect();
            stems.sort_unstable();
            stems.dedup();
            stems.into_iter().for_each(|stem| *counts.entry(stem).or_default() += 1);
            documents += 1;
        }
    }
    // With few documents, every word would seem common.
    let total = (documents.max(1000) + 1) as f32;
    let rarity = |count: u32| (total / (count + 1) as f32).ln() / total.ln();
    counts.into_iter().map(|(stem, count)| (stem, rarity(count))).collect()
}

struct Compiler<'a> {
    analyser: Analyser,
    meanings: &'a Meanings,
    passage: Passage,
}

impl Compiler<'_> {
    fn sense(&mut self, profile: &Profile, related: &[&str]) -> Compiled {
        let mut compiled = Compiled::default();
        let gloss = tokenise::tokens(&profile.gloss, 0..profile.gloss.len());
        let cues = profile.cues.iter().map(String::as_str).chain(gloss.map(|s| &profile.gloss[s]));
        let mut cue_vector = self.words(cues, 1.0, &mut compiled.entries);
        let graph_vector = self.words(related.iter().copied(), STAND_IN, &mut compiled.entries);
        compiled.entries.sort_by_key(|entry| (entry.feature, u8::MAX - entry.steps));
        compiled.entries.dedup_by_key(|entry| entry.feature);
        let mut example_vector = self.examples(&profile.examples, &mut compiled.entries);

        let has_cues = normalise(&mut cue_vector) > 0.0;
        let has_examples = normalise(&mut example_vector) > 0.0;
        if !has_cues && !has_examples {
            let scale = quantise(&graph_vector, &mut compiled.vectors);
            compiled.scales = [STAND_IN * scale, STAND_IN * scale, scale];
            return compiled;
        }
        let cues = if has_cues { &cue_vector } else { &example_vector };
        let examples = if has_examples { &example_vector } else { &cue_vector };
        compiled.scales =
            [cues, examples, &graph_vector].map(|v| quantise(v, &mut compiled.vectors));
        compiled
    }

    /// Adds words as cues, and returns their unit vector.
    fn words<'a>(
        &mut self,
        words: impl Iterator<Item = &'a str>,
        strength: f32,
        entries: &mut Vec<Entry>,
    ) -> Vec<f32> {
        let mut sum = vec![0.0; self.meanings.dimensions()];
        for word in words.flat_map(|phrase| phrase.split([' ', '_'])) {
            let word = self.analyser.word(word);
            entries.push(Entry::new(
                feature(Column::Words, 0, word.stem),
                Column::Cues as u8,
                strength,
            ));
            self.meanings.add(&mut sum, &word, 1.0);
        }
        normalise(&mut sum);
        sum
    }

    /// Adds the examples' features, and returns the sum of their contexts' unit vectors.
    fn examples(&mut self, examples: &[Example], entries: &mut Vec<Entry>) -> Vec<f32> {
        let mut sum = vec![0.0; self.meanings.dimensions()];
        let (mut totals, mut features) = (FxHashMap::<u32, f32>::default(), Vec::new());
        let (mut context, mut topic) = (Vec::new(), Direction::default());
        for example in examples {
            let passage = &mut self.passage;
            let given = Given { target: true, ..Given::default() };
            passage.read_with(&example.text, [(example.target.clone(), given)]);
            self.analyser.analyse(passage);
            let Some(target) = passage.targets().next() else { continue };
            context.clear();
            ProfileIndex::WINDOW.around(passage, 0..passage.len(), target, target, &mut context);
            let instance = Instance { passage, target, context: &context };
            if self.meanings.describe(&instance, &mut features, &mut topic) {
                topic.add_to(&mut sum);
            }
            features
                .iter()
                .for_each(|&(feature, weight)| *totals.entry(feature).or_default() += weight);
        }
        entries.extend(totals.into_iter().map(|(feature, total)| {
            let column = column_of(feature);
            let floor = if column == Column::Words as u8 { WORD_FLOOR } else { FRAME_FLOOR };
            Entry::new(feature, column, (total / examples.len() as f32 / floor).ln_1p())
        }));
        sum
    }
}

//! Evidence that a wordnet makes possible: what is learned of one sense is shared with its
//! synonyms, its siblings and its class.

mod context;
mod topics;
mod train;

use std::sync::Arc;

use entydig_math::simd::{add_scaled, dot, dot_i8, normalise, quantise};

use context::{Context, WIDTH};

use super::profile::Meanings;
use super::{Evidence, Instance, Neighbour, ProfileIndex, Scorer};
use crate::lexicon::Pos;
use crate::store::{Array, Lists};
use crate::text::{Morphology, Passage};
use crate::{Model, Result, stored};

/// Steps per unit of log odds in the stored weights.
const STEPS: f32 = 200.0;
/// The leading dimensions of a topic that a context is mapped onto.
const GIST: usize = 96;
/// A passage's topic is taken for each block of this many tokens, from the blocks around it.
const BLOCK: usize = 100;
const BLOCKS_AROUND: usize = 3;
/// How many of a word's other occurrences are heard, the nearest first.
const MAX_REPEATS: usize = 4;

stored! {
    /// Vectors at a byte per dimension. A row may be empty.
    struct Rows {
        values: Lists<i8>,
        scales: Array<f32>,
    }
}

impl Rows {
    fn new<'a>(rows: impl Iterator<Item = &'a [f32]>) -> Self {
        let mut scales = Vec::new();
        let values = Lists::from_iter(rows.map(|row| {
            let mut bytes = Vec::new();
            scales.push(quantise(row, &mut bytes));
            bytes
        }));
        Self { values, scales: scales.into() }
    }

    /// The row's scale, and no more than its first `length` values.
    #[inline]
    fn leading(&self, row: usize, length: usize) -> (f32, &[i8]) {
        let values = self.values.get(row);
        (self.scales.get(row).copied().unwrap_or_default(), &values[..length.min(values.len())])
    }

    #[inline]
    fn dot(&self, row: usize, vector: &[f32]) -> f32 {
        let (scale, values) = self.leading(row, vector.len());
        scale * dot_i8(&vector[..values.len()], values)
    }
}

stored! {
    /// What [`Usage::train`] learns.
    pub struct Usage {
        /// By sense.
        counts: Array<f32>,
        /// A hash table of the weights of features crossed with senses.
        sparse: Array<i8>,
        /// The weights of the context's vector: by concept, and then by class.
        rows: Rows,
        /// From a context's vector to the topic of a sense that suits it.
        map: Array<f32>,
        /// By concept.
        topics: Rows,
    }
}

fn log_count(count: f32) -> f32 {
    (count + 1.0).ln()
}

fn project(map: &[f32], vector: &[f32]) -> [f32; GIST] {
    let mut gist = [0.0; GIST];
    gist.iter_mut().zip(map.chunks(WIDTH)).for_each(|(value, row)| *value = dot(row, vector));
    gist
}

/// How well each sense suits the word's collocations, here and where the passage repeats the word,
/// and the topics of the sentence and the passage.
#[derive(Clone)]
pub struct UsageMatch {
    morphology: Arc<Morphology>,
    classes: Array<u16>,
    usage: Usage,
    meanings: Meanings,
    context: Context,
    near: Vec<Neighbour>,
    /// The last topic that was summed, with its passage's address and its block.
    wide: (Option<(usize, usize)>, Vec<f32>),
}

const KINDS: usize = 7;

impl UsageMatch {
    /// None unless the model is a wordnet's.
    pub fn new(model: &Model) -> Option<Self> {
        let synsets = model.synsets.clone()?;
        Some(Self {
            morphology: model.morphology.clone(),
            classes: synsets.classes,
            usage: synsets.usage?,
            meanings: model.index.meanings(model.vectors.clone()),
            context: Context::default(),
            near: Vec::new(),
            wide: (None, Vec::new()),
        })
    }

    /// The log odds that the context of `place` gives each candidate of `instance`.
    fn fits(&mut self, instance: &Instance, place: &Instance) -> Vec<f32> {
        let (lexicon, classes, usage) = (&self.morphology.lexicon, &*self.classes, &self.usage);
        self.context.describe(place, lexicon, classes, &self.meanings);
        let (vector, weights) = (&self.context.vector, &*usage.sparse);
        let (gist, bits) = (project(&usage.map, vector), weights.len().ilog2());
        Vec::from_iter(instance.candidates().iter().map(|candidate| {
            let (concept, mut sum) = (lexicon.concept(candidate.sense) as usize, 0.0);
            let add = |at: usize, value: f32| sum += f32::from(weights[at]) * value;
            self.context.cross(candidate.sense, lexicon, classes, bits, add);
            let class = classes.len() + usize::from(classes[concept]);
            let dense = usage.rows.dot(concept, vector) + usage.rows.dot(class, vector);
            sum / STEPS + dense + usage.topics.dot(concept, &gist)
        }))
    }

    /// The unit sum of some tokens' vectors.
    fn topic(&self, passage: &Passage, tokens: impl Iterator<Item = (usize, f32)>) -> Vec<f32> {
        let mut sum = vec![0.0; self.meanings.dimensions()];
        for (token, weight) in tokens.filter(|&(token, _)| passage.pos(token) <= Pos::Adjective) {
            self.meanings.add(&mut sum, passage.word(token), weight);
        }
        normalise(&mut sum);
        sum
    }
}

impl Scorer for UsageMatch {
    /// Verbs go more by their syntax and less by the topic, so they have weights of their own.
    fn columns(&self) -> &'static [&'static str] {
        &[
            "count",
            "rank",
            "usage",
            "repeats",
            "sentence_topic",
            "passage_topic",
            "nearest_word",
            "verb_count",
            "verb_rank",
            "verb_usage",
            "verb_repeats",
            "verb_sentence_topic",
            "verb_passage_topic",
            "verb_nearest_word",
        ]
    }

    fn prepare(&mut self, _: &mut dyn Iterator<Item = Instance>) -> Result<()> {
        // An address tells passages apart only within a batch.
        self.wide.0 = None;
        Ok(())
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        let Instance { passage, target, context } = *instance;
        let (candidates, block) = (instance.candidates(), target / BLOCK);
        let around = block.saturating_sub(BLOCKS_AROUND) * BLOCK
            ..passage.len().min((block + BLOCKS_AROUND + 1) * BLOCK);
        let place = Some((std::ptr::from_ref(passage).addr(), block));
        if self.wide.0 != place {
            self.wide = (place, self.topic(passage, around.clone().map(|token| (token, 1.0))));
        }
        let own = passage.word(target).stem;
        let others = || context.iter().filter(|near| passage.word(near.token as usize).stem != own);
        let sentence = self.topic(passage, others().map(|near| (near.token as usize, near.weight)));
        let fits = self.fits(instance, instance);

        // A text tends to keep to one sense of a word.
        let is_repeat = |&token: &usize| {
            let senses = passage.senses(token);
            senses.len() == candidates.len()
                && token != target
                && senses.iter().any(|c| c.sense == candidates[0].sense)
        };
        let mut repeats = Vec::from_iter(around.filter(is_repeat));
        repeats.sort_by_key(|token| token.abs_diff(target));
        repeats.truncate(MAX_REPEATS);
        let (mut elsewhere, mut near) =
            (vec![0.0; candidates.len()], std::mem::take(&mut self.near));
        for &token in &repeats {
            near.clear();
            ProfileIndex::WINDOW.around(
                passage,
                passage.sentence_of(token),
                token,
                token,
                &mut near,
            );
            let fits = self.fits(instance, &Instance { passage, target: token, context: &near });
            add_scaled(&mut elsewhere, 1.0 / (repeats.len() + 1) as f32, &fits);
        }
        self.near = near;

        let first = if passage.pos(target) == Pos::Verb { KINDS } else { 0 };
        let mut topic = Vec::new();
        for (row, candidate) in candidates.iter().enumerate() {
            let concept = self.morphology.lexicon.concept(candidate.sense) as usize;
            let (topics, count) = (&self.usage.topics, self.usage.counts[candidate.sense.index()]);
            let (scale, values) = topics.leading(concept, usize::MAX);
            topic.clear();
            topic.extend(values.iter().map(|&value| scale * f32::from(value)));
            let likeness = |near: &Neighbour| {
                let meaning = self.meanings.of(passage.word(near.token as usize));
                meaning.rarity
                    * meaning.scale
                    * dot_i8(&topic[..meaning.vector.len()], &meaning.vector)
            };
            let values: [f32; KINDS] = [
                log_count(count),
                f32::from(candidate.rank).ln_1p(),
                fits[row],
                elsewhere[row],
                dot(&topic, &sentence),
                dot(&topic, &self.wide.1),
                others()
                    .filter(|near| passage.pos(near.token as usize).is_content())
                    .map(likeness)
                    .fold(0.0, f32::max),
            ];
            values.into_iter().zip(first..).for_each(|(value, at)| *evidence.at(row, at) = value);
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

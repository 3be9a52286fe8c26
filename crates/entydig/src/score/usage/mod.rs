//! Evidence that a wordnet makes possible: what is learned of one sense is shared with its
//! synonyms, its siblings and its class.

mod context;
mod synsets;
mod topics;
mod train;

use std::sync::Arc;

use entydig_math::simd::{dot, dot_i8, normalise, quantise};

use context::{Context, WIDTH};
pub use synsets::Synsets;

use super::profile::Meanings;
use super::{Evidence, Instance, Knowledge, ProfileIndex, Scorer};
use crate::lexicon::Pos;
use crate::store::{Array, Lists};
use crate::text::{Meaning, Morphology, Passage};
use crate::{Result, stored};

/// Steps per unit of log odds in the stored weights.
const STEPS: f32 = 200.0;
/// The leading dimensions of a topic that a context is mapped onto.
const GIST: usize = 96;
/// A passage's topic is taken for each block of this many tokens, from the blocks around it.
const BLOCK: usize = 100;
const BLOCKS_AROUND: usize = 3;
/// How many of a word's other occurrences are heard, the nearest first.
const MAX_REPEATS: usize = 3;
/// Tokens to each side in which other sentences' words are compared with a sense one by one.
const NEARBY: usize = 50;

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

fn blocks_around(passage: &Passage, token: usize) -> std::ops::Range<usize> {
    let block = token / BLOCK;
    block.saturating_sub(BLOCKS_AROUND) * BLOCK
        ..passage.len().min((block + BLOCKS_AROUND + 1) * BLOCK)
}

/// How like a topic the two likest words are. One telling word is lost in a sum.
fn two_nearest(topic: &[f32], words: &[&Meaning]) -> [f32; 2] {
    words.iter().fold([0.0, 0.0], |[best, next], Meaning { rarity, vector, scale }| {
        let likeness = rarity * scale * dot_i8(&topic[..vector.len()], vector);
        [likeness.max(best), likeness.min(best).max(next)]
    })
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
    /// The last topic that was summed, with its passage's address and its block.
    wide: (Option<(usize, usize)>, Vec<f32>),
}

const KINDS: usize = 12;

impl UsageMatch {
    /// None unless usage has been learned.
    pub fn new(known: Knowledge, synsets: Synsets) -> Option<Self> {
        Some(Self {
            morphology: known.morphology,
            classes: synsets.classes,
            usage: synsets.usage?,
            meanings: known.index.meanings(known.vectors),
            context: Context::default(),
            wide: (None, Vec::new()),
        })
    }

    /// The log odds that the context of `place` gives each candidate of `instance`: by its
    /// features, by its vector, and by the topic that this is mapped onto.
    fn fits(&mut self, instance: &Instance, place: &Instance) -> Vec<[f32; 3]> {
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
            [sum / STEPS, dense, usage.topics.dot(concept, &gist)]
        }))
    }

    /// A text tends to keep to one sense of a word. This is how well each candidate fits where the
    /// word is repeated, and the topic of those places.
    fn repeats(&mut self, instance: &Instance) -> (Vec<f32>, Vec<f32>) {
        let (Instance { passage, target, .. }, candidates) = (*instance, instance.candidates());
        let is_repeat = |&token: &usize| {
            let senses = passage.senses(token);
            senses.len() == candidates.len()
                && senses.iter().any(|other| other.sense == candidates[0].sense)
                && token != target
                && passage.heads_senses(token)
        };
        let mut places = Vec::from_iter(blocks_around(passage, target).filter(is_repeat));
        places.sort_by_key(|token| token.abs_diff(target));
        places.truncate(MAX_REPEATS);
        let (mut sums, mut near) = (vec![0.0; candidates.len()], Vec::new());
        for &token in &places {
            let start = near.len();
            ProfileIndex::WINDOW.around(
                passage,
                passage.sentence_of(token),
                token,
                token,
                &mut near,
            );
            let place = Instance { passage, target: token, context: &near[start..] };
            for (sum, fit) in sums.iter_mut().zip(self.fits(instance, &place)) {
                *sum += fit.iter().sum::<f32>() / (places.len() + 1) as f32;
            }
        }
        let words = near.iter().map(|near| (near.token as usize, near.weight));
        let own = passage.word(target).stem;
        (sums, self.topic(passage, words.filter(|word| passage.word(word.0).stem != own)))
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
            "collocations",
            "context_vector",
            "gist",
            "repeats",
            "repeats_topic",
            "sentence_topic",
            "passage_topic",
            "nearest_word",
            "next_word",
            "nearby_words",
            "verb_count",
            "verb_rank",
            "verb_collocations",
            "verb_context_vector",
            "verb_gist",
            "verb_repeats",
            "verb_repeats_topic",
            "verb_sentence_topic",
            "verb_passage_topic",
            "verb_nearest_word",
            "verb_next_word",
            "verb_nearby_words",
        ]
    }

    fn prepare(&mut self, _: &mut dyn Iterator<Item = Instance>) -> Result<()> {
        // An address tells passages apart only within a batch.
        self.wide.0 = None;
        Ok(())
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        let Instance { passage, target, context } = *instance;
        let (wide, own) = (blocks_around(passage, target), passage.word(target).stem);
        let place = Some((std::ptr::from_ref(passage).addr(), target / BLOCK));
        if self.wide.0 != place {
            self.wide = (place, self.topic(passage, wide.map(|token| (token, 1.0))));
        }
        let (fits, (repeats, repeats_topic)) =
            (self.fits(instance, instance), self.repeats(instance));
        let is_other =
            |&token: &usize| passage.word(token).stem != own && passage.pos(token).is_content();
        let weighted = context.iter().map(|near| (near.token as usize, near.weight));
        let sentence_topic = self.topic(passage, weighted.clone().filter(|near| is_other(&near.0)));
        let meaning = |token| self.meanings.of(passage.word(token));
        let inside = Vec::from_iter(weighted.map(|near| near.0).filter(is_other).map(meaning));
        let (sentence, nearby) = (
            passage.sentence_of(target),
            target.saturating_sub(NEARBY)..passage.len().min(target + NEARBY),
        );
        let outside = nearby.filter(|token| !sentence.contains(token)).filter(is_other);
        let outside = Vec::from_iter(outside.map(meaning));

        let (first, mut topic) =
            (KINDS * usize::from(passage.pos(target) == Pos::Verb), Vec::new());
        for (row, candidate) in instance.candidates().iter().enumerate() {
            let concept = self.morphology.lexicon.concept(candidate.sense) as usize;
            let (scale, values) = self.usage.topics.leading(concept, usize::MAX);
            topic.clear();
            topic.extend(values.iter().map(|&value| scale * f32::from(value)));
            let (inside, outside) = (two_nearest(&topic, &inside), two_nearest(&topic, &outside));
            let values: [f32; KINDS] = [
                log_count(self.usage.counts[candidate.sense.index()]),
                f32::from(candidate.rank).ln_1p(),
                fits[row][0],
                fits[row][1],
                fits[row][2],
                repeats[row],
                dot(&topic, &repeats_topic),
                dot(&topic, &sentence_topic),
                dot(&topic, &self.wide.1),
                inside[0],
                inside[1],
                outside[0] + outside[1],
            ];
            values.into_iter().zip(first..).for_each(|(value, at)| *evidence.at(row, at) = value);
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

//! Describing a context, the same way for an example and for a word to be tagged.

use entydig_math::simd::{add_scaled_i8, quantise};

use crate::lexicon::Pos;
use crate::score::Instance;
use crate::store::{Multimap, pair};
use crate::text::{Meaning, Word};
use crate::vectors::WordVectors;

/// The columns of evidence that features feed. A feature keeps its column in its lowest bits.
#[derive(Clone, Copy)]
pub enum Column {
    /// Cues are matched by the features of `Words`.
    Cues,
    Words,
    Form,
    Adjacent,
    Nearby,
    Syntax,
}

pub const FEATURES: usize = Column::Syntax as usize + 1;

/// Commoner words say nothing by their presence alone.
const MIN_RARITY: f32 = 0.2;

#[inline]
pub fn feature(column: Column, kind: i32, value: u64) -> u32 {
    (pair(value, kind as u64) as u32) << 3 | column as u32
}

pub fn column_of(feature: u32) -> u8 {
    (feature & 7) as u8
}

#[derive(Clone)]
pub struct Meanings {
    /// By stem.
    pub rarity: Multimap<f32>,
    pub vectors: Option<WordVectors>,
}

impl Meanings {
    #[inline]
    pub fn of<'a>(&self, word: &'a Word) -> &'a Meaning {
        word.meaning.get_or_init(|| {
            if word.is_punctuation {
                return Meaning::default();
            }
            let rarity = self.rarity.get(word.stem).first().copied().unwrap_or(1.0);
            let found = self.vectors.as_ref().and_then(|vectors| {
                vectors.get(&word.folded).or_else(|| vectors.get(word.citation()))
            });
            let mut vector = Vec::new();
            let scale = quantise(&found.unwrap_or_default(), &mut vector);
            Meaning { rarity, vector, scale }
        })
    }

    pub fn dimensions(&self) -> usize {
        self.vectors.as_ref().map_or(0, |vectors| vectors.dimensions)
    }

    /// Adds a word to a sum of vectors. Rare words tell the most.
    #[inline]
    pub fn add(&self, sum: &mut [f32], word: &Word, weight: f32) {
        let Meaning { rarity, vector, scale } = self.of(word);
        add_scaled_i8(sum, weight * rarity * rarity * scale, vector);
    }

    /// The instance's weighted features, and the sum of its context's vectors.
    pub fn describe(
        &self,
        instance: &Instance,
        features: &mut Vec<(u32, f32)>,
        topic: &mut Vec<f32>,
    ) {
        let passage = instance.passage;
        features.clear();
        topic.clear();
        topic.resize(self.dimensions(), 0.0);
        // Two tokens before the target and four after; the sentence's edge is like punctuation.
        let mut frame: [(Option<&Word>, Pos); 7] = [(None, Pos::Punctuation); 7];
        for near in instance.context {
            let (word, pos) = (passage.word(near.token as usize), passage.pos(near.token as usize));
            if word.is_punctuation {
                continue;
            }
            if let Some(place) = frame.get_mut((near.offset + 2) as usize) {
                *place = (Some(word), pos);
            }
            let rarity = self.of(word).rarity;
            if rarity >= MIN_RARITY {
                let stem = feature(Column::Words, 0, word.stem);
                match features.iter_mut().rev().take(64).find(|known| known.0 == stem) {
                    Some(known) => known.1 = known.1.max(near.weight * rarity),
                    None => features.push((stem, near.weight * rarity)),
                }
                self.add(topic, word, near.weight);
            }
        }

        let mut add = |column, kind, value| features.push((feature(column, kind, value), 1.0));
        let word = |offset: i32| frame[(offset + 2) as usize].0.map_or(0, |word| word.key);
        let pos = |offset: i32| frame[(offset + 2) as usize].1 as u64;
        add(Column::Form, 0, passage.word(instance.target).key);
        for side in [-1, 1] {
            add(Column::Adjacent, side, word(side));
            add(Column::Nearby, 2 * side, word(2 * side));
            add(Column::Syntax, side, pos(side));
        }
        // What the word governs, past any subject or adverb: an object, a clause, a preposition.
        let skipped = |pos: Pos| matches!(pos, Pos::Pronoun | Pos::Adverb | Pos::Particle);
        if let Some(&(word, pos)) = frame[3..].iter().find(|place| !skipped(place.1)) {
            let is_marker = matches!(pos, Pos::Adposition | Pos::Subjunction);
            let value = word.filter(|_| is_marker).map_or(pos as u64, |word| word.key);
            add(Column::Syntax, 3, value);
        }
    }
}

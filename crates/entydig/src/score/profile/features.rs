//! Describing a context, the same way for an example and for a word to be tagged.

use entydig_math::quantised::Direction;
use entydig_math::simd::{add_scaled_i8, quantise};

use crate::lexicon::Pos;
use crate::score::Instance;
use crate::store::{Multimap, pair};
use crate::text::{Meaning, Word, swedish};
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
    Valency,
}

pub const FEATURES: usize = Column::Valency as usize + 1;

/// Commoner words say nothing by their presence alone.
const MIN_RARITY: f32 = 0.2;
/// A function word's sense depends on its own phrase, not on the sentence's topic.
const FUNCTION_WORD_REACH: u32 = 3;
const MAX_TOPIC_WORDS: usize = 48;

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
            // Numbers are many, and the vectors of their digits say nothing.
            let is_number = !word.folded.contains(char::is_alphabetic);
            let found = self.vectors.as_ref().filter(|_| !is_number).and_then(|vectors| {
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

    /// Finds the instance's weighted features and the direction of its context's vectors, and
    /// returns whether there is one.
    pub fn describe(
        &self,
        instance: &Instance,
        features: &mut Vec<(u32, f32)>,
        topic: &mut Direction,
    ) -> bool {
        let passage = instance.passage;
        features.clear();
        let (mut terms, mut count) = ([(0.0, &[][..]); MAX_TOPIC_WORDS], 0);
        let reach =
            if passage.pos(instance.target).is_content() { u32::MAX } else { FUNCTION_WORD_REACH };
        // Two tokens before the target and four after; the sentence's edge is like punctuation.
        let mut frame: [(Option<&Word>, Pos); 7] = [(None, Pos::Punctuation); 7];
        let mut lacks_partner = passage.pos(instance.target) != Pos::Noun;
        for near in instance.context.iter().filter(|near| near.offset.unsigned_abs() <= reach) {
            let (word, pos) = (passage.word(near.token as usize), passage.pos(near.token as usize));
            if word.is_punctuation {
                continue;
            }
            if let Some(place) = frame.get_mut((near.offset + 2) as usize) {
                *place = (Some(word), pos);
            }
            let Meaning { rarity, ref vector, scale } = *self.of(word);
            if rarity >= MIN_RARITY {
                let stem = feature(Column::Words, 0, word.stem);
                match features.iter_mut().rev().take(64).find(|known| known.0 == stem) {
                    Some(known) => known.1 = known.1.max(near.weight * rarity),
                    None => features.push((stem, near.weight * rarity)),
                }
                // A verb's object or an adjective's noun says the most about it.
                let is_partner =
                    lacks_partner && pos == Pos::Noun && (1..=3).contains(&near.offset);
                lacks_partner &= !is_partner;
                if let Some(term) = terms.get_mut(count).filter(|_| !vector.is_empty()) {
                    let weight = near.weight * if is_partner { 2.0 } else { 1.0 };
                    (*term, count) = ((weight * rarity * rarity * scale, &vector[..]), count + 1);
                }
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
        if matches!(passage.pos(instance.target), Pos::Verb | Pos::Auxiliary) {
            let passive = passage.word(instance.target).folded.ends_with('s');
            let (kind, marker) = complement(&frame[3..]);
            let has_subject = matches!(frame[1].1, Pos::Pronoun | Pos::Auxiliary | Pos::Particle);
            add(Column::Valency, 0, if passive { Pos::Noun } else { kind } as u64);
            add(Column::Valency, 1, pair(marker, kind as u64));
            add(Column::Valency, 2, pair(has_subject.into(), kind as u64));
        }
        topic.set(&terms[..count])
    }
}

/// What a verb governs, past any subject or adverb: an object (`Noun`), an infinitive (`Verb`), a
/// clause (`Subjunction`) or nothing (`Punctuation`); and the word that marks it, if any.
fn complement(following: &[(Option<&Word>, Pos)]) -> (Pos, u64) {
    for &(word, pos) in following {
        let Some(word) = word else { break };
        let is = |list: &[&str]| list.contains(&&*word.folded);
        return match pos {
            Pos::Adverb => continue,
            Pos::Particle if is(swedish::NEGATIONS) => continue,
            Pos::Pronoun if is(swedish::SUBJECT_PRONOUNS) => continue,
            Pos::Pronoun if is(swedish::REFLEXIVES) => (Pos::Noun, 1),
            Pos::Verb | Pos::Auxiliary | Pos::Particle => (Pos::Verb, 0),
            Pos::Subjunction => (Pos::Subjunction, word.key),
            Pos::Adposition => (Pos::Punctuation, word.key),
            Pos::Conjunction => break,
            _ => (Pos::Noun, 0),
        };
    }
    (Pos::Punctuation, 0)
}

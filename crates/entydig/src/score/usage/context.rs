//! Describing a word's surroundings: its collocations, and the words that it likely governs or is
//! governed by, with their hypernyms.

use entydig_math::simd::{add_scaled_i8, normalise};

use crate::lexicon::{Lexicon, Pos, SenseId};
use crate::score::Instance;
use crate::score::profile::Meanings;
use crate::store::pair;
use crate::text::Passage;

/// Tokens to each side that collocations and heads are found among.
pub const REACH: usize = 6;
/// The leading dimensions of a word vector, which have most of its variance, that a slot keeps.
pub const SLOT: usize = 64;
/// The words before, the words after, the head before, the head after, and two for the topic.
pub const WIDTH: usize = 6 * SLOT;
/// Commoner words say nothing by their presence alone.
const MIN_RARITY: f32 = 0.25;

#[derive(Clone, Default)]
pub struct Context {
    /// Features that bear on a sense, its synset, its hypernym and its class.
    pub collocations: Vec<u64>,
    /// The sentence's words with their weights, which bear on the synset alone.
    pub words: Vec<(u64, f32)>,
    /// [`WIDTH`] long, or empty without word vectors.
    pub vector: Vec<f32>,
    path: Vec<u32>,
}

/// Corpora disagree on the finer categories.
fn coarse(pos: Pos) -> Pos {
    match pos {
        Pos::ProperNoun => Pos::Noun,
        Pos::Auxiliary => Pos::Verb,
        Pos::Particle | Pos::Subjunction => Pos::Adposition,
        pos => pos,
    }
}

/// The first sense of the token's likeliest lemma, whether or not the token is tagged yet.
fn first_sense(passage: &Passage, token: usize) -> Option<SenseId> {
    let order = |c: &&crate::text::Candidate| (c.lemma_prior.abs().to_bits(), c.rank, c.sense);
    passage.senses(token).iter().min_by_key(order).map(|candidate| candidate.sense)
}

impl Context {
    pub fn describe(
        &mut self,
        instance: &Instance,
        lexicon: &Lexicon,
        classes: &[u16],
        meanings: &Meanings,
    ) {
        let Instance { passage, target, .. } = *instance;
        self.collocations.clear();
        self.words.clear();
        self.vector.clear();
        self.vector.resize(if meanings.dimensions() > 0 { WIDTH } else { 0 }, 0.0);
        let mut add_vector = |slots: std::ops::Range<usize>, token: usize, weight: f32| {
            let meaning = meanings.of(passage.word(token));
            if let Some(slot) = self.vector.get_mut(slots.start * SLOT..slots.end * SLOT) {
                add_scaled_i8(slot, weight * meaning.scale, &meaning.vector);
            }
        };
        let mut frame = [None; 2 * REACH + 1];
        for near in instance.context {
            let (token, distance) = (near.token as usize, near.offset.unsigned_abs());
            if let Some(place) = frame.get_mut((near.offset + REACH as i32) as usize) {
                *place = Some(token);
            }
            if distance <= 3 {
                let side = usize::from(near.offset > 0);
                add_vector(side..side + 1, token, 1.0 / (1 << distance) as f32);
            }
            let rarity = meanings.of(passage.word(token)).rarity;
            if rarity >= MIN_RARITY {
                self.words.push((passage.word(token).stem, near.weight));
                add_vector(4..6, token, near.weight * rarity);
            }
        }
        let at = |offset: i32| frame[(offset + REACH as i32) as usize];
        let word = |offset| at(offset).map_or(0, |token| passage.word(token).key);
        let stem = |offset| at(offset).map_or(0, |token| passage.word(token).stem);
        let pos = |offset| at(offset).map_or(Pos::Punctuation, |token| coarse(passage.pos(token)));
        let tag = |offset| pos(offset) as u64;
        let is_verb = coarse(passage.pos(target)) == Pos::Verb;

        // The head after: the last noun of the next phrase, or a pronoun or verb in its place.
        let ends = |offset: &i32| !matches!(pos(*offset), Pos::Punctuation | Pos::Conjunction);
        let after = || (1..=REACH as i32).take_while(ends);
        let head_after = after().find(|&offset| match (pos(offset), offset < REACH as i32) {
            (Pos::Noun, true) => pos(offset + 1) != Pos::Noun,
            (Pos::Pronoun, true) => !matches!(pos(offset + 1), Pos::Noun | Pos::Adjective),
            (pos, _) => matches!(pos, Pos::Noun | Pos::Verb),
        });
        let marker = after().find(|&offset| pos(offset) == Pos::Adposition);
        let between = marker.filter(|&marker| head_after.is_none_or(|head| marker < head));
        // The head before: a verb's subject, or the verb or noun that another word depends on.
        let head_before =
            (-(REACH as i32)..0).rev().take_while(ends).find(|&offset| match pos(offset) {
                Pos::Pronoun => is_verb,
                Pos::Verb => !is_verb,
                pos => pos == Pos::Noun,
            });
        let preposition = (head_before.unwrap_or(-3)..0).rfind(|&o| pos(o) == Pos::Adposition);

        let form = passage.form(target);
        let ending = form.bytes().rev().take(2).fold(0, |all, byte| all << 8 | u64::from(byte));
        let is_capitalised = at(-1).is_some() && form.starts_with(char::is_uppercase);
        let inflected =
            if passage.word(target).stem == passage.word(target).key { 0 } else { ending };
        let values = [
            pair(inflected, is_capitalised.into()),
            word(-1),
            word(1),
            stem(-2),
            stem(2),
            pair(stem(-2), stem(-1)),
            pair(stem(1), stem(2)),
            pair(stem(-1), stem(1)),
            tag(-1),
            tag(1),
            tag(-2) << 8 | tag(-1),
            tag(1) << 8 | tag(2),
            tag(1) << 16 | tag(2) << 8 | tag(3),
            pair(inflected, tag(-1) << 8 | tag(1)),
            pair(word(1), tag(2)),
            marker.map_or(0, word),
            preposition.map_or(0, word),
            pair(between.map_or(0, word), head_after.map_or(99, tag)),
        ];
        self.collocations.extend(values.iter().zip(0..).map(|(&value, kind)| pair(value, kind)));
        for (slot, head, link) in [(2, head_before, preposition), (3, head_after, between)] {
            let Some((offset, token)) = head.and_then(|offset| Some((offset, at(offset)?))) else {
                continue;
            };
            add_vector(slot..slot + 1, token, 1.0);
            let role = pair(link.map_or(0, word), slot as u64);
            self.collocations.push(pair(pair(slot as u64, stem(offset)), 100));
            let is_name =
                pos(offset) == Pos::Noun && passage.form(token).starts_with(char::is_uppercase);
            let sense =
                first_sense(passage, token).filter(|_| !is_name && pos(offset) != Pos::Pronoun);
            self.path.clear();
            self.path.extend(
                sense.into_iter().flat_map(|s| lexicon.path(s)).map(|s| lexicon.concept(s)),
            );
            let class = self
                .path
                .first()
                .map_or(1 << 16 | tag(offset), |&own| classes[own as usize].into());
            self.collocations.push(pair(pair(role, class), 101));
            let hypernyms = self.path.iter().rev().skip(2).step_by(2).take(3);
            self.collocations.extend(hypernyms.map(|&node| pair(pair(role, node.into()), 102)));
        }
        let (slots, topic) = self.vector.split_at_mut_checked(4 * SLOT).unwrap_or_default();
        for part in slots.chunks_mut(SLOT).chain([topic]) {
            normalise(part);
        }
    }

    /// Calls `each` with the place in a table of `1 << bits` and the value of every feature that
    /// bears on the sense.
    #[inline]
    pub fn cross(
        &self,
        sense: SenseId,
        lexicon: &Lexicon,
        classes: &[u16],
        bits: u32,
        mut each: impl FnMut(usize, f32),
    ) {
        let concept = lexicon.concept(sense);
        let parent = lexicon.primary(sense).map_or(concept, |parent| lexicon.concept(parent));
        let owners = [concept, sense.0, parent, classes[concept as usize].into()];
        let place =
            |feature: u64, owner: u64| (feature.wrapping_mul(owner | 1) >> (64 - bits)) as usize;
        for (kind, owner) in (0..).zip(owners) {
            let owner = pair(owner.into(), kind);
            self.collocations.iter().for_each(|&feature| each(place(feature, owner), 1.0));
            if kind == 0 {
                self.words.iter().for_each(|&(word, weight)| each(place(word, owner), weight));
            }
        }
    }
}

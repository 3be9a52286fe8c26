//! Part-of-speech tagging: a linear model over hashed features, applied from left to right.
//!
//! Most features depend on one word, so their weights are summed once per form into a
//! [`Signature`]. Only a few combinations are looked up for each token.

use std::ops::Range;
use std::path::Path;

use super::passage::Passage;
use super::word::Word;
use crate::io::AtomicFile;
use crate::lexicon::{LemmaId, Lexicon, Pos, Reading};
use crate::store::{Archive, ArchiveWriter, Array, Multimap, key, pair};
use crate::{Error, Result, stored};

pub(super) const ROWS: usize = 1 << 17;
/// A word has features as the token itself, and as each of two neighbours on either side.
pub(super) const PLACES: usize = 5;
const SELF: usize = 2;
/// A tag with this lead from the single words alone is not overturned by their combinations.
const SURE: i16 = 128;

type Scores = [i16; Pos::COUNT];

#[derive(Clone, Default)]
pub(crate) struct Signature {
    scores: [Scores; PLACES],
    pub traits: Traits,
}

/// What a word brings to the features that combine it with its neighbours.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    key: u64,
    /// The categories that the lexicon allows, and whether the word is capitalised.
    class: u64,
    /// Its possible inflections, or its ending where the lexicon does not tell.
    inflection: u64,
}

stored! {
    /// Learned weights; see [`train_pos_tagger`](super::train_pos_tagger).
    pub struct PosTagger {
        pub(super) weights: Array<[i8; Pos::COUNT]>,
        /// How often the treebanks have a lemma, and a form as that lemma.
        pub(super) counts: Multimap<u32>,
    }
}

#[inline]
pub(super) fn row(feature: u64) -> usize {
    feature as usize % ROWS
}

/// The key in `counts`; an empty form stands for all of the lemma's.
pub(super) fn count_key(form: &str, lemma: &str, pos: Pos) -> u64 {
    pair(pair(key(form), key(lemma)), pos as u64)
}

/// Calls `add` with each place and feature of a word, and returns its traits.
pub(super) fn word_features(
    form: &str,
    word: &Word,
    readings: &[Reading],
    lexicon: &Lexicon,
    mut add: impl FnMut(usize, u64),
) -> Traits {
    let mut feature = |reach: usize, kind: u64, value: u64| {
        for place in SELF - reach..=SELF + reach {
            add(place, pair(value, kind << 3 | place as u64));
        }
    };
    let capitalised = form.starts_with(char::is_uppercase);
    let traits = [
        capitalised,
        word.is_punctuation,
        form.len() > 1 && !form.contains(char::is_lowercase),
        form.contains(|c: char| c.is_ascii_digit()),
        form.contains('-'),
        word.is_compound,
    ];
    let shape = traits.iter().fold(0, |bits, &bit| bits << 1 | u64::from(bit));
    let mut class = u64::from(capitalised) << 20 | u64::from(word.is_punctuation) << 21;
    for analysis in &word.analyses {
        class |= 1 << if analysis.participle { Pos::COUNT } else { analysis.pos as usize };
    }
    feature(2, 0, word.key);
    feature(2, 1, class);
    feature(1, 2, shape);
    feature(0, 3, pair(class, shape));
    for (letters, (at, _)) in (1..=5).zip(word.folded.char_indices().rev()) {
        feature(usize::from(letters <= 3), 4, key(&word.folded[at..]));
    }
    let mut inflections: Vec<u64> = (readings.iter())
        .map(|r| (lexicon.pos(lexicon.lemma_of(r.lemgram)) as u64) << 16 | u64::from(r.inflection))
        .collect();
    inflections.sort_unstable();
    inflections.dedup();
    inflections.iter().for_each(|&inflection| feature(1, 5, inflection));
    let mut inflection = inflections.iter().fold(0, |all, &one| pair(all, one));
    feature(1, 6, inflection);
    if !lexicon.complete || readings.is_empty() {
        let ending = word.folded.char_indices().nth_back(1).map_or(0, |letter| letter.0);
        inflection = pair(class, key(&word.folded[ending..]));
    }
    let most_central = word.analyses.iter().max_by_key(|a| (lexicon.centrality(a.lemma), a.lemma));
    if let Some(analysis) = most_central {
        feature(1, 7, pair(class, analysis.pos as u64));
        feature(1, 8, pair(key(lexicon.spelling(analysis.lemma)), analysis.pos as u64));
    }
    Traits { key: word.key, class, inflection }
}

/// The tags so far in a sentence.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    previous: u64,
    before_that: u64,
    /// The last verb-like tag since the clause began, which tells whether one is still wanted.
    verb: u64,
}

impl History {
    pub fn push(&mut self, pos: Pos) {
        (self.before_that, self.previous) = (self.previous, pos as u64 + 1);
        match pos {
            Pos::Verb | Pos::Auxiliary => self.verb = self.previous,
            Pos::Punctuation | Pos::Conjunction | Pos::Subjunction => self.verb = 0,
            _ => {}
        }
    }

    /// The features that combine a word with its neighbours, whose traits `at` gives.
    #[inline]
    pub fn features(self, at: impl Fn(isize) -> Traits) -> [u64; 14] {
        let (before, Traits { key: word, class, inflection }, after) = (at(-1), at(0), at(1));
        let (tags, classes) = (self.previous << 8 | self.before_that, class << 32 | after.class);
        let next_verb = (1..6).map(&at).find(|near| near.class >> Pos::Verb as u64 & 1 == 1);
        let values = [
            (tags, 0),
            (self.previous, word),
            (tags, class),
            (self.verb << 8 | self.previous, class),
            (classes, self.previous),
            (word, after.class),
            (word, after.key),
            (before.key, word),
            (classes, at(2).class),
            (before.key, class),
            (inflection, after.inflection),
            (inflection, self.verb << 32 | after.class),
            (inflection, before.inflection),
            (word, next_verb.map_or(0, |verb| verb.inflection)),
        ];
        std::array::from_fn(|kind| pair(pair(values[kind].0, 100 + kind as u64), values[kind].1))
    }
}

#[inline]
fn accumulate<T: Copy + Into<i16>>(sum: &mut Scores, weights: &[T; Pos::COUNT]) {
    sum.iter_mut().zip(weights).for_each(|(sum, &w)| *sum = sum.saturating_add(w.into()));
}

impl PosTagger {
    const SECTION: &str = "pos_tagger";

    /// Reads what [`PosTagger::save`] wrote.
    pub fn read(name: &str, packed: &[u8]) -> Result<Self> {
        let bytes = zstd::decode_all(packed).map_err(|cause| Error::io(name, cause))?;
        Archive::from_vec(name, bytes)?.get(Self::SECTION)
    }

    /// Writes the tagger compressed, since programs carry it only to put it into models.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut writer = ArchiveWriter::default();
        writer.put(Self::SECTION, self);
        let packed = zstd::encode_all(&writer.to_vec()[..], 19);
        AtomicFile::write_whole(path, &packed.map_err(|cause| Error::io(path.display(), cause))?)
    }

    pub(super) fn seen(&self, form: &str, lexicon: &Lexicon, lemma: LemmaId) -> f32 {
        let key = count_key(form, lexicon.spelling(lemma), lexicon.pos(lemma));
        self.counts.get(key).first().map_or(0.0, |&count| count as f32)
    }

    pub(super) fn signature(
        &self,
        form: &str,
        word: &Word,
        readings: &[Reading],
        lexicon: &Lexicon,
    ) -> Signature {
        let (mut scores, weights) = ([Scores::default(); PLACES], &*self.weights);
        // With the rows found first, their cache misses overlap.
        let mut rows = Vec::with_capacity(128);
        let add = |place: usize, feature| rows.push((place, row(feature)));
        let traits = word_features(form, word, readings, lexicon, add);
        rows.iter().for_each(|&(place, row)| accumulate(&mut scores[place], &weights[row]));
        Signature { scores, traits }
    }

    /// Tags the tokens of a sentence that have no given tag.
    pub(super) fn tag(&self, passage: &mut Passage, sentence: Range<usize>) {
        let (words, weights) = (&passage.words[sentence.clone()], &*self.weights);
        let mut history = History::default();
        for (index, token) in passage.tokens[sentence].iter_mut().enumerate() {
            let near = |offset: isize| words.get(index.wrapping_add_signed(offset));
            token.pos = token.given_pos.unwrap_or_else(|| {
                if words[index].is_punctuation {
                    return Pos::Punctuation;
                }
                let mut scores = Scores::default();
                for place in 0..PLACES {
                    if let Some(word) = near(offset(place)) {
                        accumulate(&mut scores, &word.signature.scores[place]);
                    }
                }
                scores[Pos::Punctuation as usize] = i16::MIN;
                let best = |scores: &Scores| scores.iter().copied().max().unwrap_or_default();
                let close = best(&scores).saturating_sub(SURE);
                if scores.iter().filter(|&&score| score > close).count() > 1 {
                    let at =
                        |offset| near(offset).map_or(Traits::default(), |w| w.signature.traits);
                    for feature in history.features(at) {
                        accumulate(&mut scores, &weights[row(feature)]);
                    }
                }
                let best = best(&scores);
                Pos::from_index(scores.iter().position(|&score| score == best).unwrap_or(0))
            });
            history.push(token.pos);
        }
    }
}

/// Where the word in a place stands, counted from the token being tagged.
pub(super) fn offset(place: usize) -> isize {
    place as isize - SELF as isize
}

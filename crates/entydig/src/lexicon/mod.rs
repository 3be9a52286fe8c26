//! Senses, lemmas and word forms, in any language.
//!
//! A *lemma* is a spelling with a part of speech. Its *lemgrams* are its inflection tables, and
//! each of those has senses: the noun *fil* has `fil..nn.1` (*filer*: rows, files, lanes) and
//! `fil..nn.2` (*filar*: tools).

mod builder;
mod pos;

use bytemuck::{Pod, Zeroable};
use unicode_normalization::UnicodeNormalization;

pub use builder::LexiconBuilder;
pub use pos::Pos;

use crate::io::is_invisible;
use crate::store::{Array, Lists, Multimap, Strings, key};
use crate::stored;

macro_rules! id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id!(
    /// A sense's number in its lexicon.
    SenseId
);
id!(
    /// A lemma's number in its lexicon.
    LemmaId
);
id!(
    /// A lemgram's number in its lexicon.
    LemgramId
);

/// One way to read a word form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Reading {
    pub lemgram: LemgramId,
    /// A hash of the morphosyntactic description, which is all that the tagger needs of it.
    pub inflection: u16,
    pub flags: u16,
}

impl Reading {
    /// The form may stand alone.
    pub const WORD: u16 = 1;
    /// It may begin a compound.
    pub const INITIAL: u16 = 2;
    /// It may stand inside a compound.
    pub const MEDIAL: u16 = 4;
    /// It may end a compound.
    pub const FINAL: u16 = 8;
    pub const CAPITALISED: u16 = 16;
    pub const PARTICIPLE: u16 = 32;
    /// An inflection that is seldom the right reading: a genitive, a subjunctive.
    pub const MARKED: u16 = 64;
    /// The form begins a multiword that goes on; such a reading says nothing else.
    pub const CONTINUES: u16 = 128;
    /// The participle's own citation form.
    pub const CITATION: u16 = 256;

    #[inline]
    pub fn is(self, flags: u16) -> bool {
        self.flags & flags != 0
    }
}

/// The spelling that words are looked up by: lower case, composed, without invisible marks, and
/// with plain hyphens, apostrophes and letters for typographic ones.
pub fn fold(word: &str) -> String {
    if word.chars().all(|c| c < '\u{300}' && c != '\u{ad}') {
        return word.to_lowercase();
    }
    let mut plain = String::new();
    for c in word.chars().filter(|&c| !is_invisible(c)) {
        match c {
            '‐' | '‑' => plain.push('-'),
            '’' if word.len() > c.len_utf8() => plain.push('\''),
            // Ligatures, as copied from a PDF, and full-width letters.
            'ﬀ'..='ﬆ' | '！'..='～' => plain.extend([c].into_iter().nfkd()),
            _ => plain.push(c),
        }
    }
    plain.nfc().flat_map(char::to_lowercase).collect()
}

fn lemma_key(spelling: &str) -> u64 {
    key(&fold(spelling).replace('_', " "))
}

stored! {
    /// An immutable lexicon. [`LexiconBuilder`] makes one.
    pub struct Lexicon {
        /// False when the lexicon lists only some of the language's words, so that a form it has
        /// may well belong to a word it lacks.
        pub complete: bool,
        sense_names: Strings,
        sense_index: Multimap<SenseId>,
        /// The primary descriptor first; a topmost sense stands there itself.
        descriptors: Lists<SenseId>,
        concepts: Array<u32>,
        sense_lemmas: Lists<LemmaId>,
        spellings: Strings,
        lemma_index: Multimap<LemmaId>,
        lemma_pos: Array<u8>,
        lemma_senses: Lists<SenseId>,
        /// How many senses have one of the lemma's as a descriptor: a stand-in for frequency.
        centrality: Array<u32>,
        lemgram_names: Strings,
        lemgram_lemmas: Array<LemmaId>,
        lemgram_senses: Lists<SenseId>,
        forms: Multimap<Reading>,
        multiwords: Multimap<Reading>,
    }
}

impl Lexicon {
    pub fn senses(&self) -> impl ExactSizeIterator<Item = SenseId> + use<> {
        (0..self.sense_names.len() as u32).map(SenseId)
    }

    pub fn lemmas(&self) -> impl ExactSizeIterator<Item = LemmaId> + use<> {
        (0..self.spellings.len() as u32).map(LemmaId)
    }

    pub fn lemgrams(&self) -> impl ExactSizeIterator<Item = LemgramId> + use<> {
        (0..self.lemgram_names.len() as u32).map(LemgramId)
    }

    /// The sense with an id such as `fil..4`.
    pub fn sense(&self, name: &str) -> Option<SenseId> {
        self.sense_index.get(key(name)).first().copied()
    }

    pub fn sense_name(&self, sense: SenseId) -> &str {
        self.sense_names.get(sense.index())
    }

    /// The sense's node in the graph. Synonyms in a wordnet share one.
    #[inline]
    pub fn concept(&self, sense: SenseId) -> u32 {
        self.concepts[sense.index()]
    }

    pub fn primary(&self, sense: SenseId) -> Option<SenseId> {
        self.descriptors.get(sense.index()).first().copied().filter(|&primary| primary != sense)
    }

    pub fn secondaries(&self, sense: SenseId) -> &[SenseId] {
        self.descriptors.get(sense.index()).get(1..).unwrap_or_default()
    }

    /// The sense itself and then its primary descriptors, up to a topmost sense.
    pub fn path(&self, sense: SenseId) -> impl Iterator<Item = SenseId> {
        std::iter::successors(Some(sense), |&sense| self.primary(sense))
    }

    pub fn lemmas_of(&self, sense: SenseId) -> &[LemmaId] {
        self.sense_lemmas.get(sense.index())
    }

    /// The lemmas with this spelling in any letter case; `_` counts as a space.
    pub fn lemmas_spelled(&self, spelling: &str) -> &[LemmaId] {
        self.lemma_index.get(lemma_key(spelling))
    }

    /// The lemma with this spelling and category, preferably in the same letter case.
    pub fn lemma(&self, spelling: &str, pos: Pos) -> Option<LemmaId> {
        let found = self.lemmas_spelled(spelling).iter().filter(|&&lemma| self.pos(lemma) == pos);
        found.copied().min_by_key(|&lemma| self.spelling(lemma) != spelling)
    }

    pub fn spelling(&self, lemma: LemmaId) -> &str {
        self.spellings.get(lemma.index())
    }

    #[inline]
    pub fn pos(&self, lemma: LemmaId) -> Pos {
        Pos::from_index(self.lemma_pos[lemma.index()].into())
    }

    /// The lemma's senses, the first sense first.
    pub fn senses_of(&self, lemma: LemmaId) -> &[SenseId] {
        self.lemma_senses.get(lemma.index())
    }

    pub fn centrality(&self, lemma: LemmaId) -> u32 {
        self.centrality[lemma.index()]
    }

    pub fn lemgram_name(&self, lemgram: LemgramId) -> &str {
        self.lemgram_names.get(lemgram.index())
    }

    #[inline]
    pub fn lemma_of(&self, lemgram: LemgramId) -> LemmaId {
        self.lemgram_lemmas[lemgram.index()]
    }

    pub fn lemgram_senses(&self, lemgram: LemgramId) -> &[SenseId] {
        self.lemgram_senses.get(lemgram.index())
    }

    /// The readings of a [`fold`]ed form, compound stems among them.
    pub fn readings(&self, folded: &str) -> &[Reading] {
        self.forms.get(key(folded))
    }

    /// The multiwords that end or go on after these words: the keys of their folded forms, chained
    /// from the left with [`pair`](crate::store::pair).
    pub(crate) fn multiwords(&self, chain: u64) -> &[Reading] {
        self.multiwords.get(chain)
    }
}

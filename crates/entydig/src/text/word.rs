//! All that depends on a word form alone. It is worked out once per form, and cached.

use std::sync::OnceLock;

use super::pos_tagger::{PosTagger, Signature};
use super::{Candidate, compound, swedish};
use crate::lexicon::{LemgramId, LemmaId, Lexicon, Pos, Reading, fold};
use crate::store::{Archive, ArchiveWriter, Stored, key};
use crate::{Result, stored};

/// Which language's rules go with a lexicon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Swedish,
    /// Its rules are in the lexicon's forms, as for `Other`, but it has an encoder of its own.
    English,
    /// No rules: the lexicon's forms are all that is known.
    Other,
}

const CODES: [(Language, &str); 2] = [(Language::Swedish, "sv"), (Language::English, "en")];

impl Stored for Language {
    fn save(&self, name: &str, writer: &mut ArchiveWriter) {
        let code = CODES.iter().find(|entry| entry.0 == *self).map_or("", |entry| entry.1);
        writer.put(name, &String::from(code));
    }

    fn load(name: &str, archive: &Archive) -> Result<Self> {
        let code: String = archive.get(name)?;
        Ok(CODES.iter().find(|entry| entry.1 == code).map_or(Self::Other, |entry| entry.0))
    }
}

/// A part of a compound before the last.
#[derive(Clone, Debug)]
pub(crate) struct Modifier {
    pub spelling: Box<str>,
    /// None for a name, number or abbreviation before a hyphen.
    pub lemgram: Option<LemgramId>,
}

/// A form's reading as a lemgram, or as a compound that ends in one.
#[derive(Clone, Debug)]
pub(crate) struct Analysis {
    pub lemgram: LemgramId,
    pub lemma: LemmaId,
    pub pos: Pos,
    pub participle: bool,
    /// A log frequency, up to a constant.
    pub weight: f32,
    /// The lemma of the whole word.
    pub citation: Box<str>,
    pub modifiers: Vec<Modifier>,
}

/// A word form.
pub struct Word {
    /// The [`key`] of [`Word::folded`].
    pub key: u64,
    /// The [`key`] of the stem, which inflected forms share.
    pub stem: u64,
    pub folded: Box<str>,
    pub is_punctuation: bool,
    pub(crate) starts_multiword: bool,
    pub(crate) is_compound: bool,
    /// Out of context.
    pub(crate) likeliest_pos: Pos,
    /// Whether it is Swedish, and the whole lexicon lacks it.
    pub(crate) is_unknown_swedish: bool,
    /// Likeliest first.
    pub(crate) analyses: Vec<Analysis>,
    pub(crate) signature: Signature,
    /// Its senses under one tag, filled in when they are first wanted.
    pub(crate) candidates: OnceLock<(Pos, Box<[Candidate]>)>,
    /// Filled in by the first scorer to want it.
    pub(crate) meaning: OnceLock<Meaning>,
}

/// What a word contributes to a context.
#[derive(Default)]
pub(crate) struct Meaning {
    /// From near 0 for *och* to 1 for a word that no example has.
    pub rarity: f32,
    /// Times `scale`, a unit vector; empty if there is none.
    pub vector: Vec<i8>,
    pub scale: f32,
}

impl Word {
    /// The likeliest lemma out of context.
    pub fn citation(&self) -> &str {
        self.analyses.first().map_or(&self.folded, |analysis| &analysis.citation)
    }
}

/// Longer strings are not words, and get no analysis.
const MAX_WORD: usize = 200;

stored! {
    /// What analysing text takes.
    pub struct Morphology {
        pub language: Language,
        pub lexicon: Lexicon,
        /// Without it, a token's likeliest reading gives its part of speech.
        pub pos_tagger: Option<PosTagger>,
    }
}

impl Morphology {
    pub fn word(&self, form: &str) -> Word {
        if form.len() <= MAX_WORD && form.contains(['\n', '\r']) {
            return self.word(&self.unwrapped(form));
        }
        let (mut word, readings) = self.untagged_word(form);
        if let Some(tagger) = &self.pos_tagger {
            word.signature = tagger.signature(form, &word, &readings, &self.lexicon);
        }
        word
    }

    /// A form that runs over a line end, on one line: *spa-rade* loses its hyphen, but not *e-post*.
    fn unwrapped(&self, form: &str) -> String {
        let parts = Vec::from_iter(form.split_whitespace());
        let hyphenated = parts.join(" ").replace("- ", "-").replace("\u{ad} ", "");
        let solid = parts.join(" ").replace("- ", "").replace("\u{ad} ", "");
        let is_listed =
            |form: &str| self.lexicon.readings(&fold(form)).iter().any(|r| r.is(Reading::WORD));
        let is_word = || !self.analyses(&solid, &fold(&solid)).0.is_empty();
        // *EU-* and *1990-* keep theirs in any compound.
        let has_own = parts.first().is_some_and(|first| !first.contains(char::is_lowercase));
        if is_listed(&solid) || (!is_listed(&hyphenated) && !has_own && is_word()) {
            solid
        } else {
            hyphenated
        }
    }

    /// The word without the tagger's view of it, and the readings behind its analyses.
    pub(super) fn untagged_word(&self, form: &str) -> (Word, Vec<Reading>) {
        let folded = fold(form);
        let listed = self.lexicon.readings(&folded);
        let (analyses, readings) = self.analyses(form, &folded);
        let citation = analyses.first().map_or(&*folded, |analysis| &analysis.citation);
        let stem = match self.language {
            Language::Swedish if folded.len() <= MAX_WORD => key(&swedish::stem(&fold(citation))),
            _ => key(citation),
        };
        let is_punctuation = !folded.contains(char::is_alphanumeric);
        let unlisted = if is_punctuation { Pos::Punctuation } else { Pos::Other };
        let word = Word {
            key: key(&folded),
            stem,
            is_punctuation,
            is_compound: analyses.first().is_some_and(|analysis| !analysis.modifiers.is_empty()),
            likeliest_pos: analyses.first().map_or(unlisted, |analysis| analysis.pos),
            candidates: OnceLock::new(),
            starts_multiword: listed.iter().any(|reading| reading.is(Reading::CONTINUES)),
            is_unknown_swedish: self.language == Language::Swedish
                && self.lexicon.complete
                && analyses.is_empty(),
            folded: folded.into(),
            analyses,
            signature: Signature::default(),
            meaning: OnceLock::new(),
        };
        (word, readings)
    }

    fn analyses(&self, form: &str, folded: &str) -> (Vec<Analysis>, Vec<Reading>) {
        let (mut analyses, mut readings) = (Vec::<Analysis>::new(), Vec::new());
        let capitalised = form.starts_with(char::is_uppercase);
        let mut add =
            |reading: Reading, prefix: &str, head: &str, modifiers: &[Modifier], bonus| {
                let mut analysis = self.analysis(reading, prefix, head);
                analysis.modifiers = modifiers.to_vec();
                analysis.weight += bonus;
                if reading.is(Reading::CAPITALISED) && !capitalised {
                    analysis.weight -= 4.0;
                }
                let same = |a: &&mut Analysis| {
                    (a.lemgram, a.participle) == (analysis.lemgram, analysis.participle)
                };
                match analyses.iter_mut().find(same) {
                    Some(known) => known.weight = known.weight.max(analysis.weight),
                    None => analyses.push(analysis),
                }
                readings.push(reading);
            };
        let standing = |form, flag| {
            let mut found =
                self.lexicon.readings(form).iter().filter(move |r| r.is(flag)).peekable();
            found.peek().is_some().then_some(found)
        };
        let listed = standing(folded, Reading::WORD)
            .or_else(|| standing(folded.strip_suffix('.')?, Reading::WORD))
            .or_else(|| standing(folded.strip_suffix('-')?, Reading::INITIAL));
        if let Some(listed) = listed {
            listed.for_each(|&reading| add(reading, "", folded, &[], 0.0));
        } else if self.lexicon.complete && folded.len() <= MAX_WORD {
            for split in compound::splits(self, folded) {
                let (prefix, head) = (&folded[..split.head], &folded[split.head..]);
                add(split.reading, prefix, head, &split.modifiers, split.bonus);
            }
        }
        analyses.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        analyses.truncate(u8::MAX.into());
        (analyses, readings)
    }

    fn analysis(&self, reading: Reading, prefix: &str, head: &str) -> Analysis {
        let lexicon = &self.lexicon;
        let lemma = lexicon.lemma_of(reading.lemgram);
        let participle = reading.is(Reading::PARTICIPLE);
        let cites = |form: &String| {
            let mut readings = lexicon.readings(form).iter();
            readings.any(|r| r.lemgram == reading.lemgram && r.is(Reading::CITATION))
        };
        let own = participle.then(|| swedish::participle_citations(head).find(cites)).flatten();
        let (spelling, pos) = (lexicon.spelling(lemma), lexicon.pos(lemma));
        let usual =
            if pos == Pos::Noun { spelling } else { swedish::usual_citation(spelling, head) };
        let citation = [prefix, own.as_deref().unwrap_or(usual)].concat();
        // *Tycks* is more often the deponent *tyckas* than the passive of *tycka*.
        let deponent = f32::from(pos == Pos::Verb && spelling.ends_with("as"));
        let seen = self.pos_tagger.as_ref().map_or(0.0, |tagger| tagger.seen(head, lexicon, lemma));
        let marked = if reading.is(Reading::MARKED) { 2.0 } else { 0.0 };
        Analysis {
            lemgram: reading.lemgram,
            lemma,
            pos,
            participle,
            weight: self.frequency(lemma) + seen.ln_1p() - marked + 2.0 * deponent,
            citation: citation.into(),
            modifiers: Vec::new(),
        }
    }

    /// A rough log frequency.
    pub(super) fn frequency(&self, lemma: LemmaId) -> f32 {
        let seen = self.pos_tagger.as_ref().map_or(0.0, |t| t.seen("", &self.lexicon, lemma));
        seen.ln_1p() + 0.5 * (self.lexicon.centrality(lemma) as f32).ln_1p()
    }
}

//! Parts of speech.

/// The Universal Dependencies categories, with symbols counted as punctuation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Pos {
    Noun,
    Verb,
    Adjective,
    Adverb,
    ProperNoun,
    Auxiliary,
    Adposition,
    Pronoun,
    Determiner,
    Conjunction,
    Subjunction,
    Particle,
    Numeral,
    Interjection,
    Punctuation,
    #[default]
    Other,
}

use Pos::*;

/// Each category with its UD tag, its SALDO tag, and the SUC and WordNet tags that differ.
const TAGS: [(Pos, &str, &str, &[&str]); Pos::COUNT] = [
    (Noun, "NOUN", "nn", &["n"]),
    (Verb, "VERB", "vb", &["v"]),
    (Adjective, "ADJ", "av", &["jj", "pc", "ro", "a", "s"]),
    (Adverb, "ADV", "ab", &["ha", "pl", "r"]),
    (ProperNoun, "PROPN", "pm", &[]),
    (Auxiliary, "AUX", "vb", &[]),
    (Adposition, "ADP", "pp", &[]),
    (Pronoun, "PRON", "pn", &["hp", "hs", "ps"]),
    (Determiner, "DET", "al", &["dt", "hd"]),
    (Conjunction, "CCONJ", "kn", &["conj"]),
    (Subjunction, "SCONJ", "sn", &[]),
    (Particle, "PART", "ie", &["prt"]),
    (Numeral, "NUM", "nl", &["rg"]),
    (Interjection, "INTJ", "in", &[]),
    (Punctuation, "PUNCT", "sy", &["sym", "mad", "mid", "pad"]),
    (Other, "X", "xx", &["uo"]),
];

impl Pos {
    pub const COUNT: usize = 16;

    #[inline]
    pub(crate) fn from_index(index: usize) -> Self {
        TAGS.get(index).map_or(Other, |tags| tags.0)
    }

    /// Reads a SALDO, UD, SUC or WordNet tag in either case. Morphology after `.` or `|`, and
    /// SALDO's marks for multiwords, abbreviations and suffixes (`vbm`, `nna`, `avh`), are ignored.
    pub fn parse(tag: &str) -> Option<Self> {
        let tag = tag.trim().split(['.', '|']).next()?;
        let is = |name: &&str| name.eq_ignore_ascii_case(tag);
        let marked = || tag.strip_suffix(['m', 'a', 'h']);
        (TAGS.iter().find(|(_, ud, ..)| is(ud)))
            .or_else(|| TAGS.iter().find(|(_, _, saldo, rest)| is(saldo) || rest.iter().any(is)))
            .or_else(|| TAGS.iter().find(|(_, _, saldo, _)| marked() == Some(saldo)))
            .map(|tags| tags.0)
    }

    /// The UD tag.
    pub fn universal(self) -> &'static str {
        TAGS[self as usize].1
    }

    /// The lexicon's tag: `nn`, `vb`, `av`, `ab` and so on.
    pub fn code(self) -> &'static str {
        TAGS[self as usize].2
    }

    /// Whether this is a noun, verb, adjective, adverb or name.
    #[inline]
    pub fn is_content(self) -> bool {
        self <= ProperNoun
    }

    /// The lexicon's categories that a word with this tag may be listed under, best first.
    /// Lexicons list *snabbt* under the adjective, and participles under the verb.
    pub(crate) fn listed_as(self) -> &'static [Pos] {
        match self {
            Noun => &[Noun],
            Verb | Auxiliary => &[Verb],
            Adjective => &[Adjective, Verb, Pronoun, Numeral],
            Adverb => &[Adverb, Adjective, Pronoun, Adposition],
            ProperNoun => &[ProperNoun],
            Adposition => &[Adposition, Subjunction],
            Pronoun => &[Pronoun, Determiner, Subjunction],
            Determiner => &[Determiner, Pronoun, Numeral],
            Conjunction => &[Conjunction, Subjunction],
            Subjunction => &[Subjunction, Conjunction, Adposition],
            Particle => &[Subjunction, Adverb],
            Numeral => &[Numeral],
            Interjection => &[Interjection],
            Punctuation | Other => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_of_each_tag_set() {
        for (tag, pos) in [
            ("nn", Noun),
            ("NN.UTR.SIN", Noun),
            ("noun", Noun),
            ("vbm", Verb),
            ("AUX", Auxiliary),
            ("JJ|POS", Adjective),
            ("pma", ProperNoun),
        ] {
            assert_eq!(Pos::parse(tag), Some(pos), "{tag}");
        }
        assert_eq!(Pos::parse("_"), None);
        assert!((0..Pos::COUNT).all(|index| Pos::from_index(index) as usize == index));
    }
}

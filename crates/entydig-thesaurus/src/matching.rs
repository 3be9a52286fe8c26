//! From a thesaurus's word to its candidate senses.

use entydig::lexicon::{LemmaId, Lexicon, Pos, Reading, SenseId, fold};

/// The part of speech of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WordClass {
    /// The thesaurus does not say.
    Any,
    /// Bring's third group: all but nouns, verbs and names.
    Other,
    Tagged(Pos),
}

impl WordClass {
    /// Reads `n`, `v` or `o`, a name in Swedish or English, or a SALDO, UD or SUC tag.
    pub fn parse(tag: &str) -> Option<Self> {
        Some(Self::Tagged(match fold(tag).trim().trim_end_matches('.') {
            "" | "-" | "_" => return Some(Self::Any),
            "o" | "ö" | "övr" | "övrigt" | "övriga" | "other" | "others" => {
                return Some(Self::Other);
            }
            "s" | "sb" | "subst" | "substantiv" | "nouns" => Pos::Noun,
            "verbs" | "aux" => Pos::Verb,
            "adjektiv" | "adjective" | "adjectives" => Pos::Adjective,
            "adverb" | "adverbs" => Pos::Adverb,
            "egennamn" | "name" => Pos::ProperNoun,
            "prep" | "preposition" => Pos::Adposition,
            "pronomen" | "pronoun" => Pos::Pronoun,
            "int" | "interj" | "interjektion" | "interjection" => Pos::Interjection,
            "phr" | "phrase" | "fras" => return Some(Self::Any),
            tag => Pos::parse(tag)?,
        }))
    }

    /// `n`, `v`, `o`, the lexicon's tag for another category, or nothing.
    pub fn code(self) -> &'static str {
        match self {
            Self::Any => "",
            Self::Other => "o",
            Self::Tagged(Pos::Noun) => "n",
            Self::Tagged(Pos::Verb) => "v",
            Self::Tagged(pos) => pos.code(),
        }
    }

    /// Which of Bring's three groups a category is in. Names go with nouns.
    pub fn group_of(pos: Pos) -> Self {
        match pos {
            Pos::Noun | Pos::ProperNoun => Self::Tagged(Pos::Noun),
            Pos::Verb | Pos::Auxiliary => Self::Tagged(Pos::Verb),
            _ => Self::Other,
        }
    }

    pub(crate) fn admits(self, pos: Pos) -> bool {
        match self {
            Self::Any => true,
            Self::Other => Self::group_of(pos) == Self::Other,
            Self::Tagged(own) => own.code() == pos.code(),
        }
    }

    /// Whether a word of this category would be listed here. Bring has names among nouns.
    pub fn takes(self, pos: Pos) -> bool {
        self.admits(pos) || self == Self::group_of(pos)
    }

    /// The senses of the lemmas spelled as `word`, or else of those that have it as a form; the
    /// first sense first.
    pub fn senses(self, word: &str, lexicon: &Lexicon) -> Vec<SenseId> {
        let spelled = lexicon.lemmas_spelled(word).iter().copied();
        let mut lemmas = Vec::from_iter(spelled.filter(|&lemma| self.admits(lexicon.pos(lemma))));
        let exact = |&lemma: &LemmaId| lexicon.spelling(lemma) == word;
        if lemmas.iter().any(exact) {
            lemmas.retain(exact);
        }
        let mut ranked: Vec<(usize, SenseId)> =
            lemmas.iter().flat_map(|&l| lexicon.senses_of(l).iter().copied().enumerate()).collect();
        if ranked.is_empty() {
            for reading in lexicon.readings(&fold(word)).iter().filter(|r| r.is(Reading::WORD)) {
                let (lemma, own) =
                    (lexicon.lemma_of(reading.lemgram), lexicon.lemgram_senses(reading.lemgram));
                // Participles are listed under their verbs, and adverbs under their adjectives.
                if self.admits(lexicon.pos(lemma))
                    || (reading.is(Reading::PARTICIPLE) && self.admits(Pos::Adjective))
                    || (lexicon.pos(lemma) == Pos::Adjective && self.admits(Pos::Adverb))
                {
                    let senses = lexicon.senses_of(lemma).iter().copied().enumerate();
                    ranked.extend(senses.filter(|(_, sense)| own.contains(sense)));
                }
            }
        }
        // Across lemmas, the number in a SALDO id tells which sense is the first.
        let number = |sense| lexicon.sense_name(sense).rsplit_once("..")?.1.parse::<usize>().ok();
        ranked.sort_by_key(|&(rank, sense)| (rank, number(sense)));
        let mut senses = Vec::new();
        for (_, sense) in ranked {
            if !senses.contains(&sense) {
                senses.push(sense);
            }
        }
        senses
    }
}

/// The sense with this id, or else the senses of this word in any part of speech.
pub(crate) fn senses_named(word: &str, lexicon: &Lexicon) -> Vec<SenseId> {
    lexicon.sense(word).map_or_else(|| WordClass::Any.senses(word, lexicon), |sense| vec![sense])
}

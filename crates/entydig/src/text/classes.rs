//! Lexical classes: those of a word's sense, and those that dominate a document.

use std::collections::BTreeMap;
use std::fmt;

use crate::lexicon::{Lexicon, Pos, SenseId};
use crate::store::{Lists, key, pair};
use crate::text::Passage;

/// A document gets this many classes at most.
const DOMINANT: usize = 3;

/// The classes of a lexicon's senses. The crate `entydig-thesaurus` makes them from a thesaurus.
#[derive(Clone)]
pub struct Classes {
    /// Sorted.
    names: Vec<String>,
    by_sense: Lists<u32>,
    /// Each class's occurrences per token in a reference corpus; zero if that is not known.
    reference: Option<Vec<f32>>,
}

/// The classes of a document's words so far.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    tokens: u64,
    counts: BTreeMap<u32, u64>,
}

impl Tally {
    /// Counts a passage that was tagged with [`Options::classes`](crate::Options::classes).
    pub fn add(&mut self, passage: &Passage) {
        let Some(classes) = &passage.classes else { return };
        let everything = passage.targets().next().is_none();
        for index in (0..passage.len()).filter(|&at| everything || passage.tokens[at].target) {
            self.tokens += 1;
            classes
                .of(passage, index)
                .iter()
                .for_each(|&c| *self.counts.entry(c).or_default() += 1);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.tokens += other.tokens;
        other.counts.into_iter().for_each(|(c, count)| *self.counts.entry(c).or_default() += count);
    }
}

impl Classes {
    /// `reference` has classes' occurrences per token in a corpus that documents are compared with.
    pub fn new<'a>(
        lexicon: &Lexicon,
        members: impl IntoIterator<Item = (SenseId, &'a str)>,
        reference: Option<&BTreeMap<&str, f32>>,
    ) -> Self {
        let mut members = Vec::from_iter(members.into_iter().map(|(sense, name)| (name, sense)));
        members.sort_unstable();
        members.dedup();
        let (mut names, mut by_sense) = (Vec::new(), vec![Vec::new(); lexicon.senses().len()]);
        for class in members.chunk_by(|a, b| a.0 == b.0) {
            class.iter().for_each(|member| by_sense[member.1.index()].push(names.len() as u32));
            names.push(class[0].0);
        }
        let frequencies = |known: &BTreeMap<&str, f32>| {
            names.iter().map(|name| known.get(name).copied().unwrap_or_default()).collect()
        };
        Self {
            reference: reference.map(frequencies),
            // A bar separates the members of a set in several formats.
            names: names.iter().map(|name| name.replace('|', "¦")).collect(),
            by_sense: by_sense.iter().collect(),
        }
    }

    /// The names of a sense's classes, sorted.
    pub fn of_sense(&self, sense: SenseId) -> impl Iterator<Item = &str> {
        self.named(self.by_sense.get(sense.index()))
    }

    pub(crate) fn named<'a>(&'a self, classes: &'a [u32]) -> impl Iterator<Item = &'a str> {
        classes.iter().map(|&class| &*self.names[class as usize])
    }

    /// As in Sparv, only nouns, verbs, adjectives and adverbs have classes.
    pub(crate) fn of(&self, passage: &Passage, index: usize) -> &[u32] {
        use Pos::*;
        let counts = matches!(passage.pos(index), Noun | Verb | Auxiliary | Adjective | Adverb);
        let best = passage.senses(index).first().filter(|_| counts);
        best.map_or(&[], |best| self.by_sense.get(best.sense.index()))
    }

    /// The top three classes, each with how many times as frequent it is as in the reference, if
    /// that is at least 1. Without a reference, each has its count, if that is at least 2.
    pub fn dominant(&self, tally: &Tally) -> Vec<(&str, f32)> {
        let score = |(&class, &count): (&u32, &u64)| {
            let score = match &self.reference {
                Some(reference) => count as f32 / tally.tokens as f32 / reference[class as usize],
                None => (count > 1).then_some(count as f32)?,
            };
            (score >= 1.0 && score.is_finite()).then(|| (&*self.names[class as usize], score))
        };
        let mut scored = Vec::from_iter(tally.counts.iter().filter_map(score));
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.truncate(DOMINANT);
        scored
    }
}

/// A digest, by which a folder's finished files know whether their classes have changed.
impl fmt::Debug for Classes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let named = key(&format!("{:?} {:?}", self.names, self.reference));
        let of_sense = |sum, own: &[u32]| own.iter().fold(pair(sum, 0), |s, &c| pair(s, c.into()));
        write!(f, "Classes({:016x})", self.by_sense.iter().fold(named, of_sense))
    }
}

//! What a subject can share with a class's members: places in the graph, and parts of words.

use entydig::Model;
use entydig::lexicon::{SenseId, fold};
use entydig::store::{key, pair};

use super::Subject;

/// The kinds of kinship. Each is a column of evidence.
#[derive(Clone, Copy)]
pub enum Kin {
    /// The member is the subject's primary descriptor, or that one's.
    Descriptor,
    Secondary,
    /// The subject is the member's descriptor.
    Child,
    Sibling,
    /// They have a descriptor in common at some remove.
    Ancestor,
    Ending,
    Beginning,
    /// They share a run of letters anywhere, as compounds of one word do.
    Stem,
}

pub const KINDS: usize = Kin::Stem as usize + 1;
/// How much of a descriptor's weight is left at each remove.
const FADE: f32 = 0.6;
const MAX_LETTERS: usize = 40;

/// Something that a subject has, and a member may have too.
#[derive(Clone, Copy)]
pub struct Trait {
    pub kin: Kin,
    pub key: u64,
    pub weight: f32,
}

impl Trait {
    pub fn is_spelling(self) -> bool {
        self.kin as usize >= Kin::Ending as usize
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Subject,
    Member,
}

/// The first sense of the last part of a compound that the lexicon lacks.
pub fn head(model: &Model, word: &str) -> Option<SenseId> {
    model.lexicon().sense(model.lookup(word).first()?.id)
}

pub fn traits(subject: &Subject, role: Role, model: &Model) -> Vec<Trait> {
    let (lexicon, mut traits) = (model.lexicon(), Vec::new());
    let mut add = |kin, value: u64, weight| {
        traits.push(Trait { kin, key: pair(kin as u64, value), weight });
    };
    let node = |sense| u64::from(lexicon.concept(sense));
    let (primary, secondaries) = match subject.sense {
        Some(sense) => (lexicon.primary(sense), lexicon.secondaries(sense)),
        None => (head(model, &subject.word), &[][..]),
    };
    let above = || primary.into_iter().flat_map(|primary| lexicon.path(primary));
    let descriptors = primary.iter().chain(secondaries).copied();
    if role == Role::Subject {
        above().zip([1.0, 0.2]).for_each(|(sense, w)| add(Kin::Descriptor, node(sense), w));
        secondaries.iter().for_each(|&sense| add(Kin::Secondary, node(sense), 1.0));
        subject.sense.into_iter().for_each(|sense| add(Kin::Child, node(sense), 1.0));
    } else if let Some(sense) = subject.sense {
        add(Kin::Descriptor, node(sense), 1.0);
        add(Kin::Secondary, node(sense), 1.0);
        // In a wordnet, a synonym is the nearest of kin.
        descriptors.chain([sense]).for_each(|sense| add(Kin::Child, node(sense), 1.0));
    }
    primary.into_iter().for_each(|sense| add(Kin::Sibling, node(sense), 1.0));
    let fading = |first: f32| std::iter::successors(Some(first), |weight| Some(weight * FADE));
    let own = subject.sense.into_iter().chain(above()).take(7).zip(fading(1.0));
    let others = secondaries.iter().take(4).flat_map(|&s| lexicon.path(s).take(3).zip(fading(0.4)));
    own.chain(others).for_each(|(sense, weight)| add(Kin::Ancestor, node(sense), weight));

    let word = fold(&subject.word);
    let bounds = Vec::from_iter(word.char_indices().map(|c| c.0).chain([word.len()]));
    let letters = bounds.len() - 1;
    for length in 3..=letters.min(8) {
        add(Kin::Ending, key(&word[bounds[letters - length]..]), 0.25);
        add(Kin::Beginning, key(&word[..bounds[length]]), 0.25);
    }
    for run in bounds.windows(5).take(MAX_LETTERS) {
        add(Kin::Stem, key(&word[run[0]..run[4]]), 0.25);
    }
    traits
}

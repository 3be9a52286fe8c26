//! Sense profiles: what is known about how each sense is used.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::lexicon::{LemmaId, Lexicon, SenseId};
use crate::store::{Array, Lists, Packed, Strings};
use crate::stored;

/// A written share counts as much as this many occurrences of the lemma in a corpus.
const WRITTEN_WEIGHT: f32 = 20.0;
/// And a guess from the sense's number, this many.
const GUESS_WEIGHT: f32 = 2.0;

/// A sentence with a sense in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Example {
    pub text: String,
    /// The target's bytes.
    pub target: Range<usize>,
}

impl Example {
    /// Reads a sentence with its target in square brackets.
    pub fn from_marked(marked: &str) -> Option<Self> {
        let (before, rest) = marked.split_once('[')?;
        let (word, after) = rest.split_once(']')?;
        let target = before.len()..before.len() + word.len();
        (!word.trim().is_empty() && !rest.contains('['))
            .then(|| Self { text: [before, word, after].concat(), target })
    }

    pub fn marked(&self) -> String {
        let Self { text, target } = self;
        format!("{}[{}]{}", &text[..target.start], &text[target.clone()], &text[target.end..])
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub gloss: String,
    /// Words that tell the sense from its siblings.
    pub cues: Vec<String>,
    pub examples: Vec<Example>,
    /// Its occurrences in annotated corpora.
    pub count: f32,
}

/// Profiles that can be changed, and then given to a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProfileSet {
    pub senses: BTreeMap<SenseId, Profile>,
    /// A sense's written share of a lemma's occurrences, from 0 to 1.
    pub shares: BTreeMap<(LemmaId, SenseId), f32>,
}

impl ProfileSet {
    /// Adds occurrences in a corpus, and returns how many were new.
    pub fn observe(&mut self, occurrences: impl IntoIterator<Item = (SenseId, Example)>) -> usize {
        let known = |(&sense, profile): (&SenseId, &Profile)| {
            Vec::from_iter(profile.examples.iter().map(|example| (sense, example.clone())))
        };
        let mut seen: HashSet<_> = self.senses.iter().flat_map(known).collect();
        let before = seen.len();
        for (sense, example) in occurrences.into_iter().filter(|new| seen.insert(new.clone())) {
            let profile = self.senses.entry(sense).or_default();
            profile.examples.push(example);
            profile.count += 1.0;
        }
        seen.len() - before
    }

    /// The same profiles for another lexicon, less those of senses that it lacks.
    pub fn transfer(self, from: &Lexicon, to: &Lexicon) -> Self {
        let sense = |sense| to.sense(from.sense_name(sense));
        let lemma = |lemma| to.lemma(from.spelling(lemma), from.pos(lemma));
        let senses = self.senses.into_iter().filter_map(|(s, profile)| Some((sense(s)?, profile)));
        let shares =
            self.shares.into_iter().filter_map(|((l, s), p)| Some(((lemma(l)?, sense(s)?), p)));
        Self { senses: senses.collect(), shares: shares.collect() }
    }

    /// The share of each of the lemma's senses, from what is written, counted or else guessed.
    pub fn estimated_shares(&self, lexicon: &Lexicon, lemma: LemmaId) -> Vec<f32> {
        let senses = lexicon.senses_of(lemma);
        let guess = |rank: usize| ((rank + 1) as f32).powf(-1.3);
        let guesses: f32 = (0..senses.len()).map(guess).sum();
        let written = |sense| self.shares.get(&(lemma, sense)).copied();
        let claimed: f32 = senses.iter().filter_map(|&sense| written(sense)).sum();
        let unwritten = senses.iter().filter(|&&sense| written(sense).is_none()).count();
        let mass = |(rank, &sense): (usize, &SenseId)| {
            let count = self.senses.get(&sense).map_or(0.0, |profile| profile.count);
            let left = || (1.0 - claimed).max(0.0) / unwritten as f32;
            if claimed > 0.0 {
                count + WRITTEN_WEIGHT * (written(sense).unwrap_or_else(left) + 0.005)
            } else {
                count + GUESS_WEIGHT * guess(rank) / guesses
            }
        };
        let masses: Vec<f32> = senses.iter().enumerate().map(mass).collect();
        let total: f32 = masses.iter().sum();
        masses.iter().map(|mass| mass / total).collect()
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredExample {
    text: u32,
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Share {
    lemma: LemmaId,
    sense: SenseId,
    share: f32,
}

stored! {
    /// A model's profiles, kept whole so that they can be shown, trained on and added to.
    pub struct Profiles {
        /// Sorted; the other tables follow its order.
        senses: Array<SenseId>,
        glosses: Strings,
        counts: Array<f32>,
        wording: Packed<Wording>,
        shares: Array<Share>,
    }
}

stored! {
    /// Tagging reads none of this, but only what it was compiled into.
    struct Wording {
        cues: Strings,
        examples: Lists<StoredExample>,
        texts: Strings,
    }
}

impl Profiles {
    pub fn new(set: &ProfileSet) -> Self {
        let (profiles, mut texts) = (|| set.senses.values(), 0..);
        let mut store = |example: &Example| StoredExample {
            text: texts.next().unwrap_or_default(),
            start: example.target.start as u32,
            end: example.target.end as u32,
        };
        Self {
            senses: set.senses.keys().copied().collect(),
            glosses: profiles().map(|profile| &profile.gloss).collect(),
            counts: profiles().map(|profile| profile.count).collect(),
            wording: Packed::new(Wording {
                cues: profiles().map(|profile| profile.cues.join("\n")).collect(),
                examples: profiles()
                    .map(|p| Vec::from_iter(p.examples.iter().map(&mut store)))
                    .collect(),
                texts: profiles().flat_map(|p| &p.examples).map(|example| &example.text).collect(),
            }),
            shares: (set.shares.iter())
                .map(|(&(lemma, sense), &share)| Share { lemma, sense, share })
                .collect(),
        }
    }

    /// The senses that have a profile, in order.
    pub fn senses(&self) -> &[SenseId] {
        &self.senses
    }

    pub fn gloss(&self, sense: SenseId) -> Option<&str> {
        Some(self.glosses.get(self.senses.binary_search(&sense).ok()?)).filter(|g| !g.is_empty())
    }

    pub fn get(&self, sense: SenseId) -> Option<Profile> {
        let at = self.senses.binary_search(&sense).ok()?;
        let Wording { cues, examples, texts } = self.wording.get()?;
        let example = |stored: &StoredExample| Example {
            text: texts.get(stored.text as usize).to_owned(),
            target: stored.start as usize..stored.end as usize,
        };
        // Checking packed data would slow every start, so a forged target is caught here.
        let is_whole = |example: &Example| example.text.get(example.target.clone()).is_some();
        Some(Profile {
            gloss: self.glosses.get(at).to_owned(),
            cues: cues.get(at).lines().map(String::from).collect(),
            examples: examples.get(at).iter().map(example).filter(is_whole).collect(),
            count: self.counts[at],
        })
    }

    pub fn to_set(&self) -> ProfileSet {
        ProfileSet {
            senses: self
                .senses
                .iter()
                .filter_map(|&sense| Some((sense, self.get(sense)?)))
                .collect(),
            shares: self.shares.iter().map(|s| ((s.lemma, s.sense), s.share)).collect(),
        }
    }
}

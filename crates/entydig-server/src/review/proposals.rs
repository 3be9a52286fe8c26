//! Classes for the senses that the thesaurus lacks. They are found on request, and only the
//! decisions on them are stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use entydig::lexicon::SenseId;
use entydig_thesaurus::suggest::{Subject, SuggestOptions, Suggester, Suggestion};
use entydig_thesaurus::{Linker, Thesaurus};

use super::Review;
use crate::failure::{Failure, Outcome};

/// Each proposal's classes, best first, by item.
#[derive(Default)]
pub struct Proposals(BTreeMap<usize, Vec<Suggestion>>);

impl Proposals {
    pub fn get(&self, item: usize) -> Option<&[Suggestion]> {
        self.0.get(&item).map(Vec::as_slice)
    }

    pub fn items(&self) -> impl Iterator<Item = usize> {
        self.0.keys().copied()
    }
}

/// Senses with their classes in one thesaurus.
pub struct Found {
    thesaurus: Arc<Thesaurus>,
    homes: Vec<(SenseId, Vec<Suggestion>)>,
}

impl Found {
    /// For the senses of `words`, or else for all missing ones that have a class this probable.
    pub fn search(linker: &Linker, words: &[String], threshold: f32) -> Outcome<Self> {
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Failure::invalid("the threshold must be from 0 to 1"));
        }
        let suggester = Suggester::new(linker)?;
        let mut subjects = suggester.subjects_of(words.iter().map(String::as_str))?;
        if let Some(Subject { word, .. }) = subjects.iter().find(|subject| subject.sense.is_none())
        {
            return Err(Failure::invalid(format!(
                "the lexicon has no word {word:?}; `entydig suggest` can place it all the same"
            )));
        } else if words.is_empty() {
            let missing = suggester.missing();
            let best = suggester.suggest(&missing, SuggestOptions { top: 1, threshold });
            subjects = best.iter().map(|best| missing[best.subject].clone()).collect();
        }
        Ok(Self::of(linker, &suggester, &subjects))
    }

    fn of(linker: &Linker, suggester: &Suggester, subjects: &[Subject]) -> Self {
        let mut homes = vec![Vec::new(); subjects.len()];
        let suggestions = suggester.suggest(subjects, SuggestOptions::default()).into_iter();
        suggestions.filter(|home| !home.listed).for_each(|home| homes[home.subject].push(home));
        let homes = subjects.iter().zip(homes).filter_map(|(of, homes)| Some((of.sense?, homes)));
        Self { thesaurus: linker.thesaurus().clone(), homes: homes.collect() }
    }
}

impl Review {
    pub fn add_proposals(&mut self, found: Found) -> Outcome<()> {
        if !Arc::ptr_eq(&found.thesaurus, self.thesaurus()) {
            return Err(Failure::conflict("another thesaurus was opened during the search"));
        }
        for (sense, homes) in found.homes {
            let item = self.decisions.item_of(sense);
            self.proposals.0.insert(item, homes);
            self.refresh([item]);
        }
        Ok(())
    }

    /// Finds the classes again for the proposals that have decisions, so that those can be shown
    /// and changed.
    pub(super) fn recall_proposals(&mut self) -> Outcome<()> {
        let lacking =
            |&sense: &SenseId| self.proposals.get(self.decisions.item_of(sense)).is_none();
        let senses = self.decisions.decided_proposals().filter(lacking);
        let subjects = Vec::from_iter(senses.map(|sense| Subject::of(sense, self.linker.model())));
        if subjects.is_empty() {
            return Ok(());
        }
        self.add_proposals(Found::of(&self.linker, &Suggester::new(&self.linker)?, &subjects))
    }
}

//! Words that people have added to a class, as evidence for its entries.

use std::collections::BTreeMap;

use entydig::Result;

use super::auto::Auto;
use super::{Link, Linker, Reason};
use crate::{Addition, Record, Thesaurus};

/// A thesaurus of one class: its entries, numbered by their places in it, and then the added words.
pub struct Enlarged<'a> {
    members: &'a [usize],
    thesaurus: Thesaurus,
    links: Vec<Link>,
}

impl Linker {
    /// Takes these new entries as evidence, in place of any given before, and ranks and returns
    /// the classes that this changes. The new entries get no links or numbers of their own.
    pub fn set_additions(
        &mut self,
        additions: impl IntoIterator<Item = Addition>,
    ) -> Result<Vec<usize>> {
        let mut added = BTreeMap::<_, Vec<Record>>::new();
        for Addition { beside, record, .. } in additions {
            added.entry(self.thesaurus.entries()[beside].class_index).or_default().push(record);
        }
        let before = std::mem::replace(&mut self.added, added);
        let changed = |class: &usize| before.get(class) != self.added.get(class);
        let changed = Vec::from_iter((0..self.thesaurus.classes().len()).filter(changed));
        self.relink(&changed)?;
        Ok(changed)
    }

    /// The class with its added words, if it has any.
    pub(super) fn enlarged(&self, class: usize) -> Option<Enlarged<'_>> {
        let (added, members) = (self.added.get(&class)?, &self.thesaurus.classes()[class].entries);
        let thesaurus = self.thesaurus.class_with(class, added);
        let new = thesaurus.entries()[members.len()..].iter();
        let new = new.map(|entry| Link::matched(entry, self.model().lexicon(), false));
        let links = members.iter().map(|&at| self.links[at].clone()).chain(new).collect();
        Some(Enlarged { members, thesaurus, links })
    }
}

impl Enlarged<'_> {
    /// As [`Auto::rank_class`].
    pub fn rank(&self, auto: &Auto) -> Result<Vec<(usize, Vec<f32>)>> {
        let ranked = auto.rank_class(&self.thesaurus, 0, &self.links)?.into_iter();
        Ok(ranked.filter_map(|(at, p)| Some((*self.members.get(at)?, p))).collect())
    }

    /// As [`Auto::reasons`]. A reason is an entry's number, so the added words are left out.
    pub fn reasons(
        &self,
        auto: &Auto,
        only: Option<usize>,
    ) -> Result<Vec<(usize, Vec<Vec<Reason>>)>> {
        let only = only.map(|place| self.thesaurus.entries()[place].position);
        let outside =
            |reason: Reason| Some(Reason { entry: *self.members.get(reason.entry)?, ..reason });
        let each = |reasons: Vec<Reason>| Vec::from_iter(reasons.into_iter().filter_map(outside));
        let found = auto.reasons(&self.thesaurus, (0, only), &self.links)?.into_iter();
        Ok(found
            .filter_map(|(at, all)| {
                Some((*self.members.get(at)?, all.into_iter().map(each).collect()))
            })
            .collect())
    }
}

//! The stored decisions, laid over one thesaurus and one lexicon.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use entydig::lexicon::{SenseId, fold};
use entydig::{Model, Result};
use entydig_thesaurus::{Entry, LinkOptions, Linker, Status, Thesaurus};
use serde::Serialize;

use super::places::Places;
use crate::failure::Outcome;
use crate::store::{Action, Choice, Decision, Kind, Place, Store, Verdict};

/// Why a decision no longer holds, so that its item is back in the queue.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Lapse {
    /// Its sense has left the lexicon, or its class the thesaurus.
    Gone,
    /// Someone has since written another sense in the thesaurus file.
    Edited,
}

/// What is known of one item.
#[derive(Clone, Default)]
struct Slot {
    /// Its place's id in the store.
    id: Option<i64>,
    decision: Option<Box<(Decision, Option<Lapse>)>>,
}

/// People's decisions on a thesaurus. They are about *items*: the entries by their numbers, and
/// after those, as proposals, the lexicon's senses.
pub struct Decisions {
    pub(crate) model: Arc<Model>,
    pub(crate) thesaurus: Arc<Thesaurus>,
    places: Places,
    classes: HashMap<String, usize>,
    slots: Vec<Slot>,
    items: HashMap<i64, usize>,
    generation: i64,
    orphans: usize,
}

/// Whether the file's senses are only what an earlier run of `link` wrote.
pub fn was_computed(entry: &Entry) -> bool {
    matches!(entry.status, Some(Status::Automatic | Status::Unambiguous))
}

impl Decisions {
    /// Reads a decisions file. A server may be using it meanwhile.
    pub fn read(path: &Path, model: Arc<Model>, thesaurus: Arc<Thesaurus>) -> Result<Self> {
        Ok(Self::from_store(&Store::open(path)?, model, thesaurus)?)
    }

    pub(crate) fn from_store(
        store: &Store,
        model: Arc<Model>,
        thesaurus: Arc<Thesaurus>,
    ) -> Outcome<Self> {
        let (generation, stored) = (store.generation()?, store.places()?);
        let (places, entries) = (Places::new(&thesaurus), thesaurus.entries().len());
        let mut items = HashMap::from_iter(places.locate(&thesaurus, &stored));
        for (id, place) in stored.iter().filter(|stored| stored.1.kind == Kind::Proposal) {
            items.extend(model.lexicon().sense(&place.word).map(|s| (*id, entries + s.index())));
        }
        let mut slots = vec![Slot::default(); entries + model.lexicon().senses().len()];
        items.iter().for_each(|(&id, &item)| slots[item].id = Some(id));
        let classes = thesaurus.classes().iter().map(|class| fold(&class.name)).zip(0..).collect();
        let mut decisions =
            Self { model, thesaurus, places, classes, slots, items, generation, orphans: 0 };
        decisions.orphans = decisions.take(store.standing()?);
        Ok(decisions)
    }

    /// Puts decisions in their slots, and counts those that have none.
    fn take(&mut self, standing: Vec<(i64, Decision)>) -> usize {
        let mut orphans = 0;
        for (id, decision) in standing {
            match self.items.get(&id) {
                Some(&item) => {
                    let lapse = self.lapse_of(item, &decision);
                    self.slots[item].decision = Some(Box::new((decision, lapse)));
                }
                None => orphans += 1,
            }
        }
        orphans
    }

    fn lapse_of(&self, item: usize, decision: &Decision) -> Option<Lapse> {
        let Decision { choices, context, .. } = decision;
        let Some(entry) = self.thesaurus.entries().get(item) else {
            return choices.iter().any(|name| self.class(name).is_none()).then_some(Lapse::Gone);
        };
        if choices.iter().any(|id| self.model.lexicon().sense(id).is_none()) {
            return Some(Lapse::Gone);
        }
        let differs =
            |ids: &[String]| HashSet::<_>::from_iter(ids) != HashSet::from_iter(&entry.senses);
        let by_hand = !entry.senses.is_empty() && !was_computed(entry);
        let edited = by_hand && differs(choices) && differs(context);
        (edited && decision.verdict != Verdict::Skipped).then_some(Lapse::Edited)
    }

    /// How many decisions are about entries that this thesaurus lacks. They stay in the file.
    pub(crate) fn orphans(&self) -> usize {
        self.orphans
    }

    /// A line on how many decisions apply, and why the others do not.
    pub fn summary(&self) -> String {
        let held = (0..self.slots.len()).filter_map(|item| self.holding(item));
        let applied = held.filter(|decision| decision.verdict != Verdict::Skipped).count();
        let lapsed = (0..self.slots.len()).filter_map(|item| self.lapse(item)).count();
        let orphans = self.orphans;
        format!(
            "Decisions: {applied} applied, {lapsed} to review again, {orphans} without an entry."
        )
    }

    /// Links the thesaurus, with the decisions as evidence.
    pub fn linker(&self, options: &LinkOptions) -> Result<Linker> {
        let (model, thesaurus) = (self.model.clone(), self.thesaurus.clone());
        let settled = (0..thesaurus.entries().len()).filter_map(|at| Some((at, self.senses(at)?)));
        let mut linker = Linker::with_decisions(model, thesaurus, options, settled)?;
        linker.set_additions(self.read_additions())?;
        Ok(linker)
    }

    /// The senses that an entry is decided to have: none, if none fits.
    pub(crate) fn senses(&self, entry: usize) -> Option<Vec<SenseId>> {
        let decision = self.holding(entry).filter(|d| d.verdict != Verdict::Skipped)?;
        decision.choices.iter().map(|id| self.model.lexicon().sense(id)).collect()
    }

    /// The latest decision, also if it has lapsed.
    pub(crate) fn latest(&self, item: usize) -> Option<&Decision> {
        Some(&self.slots[item].decision.as_ref()?.0)
    }

    pub(crate) fn lapse(&self, item: usize) -> Option<Lapse> {
        self.slots[item].decision.as_ref()?.1
    }

    pub(crate) fn holding(&self, item: usize) -> Option<&Decision> {
        self.latest(item).filter(|_| self.lapse(item).is_none())
    }

    pub(crate) fn class(&self, name: &str) -> Option<usize> {
        self.classes.get(&fold(name)).copied()
    }

    /// The sense that an item proposes, unless it is an entry.
    pub(crate) fn proposed(&self, item: usize) -> Option<SenseId> {
        Some(SenseId(item.checked_sub(self.thesaurus.entries().len())? as u32))
    }

    pub(crate) fn item_of(&self, sense: SenseId) -> usize {
        self.thesaurus.entries().len() + sense.index()
    }

    /// The senses whose proposals have a decision.
    pub(crate) fn decided_proposals(&self) -> impl Iterator<Item = SenseId> {
        self.model.lexicon().senses().filter(|&sense| self.latest(self.item_of(sense)).is_some())
    }

    /// Whether another process has written to the store since this was read.
    pub(crate) fn is_stale(&self, store: &Store) -> Outcome<bool> {
        Ok(store.generation()? != self.generation)
    }

    /// An item's part in an action.
    pub(crate) fn choice(
        &self,
        item: usize,
        choices: Vec<String>,
        probability: f32,
        context: Vec<String>,
    ) -> Choice {
        let place = match self.proposed(item) {
            Some(sense) => {
                let word = self.model.lexicon().sense_name(sense).to_owned();
                Place { kind: Kind::Proposal, word, ..Place::default() }
            }
            None => self.places.describe(&self.thesaurus, item),
        };
        Choice { id: self.slots[item].id, place, choices, probability, context }
    }

    /// Stores an action, with a choice for each of `items`.
    pub(crate) fn record(
        &mut self,
        store: &mut Store,
        action: &Action,
        items: &[usize],
        choices: Vec<Choice>,
    ) -> Outcome<()> {
        let (action, ids) = store.record(self.generation, action, choices)?;
        for (&item, id) in items.iter().zip(ids) {
            self.slots[item].id = Some(id);
            self.items.insert(id, item);
        }
        self.take(store.standing_after(action)?);
        Ok(())
    }

    /// Takes an action back, and returns its items.
    pub(crate) fn undo(
        &mut self,
        store: &mut Store,
        action: i64,
        reviewer: &str,
    ) -> Outcome<Vec<usize>> {
        let ids = store.undo(action, reviewer)?;
        let items = Vec::from_iter(ids.iter().filter_map(|id| self.items.get(id).copied()));
        items.iter().for_each(|&item| self.slots[item].decision = None);
        let still_orphans = self.take(store.standing_after(action)?);
        self.orphans = self.orphans.saturating_sub(ids.len() - items.len() - still_orphans);
        Ok(items)
    }

    /// A reviewer's latest action, unless it is about what this thesaurus lacks: its effect could
    /// not be shown.
    pub(crate) fn last_action(
        &self,
        store: &Store,
        reviewer: &str,
    ) -> Outcome<Option<(i64, String)>> {
        let last = store.last_action(reviewer)?.filter(|last| self.items.contains_key(&last.1));
        Ok(last.map(|(action, _, label)| (action, label)))
    }
}

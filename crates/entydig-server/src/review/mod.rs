//! A thesaurus under review: its links and proposals, and people's decisions on them.

mod decisions;
mod desk;
mod export;
mod places;
mod proposals;
mod queue;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use decisions::Decisions;
pub use desk::Position;
use entydig::Model;
use entydig::store::{key, pair};
use entydig_thesaurus::{LinkOptions, Linker, Status, Thesaurus};
pub use proposals::Found;
use proposals::Proposals;
use queue::Brief;
pub use queue::Filter;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Outcome};
use crate::store::{Action, Choice, Store, Verdict};

const MAX_COMMENT: usize = 10_000;

pub struct Review {
    linker: Linker,
    decisions: Decisions,
    proposals: Proposals,
    briefs: BTreeMap<usize, Brief>,
    /// How many entries the lexicon lacks.
    unmatched: usize,
}

/// A person's decision on one item.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Submission {
    pub item: usize,
    /// That of the item as the person saw it.
    version: String,
    verdict: Verdict,
    #[serde(default)]
    choices: Vec<String>,
    #[serde(default)]
    comment: String,
}

#[derive(Serialize)]
pub struct Forecast {
    count: usize,
    expected_errors: f64,
}

impl Review {
    pub fn start(
        model: &Arc<Model>,
        thesaurus: impl Into<Arc<Thesaurus>>,
        store: &Store,
    ) -> Outcome<Self> {
        let decisions = Decisions::from_store(store, model.clone(), thesaurus.into())?;
        // What an earlier run of `link` chose is just what needs a review.
        let options = LinkOptions { relink: true, ..LinkOptions::default() };
        let linker = decisions.linker(&options)?;
        let unmatched = linker.links().iter().filter(|l| l.status == Status::Unmatched).count();
        let (proposals, briefs) = Default::default();
        let mut review = Self { linker, decisions, proposals, briefs, unmatched };
        review.refresh_all()?;
        Ok(review)
    }

    fn refresh_all(&mut self) -> Outcome<()> {
        self.recall_proposals()?;
        self.refresh(Vec::from_iter((0..self.linker.links().len()).chain(self.proposals.items())));
        Ok(())
    }

    pub fn linker(&self) -> &Linker {
        &self.linker
    }

    pub fn thesaurus(&self) -> &Arc<Thesaurus> {
        self.linker.thesaurus()
    }

    /// Takes in what another server has written to the same file.
    pub fn catch_up(&mut self, store: &Store) -> Outcome<()> {
        if self.decisions.is_stale(store)? {
            let (model, thesaurus) = (self.linker.model().clone(), self.thesaurus().clone());
            let fresh = Decisions::from_store(store, model, thesaurus)?;
            let old = std::mem::replace(&mut self.decisions, fresh);
            let changed = |&at: &usize| old.senses(at) != self.decisions.senses(at);
            self.rerank(Vec::from_iter((0..self.thesaurus().entries().len()).filter(changed)))?;
            self.linker.set_additions(self.decisions.read_additions())?;
            self.refresh_all()?;
        }
        Ok(())
    }

    /// Makes the decisions on these items evidence for the rest of their classes.
    fn rerank(&mut self, items: impl IntoIterator<Item = usize>) -> Outcome<()> {
        let thesaurus = self.thesaurus().clone();
        let (entries, proposals): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|&item| item < thesaurus.entries().len());
        self.linker.decide_all(entries.iter().map(|&at| (at, self.decisions.senses(at))))?;
        let mut classes =
            BTreeSet::from_iter(entries.iter().map(|&at| thesaurus.entries()[at].class_index));
        if !proposals.is_empty() {
            classes.extend(self.linker.set_additions(self.decisions.read_additions())?);
        }
        let members = classes.into_iter().flat_map(|class| &thesaurus.classes()[class].entries);
        self.refresh(members.copied().chain(proposals));
        Ok(())
    }

    /// Changes with the item's decision, and differs between items: another thesaurus may have
    /// been opened since the item's number was shown.
    fn version(&self, item: usize) -> String {
        let content = match self.decisions.proposed(item) {
            Some(sense) => key(self.linker.model().lexicon().sense_name(sense)),
            None => key(&self.thesaurus().entries()[item].key()),
        };
        format!("{:016x}", pair(content, self.decisions.latest(item).map_or(0, |d| d.id as u64)))
    }

    pub fn decide(&mut self, store: &mut Store, sent: Submission, reviewer: &str) -> Outcome<()> {
        let Submission { item, version, verdict, mut choices, comment } = sent;
        if !self.is_item(item) || version != self.version(item) {
            let now = self.is_item(item).then(|| self.decisions.latest(item)).flatten();
            let who =
                now.map_or(String::new(), |now| format!(" ({} has decided it)", now.reviewer));
            return Err(Failure::conflict(format!(
                "this has changed since it was shown{who}, so your decision was not saved"
            )));
        }
        let alternatives = self.alternatives(item);
        if let Some(unknown) = choices.iter().find(|id| alternatives.iter().all(|a| a.0 != *id)) {
            return Err(Failure::invalid(format!("{unknown:?} is not among the candidates")));
        } else if choices.is_empty() == (verdict == Verdict::Chosen) {
            return Err(Failure::invalid("the verdict `chosen` takes choices, and no other does"));
        } else if comment.chars().count() > MAX_COMMENT {
            return Err(Failure::invalid(format!("the comment is over {MAX_COMMENT} letters")));
        }
        choices.sort();
        choices.dedup();
        let (model, comment) = (&self.linker.model().name, comment.trim());
        let action = Action { reviewer, model, threshold: None, comment, verdict };
        let choice = self.choice(item, choices);
        self.decisions.record(store, &action, &[item], vec![choice])?;
        self.rerank([item])
    }

    fn choice(&self, item: usize, choices: Vec<String>) -> Choice {
        let context = match self.proposals.get(item) {
            Some(homes) => Vec::from_iter(choices.iter().map(|name| {
                let home = homes.iter().find(|home| Some(home.class) == self.decisions.class(name));
                home.map_or("", |home| &self.thesaurus().entries()[home.beside].word).to_owned()
            })),
            None => self.given(item).to_vec(),
        };
        self.decisions.choice(item, choices, self.certainty(item), context)
    }

    /// The open items whose best alternative is at least this probable. One that a person has
    /// decided before, or that the file disagrees about, needs a person.
    fn confident(&self, filter: &Filter, threshold: f64) -> Outcome<Vec<usize>> {
        if !(threshold > 0.0 && threshold <= 1.0) {
            return Err(Failure::invalid("the threshold must be above 0, and at most 1"));
        }
        let items = self.matching(filter).map(|(item, _)| item);
        let fresh = items.filter(|&item| self.decisions.latest(item).is_none());
        let confident = fresh.filter(|&item| {
            self.alternatives(item).first().is_some_and(|&(id, p)| {
                p >= threshold as f32 && self.given(item).iter().all(|given| given == id)
            })
        });
        Ok(confident.collect())
    }

    pub fn forecast(&self, filter: &Filter, threshold: f64) -> Outcome<Forecast> {
        let confident = self.confident(filter, threshold)?;
        let expected_errors =
            confident.iter().fold(0.0, |sum, &item| sum + 1.0 - f64::from(self.certainty(item)));
        Ok(Forecast { count: confident.len(), expected_errors })
    }

    /// Accepts what [`Review::forecast`] counted, if that is still `count` items.
    pub fn accept(
        &mut self,
        store: &mut Store,
        filter: &Filter,
        (threshold, count): (f64, usize),
        reviewer: &str,
    ) -> Outcome<()> {
        let confident = self.confident(filter, threshold)?;
        if confident.len() != count {
            return Err(Failure::conflict(format!(
                "there are now {} above the threshold, not {count}; nothing was accepted",
                confident.len()
            )));
        } else if count > 0 {
            let (model, threshold) = (&self.linker.model().name, Some(threshold));
            let action =
                Action { reviewer, model, threshold, comment: "", verdict: Verdict::Chosen };
            let best = |&item: &usize| self.choice(item, vec![self.alternatives(item)[0].0.into()]);
            let choices = confident.iter().map(best).collect();
            self.decisions.record(store, &action, &confident, choices)?;
        }
        self.rerank(confident)
    }

    /// Takes an action back. Returns its item, if it had just one.
    pub fn undo(
        &mut self,
        store: &mut Store,
        action: i64,
        reviewer: &str,
    ) -> Outcome<Option<usize>> {
        let items = self.decisions.undo(store, action, reviewer)?;
        self.rerank(items.iter().copied())?;
        Ok(items.first().copied().filter(|_| items.len() == 1))
    }
}

//! Which items there are to review, and in which order.

use entydig::lexicon::fold;
use serde::{Deserialize, Serialize};

use super::Review;
use crate::store::{Decision, Kind, Verdict};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Open,
    Skipped,
    /// By a person.
    Decided,
    /// For being above a threshold.
    Accepted,
    /// In a filter: any of the others.
    All,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Order {
    #[default]
    Uncertain,
    Certain,
    Class,
    Recent,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Filter {
    kind: Kind,
    /// By default, the open items.
    status: Option<Standing>,
    order: Order,
    /// A class's name, or nothing for all.
    class: String,
    /// What the word begins with.
    word: String,
}

#[derive(Default, Serialize)]
pub struct Progress {
    total: usize,
    open: usize,
    skipped: usize,
    decided: usize,
    accepted: usize,
}

/// What an item is sorted and filtered by. Working this out anew for each request would take longer
/// than ranking a class.
pub struct Brief {
    standing: Standing,
    certainty: f32,
    class: Option<usize>,
    lapsed: bool,
    /// The latest one's id, or 0.
    decision: i64,
}

impl Review {
    /// Whether the number stands for something to review. The other methods take that for granted.
    pub(super) fn is_item(&self, item: usize) -> bool {
        match self.linker.links().get(item) {
            Some(link) => link.is_open() || self.decisions.latest(item).is_some(),
            None => self.proposals.get(item).is_some(),
        }
    }

    /// Brings the briefs of these numbers up to date.
    pub(super) fn refresh(&mut self, items: impl IntoIterator<Item = usize>) {
        for item in items {
            if !self.is_item(item) {
                self.briefs.remove(&item);
                continue;
            }
            let brief = Brief {
                standing: self.standing(item),
                certainty: self.certainty(item),
                class: self.class(item),
                lapsed: self.decisions.lapse(item).is_some(),
                decision: self.decisions.latest(item).map_or(0, |decision| decision.id),
            };
            self.briefs.insert(item, brief);
        }
    }

    fn items(&self, kind: Kind) -> impl Iterator<Item = (usize, &Brief)> {
        let entries = self.linker.links().len();
        let numbers = if kind == Kind::Link { 0..entries } else { entries..usize::MAX };
        self.briefs.range(numbers).map(|(&item, brief)| (item, brief))
    }

    /// The ids and probabilities of what may be chosen, best first: senses, or classes.
    pub(super) fn alternatives(&self, item: usize) -> Vec<(&str, f32)> {
        let (lexicon, classes) = (self.linker.model().lexicon(), self.thesaurus().classes());
        let mut ranked: Vec<_> = match self.proposals.get(item) {
            Some(homes) => homes.iter().map(|home| (&*classes[home.class].name, home.p)).collect(),
            None => {
                let candidates = self.linker.links()[item].candidates.iter();
                candidates.map(|c| (lexicon.sense_name(c.sense), c.p)).collect()
            }
        };
        // What a person has named stays a choice, even if it is no candidate.
        let chosen = self.decisions.holding(item).into_iter().flat_map(|d| &d.choices);
        let given = self.given(item).iter().filter(|id| lexicon.sense(id).is_some());
        for id in chosen.chain(given) {
            if ranked.iter().all(|known| known.0 != id) {
                ranked.push((id, 0.0));
            }
        }
        ranked
    }

    /// The senses that the thesaurus file names.
    pub(super) fn given(&self, item: usize) -> &[String] {
        self.thesaurus().entries().get(item).map_or(&[], |entry| &entry.senses)
    }

    /// The probability of the best alternative, or of the file's sense if it has one.
    pub(super) fn certainty(&self, item: usize) -> f32 {
        if let Some(homes) = self.proposals.get(item) {
            return homes.first().map_or(0.0, |home| home.p);
        }
        let (lexicon, given) = (self.linker.model().lexicon(), self.given(item).first());
        let mut candidates = self.linker.links()[item].candidates.iter();
        let found = candidates.find(|c| given.is_none_or(|id| id == lexicon.sense_name(c.sense)));
        found.map_or(0.0, |candidate| candidate.p)
    }

    pub(super) fn standing(&self, item: usize) -> Standing {
        match self.decisions.holding(item) {
            None => Standing::Open,
            Some(Decision { verdict: Verdict::Skipped, .. }) => Standing::Skipped,
            Some(Decision { threshold: Some(_), .. }) => Standing::Accepted,
            Some(_) => Standing::Decided,
        }
    }

    /// An entry's word, or a proposed sense's lemma.
    pub(super) fn word(&self, item: usize) -> &str {
        let lexicon = self.linker.model().lexicon();
        match self.decisions.proposed(item) {
            Some(sense) => lexicon.lemmas_of(sense).first().map_or("", |&l| lexicon.spelling(l)),
            None => &self.thesaurus().entries()[item].word,
        }
    }

    /// An entry's class, or a proposal's likeliest.
    pub(super) fn class(&self, item: usize) -> Option<usize> {
        match self.proposals.get(item) {
            Some(homes) => Some(homes.first()?.class),
            None => Some(self.thesaurus().entries()[item].class_index),
        }
    }

    /// The items of the filter's kind, class and word, whatever their standing.
    pub(super) fn matching(&self, filter: &Filter) -> impl Iterator<Item = (usize, &Brief)> {
        let (word, class) = (fold(filter.word.trim()), fold(&filter.class));
        let classes = self.thesaurus().classes().iter();
        let wanted = Vec::from_iter(classes.map(|c| !class.is_empty() && fold(&c.name) == class));
        self.items(filter.kind).filter(move |&(item, brief)| {
            (class.is_empty() || brief.class.is_some_and(|class| wanted[class]))
                && (word.is_empty() || fold(self.word(item)).starts_with(&word))
        })
    }

    pub(super) fn queue(&self, filter: &Filter) -> Vec<usize> {
        let status = filter.status.unwrap_or(Standing::Open);
        // The bits of floats that are not negative sort as the floats do.
        let key = |brief: &Brief| match filter.order {
            Order::Uncertain if brief.lapsed => -1,
            Order::Uncertain => i64::from(brief.certainty.to_bits()),
            Order::Certain => -i64::from(brief.certainty.to_bits()),
            Order::Class => brief.class.map_or(i64::MAX, |class| class as i64),
            Order::Recent => -brief.decision,
        };
        let shown = |brief: &Brief| status == Standing::All || brief.standing == status;
        let shown = self.matching(filter).filter(|(_, brief)| shown(brief));
        let mut keyed = Vec::from_iter(shown.map(|(item, brief)| (key(brief), item)));
        keyed.sort_unstable();
        keyed.into_iter().map(|(_, item)| item).collect()
    }

    pub(super) fn progress(&self, filter: &Filter) -> Progress {
        let mut progress = Progress::default();
        for (_, brief) in self.items(filter.kind) {
            progress.total += 1;
            *match brief.standing {
                Standing::Open | Standing::All => &mut progress.open,
                Standing::Skipped => &mut progress.skipped,
                Standing::Decided => &mut progress.decided,
                Standing::Accepted => &mut progress.accepted,
            } += 1;
        }
        progress
    }
}

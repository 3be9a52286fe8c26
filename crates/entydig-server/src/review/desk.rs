//! All that the Review view shows, in one answer, so that a decision takes one round trip.

use entydig::lexicon::SenseId;
use entydig::model::Entry;
use serde::Serialize;

use super::Review;
use super::decisions::Lapse;
use super::queue::{Filter, Progress, Standing};
use crate::failure::Outcome;
use crate::store::{Decision, Store};

/// Items of the queue that are shown, and how many of those come before the current one.
const SHOWN: usize = 16;
const BEFORE: usize = 4;
/// Words of a paragraph to each side of an entry, and of where a proposal would go.
const AROUND_ENTRY: usize = 30;
const AROUND_PROPOSAL: usize = 6;

/// Which item to show.
pub enum Position {
    /// This one, even if the filter hides it.
    Item(usize),
    /// The one at this place in the queue.
    At(usize),
    /// The same, or the next if that is the item just decided.
    After { at: usize, decided: usize },
}

#[derive(Serialize)]
pub struct Desk<'a> {
    thesaurus: Summary<'a>,
    progress: Progress,
    /// The length of the whole queue, and the current item's place in it.
    matching: usize,
    at: Option<usize>,
    queue: Vec<Row<'a>>,
    current: Option<Item<'a>>,
    undo: Option<Undo>,
}

#[derive(Serialize)]
struct Summary<'a> {
    name: &'a str,
    entries: usize,
    classes: usize,
    unmatched: usize,
    orphans: usize,
}

#[derive(Serialize)]
struct Row<'a> {
    item: usize,
    word: &'a str,
    class: &'a str,
    p: f32,
    status: Standing,
}

#[derive(Serialize)]
struct Item<'a> {
    #[serde(flatten)]
    row: Row<'a>,
    version: String,
    pos: &'a str,
    paragraph: Option<Paragraph<'a>>,
    sense: Option<Entry<'a>>,
    candidates: Vec<Candidate<'a>>,
    given: &'a [String],
    decision: Option<&'a Decision>,
    lapse: Option<Lapse>,
}

#[derive(Serialize)]
struct Candidate<'a> {
    id: &'a str,
    p: f32,
    because: Vec<&'a str>,
    sense: Option<Entry<'a>>,
    paragraph: Option<Paragraph<'a>>,
}

#[derive(Serialize)]
struct Paragraph<'a> {
    name: &'a str,
    words: Vec<Word<'a>>,
    own: Option<usize>,
    cut_before: bool,
    cut_after: bool,
}

#[derive(Serialize)]
struct Word<'a> {
    word: &'a str,
    /// Of an ambiguous word that is settled.
    senses: Vec<&'a str>,
}

#[derive(Serialize)]
struct Undo {
    action: i64,
    label: String,
}

impl Review {
    pub fn desk(
        &self,
        store: &Store,
        filter: &Filter,
        position: Position,
        reviewer: &str,
    ) -> Outcome<Desk<'_>> {
        let (queue, thesaurus) = (self.queue(filter), self.thesaurus());
        let nearest = |at: usize| queue.get(at).or(queue.last()).copied();
        let current = match position {
            Position::Item(item) if self.is_item(item) => Some(item),
            Position::Item(_) => nearest(0),
            Position::After { at, decided } if queue.get(at) == Some(&decided) => nearest(at + 1),
            Position::At(at) | Position::After { at, .. } => nearest(at),
        };
        let at = queue.iter().position(|&item| Some(item) == current);
        let first = at.unwrap_or(0).saturating_sub(BEFORE).min(queue.len().saturating_sub(SHOWN));
        let undo = self.decisions.last_action(store, reviewer)?;
        Ok(Desk {
            thesaurus: Summary {
                name: self.file_name(),
                entries: thesaurus.entries().len(),
                classes: thesaurus.classes().len(),
                unmatched: self.unmatched,
                orphans: self.decisions.orphans(),
            },
            progress: self.progress(filter),
            matching: queue.len(),
            at,
            queue: queue[first..].iter().take(SHOWN).map(|&item| self.row(item)).collect(),
            current: current.map(|item| self.item(item)).transpose()?,
            undo: undo.map(|(action, label)| Undo { action, label }),
        })
    }

    fn row(&self, item: usize) -> Row<'_> {
        let class = self.class(item).map_or("", |class| &self.thesaurus().classes()[class].name);
        let (word, status) = (self.word(item), self.standing(item));
        Row { item, word, class, p: self.certainty(item), status }
    }

    fn item(&self, item: usize) -> Outcome<Item<'_>> {
        let (entries, lexicon) = (self.thesaurus().entries(), self.linker.model().lexicon());
        let blank =
            |(id, p)| Candidate { id, p, because: Vec::new(), sense: None, paragraph: None };
        let mut candidates = Vec::from_iter(self.alternatives(item).into_iter().map(blank));
        let sense = self.decisions.proposed(item).and_then(|sense| self.sense(sense, ""));
        if let Some(homes) = self.proposals.get(item) {
            for (candidate, home) in candidates.iter_mut().zip(homes) {
                candidate.paragraph = Some(self.paragraph(home.beside, AROUND_PROPOSAL, false));
                candidate.because = vec![&entries[home.beside].word];
            }
        } else {
            let mut reasons = self.linker.reasons(item)?.into_iter();
            for candidate in &mut candidates {
                let sense = lexicon.sense(candidate.id);
                candidate.sense = sense.and_then(|sense| self.sense(sense, self.word(item)));
                let reasons = reasons.next().unwrap_or_default().into_iter();
                candidate.because = reasons.map(|reason| &*entries[reason.entry].word).collect();
            }
        }
        let entry = entries.get(item);
        Ok(Item {
            row: self.row(item),
            version: self.version(item),
            pos: entry.map_or("", |entry| entry.word_class.code()),
            paragraph: entry.map(|_| self.paragraph(item, AROUND_ENTRY, true)),
            sense,
            candidates,
            given: self.given(item),
            decision: self.decisions.latest(item),
            lapse: self.decisions.lapse(item),
        })
    }

    /// The sense under its lemma that is spelled as `word`, or else under its first.
    fn sense(&self, sense: SenseId, word: &str) -> Option<Entry<'_>> {
        let model = self.linker.model();
        let lemmas = model.lexicon().lemmas_of(sense).iter().copied();
        Some(
            model
                .entry(lemmas.min_by_key(|&lemma| model.lexicon().spelling(lemma) != word)?, sense),
        )
    }

    fn paragraph(&self, entry: usize, reach: usize, is_own: bool) -> Paragraph<'_> {
        let (entries, all) = (self.thesaurus().entries(), self.thesaurus().paragraph(entry));
        let own = entries[entry].position - entries[all[0]].position;
        let shown = own.saturating_sub(reach)..all.len().min(own + reach + 1);
        let word = |&at: &usize| {
            let link = &self.linker.links()[at];
            let settled = link.is_settled() && link.candidates.len() > 1;
            let senses = if settled { self.linker.sense_names(at) } else { Vec::new() };
            Word { word: &entries[at].word, senses }
        };
        Paragraph {
            name: &entries[entry].paragraph,
            own: is_own.then_some(own - shown.start),
            cut_before: shown.start > 0,
            cut_after: shown.end < all.len(),
            words: all[shown].iter().map(word).collect(),
        }
    }
}

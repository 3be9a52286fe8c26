//! Writing decisions into the thesaurus, so that people's can be told from the program's.

use std::path::Path;

use entydig::io::without_compression;
use entydig::lexicon::{SenseId, fold};
use entydig_thesaurus::formats::{PROBABILITY, SENSE, STATUS};
use entydig_thesaurus::suggest::Subject;
use entydig_thesaurus::{Addition, Annotations, Status};

use super::decisions::was_computed;
use super::{Decisions, Review};
use crate::failure::Outcome;
use crate::store::{Decision, Verdict};

/// Named so as not to meet the columns that a lexicographer's own table has.
const COLUMNS: [&str; 4] = ["review_outcome", "reviewed_by", "reviewed_at", "review_comment"];

/// The cells of [`COLUMNS`]. `chosen` is the word for a person's choice.
fn cells(decision: &Decision, chosen: &str) -> [String; 4] {
    let outcome = match decision.verdict {
        Verdict::Chosen if decision.threshold.is_some() => "accepted",
        Verdict::Chosen => chosen,
        Verdict::None => "none fits",
        Verdict::Skipped => "skipped",
    };
    // One line for each entry is what `cut` and `grep` expect of a table.
    let one_line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    [outcome, &decision.reviewer, &decision.time, &decision.comment].map(one_line)
}

impl Decisions {
    /// Adds who decided what, and the proposals that were taken, to the annotations of
    /// [`Decisions::linker`].
    pub fn annotate(&self, annotations: &mut Annotations) {
        // What an earlier review wrote in the file stays, where there is no decision here.
        annotations.columns.extend(COLUMNS.map(|name| (name.into(), self.thesaurus.column(name))));
        for at in 0..self.thesaurus.entries().len() {
            let Some(decision) = self.holding(at) else { continue };
            for (column, cell) in COLUMNS.into_iter().zip(cells(decision, "chosen")) {
                annotations.set(column, at, cell);
            }
            if decision.threshold.is_some() {
                annotations.set(STATUS, at, Status::Automatic.name());
                annotations.set(PROBABILITY, at, format!("{:.4}", decision.probability));
            }
        }
        annotations.additions.extend(self.additions(|_| true));
    }

    /// The proposals that a person took. Those that nobody has read are no evidence.
    pub(super) fn read_additions(&self) -> Vec<Addition> {
        self.additions(|decision| decision.threshold.is_none())
    }

    fn additions(&self, counts: impl Fn(&Decision) -> bool) -> Vec<Addition> {
        let mut additions = Vec::new();
        for sense in self.decided_proposals() {
            let decision = self.holding(self.item_of(sense));
            let Some(decision) = decision.filter(|decision| counts(decision)) else { continue };
            let homes = decision.choices.iter().zip(&decision.context);
            additions.extend(
                homes.filter_map(|(class, beside)| self.addition(sense, decision, class, beside)),
            );
        }
        additions
    }

    /// A new entry in the paragraph of the word `beside`, unless its class has it already.
    fn addition(
        &self,
        sense: SenseId,
        decision: &Decision,
        class: &str,
        beside: &str,
    ) -> Option<Addition> {
        let (lexicon, entries) = (self.model.lexicon(), self.thesaurus.entries());
        let members = &self.thesaurus.classes()[self.class(class)?].entries;
        let (id, subject) = (lexicon.sense_name(sense), Subject::of(sense, &self.model));
        if members.iter().any(|&at| entries[at].senses.iter().any(|own| own == id)) {
            return None;
        }
        // The word may be gone by now, or be in the class under several parts of speech.
        let fits = |at: usize| subject.pos.is_none_or(|pos| entries[at].word_class.takes(pos));
        let likeness = |&at: &usize| (fold(&entries[at].word) == fold(beside), fits(at));
        let at = members.iter().copied().max_by_key(likeness)?;
        let mut addition = subject.addition(&self.model, &self.thesaurus, at, decision.probability);
        if decision.threshold.is_none() {
            let record = &mut addition.record;
            (record.status, record.probability) = (Some(Status::Reviewed), Some(1.0));
        }
        addition.cells.extend(COLUMNS.map(String::from).into_iter().zip(cells(decision, "added")));
        Some(addition)
    }
}

impl Review {
    /// Without its folder, which is no business of a client's.
    pub(super) fn file_name(&self) -> &str {
        Path::new(&self.thesaurus().name).file_name().and_then(|n| n.to_str()).unwrap_or_default()
    }

    /// A name for the file, and the thesaurus in its own format.
    pub fn export(&self) -> Outcome<(String, Vec<u8>)> {
        let (thesaurus, format) = (self.thesaurus(), self.thesaurus().format());
        let mut annotations = Annotations { defuse: true, ..self.linker.annotations() };
        // A link that is marked as computed may have been corrected in a spreadsheet, so it was
        // ranked anew only for the queue.
        for (at, entry) in thesaurus.entries().iter().enumerate() {
            if was_computed(entry)
                && !entry.senses.is_empty()
                && self.decisions.senses(at).is_none()
            {
                let probability = entry.probability.map(|p| format!("{p:.4}"));
                annotations.set(SENSE, at, entry.senses.join("|"));
                annotations.set(PROBABILITY, at, probability.unwrap_or_default());
                annotations.set(STATUS, at, entry.status.map_or("", Status::name));
            }
        }
        self.decisions.annotate(&mut annotations);
        let stem = without_compression(Path::new(self.file_name())).file_stem().unwrap_or_default();
        let stem = stem.to_string_lossy();
        let name =
            format!("{}.reviewed.{}", stem.trim_end_matches(".reviewed"), format.extension());
        Ok((name, thesaurus.write(&annotations, format)?))
    }
}

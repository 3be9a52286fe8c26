//! Classes and paragraphs for words that a thesaurus lacks.
//!
//! What makes a class differs between thesauruses: a topic in Roget, a kind of thing in SIMPLE. So
//! the evidence is weighted for each anew, by hiding some of its words and finding their classes.

mod held_out;
mod index;
mod kinship;

use std::io::{self, Write};
use std::sync::Arc;

use entydig::lexicon::{Pos, SenseId, fold};
use entydig::score::{Choice, fit_weights};
use entydig::store::{key, pair};
use entydig::{Error, Model, Result};
use entydig_math::simd::dot;
use entydig_math::softmax;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use held_out::{HeldOut, held_out};
use index::{Index, Member, SIZES, START, Shortlisted};

use crate::formats::tsv_row;
use crate::link::needs_graph;
use crate::meaning::Meanings;
use crate::{Addition, Linker, Record, Status, Thesaurus, WordClass};

/// One word in this many is hidden to fit the weights, but no more than `MAX_HIDDEN` entries.
const HIDE: usize = 8;
const MAX_HIDDEN: usize = 2000;
/// Probabilities are calibrated on the classes up to this rank.
const CALIBRATED: usize = 5;

/// What a class is sought for: a sense, or a word that the lexicon lacks too.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub word: String,
    pub sense: Option<SenseId>,
    pub pos: Option<Pos>,
}

#[derive(Clone, Copy, Debug)]
pub struct SuggestOptions {
    /// The most classes for each subject; no more than 24 are ranked.
    pub top: usize,
    /// The least probability.
    pub threshold: f32,
}

impl Default for SuggestOptions {
    fn default() -> Self {
        Self { top: 5, threshold: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suggestion {
    /// Its subject's place among those that were asked for.
    pub subject: usize,
    /// From 1, within the subject.
    pub rank: usize,
    /// A place in [`Thesaurus::classes`].
    pub class: usize,
    /// The likest entry of the paragraph that suits best.
    pub beside: usize,
    /// The probability that the class would list the subject. It may be in several, so these need
    /// not sum to 1.
    pub p: f32,
    /// Whether the class has the subject already.
    pub listed: bool,
}

pub struct Suggester {
    thesaurus: Arc<Thesaurus>,
    index: Index,
    weights: Vec<f32>,
    /// The weights of [`odds`].
    calibration: Vec<f32>,
    listed: FxHashSet<(SenseId, usize)>,
}

/// Each shortlisted class by number, best first, with what its probability is worked out from.
fn odds(shortlist: &[Shortlisted], weights: &[f32]) -> Vec<(usize, [f32; 3])> {
    let scores = Vec::from_iter(shortlist.iter().map(|class| dot(&class.row, weights)));
    let mut shares = scores.clone();
    softmax(&mut shares);
    let row = |at: usize| (at, [((shares[at] + 1e-6) / (1.01 - shares[at])).ln(), scores[at], 1.0]);
    let mut rows = Vec::from_iter((0..scores.len()).map(row));
    rows.sort_by(|a, b| b.1[1].total_cmp(&a.1[1]));
    rows
}

/// How many subjects are compared with the classes at a time. Each class should meet several, and
/// each thread get some.
fn batch_size(subjects: &[Subject]) -> usize {
    (subjects.len() / 16).clamp(64, 1024)
}

impl Suggester {
    /// Learns from the linker's links as they are now.
    pub fn new(linker: &Linker) -> Result<Self> {
        needs_graph(linker.model(), "suggesting classes")?;
        let (thesaurus, meanings) = (linker.thesaurus().clone(), linker.meanings().clone());
        let (members, classes) = (Member::all(linker), thesaurus.classes().len());
        let share = HIDE.max(members.len() / MAX_HIDDEN) as u64;
        let (hidden, shown): (Vec<_>, Vec<_>) =
            members.iter().cloned().partition(|m| pair(m.word, 1).is_multiple_of(share));
        let (weights, calibration) = tune(&Index::new(meanings.clone(), shown, classes), &hidden);
        let links = linker.links().iter().zip(thesaurus.entries());
        let listed = links.flat_map(|(link, e)| link.senses.iter().map(|&s| (s, e.class_index)));
        let (listed, index) = (listed.collect(), Index::new(meanings, members, classes));
        Ok(Self { thesaurus, index, weights, calibration, listed })
    }

    fn model(&self) -> &Model {
        self.index.meanings.model()
    }

    /// The senses of a word, or the one with this id; or else the bare word.
    pub fn subjects(&self, word: &str) -> Vec<Subject> {
        let (model, word) = (self.model(), word.trim());
        let senses = crate::matching::senses_named(word, model.lexicon());
        if senses.is_empty() {
            let pos = kinship::head(model, word).map(|head| Subject::of(head, model));
            return vec![Subject {
                word: word.to_owned(),
                sense: None,
                pos: pos.and_then(|s| s.pos),
            }];
        }
        senses.into_iter().map(|sense| Subject::of(sense, model)).collect()
    }

    /// [`Suggester::subjects`] for several words, each subject once. A mistyped sense id is an error.
    pub fn subjects_of<'a>(
        &self,
        words: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<Subject>> {
        let words = words.into_iter().filter(|word| !word.trim().is_empty());
        let (all, mut seen) = (words.flat_map(|word| self.subjects(word)), FxHashSet::default());
        let all = Vec::from_iter(all.filter(|own| seen.insert((own.sense, own.word.clone()))));
        let is_id = |word: &str| {
            let number = word.rsplit_once("..").or(word.rsplit_once('%'));
            number.is_some_and(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        match all.iter().find(|subject| subject.sense.is_none() && is_id(&subject.word)) {
            Some(Subject { word, .. }) => {
                Err(Error::invalid(format!("the lexicon has no sense {word}")))
            }
            None => Ok(all),
        }
    }

    /// Every sense of the lexicon that no entry is linked to.
    pub fn missing(&self) -> Vec<Subject> {
        let linked = FxHashSet::from_iter(self.listed.iter().map(|listed| listed.0));
        let senses = self.model().lexicon().senses().filter(|sense| !linked.contains(sense));
        senses.map(|sense| Subject::of(sense, self.model())).collect()
    }

    /// The best classes of each subject in turn, found on all threads.
    pub fn suggest(&self, subjects: &[Subject], options: SuggestOptions) -> Vec<Suggestion> {
        let size = batch_size(subjects);
        let batches = subjects.par_chunks(size).enumerate().flat_map_iter(|(batch, own)| {
            let shortlists = (batch * size..).zip(self.index.shortlists(own));
            shortlists.flat_map(|(at, shortlist)| self.rank(at, &subjects[at], &shortlist, options))
        });
        batches.collect()
    }

    fn rank(
        &self,
        at: usize,
        subject: &Subject,
        shortlist: &[Shortlisted],
        options: SuggestOptions,
    ) -> Vec<Suggestion> {
        let (mut suggestions, mut p) = (Vec::new(), 1.0f32);
        for (place, row) in odds(shortlist, &self.weights).into_iter().take(options.top) {
            // The probabilities follow the ranking, whatever the calibration.
            p = p.min((1.0 + (-dot(&row, &self.calibration)).exp()).recip());
            if p < options.threshold {
                break;
            }
            let class = shortlist[place].class;
            let beside = self.index.beside(subject, &shortlist[place], &self.thesaurus);
            let listed = match subject.sense {
                Some(sense) => self.listed.contains(&(sense, class)),
                None => self.index.lists(key(&fold(&subject.word)), class),
            };
            let rank = suggestions.len() + 1;
            suggestions.push(Suggestion { subject: at, rank, class, beside, p, listed });
        }
        suggestions
    }

    /// The suggestion as a new entry, marked as proposed.
    pub fn addition(&self, subject: &Subject, suggestion: &Suggestion) -> Addition {
        subject.addition(self.model(), &self.thesaurus, suggestion.beside, suggestion.p)
    }

    /// The new entries for those of `suggestions` that are not listed already.
    pub fn additions(&self, subjects: &[Subject], suggestions: &[Suggestion]) -> Vec<Addition> {
        let new = suggestions.iter().filter(|suggestion| !suggestion.listed);
        new.map(|suggestion| self.addition(&subjects[suggestion.subject], suggestion)).collect()
    }

    /// Writes suggestions as TSV, a row for each.
    pub fn write_list(
        &self,
        subjects: &[Subject],
        suggestions: &[Suggestion],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        writeln!(
            out,
            "word\tsense\trank\tclass\tpos\tparagraph\tprobability\tbeside\tlink_status"
        )?;
        suggestions.iter().try_for_each(|suggestion| {
            let Record { word, senses, class, pos, paragraph, .. } =
                self.addition(&subjects[suggestion.subject], suggestion).record;
            let (rank, p) = (suggestion.rank.to_string(), format!("{:.4}", suggestion.p));
            let beside = self.thesaurus.entries()[suggestion.beside].word.clone();
            let status = if suggestion.listed { "listed" } else { Status::Proposed.name() };
            let cells =
                [word, senses.concat(), rank, class, pos, paragraph, p, beside, status.into()];
            out.write_all(tsv_row(&cells).as_bytes())
        })
    }
}

impl Subject {
    /// A new entry in the paragraph of the entry `at`, marked as proposed.
    pub fn addition(&self, model: &Model, thesaurus: &Thesaurus, at: usize, p: f32) -> Addition {
        let beside = &thesaurus.entries()[at];
        let sense = self.sense.map(|sense| model.lexicon().sense_name(sense).to_owned());
        let mut record = Record {
            word: self.word.clone(),
            senses: Vec::from_iter(sense),
            candidates: Vec::new(),
            probability: Some(p),
            status: Some(Status::Proposed),
            ..beside.record.clone()
        };
        // The class's first word of a category opens a paragraph.
        if let Some(pos) = self.pos.filter(|&pos| !beside.word_class.takes(pos)) {
            let is_brings = beside.pos == beside.word_class.code() && beside.pos.len() == 1;
            let tag = if is_brings { WordClass::group_of(pos).code() } else { pos.code() };
            record.pos = tag.to_owned();
            record.paragraph = if record.paragraph.is_empty() { "" } else { "1" }.to_owned();
        }
        Addition { beside: at, record, cells: Vec::new() }
    }

    /// A sense, under its first lemma.
    pub fn of(sense: SenseId, model: &Model) -> Self {
        let (lexicon, lemma) = (model.lexicon(), model.lexicon().lemmas_of(sense).first());
        Self {
            word: lemma.map_or(lexicon.sense_name(sense), |&l| lexicon.spelling(l)).to_owned(),
            sense: Some(sense),
            pos: lemma.map(|&lemma| lexicon.pos(lemma)),
        }
    }
}

/// The weights that best find the classes of `hidden`, and their calibration.
fn tune(index: &Index, hidden: &[Member]) -> (Vec<f32>, Vec<f32>) {
    let (mut subjects, mut classes) = (Vec::new(), FxHashMap::<_, Vec<usize>>::default());
    for member in hidden.iter().filter(|member| member.subject.sense.is_some()) {
        let own = classes.entry(member.subject.sense).or_default();
        subjects.extend(own.is_empty().then(|| member.subject.clone()));
        own.push(member.class);
    }
    let shortlists: Vec<_> =
        subjects.par_chunks(batch_size(&subjects)).flat_map_iter(|s| index.shortlists(s)).collect();
    let cases = || shortlists.iter().zip(subjects.iter().map(|subject| &classes[&subject.sense]));
    let mut choices = Vec::new();
    for (shortlist, right) in cases() {
        let (found, wrong): (Vec<_>, Vec<_>) =
            shortlist.iter().partition(|s| right.contains(&s.class));
        let rows = |own| [own].into_iter().chain(wrong.iter().copied()).map(|s| s.row.to_vec());
        choices.extend(found.into_iter().map(|own| Choice { rows: rows(own).collect(), gold: 0 }));
    }
    let mut weights = fit_weights(&Vec::from_iter(&choices), &START);
    // Where classes are all of a size, a small one has had more of its words hidden. That does not
    // carry over to new words.
    weights[SIZES].iter_mut().for_each(|weight| *weight = weight.max(0.0));
    choices.clear();
    for (shortlist, right) in cases() {
        choices.extend(odds(shortlist, &weights).into_iter().take(CALIBRATED).map(|(at, row)| {
            let gold = usize::from(right.contains(&shortlist[at].class));
            Choice { rows: vec![vec![0.0; row.len()], row.to_vec()], gold }
        }));
    }
    (weights, fit_weights(&Vec::from_iter(&choices), &[0.9, 0.0, -0.1]))
}

impl Member {
    fn all(linker: &Linker) -> Vec<Self> {
        let meanings: &Meanings = linker.meanings();
        let mut members = Vec::new();
        for (at, (entry, link)) in
            linker.thesaurus().entries().iter().zip(linker.links()).enumerate()
        {
            // Proposals that bred proposals would drift from what people made.
            if link.status == Status::Proposed {
                continue;
            }
            let senses = link.senses.iter().copied().map(Some);
            for sense in senses.chain(link.senses.is_empty().then_some(None)) {
                let pos = match entry.word_class {
                    WordClass::Tagged(pos) => Some(pos),
                    WordClass::Other if sense.is_none() => Some(Pos::Adjective),
                    _ => None,
                };
                let subject = match sense {
                    Some(sense) => Subject::of(sense, meanings.model()),
                    None => Subject { word: entry.word.clone(), sense, pos },
                };
                let (word, belief) = (key(&fold(&subject.word)), link.probability.unwrap_or(1.0));
                members.push(Self { subject, word, belief, class: entry.class_index, entry: at });
            }
        }
        members
    }
}

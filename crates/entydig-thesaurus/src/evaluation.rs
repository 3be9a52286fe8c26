//! The paper's evaluation: a sample to label, tables of ambiguity, and accuracy on gold entries.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use entydig::eval::{Estimate, Outcome, Summary};
use entydig::lexicon::{SenseId, fold};
use entydig::{Error, Model, Result};
use serde::Serialize;

use crate::link::{Features, Labelled};
use crate::{Entry, Link, LinkMethod, LinkOptions, Linker, Record, Representation, Status};
use crate::{Thesaurus, WordClass};

const FOLDS: usize = 5;

/// The right senses of some ambiguous entries, by number.
pub type Gold = BTreeMap<usize, Vec<SenseId>>;

/// Which entries are drawn. The unit is a class's entries of one part of speech.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The least number of matched entries in a unit, and of unambiguous ones.
    pub min_entries: usize,
    pub min_unambiguous: usize,
    /// How many ambiguous entries are drawn from each unit. One that has fewer is passed by.
    pub draw: usize,
    pub seed: u64,
}

impl Default for Sampling {
    /// The paper's.
    fn default() -> Self {
        Self { min_entries: 100, min_unambiguous: 1, draw: 4, seed: 0 }
    }
}

/// A row of the paper's table 1.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Ambiguity {
    /// The number of candidates.
    pub senses: usize,
    pub gold_entries: usize,
    pub entries: usize,
    /// Distinct pairs of a word and a part of speech.
    pub words: usize,
}

/// How often a word keeps its sense from class to class. Each figure is a share.
#[derive(Clone, Debug, Serialize)]
pub struct Sharing {
    /// Of the senses of unambiguous entries: those that are in several classes.
    pub overlap: Estimate,
    /// Of the ambiguous words in several classes: those that the links give one sense in all.
    pub linked: Estimate,
    /// The same among the gold entries.
    pub gold: Estimate,
}

/// A row of the paper's tables 2 to 5.
#[derive(Clone, Debug, Serialize)]
pub struct Accuracy {
    pub method: String,
    #[serde(flatten)]
    pub summary: Summary,
}

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub ambiguity: Vec<Ambiguity>,
    pub sharing: Sharing,
    /// The number of gold entries of each part of speech.
    pub gold_entries: BTreeMap<&'static str, usize>,
    /// The expected accuracy of a random choice.
    pub random: Estimate,
    pub accuracy: Vec<Accuracy>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// A thesaurus matched to a lexicon, with no link ranked and no gold sense seen.
pub struct Study {
    linker: Linker,
    gold: Gold,
    notes: Vec<String>,
}

impl Study {
    /// `gold` is a table of some of the thesaurus's entries, with their senses.
    pub fn new(
        model: impl Into<Arc<Model>>,
        thesaurus: impl Into<Arc<Thesaurus>>,
        gold: Option<&Thesaurus>,
    ) -> Result<Self> {
        let (model, mut thesaurus) = (model.into(), thesaurus.into());
        crate::link::needs_graph(&model, "this command")?;
        let (mut right, mut notes) = (Gold::new(), Vec::new());
        let Some(gold) = gold else {
            return Ok(Self {
                linker: Linker::unranked(model, thesaurus, true),
                gold: right,
                notes,
            });
        };
        let places = thesaurus.find(&Vec::from_iter(gold.entries().iter().map(Entry::key)));
        for (entry, at) in gold.entries().iter().zip(places) {
            let senses = entry.senses.iter().filter_map(|id| model.lexicon().sense(id));
            right.extend(at.zip(Some(Vec::from_iter(senses)).filter(|own| !own.is_empty())));
        }
        // A link that the file settles would be its own evidence.
        Arc::make_mut(&mut thesaurus).forget(right.keys().copied());
        let linker = Linker::unranked(model, thesaurus, true);
        right.retain(|&at, _| linker.links()[at].is_open());
        let (kept, all) = (right.len(), gold.entries().len());
        let wanted = "an ambiguous entry of the thesaurus, with a known sense in the column sense";
        if kept == 0 {
            return Err(Error::invalid(format!("no row of {} is {wanted}", gold.name)));
        } else if kept < all {
            notes
                .push(format!("Only {kept} of the {all} rows of {} are each {wanted}.", gold.name));
        }
        Ok(Self { linker, gold: right, notes })
    }

    fn entries(&self) -> impl Iterator<Item = (usize, &Entry, &Link)> {
        let pairs = self.linker.thesaurus().entries().iter().zip(self.linker.links());
        pairs.enumerate().map(|(at, (entry, link))| (at, entry, link))
    }

    /// The weights of the method `auto` that suit the gold entries best.
    pub fn fit(&self) -> Result<entydig::score::Weights> {
        crate::link::fit(&self.linker, &self.gold)
    }

    /// Ambiguous entries to label, in the file's order, each with its candidates.
    pub fn sample(&self, sampling: Sampling) -> Result<Thesaurus> {
        let mut units = BTreeMap::<_, Vec<_>>::new();
        for (at, entry, link) in self.entries().filter(|e| !e.2.senses.is_empty()) {
            units.entry((entry.class_index, group(entry))).or_default().push((at, link.is_open()));
        }
        let (mut rng, mut drawn) = (fastrand::Rng::with_seed(sampling.seed), BTreeSet::new());
        for unit in units.values().filter(|unit| unit.len() >= sampling.min_entries) {
            let open = Vec::from_iter(unit.iter().filter(|entry| entry.1).map(|entry| entry.0));
            if open.len() >= sampling.draw && unit.len() - open.len() >= sampling.min_unambiguous {
                drawn.extend(rng.choose_multiple(open, sampling.draw));
            }
        }
        if drawn.is_empty() {
            return Err(Error::invalid(format!(
                "no class meets --min-entries and the other thresholds in any part of speech; the largest has {} entries",
                units.values().map(Vec::len).max().unwrap_or_default()
            )));
        }
        let lexicon = self.linker.model().lexicon();
        let records =
            self.entries().filter(|entry| drawn.contains(&entry.0)).map(|(_, entry, link)| {
                let candidates =
                    link.options().into_iter().map(|s| lexicon.sense_name(s).to_owned());
                let (senses, candidates) = (Vec::new(), candidates.collect());
                Record {
                    senses,
                    candidates,
                    probability: None,
                    status: None,
                    ..entry.record.clone()
                }
            });
        Thesaurus::from_records("sample", records)
    }

    fn ambiguity(&self) -> Vec<Ambiguity> {
        let (mut rows, mut seen) = (BTreeMap::<usize, Ambiguity>::new(), BTreeSet::new());
        for (at, entry, link) in self.entries() {
            let senses = link.candidates.len();
            let row = rows.entry(senses).or_insert(Ambiguity { senses, ..Ambiguity::default() });
            row.entries += 1;
            row.gold_entries += usize::from(self.gold.contains_key(&at));
            row.words += usize::from(seen.insert((fold(&entry.word), entry.word_class.code())));
        }
        rows.into_values().collect()
    }

    fn sharing(&self, linked: &[Link]) -> Sharing {
        let mut classes = BTreeMap::<SenseId, BTreeSet<usize>>::new();
        for (_, entry, link) in self.entries().filter(|e| e.2.status == Status::Unambiguous) {
            classes.entry(link.senses[0]).or_default().insert(entry.class_index);
        }
        let agreement = |senses: &dyn Fn(usize) -> Option<Vec<SenseId>>| {
            let mut words = BTreeMap::<_, Vec<_>>::new();
            for (at, entry, _) in self.entries().filter(|e| e.2.candidates.len() > 1) {
                let uses = words.entry((fold(&entry.word), entry.word_class.code())).or_default();
                uses.extend(senses(at).map(|senses| (entry.class_index, senses)));
            }
            let spread = words.values().filter(|uses| uses.iter().any(|own| own.0 != uses[0].0));
            Estimate::of(spread.map(|uses| {
                f64::from(
                    uses[0].1.iter().any(|sense| uses.iter().all(|own| own.1.contains(sense))),
                )
            }))
        };
        Sharing {
            overlap: Estimate::of(classes.values().map(|classes| f64::from(classes.len() > 1))),
            linked: agreement(&|at| Some(linked[at].senses.clone()).filter(|own| !own.is_empty())),
            gold: agreement(&|at| self.gold.get(&at).cloned()),
        }
    }

    fn accuracy(&self, method: impl Into<String>, links: &[Link]) -> Accuracy {
        let (lexicon, entries) = (self.linker.model().lexicon(), self.linker.thesaurus().entries());
        let outcomes = Vec::from_iter(self.gold.iter().map(|(&at, right)| Outcome {
            pos: group(&entries[at]),
            gold: lexicon.sense_name(right[0]).to_owned(),
            right: right.contains(&links[at].senses[0]),
            confidence: links[at].probability,
        }));
        Accuracy { method: method.into(), summary: Summary::of(&outcomes) }
    }

    fn linked(&self, options: &LinkOptions) -> Result<Vec<Link>> {
        let mut linker = self.linker.clone();
        linker.rank(options)?;
        Ok(linker.links().to_vec())
    }

    /// All of the paper's tables. Without gold entries, those of accuracy are empty.
    pub fn report(&self) -> Result<Report> {
        let (auto, mut notes) = (self.linked(&LinkOptions::default())?, self.notes.clone());
        let (mut accuracy, mut gold_entries) = (Vec::new(), BTreeMap::new());
        for (_, entry, _) in self.entries().filter(|entry| self.gold.contains_key(&entry.0)) {
            *gold_entries.entry(group(entry)).or_default() += 1;
        }
        if !self.gold.is_empty() {
            accuracy.push(self.accuracy("first", self.linker.links()));
            for &(representation, seen_as) in Representation::ALL {
                if let Err(lack) = Features::new(self.linker.model(), representation) {
                    notes.push(format!("The rows for {seen_as} are left out: {lack}."));
                    continue;
                }
                let methods =
                    [(LinkMethod::Prototype, "prototype"), (LinkMethod::Classifier, "classifier")];
                for ((method, name), no_overlap) in
                    methods.iter().flat_map(|&m| [(m, false), (m, true)])
                {
                    let representation = Some(representation);
                    let options =
                        LinkOptions { method, representation, no_overlap, ..Default::default() };
                    let overlap = if no_overlap { "no overlap" } else { "overlap" };
                    let name = format!("{name}, {seen_as}, {overlap}");
                    accuracy.push(self.accuracy(name, &self.linked(&options)?));
                }
            }
            accuracy.push(self.accuracy("auto, built-in weights", &auto));
            match Labelled::new(&self.linker, &self.gold)?.cross_validate(FOLDS) {
                Ok(links) => accuracy.push(self.accuracy("auto, cross-validated", &links)),
                Err(lack) => notes.push(format!("Cross-validation is left out: {lack}.")),
            }
        }
        let random = Estimate::of(self.gold.iter().map(|(&at, right)| {
            let candidates = self.linker.links()[at].candidates.iter();
            Estimate::of(candidates.map(|candidate| f64::from(right.contains(&candidate.sense))))
                .value
        }));
        let (ambiguity, sharing) = (self.ambiguity(), self.sharing(&auto));
        Ok(Report { ambiguity, sharing, gold_entries, random, accuracy, notes })
    }
}

/// Bring's group for the entry: `n`, `v` or `o`; `any` if the thesaurus does not say.
fn group(entry: &Entry) -> &'static str {
    match entry.word_class {
        WordClass::Tagged(pos) => WordClass::group_of(pos).code(),
        WordClass::Other => "o",
        WordClass::Any => "any",
    }
}

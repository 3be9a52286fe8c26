//! Ranking each entry's senses.

mod auto;
mod enlarged;
mod evidence;
mod field;
mod fitting;
mod paper;
mod result;
mod seeds;

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use entydig::lexicon::SenseId;
use entydig::score::Weights;
use entydig::store::{key, pair};
use entydig::{Error, Model, Result};
use rayon::prelude::*;

pub(crate) use auto::Auto;
pub(crate) use fitting::{Labelled, fit};
pub use paper::Representation;
pub(crate) use paper::{Features, Trained};
pub use result::{Candidate, Link, Reason, Status};

use crate::formats::{PROBABILITY, SENSE, STATUS};
use crate::meaning::Meanings;
use crate::{Annotations, Record, Thesaurus};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkMethod {
    /// Priors, profiles, word vectors and PageRank, from the class and the paragraph.
    #[default]
    Auto,
    First,
    Random,
    /// The paper's: the sense vector nearest to the class's mean.
    Prototype,
    /// The paper's: logistic regression, trained on the unambiguous entries.
    Classifier,
}

impl LinkMethod {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Auto, "auto"),
        (Self::First, "first"),
        (Self::Random, "random"),
        (Self::Prototype, "prototype"),
        (Self::Classifier, "classifier"),
    ];
}

impl FromStr for LinkMethod {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        entydig::choose("method", name, Self::ALL)
    }
}

#[derive(Clone, Debug, Default)]
pub struct LinkOptions {
    pub method: LinkMethod,
    /// For the paper's methods. By default the classifier takes paths, and the prototype vectors.
    pub representation: Option<Representation>,
    /// For the paper's methods: train without the senses that are in several classes.
    pub no_overlap: bool,
    /// Ranks anew the links that an earlier run made. Otherwise they stay, as someone may have
    /// corrected them.
    pub relink: bool,
    /// For the method `random`.
    pub seed: u64,
    /// For the method `auto`, in place of the built-in ones; see [`Study::fit`](crate::evaluation::Study::fit).
    pub weights: Option<Weights>,
}

/// A person's verdict on an entry: its senses, or none if none fits.
pub type Decision = Vec<SenseId>;

/// A thesaurus with a [`Link`] for each entry.
#[derive(Clone)]
pub struct Linker {
    meanings: Meanings,
    thesaurus: Arc<Thesaurus>,
    relink: bool,
    auto: Option<Auto>,
    links: Vec<Link>,
    /// By class; see [`Linker::set_additions`].
    added: BTreeMap<usize, Vec<Record>>,
}

impl Linker {
    /// Links every entry, on all threads.
    pub fn new(
        model: impl Into<Arc<Model>>,
        thesaurus: impl Into<Arc<Thesaurus>>,
        options: &LinkOptions,
    ) -> Result<Self> {
        Self::with_decisions(model, thesaurus, options, [])
    }

    /// Like [`Linker::new`], with decisions on some entries, by number.
    pub fn with_decisions(
        model: impl Into<Arc<Model>>,
        thesaurus: impl Into<Arc<Thesaurus>>,
        options: &LinkOptions,
        decisions: impl IntoIterator<Item = (usize, Decision)>,
    ) -> Result<Self> {
        let mut linker = Self::unranked(model.into(), thesaurus.into(), options.relink);
        for (entry, senses) in decisions {
            linker.links[entry].decide(senses);
        }
        linker.rank(options)?;
        Ok(linker)
    }

    /// Each entry with its candidates, all equally likely.
    pub(crate) fn unranked(model: Arc<Model>, thesaurus: Arc<Thesaurus>, relink: bool) -> Self {
        let matched = |entry| Link::matched(entry, model.lexicon(), relink);
        let links = thesaurus.entries().par_iter().map(matched).collect();
        Self {
            meanings: Meanings::new(model),
            thesaurus,
            relink,
            auto: None,
            links,
            added: BTreeMap::new(),
        }
    }

    pub(crate) fn rank(&mut self, options: &LinkOptions) -> Result<()> {
        let Self { meanings, thesaurus, links, .. } = self;
        match options.method {
            LinkMethod::First | LinkMethod::Random => {
                for (link, entry) in links.iter_mut().zip(thesaurus.entries()) {
                    let n = link.candidates.len();
                    if link.is_open() {
                        let drawn = (pair(options.seed, key(&entry.key())) % n as u64) as usize;
                        let chosen = if options.method == LinkMethod::First { 0 } else { drawn };
                        // A baseline is no surer of its choice than of the others.
                        link.candidates[..=chosen].rotate_right(1);
                        link.choose_best();
                    }
                }
            }
            LinkMethod::Prototype | LinkMethod::Classifier => {
                Trained::new(meanings.model(), thesaurus, links, options)?.rank(thesaurus, links);
            }
            LinkMethod::Auto => {
                self.auto = Some(Auto::new(meanings.clone(), options.weights.as_ref())?);
                self.relink(&Vec::from_iter(0..self.thesaurus.classes().len()))?;
            }
        }
        Ok(())
    }

    fn relink(&mut self, classes: &[usize]) -> Result<()> {
        let Some(auto) = &self.auto else { return Ok(()) };
        let ranked: Vec<_> = (classes.par_iter())
            .map(|&class| match self.enlarged(class) {
                Some(enlarged) => enlarged.rank(auto),
                None => auto.rank_class(&self.thesaurus, class, &self.links),
            })
            .collect::<Result<_>>()?;
        for (entry, p) in ranked.into_iter().flatten() {
            self.links[entry].set_probabilities(&p);
        }
        Ok(())
    }

    /// Settles an entry, or with `None` withdraws the decision on it. With the method `auto`, its
    /// class is then ranked anew, and the links are as [`Linker::with_decisions`] would make them.
    pub fn decide(&mut self, entry: usize, decision: Option<Decision>) -> Result<()> {
        self.decide_all([(entry, decision)])
    }

    /// [`Linker::decide`] for many entries, which ranks each of their classes once.
    pub fn decide_all(
        &mut self,
        decisions: impl IntoIterator<Item = (usize, Option<Decision>)>,
    ) -> Result<()> {
        let mut classes = Vec::new();
        for (at, decision) in decisions {
            let (entry, link) = (&self.thesaurus.entries()[at], &mut self.links[at]);
            let mut fresh = Link::matched(entry, self.meanings.model().lexicon(), self.relink);
            if fresh.is_open() {
                fresh.candidates = std::mem::take(&mut link.candidates);
                fresh.choose_best();
            }
            decision.into_iter().for_each(|senses| fresh.decide(senses));
            *link = fresh;
            classes.push(entry.class_index);
        }
        classes.sort_unstable();
        classes.dedup();
        self.relink(&classes)
    }

    pub fn model(&self) -> &Arc<Model> {
        self.meanings.model()
    }

    pub(crate) fn meanings(&self) -> &Meanings {
        &self.meanings
    }

    pub fn thesaurus(&self) -> &Arc<Thesaurus> {
        &self.thesaurus
    }

    /// One for each of [`Thesaurus::entries`].
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// For each of an entry's [`Link::candidates`], the words of the class that speak for it
    /// rather than for the others, strongest first. Only the method `auto` has reasons.
    pub fn reasons(&self, entry: usize) -> Result<Vec<Vec<Reason>>> {
        let own = &self.thesaurus.entries()[entry];
        let found = self.reasons_in((own.class_index, Some(own.position)))?.pop();
        Ok(found.map_or_else(|| vec![Vec::new(); self.links[entry].candidates.len()], |own| own.1))
    }

    fn reasons_in(&self, places: (usize, Option<usize>)) -> Result<Vec<(usize, Vec<Vec<Reason>>)>> {
        let reasons = |auto: &Auto| match self.enlarged(places.0) {
            Some(enlarged) => enlarged.reasons(auto, places.1),
            None => auto.reasons(&self.thesaurus, places, &self.links),
        };
        self.auto.as_ref().map_or(Ok(Vec::new()), reasons)
    }

    /// The entry's senses, by their ids. One that the file gives and the lexicon lacks is kept.
    pub fn sense_names(&self, entry: usize) -> Vec<&str> {
        let link = &self.links[entry];
        if link.from_file {
            return self.thesaurus.entries()[entry].senses.iter().map(String::as_str).collect();
        }
        link.senses.iter().map(|&sense| self.model().lexicon().sense_name(sense)).collect()
    }

    /// The columns `sense`, `probability` and `link_status`.
    pub fn annotations(&self) -> Annotations {
        let mut annotations = Annotations::default();
        for (at, link) in self.links.iter().enumerate() {
            let probability = link.probability.map(|p| format!("{p:.4}"));
            annotations.set(SENSE, at, self.sense_names(at).join("|"));
            annotations.set(PROBABILITY, at, probability.unwrap_or_default());
            annotations.set(STATUS, at, link.status.name());
        }
        annotations
    }

    /// Adds the columns `ranking`, with each candidate's probability, and `because`.
    pub fn explain(&self, annotations: &mut Annotations) -> Result<()> {
        let (lexicon, entries) = (self.model().lexicon(), self.thesaurus.entries());
        let [mut ranking, mut because] = [(); 2].map(|()| vec![String::new(); entries.len()]);
        for (cell, link) in ranking.iter_mut().zip(&self.links).filter(|pair| pair.1.is_open()) {
            let shown = |c: &Candidate| format!("{}:{:.4}", lexicon.sense_name(c.sense), c.p);
            *cell = Vec::from_iter(link.candidates.iter().map(shown)).join("|");
        }
        let classes = (0..self.thesaurus.classes().len()).into_par_iter();
        let found: Vec<_> =
            classes.map(|class| self.reasons_in((class, None))).collect::<Result<_>>()?;
        for (at, reasons) in found.into_iter().flatten() {
            because[at] =
                Vec::from_iter(reasons[0].iter().map(|r| &*entries[r.entry].word)).join("|");
        }
        annotations.columns.extend([("ranking".into(), ranking), ("because".into(), because)]);
        Ok(())
    }
}

/// The error for a model that has only some of the lexicon.
pub(crate) fn needs_graph(model: &Model, what: &str) -> Result<()> {
    match model.graph {
        Some(_) => Ok(()),
        None => Err(model.lacks(what, "the whole lexicon and its graph", "entydig setup")),
    }
}

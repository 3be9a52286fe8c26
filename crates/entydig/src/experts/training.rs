//! Gathering labelled contexts, and training an expert on each lemma's.

use std::collections::BTreeSet;
use std::io::{self, Write};

use rayon::prelude::*;

use super::{Experts, features, window};
use crate::corpus::Corpus;
use crate::learn::{Row, svm};
use crate::lexicon::{LemmaId, SenseId};
use crate::score::Instance;
use crate::store::key;
use crate::text::{Analyser, Given, Passage};
use crate::{Error, Model, Result};

/// Each sense has about as many examples in the profiles, so an expert learns nothing from them of
/// which is common. This much of the log of its share goes into a sense's bias instead.
const SHARE_WEIGHT: f32 = 0.2;

/// The defaults are the benchmark paper's.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Tokens of context to each side.
    pub window: usize,
    /// The cost of a training error, which must be positive.
    pub c: f32,
    /// Whether to add the target's form, and the words and tags next to it, to the bag of words.
    pub collocations: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { window: 10, c: 1.0, collocations: false }
    }
}

struct Case {
    lemma: LemmaId,
    sense: SenseId,
    /// The number of its item in its corpus, from 1; 0 for a profile's.
    item: usize,
    features: Vec<(u32, f32)>,
}

/// The training data for a model's experts.
pub struct Training<'a> {
    model: &'a Model,
    settings: Settings,
    cases: Vec<Case>,
    texts: BTreeSet<u64>,
}

/// One thread's means of turning labelled tokens into cases.
struct Gatherer<'a> {
    training: &'a Training<'a>,
    analyser: Analyser,
    passage: Passage,
    cases: Vec<Case>,
}

impl Gatherer<'_> {
    /// Adds a token of the analysed passage, unless the sense's lemma has no other.
    fn add(&mut self, token: usize, sense: SenseId, item: usize) {
        let (Training { model, settings, .. }, passage) = (self.training, &self.passage);
        let own = passage.senses(token).iter().find(|candidate| candidate.sense == sense);
        let lemma = own.map(|c| c.lemma).or(model.lexicon().lemmas_of(sense).first().copied());
        let Some(lemma) = lemma.filter(|&lemma| model.lexicon().senses_of(lemma).len() > 1) else {
            return;
        };
        let sentence = passage.sentences().find(|s| s.contains(&token)).unwrap_or_default();
        let (mut context, mut features) = (Vec::new(), Vec::new());
        window(settings.window).around(passage, sentence, token, token, &mut context);
        let instance = Instance { passage, target: token, context: &context };
        features::describe(&instance, settings.collocations, &mut features);
        self.cases.push(Case { lemma, sense, item, features });
    }
}

impl<'a> Training<'a> {
    pub fn new(model: &'a Model, settings: Settings) -> Self {
        Self { model, settings, cases: Vec::new(), texts: BTreeSet::new() }
    }

    /// Runs `gather` on each of `sources` in parallel, and returns how many cases they gave.
    fn gather<T: Sync>(
        &mut self,
        sources: &[T],
        gather: impl Fn(&mut Gatherer, usize, &T) + Sync,
    ) -> usize {
        let share = sources.len().div_ceil(rayon::current_num_threads()).max(1);
        let part = |(number, sources): (usize, &[T])| {
            let analyser = Analyser::new(self.model.morphology.clone());
            let mut gatherer =
                Gatherer { training: self, analyser, passage: Passage::default(), cases: vec![] };
            (number * share..).zip(sources).for_each(|(at, s)| gather(&mut gatherer, at, s));
            gatherer.cases
        };
        let cases: Vec<Case> = sources.par_chunks(share).enumerate().flat_map_iter(part).collect();
        let count = cases.len();
        self.cases.extend(cases);
        count
    }

    /// Adds the labelled tokens of ambiguous lemmas, and returns their number. A token with several
    /// senses counts once for each; senses that the lexicon lacks are left out.
    pub fn add_corpus(&mut self, corpus: &Corpus) -> usize {
        let lexicon = self.model.lexicon();
        self.texts.extend(corpus.items.iter().map(|item| key(item.passage.text())));
        self.gather(&corpus.items, |gatherer, at, item| {
            gatherer.passage.clone_from(&item.passage);
            gatherer.analyser.analyse(&mut gatherer.passage);
            for (token, names) in &item.gold {
                let senses = names.iter().filter_map(|name| lexicon.sense(name));
                senses.for_each(|sense| gatherer.add(*token, sense, at + 1));
            }
        })
    }

    /// Adds the examples in the model's profiles, and returns their number.
    pub fn add_profiles(&mut self) -> usize {
        let profiles = &self.model.profiles;
        self.gather(&Vec::from_iter(self.model.lexicon().senses()), |gatherer, _, &sense| {
            let Some(profile) = profiles.get(sense) else { return };
            for example in profile.examples {
                let given = Given { target: true, ..Given::default() };
                gatherer.passage.read_with(&example.text, [(example.target, given)]);
                gatherer.analyser.analyse(&mut gatherer.passage);
                let target = gatherer.passage.targets().next();
                target.into_iter().for_each(|target| gatherer.add(target, sense, 0));
            }
        })
    }

    /// Writes the cases in SVMlight's format: the sense's number as the label, the lemma's as
    /// `qid`, and a comment with the sense's id and the item's number in its corpus.
    pub fn export(&self, out: &mut dyn Write) -> io::Result<()> {
        self.cases.iter().try_for_each(|Case { lemma, sense, item, features }| {
            write!(out, "{} qid:{}", sense.0, lemma.0)?;
            features.iter().try_for_each(|(feature, value)| write!(out, " {feature}:{value}"))?;
            writeln!(out, " # {} {item}", self.model.lexicon().sense_name(*sense))
        })
    }

    /// Trains the experts, on all threads.
    pub fn train(&self) -> Result<Experts> {
        let Settings { window, c, collocations } = self.settings;
        if !(c > 0.0 && c.is_finite()) {
            return Err(Error::invalid(format!("C must be a positive number, not {c}")));
        }
        let mut by_lemma = vec![Vec::new(); self.model.lexicon().lemmas().len()];
        self.cases.iter().for_each(|case| by_lemma[case.lemma.index()].push(case));
        let experts: Vec<Expert> =
            by_lemma.par_iter().map(|cases| Expert::new(cases, c, self.model)).collect();
        if experts.iter().all(|expert| expert.senses.len() < 2) {
            return Err(Error::invalid(format!(
                "too little to train on: no lemma has examples of two of its senses \
                 (examples of ambiguous lemmas in the model {}: {})",
                self.model.name,
                self.cases.len()
            )));
        }
        Ok(Experts {
            fingerprint: self.model.fingerprint,
            window,
            collocations,
            senses: experts.iter().map(|expert| &expert.senses).collect(),
            features: experts.iter().map(|expert| &expert.features).collect(),
            weights: experts.iter().map(|expert| &expert.weights).collect(),
            texts: self.texts.iter().copied().collect(),
        })
    }
}

/// One lemma's part of [`Experts`].
struct Expert {
    senses: Vec<SenseId>,
    features: Vec<u32>,
    weights: Vec<f32>,
}

impl Expert {
    fn new(cases: &[&Case], c: f32, model: &Model) -> Self {
        let mut senses = Vec::from_iter(cases.iter().map(|case| case.sense));
        senses.sort_unstable();
        senses.dedup();
        if senses.len() < 2 {
            return Self { features: Vec::new(), weights: vec![0.0; senses.len()], senses };
        }
        let rows = Vec::from_iter(cases.iter().map(|case| Row::Sparse(&case.features)));
        let label = |case: &&Case| senses.partition_point(|&sense| sense < case.sense) as u32;
        let linear = svm(&rows, &Vec::from_iter(cases.iter().map(label)), senses.len(), c);
        let mut used = Vec::from_iter(linear.weights().filter(|w| w.1.iter().any(|&w| w != 0.0)));
        used.sort_unstable_by_key(|entry| entry.0);
        let written =
            cases.iter().filter(|case| case.item == 0).count() as f32 / cases.len() as f32;
        let (lemma, all) = (cases[0].lemma, model.lexicon().senses_of(cases[0].lemma));
        let biases = linear.bias().iter().zip(&senses).map(|(bias, sense)| {
            let rank = all.iter().position(|other| other == sense).unwrap_or_default();
            bias + SHARE_WEIGHT * written * model.index.log_share(lemma, rank as u16)
        });
        let weights = biases.chain(used.iter().flat_map(|entry| entry.1).copied());
        Self {
            features: used.iter().map(|entry| entry.0).collect(),
            weights: weights.collect(),
            senses,
        }
    }
}

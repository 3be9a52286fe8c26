//! Word experts: a linear SVM for each ambiguous lemma, for the method `svm`.

mod features;
mod training;

use std::path::PathBuf;
use std::sync::Arc;

pub use training::{Settings, Training};

use crate::corpus::Corpus;
use crate::lexicon::{LemmaId, SenseId};
use crate::model::home;
use crate::score::{Decay, Evidence, Instance, Scorer, Window};
use crate::store::{Array, Lists, key};
use crate::{Method, Model, Result, stored};

/// Turns decision values into log odds. Fitted on held-out development instances.
const SHARPNESS: f32 = 2.5;
/// In log odds, how far a sense that training never saw is behind those that it did.
const UNSEEN: f32 = 3.0;
/// And how far one is behind whose lemma is not inflected as the word is.
const MISFIT: f32 = 3.0;

stored! {
    /// What `entydig train svm` stores. The lists are by lemma, and empty where there is no expert.
    pub struct Experts {
        fingerprint: u64,
        window: usize,
        collocations: bool,
        /// The senses that training saw.
        senses: Lists<SenseId>,
        /// Sorted.
        features: Lists<u32>,
        /// Each sense's bias, and then each sense's weight for each feature.
        weights: Lists<f32>,
        /// The sorted keys of the texts in the training corpora.
        texts: Array<u64>,
    }
}

impl home::Trained for Experts {
    const SECTION: &str = "experts";
    const NAME: &str = "word experts";

    fn serves(method: Method) -> bool {
        method == Method::Svm
    }

    fn is_sound(&self) -> bool {
        let Self { senses, features, weights, .. } = self;
        let fits =
            |at| weights.get(at).len() == senses.get(at).len() * (features.get(at).len() + 1);
        self.window <= u16::MAX.into() && (0..senses.len()).all(fits)
    }
}

impl Experts {
    /// The experts that are stored for a model, or an error that says how to get them.
    pub fn open(model: &Model) -> Result<Self> {
        home::open_trained(model, Method::Svm)
    }

    /// Stores the experts in the data folder as the model's, and returns their path.
    pub fn save(&self, model: &Model) -> Result<PathBuf> {
        home::save_trained(model, Method::Svm, self)
    }

    /// The number of lemmas that have an expert.
    pub fn lemmas(&self) -> usize {
        self.senses.iter().filter(|senses| !senses.is_empty()).count()
    }

    /// A warning, if the experts were trained on some of a corpus that they are to be tested on.
    pub fn overlap(&self, corpus: &Corpus) -> Option<String> {
        let keys = corpus.items.iter().map(|item| key(item.passage.text()));
        let seen = keys.filter(|key| self.texts.binary_search(key).is_ok()).count();
        let (name, all) = (&corpus.name, corpus.items.len());
        (seen > 0).then(|| {
            format!("{name}: svm was trained on {seen} of these {all} texts, which flatters it")
        })
    }

    /// The context that they were trained with.
    pub fn window(&self) -> Window {
        window(self.window)
    }

    pub(crate) fn into_scorer(self) -> impl Scorer {
        Consultation { experts: Arc::new(self), features: Vec::new(), decisions: Vec::new() }
    }

    /// Replaces `out` by the decision value of each of the lemma's [`Experts::senses`].
    fn decide(&self, lemma: LemmaId, features: &[(u32, f32)], out: &mut Vec<f32>) {
        let (known, weights) = (self.features.get(lemma.index()), self.weights.get(lemma.index()));
        let (bias, weights) = weights.split_at(self.senses.get(lemma.index()).len());
        bias.clone_into(out);
        for &(feature, value) in features {
            if let Ok(at) = known.binary_search(&feature) {
                let row = &weights[at * bias.len()..];
                out.iter_mut().zip(row).for_each(|(sum, weight)| *sum += value * weight);
            }
        }
    }
}

fn window(width: usize) -> Window {
    Window { width, decay: Decay::Linear }
}

#[derive(Clone)]
struct Consultation {
    experts: Arc<Experts>,
    features: Vec<(u32, f32)>,
    decisions: Vec<f32>,
}

impl Scorer for Consultation {
    fn columns(&self) -> &'static [&'static str] {
        &["svm"]
    }

    fn score(&mut self, instance: &Instance, evidence: &mut Evidence) {
        let Self { experts, features, decisions } = self;
        features::describe(instance, experts.collocations, features);
        let mut first_row = 0;
        for same in instance.candidates().chunk_by(|a, b| a.lemma == b.lemma) {
            let senses = experts.senses.get(same[0].lemma.index());
            experts.decide(same[0].lemma, features, decisions);
            let floor = SHARPNESS * decisions.iter().copied().fold(0.0, f32::min) - UNSEEN;
            let own = |sense, rank: u16| match senses.iter().position(|&seen| seen == sense) {
                Some(at) => SHARPNESS * decisions[at],
                // So a lemma without an expert gets its first sense.
                None => floor - f32::from(rank).ln_1p() * 1.3,
            };
            // An expert tells nothing about other lemmas, so each lemma's best sense starts level.
            let best = same.iter().map(|c| own(c.sense, c.rank)).fold(f32::MIN, f32::max);
            for (row, candidate) in (first_row..).zip(same) {
                let prior = candidate.lemma_prior - if candidate.fits { 0.0 } else { MISFIT };
                *evidence.at(row, 0) = own(candidate.sense, candidate.rank) - best + prior;
            }
            first_row += same.len();
        }
    }

    fn fork(&self) -> Box<dyn Scorer> {
        Box::new(self.clone())
    }
}

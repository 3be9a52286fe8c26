//! The methods, each as an ensemble of scorers with its context window.

use std::fmt;
use std::str::FromStr;

use crate::experts::Experts;
use crate::score::{
    Decay, DiscourseRank, Ensemble, FirstSense, PageRank, Prior, ProfileIndex, ProfileMatch,
    Random, Scorer, UsageMatch, VectorMatch, Window,
};
use crate::vectors::SenseVectors;
use crate::{Error, Model, Result};

/// PageRank costs several times the rest of `auto`, and changes little where that is sure.
const PAGERANK_BELOW: f32 = 0.7;
/// The vectors of a sense's neighbours in SALDO tell most of what it does.
const PAGERANK_WITH_VECTORS_BELOW: f32 = 0.45;
/// The tokens to each side that a walk on a wordnet starts from, across sentences.
const DISCOURSE: usize = 60;
/// As in the benchmark paper.
const PAPER_WINDOW: Window = Window { width: 10, decay: Decay::None };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Priors, profiles, word vectors and PageRank, combined.
    Auto,
    First,
    Random,
    /// Personalized PageRank on all relations.
    Ppr,
    /// The same on the tree of primary descriptors.
    PprTree,
    /// A linear SVM for each lemma.
    Svm,
    /// `Auto`, and a transformer's contextual vectors where that is in doubt.
    Encoder,
    /// Sense vectors that are made from word vectors, with priors.
    Pp,
    /// Sense vectors that are trained on random walks, without a prior.
    Rw,
}

/// Settings for tagging.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Tokens of context to each side, if not the method's own number.
    pub window: Option<usize>,
    /// For the method `random`.
    pub seed: u64,
    /// A word whose best sense is less probable than this gets none.
    pub threshold: f32,
    /// Whether to find the words that decided each choice.
    pub explain: bool,
    /// For the method `encoder`: a folder or a name on the hub, if not the language's own.
    pub encoder: Option<String>,
    /// The encoder is asked where the best sense is less probable than this, if not the usual.
    pub encoder_below: Option<f32>,
    /// The encoder's threads, which a tagger's clones share, if not one for each core.
    pub threads: Option<usize>,
    /// Hears of the encoder's download: the task, and how many bytes of how many are done.
    pub progress: Option<fn(&str, u64, Option<u64>)>,
    /// Classes to give each word by its sense, and each document by its words.
    pub classes: Option<std::sync::Arc<crate::classes::Classes>>,
}

impl Method {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Auto, "auto"),
        (Self::First, "first"),
        (Self::Random, "random"),
        (Self::Ppr, "ppr"),
        (Self::PprTree, "ppr-tree"),
        (Self::Svm, "svm"),
        (Self::Encoder, "encoder"),
        (Self::Pp, "pp"),
        (Self::Rw, "rw"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    /// The method's scorers and window, or an error that says what the model lacks.
    pub fn ensemble(self, model: &Model, options: &Options) -> Result<(Ensemble, Window)> {
        let lacks = |data, command| model.lacks(&format!("the method {self}"), data, command);
        let (ensemble, window) = match self {
            Self::Auto => {
                (Ensemble::weighted(auto_stages(model), &model.weights), ProfileIndex::WINDOW)
            }
            Self::Encoder => {
                let (auto, window) = Self::Auto.ensemble(model, options)?;
                (crate::encoder::after(auto, model, options)?, window)
            }
            Self::First => (Ensemble::of(FirstSense), Window { width: 0, ..PAPER_WINDOW }),
            Self::Random => (Ensemble::of(Random { seed: options.seed }), PAPER_WINDOW),
            Self::Ppr | Self::PprTree => {
                let graph = if self == Self::Ppr { &model.graph } else { &model.tree };
                let graph = graph.clone().ok_or_else(|| lacks("the graph", "entydig setup"))?;
                if model.synsets.is_some() {
                    let width = options.window.unwrap_or(DISCOURSE);
                    let scorer = DiscourseRank::new(model, graph, width);
                    (Ensemble::of(scorer), Window { width, ..PAPER_WINDOW })
                } else {
                    (Ensemble::of(PageRank::new(model.morphology.clone(), graph)), PAPER_WINDOW)
                }
            }
            Self::Svm => {
                let experts = Experts::open(model)?;
                let window = experts.window();
                (Ensemble::of(experts.into_scorer()), window)
            }
            Self::Pp | Self::Rw => {
                let scorer = VectorMatch::new(SenseVectors::open(model, self)?);
                (Ensemble::of(scorer), Window { decay: Decay::Linear, ..PAPER_WINDOW })
            }
        };
        Ok((ensemble, Window { width: options.window.unwrap_or(window.width), ..window }))
    }
}

/// The scorers of `auto`, with the threshold of each stage.
fn auto_stages(model: &Model) -> Vec<(Vec<Box<dyn Scorer>>, f32)> {
    let Model { morphology, index, graph, vectors, .. } = model.clone();
    let prior =
        Prior { morphology: morphology.clone(), index: index.clone(), graph: graph.clone() };
    let mut first: Vec<Box<dyn Scorer>> =
        vec![Box::new(prior), Box::new(ProfileMatch::new(index, vectors))];
    first.extend(UsageMatch::new(model).map(|usage| Box::new(usage) as _));
    let mut stages = vec![(first, f32::INFINITY)];
    if let Some(graph) = graph {
        let walk: Box<dyn Scorer> = match model.synsets {
            Some(_) => Box::new(DiscourseRank::new(model, graph, DISCOURSE)),
            None => Box::new(PageRank::new(morphology, graph)),
        };
        let has_more = model.vectors.is_some() && model.synsets.is_none();
        stages.push((
            vec![walk],
            if has_more { PAGERANK_WITH_VECTORS_BELOW } else { PAGERANK_BELOW },
        ));
    }
    stages
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("method", name, Self::ALL)
    }
}

/// The entry with this name, or an error that lists the names.
pub fn choose<T: Copy>(what: &str, name: &str, entries: &[(T, &str)]) -> Result<T> {
    let found = entries.iter().find(|entry| entry.1.eq_ignore_ascii_case(name.trim()));
    found.map(|entry| entry.0).ok_or_else(|| {
        let names = Vec::from_iter(entries.iter().map(|entry| entry.1)).join(", ");
        Error::invalid(format!("there is no {what} {name:?}; choose among {names}"))
    })
}

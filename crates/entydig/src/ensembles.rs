//! Each method as an ensemble of scorers, with its context window.

use crate::experts::Experts;
use crate::score::{
    Decay, DiscourseRank, Ensemble, FirstSense, PageRank, Prior, ProfileIndex, ProfileMatch,
    Random, Scorer, UsageMatch, Window,
};
use crate::sense_vectors::{SenseVectors, VectorMatch};
use crate::{Method, Model, Options, Result};

/// PageRank costs several times the rest of `auto`, and changes little where that is sure.
const PAGERANK_BELOW: f32 = 0.7;
/// The vectors of a sense's neighbours in SALDO tell most of what it does.
const PAGERANK_WITH_VECTORS_BELOW: f32 = 0.45;
/// The tokens to each side that a walk on a wordnet starts from, across sentences.
const DISCOURSE: usize = 60;
/// As in the benchmark paper.
const PAPER_WINDOW: Window = Window { width: 10, decay: Decay::None };

impl Method {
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
                    let scorer = DiscourseRank::new(model.knowledge(), graph, width);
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
    let usage = model.synsets.clone().and_then(|own| UsageMatch::new(model.knowledge(), own));
    first.extend(usage.map(|usage| Box::new(usage) as _));
    let mut stages = vec![(first, f32::INFINITY)];
    if let Some(graph) = graph {
        let walk: Box<dyn Scorer> = match model.synsets {
            Some(_) => Box::new(DiscourseRank::new(model.knowledge(), graph, DISCOURSE)),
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

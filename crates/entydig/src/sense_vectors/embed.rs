//! Sense vectors from word vectors, by embedding the lexicon's graph (Johansson and Nieto Piña).

use entydig_math::dense::row_products;
use entydig_math::simd::{add_scaled, dot, normalise};
use rayon::prelude::*;

use super::{Priors, SenseVectors, Table, mix};
use crate::graph::Graph;
use crate::lexicon::{LemmaId, Lexicon, SenseId, fold};
use crate::store::Lists;
use crate::vectors::compact::{SAMPLE, axes};
use crate::vectors::keys::{by_spelling, gather, is_sense_id, lemma_rows, rows_by_key};
use crate::vectors::{Embeddings, Keys};
use crate::{Error, Model, Result};

/// The length of a context vector that is made from a word vector. It was fitted so that the
/// scores are log odds beside the priors.
const CONTEXT_LENGTH: f32 = 8.0;
/// How many of a descriptor's other neighbours count, and how their total weight grows.
const MAX_SIBLINGS: usize = 50;
const SIBLING_GROWTH: f32 = 0.2;
/// How many steps a vector may be passed along the graph, to senses whose words have none.
const MAX_BORROWING: usize = 4;

/// Settings for the method `pp`'s vectors.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GraphEmbedding {
    /// At most this many of the word vectors' principal axes are kept. Word vectors that come
    /// with context vectors are used as they are.
    pub dimensions: usize,
    /// Sweeps over the lemmas.
    pub passes: usize,
    /// The higher, the more even each lemma's mix of senses. Zero gives the mix that keeps the
    /// senses nearest their neighbours.
    pub temperature: f32,
}

impl Default for GraphEmbedding {
    fn default() -> Self {
        Self { dimensions: 200, passes: 3, temperature: 0.5 }
    }
}

impl GraphEmbedding {
    /// Splits `words`, or else the model's own word vectors, into sense vectors. `contexts` are
    /// the context vectors that were trained together with `words`.
    pub fn train(
        &self,
        model: &Model,
        words: Option<&Embeddings>,
        contexts: Option<&Embeddings>,
    ) -> Result<SenseVectors> {
        if self.dimensions == 0
            || !(1..=1000).contains(&self.passes)
            || !(0.0..=1000.0).contains(&self.temperature)
        {
            return Err(Error::invalid(
                "dimensions must be at least 1, passes from 1 to 1000, and temperature from 0 to 1000",
            ));
        }
        let (lexicon, graph) = (model.lexicon(), graph_of(model, "training pp")?);
        let (words, contexts) = match (words, contexts) {
            (Some(words), Some(contexts)) => {
                same_size("word", words, contexts)?;
                (lemma_table("word", words, lexicon)?, lemma_table("context", contexts, lexicon)?)
            }
            (Some(words), None) => {
                let words = lemma_table("word", words, lexicon)?;
                with_contexts(self.on_principal_axes(&words, lexicon))
            }
            (None, None) => with_contexts(self.own_words(model)?),
            (None, Some(_)) => {
                return Err(Error::invalid("context vectors need their word vectors"));
            }
        };
        let (senses, mix) = self.embed(&Network::new(lexicon, graph), &words);
        // A mix of one sense alone is too sure to serve as a prior.
        let priors = if self.temperature > 0.0 { Priors::WITH_MIX } else { Priors::SALDOWSD };
        Ok(SenseVectors::new(model, Table::new(words.dimensions, senses), contexts, mix, priors))
    }

    fn own_words(&self, model: &Model) -> Result<(usize, Vec<f32>)> {
        let lacks =
            || model.lacks("training pp", "word vectors", "entydig train pp --vectors PATH");
        let vectors = model.vectors.as_ref().ok_or_else(lacks)?;
        let width = vectors.dimensions.min(self.dimensions);
        let add = |word: &str, row: &mut [f32]| {
            add_scaled(row, 1.0, &vectors.get(&fold(word)).unwrap_or_default());
        };
        Ok((width, by_spelling(model.lexicon(), width, add)))
    }

    /// Without the direction that common words share, and with the others evened out halfway.
    fn on_principal_axes(&self, words: &Table, lexicon: &Lexicon) -> (usize, Vec<f32>) {
        let width = words.dimensions;
        let mut common = Vec::from_iter(lexicon.lemmas());
        common.sort_by_key(|&lemma| std::cmp::Reverse(lexicon.centrality(lemma)));
        let rows = common.iter().filter_map(|lemma| words.get(lemma.index())).take(SAMPLE);
        let mut sample = Vec::from_iter(rows.flatten().copied());
        sample.chunks_mut(width).for_each(|row| _ = normalise(row));
        let mut axes = axes(&sample, width);
        axes.truncate(self.dimensions.saturating_mul(width));
        let turned =
            words.values.par_chunks(width * 2048).map(|rows| row_products(rows, &axes, width));
        (axes.len() / width, turned.collect::<Vec<_>>().concat())
    }

    /// The senses' vectors, and their proportions in their lemmas' vectors.
    fn embed(&self, network: &Network, words: &Table) -> (Vec<f32>, Vec<f32>) {
        let (lexicon, width) = (network.lexicon, words.dimensions);
        // A sense with several spellings goes with the first that has a vector.
        let has_vector = |lemma: &&LemmaId| words.get(lemma.index()).is_some();
        let owner = |sense| lexicon.lemmas_of(sense).iter().find(has_vector).copied();
        let mut vectors = vec![0.0; lexicon.senses().len() * width];
        let (mut mix, mut ambiguous) = (vec![0.0; lexicon.senses().len()], Vec::new());
        for lemma in lexicon.lemmas() {
            let Some(word) = words.get(lemma.index()) else { continue };
            let own = lexicon.senses_of(lemma).iter().filter(|&&sense| owner(sense) == Some(lemma));
            let own = Vec::from_iter(own.copied());
            for sense in &own {
                vectors[sense.index() * width..][..width].copy_from_slice(word);
                mix[sense.index()] = 1.0;
            }
            if own.len() > 1 {
                ambiguous.push((word, own));
            }
        }

        // Every lemma sees the sweep before, so the result does not depend on threads.
        let mut placed = Vec::from_iter(mix.iter().map(|&p| p > 0.0));
        for _ in 0..self.passes {
            let split = |(word, senses): &(&[f32], Vec<SenseId>)| {
                let (mut rows, length) = (vec![0.0; senses.len() * width], dot(word, word).sqrt());
                for (row, &sense) in rows.chunks_mut(width).zip(senses) {
                    network.add_neighbours(sense, &vectors, &placed, row);
                    // A plain mean is short where neighbours are many, and would favour rare senses.
                    normalise(row);
                    row.iter_mut().for_each(|value| *value *= length);
                }
                (mix::split(word, &mut rows, self.temperature), rows)
            };
            let splits: Vec<_> = ambiguous.par_iter().map(split).collect();
            for ((_, senses), (parts, rows)) in ambiguous.iter().zip(splits) {
                for ((sense, part), row) in senses.iter().zip(parts).zip(rows.chunks(width)) {
                    vectors[sense.index() * width..][..width].copy_from_slice(row);
                    mix[sense.index()] = part;
                }
            }
        }

        let length = words.mean_length();
        for _ in 0..MAX_BORROWING {
            let (before, mut row) = (placed.clone(), vec![0.0; width]);
            for sense in lexicon.senses().filter(|sense| !before[sense.index()]) {
                row.fill(0.0);
                network.add_neighbours(sense, &vectors, &before, &mut row);
                placed[sense.index()] = normalise(&mut row) > 0.0;
                add_scaled(&mut vectors[sense.index() * width..][..width], length, &row);
            }
        }
        (vectors, mix)
    }
}

impl SenseVectors {
    /// Takes finished sense vectors as they are, such as saldowsd's.
    pub fn import(model: &Model, senses: &Embeddings, contexts: &Embeddings) -> Result<Self> {
        graph_of(model, "importing sense vectors")?;
        same_size("sense", senses, contexts)?;
        let lexicon = model.lexicon();
        let rows = rows_by_key(words_of(senses));
        let found = Vec::from_iter(lexicon.senses().map(|s| rows.get(lexicon.sense_name(s))));
        if found.iter().all(Option::is_none) {
            return Err(Error::invalid("the sense vectors have none of the lexicon's senses"));
        }
        let senses = Table::new(senses.dimensions, gather(senses, &found));
        Ok(Self::new(
            model,
            senses,
            lemma_table("context", contexts, lexicon)?,
            Vec::new(),
            Priors::SALDOWSD,
        ))
    }
}

pub(super) fn graph_of<'a>(model: &'a Model, what: &str) -> Result<&'a Graph> {
    model.graph.as_deref().ok_or_else(|| model.lacks(what, "the graph", "entydig setup"))
}

fn words_of(source: &Embeddings) -> &[String] {
    match &source.keys {
        Keys::Words(words) => words,
        Keys::Floret(_) => &[],
    }
}

fn same_size(kind: &str, vectors: &Embeddings, contexts: &Embeddings) -> Result<()> {
    let (own, other) = (vectors.dimensions, contexts.dimensions);
    let message =
        || format!("the {kind} vectors have {own} dimensions, and the context vectors {other}");
    if own == other { Ok(()) } else { Err(Error::invalid(message())) }
}

fn lemma_table(kind: &str, source: &Embeddings, lexicon: &Lexicon) -> Result<Table> {
    let table = Table::new(source.dimensions, lemma_rows(source, lexicon));
    match words_of(source).iter().find(|word| is_sense_id(word.as_bytes())) {
        _ if table.count() > 0 => Ok(table),
        Some(id) => Err(Error::invalid(format!(
            "the {kind} vectors are keyed by sense ids, such as {id}, and not by words"
        ))),
        None => Err(Error::invalid(format!("the {kind} vectors have none of the lexicon's words"))),
    }
}

/// Unit word vectors, and the same made longer to serve as context vectors.
fn with_contexts((width, mut words): (usize, Vec<f32>)) -> (Table, Table) {
    words.chunks_mut(width).for_each(|row| _ = normalise(row));
    let contexts = words.iter().map(|value| value * CONTEXT_LENGTH).collect();
    (Table::new(width, words), Table::new(width, contexts))
}

/// The graph as senses see it. In a wordnet, a node is shared by synonyms.
struct Network<'a> {
    lexicon: &'a Lexicon,
    graph: &'a Graph,
    /// The senses of each node.
    members: Lists<SenseId>,
}

impl<'a> Network<'a> {
    fn new(lexicon: &'a Lexicon, graph: &'a Graph) -> Self {
        let mut members = vec![Vec::new(); graph.len()];
        lexicon.senses().for_each(|sense| members[lexicon.concept(sense) as usize].push(sense));
        Self { lexicon, graph, members: members.iter().collect() }
    }

    /// Adds the weighted vectors of the sense's placed neighbours to `sum`. Synonyms and each
    /// descriptor count 1, and a descriptor's own neighbours a little more together. The `n` other
    /// neighbours count `√n` together.
    fn add_neighbours(&self, sense: SenseId, vectors: &[f32], placed: &[bool], sum: &mut [f32]) {
        let Self { lexicon, graph, .. } = *self;
        let (own, width) = (lexicon.concept(sense), sum.len());
        let mut add = |node: u32, weight: f32| {
            let members = self.members.get(node as usize);
            for other in members.iter().filter(|&&other| other != sense && placed[other.index()]) {
                add_scaled(
                    sum,
                    weight / members.len() as f32,
                    &vectors[other.index() * width..][..width],
                );
            }
        };
        add(own, 1.0);
        let above =
            lexicon.primary(sense).into_iter().chain(lexicon.secondaries(sense).iter().copied());
        let above = Vec::from_iter(above.map(|descriptor| lexicon.concept(descriptor)));
        for &node in &above {
            add(node, 1.0);
            let siblings = graph.neighbours(node);
            let sample = siblings.iter().step_by(siblings.len().div_ceil(MAX_SIBLINGS).max(1));
            let weight = (sample.len() as f32).powf(SIBLING_GROWTH - 1.0);
            sample.for_each(|edge| add(edge.node, weight));
        }
        let below = || graph.neighbours(own).iter().filter(|edge| !above.contains(&edge.node));
        let weight = (below().count() as f32).sqrt().recip();
        below().for_each(|edge| add(edge.node, weight));
    }
}

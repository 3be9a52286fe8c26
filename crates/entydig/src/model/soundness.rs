//! Whether a model's tables agree with each other, which checksums cannot tell. Tagging uses one
//! table's numbers as places in another, and must not pay for asking each time.

use bytemuck::Pod;

use super::Model;
use crate::Result;
use crate::graph::Graph;
use crate::lexicon::{Lexicon, Pos, SenseId};
use crate::store::{Archive, Array, Lists};
use crate::vectors::WordVectors;

/// The sections whose names start with a prefix.
struct Tables<'a>(&'a Archive, &'a str);

impl Tables<'_> {
    fn get<T: crate::store::Stored>(&self, name: &str) -> Result<T> {
        self.0.get(&format!("{}.{name}", self.1))
    }

    fn require(&self, name: &str, holds: bool) -> Result<()> {
        let how = || format!("{}.{name} disagrees with the other tables", self.1);
        if holds { Ok(()) } else { Err(self.0.damaged(&how())) }
    }

    fn length<T: Pod>(&self, name: &str, length: usize) -> Result<()> {
        self.require(name, self.get::<Array<T>>(name)?.len() == length)
    }

    /// The table has rows of `width` numbers, and each row's first is below `limit`.
    fn below(&self, name: &str, width: usize, limit: usize) -> Result<()> {
        let numbers = self.get::<Array<u32>>(name)?;
        self.require(name, numbers.iter().step_by(width).all(|&number| (number as usize) < limit))
    }

    /// Each list is empty, or has so many vectors.
    fn vectors(&self, name: &str, counts: &[usize], dimensions: usize) -> Result<()> {
        let fits = |list: &[i8]| counts.iter().any(|count| count * dimensions == list.len());
        self.require(name, self.get::<Lists<i8>>(name)?.iter().all(|l| l.is_empty() || fits(l)))
    }
}

pub(super) fn check(model: &Model, archive: &Archive) -> Result<()> {
    let (lexicon, tables) = (model.lexicon(), Tables(archive, super::SECTION));
    let (senses, lemmas) = (lexicon.senses().len(), lexicon.lemmas().len());
    check_lexicon(lexicon, &Tables(archive, "model.morphology.lexicon"))?;
    if model.morphology.pos_tagger.is_some() {
        tables.length::<[i8; Pos::COUNT]>("morphology.pos_tagger.weights", 1 << 17)?;
    }
    let concepts = "morphology.lexicon.concepts";
    for (name, graph) in [("model.graph", &model.graph), ("model.tree", &model.tree)] {
        if let Some(graph) = graph {
            tables.below(concepts, 1, graph.len())?;
            check_graph(graph, &Tables(archive, name))?;
        }
    }
    if let Some(vectors) = &model.vectors {
        check_vectors(vectors, &Tables(archive, "model.vectors"))?;
    }
    let dimensions = model.vectors.as_ref().map_or(0, |vectors| vectors.dimensions);
    tables.require("index.dimensions", tables.get::<usize>("index.dimensions")? == dimensions)?;
    tables.vectors("index.vectors", &[1, 3], dimensions)?;
    tables.length::<[f32; 3]>("index.scales", senses)?;

    tables.below("profiles.senses", 1, senses)?;
    tables.length::<f32>("profiles.counts", model.profiles.senses().len())?;
    let shares = tables.get::<Array<[u32; 3]>>("profiles.shares")?;
    let is_known = |share: &[u32; 3]| (share[0] as usize) < lemmas && (share[1] as usize) < senses;
    tables.require("profiles.shares", shares.iter().all(is_known))?;

    let Some(synsets) = &model.synsets else { return Ok(()) };
    tables.below(concepts, 1, synsets.classes.len())?;
    if synsets.usage.is_some() {
        let usage = Tables(archive, "model.synsets.usage");
        usage.length::<f32>("counts", senses)?;
        usage.require("sparse", usage.get::<Array<i8>>("sparse")?.len() > 1)?;
        usage.vectors("topics.values", &[1], dimensions)?;
    }
    Ok(())
}

fn check_lexicon(lexicon: &Lexicon, tables: &Tables) -> Result<()> {
    let (senses, lemmas) = (lexicon.senses().len(), lexicon.lemmas().len());
    let lemgrams = lexicon.lemgrams().len();
    for (name, width, limit) in [
        ("sense_index.values", 1, senses),
        ("descriptors.items", 1, senses),
        ("lemma_senses.items", 1, senses),
        ("lemgram_senses.items", 1, senses),
        ("sense_lemmas.items", 1, lemmas),
        ("lemma_index.values", 1, lemmas),
        ("lemgram_lemmas", 1, lemmas),
        ("forms.values", 2, lemgrams),
        ("multiwords.values", 2, lemgrams),
    ] {
        tables.below(name, width, limit)?;
    }
    tables.length::<u32>("concepts", senses)?;
    tables.length::<u8>("lemma_pos", lemmas)?;
    tables.length::<u32>("centrality", lemmas)?;
    tables.length::<u32>("lemgram_lemmas", lemgrams)?;
    tables.require("descriptors", !has_cycle(lexicon))
}

fn has_cycle(lexicon: &Lexicon) -> bool {
    // For each sense, the one whose path came there first.
    let mut reached = vec![None::<SenseId>; lexicon.senses().len()];
    lexicon.senses().any(|start| {
        let earlier = lexicon.path(start).find_map(|sense| {
            let slot = &mut reached[sense.index()];
            slot.or_else(|| slot.replace(start))
        });
        earlier == Some(start)
    })
}

fn check_graph(graph: &Graph, tables: &Tables) -> Result<()> {
    let nodes = graph.len();
    tables.length::<u32>("sources.bounds", nodes + 1)?;
    tables.below("sources.items", 2, nodes)?;
    // A walk ends only if each step loses mass.
    tables.require("damping", (0.0..0.99).contains(&tables.get::<f32>("damping")?))?;
    let is_balanced = |node| {
        let weights = || graph.neighbours(node).iter().map(|edge| edge.weight);
        let (sum, degree) = (weights().sum::<f32>(), graph.degree(node));
        weights().all(|weight| weight > 0.0) && (sum - degree).abs() <= 0.005 * sum
    };
    if tables.get::<Option<u64>>("volume")?.is_some() {
        tables.require("degrees", (0..nodes as u32).all(is_balanced))?;
    }
    if graph.is_exact() {
        let core: usize = tables.get("factors.core")?;
        tables.length::<u32>("factors.branches.bounds", nodes + 1)?;
        tables.below("factors.branches.items", 2, nodes)?;
        tables.below("factors.anchors.items", 2, core)?;
        tables.length::<f32>("factors.inverse", core.saturating_mul(core))?;
    }
    Ok(())
}

fn check_vectors(vectors: &WordVectors, tables: &Tables) -> Result<()> {
    let rows = tables.get::<Array<f32>>("scales")?.len();
    tables.require("scales", rows > 0)?;
    tables.length::<i8>("values", rows.saturating_mul(vectors.dimensions))?;
    tables.below("index.words.values", 1, rows)
}

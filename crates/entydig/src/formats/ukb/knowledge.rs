//! UKB's graph and dictionary files.

use std::io::BufRead;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Settings;
use crate::graph::{Edge, Graph, Weighted};
use crate::io::Input;
use crate::{Error, Result};

pub(super) fn weight(text: &str) -> Option<f32> {
    text.parse().ok().filter(|weight: &f32| weight.is_finite() && *weight >= 0.0)
}

const AS_TEXT: &str = "expected `u:ID v:ID`; give the graph as text, not as compile_kb's binary";

/// Reads a graph in UKB's text format. `node` numbers a concept.
fn read_relations(mut input: Input, mut node: impl FnMut(&str) -> u32) -> Result<Vec<Edge>> {
    // The binary's magic number has control characters in its first bytes.
    if input.reader.fill_buf().is_ok_and(|start| start.iter().any(|&byte| byte < b'\t')) {
        return Err(Error::line(&input.name, 1, AS_TEXT));
    }
    let mut edges = Vec::new();
    input.rows(|row| {
        if row.trim_start().starts_with('#') {
            return Ok(());
        }
        let field = |name| row.split_ascii_whitespace().find_map(|field| field.strip_prefix(name));
        let (from, to) = field("u:").zip(field("v:")).ok_or(AS_TEXT)?;
        let weight =
            field("w:").map_or(Some(1.0), weight).ok_or("w: must be a number, 0 or more")?;
        let directed = match field("d:") {
            None | Some("0") => false,
            Some("1") => true,
            Some(_) => return Err("d: must be 0 or 1".into()),
        };
        // To UKB, 0 is no weight, and a loop does not put its concept in the graph.
        let weight = if weight == 0.0 { 1.0 } else { weight };
        if from != to {
            edges.push(Edge { from: node(from), to: node(to), weight, directed });
        }
        Ok(())
    })?;
    Ok(edges)
}

/// A graph and a dictionary.
pub struct Knowledge {
    pub(super) graph: Arc<Graph>,
    names: IndexSet<String, FxBuildHasher>,
    dictionary: FxHashMap<String, Vec<Weighted>>,
}

impl Knowledge {
    pub fn read(graph: Input, dictionary: Input, settings: Settings) -> Result<Self> {
        let (mut names, file) = (IndexSet::<_, FxBuildHasher>::default(), graph.name.clone());
        let mut edges = read_relations(graph, |name| {
            names.get_index_of(name).unwrap_or_else(|| names.insert_full(name.to_owned()).0) as u32
        })?;
        if edges.is_empty() {
            return Err(Error::invalid(format!("{file} has no relations")));
        }
        edges.iter_mut().filter(|_| !settings.edge_weights).for_each(|edge| edge.weight = 1.0);

        let mut words = FxHashMap::<String, Vec<Weighted>>::default();
        let listed = dictionary.name.clone();
        dictionary.rows(|row| {
            let mut fields = row.split_ascii_whitespace();
            let concepts = words.entry(fields.next().unwrap_or_default().to_owned()).or_default();
            for field in fields {
                let counted = field.rsplit_once(':').and_then(|(name, n)| Some((name, weight(n)?)));
                let (name, count) =
                    counted.filter(|_| !names.contains(field)).unwrap_or((field, 0.0));
                let weight = settings.smoothing.map_or(1.0, |smoothing| count + smoothing);
                let node = names.get_index_of(name).filter(|_| weight > 0.0).map(|at| at as u32);
                let new = node.filter(|&node| concepts.iter().all(|known| known.node != node));
                concepts.extend(new.map(|node| Weighted { node, weight }));
            }
            Ok(())
        })?;
        if words.values().all(Vec::is_empty) {
            return Err(Error::invalid(format!("no word in {listed} has a concept in {file}")));
        }
        let graph = Arc::new(Graph::new(names.len(), edges, settings.damping));
        Ok(Self { graph, names, dictionary: words })
    }

    pub(super) fn node(&self, name: &str) -> Option<u32> {
        self.names.get_index_of(name).map(|node| node as u32)
    }

    pub(super) fn name(&self, node: u32) -> &str {
        &self.names[node as usize]
    }

    /// A word's concepts. With a tag, only those whose ids end in it, as `00001740-n` does.
    pub(super) fn concepts(&self, word: &str, pos: &str) -> impl Iterator<Item = Weighted> {
        let has_tag = move |node| self.name(node).rsplit_once('-').is_some_and(|id| id.1 == pos);
        let concepts = self.dictionary.get(word).into_iter().flatten().copied();
        concepts.filter(move |concept| pos.is_empty() || has_tag(concept.node))
    }
}

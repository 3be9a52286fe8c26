//! The graph of concepts, and Personalized PageRank on it.

mod exact;
mod iterate;
mod local;
mod reach;

use std::sync::Arc;

use exact::Factors;
pub use reach::Reach;

use crate::lexicon::Lexicon;
use crate::store::{Array, Lists};
use crate::stored;

/// The share of its mass that a walk keeps at each step, in UKB and in the papers.
pub const DAMPING: f32 = 0.85;

/// A large graph with more neighbours a node than this leaves too large a core to factorise.
const DENSE: usize = 8;
const LARGE: usize = 20_000;

/// A node and a number: an edge's weight, or the mass on a node.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Weighted {
    pub node: u32,
    pub weight: f32,
}

/// An edge to build a [`Graph`] from.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub weight: f32,
    pub directed: bool,
}

impl Edge {
    pub fn between(from: u32, to: u32) -> Self {
        Self { from, to, weight: 1.0, directed: false }
    }
}

stored! {
    /// A graph, ready for walks.
    pub struct Graph {
        damping: f32,
        /// For each node, the edges that lead to it.
        sources: Lists<Weighted>,
        /// The total weight of the edges that leave each node.
        degrees: Array<f32>,
        /// Absent when the graph is directed or too dense, and walks are not exact.
        factors: Option<Factors>,
        /// The sum of the degrees, where the graph is undirected but dense; see [`local`].
        volume: Option<u64>,
    }
}

impl Graph {
    /// Duplicate edges are merged, the last weight counting, and loops are dropped.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = Edge>, damping: f32) -> Self {
        let mut sources = vec![Vec::new(); nodes];
        let mut symmetric = true;
        for Edge { from, to, weight, directed } in edges.into_iter().filter(|e| e.from != e.to) {
            sources[to as usize].push(Weighted { node: from, weight });
            if !directed {
                sources[from as usize].push(Weighted { node: to, weight });
            }
            symmetric &= !directed;
        }
        let mut degrees = vec![0.0; nodes];
        for list in &mut sources {
            list.reverse();
            list.sort_by_key(|edge| edge.node);
            list.dedup_by_key(|edge| edge.node);
            list.iter().for_each(|edge| degrees[edge.node as usize] += edge.weight);
        }
        let entries: usize = sources.iter().map(Vec::len).sum();
        let dense = nodes > LARGE && entries > DENSE * nodes;
        let factors = (symmetric && !dense).then(|| Factors::new(&sources, &degrees, damping));
        let factors = factors.flatten();
        let volume = (symmetric && factors.is_none())
            .then(|| degrees.iter().map(|&d| f64::from(d)).sum::<f64>().ceil() as u64);
        Self {
            damping,
            sources: sources.iter().collect(),
            degrees: degrees.into(),
            factors,
            volume,
        }
    }

    /// The graph of a lexicon's primary descriptors, and of its secondary ones if asked.
    pub fn of_descriptors(lexicon: &Lexicon, with_secondaries: bool) -> Self {
        let edges = lexicon.senses().flat_map(|sense| {
            let secondaries = if with_secondaries { lexicon.secondaries(sense) } else { &[] };
            (lexicon.primary(sense).into_iter().chain(secondaries.iter().copied()))
                .map(move |to| Edge::between(lexicon.concept(sense), lexicon.concept(to)))
        });
        Self::new(lexicon.senses().len(), edges, DAMPING)
    }

    pub fn len(&self) -> usize {
        self.degrees.len()
    }

    pub fn is_empty(&self) -> bool {
        self.degrees.is_empty()
    }

    /// Whether walks are solved exactly.
    pub(crate) fn is_exact(&self) -> bool {
        self.factors.is_some()
    }

    pub fn neighbours(&self, node: u32) -> &[Weighted] {
        self.sources.get(node as usize)
    }

    pub fn degree(&self, node: u32) -> f32 {
        self.degrees[node as usize]
    }
}

/// One thread's walks on a graph: [`Walker::start`] one, then read any node's [`Walker::rank`].
#[derive(Clone)]
pub struct Walker {
    graph: Arc<Graph>,
    exact: exact::Walk,
    /// None where walks iterate.
    local: Option<local::Walk>,
    ranks: Vec<f32>,
}

impl Walker {
    pub fn new(graph: Arc<Graph>) -> Self {
        let local = graph.volume.map(|volume| local::Walk::new(volume as f32));
        Self { local, ..Self::converging(graph) }
    }

    /// A walker that iterates as UKB does on a dense graph, where [`Walker::new`] estimates.
    pub(crate) fn converging(graph: Arc<Graph>) -> Self {
        Self { graph, exact: exact::Walk::default(), local: None, ranks: Vec::new() }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Starts a walk that restarts at `seeds`. Ranks are in proportion to their total mass.
    pub fn start(&mut self, seeds: &[Weighted]) {
        match (&self.graph.factors, &mut self.local) {
            (Some(factors), _) => self.exact.start(factors, seeds),
            (None, Some(local)) => local.start(&self.graph, seeds),
            (None, None) => self.ranks = iterate::ranks(&self.graph, seeds),
        }
    }

    pub fn rank(&self, node: u32) -> f32 {
        let Graph { damping, factors, .. } = &*self.graph;
        match (factors, &self.local) {
            (Some(factors), _) => {
                let degree = exact::diagonal(self.graph.degree(node));
                (1.0 - damping) * degree * self.exact.solution(factors, node)
            }
            (None, Some(local)) => local.rank(&self.graph, node),
            (None, None) => self.ranks[node as usize],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The definition itself, run to convergence on a dense matrix.
    fn oracle(nodes: usize, edges: &[Edge], seeds: &[Weighted]) -> Vec<f64> {
        let mut matrix = vec![vec![0.0; nodes]; nodes];
        for edge in edges.iter().filter(|edge| edge.from != edge.to) {
            matrix[edge.from as usize][edge.to as usize] = f64::from(edge.weight);
            if !edge.directed {
                matrix[edge.to as usize][edge.from as usize] = f64::from(edge.weight);
            }
        }
        let mut ranks = vec![0.0; nodes];
        for _ in 0..120 {
            let mut next = vec![0.0; nodes];
            seeds.iter().for_each(|s| next[s.node as usize] += 0.15 * f64::from(s.weight));
            for (row, rank) in matrix.iter().zip(&ranks) {
                let total: f64 = row.iter().sum();
                for (to, weight) in row.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
                    next[to] += 0.85 * rank * weight / total;
                }
            }
            ranks = next;
        }
        ranks
    }

    #[test]
    fn ranks_match_the_definition_on_random_graphs() {
        let mut rng = fastrand::Rng::with_seed(3);
        for round in 0..60 {
            let nodes = rng.u32(1..70);
            let directed = round % 4 == 0;
            let edges: Vec<_> = (0..rng.u32(..nodes * 4))
                .map(|_| Edge {
                    from: rng.u32(..nodes),
                    to: rng.u32(..nodes),
                    weight: 0.5 + rng.f32(),
                    directed: directed && rng.bool(),
                })
                .collect();
            let mut walker = Walker::new(Graph::new(nodes as usize, edges.clone(), DAMPING).into());
            assert!(directed || walker.graph.factors.is_some());
            let (mut reach, node) = (Reach::new(walker.graph.clone()), rng.u32(..nodes));
            reach.start(node);
            for (to, rank) in
                (0..).zip(oracle(nodes as usize, &edges, &[Weighted { node, weight: 1.0 }]))
            {
                let error = f64::from(reach.to(to) * walker.graph.degree(to).max(1.0)) - rank;
                assert!(error.abs() < if directed { 5e-3 } else { 1e-5 }, "round {round}: {error}");
            }
            for _ in 0..2 {
                let seeds =
                    [0.2, 0.3, 0.5].map(|weight| Weighted { node: rng.u32(..nodes), weight });
                walker.start(&seeds);
                for (node, expected) in (0..).zip(oracle(nodes as usize, &edges, &seeds)) {
                    let error = (f64::from(walker.rank(node)) - expected).abs();
                    assert!(error < if directed { 5e-3 } else { 1e-5 }, "round {round}: {error}");
                }
            }
        }
    }
}

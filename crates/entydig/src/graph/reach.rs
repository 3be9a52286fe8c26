//! Personalized PageRank from one node, for reading the ranks of hundreds of others.

use std::sync::Arc;

use super::{Graph, Walker, Weighted, exact};

/// On a dense graph, the walk is followed until a node has less than this mass for each edge.
const MIN_FLOW: f32 = 1e-4;

/// Starting costs more than with a [`Walker`], and reading far less.
pub struct Reach {
    walker: Walker,
    /// The exact walk's solution on the core.
    core: Vec<f32>,
}

impl Reach {
    pub fn new(graph: Arc<Graph>) -> Self {
        Self { walker: Walker::new(graph), core: Vec::new() }
    }

    pub fn start(&mut self, node: u32) {
        let (seeds, walker) = ([Weighted { node, weight: 1.0 }], &mut self.walker);
        match &mut walker.local {
            Some(local) => local.push(&walker.graph, &seeds, MIN_FLOW),
            None => walker.start(&seeds),
        }
        if let Some(factors) = &walker.graph.factors {
            walker.exact.solve_core(factors, &mut self.core);
        }
    }

    /// The node's rank per edge, which is the same from either end.
    #[inline]
    pub fn to(&self, node: u32) -> f32 {
        let Walker { graph, exact, local, .. } = &self.walker;
        let rank = match (&graph.factors, local) {
            (Some(factors), _) => {
                let solution = exact.solution_with(factors, node, |at| self.core[at]);
                (1.0 - graph.damping) * exact::diagonal(graph.degree(node)) * solution
            }
            (None, Some(local)) => local.reached(graph, node),
            (None, None) => self.walker.rank(node),
        };
        rank / graph.degree(node).max(1.0)
    }
}

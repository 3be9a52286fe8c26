//! PageRank from both ends, for undirected graphs that are too dense to factorise.
//!
//! Mass is pushed out from the seeds until no node holds more than a limit for each of its edges.
//! What is left, `r`, has yet to walk. Walks are reversible, so its part of a node's rank is the
//! node's degree times the mean of `r / degree` where a walk *from that node* ends, and a few steps
//! back from the node find that. Mass that neither end reaches has walked far enough to be spread
//! by degree. So a walk touches some thousands of edges, where iterating reads millions.

use super::{Graph, Weighted};

/// A node passes its mass on while it has over this share of the whole for each edge. Limits a
/// fifth as large take seven times as long, and give the same accuracy on SemCor.
const LIMIT: f32 = 5e-5;
/// The walk back goes on from a node while it has over this probability for each edge.
const BACK: f32 = 5e-4;

#[derive(Clone, Default)]
pub struct Walk {
    /// By node: the mass that has ended there, and that which has yet to walk.
    ended: Vec<f32>,
    left: Vec<f32>,
    /// The nodes that were pushed, in order.
    queue: Vec<u32>,
    /// `left / degree` once it is evenly spread.
    level: f32,
    volume: f32,
}

impl Walk {
    pub fn new(volume: f32) -> Self {
        Self { volume, ..Self::default() }
    }

    pub fn start(&mut self, graph: &Graph, seeds: &[Weighted]) {
        // Many seeds have little mass each, and must still get to walk.
        self.push(graph, seeds, LIMIT.min(0.02 / seeds.len().max(1) as f32));
    }

    /// Spreads the seeds' mass until no node has over `limit` of it for each edge.
    pub fn push(&mut self, graph: &Graph, seeds: &[Weighted], limit: f32) {
        let (degrees, damping) = (&*graph.degrees, graph.damping);
        self.ended.resize(degrees.len(), 0.0);
        let Self { ended, left, queue, .. } = self;
        queue.drain(..).for_each(|node| ended[node as usize] = 0.0);
        left.clear();
        left.resize(degrees.len(), 0.0);
        let mut mass: f32 = seeds.iter().map(|seed| seed.weight).sum();
        let limit = mass * limit;
        let add = |left: &mut [f32], queue: &mut Vec<u32>, node: u32, mass: f32| {
            let (before, most) = (left[node as usize], limit * degrees[node as usize]);
            left[node as usize] = before + mass;
            if (before <= most) & (before + mass > most) {
                queue.push(node);
            }
        };
        seeds.iter().for_each(|seed| add(left, queue, seed.node, seed.weight));
        let mut done = 0;
        while let Some(&node) = queue.get(done) {
            let (held, degree) = (std::mem::take(&mut left[node as usize]), degrees[node as usize]);
            ended[node as usize] += (1.0 - damping) * held;
            mass -= if degree > 0.0 { (1.0 - damping) * held } else { held };
            let share = damping * held / degree;
            for edge in graph.neighbours(node) {
                add(left, queue, edge.node, share * edge.weight);
            }
            done += 1;
        }
        self.level = mass.max(0.0) / self.volume;
    }

    /// The part of a node's rank that pushing alone has found.
    #[inline]
    pub fn reached(&self, graph: &Graph, node: u32) -> f32 {
        self.ended[node as usize] + (1.0 - graph.damping) * self.left[node as usize]
    }

    pub fn rank(&self, graph: &Graph, node: u32) -> f32 {
        let degree = graph.degree(node);
        let rest =
            if degree > 0.0 { degree * self.back(graph, &graph.degrees, node, 1.0) } else { 0.0 };
        self.ended[node as usize] + rest
    }

    /// The mean of `left / degree` where a walk from `node` ends. `reach` is the probability of
    /// coming here from the node that is being ranked.
    fn back(&self, graph: &Graph, degrees: &[f32], node: u32, reach: f32) -> f32 {
        let (damping, degree) = (graph.damping, degrees[node as usize]);
        let (step, mut sum) = (damping * reach / degree, 0.0);
        for edge in graph.neighbours(node) {
            let (next, reach) = (degrees[edge.node as usize], step * edge.weight);
            sum += edge.weight
                * match reach > BACK * next {
                    true => self.back(graph, degrees, edge.node, reach),
                    false => {
                        (1.0 - damping) * self.left[edge.node as usize] / next
                            + damping * self.level
                    }
                };
        }
        ((1.0 - damping) * self.left[node as usize] + damping * sum) / degree
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::super::{DAMPING, Edge, LARGE, Walker};
    use super::*;

    #[test]
    fn estimates_are_near_the_iterated_ranks() {
        // Neighbourhoods and hubs, as in a wordnet. The last node has no edge.
        let (mut rng, nodes) = (fastrand::Rng::with_seed(6), LARGE as u32 + 2);
        let edges = (0..6 * nodes).map(|at| {
            let from = at % (nodes - 1);
            let to = match rng.bool() {
                true => (from + rng.u32(1..20)) % (nodes - 1),
                false => (rng.f32().powi(3) * LARGE as f32) as u32,
            };
            Edge { weight: 0.5 + rng.f32(), ..Edge::between(from, to) }
        });
        let graph = Arc::new(Graph::new(nodes as usize, Vec::from_iter(edges), DAMPING));
        let (mut local, mut iterated) = (Walker::new(graph.clone()), Walker::converging(graph));
        assert!(local.local.is_some());
        for _ in 0..3 {
            let starts = (0..20).map(|_| rng.u32(..nodes)).chain([nodes - 1]);
            let seeds = Vec::from_iter(starts.map(|node| Weighted { node, weight: 0.1 }));
            local.start(&seeds);
            iterated.start(&seeds);
            let error = |node| (local.rank(node) / iterated.rank(node)).ln().abs();
            assert!(seeds.iter().all(|seed| error(seed.node) < 0.05));
            let near = seeds.iter().map(|seed| error((seed.node + 7) % nodes)).sum::<f32>() / 21.0;
            let anywhere = (0..nodes).step_by(100).map(error).sum::<f32>() / 200.0;
            assert!(near < 0.2 && anywhere < 0.2, "{near} {anywhere}");
        }
        local.start(&[]);
        assert_eq!(local.rank(0), 0.0);
    }
}

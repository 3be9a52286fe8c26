//! Exact PageRank without iteration.
//!
//! With degrees `D`, adjacency `A` and damping `d`, the ranks for seeds `v` are `(1 − d)·D·M⁻¹·v`,
//! where `M = D − d·A`. A lexicon is nearly a tree, so eliminating its nodes by least degree adds
//! few edges until a small core is left. That gives `M = L·diag(δ, S)·Lᵀ`, and with `y(n) = L⁻¹·eₙ`,
//!
//! ```text
//! M⁻¹[s, t] = Σ y(s)[k]·y(t)[k] / δ[k]  +  y(s)[core]ᵀ · S⁻¹ · y(t)[core]
//! ```
//!
//! Each `y` has a handful of entries, and `S⁻¹` is stored whole.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use entydig_math::simd::add_scaled;
use rustc_hash::FxHashMap;

use super::Weighted;
use crate::store::{Array, Lists};
use crate::stored;

/// Its inverse takes 64 MB. A smaller core makes every `y` longer, and so every walk slower.
const CORE: usize = 4000;
/// Past these, the graph is not tree-like enough, and iterating is cheaper.
const MAX_DEGREE: usize = 100;
const MAX_MEAN_LENGTH: usize = 200;

stored! {
    pub struct Factors {
        /// Each `y` on the eliminated nodes, divided by `√δ`.
        branches: Lists<Weighted>,
        /// Each `y` on the core, whose nodes are numbered afresh.
        anchors: Lists<Weighted>,
        core: usize,
        inverse: Array<f32>,
    }
}

/// A node without edges keeps its seed mass, as if it had degree 1 and no neighbour.
pub fn diagonal(degree: f32) -> f32 {
    if degree > 0.0 { degree } else { 1.0 }
}

/// The part of `M` that is not yet eliminated, with its off-diagonal entries negated.
struct Remainder {
    diagonal: Vec<f64>,
    rows: Vec<FxHashMap<u32, f64>>,
}

/// An eliminated node, its `δ`, and its column of `−L`.
type Step = (usize, f64, Vec<(u32, f64)>);

impl Remainder {
    fn eliminate(&mut self) -> Option<Vec<Step>> {
        let Self { diagonal, rows } = self;
        let mut queue: BinaryHeap<_> = rows.iter().map(|r| r.len()).zip(0..).map(Reverse).collect();
        let (mut steps, mut gone) = (Vec::new(), vec![false; rows.len()]);
        while let Some(Reverse((degree, node))) = queue.pop() {
            if gone[node] || rows[node].len() != degree {
                continue;
            }
            if degree > 2 && rows.len() - steps.len() <= CORE {
                break;
            }
            if degree > MAX_DEGREE {
                return None;
            }
            gone[node] = true;
            let pivot = diagonal[node];
            let mut column = Vec::from_iter(std::mem::take(&mut rows[node]));
            column.sort_by_key(|entry| entry.0);
            for &(a, to_a) in &column {
                let row = &mut rows[a as usize];
                row.remove(&(node as u32));
                diagonal[a as usize] -= to_a * to_a / pivot;
                for &(b, to_b) in column.iter().filter(|entry| entry.0 != a) {
                    *row.entry(b).or_default() += to_a * to_b / pivot;
                }
                queue.push(Reverse((row.len(), a as usize)));
            }
            column.iter_mut().for_each(|entry| entry.1 /= pivot);
            steps.push((node, pivot, column));
        }
        Some(steps)
    }
}

impl Factors {
    pub fn new(edges: &[Vec<Weighted>], degrees: &[f32], damping: f32) -> Option<Self> {
        let nodes = edges.len();
        let entry = |edge: &Weighted| (edge.node, f64::from(damping) * f64::from(edge.weight));
        let mut rest = Remainder {
            diagonal: degrees.iter().map(|&degree| diagonal(degree).into()).collect(),
            rows: edges.iter().map(|list| list.iter().map(entry).collect()).collect(),
        };
        let steps = rest.eliminate()?;

        let members: Vec<usize> = (0..nodes).filter(|&n| !rest.rows[n].is_empty()).collect();
        let core = members.len();
        let (mut branches, mut anchors) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
        for (&member, node) in members.iter().zip(0..) {
            anchors[member].push(Weighted { node, weight: 1.0 });
        }
        let mut length = 0;
        for (node, pivot, column) in steps.into_iter().rev() {
            branches[node] = combine(&column, &branches);
            branches[node].push(Weighted { node: node as u32, weight: pivot.powf(-0.5) as f32 });
            anchors[node] = combine(&column, &anchors);
            length += branches[node].len() + anchors[node].len();
            if length > MAX_MEAN_LENGTH * nodes {
                return None;
            }
        }

        let mut inverse = vec![0.0; core * core];
        for (row, &member) in members.iter().enumerate() {
            inverse[row * core + row] = rest.diagonal[member] as f32;
            for (&other, &value) in &rest.rows[member] {
                inverse[row * core + anchors[other as usize][0].node as usize] = -value as f32;
            }
        }
        (core == 0 || entydig_math::dense::invert(&mut inverse, core)).then(|| Self {
            branches: branches.iter().collect(),
            anchors: anchors.iter().collect(),
            core,
            inverse: inverse.into(),
        })
    }
}

/// The sum of the sparse vectors that `column` names, each times its factor.
fn combine(column: &[(u32, f64)], vectors: &[Vec<Weighted>]) -> Vec<Weighted> {
    let mut terms: Vec<(u32, f64)> = (column.iter())
        .flat_map(|&(node, factor)| {
            vectors[node as usize].iter().map(move |e| (e.node, factor * f64::from(e.weight)))
        })
        .collect();
    terms.sort_by_key(|term| term.0);
    (terms.chunk_by(|a, b| a.0 == b.0))
        .map(|run| Weighted { node: run[0].0, weight: run.iter().map(|t| t.1).sum::<f64>() as f32 })
        .collect()
}

/// A sparse vector that is summed in a dense array.
#[derive(Clone, Default)]
struct Accumulator {
    values: Vec<f32>,
    touched: Vec<u32>,
}

impl Accumulator {
    fn sum(&mut self, size: usize, vectors: &Lists<Weighted>, seeds: &[Weighted]) {
        if self.values.len() != size {
            self.values = vec![0.0; size];
        }
        self.touched.drain(..).for_each(|node| self.values[node as usize] = 0.0);
        for seed in seeds {
            for entry in vectors.get(seed.node as usize) {
                let (value, added) =
                    (&mut self.values[entry.node as usize], seed.weight * entry.weight);
                if *value == 0.0 && added > 0.0 {
                    self.touched.push(entry.node);
                }
                *value += added;
            }
        }
    }
}

/// `L⁻¹·v` for the current seeds.
#[derive(Clone, Default)]
pub struct Walk {
    branches: Accumulator,
    anchors: Accumulator,
}

impl Walk {
    pub fn start(&mut self, factors: &Factors, seeds: &[Weighted]) {
        self.branches.sum(factors.branches.len(), &factors.branches, seeds);
        self.anchors.sum(factors.core, &factors.anchors, seeds);
    }

    /// `(M⁻¹·v)[node]`.
    pub fn solution(&self, factors: &Factors, node: u32) -> f32 {
        let Accumulator { values, touched } = &self.anchors;
        self.solution_with(factors, node, |anchor| {
            let row = &factors.inverse[anchor * factors.core..][..factors.core];
            touched.iter().map(|&t| row[t as usize] * values[t as usize]).sum()
        })
    }

    /// Replaces `out` by the solution at every node of the core.
    pub fn solve_core(&self, factors: &Factors, out: &mut Vec<f32>) {
        out.clear();
        out.resize(factors.core, 0.0);
        for at in self.anchors.touched.iter().map(|&at| at as usize) {
            add_scaled(out, self.anchors.values[at], &factors.inverse[at * factors.core..]);
        }
    }

    /// [`Walk::solution`], given that on the core.
    #[inline]
    pub fn solution_with(&self, factors: &Factors, node: u32, core: impl Fn(usize) -> f32) -> f32 {
        let branch = factors.branches.get(node as usize).iter();
        let mut sum: f32 = branch.map(|e| e.weight * self.branches.values[e.node as usize]).sum();
        for anchor in factors.anchors.get(node as usize) {
            sum += anchor.weight * core(anchor.node as usize);
        }
        sum.max(0.0)
    }
}

//! PageRank by power iteration, for directed graphs, and where UKB's own figures are wanted.

use super::{Graph, Weighted};

/// UKB's limits.
const ROUNDS: usize = 30;
const TOLERANCE: f32 = 1e-4;

pub fn ranks(graph: &Graph, seeds: &[Weighted]) -> Vec<f32> {
    let mut restart = vec![0.0; graph.len()];
    seeds.iter().for_each(|seed| restart[seed.node as usize] += seed.weight);
    let mass: f32 = restart.iter().sum();
    let mut ranks = restart.clone();
    for _ in 0..ROUNDS {
        let outflow: Vec<f32> = (ranks.iter().zip(graph.degrees.iter()))
            .map(|(rank, &degree)| if degree > 0.0 { graph.damping * rank / degree } else { 0.0 })
            .collect();
        let mut change = 0.0;
        for ((rank, restart), sources) in ranks.iter_mut().zip(&restart).zip(graph.sources.iter()) {
            let inflow: f32 = sources.iter().map(|e| e.weight * outflow[e.node as usize]).sum();
            let next = inflow + (1.0 - graph.damping) * restart;
            change += (next - *rank).abs();
            *rank = next;
        }
        if change <= TOLERANCE * mass {
            break;
        }
    }
    ranks
}

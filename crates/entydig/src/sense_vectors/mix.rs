//! Splitting one lemma's vector into its senses' vectors.
//!
//! The lemma's vector `F` is a convex mix `p` of its senses' vectors, and each sense is drawn to
//! its neighbours' centroid `c`. Given `p`, the best vectors have a closed form, and their squared
//! distances from the centroids sum to `|Σ p·c − F|² / Σ p²`.

use entydig_math::simd::{add_scaled, dot, normalise};
use entydig_math::softmax;

const ROUNDS: usize = 200;

/// Moves each row of `centroids` to its sense's vector, and returns the mix. The best mix, which
/// a temperature of zero gives, is nearly always one sense alone. Otherwise it is a softmax of
/// the centroids' cosines with the word.
pub(super) fn split(word: &[f32], centroids: &mut [f32], temperature: f32) -> Vec<f32> {
    let (width, mut gaps) = (word.len(), centroids.to_vec());
    gaps.chunks_mut(width).for_each(|gap| add_scaled(gap, -1.0, word));
    let mut mix;
    if temperature > 0.0 {
        let scale = temperature.max(1e-6) * dot(word, word);
        mix = Vec::from_iter(centroids.chunks(width).map(|centroid| dot(centroid, word) / scale));
        softmax(&mut mix);
    } else {
        mix = best_mix(&Vec::from_iter(gaps.chunks(width)));
    }
    // A proportion of zero means that the lemma had no vector.
    mix.iter_mut().for_each(|p| *p = p.max(1e-9));

    let (slack, mut residual) = (dot(&mix, &mix), vec![0.0; width]);
    gaps.chunks(width).zip(&mix).for_each(|(gap, p)| add_scaled(&mut residual, p / slack, gap));
    centroids.chunks_mut(width).zip(&mix).for_each(|(vector, p)| add_scaled(vector, -p, &residual));
    mix
}

/// The cost is a Rayleigh quotient, to be minimised where `p ≥ 0`. Projected power iteration
/// descends from the best single sense; for two senses that finds the minimum.
fn best_mix(gaps: &[&[f32]]) -> Vec<f32> {
    let n = gaps.len();
    let gram = Vec::from_iter((0..n * n).map(|at| dot(gaps[at / n], gaps[at % n])));
    let cost = |j: usize| gram[j * n + j];
    let best = (0..n).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or_default();
    let mut mix = Vec::from_iter((0..n).map(|j| f32::from(j == best)));
    // No other sense helps unless it lies on the far side of the word.
    if gram[best * n..][..n].iter().any(|&product| product < 0.0) {
        let shift = 1.01 * (0..n).map(cost).sum::<f32>();
        for _ in 0..ROUNDS {
            let step = |(row, own): (&[f32], &f32)| (own - dot(row, &mix) / shift).max(0.0);
            mix = gram.chunks(n).zip(&mix).map(step).collect();
            normalise(&mut mix);
        }
    }
    let total: f32 = mix.iter().sum();
    mix.iter().map(|part| part / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_senses_mix_to_the_word_and_no_other_split_stays_nearer_the_neighbours() {
        let (mut rng, mut mixed) = (fastrand::Rng::with_seed(6), 0);
        for _ in 0..200 {
            let mut draw = |n| Vec::from_iter((0..n).map(|_| rng.f32()));
            let (word, centroids) = (draw(3), draw(6));
            let cost = |vectors: &[f32]| {
                (0..6).map(|at| (vectors[at] - centroids[at]).powi(2)).sum::<f32>()
            };
            let [_, (mix, vectors)] = [0.5, 0.0].map(|temperature| {
                let mut vectors = centroids.clone();
                let mix = split(&word, &mut vectors, temperature);
                let error = |d: usize| mix[0] * vectors[d] + mix[1] * vectors[3 + d] - word[d];
                assert!((0..3).all(|d| error(d).abs() < 1e-4));
                (mix, vectors)
            });
            mixed += usize::from(mix.iter().all(|&p| p > 0.05));
            // Any nearby first vector and any mix, with the second vector that the word demands.
            for _ in 0..300 {
                let p = (mix[0] + rng.f32() - 0.5).clamp(0.0, 0.99);
                let first =
                    Vec::from_iter(vectors[..3].iter().map(|x| x + (rng.f32() - 0.5) / 9.0));
                let second = (0..3).map(|d| (word[d] - p * first[d]) / (1.0 - p));
                let other = Vec::from_iter(first.iter().copied().chain(second));
                assert!(cost(&other) >= cost(&vectors) - 1e-4);
            }
        }
        assert!(mixed > 10, "some words must lie between their senses' neighbours");
    }
}

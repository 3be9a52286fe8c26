//! Fitting an ensemble's weights by maximum likelihood, which also calibrates it.

use entydig_math::dense::invert;
use entydig_math::simd::{add_scaled, dot};
use entydig_math::softmax;

/// How hard weights are pulled to where they started, on evidence scaled to unit spread.
const PULL: f32 = 4.0;

/// The evidence for one labelled instance.
#[derive(Clone, Debug)]
pub struct Choice {
    /// A row for each candidate.
    pub rows: Vec<Vec<f32>>,
    /// The right one.
    pub gold: usize,
}

impl Choice {
    /// The candidates' probabilities; columns past the last weight are ignored.
    pub fn probabilities(&self, weights: &[f32]) -> Vec<f32> {
        let mut scores: Vec<f32> =
            self.rows.iter().map(|row| dot(&row[..weights.len()], weights)).collect();
        softmax(&mut scores);
        scores
    }
}

/// The weights for the first `start.len()` columns, by Newton's method. A column that the choices
/// say little about stays near its weight in `start`.
pub fn fit_weights(choices: &[&Choice], start: &[f32]) -> Vec<f32> {
    let n = start.len();
    // The gradient and Hessian of the negative log likelihood.
    let derivatives = |weights: &[f32]| {
        let (mut gradient, mut hessian) = (vec![0.0; n], vec![0.0; n * n]);
        for choice in choices {
            let (p, mut mean) = (choice.probabilities(weights), vec![0.0; n]);
            choice.rows.iter().zip(&p).for_each(|(row, &p)| add_scaled(&mut mean, p, row));
            for (candidate, (row, p)) in choice.rows.iter().zip(p).enumerate() {
                let apart: Vec<f32> = row.iter().zip(&mean).map(|(x, mean)| x - mean).collect();
                add_scaled(&mut gradient, -f32::from(candidate == choice.gold), &apart);
                hessian.chunks_mut(n).zip(&apart).for_each(|(h, x)| add_scaled(h, p * x, &apart));
            }
        }
        (gradient, hessian)
    };
    let mut weights = vec![0.0; n];
    let (_, spreads) = derivatives(&weights);
    let pull = |i: usize| match spreads[i * n + i] / choices.len() as f32 {
        // A start that is not zero is knowledge, and holds even where the column seldom varies.
        spread if start[i] != 0.0 || spread.is_nan() || spread < 1e-9 => PULL,
        spread => PULL * spread,
    };
    for _ in 0..40 {
        let (mut gradient, mut hessian) = derivatives(&weights);
        for i in 0..n {
            gradient[i] += pull(i) * (weights[i] - start[i]);
            hessian[i * n + i] += pull(i);
        }
        if !invert(&mut hessian, n) {
            break;
        }
        // Half steps cannot overshoot as whole ones may.
        let steps = Vec::from_iter(hessian.chunks(n).map(|h| 0.5 * dot(h, &gradient)));
        add_scaled(&mut weights, -1.0, &steps);
        if steps.iter().all(|step| step.abs() < 2e-4) {
            break;
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_the_weights_that_made_the_data() {
        let (mut rng, truth) = (fastrand::Rng::with_seed(5), [2.0, -30.0, 0.0]);
        let mut draw = |_| {
            let rows = (0..3).map(|_| vec![rng.f32(), rng.f32() / 10.0, 7.0]).collect();
            let mut choice = Choice { rows, gold: 0 };
            let (p, luck) = (choice.probabilities(&truth), rng.f32());
            choice.gold = usize::from(luck > p[0]) + usize::from(luck > p[0] + p[1]);
            choice
        };
        let choices: Vec<Choice> = (0..5000).map(&mut draw).collect();
        let weights = fit_weights(&Vec::from_iter(&choices), &[0.0, 0.0, 1.5]);
        assert!((weights[0] - 2.0).abs() < 0.2 && (weights[1] + 30.0).abs() < 2.0, "{weights:?}");
        assert!((weights[2] - 1.5).abs() < 0.01, "a constant column keeps its start");
    }
}

//! Evening out an encoder's space.
//!
//! A few dimensions, and a few directions such as inflection and place in the sentence, vary far
//! more than the rest, and would decide every cosine.

use entydig_math::dense::{eigenvectors, row_products};
use entydig_math::simd::{add_scaled, dot, normalise};

const DIRECTIONS: usize = 48;
/// A direction with this many times the mean variance loses half of it; weaker ones lose less.
const HALVED: f32 = 6.0;

#[derive(Default)]
pub(super) struct Standard {
    /// Each dimension's mean, and the inverse of its spread.
    dimensions: Vec<(f32, f32)>,
    /// The principal directions, each with the share of it that is taken away.
    directions: Vec<(f32, Vec<f32>)>,
}

impl Standard {
    /// From a sample of vectors, end to end.
    pub fn new(mut sample: Vec<f32>, width: usize) -> Self {
        let count = sample.len() / width;
        let dimensions = Vec::from_iter((0..width).map(|dimension| {
            let values = || sample[dimension..].iter().step_by(width);
            let mean = values().sum::<f32>() / count as f32;
            let variance = values().map(|value| (value - mean).powi(2)).sum::<f32>() / count as f32;
            (mean, (variance + 1e-6).sqrt().recip())
        }));
        let mut standard = Self { dimensions, directions: Vec::new() };
        sample.chunks_mut(width).for_each(|vector| standard.scale(vector));
        // The sample has fewer vectors than dimensions, so their products are the smaller problem.
        let found = eigenvectors(&row_products(&sample, &sample, width), count).unwrap_or_default();
        for (value, weights) in found.into_iter().take(DIRECTIONS) {
            let (variance, mut direction) = (value.max(0.0) / count as f32, vec![0.0; width]);
            sample.chunks(width).zip(weights).for_each(|(v, w)| add_scaled(&mut direction, w, v));
            normalise(&mut direction);
            standard.directions.push((1.0 - (HALVED / (HALVED + variance)).sqrt(), direction));
        }
        standard
    }

    fn scale(&self, vector: &mut [f32]) {
        for (value, (mean, scale)) in vector.iter_mut().zip(&self.dimensions) {
            *value = (*value - mean) * scale;
        }
    }

    /// Moves a vector to the even space, at unit length.
    pub fn apply(&self, vector: &mut [f32]) {
        self.scale(vector);
        for (share, direction) in &self.directions {
            add_scaled(vector, -share * dot(vector, direction), direction);
        }
        normalise(vector);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loud_direction_no_longer_decides_cosines() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut draw = |loud: f32| Vec::from_iter((0..200).map(|_| 9.0 + loud + rng.f32()));
        let sample = (0..100).flat_map(|at| draw(if at % 2 == 0 { 0.3 } else { -0.3 })).collect();
        let (standard, mut a, mut b) = (Standard::new(sample, 200), draw(0.3), draw(0.3));
        standard.apply(&mut a);
        standard.apply(&mut b);
        // Scaling the dimensions alone would leave about 0.5.
        assert!(dot(&a, &b).abs() < 0.2, "{}", dot(&a, &b));
    }
}

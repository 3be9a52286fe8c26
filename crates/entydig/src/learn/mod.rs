//! Linear classifiers, one class against the rest: [`svm`] and [`logistic`] regression.
//!
//! Both minimise what liblinear does, `|w|²/2 + C·Σ loss`, with the bias as the weight of a
//! constant feature 1. Results do not depend on the number of threads or on the processor.
//!
//! ```
//! use entydig::learn::{Row, logistic};
//!
//! let rows = [Row::Sparse(&[(7, 1.0)]), Row::Sparse(&[(90, 0.6), (3, 0.8)]), Row::Sparse(&[(5, 1.0)])];
//! let classifier = logistic(&rows, &[0, 1, 2], 3, 100.0);
//! let mut p = Vec::new();
//! classifier.probabilities(Row::Sparse(&[(90, 1.0)]), &mut p);
//! assert!(p[1] > 0.8 && p.len() == 3);
//! ```

mod lanes;
mod logistic;
mod svm;

use entydig_math::simd::add_scaled;
use rustc_hash::FxHashMap;

pub use logistic::logistic;
pub use svm::svm;

/// An instance's features. Values must be finite.
#[derive(Clone, Copy, Debug)]
pub enum Row<'a> {
    /// Columns and their values, each column once, in any order. Columns may be hashes.
    Sparse(&'a [(u32, f32)]),
    /// The values of the columns 0, 1, 2 and so on.
    Dense(&'a [f32]),
}

impl Row<'_> {
    fn entries(self) -> impl Iterator<Item = (u32, f32)> {
        let (sparse, dense) = match self {
            Self::Sparse(entries) => (entries, &[][..]),
            Self::Dense(values) => (&[][..], values),
        };
        sparse.iter().copied().chain((0..).zip(dense.iter().copied()))
    }
}

/// Gives the columns that occur consecutive places from 1. Place 0 is the bias.
#[derive(Clone, Default)]
struct Places(FxHashMap<u32, u32>);

impl Places {
    fn of(&mut self, column: u32) -> u32 {
        let next = self.len() as u32;
        *self.0.entry(column).or_insert(next)
    }

    fn len(&self) -> usize {
        self.0.len() + 1
    }
}

/// Sparse rows by place, without the bias.
struct Sparse {
    ends: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

impl Sparse {
    fn new<'a>(rows: impl Iterator<Item = Row<'a>>, places: &mut Places) -> Self {
        let (mut ends, mut entries) = (vec![0], Vec::new());
        for row in rows {
            entries.extend(row.entries().map(|(column, value)| (places.of(column), value)));
            ends.push(entries.len());
        }
        Self { ends, entries }
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[(u32, f32)] {
        &self.entries[self.ends[index]..self.ends[index + 1]]
    }
}

/// A trained classifier.
#[derive(Clone)]
pub struct Linear {
    places: Places,
    classes: usize,
    /// By place, and then by class.
    weights: Vec<f32>,
}

impl Linear {
    fn zero(places: Places, classes: usize) -> Self {
        Self { weights: vec![0.0; places.len() * classes], places, classes }
    }

    fn at(&self, place: u32) -> &[f32] {
        &self.weights[place as usize * self.classes..][..self.classes]
    }

    /// Each class's bias.
    pub fn bias(&self) -> &[f32] {
        self.at(0)
    }

    /// Each column that training saw, with its weight for each class, in no particular order.
    pub fn weights(&self) -> impl Iterator<Item = (u32, &[f32])> {
        self.places.0.iter().map(|(&column, &place)| (column, self.at(place)))
    }

    /// Replaces `out` by each class's decision value.
    pub fn scores(&self, row: Row, out: &mut Vec<f32>) {
        self.bias().clone_into(out);
        for (column, value) in row.entries() {
            if let Some(&place) = self.places.0.get(&column) {
                add_scaled(out, value, self.at(place));
            }
        }
    }

    /// Replaces `out` by each class's logistic probability, normalised over the classes.
    pub fn probabilities(&self, row: Row, out: &mut Vec<f32>) {
        self.scores(row, out);
        lanes::normalised_sigmoids(out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Noisy classes, with repeated rows, and an empty row.
    fn problem(seed: u64, classes: u32, width: u32) -> (Vec<Vec<f32>>, Vec<u32>) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut labels = Vec::from_iter((0..301).map(|_| rng.u32(..classes)));
        let mut draw = |label: u32, column: u32| match column % classes == label {
            true => rng.f32(),
            false => (rng.f32() - 0.7).max(0.0) * 2.0,
        };
        let mut rows = Vec::from_iter(
            labels.iter().map(|&label| Vec::from_iter((0..width).map(|at| draw(label, at)))),
        );
        rows.extend([rows[0].clone(), rows[0].clone(), vec![0.0; width as usize]]);
        labels.extend([labels[0], (labels[0] + 1) % classes, 0]);
        (rows, labels)
    }

    /// The objectives are strongly convex, so a gradient near zero proves the weights optimal. It
    /// is compared with the gradient at the origin, and worked out here in double precision.
    fn assert_optimal(
        train: fn(&[Row], &[u32], usize, f32) -> Linear,
        slope_of_loss: fn(f64) -> f64,
    ) {
        for (seed, classes, c) in [(1, 2, 1.0), (2, 5, 100.0), (3, 19, 10.0), (4, 1, 1.0)] {
            let (dense, labels) = problem(seed, classes, 23);
            let filled = |row: &Vec<f32>| {
                Vec::from_iter((0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0))
            };
            let sparse = Vec::from_iter(dense.iter().map(filled));
            let as_dense = Vec::from_iter(dense.iter().map(|row| Row::Dense(row)));
            let as_sparse = Vec::from_iter(sparse.iter().map(|row| Row::Sparse(row)));
            for rows in [as_dense, as_sparse] {
                // The last class has no instances.
                let linear = train(&rows, &labels, classes as usize + 1, c);
                for class in 0..=classes as usize {
                    let gradient_norm = |w: &[f64]| {
                        let mut gradient = w.to_vec();
                        for (row, &label) in dense.iter().zip(&labels) {
                            let x = || row.iter().map(|&x| f64::from(x)).chain([1.0]);
                            let y = if label as usize == class { 1.0 } else { -1.0 };
                            let margin = y * x().zip(w).map(|(x, w)| x * w).sum::<f64>();
                            let scale = f64::from(c) * y * slope_of_loss(margin);
                            gradient.iter_mut().zip(x()).for_each(|(g, x)| *g += scale * x);
                        }
                        gradient.iter().map(|g| g * g).sum::<f64>().sqrt()
                    };
                    let mut w = [0.0; 24];
                    linear.weights().for_each(|(at, row)| w[at as usize] = row[class].into());
                    w[23] = linear.bias()[class].into();
                    let left = gradient_norm(&w) / gradient_norm(&[0.0; 24]);
                    assert!(left < 1e-3, "seed {seed}, class {class}: {left}");
                }
            }
        }
    }

    #[test]
    fn logistic_regression_reaches_its_optimum() {
        assert_optimal(logistic, |margin| -1.0 / (1.0 + margin.exp()));
    }

    #[test]
    fn the_svm_reaches_its_optimum() {
        assert_optimal(svm, |margin| -2.0 * (1.0 - margin).max(0.0));
    }

    #[test]
    fn without_rows_all_classes_are_equally_likely() {
        let mut p = Vec::new();
        for train in [svm, logistic] {
            train(&[], &[], 4, 1.0).probabilities(Row::Sparse(&[(1, 1.0)]), &mut p);
            assert_eq!(p, [0.25; 4]);
        }
    }
}

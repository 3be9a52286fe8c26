//! Sums of quantised vectors in integers, which fit twice as many lanes as floats do.

use pulp::{Simd, WithSimd};

use crate::simd::ARCH;

/// A sum's weights add up to about this, so that 16 bits hold it.
const TOTAL_WEIGHT: f32 = 200.0;
/// With more terms, weights that are rounded up could overflow it.
pub const MAX_TERMS: usize = 100;
/// The lanes that are summed at once: few enough to stay in registers.
const BLOCK: usize = 128;

/// The direction of a weighted sum of vectors.
#[derive(Clone, Default)]
pub struct Direction {
    values: Vec<i16>,
    scale: f32,
}

struct Sum<'a>(&'a mut [i16], f32, &'a [(f32, &'a [i8])]);

impl WithSimd for Sum<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> f32 {
        let Self(out, factor, terms) = self;
        #[inline(always)]
        fn add(sum: &mut [i16], from: usize, factor: f32, terms: &[(f32, &[i8])]) {
            for &(weight, vector) in terms {
                let (weight, values) =
                    ((weight * factor + 0.5) as i16, &vector[from..][..sum.len()]);
                sum.iter_mut()
                    .zip(values)
                    .for_each(|(sum, &value)| *sum += weight * i16::from(value));
            }
        }
        let (blocks, rest) = out.as_chunks_mut::<BLOCK>();
        for (number, block) in blocks.iter_mut().enumerate() {
            let mut sum = [0; BLOCK];
            add(&mut sum, number * BLOCK, factor, terms);
            *block = sum;
        }
        rest.fill(0);
        add(rest, blocks.len() * BLOCK, factor, terms);
        let square = |&value: &i16| i32::from(value >> 3) * i32::from(value >> 3);
        // No partial sum passes 128 · 4096², which is 2³¹.
        let partial =
            |block: &[i16]| block.iter().map(square).fold(0, i32::wrapping_add) as u32 as f32;
        8.0 * out.chunks(BLOCK).map(partial).sum::<f32>().sqrt()
    }
}

struct Dot<'a>(&'a [i16], &'a [i8]);

impl WithSimd for Dot<'_> {
    type Output = i32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> i32 {
        self.0
            .iter()
            .zip(self.1)
            .map(|(&a, &b)| i32::from(a) * i32::from(b))
            .fold(0, i32::wrapping_add)
    }
}

impl Direction {
    /// Becomes the sum of the first [`MAX_TERMS`] vectors, each with a positive weight. They are
    /// equally long, with at most 512 dimensions. Returns whether the sum has a direction.
    pub fn set(&mut self, terms: &[(f32, &[i8])]) -> bool {
        let terms = &terms[..terms.len().min(MAX_TERMS)];
        let Some(first) = terms.first() else { return false };
        self.values.resize(first.1.len(), 0);
        let factor = TOTAL_WEIGHT / terms.iter().map(|term| term.0).sum::<f32>();
        let length = ARCH.dispatch(Sum(&mut self.values, factor, terms));
        self.scale = length.recip();
        length > 0.0
    }

    /// The dot product of the unit vector and a quantised one.
    #[inline]
    pub fn dot(&self, vector: &[i8]) -> f32 {
        self.scale * ARCH.dispatch(Dot(&self.values, vector)) as f32
    }

    /// Adds the unit vector to `sum`.
    pub fn add_to(&self, sum: &mut [f32]) {
        sum.iter_mut()
            .zip(&self.values)
            .for_each(|(sum, &value)| *sum += self.scale * f32::from(value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cosines_are_near_those_of_floats() {
        let mut rng = fastrand::Rng::with_seed(2);
        for (length, count, values) in
            [(40, 3, -127), (256, 20, -127), (300, 9, -127), (512, MAX_TERMS, 127)]
        {
            let vectors = Vec::from_iter(
                (0..count).map(|_| Vec::from_iter((0..length).map(|_| rng.i8(values..=127)))),
            );
            let terms = Vec::from_iter(vectors.iter().map(|vector| (0.2 + rng.f32(), &vector[..])));
            let exact = Vec::from_iter(
                (0..length).map(|at| terms.iter().map(|t| t.0 * f32::from(t.1[at])).sum::<f32>()),
            );
            let norm =
                |values: &mut dyn Iterator<Item = f32>| values.map(|x| x * x).sum::<f32>().sqrt();
            let expected =
                exact.iter().zip(&vectors[0]).map(|(a, &b)| a * f32::from(b)).sum::<f32>()
                    / norm(&mut exact.iter().copied());
            let mut direction = Direction::default();
            assert!(direction.set(&terms));
            let error = (direction.dot(&vectors[0]) - expected)
                / norm(&mut vectors[0].iter().map(|&b| b.into()));
            assert!(error.abs() < 0.02, "{length}: {error}");
        }
    }
}

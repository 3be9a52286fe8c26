//! Vector kernels, compiled for each instruction set and chosen at run time.
//!
//! Each sums in a fixed order and without fused multiply-add, so that every processor gives the
//! same bits.

use std::sync::LazyLock;

use pulp::{Arch, Simd, WithSimd};

pub(crate) static ARCH: LazyLock<Arch> = LazyLock::new(Arch::new);

/// Enough independent sums to hide the latency of an addition.
const LANES: usize = 32;

struct Dot<'a, T>(&'a [f32], &'a [T]);

impl<T: Copy + Into<f32>> WithSimd for Dot<'_, T> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> f32 {
        let (a, a_rest) = self.0.as_chunks::<LANES>();
        let (b, b_rest) = self.1.as_chunks::<LANES>();
        let mut sums = [0.0; LANES];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                sums[lane] += a[lane] * b[lane].into();
            }
        }
        let eight: [f32; 8] =
            std::array::from_fn(|i| (sums[i] + sums[i + 8]) + (sums[i + 16] + sums[i + 24]));
        let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, &b)| a * b.into()).sum();
        eight.iter().sum::<f32>() + rest
    }
}

struct AddScaled<'a, T>(&'a mut [f32], f32, &'a [T]);

impl<T: Copy + Into<f32>> WithSimd for AddScaled<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        for (sum, &value) in self.0.iter_mut().zip(self.2) {
            *sum += self.1 * value.into();
        }
    }
}

/// The dot product of two equally long vectors.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    ARCH.dispatch(Dot(a, b))
}

/// [`dot`] with a quantised vector.
pub fn dot_i8(a: &[f32], b: &[i8]) -> f32 {
    ARCH.dispatch(Dot(a, b))
}

/// `sum += scale · values`.
pub fn add_scaled(sum: &mut [f32], scale: f32, values: &[f32]) {
    ARCH.dispatch(AddScaled(sum, scale, values));
}

/// [`add_scaled`] with a quantised vector.
pub fn add_scaled_i8(sum: &mut [f32], scale: f32, values: &[i8]) {
    ARCH.dispatch(AddScaled(sum, scale, values));
}

/// Scales a vector to unit length, unless it is zero, and returns the length it had.
pub fn normalise(values: &mut [f32]) -> f32 {
    let length = dot(values, values).sqrt();
    if length > 0.0 {
        let scale = length.recip();
        values.iter_mut().for_each(|value| *value *= scale);
    }
    length
}

/// Appends `values` as bytes, and returns the scale that restores them.
pub fn quantise(values: &[f32], out: &mut Vec<i8>) -> f32 {
    let largest = values.iter().fold(0.0f32, |most, value| most.max(value.abs()));
    let factor = if largest > 0.0 { 127.0 / largest } else { 0.0 };
    // A cast truncates, and is far cheaper than `round` without SSE4.
    out.extend(values.iter().map(|value| (value * factor + 0.5f32.copysign(*value)) as i8));
    largest / 127.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_match_scalar_arithmetic_at_every_length() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 0..100 {
            let mut draw = || (0..length).map(|_| rng.f32() - 0.5).collect::<Vec<_>>();
            let (a, b) = (draw(), draw());
            let exact: f64 = a.iter().zip(&b).map(|(a, b)| f64::from(a * b)).sum();
            assert!((f64::from(dot(&a, &b)) - exact).abs() < 1e-5);

            let mut bytes = Vec::new();
            let scale = quantise(&b, &mut bytes);
            assert!((f64::from(scale * dot_i8(&a, &bytes)) - exact).abs() < 0.02);

            let (mut plain, mut quantised) = (a.clone(), a.clone());
            add_scaled(&mut plain, 2.0, &b);
            add_scaled_i8(&mut quantised, 2.0 * scale, &bytes);
            for i in 0..length {
                assert_eq!(plain[i], a[i] + 2.0 * b[i]);
                assert!((quantised[i] - plain[i]).abs() <= 1.01 * scale);
            }
        }
    }
}

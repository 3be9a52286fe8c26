//! The gradient step of skip-gram with negative sampling, as three small matrix products.
//!
//! A window's words all meet the same few outputs, which therefore stay in registers. Unlike
//! [`crate::simd`], this fuses multiplications and additions, so the last bits vary by processor.

use std::array::from_fn;
use std::sync::LazyLock;

use pulp::{Simd, WithSimd};

use crate::simd::ARCH;

/// How many outputs a step takes: twice this is what AVX2's registers hold.
pub const OUTPUTS: usize = 6;
/// The logistic function is taken as 0 or 1 beyond this.
const BOUND: f32 = 8.0;
const STEPS: usize = 1024;

static LOGISTIC: LazyLock<[f32; STEPS]> = LazyLock::new(|| {
    from_fn(|at| match at {
        0 => 0.0,
        _ if at == STEPS - 1 => 1.0,
        _ => 1.0 / (1.0 + (BOUND - (at as f32 + 0.5) * 2.0 * BOUND / STEPS as f32).exp()),
    })
});

/// One step of logistic regression on the dot product of every input with every output.
pub struct Step<'a> {
    /// The length of a row, a multiple of [`crate::shared::LINE`].
    pub stride: usize,
    pub inputs: &'a mut [f32],
    /// [`OUTPUTS`] rows.
    pub outputs: &'a mut [f32],
    /// For each output, 1 or 0.
    pub labels: [f32; OUTPUTS],
    /// For each output, the learning rate.
    pub rates: [f32; OUTPUTS],
    /// A buffer.
    pub errors: &'a mut Vec<[f32; OUTPUTS]>,
}

impl Step<'_> {
    /// Moves inputs and outputs up the gradient of the log likelihood.
    pub fn run(self) {
        ARCH.dispatch(self);
    }
}

#[inline(always)]
fn products<S: Simd, const N: usize>(
    simd: S,
    inputs: &[S::f32s],
    outputs: &[S::f32s],
    width: usize,
    found: &mut Vec<[f32; OUTPUTS]>,
) {
    let inputs: [_; N] = from_fn(|i| &inputs[i * width..][..width]);
    let outputs: [_; OUTPUTS] = from_fn(|k| &outputs[k * width..][..width]);
    let mut sums = [[simd.splat_f32s(0.0); OUTPUTS]; N];
    for at in 0..width {
        for k in 0..OUTPUTS {
            for i in 0..N {
                sums[i][k] = simd.mul_add_e_f32s(inputs[i][at], outputs[k][at], sums[i][k]);
            }
        }
    }
    for sums in sums {
        let mut row = [0.0; OUTPUTS];
        for k in 0..OUTPUTS {
            row[k] = simd.reduce_sum_f32s(sums[k]);
        }
        found.push(row);
    }
}

impl WithSimd for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { stride, inputs, outputs, labels, rates, errors } = self;
        let (inputs, outputs) = (S::as_mut_simd_f32s(inputs).0, S::as_mut_simd_f32s(outputs).0);
        let width = stride / S::F32_LANES;
        errors.clear();
        for rows in inputs.chunks(2 * width) {
            if rows.len() == width {
                products::<S, 1>(simd, rows, outputs, width, errors);
            } else {
                products::<S, 2>(simd, rows, outputs, width, errors);
            }
        }
        let logistic = &*LOGISTIC;
        for row in errors.iter_mut() {
            for k in 0..OUTPUTS {
                let at = ((row[k] + BOUND) * (STEPS as f32 / (2.0 * BOUND))) as i32;
                row[k] = rates[k] * (labels[k] - logistic[at.clamp(0, STEPS as i32 - 1) as usize]);
            }
        }
        for at in 0..width {
            let old: [_; OUTPUTS] = from_fn(|k| outputs[k * width + at]);
            let mut new = old;
            for (i, errors) in errors.iter().enumerate() {
                let input = &mut inputs[i * width + at];
                let (before, mut after) = (*input, *input);
                for k in 0..OUTPUTS {
                    let error = simd.splat_f32s(errors[k]);
                    new[k] = simd.mul_add_e_f32s(error, before, new[k]);
                    after = simd.mul_add_e_f32s(error, old[k], after);
                }
                *input = after;
            }
            for k in 0..OUTPUTS {
                outputs[k * width + at] = new[k];
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_follows_the_gradient_as_scalar_arithmetic_gives_it() {
        let mut rng = fastrand::Rng::with_seed(7);
        for (rows, stride) in [(0, 16), (1, 16), (2, 48), (7, 208)] {
            let mut draw = |n| Vec::from_iter((0..n * stride).map(|_| 2.0 * rng.f32() - 1.0));
            let (inputs, outputs) = (draw(rows), draw(OUTPUTS));
            let (labels, rates) = ([1.0, 0.0, 0.0, 0.0, 1.0, 0.0], [0.1, 0.1, 0.2, 0.0, 0.1, 0.1]);
            let mut expected = (inputs.clone(), outputs.clone());
            for (i, input) in inputs.chunks(stride).enumerate() {
                for (k, output) in outputs.chunks(stride).enumerate() {
                    let score: f32 = input.iter().zip(output).map(|(a, b)| a * b).sum();
                    let error = rates[k] * (labels[k] - 1.0 / (1.0 + (-score).exp()));
                    for at in 0..stride {
                        expected.0[i * stride + at] += error * output[at];
                        expected.1[k * stride + at] += error * input[at];
                    }
                }
            }
            let (mut inputs, mut outputs, errors) = (inputs, outputs, &mut Vec::new());
            Step { stride, inputs: &mut inputs, outputs: &mut outputs, labels, rates, errors }
                .run();
            let pairs = inputs.iter().zip(&expected.0).chain(outputs.iter().zip(&expected.1));
            pairs.for_each(|(found, expected)| assert!((found - expected).abs() < 2e-3));
        }
    }
}

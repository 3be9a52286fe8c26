//! The gradient step of skip-gram with negative sampling, as three small matrix products.
//!
//! A window's words all meet the same few outputs, which therefore stay in registers. Unlike
//! [`crate::simd`], this fuses multiplications and additions, so the last bits vary by processor.

use std::array::from_fn;
use std::sync::LazyLock;

use pulp::bytemuck::cast_slice_mut;

use crate::lanes::{Kernel, Lanes};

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
        self.dispatch();
    }
}

/// The dot products of `N` inputs with the outputs.
#[inline(always)]
fn products<L: Lanes, const N: usize>(
    lanes: L,
    inputs: [&[L::V]; N],
    outputs: [&[L::V]; OUTPUTS],
    found: &mut [[f32; OUTPUTS]],
) {
    let mut sums = [[lanes.splat(0.0); OUTPUTS]; N];
    for at in 0..outputs[0].len() {
        for k in 0..OUTPUTS {
            for i in 0..N {
                sums[i][k] = lanes.mul_add(inputs[i][at], outputs[k][at], sums[i][k]);
            }
        }
    }
    for i in 0..N {
        for k in 0..OUTPUTS {
            found[i][k] = lanes.sum(sums[i][k]);
        }
    }
}

impl Kernel for Step<'_> {
    #[inline(always)]
    fn with<L: Lanes>(self, lanes: L) {
        let Self { stride, inputs, outputs, labels, rates, errors } = self;
        let (count, width, logistic) = (inputs.len() / stride, stride / L::N, &*LOGISTIC);
        let (inputs, outputs) =
            (cast_slice_mut::<_, L::V>(inputs), cast_slice_mut::<_, L::V>(outputs));
        if errors.len() < count {
            errors.resize(count, [0.0; OUTPUTS]);
        }
        let errors = &mut errors[..count];
        let mut rows = [&outputs[..width]; OUTPUTS];
        for k in 1..OUTPUTS {
            rows[k] = &outputs[k * width..][..width];
        }
        for pair in 0..count / 2 {
            let (first, second) = inputs[2 * pair * width..].split_at(width);
            products(lanes, [first, &second[..width]], rows, &mut errors[2 * pair..]);
        }
        if count % 2 == 1 {
            let last = &inputs[(count - 1) * width..][..width];
            products(lanes, [last], rows, &mut errors[count - 1..]);
        }
        for row in &mut *errors {
            for k in 0..OUTPUTS {
                let at = ((row[k] + BOUND) * (STEPS as f32 / (2.0 * BOUND))) as i32;
                row[k] = rates[k] * (labels[k] - logistic[at.clamp(0, STEPS as i32 - 1) as usize]);
            }
        }
        for at in 0..width {
            let mut old = [lanes.splat(0.0); OUTPUTS];
            for k in 0..OUTPUTS {
                old[k] = outputs[k * width + at];
            }
            let mut new = old;
            for i in 0..count {
                let input = &mut inputs[i * width + at];
                let (before, mut after) = (*input, *input);
                for k in 0..OUTPUTS {
                    let error = lanes.splat(errors[i][k]);
                    new[k] = lanes.mul_add(error, before, new[k]);
                    after = lanes.mul_add(error, old[k], after);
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
            for portable in [false, true] {
                let (mut moved, errors) = ((inputs.clone(), outputs.clone()), &mut Vec::new());
                let step = Step {
                    stride,
                    inputs: &mut moved.0,
                    outputs: &mut moved.1,
                    labels,
                    rates,
                    errors,
                };
                if portable {
                    crate::simd::ARCH.dispatch(crate::lanes::Portable(step))
                } else {
                    step.run()
                }
                let pairs = moved.0.iter().zip(&expected.0).chain(moved.1.iter().zip(&expected.1));
                pairs.for_each(|(found, expected)| assert!((found - expected).abs() < 2e-3));
            }
        }
    }
}

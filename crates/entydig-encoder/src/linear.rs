//! A dense layer in 8-bit arithmetic.
//!
//! A few of a transformer's activations are tens of times larger than the rest, and would leave
//! those only a few of the 256 steps. So each row is clipped, and what was clipped off is
//! multiplied separately, in floating point.

use crate::kernels::{LANES, fold_lanes, larger, reduce, round_to_byte, smaller, vectorised};
use crate::product::{Packed, largest_byte};
use crate::{Checkpoint, Result};

/// About this many values are clipped in each row.
const OUTLIERS: usize = 4;
/// Weights are transposed in tiles of this many rows.
const TILE: usize = 16;

/// Rows of activations, each as `step · (byte − zero)` plus its outliers.
#[derive(Default)]
pub(crate) struct Quantised {
    bytes: Vec<u8>,
    steps: Vec<f32>,
    zeros: Vec<u8>,
    /// Columns with what was clipped off them, and where each row's end.
    outliers: Vec<(usize, f32)>,
    ends: Vec<usize>,
}

impl Quantised {
    pub fn set(&mut self, values: &[f32], width: usize) {
        let top = f32::from(largest_byte());
        self.bytes.resize(values.len(), 0);
        self.steps.clear();
        self.zeros.clear();
        self.outliers.clear();
        self.ends.clear();
        vectorised(
            #[inline(always)]
            || {
                for (row, bytes) in values.chunks(width).zip(self.bytes.chunks_mut(width)) {
                    let (highs, lows) = (fold_lanes(row, larger), fold_lanes(row, smaller));
                    // The bits of numbers that are not negative sort as the numbers do.
                    let (mut peaks, mut order) = ([0.0; LANES], [0; LANES]);
                    for lane in 0..LANES {
                        peaks[lane] = larger(highs[lane], -lows[lane]).abs();
                        order[lane] = peaks[lane].to_bits();
                    }
                    let limit = f32::from_bits(*order.select_nth_unstable(LANES - 1 - OUTLIERS).1);
                    let high = smaller(reduce(highs, larger), limit);
                    let low = larger(reduce(lows, smaller), -limit);
                    // One step is spare, as the zero point is rounded.
                    let step = larger((high - low) / (top - 1.0), 1e-30);
                    let (scale, zero) = (step.recip(), (-low / step).ceil());
                    for (byte, &value) in bytes.iter_mut().zip(row) {
                        *byte = round_to_byte(smaller(larger(value, low), high) * scale + zero);
                    }
                    for lane in (0..LANES).filter(|&lane| peaks[lane] > limit) {
                        for column in (lane..width).step_by(LANES) {
                            if row[column].abs() > limit {
                                self.outliers
                                    .push((column, row[column] - limit.copysign(row[column])));
                            }
                        }
                    }
                    self.steps.push(step);
                    self.zeros.push(zero as u8);
                    self.ends.push(self.outliers.len());
                }
            },
        );
    }
}

pub(crate) struct Linear {
    packed: Packed,
    /// The same weights with a row for each input, for the outliers.
    by_input: Vec<i8>,
    /// By output.
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn read(
        checkpoint: &Checkpoint,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        let weights = checkpoint.tensor(&format!("{name}.weight"), &[outputs, inputs])?;
        let bias = checkpoint.vector(&format!("{name}.bias"), outputs)?;
        let (mut by_input, mut scales) = (vec![0; inputs * outputs], Vec::new());
        let (mut row, mut tile) = (vec![0.0; inputs], vec![0i8; TILE * inputs]);
        for first in (0..outputs).step_by(TILE) {
            let count = TILE.min(outputs - first);
            for (output, bytes) in (first..first + count).zip(tile.chunks_mut(inputs)) {
                checkpoint.read_row(weights, output, &mut row);
                scales.push(quantise_weights(&row, bytes));
            }
            for (input, target) in by_input.chunks_mut(outputs).enumerate() {
                for (at, byte) in target[first..first + count].iter_mut().enumerate() {
                    *byte = tile[at * inputs + input];
                }
            }
        }
        Ok(Self { packed: Packed::new(&by_input, outputs), by_input, scales, bias })
    }

    /// Replaces `out` by the layer's output for each row. `sums` is working space.
    pub fn apply(&self, input: &Quantised, sums: &mut Vec<i32>, out: &mut Vec<f32>) {
        let (rows, outputs) = (input.steps.len(), self.bias.len());
        // Growing clears memory, so this buffer never shrinks.
        sums.resize(sums.len().max(rows * outputs), 0);
        out.resize(rows * outputs, 0.0);
        let sums = &mut sums[..rows * outputs];
        self.packed.multiply(&input.bytes, &input.zeros, sums);
        vectorised(
            #[inline(always)]
            || {
                let mut start = 0;
                for (row, out) in out.chunks_mut(outputs).enumerate() {
                    let (step, end) = (input.steps[row], input.ends[row]);
                    for (out, &sum) in out.iter_mut().zip(&sums[row * outputs..]) {
                        *out = sum as f32 * step;
                    }
                    for &(column, excess) in &input.outliers[start..end] {
                        for (out, &weight) in out.iter_mut().zip(&self.by_input[column * outputs..])
                        {
                            *out += excess * f32::from(weight);
                        }
                    }
                    for ((out, scale), bias) in out.iter_mut().zip(&self.scales).zip(&self.bias) {
                        *out = *out * scale + bias;
                    }
                    start = end;
                }
            },
        );
    }
}

/// Fills `bytes`, and returns the scale that restores the weights.
fn quantise_weights(weights: &[f32], bytes: &mut [i8]) -> f32 {
    vectorised(
        #[inline(always)]
        || {
            let peaks = fold_lanes(weights, |peak, weight| larger(peak, weight.abs()));
            let scale = larger(reduce(peaks, larger), 1e-30) / 127.0;
            let factor = scale.recip();
            for (byte, weight) in bytes.iter_mut().zip(weights) {
                *byte = round_to_byte(weight * factor) as i8;
            }
            scale
        },
    )
}

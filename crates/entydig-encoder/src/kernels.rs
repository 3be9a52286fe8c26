//! Loops over one row, written for the compiler to vectorise. Call them inside [`vectorised`].

use std::f32::consts::{LN_2, LOG2_E};

use rten_simd::{Isa, SimdOp};

/// Enough independent sums to hide the latency of an addition.
pub const LANES: usize = 32;

/// Runs `work`, compiled for the best instruction set that the processor has. The closure must be
/// `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Work<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            self.0()
        }
    }

    Work(work).dispatch()
}

/// Unlike `f32::max`, this is one instruction.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Folds every `LANES`-th value together.
#[inline(always)]
pub fn fold_lanes(values: &[f32], step: impl Fn(f32, f32) -> f32) -> [f32; LANES] {
    let (mut lanes, (chunks, rest)) = ([0.0; LANES], values.as_chunks::<LANES>());
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = step(lanes[lane], chunk[lane]);
        }
    }
    if !rest.is_empty() {
        // On a copy, so that the loop above can keep its lanes in registers.
        let mut last = lanes;
        last.iter_mut().zip(rest).for_each(|(lane, &value)| *lane = step(*lane, value));
        return last;
    }
    lanes
}

/// Folds the lanes into one, half by half.
#[inline(always)]
pub fn reduce(lanes: [f32; LANES], step: impl Fn(f32, f32) -> f32) -> f32 {
    // If it sees the lanes taken apart, the compiler keeps them apart in the caller's loop too.
    let mut lanes = std::hint::black_box(lanes);
    for half in [LANES / 2, LANES / 4] {
        for lane in 0..half {
            lanes[lane] = step(lanes[lane], lanes[lane + half]);
        }
    }
    let [a, b, c, d, e, f, g, h, ..] = lanes;
    step(step(step(a, e), step(c, g)), step(step(b, f), step(d, h)))
}

/// Adding this leaves a small number's nearest integer in the lowest bits.
const ROUNDER: f32 = 12_582_912.0;

/// The lowest byte of the nearest integer. A cast would saturate, and be several times slower.
#[inline(always)]
pub fn round_to_byte(value: f32) -> u8 {
    (value + ROUNDER).to_bits() as u8
}

#[inline(always)]
pub fn add(sum: &mut [f32], values: &[f32]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += value;
    }
}

/// `e^x` for `x ≤ 0`, to about five digits. It stops falling well short of the subnormal numbers,
/// which are slow.
#[inline(always)]
fn exp(x: f32) -> f32 {
    let x = larger(x, -40.0);
    let shifted = x * LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Turns scores into probabilities. There must be a multiple of [`LANES`].
#[inline(always)]
pub fn softmax(scores: &mut [f32]) {
    let mut lanes = [f32::MIN; LANES];
    for chunk in scores.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            lanes[lane] = larger(lanes[lane], chunk[lane]);
        }
    }
    let best = reduce(lanes, larger);
    for score in scores.iter_mut() {
        *score = exp(*score - best);
    }
    let scale = reduce(fold_lanes(scores, |sum, x| sum + x), |a, b| a + b).recip();
    for score in scores {
        *score *= scale;
    }
}

/// Replaces each `x` by `x · Φ(x)`, with Abramowitz and Stegun's formula 26.2.17 for the tail.
#[inline(always)]
pub fn gelu(values: &mut [f32]) {
    for value in values {
        let size = value.abs();
        let t = (1.0 + 0.231_641_9 * size).recip();
        let series = 0.319_381_53
            + t * (-0.356_563_78 + t * (1.781_477_9 + t * (-1.821_256 + t * 1.330_274_5)));
        let tail = 0.398_942_3 * exp(-0.5 * size * size) * t * series;
        *value = larger(*value, 0.0) - size * tail;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_gelu_match_slow_arithmetic() {
        for x in (0..4000).map(|step| step as f32 / -100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
        let density = |x: f64| (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt();
        let mut below = 0.0;
        for x in (-9000..9000).map(|step| f64::from(step) / 1000.0) {
            below += density(x - 0.0005) / 1000.0;
            let mut value = [x as f32];
            gelu(&mut value);
            assert!((f64::from(value[0]) - x * below).abs() < 1e-5, "{x}");
        }
    }
}

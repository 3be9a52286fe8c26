//! Arithmetic on a block of classes at once, a class in each SIMD lane.
//!
//! Nothing here fuses or reorders operations, so every processor gives the same bits.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Mul, Sub};

pub const LANES: usize = 16;

/// Runs `work` compiled for the best instruction set. All that it calls must be inlined.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// A cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn all(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn each(value: impl FnMut(usize) -> f32) -> Self {
        Self(from_fn(value))
    }

    #[inline(always)]
    pub fn map(mut self, change: impl Fn(f32) -> f32) -> Self {
        for value in &mut self.0 {
            *value = change(*value);
        }
        self
    }

    /// The logistic function and its derivative.
    #[inline(always)]
    pub fn sigmoid(self) -> (Self, Self) {
        let odds_against = self.map(
            #[inline(always)]
            |z| exp(-z),
        );
        let p = odds_against.map(|odds| (1.0 + odds).recip());
        (p, odds_against * p * p)
    }
}

macro_rules! operator {
    ($trait:ident, $name:ident, $sign:tt) => {
        impl $trait for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $name(mut self, other: Self) -> Self {
                for lane in 0..LANES {
                    self.0[lane] $sign other.0[lane];
                }
                self
            }
        }
    };
}

operator!(Add, add, +=);
operator!(Sub, sub, -=);
operator!(Mul, mul, *=);

impl Mul<f32> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * Self::all(factor)
    }
}

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// `eˣ` for `x` clamped to ±40, in operations that vectorise.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let x = x.clamp(-40.0, 40.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let r = x - (shifted - ROUND) * std::f32::consts::LN_2;
    let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    let power = f32::from_bits(shifted.to_bits().wrapping_add(127) << 23);
    power * (1.0 + r * (1.0 + r * (0.5 + r * tail)))
}

pub fn normalised_sigmoids(scores: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for score in scores.iter_mut() {
                *score = (1.0 + exp(-*score)).recip();
            }
            let scale = scores.iter().sum::<f32>().recip();
            scores.iter_mut().for_each(|score| *score *= scale);
        },
    );
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_matches_the_standard_library() {
        for x in (-4000..=4000).map(|step| step as f32 / 100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 5e-6, "{x}");
        }
    }
}

//! Dense linear algebra and SIMD kernels for entydig.
//!
//! The generic code behind these few functions is slow to compile, so it is instantiated here
//! once rather than in the engine. Matrices are row-major slices.
//!
//! ```
//! let (rows, vector) = ([1.0, 2.0, 3.0, 4.0], [1.0, 10.0]);
//! assert_eq!(entydig_math::dense::row_products(&rows, &vector, 2), [21.0, 43.0]);
//! ```

// Kernels loop over indices: an iterator adapter that fails to be inlined empties the registers.
#![allow(clippy::needless_range_loop, clippy::manual_memcpy)]

pub mod dense;
mod lanes;
pub mod logistic;
pub mod packed;
pub mod quantised;
pub mod shared;
pub mod simd;

/// Turns log scores into probabilities, in place. If no score is finite, all are equally likely.
pub fn softmax(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    for score in scores.iter_mut() {
        *score = if best.is_finite() { (*score - best).exp() } else { 1.0 };
    }
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

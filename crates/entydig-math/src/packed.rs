//! Kernels for bytes that are used where they lie in a file, at any alignment. Like those in
//! [`crate::simd`], they give the same bits on every processor.

use pulp::bytemuck::{Pod, cast_slice_mut};
use pulp::{Simd, WithSimd};

use crate::lanes::{Kernel, Lanes, Portable};
use crate::simd::ARCH;

/// An `f32` in the processor's byte order, which is how word2vec writes it.
pub type Packed = [u8; 4];

/// Asks for `items` to be brought into the cache.
#[inline]
pub fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(items)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(items.as_ptr().cast::<i8>().wrapping_add(offset)) };
    }
    let _ = items;
}

/// A register's worth of numbers from `row[at..]`.
#[inline(always)]
fn load<V: Pod>(row: &[Packed], at: usize) -> V {
    let part = &row[at..at + size_of::<V>() / 4];
    // SAFETY: `part` is as long as a `V`, and any bytes are a `V`.
    unsafe { part.as_ptr().cast::<V>().read_unaligned() }
}

struct WeightedSum<'a>(&'a [(f32, &'a [Packed])], &'a mut [f32]);

impl WeightedSum<'_> {
    /// Sums blocks of `N` registers from `at` on, and returns where the last one ends.
    #[inline(always)]
    fn blocks<L: Lanes, const N: usize>(&mut self, lanes: L, mut at: usize) -> usize {
        while at + N * L::N <= self.1.len() {
            let mut sums = [lanes.splat(0.0); N];
            for &(weight, row) in self.0 {
                let (weight, row) = (lanes.splat(weight), &row[at..][..N * L::N]);
                for n in 0..N {
                    sums[n] = lanes.mul_then_add(weight, load(row, n * L::N), sums[n]);
                }
            }
            let out = cast_slice_mut(&mut self.1[at..][..N * L::N]);
            for n in 0..N {
                out[n] = sums[n];
            }
            at += N * L::N;
        }
        at
    }
}

impl Kernel for WeightedSum<'_> {
    #[inline(always)]
    fn with<L: Lanes>(mut self, lanes: L) {
        let mut at = self.blocks::<L, 8>(lanes, 0);
        at = self.blocks::<L, 4>(lanes, at);
        if at < self.1.len() && self.1.len() >= L::N {
            at = self.blocks::<L, 1>(lanes, at);
            // The last register may overlap the one before: it gives the same numbers again.
            at = self.blocks::<L, 1>(lanes, at.min(self.1.len() - L::N));
        }
        self.blocks::<_, 1>(Portable(pulp::Scalar), at);
    }
}

/// Sets `out` to the weighted sum of rows that are as long as it.
pub fn weighted_sum(rows: &[(f32, &[Packed])], out: &mut [f32]) {
    WeightedSum(rows, out).dispatch();
}

struct Dot<'a>(&'a [f32], &'a [Packed], &'a mut f32);

impl Kernel for Dot<'_> {
    #[inline(always)]
    fn with<L: Lanes>(self, lanes: L) {
        // Always 32 sums, in as many registers as that takes.
        let Self(a, b, out) = self;
        let (packed, whole) = (pulp::bytemuck::cast_slice(a), a.len() / 32 * 32);
        let (mut sums, mut spread) = ([lanes.splat(0.0); 32], [0.0f32; 32]);
        for block in 0..a.len() / 32 {
            let (a, b) = (&packed[32 * block..][..32], &b[32 * block..][..32]);
            for n in 0..32 / L::N {
                sums[n] = lanes.mul_then_add(load(a, n * L::N), load(b, n * L::N), sums[n]);
            }
        }
        let registers = cast_slice_mut(&mut spread);
        for n in 0..32 / L::N {
            registers[n] = sums[n];
        }
        for half in [16, 8, 4, 2, 1] {
            for n in 0..half {
                spread[n] += spread[n + half];
            }
        }
        let mut rest = 0.0;
        for at in whole..a.len() {
            rest += a[at] * f32::from_ne_bytes(b[at]);
        }
        *out = spread[0] + rest;
    }
}

/// The dot product of two equally long vectors.
pub fn dot_packed(a: &[f32], b: &[Packed]) -> f32 {
    let mut product = 0.0;
    Dot(a, b, &mut product).dispatch();
    product
}

struct FindBytes<'a>(&'a [u8], [u8; 4]);

impl WithSimd for FindBytes<'_> {
    type Output = Vec<u32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Vec<u32> {
        let (Self(bytes, [a, b, c, d]), mut found) = (self, Vec::new());
        let is_wanted = |byte: u8| (byte == a) | (byte == b) | (byte == c) | (byte == d);
        let (blocks, rest) = bytes.as_chunks::<64>();
        found.reserve(bytes.len() / 4);
        for (number, block) in blocks.iter().enumerate() {
            let start = 64 * number as u32;
            let mut flags = [0u8; 64];
            for at in 0..64 {
                flags[at] = u8::from(is_wanted(block[at]));
            }
            // The product gathers the low bit of each byte in its top byte.
            let mut mask = 0;
            for (at, eight) in pulp::bytemuck::cast::<_, [u64; 8]>(flags).iter().enumerate() {
                mask |= u64::from_le(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * at);
            }
            // Sixteen at a time, needed or not, since a loop of varying length is mispredicted.
            let length = found.len() + mask.count_ones() as usize;
            while mask != 0 {
                let mut places = [0; 16];
                for place in &mut places {
                    *place = start + mask.trailing_zeros();
                    mask &= mask.wrapping_sub(1);
                }
                found.extend_from_slice(&places);
            }
            found.truncate(length);
        }
        let places = (bytes.len() - rest.len()..bytes.len()).filter(|&at| is_wanted(bytes[at]));
        found.extend(places.map(|at| at as u32));
        found
    }
}

/// Where any of four bytes occur, in under 4 GiB. Unlike `memchr`, this is for dense matches.
pub fn find_bytes(bytes: &[u8], wanted: [u8; 4]) -> Vec<u32> {
    ARCH.dispatch(FindBytes(bytes, wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_match_scalar_code_at_every_length() {
        let mut rng = fastrand::Rng::with_seed(9);
        for length in 0..210 {
            let mut draw = || Vec::from_iter((0..length).map(|_| rng.f32() - 0.5));
            let (a, b, mut sum) = (draw(), draw(), draw());
            let [packed_a, packed_b] =
                [&a, &b].map(|row| Vec::from_iter(row.iter().map(|x| x.to_le_bytes())));
            weighted_sum(&[(2.0, &packed_a), (0.3, &packed_b)], &mut sum);
            assert_eq!(sum, Vec::from_iter(a.iter().zip(&b).map(|(a, b)| 2.0 * a + 0.3 * b)));
            let (product, mut portable) = (dot_packed(&a, &packed_b), (draw(), 0.0));
            assert!((product - a.iter().zip(&b).map(|(a, b)| a * b).sum::<f32>()).abs() < 1e-5);
            ARCH.dispatch(Portable(WeightedSum(
                &[(2.0, &packed_a), (0.3, &packed_b)],
                &mut portable.0,
            )));
            ARCH.dispatch(Portable(Dot(&a, &packed_b, &mut portable.1)));
            assert_eq!(portable, (sum, product));

            let bytes = Vec::from_iter((0..length).map(|_| rng.u8(..4 + length as u8 % 9)));
            let expected = (0..length as u32).filter(|&at| bytes[at as usize] < 4);
            assert_eq!(find_bytes(&bytes, [0, 1, 2, 3]), Vec::from_iter(expected));
        }
    }
}

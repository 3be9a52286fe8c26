//! Kernels for bytes that are used where they lie in a file, at any alignment. Like those in
//! [`crate::simd`], they give the same bits on every processor.

use pulp::bytemuck::{cast, pod_read_unaligned};
use pulp::{Simd, WithSimd};

use crate::simd::ARCH;

/// A little-endian `f32`.
pub type Packed = [u8; 4];

/// How many independent sums a dot product has.
const LANES: usize = 32;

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

struct WeightedSum<'a>(&'a [(f32, &'a [Packed])], &'a mut [f32]);

impl WeightedSum<'_> {
    /// Sums blocks of `N` registers from `at` on, and returns where the last one ends.
    #[inline(always)]
    fn blocks<S: Simd, const N: usize>(&mut self, simd: S, mut at: usize) -> usize {
        let lanes = S::F32_LANES;
        while cfg!(target_endian = "little") && at + N * lanes <= self.1.len() {
            let mut sums = [simd.splat_f32s(0.0); N];
            for (weight, row) in self.0 {
                let (weight, row) = (simd.splat_f32s(*weight), &row[at..at + N * lanes]);
                for (n, sum) in sums.iter_mut().enumerate() {
                    let values = pod_read_unaligned(row[n * lanes..][..lanes].as_flattened());
                    *sum = simd.add_f32s(*sum, simd.mul_f32s(weight, values));
                }
            }
            S::as_mut_simd_f32s(&mut self.1[at..at + N * lanes]).0.copy_from_slice(&sums);
            at += N * lanes;
        }
        at
    }
}

impl WithSimd for WeightedSum<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let at = self.blocks::<S, 8>(simd, 0);
        for at in self.blocks::<S, 1>(simd, at)..self.1.len() {
            self.1[at] = self
                .0
                .iter()
                .fold(0.0, |sum, (weight, row)| sum + weight * f32::from_le_bytes(row[at]));
        }
    }
}

/// Sets `out` to the weighted sum of rows that are as long as it.
pub fn weighted_sum(rows: &[(f32, &[Packed])], out: &mut [f32]) {
    ARCH.dispatch(WeightedSum(rows, out));
}

struct Dot<'a>(&'a [f32], &'a [Packed]);

impl WithSimd for Dot<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> f32 {
        let ((a, a_rest), (b, b_rest)) = (self.0.as_chunks::<LANES>(), self.1.as_chunks::<LANES>());
        let mut sums = [0.0; LANES];
        for (a, &b) in a.iter().zip(b) {
            for (lane, bits) in cast::<_, [u32; LANES]>(b).into_iter().enumerate() {
                sums[lane] += a[lane] * f32::from_bits(u32::from_le(bits));
            }
        }
        let eight: [f32; 8] =
            std::array::from_fn(|i| (sums[i] + sums[i + 8]) + (sums[i + 16] + sums[i + 24]));
        let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, &b)| a * f32::from_le_bytes(b)).sum();
        eight.iter().sum::<f32>() + rest
    }
}

/// The dot product of two equally long vectors.
pub fn dot_packed(a: &[f32], b: &[Packed]) -> f32 {
    ARCH.dispatch(Dot(a, b))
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
        for (block, start) in blocks.iter().zip((0..).step_by(64)) {
            let mut flags = [0; 64];
            for at in 0..64 {
                flags[at] = u8::from(is_wanted(block[at]));
            }
            // The product gathers the low bit of each byte in its top byte.
            let mut mask = 0;
            for (at, &eight) in flags.as_chunks().0.iter().enumerate() {
                mask |=
                    u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * at);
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
            assert_eq!(dot_packed(&a, &packed_b), crate::simd::dot(&a, &b));

            let bytes = Vec::from_iter((0..length).map(|_| rng.u8(..4 + length as u8 % 9)));
            let expected = (0..length as u32).filter(|&at| bytes[at as usize] < 4);
            assert_eq!(find_bytes(&bytes, [0, 1, 2, 3]), Vec::from_iter(expected));
        }
    }
}

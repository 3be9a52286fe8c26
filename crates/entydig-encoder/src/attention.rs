//! Self-attention within one window.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

use crate::kernels::{LANES, softmax};

/// Replaces each query by the values that it attends to. All three have a row for each piece.
pub struct Attention<'a> {
    pub queries: &'a mut [f32],
    pub keys: &'a [f32],
    pub values: &'a [f32],
    pub width: usize,
    pub heads: usize,
}

impl SimdOp for Attention<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { queries, keys, values, width, heads } = self;
        let (length, size) = (keys.len() / width, width / heads);
        let (padded, scale) = (length.next_multiple_of(LANES), (size as f32).sqrt().recip());
        // One head's keys and values, copied to lie close together.
        let (mut columns, mut rows) = (vec![0.0; size * padded], vec![0.0; length * size]);
        let mut scores = vec![0.0; queries.len() / width * padded];
        for head in (0..width).step_by(size) {
            for (at, row) in rows.chunks_exact_mut(size).enumerate() {
                row.copy_from_slice(&values[at * width + head..][..size]);
                let key = &keys[at * width + head..][..size];
                for (column, value) in columns.chunks_exact_mut(padded).zip(key) {
                    column[at] = scale * value;
                }
            }
            // In three passes, so that the processor can overlap one query's work with the next's.
            for (query, scores) in queries.chunks(width).zip(scores.chunks_mut(padded)) {
                combine(isa, &query[head..head + size], &columns, scores);
            }
            for scores in scores.chunks_mut(padded) {
                scores[length..].fill(f32::MIN);
                softmax(scores);
            }
            for (query, scores) in queries.chunks_mut(width).zip(scores.chunks(padded)) {
                combine(isa, &scores[..length], &rows, &mut query[head..head + size]);
            }
        }
    }
}

/// `out = Σ weights[i] · rows[i]`, with rows as long as `out`.
#[inline(always)]
fn combine<I: Isa>(isa: I, weights: &[f32], rows: &[f32], out: &mut [f32]) {
    let done = combine_blocks::<I, 4>(isa, weights, rows, out, 0);
    let done = combine_blocks::<I, 2>(isa, weights, rows, out, done);
    for column in done..out.len() {
        out[column] = weights.iter().zip(rows.chunks(out.len())).map(|(w, r)| w * r[column]).sum();
    }
}

/// Fills as many blocks of `N` registers as fit after `start`, and returns where they end.
#[inline(always)]
fn combine_blocks<I: Isa, const N: usize>(
    isa: I,
    weights: &[f32],
    rows: &[f32],
    out: &mut [f32],
    mut start: usize,
) -> usize {
    let (ops, width) = (isa.f32(), out.len());
    while start + N * ops.len() <= width {
        let mut sums = [ops.zero(); N];
        for (row, &weight) in weights.iter().enumerate() {
            let (row, weight) = (&rows[row * width + start..][..N * ops.len()], ops.splat(weight));
            for (at, sum) in sums.iter_mut().enumerate() {
                *sum = ops.mul_add(weight, ops.load(&row[at * ops.len()..]), *sum);
            }
        }
        for sum in sums {
            ops.store(sum, &mut out[start..]);
            start += ops.len();
        }
    }
    start
}

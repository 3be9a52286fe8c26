//! The byte product on AVX-512 with VNNI. Unlike a general kernel, it reads the left side where it
//! lies, and keeps each sum in a register from first term to last.

use std::arch::x86_64::*;

/// A tile of 6 rows and 4 registers leaves enough of the 32 for the operands.
const ROWS: usize = 6;
const REGISTERS: usize = 4;
const COLUMNS: usize = 16 * REGISTERS;

/// Four rows of a panel, with each column's four bytes together.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Step([[i8; 4]; COLUMNS]);

/// A matrix in panels of [`COLUMNS`] columns. Having one proves that the processor has VNNI.
pub struct Panels {
    steps: Vec<Step>,
    /// The sum of each column.
    totals: Vec<i32>,
}

impl Panels {
    /// None if the processor or the shape does not suit.
    pub fn new(matrix: &[i8], columns: usize) -> Option<Self> {
        let suits = columns.is_multiple_of(COLUMNS) && matrix.len().is_multiple_of(4 * columns);
        let able = is_x86_feature_detected!("avx512vnni") && is_x86_feature_detected!("avx512bw");
        // SAFETY: the features were just detected.
        (suits && able).then(|| unsafe { Self::pack(matrix, columns) })
    }

    #[target_feature(enable = "avx512bw,avx512vnni")]
    fn pack(matrix: &[i8], columns: usize) -> Self {
        let (mut steps, mut totals) = (Vec::with_capacity(matrix.len() / 256), vec![0; columns]);
        for first in (0..columns).step_by(COLUMNS) {
            for four in matrix.chunks_exact(4 * columns) {
                let row = |row: usize| &four[row * columns + first..][..COLUMNS];
                let (a, b, c, d) = (row(0), row(1), row(2), row(3));
                let mut step = Step([[0; 4]; COLUMNS]);
                for (at, bytes) in step.0.iter_mut().enumerate() {
                    *bytes = [a[at], b[at], c[at], d[at]];
                }
                steps.push(step);
            }
        }
        for row in matrix.chunks_exact(columns) {
            for (total, &value) in totals.iter_mut().zip(row) {
                *total += i32::from(value);
            }
        }
        Self { steps, totals }
    }

    pub fn multiply(&self, left: &[u8], zeros: &[u8], sums: &mut [i32]) {
        let columns = self.totals.len();
        let steps = self.steps.len() * COLUMNS / columns;
        for (panel, first) in self.steps.chunks(steps).zip((0..).step_by(COLUMNS)) {
            let totals = &self.totals[first..];
            for (number, zeros) in zeros.chunks(ROWS).enumerate() {
                let left = &left[number * ROWS * 4 * steps..];
                let sums = &mut sums[number * ROWS * columns + first..];
                let tile = [tile::<1>, tile::<2>, tile::<3>, tile::<4>, tile::<5>, tile::<ROWS>];
                // The first tiles each fetch a part of the next panel, while they compute.
                let ahead = panel.as_ptr_range().end.cast::<i8>();
                let ahead = ahead.wrapping_add(number.min(7) * steps * size_of::<Step>() / 8);
                // SAFETY: `new` has detected the features.
                unsafe { tile[zeros.len() - 1](left, zeros, panel, totals, sums, columns, ahead) };
            }
        }
    }
}

/// Multiplies `N` rows by a panel, into rows that lie `stride` apart.
#[target_feature(enable = "avx512bw,avx512vnni")]
#[expect(clippy::needless_range_loop, reason = "plain indices keep the sums in registers")]
fn tile<const N: usize>(
    left: &[u8],
    zeros: &[u8],
    panel: &[Step],
    totals: &[i32],
    sums: &mut [i32],
    stride: usize,
    ahead: *const i8,
) {
    let depth = 4 * panel.len();
    assert!(left.len() >= N * depth && totals.len() >= COLUMNS);
    assert!(sums.len() >= (N - 1) * stride + COLUMNS);
    // SAFETY: the assertions bound every load and store, and a prefetch may point anywhere.
    unsafe {
        let mut tile = [[_mm512_setzero_si512(); REGISTERS]; N];
        for (at, step) in panel.iter().enumerate() {
            let right = (&raw const step.0).cast::<[__m512i; REGISTERS]>().read();
            _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(at * size_of::<Step>() / 8));
            for row in 0..N {
                let four = left.as_ptr().add(row * depth + 4 * at).cast::<i32>().read_unaligned();
                let four = _mm512_set1_epi32(four);
                for part in 0..REGISTERS {
                    tile[row][part] = _mm512_dpbusd_epi32(tile[row][part], four, right[part]);
                }
            }
        }
        for row in 0..N {
            let zero = _mm512_set1_epi32(zeros[row].into());
            for part in 0..REGISTERS {
                let total = _mm512_loadu_epi32(totals.as_ptr().add(16 * part));
                let sum = _mm512_sub_epi32(tile[row][part], _mm512_mullo_epi32(zero, total));
                _mm512_storeu_epi32(sums.as_mut_ptr().add(row * stride + 16 * part), sum);
            }
        }
    }
}

//! A matrix that threads update together, without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use pulp::bytemuck::cast;

use crate::packed::prefetch;

/// The numbers in a cache line.
pub const LINE: usize = 16;

#[repr(align(64))]
struct Line([AtomicU64; LINE / 2]);

/// Rows are copied in and out with relaxed atomics. Two threads that update a row at once may
/// lose one of the updates, which gradient descent can bear.
pub struct SharedRows {
    lines: Vec<Line>,
    width: usize,
    lines_per_row: usize,
}

impl SharedRows {
    /// `None` if there is not memory enough.
    pub fn new(rows: usize, width: usize, mut value: impl FnMut() -> f32) -> Option<Self> {
        let (mut lines, lines_per_row) = (Vec::new(), width.div_ceil(LINE));
        lines.try_reserve_exact(rows.checked_mul(lines_per_row)?).ok()?;
        lines.extend((0..rows * lines_per_row).map(|line| {
            let mut at = |at| if line % lines_per_row * LINE + at < width { value() } else { 0.0 };
            Line(std::array::from_fn(|pair| {
                cast::<_, u64>([at(2 * pair), at(2 * pair + 1)]).into()
            }))
        }));
        Some(Self { lines, width, lines_per_row })
    }

    /// The length of a row as it is copied: padded with zeros to whole cache lines.
    pub fn stride(&self) -> usize {
        self.lines_per_row * LINE
    }

    #[inline]
    fn row(&self, row: u32) -> &[Line] {
        &self.lines[row as usize * self.lines_per_row..][..self.lines_per_row]
    }

    #[inline]
    pub fn prefetch(&self, row: u32) {
        prefetch(self.row(row));
    }

    #[inline]
    pub fn load(&self, row: u32, out: &mut [f32]) {
        for (line, out) in self.row(row).iter().zip(out.as_chunks_mut::<LINE>().0) {
            for (cell, pair) in line.0.iter().zip(out.as_chunks_mut::<2>().0) {
                *pair = cast(cell.load(Relaxed));
            }
        }
    }

    #[inline]
    pub fn store(&self, row: u32, values: &[f32]) {
        for (line, values) in self.row(row).iter().zip(values.as_chunks::<LINE>().0) {
            for (cell, &pair) in line.0.iter().zip(values.as_chunks::<2>().0) {
                cell.store(cast(pair), Relaxed);
            }
        }
    }

    /// The rows, without their padding.
    pub fn into_vec(self) -> Vec<f32> {
        let rows = self.lines.len() / self.lines_per_row;
        let (mut values, mut row) =
            (Vec::with_capacity(rows * self.width), vec![0.0; self.stride()]);
        for number in 0..rows as u32 {
            self.load(number, &mut row);
            values.extend_from_slice(&row[..self.width]);
        }
        values
    }
}

/// One thread's copies of rows, aligned to cache lines.
#[derive(Default)]
pub struct LocalRows(Vec<f32>);

impl LocalRows {
    /// Room for `length` numbers, whose values are left over from earlier use.
    pub fn take(&mut self, length: usize) -> &mut [f32] {
        self.0.resize(self.0.len().max(length + LINE), 0.0);
        let start = self.0.as_ptr().align_offset(4 * LINE).min(LINE);
        &mut self.0[start..][..length]
    }
}

//! A matrix that threads update together, without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{MmapOptions, MmapRaw};
use pulp::bytemuck::{cast, cast_slice, cast_slice_mut};

use crate::packed::prefetch;

/// The numbers in a cache line.
pub const LINE: usize = 16;

/// Rows are copied in and out with relaxed atomics. Two threads that update a row at once may
/// lose one of the updates, which gradient descent can bear.
pub struct SharedRows {
    /// Pairs of numbers.
    map: MmapRaw,
    rows: usize,
    width: usize,
    stride: usize,
}

impl SharedRows {
    /// Rows of zeros; `None` if there is not memory enough.
    pub fn new(rows: usize, width: usize) -> Option<Self> {
        let stride = width.next_multiple_of(LINE);
        let map = MmapOptions::new().len(rows.checked_mul(4 * stride)?).map_anon().ok()?;
        // Rows are visited at random, and with small pages most visits would miss the TLB.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Some(Self { map: map.into(), rows, width, stride })
    }

    /// The length of a row as it is copied: padded with zeros to whole cache lines.
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline]
    fn row(&self, row: u32) -> &[AtomicU64] {
        // SAFETY: the map is our own, aligned to a page, and reached only through these atomics.
        let cells =
            unsafe { std::slice::from_raw_parts(self.map.as_ptr().cast(), self.map.len() / 8) };
        &cells[row as usize * self.stride / 2..][..self.stride / 2]
    }

    #[inline]
    pub fn prefetch(&self, row: u32) {
        prefetch(self.row(row));
    }

    pub fn load(&self, row: u32, out: &mut [f32]) {
        let cells = self.row(row);
        let out = &mut cast_slice_mut::<_, [u8; 8]>(out)[..cells.len()];
        for at in 0..cells.len() {
            out[at] = cells[at].load(Relaxed).to_ne_bytes();
        }
    }

    pub fn store(&self, row: u32, values: &[f32]) {
        let cells = self.row(row);
        let values = &cast_slice::<_, [u8; 8]>(values)[..cells.len()];
        for at in 0..cells.len() {
            cells[at].store(u64::from_ne_bytes(values[at]), Relaxed);
        }
    }

    /// Adds `new − old` to a row.
    pub fn add_change(&self, row: u32, new: &[f32], old: &[f32]) {
        let cells = self.row(row);
        let new = &cast_slice::<_, [f32; 2]>(new)[..cells.len()];
        let old = &cast_slice::<_, [f32; 2]>(old)[..cells.len()];
        for at in 0..cells.len() {
            let [a, b]: [f32; 2] = cast(cells[at].load(Relaxed));
            cells[at].store(
                cast([a + (new[at][0] - old[at][0]), b + (new[at][1] - old[at][1])]),
                Relaxed,
            );
        }
    }

    /// The rows, without their padding.
    pub fn into_vec(self) -> Vec<f32> {
        let rows = self.rows;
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

//! Products of byte matrices.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;

thread_local! {
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// The largest byte that the left side may have. Without VNNI, x86 adds pairs of products in 16
/// bits, which full bytes could overflow.
pub fn largest_byte() -> u8 {
    if GEMM.with(GemmExecutor::may_saturate) { 127 } else { 255 }
}

/// The right side of a product, laid out for this processor.
pub enum Packed {
    Portable(PackedBMatrix<i8>),
    #[cfg(target_arch = "x86_64")]
    Vnni(crate::vnni::Panels),
}

impl Packed {
    pub fn new(matrix: &[i8], columns: usize) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(panels) = crate::vnni::Panels::new(matrix, columns) {
            return Self::Vnni(panels);
        }
        Self::portable(matrix, columns)
    }

    fn portable(matrix: &[i8], columns: usize) -> Self {
        let matrix = NdTensorView::from_data([matrix.len() / columns, columns], matrix);
        Self::Portable(GEMM.with(|gemm| gemm.prepack_b(matrix)))
    }

    /// `sums = (left − zeros) · self`, where each row of `left` has its own zero.
    pub fn multiply(&self, left: &[u8], zeros: &[u8], sums: &mut [i32]) {
        match self {
            Self::Portable(right) => {
                let left = NdTensorView::from_data([zeros.len(), right.rows()], left);
                let (a, b) = (GemmInputA::Unpacked(left), GemmInputB::Packed(right));
                let a_quant = Some(QuantParams { zero_point: zeros });
                let options = GemmOptions { a_quant, ..GemmOptions::default() };
                GEMM.with(|gemm| gemm.gemm(sums, a, b, options)).expect("the shapes agree");
            }
            #[cfg(target_arch = "x86_64")]
            Self::Vnni(panels) => panels.multiply(left, zeros, sums),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_exact_product() {
        let mut rng = fastrand::Rng::with_seed(3);
        let shapes = [(4, 64), (7, 5), (36, 192), (1100, 64)];
        for (rows, (depth, columns)) in (0..15).flat_map(|rows| shapes.map(|s| (rows, s))) {
            let right = Vec::from_iter((0..depth * columns).map(|_| rng.i8(-127..)));
            let mut bytes = |count| Vec::from_iter((0..count).map(|_| rng.u8(..=largest_byte())));
            let (left, zeros) = (bytes(rows * depth), bytes(rows));
            let exact = Vec::from_iter((0..rows * columns).map(|at| {
                let (row, column) = (at / columns, at % columns);
                let value = |k| i32::from(left[row * depth + k]) - i32::from(zeros[row]);
                (0..depth).map(|k| value(k) * i32::from(right[k * columns + column])).sum::<i32>()
            }));
            for packed in [Packed::new(&right, columns), Packed::portable(&right, columns)] {
                let mut sums = vec![7; rows * columns];
                packed.multiply(&left, &zeros, &mut sums);
                assert_eq!(sums, exact, "{rows} × {depth} × {columns}");
            }
        }
    }
}

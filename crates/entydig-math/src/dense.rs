//! Matrix products, inverses and eigenvectors.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::DenseSolveCore;
use faer::{Accum, MatMut, MatRef, Par, Side};

/// Replaces a symmetric `n × n` matrix by its inverse; false if it is not positive definite.
#[must_use]
#[inline(never)]
pub fn invert(matrix: &mut [f32], n: usize) -> bool {
    let Ok(factor) = MatRef::from_column_major_slice(matrix, n, n).llt(Side::Lower) else {
        return false;
    };
    MatMut::from_column_major_slice_mut(matrix, n, n).copy_from(factor.inverse());
    true
}

/// `A·Bᵀ`: the dot product of every row of `a` with every row of `b`, both `width` long.
#[inline(never)]
pub fn row_products(a: &[f32], b: &[f32], width: usize) -> Vec<f32> {
    product(rows(a, width), rows(b, width).transpose())
}

/// `Aᵀ·A`: the dot product of every pair of columns of `a`, whose rows are `width` long.
#[inline(never)]
pub fn column_products(a: &[f32], width: usize) -> Vec<f32> {
    product(rows(a, width).transpose(), rows(a, width))
}

/// The eigenvalues and unit eigenvectors of a symmetric `n × n` matrix, largest first.
#[inline(never)]
pub fn eigenvectors(matrix: &[f32], n: usize) -> Option<Vec<(f32, Vec<f32>)>> {
    let eigen = rows(matrix, n).self_adjoint_eigen(Side::Lower).ok()?;
    let pair = |i| (eigen.S()[i], eigen.U().col(i).iter().copied().collect());
    Some((0..n).rev().map(pair).collect())
}

fn rows(values: &[f32], width: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(values, values.len() / width, width)
}

fn product(a: MatRef<f32>, b: MatRef<f32>) -> Vec<f32> {
    let mut out = vec![0.0; a.nrows() * b.ncols()];
    let target = MatMut::from_row_major_slice_mut(&mut out, a.nrows(), b.ncols());
    matmul(target, Accum::Replace, a, b, 1.0, Par::Seq);
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(found: &[f32], expected: &[f32]) {
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
    }

    #[test]
    fn small_cases_worked_by_hand() {
        let mut matrix = [2.0, 1.0, 1.0, 2.0];
        let values: Vec<f32> = eigenvectors(&matrix, 2).unwrap().iter().map(|e| e.0).collect();
        assert_close(&values, &[3.0, 1.0]);
        assert!(invert(&mut matrix, 2));
        assert_close(&matrix, &[2.0 / 3.0, -1.0 / 3.0, -1.0 / 3.0, 2.0 / 3.0]);
        assert!(!invert(&mut [1.0, 2.0, 2.0, 1.0], 2));
        assert_close(&row_products(&[1.0, 2.0, 3.0, 4.0], &[1.0, 10.0], 2), &[21.0, 43.0]);
        assert_close(&column_products(&[1.0, 2.0, 3.0, 4.0], 2), &[10.0, 14.0, 14.0, 20.0]);
    }
}

//! What the CPU benchmarks share.

pub mod workloads;

use smallmatrix::{Cast, Matrix, Real};

/// Entries that are uniform from -1 to 1.
pub fn random<T: Real, const R: usize, const C: usize>() -> Matrix<T, R, C> {
    Matrix::from_fn(|_, _| T::from_f64(2.0 * fastrand::f64() - 1.0))
}

pub fn convert<A: Copy + Into<B>, B>(items: &[A]) -> Vec<B> {
    items.iter().map(|&item| item.into()).collect()
}

pub fn numbers<T: Cast<f64>, const R: usize, const C: usize>(matrix: Matrix<T, R, C>) -> Vec<f64> {
    matrix.cast().as_slice().to_vec()
}

//! Compiled twice: for the host as an ordinary library, and for the GPU by `build.rs`.

#![no_std]

use smallmatrix::{Matrix3x3, Real, Vector, kernel};

smallmatrix::gpu_panic_handler!();

/// The algebra for one item.
#[kernel]
pub fn transform<T: Real>(point: Vector<T, 3>, #[uniform] m: Matrix3x3<T>) -> Vector<T, 3> {
    m * point
}

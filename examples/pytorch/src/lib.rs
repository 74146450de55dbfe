//! The splat projection and its backward pass as kernels. `splat.py` makes an autograd function of them.

#![cfg_attr(target_os = "cuda", no_std)]

#[cfg(not(target_os = "cuda"))]
mod python;

use example_formulas::derivatives::{splat, splat_backward};
use smallmatrix::{Item, Matrix3x3, Quaternion, Real, Vector, kernel};

smallmatrix::gpu_panic_handler!();

/// A row of an `[n, 10]` tensor.
#[derive(Clone, Copy, Item)]
#[repr(C)]
struct Gaussian<T> {
    rotation: Quaternion<T>,
    scales: Vector<T, 3>,
    mean: Vector<T, 3>,
}

#[kernel]
fn forward<T: Real>(g: Gaussian<T>, #[uniform] focal: Vector<T, 2>, #[uniform] view: Matrix3x3<T>) -> Vector<T, 3> {
    splat((g.rotation, g.scales, g.mean), focal, view)
}

#[kernel]
fn backward<T: Real>(
    g: Gaussian<T>,
    pull: Vector<T, 3>,
    #[uniform] focal: Vector<T, 2>,
    #[uniform] view: Matrix3x3<T>,
) -> Gaussian<T> {
    let (_, (rotation, scales, mean)) = splat_backward((g.rotation, g.scales, g.mean), pull, focal, view);
    Gaussian { rotation, scales, mean }
}

//! The kernels that the benchmarks time, on the CPU and on the GPU.

#![no_std]

pub mod by_hand;
pub mod newton;
pub mod particles;
pub mod solver;

pub use example_formulas::derivatives;
pub use example_kernels::{meshes, splat, tracking};
use smallmatrix::{Matrix, Matrix3x3, Matrix4x4, Real, Vector, kernel};

#[kernel]
pub fn product3<T: Real>(a: Matrix3x3<T>, b: Matrix3x3<T>) -> Matrix3x3<T> {
    a * b
}

#[kernel(gpu(f32, f64, f16))]
pub fn product4<T: Real>(a: Matrix4x4<T>, b: Matrix4x4<T>) -> Matrix4x4<T> {
    a * b
}

#[kernel]
pub fn inverse3<T: Real>(a: Matrix3x3<T>) -> Matrix3x3<T> {
    a.inverse()
}

#[kernel]
pub fn inverse4<T: Real>(a: Matrix4x4<T>) -> Matrix4x4<T> {
    a.inverse()
}

#[kernel]
pub fn inverse6<T: Real>(a: Matrix<T, 6, 6>) -> Matrix<T, 6, 6> {
    a.inverse()
}

pub type Factors<T> = (Matrix3x3<T>, Vector<T, 3>, Matrix3x3<T>);

#[kernel]
pub fn svd3<T: Real>(a: Matrix3x3<T>) -> Factors<T> {
    let svd = a.svd();
    (svd.u, svd.values, svd.v)
}

/// `a * b * b * ..`, with 256 factors of `b`.
#[kernel]
pub fn chain<T: Real>(mut a: Matrix4x4<T>, b: Matrix4x4<T>) -> Matrix4x4<T> {
    for _ in 0..64 {
        a = a * b * b * b * b;
    }
    a
}

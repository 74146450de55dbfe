//! `WebGpu` and WGSL text on a real adapter, against the host. All of these fail where there is none.

#[path = "../../../tests/gpu/kernels/src/algebra.rs"]
#[allow(dead_code)]
mod algebra;
#[path = "../../../tests/gpu/kernels/src/edges.rs"]
mod edges;
mod limits;
mod operations;
mod programs;
mod tape;
mod text;

use smallmatrix::{Matrix, Real};
use smallmatrix_wgpu::WebGpu;
use std::sync::LazyLock;

static GPU: LazyLock<WebGpu> = LazyLock::new(|| WebGpu::open().inspect(|gpu| println!("{gpu:?}")).unwrap());

/// Small whole numbers, whose sums are exact in any order.
fn whole<T: Real, const R: usize, const C: usize>(count: usize) -> Vec<Matrix<T, R, C>> {
    (0..count).map(|_| Matrix::from_fn(|_, _| T::from_f64(fastrand::i8(-4..5).into()))).collect()
}

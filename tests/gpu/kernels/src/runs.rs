//! Kernels for gathers, scatters and sums. They fuse nothing, so they have the host's bits with any features.

use smallmatrix::{Item, Matrix, Real, Vector, kernel};

/// A result for each kind of sink.
pub type Parts<T> = ([Vector<T, 3>; 3], Vector<T, 2>, T, T);

#[kernel(gpu(f16, f32, f64), run)]
pub fn triangle<T: Real>(x: [Vector<T, 3>; 3], material: Matrix<T, 2, 4>, weight: T, #[uniform] shift: T) -> Parts<T> {
    (
        [x[1] * weight, x[2] - x[0], x[0] * material[5]],
        material.column(3) * weight,
        x[1][2] + shift,
        weight * material[0],
    )
}

#[kernel(run)]
pub fn halves<T: Real>(x: [Vector<T, 4>; 2]) -> [Vector<T, 4>; 2] {
    [x[0] - x[1], x[1] * T::HALF]
}

#[derive(Clone, Copy, Debug, PartialEq, Item)]
#[repr(align(16))]
pub struct Tagged<T> {
    pub value: [T; 2],
    #[item(skip)]
    pub tag: u32,
}

#[kernel]
pub fn swapped<T: Real>(item: Tagged<T>) -> Tagged<T> {
    Tagged { value: [item.value[1], item.value[0]], tag: 0 }
}

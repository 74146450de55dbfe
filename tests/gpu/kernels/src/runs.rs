//! Kernels for gathers, scatters and sums. They fuse nothing, so they have the host's bits with any features.

use smallmatrix::{Item, Matrix, Real, Scalar, Vector, kernel};

/// A result for each kind of sink.
pub type Parts<T> = ([Vector<T, 3>; 3], Vector<T, 2>, T, T);

#[kernel(gpu(f16, f32, f64))]
pub fn triangle<T: Real>(x: [Vector<T, 3>; 3], material: Matrix<T, 2, 4>, weight: T, #[uniform] shift: T) -> Parts<T> {
    (
        [x[1] * weight, x[2] - x[0], x[0] * material[5]],
        material.column(3) * weight,
        x[1][2] + shift,
        weight * material[0],
    )
}

#[kernel]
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

/// A result for each kind of extreme.
#[kernel(gpu(f16, f32, f64))]
pub fn spread<T: Real>(x: Vector<T, 3>) -> (Vector<T, 3>, Vector<T, 3>, T, T) {
    (x, x, x[0], x[1])
}

#[kernel(gpu(f16, f32, f64))]
pub fn exchanged<T: Real>(a: T, b: Vector<T, 3>, #[uniform] shift: Vector<T, 3>) -> (T, Vector<T, 3>) {
    (b[0] + a, b - shift)
}

/// Its second uniform is too large to stand among the parameters of the general entry point.
#[kernel]
pub fn tagged<T: Real>(x: T, #[uniform] tag: u32, #[uniform] table: [T; 100]) -> (Tagged<T>, T) {
    (Tagged { value: [x + table[0], x * table[99]], tag }, x - table[70])
}

#[kernel]
pub fn panics<T: Real>(x: T, #[uniform] is_doomed: bool) -> T {
    assert!(!is_doomed);
    x
}

/// Its threads leave the loop at different times.
#[kernel]
pub fn halvings<T: Scalar>(mut x: T) -> (T, T) {
    let mut count = T::ZERO;
    while x > T::EPSILON {
        (x, count) = (x * T::HALF, count + T::ONE);
    }
    (x, count)
}

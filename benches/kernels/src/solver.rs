//! The steps of conjugate gradients on element matrices that are not assembled, and the assembly of blocks.

use smallmatrix::{Matrix, Real, Vector, kernel};

#[kernel]
pub fn apply<T: Real>(x: [Vector<T, 3>; 4], stiffness: Matrix<T, 12, 12>) -> [Vector<T, 3>; 4] {
    let y = stiffness * x[0].vcat(x[1]).vcat(x[2]).vcat(x[3]);
    [y.slice::<0, 0, 3, 1>(), y.slice::<3, 0, 3, 1>(), y.slice::<6, 0, 3, 1>(), y.slice::<9, 0, 3, 1>()]
}

#[kernel]
pub fn dot<T: Real>(a: Vector<T, 3>, b: Vector<T, 3>) -> T {
    a.dot(b)
}

/// The next solution and residual, and the square of that.
#[kernel]
pub fn descend<T: Real>(
    x: Vector<T, 3>,
    residual: Vector<T, 3>,
    direction: Vector<T, 3>,
    product: Vector<T, 3>,
    #[uniform] square: T,
    #[uniform] curvature: T,
) -> (Vector<T, 3>, Vector<T, 3>, T) {
    let residual = residual - product * (square / curvature);
    (x + direction * (square / curvature), residual, residual.norm_squared())
}

#[kernel]
pub fn turn<T: Real>(
    direction: Vector<T, 3>,
    residual: Vector<T, 3>,
    #[uniform] new: T,
    #[uniform] old: T,
) -> Vector<T, 3> {
    residual + direction * (new / old)
}

#[kernel]
pub fn block<T: Real>(m: Matrix<T, 6, 6>) -> Matrix<T, 6, 6> {
    m
}

/// [`apply`], and the element's share of the curvature along `x`.
#[kernel]
pub fn apply_and_dot<T: Real>(x: [Vector<T, 3>; 4], stiffness: Matrix<T, 12, 12>) -> ([Vector<T, 3>; 4], T) {
    let y = apply(x, stiffness);
    (y, x[0].dot(y[0]) + x[1].dot(y[1]) + x[2].dot(y[2]) + x[3].dot(y[3]))
}

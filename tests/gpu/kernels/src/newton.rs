//! Semidefinite matrices and Hessians, and matrices to assemble.

use smallmatrix::{Matrix, Real, Vector, formula, kernel};

#[kernel]
pub fn projected<T: Real>(m: Matrix<T, 12, 12>) -> Matrix<T, 12, 12> {
    m.nearest_semidefinite()
}

#[kernel(gpu(f32, f64))]
pub fn eigen<T: Real>(m: Matrix<T, 7, 7>) -> (Vector<T, 7>, Matrix<T, 7, 7>) {
    let eigen = m.symmetric_eigen();
    (eigen.values, eigen.vectors)
}

#[kernel]
#[formula]
pub fn tetrahedron<T: Real>(x: [Vector<T, 3>; 4]) -> ([Vector<T, 3>; 4], Matrix<T, 12, 12>) {
    let f = matrix![x[1] - x[0], x[2] - x[0], x[3] - x[0]];
    let energy = f.norm_squared() + (f.determinant() - 1).powi(2);
    (energy.gradient(x), energy.semidefinite_hessian(x))
}

/// A side of five takes the code for any side.
#[kernel(gpu(f64))]
pub fn block<T: Real>(m: Matrix<T, 5, 5>) -> Matrix<T, 5, 5> {
    m * m.transpose()
}

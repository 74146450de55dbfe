//! Semidefinite Hessians of elements with four corners.

use example_kernels::meshes::{Tetrahedron, edges, energy};
use smallmatrix::{Matrix, Matrix3x3, Real, Vector, formula, kernel};

#[formula]
type Corners<T> = [Vector<T, 3>; 4];

#[kernel]
#[formula]
pub fn neo_hookean<T: Real>(x: Corners<T>, element: Tetrahedron<T>) -> Matrix<T, 12, 12> {
    energy(x, element, 1, 4).semidefinite_hessian(x)
}

/// With the energy and the gradient, as a solver needs them.
#[kernel]
#[formula]
pub fn all_terms<T: Real>(x: Corners<T>, element: Tetrahedron<T>) -> (T, Corners<T>, Matrix<T, 12, 12>) {
    let energy = energy(x, element, 1, 4);
    (energy, energy.gradient(x), energy.semidefinite_hessian(x))
}

#[kernel]
#[formula]
pub fn rigid<T: Real>(x: Corners<T>, element: Tetrahedron<T>) -> Matrix<T, 12, 12> {
    let f = edges(x) * element.rest;
    (element.volume * (f - f.polar_rotation().orthogonal).norm_squared()).semidefinite_hessian(x)
}

/// Twice the identity, less a term for each of three twists.
#[kernel(gpu())]
#[formula]
pub fn rigid_by_hand<T: Real>(x: Corners<T>, element: Tetrahedron<T>) -> Matrix<T, 12, 12> {
    let (svd, shape) = ((edges(x) * element.rest).svd_rotations(), matrix![-1, -1, -1].vcat(I3) * element.rest);
    let (turned, overlaps) = (shape * svd.v, shape * (2 * element.volume) * shape.transpose());
    let mut hessian: Matrix<T, 12, 12> = Matrix::zero();
    for k in 0..48 {
        hessian[(k / 12 * 3 + k % 3, k % 12)] = overlaps[(k / 12, k % 12 / 3)];
    }
    for (i, j) in [(0, 1), (0, 2), (1, 2)] {
        let twist =
            (turned.column(j).outer(svd.u.column(i)) - turned.column(i).outer(svd.u.column(j))).reshape::<12, 1>();
        hessian -= (twist * (2 * element.volume / (svd.values[i] + svd.values[j]).max(2))).outer(twist);
    }
    hessian.assume_symmetric()
}

#[formula]
fn bending<T: Real>(x: Corners<T>) -> T {
    let (axis, first, second) = (x[1] - x[0], x[2] - x[0], x[3] - x[0]);
    let (a, b) = (axis.cross(first), second.cross(axis));
    (a.cross(b).dot(axis.normalize()).atan2(a.dot(b)) - 0.5).powi(2)
}

#[kernel]
#[formula]
pub fn hinge<T: Real>(x: Corners<T>) -> Matrix<T, 12, 12> {
    bending(x).semidefinite_hessian(x)
}

/// For a peer to project.
#[formula]
pub fn hinge_hessian(x: [Vector<f64, 3>; 4]) -> Matrix<f64, 9, 9> {
    bending(x).hessian((x[1], x[2], x[3]))
}

#[kernel]
pub fn projected<T: Real>(m: Matrix<T, 12, 12>) -> Matrix<T, 12, 12> {
    m.nearest_semidefinite()
}

#[kernel]
pub fn mass<T: Real>(_: Vector<T, 3>, #[uniform] size: T) -> Matrix3x3<T> {
    Matrix::identity() * size
}

//! One edge of a pose graph.

use smallmatrix::geometry::Pose3;
use smallmatrix::{Matrix, Real, Vector, formula};

/// The error of a measured pose of `b` in the frame of `a`, and its Jacobian, both in units of the measurement's
/// noise. `root` is the lower Cholesky factor of the information matrix.
#[formula]
pub fn linearise<T: Real>(
    a: &Pose3<T>,
    b: &Pose3<T>,
    measured: &Pose3<T>,
    root: &Root<T>,
) -> (Vector<T, 6>, Matrix<T, 6, 12>) {
    let error = root.transpose() * (measured.inverse() * (a.inverse() * b)).log();
    (error, error.jacobian((a, b)))
}

/// A lower triangular 6x6 matrix.
#[derive(Clone, Copy, Debug, smallmatrix::SmallMatrix)]
#[matrix(no_operators, no_methods, rows = 6, triangular = lower)]
pub struct Root<T>([T; 21]);

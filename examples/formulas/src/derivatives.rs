//! Four problems from vision, robotics, elasticity and rendering, with no derivative written by hand.

use smallmatrix::geometry::Rotation3;
use smallmatrix::{Matrix, Matrix3x3, Quaternion, Real, SmallMatrix, Vector, formula, kernel};

/// Where a camera sees a point. The camera is a rotation vector, a translation, a focal length and two distortions.
#[formula]
pub fn project<T: Real>(camera: Vector<T, 9>, point: Vector<T, 3>) -> Vector<T, 2> {
    let (w, translation) = (camera.slice::<0, 0, 3, 1>(), camera.slice::<3, 0, 3, 1>());
    let angle = w.magnitude();
    let (axis, (sine, cosine)) = (w / angle, angle.sin_cos());
    let moved = point * cosine + axis.cross(point) * sine + axis * (axis.dot(point) * (1 - cosine)) + translation;
    let flat = -moved.slice::<0, 0, 2, 1>() / moved[2];
    let square = flat.norm_squared();
    camera[6] * (1 + square * (camera[7] + camera[8] * square)) * flat
}

/// The residual of bundle adjustment, and its Jacobian.
#[kernel]
#[formula]
pub fn reproject<T: Real>(
    camera: Vector<T, 9>,
    point: Vector<T, 3>,
    seen: Vector<T, 2>,
) -> (Vector<T, 2>, Matrix<T, 2, 12>) {
    let residual = project(camera, point) - seen;
    (residual, residual.jacobian((camera, point)))
}

/// The error of a measured pose of `b` in the frame of `a`, and its Jacobian. Each is a rotation and a translation.
#[kernel]
#[formula]
pub fn between<T: Real>(
    a: (Rotation3<T>, Vector<T, 3>),
    b: (Rotation3<T>, Vector<T, 3>),
    measured: (Rotation3<T>, Vector<T, 3>),
) -> (Vector<T, 6>, Matrix<T, 6, 12>) {
    let turn = measured.0.inverse() * (a.0.inverse() * b.0);
    let residual = vector![turn.log(), a.0.inverse() * (b.1 - a.1) - measured.1];
    (residual, residual.jacobian((a, b)))
}

/// The second derivatives with respect to a 3x3 matrix.
#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[matrix(no_operators, no_methods, rows = 9, symmetric = upper)]
pub struct Stiffness<T>(pub [T; 45]);

/// The energy density of a stable Neo-Hookean material under the deformation `f`, the stress and the stiffness.
#[kernel]
#[formula]
pub fn neo_hookean<T: Real>(
    f: Matrix3x3<T>,
    #[uniform] mu: T,
    #[uniform] lambda: T,
) -> (T, Matrix3x3<T>, Stiffness<T>) {
    let swell = f.determinant() - 1;
    let energy = mu / 2 * (f.norm_squared() - 3) - mu * swell + lambda / 2 * swell * swell;
    (energy, energy.gradient(f), energy.hessian(f))
}

/// A rotation, three scales and a mean.
#[formula]
pub type Gaussian<T> = (Quaternion<T>, Vector<T, 3>, Vector<T, 3>);

/// The covariance of a 3D Gaussian on the screen, as xx, xy and yy. The mean is in the camera's frame.
#[formula]
pub fn splat<T: Real>((q, scales, mean): Gaussian<T>, focal: Vector<T, 2>, view: Matrix3x3<T>) -> Vector<T, 3> {
    let shape = q.normalize().to_rotation_matrix() * Matrix::from_diagonal(scales);
    let (x, y, z) = (mean[0], mean[1], mean[2]);
    let projection = matrix![focal[0] / z, 0, -focal[0] * x / (z * z); 0, focal[1] / z, -focal[1] * y / (z * z)];
    let a = projection * view * shape;
    let covariance = a * a.transpose();
    vector![covariance[(0, 0)], covariance[(0, 1)], covariance[(1, 1)]]
}

/// That covariance, and the gradient of a loss whose gradient with respect to it is `pull`.
#[kernel]
#[formula]
pub fn splat_backward<T: Real>(
    gaussian: Gaussian<T>,
    pull: Vector<T, 3>,
    #[uniform] focal: Vector<T, 2>,
    #[uniform] view: Matrix3x3<T>,
) -> (Vector<T, 3>, Gaussian<T>) {
    let covariance = splat(gaussian, focal, view);
    (covariance, pull.dot(covariance).gradient(gaussian))
}

//! Bundle adjustment by Levenberg and Marquardt. The points are eliminated, which leaves a system in the cameras alone.

use smallmatrix::geometry::Rotation3;
use smallmatrix::{Item, Matrix, Matrix3x3, Real, Vector, formula, kernel};

/// An axis times an angle, a translation, a focal length, and two terms of radial distortion.
#[formula]
pub type Camera<T> = Vector<T, 9>;

/// In pixels. Past this, an error costs only in proportion to its length.
#[formula]
const ROBUST_FROM: f32 = 2.0;

/// Where a camera sees a point. It looks along -z.
#[formula]
pub fn project<T: Real>(camera: Camera<T>, point: Vector<T, 3>) -> Vector<T, 2> {
    let seen = Rotation3::exp(camera.slice::<0, 0, 3, 1>()) * point + camera.slice::<3, 0, 3, 1>();
    let flat = seen.truncate() * (-1 / seen.z);
    flat * (camera[6] * (1 + flat.norm_squared() * (camera[7] + camera[8] * flat.norm_squared())))
}

/// Huber's loss for one observation.
#[kernel]
#[formula]
pub fn cost<T: Real>(camera: Camera<T>, point: Vector<T, 3>, pixel: Vector<T, 2>) -> T {
    let error = project(camera, point).distance(pixel);
    error.min(ROBUST_FROM) * (error - error.min(ROBUST_FROM) / 2)
}

/// An observation's error, and its derivatives in the camera and in the point, each with the loss's weight.
#[derive(Clone, Copy, Debug, Item)]
#[allow(missing_docs)]
pub struct Linear<T> {
    pub error: Vector<T, 2>,
    pub camera: Matrix<T, 2, 9>,
    pub point: Matrix<T, 2, 3>,
}

/// Also gives the observation's share of its point's normal equations: their matrix, and beside it the gradient.
#[kernel]
#[formula]
pub fn linearise<T: Real>(camera: Camera<T>, point: Vector<T, 3>, pixel: Vector<T, 2>) -> (Linear<T>, Matrix<T, 3, 4>) {
    let error = project(camera, point) - pixel;
    let error = error * (ROBUST_FROM / error.magnitude().max(ROBUST_FROM)).sqrt().detach();
    let slopes = error.jacobian((camera, point));
    let own = Linear { error, camera: slopes.slice::<0, 0, 2, 9>(), point: slopes.slice::<0, 9, 2, 3>() };
    (own, own.point.transpose() * own.point.hcat(error))
}

/// The inverse of a point's damped matrix, and the step that it would take alone.
#[kernel]
#[formula]
pub fn invert<T: Real>(normal: Matrix<T, 3, 4>, #[uniform] damping: T) -> (Matrix3x3<T>, Vector<T, 3>) {
    let matrix = normal.slice::<0, 0, 3, 3>().assume_symmetric();
    let inverse =
        (matrix + Matrix3x3::from_diagonal(matrix.diagonal().map(|x| x.max(1e-6) * damping))).solve_symmetric(I3);
    (inverse, inverse * normal.column(3))
}

/// An observation's share of its camera's block, gradient and scales, once the point is eliminated.
#[kernel]
#[formula]
pub fn reduce<T: Real>(
    own: Linear<T>,
    inverse: Matrix3x3<T>,
    step: Vector<T, 3>,
) -> (Matrix<T, 9, 9>, Camera<T>, Camera<T>) {
    let (across, kept) = (own.camera.transpose(), I2 - own.point * inverse * own.point.transpose());
    (
        (across * kept * own.camera).assume_symmetric(),
        across * (own.error - own.point * step),
        (across * own.camera).diagonal(),
    )
}

/// A camera's damping, as a vector and as a block.
#[kernel]
#[formula]
pub fn damp<T: Real>(scales: Camera<T>, #[uniform] damping: T) -> (Camera<T>, Matrix<T, 9, 9>) {
    let diagonal = scales.map(|x| x.max(1e-6) * damping);
    (diagonal, Matrix::from_diagonal(diagonal))
}

/// That damping times a step.
#[kernel]
pub fn resist<T: Real>(diagonal: Camera<T>, step: Camera<T>) -> Camera<T> {
    diagonal.component_mul(step)
}

/// What a camera's step does to an observation's pixel, and so to the gradient of its point.
#[kernel]
#[formula]
pub fn to_point<T: Real>(own: Linear<T>, step: Camera<T>) -> (Vector<T, 2>, Vector<T, 3>) {
    (own.camera * step, own.point.transpose() * (own.camera * step))
}

/// How a point then follows.
#[kernel]
pub fn follow<T: Real>(pull: Vector<T, 3>, inverse: Matrix3x3<T>) -> Vector<T, 3> {
    inverse * pull
}

/// What is left of that for the camera's gradient.
#[kernel]
#[formula]
pub fn to_camera<T: Real>(own: Linear<T>, shift: Vector<T, 2>, followed: Vector<T, 3>) -> Camera<T> {
    own.camera.transpose() * (shift - own.point * followed)
}

/// A camera after its step.
#[kernel]
pub fn moved_camera<T: Real>(camera: Camera<T>, step: Camera<T>) -> Camera<T> {
    camera - step
}

/// A point after its own step, and after it has followed the cameras.
#[kernel]
pub fn moved_point<T: Real>(point: Vector<T, 3>, step: Vector<T, 3>, followed: Vector<T, 3>) -> Vector<T, 3> {
    point - (step - followed)
}

//! Products, inverses, transforms, factorisations and formulas.

use crate::tape::{MadeOf, Tape, put};
use example_formulas::derivatives::{between, reproject};
use example_kernels::splat::project;
use example_kernels::tracking::{Cov6, step};
use smallmatrix::geometry::{EulerOrder, Pose2, Pose3, Rotation3, Transform};
use smallmatrix::{Depth, Orthographic, Perspective};
use smallmatrix::{Field, Matrix, Matrix3x3, Matrix4x4, Quaternion, Real, RealOrComplex, SmallMatrix, Vector, math};

/// The result where it is valid, and otherwise zero.
#[inline(always)]
fn checked<V: Field, const R: usize, const C: usize>(
    (result, valid): (Matrix<V, R, C>, V::Condition),
) -> Matrix<V, R, C> {
    Matrix::select(valid, result, Matrix::zero())
}

#[inline(always)]
pub fn dense<T, V: RealOrComplex + MadeOf<T>, const N: usize>(tape: &mut Tape<T>) {
    let (a, b): (Matrix<V, N, N>, Matrix<V, N, N>) = (tape.take(), tape.take());
    put!(tape: a * b);
    let (a, v): (Matrix<V, N, N>, Vector<V, N>) = (tape.take(), tape.take());
    put!(tape: a * v, a.transpose() - a, a.component_mul(a), a.trace(), v.dot(v), a.determinant(), a.inverse());
}

#[inline(always)]
pub fn elementary<T: Real + MadeOf<T>>(tape: &mut Tape<T>) {
    let (x, y): (T, T) = (tape.take(), tape.take());
    let (sine, cosine) = x.sin_cos();
    put!(tape: sine, cosine, math::tan(x), math::exp(x), math::ln(x), math::tanh(x), math::floor(x), math::powi(x, -3));
    put!(tape: math::asin(x), math::acos(x), math::atan2(y, x), x.powf(y), x.exp_m1(), x.ln_1p(), x.cbrt(), x.hypot(y), x.signum());
}

/// Calls, branches, functions, rotations and their derivatives.
#[inline(always)]
pub fn derivatives<T: Real + MadeOf<T>>(tape: &mut Tape<T>) {
    let (a, b) = (Pose3::exp(tape.take()), Pose3::exp(tape.take()));
    let (residual, jacobian) =
        between::<T>((a.rotation, a.translation), (b.rotation, b.translation), Default::default());
    put!(tape: residual, jacobian, a.interpolate(b, tape.take()).log(), Pose2::<T>::exp(tape.take()).log());
    let (residual, jacobian) = reproject::<T>(tape.take(), tape.take(), tape.take());
    put!(tape: residual, jacobian, tape.take::<Matrix3x3<T>>().solve_symmetric::<2>(tape.take()));
}

#[inline(always)]
pub fn geometry<T: Real + MadeOf<T>>(tape: &mut Tape<T>) {
    let (angle, axis, other): (T, Vector<T, 3>, Vector<T, 3>) = (tape.take(), tape.take(), tape.take());
    put!(tape: Matrix::rotation(angle), Matrix3x3::rotation_x(angle), Matrix4x4::rotation_y(angle), Matrix3x3::rotation_z(angle));
    put!(tape: Matrix4x4::rotation_about(angle, axis), Matrix3x3::reflection(axis), Matrix::translation(axis));
    put!(tape: Matrix::perspective(axis[0], axis[1], angle, axis[2]), axis.cross(other), axis.magnitude(), checked(axis.try_normalize_masked()));
    let (p, q) = (
        Quaternion::rotation_about(angle, axis),
        Quaternion::from_rotation_matrix(Matrix3x3::rotation_about(angle, other)),
    );
    put!(tape: p.slerp(q, angle), p.rotate(other), q.to_rotation_matrix());
}

#[inline(always)]
pub fn everyday<T: Real + MadeOf<T>>(tape: &mut Tape<T>) {
    let [a, b, c]: [Vector<T, 3>; 3] = [tape.take(), tape.take(), tape.take()];
    let lens = Perspective { fov_y: a.x, aspect: a.y, near: a.z, far: b.x }.to_matrix(Depth::Reversed);
    let flat =
        Orthographic { left: a.x, right: a.y, bottom: a.z, top: b.x, near: b.y, far: b.z }.to_matrix(Depth::ZeroToOne);
    let view = Matrix4x4::look_at(a, b, c);
    put!(tape: view, flat, lens.project_point(view.transform_point(c)), a.angle(b), a.lerp(b, c.x).abs().clamp(b, c));
    let rotation = Rotation3::from_euler(EulerOrder::YXZ, Rotation3::between(a, b).to_euler(EulerOrder::ExtrinsicZXZ));
    let node =
        Transform::from_matrix(Transform { translation: a, rotation, scale: c.maximum(Matrix::zero()) }.to_matrix());
    put!(tape: node.scale, node.rotation.to_quaternion(), node.to_matrix().normal_matrix());
}

#[inline(always)]
pub fn solvers<T, V: RealOrComplex + MadeOf<T>, const N: usize>(tape: &mut Tape<T>) {
    put!(tape: checked(tape.take::<Matrix<V, N, N>>().try_inverse_masked()));
    let (a, b): (Matrix<V, N, N>, Vector<V, N>) = (tape.take(), tape.take());
    put!(tape: checked(a.solve_masked(b)));
    let (lu, valid) = tape.take::<Matrix<V, N, N>>().lu_masked();
    put!(tape: checked((lu.solve(tape.take::<Vector<V, N>>()), valid)));
    let root: Matrix<V, N, N> = tape.take();
    let (cholesky, valid) = (root * root.adjoint()).cholesky_masked();
    put!(tape: checked((cholesky.lower(), valid)), checked((cholesky.solve(tape.take::<Vector<V, N>>()), valid)));
    let qr = tape.take::<Matrix<V, N, N>>().qr();
    put!(tape: qr.q(), qr.r(), checked(qr.solve_masked(tape.take::<Vector<V, N>>())));
}

#[inline(always)]
pub fn control<T: Real + MadeOf<T>, const N: usize>(tape: &mut Tape<T>) {
    let (root, v): (Matrix<T, N, N>, Vector<T, N>) = (tape.take(), tape.take());
    put!(tape: root.solve_lower(v), root.solve_upper(v), root.exponential(), root.pseudo_inverse());
    let (ldl, valid) = (root * root.transpose()).ldl_masked();
    put!(tape: checked((ldl.solve(v), valid)));
    let (cholesky, valid) = (root * root.transpose()).cholesky_masked();
    let (smaller, is_positive) = cholesky.update(v).downdate_masked(v * T::HALF);
    put!(tape: checked((smaller.lower() * smaller.log_determinant(), valid & is_positive)));
}

#[inline(always)]
pub fn many_sides<T: Real + MadeOf<T>, const N: usize>(tape: &mut Tape<T>) {
    let (a, b): (Matrix<T, N, N>, Matrix<T, N, N>) = (tape.take(), tape.take());
    put!(tape: checked(a.solve_masked(b)));
}

#[inline(always)]
pub fn spectra<T: Real + MadeOf<T>, const N: usize>(tape: &mut Tape<T>) {
    let eigen = tape.take::<Matrix<T, N, N>>().symmetric_eigen();
    put!(tape: eigen.values, eigen.vectors);
    let svd = tape.take::<Matrix<T, N, N>>().svd();
    put!(tape: svd.u, svd.values, svd.v);
    let polar = tape.take::<Matrix<T, N, N>>().polar_rotation();
    put!(tape: polar.orthogonal, polar.symmetric);
}

#[inline(always)]
pub fn formulas<T: Real + MadeOf<T>>(tape: &mut Tape<T>) {
    let filter = (tape.take(), Cov6::from_matrix(tape.take()));
    let (x, p) = step::<T>(filter, tape.take(), tape.take(), tape.take::<Vector<T, 3>>().into(), tape.take());
    let covariance = project::<T>((tape.take(), tape.take(), tape.take()), tape.take(), [tape.take(), tape.take()]);
    put!(tape: x, p.to_matrix(), covariance.to_matrix());
}

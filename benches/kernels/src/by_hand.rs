//! The four problems of `derivatives`, derived by hand. They are generic, so that they run on lanes too.

use crate::derivatives::Stiffness;
use smallmatrix::{Matrix, Matrix3x3, Quaternion, Real, Vector, block, kernel, math, matrix, vector};

#[inline(always)]
fn hat<T: Real>(w: Vector<T, 3>) -> Matrix3x3<T> {
    matrix![0, -w[2], w[1]; w[2], 0, -w[0]; -w[1], w[0], 0]
}

/// `a * I + hat(w) + u * vᵀ`, where `u` is parallel to `v`.
#[inline(always)]
fn rodrigues<T: Real>(a: T, w: Vector<T, 3>, u: Vector<T, 3>, v: Vector<T, 3>) -> Matrix3x3<T> {
    let (xy, xz, yz) = (u[0] * v[1], u[0] * v[2], u[1] * v[2]);
    matrix![a + u[0] * v[0], xy - w[2], xz + w[1]; xy + w[2], a + u[1] * v[1], yz - w[0]; xz - w[1], yz + w[0], a + u[2] * v[2]]
}

#[kernel]
pub fn reproject<T: Real>(
    camera: Vector<T, 9>,
    point: Vector<T, 3>,
    seen: Vector<T, 2>,
) -> (Vector<T, 2>, Matrix<T, 2, 12>) {
    let (w, focal, k1, k2) = (camera.slice::<0, 0, 3, 1>(), camera[6], camera[7], camera[8]);
    let angle = w.dot(w).sqrt();
    let (inverse, (sine, cosine)) = (T::ONE / angle, angle.sin_cos());
    let (axis, versine, sinc) = (w * inverse, T::ONE - cosine, sine * inverse);
    let rotation = rodrigues(cosine, axis * sine, axis * versine, axis);
    let left_jacobian = rodrigues(sinc, axis * (versine * inverse), axis * (T::ONE - sinc), axis);
    let turned = rotation * point;
    let depth = -T::ONE / (turned[2] + camera[5]);
    let flat = vector![(turned[0] + camera[3]) * depth, (turned[1] + camera[4]) * depth];
    let square = flat.dot(flat);
    let (inner, from_k1) = (k1 + k2 * square, flat * (focal * square));
    let distortion = T::ONE + square * inner;
    let (scale, bend) = (focal * distortion, (focal + focal) * depth * (inner + k2 * square));
    let (diagonal, cross) = (scale * depth, bend * flat[0] * flat[1]);
    let radial = diagonal + bend * square;
    let rows = [
        vector![diagonal + bend * flat[0] * flat[0], cross, radial * flat[0]],
        vector![cross, diagonal + bend * flat[1] * flat[1], radial * flat[1]],
    ];
    let (a, torques) =
        (Matrix::from_rows([rows[0].transpose(), rows[1].transpose()]), [turned.cross(rows[0]), turned.cross(rows[1])]);
    let from_w = Matrix::from_rows([torques[0].transpose(), torques[1].transpose()]) * left_jacobian;
    (flat * scale - seen, block![from_w, a, flat * distortion, from_k1, from_k1 * square, a * rotation])
}

/// Without the handling of small angles.
#[kernel]
pub fn between<T: Real>(
    a: (Quaternion<T>, Vector<T, 3>),
    b: (Quaternion<T>, Vector<T, 3>),
    measured: (Quaternion<T>, Vector<T, 3>),
) -> (Vector<T, 6>, Matrix<T, 6, 12>) {
    let relative = a.0.conjugate() * b.0;
    let Quaternion { x, y, z, w } = measured.0.conjugate() * relative;
    let sine = (x * x + y * y + z * z).sqrt();
    let (half, inverse) = (math::atan2(sine, w), T::ONE / sine);
    let (axis, along) = (vector![x, y, z] * inverse, half * w * inverse);
    let (from_b, back) =
        (rodrigues(along, axis * half, axis * (T::ONE - along), axis), a.0.to_rotation_matrix().transpose());
    let (from_a, offset) = (-from_b * relative.to_rotation_matrix().transpose(), back * (b.1 - a.1));
    let zero = Matrix3x3::zero();
    (
        (axis * (half + half)).vcat(offset - measured.1),
        block![from_a, zero, from_b, zero; hat(offset), -back, zero, back],
    )
}

#[kernel]
pub fn neo_hookean<T: Real>(
    f: Matrix3x3<T>,
    #[uniform] mu: T,
    #[uniform] lambda: T,
) -> (T, Matrix3x3<T>, Stiffness<T>) {
    let cofactors = Matrix::from_rows([f.row(1).cross(f.row(2)), f.row(2).cross(f.row(0)), f.row(0).cross(f.row(1))]);
    let swell = f.row(0).dot(cofactors.row(0)) - T::ONE;
    let pressure = lambda * swell - mu;
    let energy = T::HALF * (mu * (f.norm_squared() - T::from_f64(3.0)) + (pressure - mu) * swell);
    let (scaled, twist) = (cofactors * lambda, f * pressure);
    macro_rules! upper {
        ($($i:literal: $($j:literal)*;)*) => { [$($(stiffness::<T, $i, $j>(cofactors, scaled, twist, mu),)*)*] };
    }
    let entries = upper! {
        0: 0 1 2 3 4 5 6 7 8; 1: 1 2 3 4 5 6 7 8; 2: 2 3 4 5 6 7 8; 3: 3 4 5 6 7 8; 4: 4 5 6 7 8; 5: 5 6 7 8; 6: 6 7 8; 7: 7 8; 8: 8;
    };
    (energy, f * mu + cofactors * pressure, Stiffness(entries))
}

#[inline(always)]
fn stiffness<T: Real, const I: usize, const J: usize>(
    cofactors: Matrix3x3<T>,
    scaled: Matrix3x3<T>,
    twist: Matrix3x3<T>,
    mu: T,
) -> T {
    let (outer, down, across) = (scaled[I] * cofactors[J], (3 + J / 3 - I / 3) % 3, (3 + J % 3 - I % 3) % 3);
    match (down, across) {
        (0, 0) => outer + mu,
        (0, _) | (_, 0) => outer,
        _ if down == across => outer + twist[(3 - I / 3 - J / 3, 3 - I % 3 - J % 3)],
        _ => outer - twist[(3 - I / 3 - J / 3, 3 - I % 3 - J % 3)],
    }
}

pub type Gaussian<T> = (Quaternion<T>, Vector<T, 3>, Vector<T, 3>);

#[kernel]
pub fn splat_backward<T: Real>(
    (q, scales, mean): Gaussian<T>,
    pull: Vector<T, 3>,
    #[uniform] focal: Vector<T, 2>,
    #[uniform] view: Matrix3x3<T>,
) -> (Vector<T, 3>, Gaussian<T>) {
    let (length, depth) = (T::ONE / q.norm_squared().sqrt(), T::ONE / mean[2]);
    let (Quaternion { x, y, z, w }, zoom, slope) = (q * length, focal * depth, mean.slice::<0, 0, 2, 1>() * depth);
    let rotation = Quaternion::new(x, y, z, w).to_rotation_matrix();
    let t = Matrix::from_rows([
        (view.row(0) - view.row(2) * slope[0]) * zoom[0],
        (view.row(1) - view.row(2) * slope[1]) * zoom[1],
    ]);
    let b = t * rotation;
    let a = Matrix::from_rows([b.row(0).component_mul(scales.transpose()), b.row(1).component_mul(scales.transpose())]);
    let d_a = matrix![pull[0] + pull[0], pull[1]; pull[1], pull[2] + pull[2]] * a;
    let d_scales = (d_a.row(0).component_mul(b.row(0)) + d_a.row(1).component_mul(b.row(1))).transpose();
    let d_b =
        Matrix::from_rows([d_a.row(0).component_mul(scales.transpose()), d_a.row(1).component_mul(scales.transpose())]);
    let torque = (d_b.row(0).cross(b.row(0)) + d_b.row(1).cross(b.row(1))).transpose() * (length + length);
    let d_q = matrix![w, -z, y; z, w, -x; -y, x, w; -x, -y, -z] * torque;
    let d_flat = -(d_b * (view.row(2) * rotation).transpose()).component_mul(zoom) * depth;
    let d_depth = -d_scales.dot(scales) * depth - d_flat.dot(slope);
    let covariance = vector![a.row(0).dot(a.row(0)), a.row(0).dot(a.row(1)), a.row(1).dot(a.row(1))];
    (covariance, (Quaternion::new(d_q[0], d_q[1], d_q[2], d_q[3]), d_scales, vector![d_flat[0], d_flat[1], d_depth]))
}

//! The Kalman step and the splat projection, in nalgebra and expanded by hand.

use crate::random;
use bench_kernels::splat::Splat;
use bench_kernels::tracking::{Cov6, Filter};
use nalgebra::{Matrix2, Matrix2x3, Matrix3, Matrix3x6, Matrix6, Quaternion, UnitQuaternion, Vector3, Vector6};
use smallmatrix::{Matrix, SmallMatrix, block, vector};

/// The time step, the process noise and the variances of the measurement.
pub type Model<T = f32> = (T, [T; 3], [T; 3]);

pub const MODEL: Model = (0.1, [0.01, 0.02, 0.3], [0.5, 0.6, 0.7]);

pub fn random_filter() -> Filter<f32> {
    let root = random::<f32, 6, 6>();
    (random(), Cov6::from_matrix(root * root.transpose() + Matrix::<f32, 6, 6>::identity()))
}

pub fn random_splat() -> Splat<f32> {
    (
        smallmatrix::Quaternion::rotation_about(6.0 * fastrand::f32(), random()),
        random(),
        random::<f32, 3, 1>() + vector![0.0, 0.0, 4.0],
    )
}

/// The covariance's blocks for position, for position with velocity, and for velocity.
pub type Blocks = [Matrix3<f32>; 3];

pub fn to_blocks(p: Cov6<f32>) -> Blocks {
    [(0, 0), (0, 3), (3, 3)].map(|(i, j)| p.to_matrix().slice_at::<3, 3>(i, j).into())
}

pub fn from_blocks(blocks: Blocks) -> Cov6<f32> {
    let [pp, pv, vv] = blocks.map(Matrix::<f32, 3, 3>::from);
    Cov6::from_matrix(block![pp, pv; pv.transpose(), vv])
}

/// As an expert would write it, with the zeros and the identities of the model taken out.
#[inline(always)]
pub fn kalman_blocks(
    x: &Vector6<f32>,
    [pp, pv, vv]: &Blocks,
    z: &Vector3<f32>,
    (dt, [a, b, c], r): Model,
) -> (Vector6<f32>, Blocks) {
    let (mut cross, mut vv) = (pv + vv * dt, *vv);
    let mut pp = pp + (pv.transpose() + cross) * dt;
    for k in 0..3 {
        pp[(k, k)] += a;
        cross[(k, k)] += b;
        vv[(k, k)] += c;
    }
    let mut innovation = pp;
    (0..3).for_each(|k| innovation[(k, k)] += r[k]);
    let weights = innovation.try_inverse().unwrap_or_default();
    let (upper, lower, velocity) = (pp * weights, cross.transpose() * weights, x.fixed_rows::<3>(3));
    let position = x.fixed_rows::<3>(0) + velocity * dt;
    let (p, v) = (position + upper * (z - position), velocity + lower * (z - position));
    (Vector6::new(p.x, p.y, p.z, v.x, v.y, v.z), [pp - upper * pp, cross - upper * cross, vv - lower * cross])
}

/// The textbook form, with dense 6x6 products.
#[inline(always)]
pub fn kalman_nalgebra(
    x: &Vector6<f32>,
    p: &Matrix6<f32>,
    z: &Vector3<f32>,
    (dt, [a, b, c], r): Model,
) -> (Vector6<f32>, Matrix6<f32>) {
    let (mut f, mut q, h) = (Matrix6::identity(), Matrix6::zeros(), Matrix3x6::identity());
    for k in 0..3 {
        f[(k, k + 3)] = dt;
        (q[(k, k)], q[(k, k + 3)], q[(k + 3, k)], q[(k + 3, k + 3)]) = (a, b, b, c);
    }
    let (x, p) = (f * x, f * p * f.transpose() + q);
    let cross = p * h.transpose();
    let gain = cross * (h * cross + Matrix3::from_diagonal(&r.into())).try_inverse().unwrap_or_default();
    (x + gain * (z - h * x), p - gain * cross.transpose())
}

/// Repeats a block for each listed value, so that even a debug build has no loop.
macro_rules! expand {
    ($name:ident in [$($value:literal),*] $body:block) => { $({ const $name: usize = $value; $body })* };
}

/// Entry `(i, j)` of a packed upper triangle.
macro_rules! at {
    ($packed:expr, $i:expr, $j:expr) => {
        $packed[const { if $i <= $j { $i * (11 - $i) / 2 + $j } else { $j * (11 - $j) / 2 + $i } }]
    };
}

/// Not generic, since a debug build would then call a function for each operator.
macro_rules! kalman_by_hand {
    ($name:ident, $number:ty) => {
        #[inline(always)]
        #[allow(clippy::absurd_extreme_comparisons, clippy::erasing_op, reason = "the indices are constants of the expansion")]
        pub fn $name(mut x: [$number; 6], old: [$number; 21], z: [$number; 3], (dt, [a, b, c], r): Model<$number>) -> ([$number; 6], [$number; 21]) {
            let mut p = old;
            expand!(I in [0, 1, 2] {
                x[I] += dt * x[I + 3];
                expand!(J in [0, 1, 2] {
                    at!(p, I, J + 3) += dt * at!(old, I + 3, J + 3);
                    if const { I <= J } {
                        at!(p, I, J) = at!(old, I, J) + dt * at!(old, I + 3, J) + dt * at!(p, I, J + 3);
                    }
                });
                at!(p, I, I) += a;
                at!(p, I, I + 3) += b;
                at!(p, I + 3, I + 3) += c;
            });
            let (s00, s01, s02, s11, s12, s22) = (p[0] + r[0], p[1], p[2], p[6] + r[1], p[7], p[11] + r[2]);
            let (c00, c01, c02) = (s11 * s22 - s12 * s12, s02 * s12 - s01 * s22, s01 * s12 - s02 * s11);
            let scale = 1.0 / (s00 * c00 + s01 * c01 + s02 * c02);
            let (i00, i01, i02) = (c00 * scale, c01 * scale, c02 * scale);
            let (i11, i12, i22) =
                ((s00 * s22 - s02 * s02) * scale, (s01 * s02 - s00 * s12) * scale, (s00 * s11 - s01 * s01) * scale);
            let (y0, y1, y2, mut updated) = (z[0] - x[0], z[1] - x[1], z[2] - x[2], p);
            expand!(I in [0, 1, 2, 3, 4, 5] {
                let (b0, b1, b2) = (at!(p, I, 0), at!(p, I, 1), at!(p, I, 2));
                let (k0, k1, k2) = (b0 * i00 + b1 * i01 + b2 * i02, b0 * i01 + b1 * i11 + b2 * i12, b0 * i02 + b1 * i12 + b2 * i22);
                x[I] += k0 * y0 + k1 * y1 + k2 * y2;
                expand!(J in [0, 1, 2, 3, 4, 5] {
                    if const { I <= J } {
                        at!(updated, I, J) -= k0 * at!(p, J, 0) + k1 * at!(p, J, 1) + k2 * at!(p, J, 2);
                    }
                });
            });
            (x, updated)
        }
    };
}

kalman_by_hand!(kalman_by_hand, f32);
kalman_by_hand!(kalman_in_lanes, ultraviolet::f32x8);

#[inline(always)]
pub fn splat_nalgebra(
    q: &Quaternion<f32>,
    s: &Vector3<f32>,
    t: &Vector3<f32>,
    view: &Matrix3<f32>,
    focal: [f32; 2],
) -> Matrix2<f32> {
    let nearness = 1.0 / t.z;
    let (a, c) = (focal[0] * nearness, focal[1] * nearness);
    let j = Matrix2x3::new(a, 0.0, -a * t.x * nearness, 0.0, c, -c * t.y * nearness);
    let v = j * view * UnitQuaternion::new_unchecked(*q).to_rotation_matrix().matrix() * Matrix3::from_diagonal(s);
    v * v.transpose()
}

#[inline(always)]
pub fn splat_by_hand(
    [x, y, z, w]: [f32; 4],
    s: [f32; 3],
    t: [f32; 3],
    view: [[f32; 3]; 3],
    focal: [f32; 2],
) -> [f32; 3] {
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let r = [
        [1.0 - y * y2 - z * z2, x * y2 - w * z2, x * z2 + w * y2],
        [x * y2 + w * z2, 1.0 - x * x2 - z * z2, y * z2 - w * x2],
        [x * z2 - w * y2, y * z2 + w * x2, 1.0 - x * x2 - y * y2],
    ];
    let (nearness, mut v) = (1.0 / t[2], [[0.0; 3]; 2]);
    expand!(I in [0, 1] {
        let along = focal[I] * nearness;
        let depth = along * t[I] * nearness;
        let row = [along * view[I][0] - depth * view[2][0], along * view[I][1] - depth * view[2][1], along * view[I][2] - depth * view[2][2]];
        expand!(J in [0, 1, 2] { v[I][J] = (row[0] * r[0][J] + row[1] * r[1][J] + row[2] * r[2][J]) * s[J] });
    });
    let [[a, b, c], [d, e, f]] = v;
    [a * a + b * b + c * c, a * d + b * e + c * f, d * d + e * e + f * f]
}

//! Quaternions beside glam's, in `f32`.

use crate::graphics::listed;
use cpu_benches::{numbers, random};
use glam::{Mat3, Mat3A, Quat, Vec3, Vec3A};
use smallmatrix::{Matrix3x3, Quaternion, Vector};

fn rotation() -> Quaternion<f32> {
    Quaternion::rotation_about(6.0 * fastrand::f32(), random())
}

/// Both signs are the same rotation.
fn signless(q: Quaternion<f32>) -> Vec<f64> {
    listed((q * q.w.signum()).to_array())
}

pub fn run() {
    let (vector, t) = (random::<f32, 3, 1>, std::hint::black_box(0.3));
    let parts = |q: Quaternion<f32>| listed(q.to_array());
    row!("Quaternion product", rotation, rotation, |p, q| *p * *q, parts; "glam": Quat, Quat, |p, q| *p * *q);
    row!("Quaternion slerp", rotation, rotation, move |p, q| p.slerp(*q, t), parts;
        "glam": Quat, Quat, move |p, q| p.slerp(*q, t));
    row!("Quaternion rotate", rotation, vector, |q, v| q.rotate(*v), numbers::<f32, 3, 1>;
        "glam": Quat, Vec3, |q, v| *q * *v; "padded glam": Quat, Vec3A, |q, v| *q * *v);
    row!("Quaternion normalize", || rotation() * 3.0, || (), |q, ()| q.normalize(), parts;
        "glam": Quat, (), |q, ()| q.normalize());
    row!("Quaternion conjugate", rotation, || (), |q, ()| q.conjugate(), parts; "glam": Quat, (), |q, ()| q.conjugate());
    // glam's `inverse` is its conjugate, which needs a unit length.
    row!("Quaternion inverse", || rotation() * 3.0, || (), |q, ()| q.inverse(), parts;
        "glam": Quat, (), |q, ()| q.conjugate() / q.length_squared());
    row!("Quaternion dot", rotation, rotation, |p, q| p.dot(*q), |x: f32| listed([x]); "glam": Quat, Quat, |p, q| p.dot(*q));
    row!("Quaternion to matrix", rotation, || (), |q, ()| q.to_rotation_matrix(), numbers::<f32, 3, 3>;
        "glam": Quat, (), |q, ()| Mat3::from_quat(*q); "padded glam": Quat, (), |q, ()| Mat3A::from_quat(*q));
    row!("Quaternion from matrix", || rotation().to_rotation_matrix(), || (),
        |m: &Matrix3x3<f32>, ()| Quaternion::from_rotation_matrix(*m), signless;
        "glam": Mat3, (), |m, ()| Quat::from_mat3(m));
    row!("Quaternion about an axis", || 6.0 * fastrand::f32(), vector,
        |angle, axis: &Vector<f32, 3>| Quaternion::rotation_about(*angle, *axis), parts;
        "glam": f32, Vec3, |angle, axis| Quat::from_axis_angle(axis.normalize(), *angle));
}

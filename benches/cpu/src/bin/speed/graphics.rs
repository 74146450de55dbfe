//! A renderer's everyday calls beside glam's, in `f32`.

use crate::factor::unary;
use cpu_benches::{convert, numbers, random};
use glam::{Affine3A, Quat, Vec3, Vec3A};
use harness::{Contender, compare, items};
use smallmatrix::{Matrix, Matrix3x4, Matrix4x3, Quaternion, Vector, matrix};

fn rotation() -> Quaternion<f32> {
    Quaternion::rotation_about(6.0 * fastrand::f32(), random())
}

fn affine(m: &Matrix3x4<f32>) -> Affine3A {
    Affine3A::from_cols_array_2d(&m.transpose().to_array())
}

fn listed<const N: usize>(numbers: [f32; N]) -> Vec<f64> {
    numbers.map(f64::from).to_vec()
}

/// The transpose with rows of four, which is how glam stores it.
fn padded(m: &Matrix3x4<f32>) -> Matrix<f32, 4, 4> {
    let transposed: Matrix4x3<f32> = m.transpose();
    transposed.hcat(Vector::<f32, 4>::zero())
}

#[inline(always)]
fn homogeneous(p: &Vector<f32, 3>) -> Vector<f32, 4> {
    matrix![p[0]; p[1]; p[2]; 1]
}

#[inline(always)]
fn blend<M: Copy + std::ops::Mul<f32, Output = M> + std::ops::Add<Output = M>>(joints: &[M; 4], w: &[f32; 4]) -> M {
    joints[0] * w[0] + joints[1] * w[1] + joints[2] * w[2] + joints[3] * w[3]
}

fn transforms() {
    let first_three = |p: Matrix<f32, 1, 4>| listed([p[0], p[1], p[2]]);
    compare("3x4 times point", 1e-5, || {
        let (m, p) = (items(random::<f32, 3, 4>), items(random::<f32, 3, 1>));
        let theirs = (m.iter().map(affine).collect(), convert::<_, Vec3>(&p));
        let turned = (m.iter().map(padded).collect(), p.clone());
        vec![
            Contender::each("ours", (m, p), |m, p| m * homogeneous(p), numbers),
            Contender::each("glam", theirs, |m: &Affine3A, p| m.transform_point3(*p), |p| listed(p.to_array())),
            Contender::each("ours, transposed*", turned, |m, p| homogeneous(p).transpose() * m, first_three),
        ]
    });
    compare("Skinning, four joints", 1e-5, || {
        let joints = items(|| [(); 4].map(|()| random::<f32, 3, 4>()));
        let vertices = items(|| (random::<f32, 3, 1>(), <[f32; 4]>::from(random::<f32, 4, 1>())));
        let theirs =
            (joints.iter().map(|joints| joints.each_ref().map(|m| affine(m).into())).collect(), vertices.clone());
        let turned = (joints.iter().map(|joints| joints.each_ref().map(padded)).collect(), vertices.clone());
        let in_glam = |joints: &[glam::Mat4; 4], (p, w): &(Vector<f32, 3>, _)| {
            blend(joints, w).transform_point3a(Vec3A::new(p[0], p[1], p[2]))
        };
        vec![
            Contender::each("ours", (joints, vertices), |joints, (p, w)| blend(joints, w) * homogeneous(p), numbers),
            Contender::each("glam", theirs, in_glam, |p| listed(p.to_array())),
            Contender::each(
                "ours, transposed*",
                turned,
                |joints, (p, w)| homogeneous(p).transpose() * blend(joints, w),
                first_three,
            ),
        ]
    });
}

pub fn run() {
    transforms();
    let pairs = || {
        let (p, q) = (items(rotation), items(rotation));
        ((convert::<_, Quat>(&p), convert::<_, Quat>(&q)), (p, q))
    };
    let (ours, theirs) = (|q: Quaternion<f32>| listed(q.to_array()), |q: Quat| listed(q.to_array()));
    compare("Quaternion product", 1e-5, || {
        let (peer, own) = pairs();
        vec![Contender::each("ours", own, |p, q| *p * *q, ours), Contender::each("glam", peer, |p, q| *p * *q, theirs)]
    });
    compare("slerp", 1e-3, || {
        let (peer, own) = pairs();
        let t = std::hint::black_box(0.3);
        vec![
            Contender::each("ours", own, move |p, q| p.slerp(*q, t), ours),
            Contender::each("glam", peer, move |p, q| p.slerp(*q, t), theirs),
        ]
    });
    compare("magnitude of 3 entries", 1e-5, || {
        let v = items(random::<f32, 3, 1>);
        vec![
            unary("ours", v.clone(), |v| v.magnitude(), |length| listed([length])),
            unary("glam", convert::<_, Vec3>(&v), |v| v.length(), |length| listed([length])),
            unary("ours, norm_squared().sqrt()*", v, |v| v.norm_squared().sqrt(), |length| listed([length])),
        ]
    });
}

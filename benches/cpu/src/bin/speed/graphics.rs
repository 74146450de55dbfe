//! A renderer's everyday calls beside glam's, in `f32`.

use cpu_benches::{convert, numbers, random};
use glam::{Affine3A, DMat2, DMat3, DMat4, DVec2, DVec3, DVec4, Mat2, Mat3, Mat3A, Mat4, Vec2, Vec3, Vec3A, Vec4};
use harness::{Contender, compare, items};
use smallmatrix::{Matrix, Matrix3x4, Matrix4x3, Vector, matrix};
use std::hint::black_box;

fn affine(m: &Matrix3x4<f32>) -> Affine3A {
    Affine3A::from_cols_array_2d(&m.transpose().to_array())
}

pub fn listed<const N: usize>(numbers: [f32; N]) -> Vec<f64> {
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
        vec![
            Contender::each("ours", (m, p), |m, p| m.transform_point(*p), numbers),
            Contender::each("glam", theirs, |m: &Affine3A, p| m.transform_point3(*p), |p| listed(p.to_array())),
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
            Contender::each("ours", (joints, vertices), |joints, (p, w)| blend(joints, w).transform_point(*p), numbers),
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

/// One matrix for all the vectors, and the lengths of those.
macro_rules! vectors {
    ($number:ident, $size:literal, $($name:literal: $matrix:ident $vector:ident),*) => {{
        let (title, m) = (|work: &str| format!("{work} {}", stringify!($number)), black_box(random::<$number, $size, $size>()));
        let (vector, read) = (random::<$number, $size, 1>, numbers::<$number, $size, 1>);
        row!(title(concat!("One ", $size, "x", $size, " times many vectors")), vector, || (), move |v, ()| m * v, read;
            $($name: $vector, (), { let m = $matrix::from(m); move |v, ()| m * *v });*);
        row!(title(concat!("magnitude of ", $size)), vector, || (), |v, ()| v.magnitude(), |x: $number| vec![f64::from(x)];
            $($name: $vector, (), |v, ()| v.length());*);
        row!(title(concat!("normalize of ", $size)), vector, || (), |v, ()| v.normalize(), read;
            $($name: $vector, (), |v, ()| v.normalize());*);
    }};
}

pub fn run() {
    transforms();
    let m = black_box(random::<f32, 3, 4>());
    let peer = affine(&m);
    row!("One 3x4 times many points", random::<f32, 3, 1>, || (), move |p, ()| m.transform_point(*p), numbers::<f32, 3, 1>;
        "glam": Vec3, (), move |p, ()| peer.transform_point3(*p);
        "padded glam": Vec3A, (), move |p, ()| peer.transform_point3a(*p));
    // Here an operand has just been computed, and is not in memory.
    row!("Three 3x3 in a chain", random::<f32, 3, 3>, random::<f32, 3, 3>, |a, b| a * (b * a.transpose()), numbers::<f32, 3, 3>;
        "glam": Mat3, Mat3, |a, b| *a * (*b * a.transpose()); "padded glam": Mat3A, Mat3A, |a, b| *a * (*b * a.transpose()));
    row!("Two 3x3 and a vector", random::<f32, 3, 3>, random::<f32, 3, 1>, |a, v| a * a * v, numbers::<f32, 3, 1>;
        "glam": Mat3, Vec3, |a, v| *a * *a * *v; "padded glam": Mat3A, Vec3A, |a, v| *a * *a * *v);
    vectors!(f32, 2, "glam": Mat2 Vec2);
    vectors!(f32, 3, "glam": Mat3 Vec3, "padded glam": Mat3A Vec3A);
    vectors!(f32, 4, "glam": Mat4 Vec4);
    vectors!(f64, 2, "glam": DMat2 DVec2);
    vectors!(f64, 3, "glam": DMat3 DVec3);
    vectors!(f64, 4, "glam": DMat4 DVec4);
}

//! Calls each form of the two workloads once, so that callgrind can count its instructions.

use bench_kernels::splat::{Splat, Sym2, project};
use bench_kernels::tracking::{Filter, step};
use cpu_benches::random;
use cpu_benches::workloads::{self, Blocks, MODEL, Model};
use nalgebra::{Matrix2, Matrix3, Matrix6, Quaternion, Vector3, Vector6};
use smallmatrix::{Matrix, Matrix3x3, SmallMatrix, Vector};
use std::hint::black_box;

macro_rules! counted {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty = $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        #[inline(never)]
        fn $name($($argument: &$type),*) -> $output {
            $body
        }
    )*};
}

counted! {
    count_kalman_formula(filter: Filter<f32>, z: Vector<f32, 3>, model: Model) -> Filter<f32> = step(*filter, *z, model.0, model.1, Matrix::new([[model.2[0]], [model.2[1]], [model.2[2]]]));
    count_kalman_by_hand(x: [f32; 6], p: [f32; 21], z: [f32; 3], model: Model) -> ([f32; 6], [f32; 21]) = workloads::kalman_by_hand(*x, *p, *z, *model);
    count_kalman_nalgebra(x: Vector6<f32>, p: Matrix6<f32>, z: Vector3<f32>, model: Model) -> (Vector6<f32>, Matrix6<f32>) = workloads::kalman_nalgebra(x, p, z, *model);
    count_kalman_blocks(x: Vector6<f32>, p: Blocks, z: Vector3<f32>, model: Model) -> (Vector6<f32>, Blocks) = workloads::kalman_blocks(x, p, z, *model);
    count_splat_formula(splat: Splat<f32>, view: Matrix3x3<f32>, focal: [f32; 2]) -> Sym2<f32> = project(*splat, *view, *focal);
    count_splat_by_hand(q: [f32; 4], s: [f32; 3], t: [f32; 3], view: [[f32; 3]; 3], focal: [f32; 2]) -> [f32; 3] = workloads::splat_by_hand(*q, *s, *t, *view, *focal);
    count_splat_nalgebra(q: Quaternion<f32>, s: Vector3<f32>, t: Vector3<f32>, view: Matrix3<f32>, focal: [f32; 2]) -> Matrix2<f32> = workloads::splat_nalgebra(q, s, t, view, *focal);
}

fn main() {
    fastrand::seed(1);
    let ((x, p), z, model) = black_box((workloads::random_filter(), random(), MODEL));
    let ours = count_kalman_formula(&(x, p), &z, &model);
    let by_hand = count_kalman_by_hand(&x.into(), &p.0, &z.into(), &model);
    let peer = count_kalman_nalgebra(&x.into(), &p.to_matrix().into(), &z.into(), &model);
    assert!(
        (ours.0 - Vector::from(by_hand.0)).magnitude() + (Vector::from(ours.1.0) - Vector::from(by_hand.1)).magnitude()
            < 1e-4
    );
    assert!(
        (ours.0 - Vector::<f32, 6>::from(peer.0)).magnitude()
            + (ours.1.to_matrix() - Matrix::<f32, 6, 6>::from(peer.1)).magnitude()
            < 1e-4
    );
    let blocks = count_kalman_blocks(&x.into(), &workloads::to_blocks(p), &z.into(), &model);
    assert!((blocks.0 - peer.0).norm() + (ours.1 - workloads::from_blocks(blocks.1)).to_matrix().magnitude() < 1e-4);

    let ((q, s, t), view, focal) =
        black_box((workloads::random_splat(), Matrix3x3::rotation_about(1.0, random()), [2.0, 3.0]));
    let ours = count_splat_formula(&(q, s, t), &view, &focal);
    let [xx, xy, yy] = count_splat_by_hand(&q.to_array(), &s.into(), &t.into(), &view.to_array(), &focal);
    let peer = count_splat_nalgebra(&q.into(), &s.into(), &t.into(), &view.into(), &focal);
    assert!(
        (ours - Sym2 { xx, xy, yy }).to_matrix().magnitude()
            + (ours.to_matrix() - Matrix::<f32, 2, 2>::from(peer)).magnitude()
            < 1e-5
    );
}

//! Rotations and poses in other crates, and other crates' dual numbers in them.

use num_dual::{Dual2_32, DualSVec64};
use smallmatrix::geometry::*;
use smallmatrix::*;

#[test]
fn conversions_keep_what_happens_to_a_point() {
    macro_rules! check {
        ($ours:expr, $point:expr, $($type:ty: $act:expr),*) => {$({
            let (theirs, act): ($type, fn($type, _) -> _) = ($ours.into(), $act);
            let mut back = $ours;
            assert!((back * $point - act(theirs, $point)).magnitude() < 1e-14_f64, stringify!($type));
            back = theirs.into();
            assert!((back * $point - $ours * $point).magnitude() < 1e-14, stringify!($type));
        })*};
    }
    type V2 = Vector<f64, 2>;
    type V3 = Vector<f64, 3>;
    let (plane, space) = (Pose2::exp(vector![2.0, -1.0, 0.5]), Pose3::exp(vector![0.3, -2.0, 1.0, 4.0, 5.0, 6.0]));
    let (flat, point) = (vector![1.0, 2.0], vector![1.0, 2.0, 3.0]);
    check!(plane.rotation, flat,
        glam::DMat2: |r, p: V2| V2::from(r * glam::DVec2::from(p)),
        nalgebra::UnitComplex<f64>: |r, p: V2| V2::from(r * nalgebra::Vector2::from(p)),
        nalgebra::Rotation2<f64>: |r, p: V2| V2::from(r * nalgebra::Vector2::from(p)),
        mint::RowMatrix2<f64>: |r, p: V2| Matrix2x2::from(r) * p);
    check!(plane, flat,
        glam::DAffine2: |a, p: V2| V2::from(a.transform_point2(p.into())),
        nalgebra::Isometry2<f64>: |a, p: V2| V2::from((a * nalgebra::Point2::new(p[0], p[1])).coords),
        mint::RowMatrix2x3<f64>: |a, p: V2| Matrix2x3::from(a) * block![p; 1.0]);
    check!(space.rotation, point,
        glam::DQuat: |r, p: V3| V3::from(r * glam::DVec3::from(p)),
        nalgebra::UnitQuaternion<f64>: |r, p: V3| V3::from(r * nalgebra::Vector3::from(p)),
        nalgebra::Rotation3<f64>: |r, p: V3| V3::from(r * nalgebra::Vector3::from(p)),
        mint::Quaternion<f64>: |r, p: V3| Quaternion::from(r).rotate(p));
    check!(space, point,
        glam::DAffine3: |a, p: V3| V3::from(a.transform_point3(p.into())),
        nalgebra::Isometry3<f64>: |a, p: V3| V3::from((a * nalgebra::Point3::new(p[0], p[1], p[2])).coords),
        mint::RowMatrix3x4<f64>: |a, p: V3| Matrix3x4::from(a) * block![p; 1.0]);
}

#[test]
fn a_typed_rotation_is_normalised_or_refused() {
    let typed: Rotation3<f64> = serde_json::from_str("[0.707, 0, 0, 0.707]").unwrap();
    assert!(
        (typed.log()[0] - std::f64::consts::FRAC_PI_2).abs() < 1e-15
            && (typed.to_quaternion().magnitude() - 1.0).abs() < 1e-15
    );
    assert!(
        serde_json::from_str::<Pose2<f32>>("[0, 0, 1, 2]")
            .unwrap_err()
            .to_string()
            .starts_with("a rotation cannot be zero")
    );
}

#[test]
fn num_dual_s_numbers_are_elements() {
    #[formula]
    fn turned<T: Real>(v: Vector<T, 3>) -> (Vector<T, 3>, Matrix3x3<T>) {
        let point = Rotation3::exp(v) * vector![1, 2, v[0].exp()];
        (point, point.jacobian(v))
    }
    for v in [vector![0.0, 0.0, 0.0], vector![0.3, -1.0, 2.0]] {
        let seeded = Vector::from_fn(|k, _| DualSVec64::<3>::from_re(v[k]).derivative(k));
        let found = turned(seeded).0;
        assert!((Matrix3x3::from_fn(|i, j| found[i].eps.0.unwrap()[j]) - turned(v).1).magnitude() < 1e-14);
    }
    let x = Dual2_32::from_re(2.0).derivative();
    let determinant = matrix![x, 1; 1, x * x].determinant();
    assert_eq!([determinant.re, determinant.v1, determinant.v2], [7.0, 12.0, 12.0]);
}

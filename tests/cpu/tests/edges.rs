//! Right numbers at the ends of the range, in the tails, and after many steps.

use behaviour_tests::random;
use smallmatrix::geometry::{Pose2, Pose3, Rotation2, Rotation3, Transform};
use smallmatrix::*;

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(rows = 4, triangular = lower)]
struct Lower<T>([T; 10]);

#[kernel]
#[formula]
fn determinants<T: Real>(m: Matrix4x4<T>) -> [T; 3] {
    [m.slice::<0, 0, 2, 2>().determinant(), m.slice::<0, 0, 3, 3>().determinant(), m.determinant()]
}

#[test]
fn a_small_determinant_is_right_whenever_it_fits() {
    fastrand::seed(1);
    let matrices: Vec<Matrix4x4<f32>> = (0..4000)
        .map(|_| {
            let [rows, columns] = [(); 2].map(|()| [(); 4].map(|()| 2_f32.powi(fastrand::i32(-60..60))));
            let core = random::<f32, 4, 4>() + Matrix4x4::identity() * 4.0;
            Matrix::from_fn(|i, j| core[(i, j)] * rows[i] * columns[j])
        })
        .collect();
    let (mut on_lanes, mut tested) = (vec![[0.0; 3]; matrices.len()], 0);
    determinants::map(&matrices, &mut on_lanes).unwrap();
    for (&m, on_lanes) in matrices.iter().zip(on_lanes) {
        let plain = [m.slice::<0, 0, 2, 2>().determinant(), m.slice::<0, 0, 3, 3>().determinant(), m.determinant()];
        // Products of four `f32`s stay far inside the range of `f64`.
        for (k, right) in determinants(m.cast::<f64>()).into_iter().enumerate() {
            if (1e-37..1e38).contains(&right.abs()) {
                assert!(
                    [plain[k], on_lanes[k]].iter().all(|&found| (f64::from(found) / right - 1.0).abs() < 1e-5),
                    "{m}"
                );
                tested += 1;
            }
        }
    }
    assert!(tested > 6000);
    let sparse = Lower::from_matrix(Matrix::from_diagonal(vector![1e25_f32, 1e25, 1e-25, 1e-25]));
    assert!((sparse.determinant() - 1.0).abs() < 1e-6);
    assert_eq!(matrix![<f32> 1, 2, 3; 4, 5, 6; 7, 8, 9].determinant(), 0.0);
    assert_eq!(matrix![<f64> 1e300, 1e300; 1e300, 1e300].determinant(), 0.0);
}

#[test]
fn rotations_stay_rotations() {
    let (space, plane) = (Pose3::exp(vector![0.003, 0.004, 0.01_f32, 0, 0, 0]), Pose2::exp(vector![0.013_f32, 0, 0]));
    let (mut a, mut b, mut c, mut d) = (space, plane, space.rotation, plane.rotation);
    for _ in 0..100_000 {
        (a, b, c, d) = (space * a, b * plane, c.retract(vector![0.01, 0.0, 0.002]), plane.rotation * d);
    }
    let lengths = [a.rotation, c].map(|turn| turn.to_quaternion().magnitude());
    let others = [b.rotation, d].map(|turn| (turn * vector![1.0, 0.0]).magnitude());
    assert!([lengths, others].concat().iter().all(|length| (length - 1.0).abs() < 3e-7), "{lengths:?} {others:?}");
}

#[test]
fn a_conversion_gives_the_nearest_rotation_and_never_invents_one() {
    let turn = Rotation3::exp(vector![0.3, -0.5, 0.8_f64]);
    let angle = |found: Rotation3<f64>| (found.inverse() * turn).log().magnitude();
    let stretch = matrix![<f64> 4, 1, 0; 1, 2, 0.5; 0, 0.5, 1];
    for scale in [1e-200, 0.5, 1.0, 3.0, 1e200] {
        assert!(angle(Rotation3::from_matrix(turn.to_matrix() * scale)) < 1e-14);
        assert!(angle(Rotation3::from_matrix(turn.to_matrix() * stretch * scale)) < 1e-14);
        assert!(angle(Rotation3::from_matrix(turn.to_matrix() * -scale)).is_nan());
        assert!(Rotation2::from_matrix(matrix![2.0, 0.0; 0.0, -1.0] * scale).log().is_nan());
    }
    for sign in [1.0, -1.0] {
        let linear = turn.to_matrix() * stretch * Matrix3x3::from_diagonal([sign, 1.0, 1.0]);
        let found = Transform::from_matrix(block![linear, vector![0.0, 0.0, 0.0]; 0, 1]);
        assert!(angle(found.rotation) < 1e-14 && found.scale.distance(vector![4.0 * sign, 2.0, 1.0]) < 1e-14);
    }
    let eye = vector![1.0_f32, 2.0, 3.0];
    assert_eq!(Matrix4x4::look_at(eye, eye, vector![0.0, 1.0, 0.0]), Matrix::translation(-eye));
}

#[test]
fn a_checked_conversion_refuses_what_it_cannot_hold() {
    let turn = Rotation3::exp(vector![0.3_f32, -1.0, 2.0]);
    let affine = |linear: Matrix3x3<f32>| -> Matrix4x4<f32> { block![linear, vector![1.0, 2.0, 3.0]; 0, 1] };
    let along = |scale: [f32; 3]| turn.to_matrix() * Matrix3x3::from_diagonal(scale);
    for scale in [[1.0; 3], [1e-30, 2.0, 1e30]] {
        assert!((Rotation3::try_from_matrix(along(scale)).unwrap().inverse() * turn).log().magnitude() < 1e-6);
    }
    let shear = turn.to_matrix() * matrix![1.0, 0.01, 0.0; 0.0, 1.0, 0.0; 0.0, 0.0, 1.0];
    let (mirror, flat, broken) = (along([1.0, -1.0, 1.0]), along([1.0, 0.0, 1.0]), along([1.0, f32::NAN, 1.0]));
    assert_eq!([shear, mirror, flat, broken].map(Quaternion::try_from_rotation_matrix), [None; 4]);
    let held = [shear, mirror, flat, broken].map(|linear| Transform::try_from_matrix(affine(linear)));
    assert_eq!(held.map(|transform| transform.is_some()), [false, true, true, false]);
    assert!((held[1].unwrap().to_matrix() - affine(mirror)).magnitude() < 1e-6);
    assert_eq!(Transform::try_from_matrix(Matrix4x4::perspective(1.0_f32, 9.0, 1.0, 1.0)), None);
    let in_the_plane = [matrix![0.0, -3.0; 2.0, 0.0], matrix![0.0, 1.0; 1.0, 0.0], matrix![1.0, 0.5; 0.0, 1.0]];
    assert_eq!(
        in_the_plane.map(|m| Rotation2::try_from_matrix(m).map(Rotation2::log)),
        [Some(1_f64.asin()), None, None]
    );
}

#[test]
fn an_exponential_keeps_slow_rates_and_small_units() {
    let stiff = matrix![<f32> -1e6, 0, 0; 0, -0.01, 0; 0, 0, -50].exponential();
    assert!((stiff[(1, 1)] / (-0.01_f32).exp() - 1.0).abs() < 3e-7 && stiff[(0, 0)] == 0.0);
    assert!((stiff[(2, 2)] / (-50_f32).exp() - 1.0).abs() < 3e-5);
    fastrand::seed(2);
    for limit in [4, 20, 55].repeat(100) {
        let (a, units) = (random::<f32, 4, 4>(), [(); 4].map(|()| 2_f32.powi(fastrand::i32(-limit..limit))));
        let found = Matrix4x4::from_fn(|i, j| a[(i, j)] * units[i] / units[j]).exponential();
        let found = Matrix4x4::from_fn(|i, j| f64::from(found[(i, j)] * units[j] / units[i]));
        let right = a.cast::<f64>().exponential();
        assert!((found - right).magnitude() < 2e-6 * right.magnitude(), "{a} {units:?}");
    }
    // The corner is from mpmath.
    let logarithm = matrix![<f64>
        -0.6931471805599453, 105360.5156578263, -6211148427.502919, 395353578571384.5;
        0.0, -0.7985076962177716, 117783.03565638345, -5815795639.754893;
        0.0, 0.0, -0.9162907318741551, 106151.24370617821;
        0.0, 0.0, 0.0, -0.5978370007556204
    ];
    assert!((logarithm.exponential()[(0, 3)] / 50000.00114669241 - 1.0).abs() < 1e-4);
}

#[formula]
fn angle_slopes(y: f32, x: f32) -> (f32, f32) {
    y.atan2(x).gradient((y, x))
}

#[test]
fn an_angle_has_its_slopes_at_any_scale() {
    let is_near = |found: f32, right: f64| (f64::from(found) - right).abs() <= 1e-6 * right.abs();
    for size in (-36..=36).map(|power| 10_f32.powi(power)) {
        let (by_y, by_x) = angle_slopes(3.0 * size, -4.0 * size);
        assert!(is_near(by_y, -0.16 / f64::from(size)) && is_near(by_x, -0.12 / f64::from(size)), "{size}");
    }
}

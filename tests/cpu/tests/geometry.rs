//! Rotations and poses, against the series of the matrix exponential in 400-bit fixed point.

use behaviour_tests::{assert_close, dual::Dual, random};
use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};
use smallmatrix::geometry::*;
use smallmatrix::*;
use std::array::from_fn;

const BITS: i32 = 400;
/// The step of a difference is 2 to the minus this.
const STEP: i32 = 150;
const ANGLES: [f64; 16] = [
    0.0,
    1e-20,
    1e-12,
    1e-8,
    1e-5,
    1e-3,
    0.03,
    0.1249,
    0.1252,
    0.2499,
    0.2501,
    1.0,
    2.5,
    3.1,
    std::f64::consts::PI - 1e-4,
    std::f64::consts::PI - 1e-6,
];

/// The exponential of the twist `v`, with one step added to its entry `nudged`.
fn exact_exp(v: Vector<f64, 6>, nudged: usize) -> [[BigInt; 4]; 4] {
    let [x, y, z, a, b, c] =
        from_fn(|k| BigInt::from_f64(v[k] * 2_f64.powi(BITS)).unwrap() + (BigInt::from(k == nudged) << (BITS - STEP)));
    let zero = || BigInt::ZERO;
    let twist = [[zero(), -&z, y.clone(), a], [z, zero(), -&x, b], [-y, x, zero(), c], from_fn(|_| zero())];
    (1..110).rev().fold(from_fn(|_| from_fn(|_| zero())), |sum: [[BigInt; 4]; 4], n| {
        from_fn(|i| {
            from_fn(|j| {
                ((0..4).map(|k| &twist[i][k] * &sum[k][j]).sum::<BigInt>() >> BITS) / n + (BigInt::from(i == j) << BITS)
            })
        })
    })
}

/// The matrix, and the derivatives of its entries.
fn reference(v: Vector<f64, 6>) -> (Matrix4x4<f64>, Matrix<f64, 16, 6>) {
    let (value, nudged): (_, [_; 6]) = (exact_exp(v, 6), from_fn(|k| exact_exp(v, k)));
    let real = |x: &BigInt, bits: i32| x.to_f64().unwrap() / 2_f64.powi(bits);
    (
        Matrix::from_fn(|i, j| real(&value[i][j], BITS)),
        Matrix::from_fn(|e, k| real(&(&nudged[k][e / 4][e % 4] - &value[e / 4][e % 4]), BITS - STEP)),
    )
}

#[formula]
fn spatial<T: Real>(v: Vector<T, 6>) -> (Matrix<T, 16, 6>, Matrix<T, 6, 6>, Matrix<T, 6, 6>) {
    let pose = Pose3::exp(v);
    (pose.to_matrix().jacobian(v), pose.log().jacobian(v), pose.log().sum().hessian(v))
}

#[formula]
fn planar<T: Real>(v: Vector<T, 3>) -> (Matrix<T, 9, 3>, Matrix3x3<T>) {
    (Pose2::exp(v).to_matrix().jacobian(v), Pose2::exp(v).log().jacobian(v))
}

#[test]
fn values_and_derivatives_from_zero_to_a_half_turn() {
    fn check<T: Real + Cast<f64>>(angle: f64) {
        let (epsilon, axis): (f64, Vector<f64, 3>) = (T::EPSILON.cast(), random());
        let v: Vector<T, 6> = (axis * (angle / axis.magnitude())).vcat(random::<f64, 3, 1>()).map(T::from_f64);
        let ((matrix, slopes), pose, (found, round_trip, bend)) = (reference(v.cast()), Pose3::exp(v), spatial(v));
        assert_close(pose.to_matrix(), matrix, 6.0 * epsilon);
        assert_close(found, slopes, 12.0 * epsilon);
        assert_close(pose.log(), v, 8.0 * epsilon);
        assert_close(round_trip, Matrix::<f64, 6, 6>::identity(), 60.0 * epsilon);
        assert_close(bend, Matrix::<f64, 6, 6>::zero(), 2000.0 * epsilon);
        // A small rotation keeps its digits.
        let off_diagonal = |m: Matrix3x3<f64>| m - Matrix3x3::from_diagonal(m.diagonal::<3>());
        assert_close(
            off_diagonal(pose.rotation.to_matrix().cast()),
            off_diagonal(matrix.slice::<0, 0, 3, 3>()),
            4.0 * epsilon * angle,
        );
        assert_close(pose.rotation.log(), v.slice::<0, 0, 3, 1>(), 4.0 * epsilon * angle);

        let u = vector![T::from_f64(-angle), v[3], v[4]];
        let ((matrix, slopes), (found, round_trip), kept) =
            (reference(vector![T::ZERO, T::ZERO, u[0], u[1], u[2], T::ZERO].cast()), planar(u), [0, 1, 3]);
        assert_close(Pose2::exp(u).to_matrix(), Matrix::from_fn(|i, j| matrix[(kept[i], kept[j])]), 4.0 * epsilon);
        assert_close(found, Matrix::from_fn(|e, k| slopes[(4 * kept[e / 3] + kept[e % 3], k + 2)]), 12.0 * epsilon);
        assert_close(Pose2::exp(u).log(), u, 6.0 * epsilon);
        assert_close(round_trip, Matrix3x3::<f64>::identity(), 60.0 * epsilon);
    }
    fastrand::seed(1);
    for angle in ANGLES {
        check::<f32>(angle);
        check::<f64>(angle);
    }
    assert_eq!(Rotation3::exp(Vector::<f32, 3>::zero()), Rotation3::identity());
    let half_turn = Rotation3::from_quaternion(Quaternion::new(0.0, 1e-200, 0.0, 0.0));
    assert_eq!(half_turn.log(), vector![0.0, std::f64::consts::PI, 0.0]);
}

macro_rules! laws {
    ($($test:ident: $pose:ident, $tangent:literal, $both:literal, $space:literal;)*) => {$(
        #[test]
        fn $test() {
            #[formula]
            fn slopes<T: Real>(a: $pose<T>, b: $pose<T>, point: Vector<T, $space>) -> (Matrix<T, $tangent, $both>, Matrix<T, $tangent, $both>, Matrix<T, $tangent, $tangent>) {
                let relative = a.inverse() * b;
                (relative.log().jacobian((a, b)), relative.jacobian((a, b)), (a * point).dot(b * point).hessian(a))
            }
            fastrand::seed(1);
            let (a, b, v, point) = ($pose::<f64>::exp(random()), $pose::exp(random()), random(), random());
            assert_close((a * b).to_matrix(), a.to_matrix() * b.to_matrix(), 1e-14);
            assert_close(a.inverse().to_matrix(), a.to_matrix().inverse(), 1e-14);
            assert_close(a * point, (a.to_matrix() * block![point; 1.0]).slice::<0, 0, $space, 1>(), 1e-14);
            assert_close(a.retract(v).to_matrix(), ($pose::exp(a.adjoint() * v) * a).to_matrix(), 1e-14);
            let half = a.inverse() * a.interpolate(b, 0.5);
            assert_close((a * half * half).to_matrix(), b.to_matrix(), 1e-14);

            // A derivative is that of `x * exp(v)`, here by dual numbers.
            let moved = |x: $pose<f64>, i: usize, j: usize| {
                let step = Matrix::from_fn(|k, _| Dual(Dual(0.0, f64::from(k == i)), Dual(f64::from(k == j), 0.0)));
                $pose::exp(x.log().map(Real::from_f64)).retract(step)
            };
            let relative = |k: usize| moved(a, k, 99).inverse() * moved(b, k.wrapping_sub($tangent), 99);
            let (of_log, of_pose, hessian) = slopes(a, b, point);
            assert_close(of_log, Matrix::from_fn(|i, k| relative(k).log()[i].0.1), 1e-13);
            assert_close(of_pose, Matrix::from_fn(|i, k| (relative(99).inverse() * relative(k)).log()[i].0.1), 1e-13);
            let (from, to) = (point.map(Real::from_f64), (b * point).map(Real::from_f64));
            assert_close(hessian, Matrix::from_fn(|i, j| (moved(a, i, j) * from).dot(to).1.1), 1e-13);
        }
    )*};
}

laws! {
    poses_of_the_plane: Pose2, 3, 6, 2;
    poses_of_space: Pose3, 6, 12, 3;
}

#[test]
fn they_are_items() {
    #[kernel]
    fn step<T: Real>(pose: Pose3<T>, v: Vector<T, 6>) -> Pose3<T> {
        pose.retract(v)
    }
    fastrand::seed(1);
    let steps: Vec<Vector<f32, 6>> = (0..35).map(|k| random() * (k % 3) as f32).collect();
    let start = Pose3::exp(random());
    let mut poses = [start; 35];
    step::update(&mut poses, &steps).unwrap();
    assert!(poses.iter().zip(steps).all(|(&pose, v)| pose == start.retract(v)));
}

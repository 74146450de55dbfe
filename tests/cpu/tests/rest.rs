//! Derivatives at rest and in the tails, and the choice of what is varied.

use behaviour_tests::assert_close;
use smallmatrix::geometry::{Pose3, Rotation2, Rotation3};
use smallmatrix::*;

#[kernel]
#[formula]
fn laws<T: Real>(u: Vector<T, 3>, rest: T) -> [(Vector<T, 3>, Matrix3x3<T>); 5] {
    let (y, root) = (u.magnitude(), u.dot(u).sqrt());
    let friction = if y < 0.01 { y * y / 0.01 - y * y * y / 0.0003 + 0.01 / 3.0 } else { y };
    let huber = if root < 1 { 0.5 * root * root } else { root - 0.5 };
    let spring = 3 * (y - rest) * (y - rest);
    let soft = (1 + (root + rest).powi(2)).sqrt() - y.cos();
    let mut all = [(u, I3); 5];
    for (k, energy) in [y, friction, huber, spring, soft].into_iter().enumerate() {
        all[k] = (energy.gradient(u), energy.hessian(u));
    }
    all
}

#[test]
fn smooth_laws_in_a_length_are_right_at_rest_and_on_the_way_there() {
    let points: Vec<_> =
        (8..48).map(|k| vector![0.6, 0.0, -0.8] * 0.1_f32.powi(k)).chain([Vector::zero(); 8]).collect();
    let mut all = vec![laws(points[0], 0.0); points.len()];
    laws::map(&points, &[0.0; 48], &mut all).unwrap();
    for (&u, found) in points.iter().zip(all) {
        assert_eq!(found, laws(u, 0.0));
        for ((gradient, hessian), stiffness) in found.into_iter().skip(1).zip([200.0, 1.0, 6.0, 2.0]) {
            assert!((hessian / stiffness - Matrix::identity()).magnitude() < 1e-4, "{hessian:?} at {u:?}");
            assert!((gradient / stiffness - u).magnitude() <= 1e-4 * u.magnitude() + 1e-19, "{gradient:?} at {u:?}");
        }
        assert_close(found[0].0, u.try_normalize().unwrap_or(u), 1e-6);
    }
    assert_eq!(laws(Vector::zero(), 0.0)[0], (Vector::zero(), Matrix::zero()));
    let (force, stiffness) = laws(vector![0.0, 2.0, 0.0], 1.0)[3];
    assert_eq!((force, stiffness), (vector![0.0, 6.0, 0.0], Matrix::from_diagonal(vector![3.0, 6.0, 3.0])));
}

#[formula]
fn pull<T: Real>(ends: [Vector<T, 2>; 2], length: T) -> [Vector<T, 2>; 2] {
    let stretch = (ends[1] - ends[0]).magnitude() - length;
    (-stretch * stretch).gradient(ends)
}

#[test]
fn forces_have_their_jacobians_at_rest() {
    #[formula]
    fn slopes(v: Vector<f64, 2>, x: f64) -> (Matrix2x2<f64>, Matrix2x2<f64>, f64) {
        let root = x.sqrt();
        ((v * v.magnitude()).jacobian(v), pull([v, -v], x)[0].jacobian(v), (3 * root * root).gradient(x))
    }
    assert_eq!(slopes(Vector::zero(), 0.0), (Matrix::zero(), Matrix::identity() * -4.0, 3.0));
}

/// A function's value and its two derivatives, against the same from closed forms in `f64`.
macro_rules! sweep {
    ($($name:ident: |$x:ident| $function:expr => $expected:expr $(, $cancels:literal)?;)*) => {$(
        #[test]
        fn $name() {
            #[formula]
            fn found<T: Real>($x: T) -> [T; 3] {
                let y = $function;
                [y, y.gradient($x), y.hessian($x)[0]]
            }
            fastrand::seed(1);
            let edges = [0.0, 1.0, 1.0 - 1e-7, 17.0, 45.0, 60.0, 88.0, 95.0, 400.0, 720.0];
            let random = (0..6000).map(|k| match k % 3 {
                0 => f64::from_bits(fastrand::u64(..)),
                1 => f32::from_bits(fastrand::u32(..)).into(),
                _ => fastrand::f64() * 2_f64.powi(fastrand::i32(-2..10)),
            });
            // A curve that is made of several functions cannot keep the digits of a curvature that passes through zero.
            let expected = |$x: f64| -> [f64; 2] {
                let [slope, curvature] = $expected;
                [slope, if [$($cancels)?].contains(&true) && $x.abs() < 0.5 { f64::NAN } else { curvature }]
            };
            for x in edges.into_iter().chain(random).flat_map(|x| [x, -x]).filter(|x| x.is_finite()) {
                check(x, found(x), expected(x), [f64::EPSILON, f64::MIN_POSITIVE]);
                let x = f64::from(x as f32);
                check(x, found(x as f32).map(f64::from), expected(x), [f32::EPSILON, f32::MIN_POSITIVE].map(f64::from));
            }
        }
    )*};
}

#[track_caller]
fn check(x: f64, [value, found @ ..]: [f64; 3], expected: [f64; 2], [epsilon, least]: [f64; 2]) {
    for (order, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        let is_ordinary = value.is_finite() && x.is_finite() && expected.abs() < 0.01 / least;
        let tolerance = 16.0 * epsilon * expected.abs() + 16.0 * least;
        assert!(
            !is_ordinary || (found - expected).abs() <= tolerance,
            "derivative {} at {x:e} is {found:e}, not {expected:e}",
            order + 1
        );
    }
}

/// The logistic curve's slope and curvature.
fn bell(x: f64) -> [f64; 2] {
    let slope = (-x.abs()).exp() / (1.0 + (-x.abs()).exp()).powi(2);
    [slope, -slope * (x / 2.0).tanh()]
}

fn logistic(x: f64) -> f64 {
    x.min(0.0).exp() / (1.0 + (-x.abs()).exp())
}

sweep! {
    sqrt: |x| x.sqrt() => [0.5 / x.sqrt(), -0.25 / x.sqrt() / x];
    cbrt: |x| x.cbrt() => [1.0 / 3.0 / x.cbrt().powi(2), -2.0 / 9.0 / x.cbrt().powi(2) / x];
    recip: |x| x.recip() => [-1.0 / x / x, 2.0 / x / x / x];
    exp: |x| x.exp() => [x.exp(); 2];
    exp_m1: |x| x.exp_m1() => [x.exp(); 2];
    ln: |x| x.ln() => [1.0 / x, -1.0 / x / x];
    ln_1p: |x| x.ln_1p() => [1.0 / (1.0 + x), -1.0 / (1.0 + x) / (1.0 + x)];
    sin: |x| x.sin() => [x.cos(), -x.sin()];
    cos: |x| x.cos() => [-x.sin(), -x.cos()];
    tan: |x| x.tan() => [x.cos().powi(-2), 2.0 * x.tan() / x.cos().powi(2)];
    asin: |x| x.asin() => [((1.0 - x) * (1.0 + x)).powf(-0.5), x * ((1.0 - x) * (1.0 + x)).powf(-1.5)];
    acos: |x| x.acos() => [-((1.0 - x) * (1.0 + x)).powf(-0.5), -x * ((1.0 - x) * (1.0 + x)).powf(-1.5)];
    atan: |x| x.atan() => [x.hypot(1.0).recip().powi(2), -2.0 * (x / x.hypot(1.0)) * x.hypot(1.0).recip().powi(3)];
    atan2: |x| T::TWO.atan2(x) => [-2.0 * x.hypot(2.0).recip().powi(2), 4.0 * (x / x.hypot(2.0)) * x.hypot(2.0).recip().powi(3)];
    tanh: |x| x.tanh() => [4.0 * bell(2.0 * x)[0], 8.0 * bell(2.0 * x)[1]];
    signum: |x| x.signum() + x.floor() => [0.0 * x; 2];
    hypot: |x| x.hypot(3) => [x / x.hypot(3.0), 9.0 * x.hypot(3.0).recip().powi(3)];
    power: |x| x.powf(2.375) => [2.375 * x.powf(1.375), 2.375 * 1.375 * x.powf(0.375)];
    root: |x| x.powf(-0.25) => [-0.25 * x.powf(-1.25), 0.3125 * x.powf(-2.25)];
    cube: |x| x.powf(3) => [3.0 * x * x, 6.0 * x];
    base: |x| T::TWO.powf(x) => [x.exp2() * 2_f64.ln(), x.exp2() * 2_f64.ln().powi(2)];
    sigmoid: |x| 1 / (1 + (-x).exp()) => bell(x), true;
    other_sigmoid: |x| x.exp() / (x.exp() + 1) => bell(x), true;
    softmax: |x| x.exp() / (x.exp() + (-x).exp()) => [2.0 * bell(2.0 * x)[0], 4.0 * bell(2.0 * x)[1]], true;
    softplus: |x| (1 + x.exp()).ln() => [logistic(x), bell(x)[0]];
    other_softplus: |x| x.exp().ln_1p() => [logistic(x), bell(x)[0]];
    log_sigmoid: |x| (1 / (1 + (-x).exp())).ln() => [logistic(-x), -bell(x)[0]];
}

#[test]
fn powers_at_zero() {
    #[formula]
    fn power(x: f32, y: f32) -> (f32, (f32, f32), f32) {
        let p = x.powf(y);
        (p, p.gradient((x, y)), p.hessian(x)[0])
    }
    assert_eq!(
        [0.0, 1.0, 2.0, 2.4].map(|y| power(0.0, y)),
        [(1.0, (0.0, 0.0), 0.0), (0.0, (1.0, 0.0), 0.0), (0.0, (0.0, 0.0), 2.0), (0.0, (0.0, 0.0), 0.0)]
    );
}

#[test]
fn a_detached_value_has_no_derivative() {
    #[formula]
    fn slopes(v: Vector<f64, 2>, r: Rotation2<f64>) -> (Vector<f64, 2>, Matrix2x2<f64>, f64) {
        let straight_through = v[0] + (v[0].floor() - v[0]).detach();
        let energy = (v * v[1].detach()).dot(v) + (v - v.detach())[0] * straight_through;
        (energy.gradient(v), energy.hessian(v), ((r.detach() * r) * v)[1].gradient(r))
    }
    let found = slopes(vector![1.5, 3.0], Rotation2::identity());
    assert_eq!(found, (vector![10.0, 18.0], matrix![8.0, 0.0; 0.0, 6.0], 1.5));
    assert_eq!(vector![1.0, 2.0].detach(), vector![1.0, 2.0]);
}

#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[matrix(layout = [xx, xy; xy, yy])]
struct Symmetric<T> {
    xx: T,
    xy: T,
    yy: T,
}

#[test]
fn a_computed_name_is_a_variable() {
    #[formula]
    fn slopes(a: f64, b: f64) -> (Matrix2x2<f64>, Matrix4x4<f64>, f64, Symmetric<f64>) {
        // One entry is an argument, one a constant, and two are the same.
        let f = matrix![a, a * b; a * b, 0];
        let energy = f.determinant() + a * b;
        (energy.gradient(f), energy.hessian(f), energy.gradient(a), f)
    }
    let hessian = matrix![<f64> 0, 0, 0, 1; 0, 0, -1, 0; 0, -1, 0, 0; 1, 0, 0, 0];
    assert_eq!(
        slopes(2.0, 3.0),
        (matrix![0.0, -6.0; -6.0, 2.0], hessian, -33.0, Symmetric { xx: 2.0, xy: 6.0, yy: 0.0 })
    );

    let square = 2.0_f64;
    let root = matrix! {
        let square: f64 = square;
        let mut x = 1.0;
        for _ in 0..6 {
            let error = x * x - square;
            x -= error / error.gradient(x);
        }
        (x, x.gradient(square))
    };
    assert_close(vector![root.0, root.1], vector![square.sqrt(), 0.5 / square.sqrt()], 1e-15);

    #[formula]
    fn torque(a: Rotation3<f64>, point: Vector<f64, 3>) -> [Vector<f64, 3>; 2] {
        let (twice, still) = (a * a, Rotation3::identity());
        [(twice * point).z.gradient(twice), (still * point).z.gradient(still)]
    }
    let (a, point, up) = (Rotation3::exp(vector![0.3, -0.2, 0.5]), vector![1.0, 2.0, 3.0], vector![0.0, 0.0, 1.0]);
    assert_close(torque(a, point)[0], point.cross((a * a).inverse() * up), 1e-14);
    assert_eq!(torque(a, point)[1], point.cross(up));
}

#[derive(Clone, Copy, Debug, PartialEq, Item)]
struct Body<T> {
    mass: T,
    #[item(skip)]
    id: u32,
    pose: Pose3<T>,
    wheels: [Rotation2<T>; 2],
    spread: Symmetric<T>,
}

#[test]
fn the_gradient_of_a_struct_with_a_pose_is_a_step() {
    #[formula]
    fn energy<T: Real>(body: Body<T>) -> T {
        let point = body.pose * vector![body.wheels[0] * vector![1, 2], body.wheels[1].log()];
        body.mass * (body.spread * point.slice::<0, 0, 2, 1>()).norm_squared() + point.z
    }
    #[formula]
    fn descend<T: Real>(body: Body<T>) -> (Vector<T, 12>, Body<T>) {
        let gradient = energy(body).gradient(body);
        (gradient, body.retract(gradient * -0.01))
    }
    let (pose, spread) = (Pose3::exp(vector![0.1, 0.2, 0.3, 1.0, -1.0, 0.5]), Symmetric { xx: 1.0, xy: 0.5, yy: 0.25 });
    let body = Body { mass: 2.0, id: 7, pose, wheels: [0.4, -0.9].map(Rotation2::exp), spread };
    let (gradient, moved) = descend(body);
    let along = |k: usize, step: f64| energy(body.retract(Matrix::<f64, 12, 12>::identity().column(k) * step));
    assert_close(gradient, Vector::from_fn(|k, _| (along(k, 1e-6) - along(k, -1e-6)) / 2e-6), 1e-7);
    assert!(moved.id == 7 && (energy(moved) - energy(body.retract(gradient * -0.01))).abs() < 1e-12);
}

//! The everyday methods of `Matrix` in a formula: against the same text as plain Rust, and against finite differences.

use smallmatrix::geometry::{Rotation2, Rotation3};
use smallmatrix::*;

type M = Matrix3x3<f64>;

fn random() -> M {
    Matrix::from_fn(|_, _| 4.0 * fastrand::f64() - 2.0)
}

fn check(plain: fn(M, M) -> f64, formula: fn(M, M) -> (f64, M), a: M, b: M) {
    let (value, gradient) = formula(a, b);
    assert!((value - plain(a, b)).abs() < 1e-11 * (1.0 + value.abs()), "{value}, not {}", plain(a, b));
    let step = random() * 1e-6;
    let change = (plain(a + step, b) - plain(a - step, b)) / 2.0;
    assert!((gradient.dot(step) - change).abs() < 1e-10 * (1.0 + gradient.magnitude()), "{gradient} at {a}");
}

macro_rules! cases {
    ($($name:ident($a:ident, $b:ident) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[formula]
            fn formula($a: Matrix3x3<f64>, $b: Matrix3x3<f64>) -> (f64, Matrix3x3<f64>) {
                let value = { $($body)* };
                (value, value.gradient($a))
            }
            fastrand::seed(1);
            for _ in 0..100 {
                check(|$a, $b| { $($body)* }, formula, random(), random());
            }
        }
    )*};
}

cases! {
    entrywise(a, b) { (a.abs() + a.floor() + a.minimum(b) * 2.0 - a.maximum(b) + a.clamp(-b.abs(), b.abs())).dot(b) }
    quotients_and_closures(a, b) { a.component_div(b.map(|x| 1.0 + x * x)).map(|x| (x * b[4]).sin()).adjoint().dot(b) }
    shapes(a, b) { a.reshape::<9, 1>().slice::<2, 0, 3, 1>().outer(a.column(1).truncate().extend(a[0])).dot(b) }
    lengths(a, b) { a.lerp(b, a[1]).distance(b * 2.0) + a.column(0).angle(b.column(1)) }
    transforms(a, b) {
        let (plane, space) = (b.column(0).truncate(), a.hcat(b.column(1)));
        let flat = a.transform_point(plane) + a.transform_direction(plane) + (a + Matrix3x3::<f64>::identity() * 11.0).project_point(plane);
        flat.dot(plane) + space.transform_point(a.column(2)).dot(space.transform_direction(b.column(2)))
    }
    signed_singular_values(a, b) {
        let svd = a.svd_rotations();
        svd.values.dot(b.column(0)) + (svd.u * svd.v.transpose()).dot(b)
    }
    nearest_rotations(a, b) {
        let flat = (a + Matrix3x3::<f64>::identity() * 5.0).slice::<0, 0, 2, 2>();
        let rotation = Rotation3::from_matrix(a * a.determinant());
        (rotation * b.column(0)).dot(b.column(1)) + rotation.to_quaternion().w + Rotation2::from_matrix(flat).log()
    }
}

#[test]
fn a_mirror_is_no_rotation() {
    #[formula]
    fn angles(a: Matrix3x3<f64>) -> (f64, f64) {
        (Rotation3::from_matrix(a).log().x, Rotation2::from_matrix(a.slice::<0, 0, 2, 2>()).log())
    }
    let (space, plane) = angles(Matrix::from_diagonal([-1.0, 1.0, 1.0]));
    assert!(space.is_nan() && plane.is_nan());
}

#[test]
fn signed_singular_values_have_derivatives_at_rest() {
    #[formula]
    fn corotated(f: Matrix3x3<f64>) -> (Matrix<f64, 9, 9>, Matrix3x3<f64>) {
        let svd = f.svd_rotations();
        let energy = svd.values.map(|value| (value - 1) * (value - 1)).sum();
        (energy.hessian(f), (svd.u * svd.v.transpose())[(0, 1)].gradient(f))
    }
    // Near rest, the energy is the squared symmetric part of the strain, and the rotation has the other part.
    let (hessian, turn) = corotated(M::identity());
    let expected = Matrix::<f64, 9, 9>::from_fn(|p, q| f64::from(u8::from(p == q) + u8::from(p == q % 3 * 3 + q / 3)));
    assert!((hessian - expected).magnitude() < 1e-12, "{hessian}");
    assert!((turn - matrix![0.0, 0.5, 0.0; -0.5, 0.0, 0.0; 0.0, 0.0, 0.0]).magnitude() < 1e-12, "{turn}");
}

#[test]
fn an_inline_formula_leaves_other_closures_to_rust() {
    let (m, is_odd) = (matrix![<f64> 1, 2; 3, 4], |x: f64| x % 2.0 == 1.0);
    let total: f64 = matrix! {
        let m: Matrix2x2<f64> = m;
        let odd: f64 = m.map(|x| is_odd(x + 2.0)).iter().filter(|&&odd| odd).count() as f64;
        m.map(|x| x * x).sum() + odd
    };
    assert_eq!(total, 32.0);
}

//! Seeded random formula functions over every operation agree with dual numbers, to second order.

#![allow(unused_parens, unused_mut, unused_variables, unused_assignments, clippy::all)]
#![cfg_attr(clippy, allow(dead_code))]

use behaviour_tests::{assert_close, dual::Dual, largest, random};
use smallmatrix::geometry::*;
use smallmatrix::*;

type T = Dual<Dual>;

fn agrees(formula: fn(Vector<f64, 4>) -> (f64, Vector<f64, 4>, Matrix4x4<f64>), plain: fn(Vector<T, 3>, T) -> T) {
    fastrand::seed(1);
    for _ in 0..6 {
        let x: Vector<f64, 4> = random();
        let duals = Matrix4x4::from_fn(|i, j| {
            let seeded =
                Vector::<T, 4>::from_fn(|k, _| Dual(Dual(x[k], f64::from(k == i)), Dual(f64::from(k == j), 0.0)));
            plain(seeded.slice::<0, 0, 3, 1>(), seeded[3])
        });
        let expected = duals
            .map(|y| y.1.1)
            .hcat::<1, 5>(duals.column(0).map(|y| y.0.1))
            .hcat::<1, 6>(Vector::uniform(duals[0].0.0));
        let (value, gradient, hessian) = formula(x);
        assert!(largest(expected).is_finite());
        assert_close(
            hessian.hcat::<1, 5>(gradient).hcat(Vector::uniform(value)),
            expected,
            1e-9 * (1.0 + largest(expected)),
        );
    }
}

include!(concat!(env!("OUT_DIR"), "/functions.rs"));

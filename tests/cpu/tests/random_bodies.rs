//! Seeded random bodies give the same results, and have the same effects, in both forms of a formula and as plain Rust.

#![allow(unused, non_snake_case, clippy::all)]

use behaviour_tests::random;
use smallmatrix::*;

/// Its fields have the names of a vector's, in the other order.
#[derive(Clone, Copy, Debug, PartialEq, SmallMatrix)]
#[matrix(layout = [y; x])]
struct Tagged {
    x: f64,
    y: f64,
    #[matrix(skip)]
    id: u32,
}

type Output = (f64, Vector<f64, 3>, Tagged);
type Logging = fn(f64, Vector<f64, 3>, Matrix3x3<f64>, Tagged, &mut Vec<f64>) -> Output;
type Pure = fn(f64, Vector<f64, 3>, Matrix3x3<f64>, Tagged) -> Output;

#[formula]
fn helper(a: f64, v: Vector<f64, 3>) -> f64 {
    a * v.z - 1.5
}

#[formula]
fn moved(mut t: Tagged, step: f64) -> Tagged {
    t.x += step;
    t
}

fn noted(log: &mut Vec<f64>, x: f64, k: i32) -> f64 {
    log.extend([x, k.into()]);
    x + log.len() as f64
}

fn is_odd(log: &mut Vec<f64>, x: f64) -> bool {
    log.push(x);
    log.len() % 2 == 1
}

fn agree(plain: Logging, inline: Logging, function: Option<Pure>) {
    fastrand::seed(1);
    for id in 1..30 {
        let ([s, x, y], v, m) = (random::<f64, 3, 1>().into(), random(), random());
        let (t, mut expected_log, mut log) = (Tagged { x, y, id }, Vec::new(), Vec::new());
        let expected = plain(s, v, m, t, &mut expected_log);
        assert_eq!((inline(s, v, m, t, &mut log), log), (expected, expected_log));
        function.inspect(|function| assert_eq!(function(s, v, m, t), expected));
    }
}

include!(concat!(env!("OUT_DIR"), "/bodies.rs"));

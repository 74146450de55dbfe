//! Calls each formula once, so that callgrind can count its instructions. The examples' tests check the results.

use bench_kernels::{by_hand, derivatives};
use example_formulas::joseph::{Covariance21, Noise3, update21};
use example_formulas::navigation::{Covariance, State};
use example_formulas::{arm, joseph_update};
use formulas::{Blocks, Readings, definite, navigate, random, random_camera, random_filter};
use smallmatrix::{Matrix, Real, SmallMatrix, Vector, formula};
use std::hint::black_box;

joseph_update!(update32, Covariance32: 32 in 528, I32, Noise6: 6 in 21);

macro_rules! counted {
    ($($name:ident($($argument:ident: $type:ty = $value:expr),*) -> $output:ty = $body:expr;)*) => {
        $(
            #[unsafe(no_mangle)]
            #[inline(never)]
            fn $name($($argument: &$type),*) -> $output {
                $body
            }
        )*

        fn main() {
            fastrand::seed(1);
            $(black_box(&$name($(&black_box($value)),*));)*
        }
    };
}

type Joints = Vector<f64, 7>;
type Filter = (State<f64>, Covariance<f64>);
type Linearised = (Vector<f64, 2>, Matrix<f64, 2, 12>);

counted! {
    count_inverse_dynamics(q: Joints = random() * 3.0, v: Joints = random(), a: Joints = random()) -> Joints = arm::inverse_dynamics(*q, *v, *a);
    count_mass_matrix(q: Joints = random() * 3.0) -> arm::MassMatrix<f64> = arm::mass_matrix(*q);
    count_navigation(filter: Filter = random_filter().0, readings: Readings = random_filter().1) -> Filter = navigate(filter, readings);
    count_navigation_nalgebra(filter: Blocks = Blocks::new(&random_filter().0), readings: Readings = random_filter().1) -> Blocks = filter.navigate(readings);
    count_joseph21(p: Covariance21<f64> = definite(), h: Matrix<f64, 3, 21> = random(), r: Noise3<f64> = definite()) -> Covariance21<f64> = update21(p, h, r);
    count_joseph32(p: Covariance32<f64> = definite(), h: Matrix<f64, 6, 32> = random(), r: Noise6<f64> = definite()) -> Covariance32<f64> = update32(p, h, r);
    count_reprojection(c: Vector<f64, 9> = random_camera(), p: Vector<f64, 3> = random(), s: Vector<f64, 2> = random()) -> Linearised = derivatives::reproject(*c, *p, *s);
    count_reprojection_by_hand(c: Vector<f64, 9> = random_camera(), p: Vector<f64, 3> = random(), s: Vector<f64, 2> = random()) -> Linearised = by_hand::reproject(*c, *p, *s);
}

//! The macros in a crate that renames the dependency, has no prelude, and denies every lint.

#![no_implicit_prelude]
#![forbid(unsafe_code, unreachable_pub, missing_docs, missing_debug_implementations, missing_copy_implementations)]
#![forbid(unused_imports, non_snake_case, unused_variables, unused_parens)]
#![deny(warnings, unused_qualifications, unused_results, trivial_casts, clippy::all, clippy::pedantic, clippy::nursery)]

/// As another crate would re-export it.
pub mod facade {
    pub use ::other_name as algebra;
}

use facade::algebra::{Matrix2x2, Real, SmallMatrix, Vector, block, kernel, matrix, vector};

/// Names that an expansion might want for itself.
#[allow(non_upper_case_globals, non_camel_case_types, dead_code, clippy::redundant_pub_crate)]
mod hostile {
    pub(super) mod core {}
    pub(super) mod smallmatrix {}
    pub(super) struct Option;
    pub(super) struct Result;
    pub(super) struct Default;
    pub(super) struct Element;
    pub(super) struct usize;
    pub(super) struct u64;
    pub(super) struct bool;
    pub(super) struct str;
    pub(super) struct f64;
    pub(super) const acc: u8 = 0;
    pub(super) const m: u8 = 0;
    pub(super) const t0: u8 = 0;
    pub(super) const other: u8 = 0;
    pub(super) const out: u8 = 0;
}
#[allow(clippy::wildcard_imports)]
use hostile::*;

const _: u8 = acc;

/// A public struct.
#[derive(Clone, Copy, Debug, SmallMatrix)]
#[matrix(crate = facade::algebra, layout = [a, b; b, c])]
pub struct Symmetric<T> {
    a: T,
    b: T,
    c: T,
}

#[derive(Clone, Copy, SmallMatrix)]
#[matrix(crate = ::other_name)]
struct Private([[f32; 2]; 2], #[matrix(skip)] ());

/// A public kernel.
#[kernel(crate = facade::algebra)]
pub fn congruence<T: Real>(covariance: Symmetric<T>, #[uniform] step: T) -> Symmetric<T> {
    matrix! {
        let p: Symmetric<T> = covariance;
        let f = matrix![1, step; 0, 0.5];
        let p: Symmetric<T> = f * p * f.transpose();
        p
    }
}

/// Uses every other macro, and a derive and a kernel inside a function.
pub fn everything(x: f32) -> Vector<f32, 3> {
    #[derive(Clone, Copy, SmallMatrix)]
    #[matrix(crate = ::other_name, layout = [scale, 0; 0, scale])]
    struct Local {
        scale: f32,
    }

    #[kernel(crate = ::other_name)]
    fn doubled<T: Real>(value: T) -> T {
        value + value
    }

    let square: Matrix2x2<f32> = (Private([[1.0, x], [0.0, 1.0]], ()) * matrix![<f32> 1, 0; 2.0, 1]).to_matrix();
    let scaled = matrix! {
        let local: Local = Local { scale: doubled(x) };
        let square: Matrix2x2<f32> = square;
        local * square
    };
    block![scaled, 0; 0, 1] * vector![1, x, 1]
}

#[test]
fn values_are_unchanged() {
    let mut results = [Symmetric { a: 4.0, b: 1.0, c: 2.0 }; 20];
    congruence::update(&mut results, 2.0).unwrap();
    ::std::assert_eq!(results[3].to_matrix(), matrix![16.0, 2.5; 2.5, 0.5]);
    ::std::assert_eq!(everything(3.0), vector![96.0, 30.0, 1.0]);
}

/// Lints that cannot be allowed again further in.
#[forbid(non_camel_case_types)]
pub mod forbidding {
    use crate::facade::algebra::{Real, kernel, matrix};

    /// An identity, and a type parameter that a formula must ask about.
    #[kernel(crate = crate::facade::algebra, gpu(f32, f64))]
    pub fn doubled<F: Real>(x: F) -> F {
        matrix! { let x: F = x; (I2 * x).trace() }
    }
}

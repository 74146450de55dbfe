//! Elementary functions for any [`Real`]: scalars, lanes, GPUs and your own types. Each is also a method of [`Real`].
//!
//! In `f32` and `f64` each is within 2 units in the last place over its whole domain, apart from [`powi`], and has the
//! standard results for zeros, infinities and NaN. They use no system library, so under `reproducible` they give the same
//! bits on every target. `f32` needs no `f64` instruction, and narrow floats compute in `f32`.
//!
//! A type from [`element!`](crate::element!) gets `f64`'s precision at most, and a dual number its derivatives to the
//! sixth order.
//!
//! ```
//! use smallmatrix::Real;
//!
//! fn softplus<T: Real>(x: T) -> T {
//!     (T::ONE + x.exp()).ln()
//! }
//! assert!((softplus(0.0_f32) - 2.0_f32.ln()).abs() < 1e-7);
//! ```

mod binary;
mod carried;
mod exponential;
mod inverse;
mod polynomials;
mod power;
mod reduction;
mod trigonometric;

pub(crate) use binary::Binary;
pub(crate) use trigonometric::sin_cos as binary_sin_cos;

use crate::{Element, Matrix, Real};
pub(crate) use sealed::Elementary;

pub(crate) mod sealed {
    /// A function of one or two numbers. One of a single number ignores the second.
    pub trait Elementary {
        /// For `f32`, `f64` and registers of them.
        fn binary<T: super::Binary>(a: T, b: T) -> T;
        /// For a user's type, whose values as plain numbers are `plain`.
        fn carried<T: crate::Real>(a: T, b: T, plain: [f64; 2]) -> T;
    }
}

macro_rules! elementary {
    ($($(#[$doc:meta])* $name:ident($a:ident $(, $b:ident)?) in $module:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[must_use]
        pub fn $name<T: Real>($a: T $(, $b: T)?) -> T {
            enum Function {}

            impl Elementary for Function {
                #[cfg_attr(not(unoptimised), inline(always))]
                fn binary<T: Binary>($a: T, _second: T) -> T {
                    $module::$name($a $(, { let $b = _second; $b })?)
                }

                fn carried<T: Real>($a: T, _second: T, plain: [f64; 2]) -> T {
                    carried::$name($a $(, { let $b = _second; $b })?, plain)
                }
            }

            let [.., last] = [$a $(, $b)?];
            T::elementary_function::<Function>($a, last)
        }
    )*};
}

elementary! {
    /// `e` to the power `x`.
    exp(x) in exponential;
    /// The natural logarithm.
    ln(x) in exponential;
    /// `exp(x) - 1`, which keeps its digits for a small `x`.
    exp_m1(x) in exponential;
    /// `ln(1 + x)`, which keeps its digits for a small `x`.
    ln_1p(x) in exponential;
    /// `x` to the power `y`. A negative `x` needs a whole `y`.
    powf(x, y) in power;
    /// The cube root.
    cbrt(x) in power;
    /// The hyperbolic tangent.
    tanh(x) in exponential;
    /// The tangent of an angle in radians.
    tan(x) in trigonometric;
    /// The angle from -π/2 to π/2 whose sine is `x`.
    asin(x) in inverse;
    /// The angle from 0 to π whose cosine is `x`.
    acos(x) in inverse;
    /// The angle from -π to π of the point `(x, y)`.
    atan2(y, x) in inverse;
    /// The largest integer that is not above `x`.
    floor(x) in binary;
    /// One with the sign of `x`, which a zero has too. NaN stays NaN.
    signum(x) in binary;
}

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*) -> $output:ty;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[must_use]
        pub fn $name<T: Real>($($argument: T),*) -> $output {
            T::$name($($argument),*)
        }
    )*};
}

methods! {
    /// The square root, correctly rounded.
    sqrt(x) -> T;
    /// The absolute value.
    abs(x) -> T;
    /// The sine of an angle in radians.
    sin(x) -> T;
    /// The cosine of an angle in radians.
    cos(x) -> T;
    /// The sine and the cosine, for the price of one.
    sin_cos(x) -> (T, T);
    /// The smaller value. One NaN gives the other operand, and -0 is below +0.
    minimum(a, b) -> T;
    /// The larger value. One NaN gives the other operand, and -0 is below +0.
    maximum(a, b) -> T;
}

/// The angle from -π/2 to π/2 whose tangent is `x`.
#[inline(always)]
#[must_use]
pub fn atan<T: Real>(x: T) -> T {
    atan2(x, T::ONE)
}

/// The length of the vector `(x, y)`, at any scale.
#[inline(always)]
#[must_use]
pub fn hypot<T: Real>(x: T, y: T) -> T {
    let infinity = T::from_f64(f64::INFINITY);
    T::select(x.abs().equal(infinity) | y.abs().equal(infinity), infinity, Matrix([[x, y]]).magnitude())
}

/// The value of `x`, with no derivative: in a formula, and for a dual number.
#[inline(always)]
#[must_use]
pub fn detach<T: Real>(x: T) -> T {
    T::without_derivatives(x)
}

pub use self::{maximum as max, minimum as min};

/// One over `x`.
#[inline(always)]
#[must_use]
pub fn recip<T: Real>(x: T) -> T {
    T::ONE / x
}

/// `low` below `low`, `high` above `high`, and otherwise `x`, which may be NaN.
#[inline(always)]
#[must_use]
pub fn clamp<T: Real>(x: T, low: T, high: T) -> T {
    T::select(x.less(low), low, T::select(high.less(x), high, x))
}

/// `x` to the power `exponent`, by repeated squaring. The error is at most `|exponent|` units in the last place.
#[inline(always)]
#[must_use]
pub fn powi<T: Real>(x: T, exponent: i32) -> T {
    let one = <T::Wide>::ONE;
    // The power of a large number may overflow although its reciprocal is in range.
    let is_large = one.less(x.widen().abs());
    let base = if exponent < 0 { Real::select(is_large, one / x.widen(), x.widen()) } else { x.widen() };
    let (mut square, mut power, mut rest) = (base, one, exponent.unsigned_abs());
    while rest > 0 {
        power = if rest & 1 == 1 { power * square } else { power };
        (square, rest) = (square * square, rest >> 1);
    }
    T::narrow(if exponent < 0 { Real::select(is_large, power, one / power) } else { power })
}

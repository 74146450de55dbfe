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

mod arc;
mod binary;
#[doc(hidden)]
pub mod carried;
mod exponential;
mod inverse;
mod length;
pub(crate) mod polynomials;
mod power;
mod reduction;
mod trigonometric;

pub(crate) use arc::arc_weights;
pub(crate) use binary::Binary;
pub(crate) use length::Measured;

use crate::Real;
use crate::number::functions::for_each_function;

/// The code for `f32`, `f64` and registers of them.
pub(crate) mod on_bits {
    pub use super::binary::{floor, signum};
    pub use super::exponential::{exp, exp_m1, ln, ln_1p, tanh};
    pub use super::inverse::{acos, asin, atan2};
    pub use super::length::hypot;
    pub use super::power::{cbrt, powf};
    pub use super::trigonometric::{sin_cos, tan};
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),*);)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[must_use]
        pub fn $name<T: Real>($($argument: T),*) -> T {
            T::$name($($argument),*)
        }
    )*};
}

for_each_function!([functions]);

functions! {
    /// The square root, correctly rounded.
    sqrt(x);
    /// The absolute value.
    abs(x);
    /// The sine of an angle in radians.
    sin(x);
    /// The cosine of an angle in radians.
    cos(x);
    /// The smaller value. One NaN gives the other operand, and -0 is below +0.
    minimum(a, b);
    /// The larger value. One NaN gives the other operand, and -0 is below +0.
    maximum(a, b);
    /// The angle from -π/2 to π/2 whose tangent is `x`.
    atan(x);
    /// The value of `x`, with no derivative: in a formula, and for a dual number.
    detach(x);
    /// One over `x`.
    recip(x);
    /// `low` below `low`, `high` above `high`, and otherwise `x`, which may be NaN.
    clamp(x, low, high);
}

pub use self::{maximum as max, minimum as min};

/// The sine and the cosine, for the price of one.
#[inline(always)]
#[must_use]
pub fn sin_cos<T: Real>(x: T) -> (T, T) {
    x.sin_cos()
}

/// `x` to the power `exponent`, by repeated squaring. The error is at most `|exponent|` units in the last place.
#[inline(always)]
#[must_use]
pub fn powi<T: Real>(x: T, exponent: i32) -> T {
    x.powi(exponent)
}

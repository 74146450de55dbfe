//! Random numbers that have no state, so that every item and every device gets the same ones in any order.
//!
//! Each is a function of three `u32`: a `seed` for the whole run, the `index` of an item, which
//! [`count`](crate::batch::count) gives a kernel, and which of that item's numbers it is, the `draw`.
//!
//! ```
//! use smallmatrix::{Real, batch::count, formula, kernel, random};
//!
//! #[kernel]
//! #[formula]
//! fn is_in_circle<T: Real>(index: u32, #[uniform] seed: u32) -> T {
//!     let (x, y) = (random::uniform::<T>(seed, index, 0), random::uniform::<T>(seed, index, 1));
//!     if x * x + y * y < 1 { 1 } else { 0 }
//! }
//!
//! let pi = 4.0 * is_in_circle::sum::<f64>(count(100_000), 7)? / 100_000.0;
//! assert!((pi - 3.1416).abs() < 0.02);
//! # Ok::<(), smallmatrix::batch::RunError>(())
//! ```
//!
//! The generator is Philox2x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3" (2011).
//! It is not for secrets.

use crate::Real;
use crate::number::integers::{Integers, OnIntegers};
use crate::number::{IntegersOf, Peek};

const MULTIPLIER: u32 = 0xd256_d193;
const KEY_STEP: u32 = 0x9e37_79b9;

/// 64 random bits: the generator's output for the key `seed` and the counter `[index, draw]`.
#[inline(always)]
#[must_use]
pub fn bits(seed: u32, index: u32, draw: u32) -> [u32; 2] {
    philox([seed, index, draw])
}

/// A number from 0 up to, but not including, 1. It is a multiple of half the type's epsilon, and all those are equally likely.
#[inline(always)]
#[must_use]
pub fn uniform<T: Real>(seed: u32, index: u32, draw: u32) -> T {
    T::narrow(uniform_of::<T>(splat(bits(seed, index, draw))))
}

/// A number from the normal distribution with a mean of 0 and a variance of 1. It is always below 6.8 in size.
#[inline(always)]
#[must_use]
pub fn normal<T: Real>(seed: u32, index: u32, draw: u32) -> T {
    T::narrow(normal_of::<T::Wide>(splat(bits(seed, index, draw))))
}

#[inline(always)]
fn splat<I: Integers>([high, low]: [u32; 2]) -> [I; 2] {
    [I::splat(high), I::splat(low)]
}

#[inline(always)]
pub(crate) fn philox<I: Integers>([mut key, mut first, mut second]: [I; 3]) -> [I; 2] {
    each_of!(_round, 10, {
        let high = I::apply_constant(OnIntegers::MultiplyHigh, first, MULTIPLIER);
        let low = I::apply_constant(OnIntegers::Multiply, first, MULTIPLIER);
        (first, second) = (I::apply(OnIntegers::Xor, high, I::apply(OnIntegers::Xor, key, second)), low);
        key = I::apply_constant(OnIntegers::Add, key, KEY_STEP);
    });
    [first, second]
}

/// The upper `count` of the bits, times `scale` over two to that power.
#[inline(always)]
fn fraction<W: Real>(bits: IntegersOf<W>, count: u32, scale: f64) -> W {
    let kept = Integers::apply_constant(OnIntegers::ShiftRight, bits, 32 - count);
    W::from_integer(kept, count < 32) * W::from_f64(scale / (1_u64 << count) as f64)
}

/// Exactly a `T`, so that narrowing it cannot give 1.
#[inline(always)]
pub(crate) fn uniform_of<T: Real>([high, low]: [IntegersOf<T>; 2]) -> T::Wide {
    let is_double = match T::FLOATS.count() {
        0 => T::EPSILON.less(T::from_f64(1e-10)).anywhere(),
        _ => size_of::<T::Float>() == 8,
    };
    if is_double {
        return fraction::<T::Wide>(high, 32, 1.0) + fraction(low, 21, 1.0 / (1_u64 << 32) as f64);
    }
    let (number, step) = (fraction::<T::Wide>(high, 24, 1.0), T::EPSILON.widen() * <T::Wide>::HALF);
    if const { T::IS_NARROW } { (number / step).floor() * step } else { number }
}

/// By the transform of Box and Muller.
#[inline(always)]
pub(crate) fn normal_of<W: Real>([high, low]: [IntegersOf<W>; 2]) -> W {
    let above_zero = fraction::<W>(high, 32, 1.0) + W::from_f64(0.5 / (1_u64 << 32) as f64);
    (-W::TWO * above_zero.ln()).abs().sqrt() * fraction::<W>(low, 32, core::f64::consts::TAU).cos()
}

/// What tells a formula that a name is one of these functions.
macro_rules! companions {
    ($dollar:tt $($function:ident $companion:ident $answer:literal)*) => {$(
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $companion {
            ([$dollar($dollar resume:tt)*] $dollar($dollar rest:tt)*) => { $dollar($dollar resume)*! { $answer $dollar($dollar rest)* } };
        }
        #[doc(hidden)]
        pub use $companion as $function;
    )*};
}

companions!($ bits __random_bits "random::bits" uniform __random_uniform "random::uniform" normal __random_normal "random::normal");

//! Element-wise functions on scalars, on [`Array`]s, and on mixes of the two.
//!
//! Each rounds once, and on a GPU uses packed instructions for `f16` and `bf16`. They are plain
//! functions, so they can be passed to `map` and `fold`.
//!
//! ```
//! use smallmatrix::{Array, functional::{maximum, multiply_add, square_as}};
//!
//! assert_eq!(multiply_add(2.0, Array::new([1.0, 2.0]), Array::uniform(0.5)), Array::new([2.5, 4.5]));
//! assert_eq!([3, 9, 4].into_iter().fold(0, maximum), 9);
//! assert_eq!(square_as::<i32>(200_u8), 40_000);
//! ```

mod logic;
mod matrices;
mod operands;
mod ordered;

pub use crate::number::Widen;
pub use logic::*;
pub use operands::{Operands2, Operands3};
pub use ordered::*;

use crate::{Array, Cast, Element};
use core::ops::{Div, Neg};

/// Applies an operator through one lane, so that it takes the element's best instruction.
macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident $operator:tt $(where $bound:ident)?;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<A, B, T: Element $(+ $bound<Output = T>)?>(a: A, b: B) -> T
        where
            (A, B): Operands2<Output = T>,
        {
            let [a, b] = (a, b).spread();
            (Array([a]) $operator Array([b]))[0]
        }
    )*};
}

operators! {
    /// `a + b`.
    plus +;
    /// `a - b`.
    minus -;
    /// `a * b`.
    multiplies *;
    /// `a / b`, correctly rounded.
    divides / where Div;
}

/// `-value`.
#[inline(always)]
pub fn negate<T: Element + Neg<Output = T>>(value: T) -> T {
    (-Array([value]))[0]
}

/// Negates the imaginary parts, if there are any.
#[inline(always)]
pub fn conjugate<T: Element>(value: T) -> T {
    value.conjugate()
}

/// `a * b + c`, rounded once for every real float type, on every target and with any features.
///
/// Each part of a complex or quaternion result is a chain of such steps.
#[inline(always)]
#[doc(alias = "fma")]
pub fn multiply_add<A, B, C>(a: A, b: B, c: C) -> <(A, B, C) as Operands3>::Output
where
    (A, B, C): Operands3,
{
    (a, b, c).multiply_add()
}

/// [`multiply_add`], with the factors first converted, exactly, to the type of the sum.
#[inline(always)]
pub fn multiply_add_as<U: Element>(a: impl Widen<U>, b: impl Widen<U>, c: U) -> U {
    U::multiply_add(a.cast(), b.cast(), c)
}

/// `value * value`.
#[inline(always)]
pub fn square<T: Element>(value: T) -> T {
    multiplies(value, value)
}

/// [`square`], computed in `U`.
#[inline(always)]
pub fn square_as<U: Element>(value: impl Cast<U>) -> U {
    square(value.cast())
}

/// `(a - b)²`.
#[inline(always)]
pub fn square_difference<T: Element>(a: T, b: T) -> T {
    square(minus(a, b))
}

/// [`square_difference`], computed in `U`.
#[inline(always)]
pub fn square_difference_as<U: Element>(a: impl Cast<U>, b: impl Cast<U>) -> U {
    square_difference(a.cast(), b.cast())
}

/// The sum of the squares of the parts, which is real.
#[inline(always)]
pub fn magnitude_squared<T: Element>(value: T) -> T::Part {
    sum_of_squares(T::PARTS, inlined!(|k| T::part(value, k)))
}

/// [`magnitude_squared`], computed in `U`.
#[inline(always)]
pub fn magnitude_squared_as<U: Element>(value: impl Element<Part: Cast<U>>) -> U {
    sum_of_squares(count_parts(value), inlined!(|k| part_as(value, k)))
}

/// The [`magnitude_squared`] of `a - b`.
#[inline(always)]
pub fn magnitude_squared_difference<T: Element>(a: T, b: T) -> T::Part {
    magnitude_squared(minus(a, b))
}

/// [`magnitude_squared_difference`], computed in `U`.
#[inline(always)]
pub fn magnitude_squared_difference_as<U: Element>(
    a: impl Element<Part: Cast<U>>,
    b: impl Element<Part: Cast<U>>,
) -> U {
    sum_of_squares(
        count_parts(a).max(count_parts(b)),
        inlined!(|k| minus(part_as::<U, _>(a, k), part_as::<U, _>(b, k))),
    )
}

#[inline(always)]
fn count_parts<T: Element>(_: T) -> usize {
    T::PARTS
}

#[inline(always)]
fn part_as<U: Element, T: Element<Part: Cast<U>>>(value: T, index: usize) -> U {
    if index < T::PARTS { T::part(value, index).cast() } else { U::ZERO }
}

#[inline(always)]
fn sum_of_squares<U: Element>(parts: usize, part: impl Fn(usize) -> U) -> U {
    if parts == 1 {
        return square(part(0));
    }
    let mut sum = Element::ZERO;
    each!(k < 4, { sum = if k < parts { sum + square(part(k).widen()) } else { sum } });
    U::narrow(sum)
}

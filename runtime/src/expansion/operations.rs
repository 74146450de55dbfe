//! The scalar operations of an expansion that Rust's operators would get wrong.
//!
//! The macros move signs outside, so `-p - q` is computed as `-(p + q)`. For the least signed integer
//! that overflows on the way, so here it may stand for its own negation. With `WRAPS`, nothing overflows.

use crate::Element;
use crate::grid::entrywise::Operation;
use core::ops::Div;

macro_rules! operations {
    ($($name:ident $operation:ident $operator:tt,)*) => {$(
        #[inline(always)]
        pub fn $name<const WRAPS: bool, T: Element>(a: T, b: T) -> T {
            if const { T::IS_INTEGER } { T::leniently(Operation::$operation, WRAPS, a, b) } else { a $operator b }
        }
    )*};
}

operations!(sum Add +, difference Subtract -, product Multiply *,);

#[inline(always)]
pub fn add_product<const WRAPS: bool, T: Element>(total: T, a: T, b: T) -> T {
    if const { T::IS_INTEGER } {
        sum::<WRAPS, T>(total, product::<WRAPS, T>(a, b))
    } else {
        T::add_product(total, a, b)
    }
}

#[inline(always)]
pub fn subtract_product<const WRAPS: bool, T: Element>(total: T, a: T, b: T) -> T {
    if const { T::IS_INTEGER } {
        difference::<WRAPS, T>(total, product::<WRAPS, T>(a, b))
    } else {
        T::subtract_product(total, a, b)
    }
}

/// Negates a value that is the negation of what the user wrote.
#[inline(always)]
pub fn flip<T: Element>(value: T) -> T {
    if const { T::IS_INTEGER } { difference::<false, T>(T::ZERO, value) } else { T::negate(value) }
}

/// Divides as `Matrix` does. With `TURNED`, the user's quotient is the negation of this one.
#[inline(always)]
pub fn quotient<const TURNED: bool, T: Element + Div<Output = T>>(a: T, b: T) -> T {
    if const { T::IS_INTEGER && TURNED } {
        return T::leniently(Operation::Divide, false, a, b);
    }
    if const { T::PARTS > 1 }
        && let Some([[quotient]]) = T::entrywise(Operation::Divide, [&[[a]], &[[b]], &[[b]]])
    {
        return quotient;
    }
    a / b
}

/// Keeps a part of a long formula in a function of its own.
#[inline(always)]
pub fn run_part<T: Element, M, const N: usize>(memory: &mut [T; N], masks: &M, part: impl FnOnce(&mut [T; N], &M)) {
    out_of_line!(T, part(memory, masks));
}

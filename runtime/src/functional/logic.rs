//! Logical and bit operations.

use super::Ordered;
use crate::{Array, Mask};
use core::ops::{Add, BitAnd, BitOr, BitXor, Not};

/// A `bool`, or a number that counts as true unless it is zero. NaN is true.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a `bool` nor an ordered number")]
pub trait Logical: Copy {
    #[doc(hidden)]
    type Truth: Mask;

    #[doc(hidden)]
    fn truth(value: Self) -> Self::Truth;

    #[doc(hidden)]
    fn from_truth(truth: Self::Truth) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Ordered> Logical for T {
    type Truth = T::Comparison;

    #[inline(always)]
    fn truth(value: T) -> T::Comparison {
        !(T::compare(value, T::ZERO)[1] & T::compare(T::ZERO, value)[1])
    }

    #[inline(always)]
    fn from_truth(truth: T::Comparison) -> T {
        T::one_where(truth)
    }
}

macro_rules! masks {
    ($([$($generics:tt)*] $mask:ty;)*) => {$(
        impl<$($generics)*> Logical for $mask {
            type Truth = Self;

            #[inline(always)]
            fn truth(value: Self) -> Self {
                value
            }

            #[inline(always)]
            fn from_truth(truth: Self) -> Self {
                truth
            }
        }
    )*};
}

masks! {
    [] bool;
    [const N: usize] Array<bool, N>;
}

/// 1 where both are true, and 0 elsewhere.
#[inline(always)]
pub fn logical_and<T: Logical>(a: T, b: T) -> T {
    T::from_truth(T::truth(a) & T::truth(b))
}

/// 1 where either is true, and 0 elsewhere.
#[inline(always)]
pub fn logical_or<T: Logical>(a: T, b: T) -> T {
    T::from_truth(T::truth(a) | T::truth(b))
}

/// 1 where the value is false, and 0 elsewhere.
#[inline(always)]
pub fn logical_not<T: Logical>(value: T) -> T {
    T::from_truth(!T::truth(value))
}

macro_rules! bitwise {
    ($($name:ident($($operand:ident),*) where $($bound:ident),* = $result:expr;)*) => {$(
        #[doc = concat!("`", stringify!($result), "`.")]
        #[inline(always)]
        pub fn $name<T: $($bound<Output = T> +)*>($($operand: T),*) -> T {
            $result
        }
    )*};
}

bitwise! {
    bit_and(a, b) where BitAnd = a & b;
    bit_or(a, b) where BitOr = a | b;
    bit_xor(a, b) where BitXor = a ^ b;
    bit_not(value) where Not = !value;
    and_add(a, b, c) where BitAnd, Add = (a & b) + c;
    xor_add(a, b, c) where BitXor, Add = (a ^ b) + c;
}

//! Functions that compare.

use super::{Operands2, Operands3, Widen};
use crate::element::array::lanes;
use crate::{Array, Element, Mask, Real};

/// A [`Real`], an integer, or an array of integers.
#[diagnostic::on_unimplemented(message = "`{Self}` has no order")]
pub trait Ordered: Element {
    /// The result of a comparison: a `bool`, or one for each lane.
    type Comparison: Mask;

    /// Whether `a < b`, and whether `a <= b`.
    #[doc(hidden)]
    fn compare(a: Self, b: Self) -> [Self::Comparison; 2];

    /// The minimum and the maximum.
    #[doc(hidden)]
    fn extremes(a: Self, b: Self) -> [Self; 2];

    #[doc(hidden)]
    fn absolute(value: Self) -> Self;

    #[doc(hidden)]
    fn one_where(condition: Self::Comparison) -> Self;

    #[doc(hidden)]
    #[inline(always)]
    fn rectified(a: Self, b: Self, c: Self) -> Self {
        Self::extremes(a * b + c, Self::ZERO)[1]
    }
}

/// Goes through one lane, so that it takes the element's best instruction.
#[diagnostic::do_not_recommend]
impl<T: Real> Ordered for T {
    type Comparison = T::Mask;

    #[inline(always)]
    fn compare(a: T, b: T) -> [T::Mask; 2] {
        [a.less(b), a.less_equal(b)]
    }

    #[inline(always)]
    fn extremes(a: T, b: T) -> [T; 2] {
        [Array([a]).minimum(Array([b]))[0], Array([a]).maximum(Array([b]))[0]]
    }

    #[inline(always)]
    fn absolute(value: T) -> T {
        value.abs()
    }

    #[inline(always)]
    fn one_where(condition: T::Mask) -> T {
        T::select(condition, T::ONE, T::ZERO)
    }

    #[inline(always)]
    fn rectified(a: T, b: T, c: T) -> T {
        T::multiply_add_relu(a, b, c)
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Ordered for $integer {
            type Comparison = bool;

            #[inline(always)]
            fn compare(a: Self, b: Self) -> [bool; 2] {
                [a < b, a <= b]
            }

            #[inline(always)]
            fn extremes(a: Self, b: Self) -> [Self; 2] {
                [a.min(b), a.max(b)]
            }

            #[inline(always)]
            fn absolute(value: Self) -> Self {
                if value < Self::ZERO { Element::negate(value) } else { value }
            }

            #[inline(always)]
            fn one_where(condition: bool) -> Self {
                condition.into()
            }
        }

        impl<const N: usize> Ordered for Array<$integer, N> {
            type Comparison = Array<bool, N>;

            #[inline(always)]
            fn compare(a: Self, b: Self) -> [Array<bool, N>; 2] {
                [lanes!(|a, b| a < b), lanes!(|a, b| a <= b)]
            }

            #[inline(always)]
            fn extremes(a: Self, b: Self) -> [Self; 2] {
                [lanes!(|a, b| a.min(b)), lanes!(|a, b| a.max(b))]
            }

            #[inline(always)]
            fn absolute(value: Self) -> Self {
                value.map(Ordered::absolute)
            }

            #[inline(always)]
            fn one_where(condition: Array<bool, N>) -> Self {
                condition.map(Into::into)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident -> $output:ty, |$a:ident, $b:ident| $result:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<A, B, T: Ordered>(a: A, b: B) -> $output
        where
            (A, B): Operands2<Output = T>,
        {
            let [$a, $b] = (a, b).spread();
            $result
        }
    )*};
}

binary! {
    /// `a < b`; false for NaN.
    less -> T::Comparison, |a, b| T::compare(a, b)[0];
    /// `a <= b`; false for NaN.
    less_equal -> T::Comparison, |a, b| T::compare(a, b)[1];
    /// `a > b`; false for NaN.
    greater -> T::Comparison, |a, b| T::compare(b, a)[0];
    /// `a >= b`; false for NaN.
    greater_equal -> T::Comparison, |a, b| T::compare(b, a)[1];
    /// The smaller value. One NaN gives the other operand, and -0 is below +0.
    minimum -> T, |a, b| T::extremes(a, b)[0];
    /// The larger value. One NaN gives the other operand, and -0 is below +0.
    maximum -> T, |a, b| T::extremes(a, b)[1];
}

/// The absolute value.
#[inline(always)]
#[doc(alias = "absolute_value_op")]
pub fn absolute_value<T: Ordered>(value: T) -> T {
    T::absolute(value)
}

/// The [`maximum`] of [`multiply_add`](super::multiply_add) and +0, so NaN gives 0.
#[inline(always)]
pub fn multiply_add_relu0<A, B, C, T: Ordered>(a: A, b: B, c: C) -> T
where
    (A, B, C): Operands3<Output = T>,
{
    let [a, b, c] = (a, b, c).spread();
    T::rectified(a, b, c)
}

/// [`multiply_add_relu0`], with the factors first converted, exactly, to the type of the sum.
#[inline(always)]
pub fn multiply_add_relu0_as<U: Ordered>(a: impl Widen<U>, b: impl Widen<U>, c: U) -> U {
    U::rectified(a.cast(), b.cast(), c)
}

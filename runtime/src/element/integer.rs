//! The primitive integers.

use super::custom::{literal, own_wide, single_part};
use crate::factor::closed::in_ring;
use crate::grid::entrywise::Operation;
use crate::{Commutative, Element, element};
use core::num::Wrapping;

element! {
    impl Element for Wrapping<i128> {
        zero: Wrapping(0),
        one: Wrapping(1),
        literal: |text| Wrapping(text.to_ratio().0),
    }
}

/// An integer modulo a prime, which tells a true result from one that has wrapped past 2¹²⁸.
#[derive(Clone, Copy, PartialEq)]
struct Residue(u128);

impl Residue {
    /// The first prime after the leading bits of π, so that no likely number is a multiple of it.
    const PRIME: u128 = 0xc90f_daa2_2168_c241;

    const fn new(negative: bool, magnitude: u128) -> Self {
        Self(if negative { Self::PRIME - magnitude % Self::PRIME } else { magnitude } % Self::PRIME)
    }
}

operators! {
    [] Add add(a: Residue, b: Self) -> Self = Self((a.0 + b.0) % Self::PRIME);
    [] Sub sub(a: Residue, b: Self) -> Self = Self((a.0 + Self::PRIME - b.0) % Self::PRIME);
    [] Mul mul(a: Residue, b: Self) -> Self = Self(a.0 * b.0 % Self::PRIME);
}

element! {
    impl Element for Residue {
        zero: Residue(0),
        one: Residue(1),
        literal: |text| Residue::new(text.negative, text.numerator),
    }
}

macro_rules! integers {
    ($($integer:ident)*) => {$(
        impl Element for $integer {
            single_part!(0, 1);
            own_wide!();

            type Float = f32;

            const IS_INTEGER: bool = true;

            #[inline(always)]
            fn leniently(operation: Operation, wraps: bool, a: Self, b: Self) -> Self {
                let wrapped = match operation {
                    Operation::Add => a.wrapping_add(b),
                    Operation::Subtract => a.wrapping_sub(b),
                    Operation::Multiply => a.wrapping_mul(b),
                    _ => return a.wrapping_div(b),
                };
                match operation {
                    _ if wraps || (Self::MIN != 0 && (a == Self::MIN || b == Self::MIN || wrapped == Self::MIN)) => wrapped,
                    Operation::Add => a + b,
                    Operation::Subtract => a - b,
                    _ => a * b,
                }
            }
        }

        literal!([] $integer, |text| {
            let limit = if text.negative { (<$integer>::MIN as i128).unsigned_abs() } else { <$integer>::MAX as u128 };
            assert!(text.numerator <= limit, concat!("this literal does not fit in `", stringify!($integer), "`"));
            (if text.negative { text.numerator.wrapping_neg() } else { text.numerator }) as $integer
        });

        impl Commutative for $integer {
            /// Modular arithmetic is exact whenever the result fits, whatever happens on the way.
            #[inline(always)]
            fn determinant_of<const N: usize>(_: Option<Self::Wide>, grid: [[Self; N]; N]) -> Self {
                let Wrapping(wrapped) = in_ring(None, build!(i < N, j < N, Wrapping(grid[i][j] as i128)));
                let (result, residue) = (wrapped as Self, |x: Self| Residue::new(x < Self::ZERO, x.abs_diff(0) as u128));
                debug_assert!(
                    result as i128 == wrapped
                        && residue(result) == in_ring(None, build!(i < N, j < N, residue(grid[i][j]))),
                    "the determinant overflows its type"
                );
                result
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

//! What the elementary functions need of a float beyond arithmetic: its bits.

use super::reduction::{Remainder, reduce};
use crate::Real;

/// `f32`, `f64`, or a register of them.
pub trait Binary: Real {
    const IS_DOUBLE: bool;
    const FRACTION_BITS: i32 = if Self::IS_DOUBLE { 52 } else { 23 };

    fn and(a: Self, b: Self) -> Self;
    fn xor(a: Self, b: Self) -> Self;
    /// The sum of the bits as integers.
    fn add_bits(a: Self, b: Self) -> Self;
    fn shift_left(value: Self, bits: i32) -> Self;
    fn shift_right(value: Self, bits: i32) -> Self;

    /// For an angle of at least one half: the quadrant, and what is left of the angle as a sum of two.
    fn reduce_exactly(angle: Self) -> [Self; 3];

    #[inline(always)]
    fn either(single: f64, double: f64) -> Self {
        Self::from_f64(if Self::IS_DOUBLE { double } else { single })
    }

    /// Added to a small number, it leaves the nearest integer in the lowest bits.
    #[inline(always)]
    fn rounder() -> Self {
        Self::from_f64((3_u64 << (Self::FRACTION_BITS - 1)) as f64)
    }

    /// The first half of the digits. The product of two such numbers is exact.
    #[inline(always)]
    fn shortened(value: Self) -> Self {
        let dropped = Self::FRACTION_BITS / 2 + 1;
        Self::shift_left(Self::shift_right(value, dropped), dropped)
    }

    #[inline(always)]
    fn sign_bit(value: Self) -> Self {
        Self::and(value, Self::from_f64(-0.0))
    }

    /// `value`, negated where `source` has its sign bit.
    #[inline(always)]
    fn flip_by(value: Self, source: Self) -> Self {
        Self::xor(value, Self::sign_bit(source))
    }
}

macro_rules! binary {
    ($float:ident, $bits:ident) => {
        impl Binary for $float {
            const IS_DOUBLE: bool = $bits::BITS == 64;

            #[inline(always)]
            fn and(a: Self, b: Self) -> Self {
                Self::from_bits(a.to_bits() & b.to_bits())
            }

            #[inline(always)]
            fn xor(a: Self, b: Self) -> Self {
                Self::from_bits(a.to_bits() ^ b.to_bits())
            }

            #[inline(always)]
            fn add_bits(a: Self, b: Self) -> Self {
                Self::from_bits(a.to_bits().wrapping_add(b.to_bits()))
            }

            #[inline(always)]
            fn shift_left(value: Self, bits: i32) -> Self {
                Self::from_bits(value.to_bits() << bits)
            }

            #[inline(always)]
            fn shift_right(value: Self, bits: i32) -> Self {
                Self::from_bits(value.to_bits() >> bits)
            }

            #[cfg_attr(target_os = "cuda", inline(always))]
            #[cfg_attr(not(target_os = "cuda"), cold)]
            fn reduce_exactly(angle: Self) -> [Self; 3] {
                if !(0.5..Self::INFINITY).contains(&angle) {
                    return [0.0, Self::NAN, Self::NAN];
                }
                let (bits, fraction, bias) = (u64::from(angle.to_bits()), Self::FRACTION_BITS, Self::MAX_EXP - 1);
                let significand = (bits & ((1 << fraction) - 1) | 1 << fraction) << (52 - fraction);
                let Remainder { quadrant, is_negative, magnitude, zeros } =
                    reduce(significand, (bits >> fraction) as i32 - bias);
                let unit = Self::from_bits(((bias - 63 - zeros as i32) as $bits) << fraction)
                    * if is_negative { -1.0 } else { 1.0 };
                let low_bits = magnitude & (u64::MAX >> (fraction + 1));
                let (head, tail) = ((magnitude - low_bits) as Self * unit, low_bits as Self * unit);
                let sum = head + tail;
                [quadrant as Self, sum, tail - (sum - head)]
            }
        }
    };
}

binary!(f32, u32);
binary!(f64, u64);

#[inline(always)]
pub fn floor<T: Binary>(x: T) -> T {
    let whole = T::from_f64((1_u64 << T::FRACTION_BITS) as f64);
    let nearest = T::flip_by((x.abs() + whole) - whole, x);
    T::select(x.abs().less(whole), T::select(x.less(nearest), nearest - T::ONE, nearest), x)
}

#[inline(always)]
pub fn signum<T: Binary>(x: T) -> T {
    T::select(x.equal(x), T::flip_by(T::ONE, x), x)
}

/// The sum, and what its rounding lost. The first is zero or the larger.
#[inline(always)]
pub fn exact_sum<T: Binary>(leading: T, correction: T) -> (T, T) {
    let sum = leading + correction;
    (sum, correction - (sum - leading))
}

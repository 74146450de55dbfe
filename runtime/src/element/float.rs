//! `f32` and `f64`.

use super::custom::{literal, ordered_field, own_wide, single_part};
use crate::arch::{self, Job, Math};
use crate::dense::registers;
use crate::grid::entrywise::Operation;
use crate::math::on_bits;
use crate::number::Floats;
use crate::number::functions::for_each_function;
use crate::{Element, Real, RealOrComplex};

macro_rules! on_bits {
    ($($(#[$doc:meta])* $name:ident($first:ident $(, $second:ident)?);)*) => {$(
        #[cfg_attr(target_os = "cuda", inline(always))]
        #[cfg_attr(not(target_os = "cuda"), inline)]
        fn $name(self $(, $second: Self)?) -> Self {
            on_bits::$name(self $(, $second)?)
        }
    )*};
}

macro_rules! float {
    ($float:ident, $from_literal:ident) => {
        impl Element for $float {
            single_part!(0.0, 1.0);
            own_wide!();

            type Float = Self;

            const FLOATS: Floats<Self, Self> = Floats::PLAIN;

            #[inline(always)]
            fn negate(value: Self) -> Self {
                -value
            }

            #[inline(always)]
            fn add_product(sum: Self, a: Self, b: Self) -> Self {
                if arch::FUSES { Math::fused(a, b, sum) } else { sum + a * b }
            }

            #[inline(always)]
            fn subtract_product(sum: Self, a: Self, b: Self) -> Self {
                if arch::FUSES { Math::fused(-a, b, sum) } else { sum - a * b }
            }

            #[inline(always)]
            fn entrywise<const R: usize, const C: usize>(operation: Operation, operands: [&[[Self; C]; R]; 3]) -> Option<[[Self; C]; R]> {
                registers::entrywise(operation, operands)
            }

            #[inline(always)]
            fn multiply_add(a: Self, b: Self, c: Self) -> Self {
                Math::fused(a, b, c)
            }
        }

        literal!([] $float, |text| text.$from_literal());
        ordered_field!([] $float, $float, |x| x.abs(), determinant_in_floats);

        impl RealOrComplex for $float {
            type WideFloat = Self;
            type RealPart = Self;
        }

        impl Real for $float {
            type Mask = bool;
            type WideReal = Self;

            const EPSILON: Self = $float::EPSILON;
            const MIN_POSITIVE: Self = $float::MIN_POSITIVE;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                Math::root(self)
            }

            #[cfg_attr(target_os = "cuda", inline(always))]
            #[cfg_attr(not(target_os = "cuda"), inline)]
            fn sin_cos(self) -> (Self, Self) {
                on_bits::sin_cos(self)
            }

            for_each_function!([on_bits]);

            #[inline(always)]
            fn less(self, other: Self) -> bool {
                self < other
            }

            #[inline(always)]
            fn less_equal(self, other: Self) -> bool {
                self <= other
            }

            #[inline(always)]
            fn equal(self, other: Self) -> bool {
                self == other
            }

            #[inline(always)]
            fn abs(self) -> Self {
                $float::abs(self)
            }

            #[inline(always)]
            fn on_registers(job: &mut impl Job<Self>) -> usize {
                arch::on_registers(job)
            }

            #[inline(always)]
            fn has_sign_bit(value: Self) -> bool {
                value.is_sign_negative()
            }

            #[inline(always)]
            fn reciprocal_of_power(power: Self) -> Self {
                Self::from_bits((Self::ONE.to_bits() << 1).wrapping_sub(power.to_bits()))
            }

            #[inline(always)]
            fn to_integer(value: Self, is_signed: bool) -> u32 {
                if is_signed { value as i32 as u32 } else { value as u32 }
            }

            #[inline(always)]
            fn from_integer(bits: u32, is_signed: bool) -> Self {
                if is_signed { bits as i32 as Self } else { bits as Self }
            }

            #[inline(always)]
            fn exponent_part(value: Self) -> Self {
                Self::from_bits(value.to_bits() & Self::INFINITY.to_bits())
            }
        }
    };
}

float!(f32, to_f32);
float!(f64, to_f64);

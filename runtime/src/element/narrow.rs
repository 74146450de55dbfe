//! `f16`, `bf16` and `Tf32`: floats that are stored narrow and summed in `f32`.

use super::custom::{literal, ordered_field, single_part};
use crate::arch::ViaSingle;
use crate::arch::rounding::{f64_to_odd_f32, multiply_add_to_odd};
use crate::grid::entrywise::Operation;
use crate::number::functions::for_each_function;
use crate::{Element, Real, RealOrComplex, Tf32};

#[cfg(feature = "half")]
use half::{bf16, f16};

macro_rules! in_single {
    ($($(#[$doc:meta])* $name:ident($first:ident $(, $second:ident)?);)*) => {$(
        #[inline(always)]
        fn $name(self $(, $second: Self)?) -> Self {
            Self::narrow(Real::$name(self.widen() $(, $second.widen())?))
        }
    )*};
}

macro_rules! narrow_float {
    ($float:ident, $const_from_f32:ident) => {
        impl Element for $float {
            single_part!($float::ZERO, $float::ONE);
            const IS_NARROW: bool = true;
            type Wide = f32;
            type Float = f32;

            #[inline(always)]
            fn widen(self) -> f32 {
                ViaSingle::to_single(self)
            }

            #[inline(always)]
            fn narrow(wide: f32) -> Self {
                ViaSingle::from_single(wide)
            }

            #[inline(always)]
            fn negate(value: Self) -> Self {
                -value
            }

            #[inline(always)]
            fn multiply_add(a: Self, b: Self, c: Self) -> Self {
                match ViaSingle::packed(Operation::MultiplyAdd, [&[[a]], &[[b]], &[[c]]]) {
                    Some([[result]]) => result,
                    None => Self::narrow(multiply_add_to_odd(a.widen(), b.widen(), c.widen())),
                }
            }

            #[inline(always)]
            fn widen_all<const R: usize, const C: usize>(grid: [[Self; C]; R]) -> [[f32; C]; R] {
                ViaSingle::all_to_single(grid)
            }

            #[inline(always)]
            fn narrow_all<const R: usize, const C: usize>(grid: [[f32; C]; R]) -> [[Self; C]; R] {
                ViaSingle::all_from_single(grid)
            }

            #[inline(always)]
            fn entrywise<const R: usize, const C: usize>(
                operation: Operation,
                operands: [&[[Self; C]; R]; 3],
            ) -> Option<[[Self; C]; R]> {
                match ViaSingle::packed(operation, operands) {
                    // `Tf32`'s subnormals are too close to those of `f32` for that.
                    None if size_of::<Self>() == 2 => through_f32(operation, *operands[0], *operands[1]),
                    packed => packed,
                }
            }
        }

        literal!([] $float, |text| $float::$const_from_f32(f64_to_odd_f32(text.sticky)));
        ordered_field!([] $float, f32, |x| x.widen().abs(), determinant_in_floats);

        impl RealOrComplex for $float {
            type WideFloat = f32;
            type RealPart = Self;
        }

        impl Real for $float {
            type Mask = bool;
            type WideReal = f32;

            const EPSILON: Self = $float::EPSILON;
            const MIN_POSITIVE: Self = $float::MIN_POSITIVE;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                Self::narrow(f64_to_odd_f32(value))
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                Self::narrow(Real::sqrt(self.widen()))
            }

            #[inline(always)]
            fn sin_cos(self) -> (Self, Self) {
                let (sine, cosine) = Real::sin_cos(self.widen());
                (Self::narrow(sine), Self::narrow(cosine))
            }

            for_each_function!([in_single]);

            #[inline(always)]
            fn less(self, other: Self) -> bool {
                self.widen() < other.widen()
            }

            #[inline(always)]
            fn less_equal(self, other: Self) -> bool {
                self.widen() <= other.widen()
            }

            #[inline(always)]
            fn has_sign_bit(value: Self) -> bool {
                value.to_bits().leading_zeros() == 0
            }

            #[inline(always)]
            fn exponent_part(value: Self) -> Self {
                Self::narrow(Real::exponent_part(value.widen()))
            }
        }
    };
}

#[cfg(feature = "half")]
narrow_float!(f16, from_f32_const);
#[cfg(feature = "half")]
narrow_float!(bf16, from_f32_const);
narrow_float!(Tf32, from_f32);

/// Correctly rounded, since `f32` has more than twice the digits of a 16-bit float.
#[inline(always)]
fn through_f32<T: Element<Wide = f32>, const R: usize, const C: usize>(
    operation: Operation,
    a: [[T; C]; R],
    b: [[T; C]; R],
) -> Option<[[T; C]; R]> {
    if !matches!(operation, Operation::Add | Operation::Subtract | Operation::Multiply | Operation::Divide) {
        return None;
    }
    let (a, b) = (T::widen_all(a), T::widen_all(b));
    Some(T::narrow_all(build!(
        i < R,
        j < C,
        match operation {
            Operation::Add => a[i][j] + b[i][j],
            Operation::Subtract => a[i][j] - b[i][j],
            Operation::Multiply => a[i][j] * b[i][j],
            _ => a[i][j] / b[i][j],
        }
    )))
}

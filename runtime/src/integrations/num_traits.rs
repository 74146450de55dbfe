//! num-traits.

use crate::{Array, Cast, Element, Matrix, Quaternion, Real, Tf32};
use num_traits::{Bounded, ConstOne, ConstZero, FromPrimitive, Num, NumCast, One, ToPrimitive, Zero};

macro_rules! identities {
    ($([$($generics:tt)*] $type:ty, $zero:expr, [$($square_generics:tt)*] $square:ty, $one:expr;)*) => {$(
        impl<$($generics)*> Zero for $type {
            fn zero() -> Self {
                $zero
            }

            fn is_zero(&self) -> bool {
                *self == $zero
            }
        }

        impl<$($generics)*> ConstZero for $type {
            const ZERO: Self = $zero;
        }

        impl<$($square_generics)*> One for $square {
            fn one() -> Self {
                $one
            }
        }

        impl<$($square_generics)*> ConstOne for $square {
            const ONE: Self = $one;
        }
    )*};
}

identities! {
    [] Tf32, Tf32::ZERO, [] Tf32, Tf32::ONE;
    [T: Real + PartialEq] Quaternion<T>, <Self as Element>::ZERO, [T: Real] Quaternion<T>, Self::identity();
    [T: Element + PartialEq, const N: usize] Array<T, N>, <Self as Element>::ZERO, [T: Element, const N: usize] Array<T, N>, <Self as Element>::ONE;
    [T: Element + PartialEq, const R: usize, const C: usize] Matrix<T, R, C>, Self::zero(), [T: Element, const N: usize] Matrix<T, N, N>, Self::identity();
}

impl Num for Tf32 {
    type FromStrRadixErr = <f64 as Num>::FromStrRadixErr;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f64::from_str_radix(text, radix).map(Self::from_f64)
    }
}

impl Bounded for Tf32 {
    fn min_value() -> Self {
        -Self::MAX
    }

    fn max_value() -> Self {
        Self::MAX
    }
}

impl ToPrimitive for Tf32 {
    fn to_i64(&self) -> Option<i64> {
        Self::to_f32(*self).to_i64()
    }

    fn to_u64(&self) -> Option<u64> {
        Self::to_f32(*self).to_u64()
    }

    fn to_i128(&self) -> Option<i128> {
        Self::to_f32(*self).to_i128()
    }

    fn to_u128(&self) -> Option<u128> {
        Self::to_f32(*self).to_u128()
    }

    fn to_f64(&self) -> Option<f64> {
        Some(Self::to_f64(*self))
    }
}

impl FromPrimitive for Tf32 {
    fn from_i64(value: i64) -> Option<Self> {
        Some(value.cast())
    }

    fn from_u64(value: u64) -> Option<Self> {
        Some(value.cast())
    }

    fn from_i128(value: i128) -> Option<Self> {
        Some(value.cast())
    }

    fn from_u128(value: u128) -> Option<Self> {
        Some(value.cast())
    }

    fn from_f64(value: f64) -> Option<Self> {
        Some(value.cast())
    }
}

impl NumCast for Tf32 {
    fn from<T: ToPrimitive>(value: T) -> Option<Self> {
        // From here on `f64` may already have rounded an integer.
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let nearest = value.to_f64()?;
        let whole = || value.to_i128().map(Cast::cast).or_else(|| value.to_u128().map(Cast::cast));
        (nearest.abs() >= EXACT).then(whole).flatten().or(Some(Self::from_f64(nearest)))
    }
}

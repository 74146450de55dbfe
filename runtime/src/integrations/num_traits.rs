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

macro_rules! primitives {
    ($($number:ident $to:ident $from:ident),*) => {
        impl ToPrimitive for Tf32 {$(
            fn $to(&self) -> Option<$number> {
                Self::to_f32(*self).$to()
            }
        )*}

        impl FromPrimitive for Tf32 {$(
            fn $from(value: $number) -> Option<Self> {
                Some(Cast::cast(value))
            }
        )*}
    };
}

primitives!(i64 to_i64 from_i64, u64 to_u64 from_u64, i128 to_i128 from_i128, u128 to_u128 from_u128, f64 to_f64 from_f64);

impl NumCast for Tf32 {
    fn from<T: ToPrimitive>(value: T) -> Option<Self> {
        // From here on `f64` may already have rounded an integer.
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let nearest = value.to_f64()?;
        let whole = || value.to_i128().map(Cast::cast).or_else(|| value.to_u128().map(Cast::cast));
        (nearest.abs() >= EXACT).then(whole).flatten().or(Some(Self::from_f64(nearest)))
    }
}

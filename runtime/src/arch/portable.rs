//! Targets without vector code, whose register is one number.

use super::Math;
use super::register::{Register, intrinsics};
use super::tiers::only_register;

#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Single<F>(F);

macro_rules! singles {
    ($($float:ident),*) => {$(
        impl Register for Single<$float> {
            type Number = $float;
            type Bits = bool;
            intrinsics! {
                add(a: Self, b: Self) -> Self = Self(a.0 + b.0);
                subtract(a: Self, b: Self) -> Self = Self(a.0 - b.0);
                multiply(a: Self, b: Self) -> Self = Self(a.0 * b.0);
                divide(a: Self, b: Self) -> Self = Self(a.0 / b.0);
                root(a: Self) -> Self = Self(Math::root(a.0));
                fused(a: Self, b: Self, c: Self) -> Self = Self(Math::fused(a.0, b.0, c.0));
                and(a: Self, b: Self) -> Self = Self($float::from_bits(a.0.to_bits() & b.0.to_bits()));
                xor(a: Self, b: Self) -> Self = Self($float::from_bits(a.0.to_bits() ^ b.0.to_bits()));
                add_bits(a: Self, b: Self) -> Self = Self($float::from_bits(a.0.to_bits().wrapping_add(b.0.to_bits())));
                shift_left(a: Self, bits: i32) -> Self = Self($float::from_bits(a.0.to_bits() << bits));
                shift_right(a: Self, bits: i32) -> Self = Self($float::from_bits(a.0.to_bits() >> bits));
                less(a: Self, b: Self) -> bool = a.0 < b.0;
                less_equal(a: Self, b: Self) -> bool = a.0 <= b.0;
                select(mask: bool, yes: Self, no: Self) -> Self = if mask { yes } else { no };
                both(a: bool, b: bool) -> bool = a & b;
                either(a: bool, b: bool) -> bool = a | b;
                differ(a: bool, b: bool) -> bool = a ^ b;
                any(mask: bool) -> bool = mask;
                evens(a: Self, _b: Self) -> Self = a;
                odds(_a: Self, b: Self) -> Self = b;
            }
        }

        only_register!($float: Single<$float>);
    )*};
}

singles!(f32, f64);

//! WebAssembly's `simd128`. It has no fused multiply-add.

use super::register::intrinsics;
use super::tiers::only_register;
use super::{Lanes, Register};
use core::arch::wasm32::*;

macro_rules! simd128 {
    (
        $number:ty: $register:ident, [$($name:ident $instruction:ident),*],
        $root:ident $less:ident $less_equal:ident $left:ident $right:ident, $evens:expr, $odds:expr
    ) => {
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        pub struct $register(v128);

        impl Register for $register {
            type Number = $number;
            type Bits = v128;
            intrinsics! {
                $($name(a: Self, b: Self) -> Self = Self($instruction(a.0, b.0));)*
                root(a: Self) -> Self = Self($root(a.0));
                fused(a: Self, b: Self, c: Self) -> Self = Lanes(a).fused_by_lane(Lanes(b), Lanes(c)).0;
                and(a: Self, b: Self) -> Self = Self(v128_and(a.0, b.0));
                xor(a: Self, b: Self) -> Self = Self(v128_xor(a.0, b.0));
                shift_left(a: Self, bits: i32) -> Self = Self($left(a.0, bits as u32));
                shift_right(a: Self, bits: i32) -> Self = Self($right(a.0, bits as u32));
                less(a: Self, b: Self) -> v128 = $less(a.0, b.0);
                less_equal(a: Self, b: Self) -> v128 = $less_equal(a.0, b.0);
                select(mask: v128, yes: Self, no: Self) -> Self = Self(v128_bitselect(yes.0, no.0, mask));
                both(a: v128, b: v128) -> v128 = v128_and(a, b);
                either(a: v128, b: v128) -> v128 = v128_or(a, b);
                differ(a: v128, b: v128) -> v128 = v128_xor(a, b);
                any(mask: v128) -> bool = v128_any_true(mask);
                evens(a: Self, b: Self) -> Self = Self($evens(a.0, b.0));
                odds(a: Self, b: Self) -> Self = Self($odds(a.0, b.0));
            }
        }

        only_register!($number: $register);
    };
}

simd128!(
    f32: Singles, [add f32x4_add, subtract f32x4_sub, multiply f32x4_mul, divide f32x4_div, add_bits u32x4_add],
    f32x4_sqrt f32x4_lt f32x4_le u32x4_shl u32x4_shr, u32x4_shuffle::<0, 2, 4, 6>, u32x4_shuffle::<1, 3, 5, 7>
);
simd128!(
    f64: Doubles, [add f64x2_add, subtract f64x2_sub, multiply f64x2_mul, divide f64x2_div, add_bits u64x2_add],
    f64x2_sqrt f64x2_lt f64x2_le u64x2_shl u64x2_shr, u64x2_shuffle::<0, 2>, u64x2_shuffle::<1, 3>
);

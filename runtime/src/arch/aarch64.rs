//! NEON.

use super::Register;
use super::register::intrinsics;
use super::tiers::only_register;
use core::arch::aarch64::*;
use core::mem::transmute;

macro_rules! neon {
    (
        $number:ty: $register:ty, $bits:ty, $arithmetic:tt,
        $fused:ident $less:ident $less_equal:ident $select:ident $and:ident $or:ident $xor:ident $add:ident $shift:ident $counts:ident
    ) => {
        impl Register for $register {
            type Number = $number;
            type Bits = $bits;
            intrinsics! $arithmetic
            intrinsics! {
                fused(a: Self, b: Self, c: Self) -> Self = $fused(c, a, b);
                and(a: Self, b: Self) -> Self = transmute::<$bits, Self>($and(transmute::<Self, $bits>(a), transmute::<Self, $bits>(b)));
                xor(a: Self, b: Self) -> Self = transmute::<$bits, Self>($xor(transmute::<Self, $bits>(a), transmute::<Self, $bits>(b)));
                add_bits(a: Self, b: Self) -> Self = transmute::<$bits, Self>($add(transmute::<Self, $bits>(a), transmute::<Self, $bits>(b)));
                shift_left(a: Self, bits: i32) -> Self = transmute::<$bits, Self>($shift(transmute::<Self, $bits>(a), $counts(bits as _)));
                shift_right(a: Self, bits: i32) -> Self = Self::shift_left(a, -bits);
                less(a: Self, b: Self) -> $bits = $less(a, b);
                less_equal(a: Self, b: Self) -> $bits = $less_equal(a, b);
                select(mask: $bits, yes: Self, no: Self) -> Self = $select(mask, yes, no);
                both(a: $bits, b: $bits) -> $bits = $and(a, b);
                either(a: $bits, b: $bits) -> $bits = $or(a, b);
                differ(a: $bits, b: $bits) -> $bits = $xor(a, b);
                any(mask: $bits) -> bool = vmaxvq_u8(transmute::<$bits, uint8x16_t>(mask)) != 0;
            }
        }

        only_register!($number: $register);
    };
}

neon!(
    f32: float32x4_t, uint32x4_t, { vaddq_f32 vsubq_f32 vmulq_f32 vdivq_f32 vsqrtq_f32 vuzp1q_f32, vuzp2q_f32 },
    vfmaq_f32 vcltq_f32 vcleq_f32 vbslq_f32 vandq_u32 vorrq_u32 veorq_u32 vaddq_u32 vshlq_u32 vdupq_n_s32
);
neon!(
    f64: float64x2_t, uint64x2_t, { vaddq_f64 vsubq_f64 vmulq_f64 vdivq_f64 vsqrtq_f64 vuzp1q_f64, vuzp2q_f64 },
    vfmaq_f64 vcltq_f64 vcleq_f64 vbslq_f64 vandq_u64 vorrq_u64 veorq_u64 vaddq_u64 vshlq_u64 vdupq_n_s64
);

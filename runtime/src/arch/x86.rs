//! SSE2, AVX2 with FMA, and AVX-512.

use super::register::intrinsics;
use super::{Lanes, Register, Tiers};
use core::arch::asm;
use core::arch::x86_64::*;
use core::mem::{MaybeUninit, transmute};

/// The methods of `Register` that are only hints. Miri runs no assembly.
macro_rules! hints {
    ($register:ty, $class:ident, $feature:literal) => {
        #[inline(always)]
        fn prefetch(address: *const u8) {
            // SAFETY: every x86-64 has it, and it takes any address.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
        }

        #[cfg(not(miri))]
        #[inline(always)]
        fn pinned(a: Self) -> Self {
            #[target_feature(enable = $feature)]
            #[inline]
            fn through_register(mut a: $register) -> $register {
                // SAFETY: it is only a comment.
                unsafe { asm!("/* {} */", inout($class) a, options(pure, nomem, nostack, preserves_flags)) };
                a
            }
            // SAFETY: the processor has this register; see `Register`.
            unsafe { through_register(a) }
        }

        #[cfg(not(miri))]
        #[inline(always)]
        fn pinned_integer(mut value: i64) -> i64 {
            // SAFETY: it is only a comment.
            unsafe { asm!("/* {} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags)) };
            value
        }
    };
}

macro_rules! tiers {
    ($number:ty: $sse:ty, $avx:ty, $avx512:ty) => {
        impl Tiers for $number {
            type Widest = $avx512;
            type Middle = $avx;
            type Baseline = $sse;
            #[cfg(target_feature = "avx2")]
            type Inlined = $avx;
            #[cfg(not(target_feature = "avx2"))]
            type Inlined = $sse;

            /// LLVM leaves alone any loop that has assembly in it.
            #[cfg(not(miri))]
            #[inline(always)]
            fn keep_loop() {
                // SAFETY: it is empty.
                unsafe { asm!("", options(nomem, nostack, preserves_flags)) }
            }
        }
    };
}

tiers!(f32: __m128, __m256, __m512);
tiers!(f64: __m128d, __m256d, __m512d);

/// The methods of a register whose masks are registers too.
macro_rules! bitwise {
    ($fused:ident $and:ident $or:ident $xor:ident $and_not:ident $signs:ident) => {
        type Bits = Self;
        intrinsics! {
            fused(a: Self, b: Self, c: Self) -> Self = $fused(a, b, c);
            and(a: Self, b: Self) -> Self = $and(a, b);
            xor(a: Self, b: Self) -> Self = $xor(a, b);
            select(mask: Self, yes: Self, no: Self) -> Self = $or($and(mask, yes), $and_not(mask, no));
            both(a: Self, b: Self) -> Self = $and(a, b);
            either(a: Self, b: Self) -> Self = $or(a, b);
            differ(a: Self, b: Self) -> Self = $xor(a, b);
            any(mask: Self) -> bool = $signs(mask) != 0;
            signs(a: Self) -> u32 = $signs(a) as u32;
        }
    };
}

/// LLVM does not find these instructions from a comparison and a choice.
macro_rules! extremes {
    ($larger:ident $smaller:ident) => {
        intrinsics! {
            larger(a: Self, b: Self) -> Self = $larger(a, b);
            smaller(a: Self, b: Self) -> Self = $smaller(a, b);
        }
    };
}

macro_rules! integers {
    ($integers:ty, $add:ident $left:ident $right:ident) => {
        intrinsics! {
            add_bits(a: Self, b: Self) -> Self = transmute::<$integers, Self>($add(transmute::<Self, $integers>(a), transmute::<Self, $integers>(b)));
            shift_left(a: Self, bits: i32) -> Self = transmute::<$integers, Self>($left(transmute::<Self, $integers>(a), _mm_cvtsi32_si128(bits)));
            shift_right(a: Self, bits: i32) -> Self = transmute::<$integers, Self>($right(transmute::<Self, $integers>(a), _mm_cvtsi32_si128(bits)));
        }
    };
}

/// The instruction multiplies the low halves of each 64 bits.
macro_rules! products {
    ($integers:ty, $multiply:ident $left:ident $right:ident $all:ident) => {
        intrinsics! {
            multiply_words(a: Self, b: Self) -> [Self; 2] = {
                let (a, b) = (transmute::<Self, $integers>(a), transmute::<Self, $integers>(b));
                let (even, odd) = ($multiply(a, b), $multiply($right::<32>(a), $right::<32>(b)));
                let [even, moved_down, odd, moved_up, low, high] =
                    transmute::<[$integers; 6], [Self; 6]>([even, $right::<32>(even), odd, $left::<32>(odd), $all(0xffff_ffff), $all(-1 << 32)]);
                if size_of::<Self::Number>() == 8 {
                    [even, moved_down]
                } else {
                    [Self::xor(Self::and(even, low), moved_up), Self::xor(moved_down, Self::and(odd, high))]
                }
            };
        }
    };
}

/// The methods that only a register of `f32` needs.
macro_rules! words {
    ($integers:ty, $greater:ident, $truncate:ident $convert:ident) => {
        intrinsics! {
            less_words(a: Self, b: Self) -> Self::Bits =
                core::mem::transmute_copy(&$greater(transmute::<Self, $integers>(b), transmute::<Self, $integers>(a)));
            truncate_words(a: Self) -> Self = transmute::<$integers, Self>($truncate(a));
            from_words(a: Self) -> Self = $convert(transmute::<Self, $integers>(a));
        }
    };
}

/// The methods of a register that is wider than 128 bits and needs more than the baseline.
macro_rules! wide {
    ($features:literal, $compare:ident, $part:ty, $parts:literal) => {
        intrinsics! {
            less(a: Self, b: Self) -> Self::Bits = $compare::<_CMP_LT_OQ>(a, b);
            less_equal(a: Self, b: Self) -> Self::Bits = $compare::<_CMP_LE_OQ>(a, b);
        }

        #[inline(always)]
        fn load_parts<'a>(numbers: impl Fn(usize) -> &'a [Self::Number]) -> Self {
            let parts = build!(k < $parts, Lanes::<$part>::load(numbers(k)).0);
            // SAFETY: both types are the same numbers in the same order.
            unsafe { transmute::<[$part; $parts], Self>(parts) }
        }

        #[inline(always)]
        fn store_parts(value: Self, numbers: &mut [Self::Number], stride: usize) {
            // SAFETY: as in `load_parts`.
            let parts = unsafe { transmute::<Self, [$part; $parts]>(value) };
            each!(k < $parts, { Lanes(parts[k]).store(&mut numbers[k * stride..]) });
        }

        #[inline(always)]
        fn call<A, B, C>(a: A, b: B, c: C, work: impl FnOnce(A, B, C)) {
            #[target_feature(enable = $features)]
            #[inline]
            fn with_features<A, B, C>(a: A, b: B, c: C, work: impl FnOnce(A, B, C)) {
                work(a, b, c);
            }
            // SAFETY: the processor has these features; see `Register`.
            unsafe { with_features(a, b, c, work) }
        }

        #[inline(always)]
        fn enter<O>(work: impl FnOnce() -> O) -> O {
            // Every processor with AVX2 has that instruction too.
            #[target_feature(enable = $features, enable = "popcnt")]
            #[inline(never)]
            fn with_features<O>(work: impl FnOnce() -> O) -> O {
                // LLVM aligns the stack for a variable but not for spills, which would straddle cache lines.
                core::hint::black_box(&MaybeUninit::<__m512>::uninit());
                work()
            }
            // SAFETY: the processor has these features; see `Register`.
            unsafe { with_features(work) }
        }
    };
}

macro_rules! sse {
    ($register:ty, $number:ty, $less:ident $less_equal:ident $add:ident $left:ident $right:ident, $arithmetic:tt, $bitwise:tt, $extremes:tt $(, $words:tt)?) => {
        impl Register for $register {
            type Number = $number;
            intrinsics! $arithmetic
            bitwise! $bitwise
            extremes! $extremes
            integers!(__m128i, $add $left $right);
            products!(__m128i, _mm_mul_epu32 _mm_slli_epi64 _mm_srli_epi64 _mm_set1_epi64x);
            $(words! $words)?
            hints!($register, xmm_reg, "sse2");
            intrinsics! {
                less(a: Self, b: Self) -> Self = $less(a, b);
                less_equal(a: Self, b: Self) -> Self = $less_equal(a, b);
            }
        }
    };
}

sse!(
    __m128, f32, _mm_cmplt_ps _mm_cmple_ps _mm_add_epi32 _mm_sll_epi32 _mm_srl_epi32,
    { _mm_add_ps _mm_sub_ps _mm_mul_ps _mm_div_ps _mm_sqrt_ps _mm_shuffle_ps::<0x88>, _mm_shuffle_ps::<0xdd> },
    { _mm_fmadd_ps _mm_and_ps _mm_or_ps _mm_xor_ps _mm_andnot_ps _mm_movemask_ps },
    { _mm_max_ps _mm_min_ps },
    { __m128i, _mm_cmpgt_epi32, _mm_cvttps_epi32 _mm_cvtepi32_ps }
);
sse!(
    __m128d, f64, _mm_cmplt_pd _mm_cmple_pd _mm_add_epi64 _mm_sll_epi64 _mm_srl_epi64,
    { _mm_add_pd _mm_sub_pd _mm_mul_pd _mm_div_pd _mm_sqrt_pd _mm_unpacklo_pd, _mm_unpackhi_pd },
    { _mm_fmadd_pd _mm_and_pd _mm_or_pd _mm_xor_pd _mm_andnot_pd _mm_movemask_pd },
    { _mm_max_pd _mm_min_pd }
);

/// For each byte, the positions of its bits that are set, a byte each.
const fn set_bits() -> [i64; 256] {
    let (mut table, mut byte) = ([0; 256], 1_usize);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as i64;
        byte += 1;
    }
    table
}

impl Register for __m256 {
    type Number = f32;
    intrinsics!(_mm256_add_ps _mm256_sub_ps _mm256_mul_ps _mm256_div_ps _mm256_sqrt_ps _mm256_shuffle_ps::<0x88>, _mm256_shuffle_ps::<0xdd>);
    bitwise!(_mm256_fmadd_ps _mm256_and_ps _mm256_or_ps _mm256_xor_ps _mm256_andnot_ps _mm256_movemask_ps);
    extremes!(_mm256_max_ps _mm256_min_ps);
    integers!(__m256i, _mm256_add_epi32 _mm256_sll_epi32 _mm256_srl_epi32);
    products!(__m256i, _mm256_mul_epu32 _mm256_slli_epi64 _mm256_srli_epi64 _mm256_set1_epi64x);
    words!(__m256i, _mm256_cmpgt_epi32, _mm256_cvttps_epi32 _mm256_cvtepi32_ps);
    hints!(__m256, ymm_reg, "avx");
    // The mask leaves out what is past the slice.
    intrinsics! {
        load_some(numbers: &[f32]) -> Self = _mm256_maskload_ps(
            numbers.as_ptr(),
            _mm256_cmpgt_epi32(_mm256_set1_epi32(numbers.len().min(8) as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)),
        );
        keep_where(bits: u32, values: &[u32], room: &mut [MaybeUninit<u32>]) -> () = each!(part < 4, {
            let (own, at) = (bits >> (8 * part) & 255, (bits & ((1 << (8 * part)) - 1)).count_ones() as usize);
            let places = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(const { &set_bits() }[own as usize]));
            let kept = _mm256_permutevar8x32_epi32(_mm256_loadu_si256(values[8 * part..][..8].as_ptr().cast()), places);
            _mm256_storeu_si256(room[at..][..8].as_mut_ptr().cast(), kept);
        });
    }
    wide!("avx2,fma", _mm256_cmp_ps, __m128, 2);
}

impl Register for __m256d {
    type Number = f64;
    intrinsics!(_mm256_add_pd _mm256_sub_pd _mm256_mul_pd _mm256_div_pd _mm256_sqrt_pd _mm256_unpacklo_pd, _mm256_unpackhi_pd);
    bitwise!(_mm256_fmadd_pd _mm256_and_pd _mm256_or_pd _mm256_xor_pd _mm256_andnot_pd _mm256_movemask_pd);
    extremes!(_mm256_max_pd _mm256_min_pd);
    integers!(__m256i, _mm256_add_epi64 _mm256_sll_epi64 _mm256_srl_epi64);
    products!(__m256i, _mm256_mul_epu32 _mm256_slli_epi64 _mm256_srli_epi64 _mm256_set1_epi64x);
    hints!(__m256d, ymm_reg, "avx");
    // The mask leaves out what is past the slice.
    intrinsics! {
        load_some(numbers: &[f64]) -> Self = _mm256_maskload_pd(
            numbers.as_ptr(),
            _mm256_cmpgt_epi64(_mm256_set1_epi64x(numbers.len().min(4) as i64), _mm256_setr_epi64x(0, 1, 2, 3)),
        );
    }
    wide!("avx2,fma", _mm256_cmp_pd, __m128d, 2);
}

/// The methods of a register whose masks are integers.
macro_rules! masked {
    ($bits:ty, $fused:ident $and:ident $xor:ident $blend:ident $load:ident $store:ident $signs:ident $cast:ident, $half:ty, $parts:ident) => {
        type Bits = $bits;

        #[inline(always)]
        fn load_pairs<'a>(numbers: impl Fn(usize) -> &'a [Self::Number]) -> [Self; 2] {
            let pairs = build!(k < 4, Lanes::<$half>::load(numbers(k)).0);
            // SAFETY: both types are the same numbers in the same order, and the processor has this register.
            unsafe {
                let [a, b] = transmute::<[$half; 4], [Self; 2]>(pairs);
                let (a, b) = (Self::pinned(a), Self::pinned(b));
                [$parts::<0x88>(a, b), $parts::<0xdd>(a, b)]
            }
        }

        // The masks leave out what is past the slice.
        intrinsics! {
            load_some(numbers: &[Self::Number]) -> Self = $load(((1_u32 << numbers.len().min(16)) - 1) as $bits, numbers.as_ptr());
            store_some(value: Self, numbers: &mut [MaybeUninit<Self::Number>]) -> () =
                $store(numbers.as_mut_ptr().cast(), ((1_u32 << numbers.len().min(16)) - 1) as $bits, value);
        }
        intrinsics! {
            fused(a: Self, b: Self, c: Self) -> Self = $fused(a, b, c);
            and(a: Self, b: Self) -> Self = $and(a, b);
            xor(a: Self, b: Self) -> Self = $xor(a, b);
            select(mask: $bits, yes: Self, no: Self) -> Self = $blend(mask, no, yes);
            both(a: $bits, b: $bits) -> $bits = a & b;
            either(a: $bits, b: $bits) -> $bits = a | b;
            differ(a: $bits, b: $bits) -> $bits = a ^ b;
            any(mask: $bits) -> bool = mask != 0;
            signs(a: Self) -> u32 = $signs($cast(a)).into();
            keep_where(bits: u32, values: &[u32], room: &mut [MaybeUninit<u32>]) -> () = each!(half < 2, {
                let (all, at) = (_mm512_loadu_si512(values[16 * half..][..16].as_ptr().cast()), half * (bits as u16).count_ones() as usize);
                _mm512_storeu_si512(room[at..][..16].as_mut_ptr().cast(), _mm512_maskz_compress_epi32((bits >> (16 * half)) as u16, all));
            });
        }
    };
}

impl Register for __m512 {
    type Number = f32;
    intrinsics!(_mm512_add_ps _mm512_sub_ps _mm512_mul_ps _mm512_div_ps _mm512_sqrt_ps _mm512_shuffle_ps::<0x88>, _mm512_shuffle_ps::<0xdd>);
    extremes!(_mm512_max_ps _mm512_min_ps);
    integers!(__m512i, _mm512_add_epi32 _mm512_sll_epi32 _mm512_srl_epi32);
    products!(__m512i, _mm512_mul_epu32 _mm512_slli_epi64 _mm512_srli_epi64 _mm512_set1_epi64);
    words!(__m512i, _mm512_cmpgt_epi32_mask, _mm512_cvttps_epi32 _mm512_cvtepi32_ps);
    hints!(__m512, zmm_reg, "avx512f");
    masked!(u16, _mm512_fmadd_ps _mm512_and_ps _mm512_xor_ps _mm512_mask_blend_ps _mm512_maskz_loadu_ps _mm512_mask_storeu_ps _mm512_movepi32_mask _mm512_castps_si512, __m256, _mm512_shuffle_f32x4);
    wide!("avx2,fma,avx512f,avx512dq", _mm512_cmp_ps_mask, __m128, 4);
}

impl Register for __m512d {
    type Number = f64;
    intrinsics!(_mm512_add_pd _mm512_sub_pd _mm512_mul_pd _mm512_div_pd _mm512_sqrt_pd _mm512_unpacklo_pd, _mm512_unpackhi_pd);
    extremes!(_mm512_max_pd _mm512_min_pd);
    integers!(__m512i, _mm512_add_epi64 _mm512_sll_epi64 _mm512_srl_epi64);
    products!(__m512i, _mm512_mul_epu32 _mm512_slli_epi64 _mm512_srli_epi64 _mm512_set1_epi64);
    hints!(__m512d, zmm_reg, "avx512f");
    masked!(u8, _mm512_fmadd_pd _mm512_and_pd _mm512_xor_pd _mm512_mask_blend_pd _mm512_maskz_loadu_pd _mm512_mask_storeu_pd _mm512_movepi64_mask _mm512_castpd_si512, __m256d, _mm512_shuffle_f64x2);
    wide!("avx2,fma,avx512f,avx512dq", _mm512_cmp_pd_mask, __m128d, 4);
}

//! Scalar functions and conversions on any CPU.

use super::rounding::multiply_add_to_odd_f64;
use super::{HAS_FUSED, Math, ViaSingle};
use crate::Tf32;

#[inline(never)]
pub fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
    work()
}

/// Matters only on a GPU.
#[inline(always)]
pub fn keep_rolled() {}

macro_rules! math {
    ($float:ident, $fma:ident, $sqrt:ident, [$x86_set:ident $x86_fused:ident $x86_get:ident $arm_set:ident $arm_fused:ident] $(, $unfused:expr)?) => {
        impl Math for $float {
            #[inline(always)]
            fn fused(a: Self, b: Self, c: Self) -> Self {
                $(if !HAS_FUSED {
                    return $unfused(a, b, c);
                })?
                cfg_select! {
                    feature = "std" => a.mul_add(b, c),
                    // libm's function would be a call, even where the instruction exists.
                    all(target_arch = "x86_64", target_feature = "fma") => {{
                        use core::arch::x86_64::*;
                        // SAFETY: the target has the instruction.
                        unsafe { $x86_get($x86_fused($x86_set(a), $x86_set(b), $x86_set(c))) }
                    }}
                    all(target_arch = "aarch64", target_feature = "neon") => {{
                        use core::arch::aarch64::*;
                        // SAFETY: as above.
                        unsafe { $arm_fused::<0>(c, a, $arm_set(b)) }
                    }}
                    _ => libm::$fma(a, b, c),
                }
            }

            #[inline(always)]
            fn root(value: Self) -> Self {
                cfg_select! {
                    feature = "std" => value.sqrt(),
                    _ => libm::$sqrt(value),
                }
            }
        }
    };
}

// Without the instruction, the `f32` functions of std and libm round some subnormal results twice.
math!(f32, fmaf, sqrtf, [_mm_set_ss _mm_fmadd_ss _mm_cvtss_f32 vdup_n_f32 vfmas_lane_f32], |a, b, c| multiply_add_to_odd_f64(a, b, c) as f32);
math!(f64, fma, sqrt, [_mm_set_sd _mm_fmadd_sd _mm_cvtsd_f64 vdup_n_f64 vfmad_lane_f64]);

macro_rules! conversions {
    () => {
        #[inline(always)]
        fn to_single(value: Self) -> f32 {
            value.to_f32()
        }

        #[inline(always)]
        fn from_single(value: f32) -> Self {
            Self::from_f32(value)
        }
    };
}

impl ViaSingle for Tf32 {
    conversions!();
}

#[cfg(feature = "half")]
impl ViaSingle for half::bf16 {
    conversions!();
}

/// `half` looks for F16C or NEON once for each slice.
#[cfg(feature = "half")]
impl ViaSingle for half::f16 {
    conversions!();

    #[inline(always)]
    fn all_to_single<const R: usize, const C: usize>(grid: [[Self; C]; R]) -> [[f32; C]; R] {
        let mut wide = [[0.0; C]; R];
        half::slice::HalfFloatSliceExt::convert_to_f32_slice(grid.as_flattened(), wide.as_flattened_mut());
        wide
    }

    #[inline(always)]
    fn all_from_single<const R: usize, const C: usize>(grid: [[f32; C]; R]) -> [[Self; C]; R] {
        let mut narrow = [[Self::ZERO; C]; R];
        half::slice::HalfFloatSliceExt::convert_from_f32_slice(narrow.as_flattened_mut(), grid.as_flattened());
        narrow
    }
}

#[cold]
#[inline(never)]
#[track_caller]
pub fn fail(why: &'static str) -> ! {
    panic!("{why}")
}

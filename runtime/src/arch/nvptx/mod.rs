//! NVIDIA GPUs.

pub mod memory;
mod narrow;

use super::Math;

/// A call would pass matrices through a stack frame.
#[inline(always)]
pub fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
    work()
}

/// First in a loop's body, it keeps ptxas from overlapping the steps, which takes more registers.
#[inline(always)]
pub fn keep_rolled() {
    // SAFETY: it is only a hint.
    unsafe { core::arch::asm!(".pragma \"nounroll\";", options(nomem, nostack)) }
}

macro_rules! math {
    ($float:ident) => {
        impl Math for $float {
            #[inline(always)]
            fn fused(a: Self, b: Self, c: Self) -> Self {
                core::$float::math::mul_add(a, b, c)
            }

            #[inline(always)]
            fn root(value: Self) -> Self {
                core::$float::math::sqrt(value)
            }
        }
    };
}

math!(f32);
math!(f64);

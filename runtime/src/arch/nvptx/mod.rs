//! NVIDIA GPUs.

pub mod memory;
mod narrow;
pub mod warp;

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

core::arch::global_asm!(".extern .shared .align 16 .b8 smallmatrix_watch[];");

/// Says where [`fail`] reports to, in global memory, and which item this thread has.
///
/// # Safety
/// The launch has `WATCHED_BYTES` of dynamic shared memory.
#[inline(always)]
pub unsafe fn watch(report: usize, item: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        core::arch::asm!(
            "{{ .reg .b32 t; .reg .b64 a; mov.u32 t, %tid.x; mov.u64 a, smallmatrix_watch; mad.wide.u32 a, t, 16, a;",
            "st.shared.v2.u64 [a], {{{}, {}}}; }}",
            in(reg64) report,
            in(reg64) item,
            options(nostack),
        )
    }
}

/// Ends the launch with an error. In one that watches its items, it ends only this thread, and reports its item.
#[inline(always)]
pub fn fail(_why: &'static str) -> ! {
    // SAFETY: only a launch that has called `watch` has that much dynamic shared memory.
    unsafe {
        core::arch::asm!(
            "{{ .reg .pred p; .reg .b32 t; .reg .b64 a, i; mov.u32 t, %dynamic_smem_size; setp.ne.u32 p, t, {}; @p trap;",
            "mov.u32 t, %tid.x; mov.u64 a, smallmatrix_watch; mad.wide.u32 a, t, 16, a; ld.shared.v2.u64 {{a, i}}, [a];",
            "red.global.min.u64 [a], i; exit; }}",
            const super::WATCHED_BYTES,
            options(noreturn, nostack),
        )
    }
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

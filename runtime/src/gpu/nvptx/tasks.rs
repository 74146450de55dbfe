//! The entry points that all kernels share. Each is safe for the tasks that `smallmatrix-cuda` makes.

#![allow(improper_ctypes_definitions)]

use super::staging::thread_index;
use super::{moves, reductions, scatters};
use crate::Real;
use crate::gpu::tasks::{BLOCK_THREADS, PATTERN, TASKS, Task, Work};
use core::arch::asm;

#[cfg(not(feature = "reproducible"))]
core::arch::global_asm!("// smallmatrix is not reproducible");

#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_copy(task: Task) {
    // SAFETY: the launch's promises.
    unsafe { moves::copy(&task, thread_index()) }
}

#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_fill(task: Task, _pattern: [u32; PATTERN / 4]) {
    let pattern: usize;
    // SAFETY: the launch's promises. Indexing the parameter in Rust would copy it to a stack frame.
    unsafe {
        asm!("mov.u64 {}, smallmatrix_fill_param_1;", out(reg64) pattern, options(pure, nomem, nostack));
        moves::fill(&task, thread_index(), pattern);
    }
}

/// Each task takes its blocks after those of the one before.
#[inline(always)]
unsafe fn any_of<T: Real>(tasks: [Task; TASKS]) {
    let (mut task, mut thread) = (tasks[0], thread_index());
    each!(k < { TASKS - 1 }, {
        if thread >= task.blocks as usize * BLOCK_THREADS as usize {
            (thread, task) = (thread - task.blocks as usize * BLOCK_THREADS as usize, tasks[k + 1]);
        }
    });
    // SAFETY: the launch's promises.
    unsafe {
        match task.work {
            Work::Copy => moves::copy(&task, thread),
            Work::Spread => scatters::spread::<T, 1>(&task, thread),
            Work::Strands => scatters::join_strands::<T>(&task, thread),
            Work::Add => scatters::add_rows::<T>(&task, thread),
            Work::Chunks | Work::Join => reductions::reduce::<T>(&task, thread),
        }
    }
}

/// A large scatter has an entry point of its own, which takes fewer registers.
macro_rules! entry_points {
    ($($name:literal $number:ty $(: $in_16_bytes:literal)?),*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("smallmatrix_tasks_", $name))]
            unsafe extern "ptx-kernel" fn tasks(a: Task, b: Task, c: Task, d: Task) {
                // SAFETY: the launch's promises.
                unsafe { any_of::<$number>([a, b, c, d]) }
            }

            #[unsafe(export_name = concat!("smallmatrix_spread_", $name))]
            unsafe extern "ptx-kernel" fn spread(task: Task) {
                // SAFETY: the launch's promises.
                unsafe { scatters::spread::<$number, 1>(&task, thread_index()) }
            }

            $(
                #[unsafe(export_name = concat!("smallmatrix_add_rows_", $name))]
                unsafe extern "ptx-kernel" fn add_rows(task: Task) {
                    // SAFETY: the launch's promises.
                    unsafe { scatters::add_rows::<$number>(&task, thread_index()) }
                }

                #[unsafe(export_name = concat!("smallmatrix_spread_threes_", $name))]
                unsafe extern "ptx-kernel" fn spread_threes(task: Task) {
                    // SAFETY: the launch's promises.
                    unsafe { scatters::spread::<$number, 3>(&task, thread_index()) }
                }

                #[unsafe(export_name = concat!("smallmatrix_spread_wide_", $name))]
                unsafe extern "ptx-kernel" fn spread_wide(task: Task) {
                    // SAFETY: the launch's promises.
                    unsafe { scatters::spread::<$number, $in_16_bytes>(&task, thread_index()) }
                }
            )?
        };
    )*};
}

entry_points!("f32" f32: 4, "f64" f64: 2, "Tf32" crate::Tf32);
#[cfg(feature = "half")]
entry_points!("f16" half::f16, "bf16" half::bf16);

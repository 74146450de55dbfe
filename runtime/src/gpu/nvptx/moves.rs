//! Copies and fills, of bytes of any type.

use super::scatters::address_of;
use crate::arch::nvptx::memory::{EMPTY, Unit, load_global, store_global};
use crate::gpu::tasks::{BLOCK_THREADS, STEPS, Task};

/// Moves this thread's units of `UNIT` bytes. `load` is given a row and an offset in it, and `row_start` a row.
#[inline(always)]
unsafe fn move_units<const UNIT: usize>(
    task: &Task,
    thread: usize,
    load: impl Fn(usize, usize) -> Unit,
    row_start: impl Fn(usize) -> usize,
) {
    let (block, width) = (BLOCK_THREADS as usize, task.size as usize / UNIT);
    let units = build!(step < STEPS, {
        let unit = (thread / block * STEPS + step) * block + thread % block;
        let (row, offset) = (unit / width, unit % width * UNIT);
        if row < task.length as usize { (row_start(row) + offset, load(row, offset)) } else { (0, EMPTY) }
    });
    each!(step < STEPS, {
        if units[step].0 != 0 {
            // SAFETY: the launch's promises.
            unsafe { store_global(units[step].0, UNIT, units[step].1) }
        }
    });
}

#[inline(always)]
unsafe fn copy_in<const UNIT: usize>(task: &Task, thread: usize) {
    // SAFETY: the launch's promises.
    unsafe {
        let load = inlined!(|row: usize, offset: usize| {
            let start = if task.entries == 0 {
                task.from as usize + row * task.stride as usize
            } else {
                let [_, end] = (task.bounds as *const [u32; 2]).add(row).read();
                address_of(task, (task.slots as *const u32).add(end as usize - 1).read())
            };
            load_global(start + offset, UNIT)
        });
        let row_start = inlined!(|row: usize| {
            let entry = if task.entries == 0 { row } else { (task.entries as *const u32).add(row).read() as usize };
            task.to as usize + entry * task.size as usize
        });
        move_units::<UNIT>(task, thread, load, row_start);
    }
}

#[inline(always)]
pub unsafe fn copy(task: &Task, thread: usize) {
    // SAFETY: the launch's promises.
    unsafe {
        match task.unit {
            16 => copy_in::<16>(task, thread),
            4 => copy_in::<4>(task, thread),
            _ => copy_in::<1>(task, thread),
        }
    }
}

/// Writes the start of the pattern at `pattern`, among the parameters, to rows that lie `stride` bytes apart.
#[inline(always)]
pub unsafe fn fill(task: &Task, thread: usize, pattern: usize) {
    let row_start = inlined!(|row: usize| task.to as usize + row * task.stride as usize);
    macro_rules! load {
        ($instruction:literal) => {
            inlined!(|_, offset| {
                let mut unit = EMPTY;
                core::arch::asm!($instruction, out(reg32) unit[0], in(reg64) pattern + offset, options(nostack));
                unit
            })
        };
    }
    // SAFETY: the launch's promises; and a row is no longer than the pattern.
    unsafe {
        if task.unit == 1 {
            move_units::<1>(task, thread, load!("ld.param.u8 {}, [{}];"), row_start);
        } else {
            move_units::<4>(task, thread, load!("ld.param.u32 {}, [{}];"), row_start);
        }
    }
}

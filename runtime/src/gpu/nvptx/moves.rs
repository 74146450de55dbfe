//! Copies and fills, of bytes of any type.

use super::scatters::address_of;
use crate::arch::nvptx::memory::{EMPTY, load_global, store_global};
use crate::gpu::tasks::{BLOCK_THREADS, FILLED_ROWS, STEPS, Task};
use core::arch::asm;

#[inline(always)]
unsafe fn copy_in<const UNIT: usize>(task: &Task, thread: usize) {
    let (block, width) = (BLOCK_THREADS as usize, task.size as usize / UNIT);
    // SAFETY: the launch's promises.
    unsafe {
        let load = inlined!(|row: usize, offset: usize| {
            let (entry, start) = if task.entries == 0 {
                (row, task.from as usize + row * task.stride as usize)
            } else {
                let [_, end] = (task.bounds as *const [u32; 2]).add(row).read();
                let slot = (task.slots as *const u32).add(end as usize - 1).read();
                ((task.entries as *const u32).add(row).read() as usize, address_of(task, slot))
            };
            (task.to as usize + entry * task.size as usize + offset, load_global(start + offset, UNIT))
        });
        let units = build!(step < STEPS, {
            let unit = (thread / block * STEPS + step) * block + thread % block;
            if unit / width < task.length as usize { load(unit / width, unit % width * UNIT) } else { (0, EMPTY) }
        });
        each!(step < STEPS, {
            if units[step].0 != 0 {
                store_global(units[step].0, UNIT, units[step].1);
            }
        });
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
    let (rows, width) = ((task.length as usize).div_ceil(FILLED_ROWS), (task.size / u64::from(task.unit)) as usize);
    let (first, offset, mut unit) = (thread / width, thread % width * task.unit as usize, EMPTY);
    // SAFETY: the launch's promises; and a row is no longer than the pattern.
    unsafe {
        if task.unit == 1 {
            asm!("ld.param.u8 {}, [{}];", out(reg32) unit[0], in(reg64) pattern + offset, options(nostack));
        }
        each!(k < 4, {
            if 4 * k as u32 + 4 <= task.unit {
                asm!("ld.param.u32 {}, [{}];", out(reg32) unit[k], in(reg64) pattern + offset + 4 * k, options(nostack));
            }
        });
        for row in (first..if first < rows { task.length as usize } else { 0 }).step_by(rows.max(1)) {
            let to = task.to as usize + row * task.stride as usize + offset;
            match task.unit {
                16 => store_global(to, 16, unit),
                4 => store_global(to, 4, unit),
                _ => store_global(to, 1, unit),
            }
        }
    }
}

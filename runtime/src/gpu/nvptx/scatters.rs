//! Adds up the lists of a scatter, in the order that `item/order.rs` defines. A thread takes one number of one list.

use super::reductions::tree;
use crate::gpu::tasks::Task;
use crate::{Element, Real};
use core::ops::Range;

/// `sum` is given the thread's number, its list, and what the total starts from. Without entries the total is a partial
/// one, and otherwise it goes into the table.
#[inline(always)]
unsafe fn each_list<T: Real>(task: &Task, thread: usize, sum: impl FnOnce(usize, Range<usize>, T::Wide) -> T::Wide) {
    let words = task.size as usize / size_of::<T>();
    let (list, word) = (thread / words, thread % words);
    if list >= task.length as usize {
        return;
    }
    // SAFETY: the launch's promises.
    unsafe {
        let ([start, end], is_partial) = ((task.bounds as *const [u32; 2]).add(list).read(), task.entries == 0);
        let number =
            if is_partial { list } else { (task.entries as *const u32).add(list).read() as usize } * words + word;
        let first = if is_partial { -<T::Wide>::ZERO } else { (task.to as *const T).add(number).read().widen() };
        let total = sum(word, start as usize..end as usize, first);
        if is_partial {
            (task.to as *mut T::Wide).add(number).write(total);
        } else {
            (task.to as *mut T).add(number).write(T::narrow(total));
        }
    }
}

/// Where the staged result of a slot lies.
#[inline(always)]
pub fn address_of(task: &Task, slot: u32) -> usize {
    let gap = task.stride - task.size * task.corners;
    let skipped = if gap == 0 { 0 } else { u64::from(slot / task.corners as u32) * gap };
    (task.from + u64::from(slot) * task.size + skipped) as usize
}

#[inline(always)]
pub unsafe fn spread<T: Real>(task: &Task, thread: usize) {
    /// Loads in flight. The additions must wait for one another, but the loads need not.
    const BATCH: usize = 8;
    // SAFETY: the launch's promises.
    unsafe {
        each_list::<T>(
            task,
            thread,
            inlined!(|word, Range { start: mut next, end }, mut total| {
                let part = inlined!(|position: usize| {
                    let address = address_of(task, (task.slots as *const u32).add(position).read());
                    (address as *const T).add(word).read().widen()
                });
                while next < end {
                    let parts = build!(k < BATCH, part((next + k).min(end - 1)));
                    each!(k < BATCH, { total = if next + k < end { total + parts[k] } else { total } });
                    next += BATCH;
                }
                total
            }),
        );
    }
}

#[inline(always)]
pub unsafe fn join_strands<T: Real>(task: &Task, thread: usize) {
    let words = task.size as usize / size_of::<T>();
    // SAFETY: the launch's promises.
    unsafe {
        each_list::<T>(
            task,
            thread,
            inlined!(|word, own, first| {
                let part =
                    inlined!(|k: usize| (task.from as *const T::Wide).add((own.start + k) * words + word).read());
                first + tree(own.len(), -<T::Wide>::ZERO, inlined!(|a, b| a + b), part)
            }),
        );
    }
}

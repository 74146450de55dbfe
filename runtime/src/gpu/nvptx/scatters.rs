//! Adds up the lists of a scatter, in the order that `item/order.rs` defines. A thread takes `V` numbers of one list.

use super::reductions::tree;
use super::staging::thread_index;
use crate::arch::keep_rolled;
use crate::gpu::tasks::Task;
use crate::item::Item;
use crate::{Element, Real};
use core::mem::MaybeUninit;
use core::ops::Range;

/// An even count of numbers fills 16 bytes, and is moved by one instruction.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Aligned<A>(A);

/// The `index`th group of `V` numbers from `start`.
#[inline(always)]
unsafe fn read<T: Real, const V: usize>(start: usize, index: usize) -> [T::Wide; V] {
    // SAFETY: the launch's promises.
    let numbers = unsafe {
        if V % 2 == 1 {
            (start as *const [T; V]).add(index).read()
        } else {
            (start as *const Aligned<[T; V]>).add(index).read().0
        }
    };
    build!(k < V, numbers[k].widen())
}

#[inline(always)]
unsafe fn write<T, const V: usize>(start: u64, index: usize, numbers: [T; V]) {
    // SAFETY: the launch's promises.
    unsafe {
        if V % 2 == 1 {
            (start as *mut [T; V]).add(index).write(numbers)
        } else {
            (start as *mut Aligned<[T; V]>).add(index).write(Aligned(numbers))
        }
    }
}

/// `sum` is given the place of the thread's numbers, its list, and what the totals start from. Without entries the totals
/// are partial ones, and otherwise they go into the table.
#[inline(always)]
unsafe fn each_list<T: Real, const V: usize>(
    task: &Task,
    thread: usize,
    sum: impl FnOnce(usize, Range<usize>, [T::Wide; V]) -> [T::Wide; V],
) {
    let units = task.size as usize / size_of::<[T; V]>();
    let (list, unit) = (thread / units, thread % units);
    if list >= task.length as usize {
        return;
    }
    // SAFETY: the launch's promises.
    unsafe {
        let ([start, end], is_partial) = ((task.bounds as *const [u32; 2]).add(list).read(), task.entries == 0);
        let place =
            if is_partial { list } else { (task.entries as *const u32).add(list).read() as usize } * units + unit;
        let first = if is_partial { [-<T::Wide>::ZERO; V] } else { read::<T, V>(task.to as usize, place) };
        let totals = sum(unit, start as usize..end as usize, first);
        if is_partial {
            write(task.to, place, totals)
        } else {
            write(task.to, place, build!(k < V, T::narrow(totals[k])))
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
pub unsafe fn spread<T: Real, const V: usize>(task: &Task, thread: usize) {
    /// Loads in flight. The additions must wait for one another, but the loads need not.
    const BATCH: usize = 8;
    // SAFETY: the launch's promises.
    unsafe {
        each_list::<T, V>(
            task,
            thread,
            inlined!(|unit, Range { start: mut next, end }, mut totals| {
                let side = task.side / V as u32;
                let in_block = unit + (unit as u32 / side.max(1) * side * task.across.saturating_sub(1)) as usize;
                let part = inlined!(|position: usize| {
                    let slot = (task.slots as *const u32).add(position).read();
                    if V.is_multiple_of(2) || side == 0 {
                        return read::<T, V>(address_of(task, slot), unit);
                    }
                    let column = slot % task.across;
                    read::<T, V>(address_of(task, slot - column), (column * side) as usize + in_block)
                });
                while next < end {
                    let parts = build!(k < BATCH, part((next + k).min(end - 1)));
                    each!(k < BATCH, j < V, {
                        totals[j] = if next + k < end { totals[j] + parts[k][j] } else { totals[j] }
                    });
                    next += BATCH;
                }
                totals
            }),
        );
    }
}

/// Like `spread`, for results that are never staged. A thread takes a whole list, and `kernel` gives it an item's result.
///
/// # Safety
/// The launch's promises. The item is nothing but `f32`, and the totals start at a multiple of 16.
#[inline(always)]
pub unsafe fn add_results<I: Item>(task: &Task, kernel: impl Fn(usize) -> I) {
    // SAFETY: the caller's promise.
    unsafe {
        if const { I::WORDS.is_multiple_of(4) } {
            add_list::<I, 4>(task, kernel)
        } else {
            add_list::<I, 1>(task, kernel)
        }
    }
}

/// The totals are moved `V` numbers at a time.
#[inline(always)]
unsafe fn add_list<I: Item, const V: usize>(task: &Task, kernel: impl Fn(usize) -> I) {
    let (list, mut room) = (thread_index(), MaybeUninit::<I>::uninit());
    if list >= task.length as usize {
        return;
    }
    // SAFETY: the caller's promise; and no list is empty.
    unsafe {
        let ([mut next, end], is_partial) = ((task.bounds as *const [u32; 2]).add(list).read(), task.entries == 0);
        let place = if is_partial { list } else { (task.entries as *const u32).add(list).read() as usize };
        let (to, totals) = (task.to + (place * size_of::<I>()) as u64, room.as_mut_ptr().cast::<f32>());
        each_of_many!(k, I::WORDS / V, {
            let first = if is_partial { [-0.0; V] } else { read::<f32, V>(to as usize, k) };
            each!(j < V, { totals.add(k * V + j).write(first[j]) });
        });
        let slot = inlined!(|position: u32| (task.slots as *const u32).add(position as usize).read() as usize);
        let mut ahead = slot(next);
        while next < end {
            keep_rolled();
            next += 1;
            let result = kernel(core::mem::replace(&mut ahead, slot(next.min(end - 1))));
            each_of_many!(k, I::WORDS, { *totals.add(k) += (&raw const result).cast::<f32>().add(k).read() });
        }
        each_of_many!(k, I::WORDS / V, { write(to, k, build!(j < V, totals.add(k * V + j).read())) });
    }
}

#[inline(always)]
pub unsafe fn join_strands<T: Real>(task: &Task, thread: usize) {
    let words = task.size as usize / size_of::<T>();
    // SAFETY: the launch's promises.
    unsafe {
        each_list::<T, 1>(
            task,
            thread,
            inlined!(|word, own, [first]| {
                let part =
                    inlined!(|k: usize| (task.from as *const T::Wide).add((own.start + k) * words + word).read());
                [first + tree(own.len(), -<T::Wide>::ZERO, inlined!(|a, b| a + b), part)]
            }),
        );
    }
}

#[inline(always)]
pub unsafe fn add_rows<T: Real>(task: &Task, thread: usize) {
    let words = task.size as usize / size_of::<T>();
    let (row, word) = (thread / words, thread % words);
    if row < task.length as usize {
        // SAFETY: the launch's promises.
        unsafe {
            let entry = (task.to as *mut T).add((task.entries as *const u32).add(row).read() as usize * words + word);
            entry.write(entry.read() + (task.from as *const T).byte_add(row * task.stride as usize).add(word).read());
        }
    }
}

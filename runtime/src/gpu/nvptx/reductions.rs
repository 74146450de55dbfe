//! Sums and extremes, in the order that `item/order.rs` defines.

#![allow(missing_docs, clippy::missing_safety_doc, reason = "only expansions use it, under the launch's promises")]

use super::staging::{Warp, thread_index};
use crate::arch::keep_rolled;
use crate::gpu::tasks::{MAX_SPAN, Task, Work};
use crate::item::order::{CHUNK, COLUMNS, Ranked, Reduction};
use crate::item::words::{each_number, each_word, lifted, with_words, zero};
use crate::item::{Item, Number, Wide};
use crate::{Element, Real};
use core::arch::asm;
use core::mem::transmute_copy;

/// What the threads of a warp pass each other.
trait Partial: Copy {
    /// That of the thread which is `distance` lanes further on. All threads of the warp call it.
    unsafe fn further_on(self, distance: u32) -> Self;
}

#[inline(always)]
unsafe fn shuffle(mut word: u32, distance: u32) -> u32 {
    // SAFETY: the caller's promise.
    unsafe {
        asm!("shfl.sync.down.b32 {0}, {0}, {1}, 31, -1;", inout(reg32) word, in(reg32) distance, options(nostack))
    };
    word
}

impl<W: Real> Partial for W {
    #[inline(always)]
    unsafe fn further_on(self, distance: u32) -> W {
        // SAFETY: the caller's promise; and sums on a GPU run in `f32` or `f64`.
        unsafe {
            if size_of::<W>() == 4 {
                return transmute_copy(&shuffle(transmute_copy(&self), distance));
            }
            let bits: u64 = transmute_copy(&self);
            let [low, high] = [shuffle(bits as u32, distance), shuffle((bits >> 32) as u32, distance)];
            transmute_copy(&(u64::from(low) | u64::from(high) << 32))
        }
    }
}

impl<W: Real> Partial for Ranked<W> {
    #[inline(always)]
    unsafe fn further_on(self, distance: u32) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self { key: self.key.further_on(distance), index: shuffle(self.index, distance) } }
    }
}

/// Leaves the total of a chunk's 32 columns in the first thread.
#[inline(always)]
unsafe fn across_columns<P: Partial>(mut total: P, and: impl Fn(P, P) -> P) -> P {
    // SAFETY: the caller's promise.
    each!(level < 5, { total = and(total, unsafe { total.further_on(16 >> level) }) });
    total
}

/// Each warp sums one chunk of the kernel's results. `partials` gets a row for each number, in the order of memory, with
/// an entry for each chunk.
#[inline(always)]
pub unsafe fn sum_results<I: Item>(length: usize, partials: *mut Wide<I>, mut kernel: impl FnMut(Warp) -> I) {
    let (chunk, chunks) = (thread_index() / COLUMNS, length.div_ceil(CHUNK));
    if chunk >= chunks {
        return;
    }
    with_words::<I, Wide<I>, _>(inlined!(|sums| {
        each_word::<I, _>(lifted(zero::<I>(), inlined!(|_, _| -Wide::<I>::ZERO)), inlined!(|k, word| sums[k] = word));
        let end = length.min((chunk + 1) * CHUNK);
        for first in (chunk * CHUNK..end).step_by(COLUMNS) {
            keep_rolled();
            let warp = Warp::starting_at(first, end);
            let result = kernel(warp);
            if warp.has_item() {
                each_number(result, inlined!(|k, number| sums[k] += Element::widen(number)));
            }
        }
        let in_field_order = lifted(zero::<I>(), inlined!(|k, _| sums[k]));
        I::lower(in_field_order, 0, &mut inlined!(|at: usize, sum: Wide<I>| sums[at / size_of::<Number<I>>()] = sum));
        each_of_many!(k, I::WORDS, {
            // SAFETY: the whole warp is here, and the launch gives that many partial sums.
            unsafe {
                let total = across_columns(sums[k], inlined!(|a, b| a + b));
                if thread_index().is_multiple_of(COLUMNS) {
                    partials.add(k * chunks + chunk).write(total);
                }
            }
        });
    }));
}

/// The binary tree over up to four parts, in a loop so that few registers are live.
#[inline(always)]
pub fn in_pairs<P: Copy>(count: usize, neutral: P, and: impl Fn(P, P) -> P, part: impl Fn(usize) -> P) -> P {
    let (mut low, mut high) = (neutral, neutral);
    for k in 0..count {
        keep_rolled();
        let part = part(k);
        if k < 2 { low = and(low, part) } else { high = and(high, part) }
    }
    and(low, high)
}

/// The binary tree over the first `count` of 32 parts.
#[inline(always)]
pub fn tree<P: Copy>(count: usize, neutral: P, and: impl Fn(P, P) -> P + Copy, part: impl Fn(usize) -> P) -> P {
    let eight = inlined!(|quarter: usize| {
        let [a, b, c, d, e, f, g, h] =
            build!(k < 8, if 8 * quarter + k < count { part(8 * quarter + k) } else { neutral });
        and(and(and(a, b), and(c, d)), and(and(e, f), and(g, h)))
    });
    in_pairs(count.div_ceil(8).min(4), neutral, and, eight)
}

/// A warp takes one number of one group. `start` makes a partial result of a number and its item's position.
#[inline(always)]
unsafe fn reduce_with<T: Real, P: Partial>(
    task: &Task,
    thread: usize,
    neutral: P,
    start: impl Fn(T::Wide, usize) -> P,
    and: impl Fn(P, P) -> P + Copy,
    finish: impl Fn(P, usize),
) {
    let (warp, lane, words) = (thread / COLUMNS, thread % COLUMNS, task.size as usize / size_of::<T>());
    let (group, word, groups, length) = (warp / words, warp % words, task.groups(), task.length as usize);
    if group >= groups {
        return;
    }
    // SAFETY: the launch's promises; and the whole warp is here.
    unsafe {
        let total = if task.work == Work::Chunks {
            let number =
                inlined!(|item: usize| (task.from as *const T).byte_add(item * task.stride as usize).add(word).read());
            let chunk = inlined!(|k: usize| {
                let (mut column, first) = (neutral, (group + k) * CHUNK + lane);
                for first in (first..length.min((group + k + 1) * CHUNK)).step_by(CHUNK / 2) {
                    keep_rolled();
                    // The additions must wait for one another, but the loads need not.
                    let item = inlined!(|half: usize, row: usize| first + (8 * half + row) * COLUMNS);
                    let numbers = build!(half < 2, row < 8, number(item(half, row).min(length - 1)));
                    each!(half < 2, row < 8, {
                        let next = and(column, start(numbers[half][row].widen(), item(half, row)));
                        column = if item(half, row) < length { next } else { column };
                    });
                }
                across_columns(column, and)
            });
            in_pairs(if groups == 1 { length.div_ceil(CHUNK).min(MAX_SPAN) } else { 1 }, neutral, and, chunk)
        } else {
            let first = (group * COLUMNS + lane) * COLUMNS;
            let part = inlined!(|k: usize| (task.from as *const P).add(word * length + first + k).read());
            let mut total = tree(length.saturating_sub(first), neutral, and, part);
            each!(level < 5, { total = and(total, total.further_on(1 << level)) });
            total
        };
        if lane == 0 && groups == 1 {
            finish(total, word);
        } else if lane == 0 {
            (task.to as *mut P).add(word * groups + group).write(total);
        }
    }
}

/// Does one thread's share of `Work::Chunks` or `Work::Join`.
#[inline(always)]
pub unsafe fn reduce<T: Real>(task: &Task, thread: usize) {
    let reduction = task.reduction;
    // SAFETY: the launch's promises.
    unsafe {
        let write = inlined!(|total: T::Wide, word: usize| {
            (task.to as *mut T).add(word).write(T::narrow(if task.length == 0 {
                reduction.of_nothing()
            } else {
                total
            }))
        });
        match reduction {
            Reduction::Sum => {
                reduce_with::<T, _>(
                    task,
                    thread,
                    reduction.neutral(),
                    inlined!(|x, _| x),
                    inlined!(|a, b| a + b),
                    write,
                );
            }
            Reduction::Minimum | Reduction::Maximum => reduce_with::<T, T::Wide>(
                task,
                thread,
                Reduction::Minimum.neutral(),
                inlined!(|number, _| reduction.key(number)),
                inlined!(|a, b| Reduction::Minimum.combine(a, b)),
                inlined!(|total, word| write(reduction.key(total), word)),
            ),
            Reduction::ArgMinimum | Reduction::ArgMaximum => reduce_with::<T, _>(
                task,
                thread,
                Ranked::default(),
                inlined!(|number, item| Ranked { key: reduction.key(number), index: item as u32 }),
                Ranked::or,
                inlined!(|best, _| (task.to as *mut u32).write(best.index)),
            ),
        }
    }
}

//! Runs a kernel over one round of pairs. A thread has one own point.

#![allow(missing_docs, clippy::missing_safety_doc, reason = "only expansions use it, under the launch's promises")]

use super::origin::load;
use super::staging::{copy_piece, thread_index};
use crate::Real;
use crate::arch::keep_rolled;
use crate::arch::nvptx::memory::{global_address, load_global};
use crate::batch::cells::WINDOWS;
use crate::gpu::tasks::Walk;
use crate::item::order::Reduction;
use crate::item::words::with_words;
use crate::item::{Item, Number};
use core::mem::MaybeUninit;

/// The own points' table, or else a sorted copy of the other points', whose entries are padded to 16 bytes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Side<I> {
    table: *const I,
    is_other: usize,
}

impl<I: Copy> Side<I> {
    #[inline(always)]
    pub unsafe fn start(self, own: usize) -> (Self, MaybeUninit<I>) {
        if self.is_other != 0 {
            return (self, MaybeUninit::uninit());
        }
        // SAFETY: the launch's promises.
        (self, MaybeUninit::new(unsafe { load(global_address(self.table) + own * size_of::<I>()) }))
    }

    #[inline(always)]
    pub unsafe fn at((side, mut item): (Self, MaybeUninit<I>), position: u32) -> I {
        // SAFETY: the launch's promises; and the pieces are exactly the bytes of the item.
        unsafe {
            if side.is_other != 0 {
                let entry = global_address(side.table) + position as usize * size_of::<I>().next_multiple_of(16);
                each_of_many!(k, size_of::<I>().div_ceil(16), {
                    let (unit, bytes) = (load_global(entry + 16 * k, 16), (size_of::<I>() - 16 * k).min(16));
                    let (from, to) = (unit.as_ptr().cast::<u8>(), item.as_mut_ptr().cast::<u8>().add(16 * k));
                    copy_piece::<I>(from, to, bytes & !1);
                    from.add(bytes & !1).copy_to_nonoverlapping(to.add(bytes & !1), bytes & 1);
                });
            }
            item.assume_init()
        }
    }
}

impl Walk {
    /// The index of this thread's own point, if it has one.
    #[inline(always)]
    pub unsafe fn own(&self) -> Option<usize> {
        // SAFETY: the launch's promises.
        (thread_index() < self.owns as usize)
            .then(inlined!(|| unsafe { (self.order as *const u32).add(thread_index()).read() as usize }))
    }

    #[inline(always)]
    fn join<W: Real>(&self, word: usize, a: W, b: W) -> W {
        let is_greatest = self.greatest >> word & 1 == 1;
        let key = inlined!(|number: W| if is_greatest { -number } else { number });
        if (self.least | self.greatest) >> word & 1 == 1 {
            key(Reduction::Minimum.combine(key(a), key(b)))
        } else {
            a + b
        }
    }

    /// `kernel` is given the sorted position of each other point. `totals` has an item for each sorted own point.
    #[inline(always)]
    pub unsafe fn add_round<I: Item>(&self, totals: *mut I, mut kernel: impl FnMut(u32) -> I) {
        let (own, are_sums) = (thread_index(), self.least | self.greatest == 0);
        // SAFETY: the launch's promises. The row after the last window is the cursor's.
        let window =
            inlined!(|slot: usize| unsafe { (self.windows as *const u64).add(slot * self.owns as usize + own).read() });
        with_words::<I, Number<I>, _>(inlined!(|sums| {
            each_of_many!(k, I::WORDS, {
                let reduction = if self.least >> k & 1 == 1 {
                    Reduction::Minimum
                } else if self.greatest >> k & 1 == 1 {
                    Reduction::Maximum
                } else {
                    Reduction::Sum
                };
                sums[k] = reduction.neutral();
            });
            let (mut slot, mut ahead, mut first, mut bits) = (0, window(0), 0, 0_u32);
            loop {
                keep_rolled();
                if bits == 0 {
                    (first, bits) = (ahead as u32, (ahead >> 32) as u32);
                    if bits == 0 || slot == WINDOWS {
                        break;
                    }
                    slot += 1;
                    ahead = window(slot);
                }
                let result = kernel(first + bits.trailing_zeros());
                bits &= bits - 1;
                // SAFETY: the item is flat.
                let word = inlined!(|k: usize| unsafe { (&raw const result).cast::<Number<I>>().add(k).read() });
                if are_sums {
                    each_of_many!(k, I::WORDS, { sums[k] += word(k) });
                } else {
                    each_of_many!(k, I::WORDS, { sums[k] = self.join(k, sums[k], word(k)) });
                }
            }
            each_of_many!(k, I::WORDS, {
                // SAFETY: the launch's promises; and the item is flat.
                unsafe {
                    let total = totals.add(own).cast::<Number<I>>().add(k);
                    total.write(if self.is_first == 1 { sums[k] } else { self.join(k, total.read(), sums[k]) });
                }
            });
        }));
    }
}

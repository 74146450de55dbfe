//! Reads the entries of a table that an item's indices name.

use super::read::{Fetch, holding_nothing};
use super::store::prefetch_ahead;
use crate::arch::Lanes;
use crate::grid::flat;
use crate::item::words::{InLanes, Registers, assemble, numbers, pack};
use crate::item::{Item, is_flat};
use core::slice;

/// An item that is `N` entries of a table: an array of them, or one bare entry.
#[diagnostic::on_unimplemented(message = "these indices name {N} of `{E}` for each item, and the kernel has `{Self}`")]
pub trait Corners<E: Item, const N: usize>: Item<Number = E::Number> {
    fn join(entries: [E; N]) -> Self;
    #[cfg_attr(not(feature = "std"), allow(dead_code))]
    fn split(item: Self) -> [E; N];
}

impl<E: Item, const N: usize> Corners<E, N> for [E; N] {
    #[inline(always)]
    fn join(entries: Self) -> Self {
        entries
    }

    #[inline(always)]
    fn split(item: Self) -> Self {
        item
    }
}

impl<E: Item> Corners<E, 1> for E {
    #[inline(always)]
    fn join([entry]: [E; 1]) -> E {
        entry
    }

    #[inline(always)]
    fn split(entry: E) -> [E; 1] {
        [entry]
    }
}

#[derive(Clone, Copy)]
pub struct Gathered<E, const N: usize> {
    pub indices: *const [u32; N],
    pub table: *const [E],
}

impl<E: Item, const N: usize> Gathered<E, N> {
    /// Loads one register of flat items straight from the table, 128 bits at a time. It is `None` if a load of a
    /// shorter entry would pass the table's end.
    #[inline(always)]
    unsafe fn loaded<I: Corners<E, N>, R: Registers>(self, group: &[[u32; N]]) -> Option<InLanes<I, R>> {
        // SAFETY: the caller's promise.
        let (table, span) = (numbers::<E, R::Number>(unsafe { &*self.table }), E::WORDS.max(Lanes::<R>::SIDE));
        if span > E::WORDS {
            let last = u32::try_from(table.len().checked_sub(span)? / E::WORDS).unwrap_or(u32::MAX);
            if flat(group).iter().fold(false, |is_past, &index| is_past | (index > last)) {
                return None;
            }
        }
        Some(assemble::<I, Lanes<R>>(inlined!(|words| each!(corner < N, {
            Lanes::gather_each::<E>(
                inlined!(|lane| {
                    let start = group[lane][corner] as usize * E::WORDS;
                    // SAFETY: every index is in the table, and a span longer than an entry was checked above.
                    unsafe { table.get_unchecked(start..start + span) }
                }),
                &mut words[corner * E::WORDS..],
            );
        }))))
    }

    #[inline(always)]
    pub unsafe fn without_prefetch<I: Corners<E, N>, R: Registers>(self, index: usize) -> InLanes<I, R> {
        // SAFETY: the caller's promise.
        unsafe {
            if const { is_flat::<I>() && E::WORDS > 1 }
                && let Some(lanes) = self.loaded::<I, R>(slice::from_raw_parts(self.indices.add(index), R::WIDTH))
            {
                return lanes;
            }
            pack::<I, R>(inlined!(|lane| self.item(index + lane)))
        }
    }
}

impl<E: Item, I: Corners<E, N>, const N: usize> Fetch<I> for Gathered<E, N> {
    holding_nothing!();

    #[inline(always)]
    unsafe fn item(self, index: usize) -> I {
        // SAFETY: the caller's promise; and every index is in the table.
        I::join(build!(k < N, unsafe { *self.table.cast::<E>().add((*self.indices.add(index))[k] as usize) }))
    }

    #[inline(always)]
    unsafe fn lanes<R: Registers>(self, (): &(), index: usize) -> InLanes<I, R> {
        // SAFETY: the caller's promise.
        unsafe {
            prefetch_ahead::<_, R>(slice::from_raw_parts(self.indices.add(index), R::WIDTH));
            self.without_prefetch::<I, R>(index)
        }
    }
}

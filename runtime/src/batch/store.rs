//! Containers of items.

use crate::arch::{Lanes, Register};
use crate::item::words::{InLanes, assemble, disassemble, from_numbers, numbers, numbers_mut, pack, unpack};
use crate::item::{Item, is_flat};

/// How many bytes ahead of its use an item is asked for.
const AHEAD: usize = 2048;

/// Moving numbers into lanes fills the processor's window, so that it does not look far enough ahead by itself.
#[inline(always)]
pub fn prefetch_ahead<I, R: Register>(items: &[I]) {
    each_of!(line, (R::WIDTH * size_of::<I>()).div_ceil(64), {
        R::prefetch(items.as_ptr().cast::<u8>().wrapping_add(AHEAD + 64 * line));
    });
}

pub trait Store {
    type Item: Item;

    fn count(&self) -> usize;
    fn item(&self, index: usize) -> Self::Item;
    fn set_item(&mut self, index: usize, item: Self::Item);

    /// The items from `index` on, which is a multiple of `R::WIDTH`.
    fn lanes<R: Register<Number = <Self::Item as Item>::Number>>(&self, index: usize) -> InLanes<Self::Item, R>;
    /// Leaves any skipped fields as they are.
    fn set_lanes<R: Register<Number = <Self::Item as Item>::Number>>(
        &mut self,
        index: usize,
        lanes: InLanes<Self::Item, R>,
    );
}

impl<I: Item> Store for [I] {
    type Item = I;

    #[inline(always)]
    fn count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn item(&self, index: usize) -> I {
        self[index]
    }

    #[inline(always)]
    fn set_item(&mut self, index: usize, item: I) {
        self[index] = item;
    }

    #[inline(always)]
    fn lanes<R: Register<Number = I::Number>>(&self, index: usize) -> InLanes<I, R> {
        let items = &self[index..][..R::WIDTH];
        prefetch_ahead::<I, R>(items);
        if const { is_flat::<I>() } {
            assemble::<I, _>(inlined!(|words| Lanes::gather::<I>(numbers(items), words)))
        } else {
            pack::<I, R>(inlined!(|lane| items[lane]))
        }
    }

    #[inline(always)]
    fn set_lanes<R: Register<Number = I::Number>>(&mut self, index: usize, lanes: InLanes<I, R>) {
        let items = &mut self[index..][..R::WIDTH];
        if const { is_flat::<I>() } {
            disassemble::<I, _>(lanes, inlined!(|words| Lanes::scatter::<I>(words, numbers_mut(items))));
        } else {
            unpack::<I, R>(
                lanes,
                inlined!(|lane, numbers| items[lane] = from_numbers(Some(items[lane]), inlined!(|k| numbers[k]))),
            );
        }
    }
}

//! The items of a container.

use super::read::{Fetch, holding_nothing};
use super::write::Write;
use crate::arch::{Lanes, Register};
use crate::item::words::{
    InLanes, Registers, assemble, disassemble, from_numbers, numbers, numbers_mut, pack, unpack, updated,
};
use crate::item::{Item, is_flat};
use core::marker::PhantomData;
use core::slice;

/// How many bytes ahead of its use an item is asked for.
const AHEAD: usize = 2048;

/// Moving numbers into lanes fills the processor's window, so that it does not look far enough ahead by itself.
#[inline(always)]
pub fn prefetch_ahead<I, R: Register>(items: &[I]) {
    each_of!(line, (R::WIDTH * size_of::<I>()).div_ceil(64), {
        R::prefetch(items.as_ptr().cast::<u8>().wrapping_add(AHEAD + 64 * line));
    });
}

/// How a container that starts at `start` lays out its items.
pub trait Order: Copy {
    unsafe fn item<I: Item>(start: *const I, index: usize) -> I;
    unsafe fn set_item<I: Item>(start: *mut I, index: usize, item: I);
    unsafe fn lanes<I: Item, R: Registers>(start: *const I, index: usize) -> InLanes<I, R>;
    /// Leaves any skipped fields as they are.
    unsafe fn set_lanes<I: Item, R: Registers>(start: *mut I, index: usize, lanes: InLanes<I, R>);
}

/// One item after another.
#[derive(Clone, Copy)]
pub struct InOrder;

impl Order for InOrder {
    #[inline(always)]
    unsafe fn item<I: Item>(start: *const I, index: usize) -> I {
        // SAFETY: the caller's promise.
        unsafe { *start.add(index) }
    }

    #[inline(always)]
    unsafe fn set_item<I: Item>(start: *mut I, index: usize, item: I) {
        // SAFETY: the caller's promise.
        unsafe { *start.add(index) = item }
    }

    #[inline(always)]
    unsafe fn lanes<I: Item, R: Registers>(start: *const I, index: usize) -> InLanes<I, R> {
        // SAFETY: the caller's promise.
        let items = unsafe { slice::from_raw_parts(start.add(index), R::WIDTH) };
        prefetch_ahead::<I, R>(items);
        if const { is_flat::<I>() } {
            assemble::<I, _>(inlined!(|words| Lanes::gather::<I>(numbers(items), words)))
        } else {
            pack::<I, R>(inlined!(|lane| items[lane]))
        }
    }

    #[inline(always)]
    unsafe fn set_lanes<I: Item, R: Registers>(start: *mut I, index: usize, lanes: InLanes<I, R>) {
        // SAFETY: the caller's promise.
        let items = unsafe { slice::from_raw_parts_mut(start.add(index), R::WIDTH) };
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

#[derive(Clone, Copy)]
pub struct Items<I, O>(*mut I, PhantomData<O>);

impl<I, O> Items<I, O> {
    #[inline(always)]
    pub const fn at(start: *mut I) -> Self {
        Self(start, PhantomData)
    }
}

impl<I: Item, O: Order> Fetch<I> for Items<I, O> {
    holding_nothing!();

    #[inline(always)]
    unsafe fn item(self, index: usize) -> I {
        // SAFETY: the caller's promise.
        unsafe { O::item(self.0, index) }
    }

    #[inline(always)]
    unsafe fn lanes<R: Registers>(self, (): &(), index: usize) -> InLanes<I, R> {
        // SAFETY: the caller's promise.
        unsafe { O::lanes::<I, R>(self.0, index) }
    }
}

impl<I: Item, O: Order> Write<I> for Items<I, O> {
    const IS_CONTAINER: bool = true;

    type Running = ();
    type Partial = ();

    #[inline(always)]
    unsafe fn put<const UPDATES: bool>(self, (): &mut (), index: usize, item: I) {
        // SAFETY: the caller's promise.
        unsafe {
            let item = if const { UPDATES && I::KEEPS_SKIPPED } { updated(O::item(self.0, index), item) } else { item };
            O::set_item(self.0, index, item);
        }
    }

    #[inline(always)]
    unsafe fn put_lanes<R: Registers>(self, (): &mut (), index: usize, lanes: InLanes<I, R>) {
        // SAFETY: the caller's promise.
        unsafe { O::set_lanes::<I, R>(self.0, index, lanes) }
    }
}

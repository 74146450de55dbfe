//! Containers of items, and how their numbers get into lanes and out again.

use super::{Item, is_flat};
use crate::Real;
use crate::arch::{Lanes, Register};
use core::mem::MaybeUninit;
use core::slice;

/// `R::WIDTH` items side by side.
pub type InLanes<I, R> = <I as Item>::With<Lanes<R>>;

pub trait Store {
    type Item: Item;

    fn count(&self) -> usize;
    fn item(&self, index: usize) -> Self::Item;
    fn set_item(&mut self, index: usize, item: Self::Item);

    /// The items from `index` on, which is a multiple of `R::WIDTH`. They must be flat.
    fn lanes<R: Register<Number = <Self::Item as Item>::Number>>(&self, index: usize) -> InLanes<Self::Item, R>;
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
        assemble::<I, _>(inlined!(|words| Lanes::gather::<I>(numbers(&self[index..][..R::WIDTH]), words)))
    }

    #[inline(always)]
    fn set_lanes<R: Register<Number = I::Number>>(&mut self, index: usize, lanes: InLanes<I, R>) {
        disassemble::<I, _>(
            lanes,
            inlined!(|words| Lanes::scatter::<I>(words, numbers_mut(&mut self[index..][..R::WIDTH]))),
        );
    }
}

#[inline(always)]
pub fn numbers<I: Item>(items: &[I]) -> &[I::Number] {
    assert!(const { is_flat::<I>() });
    // SAFETY: a flat item's fields are `WORDS` numbers that fill it, and it is aligned for them.
    unsafe { slice::from_raw_parts(items.as_ptr().cast(), items.len() * I::WORDS) }
}

#[inline(always)]
fn numbers_mut<I: Item>(items: &mut [I]) -> &mut [I::Number] {
    let length = numbers(items).len();
    // SAFETY: as in `numbers`; and any numbers in those fields make a valid item.
    unsafe { slice::from_raw_parts_mut(items.as_mut_ptr().cast(), length) }
}

/// Builds an item over `U` from one word for each of its numbers, which `fill` provides.
#[inline(always)]
pub fn assemble<I: Item, U: Real>(fill: impl FnOnce(&mut [U])) -> I::With<U> {
    with_words::<I, U, _>(inlined!(|words| {
        fill(words);
        I::from_words(words, 0)
    }))
}

#[inline(always)]
pub fn disassemble<I: Item, U: Real>(value: I::With<U>, drain: impl FnOnce(&[U])) {
    with_words::<I, U, _>(inlined!(|words| {
        I::to_words(value, words, 0);
        drain(words);
    }));
}

/// Stands for `[U; I::WORDS]`, which stable Rust cannot write.
#[inline(always)]
fn with_words<I: Item, U: Real, O>(work: impl FnOnce(&mut [U]) -> O) -> O {
    #[repr(C)]
    struct Room<V, U>([U; 0], MaybeUninit<V>);

    assert!(size_of::<I::With<U>>() >= I::WORDS * size_of::<U>());
    let mut room = Room::<I::With<U>, U>([], MaybeUninit::uninit());
    let first = room.1.as_mut_ptr().cast::<U>();
    // SAFETY: the room is aligned for `U` and large enough, and each word is written before the
    // slice is made.
    work(unsafe {
        each_of!(k, I::WORDS, { first.add(k).write(U::ZERO) });
        slice::from_raw_parts_mut(first, I::WORDS)
    })
}

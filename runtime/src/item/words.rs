//! An item as a list of words, one for each of its numbers, and how items get into lanes and out again.

use super::{Fits, Item, Number, Over, has_others, is_flat};
use crate::arch::{Lanes, Register};
use crate::number::Selectable;
use crate::{Element, Real};
use core::mem::MaybeUninit;
use core::slice;

/// `R::WIDTH` items side by side.
pub type InLanes<I, R> = <I as Item>::With<Lanes<R>>;

/// A register that kernels run on.
pub trait Registers: Register<Number: Real> {}

impl<R: Register<Number: Real>> Registers for R {}

/// A kernel's signature makes its registers hold the numbers of its items, but types do not carry that to each part of one.
/// So this checks that both are `f32`, or both `f64`, or that there are none.
#[inline(always)]
pub fn require_numbers_of<I: Item, N: Real>() {
    assert!(
        const {
            I::WORDS == 0
                || Number::<I>::FLOATS.is_plain() && N::FLOATS.is_plain() && size_of::<Number<I>>() == size_of::<N>()
        }
    );
}

#[inline(always)]
pub fn as_items<I: Item, N: Real>(numbers: &mut [N]) -> &mut [Number<I>] {
    require_numbers_of::<I, N>();
    if const { I::WORDS == 0 } {
        return &mut [];
    }
    // SAFETY: they are of one type.
    unsafe { slice::from_raw_parts_mut(numbers.as_mut_ptr().cast(), numbers.len()) }
}

#[inline(always)]
pub fn numbers<I: Item, N: Real>(items: &[I]) -> &[N] {
    assert!(const { is_flat::<I>() });
    require_numbers_of::<I, N>();
    // SAFETY: a flat item's fields are `WORDS` numbers that fill it, and it is aligned for them.
    unsafe { slice::from_raw_parts(items.as_ptr().cast(), items.len() * I::WORDS) }
}

#[inline(always)]
pub fn numbers_mut<I: Item, N: Real>(items: &mut [I]) -> &mut [N] {
    let length = numbers::<I, N>(items).len();
    // SAFETY: as in `numbers`; and any numbers in those fields make a valid item.
    unsafe { slice::from_raw_parts_mut(items.as_mut_ptr().cast(), length) }
}

/// Builds a flat item over `U` from its words in the order of memory, which `fill` provides.
#[inline(always)]
pub fn assemble<I: Item, U: Real>(fill: impl FnOnce(&mut [U])) -> I::With<U> {
    with_words::<I, U, _>(inlined!(|words| {
        fill(words);
        I::lift(zero(), 0, &mut as_visitor(inlined!(|at, _| words[at / size_of::<Number<I>>()])))
    }))
}

#[inline(always)]
pub fn disassemble<I: Item, U: Real>(value: I::With<U>, drain: impl FnOnce(&[U])) {
    with_words::<I, U, _>(inlined!(|words| {
        I::lower(value, 0, &mut as_visitor(inlined!(|at, word| words[at / size_of::<Number<I>>()] = word)));
        drain(words);
    }));
}

/// Stands for `[U; I::WORDS]`, which stable Rust cannot write.
#[inline(always)]
pub fn with_words<I: Item, U: Real, O>(work: impl FnOnce(&mut [U]) -> O) -> O {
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

// From here on, words are in the order of the fields, and the item need not be flat.

#[inline(always)]
fn advance(position: &mut usize) -> usize {
    *position += 1;
    *position - 1
}

#[inline(always)]
pub fn each_number<I: Item>(item: I, mut visit: impl FnMut(usize, Number<I>)) {
    lifted(item, inlined!(|k, number| (visit(k, number), number).1));
}

#[inline(always)]
pub fn each_word<I: Item, U: Real>(value: I::With<U>, mut visit: impl FnMut(usize, U)) {
    let mut k = 0;
    I::lower(value, 0, &mut as_visitor(inlined!(|_, word| visit(advance(&mut k), word))));
}

/// Any skipped fields and integers are those of `template`.
#[inline(always)]
pub fn from_numbers<I: Item>(template: Option<I>, mut number: impl FnMut(usize) -> Number<I>) -> I {
    let mut k = 0;
    I::rebuild(template, &mut as_visitor(inlined!(|_, ()| number(advance(&mut k)))))
}

/// An item that has nothing but these numbers, and zeros for its integers.
#[inline(always)]
pub fn from_words<T: Real, I: Over<T>>(words: &[T]) -> I {
    let mut k = 0;
    <I::Number as Fits<T>>::rebuild(None, &mut as_visitor(inlined!(|_, ()| words[advance(&mut k)])))
}

/// `word` is given each position, and the number that `template` has there.
#[inline(always)]
pub fn lifted<I: Item, U: Real>(template: I, mut word: impl FnMut(usize, Number<I>) -> U) -> I::With<U> {
    let mut k = 0;
    I::lift(template, 0, &mut as_visitor(inlined!(|_, number| word(advance(&mut k), number))))
}

/// An attribute on a closure is stable only where that is an argument.
#[inline(always)]
pub fn as_visitor<A, O>(closure: impl FnMut(usize, A) -> O) -> impl FnMut(usize, A) -> O {
    closure
}

/// `old`, with `combine` of each of its numbers and that of `new`.
#[inline(always)]
pub fn combined<I: Item>(old: I, new: I, combine: impl Fn(Number<I>, Number<I>) -> Number<I>) -> I {
    with_words::<I, Number<I>, _>(inlined!(|words| {
        each_number(old, inlined!(|k, number| words[k] = number));
        each_number(new, inlined!(|k, number| words[k] = combine(words[k], number)));
        from_numbers(Some(old), inlined!(|k| words[k]))
    }))
}

/// Each number, plus its own from the start of `step`.
#[inline(always)]
pub fn added<I: Item>(item: I, step: &[Number<I>]) -> I {
    combined(item, from_numbers(Some(item), inlined!(|k| step[k])), inlined!(|number, change| number + change))
}

#[diagnostic::do_not_recommend]
impl<I: Item> Selectable<<Number<I> as Real>::Mask> for I {
    #[inline(always)]
    fn selected(mask: <Number<I> as Real>::Mask, yes: I, no: I) -> I {
        const { assert!(I::HAS_LANES && !has_others::<I>(), "`when` and `repeat` take only items that are all numbers") };
        combined(no, yes, inlined!(|no, yes| Real::select(mask, yes, no)))
    }
}

/// What `update` leaves of an item.
#[inline(always)]
pub fn updated<I: Item>(old: I, new: I) -> I {
    if const { I::KEEPS_SKIPPED && I::HAS_LANES } {
        with_integers(combined(old, new, inlined!(|_, number| number)), inlined!(|k| integer(new, k)))
    } else {
        new
    }
}

#[inline(always)]
pub fn with_integers<I: Item>(item: I, mut bits: impl FnMut(usize) -> u32) -> I {
    let mut k = 0;
    I::integers(item, &mut as_replacer(inlined!(|_| bits(advance(&mut k)))))
}

/// The bits of one of its integers.
#[inline(always)]
pub fn integer<I: Item>(item: I, position: usize) -> u32 {
    let (mut k, mut found) = (0, 0);
    I::integers(
        item,
        &mut as_replacer(inlined!(|bits| {
            found = if advance(&mut k) == position { bits } else { found };
            bits
        })),
    );
    found
}

#[inline(always)]
fn as_replacer(closure: impl FnMut(u32) -> u32) -> impl FnMut(u32) -> u32 {
    closure
}

#[inline(always)]
pub fn zero<I: Item>() -> I {
    from_numbers(None, inlined!(|_| Element::ZERO))
}

/// Room for the numbers of a register of items.
#[inline(always)]
fn with_numbers<I: Item, R: Registers, O>(work: impl FnOnce(&mut [R::Number]) -> O) -> O {
    // SAFETY: a register is `WIDTH` numbers.
    with_words::<I, Lanes<R>, _>(inlined!(|room| work(unsafe {
        slice::from_raw_parts_mut(room.as_mut_ptr().cast(), room.len() * R::WIDTH)
    })))
}

/// Puts `item(lane)` in each lane. Any skipped fields and integers are those of the first.
#[inline(always)]
pub fn pack<I: Item, R: Registers>(item: impl Fn(usize) -> I) -> InLanes<I, R> {
    with_numbers::<I, R, _>(inlined!(|numbers| {
        for lane in 0..R::WIDTH {
            each_number(item(lane), inlined!(|k, number| as_items::<I, _>(numbers)[lane * I::WORDS + k] = number));
        }
        with_words::<I, Lanes<R>, _>(inlined!(|words| {
            Lanes::gather::<I>(numbers, words);
            lifted(item(0), inlined!(|k, _| words[k]))
        }))
    }))
}

/// Calls `take` with each lane, and the numbers of its item.
#[inline(always)]
pub fn unpack<I: Item, R: Registers>(lanes: InLanes<I, R>, mut take: impl FnMut(usize, &[Number<I>])) {
    with_numbers::<I, R, _>(inlined!(|numbers| {
        with_words::<I, Lanes<R>, _>(inlined!(|words| {
            each_word::<I, _>(lanes, inlined!(|k, word| words[k] = word));
            Lanes::scatter::<I>(words, numbers);
        }));
        for lane in 0..R::WIDTH {
            take(lane, &as_items::<I, _>(numbers)[lane * I::WORDS..][..I::WORDS]);
        }
    }));
}

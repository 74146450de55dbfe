//! Values that can be rebuilt with vector lanes in place of their numbers.

use super::Fingerprint;
use crate::arch::Words;
use crate::{Element, Real};
use core::marker::PhantomData;
use core::mem::offset_of;

/// What a kernel takes or returns for one item: its element `T`, a `Matrix`, a `Quaternion`, a rotation or a pose, a
/// derived struct that is generic in `T`, or an array or tuple of those.
///
/// The derives [`Item`](macro@crate::Item) and [`SmallMatrix`](macro@crate::SmallMatrix) implement this. A type that
/// implements it by hand goes through a kernel one at a time, and cannot be summed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an item of a kernel",
    note = "items are `T`, matrices, quaternions, arrays and tuples of them, and structs that derive `Item` or `SmallMatrix`, whose element is a type parameter with no bound beyond `Real`"
)]
pub trait Item: Copy {
    /// The element type.
    type Number: Real;

    /// The same type over another element.
    type With<U: Real>: Copy;

    /// The numbers in it, each in a field of its own.
    #[doc(hidden)]
    const WORDS: usize = 0;

    /// The numbers in a step.
    #[doc(hidden)]
    const TANGENT: usize = Self::WORDS;

    #[doc(hidden)]
    const ONLY_NUMBERS: OnlyNumbers<Self> = OnlyNumbers(false, PhantomData);

    #[doc(hidden)]
    const FINGERPRINT: Fingerprint = Fingerprint::new(0);

    /// Whether `lift`, `lower` and `rebuild` are implemented.
    #[doc(hidden)]
    const HAS_LANES: bool = false;

    /// Whether it has skipped fields, and whether `update` must leave them as they were.
    #[doc(hidden)]
    const HAS_SKIPPED: bool = false;
    #[doc(hidden)]
    const KEEPS_SKIPPED: bool = false;

    /// How many entries of a table a gather may build it from.
    #[doc(hidden)]
    const CORNERS: usize = 1;

    /// The rows and columns of a `Matrix`, which a tensor's last axes must not contradict.
    #[doc(hidden)]
    const TENSOR_AXES: Option<[usize; 2]> = None;

    /// Replaces each number, in the order of the fields, and copies the skipped fields. `word` is also told at which byte
    /// the number is, if the item is at byte `at`.
    #[doc(hidden)]
    fn lift<U: Real>(_item: Self, _at: usize, _word: &mut impl FnMut(usize, Self::Number) -> U) -> Self::With<U> {
        unreachable!("this item has no form for lanes")
    }

    #[doc(hidden)]
    fn lower<U: Real>(_value: Self::With<U>, _at: usize, _visit: &mut impl FnMut(usize, U)) {
        unreachable!("this item has no form for lanes")
    }

    /// Takes new numbers, and the skipped fields of `template`.
    #[doc(hidden)]
    fn rebuild(_template: Option<Self>, _number: &mut impl FnMut(usize, ()) -> Self::Number) -> Self {
        unreachable!("this item has no form for lanes")
    }

    /// Takes its step from the start of the list.
    #[doc(hidden)]
    fn stepped(_item: Self, _step: &[Self::Number]) -> Self {
        unreachable!("this item has no form for lanes")
    }
}

pub type Wide<I> = <<I as Item>::Number as Element>::Wide;

impl<I: Item> Words for I {
    const COUNT: usize = I::WORDS;
}

/// Moves one part of an item, and leaves the rest of the step for the others.
#[inline(always)]
pub fn step_part<I: Item>(part: I, step: &mut &[I::Number]) -> I {
    let own;
    (own, *step) = step.split_at(I::TANGENT);
    I::stepped(part, own)
}

/// A claim that unsafe code relies on. It names its type, so that no other can borrow it.
#[derive(Debug)]
pub struct OnlyNumbers<I>(bool, PhantomData<fn(I) -> I>);

impl<I> OnlyNumbers<I> {
    /// # Safety
    /// If `holds`, the fields of `I` are `WORDS` values of its `Number` and nothing else, and any
    /// such values make a valid `I`.
    #[must_use]
    pub const unsafe fn when(holds: bool) -> Self {
        Self(holds, PhantomData)
    }
}

/// Whether the fields are nothing but numbers, although there may be padding.
pub const fn has_only_numbers<I: Item>() -> bool {
    I::ONLY_NUMBERS.0
}

/// Whether the type is nothing but its numbers, so that it can be read as an array of them.
pub const fn is_flat<I: Item>() -> bool {
    I::ONLY_NUMBERS.0
        && size_of::<I>() == I::WORDS * size_of::<I::Number>()
        && align_of::<I>() >= align_of::<I::Number>()
}

#[diagnostic::do_not_recommend]
impl<T: Real> Item for T {
    type Number = T;
    type With<U: Real> = U;

    const WORDS: usize = 1;
    // SAFETY: it is its one number.
    const ONLY_NUMBERS: OnlyNumbers<Self> = unsafe { OnlyNumbers::when(true) };
    const FINGERPRINT: Fingerprint = Fingerprint::new(1).and(size_of::<T>());
    const HAS_LANES: bool = true;

    #[inline(always)]
    fn stepped(item: T, step: &[T]) -> T {
        item + step[0]
    }

    #[inline(always)]
    fn lift<U: Real>(item: T, at: usize, word: &mut impl FnMut(usize, T) -> U) -> U {
        word(at, item)
    }

    #[inline(always)]
    fn lower<U: Real>(value: U, at: usize, visit: &mut impl FnMut(usize, U)) {
        visit(at, value);
    }

    #[inline(always)]
    fn rebuild(_: Option<T>, number: &mut impl FnMut(usize, ()) -> T) -> T {
        number(0, ())
    }
}

impl<I: Item, const N: usize> Item for [I; N] {
    type Number = I::Number;
    type With<U: Real> = [I::With<U>; N];

    const WORDS: usize = N * I::WORDS;
    // SAFETY: an array is its elements.
    const ONLY_NUMBERS: OnlyNumbers<Self> = unsafe { OnlyNumbers::when(has_only_numbers::<I>()) };
    const FINGERPRINT: Fingerprint = I::FINGERPRINT.and(N);
    const HAS_LANES: bool = I::HAS_LANES;
    const HAS_SKIPPED: bool = I::HAS_SKIPPED;
    const KEEPS_SKIPPED: bool = I::KEEPS_SKIPPED;
    const CORNERS: usize = N;
    const TANGENT: usize = N * I::TANGENT;

    #[inline(always)]
    fn stepped(item: Self, mut step: &[I::Number]) -> Self {
        build!(k < N, step_part(item[k], &mut step))
    }

    #[inline(always)]
    fn lift<U: Real>(item: Self, at: usize, word: &mut impl FnMut(usize, I::Number) -> U) -> Self::With<U> {
        build!(k < N, I::lift(item[k], at + k * size_of::<I>(), word))
    }

    #[inline(always)]
    fn lower<U: Real>(value: Self::With<U>, at: usize, visit: &mut impl FnMut(usize, U)) {
        each!(k < N, { I::lower(value[k], at + k * size_of::<I>(), visit) });
    }

    #[inline(always)]
    fn rebuild(template: Option<Self>, number: &mut impl FnMut(usize, ()) -> I::Number) -> Self {
        build!(k < N, I::rebuild(template.filter(|_| I::HAS_SKIPPED).map(|template| template[k]), number))
    }
}

macro_rules! tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        impl<A: Item, $($name: Item<Number = A::Number>),*> Item for (A, $($name),*) {
            type Number = A::Number;
            type With<U: Real> = (A::With<U>, $($name::With<U>),*);

            const WORDS: usize = A::WORDS $(+ $name::WORDS)*;
            // SAFETY: a tuple is its parts.
            const ONLY_NUMBERS: OnlyNumbers<Self> = unsafe { OnlyNumbers::when(has_only_numbers::<A>() $(&& has_only_numbers::<$name>())*) };
            const FINGERPRINT: Fingerprint =
                A::FINGERPRINT.and(offset_of!(Self, 0))$(.and_part($name::FINGERPRINT).and(offset_of!(Self, $index)))*;
            const HAS_LANES: bool = A::HAS_LANES $(&& $name::HAS_LANES)*;
            const HAS_SKIPPED: bool = A::HAS_SKIPPED $(|| $name::HAS_SKIPPED)*;
            const KEEPS_SKIPPED: bool = A::KEEPS_SKIPPED $(|| $name::KEEPS_SKIPPED)*;
            const TANGENT: usize = A::TANGENT $(+ $name::TANGENT)*;

            #[inline(always)]
            fn stepped(item: Self, mut step: &[A::Number]) -> Self {
                (step_part(item.0, &mut step), $(step_part(item.$index, &mut step)),*)
            }

            #[inline(always)]
            fn lift<U: Real>(item: Self, at: usize, word: &mut impl FnMut(usize, A::Number) -> U) -> Self::With<U> {
                (A::lift(item.0, at + offset_of!(Self, 0), word), $($name::lift(item.$index, at + offset_of!(Self, $index), word)),*)
            }

            #[inline(always)]
            fn lower<U: Real>(value: Self::With<U>, at: usize, visit: &mut impl FnMut(usize, U)) {
                A::lower(value.0, at + offset_of!(Self, 0), visit);
                $($name::lower(value.$index, at + offset_of!(Self, $index), visit);)*
            }

            #[inline(always)]
            fn rebuild(template: Option<Self>, number: &mut impl FnMut(usize, ()) -> A::Number) -> Self {
                (A::rebuild(template.map(|old| old.0), number), $($name::rebuild(template.map(|old| old.$index), number)),*)
            }
        }
    )*};
}

tuples! {
    ()
    (B 1)
    (B 1, C 2)
    (B 1, C 2, D 3)
    (B 1, C 2, D 3, E 4)
    (B 1, C 2, D 3, E 4, F 5)
    (B 1, C 2, D 3, E 4, F 5, G 6)
    (B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

//! Values that can be rebuilt with vector lanes in place of their numbers.

use super::{Fingerprint, Kind, Outline};
use crate::arch::Words;
use crate::{Element, Real};
use core::marker::PhantomData;
use core::mem::offset_of;

/// What a kernel takes or returns for one item: its element `T`, a `Matrix`, a `Quaternion`, a rotation or a pose, a
/// derived struct that is generic in `T`, a `u32`, an `i32`, a `bool`, or an array or tuple of those.
///
/// The derives [`Item`](macro@crate::Item) and [`SmallMatrix`](macro@crate::SmallMatrix) implement this. A type that
/// implements it by hand goes through a kernel one at a time, and cannot be summed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an item of a kernel",
    note = "items are `T`, `u32`, `i32`, `bool`, matrices, quaternions, arrays and tuples of them, and structs that derive `Item` or `SmallMatrix`, whose element is a type parameter with no bound beyond `Real`"
)]
pub trait Item: Copy {
    /// The element type, or [`NoNumber`] if it holds only integers.
    type Number: MaybeReal;

    /// The same type over another element.
    type With<U: Real>: Copy;

    /// The numbers in it, each in a field of its own.
    #[doc(hidden)]
    const WORDS: usize = 0;

    /// The integers and `bool`s in it. `With` keeps them as they are, so their lanes travel beside it.
    #[doc(hidden)]
    const INTEGERS: usize = 0;

    /// The numbers in a step.
    #[doc(hidden)]
    const TANGENT: usize = Self::WORDS;

    #[doc(hidden)]
    const ONLY_NUMBERS: OnlyNumbers<Self> = OnlyNumbers(false, PhantomData);

    #[doc(hidden)]
    const FINGERPRINT: Fingerprint = Fingerprint::new(0);

    #[doc(hidden)]
    const OUTLINE: Outline = Outline::Opaque;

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
    fn lift<U: Real>(_item: Self, _at: usize, _word: &mut impl FnMut(usize, Number<Self>) -> U) -> Self::With<U> {
        unreachable!("this item has no form for lanes")
    }

    #[doc(hidden)]
    fn lower<U: Real>(_value: Self::With<U>, _at: usize, _visit: &mut impl FnMut(usize, U)) {
        unreachable!("this item has no form for lanes")
    }

    /// Takes new numbers, and all else from `template`. Without one, integers are zero.
    #[doc(hidden)]
    fn rebuild(_template: Option<Self>, _number: &mut impl FnMut(usize, ()) -> Number<Self>) -> Self {
        unreachable!("this item has no form for lanes")
    }

    /// Replaces the bits of each integer, in the order of the fields.
    #[doc(hidden)]
    #[inline(always)]
    fn integers(item: Self, _bits: &mut impl FnMut(u32) -> u32) -> Self {
        item
    }

    /// Takes its step from the start of the list.
    #[doc(hidden)]
    fn stepped(_item: Self, _step: &[Number<Self>]) -> Self {
        unreachable!("this item has no form for lanes")
    }
}

/// An item's element, or `f32` for one that has none.
pub type Number<I> = <<I as Item>::Number as MaybeReal>::Real;
pub type Wide<I> = <Number<I> as Element>::Wide;

/// The [`Item::Number`] of an integer, which can stand beside the numbers of any element.
#[derive(Clone, Copy, Debug)]
pub enum NoNumber {}

pub trait MaybeReal: Sized {
    type Real: Real;
    /// Itself, unless it is no number.
    type Or<Other: MaybeReal>: MaybeReal;
}

#[diagnostic::do_not_recommend]
impl<T: Real> MaybeReal for T {
    type Real = T;
    type Or<Other: MaybeReal> = T;
}

impl MaybeReal for NoNumber {
    type Real = f32;
    type Or<Other: MaybeReal> = Other;
}

/// The element of a part that can stand in a whole over `N`. Its methods are those of the part, for the whole's numbers.
#[diagnostic::on_unimplemented(message = "this holds numbers of the type `{Self}`, where the element is `{N}`")]
#[allow(missing_docs)]
pub trait Fits<N: MaybeReal>: MaybeReal {
    fn lift<I: Item<Number = Self>, U: Real>(
        part: I,
        at: usize,
        word: &mut impl FnMut(usize, N::Real) -> U,
    ) -> I::With<U>;
    fn rebuild<I: Item<Number = Self>>(template: Option<I>, number: &mut impl FnMut(usize, ()) -> N::Real) -> I;
    /// Leaves the rest of the step for the other parts.
    fn step<I: Item<Number = Self>>(part: I, step: &mut &[N::Real]) -> I;
}

#[diagnostic::do_not_recommend]
impl<N: MaybeReal> Fits<N> for N {
    #[inline(always)]
    fn lift<I: Item<Number = N>, U: Real>(
        part: I,
        at: usize,
        word: &mut impl FnMut(usize, N::Real) -> U,
    ) -> I::With<U> {
        I::lift(part, at, word)
    }

    #[inline(always)]
    fn rebuild<I: Item<Number = N>>(template: Option<I>, number: &mut impl FnMut(usize, ()) -> N::Real) -> I {
        I::rebuild(template, number)
    }

    #[inline(always)]
    fn step<I: Item<Number = N>>(part: I, step: &mut &[N::Real]) -> I {
        step_part(part, step)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Real> Fits<T> for NoNumber {
    #[inline(always)]
    fn lift<I: Item<Number = Self>, U: Real>(part: I, at: usize, _: &mut impl FnMut(usize, T) -> U) -> I::With<U> {
        I::lift(part, at, &mut |_, _| U::ZERO)
    }

    #[inline(always)]
    fn rebuild<I: Item<Number = Self>>(template: Option<I>, _: &mut impl FnMut(usize, ()) -> T) -> I {
        I::rebuild(template, &mut |_, ()| 0.0)
    }

    #[inline(always)]
    fn step<I: Item<Number = Self>>(part: I, _: &mut &[T]) -> I {
        part
    }
}

/// An item of a kernel over `T`.
pub trait Over<T: Real>: Item<Number: Fits<T>> {}

#[diagnostic::do_not_recommend]
impl<T: Real, I: Item<Number: Fits<T>>> Over<T> for I {}

/// Whether it has anything besides its numbers.
pub const fn has_others<I: Item>() -> bool {
    I::HAS_SKIPPED || I::INTEGERS > 0
}

impl<I: Item> Words for I {
    const COUNT: usize = I::WORDS;
}

/// Moves one part of an item, and leaves the rest of the step for the others.
#[inline(always)]
pub fn step_part<I: Item>(part: I, step: &mut &[Number<I>]) -> I {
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
        && size_of::<I>() == I::WORDS * size_of::<Number<I>>()
        && align_of::<I>() >= align_of::<Number<I>>()
}

/// Whether a kernel with this result can sum as it goes, in registers.
#[must_use]
pub const fn sums_in_registers<I: Item>() -> bool {
    I::HAS_LANES && is_flat::<I>() && I::WORDS <= 48
}

#[diagnostic::do_not_recommend]
impl<T: Real> Item for T {
    type Number = T;
    type With<U: Real> = U;

    const WORDS: usize = 1;
    // SAFETY: it is its one number.
    const ONLY_NUMBERS: OnlyNumbers<Self> = unsafe { OnlyNumbers::when(true) };
    const FINGERPRINT: Fingerprint = Fingerprint::new(1).and(size_of::<T>());
    const OUTLINE: Outline = Outline::Scalar(Kind::Number);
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
    const OUTLINE: Outline = Outline::Array { length: N, part: &I::OUTLINE, stride: size_of::<I>() };
    const HAS_LANES: bool = I::HAS_LANES;
    const HAS_SKIPPED: bool = I::HAS_SKIPPED;
    const KEEPS_SKIPPED: bool = I::KEEPS_SKIPPED;
    const CORNERS: usize = N;
    const INTEGERS: usize = N * I::INTEGERS;
    const TANGENT: usize = N * I::TANGENT;

    #[inline(always)]
    fn stepped(item: Self, mut step: &[Number<I>]) -> Self {
        build!(k < N, step_part(item[k], &mut step))
    }

    #[inline(always)]
    fn lift<U: Real>(item: Self, at: usize, word: &mut impl FnMut(usize, Number<I>) -> U) -> Self::With<U> {
        build!(k < N, I::lift(item[k], at + k * size_of::<I>(), word))
    }

    #[inline(always)]
    fn lower<U: Real>(value: Self::With<U>, at: usize, visit: &mut impl FnMut(usize, U)) {
        each!(k < N, { I::lower(value[k], at + k * size_of::<I>(), visit) });
    }

    #[inline(always)]
    fn rebuild(template: Option<Self>, number: &mut impl FnMut(usize, ()) -> Number<I>) -> Self {
        build!(k < N, I::rebuild(template.filter(|_| has_others::<I>()).map(|template| template[k]), number))
    }

    #[inline(always)]
    fn integers(item: Self, bits: &mut impl FnMut(u32) -> u32) -> Self {
        if const { I::INTEGERS > 0 } { build!(k < N, I::integers(item[k], bits)) } else { item }
    }
}

/// The element of the first part that has one.
macro_rules! common {
    ($last:ident) => { $last::Number };
    ($first:ident $($rest:ident)*) => { <$first::Number as $crate::item::MaybeReal>::Or<$crate::item::common!($($rest)*)> };
}

pub(crate) use common;

macro_rules! tuples {
    ($(($($name:ident $index:tt),*))*) => {$(
        tuples!(common!($($name)*), $($name $index)*);
    )*};
    ($number:ty, $($name:ident $index:tt)*) => {
        impl<$($name: Item),*> Item for ($($name,)*)
        where
            $($name::Number: Fits<$number>),*
        {
            type Number = $number;
            type With<U: Real> = ($($name::With<U>,)*);

            const WORDS: usize = 0 $(+ $name::WORDS)*;
            const INTEGERS: usize = 0 $(+ $name::INTEGERS)*;
            // SAFETY: a tuple is its parts, and a part that is only numbers has those of the whole.
            const ONLY_NUMBERS: OnlyNumbers<Self> = unsafe { OnlyNumbers::when($(has_only_numbers::<$name>())&&*) };
            const FINGERPRINT: Fingerprint = Fingerprint::new(2)$(.and_part($name::FINGERPRINT).and(offset_of!(Self, $index)))*;
            const OUTLINE: Outline = Outline::Record { name: "", fields: &[$((stringify!($index), offset_of!(Self, $index), $name::OUTLINE)),*] };
            const HAS_LANES: bool = $($name::HAS_LANES)&&*;
            const HAS_SKIPPED: bool = $($name::HAS_SKIPPED)||*;
            const KEEPS_SKIPPED: bool = $($name::KEEPS_SKIPPED)||*;
            const TANGENT: usize = 0 $(+ $name::TANGENT)*;

            #[inline(always)]
            fn stepped(item: Self, mut step: &[Number<Self>]) -> Self {
                ($(<$name::Number as Fits<$number>>::step(item.$index, &mut step),)*)
            }

            #[inline(always)]
            fn lift<U: Real>(item: Self, at: usize, word: &mut impl FnMut(usize, Number<Self>) -> U) -> Self::With<U> {
                ($(<$name::Number as Fits<$number>>::lift(item.$index, at + offset_of!(Self, $index), word),)*)
            }

            #[inline(always)]
            fn lower<U: Real>(value: Self::With<U>, at: usize, visit: &mut impl FnMut(usize, U)) {
                $($name::lower(value.$index, at + offset_of!(Self, $index), visit);)*
            }

            #[inline(always)]
            fn rebuild(template: Option<Self>, number: &mut impl FnMut(usize, ()) -> Number<Self>) -> Self {
                ($(<$name::Number as Fits<$number>>::rebuild(template.map(|old| old.$index), number),)*)
            }

            #[inline(always)]
            fn integers(item: Self, bits: &mut impl FnMut(u32) -> u32) -> Self {
                ($($name::integers(item.$index, bits),)*)
            }
        }
    };
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

//! How the loop gets its arguments.

use crate::Real;
use crate::arch::{Lanes, Register};
use crate::batch::signature::{Each, Fixed, Signature, Uniform, for_each_arity};
use crate::item::Item;
use crate::item::words::{InLanes, lifted};

/// Gives one value for each item.
pub trait Fetch<I: Item>: Copy {
    unsafe fn item(self, index: usize) -> I;
    /// The items from `index` on, which is a multiple of `R::WIDTH`.
    unsafe fn lanes<R: Register<Number = I::Number>>(self, index: usize) -> InLanes<I, R>;
}

/// Gives one argument, or a tuple of them.
pub trait Read<T: Real, P: Signature<T>>: Copy {
    /// What is put into lanes once, before the loop.
    type Spread<U: Real>;

    /// Whether its first argument that is not uniform reads the sink.
    const IS_IN_PLACE: Option<bool> = None;

    fn spread<R: Register<Number = T>>(&self) -> Self::Spread<Lanes<R>>;
    unsafe fn item(&self, index: usize) -> P::Values;
    unsafe fn lanes<R: Register<Number = T>>(&self, spread: &Self::Spread<Lanes<R>>, index: usize)
    -> P::With<Lanes<R>>;
}

#[derive(Clone, Copy)]
pub struct Fetched<F, const IS_IN_PLACE: bool>(pub F);

impl<I: Item, F: Fetch<I>, const IS_IN_PLACE: bool> Read<I::Number, Each<I>> for Fetched<F, IS_IN_PLACE> {
    type Spread<U: Real> = ();

    const IS_IN_PLACE: Option<bool> = Some(IS_IN_PLACE);

    #[inline(always)]
    fn spread<R: Register<Number = I::Number>>(&self) {}

    #[inline(always)]
    unsafe fn item(&self, index: usize) -> I {
        // SAFETY: the caller's promise.
        unsafe { self.0.item(index) }
    }

    #[inline(always)]
    unsafe fn lanes<R: Register<Number = I::Number>>(&self, (): &(), index: usize) -> InLanes<I, R> {
        // SAFETY: the caller's promise.
        unsafe { self.0.lanes::<R>(index) }
    }
}

#[derive(Clone, Copy)]
pub struct Shared<V>(pub V);

macro_rules! shared {
    ([$($generics:tt)*] $number:ty, $kind:ty, $with:ty, |$value:ident| $spread:expr) => {
        impl<$($generics)*> Read<$number, $kind> for Shared<V> {
            type Spread<U: Real> = $with;

            #[inline(always)]
            fn spread<R: Register<Number = $number>>(&self) -> Self::Spread<Lanes<R>> {
                let $value = self.0;
                $spread
            }

            #[inline(always)]
            unsafe fn item(&self, _: usize) -> V {
                self.0
            }

            #[inline(always)]
            unsafe fn lanes<R: Register<Number = $number>>(&self, spread: &Self::Spread<Lanes<R>>, _: usize) -> Self::Spread<Lanes<R>> {
                *spread
            }
        }
    };
}

shared!([V: Item] V::Number, Uniform<V>, V::With<U>, |value| lifted(value, inlined!(|_, number| Lanes::splat(number))));
shared!([T: Real, V: Copy] T, Fixed<V>, V, |value| value);

const fn first(mut answers: &[Option<bool>]) -> Option<bool> {
    while let [None, rest @ ..] = answers {
        answers = rest;
    }
    if let [answer, ..] = answers { *answer } else { None }
}

macro_rules! tuple {
    ($($kind:ident $type:ident $index:tt)*) => {
        impl<T: Real, $($kind: Signature<T>, $type: Read<T, $kind>),*> Read<T, ($($kind,)*)> for ($($type,)*) {
            type Spread<U: Real> = ($($type::Spread<U>,)*);

            const IS_IN_PLACE: Option<bool> = first(&[$($type::IS_IN_PLACE),*]);

            #[inline(always)]
            fn spread<R: Register<Number = T>>(&self) -> Self::Spread<Lanes<R>> {
                ($(self.$index.spread::<R>(),)*)
            }

            #[inline(always)]
            unsafe fn item(&self, index: usize) -> ($($kind::Values,)*) {
                // SAFETY: the caller's promise.
                unsafe { ($(self.$index.item(index),)*) }
            }

            #[inline(always)]
            unsafe fn lanes<R: Register<Number = T>>(&self, spread: &Self::Spread<Lanes<R>>, index: usize) -> ($($kind::With<Lanes<R>>,)*) {
                // SAFETY: the caller's promise.
                unsafe { ($(self.$index.lanes::<R>(&spread.$index, index),)*) }
            }
        }
    };
}
for_each_arity!(tuple);

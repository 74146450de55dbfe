//! How the loop gets its arguments.

use crate::Real;
use crate::arch::{Lanes, Register};
use crate::batch::signature::{Each, Fixed, Signature, Uniform, for_each_arity};
use crate::item::words::{InLanes, Registers, integer};
use crate::item::{Fits, Item, Over};
use crate::number::IntegersOf;
use crate::number::integers::{Integers, OnIntegers};

/// The bits for the kinds of run that a source or a sink can be part of.
pub const OVER_ITEMS: u8 = 1;
pub const OVER_PAIRS: u8 = 2;

/// The items of `Fetch` for a source that has nothing to hold.
macro_rules! holding_nothing {
    () => {
        type Held<U: $crate::Real> = ();

        #[inline(always)]
        unsafe fn hold<R: Registers>(self) {}
    };
}
pub(super) use holding_nothing;

/// Gives one value for each item.
pub trait Fetch<I: Item>: Copy {
    /// What stays the same from one step of a loop to the next.
    type Held<U: Real>;

    const GOES: u8 = OVER_ITEMS;

    /// The same, for the pairs whose points lie in these rows.
    #[inline(always)]
    fn beside(self, _rows: *const u32) -> Self {
        self
    }

    unsafe fn hold<R: Registers>(self) -> Self::Held<Lanes<R>>;
    unsafe fn item(self, index: usize) -> I;
    /// The items from `index` on, which is a multiple of `R::WIDTH`.
    unsafe fn lanes<R: Registers>(self, held: &Self::Held<Lanes<R>>, index: usize) -> InLanes<I, R>;

    /// Integer `k` of each of those.
    #[inline(always)]
    unsafe fn integer<R: Registers>(self, index: usize, k: usize) -> IntegersOf<Lanes<R>> {
        // SAFETY: the caller's promise.
        Integers::from_fn(inlined!(|lane| integer(unsafe { self.item(index + lane) }, k)))
    }
}

#[derive(Clone, Copy)]
pub struct Counting;

impl Fetch<u32> for Counting {
    holding_nothing!();

    #[inline(always)]
    unsafe fn item(self, index: usize) -> u32 {
        index as u32
    }

    #[inline(always)]
    unsafe fn lanes<R: Registers>(self, (): &(), index: usize) -> u32 {
        index as u32
    }

    #[inline(always)]
    unsafe fn integer<R: Registers>(self, index: usize, _: usize) -> IntegersOf<Lanes<R>> {
        Integers::apply_constant(OnIntegers::Add, Integers::from_fn(inlined!(|lane| lane as u32)), index as u32)
    }
}

/// Gives one argument, or a tuple of them.
pub trait Read<T: Real, P: Signature<T>>: Copy {
    /// What is put into lanes once, before the loop.
    type Spread<U: Real>;

    /// Whether its first argument that is not uniform reads the sink.
    const IS_IN_PLACE: Option<bool> = None;
    const GOES: u8 = OVER_ITEMS | OVER_PAIRS;

    #[inline(always)]
    fn beside(self, _rows: *const u32) -> Self {
        self
    }

    unsafe fn spread<R: Register<Number = T>>(&self) -> Self::Spread<Lanes<R>>;
    unsafe fn item(&self, index: usize) -> P::Values;
    unsafe fn lanes<R: Register<Number = T>>(&self, spread: &Self::Spread<Lanes<R>>, index: usize)
    -> P::With<Lanes<R>>;

    /// These three answer a formula's `Outside`.
    #[inline(always)]
    unsafe fn integer<R: Register<Number = T>>(
        &self,
        _argument: usize,
        _index: usize,
        _entry: Option<IntegersOf<Lanes<R>>>,
        _k: usize,
    ) -> Option<IntegersOf<Lanes<R>>> {
        None
    }

    #[inline(always)]
    fn length(&self, _argument: usize) -> Option<usize> {
        None
    }

    #[inline(always)]
    unsafe fn entry<R: Register<Number = T>, Part: Item>(
        &self,
        _argument: usize,
        _entry: IntegersOf<Lanes<R>>,
        _words: &mut [Lanes<R>],
    ) {
    }
}

#[derive(Clone, Copy)]
pub struct Fetched<F, const IS_IN_PLACE: bool>(pub F);

impl<T: Real, I: Over<T>, F: Fetch<I>, const IS_IN_PLACE: bool> Read<T, Each<I>> for Fetched<F, IS_IN_PLACE> {
    type Spread<U: Real> = F::Held<U>;

    const IS_IN_PLACE: Option<bool> = Some(IS_IN_PLACE);
    const GOES: u8 = F::GOES;

    #[inline(always)]
    fn beside(self, rows: *const u32) -> Self {
        Self(self.0.beside(rows))
    }

    #[inline(always)]
    unsafe fn spread<R: Register<Number = T>>(&self) -> F::Held<Lanes<R>> {
        // SAFETY: the caller's promise.
        unsafe { self.0.hold::<R>() }
    }

    #[inline(always)]
    unsafe fn item(&self, index: usize) -> I {
        // SAFETY: the caller's promise.
        unsafe { self.0.item(index) }
    }

    #[inline(always)]
    unsafe fn lanes<R: Register<Number = T>>(&self, held: &F::Held<Lanes<R>>, index: usize) -> InLanes<I, R> {
        // SAFETY: the caller's promise.
        unsafe { self.0.lanes::<R>(held, index) }
    }

    #[inline(always)]
    unsafe fn integer<R: Register<Number = T>>(
        &self,
        _: usize,
        index: usize,
        _: Option<IntegersOf<Lanes<R>>>,
        k: usize,
    ) -> Option<IntegersOf<Lanes<R>>> {
        // SAFETY: the caller's promise.
        Some(unsafe { self.0.integer::<R>(index, k) })
    }
}

#[derive(Clone, Copy)]
pub struct Shared<V>(pub V);

macro_rules! shared {
    ([$($generics:tt)*] $number:ty, $kind:ty, $with:ty, |$value:ident| $spread:expr) => {
        impl<$($generics)*> Read<$number, $kind> for Shared<V> {
            type Spread<U: Real> = $with;

            #[inline(always)]
            unsafe fn spread<R: Register<Number = $number>>(&self) -> Self::Spread<Lanes<R>> {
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

shared!([T: Real, V: Over<T>] T, Uniform<V>, V::With<U>, |value| {
    <V::Number as Fits<T>>::lift(value, 0, &mut crate::item::words::as_visitor(inlined!(|_, number| Lanes::splat(number))))
});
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

            const GOES: u8 = $($type::GOES)&*;

            #[inline(always)]
            fn beside(self, rows: *const u32) -> Self {
                ($(self.$index.beside(rows),)*)
            }

            #[inline(always)]
            unsafe fn spread<R: Register<Number = T>>(&self) -> Self::Spread<Lanes<R>> {
                // SAFETY: the caller's promise.
                unsafe { ($(self.$index.spread::<R>(),)*) }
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

            #[inline(always)]
            unsafe fn integer<R: Register<Number = T>>(&self, argument: usize, index: usize, entry: Option<IntegersOf<Lanes<R>>>, k: usize) -> Option<IntegersOf<Lanes<R>>> {
                match argument {
                    // SAFETY: the caller's promise.
                    $($index if const { $kind::HAS_OTHERS } => unsafe { self.$index.integer::<R>(0, index, entry, k) },)*
                    _ => None,
                }
            }

            #[inline(always)]
            fn length(&self, argument: usize) -> Option<usize> {
                match argument {
                    $($index => self.$index.length(0),)*
                    _ => None,
                }
            }

            #[inline(always)]
            unsafe fn entry<R: Register<Number = T>, Part: Item>(&self, argument: usize, entry: IntegersOf<Lanes<R>>, words: &mut [Lanes<R>]) {
                match argument {
                    // SAFETY: the caller's promise.
                    $($index => unsafe { self.$index.entry::<R, Part>(0, entry, words) },)*
                    _ => {}
                }
            }
        }
    };
}
for_each_arity!(tuple);

//! Where a kernel's items come from.

use super::RunError;
use super::store::Store;
use crate::Real;
use crate::arch::Register;
use crate::item::Item;
use crate::item::words::InLanes;
use core::marker::PhantomData;

/// Where `run` and `sum` find one argument of each item: a reference to a slice, an array, a `Vec` or a `Soa`, or the
/// result of `Indices::gather`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a source of `{I}`",
    note = "pass a reference to a slice, an array, a `Vec` or a `Soa` of that type, or `indices.gather(&table)`"
)]
pub trait Source<I: Item>: Copy + Sealed {
    #[doc(hidden)]
    fn count(self, name: &'static str) -> Result<usize, RunError>;

    #[doc(hidden)]
    fn item(self, index: usize) -> I;

    #[doc(hidden)]
    fn lanes<R: Register<Number = I::Number>>(self, index: usize) -> InLanes<I, R>;
}

pub trait Sealed {}

/// Calls a macro with each container of `I`, and the way to its `Store`.
macro_rules! for_each_container {
    ($action:ident) => {
        $action!([] [I], [..]);
        $action!([const N: usize] [I; N], [..]);
        #[cfg(feature = "std")]
        $action!([] std::vec::Vec<I>, [..]);
        #[cfg(feature = "std")]
        $action!([] $crate::batch::Soa<I>, .0);
    };
}
pub(super) use for_each_container;

macro_rules! source {
    ([$($generics:tt)*] $container:ty, $($store:tt)*) => {
        impl<I: Item, $($generics)*> Sealed for &$container {}

        impl<I: Item, $($generics)*> Source<I> for &$container {
            #[inline(always)]
            fn count(self, _: &'static str) -> Result<usize, RunError> {
                Ok(self.len())
            }

            #[inline(always)]
            fn item(self, index: usize) -> I {
                Store::item(&self $($store)*, index)
            }

            #[inline(always)]
            fn lanes<R: Register<Number = I::Number>>(self, index: usize) -> InLanes<I, R> {
                Store::lanes::<R>(&self $($store)*, index)
            }
        }
    };
}
for_each_container!(source);

/// All of a kernel's items: a source, the output itself, or a pair of inputs.
///
/// Item `index` of the output goes with item `start + index` of a source.
pub trait Input<T: Real, Output>: Copy {
    type Item: Item<Number = T>;

    const IS_IN_PLACE: bool = false;

    /// Calls `check` with the name and the number of items of each source.
    fn check<E>(self, check: &mut impl FnMut(&'static str, Result<usize, RunError>) -> Result<(), E>) -> Result<(), E>;
    fn item(self, output: &Output, start: usize, index: usize) -> Self::Item;
    fn lanes<R: Register<Number = T>>(self, output: &Output, start: usize, index: usize) -> InLanes<Self::Item, R>;
}

/// A source, and the name of its argument.
#[derive(Clone, Copy, Debug)]
pub struct Given<I, S>(S, &'static str, PhantomData<fn() -> I>);

/// Says which of its items a source is to give.
#[inline(always)]
pub const fn given<I: Item, S: Source<I>>(source: S, name: &'static str) -> Given<I, S> {
    Given(source, name, PhantomData)
}

impl<I: Item, S: Source<I>, Output> Input<I::Number, Output> for Given<I, S> {
    type Item = I;

    #[inline(always)]
    fn check<E>(self, check: &mut impl FnMut(&'static str, Result<usize, RunError>) -> Result<(), E>) -> Result<(), E> {
        check(self.1, self.0.count(self.1))
    }

    #[inline(always)]
    fn item(self, _: &Output, start: usize, index: usize) -> I {
        self.0.item(start + index)
    }

    #[inline(always)]
    fn lanes<R: Register<Number = I::Number>>(self, _: &Output, start: usize, index: usize) -> InLanes<I, R> {
        self.0.lanes::<R>(start + index)
    }
}

/// The input that is the output's own items.
#[derive(Debug)]
pub struct InPlace<I>(PhantomData<fn() -> I>);

impl<I> InPlace<I> {
    /// Its only value.
    pub const NEW: Self = Self(PhantomData);
}

impl<I> Clone for InPlace<I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Copy for InPlace<I> {}

impl<I: Item, C: ?Sized> Input<I::Number, &mut C> for InPlace<I>
where
    for<'a> &'a C: Source<I>,
{
    type Item = I;

    const IS_IN_PLACE: bool = true;

    #[inline(always)]
    fn check<E>(self, _: &mut impl FnMut(&'static str, Result<usize, RunError>) -> Result<(), E>) -> Result<(), E> {
        Ok(())
    }

    #[inline(always)]
    fn item(self, output: &&mut C, _: usize, index: usize) -> I {
        Source::item(&**output, index)
    }

    #[inline(always)]
    fn lanes<R: Register<Number = I::Number>>(self, output: &&mut C, _: usize, index: usize) -> InLanes<I, R> {
        Source::lanes::<R>(&**output, index)
    }
}

impl<T: Real, A: Input<T, Output>, B: Input<T, Output>, Output> Input<T, Output> for (A, B) {
    type Item = (A::Item, B::Item);

    const IS_IN_PLACE: bool = A::IS_IN_PLACE;

    #[inline(always)]
    fn check<E>(self, check: &mut impl FnMut(&'static str, Result<usize, RunError>) -> Result<(), E>) -> Result<(), E> {
        self.0.check(check).and_then(|()| self.1.check(check))
    }

    #[inline(always)]
    fn item(self, output: &Output, start: usize, index: usize) -> Self::Item {
        (self.0.item(output, start, index), self.1.item(output, start, index))
    }

    #[inline(always)]
    fn lanes<R: Register<Number = T>>(self, output: &Output, start: usize, index: usize) -> InLanes<Self::Item, R> {
        (self.0.lanes::<R>(output, start, index), self.1.lanes::<R>(output, start, index))
    }
}

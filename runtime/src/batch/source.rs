//! Where a kernel's items come from.

use super::RunError;
use super::cpu::{Counting, Fetch, Items};
use super::memory::{Container, Host, Memory, Origin};
use crate::item::Item;

/// Where a run finds one argument of each item: a reference to a [`Container`], a [`count`], or the result of `Indices::gather`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a source of `{I}`",
    note = "pass a reference to a slice, an array, a `Vec`, a `Soa` or a `Buffer` of that type, or `indices.gather(&table)`",
    note = "to work in place, call the kernel's `update`, or give `InPlace` to a device's `run`"
)]
pub trait Source<I: Item, M: Memory = Host>: Copy + IsSource {
    #[doc(hidden)]
    const SEAL: Seal;
    #[doc(hidden)]
    type OnHost: Fetch<I>;

    #[doc(hidden)]
    fn count(self, name: &'static str) -> Result<usize, RunError>;
    #[doc(hidden)]
    fn on_host(self) -> Self::OnHost;
    #[doc(hidden)]
    fn origin(&self) -> Origin<'_, M>;
}

/// It lets the compiler see that `InPlace` is no source.
pub trait IsSource {}

/// Runs trust what sources, sinks and arguments say, and no other crate can name this.
#[derive(Debug)]
pub struct Seal;

impl<C: ?Sized> IsSource for &C {}

#[diagnostic::do_not_recommend]
impl<I: Item, M: Memory, C: Container<M, I> + ?Sized> Source<I, M> for &C {
    const SEAL: Seal = Seal;
    type OnHost = Items<I, C::Order>;

    #[inline(always)]
    fn count(self, _: &'static str) -> Result<usize, RunError> {
        Ok(C::count(self))
    }

    #[inline(always)]
    fn on_host(self) -> Self::OnHost {
        Items::at(self.place().on_host())
    }

    fn origin(&self) -> Origin<'_, M> {
        Origin::Values(self.place())
    }
}

/// The source that [`count`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Count(usize);

/// A source of `length` items, which gives each its own position as a `u32`.
pub const fn count(length: usize) -> Count {
    Count(length)
}

impl IsSource for Count {}

impl<M: Memory> Source<u32, M> for Count {
    const SEAL: Seal = Seal;
    type OnHost = Counting;

    #[inline(always)]
    fn count(self, _: &'static str) -> Result<usize, RunError> {
        u32::try_from(self.0).map_or(Err(RunError::TooManyIndices), |_| Ok(self.0))
    }

    #[inline(always)]
    fn on_host(self) -> Counting {
        Counting
    }

    fn origin(&self) -> Origin<'_, M> {
        Origin::Count
    }
}

/// Is told the name of each source or part of a sink, and its number of items.
pub trait Counter<E>: FnMut(&'static str, Result<usize, RunError>) -> Result<(), E> {}

impl<E, F: FnMut(&'static str, Result<usize, RunError>) -> Result<(), E>> Counter<E> for F {}

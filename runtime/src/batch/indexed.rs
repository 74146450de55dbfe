//! Items that refer to the entries of a table: the corners of a mesh's elements, or the ends of a graph's edges.

use super::RunError;
use super::cpu::gather::{Corners, Gathered};
use super::cpu::lists::Lists;
use super::cpu::scatter::{Adding, Cells, Storing};
use super::device::{Device, Indices, Table};
use super::memory::{Action, Host, Memory, Origin, Output};
use super::sink::{NAME, Sink, require_only_numbers, without_containers};
use super::source::{Counter, IsSource, Seal, Source};
use crate::item::Item;
use core::fmt;
use core::marker::PhantomData;
use std::sync::Arc;
use std::vec::Vec;

impl<const N: usize> Indices<N> {
    /// Takes the indices of each item into a table of `table_length` entries.
    ///
    /// # Errors
    /// If an index is out of range, or there are 2³² or more in all.
    pub fn new(items: Vec<[u32; N]>, table_length: usize) -> Result<Self, RunError> {
        let (sizes, lists) = ([items.len(), table_length], Lists::new(items.into_flattened(), N, table_length)?);
        Ok(Self { lists: Arc::new(lists), sizes, device: PhantomData })
    }

    /// # Safety
    /// `lists` holds these very indices.
    #[doc(hidden)]
    pub unsafe fn copied_to<D: Device>(&self, lists: <D::Memory as Memory>::Lists) -> Indices<N, D> {
        Indices { lists: Arc::new(lists), sizes: self.sizes, device: PhantomData }
    }
}

impl<const N: usize, D: Device<Memory = Host>> Indices<N, D> {
    /// The indices of each item.
    #[must_use]
    pub fn as_slice(&self) -> &[[u32; N]] {
        // SAFETY: they were flattened from that many arrays.
        unsafe { core::slice::from_raw_parts(self.lists.indices.as_ptr().cast(), self.len()) }
    }
}

impl<const N: usize, D: Device> Indices<N, D> {
    #[doc(hidden)]
    #[must_use]
    pub fn lists(&self) -> &<D::Memory as Memory>::Lists {
        &self.lists
    }

    /// The number of items.
    #[must_use]
    pub const fn len(&self) -> usize {
        self.sizes[0]
    }

    /// Whether there are no items.
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The length that a table must have.
    #[must_use]
    pub const fn table_length(&self) -> usize {
        self.sizes[1]
    }

    /// A source of each item's `N` entries of `table`, as an array. `Indices<1>` can also give the bare entry.
    ///
    /// A table is a `Buffer` of the same device, or on the host a slice.
    pub fn gather<'a, E>(&'a self, table: &'a Table<E, D>) -> Gather<'a, E, N, D::Memory> {
        Gather { lists: &self.lists, sizes: self.sizes, table }
    }

    /// A sink that adds each item's `N` results to its entries of `table`. It is as accurate as
    /// [`sum`](super::sum()), and its order depends only on the indices. `Indices<1>` can also take a bare result.
    pub fn scatter_add<'a, E>(&'a self, table: &'a mut Table<E, D>) -> ScatterAdd<'a, E, N, D::Memory> {
        ScatterAdd(self.scatter(table), None)
    }

    /// A sink that stores each item's `N` results in its entries of `table`. Where several name one entry, the last wins.
    /// An entry that none names stays as it is.
    pub fn scatter<'a, E>(&'a self, table: &'a mut Table<E, D>) -> Scatter<'a, E, N, D::Memory> {
        Scatter { lists: &self.lists, sizes: self.sizes, table }
    }
}

/// Clones share their memory.
impl<const N: usize, D: Device> Clone for Indices<N, D> {
    fn clone(&self) -> Self {
        Self { lists: self.lists.clone(), ..*self }
    }
}

/// The source that [`Indices::gather`] makes.
#[must_use]
pub struct Gather<'a, E, const N: usize, M: Memory = Host> {
    lists: &'a M::Lists,
    sizes: [usize; 2],
    table: &'a M::Table<E>,
}

/// The sink that [`Indices::scatter`] makes.
#[must_use]
pub struct Scatter<'a, E, const N: usize, M: Memory = Host> {
    lists: &'a M::Lists,
    sizes: [usize; 2],
    table: &'a mut M::Table<E>,
}

/// The sink that [`Indices::scatter_add`] makes.
#[must_use]
pub struct ScatterAdd<'a, E, const N: usize, M: Memory = Host>(Scatter<'a, E, N, M>, Option<Cells>);

macro_rules! debug {
    ($($name:ident [$($generics:tt)*] [$($arguments:tt)*] $($sizes:tt).*;)*) => {$(
        impl<$($generics)*> fmt::Debug for $name<$($arguments)*> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                let [items, table] = self.$($sizes).*;
                formatter.debug_struct(stringify!($name)).field("len", &items).field("table_length", &table).finish_non_exhaustive()
            }
        }
    )*};
}

debug! {
    Indices [const N: usize, D: Device] [N, D] sizes;
    Gather [E, const N: usize, M: Memory] ['_, E, N, M] sizes;
    Scatter [E, const N: usize, M: Memory] ['_, E, N, M] sizes;
    ScatterAdd [E, const N: usize, M: Memory] ['_, E, N, M] 0 . sizes;
}

impl<E, const N: usize, M: Memory> Clone for Gather<'_, E, N, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, const N: usize, M: Memory> Copy for Gather<'_, E, N, M> {}
impl<E, const N: usize, M: Memory> IsSource for Gather<'_, E, N, M> {}

#[inline(always)]
fn count(name: &'static str, found: usize, [items, table]: [usize; 2]) -> Result<usize, RunError> {
    RunError::check_table(name, found, table).map(|()| items)
}

impl<E: Item, I: Corners<E, N>, const N: usize, M: Memory> Source<I, M> for Gather<'_, E, N, M> {
    const SEAL: Seal = Seal;
    type OnHost = Gathered<E, N>;

    #[inline(always)]
    fn count(self, name: &'static str) -> Result<usize, RunError> {
        count(name, M::count::<E>(self.table), self.sizes)
    }

    #[inline(always)]
    fn on_host(self) -> Gathered<E, N> {
        let table = core::ptr::slice_from_raw_parts(M::place::<E>(self.table).on_host::<E>(), self.sizes[1]);
        Gathered { indices: M::lists_on_host(self.lists).indices.as_ptr().cast(), table }
    }

    fn origin(&self) -> Origin<'_, M> {
        Origin::Gather(M::place::<E>(self.table), self.lists)
    }
}

impl<E: Item, I: Corners<E, N>, const N: usize, M: Memory> Sink<I, M> for Scatter<'_, E, N, M> {
    const SEAL: Seal = Seal;
    type OnHost = Storing<E, N>;
    without_containers!();

    fn counts<Error>(&self, counter: &mut impl Counter<Error>) -> Result<(), Error> {
        counter(NAME, count(NAME, M::count::<E>(self.table), self.sizes))
    }

    fn on_host(&mut self, grain: usize) -> Storing<E, N> {
        Storing::new(M::lists_on_host(self.lists), M::place_mut::<E>(self.table).on_host(), grain)
    }

    fn outputs<'a>(&'a mut self, offset: usize, take: &mut dyn FnMut(Output<'a, M>)) {
        take(Output {
            offset,
            size: size_of::<I>(),
            action: Action::Scatter(self.lists),
            place: M::place_mut::<E>(self.table),
        });
    }
}

impl<E: Item, I: Corners<E, N>, const N: usize, M: Memory> Sink<I, M> for ScatterAdd<'_, E, N, M> {
    const SEAL: Seal = Seal;
    type OnHost = Adding<E, N>;
    without_containers!();

    fn counts<Error>(&self, counter: &mut impl Counter<Error>) -> Result<(), Error> {
        Sink::<I, M>::counts(&self.0, counter)
    }

    fn on_host(&mut self, grain: usize) -> Adding<E, N> {
        Adding::new(M::lists_on_host(self.0.lists), M::place_mut::<E>(self.0.table).on_host(), grain, &mut self.1)
    }

    fn outputs<'a>(&'a mut self, offset: usize, take: &mut dyn FnMut(Output<'a, M>)) {
        const { require_only_numbers::<E>() };
        let (action, place) = (Action::ScatterAdd(self.0.lists, 0), M::place_mut::<E>(self.0.table));
        take(Output { offset, size: size_of::<I>(), action, place });
    }
}

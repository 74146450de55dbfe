//! The sources and the sink of a run over pairs.

use super::RunError;
use super::cpu::sides::{AddingToOwn, OnSide};
use super::device::{Device, Pairs, Table};
use super::memory::{Action, Host, Memory, Origin, Output};
use super::sink::{NAME, Sink, require_only_numbers, without_containers};
use super::source::{Counter, IsSource, Seal, Source};
use crate::item::Item;
use core::fmt;

impl<D: Device> Pairs<D> {
    /// A source of the entry of `table` that belongs to each pair's own point.
    ///
    /// A table is a `Buffer` of the same device, or on the host a slice, with an entry for each point.
    pub fn own<'a, E>(&'a self, table: &'a Table<E, D>) -> Side<'a, E, false, D::Memory> {
        Side { pairs: &self.neighbours, lengths: self.lengths, table }
    }

    /// The same for each pair's other point.
    pub fn other<'a, E>(&'a self, table: &'a Table<E, D>) -> Side<'a, E, true, D::Memory> {
        Side { pairs: &self.neighbours, lengths: self.lengths, table }
    }

    /// A sink that adds each pair's result to its own point's entry of `table`, in an order that depends only on the points.
    pub fn add_to_own<'a, E>(&'a self, table: &'a mut Table<E, D>) -> AddToOwn<'a, E, D::Memory> {
        AddToOwn { pairs: &self.neighbours, lengths: self.lengths, table }
    }
}

/// The source that [`Pairs::own`] or [`Pairs::other`] makes.
#[must_use]
pub struct Side<'a, E, const IS_OTHER: bool, M: Memory = Host> {
    pairs: &'a M::Neighbours,
    lengths: [usize; 2],
    table: &'a M::Table<E>,
}

/// The sink that [`Pairs::add_to_own`] makes.
#[must_use]
pub struct AddToOwn<'a, E, M: Memory = Host> {
    pairs: &'a M::Neighbours,
    lengths: [usize; 2],
    table: &'a mut M::Table<E>,
}

macro_rules! debug {
    ($($name:ident [$($generics:tt)*] [$($arguments:tt)*];)*) => {$(
        impl<$($generics)*> fmt::Debug for $name<$($arguments)*> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.debug_struct(stringify!($name)).field("points", &self.lengths).finish_non_exhaustive()
            }
        }
    )*};
}

debug! {
    Pairs [D: Device] [D];
    Side [E, const IS_OTHER: bool, M: Memory] ['_, E, IS_OTHER, M];
    AddToOwn [E, M: Memory] ['_, E, M];
}

impl<E, const IS_OTHER: bool, M: Memory> Clone for Side<'_, E, IS_OTHER, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, const IS_OTHER: bool, M: Memory> Copy for Side<'_, E, IS_OTHER, M> {}
impl<E, const IS_OTHER: bool, M: Memory> IsSource for Side<'_, E, IS_OTHER, M> {}

impl<E: Item, const IS_OTHER: bool, M: Memory> Source<E, M> for Side<'_, E, IS_OTHER, M> {
    const SEAL: Seal = Seal;
    type OnHost = OnSide<E, IS_OTHER>;

    /// To the runner, an item is an own point with all its pairs.
    #[inline(always)]
    fn count(self, name: &'static str) -> Result<usize, RunError> {
        RunError::check_table(name, M::count::<E>(self.table), self.lengths[usize::from(IS_OTHER)])
            .map(|()| self.lengths[0])
    }

    #[inline(always)]
    fn on_host(self) -> Self::OnHost {
        OnSide::new(core::ptr::slice_from_raw_parts(
            M::place::<E>(self.table).on_host::<E>(),
            M::count::<E>(self.table),
        ))
    }

    fn origin(&self) -> Origin<'_, M> {
        Origin::Side { table: M::place::<E>(self.table), pairs: self.pairs, is_other: IS_OTHER }
    }
}

impl<E: Item, M: Memory> Sink<E, M> for AddToOwn<'_, E, M> {
    const SEAL: Seal = Seal;
    type OnHost = AddingToOwn<E>;
    without_containers!();

    fn counts<Error>(&self, counter: &mut impl Counter<Error>) -> Result<(), Error> {
        counter(NAME, RunError::check_table(NAME, M::count::<E>(self.table), self.lengths[0]).map(|()| self.lengths[0]))
    }

    fn is_for(&self, pairs: *const ()) -> bool {
        core::ptr::addr_eq(self.pairs, pairs)
    }

    fn on_host(&mut self, _: usize) -> AddingToOwn<E> {
        AddingToOwn {
            order: M::neighbours_on_host(self.pairs).own_order().as_ptr(),
            table: M::place_mut::<E>(self.table).on_host(),
        }
    }

    fn outputs<'a>(&'a mut self, offset: usize, take: &mut dyn FnMut(Output<'a, M>)) {
        const { require_only_numbers::<E>() };
        take(Output { offset, size: size_of::<E>(), action: Action::AddToOwn, place: M::place_mut::<E>(self.table) });
    }
}

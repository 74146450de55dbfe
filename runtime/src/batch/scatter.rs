//! The sink that adds to the entries of a table.

use super::cells::{Cells, Window};
use super::sink::{NAME, without_sums};
use super::source::Sealed;
use super::{Indices, RunError, Sink};
use crate::Element;
use crate::arch::Register;
use crate::item::Item;
use crate::item::words::{InLanes, combined, each_number, from_numbers, unpack};

/// The sink that [`Indices::scatter_add`] makes.
#[derive(Debug)]
#[must_use]
pub struct ScatterAdd<'a, E, const N: usize> {
    pub(super) indices: &'a Indices<N>,
    pub(super) table: &'a mut [E],
    /// Present during a run that cannot add straight to the table.
    pub(super) cells: Option<Cells<'a, N>>,
}

impl<const N: usize> Indices<N> {
    /// A sink that adds each item's `N` results to its entries of `table`. It is as accurate as
    /// [`sum`](super::sum()), and its order depends only on the indices. `Indices<1>` can also take a bare result.
    pub const fn scatter_add<'a, E>(&'a self, table: &'a mut [E]) -> ScatterAdd<'a, E, N> {
        ScatterAdd { indices: self, table, cells: None }
    }
}

impl<E, const N: usize> Sealed for ScatterAdd<'_, E, N> {}
impl<E: Item, const N: usize> Sealed for Window<'_, E, N> {}

#[inline(always)]
fn added<E: Item>(total: E, part: E) -> E {
    combined(total, part, inlined!(|total, part| total + part))
}

impl<E: Item, const N: usize> Window<'_, E, N> {
    #[inline(always)]
    fn add(&mut self, index: usize, parts: [E; N]) {
        each!(corner < N, {
            let cell = self.cell(index, corner);
            each_number(parts[corner], inlined!(|k, number| cell[k] += number.widen()));
        });
    }

    #[inline(always)]
    fn add_numbers(&mut self, index: usize, numbers: &[E::Number]) {
        each!(corner < N, {
            let cell = self.cell(index, corner);
            let parts = &numbers[corner * E::WORDS..][..E::WORDS];
            each_of!(k, E::WORDS, { cell[k] += parts[k].widen() });
        });
    }
}

/// `$split` makes an array of entries of an item.
macro_rules! scatter {
    ([$($generics:tt)*] $n:tt, $item:ty, |$name:ident| $split:expr) => {
        impl<E: Item, $($generics)*> Sink<$item> for ScatterAdd<'_, E, $n> {
            without_sums!();

            #[inline(always)]
            fn check(&self, count: usize) -> Result<(), RunError> {
                RunError::check_table(NAME, self.table.len(), self.indices.table_length())?;
                RunError::check_length(NAME, self.indices.len(), count)
            }

            fn open(&mut self) {
                if self.indices.has_long_lists || <E::Number>::IS_NARROW {
                    self.cells = Some(Cells::new(self.indices, self.table));
                }
            }

            #[inline(always)]
            fn put<const IS_IN_PLACE: bool>(&mut self, (): &mut (), index: usize, $name: $item) {
                let parts = $split;
                if let Some(cells) = &mut self.cells {
                    return cells.window::<E>().add(index, parts);
                }
                let corners = self.indices.as_slice()[index];
                each!(k < $n, { self.table[corners[k] as usize] = added(self.table[corners[k] as usize], parts[k]) });
            }

            #[inline(always)]
            fn put_lanes<R: Register<Number = E::Number>>(&mut self, (): &mut (), index: usize, lanes: InLanes<$item, R>) {
                if let Some(cells) = &mut self.cells {
                    return Sink::<$item>::put_lanes::<R>(&mut cells.window::<E>(), &mut (), index, lanes);
                }
                let items = &self.indices.as_slice()[index..][..R::WIDTH];
                let entries = &mut self.table[..self.indices.table_length()];
                unpack::<$item, R>(
                    lanes,
                    inlined!(|lane, numbers| each!(corner < $n, {
                        // SAFETY: every index is below the length that the indices are for.
                        let entry = unsafe { entries.get_unchecked_mut(items[lane][corner] as usize) };
                        *entry = added(*entry, from_numbers(Some(*entry), inlined!(|k| numbers[corner * E::WORDS + k])));
                    })),
                );
            }

            fn finish(&mut self, _: Option<()>) {
                self.cells.take().into_iter().for_each(|cells| cells.add_to(self.table));
            }
        }

        impl<E: Item, $($generics)*> Sink<$item> for Window<'_, E, $n> {
            without_sums!();

            fn check(&self, _: usize) -> Result<(), RunError> {
                Ok(())
            }

            #[inline(always)]
            fn put<const IS_IN_PLACE: bool>(&mut self, (): &mut (), index: usize, $name: $item) {
                self.add(index, $split);
            }

            #[inline(always)]
            fn put_lanes<R: Register<Number = E::Number>>(&mut self, (): &mut (), index: usize, lanes: InLanes<$item, R>) {
                unpack::<$item, R>(lanes, inlined!(|lane, numbers| self.add_numbers(index + lane, numbers)));
            }
        }
    };
}

scatter!([const N: usize] N, [E; N], |entries| entries);
scatter!([] 1, E, |entry| [entry]);

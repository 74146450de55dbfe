//! Items that refer to the entries of a table: the corners of a mesh's elements, or the ends of a graph's edges.

use super::sink::{NAME, without_sums};
use super::source::Sealed;
use super::store::prefetch_ahead;
use super::words::{InLanes, assemble, combined, from_numbers, numbers, pack, unpack};
use super::{Item, RunError, Sink, Source, is_flat};
use crate::arch::{Lanes, Register};
use crate::grid::flat;
use std::sync::OnceLock;
use std::vec::Vec;

/// For each item, `N` indices into a table. They are checked once, and can then read and add to any table of that length.
///
/// ```
/// use smallmatrix::{Real, batch::Indices, kernel};
///
/// #[kernel]
/// fn spring<T: Real>([a, b]: [T; 2], stiffness: T) -> [T; 2] {
///     [stiffness * (b - a), stiffness * (a - b)]
/// }
///
/// let (positions, mut forces) = ([0.0, 1.0, 3.0], [0.0; 3]);
/// let ends = Indices::<2>::new(vec![[0, 1], [1, 2]], positions.len())?;
/// spring::run(ends.gather(&positions), &[10.0, 1.0], ends.scatter_add(&mut forces))?;
/// assert_eq!(forces, [10.0, -8.0, -2.0]);
/// # Ok::<(), smallmatrix::batch::RunError>(())
/// ```
#[derive(Debug)]
pub struct Indices<const N: usize> {
    items: Vec<[u32; N]>,
    table: usize,
    inverse: OnceLock<[Vec<u32>; 2]>,
    #[cfg(feature = "rayon")]
    pub(super) pieces: OnceLock<super::pieces::Pieces<N>>,
}

impl<const N: usize> Indices<N> {
    /// Takes the indices of each item into a table of `table_length` entries.
    ///
    /// # Errors
    /// If an index is out of range, or there are 2³² or more in all.
    pub fn new(items: Vec<[u32; N]>, table_length: usize) -> Result<Self, RunError> {
        let all = items.as_flattened();
        u32::try_from(all.len()).map_err(|_| RunError::TooManyIndices)?;
        // Finding the largest is a vector loop, and searching is not.
        if all.iter().fold(0, |largest, &index| index.max(largest)) as usize >= table_length
            && let Some(slot) = all.iter().position(|&index| index as usize >= table_length)
        {
            return Err(RunError::Index { item: slot / N, index: all[slot], table: table_length });
        }
        Ok(Self::checked(items, table_length))
    }

    fn checked(items: Vec<[u32; N]>, table: usize) -> Self {
        Self {
            items,
            table,
            inverse: OnceLock::new(),
            #[cfg(feature = "rayon")]
            pieces: OnceLock::new(),
        }
    }

    /// The number of items.
    #[must_use]
    pub const fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there are no items.
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The length that a table must have.
    #[must_use]
    pub const fn table_length(&self) -> usize {
        self.table
    }

    /// The indices of each item.
    #[must_use]
    pub const fn as_slice(&self) -> &[[u32; N]] {
        self.items.as_slice()
    }

    /// A source of each item's `N` entries of `table`, as an array. `Indices<1>` can also give the bare entry.
    pub const fn gather<'a, E>(&'a self, table: &'a [E]) -> Gather<'a, E, N> {
        Gather { items: self.items.as_slice(), table, expected: self.table }
    }

    /// A sink that adds each item's `N` results to its entries of `table`. Each entry takes them in ascending order of
    /// item, on every target. `Indices<1>` can also take a bare result.
    pub const fn scatter_add<'a, E>(&'a self, table: &'a mut [E]) -> ScatterAdd<'a, E, N> {
        ScatterAdd { indices: self, table }
    }

    /// Where each entry's list starts, and then the end; and the lists. A list has the positions, in the flattened
    /// indices and in ascending order, that refer to its entry. They are built when a GPU first needs them.
    #[doc(hidden)]
    #[must_use]
    pub fn inverse(&self) -> &[Vec<u32>; 2] {
        self.inverse.get_or_init(|| inverse(self.items.as_flattened(), self.table))
    }
}

pub(super) fn inverse(indices: &[u32], table_length: usize) -> [Vec<u32>; 2] {
    let (mut starts, mut slots) = (std::vec![0_u32; table_length + 1], std::vec![0; indices.len()]);
    indices.iter().for_each(|&index| starts[index as usize] += 1);
    (1..starts.len()).for_each(|entry| starts[entry] += starts[entry - 1]);
    for (slot, &index) in indices.iter().enumerate().rev() {
        starts[index as usize] -= 1;
        slots[starts[index as usize] as usize] = slot as u32;
    }
    [starts, slots]
}

impl<const N: usize> Clone for Indices<N> {
    fn clone(&self) -> Self {
        Self::checked(self.items.clone(), self.table)
    }
}

/// The source that [`Indices::gather`] makes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Gather<'a, E, const N: usize> {
    items: &'a [[u32; N]],
    table: &'a [E],
    expected: usize,
}

/// The sink that [`Indices::scatter_add`] makes.
#[derive(Debug)]
#[must_use]
pub struct ScatterAdd<'a, E, const N: usize> {
    pub(super) indices: &'a Indices<N>,
    pub(super) table: &'a mut [E],
}

impl<E, const N: usize> ScatterAdd<'_, E, N> {
    #[inline(always)]
    fn window(&mut self) -> Window<'_, E, N> {
        Window {
            items: &self.indices.items,
            entries: &mut self.table[..self.indices.table],
            first: 0,
            grain: usize::MAX,
        }
    }
}

/// Part of a table, which starts at entry `first`. Every index of `items` must be within it.
#[derive(Debug)]
pub struct Window<'a, E, const N: usize> {
    pub(super) items: &'a [[u32; N]],
    pub(super) entries: &'a mut [E],
    pub(super) first: usize,
    /// Items share no entries across a multiple of this.
    #[cfg_attr(not(feature = "rayon"), allow(dead_code))]
    pub(super) grain: usize,
}

impl<E: Item, const N: usize> Gather<'_, E, N> {
    /// Loads one register of flat items straight from the table, 128 bits at a time. It is `None` if a load of a
    /// shorter entry would pass the table's end.
    #[inline(always)]
    fn loaded<I: Item<Number = E::Number>, R: Register<Number = E::Number>>(self) -> Option<InLanes<I, R>> {
        let (table, span) = (numbers(&self.table[..self.expected]), E::WORDS.max(Lanes::<R>::SIDE));
        if span > E::WORDS {
            let last = u32::try_from(table.len().checked_sub(span)? / E::WORDS).unwrap_or(u32::MAX);
            if flat(self.items).iter().fold(false, |is_past, &index| is_past | (index > last)) {
                return None;
            }
        }
        Some(assemble::<I, Lanes<R>>(inlined!(|words| each!(corner < N, {
            Lanes::gather_each::<E>(
                inlined!(|lane| {
                    let start = self.items[lane][corner] as usize * E::WORDS;
                    // SAFETY: every index is below `expected`, and a span longer than an entry was checked above.
                    unsafe { table.get_unchecked(start..start + span) }
                }),
                &mut words[corner * E::WORDS..],
            );
        }))))
    }
}

impl<E, const N: usize> Sealed for Gather<'_, E, N> {}
impl<E, const N: usize> Sealed for ScatterAdd<'_, E, N> {}
impl<E, const N: usize> Sealed for Window<'_, E, N> {}

#[inline(always)]
pub(super) fn added<E: Item>(total: E, part: E) -> E {
    const { assert!(E::HAS_LANES, "an item that is implemented by hand cannot be added") };
    combined(total, part, inlined!(|total, part| total + part))
}

/// `$join` makes an item of an array of entries, and `$split` does the reverse.
macro_rules! indexed {
    ([$($generics:tt)*] $n:tt, $item:ty, |$entries:ident| $join:expr, $split:expr) => {
        impl<E: Item, $($generics)*> Source<$item> for Gather<'_, E, $n> {
            #[inline(always)]
            fn count(self, name: &'static str) -> Result<usize, RunError> {
                RunError::check_table(name, self.table.len(), self.expected).map(|()| self.items.len())
            }

            #[inline(always)]
            fn item(self, index: usize) -> $item {
                let corners = &self.items[index];
                let $entries = build!(k < $n, self.table[corners[k] as usize]);
                $join
            }

            #[inline(always)]
            fn lanes<R: Register<Number = E::Number>>(self, index: usize) -> InLanes<$item, R> {
                let group = Self { items: &self.items[index..][..R::WIDTH], ..self };
                prefetch_ahead::<_, R>(group.items);
                if const { is_flat::<$item>() && E::WORDS > 1 } && let Some(lanes) = group.loaded::<$item, R>() {
                    return lanes;
                }
                pack::<$item, R>(inlined!(|lane| Source::<$item>::item(group, lane)))
            }
        }

        impl<E: Item, $($generics)*> Sink<$item> for ScatterAdd<'_, E, $n> {
            without_sums!();

            #[inline(always)]
            fn check(&self, count: usize) -> Result<(), RunError> {
                RunError::check_table(NAME, self.table.len(), self.indices.table)?;
                RunError::check_length(NAME, self.indices.len(), count)
            }

            #[inline(always)]
            fn put<const IS_IN_PLACE: bool>(&mut self, (): &mut (), index: usize, item: $item) {
                Sink::<$item>::put::<IS_IN_PLACE>(&mut self.window(), &mut (), index, item);
            }

            #[inline(always)]
            fn put_lanes<R: Register<Number = E::Number>>(&mut self, (): &mut (), index: usize, lanes: InLanes<$item, R>) {
                Sink::<$item>::put_lanes::<R>(&mut self.window(), &mut (), index, lanes);
            }
        }

        impl<E: Item, $($generics)*> Sink<$item> for Window<'_, E, $n> {
            without_sums!();

            fn check(&self, count: usize) -> Result<(), RunError> {
                RunError::check_length(NAME, self.items.len(), count)
            }

            #[inline(always)]
            fn put<const IS_IN_PLACE: bool>(&mut self, (): &mut (), index: usize, $entries: $item) {
                let (corners, parts) = (self.items[index], $split);
                each!(k < $n, {
                    let entry = &mut self.entries[corners[k] as usize - self.first];
                    *entry = added(*entry, parts[k]);
                });
            }

            #[inline(always)]
            fn put_lanes<R: Register<Number = E::Number>>(&mut self, (): &mut (), index: usize, lanes: InLanes<$item, R>) {
                let (items, entries, first) = (&self.items[index..][..R::WIDTH], &mut *self.entries, self.first);
                unpack::<$item, R>(
                    lanes,
                    inlined!(|lane, numbers| each!(corner < $n, {
                        // SAFETY: every index is within the window.
                        let entry = unsafe { entries.get_unchecked_mut(items[lane][corner] as usize - first) };
                        *entry = added(*entry, from_numbers(Some(*entry), inlined!(|k| numbers[corner * E::WORDS + k])));
                    })),
                );
            }
        }
    };
}

indexed!([const N: usize] N, [E; N], |entries| entries, entries);
indexed!([] 1, E, |entries| entries[0], [entries]);

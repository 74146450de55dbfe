//! Items that refer to the entries of a table: the corners of a mesh's elements, or the ends of a graph's edges.

use super::plan::{Plan, inverse};
use super::source::Sealed;
use super::store::prefetch_ahead;
use super::{RunError, Source};
use crate::arch::{Lanes, Register};
use crate::grid::flat;
use crate::item::order::MAX_CHAIN;
use crate::item::words::{InLanes, assemble, numbers, pack};
use crate::item::{Item, is_flat};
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
    /// Whether some entry has more than [`MAX_CHAIN`] indices.
    pub(super) has_long_lists: bool,
    inverse: OnceLock<[Vec<u32>; 2]>,
    /// For one thread, and for several.
    pub(super) plans: [OnceLock<Plan<N>>; 2],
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
        let largest = all.iter().fold(0, |largest, &index| index.max(largest)) as usize;
        if largest >= table_length
            && let Some(slot) = all.iter().position(|&index| index as usize >= table_length)
        {
            return Err(RunError::Index { item: slot / N, index: all[slot], table: table_length });
        }
        let has_long_lists = all.len() > MAX_CHAIN && {
            let mut counts = std::vec![0_u8; largest + 1];
            all.iter().any(|&index| {
                counts[index as usize] += 1;
                usize::from(counts[index as usize]) > MAX_CHAIN
            })
        };
        Ok(Self { items, table: table_length, has_long_lists, inverse: OnceLock::new(), plans: Default::default() })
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

    /// Where each entry's list starts, and then the end; and the lists. A list has the positions, in the flattened
    /// indices and in ascending order, that refer to its entry. They are built when a GPU first needs them.
    #[doc(hidden)]
    #[must_use]
    pub fn inverse(&self) -> &[Vec<u32>; 2] {
        self.inverse.get_or_init(|| inverse(self.items.as_flattened(), self.table))
    }
}

impl<const N: usize> Clone for Indices<N> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), inverse: OnceLock::new(), plans: Default::default(), ..*self }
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

/// `$join` makes an item of an array of entries.
macro_rules! indexed {
    ([$($generics:tt)*] $n:tt, $item:ty, |$entries:ident| $join:expr) => {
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
    };
}

indexed!([const N: usize] N, [E; N], |entries| entries);
indexed!([] 1, E, |entries| entries[0]);

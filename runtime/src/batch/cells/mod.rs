//! The order in which a scatter adds, and the cells that keep it where the table itself cannot.
//!
//! An entry's *list* is the results that go to it, in ascending order of item. A short list is added to the entry one by
//! one. A long one is cut into *strands*, each of which is summed in order. The strands' sums are added in pairs of
//! neighbours, as a binary tree, and that total is added to the entry. All of it runs in the wide type.
//!
//! A short list is one strand, and a strand is summed in a cell. Threads each take pieces of the items, with cells of their
//! own. Only the first piece to meet a strand may add its results to each other, so in a later one each gets a cell.

#[cfg(feature = "rayon")]
mod threads;

use super::indices::inverse;
use super::sum::Wide;
use super::words::{each_number, from_numbers, with_words};
use super::{Indices, Item};
use crate::Element;
use core::mem::MaybeUninit;
use core::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::vec::Vec;

/// The longest list that is added one by one.
pub const MAX_CHAIN: usize = 64;
/// The results in a strand of a longer list.
pub const STRAND: usize = 32;
/// There are fewer cells than this, since there are fewer indices.
const NONE: u32 = u32::MAX;

type Room = Vec<MaybeUninit<u8>>;

#[derive(Debug)]
pub struct Plan<const N: usize> {
    /// The cells that each item adds to. They are numbered as they are first used.
    items: Vec<[u32; N]>,
    /// The entry that each cell starts as, or `NONE` for zero.
    seeds: Vec<u32>,
    /// The entries that have a list, in order, and the strands of each.
    entries: Vec<(u32, Range<u32>)>,
    /// The cells of each strand, in the form of [`Indices::inverse`].
    lists: [Vec<u32>; 2],
    /// The items in a piece.
    grain: usize,
    /// What earlier runs have left.
    rooms: Mutex<Vec<Room>>,
}

impl<const N: usize> Plan<N> {
    fn new(indices: &Indices<N>, grain: usize) -> Self {
        let (mut items, mut entries, mut strands) = (indices.as_slice().to_vec(), Vec::new(), 0);
        // For each entry: its length, and then the place of its next result among all strands.
        let mut places = std::vec![(0_u64, false); indices.table_length()];
        items.as_flattened().iter().for_each(|&index| places[index as usize].0 += 1);
        for (entry, (place, is_long)) in places.iter_mut().enumerate().filter(|(_, place)| place.0 > 0) {
            *is_long = *place > MAX_CHAIN as u64;
            let own = strands..strands + if *is_long { place.div_ceil(STRAND as u64) as u32 } else { 1 };
            (*place, strands) = (u64::from(own.start) * STRAND as u64, own.end);
            entries.push((entry as u32, own));
        }
        let (mut firsts, mut seeds, mut owners) = (std::vec![NONE; strands as usize], Vec::new(), Vec::new());
        for piece in items.chunks_mut(grain) {
            let start = seeds.len() as u32;
            for index in piece.as_flattened_mut() {
                let (place, is_long) = &mut places[*index as usize];
                let strand = (*place / STRAND as u64) as u32;
                *place += u64::from(*is_long);
                let (first, next) = (&mut firsts[strand as usize], seeds.len() as u32);
                if (start..next).contains(first) {
                    *index = *first;
                } else {
                    seeds.push(if *first == NONE && !*is_long { *index } else { NONE });
                    owners.push(strand);
                    (*first, *index) = (next.min(*first), next);
                }
            }
        }
        Self { items, seeds, entries, lists: inverse(&owners, firsts.len()), grain, rooms: Mutex::default() }
    }

    /// One number of the sum of some strands.
    #[inline]
    fn total<E: Item>(&self, cells: &[Wide<E>], strands: Range<u32>, word: usize) -> Wide<E> {
        let ([starts, lists], first) = (&self.lists, strands.start as usize);
        if strands.len() > 1 {
            let middle = strands.start + strands.len().next_power_of_two() as u32 / 2;
            return self.total::<E>(cells, strands.start..middle, word)
                + self.total::<E>(cells, middle..strands.end, word);
        }
        let own = &lists[starts[first] as usize..starts[first + 1] as usize];
        own.iter().fold(-Wide::<E>::ZERO, |sum, &cell| sum + cells[cell as usize * E::WORDS + word])
    }

    /// Writes the totals of some entries to the part of the table that starts at `first`.
    fn add_to<E: Item>(&self, cells: &[Wide<E>], entries: &[(u32, Range<u32>)], table: &mut [E], first: usize) {
        let [starts, lists] = &self.lists;
        for (entry, strands) in entries {
            let entry = &mut table[*entry as usize - first];
            *entry = with_words::<E, Wide<E>, _>(inlined!(|sums| {
                if strands.len() > 1 {
                    each_number(*entry, |k, number| {
                        sums[k] = number.widen() + self.total::<E>(cells, strands.clone(), k)
                    });
                } else {
                    sums.fill(-Wide::<E>::ZERO);
                    for &cell in &lists[starts[strands.start as usize] as usize..starts[strands.end as usize] as usize]
                    {
                        let parts = &cells[cell as usize * E::WORDS..][..E::WORDS];
                        each_of!(k, E::WORDS, { sums[k] += parts[k] });
                    }
                }
                from_numbers(Some(*entry), inlined!(|k| Element::narrow(sums[k])))
            }));
        }
    }
}

/// Writes every number of the cells that `seeds` describes.
fn sow<E: Item>(seeds: &[u32], table: &[E], cells: &mut [MaybeUninit<Wide<E>>]) {
    for (&seed, cell) in seeds.iter().zip(cells.chunks_exact_mut(E::WORDS.max(1))) {
        // Adding to a negative zero changes nothing, not even the sign of a zero.
        cell.fill(MaybeUninit::new(-Wide::<E>::ZERO));
        if seed != NONE {
            each_number(table[seed as usize], inlined!(|k, number| _ = cell[k].write(number.widen())));
        }
    }
}

/// The cells of one run. Every call on them names the same `E`.
#[derive(Debug)]
pub struct Cells<'a, const N: usize> {
    plan: &'a Plan<N>,
    room: Room,
}

impl<'a, const N: usize> Cells<'a, N> {
    pub fn new<E: Item>(indices: &'a Indices<N>, table: &[E]) -> Self {
        let mut cells = Self::unwritten::<E>(indices.plans[0].get_or_init(|| Plan::new(indices, usize::MAX)));
        let plan = cells.plan;
        sow(&plan.seeds, table, cells.room::<E>());
        cells
    }

    fn unwritten<E: Item>(plan: &'a Plan<N>) -> Self {
        const { assert!(E::HAS_LANES, "an item that is implemented by hand cannot be added") };
        let mut room = plan.rooms.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        let bytes =
            (plan.seeds.len() * E::WORDS + 1).checked_mul(size_of::<Wide<E>>()).expect("the cells fit in memory");
        room.resize(room.len().max(bytes), MaybeUninit::uninit());
        Self { plan, room }
    }

    #[inline(always)]
    fn room<E: Item>(&mut self) -> &mut [MaybeUninit<Wide<E>>] {
        // SAFETY: both types take any bytes.
        let (_, aligned, _) = unsafe { self.room.align_to_mut() };
        &mut aligned[..self.plan.seeds.len() * E::WORDS]
    }

    #[inline(always)]
    pub fn window<E: Item>(&mut self) -> Window<'_, E, N> {
        let Plan { items, grain, .. } = self.plan;
        // SAFETY: whoever made these cells has sown them all, for this `E`.
        let numbers = unsafe { &mut *(core::ptr::from_mut(self.room::<E>()) as *mut [Wide<E>]) };
        Window { items, numbers, first: 0, grain: *grain }
    }

    pub fn add_to<E: Item>(mut self, table: &mut [E]) {
        let plan = self.plan;
        plan.add_to(self.window::<E>().numbers, &plan.entries, table, 0);
    }
}

impl<const N: usize> Drop for Cells<'_, N> {
    fn drop(&mut self) {
        self.plan.rooms.lock().unwrap_or_else(PoisonError::into_inner).push(core::mem::take(&mut self.room));
    }
}

/// Some items, and the cells from `first` on, among which are all of theirs.
#[allow(missing_debug_implementations, reason = "no user sees one")]
pub struct Window<'a, E: Item, const N: usize> {
    items: &'a [[u32; N]],
    numbers: &'a mut [Wide<E>],
    first: usize,
    /// Items share no cells across a multiple of this.
    #[cfg_attr(not(feature = "rayon"), allow(dead_code))]
    grain: usize,
}

impl<E: Item, const N: usize> Window<'_, E, N> {
    #[inline(always)]
    pub fn cell(&mut self, item: usize, corner: usize) -> &mut [Wide<E>] {
        let start = (self.items[item][corner] as usize - self.first) * E::WORDS;
        // SAFETY: the window has every cell of its items.
        unsafe { self.numbers.get_unchecked_mut(start..start + E::WORDS) }
    }
}

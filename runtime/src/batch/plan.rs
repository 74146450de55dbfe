//! Which cell each result of a scatter is added to.

use crate::Element;
use crate::item::order::{MAX_CHAIN, STRAND};
use crate::item::words::{each_number, from_numbers, with_words};
use crate::item::{Item, Wide};
use core::mem::MaybeUninit;
use core::ops::Range;
use std::sync::Mutex;
use std::vec::Vec;

/// There are fewer cells than this, since there are fewer indices.
pub const NONE: u32 = u32::MAX;

pub type Room = Vec<MaybeUninit<u8>>;

#[derive(Debug)]
pub struct Plan<const N: usize> {
    /// The cells that each item adds to. They are numbered as they are first used.
    pub items: Vec<[u32; N]>,
    /// The entry that each cell starts as, or `NONE` for zero.
    pub seeds: Vec<u32>,
    /// The entries that have a list, in order, and the strands of each.
    pub entries: Vec<(u32, Range<u32>)>,
    /// The cells of each strand, in the form of [`inverse`].
    lists: [Vec<u32>; 2],
    /// The items in a piece.
    pub grain: usize,
    /// What earlier runs have left.
    pub rooms: Mutex<Vec<Room>>,
}

impl<const N: usize> Plan<N> {
    pub fn new(items: &[[u32; N]], table_length: usize, grain: usize) -> Self {
        let (mut items, mut entries, mut strands) = (items.to_vec(), Vec::new(), 0);
        // For each entry: its length, and then the place of its next result among all strands.
        let mut places = std::vec![(0_u64, false); table_length];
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
    pub fn add_to<E: Item>(&self, cells: &[Wide<E>], entries: &[(u32, Range<u32>)], table: &mut [E], first: usize) {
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

//! The cells that keep the order of a scatter where the table itself cannot.
//!
//! A short list is one strand, and a strand is summed in a cell. Threads each take a piece of the items, with cells of their
//! own. Only the first piece to meet a strand may add its results to each other, so in a later one each gets a *late* cell.

use crate::item::order::{MAX_CHAIN, STRAND};
use core::mem::MaybeUninit;
use std::sync::Mutex;
use std::vec::Vec;

/// There are fewer cells than this, since there are fewer indices.
pub const NONE: u32 = u32::MAX;
/// Enough to share out among any number of threads.
const MAX_BUCKETS: usize = 128;

/// What is left to do for a range of entries, once all pieces are done.
#[derive(Clone, Default)]
pub struct Bucket {
    /// The cell of a strand, and a late cell to add to it.
    pub late: Vec<[u32; 2]>,
    /// An entry with a short list, and its cell.
    pub short: Vec<[u32; 2]>,
    /// An entry with a long list, and the cell of one of its strands. They are in order.
    pub strands: Vec<[u32; 2]>,
}

pub struct Plan {
    /// The slots in a piece.
    pub piece: usize,
    /// The cell of each slot. Cells are numbered as they are first used.
    pub cells: Vec<u32>,
    /// The entry that each cell starts as, or `NONE` for zero.
    pub seeds: Vec<u32>,
    pub buckets: Vec<Bucket>,
    /// Room for cells, which earlier runs have left.
    pub rooms: Mutex<Vec<Vec<MaybeUninit<u8>>>>,
}

impl Plan {
    pub fn new(indices: &[u32], reach: usize, piece: usize, has_long_lists: bool) -> Self {
        let shift = reach.div_ceil(MAX_BUCKETS).next_power_of_two().ilog2();
        let buckets = std::vec![Bucket::default(); (reach >> shift) + 1];
        let (cells, seeds) = (Vec::with_capacity(indices.len()), Vec::with_capacity(indices.len().min(2 * reach)));
        let mut plan = Self { piece, cells, seeds, buckets, rooms: Mutex::default() };
        if !has_long_lists {
            plan.assign(indices, reach, shift, |_| None);
            return plan;
        }
        // The length of each list, and how much of it has been met.
        let mut lists = std::vec![[0_u32; 2]; reach];
        indices.iter().for_each(|&index| lists[index as usize][0] += 1);
        plan.assign(indices, reach, shift, |entry| {
            let [length, met] = &mut lists[entry];
            *met += 1;
            (*length as usize > MAX_CHAIN).then_some(*met as usize % STRAND == 1)
        });
        plan.buckets.iter_mut().for_each(|bucket| bucket.strands.sort_unstable());
        plan
    }

    /// For each result of a long list, `starts_strand` says whether it starts one.
    #[inline(always)]
    fn assign(
        &mut self,
        indices: &[u32],
        reach: usize,
        shift: u32,
        mut starts_strand: impl FnMut(usize) -> Option<bool>,
    ) {
        let Self { cells, seeds, buckets, .. } = self;
        // One more than the cell of each entry's current strand, so that untouched pages stand for none.
        let mut current = std::vec![0_u32; reach];
        for piece in indices.chunks(self.piece) {
            let start = seeds.len() as u32;
            cells.extend(piece.iter().map(|&entry| {
                let (starts, mark) = (starts_strand(entry as usize), &mut current[entry as usize]);
                if *mark > start && starts != Some(true) {
                    return *mark - 1;
                }
                let (cell, bucket) = (seeds.len() as u32, &mut buckets[entry as usize >> shift]);
                let is_first = starts.unwrap_or(*mark == 0);
                if is_first {
                    *mark = cell + 1;
                    if starts.is_some() { &mut bucket.strands } else { &mut bucket.short }.push([entry, cell]);
                } else {
                    bucket.late.push([*mark - 1, cell]);
                }
                seeds.push(if is_first && starts.is_none() { entry } else { NONE });
                cell
            }));
        }
    }

    /// The cells of one piece. Its first slot always has a new one.
    pub fn cells_of(&self, piece: usize) -> core::ops::Range<usize> {
        let start = |piece: usize| {
            self.cells.get(piece.saturating_mul(self.piece)).map_or(self.seeds.len(), |&cell| cell as usize)
        };
        start(piece)..start(piece + 1)
    }
}

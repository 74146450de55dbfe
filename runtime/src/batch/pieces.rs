//! A scatter on threads, with the order of additions of one thread.
//!
//! The items are cut into a few pieces, each of which adds to cells of its own. The first piece to refer to an entry
//! sums all its results for it in one cell, which starts as the entry. A later piece must not add its results to each
//! other, so each gets a cell. At the end, every entry sums its cells in order.

use super::indices::{Window, added, inverse};
use super::parallel::{Divisible, ParallelSink, TASK};
use super::words::from_numbers;
use super::{Indices, Item, ScatterAdd};
use crate::Element;
use rayon::prelude::*;
use std::any::Any;
use std::boxed::Box;
use std::sync::{Mutex, PoisonError};
use std::vec::Vec;

/// More would balance the threads better, and leave more results to the end.
const PIECES_PER_THREAD: usize = 4;

#[derive(Debug)]
pub struct Pieces<const N: usize> {
    /// The cells that each item adds to. They are numbered as they are first used.
    items: Vec<[u32; N]>,
    /// The entry that each cell belongs to, and whether it is that entry's first.
    entries: Vec<u32>,
    is_first: Vec<bool>,
    /// The cells of each entry, in the form of [`Indices::inverse`].
    lists: [Vec<u32>; 2],
    grain: usize,
    /// The room for cells that earlier runs have left.
    buffers: Mutex<Vec<Box<dyn Any + Send>>>,
}

impl<const N: usize> Pieces<N> {
    fn new(indices: &Indices<N>) -> Self {
        // There are fewer cells than this, since there are fewer indices.
        const NONE: u32 = u32::MAX;
        let grain = (indices.len() / (PIECES_PER_THREAD * rayon::current_num_threads())).next_power_of_two().max(TASK);
        let (mut items, mut firsts) = (indices.as_slice().to_vec(), std::vec![NONE; indices.table_length()]);
        let (mut entries, mut is_first) = (Vec::new(), Vec::new());
        for piece in items.chunks_mut(grain) {
            let start = entries.len() as u32;
            for index in piece.as_flattened_mut() {
                let (first, next) = (&mut firsts[*index as usize], entries.len() as u32);
                if (start..next).contains(first) {
                    *index = *first;
                } else {
                    is_first.push(*first == NONE);
                    entries.push(*index);
                    (*first, *index) = (next.min(*first), next);
                }
            }
        }
        let lists = inverse(&entries, firsts.len());
        Self { items, entries, is_first, lists, grain, buffers: Mutex::default() }
    }

    #[allow(clippy::box_collection, reason = "the box is what goes back, without an allocation")]
    fn cells<E: Item + Send + Sync + 'static>(&self, table: &[E]) -> Box<Vec<E>> {
        let mut cells: Box<Vec<E>> = {
            let mut buffers = self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
            let position = buffers.iter().position(|buffer| buffer.is::<Vec<E>>());
            position.and_then(|position| buffers.swap_remove(position).downcast().ok()).unwrap_or_default()
        };
        if let Some(&any) = table.first() {
            // Adding to a negative zero changes nothing, not even the sign of a zero.
            let blank = from_numbers(Some(any), |_| -<E::Number>::ZERO);
            (&self.entries, &self.is_first)
                .into_par_iter()
                .with_min_len(TASK)
                .map(|(&entry, &is_first)| if is_first { table[entry as usize] } else { blank })
                .collect_into_vec(&mut cells);
        }
        cells
    }

    #[allow(clippy::box_collection, reason = "as above")]
    fn sum<E: Item + Send + Sync + 'static>(&self, cells: Box<Vec<E>>, table: &mut [E]) {
        let [starts, lists] = &self.lists;
        table.par_iter_mut().zip(starts.par_windows(2)).with_min_len(TASK / 4).for_each(|(entry, list)| {
            let own = lists[list[0] as usize..list[1] as usize].iter().map(|&cell| cells[cell as usize]);
            *entry = own.reduce(added).unwrap_or(*entry);
        });
        self.buffers.lock().unwrap_or_else(PoisonError::into_inner).push(cells);
    }
}

impl<const N: usize> Indices<N> {
    fn pieces(&self) -> &Pieces<N> {
        self.pieces.get_or_init(|| Pieces::new(self))
    }
}

macro_rules! scatter {
    ([$($generics:tt)*] $n:tt, $item:ty) => {
        impl<E: Item + Send + Sync + 'static, $($generics)*> ParallelSink<$item> for ScatterAdd<'_, E, $n> {
            type Scratch = Box<Vec<E>>;
            type Part<'a> = Window<'a, E, $n> where Self: 'a;

            fn scratch(&self) -> Box<Vec<E>> {
                self.indices.pieces().cells(self.table)
            }

            fn whole<'a>(&'a mut self, cells: &'a mut Box<Vec<E>>) -> Window<'a, E, $n> {
                let Pieces { items, entries, grain, .. } = self.indices.pieces();
                Window { items, entries: &mut cells[..entries.len()], first: 0, grain: *grain }
            }

            fn gather_in(&mut self, cells: Box<Vec<E>>) {
                self.indices.pieces().sum(cells, self.table);
            }
        }

        impl<E: Item + Send, $($generics)*> Divisible<$item> for Window<'_, E, $n> {
            fn grain(&self) -> usize {
                self.grain
            }

            fn divide(self, at: usize) -> [Self; 2] {
                assert!(at.is_multiple_of(self.grain));
                // A piece's first index is its first cell, and no other piece has its cells.
                let middle = self.items[at].first().map_or(self.first, |&cell| cell as usize);
                let (items, entries) = (self.items.split_at(at), self.entries.split_at_mut(middle - self.first));
                [(items.0, entries.0, self.first), (items.1, entries.1, middle)]
                    .map(|(items, entries, first)| Self { items, entries, first, grain: self.grain })
            }
        }
    };
}

scatter!([const N: usize] N, [E; N]);
scatter!([] 1, E);

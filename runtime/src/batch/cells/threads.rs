//! A scatter on threads.

use super::{Cells, Window, sow};
use crate::batch::ScatterAdd;
use crate::batch::parallel::{Divisible, ParallelSink, Sent, TASK};
use crate::batch::plan::Plan;
use crate::item::{Item, Wide};
use core::mem::MaybeUninit;
use core::ops::Range;

/// More would balance the threads better, and leave more results to the end.
const PIECES_PER_THREAD: usize = 4;

// SAFETY: its numbers are `f32`, or of the type that `E` is made of.
unsafe impl<E: Item + Send, const N: usize> Send for Window<'_, E, N> {}

fn sow_in_halves<E: Item + Send + Sync>(seeds: &[u32], table: &[E], cells: Sent<&mut [MaybeUninit<Wide<E>>]>) {
    if seeds.len() <= 2 * TASK {
        return sow(seeds, table, cells.0);
    }
    let (seeds, cells) = (seeds.split_at(seeds.len() / 2), cells.0.split_at_mut(seeds.len() / 2 * E::WORDS));
    let (first, second) = (Sent(cells.0), Sent(cells.1));
    rayon::join(|| sow_in_halves(seeds.0, table, first), || sow_in_halves(seeds.1, table, second));
}

impl<const N: usize> Plan<N> {
    fn add_in_halves<E: Item + Send + Sync>(
        &self,
        cells: Sent<&[Wide<E>]>,
        entries: &[(u32, Range<u32>)],
        table: &mut [E],
        first: usize,
    ) {
        let (low, high) = entries.split_at(entries.len() / 2);
        if low.is_empty() || ((high[high.len() - 1].1.end - low[0].1.start) as usize) < TASK / 2 {
            return self.add_to(cells.0, entries, table, first);
        }
        let (middle, same) = (high[0].0 as usize, Sent(cells.0));
        let (below, above) = table.split_at_mut(middle - first);
        rayon::join(|| self.add_in_halves(cells, low, below, first), || self.add_in_halves(same, high, above, middle));
    }
}

macro_rules! scatter {
    ([$($generics:tt)*] $n:tt, $item:ty) => {
        impl<E: Item + Send + Sync, $($generics)*> ParallelSink<$item> for ScatterAdd<'_, E, $n> {
            type Part<'a> = Window<'a, E, $n> where Self: 'a;

            fn whole(&mut self) -> Window<'_, E, $n> {
                let indices = self.indices;
                let grain = (indices.len() / (PIECES_PER_THREAD * rayon::current_num_threads())).next_power_of_two();
                let plan = indices.plans[1].get_or_init(|| Plan::new(indices.as_slice(), indices.table_length(), grain.max(TASK)));
                let mut cells = Cells::unwritten::<E>(plan);
                sow_in_halves(&plan.seeds, self.table, Sent(cells.room::<E>()));
                self.cells.insert(cells).window()
            }

            fn gather_in(&mut self) {
                if let Some(mut cells) = self.cells.take() {
                    let plan = cells.plan;
                    plan.add_in_halves(Sent(cells.window::<E>().numbers), &plan.entries, self.table, 0);
                }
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
                let (items, numbers) = (self.items.split_at(at), self.numbers.split_at_mut((middle - self.first) * E::WORDS));
                [(items.0, numbers.0, self.first), (items.1, numbers.1, middle)]
                    .map(|(items, numbers, first)| Self { items, numbers, first, grain: self.grain })
            }
        }
    };
}

scatter!([const N: usize] N, [E; N]);
scatter!([] 1, E);

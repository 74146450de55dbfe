//! The cells that keep the order of a scatter where the table itself cannot.
//!
//! A short list is one strand, and a strand is summed in a cell. Threads each take pieces of the items, with cells of their
//! own. Only the first piece to meet a strand may add its results to each other, so in a later one each gets a cell.

#[cfg(feature = "rayon")]
mod threads;

use super::Indices;
use super::plan::{NONE, Plan, Room};
use crate::Element;
use crate::item::words::each_number;
use crate::item::{Item, Wide};
use core::mem::MaybeUninit;
use std::sync::PoisonError;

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
        let mut cells = Self::unwritten::<E>(
            indices.plans[0].get_or_init(|| Plan::new(indices.as_slice(), indices.table_length(), usize::MAX)),
        );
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

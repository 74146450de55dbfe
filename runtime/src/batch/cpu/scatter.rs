//! Adds results to the entries of a table, or stores them there.

use super::gather::Corners;
use super::lists::Lists;
use super::plan::{NONE, Plan};
use super::write::{WHOLE, Write};
use crate::item::words::{InLanes, Registers, combined, each_number, from_numbers, unpack};
use crate::item::{Item, Number, Wide};
use crate::{Element, Matrix, Real};
use core::mem::MaybeUninit;
use core::ptr;
use std::sync::{Arc, PoisonError};
use std::vec::Vec;

/// No padded cell then lies across two lines of the cache.
const ALIGNMENT: usize = 32;

/// The cells of one run.
pub struct Cells {
    plan: Arc<Plan>,
    room: Vec<MaybeUninit<u8>>,
}

impl Drop for Cells {
    fn drop(&mut self) {
        self.plan.rooms.lock().unwrap_or_else(PoisonError::into_inner).push(core::mem::take(&mut self.room));
    }
}

/// Without a plan, it adds straight to the table.
#[derive(Clone, Copy)]
pub struct Adding<E: Item, const N: usize> {
    /// The entries or the cells of each item.
    targets: *const [u32; N],
    table: *mut E,
    plan: *const Plan,
    cells: *mut Wide<E>,
}

impl<E: Item, const N: usize> Adding<E, N> {
    /// The numbers in a cell. Three are padded, so that one instruction adds to them all.
    const STRIDE: usize = if E::WORDS == 3 { 4 } else { E::WORDS };

    /// `kept` must outlive it.
    pub fn new(lists: &Lists, table: *mut E, grain: usize, kept: &mut Option<Cells>) -> Self {
        const { assert!(E::HAS_LANES, "an item that is implemented by hand cannot be added") };
        const { assert!(E::INTEGERS == 0, "a sink that adds takes no integers; convert them with `as T`") };
        if grain == WHOLE && !lists.has_long_lists && !Number::<E>::IS_NARROW {
            return Self { targets: lists.indices.as_ptr().cast(), table, plan: ptr::null(), cells: ptr::null_mut() };
        }
        let plan = lists.plan(grain);
        let mut room = plan.rooms.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        let bytes = plan
            .seeds
            .len()
            .saturating_mul(Self::STRIDE * size_of::<Wide<E>>())
            .saturating_add(ALIGNMENT + align_of::<Wide<E>>());
        room.resize(room.len().max(bytes), MaybeUninit::uninit());
        let Cells { plan, room } = kept.insert(Cells { plan, room });
        let cells =
            room.as_mut_ptr().map_addr(|address| address.next_multiple_of(ALIGNMENT.max(align_of::<Wide<E>>()))).cast();
        Self { targets: plan.cells.as_ptr().cast(), table, plan: Arc::as_ptr(plan), cells }
    }

    #[inline(always)]
    unsafe fn cell(self, cell: u32) -> *mut Wide<E> {
        // SAFETY: there is room for every cell of the plan.
        unsafe { self.cells.add(cell as usize * Self::STRIDE) }
    }

    #[inline(always)]
    unsafe fn add_cell(self, to: u32, from: u32) {
        // SAFETY: the caller's promise.
        unsafe { self.add(to, inlined!(|k| *self.cell(from).add(k))) }
    }

    /// `part` is also asked for the padding, which may be anything.
    #[inline(always)]
    unsafe fn add(self, to: u32, part: impl Fn(usize) -> Wide<E>) {
        // SAFETY: the caller's promise.
        unsafe {
            let cell = self.cell(to);
            if const { Self::STRIDE == 4 } {
                *cell.cast::<[Wide<E>; 4]>() = build!(k < 4, *cell.add(k) + part(k));
            } else {
                each_of!(k, E::WORDS, { *cell.add(k) += part(k) });
            }
        }
    }
}

impl<E: Item, I: Corners<E, N>, const N: usize> Write<I> for Adding<E, N> {
    const SCATTERS: bool = true;

    type Running = ();
    type Partial = ();

    unsafe fn open(self, piece: usize) {
        // SAFETY: the caller's promise. The table is only read until all pieces are done.
        unsafe {
            let Some(plan) = self.plan.as_ref() else { return };
            let own = plan.cells_of(piece);
            for (&seed, cell) in plan.seeds[own.clone()].iter().zip(own) {
                let cell = self.cell(cell as u32);
                // Adding to a negative zero changes nothing, not even the sign of a zero.
                each_of!(k, Self::STRIDE, { cell.add(k).write(-Wide::<E>::ZERO) });
                if seed != NONE {
                    each_number(
                        *self.table.add(seed as usize),
                        inlined!(|k, number| cell.add(k).write(number.widen())),
                    );
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn put<const UPDATES: bool>(self, (): &mut (), index: usize, item: I) {
        let parts = I::split(item);
        // SAFETY: the caller's promise; and no other piece has this one's cells.
        unsafe {
            each!(corner < N, {
                let target = (*self.targets.add(index))[corner];
                if self.plan.is_null() {
                    let entry = self.table.add(target as usize);
                    *entry = combined(*entry, parts[corner], inlined!(|total, part| total + part));
                } else {
                    each_number(parts[corner], inlined!(|k, number| *self.cell(target).add(k) += number.widen()));
                }
            });
        }
    }

    #[inline(always)]
    unsafe fn put_lanes<R: Registers>(self, (): &mut (), index: usize, lanes: InLanes<I, R>) {
        // SAFETY: as in `put`.
        unsafe {
            let targets = core::slice::from_raw_parts(self.targets.add(index), R::WIDTH);
            if self.plan.is_null() {
                return unpack::<I, R>(
                    lanes,
                    inlined!(|lane, numbers| each!(corner < N, {
                        let entry = self.table.add(targets[lane][corner] as usize);
                        let part = from_numbers(Some(*entry), inlined!(|k| numbers[corner * E::WORDS + k]));
                        *entry = combined(*entry, part, inlined!(|total, part| total + part));
                    })),
                );
            }
            unpack::<I, R>(
                lanes,
                inlined!(|lane, numbers| each!(corner < N, {
                    let part = |k: usize| numbers.get(corner * E::WORDS + k).copied().unwrap_or(Element::ZERO);
                    self.add(targets[lane][corner], inlined!(|k| part(k).widen()));
                })),
            );
        }
    }

    unsafe fn settle(self, share: usize, shares: usize) {
        // SAFETY: the caller's promise; and no other bucket has this one's entries or cells.
        unsafe {
            let Some(Plan { buckets, .. }) = self.plan.as_ref() else { return };
            for bucket in &buckets[share * buckets.len() / shares..(share + 1) * buckets.len() / shares] {
                bucket.late.iter().for_each(|&[strand, late]| self.add_cell(strand, late));
                let write = |[entry, cell]: [u32; 2]| {
                    let entry = self.table.add(entry as usize);
                    *entry = from_numbers(Some(*entry), inlined!(|k| Element::narrow(*self.cell(cell).add(k))));
                };
                bucket.short.iter().copied().for_each(write);
                for list in bucket.strands.chunk_by(|a, b| a[0] == b[0]) {
                    for step in (0..list.len().next_power_of_two().ilog2()).map(|level| 1 << level) {
                        (step..list.len()).step_by(2 * step).for_each(|k| self.add_cell(list[k - step][1], list[k][1]));
                    }
                    let (entry, total) = (self.table.add(list[0][0] as usize), self.cell(list[0][1]));
                    each_number(*entry, |k, number| *total.add(k) = number.widen() + *total.add(k));
                    write(list[0]);
                }
            }
        }
    }
}

/// To the scatter within it, each block is an item.
#[derive(Clone, Copy)]
// rustdoc panics on working out its auto traits.
#[doc(hidden)]
pub struct AddingBlocks<T: Real, const B: usize, const N: usize>(pub Adding<Matrix<T, B, B>, 1>);

impl<T: Real, const B: usize, const N: usize> AddingBlocks<T, B, N> {
    #[inline(always)]
    unsafe fn add(self, index: usize, numbers: &[T]) {
        for a in 0..N {
            let rows = &numbers[a * B * N * B..][..B * N * B];
            each!(b < N, {
                let block = Matrix(build!(i < B, j < B, rows[(i * N + b) * B + j]));
                // SAFETY: the caller's promise; and the item has these slots.
                unsafe { Write::<Matrix<T, B, B>>::put::<false>(self.0, &mut (), (index * N + a) * N + b, block) }
            });
        }
    }
}

impl<T: Real, const B: usize, const N: usize, const K: usize> Write<Matrix<T, K, K>> for AddingBlocks<T, B, N> {
    const SCATTERS: bool = true;

    type Running = ();
    type Partial = ();

    unsafe fn open(self, piece: usize) {
        // SAFETY: the caller's promise.
        unsafe { Write::<Matrix<T, B, B>>::open(self.0, piece) }
    }

    #[inline(always)]
    unsafe fn put<const UPDATES: bool>(self, (): &mut (), index: usize, item: Matrix<T, K, K>) {
        // SAFETY: the caller's promise.
        unsafe { self.add(index, item.as_slice()) }
    }

    #[inline(always)]
    unsafe fn put_lanes<R: Registers>(self, (): &mut (), index: usize, lanes: InLanes<Matrix<T, K, K>, R>) {
        // SAFETY: the caller's promise.
        unpack::<Matrix<T, K, K>, R>(lanes, inlined!(|lane, numbers| unsafe { self.add(index + lane, numbers) }));
    }

    unsafe fn settle(self, share: usize, shares: usize) {
        // SAFETY: the caller's promise.
        unsafe { Write::<Matrix<T, B, B>>::settle(self.0, share, shares) }
    }
}

#[derive(Clone, Copy)]
pub struct Storing<E, const N: usize> {
    indices: *const [u32; N],
    table: *mut E,
    /// On threads, only the last slot that names an entry may write it.
    last_slots: *const u32,
}

impl<E, const N: usize> Storing<E, N> {
    pub fn new(lists: &Lists, table: *mut E, grain: usize) -> Self {
        let last_slots = if grain == WHOLE { ptr::null() } else { lists.last_slots().as_ptr() };
        Self { indices: lists.indices.as_ptr().cast(), table, last_slots }
    }
}

impl<E: Item, I: Corners<E, N>, const N: usize> Write<I> for Storing<E, N> {
    type Running = ();
    type Partial = ();

    #[inline(always)]
    unsafe fn put<const UPDATES: bool>(self, (): &mut (), index: usize, item: I) {
        let parts = I::split(item);
        // SAFETY: the caller's promise; and on threads each entry has one writer.
        unsafe {
            each!(corner < N, {
                let entry = (*self.indices.add(index))[corner] as usize;
                if self.last_slots.is_null() || *self.last_slots.add(entry) as usize == index * N + corner {
                    *self.table.add(entry) = parts[corner];
                }
            });
        }
    }
}

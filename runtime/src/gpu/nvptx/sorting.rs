//! A stable radix sort, and the lists of a scatter. Atomics only count, so none of them decides an order.
//!
//! Each entry point is safe for the launches that `smallmatrix-cuda` makes.

use super::staging::thread_index;
use crate::arch::nvptx::memory::{load_shared, store_shared, sync_warp};
use crate::arch::nvptx::warp::{ballot, lower_at, sum_before, sync_block};
use crate::gpu::tasks::{BLOCK_THREADS, DIGITS, SORTED_TILE, WARP_THREADS as LANES, WARP_TILE};
use crate::item::order::{MAX_CHAIN, STRAND};
use core::arch::{asm, global_asm};
use core::mem::MaybeUninit;

const BLOCK: usize = BLOCK_THREADS as usize;
const WARPS: usize = BLOCK / LANES;

/// After the rows of the warps come that of each digit's way from the tile to its place, the tile's keys, and its values.
const WAYS: usize = WARPS;
const KEYS: usize = WAYS + 1;
const VALUES: usize = KEYS + SORTED_TILE / DIGITS;

global_asm!(".shared .align 16 .b8 smallmatrix_digits[{}];", const 4 * (VALUES * DIGITS + SORTED_TILE));

/// The bits of a key that one pass sorts by.
#[derive(Clone, Copy)]
struct Digit {
    shift: usize,
    mask: usize,
}

impl Digit {
    #[inline(always)]
    fn of(self, key: u32) -> usize {
        (key >> self.shift) as usize & self.mask
    }
}

/// How many keys of each digit each warp of the block has.
#[derive(Clone, Copy)]
struct Tally(usize);

impl Tally {
    #[inline(always)]
    unsafe fn get(self, warp: usize, digit: usize) -> u32 {
        // SAFETY: the place is in the table, and has been written.
        unsafe { load_shared(self.0 + 4 * (warp * DIGITS + digit), 4)[0].assume_init() }
    }

    #[inline(always)]
    unsafe fn set(self, warp: usize, digit: usize, count: u32) {
        // SAFETY: the place is in the table.
        unsafe { store_shared(self.0 + 4 * (warp * DIGITS + digit), 4, [MaybeUninit::new(count); 4]) }
    }

    /// Also gives the thread's keys, and for each how many earlier ones of its warp have that digit. The whole block calls it.
    #[inline(always)]
    unsafe fn of(keys: *const u32, length: usize, digit: Digit) -> (Self, [u32; 8], [u32; 8]) {
        let (warp, lane, address): (_, _, usize);
        (warp, lane) = (thread_index() % BLOCK / LANES, thread_index() % LANES);
        // SAFETY: the caller's promise.
        unsafe {
            asm!("mov.u64 {}, smallmatrix_digits;", out(reg64) address, options(pure, nomem, nostack));
            let (tally, own) = (Self(address), build!(k < 8, keys.add(position(k).min(length - 1)).read()));
            each!(k < 8, { tally.set(warp, k * LANES + lane, 0) });
            let ranks = build!(k < 8, {
                let (digit, mut alike) = (digit.of(own[k]), ballot(position(k) < length));
                each!(bit < 8, {
                    alike &= ballot(digit >> bit & 1 == 1) ^ if digit >> bit & 1 == 1 { 0 } else { u32::MAX }
                });
                sync_warp();
                let earlier = tally.get(warp, digit);
                sync_warp();
                if alike.trailing_zeros() as usize == lane {
                    tally.set(warp, digit, earlier + alike.count_ones());
                }
                earlier + (alike & !(u32::MAX << lane)).count_ones()
            });
            sync_block();
            (tally, own, ranks)
        }
    }
}

/// That of this thread's item `k` of eight.
#[inline(always)]
fn position(k: usize) -> usize {
    thread_index() / LANES * WARP_TILE + k * LANES + thread_index() % LANES
}

/// `counts` has a row for each digit, with an entry for each block.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_count_digits(
    keys: *const u32,
    counts: *mut u32,
    length: usize,
    shift: usize,
    mask: usize,
) {
    let (tile, tiles) = (thread_index() / BLOCK, length.div_ceil(SORTED_TILE));
    // SAFETY: the launch's promises.
    unsafe {
        let (tally, ..) = Tally::of(keys, length, Digit { shift, mask });
        each!(half < 2, {
            let digit = half * BLOCK + thread_index() % BLOCK;
            counts
                .add(digit * tiles + tile)
                .write(tally.get(0, digit) + tally.get(1, digit) + tally.get(2, digit) + tally.get(3, digit));
        });
    }
}

/// Replaces each count by the sum of those before it in its row, of which a warp takes one.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_scan_rows(counts: *mut u32, totals: *mut u32, rows: usize, length: usize) {
    let (row, lane, mut total) = (thread_index() / LANES, thread_index() % LANES, 0);
    if row >= rows {
        return;
    }
    // SAFETY: the launch's promises; and the whole warp is here.
    unsafe {
        for start in (0..length).step_by(WARP_TILE) {
            let place = inlined!(|k: usize| start + k * LANES + lane);
            let own = build!(k < 8, if place(k) < length { counts.add(row * length + place(k)).read() } else { 0 });
            each!(k < 8, {
                let [before, all] = sum_before(own[k]);
                if place(k) < length {
                    counts.add(row * length + place(k)).write(total + before);
                }
                total += all;
            });
        }
        totals.add(row).write(total);
    }
}

/// Moves each key and its value to its place by one digit. Without values, those are the positions.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_deal_digits(
    keys: *const u32,
    values: *const u32,
    dealt_keys: *mut u32,
    dealt_values: *mut u32,
    counts: *const u32,
    totals: *const u32,
    length: usize,
    shift: usize,
    mask: usize,
) {
    let (tile, tiles, warp, lane) =
        (thread_index() / BLOCK, length.div_ceil(SORTED_TILE), thread_index() % BLOCK / LANES, thread_index() % LANES);
    // SAFETY: the launch's promises.
    unsafe {
        let values = build!(
            k < 8,
            if values.is_null() { position(k) as u32 } else { values.add(position(k).min(length - 1)).read() }
        );
        let all = build!(k < 8, totals.add(k * LANES + lane).read());
        let (by, mut total, mut in_tile) = (Digit { shift, mask }, 0, 0);
        let (tally, keys, ranks) = Tally::of(keys, length, by);
        let own = build!(k < 8, other < WARPS, tally.get(other, k * LANES + lane));
        sync_block();
        each!(k < 8, {
            let ([before, sum], digit) = (sum_before(all[k]), k * LANES + lane);
            let [earlier, count] = sum_before(own[k][0] + own[k][1] + own[k][2] + own[k][3]);
            if k % WARPS == warp {
                let mut next = in_tile + earlier;
                tally.set(WAYS, digit, (total + before + counts.add(digit * tiles + tile).read()).wrapping_sub(next));
                each!(other < WARPS, {
                    tally.set(other, digit, next);
                    next += own[k][other];
                });
            }
            (total, in_tile) = (total + sum, in_tile + count);
        });
        sync_block();
        // The tile is sorted first, so that neighbouring threads write to neighbouring places.
        each!(k < 8, {
            if position(k) < length {
                let place = (tally.get(warp, by.of(keys[k])) + ranks[k]) as usize;
                tally.set(KEYS, place, keys[k]);
                tally.set(VALUES, place, values[k]);
            }
        });
        sync_block();
        each!(k < 8, {
            if position(k) < length {
                let from = position(k) % SORTED_TILE;
                let place = tally.get(WAYS, by.of(tally.get(KEYS, from))).wrapping_add(from as u32) as usize;
                dealt_keys.add(place).write(tally.get(KEYS, from));
                dealt_values.add(place).write(tally.get(VALUES, from));
            }
        });
    }
}

/// Copies every `stride`th index from `first` on, and reports the first slot that is not below the limit.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_check_indices(
    indices: *const u32,
    copy: *mut u32,
    report: *mut u64,
    length: usize,
    first: usize,
    stride: usize,
    limit: usize,
) {
    // SAFETY: the launch's promises.
    unsafe {
        if thread_index() < length {
            let slot = first + thread_index() * stride;
            let index = indices.add(slot).read();
            copy.add(thread_index()).write(index);
            if index as usize >= limit {
                lower_at(report, (slot as u64) << 32 | u64::from(index));
            }
        }
    }
}

/// The first position from `low` to `high` whose sorted key is not below this one.
#[inline(always)]
pub unsafe fn first_from(keys: *const u32, mut low: usize, mut high: usize, key: usize) -> usize {
    while low < high {
        let middle = low + (high - low) / 2;
        // SAFETY: the caller's promise.
        if (unsafe { keys.add(middle).read() } as usize) < key { low = middle + 1 } else { high = middle }
    }
    low
}

/// Gives the first slot of each list that list's bounds. It reports the complement of the most.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_mark_lists(
    keys: *const u32,
    slots: *const u32,
    bounds: *mut u64,
    report: *mut u64,
    length: usize,
) {
    let start = thread_index();
    // SAFETY: the launch's promises.
    unsafe {
        if start < length {
            let key = keys.add(start).read();
            if start == 0 || keys.add(start - 1).read() != key {
                let near = length.min(start + MAX_CHAIN + 1);
                let mut end = first_from(keys, start, near, key as usize + 1);
                if end - start > MAX_CHAIN {
                    end = first_from(keys, end, length, key as usize + 1);
                    lower_at(report, !(end - start) as u64);
                }
                bounds.add(slots.add(start).read() as usize).write((end as u64) << 32 | start as u64);
            }
        }
    }
}

/// Without `entries`, it cuts each list into strands, and gives it the bounds of its own among those. With them, it keeps
/// the short lists and then the long ones, each beside its entry. Without `totals` it only fills the two rows of `counts`.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_gather_lists(
    lists: *const [u32; 2],
    entries: *const u32,
    kept: *mut [u32; 2],
    beside: *mut u32,
    counts: *mut u32,
    totals: *const u32,
    length: usize,
) {
    let (tile, tiles) = (thread_index() / LANES, length.div_ceil(WARP_TILE));
    if tile >= tiles {
        return;
    }
    // SAFETY: the launch's promises; and the whole warp is here.
    unsafe {
        let own = build!(k < 8, if position(k) < length { lists.add(position(k)).read() } else { [0; 2] });
        let mut next = if totals.is_null() {
            [0; 2]
        } else {
            [counts.add(tile).read(), totals.read() + counts.add(tiles + tile).read()]
        };
        each!(k < 8, {
            let [start, end] = own[k];
            let (parts, is_long) = if entries.is_null() {
                ((end - start).div_ceil(STRAND as u32), false)
            } else {
                (u32::from(end > start), end - start > MAX_CHAIN as u32)
            };
            let (short, long) = (sum_before(if is_long { 0 } else { parts }), sum_before(is_long.into()));
            let place = if is_long { next[1] + long[0] } else { next[0] + short[0] };
            next = [next[0] + short[1], next[1] + long[1]];
            if totals.is_null() || parts == 0 {
            } else if entries.is_null() {
                beside.cast::<[u32; 2]>().add(position(k)).write([place, place + parts]);
                for (part, start) in (place..).zip((start..end).step_by(STRAND)) {
                    kept.add(part as usize).write([start, end.min(start.saturating_add(STRAND as u32))]);
                }
            } else {
                kept.add(place as usize).write(own[k]);
                beside.add(place as usize).write(entries.add(position(k)).read());
            }
        });
        if totals.is_null() {
            each!(row < 2, { counts.add(row * tiles + tile).write(next[row]) });
        }
    }
}

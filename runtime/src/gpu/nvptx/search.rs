//! Finds pairs, as `batch/cells.rs` says. Each entry point is safe for the launches that `smallmatrix-cuda` makes.

#![allow(improper_ctypes_definitions)]

use super::sorting::first_from;
use super::staging::thread_index;
use crate::arch::nvptx::warp::lower_at;
use crate::batch::cells::{Cells, END, ROW, START, WINDOWS, excess};
use crate::gpu::tasks::Finding;
use crate::number::Float;

/// One load brings all of it.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Point<F>([F; 4]);

/// Without an order, it writes each point's bucket, and reports `first` plus the index of one that is not finite. With one,
/// it writes the points in that order.
#[inline(always)]
unsafe fn place<F: Float>(
    cells: &Cells,
    points: *const F,
    order: *const u32,
    to: *mut u32,
    report: *mut u64,
    length: usize,
    first: u64,
) {
    let position = thread_index();
    // SAFETY: the launch's promises.
    unsafe {
        if position < length {
            let index = if order.is_null() { position } else { order.add(position).read() as usize };
            let point = cells.placed(inlined!(|k| points.add(index * cells.dimensions as usize + k).read()));
            if point.is_none() {
                lower_at(report, first + index as u64);
            }
            let point @ [x, y, z] = point.unwrap_or([F::ZERO; 3]);
            if order.is_null() {
                to.add(position).write(cells.bucket(point, [F::ZERO; 3]));
            } else {
                to.cast::<Point<F>>().add(position).write(Point([x, y, z, F::ZERO]));
            }
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_find_starts(
    keys: *const u32,
    starts: *mut u32,
    length: usize,
    buckets: usize,
) {
    let bucket = thread_index();
    // SAFETY: the launch's promises.
    unsafe {
        if bucket < buckets + ROW as usize {
            let lap = if bucket < buckets { 0 } else { length };
            starts.add(bucket).write((lap + first_from(keys, 0, length, bucket & (buckets - 1))) as u32);
        }
    }
}

#[inline(always)]
unsafe fn find<F: Float>(cells: &Cells, task: &Finding) {
    let (own, owns, report) = (thread_index(), task.owns as usize, task.report as *mut u64);
    // SAFETY: the launch's promises.
    unsafe {
        // Bad points all lie in one cell, which would take long.
        if own >= owns || !report.is_null() && report.read() != u64::MAX {
            return;
        }
        let slot = inlined!(|round: u64, slot: usize| (round as *mut u64).add(slot * owns + own));
        let (pack, square) =
            (inlined!(|[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low)), F::from_f64(cells.square));
        let point = inlined!(|points: u64, position: usize| {
            let Point([x, y, z, _]) = (points as *const Point<F>).add(position).read();
            [x, y, z]
        });
        let from = if task.earlier == 0 { pack(START) } else { slot(task.earlier, WINDOWS).read() };
        let (centre, mut count, mut next) =
            (if cells.dimensions == 0 { [F::ZERO; 3] } else { point(task.own_points, own) }, 0, END);
        cells.search(
            (own as u32, centre),
            [from as u32, (from >> 32) as u32],
            inlined!(|bucket| (task.starts as *const u32).add(bucket as usize).read()),
            inlined!(|first, count, shift| {
                let mut bits = 0;
                // The points are padded, and the bits past the count are dropped.
                for part in 0..count.div_ceil(4) {
                    crate::arch::keep_rolled();
                    let others = build!(k < 4, point(task.other_points, (first + 4 * part) as usize + k));
                    let [a, b, c, d] =
                        build!(k < 4, u32::from(excess(others[k], centre, shift, square) < F::ZERO) << k);
                    bits |= (a | b | c | d) << (4 * part);
                }
                bits
            }),
            inlined!(|window, cursor| {
                if count < WINDOWS {
                    slot(task.round, count).write(pack(window));
                } else if count == WINDOWS {
                    next = cursor;
                }
                count += 1;
                count <= WINDOWS || !report.is_null()
            }),
        );
        if count < WINDOWS {
            slot(task.round, count).write(0);
        } else if !report.is_null() {
            lower_at(report.add(1), !(count as u64));
        }
        slot(task.round, WINDOWS).write(pack(next));
    }
}

macro_rules! entry_points {
    ($($name:literal $number:ty),*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("smallmatrix_place_points_", $name))]
            unsafe extern "ptx-kernel" fn place_points(points: *const $number, order: *const u32, to: *mut u32, report: *mut u64, length: usize, first: u64, cells: Cells) {
                // SAFETY: the launch's promises.
                unsafe { place(&cells, points, order, to, report, length, first) }
            }

            #[unsafe(export_name = concat!("smallmatrix_find_windows_", $name))]
            unsafe extern "ptx-kernel" fn find_windows(task: Finding, cells: Cells) {
                // SAFETY: the launch's promises.
                unsafe { find::<$number>(&cells, &task) }
            }
        };
    )*};
}

entry_points!("f32" f32, "f64" f64);

/// Copies entries of `size` bytes in that order, and pads each to a multiple of 16. A thread writes 16 bytes.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn smallmatrix_sort_entries(
    table: usize,
    order: *const u32,
    to: usize,
    length: usize,
    size: usize,
) {
    use crate::arch::nvptx::memory::{EMPTY, load_global, store_global};
    let units = size.div_ceil(16);
    let (row, at) =
        if units == 1 { (thread_index(), 0) } else { (thread_index() / units, thread_index() % units * 16) };
    // SAFETY: the launch's promises.
    unsafe {
        if row < length {
            let (from, to) = (table + order.add(row).read() as usize * size + at, to + 16 * thread_index());
            if (table | size).is_multiple_of(4) {
                store_global(
                    to,
                    16,
                    build!(k < 4, if at + 4 * k < size { load_global(from + 4 * k, 4)[0] } else { EMPTY[0] }),
                );
            } else {
                (0..(size - at).min(16)).for_each(|k| store_global(to + k, 1, load_global(from + k, 1)));
            }
        }
    }
}

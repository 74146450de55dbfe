//! `as_flattened`, always inlined. That of `core` can stay a call until link time, which hides its lengths from the optimiser.

use core::slice;

#[inline(always)]
pub const fn flat<T, const N: usize>(rows: &[[T; N]]) -> &[T] {
    // SAFETY: arrays have no padding, so these are the same entries.
    unsafe { slice::from_raw_parts(rows.as_ptr().cast(), rows.len() * N) }
}

#[inline(always)]
pub const fn flat_mut<T, const N: usize>(rows: &mut [[T; N]]) -> &mut [T] {
    // SAFETY: as above.
    unsafe { slice::from_raw_parts_mut(rows.as_mut_ptr().cast(), rows.len() * N) }
}

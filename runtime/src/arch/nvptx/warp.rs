//! What threads do together. Every thread of the warp that has not ended makes each call, but for the last two.

use core::arch::asm;

/// A bit for each thread in which it holds.
#[inline(always)]
pub unsafe fn ballot(holds: bool) -> u32 {
    let bits;
    // SAFETY: the caller's promise.
    unsafe {
        asm!("{{ .reg .pred p; setp.ne.u32 p, {1}, 0; vote.sync.ballot.b32 {0}, p, -1; }}", out(reg32) bits, in(reg32) u32::from(holds), options(nostack))
    };
    bits
}

/// The sum over the threads before this one, and that over all.
#[inline(always)]
pub unsafe fn sum_before(own: u32) -> [u32; 2] {
    let (mut sum, mut all) = (own, 0_u32);
    // SAFETY: the caller's promise.
    unsafe {
        each!(level < 5, {
            asm!("{{ .reg .pred p; .reg .b32 t; shfl.sync.up.b32 t|p, {0}, {1}, 0, -1; @p add.u32 {0}, {0}, t; }}", inout(reg32) sum, in(reg32) 1_u32 << level, options(nostack))
        });
        asm!("shfl.sync.idx.b32 {0}, {1}, 31, 31, -1;", inout(reg32) all, in(reg32) sum, options(nostack));
    }
    [sum - own, all]
}

/// Every thread of the block calls it.
#[inline(always)]
pub unsafe fn sync_block() {
    // SAFETY: the caller's promise.
    unsafe { asm!("bar.sync 0;", options(nostack)) }
}

/// Leaves the lesser of the two in the place, which is valid.
#[inline(always)]
pub unsafe fn lower_at(place: *mut u64, value: u64) {
    // SAFETY: the caller's promise.
    unsafe { asm!("red.min.u64 [{}], {};", in(reg64) place, in(reg64) value, options(nostack)) }
}

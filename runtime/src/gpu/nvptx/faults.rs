//! A kernel's slices, and the items that fail in them.

#![allow(missing_docs, clippy::missing_safety_doc, reason = "only expansions use it, under the launch's promises")]

use crate::arch::nvptx::{memory::global_address, watch};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Table<I> {
    entries: *const I,
    length: usize,
    /// Where the least item that fails is written.
    report: *mut u64,
}

impl<I> Table<I> {
    /// From here on, a panic ends only this thread, and reports the item.
    #[inline(always)]
    pub unsafe fn for_item<'a>(self, item: usize) -> &'a [I] {
        // SAFETY: the launch gives that many entries at a multiple of 16, a report, and the shared memory for watching.
        unsafe {
            // That lets one instruction load several numbers.
            core::hint::assert_unchecked(self.entries.addr().is_multiple_of(16));
            watch(global_address(self.report), item);
            core::slice::from_raw_parts(self.entries, self.length)
        }
    }
}

//! Coalesced loads and stores of one item per thread.
//!
//! A thread that reads its own item makes the warp's accesses stride through memory, at a
//! fraction of the bandwidth. Here the warp moves its 32 items as consecutive bytes, and each
//! thread picks its own out of shared memory. Warps never wait for one another.

use crate::arch::nvptx::memory::{
    EMPTY, Unit, global_address, load_global, load_shared, store_global, store_shared, sync_warp,
};
use crate::arch::nvptx::warp::ballot;
use crate::gpu::{BLOCK_THREADS, WARP_THREADS as LANES};
use core::arch::{asm, global_asm, nvptx};
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// The largest item that is staged whole, and the 16-byte accesses per thread that this takes.
const MAX_WIDTH: usize = 144;
const MAX_STEPS: usize = MAX_WIDTH / 16;
/// Larger items go through in slabs of this many bytes of each.
const SLAB: usize = 128;

global_asm!(".shared .align 16 .b8 smallmatrix_stage[{}];", const BLOCK_THREADS as usize * MAX_WIDTH);

/// This thread's index in a one-dimensional grid.
#[inline(always)]
#[must_use]
pub fn thread_index() -> usize {
    // SAFETY: these only read the thread's coordinates.
    unsafe { nvptx::_block_idx_x() as usize * nvptx::_block_dim_x() as usize + nvptx::_thread_idx_x() as usize }
}

/// Item [`thread_index`] of `items`, or `None` past `length`.
///
/// # Safety
/// `items` points to `length` items in global memory. Blocks are one-dimensional, with a multiple
/// of 32 threads up to [`BLOCK_THREADS`], and all threads of a warp make this call together.
#[inline(always)]
pub unsafe fn load_staged<I: Copy>(items: *const I, length: usize) -> Option<I> {
    let warp = Warp::new(length);
    if warp.is_idle() {
        return None;
    }
    // SAFETY: the caller's promise.
    let item = unsafe { warp.request(items) }.wait();
    if warp.has_item() { Some(item) } else { None }
}

/// Writes item [`thread_index`] of `items`.
///
/// # Safety
/// As for [`load_staged`]; and `item` is `Some` in every thread whose index is below `length`.
#[inline(always)]
pub unsafe fn store_staged<I: Copy>(items: *mut I, length: usize, item: Option<I>) {
    let item = match item {
        Some(item) => MaybeUninit::new(item),
        None => MaybeUninit::uninit(),
    };
    // SAFETY: the caller's promise.
    unsafe { Warp::again(length).store::<false, I>(items, item) }
}

/// This thread's place in its warp, and the items that the warp handles.
#[derive(Clone, Copy, Debug)]
pub struct Warp {
    lane: usize,
    first: usize,
    rows: usize,
    stage: usize,
    /// The items from its first to the end.
    left: usize,
    /// Whether it takes its items in steps.
    pub(super) is_looping: bool,
}

/// The bytes from `offset` on of each of a warp's items, as a table in shared memory.
#[derive(Clone, Copy)]
struct Slab<I> {
    warp: Warp,
    global: usize,
    offset: usize,
    item: PhantomData<I>,
}

/// A load whose first slab is on its way.
#[derive(Debug)]
pub struct Request<I> {
    warp: Warp,
    items: *const I,
    early: [Unit; MAX_STEPS],
}

impl Warp {
    /// The calling thread's warp, in a launch over `length` items.
    #[inline(always)]
    pub fn new(length: usize) -> Self {
        // SAFETY: it only reads the thread's coordinate.
        let thread = unsafe { nvptx::_thread_idx_x() } as usize;
        Self::at(thread - thread % LANES, thread % LANES, length)
    }

    /// The same warp, worked out from other sources. Addresses that the stores shared with the loads
    /// would take dozens of registers for the whole kernel.
    #[inline(always)]
    pub fn again(length: usize) -> Self {
        let lane: u32;
        // SAFETY: these only read the thread's coordinates.
        let thread = unsafe {
            asm!("mov.u32 {}, %laneid;", out(reg32) lane, options(nomem, nostack));
            nvptx::_thread_idx_x() as usize
        };
        Self::at(thread - lane as usize, lane as usize % LANES, length)
    }

    /// `leader` is the index in its block of the warp's first thread.
    #[inline(always)]
    fn at(leader: usize, lane: usize, length: usize) -> Self {
        let stage: usize;
        // SAFETY: these only read the block's coordinates and the address of the stage.
        let block_start = unsafe {
            asm!("mov.u64 {}, smallmatrix_stage;", out(reg64) stage, options(pure, nomem, nostack));
            nvptx::_block_idx_x() as usize * nvptx::_block_dim_x() as usize
        };
        let first = block_start + leader;
        let left = length.saturating_sub(first);
        Self { lane, first, rows: left.min(LANES), stage: stage + leader * MAX_WIDTH, left, is_looping: false }
    }

    /// The calling thread's warp, on its way from `first` to `end` in steps of 32 items.
    #[inline(always)]
    pub fn starting_at(first: usize, end: usize) -> Self {
        let left = end.saturating_sub(first);
        Self { first, rows: left.min(LANES), left, is_looping: true, ..Self::new(end) }
    }

    /// Brings a later warp's items, of `size` bytes each, into the second-level cache. A gather waits for its indices and
    /// then for the table, so that too few loads are in flight to keep memory busy. In a loop this measured slower.
    #[inline(always)]
    pub fn prefetch<I>(self, items: *const I, size: usize) {
        /// The lead for each multiprocessor: about a microsecond of traffic, and a small part of any GPU's cache.
        const LEAD: u32 = 12 << 10;
        const LINE: usize = 64;
        let processors: u32;
        // SAFETY: it only reads a constant of the device.
        unsafe { asm!("mov.u32 {}, %nsmid;", out(reg32) processors, options(pure, nomem, nostack)) };
        let ahead = (processors * LEAD) as usize + self.lane * LINE;
        if !self.is_looping && self.lane * LINE < LANES * size && ahead < self.left * size {
            let address = global_address(items) + self.first * size + ahead;
            // SAFETY: it is only a hint, and the address is in the buffer.
            unsafe { asm!("prefetch.global.L2 [{}];", in(reg64) address, options(nomem, nostack)) }
        }
    }

    /// Whether this thread is not past the end.
    #[inline(always)]
    pub fn has_item(self) -> bool {
        self.lane < self.rows
    }

    /// The index of this thread's item, or of the last one. The warp is not idle.
    #[inline(always)]
    pub fn item(self) -> usize {
        self.first + self.lane.min(self.rows - 1)
    }

    /// Whether all its threads are past the end.
    #[inline(always)]
    pub fn is_idle(self) -> bool {
        self.rows == 0
    }

    /// # Safety
    /// As for [`load_staged`], which also covers the `wait`; and the warp is not idle.
    #[inline(always)]
    pub unsafe fn request<I: Copy>(self, items: *const I) -> Request<I> {
        // SAFETY: the caller's promise.
        Request { warp: self, items, early: unsafe { self.slab(items, 0).fetch() } }
    }

    /// With `MAY_FAIL`, some threads may have ended, and their items stay as they are.
    ///
    /// # Safety
    /// As for [`store_staged`].
    #[inline(always)]
    pub unsafe fn store<const MAY_FAIL: bool, I: Copy>(self, items: *mut I, item: MaybeUninit<I>) {
        // SAFETY: the caller's promise.
        let is_alone = MAY_FAIL && unsafe { ballot(true) } != u32::MAX;
        // SAFETY: the pieces of a slab lie within the item and within this thread's row of the
        // stage; the rest is the caller's promise.
        for_each_slab::<I>(inlined!(|offset| unsafe {
            let slab = self.slab(items, offset);
            slab.for_each_piece(
                self.lane,
                inlined!(|at, shared, bytes| {
                    let mut unit = EMPTY;
                    copy_piece::<I>(item.as_ptr().cast::<u8>().add(at), unit.as_mut_ptr().cast(), bytes);
                    store_shared(shared, bytes, unit);
                }),
            );
            sync_warp();
            if is_alone {
                let (global, shared) = slab.addresses(self.lane * slab.width());
                (0..if self.has_item() { slab.width() } else { 0 }).for_each(|k| {
                    crate::arch::keep_rolled();
                    store_global(global + k, 1, load_shared(shared + k, 1));
                });
            } else if slab.is_regular() {
                slab.for_each_step(inlined!(|_, global, shared| store_global(global, 16, load_shared(shared, 16))));
            } else {
                slab.for_each_small_step(inlined!(|global, shared, bytes| store_global(
                    global,
                    bytes,
                    load_shared(shared, bytes)
                )));
            }
            sync_warp();
        }));
    }

    #[inline(always)]
    fn slab<I>(self, items: *const I, offset: usize) -> Slab<I> {
        Slab {
            warp: self,
            global: global_address(items) + self.first * size_of::<I>() + offset,
            offset,
            item: PhantomData,
        }
    }
}

impl<I: Copy> Request<I> {
    /// A thread past the end gets a copy of the last item, so that the warp stays together.
    #[inline(always)]
    pub fn wait(self) -> I {
        let mut item = MaybeUninit::<I>::uninit();
        // SAFETY: the promise made to `request` covers the global accesses, and the pieces of all
        // slabs are exactly the bytes of the item.
        unsafe {
            for_each_slab::<I>(inlined!(|offset| {
                let slab = self.warp.slab(self.items, offset);
                let units = if offset == 0 { self.early } else { slab.fetch() };
                if slab.is_regular() {
                    slab.for_each_step(inlined!(|step, _, shared| store_shared(shared, 16, units[step])));
                } else {
                    slab.for_each_small_step(inlined!(|global, shared, bytes| store_shared(
                        shared,
                        bytes,
                        load_global(global, bytes)
                    )));
                }
                sync_warp();
                slab.for_each_piece(
                    self.warp.lane.min(self.warp.rows - 1),
                    inlined!(|at, shared, bytes| {
                        copy_piece::<I>(
                            load_shared(shared, bytes).as_ptr().cast(),
                            item.as_mut_ptr().cast::<u8>().add(at),
                            bytes,
                        );
                    }),
                );
                sync_warp();
            }));
            item.assume_init()
        }
    }
}

/// Copies in steps of the item's alignment. LLVM cannot keep a field in registers if it was
/// written by part of a wider store.
///
/// # Safety
/// As for `copy_nonoverlapping`; and `bytes` is a power of two up to 16, or a multiple of the step.
#[inline(always)]
pub(super) unsafe fn copy_piece<I>(from: *const u8, to: *mut u8, bytes: usize) {
    let step = align_of::<I>().max(2).min(bytes).max(1);
    for k in 0..bytes / step {
        // SAFETY: the caller's promise.
        unsafe { from.add(k * step).copy_to_nonoverlapping(to.add(k * step), step) }
    }
}

#[inline(always)]
fn for_each_slab<I>(mut visit: impl FnMut(usize)) {
    if const { size_of::<I>() <= MAX_WIDTH } {
        return visit(0);
    }
    each!(slab < 8, {
        if slab * SLAB < size_of::<I>() {
            visit(slab * SLAB);
        }
    });
    (8 * SLAB..size_of::<I>()).step_by(SLAB).for_each(visit);
}

impl<I> Slab<I> {
    const IS_WHOLE: bool = size_of::<I>() <= MAX_WIDTH;
    /// The widest access that divides the item.
    const PIECE: usize = 1 << (size_of::<I>() | 16).trailing_zeros();

    #[inline(always)]
    fn width(&self) -> usize {
        if Self::IS_WHOLE { size_of::<I>() } else { (size_of::<I>() - self.offset).min(SLAB) }
    }

    /// Rows lie an odd number of pieces apart, so that threads read different banks.
    #[inline(always)]
    fn pitch(&self) -> usize {
        if (self.width() / Self::PIECE).is_multiple_of(2) { self.width() + Self::PIECE } else { self.width() }
    }

    /// Whether the slab can move in 16-byte units.
    #[inline(always)]
    fn is_regular(&self) -> bool {
        (Self::IS_WHOLE || Self::PIECE == 16) && self.warp.rows == LANES && self.global.is_multiple_of(16)
    }

    /// The global and the shared address of byte `at` of the table.
    #[inline(always)]
    fn addresses(&self, at: usize) -> (usize, usize) {
        let row = (at as u32 / self.width() as u32) as usize;
        (
            self.global + at + row * (size_of::<I>() - self.width()),
            self.warp.stage + at + row * (self.pitch() - self.width()),
        )
    }

    /// # Safety
    /// As for [`load_staged`].
    #[inline(always)]
    unsafe fn fetch(&self) -> [Unit; MAX_STEPS] {
        let mut units = [EMPTY; MAX_STEPS];
        if self.is_regular() {
            // SAFETY: the steps of a regular slab are aligned, and lie within the warp's items.
            self.for_each_step(inlined!(|step, global, _| units[step] = unsafe { load_global(global, 16) }));
        }
        units
    }

    /// This thread's share of a regular slab: each step, and its global and shared address.
    #[inline(always)]
    fn for_each_step(&self, mut visit: impl FnMut(usize, usize, usize)) {
        each!(high < 3, low < 3, {
            let step = 3 * high + low;
            let at = 16 * (step * LANES + self.warp.lane);
            if 16 * step < self.width() && at < LANES * self.width() {
                let (global, shared) = self.addresses(at);
                visit(step, global, shared);
            }
        });
    }

    /// This thread's share of any slab, in units of the item's alignment.
    #[inline(always)]
    fn for_each_small_step(&self, mut visit: impl FnMut(usize, usize, usize)) {
        let bytes = align_of::<I>().min(16);
        let mut at = self.warp.lane * bytes;
        while at < self.warp.rows * self.width() {
            let (global, shared) = self.addresses(at);
            visit(global, shared, bytes);
            at += LANES * bytes;
        }
    }

    /// The pieces of one row: the offset in the item, the shared address and the size.
    #[inline(always)]
    fn for_each_piece(&self, row: usize, mut visit: impl FnMut(usize, usize, usize)) {
        let start = self.warp.stage + row * self.pitch();
        each!(high < 3, low < 3, {
            for piece in 0..16 / Self::PIECE {
                let at = 16 * (3 * high + low) + piece * Self::PIECE;
                if at < self.width() {
                    visit(self.offset + at, start + at, Self::PIECE);
                }
            }
        });
    }
}

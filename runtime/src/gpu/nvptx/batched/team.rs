//! A team's place in its warp, and its tiles in shared memory.

use crate::arch::nvptx::memory::{
    EMPTY, global_address, load_global, load_shared, store_global, store_shared, sync_warp,
};
use crate::gpu::WARP_THREADS;
use crate::number::parts::larger;
use crate::{Element, Real};
use core::arch::{asm, nvptx};
use core::marker::PhantomData;
use core::mem::transmute_copy;

/// The widest access, in bytes.
pub const UNIT: usize = 16;

/// The buffers of a launch. An operation ignores those that it has no use for.
#[derive(Debug)]
#[repr(C)]
pub struct Batch<T> {
    pub(super) a: *const T,
    pub(super) b: *const T,
    pub(super) results: *mut T,
    pub(super) valid: *mut bool,
    pub(super) length: usize,
}

#[derive(Clone, Copy)]
pub struct Team<const TEAM: usize> {
    /// This thread's index in the warp, and in its team.
    pub lane: usize,
    pub member: usize,
    /// The warp's items. A team past their end computes on whatever its tiles hold, and nothing stores that.
    first: usize,
    pub count: usize,
    /// Where the warp's shared memory starts, and how many bytes of it each team has.
    start: usize,
    stride: usize,
}

/// The calling thread's team, with that many bytes for its tiles.
macro_rules! team {
    ($length:expr, $bytes:expr) => {{
        let start: usize;
        core::arch::asm!(
            "{{ .shared .align 16 .b8 tiles[{}]; mov.u64 {}, tiles; }}",
            const crate::gpu::WARP_THREADS / TEAM * super::team::odd_units($bytes),
            out(reg64) start,
            options(nostack),
        );
        super::team::Team::<TEAM>::new($length, start, super::team::odd_units($bytes))
    }};
}

/// Rounds up to an odd number of units, so that neighbours lie in different banks.
pub const fn odd_units(bytes: usize) -> usize {
    (bytes.div_ceil(UNIT) | 1) * UNIT
}

impl<const TEAM: usize> Team<TEAM> {
    #[inline(always)]
    pub unsafe fn new(length: usize, start: usize, stride: usize) -> Self {
        // SAFETY: these only read the thread's coordinates.
        let (block, lane) = unsafe { (nvptx::_block_idx_x() as usize, nvptx::_thread_idx_x() as usize % WARP_THREADS) };
        let first = block * (WARP_THREADS / TEAM);
        Self { lane, member: lane % TEAM, first, count: (length - first).min(WARP_THREADS / TEAM), start, stride }
    }

    /// The row that this thread holds in a slot. It may be past the matrix.
    #[inline(always)]
    pub fn row(self, slot: usize) -> usize {
        slot * TEAM + self.member
    }

    /// This team's tile that starts `offset` bytes in.
    #[inline(always)]
    pub fn tile<T, const C: usize>(self, offset: usize) -> Tile<T, C> {
        self.tile_of(self.lane / TEAM, offset)
    }

    #[inline(always)]
    pub fn tile_of<T, const C: usize>(self, item: usize, offset: usize) -> Tile<T, C> {
        Tile { address: self.start + item * self.stride + offset, number: PhantomData }
    }

    /// The value in another thread of the team.
    #[inline(always)]
    pub unsafe fn value_of_member<V: Copy>(self, value: V, member: usize) -> V {
        let shuffle = |mut word: u32| {
            // SAFETY: the whole warp is here.
            unsafe {
                asm!(
                    "shfl.sync.idx.b32 {0}, {0}, {1}, {2}, -1;",
                    inout(reg32) word, in(reg32) member as u32, const (WARP_THREADS - TEAM) << 8 | 31, options(nostack),
                );
            }
            word
        };
        // SAFETY: the value is a number of 4 or 8 bytes.
        unsafe {
            if size_of::<V>() == 4 {
                transmute_copy(&shuffle(transmute_copy(&value)))
            } else {
                let bits: u64 = transmute_copy(&value);
                transmute_copy(&(u64::from(shuffle(bits as u32)) | u64::from(shuffle((bits >> 32) as u32)) << 32))
            }
        }
    }

    /// Combines the values of all its threads, and gives each the result.
    #[inline(always)]
    pub unsafe fn reduce<V: Copy>(self, mut value: V, combine: impl Fn(V, V) -> V) -> V {
        each_of!(level, TEAM.ilog2() as usize, {
            // SAFETY: the whole warp is here.
            value = combine(value, unsafe { self.value_of_member(value, self.member ^ (1 << level)) });
        });
        value
    }

    /// The largest of its threads' values.
    #[inline(always)]
    pub unsafe fn largest(self, value: i32) -> i32 {
        // SAFETY: the whole warp is here.
        unsafe {
            if TEAM < 16 || !cfg!(target_feature = "sm_80") {
                return self.reduce(value, inlined!(|a, b| a.max(b)));
            }
            let mut largest = value;
            each_of!(team, WARP_THREADS / TEAM, {
                let is_ours = self.lane / TEAM == team;
                let mut word = if is_ours { value } else { i32::MIN };
                asm!("redux.sync.max.s32 {0}, {0}, -1;", inout(reg32) word, options(nostack));
                largest = if is_ours { word } else { largest };
            });
            largest
        }
    }

    /// Like [`largest`](Self::largest), for numbers of which none is NaN and one is not negative.
    #[inline(always)]
    pub unsafe fn peak<T: Real>(self, value: T) -> T {
        // SAFETY: the whole warp is here; and 4 bytes are an `f32`, whose order is then that of its bits.
        unsafe {
            if size_of::<T>() == 4 {
                transmute_copy(&self.largest(transmute_copy(&value)))
            } else {
                self.reduce(value, inlined!(|a, b| larger(a, b)))
            }
        }
    }

    /// Starts to copy the warp's `R`x`C` items into the tiles at `offset`. [`wait`](Self::wait) ends it.
    #[inline(always)]
    pub unsafe fn request<T, const R: usize, const C: usize>(self, items: *const T, offset: usize) {
        // SAFETY: each piece is aligned, and lies within an item and within a tile.
        self.for_each_piece::<T, R, C>(items, offset, inlined!(|global, shared, bytes| unsafe {
            macro_rules! copy {
                ($cache:literal, $bytes:literal) => {
                    asm!(concat!("cp.async.", $cache, ".shared.global [{}], [{}], ", $bytes, ";"), in(reg64) shared, in(reg64) global, options(nostack))
                };
            }
            match (cfg!(target_feature = "sm_80"), bytes) {
                (true, 16) => copy!("cg", 16),
                (true, 8) => copy!("ca", 8),
                (true, 4) => copy!("ca", 4),
                _ => store_shared(shared, bytes, load_global(global, bytes)),
            }
        }));
    }

    /// Starts to bring the warp's items into the cache.
    #[inline(always)]
    pub fn prefetch<I>(self, items: *const I) {
        const LINE: usize = 128;
        let start = global_address(items) + self.first * size_of::<I>();
        each_of!(round, (WARP_THREADS / TEAM * size_of::<I>()).div_ceil(WARP_THREADS * LINE), {
            let offset = (round * WARP_THREADS + self.lane) * LINE;
            if offset < self.count * size_of::<I>() {
                // SAFETY: it is only a hint, and the address is in the buffer.
                unsafe { asm!("prefetch.global.L2 [{}];", in(reg64) start + offset, options(nomem, nostack)) }
            }
        });
    }

    #[inline(always)]
    pub unsafe fn wait(self) {
        // SAFETY: the whole warp is here.
        unsafe {
            if cfg!(target_feature = "sm_80") {
                asm!("cp.async.wait_all;", options(nostack));
            }
            sync_warp();
        }
    }

    /// Copies the tiles at `offset` out.
    #[inline(always)]
    pub unsafe fn store<T, const R: usize, const C: usize>(self, items: *mut T, offset: usize) {
        // SAFETY: as for `request`.
        unsafe {
            sync_warp();
            let copy = inlined!(|global, shared, bytes| store_global(global, bytes, load_shared(shared, bytes)));
            self.for_each_piece::<T, R, C>(items, offset, copy);
        }
    }

    /// Like [`store`](Self::store). An item is valid if all its threads say so, and is otherwise stored as NaN.
    #[inline(always)]
    pub unsafe fn store_checked<T: Real, const R: usize, const C: usize>(
        self,
        batch: &Batch<T>,
        offset: usize,
        is_valid: bool,
    ) {
        // SAFETY: the entries are in the tile, and the flag is that of an item.
        unsafe {
            let is_valid = self.reduce(u32::from(is_valid), inlined!(|a, b| a & b)) == 1;
            sync_warp();
            if !is_valid {
                for k in (self.member..R * C).step_by(TEAM) {
                    crate::arch::keep_rolled();
                    self.tile::<T, C>(offset).set(k / C, k % C, T::from_f64(f64::NAN));
                }
            }
            if self.member == 0 && self.lane / TEAM < self.count {
                batch.valid.add(self.first + self.lane / TEAM).write(is_valid);
            }
            self.store::<T, R, C>(batch.results, offset);
        }
    }

    /// This thread's share of the warp's items: the global and the shared address of each piece, and its size.
    #[inline(always)]
    fn for_each_piece<T, const R: usize, const C: usize>(
        self,
        items: *const T,
        offset: usize,
        visit: impl Fn(usize, usize, usize),
    ) {
        let (width, pitch) = (C * size_of::<T>(), Tile::<T, C>::PITCH);
        let global = global_address(items) + self.first * R * width;
        let in_pieces = inlined!(|bytes: usize| {
            let mut piece = self.lane as u32;
            while piece < (self.count * R * (width / bytes)) as u32 {
                let (at, row, item) =
                    (piece * bytes as u32, piece / (width / bytes) as u32, piece / (R * width / bytes) as u32);
                let gaps = row * (pitch - width) as u32 + item * (self.stride - R * pitch) as u32;
                visit(global + at as usize, self.start + offset + (at + gaps) as usize, bytes);
                piece += WARP_THREADS as u32;
            }
        });
        if width.is_multiple_of(UNIT) && global.is_multiple_of(UNIT) {
            in_pieces(UNIT)
        } else {
            in_pieces(size_of::<T>())
        }
    }
}

/// Hides that two addresses are equal. LLVM would keep each sum with an offset in a register, where the assembler can put
/// the offset in the instruction.
#[inline(always)]
fn opaque(mut address: usize) -> usize {
    // SAFETY: it does nothing.
    unsafe { asm!("// {}", inout(reg64) address, options(nomem, nostack)) };
    address
}

/// Rows of `C` numbers in shared memory. The caller of each method keeps within the team's bytes, and orders its
/// threads' accesses with `sync_warp`.
#[derive(Clone, Copy)]
pub struct Tile<T, const C: usize> {
    address: usize,
    number: PhantomData<T>,
}

impl<T, const C: usize> Tile<T, C> {
    pub const PITCH: usize = odd_units(C * size_of::<T>());
    /// The numbers in a unit, and the units in a row.
    pub const SPAN: usize = UNIT / size_of::<T>();
    pub const UNITS: usize = C.div_ceil(Self::SPAN);

    #[inline(always)]
    pub fn address(&self, i: usize, j: usize) -> usize {
        opaque(self.address) + i * Self::PITCH + j * size_of::<T>()
    }
}

impl<T: Element, const C: usize> Tile<T, C> {
    #[inline(always)]
    pub unsafe fn get(self, i: usize, j: usize) -> T {
        // SAFETY: the caller's promise; and any bits are a float.
        unsafe { transmute_copy(&load_shared(self.address(i, j), size_of::<T>())) }
    }

    #[inline(always)]
    pub unsafe fn set(self, i: usize, j: usize, value: T) {
        let mut unit = EMPTY;
        // SAFETY: the caller's promise; and a unit has room for a float.
        unsafe {
            unit.as_mut_ptr().cast::<T>().write_unaligned(value);
            store_shared(self.address(i, j), size_of::<T>(), unit);
        }
    }

    /// Calls `visit` with the place in the unit, and the number there.
    #[inline(always)]
    pub unsafe fn read_unit(self, i: usize, unit: usize, mut visit: impl FnMut(usize, T)) {
        // SAFETY: as for `get`.
        unsafe {
            let words = load_shared(self.address(i, unit * Self::SPAN), UNIT);
            each_of!(k, Self::SPAN, { visit(k, words.as_ptr().cast::<T>().add(k).read_unaligned()) });
        }
    }

    #[inline(always)]
    pub unsafe fn write_unit(self, i: usize, unit: usize, entry: impl Fn(usize) -> T) {
        let mut words = EMPTY;
        // SAFETY: as for `set`.
        unsafe {
            each_of!(k, Self::SPAN, { words.as_mut_ptr().cast::<T>().add(k).write_unaligned(entry(k)) });
            store_shared(self.address(i, unit * Self::SPAN), UNIT, words);
        }
    }

    /// Calls `visit` with each column from `start` to `end` of a row, and its number.
    #[inline(always)]
    pub unsafe fn read(self, i: usize, [start, end]: [usize; 2], mut visit: impl FnMut(usize, T)) {
        each_of!(unit, Self::UNITS, {
            let left = unit * Self::SPAN;
            if start < left + Self::SPAN && left < end && start < end {
                let within = inlined!(|k: usize, number: T| if start <= left + k && left + k < end {
                    visit(left + k, number)
                });
                // SAFETY: the caller's promise.
                unsafe { self.read_unit(i, unit, within) }
            }
        });
    }

    /// Writes the units of a row from that of column `start` on.
    #[inline(always)]
    pub unsafe fn write(self, i: usize, start: usize, row: &[T; C]) {
        each_of!(unit, Self::UNITS, {
            if start < (unit + 1) * Self::SPAN {
                // SAFETY: the caller's promise.
                unsafe { self.write_unit(i, unit, inlined!(|k| row[(unit * Self::SPAN + k).min(C - 1)])) }
            }
        });
    }

    /// The rows that this thread holds of a matrix with `R`. A slot past the end gets the last row again.
    #[inline(always)]
    pub unsafe fn rows<const R: usize, const TEAM: usize, const SLOTS: usize>(
        self,
        team: Team<TEAM>,
    ) -> [[T; C]; SLOTS] {
        let mut rows = [[Element::ZERO; C]; SLOTS];
        each!(slot < SLOTS, {
            // SAFETY: the caller's promise.
            unsafe { self.read(team.row(slot).min(R - 1), [0, C], inlined!(|j, number| rows[slot][j] = number)) }
        });
        rows
    }
}

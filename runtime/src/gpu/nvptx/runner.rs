//! Gathers, scatters and sums. They add in the order that `batch` defines.

#![allow(missing_docs, clippy::missing_safety_doc, reason = "only expansions use it, under the launch's promises")]

use super::staging::{Request, Warp, copy_piece, thread_index};
use crate::arch::nvptx::memory::{global_address, load_global};
use crate::item::order::{CHUNK, COLUMNS};
use crate::item::words::{each_number, each_word, lifted, with_words, zero};
use crate::item::{Item, Wide};
use crate::{Element, Real};
use core::arch::asm;
use core::mem::{MaybeUninit, transmute_copy};
use core::ops::Range;

/// One argument of each item: `items` itself, or with `indices` the entries of that table which they name.
#[derive(Debug)]
#[repr(C)]
pub struct Origin<I> {
    items: *const I,
    indices: *const u32,
    /// How many indices an item has: one for a whole entry, or one for each of its corners.
    count: usize,
}

/// How many of an item's indices are loaded before any argument is waited for.
const EARLY: usize = 8;
/// Up to this size in a sum, and half of it elsewhere, staging takes more instructions than it saves.
const MAX_DIRECT: usize = 32;

#[derive(Debug)]
pub struct Pending<I>(Stage<I>);

#[derive(Debug)]
enum Stage<I> {
    Staged(Request<I>),
    Direct(usize),
    Gathered { table: usize, indices: *const u32, early: [u32; EARLY], is_whole: bool },
}

const fn corners<I: Item>(is_whole: bool) -> usize {
    if is_whole || I::CORNERS == 0 { 1 } else { I::CORNERS }
}

const fn piece(size: usize) -> usize {
    1 << (size | 16).trailing_zeros()
}

impl<I: Item> Origin<I> {
    /// The buffers have the warp's items, every index is in range, and a table and its indices each start an allocation.
    /// That promise also covers the `wait`.
    #[inline(always)]
    pub unsafe fn request(&self, warp: Warp) -> Pending<I> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.indices.is_null() {
                warp.prefetch(self.items, size_of::<I>());
                if size_of::<I>() <= if warp.is_looping { MAX_DIRECT } else { MAX_DIRECT / 2 } {
                    return Pending(Stage::Direct(global_address(self.items) + warp.item() * size_of::<I>()));
                }
                return Pending(Stage::Staged(warp.request(self.items)));
            }
            let is_whole = I::CORNERS == 1 || self.count == 1;
            let (count, table) = (corners::<I>(is_whole), global_address(self.items));
            let indices = self.indices.add(warp.item() * count);
            warp.prefetch(self.indices, count * size_of::<u32>());
            let early = if count == 4 {
                let unit = load_global(global_address(indices), 16);
                build!(k < EARLY, if k < 4 { unit[k].assume_init() } else { 0 })
            } else {
                build!(k < EARLY, if k < count { indices.add(k).read() } else { 0 })
            };
            Pending(Stage::Gathered { table, indices, early, is_whole })
        }
    }
}

impl<I: Item> Pending<I> {
    #[inline(always)]
    pub fn wait(self) -> I {
        match self.0 {
            Stage::Staged(request) => request.wait(),
            // SAFETY: `request` never makes one. The loop below would put so large an item in a stack frame.
            Stage::Direct(_) if const { size_of::<I>() > MAX_DIRECT } => unsafe { core::hint::unreachable_unchecked() },
            // SAFETY: the promise made to `request`; and the pieces are exactly the bytes of the item.
            Stage::Direct(address) => unsafe {
                let (mut item, bytes) = (MaybeUninit::<I>::uninit(), piece(align_of::<I>()));
                each_of!(k, size_of::<I>() / piece(align_of::<I>()), {
                    let unit = load_global(address + k * bytes, bytes);
                    copy_piece::<I>(unit.as_ptr().cast(), item.as_mut_ptr().cast::<u8>().add(k * bytes), bytes);
                });
                item.assume_init()
            },
            // SAFETY: the promise made to `request`.
            Stage::Gathered { table, indices, early, is_whole } => unsafe {
                let index = |corner: usize| if corner < EARLY { early[corner] } else { indices.add(corner).read() };
                if is_whole { gather::<I, true>(table, index) } else { gather::<I, false>(table, index) }
            },
        }
    }
}

#[inline(always)]
unsafe fn gather<I: Item, const IS_WHOLE: bool>(table: usize, index: impl Fn(usize) -> u32) -> I {
    let (size, mut item) = (size_of::<I>() / corners::<I>(IS_WHOLE), MaybeUninit::<I>::uninit());
    // SAFETY: the caller's promise; and the pieces of all corners are exactly the bytes of the item.
    unsafe {
        each_of!(corner, corners::<I>(IS_WHOLE), {
            let (entry, to) =
                (table + index(corner) as usize * size, item.as_mut_ptr().cast::<u8>().add(corner * size));
            each_of!(k, size_of::<I>() / corners::<I>(IS_WHOLE) / piece(size_of::<I>() / corners::<I>(IS_WHOLE)), {
                let (at, bytes) = (k * piece(size), piece(size));
                copy_piece::<I>(load_global(entry + at, bytes).as_ptr().cast(), to.add(at), bytes);
            });
        });
        item.assume_init()
    }
}

/// The value in the thread that is `distance` lanes further on. All threads of the warp call it.
#[inline(always)]
unsafe fn from_lane<W: Real>(value: W, distance: u32) -> W {
    let shuffle = |mut word: u32| {
        // SAFETY: the caller's promise.
        unsafe {
            asm!("shfl.sync.down.b32 {0}, {0}, {1}, 31, -1;", inout(reg32) word, in(reg32) distance, options(nostack))
        };
        word
    };
    // SAFETY: sums on a GPU run in `f32` or `f64`.
    unsafe {
        if size_of::<W>() == 4 {
            transmute_copy(&shuffle(transmute_copy(&value)))
        } else {
            let bits: u64 = transmute_copy(&value);
            transmute_copy(&(u64::from(shuffle(bits as u32)) | u64::from(shuffle((bits >> 32) as u32)) << 32))
        }
    }
}

/// Adds the 32 columns of a chunk, and has the first thread write the sum.
#[inline(always)]
unsafe fn write_chunk<W: Real>(mut sum: W, to: *mut W) {
    // SAFETY: the caller's promise.
    unsafe {
        each!(level < 5, { sum = sum + from_lane(sum, 16 >> level) });
        if thread_index().is_multiple_of(COLUMNS) {
            to.write(sum);
        }
    }
}

/// Each warp sums one chunk of the kernel's results. `partials` gets a row for each number, with an entry for each chunk.
#[inline(always)]
pub unsafe fn sum_results<I: Item>(length: usize, partials: *mut Wide<I>, mut kernel: impl FnMut(Warp) -> I) {
    let (chunk, chunks) = (thread_index() / COLUMNS, length.div_ceil(CHUNK));
    if chunk >= chunks || !I::HAS_LANES || I::HAS_SKIPPED {
        return;
    }
    with_words::<I, Wide<I>, _>(inlined!(|sums| {
        each_word::<I, _>(lifted(zero::<I>(), inlined!(|_, _| -Wide::<I>::ZERO)), inlined!(|k, word| sums[k] = word));
        let end = length.min((chunk + 1) * CHUNK);
        for first in (chunk * CHUNK..end).step_by(COLUMNS) {
            crate::arch::keep_rolled();
            let warp = Warp::starting_at(first, end);
            let result = kernel(warp);
            if warp.has_item() {
                each_number(result, inlined!(|k, number| sums[k] += number.widen()));
            }
        }
        // SAFETY: the whole warp is here, and the launch gives that many partial sums.
        each_of!(k, I::WORDS, { unsafe { write_chunk(sums[k], partials.add(k * chunks + chunk)) } });
    }));
}

/// Some consecutive numbers of each of `length` results, which lie `stride` numbers apart.
#[derive(Debug)]
#[repr(C)]
pub struct Part<T> {
    first: *const T,
    stride: usize,
    words: usize,
    length: usize,
}

/// Lists to add up: the entry that each is for, where each list starts and ends, and what the lists hold.
#[derive(Debug)]
#[repr(C)]
pub struct Lists {
    entries: *const u32,
    bounds: *const [u32; 2],
    slots: *const u32,
    count: usize,
}

impl Lists {
    /// This thread's list and number, if it has any.
    #[inline(always)]
    unsafe fn own(&self, words: usize) -> Option<(usize, usize, Range<usize>)> {
        let (list, word) = (thread_index() / words, thread_index() % words);
        // SAFETY: the caller's promise.
        let [start, end] = (list < self.count).then(|| unsafe { self.bounds.add(list).read() })?;
        Some((list, word, start as usize..end as usize))
    }

    /// Without entries, a list's sum is a partial one. Otherwise it goes into the table, and `sum` is given what is there.
    #[inline(always)]
    unsafe fn write<T: Real>(
        &self,
        to: *mut T,
        list: usize,
        [word, words]: [usize; 2],
        sum: impl FnOnce(T::Wide) -> T::Wide,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            let is_partial = self.entries.is_null();
            let number = if is_partial { list } else { self.entries.add(list).read() as usize } * words + word;
            let total = sum(if is_partial { -<T::Wide>::ZERO } else { to.add(number).read().widen() });
            if is_partial {
                to.cast::<T::Wide>().add(number).write(total)
            } else {
                to.add(number).write(T::narrow(total))
            }
        }
    }

    /// Five levels of the tree: each list is up to 32 neighbouring partial sums.
    #[inline(always)]
    pub unsafe fn join<T: Real>(self, from: *const T::Wide, words: usize, to: *mut T) {
        // SAFETY: the caller's promise.
        unsafe {
            let Some((list, word, own)) = self.own(words) else { return };
            let total = in_pairs(inlined!(|k| {
                if k < own.len() { from.add((own.start + k) * words + word).read() } else { -<T::Wide>::ZERO }
            }));
            self.write(to, list, [word, words], inlined!(|old| old + total));
        }
    }
}

/// The binary tree over 32 numbers.
#[inline(always)]
fn in_pairs<W: Real>(part: impl Fn(usize) -> W) -> W {
    let four = |[a, b, c, d]: [W; 4]| (a + b) + (c + d);
    let halves = build!(half < 2, four(build!(i < 4, four(build!(j < 4, part(16 * half + 4 * i + j))))));
    halves[0] + halves[1]
}

impl<T: Real> Part<T> {
    /// Like [`sum_results`], with a warp for each number of each chunk.
    #[inline(always)]
    pub unsafe fn sum(self, partials: *mut T::Wide) {
        let (warp, chunks) = (thread_index() / COLUMNS, self.length.div_ceil(CHUNK));
        let (chunk, word) = (warp / self.words, warp % self.words);
        if chunk < chunks {
            let own = (chunk * CHUNK + thread_index() % COLUMNS..self.length.min((chunk + 1) * CHUNK)).step_by(COLUMNS);
            // SAFETY: the caller's promise.
            unsafe {
                let sum = own
                    .fold(-<T::Wide>::ZERO, |sum, item| sum + self.first.add(item * self.stride + word).read().widen());
                write_chunk(sum, partials.add(word * chunks + chunk));
            }
        }
    }

    /// A thread for each number of each list adds up its own. Without lists, it copies.
    #[inline(always)]
    pub unsafe fn spread(self, to: *mut T, corners: usize, lists: Lists) {
        /// Loads in flight. The additions must wait for one another, but the loads need not.
        const BATCH: usize = 8;
        let (words, gap) = (self.words / corners, self.stride - self.words);
        // SAFETY: the caller's promise.
        unsafe {
            if lists.bounds.is_null() {
                let (number, item) = (thread_index(), thread_index() / words);
                if item < self.length {
                    to.add(number).write(self.first.add(number + item * gap).read());
                }
                return;
            }
            let Some((list, word, Range { start: mut next, end })) = lists.own(words) else { return };
            let part = |position: usize| {
                let slot = lists.slots.add(position).read();
                let skipped = if gap == 0 { 0 } else { (slot / corners as u32) as usize * gap };
                self.first.add(slot as usize * words + skipped + word).read().widen()
            };
            lists.write(
                to,
                list,
                [word, words],
                inlined!(|mut total| {
                    while next < end {
                        let parts = build!(k < BATCH, part((next + k).min(end - 1)));
                        each!(k < BATCH, { total = if next + k < end { total + parts[k] } else { total } });
                        next += BATCH;
                    }
                    total
                }),
            );
        }
    }
}

/// Ten levels of the tree: each thread adds 32 neighbours of a row in pairs, and each warp its threads' sums.
#[inline(always)]
pub unsafe fn join_partials<W: Real>(from: *const W, rows: usize, count: usize, to: *mut W) {
    let (warp, lane, groups) = (thread_index() / COLUMNS, thread_index() % COLUMNS, count.div_ceil(COLUMNS * COLUMNS));
    let (row, first) = (warp / groups, (warp % groups * COLUMNS + lane) * COLUMNS);
    if row < rows {
        // SAFETY: the caller's promise.
        unsafe {
            let mut sum = in_pairs(inlined!(|k| if first + k < count {
                from.add(row * count + first + k).read()
            } else {
                -W::ZERO
            }));
            each!(level < 5, { sum = sum + from_lane(sum, 1 << level) });
            if lane == 0 {
                to.add(warp).write(sum);
            }
        }
    }
}

/// The entry points of `#[kernel(run)]`. Each is safe under the promises that `smallmatrix-cuda` keeps: blocks of
/// `BLOCK_THREADS`, and buffers of the stated lengths.
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(abi_ptx)]
#[allow_internal_unsafe]
macro_rules! __gpu_runner {
    ($symbol:literal, $kernel:ident<$element:ident = $number:ty>($($role:ident $name:ident: $type:ty),*) -> $output:ty) => {
        #[allow(improper_ctypes_definitions)]
        const _: () = {
            use $crate::__private::{MaybeUninit, usize};
            type $element = $number;
            ::core::assert!(
                $crate::device::fits_parameters(&[$($crate::__private::Layout::new::<$crate::__gpu_runner!(@type $role $type)>()),*]),
                ::core::concat!("the uniforms of `", ::core::stringify!($kernel), "` are past a GPU's limit of about 4 KiB")
            );
            type __Wide = <$number as $crate::Element>::Wide;

            #[unsafe(export_name = ::core::concat!($symbol, "_gather"))]
            unsafe extern "ptx-kernel" fn __gather($($name: $crate::__gpu_runner!(@type $role $type),)* results: *mut $output, length: usize) {
                let warp = $crate::device::Warp::new(length);
                if !warp.is_idle() {
                    let result = MaybeUninit::new($crate::__gpu_runner!(@call warp $kernel $number, $($role $name)*));
                    // SAFETY: the launch's promises.
                    unsafe { $crate::device::Warp::again(length).store(results, result) }
                }
            }

            #[unsafe(export_name = ::core::concat!($symbol, "_sum"))]
            unsafe extern "ptx-kernel" fn __sum($($name: $crate::__gpu_runner!(@type $role $type),)* partials: *mut __Wide, length: usize) {
                // SAFETY: the launch's promises.
                unsafe {
                    $crate::device::sum_results::<$output>(length, partials, #[inline(always)] |warp| $crate::__gpu_runner!(@call warp $kernel $number, $($role $name)*))
                }
            }

            #[unsafe(export_name = ::core::concat!($symbol, "_sum_part"))]
            unsafe extern "ptx-kernel" fn __sum_part(part: $crate::device::Part<$number>, partials: *mut __Wide) {
                // SAFETY: the launch's promises.
                unsafe { part.sum(partials) }
            }

            #[unsafe(export_name = ::core::concat!($symbol, "_join"))]
            unsafe extern "ptx-kernel" fn __join(from: *const __Wide, rows: usize, count: usize, to: *mut __Wide) {
                // SAFETY: the launch's promises.
                unsafe { $crate::device::join_partials(from, rows, count, to) }
            }

            #[unsafe(export_name = ::core::concat!($symbol, "_spread"))]
            unsafe extern "ptx-kernel" fn __spread(part: $crate::device::Part<$number>, to: *mut $number, corners: usize, lists: $crate::device::Lists) {
                // SAFETY: the launch's promises.
                unsafe { part.spread(to, corners, lists) }
            }

            #[unsafe(export_name = ::core::concat!($symbol, "_strands"))]
            unsafe extern "ptx-kernel" fn __strands(from: *const __Wide, words: usize, to: *mut $number, lists: $crate::device::Lists) {
                // SAFETY: the launch's promises.
                unsafe { lists.join(from, words, to) }
            }
        };
    };
    (@call $warp:ident $kernel:ident $number:ty, $($role:ident $name:ident)*) => {{
        $(let $name = $crate::__gpu_runner!(@request $role $warp $name);)*
        $(let $name = $crate::__gpu_entry!(@wait $role $name);)*
        $kernel::<$number>($($name),*)
    }};
    (@type each $type:ty) => { $crate::device::Origin<$type> };
    (@type $role:ident $type:ty) => { $type };
    // SAFETY: the launch's promises.
    (@request each $warp:ident $name:ident) => { unsafe { $name.request($warp) } };
    (@request $role:ident $warp:ident $name:ident) => { $name };
}

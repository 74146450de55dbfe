//! Where the arguments of a kernel's general entry point come from.

#![allow(missing_docs, clippy::missing_safety_doc, reason = "only expansions use it, under the launch's promises")]

use super::staging::{Request, Warp, copy_piece};
use crate::arch::nvptx::memory::{global_address, load_global};
use crate::item::Item;
use core::mem::MaybeUninit;

/// One argument of each item: `items` itself, or with `indices` the entries of that table which they name.
/// Without `items`, it is the item's position.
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
    Counted(u32),
    Gathered { table: usize, indices: *const u32, early: [u32; EARLY], is_whole: bool },
}

const fn corners<I: Item>(is_whole: bool) -> usize {
    if is_whole || I::CORNERS == 0 { 1 } else { I::CORNERS }
}

const fn piece(size: usize) -> usize {
    1 << (size | 16).trailing_zeros()
}

impl<I: Item> Origin<I> {
    #[inline(always)]
    pub fn is_at(&self, results: *const I) -> bool {
        core::ptr::eq(self.items, results)
    }

    /// It has that item, and no indices.
    #[inline(always)]
    pub unsafe fn at(&self, item: usize) -> I {
        if const { I::INTEGERS == 1 && size_of::<I>() == 4 } && self.items.is_null() {
            return Pending(Stage::Counted(item as u32)).wait();
        }
        // SAFETY: the caller's promise.
        unsafe { load(global_address(self.items) + item * size_of::<I>()) }
    }

    /// The buffers have the warp's items, every index is in range, and a table and its indices each start an allocation.
    /// That promise also covers the `wait`.
    #[inline(always)]
    pub unsafe fn request(&self, warp: Warp) -> Pending<I> {
        // SAFETY: the caller's promise.
        unsafe {
            if const { I::INTEGERS == 1 && size_of::<I>() == 4 } && self.items.is_null() {
                return Pending(Stage::Counted(warp.item() as u32));
            } else if self.indices.is_null() {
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
            // SAFETY: only a `u32` is counted.
            Stage::Counted(position) => unsafe {
                if const { size_of::<I>() == 4 } {
                    core::mem::transmute_copy(&position)
                } else {
                    core::hint::unreachable_unchecked()
                }
            },
            // SAFETY: `request` never makes one. The loop below would put so large an item in a stack frame.
            Stage::Direct(_) if const { size_of::<I>() > MAX_DIRECT } => unsafe { core::hint::unreachable_unchecked() },
            // SAFETY: the promise made to `request`.
            Stage::Direct(address) => unsafe { load(address) },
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
            each_of_many!(
                k,
                size_of::<I>() / corners::<I>(IS_WHOLE) / piece(size_of::<I>() / corners::<I>(IS_WHOLE)),
                {
                    let (at, bytes) = (k * piece(size), piece(size));
                    copy_piece::<I>(load_global(entry + at, bytes).as_ptr().cast(), to.add(at), bytes);
                }
            );
        });
        item.assume_init()
    }
}

/// A uniform: at `address`, or if that is null among the parameters. `N` is zero for one that is too large for those.
#[derive(Debug)]
#[repr(C)]
pub struct Shared<V, const N: usize> {
    value: [MaybeUninit<V>; N],
    address: *const V,
}

impl<V: Copy, const N: usize> Shared<V, N> {
    /// One of the two has the value.
    #[inline(always)]
    pub unsafe fn get(self) -> V {
        // SAFETY: the caller's promise.
        unsafe {
            match self.value.first() {
                None => self.address.read(),
                Some(value) if self.address.is_null() => value.assume_init(),
                // A plain read would be merged with the other, and that would put the parameter in a stack frame.
                Some(_) => load(global_address(self.address)),
            }
        }
    }
}

/// `address` has a `V`, in global memory.
#[inline(always)]
pub unsafe fn load<V>(address: usize) -> V {
    let (mut value, bytes) = (MaybeUninit::<V>::uninit(), piece(align_of::<V>()));
    // SAFETY: the caller's promise; and the pieces are exactly the bytes of the value.
    unsafe {
        each_of_many!(k, size_of::<V>() / piece(align_of::<V>()), {
            let unit = load_global(address + k * bytes, bytes);
            copy_piece::<V>(unit.as_ptr().cast(), value.as_mut_ptr().cast::<u8>().add(k * bytes), bytes);
        });
        value.assume_init()
    }
}

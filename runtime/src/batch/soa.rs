//! The structure-of-arrays container.

use super::cpu::Order;
use super::memory::{Container, ContainerMut, Host, Place};
use crate::Element;
use crate::arch::Lanes;
use crate::item::words::{InLanes, Registers, assemble, disassemble, require_numbers_of};
use crate::item::{Item, Number, is_flat};
use core::fmt;
use core::mem::MaybeUninit;
use std::vec::Vec;

/// Items per block: a multiple of every register's width.
const BLOCK: usize = 16;

/// One number from each item of a block.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Line<T>([T; BLOCK]);

/// A growable list of items that keeps like numbers together, so kernels need not transpose them.
///
/// Use it, through `map_soa`, `update_soa` or `run`, for data that goes through several kernels. The
/// items must hold nothing but their numbers: no padding, no packing and no skipped fields.
///
/// ```
/// use smallmatrix::{Matrix2x2, Real, batch::Soa, kernel, matrix};
///
/// #[kernel]
/// fn squared<T: Real>(m: Matrix2x2<T>) -> Matrix2x2<T> {
///     m * m
/// }
///
/// let mut items: Soa<Matrix2x2<f32>> = (0..100).map(|k| matrix![1, k as f32; 0, 1]).collect();
/// squared::update_soa(&mut items).unwrap();
/// assert_eq!(items.get(21), Some(matrix![1.0, 42.0; 0.0, 1.0]));
/// ```
///
/// Anything else is refused when the program is built:
///
/// ```compile_fail,E0080
/// # use smallmatrix::{SmallMatrix, batch::Soa};
/// #[derive(Clone, Copy, SmallMatrix)]
/// #[matrix(layout = [x])]
/// struct Tagged<T> { x: T, #[matrix(skip)] tag: () }
///
/// Soa::<(f32, Tagged<f32>)>::zeroed(1);
/// ```
#[derive(Clone)]
pub struct Soa<I: Item> {
    /// `I::WORDS` lines for each block.
    lines: Vec<Line<Number<I>>>,
    length: usize,
}

impl<I: Item> Soa<I> {
    /// An empty list.
    #[must_use]
    pub const fn new() -> Self {
        const { assert!(is_flat::<I>() && I::WORDS > 0, "the items of a `Soa` must hold numbers and nothing else") };
        Self { lines: Vec::new(), length: 0 }
    }

    /// A list of items whose numbers are all zero, to receive results.
    #[must_use]
    pub fn zeroed(length: usize) -> Self {
        let mut list = Self::new();
        list.grow(length);
        list
    }

    /// The number of items.
    #[must_use]
    pub const fn len(&self) -> usize {
        self.length
    }

    /// Whether there are no items.
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Adds an item at the end.
    pub fn push(&mut self, item: I) {
        self.grow(self.length + 1);
        self.set(self.length - 1, item);
    }

    /// One item, or `None` if the index is out of range.
    #[must_use]
    pub fn get(&self, index: usize) -> Option<I> {
        // SAFETY: the index is in range.
        (index < self.length).then(|| unsafe { InBlocks::item(self.lines.as_ptr().cast(), index) })
    }

    /// Replaces one item.
    ///
    /// # Panics
    /// If the index is out of range.
    #[track_caller]
    pub fn set(&mut self, index: usize, item: I) {
        assert!(index < self.length, "index {index} is out of range for {} items", self.length);
        // SAFETY: the index is in range.
        unsafe { InBlocks::set_item(self.lines.as_mut_ptr().cast(), index, item) }
    }

    /// The items, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = I> + DoubleEndedIterator {
        // SAFETY: each index is in range.
        (0..self.length).map(|index| unsafe { InBlocks::item(self.lines.as_ptr().cast(), index) })
    }

    fn grow(&mut self, length: usize) {
        self.lines.resize(length.div_ceil(BLOCK).saturating_mul(I::WORDS), Line([Element::ZERO; BLOCK]));
        self.length = length;
    }
}

// SAFETY: the lines hold that many items, in that order.
unsafe impl<I: Item> Container<Host, I> for Soa<I> {
    type Order = InBlocks;

    #[inline(always)]
    fn count(&self) -> usize {
        self.length
    }

    #[inline(always)]
    fn place(&self) -> Place<'_, Host> {
        Place::of(&self.lines[..])
    }
}

// SAFETY: as above.
unsafe impl<I: Item> ContainerMut<Host, I> for Soa<I> {
    #[inline(always)]
    fn place_mut(&mut self) -> Place<'_, Host> {
        Place::of_mut(&mut self.lines[..])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct InBlocks;

/// The lines of the block that has item `index`.
#[inline(always)]
fn block<I: Item>(start: *const I, index: usize) -> *mut [Line<Number<I>>] {
    let first = start.cast_mut().cast::<Line<Number<I>>>().wrapping_add(index / BLOCK * I::WORDS);
    core::ptr::slice_from_raw_parts_mut(first, I::WORDS)
}

#[inline(always)]
fn lane_block<I: Item, R: Registers>(start: *const I, index: usize) -> *mut [Line<R::Number>] {
    require_numbers_of::<I, R::Number>();
    block(start, index) as _
}

/// Threads divide the items at whole blocks.
impl Order for InBlocks {
    #[inline]
    unsafe fn item<I: Item>(start: *const I, index: usize) -> I {
        let mut item = MaybeUninit::<I>::uninit();
        // SAFETY: the caller's promise; and `Soa::new` has checked that an item is exactly `WORDS` numbers.
        unsafe {
            for (k, line) in (*block(start, index)).iter().enumerate() {
                item.as_mut_ptr().cast::<Number<I>>().add(k).write(line.0[index % BLOCK]);
            }
            item.assume_init()
        }
    }

    #[inline]
    unsafe fn set_item<I: Item>(start: *mut I, index: usize, item: I) {
        // SAFETY: as above.
        unsafe {
            for (k, line) in (*block(start, index)).iter_mut().enumerate() {
                line.0[index % BLOCK] = (&raw const item).cast::<Number<I>>().add(k).read();
            }
        }
    }

    #[inline(always)]
    unsafe fn lanes<I: Item, R: Registers>(start: *const I, index: usize) -> InLanes<I, R> {
        // SAFETY: the caller's promise.
        let (lines, lane) = (unsafe { &*lane_block::<I, R>(start, index) }, index % BLOCK / R::WIDTH * R::WIDTH);
        assemble::<I, _>(inlined!(|words| { each_of!(k, I::WORDS, { words[k] = Lanes::load(&lines[k].0[lane..]) }) }))
    }

    #[inline(always)]
    unsafe fn set_lanes<I: Item, R: Registers>(start: *mut I, index: usize, lanes: InLanes<I, R>) {
        // SAFETY: the caller's promise.
        let (lines, lane) = (unsafe { &mut *lane_block::<I, R>(start, index) }, index % BLOCK / R::WIDTH * R::WIDTH);
        disassemble::<I, _>(
            lanes,
            inlined!(|words| each_of!(k, I::WORDS, { words[k].store(&mut lines[k].0[lane..]) })),
        );
    }
}

impl<I: Item> Default for Soa<I> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I: Item> Extend<I> for Soa<I> {
    fn extend<Items: IntoIterator<Item = I>>(&mut self, items: Items) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<I: Item> FromIterator<I> for Soa<I> {
    fn from_iter<Items: IntoIterator<Item = I>>(items: Items) -> Self {
        let mut list = Self::new();
        list.extend(items);
        list
    }
}

impl<I: Item + fmt::Debug> fmt::Debug for Soa<I> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}

//! The structure-of-arrays container.

use super::store::Store;
use crate::Element;
use crate::arch::{Lanes, Register};
use crate::item::words::{InLanes, assemble, disassemble, numbers};
use crate::item::{Item, is_flat};
use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::DerefMut;
use std::vec::Vec;

/// Items per block: a multiple of every register's width.
const BLOCK: usize = 16;

/// One number from each item of a block.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Line<T>([T; BLOCK]);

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
pub struct Soa<I: Item>(pub(super) Blocks<I, Vec<Line<I::Number>>>);

/// The items of a [`Soa`], or a run of whole blocks of them.
#[derive(Clone, Debug)]
pub struct Blocks<I, Lines> {
    /// `I::WORDS` lines for each block.
    lines: Lines,
    length: usize,
    item: PhantomData<fn() -> I>,
}

impl<I: Item> Soa<I> {
    /// An empty list.
    #[must_use]
    pub const fn new() -> Self {
        const { assert!(is_flat::<I>() && I::WORDS > 0, "the items of a `Soa` must hold numbers and nothing else") };
        Self(Blocks { lines: Vec::new(), length: 0, item: PhantomData })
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
        self.0.length
    }

    /// Whether there are no items.
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.0.length == 0
    }

    /// Adds an item at the end.
    pub fn push(&mut self, item: I) {
        self.grow(self.0.length + 1);
        self.0.set_item(self.0.length - 1, item);
    }

    /// One item, or `None` if the index is out of range.
    #[must_use]
    pub fn get(&self, index: usize) -> Option<I> {
        (index < self.0.length).then(|| self.0.item(index))
    }

    /// Replaces one item.
    ///
    /// # Panics
    /// If the index is out of range.
    #[track_caller]
    pub fn set(&mut self, index: usize, item: I) {
        assert!(index < self.0.length, "index {index} is out of range for {} items", self.0.length);
        self.0.set_item(index, item);
    }

    /// The items, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = I> + DoubleEndedIterator {
        (0..self.0.length).map(|index| self.0.item(index))
    }

    fn grow(&mut self, length: usize) {
        self.0.lines.resize(length.div_ceil(BLOCK).saturating_mul(I::WORDS), Line([Element::ZERO; BLOCK]));
        self.0.length = length;
    }
}

#[cfg(feature = "rayon")]
impl<I: Item> Blocks<I, Vec<Line<I::Number>>> {
    pub fn borrowed(&mut self) -> Blocks<I, &mut [Line<I::Number>]> {
        Blocks { lines: &mut self.lines, length: self.length, item: PhantomData }
    }
}

#[cfg(feature = "rayon")]
impl<I: Item> Blocks<I, &mut [Line<I::Number>]> {
    /// `at` is a multiple of the block.
    pub fn split_at(self, at: usize) -> [Self; 2] {
        let (first, second) = self.lines.split_at_mut(at / BLOCK * I::WORDS);
        [(first, at), (second, self.length - at)].map(|(lines, length)| Blocks { lines, length, item: PhantomData })
    }
}

impl<I: Item, Lines: DerefMut<Target = [Line<I::Number>]>> Blocks<I, Lines> {
    #[inline(always)]
    fn block(&self, index: usize) -> &[Line<I::Number>] {
        &self.lines[index / BLOCK * I::WORDS..][..I::WORDS]
    }

    #[inline(always)]
    fn block_mut(&mut self, index: usize) -> &mut [Line<I::Number>] {
        &mut self.lines[index / BLOCK * I::WORDS..][..I::WORDS]
    }
}

impl<I: Item, Lines: DerefMut<Target = [Line<I::Number>]>> Store for Blocks<I, Lines> {
    type Item = I;

    #[inline(always)]
    fn count(&self) -> usize {
        self.length
    }

    #[inline]
    fn item(&self, index: usize) -> I {
        let mut item = MaybeUninit::<I>::uninit();
        // SAFETY: `new` has checked that an item is exactly `WORDS` numbers, and a block has that
        // many lines.
        unsafe {
            for (k, line) in self.block(index).iter().enumerate() {
                item.as_mut_ptr().cast::<I::Number>().add(k).write(line.0[index % BLOCK]);
            }
            item.assume_init()
        }
    }

    #[inline]
    fn set_item(&mut self, index: usize, item: I) {
        self.block_mut(index)
            .iter_mut()
            .zip(numbers(&[item]))
            .for_each(|(line, &number)| line.0[index % BLOCK] = number);
    }

    #[inline(always)]
    fn lanes<R: Register<Number = I::Number>>(&self, index: usize) -> InLanes<I, R> {
        let (block, lane) = (self.block(index), index % BLOCK / R::WIDTH * R::WIDTH);
        assemble::<I, _>(inlined!(|words| { each_of!(k, I::WORDS, { words[k] = Lanes::load(&block[k].0[lane..]) }) }))
    }

    #[inline(always)]
    fn set_lanes<R: Register<Number = I::Number>>(&mut self, index: usize, lanes: InLanes<I, R>) {
        let (block, lane) = (self.block_mut(index), index % BLOCK / R::WIDTH * R::WIDTH);
        disassemble::<I, _>(
            lanes,
            inlined!(|words| each_of!(k, I::WORDS, { words[k].store(&mut block[k].0[lane..]) })),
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

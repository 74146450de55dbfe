//! Sums, in an order that depends only on the number of items.

use super::source::Sealed;
use super::{RunError, Sink};
use crate::arch::{Lanes, Register};
use crate::item::order::COLUMNS;
use crate::item::words::{InLanes, each_number, each_word, from_numbers, lifted, with_words, zero};
use crate::item::{Item, Wide, has_only_numbers};
use crate::{Array, Element};
use core::mem::MaybeUninit;

type Row<I> = Array<Wide<I>, COLUMNS>;

/// The sink that [`sum`] makes.
#[derive(Debug)]
pub struct Sum<'a, I>(#[doc(hidden)] pub Option<&'a mut I>);

/// A sink that sets `total` to the sum of the results, or to zero if there are none. It is for one part of a tuple of
/// results; a kernel's own `sum` returns the total of all parts.
#[must_use]
pub fn sum<I: Item>(total: &mut I) -> Sum<'_, I> {
    Sum(Some(total))
}

/// A row of columns for each number of an item. Its rows start on cache lines.
#[repr(C, align(64))]
#[allow(missing_debug_implementations, reason = "no user sees one")]
pub struct Columns<I: Item>([Row<I>; 0], MaybeUninit<I::With<Row<I>>>);

impl<I: Item> Columns<I> {
    #[inline(always)]
    fn new() -> Self {
        const {
            let is_packed = size_of::<I::With<Row<I>>>() == I::WORDS * size_of::<Row<I>>();
            assert!(
                I::HAS_LANES && has_only_numbers::<I>() && is_packed,
                "only an item without skipped fields can be summed"
            );
        }
        let mut columns = Self([], MaybeUninit::uninit());
        let numbers = columns.1.as_mut_ptr().cast::<Wide<I>>();
        // Adding to a negative zero changes nothing.
        // SAFETY: there is room for exactly that many numbers, and it is aligned for them.
        (0..I::WORDS * COLUMNS).for_each(|k| unsafe { numbers.add(k).write(-Wide::<I>::ZERO) });
        columns
    }

    #[inline(always)]
    fn rows(&mut self) -> &mut [Row<I>] {
        // SAFETY: `new` has written them all.
        unsafe { core::slice::from_raw_parts_mut(self.1.as_mut_ptr().cast(), I::WORDS) }
    }
}

impl<I> Sealed for Sum<'_, I> {}

impl<I: Item> Sink<I> for Sum<'_, I> {
    const SUMS: bool = true;
    type Running = Columns<I>;
    type Partial = I::With<Wide<I>>;

    #[inline(always)]
    fn check(&self, _: usize) -> Result<(), RunError> {
        Ok(())
    }

    #[inline(always)]
    fn begin() -> Columns<I> {
        Columns::new()
    }

    #[inline(always)]
    fn put<const IS_IN_PLACE: bool>(&mut self, columns: &mut Columns<I>, index: usize, item: I) {
        let (rows, column) = (columns.rows(), index % COLUMNS);
        each_number(item, inlined!(|k, number| rows[k].0[column] += number.widen()));
    }

    #[inline(always)]
    fn put_lanes<R: Register<Number = I::Number>>(
        &mut self,
        columns: &mut Columns<I>,
        index: usize,
        lanes: InLanes<I, R>,
    ) {
        let (rows, column) = (columns.rows(), index % COLUMNS / R::WIDTH * R::WIDTH);
        // SAFETY: the number of a register is `f32` or `f64`, which is its own wide type.
        let numbers: &mut [I::Number] =
            unsafe { core::slice::from_raw_parts_mut(rows.as_mut_ptr().cast(), rows.len() * COLUMNS) };
        each_word::<I, Lanes<R>>(
            lanes,
            inlined!(|k, word| {
                let sums = &mut numbers[k * COLUMNS + column..];
                (Lanes::load(sums) + word).store(sums);
            }),
        );
    }

    #[inline(always)]
    fn end(columns: &mut Columns<I>) -> Self::Partial {
        let rows = columns.rows();
        for Array(row) in rows.iter_mut() {
            // Hidden, or the optimiser would vectorise across the rows and not along each.
            let row = core::hint::black_box(row);
            let quarter = build!(k < 8, (row[k] + row[k + 16]) + (row[k + 8] + row[k + 24]));
            let [a, b, c, d] = build!(k < 4, quarter[k] + quarter[k + 4]);
            row[0] = (a + c) + (b + d);
        }
        lifted(zero::<I>(), inlined!(|k, _| rows[k].0[0]))
    }

    fn join(first: Self::Partial, second: Self::Partial) -> Self::Partial {
        with_words::<I, Wide<I>, _>(|sums| {
            each_word::<I, _>(first, |k, word| sums[k] = word);
            each_word::<I, _>(second, |k, word| sums[k] += word);
            lifted(zero::<I>(), |k, _| sums[k])
        })
    }

    fn finish(&mut self, total: Option<Self::Partial>) {
        with_words::<I, Wide<I>, _>(|sums| {
            total.into_iter().for_each(|total| each_word::<I, _>(total, |k, word| sums[k] = word));
            self.0.iter_mut().for_each(|total| **total = from_numbers(None, |k| Element::narrow(sums[k])));
        });
    }
}

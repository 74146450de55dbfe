//! Sums and extremes, in an order that depends only on the number of items.

use super::read::{OVER_ITEMS, OVER_PAIRS};
use super::write::Write;
use crate::arch::Lanes;
use crate::item::order::{COLUMNS, Ranked, Reduction};
use crate::item::words::{
    InLanes, Registers, as_items, each_number, each_word, from_numbers, lifted, require_numbers_of, unpack, with_words,
    zero,
};
use crate::item::{Item, Wide, has_only_numbers};
use crate::number::Peek;
use crate::{Array, Element, Real};
use core::marker::PhantomData;
use core::mem::MaybeUninit;

/// A [`Reduction`] as a type.
pub trait Fold: Copy {
    const REDUCTION: Reduction;
}

type Row<I> = Array<Wide<I>, COLUMNS>;

/// A row of columns for each number of an item. Its rows start on cache lines.
#[repr(C, align(64))]
pub struct Columns<I: Item, F>([Row<I>; 0], MaybeUninit<I::With<Row<I>>>, PhantomData<F>);

impl<I: Item, F: Fold> Default for Columns<I, F> {
    #[inline(always)]
    fn default() -> Self {
        const {
            let is_packed = size_of::<I::With<Row<I>>>() == I::WORDS * size_of::<Row<I>>();
            assert!(
                I::HAS_LANES && has_only_numbers::<I>() && is_packed,
                "only an item without integers or skipped fields has a sum, a minimum or a maximum"
            );
        }
        let mut columns = Self([], MaybeUninit::uninit(), PhantomData);
        let numbers = columns.1.as_mut_ptr().cast::<Wide<I>>();
        // SAFETY: there is room for exactly that many numbers, and it is aligned for them.
        (0..I::WORDS * COLUMNS).for_each(|k| unsafe { numbers.add(k).write(F::REDUCTION.neutral()) });
        columns
    }
}

impl<I: Item, F> Columns<I, F> {
    #[inline(always)]
    fn rows(&mut self) -> &mut [Row<I>] {
        // SAFETY: `default` has written them all.
        unsafe { core::slice::from_raw_parts_mut(self.1.as_mut_ptr().cast(), I::WORDS) }
    }
}

/// Reduces each number of the results, into the item at an address.
#[derive(Clone, Copy)]
pub struct Entrywise<I, F>(pub *mut I, pub PhantomData<F>);

impl<I: Item, F: Fold> Write<I> for Entrywise<I, F> {
    const SUMS: bool = true;
    const GOES: u8 = OVER_ITEMS | OVER_PAIRS;

    type Running = Columns<I, F>;
    type Partial = Option<I::With<Wide<I>>>;

    #[inline(always)]
    fn reduction(_: usize) -> Reduction {
        F::REDUCTION
    }

    #[inline(always)]
    unsafe fn put<const UPDATES: bool>(self, columns: &mut Columns<I, F>, index: usize, item: I) {
        let (rows, column) = (columns.rows(), index % COLUMNS);
        each_number(
            item,
            inlined!(|k, number| rows[k].0[column] = F::REDUCTION.combine(rows[k].0[column], number.widen())),
        );
    }

    #[inline(always)]
    unsafe fn put_lanes<R: Registers>(self, columns: &mut Columns<I, F>, index: usize, lanes: InLanes<I, R>) {
        let (rows, column) = (columns.rows(), index % COLUMNS / R::WIDTH * R::WIDTH);
        require_numbers_of::<I, R::Number>();
        // SAFETY: that has checked that the numbers are the register's, `f32` or `f64`, which is its own wide type.
        let numbers: &mut [R::Number] =
            unsafe { core::slice::from_raw_parts_mut(rows.as_mut_ptr().cast(), rows.len() * COLUMNS) };
        each_word::<I, Lanes<R>>(
            lanes,
            inlined!(|k, word| {
                let totals = &mut numbers[k * COLUMNS + column..];
                F::REDUCTION.combine(Lanes::load(totals), word).store(totals);
            }),
        );
    }

    #[inline(always)]
    fn end(columns: &mut Columns<I, F>) -> Self::Partial {
        let (rows, and) = (columns.rows(), |a: Wide<I>, b: Wide<I>| F::REDUCTION.combine(a, b));
        for Array(row) in rows.iter_mut() {
            // Hidden, or the optimiser would vectorise across the rows and not along each.
            let row = core::hint::black_box(row);
            let quarter = build!(k < 8, and(and(row[k], row[k + 16]), and(row[k + 8], row[k + 24])));
            let [a, b, c, d] = build!(k < 4, and(quarter[k], quarter[k + 4]));
            row[0] = and(and(a, c), and(b, d));
        }
        Some(lifted(zero::<I>(), inlined!(|k, _| rows[k].0[0])))
    }

    fn join(first: Self::Partial, second: Self::Partial) -> Self::Partial {
        with_words::<I, Wide<I>, _>(|totals| {
            each_word::<I, _>(first?, |k, word| totals[k] = word);
            each_word::<I, _>(second?, |k, word| totals[k] = F::REDUCTION.combine(totals[k], word));
            Some(lifted(zero::<I>(), |k, _| totals[k]))
        })
    }

    unsafe fn finish(self, total: Self::Partial) {
        with_words::<I, Wide<I>, _>(|totals| {
            totals.fill(F::REDUCTION.of_nothing());
            total.into_iter().for_each(|total| each_word::<I, _>(total, |k, word| totals[k] = word));
            // SAFETY: the caller's promise.
            unsafe { *self.0 = from_numbers(None, |k| Element::narrow(totals[k])) }
        });
    }
}

/// Finds the first of the least results, or of the greatest, and puts its position at an address.
#[derive(Clone, Copy)]
pub struct Position<F>(pub *mut u32, pub PhantomData<F>);

impl<T: Real, F: Fold> Write<T> for Position<F> {
    const NUMBERS_ITEMS: bool = true;

    type Running = Ranked<Wide<T>>;
    type Partial = Ranked<Wide<T>>;

    #[inline(always)]
    unsafe fn put<const UPDATES: bool>(self, best: &mut Self::Running, index: usize, item: T) {
        *best = best.or(Ranked { key: F::REDUCTION.key(item.widen()), index: index as u32 });
    }

    #[inline(always)]
    unsafe fn put_lanes<R: Registers>(self, best: &mut Self::Running, index: usize, lanes: Lanes<R>) {
        let mut bound = [Element::ZERO];
        as_items::<T, R::Number>(&mut bound)[0] = T::narrow(best.key);
        if !F::REDUCTION.key(lanes).greater(Lanes::splat(bound[0])).everywhere() {
            // SAFETY: `put` asks for nothing.
            unpack::<T, R>(lanes, |lane, numbers| unsafe { self.put::<false>(best, index + lane, numbers[0]) });
        }
    }

    fn end(best: &mut Self::Running) -> Self::Partial {
        *best
    }

    fn join(first: Self::Partial, second: Self::Partial) -> Self::Partial {
        first.or(second)
    }

    unsafe fn finish(self, best: Self::Partial) {
        // SAFETY: the caller's promise.
        unsafe { *self.0 = best.index }
    }
}

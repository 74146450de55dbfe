//! Scaling and elimination with partial pivoting, with the bits of the generic code.
//!
//! The registers hold columns, so a step finds its pivot and divides in a few instructions. No row moves: the pivot's row is
//! copied out, and then cancels itself to zeros.

use super::row::{Room, Row, is_padding};
use crate::dense::choose::LIMIT;
use crate::dense::pack::Pack;
use crate::dense::scaling::root_of;
use crate::number::parts::larger;
use crate::number::{Float, Peek};
use crate::{Element, Mask, Real};

/// Runs the block with the first row of each register of a column of `N`.
macro_rules! down_a_column {
    (|$r:ident, $top:ident| $body:block) => {
        each_of!($r, N.div_ceil(V::WIDTH), {
            let $top = $r * V::WIDTH;
            $body
        })
    };
}
pub(super) use down_a_column;

/// Turns the first pivots' rows into the exchanges that bring them forward. Returns the row that each of those steps
/// exchanged its own with, and where all rows then are.
#[inline(always)]
pub fn exchanges<const N: usize>(pivots: &[u8]) -> [[u8; N]; 2] {
    let (mut order, at) = (const { ascending::<N>() }, |index: u8| usize::from(index).min(N - 1));
    let (mut places, mut swaps) = (order, order);
    for (k, &row) in pivots.iter().enumerate().take(N) {
        let (place, displaced) = (places[at(row)], order[k]);
        (order[at(place)], places[at(displaced)]) = (displaced, place);
        (order[k], swaps[k]) = (row, place);
    }
    [swaps, order]
}

const fn ascending<const N: usize>() -> [u8; N] {
    let (mut indices, mut k) = ([0; N], 0);
    while k < N {
        (indices[k], k) = (k as u8, k + 1);
    }
    indices
}

/// Entry `(i, j)` is multiplied by `(rows[i] * columns[j])²`.
pub struct Scaling<F> {
    pub rows: Row<F>,
    pub columns: Row<F>,
    /// One over the squared length of each scaled row.
    pub weights: Row<F>,
    /// Whether all entries are finite, and too alike for anything to underflow.
    pub is_moderate: bool,
}

impl<F: Float> Scaling<F> {
    pub const NONE: Self =
        Self { rows: Row::ZERO, columns: Row([F::ONE; LIMIT]), weights: Row::ZERO, is_moderate: false };
}

/// Products of two numbers from this to its reciprocal keep all their digits.
#[inline(always)]
pub fn least<T: Real>() -> T {
    (T::MIN_POSITIVE / T::EPSILON).sqrt()
}

/// The columns of a matrix, with zeros below them.
#[inline(always)]
pub fn columns_of<'a, V: Pack, const N: usize>(a: &[V::Number], room: &'a mut Room<V::Number, N>) -> Columns<'a, V, N> {
    let mut columns = Columns(room, core::marker::PhantomData);
    down_a_column!(|r, top| {
        for tile in 0..N.div_ceil(V::SIDE) {
            let left = (tile * V::SIDE).min(N - V::SIDE);
            let part = V::load_columns(a, (N, N), top, left);
            each_of!(k, V::SIDE, {
                let is_short = top + V::WIDTH > N;
                columns.set(
                    left + k,
                    top,
                    if is_short { V::select(is_padding::<V>(top, N), V::ZERO, part[k]) } else { part[k] },
                );
            });
        }
    });
    columns
}

/// `N` columns, of which every register that `down_a_column!` visits has been written.
pub struct Columns<'a, V: Pack, const N: usize>(&'a mut Room<V::Number, N>, core::marker::PhantomData<V>);

impl<'a, V: Pack, const N: usize> Columns<'a, V, N> {
    #[inline(always)]
    fn place(column: usize, row: usize, count: usize) -> usize {
        assert!(column < N && row + count <= N.next_multiple_of(V::WIDTH));
        column * LIMIT + row
    }

    #[inline(always)]
    pub fn get<W: Pack<Number = V::Number>>(&self, column: usize, row: usize) -> W {
        // SAFETY: these numbers are in the room, and have been written.
        unsafe { self.0.numbers().add(Self::place(column, row, W::WIDTH)).cast::<W>().read_unaligned() }
    }

    #[inline(always)]
    fn set(&mut self, column: usize, top: usize, value: V) {
        // SAFETY: these numbers are in the room.
        unsafe { self.0.numbers_mut().add(Self::place(column, top, V::WIDTH)).cast::<V>().write_unaligned(value) }
    }

    /// A copy under the plain scales of the generic code. Those of columns change no digit, so only small columns get one.
    #[inline(always)]
    pub fn scaled<'b>(&self, room: &'b mut Room<V::Number, N>, scaling: &mut Scaling<V::Number>) -> Columns<'b, V, N> {
        let (mut copy, least, mut is_moderate) = (Columns(room, self.1), least::<V>(), V::Mask::uniform(true));
        let [mut factors, mut squares] = [Row::ZERO; 2];
        for j in 0..N {
            down_a_column!(|r, top| { factors.set(top, larger(self.get::<V>(j, top).abs(), factors.get(top))) });
        }
        down_a_column!(|r, top| {
            let peak = V::select(is_padding::<V>(top, N), V::ONE, factors.get(top));
            is_moderate = is_moderate & (least * least).less(peak) & peak.less(V::ONE / least / least);
            scaling.rows.set(top, root_of(peak));
            factors.set(top, scaling.rows.get::<V>(top) * scaling.rows.get::<V>(top));
        });
        for j in 0..N {
            let mut peak = least * least;
            down_a_column!(|r, top| {
                let (entry, scaled) = (self.get::<V>(j, top), self.get::<V>(j, top) * factors.get::<V>(top));
                is_moderate = is_moderate & (entry.abs().less_equal(V::ZERO) | least.less(scaled.abs()));
                peak = larger(scaled.abs(), peak);
                copy.set(j, top, scaled);
            });
            if peak.less(V::from_f64(0.0625)).everywhere() {
                core::hint::cold_path();
                let root = root_of(larger(peak.spread_largest(), least));
                scaling.columns[j] = root.first();
                down_a_column!(|r, top| { copy.set(j, top, copy.get::<V>(j, top) * (root * root)) });
            }
            down_a_column!(|r, top| {
                squares.set(top, V::add_product(squares.get(top), copy.get(j, top), copy.get(j, top)))
            });
        }
        down_a_column!(|r, top| { scaling.weights.set(top, V::ONE / squares.get::<V>(top)) });
        scaling.is_moderate = is_moderate.everywhere();
        copy
    }

    /// Writes `U`, and below it `L`, row by row. Returns the row of the matrix that each comes from, and the sum of
    /// the squares in `U`.
    ///
    /// Its time is the chain from one pivot to the next. So the next column stays in registers, and is divided by the
    /// pivot's magnitude while its row and its sign are still being found.
    #[inline(always)]
    pub fn eliminate(mut self, factors: &mut [V::Number]) -> ([u8; N], V::Number) {
        let (mut order, factors, mut next) = ([0; N], &mut factors[..N * N], Row::ZERO);
        let mut size = <V::Number>::ZERO;
        down_a_column!(|r, top| { next.set(top, self.get::<V>(0, top)) });
        for k in 0..N {
            let (mut column, mut peaks, mut found) = (next, [V::ZERO; 2], 0_u32);
            down_a_column!(|r, top| {
                peaks[r % 2] =
                    if r < 2 { column.get::<V>(top).abs() } else { larger(column.get::<V>(top).abs(), peaks[r % 2]) };
            });
            let mut peak = if const { N > V::WIDTH } { larger(peaks[0], peaks[1]) } else { peaks[0] }.spread_largest();
            down_a_column!(|r, top| { found |= V::bits(!column.get::<V>(top).abs().less(peak)) << top });
            let mut row = found.trailing_zeros() as usize;
            // A column of zeros is found in every row. A NaN spoils the peak, but is found beside the largest number.
            if found & found.wrapping_sub(1) != 0 || row >= N {
                core::hint::cold_path();
                let (first, divisor) = self.first_largest(k, &order[..k]);
                (row, peak) = (first, V::splat(divisor));
            }
            let (row, own) = (row.min(N - 1), &mut factors[k * N..][..N]);
            (order[k], own[k]) = (row as u8, self.get(k, row));
            down_a_column!(|r, top| { column.set(top, (column.get::<V>(top) / peak).flipped_by(V::splat(own[k]))) });
            let mut squares = own[k] * own[k];
            if k + 1 < N {
                own[k + 1] = self.get(k + 1, row);
                squares += own[k + 1] * own[k + 1];
                down_a_column!(|r, top| {
                    next.set(top, V::subtract_product(self.get(k + 1, top), column.get(top), V::splat(own[k + 1])));
                    self.set(k + 1, top, next.get(top));
                });
            }
            for j in k + 2..N {
                own[j] = self.get(j, row);
                let factor = V::splat(own[j]);
                squares += own[j] * own[j];
                down_a_column!(|r, top| {
                    self.set(j, top, V::subtract_product(self.get(j, top), column.get(top), factor).hidden())
                });
            }
            size += squares;
            down_a_column!(|r, top| { self.set(k, top, column.get(top)) });
        }
        for (k, own) in factors.chunks_exact_mut(N).enumerate() {
            let row = usize::from(order[k]).min(N - 1);
            (0..k).for_each(|j| own[j] = self.get(j, row));
        }
        (order, size)
    }

    /// Among the rows that are left, in the order that exchanges would give them; and what to divide by.
    #[inline(always)]
    fn first_largest(&self, k: usize, done: &[u8]) -> (usize, V::Number) {
        let [_, order] = exchanges::<N>(done);
        let entry = |row: u8| (usize::from(row), self.get::<V::Number>(k, row.into()).abs());
        let best =
            order[k..].iter().fold(entry(order[k]), |best, &row| if entry(row).1 > best.1 { entry(row) } else { best });
        // A zero pivot has only zeros below it.
        (best.0, if best.1 > Element::ZERO { best.1 } else { Element::ONE })
    }
}

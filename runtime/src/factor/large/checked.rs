//! `lu`, `solve` and `try_inverse`. Each scales, eliminates, and then proves its result good. What it
//! cannot prove, which is rare, goes to the generic code in [`padded`].

use super::elimination::{Swaps, eliminate, indices, inverse_of, order, solve_both};
use super::rows::{self, LIMIT, Room, Row, dispatched, registers};
use super::{Float, padded};
use crate::arch::{Pack, widest};
use crate::element::parts::{larger, smaller};
use crate::factor::error_bound;
use crate::{Mask, Real};

/// Entry `(i, j)` is multiplied by `(rows[i] * columns[j])²`, as in the generic code.
pub struct Scaling<F> {
    rows: Row<F>,
    columns: Row<F>,
    /// The squared length of each scaled column.
    squares: Row<F>,
    /// Whether all entries are finite, and too alike for anything to underflow.
    is_moderate: bool,
}

dispatched! {
    /// `transposed`, unless it is empty, gets the transpose of the matrix as it was given.
    scale(a: &[F], rows: &mut [Row<F>], transposed: &mut [Row<F>], scaling: &mut Scaling<F>) = scale_with for rows.len();
    /// The sum down each column of the magnitudes, each times its row's weight.
    sizes(rows: &[Row<F>], weights: &Row<F>, columns: usize) -> Row<F> = sizes_with for columns;
    /// Turns `b` into `b - a * x`. Says whether each entry is within `tolerance` of its terms, and whether
    /// their rounding errors leave each entry of `b` half its digits.
    residual(a: &[Row<F>], x: &[Row<F>], b: &mut [Row<F>], tolerance: F) -> [bool; 2] = residual_with for x.len();
}

/// Products of two numbers from this to its reciprocal keep all their digits.
#[inline(always)]
fn least<T: Real>() -> T {
    (T::MIN_POSITIVE / T::EPSILON).sqrt()
}

/// The power of two whose square brings `peak` to between 1 and 4.
#[inline(always)]
fn root_for<T: Real>(peak: T) -> T {
    T::ONE / T::exponent_part(peak.sqrt())
}

#[inline(always)]
fn scale_with<V: Pack>(
    a: &[V::Float],
    rows: &mut [Row<V::Float>],
    transposed: &mut [Row<V::Float>],
    scaling: &mut Scaling<V::Float>,
) {
    let n = rows.len();
    assert!(V::SIDE <= n && n <= LIMIT);
    let (least, mut is_moderate) = (V::splat(least()), V::Mask::uniform(true));
    let (most, mut factors) = (V::ONE / least / least, Row::ZERO);
    for top in registers::<V>(0..n) {
        let (mut peak, mut floor, mut total) = (V::ZERO, most, V::ZERO);
        for left in 0..n.div_ceil(V::SIDE) {
            let left = (left * V::SIDE).min(n - V::SIDE);
            let columns = V::load_columns(a, (n, n), top, left);
            if let Some(transposed) = transposed.get_mut(left..left + V::SIDE) {
                each_of!(k, V::SIDE, { transposed[k].set(top, columns[k]) });
            }
            let (mut high, mut low, mut sum) = (V::ZERO, most, V::ZERO);
            each_of!(k, V::SIDE, {
                let size = columns[k].abs();
                (high, sum) = (larger(size, high), size + sum);
                low = smaller(V::select(V::ZERO.less(size), size, most), low);
            });
            (peak, floor, total) = (larger(high, peak), smaller(low, floor), total + sum);
        }
        // Only the total is sure to keep a NaN.
        is_moderate = is_moderate
            & (least * least).less(peak)
            & peak.less(most)
            & total.equal(total)
            & (peak * least).less(floor);
        let root = root_for(peak);
        scaling.rows.set(top, root);
        factors.set(top, root * root);
    }
    scaling.is_moderate = is_moderate.all();
    for j in registers::<V>(0..n) {
        let (mut peak, mut square, count) = (least * least, V::ZERO, (n - j).min(V::WIDTH));
        for (i, row) in rows.iter_mut().enumerate() {
            let from = &a[i * n + j..][..count];
            let entry = if count == V::WIDTH { V::load(from) } else { V::load_some(from) } * V::splat(factors[i]);
            (peak, square) = (larger(entry.abs(), peak), V::add_product(square, entry, entry));
            row.set(j, entry);
        }
        let is_small = peak.less(V::from_f64(1.0 / 16.0)) & (least * least).less(peak);
        scaling.columns.set(j, V::ONE);
        scaling.squares.set(j, square);
        // A column needs no scaling once its largest entry is a sixteenth, so the elimination seldom waits.
        if is_small.any() {
            let root = V::select(is_small, root_for(peak), V::ONE);
            scaling.columns.set(j, root);
            scaling.squares.set(j, square * (root * root) * (root * root));
            for row in rows.iter_mut() {
                row.set(j, row.get::<V>(j) * (root * root));
            }
        }
    }
}

#[inline(always)]
fn sizes_with<V: Pack>(rows: &[Row<V::Float>], weights: &Row<V::Float>, columns: usize) -> Row<V::Float> {
    let mut sums = Row::ZERO;
    for j in registers::<V>(0..columns) {
        let mut sum = V::ZERO;
        for (row, &weight) in rows.iter().zip(weights.iter()) {
            sum = sum + row.get::<V>(j).abs() * V::splat(weight);
        }
        sums.set(j, sum);
    }
    sums
}

#[inline(always)]
fn residual_with<V: Pack>(
    a: &[Row<V::Float>],
    x: &[Row<V::Float>],
    b: &mut [Row<V::Float>],
    tolerance: V::Float,
) -> [bool; 2] {
    let (n, all, indices) = (x.len(), V::Mask::uniform(true), const { indices::<V::Float>() });
    let (mut is_small, mut keeps_digits, noise) = (all, all, V::splat(<V::Float>::EPSILON.sqrt()));
    for j in registers::<V>(0..n) {
        let is_padding = !indices.get::<V>(j).less(V::from_f64(n as f64));
        for (a, b) in a.iter().zip(b.iter_mut()) {
            let (mut sum, mut size, side) = (V::ZERO, V::ZERO, b.get::<V>(j));
            for (&factor, x) in a.iter().zip(x) {
                let term = V::splat(factor) * x.get(j);
                (sum, size) = (sum + term, size + term.abs());
            }
            let has_digits = size.equal(V::ZERO) | V::splat(least::<V::Float>() * least()).less(size);
            is_small =
                is_small & (is_padding | (has_digits & (side - sum).abs().less_equal(size * V::splat(tolerance))));
            keeps_digits = keeps_digits & (is_padding | (size * noise).less(side.abs()));
            b.set(j, side - sum);
        }
    }
    [is_small.all(), keeps_digits.all()]
}

fn total<F: Float>(numbers: &[F]) -> F {
    numbers.iter().fold(F::ZERO, |sum, &number| sum + number)
}

impl<F: Float> Scaling<F> {
    #[inline(always)]
    fn new() -> Self {
        Self { rows: Row::ZERO, columns: Row::ZERO, squares: Row::ZERO, is_moderate: false }
    }

    /// Whether the sum that defines singularity is clearly small. `(|L| |U|)[i][j]` is at most the size
    /// of column `j` of the factors. Without an inverse, Hadamard's inequality is tried first.
    fn is_regular<const N: usize>(&self, factors: &[Row<F>], swaps: &Swaps, inverse: Option<&[Row<F>]>) -> bool {
        let n = factors.len();
        let weights = sizes(factors, &Row([F::ONE; LIMIT]), n);
        let is_below = |inverse: &[Row<F>]| total(&sizes(inverse, &weights, n)[..n]) * F::EPSILON < F::HALF;
        if let Some(inverse) = inverse {
            return is_below(inverse);
        }
        let (mut ratio, mut margin) = (F::ONE, F::ZERO);
        for (k, row) in factors.iter().enumerate() {
            let scale = F::ONE / self.squares[k];
            (ratio, margin) = (ratio * (row[k] * row[k] * scale), margin + weights[k] * weights[k] * scale);
        }
        let noise = F::from_f64(2.0 * n as f64) * F::EPSILON;
        margin * noise * noise < ratio || is_below(inverse_of(factors, swaps, &mut Room::<F, N>::new()))
    }
}

/// `steps` gets the scales of the rows, those of the columns, and the row that each step exchanged.
pub fn lu<F: Float, const N: usize>(n: usize, a: &[F], factors: &mut [F], steps: &mut [F]) -> bool {
    let (mut room, mut scaling) = (Room::<F, N>::new(), Scaling::new());
    let work = room.zeros(n);
    scale(a, work, &mut [], &mut scaling);
    let swaps = eliminate(work);
    if !(scaling.is_moderate && scaling.is_regular::<N>(work, &swaps, None)) {
        return padded::lu::<F, N>(n, a, factors, steps);
    }
    rows::write(work, factors, n);
    for k in 0..n {
        [steps[k], steps[n + k], steps[2 * n + k]] =
            [scaling.rows[k], scaling.columns[k], F::from_f64(swaps[k].into())];
    }
    true
}

pub fn solution<F: Float, const N: usize, const K: usize>(n: usize, a: &[F], b: &[F], x: &mut [F]) -> bool {
    proved_solution::<F, N, K>(n, a, b, x) || padded::solution::<F, N>(n, a, b, x)
}

fn proved_solution<F: Float, const N: usize, const K: usize>(n: usize, a: &[F], b: &[F], solution: &mut [F]) -> bool {
    const MAX_STEPS: usize = 3;
    let (mut first, mut second, mut third) = (Room::<F, N>::new(), Room::<F, N>::new(), Room::<F, N>::new());
    let (mut fourth, mut fifth) = (Room::<F, K>::new(), Room::<F, K>::new());
    let (mut scaling, columns) = (Scaling::new(), b.len() / n);
    // The residual runs along the rows of the transposed system, which are long even for one side.
    let (factors, transposed, step) = (first.zeros(n), second.zeros(n), third.zeros(n));
    let (x, rest) = (fourth.zeros(columns), fifth.zeros(columns));
    scale(a, factors, transposed, &mut scaling);
    let swaps = eliminate(factors);
    let (order, tolerance) = (order(&swaps, n), F::from_f64(2.0 + n as f64 / 2.0) * F::EPSILON);
    let is_in_range =
        |x: F, scaled: F| (x == F::ZERO) | ((least::<F>() < scaled.abs()) & (scaled.abs() < F::ONE / least::<F>()));
    let read_sides = |rest: &mut [Row<F>]| {
        for (k, row) in rest.iter_mut().enumerate() {
            row[..n].iter_mut().enumerate().for_each(|(i, to)| *to = b[i * columns + k]);
        }
    };
    read_sides(rest);
    for round in 0..=MAX_STEPS {
        let mut is_safe = scaling.is_moderate;
        for (k, rest) in rest.iter().enumerate() {
            for (step, from) in step.iter_mut().zip(order.iter().map(|&from| usize::from(from) % LIMIT)) {
                step[k] = rest[from] * (scaling.rows[from] * scaling.rows[from]);
                is_safe &= round > 0 || is_in_range(rest[from], step[k]);
            }
        }
        solve_both(factors, step, columns);
        for (k, x) in x.iter_mut().enumerate() {
            for (i, step) in step.iter().enumerate() {
                x[i] = x[i] + step[k] * (scaling.columns[i] * scaling.columns[i]);
                solution[i * columns + k] = x[i];
                is_safe &= is_in_range(x[i], x[i]);
            }
        }
        if round > 0 {
            read_sides(rest);
        }
        match residual(x, transposed, rest, tolerance) {
            _ if !is_safe => break,
            [true, keeps_digits] => return keeps_digits || scaling.is_regular::<N>(factors, &swaps, None),
            _ => {}
        }
    }
    false
}

pub fn inverse<F: Float, const N: usize>(n: usize, a: &[F], x: &mut [F]) -> bool {
    proved_inverse::<F, N>(n, a, x) || padded::inverse::<F, N>(n, a, x)
}

fn proved_inverse<F: Float, const N: usize>(n: usize, a: &[F], inverse: &mut [F]) -> bool {
    let (mut first, mut second, mut third, mut scaling) =
        (Room::<F, N>::new(), Room::<F, N>::new(), Room::<F, N>::new(), Scaling::new());
    let factors = second.zeros(n);
    scale(a, factors, &mut [], &mut scaling);
    let swaps = eliminate(factors);
    let x = inverse_of(factors, &swaps, &mut third);
    if !(scaling.is_moderate && scaling.is_regular::<N>(factors, &swaps, Some(x))) {
        return false;
    }
    let spread = |roots: &[F]| {
        let (low, high) =
            roots.iter().fold((roots[0], roots[0]), |(low, high), &root| (smaller(low, root), larger(high, root)));
        (high / low, high)
    };
    let ((row_spread, row_peak), (column_spread, column_peak)) =
        (spread(&scaling.rows[..n]), spread(&scaling.columns[..n]));
    // With scales this alike and factors this small, the errors of elimination are small in any sense.
    let growth = rows::peaks(factors, n)[..n].iter().fold(F::ZERO, |peak, &next| larger(peak, next));
    let is_plain = row_spread * column_spread <= F::TWO * F::TWO && growth < F::from_f64(64.0);
    let tolerance = error_bound(n);
    if !is_plain {
        let scaled = first.zeros(n);
        scale(a, scaled, &mut [], &mut Scaling::new());
        if !residual(scaled, x, second.identity(n), tolerance)[0] {
            return false;
        }
    }
    for i in 0..n {
        let column = scaling.columns[i] * scaling.columns[i];
        for ((to, &x), &row) in inverse[i * n..][..n].iter_mut().zip(x[i].iter()).zip(scaling.rows.iter()) {
            *to = x * column * (row * row);
        }
    }
    // The scaled inverse is below the reciprocal of epsilon, so these bounds keep it finite and whole.
    let limit = F::ONE / least::<F>();
    row_peak * column_peak < limit && row_spread * column_spread < limit.sqrt().sqrt()
}

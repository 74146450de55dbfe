//! `lu`, `solve` and `try_inverse`. Each scales, eliminates, and then proves its result good. What it
//! cannot prove, which is rare, goes to the generic code.

use super::elimination::{Swaps, eliminate, inverse_of, order, solve_both, solve_one};
use super::row::{self, Room, Row, dispatched, is_padding, registers};
use super::scaling::{Scaling, least, scale};
use crate::dense::choose::LIMIT;
use crate::dense::pack::{Pack, widest};
use crate::dense::scaling::error_bound;
use crate::number::parts::{larger, smaller};
use crate::number::{Float, Peek};
use crate::{Mask, Real};

dispatched! {
    /// The sum down each column of the magnitudes, each times its row's weight.
    sizes(rows: &[Row<F>], weights: &Row<F>, columns: usize) -> Row<F> = sizes_with for columns;
    /// Turns `b` into `b - a * x`. Says whether each entry is within `tolerance` of its terms, and whether
    /// their rounding errors leave each entry of `b` half its digits.
    residual(a: &[Row<F>], x: &[Row<F>], b: &mut [Row<F>], tolerance: F) -> [bool; 2] = residual_with for x.len();
}

#[inline(always)]
fn sizes_with<V: Pack>(rows: &[Row<V::Number>], weights: &Row<V::Number>, columns: usize) -> Row<V::Number> {
    let mut sums = Row::ZERO;
    for j in registers::<V>(0..columns) {
        let mut sum = V::ZERO;
        for (row, &weight) in rows.iter().zip(weights.iter()) {
            sum += row.get::<V>(j).abs() * V::splat(weight);
        }
        sums.set(j, sum);
    }
    sums
}

#[inline(always)]
fn residual_with<V: Pack>(
    a: &[Row<V::Number>],
    x: &[Row<V::Number>],
    b: &mut [Row<V::Number>],
    tolerance: V::Number,
) -> [bool; 2] {
    let (n, all) = (x.len(), V::Mask::uniform(true));
    let (mut is_small, mut keeps_digits, noise) = (all, all, V::splat(<V::Number>::EPSILON.sqrt()));
    for j in registers::<V>(0..n) {
        let is_padding = is_padding::<V>(j, n);
        for (a, b) in a.iter().zip(b.iter_mut()) {
            let (mut sum, mut size, side) = (V::ZERO, V::ZERO, b.get::<V>(j));
            for (&factor, x) in a.iter().zip(x) {
                let term = V::splat(factor) * x.get::<V>(j);
                (sum, size) = (sum + term, size + term.abs());
            }
            let has_digits = size.equal(V::ZERO) | V::splat(least::<V::Number>() * least::<V::Number>()).less(size);
            is_small =
                is_small & (is_padding | (has_digits & (side - sum).abs().less_equal(size * V::splat(tolerance))));
            keeps_digits = keeps_digits & (is_padding | (size * noise).less(side.abs()));
            b.set(j, side - sum);
        }
    }
    [is_small.everywhere(), keeps_digits.everywhere()]
}

fn total<F: Float>(numbers: &[F]) -> F {
    numbers.iter().fold(F::ZERO, |sum, &number| sum + number)
}

impl<F: Float> Scaling<F> {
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
    scale(a, work, &mut scaling);
    let swaps = eliminate(work);
    // The results come before the test, so that the caller's wide loads need not wait for these narrow stores.
    for k in 0..n {
        [steps[k], steps[n + k], steps[2 * n + k]] =
            [scaling.rows[k], scaling.columns[k], F::from_f64(swaps[k].into())];
    }
    row::write(work, factors, n);
    scaling.is_moderate && scaling.is_regular::<N>(work, &swaps, None)
}

pub fn solution<F: Float, const N: usize, const K: usize>(n: usize, a: &[F], b: &[F], solution: &mut [F]) -> bool {
    const MAX_STEPS: usize = 3;
    assert!(n <= LIMIT);
    let (mut first, mut second, mut third) = (Room::<F, N>::new(), Room::<F, N>::new(), Room::<F, N>::new());
    let (mut fourth, mut fifth) = (Room::<F, K>::new(), Room::<F, K>::new());
    let (mut scaling, columns) = (Scaling::new(), b.len() / n);
    // The residual runs along the rows of the transposed system, which are long even for one side.
    let (factors, transposed) = (first.zeros(n), second.zeros(n));
    let (x, rest) = (fourth.zeros(columns), fifth.zeros(columns));
    scale(a, factors, &mut scaling);
    row::read_transposed(transposed, a);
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
        let mut scaled = |rest: &Row<F>, i: usize| {
            let from = usize::from(order[i % LIMIT]) % LIMIT;
            let step = rest[from] * (scaling.rows[from] * scaling.rows[from]);
            is_safe &= round > 0 || is_in_range(rest[from], step);
            step
        };
        let mut add = |k: usize, i: usize, step: F| {
            x[k][i] += step * (scaling.columns[i] * scaling.columns[i]);
            solution[i * columns + k] = x[k][i];
            is_in_range(x[k][i], x[k][i])
        };
        if let [rest] = rest {
            let mut step = Row::ZERO;
            (0..n).for_each(|i| step[i] = scaled(rest, i));
            solve_one(factors, &mut step);
            (0..n).for_each(|i| is_safe &= add(0, i, step[i]));
        } else {
            let steps = third.zeros(n);
            (0..columns).for_each(|k| (0..n).for_each(|i| steps[i][k] = scaled(&rest[k], i)));
            solve_both(factors, steps, columns);
            (0..columns).for_each(|k| (0..n).for_each(|i| is_safe &= add(k, i, steps[i][k])));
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

pub fn inverse<F: Float, const N: usize>(n: usize, a: &[F], inverse: &mut [F]) -> bool {
    let (mut first, mut second, mut third, mut scaling) =
        (Room::<F, N>::new(), Room::<F, N>::new(), Room::<F, N>::new(), Scaling::new());
    let factors = second.zeros(n);
    scale(a, factors, &mut scaling);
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
    let growth = row::peaks(factors, n)[..n].iter().fold(F::ZERO, |peak, &next| larger(peak, next));
    let is_plain = row_spread * column_spread <= F::TWO * F::TWO && growth < F::from_f64(64.0);
    let tolerance = error_bound(n);
    if !is_plain {
        let scaled = first.zeros(n);
        scale(a, scaled, &mut Scaling::new());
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

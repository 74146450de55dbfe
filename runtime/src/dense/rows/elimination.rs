//! Elimination with partial pivoting, and substitution, with the bits of the generic code.

use super::row::{self, Room, Row, dispatched, in_groups, indices};
use crate::Element;
use crate::dense::choose::LIMIT;
use crate::dense::pack::{Pack, widest};
use crate::number::Float;
use crate::number::parts::larger;
use core::hint::select_unpredictable;

/// The row that each step exchanged its own with.
pub type Swaps = [u8; LIMIT];

/// What a substitution does with the diagonal.
#[derive(Clone, Copy)]
pub enum Diagonal {
    One,
    Divide,
    /// Multiplies by the reciprocal, which is quicker and rounds twice.
    Invert,
}

dispatched! {
    /// Leaves `U`, and below it `L`.
    eliminate(rows: &mut [Row<F>]) -> Swaps = eliminate_with for rows.len();
    substitute(n: usize, triangle: &[F], sides: &mut [F], is_upper: bool, is_unit: bool) = substitute_with for sides.len() / n;
    /// Solves with one triangle of a square matrix whose rows start `stride` numbers apart.
    solve(triangle: &[F], stride: usize, sides: &mut [Row<F>], columns: usize, is_upper: bool, diagonal: Diagonal) = solve_with for columns;
}

#[inline(always)]
fn eliminate_with<V: Pack>(rows: &mut [Row<V::Number>]) -> Swaps {
    assert!(rows.len() <= LIMIT);
    // The pivot of each step is looked for while the step before makes its column.
    let (mut pivot, mut swaps) = (Pivot { size: -<V::Number>::ONE, row: 0 }, [0; LIMIT]);
    rows.iter().enumerate().for_each(|(i, row)| pivot.consider(row[0], i));
    let last = rows.len().saturating_sub(1) / V::WIDTH * V::WIDTH;
    for k in 0..last {
        swaps[k] = pivot.row as u8;
        pivot = eliminate_column::<V, 2>(rows, k, pivot);
    }
    for k in last..rows.len() {
        swaps[k] = pivot.row as u8;
        pivot = eliminate_column::<V, 1>(rows, k, pivot);
    }
    swaps
}

/// Returns the next pivot. Its first pass covers `COUNT` registers, which are all that a small matrix has.
#[inline(always)]
fn eliminate_column<V: Pack, const COUNT: usize>(
    rows: &mut [Row<V::Number>],
    k: usize,
    pivot: Pivot<V::Number>,
) -> Pivot<V::Number> {
    let (n, at, next, first) = (rows.len(), pivot.row, (k + 1) % LIMIT, k / V::WIDTH * V::WIDTH);
    // A zero pivot has only zeros below it.
    let divisor = if pivot.size > Element::ZERO { rows[at][k] } else { Element::ONE };
    let (beside, sources) = (rows[at][next], build!(r < COUNT, rows[at].get::<V>(first + r * V::WIDTH)));
    each_of!(r, LIMIT / V::WIDTH, {
        if r * V::WIDTH < n {
            let (upper, lower): (V, V) = (rows[k].get(r * V::WIDTH), rows[at].get(r * V::WIDTH));
            rows[at].set(r * V::WIDTH, upper.hidden());
            rows[k].set(r * V::WIDTH, lower);
        }
    });
    // The register that holds column `k` also holds part of `L`.
    let indices = const { indices::<V::Number>() };
    let (index, here) = (indices.get::<V>(first), V::splat(indices[k]));
    let (is_before, is_after) = (index.less(here), here.less(index));
    let mut pivot = Pivot { size: -<V::Number>::ONE, row: k + 1 };
    for i in k + 1..n {
        let row = &mut rows[i];
        let factor = row[k] / divisor;
        pivot.consider(Element::subtract_product(row[next], factor, beside), i);
        each!(r < COUNT, {
            let (old, factor) = (row.get::<V>(first + r * V::WIDTH), V::splat(factor));
            let new = V::subtract_product(old, factor, sources[r]);
            let new = if r == 0 { V::select(is_after, new, V::select(is_before, old, factor)) } else { new };
            row.set(first + r * V::WIDTH, new.hidden());
        });
    }
    if const { COUNT > 1 && 2 * V::WIDTH < LIMIT } {
        in_groups!(V, (first + 2 * V::WIDTH..n), |left, ACROSS| {
            let sources = build!(r < ACROSS, rows[k].get::<V>(left + r * V::WIDTH));
            for row in &mut rows[k + 1..] {
                let factor = V::splat(row[k]);
                each!(r < ACROSS, {
                    let j = left + r * V::WIDTH;
                    row.set(j, V::subtract_product(row.get(j), factor, sources[r]).hidden());
                });
            }
        });
    }
    pivot
}

/// The first of the largest entries so far.
struct Pivot<F> {
    size: F,
    row: usize,
}

impl<F: Float> Pivot<F> {
    #[inline(always)]
    fn consider(&mut self, entry: F, row: usize) {
        self.row = select_unpredictable(entry.abs() > self.size, row, self.row);
        self.size = larger(entry.abs(), self.size);
    }
}

#[inline(always)]
fn solve_with<V: Pack>(
    triangle: &[V::Number],
    stride: usize,
    sides: &mut [Row<V::Number>],
    columns: usize,
    is_upper: bool,
    diagonal: Diagonal,
) {
    let n = sides.len();
    in_groups!(V, (0..columns), |left, COUNT| {
        for step in 0..n {
            let i = if is_upper { n - 1 - step } else { step };
            let factors = &triangle[i * stride..][..n];
            let mut sums = build!(j < COUNT, sides[i].get::<V>(left + j * V::WIDTH));
            macro_rules! subtract {
                ($pairs:expr) => {
                    for (&factor, solved) in $pairs {
                        each!(j < COUNT, {
                            sums[j] = V::subtract_product(sums[j], V::splat(factor), solved.get(left + j * V::WIDTH))
                        });
                    }
                };
            }
            if is_upper {
                subtract!(factors[i + 1..].iter().zip(&sides[i + 1..]).rev());
            } else {
                subtract!(factors[..i].iter().zip(&sides[..i]));
            }
            let sums = match diagonal {
                Diagonal::One => sums,
                Diagonal::Divide => build!(j < COUNT, sums[j] / V::splat(factors[i])),
                Diagonal::Invert => build!(j < COUNT, sums[j] * V::splat(<V::Number>::ONE / factors[i])),
            };
            each!(j < COUNT, { sides[i].set(left + j * V::WIDTH, sums[j]) });
        }
    });
}

/// Solves with both factors, for sides whose rows are in the order of the pivots.
pub fn solve_both<F: Float>(factors: &[Row<F>], sides: &mut [Row<F>], columns: usize) {
    // SAFETY: a row is exactly its numbers.
    let numbers = unsafe { core::slice::from_raw_parts(factors.as_ptr().cast::<F>(), factors.len() * LIMIT) };
    solve(numbers, LIMIT, sides, columns, false, Diagonal::One);
    solve(numbers, LIMIT, sides, columns, true, Diagonal::Invert);
}

/// [`solve_both`] for one side that lies along a row, with the same bits.
#[inline(always)]
pub fn solve_one<F: Float>(factors: &[Row<F>], side: &mut Row<F>) {
    let n = factors.len().min(LIMIT);
    let subtract = |sum: F, (&factor, &solved): (&F, &F)| F::subtract_product(sum, factor, solved);
    for i in 1..n {
        side[i] = factors[i][..i].iter().zip(&side[..i]).fold(side[i], subtract);
    }
    for i in (0..n).rev() {
        let terms = factors[i][i + 1..n].iter().zip(&side[i + 1..n]);
        side[i] = terms.rfold(side[i], subtract) * (F::ONE / factors[i][i]);
    }
}

/// The row of the matrix that each row of the factors comes from.
#[inline(always)]
pub fn order(swaps: &Swaps, n: usize) -> [u8; LIMIT] {
    let mut order = core::array::from_fn(|k| k as u8);
    (0..n.min(LIMIT)).for_each(|k| order.swap(k, usize::from(swaps[k]) % LIMIT));
    order
}

pub fn inverse_of<'a, F: Float, const N: usize>(
    factors: &[Row<F>],
    swaps: &Swaps,
    room: &'a mut Room<F, N>,
) -> &'a mut [Row<F>] {
    let x = room.zeros(factors.len());
    x.iter_mut().zip(order(swaps, factors.len())).for_each(|(row, from)| row[usize::from(from)] = F::ONE);
    solve_both(factors, x, factors.len());
    x
}

#[inline(always)]
fn substitute_with<V: Pack>(n: usize, triangle: &[V::Number], sides: &mut [V::Number], is_upper: bool, is_unit: bool) {
    let (mut room, columns) = (Room::<_>::new(), sides.len() / n);
    let x = room.zeros(n);
    row::read_with::<V>(x, sides, columns);
    solve_with::<V>(triangle, n, x, columns, is_upper, if is_unit { Diagonal::One } else { Diagonal::Divide });
    row::write_with::<V>(x, sides, columns);
}

/// Writes the pivots, and says whether the rows were exchanged an odd number of times.
pub fn pivots<F: Float, const N: usize>(n: usize, a: &[F], pivots: &mut [F]) -> bool {
    let mut room = Room::<F, N>::new();
    let factors = room.load(n, a, n);
    let swaps = eliminate(factors);
    (0..n).for_each(|k| pivots[k] = factors[k][k]);
    (0..n).fold(false, |is_odd, k| is_odd ^ (usize::from(swaps[k]) != k))
}

pub fn inverse<F: Float, const N: usize>(n: usize, a: &[F], x: &mut [F]) {
    let (mut first, mut second) = (Room::<F, N>::new(), Room::<F, N>::new());
    let factors = first.load(n, a, n);
    let swaps = eliminate(factors);
    row::write(inverse_of(factors, &swaps, &mut second), x, n);
}

//! Elimination with partial pivoting, and substitution, with the bits of the generic code.

use super::Float;
use super::rows::{self, LIMIT, Room, Row, dispatched, in_groups, registers};
use crate::arch::{Pack, widest};
use crate::element::parts::larger;
use crate::grid::flat;
use crate::{Element, matrix};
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
fn eliminate_with<V: Pack>(rows: &mut [Row<V::Float>]) -> Swaps {
    let (n, mut swaps) = (rows.len().min(LIMIT), [0; LIMIT]);
    let indices = const { indices::<V::Float>() };
    // The pivot of each step is looked for while the step before makes its column.
    let mut pivot = Pivot { size: -<V::Float>::ONE, row: 0 };
    rows.iter().enumerate().for_each(|(i, row)| pivot.consider(row[0], i));
    for k in 0..n {
        let at = pivot.row.clamp(k, n - 1);
        // A zero pivot has only zeros below it.
        let divisor = if pivot.size > Element::ZERO { rows[at][k] } else { Element::ONE };
        let (next, first) = ((k + 1) % LIMIT, k / V::WIDTH * V::WIDTH);
        let (beside, source) = (rows[at][next], rows[at].get::<V>(first));
        (swaps[k], pivot.size) = (at as u8, -<V::Float>::ONE);
        for j in registers::<V>(0..n) {
            let (upper, lower): (V, V) = (rows[k].get(j), rows[at].get(j));
            rows[at].set(j, upper.hidden());
            rows[k].set(j, lower);
        }
        let Some((above, below)) = rows[k..n].split_first_mut() else { break };
        // The register that holds column `k` also holds part of `L`.
        let (index, here) = (indices.get::<V>(first), V::splat(indices[k]));
        let (is_after, is_at) = (here.less(index), here.equal(index));
        for (i, row) in below.iter_mut().enumerate() {
            let (factor, old) = (row[k] / divisor, row.get::<V>(first));
            pivot.consider(Element::subtract_product(row[next], factor, beside), k + 1 + i);
            let factor = V::splat(factor);
            row.set(
                first,
                V::select(is_after, V::subtract_product(old, factor, source), V::select(is_at, factor, old)),
            );
            let mut j = first + V::WIDTH;
            while j < n {
                row.set(j, V::subtract_product(row.get(j), factor, above.get(j)).hidden());
                j += V::WIDTH;
            }
        }
    }
    swaps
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

pub const fn indices<F: Float>() -> Row<F> {
    Row(matrix![<F> 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31].0[0])
}

#[inline(always)]
fn solve_with<V: Pack>(
    triangle: &[V::Float],
    stride: usize,
    sides: &mut [Row<V::Float>],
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
                Diagonal::Invert => build!(j < COUNT, sums[j] * V::splat(<V::Float>::ONE / factors[i])),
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
fn substitute_with<V: Pack>(n: usize, triangle: &[V::Float], sides: &mut [V::Float], is_upper: bool, is_unit: bool) {
    let (mut room, columns) = (Room::<_>::new(), sides.len() / n);
    let x = room.zeros(n);
    rows::read_with::<V>(x, sides, columns);
    solve_with::<V>(triangle, n, x, columns, is_upper, if is_unit { Diagonal::One } else { Diagonal::Divide });
    rows::write_with::<V>(x, sides, columns);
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
    rows::write(inverse_of(factors, &swaps, &mut second), x, n);
}

/// From 5x5 to 8x8, with the bits of `factor::elimination`.
#[inline(always)]
pub fn inverse_in_registers<F: Float>(n: usize, a: &[F], x: &mut [F]) {
    #[inline(never)]
    fn at<F: Float, const N: usize>(a: &[F], x: &mut [F]) {
        if let Some(inverse) = a.as_chunks::<N>().0.first_chunk::<N>().and_then(inlined!(|a| F::pivoted_inverse(a))) {
            x.copy_from_slice(flat(&inverse));
        }
    }
    if const { F::ENABLED } {
        [at::<F, 5>, at::<F, 6>, at::<F, 7>, at::<F, 8>][n - 5](a, x);
    }
}

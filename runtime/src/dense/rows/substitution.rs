//! Substitution, with the bits of the generic code.

use super::row::{self, Room, Row, dispatched, in_groups};
use crate::Element;
use crate::dense::choose::LIMIT;
use crate::dense::pack::{Pack, widest};
use crate::number::Float;

/// What a substitution does with the diagonal.
#[derive(Clone, Copy)]
pub enum Diagonal {
    One,
    Divide,
    /// Multiplies by the reciprocal, which is quicker and rounds twice.
    Invert,
}

dispatched! {
    substitute(n: usize, triangle: &[F], sides: &mut [F], is_upper: bool, is_unit: bool) = substitute_with for sides.len() / n;
    /// Solves with one triangle of a square matrix.
    solve(triangle: &[F], sides: &mut [Row<F>], columns: usize, is_upper: bool, diagonal: Diagonal) = solve_with for columns;
}

#[inline(always)]
fn solve_with<V: Pack>(
    triangle: &[V::Number],
    sides: &mut [Row<V::Number>],
    columns: usize,
    is_upper: bool,
    diagonal: Diagonal,
) {
    let n = sides.len();
    in_groups!(V, (0..columns), |left, COUNT| {
        for step in 0..n {
            let i = if is_upper { n - 1 - step } else { step };
            let factors = &triangle[i * n..][..n];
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
pub fn solve_both<F: Float>(factors: &[F], sides: &mut [Row<F>], columns: usize) {
    solve(factors, sides, columns, false, Diagonal::One);
    solve(factors, sides, columns, true, Diagonal::Invert);
}

/// [`solve_both`] for one side, with the same bits.
#[inline(always)]
pub fn solve_one<F: Float, const N: usize>(factors: &[[F; N]; N], side: &mut [F; N]) {
    let subtract = |sum: F, (&factor, &solved): (&F, &F)| F::subtract_product(sum, factor, solved);
    for i in 1..N {
        side[i] = factors[i][..i].iter().zip(&side[..i]).fold(side[i], subtract);
    }
    for i in (0..N).rev() {
        side[i] = factors[i][i + 1..].iter().zip(&side[i + 1..]).rfold(side[i], subtract) * (F::ONE / factors[i][i]);
    }
}

pub fn inverse_of<'a, F: Float, const N: usize>(
    factors: &[F],
    order: &[u8; N],
    room: &'a mut Room<F, N>,
) -> &'a mut [Row<F>] {
    let x = room.zeros(N);
    x.iter_mut().zip(order).for_each(|(row, &from)| row[usize::from(from)] = F::ONE);
    solve_both(factors, x, N);
    x
}

#[inline(always)]
fn substitute_with<V: Pack>(n: usize, triangle: &[V::Number], sides: &mut [V::Number], is_upper: bool, is_unit: bool) {
    let (mut room, columns) = (Room::<_>::new(), sides.len() / n);
    let x = room.zeros(n);
    row::read_with::<V>(x, sides, columns);
    solve_with::<V>(triangle, x, columns, is_upper, if is_unit { Diagonal::One } else { Diagonal::Divide });
    row::write_with::<V>(x, sides, columns);
}

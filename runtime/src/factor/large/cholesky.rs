//! Cholesky factorisation, four rows of `Lᵀ` at a time, with the bits of the generic code.

use super::Float;
use super::rows::{LIMIT, Room, Row, dispatched, registers, store_within};
use crate::arch::{Pack, widest};
use crate::factor::cholesky::{is_tiny, lift};
use crate::{Element, Real};

const BLOCK: usize = 4;

dispatched! {
    /// What it writes below the diagonal of `upper` has no meaning.
    factor(n: usize, a: &[F], upper: &mut [F]) -> bool = factor_with for n;
}

#[inline(always)]
fn factor_with<V: Pack>(n: usize, a: &[V::Float], upper: &mut [V::Float]) -> bool {
    assert!(V::SIDE <= n && n <= LIMIT);
    let (mut first, mut second) = (Room::<_>::new(), Room::<_>::new());
    let (rows, factors) = (first.zeros(n.next_multiple_of(BLOCK)), second.zeros(n.next_multiple_of(BLOCK)));
    for left in registers::<V>(0..n) {
        for top in 0..(left + V::WIDTH).min(n).div_ceil(V::SIDE) {
            let top = (top * V::SIDE).min(n - V::SIDE);
            let (columns, rows) = (V::load_columns(a, (n, n), left, top), &mut rows[top..top + V::SIDE]);
            each_of!(k, V::SIDE, { rows[k].set(left, columns[k]) });
        }
    }
    let tolerance = <V::Float>::from_f64(n as f64) * Real::EPSILON;
    let (mut pivots, mut valid) = (Row([Element::ONE; LIMIT]), true);
    for top in (0..n).step_by(BLOCK) {
        let (done, rest) = rows.split_at_mut(top);
        let (Some(block), top) = (rest.first_chunk_mut::<BLOCK>(), top & (LIMIT - BLOCK)) else { break };
        let mut left = top / V::WIDTH * V::WIDTH;
        while left + V::WIDTH < n {
            subtract_done::<V, 2>(block, done, factors, top, left);
            left += 2 * V::WIDTH;
        }
        if left < n {
            subtract_done::<V, 1>(block, done, factors, top, left);
        }
        // The corner sets the pace, so it is factored in scalars, which need no trip through memory.
        let mut corner = build!(i < BLOCK, j < BLOCK, block[i][top + j]);
        let (mut ratios, mut scales) = (corner, [[<V::Float>::ZERO; 2]; BLOCK]);
        each!(k < BLOCK, {
            if top + k < n {
                let pivot = corner[k][k];
                valid &= a[(top + k) * (n + 1)].abs() * tolerance < pivot;
                pivots[top + k] = pivot;
                // A branch keeps the rare lift out of the chain from one pivot to the next.
                if is_tiny(pivot) {
                    core::hint::cold_path();
                    scales[k] = [lift(pivot), <V::Float>::ONE / (pivot * lift(pivot))];
                    ratios[k] = build!(i < BLOCK, corner[k][i] * scales[k][0] * scales[k][1]);
                } else {
                    scales[k] = [Element::ONE, <V::Float>::ONE / pivot];
                    ratios[k] = build!(i < BLOCK, corner[k][i] * scales[k][1]);
                }
                each!(i < BLOCK, j < BLOCK, {
                    if k < i && i <= j {
                        corner[i][j] = Element::subtract_product(corner[i][j], corner[k][j], ratios[k][i]);
                    }
                });
            }
        });
        let factors = &mut factors[top..top + BLOCK];
        for j in registers::<V>(top..n) {
            let mut part = build!(i < BLOCK, block[i].get::<V>(j));
            each!(i < BLOCK, {
                each!(k < BLOCK, {
                    part[i] =
                        if k < i { V::subtract_product(part[i], part[k], V::splat(ratios[k][i])) } else { part[i] };
                });
                block[i].set(j, part[i]);
                factors[i].set(j, part[i] * V::splat(scales[i][0]) * V::splat(scales[i][1]));
            });
        }
    }
    let mut scales = Row::ZERO;
    for j in registers::<V>(0..n) {
        pivots.set(j, pivots.get::<V>(j).sqrt());
        scales.set(j, V::ONE / pivots.get(j));
    }
    for (k, row) in rows[..n].iter().enumerate() {
        let (upper, scale) = (&mut upper[k * n..], V::splat(scales[k]));
        // A register may spill into the next row, which is written after it.
        for j in registers::<V>(k..n) {
            store_within(row.get::<V>(j) * scale, &mut upper[j..]);
        }
        upper[k] = pivots[k];
    }
    valid
}

#[inline(always)]
fn subtract_done<V: Pack, const ACROSS: usize>(
    block: &mut [Row<V::Float>; BLOCK],
    done: &[Row<V::Float>],
    factors: &[Row<V::Float>],
    top: usize,
    left: usize,
) {
    let mut sums = build!(i < BLOCK, j < ACROSS, block[i].get::<V>(left + j * V::WIDTH));
    for (row, factors) in done.iter().zip(factors) {
        let parts = build!(j < ACROSS, row.get::<V>(left + j * V::WIDTH));
        each!(i < BLOCK, j < ACROSS, {
            sums[i][j] = V::subtract_product(sums[i][j], parts[j], V::splat(factors[top + i]))
        });
    }
    each!(i < BLOCK, j < ACROSS, { block[i].set(left + j * V::WIDTH, sums[i][j]) });
}

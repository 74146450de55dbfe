//! Cholesky factorisation, four rows of `Lᵀ` at a time, with the bits of the generic code.

use super::row::{Row, dispatched, registers, store_within, tiles};
use crate::dense::choose::LIMIT;
use crate::dense::pack::{Pack, widest};
use crate::dense::scaling::{is_tiny, lift};
use crate::number::Float;
use crate::{Element, Real};
use core::mem::MaybeUninit;

const BLOCK: usize = 4;

dispatched! {
    /// What it writes below the diagonal of `upper` has no meaning.
    factor(n: usize, a: &[F], upper: &mut [F]) -> bool = factor_with for n;
}

/// An upper triangle of whole blocks and registers. Clearing the rest would take a quarter of the time.
///
/// Rows and columns wrap around, which spares a check.
struct Triangle<F>(MaybeUninit<[Row<F>; LIMIT]>);

impl<F: Float> Triangle<F> {
    #[inline(always)]
    fn position<V: Pack>(row: usize, column: usize) -> usize {
        row % LIMIT * LIMIT + (column & (LIMIT - V::WIDTH))
    }

    #[inline(always)]
    fn set<V: Pack<Number = F>>(&mut self, row: usize, column: usize, value: V) {
        // SAFETY: a row is exactly its numbers, and the register is within it and aligned.
        unsafe { self.0.as_mut_ptr().cast::<F>().add(Self::position::<V>(row, column)).cast::<V>().write(value) }
    }

    /// # Safety
    /// Those numbers have been set.
    #[inline(always)]
    unsafe fn get<V: Pack<Number = F>>(&self, row: usize, column: usize) -> V {
        // SAFETY: as in `set`, and the caller's promise.
        unsafe { self.0.as_ptr().cast::<F>().add(Self::position::<V>(row, column)).cast::<V>().read() }
    }
}

/// With `size` for `n` rounded up to whole blocks, each row of the block at `top` has the registers that cover
/// `top..size`. `rows` has them from the start, and `factors` once that block is done. Nothing else is read.
#[inline(always)]
fn factor_with<V: Pack>(n: usize, a: &[V::Number], upper: &mut [V::Number]) -> bool {
    assert!((BLOCK..=LIMIT).contains(&n) && a.len() == n * n && upper.len() == n * n);
    let (mut rows, mut factors) = (Triangle(MaybeUninit::uninit()), Triangle(MaybeUninit::uninit()));
    let size = n.next_multiple_of(BLOCK);
    for left in registers::<V>(0..size) {
        let end = (left + V::WIDTH).next_multiple_of(BLOCK);
        if end > n {
            each!(k < BLOCK, { rows.set(size - BLOCK + k, left, V::ZERO) });
        }
        for top in tiles::<V>(end.min(n), n) {
            let columns = V::load_columns(a, (n, n), left, top);
            each_of!(k, V::SIDE, { rows.set(top + k, left, columns[k]) });
        }
    }
    let tolerance = <V::Number>::from_f64(n as f64) * <V::Number>::EPSILON;
    let (mut pivots, mut valid) = (Row([Element::ONE; LIMIT]), true);
    for top in (0..size / BLOCK).map(|block| (block * BLOCK) & (LIMIT - BLOCK)) {
        let mut left = top / V::WIDTH * V::WIDTH;
        // SAFETY: these registers and the corner are within `top..size`, and the blocks above are done.
        let mut corner = unsafe {
            while top > 0 && left + V::WIDTH < size {
                subtract_done::<V, 2>(&mut rows, &factors, top, left);
                left += 2 * V::WIDTH;
            }
            if top > 0 && left < size {
                subtract_done::<V, 1>(&mut rows, &factors, top, left);
            }
            // The corner sets the pace, so it is factored in scalars, which need no trip through memory.
            build!(i < BLOCK, j < BLOCK, rows.get::<V::Number>(top + i, top + j))
        };
        let (mut ratios, mut scales, mut is_lifted) = (corner, [[<V::Number>::ZERO; 2]; BLOCK], false);
        each!(k < BLOCK, {
            if top + k < n {
                let pivot = corner[k][k];
                valid &= a[(top + k) * (n + 1)].abs() * tolerance < pivot;
                pivots[top + k] = pivot;
                // A branch keeps the rare lift out of the chain from one pivot to the next.
                if is_tiny(pivot) {
                    core::hint::cold_path();
                    (scales[k], is_lifted) = ([lift(pivot), <V::Number>::ONE / (pivot * lift(pivot))], true);
                    ratios[k] = build!(i < BLOCK, corner[k][i] * scales[k][0] * scales[k][1]);
                } else {
                    scales[k] = [Element::ONE, <V::Number>::ONE / pivot];
                    ratios[k] = build!(i < BLOCK, corner[k][i] * scales[k][1]);
                }
                each!(i < BLOCK, j < BLOCK, {
                    if k < i && i <= j {
                        corner[i][j] = Element::subtract_product(corner[i][j], corner[k][j], ratios[k][i]);
                    }
                });
            }
        });
        for j in registers::<V>(top..size) {
            // SAFETY: as above.
            let mut part = build!(i < BLOCK, unsafe { rows.get::<V>(top + i, j) });
            each!(i < BLOCK, {
                each!(k < BLOCK, {
                    part[i] =
                        if k < i { V::subtract_product(part[i], part[k], V::splat(ratios[k][i])) } else { part[i] };
                });
                rows.set(top + i, j, part[i]);
            });
            if is_lifted {
                core::hint::cold_path();
                part = build!(i < BLOCK, (part[i] * V::splat(scales[i][0])).hidden());
            }
            each!(i < BLOCK, { factors.set(top + i, j, part[i] * V::splat(scales[i][1])) });
        }
    }
    let mut scales = Row::ZERO;
    for j in registers::<V>(0..n) {
        pivots.set(j, pivots.get::<V>(j).sqrt());
        scales.set(j, V::ONE / pivots.get(j));
    }
    // The last register of a row may spill into the next, where anything with a meaning is written after it.
    for j in registers::<V>(0..n).rev() {
        for k in 0..(j + V::WIDTH).min(n) {
            // SAFETY: the register reaches the diagonal of this row.
            store_within(unsafe { rows.get::<V>(k, j) } * V::splat(scales[k]), &mut upper[k * n + j..]);
        }
    }
    (0..n).for_each(|k| upper[k * (n + 1)] = pivots[k]);
    valid
}

/// # Safety
/// `rows` has these registers down to the end of the block, and `factors` has the block's columns above it.
#[inline(always)]
unsafe fn subtract_done<V: Pack, const ACROSS: usize>(
    rows: &mut Triangle<V::Number>,
    factors: &Triangle<V::Number>,
    top: usize,
    left: usize,
) {
    // SAFETY: the caller's promise.
    let mut sums = build!(i < BLOCK, j < ACROSS, unsafe { rows.get::<V>(top + i, left + j * V::WIDTH) });
    for done in (0..top / BLOCK).map(|block| (block * BLOCK) & (LIMIT - BLOCK)) {
        each!(k < BLOCK, i < BLOCK, j < ACROSS, {
            // SAFETY: the caller's promise.
            let (part, factor) = unsafe { (rows.get(done + k, left + j * V::WIDTH), factors.get(done + k, top + i)) };
            sums[i][j] = V::subtract_product(sums[i][j], part, V::splat(factor));
        });
    }
    each!(i < BLOCK, j < ACROSS, { rows.set(top + i, left + j * V::WIDTH, sums[i][j]) });
}

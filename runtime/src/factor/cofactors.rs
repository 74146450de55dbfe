//! The cofactors of a large matrix, which are the gradient of its determinant. A singular matrix has them too.

use super::inverse;
use super::pivoted::swap_if;
use crate::number::Peek;
use crate::{Field, Matrix};

type Square<T, const N: usize> = Matrix<T, N, N>;

#[cfg_attr(not(unoptimised), inline(always))]
fn largest<T: Field, const N: usize>(entries: [T; N]) -> T {
    let mut best = T::ZERO;
    each!(k < N, { best = T::choose(T::outweighs(entries[k], best), entries[k], best) });
    best
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn cofactors<T: Field, const N: usize>(determinant: T, a: Square<T, N>) -> Square<T, N> {
    let inverse = inverse::unchecked(a);
    let quick = inverse.transpose() * determinant;
    // Near a singular matrix the determinant and the inverse have different errors, which do not cancel.
    let condition = largest(build!(i < N, largest(a.0[i]))) * largest(build!(i < N, largest(inverse.0[i])));
    let limit = (0..8).fold(T::ONE, |limit, _| limit + limit);
    let is_safe = T::outweighs(limit, condition + quick.sum() * T::ZERO) & T::outweighs(determinant, T::ZERO);
    if is_safe.everywhere() {
        return quick;
    }
    let careful = out_of_line!(T, {
        let (left, pivots, right) = diagonalised(a);
        let mut scaled = left;
        seldom!(i < N, {
            // The pivots descend, so taking them from both ends keeps the product in range.
            let mut others = T::ONE;
            seldom!(step < N, {
                let k = if step.is_multiple_of(2) { step / 2 } else { N - 1 - step / 2 };
                others = if k == i { others } else { others * pivots[k] };
            });
            scaled.0[i] = build!(j < N, left.0[i][j] * others);
        });
        (right * scaled).transpose()
    });
    Matrix(build!(i < N, j < N, T::choose(is_safe, quick.0[i][j], careful.0[i][j])))
}

/// Matrices for which `left * a * right` is the diagonal of pivots, and whose own determinants are one. Complete pivoting
/// keeps them well conditioned, whatever the rank.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn diagonalised<T: Field, const N: usize>(Matrix(mut a): Square<T, N>) -> (Square<T, N>, [T; N], Square<T, N>) {
    // The second is transposed, so that both change by rows.
    let (Matrix(mut left), Matrix(mut right)) = (Matrix::identity(), Matrix::identity());
    seldom!(k < N, {
        a = Matrix(with_best_row_at(k, a, &mut left)).transpose().0;
        a = Matrix(with_best_row_at(k, a, &mut right)).transpose().0;
        let pivot = or_one(a[k][k]);
        seldom!(i < N, {
            if i > k {
                let (down, across) = (T::quotient(a[i][k], pivot), T::quotient(a[k][i], pivot));
                a[i] = build!(j < N, if j > k { T::subtract_product(a[i][j], down, a[k][j]) } else { T::ZERO });
                left[i] = build!(j < N, T::subtract_product(left[i][j], down, left[k][j]));
                right[i] = build!(j < N, T::subtract_product(right[i][j], across, right[k][j]));
            }
        });
        a[k] = build!(j < N, if j == k { a[k][k] } else { T::ZERO });
    });
    (Matrix(left), build!(k < N, a[k][k]), Matrix(right).transpose())
}

/// A pivot to divide by. After one that is zero there are only zeros.
#[inline(always)]
pub fn or_one<T: Field>(pivot: T) -> T {
    T::choose(T::outweighs(pivot, T::ZERO), pivot, T::ONE)
}

/// Brings up the row with the largest entry. The row that gives way is negated, which keeps the determinant.
#[cfg_attr(not(unoptimised), inline(always))]
fn with_best_row_at<T: Field, const N: usize>(k: usize, mut a: [[T; N]; N], record: &mut [[T; N]; N]) -> [[T; N]; N] {
    seldom!(i < N, {
        if i > k {
            let is_better = T::outweighs(largest(a[i]), largest(a[k]));
            for rows in [&mut a, &mut *record] {
                swap_if(is_better, rows, k, i);
                rows[i] = build!(j < N, T::choose(is_better, -rows[i][j], rows[i][j]));
            }
        }
    });
    a
}

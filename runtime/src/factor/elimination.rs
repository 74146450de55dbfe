//! The unchecked inverse above the closed forms, over any field.
//!
//! This is LU with each pivot taken from its *row*, which is as accurate as taking it from its
//! column. Only rows of the result then change places, and vector code can store those anywhere.

use super::pivoted::{improvements, swap_if};
use super::triangular::backward;
use crate::{Field, Mask};

#[cfg_attr(not(unoptimised), inline(always))]
pub fn inverse<T: Field, const N: usize>(mut a: [[T; N]; N]) -> [[T; N]; N] {
    let mut moves = [[<T::Condition>::uniform(false); N]; N];
    // Column `k` of `L⁻¹` takes the place of the column that step `k` clears.
    each!(k < N, {
        moves[k] = bring_pivot_forward(&mut a, k);
        let scale = T::reciprocal(a[k][k]);
        a[k] = build!(j < N, if j == k { scale } else { a[k][j] * scale });
        each!(i < N, {
            if i > k {
                let factor = core::mem::replace(&mut a[i][k], T::ZERO);
                a[i] = build!(j < N, T::subtract_product(a[i][j], factor, a[k][j]));
            }
        });
    });
    let mut x = backward(&a, build!(i < N, j < N, if j <= i { a[i][j] } else { T::ZERO }), inlined!(|_, value| value));
    each!(step < N, j < N, {
        let k = N - 1 - step;
        if j > k {
            swap_if(moves[k][j], &mut x, j - 1, j);
        }
    });
    x
}

/// Moves the first largest entry of `a[k][k..]` to column `k`, and keeps the other columns in order.
/// Returns, for each `j`, whether it exchanged columns `j - 1` and `j`.
#[cfg_attr(not(unoptimised), inline(always))]
fn bring_pivot_forward<T: Field, const N: usize>(a: &mut [[T; N]; N], k: usize) -> [T::Condition; N] {
    let mut moves = improvements(a[k], k);
    let mut is_found = <T::Condition>::uniform(false);
    each!(back < N, {
        let j = N - 1 - back;
        if j > k {
            is_found = is_found | moves[j];
            moves[j] = is_found;
            each!(i < N, {
                let (left, right) = (a[i][j - 1], a[i][j]);
                (a[i][j - 1], a[i][j]) = (T::choose(is_found, right, left), T::choose(is_found, left, right));
            });
        }
    });
    moves
}

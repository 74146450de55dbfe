//! Closed forms, and the determinants of elements that do not round.

use super::pivoted::Pivoted;
use crate::dense::choose::CLOSED_LIMIT;
use crate::dense::product;
use crate::{Element, Field, Matrix, Real};
use smallmatrix_macros::closed_form;

/// The closed form, unless a formula has computed it already.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn closed_or<T: Element, const N: usize>(closed: Option<T>, grid: [[T; N]; N]) -> T {
    let (None, m) = (closed, Matrix(grid)) else { return closed.unwrap_or(T::ZERO) };
    let Matrix([[determinant]]) = closed_form!(determinant);
    determinant
}

/// Above the closed forms this pivots.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn in_field<T: Field, const N: usize>(closed: Option<T>, grid: [[T; N]; N]) -> T {
    if const { N <= CLOSED_LIMIT } {
        closed_or(closed, grid)
    } else {
        out_of_line!(T, Pivoted::new(grid).determinant())
    }
}

/// Above the closed forms this is Bird's method, which needs no division.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn in_ring<T: Element, const N: usize>(closed: Option<T>, grid: [[T; N]; N]) -> T {
    if const { N <= CLOSED_LIMIT } {
        return closed_or(closed, grid);
    }
    out_of_line!(T, {
        let mut current = grid;
        for _ in 1..N {
            let mut below = T::ZERO;
            each!(step < N, {
                let i = N - 1 - step;
                below = below - core::mem::replace(&mut current[i][i], below);
                each!(j < N, { current[i][j] = if j < i { T::ZERO } else { current[i][j] } });
            });
            current = product(&current, &grid);
        }
        if N % 2 == 1 { current[0][0] } else { T::negate(current[0][0]) }
    })
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn adjugate<T: Element, const N: usize>(m: Matrix<T, N, N>) -> Matrix<T, N, N> {
    closed_form!(adjugate)
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn permanent<T: Element, const N: usize>(m: Matrix<T, N, N>) -> T {
    let Matrix([[permanent]]) = closed_form!(permanent);
    permanent
}

/// The sum of the entries, by whole rows so that it vectorises.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn total<T: Real, const N: usize>(m: Matrix<T, N, N>) -> T {
    let mut columns = m.row(0);
    each!(i < N, { columns = if i == 0 { columns } else { columns + m.row(i) } });
    columns.sum()
}

//! Closed forms, and the determinants of elements that do not round.

use super::pivoted::Pivoted;
use crate::dense::choose::CLOSED_LIMIT;
use crate::dense::product;
use crate::number::parts::{peak, size};
use crate::{Element, Field, Matrix, Real, RealOrComplex};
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
fn permanent<T: Element, const N: usize>(m: Matrix<T, N, N>) -> T {
    let Matrix([[permanent]]) = closed_form!(permanent);
    permanent
}

/// The determinant, the sum of the magnitudes of its terms, and that of the entries.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn measures<T: RealOrComplex, const N: usize>(m: Matrix<T, N, N>, determinant: T) -> [T::Part; 3] {
    let m = m.map(size);
    let permanent = if const { N == 3 } {
        // In the order of the vector code.
        let Matrix([first, a, b]) = m.with_shape::<3, 3>();
        let term = |j: usize| (a[(j + 1) % 3] * b[(j + 2) % 3] + a[(j + 2) % 3] * b[(j + 1) % 3]) * first[j];
        term(0) + term(1) + term(2)
    } else {
        permanent(m)
    };
    [peak(determinant), permanent, total(m)]
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn column_sums<T: Real, const N: usize>(m: Matrix<T, N, N>) -> Matrix<T, 1, N> {
    let mut sums = m.row(0);
    each!(i < N, { sums = if i == 0 { sums } else { sums + m.row(i) } });
    sums
}

/// The sum of the entries, by whole rows so that it vectorises.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn total<T: Real, const N: usize>(m: Matrix<T, N, N>) -> T {
    column_sums(m).sum()
}

//! Determinants.

use super::Matrix;
use crate::factor::{self, Pivoted};
use crate::shape::Square;
use crate::{Commutative, Element, Field, RealOrComplex};
use smallmatrix_macros::closed_form;

/// The largest size that has closed forms.
pub const CLOSED_FORM_LIMIT: usize = closed_form!(limit);

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The determinant: a closed form up to 4x4, and pivoted above.
    ///
    /// For integers it is exact whenever the result fits the type. The closed forms are not scaled, so
    /// their products of two to four entries must stay in range; `lu` has no such limit.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn determinant(self) -> T
    where
        T: Commutative,
        (): Square<R, C>,
    {
        T::narrow(T::determinant_of(self.with_shape::<R, R>().widen().0))
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn closed<T: Element, const N: usize>(m: Matrix<T, N, N>) -> T {
    let Matrix([[determinant]]) = closed_form!(determinant);
    determinant
}

/// Above the closed forms this pivots.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn in_field<T: Field, const N: usize>(grid: [[T; N]; N]) -> T {
    if const { N <= CLOSED_FORM_LIMIT } {
        closed(Matrix(grid))
    } else {
        out_of_line!(T, Pivoted::new(grid).determinant())
    }
}

/// Like [`in_field`], for numbers that have a range.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn in_floats<T: RealOrComplex, const N: usize>(grid: [[T; N]; N]) -> T {
    if const { N <= CLOSED_FORM_LIMIT } { closed(Matrix(grid)) } else { factor::determinant::pivoted(grid) }
}

/// Above the closed forms this is Bird's method, which needs no division.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn in_ring<T: Element, const N: usize>(grid: [[T; N]; N]) -> T {
    if const { N <= CLOSED_FORM_LIMIT } {
        return closed(Matrix(grid));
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
            current = super::product::product(&current, &grid);
        }
        if N % 2 == 1 { current[0][0] } else { T::negate(current[0][0]) }
    })
}

//! Determinants.

use super::Matrix;
use crate::factor::Pivoted;
pub use crate::factor::determinant::in_floats;
use crate::shape::Square;
use crate::{Commutative, Element, Field};
use smallmatrix_macros::closed_form;

/// The largest size that has closed forms.
pub const CLOSED_FORM_LIMIT: usize = closed_form!(limit);

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The determinant: a closed form up to 4x4, and pivoted above.
    ///
    /// For integers it is exact whenever the result fits the type. For floats it leaves the range only if its value does.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn determinant(self) -> T
    where
        T: Commutative,
        (): Square<R, C>,
    {
        T::narrow(T::determinant_of(None, self.with_shape::<R, R>().widen().0))
    }
}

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
    if const { N <= CLOSED_FORM_LIMIT } {
        closed_or(closed, grid)
    } else {
        out_of_line!(T, Pivoted::new(grid).determinant())
    }
}

/// Above the closed forms this is Bird's method, which needs no division.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn in_ring<T: Element, const N: usize>(closed: Option<T>, grid: [[T; N]; N]) -> T {
    if const { N <= CLOSED_FORM_LIMIT } {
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
            current = super::product::product(&current, &grid);
        }
        if N % 2 == 1 { current[0][0] } else { T::negate(current[0][0]) }
    })
}

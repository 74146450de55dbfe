//! Substitution, on the rows of several right-hand sides at once.

use crate::dense::{each_lane, rows};
use crate::grid::{flat, flat_mut};
use crate::shape::Square;
use crate::{Commutative, Element, Field, Mask, Matrix};

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The `x` for which `self * x == b`, reading only the lower triangle. It is not checked: a zero on the
    /// diagonal gives infinities or NaN.
    ///
    /// ```
    /// # use smallmatrix::{matrix, vector};
    /// assert_eq!(matrix![2.0, 0.0; 1.0, 4.0].solve_lower(vector![2.0, 9.0]), vector![1.0, 2.0]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve_lower<const K: usize>(self, b: Matrix<T, R, K>) -> Matrix<T, R, K>
    where
        T: Field + Commutative,
        (): Square<R, C>,
    {
        Matrix::narrow(Matrix(lower(&self.with_shape::<R, R>().widen().0, b.widen().0)))
    }

    /// Like [`solve_lower`](Self::solve_lower), with the upper triangle.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve_upper<const K: usize>(self, b: Matrix<T, R, K>) -> Matrix<T, R, K>
    where
        T: Field + Commutative,
        (): Square<R, C>,
    {
        Matrix::narrow(Matrix(upper(&self.with_shape::<R, R>().widen().0, b.widen().0)))
    }
}

macro_rules! solvers {
    ($($name:ident $direction:ident $is_upper:literal $is_unit:literal,)*) => {$(
        #[cfg_attr(not(unoptimised), inline(always))]
        pub fn $name<T: Field, const N: usize, const K: usize>(triangle: &[[T; N]; N], mut rows: [[T; K]; N]) -> [[T; K]; N] {
            if takes!(Rows: T, Substitution, N, K) {
                each_lane!(T, N, K, Mask::uniform(true), [triangle = flat(triangle)] [rows = flat_mut(&mut rows)] {
                    rows::substitute(N, triangle, rows, $is_upper, $is_unit);
                    true
                });
                rows
            } else {
                $direction(triangle, rows, inlined!(|i, value| if $is_unit { value } else { T::quotient(value, triangle[i][i]) }))
            }
        }
    )*};
}

solvers!(lower forward false false, unit_lower forward false true, upper backward true false,);

/// `rows[target] -= factor * rows[source]`.
#[cfg_attr(not(unoptimised), inline(always))]
fn eliminate<T: Field, const N: usize, const K: usize>(
    rows: &mut [[T; K]; N],
    target: usize,
    factor: T,
    source: usize,
) {
    each!(j < K, { rows[target][j] = T::subtract_product(rows[target][j], factor, rows[source][j]) });
}

/// Solves with the strict lower triangle of `lower` and a diagonal that `finish(i, value)` divides by.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn forward<T: Field, const N: usize, const K: usize>(
    lower: &[[T; N]; N],
    mut rows: [[T; K]; N],
    finish: impl Fn(usize, T) -> T,
) -> [[T; K]; N] {
    each!(i < N, {
        each!(k < N, {
            if k < i {
                eliminate(&mut rows, i, lower[i][k], k);
            }
        });
        rows[i] = build!(j < K, finish(i, rows[i][j]));
    });
    rows
}

/// Like [`forward`], with the strict upper triangle.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn backward<T: Field, const N: usize, const K: usize>(
    upper: &[[T; N]; N],
    mut rows: [[T; K]; N],
    finish: impl Fn(usize, T) -> T,
) -> [[T; K]; N] {
    each!(step < N, {
        let i = N - 1 - step;
        // The row solved last comes last, so the others need not wait for it.
        each!(earlier < N, {
            if earlier < step {
                eliminate(&mut rows, i, upper[i][N - 1 - earlier], N - 1 - earlier);
            }
        });
        rows[i] = build!(j < K, finish(i, rows[i][j]));
    });
    rows
}

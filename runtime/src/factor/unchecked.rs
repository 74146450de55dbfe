//! The factorisations that formulas have too, which neither pivot nor check.

use super::triangular::{backward, forward};
use crate::shape::Square;
use crate::{Commutative, Element, Field, Matrix, RealOrComplex};

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The lower triangular `L` for which `L * Lᴴ == self`, reading only the lower triangle. Unlike
    /// [`cholesky`](Self::cholesky) it is not checked: a matrix that is not positive definite gives infinities or NaN.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn cholesky_lower(self) -> Matrix<T, R, R>
    where
        T: RealOrComplex,
        (): Square<R, C>,
    {
        self.cholesky_masked().0.lower()
    }

    /// The `x` for which `self * x == b`, by `L * D * Lᵀ` without pivoting, reading only the lower triangle.
    ///
    /// That is stable for a positive or negative definite matrix, at any scale. It is not checked: a zero pivot gives
    /// infinities or NaN.
    ///
    /// ```
    /// # use smallmatrix::{matrix, vector};
    /// assert_eq!(matrix![4.0, 2.0; 2.0, 3.0].solve_symmetric(vector![8.0, 8.0]), vector![1.0, 2.0]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve_symmetric<const K: usize>(self, b: Matrix<T, R, K>) -> Matrix<T, R, K>
    where
        T: Field + Commutative,
        (): Square<R, C>,
    {
        let (a, b) = (self.with_shape::<R, R>().widen().0, b.widen().0);
        Matrix::narrow(Matrix(if const { R > 4 } { out_of_line!(T, solve(a, b)) } else { solve(a, b) }))
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn solve<T: Field, const N: usize, const K: usize>(mut scaled: [[T; N]; N], b: [[T; K]; N]) -> [[T; K]; N] {
    // `scaled` becomes `L * D`.
    let (mut lower, mut scales) = ([[T::ZERO; N]; N], [T::ZERO; N]);
    each!(j < N, i < N, {
        if i >= j {
            each!(k < N, {
                if k < j {
                    scaled[i][j] = T::subtract_product(scaled[i][j], scaled[i][k], lower[j][k]);
                }
            });
            if i == j {
                scales[j] = T::reciprocal(scaled[j][j]);
            } else {
                lower[i][j] = scaled[i][j] * scales[j];
            }
        }
    });
    let halfway = forward(&lower, b, inlined!(|_, value| value));
    backward(&Matrix(lower).transpose().0, build!(i < N, j < K, halfway[i][j] * scales[i]), inlined!(|_, value| value))
}

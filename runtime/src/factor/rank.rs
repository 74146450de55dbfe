//! The pseudo-inverse and the rank, from singular values.

use super::derivatives::variation;
use super::svd::Svd;
use crate::dense::scaling::error_bound;
use crate::number::parts::constant;
use crate::shape::Min;
use crate::{Element, Matrix, Real};

impl<T: Real, const R: usize, const C: usize, const K: usize> Svd<T, R, C, K> {
    /// The pseudo-inverse, with values of at most `tolerance` times the largest taken for zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pseudo_inverse(&self, tolerance: T) -> Matrix<T, C, R> {
        let (values, v, zero) = (self.values.widen(), self.v.widen().0, <T::Wide>::ZERO);
        let floor = values[0] * tolerance.widen();
        let weighted = build!(i < C, k < K, Real::select(values[k].abs().less_equal(floor), zero, v[i][k] / values[k]));
        Matrix::narrow(Matrix(weighted) * self.u.widen().transpose())
    }

    /// The number of values above `tolerance` times the largest.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn rank(&self, tolerance: T) -> usize
    where
        T: Real<Mask = bool>,
    {
        self.values
            .iter()
            .filter(|value| value.widen().abs().greater(self.values[0].widen() * tolerance.widen()))
            .count()
    }
}

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The Moore-Penrose pseudo-inverse. Singular values that rounding alone could explain are taken for
    /// zero; [`Svd::pseudo_inverse`] takes a tolerance of your own. Input that is not finite gives NaN.
    ///
    /// ```
    /// # use smallmatrix::matrix;
    /// assert_eq!(matrix![2.0, 0.0; 0.0, 0.0; 0.0, 0.0].pseudo_inverse(), matrix![0.5, 0.0, 0.0; 0.0, 0.0, 0.0]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "pinv")]
    pub fn pseudo_inverse<const K: usize>(self) -> Matrix<T, C, R>
    where
        T: Real,
        (): Min<R, C, K>,
    {
        let a = self.widen();
        let Svd { u, values, v } = a.svd::<K>();
        let x = Svd { u, values, v }.pseudo_inverse(Self::rounding());
        if const { !T::MAY_CARRY_DERIVATIVES } {
            return Matrix::narrow(x);
        }
        // Singular vectors have no derivative where values repeat. But with them held still, these span the
        // rows and the columns of `a` for as long as its rank stays the same.
        let (zero, one) = (<T::Wide>::ZERO, <T::Wide>::ONE);
        let is_dropped = build!(k < K, values[k].less_equal(values[0] * Self::rounding()));
        let weights = build!(k < K, Real::select(is_dropped[k], zero, constant(one / values[k])));
        let rows = a.transpose() * Matrix(build!(i < R, k < K, constant(u.0[i][k]) * weights[k]));
        let columns = (a * Matrix(build!(j < C, k < K, constant(v.0[j][k]) * weights[k]))).transpose();
        let columns = Matrix(build!(k < K, i < R, columns.0[k][i] * weights[k]));
        let filler = Matrix(build!(k < K, l < K, if k == l { Real::select(is_dropped[k], one, zero) } else { zero }));
        Matrix::narrow(x.map(constant) + (rows * (columns * a * rows + filler).inverse() * columns).map(variation))
    }

    /// The number of singular values that rounding alone cannot explain, and 0 if an entry is not finite.
    /// [`Svd::rank`] takes a tolerance of your own.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn rank<const K: usize>(self) -> usize
    where
        T: Real<Mask = bool>,
        (): Min<R, C, K>,
    {
        let values = self.widen().svd::<K>().values;
        values.iter().filter(|value| value.greater(values[0] * Self::rounding())).count()
    }

    /// The error of the SVD, and for narrow floats that of the entries, as a share of the largest value.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn rounding() -> T::Wide
    where
        T: Real,
    {
        error_bound::<T::Wide>(R.max(C)) + T::EPSILON.widen()
    }
}

//! The functions that compare, on each entry of a matrix.

use super::{Ordered, absolute_value, maximum, minimum};
use crate::Matrix;

impl<T: Ordered, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The absolute value of each entry.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn abs(self) -> Matrix<T, R, C> {
        Matrix(build!(i < R, j < C, absolute_value(self.0[i][j])))
    }

    /// The largest whole number that is not above each entry.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn floor(self) -> Matrix<T, R, C>
    where
        T: crate::Real,
    {
        Matrix(build!(i < R, j < C, self.0[i][j].floor()))
    }

    /// The smaller of each pair of entries. One NaN gives the other entry.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "min")]
    pub fn minimum(self, other: Matrix<T, R, C>) -> Matrix<T, R, C> {
        Matrix(build!(i < R, j < C, minimum(self.0[i][j], other.0[i][j])))
    }

    /// The larger of each pair of entries. One NaN gives the other entry.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "max")]
    pub fn maximum(self, other: Matrix<T, R, C>) -> Matrix<T, R, C> {
        Matrix(build!(i < R, j < C, maximum(self.0[i][j], other.0[i][j])))
    }

    /// Brings each entry between those of `low` and `high`. NaN gives `low`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn clamp(self, low: Matrix<T, R, C>, high: Matrix<T, R, C>) -> Matrix<T, R, C> {
        self.maximum(low).minimum(high)
    }
}

//! Cutting blocks out, and joining them.

use crate::shape::{Block, Fits, SameHeight, SameWidth, Sum};
use crate::{Element, Matrix};

impl<T: Copy, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The `H` by `W` block whose top left entry is `(I, J)`, checked at compile time.
    ///
    /// ```
    /// # use smallmatrix::matrix;
    /// assert_eq!(matrix![1, 2, 3; 4, 5, 6].slice::<1, 1, 1, 2>(), matrix![5, 6]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias("slice_1x2", "slice_1x3", "slice_1x4", "slice_2x1", "slice_2x2", "slice_2x3", "slice_2x4"))]
    #[doc(alias(
        "slice_3x1",
        "slice_3x2",
        "slice_3x3",
        "slice_3x4",
        "slice_4x1",
        "slice_4x2",
        "slice_4x3",
        "slice_4x4"
    ))]
    pub fn slice<const I: usize, const J: usize, const H: usize, const W: usize>(self) -> Matrix<T, H, W>
    where
        (): Fits<I, J, H, W, R, C>,
    {
        self.slice_at(I, J)
    }

    /// Replaces the block whose top left entry is `(I, J)`, checked at compile time.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias("set_slice_1x2", "set_slice_1x3", "set_slice_1x4", "set_slice_2x1", "set_slice_2x2"))]
    #[doc(alias("set_slice_2x3", "set_slice_2x4", "set_slice_3x1", "set_slice_3x2", "set_slice_3x3"))]
    #[doc(alias("set_slice_3x4", "set_slice_4x1", "set_slice_4x2", "set_slice_4x3", "set_slice_4x4"))]
    pub fn set_slice<const I: usize, const J: usize, const H: usize, const W: usize>(&mut self, block: Matrix<T, H, W>)
    where
        (): Fits<I, J, H, W, R, C>,
    {
        self.set_slice_at(I, J, block);
    }

    /// The `H` by `W` block whose top left entry is `(top, left)`.
    ///
    /// # Panics
    /// If it does not fit.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[track_caller]
    pub fn slice_at<const H: usize, const W: usize>(self, top: usize, left: usize) -> Matrix<T, H, W> {
        Self::check_fit::<H, W>(top, left);
        Matrix(build!(i < H, j < W, self.0[top + i][left + j]))
    }

    /// Replaces the block whose top left entry is `(top, left)`.
    ///
    /// # Panics
    /// If it does not fit, in which case nothing is changed.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[track_caller]
    pub fn set_slice_at<const H: usize, const W: usize>(&mut self, top: usize, left: usize, block: Matrix<T, H, W>) {
        Self::check_fit::<H, W>(top, left);
        each!(i < H, j < W, { self.0[top + i][left + j] = block.0[i][j] });
    }

    /// This matrix with another on its right.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn hcat<const W: usize, const S: usize>(self, right: impl Block<T, R, W>) -> Matrix<T, R, S>
    where
        (): Sum<C, W, S>,
    {
        let right = right.into_matrix();
        Matrix(build!(i < R, j < S, if j < C { self.0[i][j] } else { right.0[i][j - C] }))
    }

    /// This matrix with another below it.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn vcat<const H: usize, const S: usize>(self, below: impl Block<T, H, C>) -> Matrix<T, S, C>
    where
        (): Sum<R, H, S>,
    {
        let below = below.into_matrix();
        Matrix(build!(i < S, j < C, if i < R { self.0[i][j] } else { below.0[i - R][j] }))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    #[track_caller]
    fn check_fit<const H: usize, const W: usize>(top: usize, left: usize) {
        let fits = H <= R && W <= C && top <= R - H && left <= C - W;
        assert!(fits, "a {H}x{W} slice at ({top}, {left}) does not fit in a {R}x{C} matrix");
    }
}

impl<T: Element, const R: usize, const C: usize> Block<T, R, C> for T
where
    (): SameHeight<R, 1> + SameWidth<C, 1>,
{
    #[inline(always)]
    fn into_matrix(self) -> Matrix<T, R, C> {
        Matrix::uniform(self)
    }
}

//! Entries, rows and columns.

use crate::grid::{flat, flat_mut};
use crate::shape::{Column, Min, Row};
use crate::{Element, Matrix, RowVector, Vector};
use core::ops::{Index, IndexMut};

impl<T, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The entries in reading order.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "data")]
    pub const fn as_slice(&self) -> &[T] {
        flat(&self.0)
    }

    /// The entries in reading order.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub const fn as_mut_slice(&mut self) -> &mut [T] {
        flat_mut(&mut self.0)
    }

    /// Entry `(i, j)`, or `None` if it is out of range.
    #[inline(always)]
    #[doc(alias = "at")]
    pub fn get(&self, i: usize, j: usize) -> Option<&T> {
        self.0.get(i)?.get(j)
    }

    /// Entry `(i, j)`, or `None` if it is out of range.
    #[inline(always)]
    pub fn get_mut(&mut self, i: usize, j: usize) -> Option<&mut T> {
        self.0.get_mut(i)?.get_mut(j)
    }

    #[inline(always)]
    #[track_caller]
    fn check(what: &str, index: usize, count: usize) {
        assert!(index < count, "{what} {index} is out of range for a {R}x{C} matrix");
    }

    #[inline(always)]
    #[track_caller]
    fn check_pair(i: usize, j: usize) {
        assert!(i < R && j < C, "index ({i}, {j}) is out of range for a {R}x{C} matrix");
    }
}

impl<T: Copy, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The rows.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub const fn to_array(self) -> [[T; C]; R] {
        self.0
    }

    /// Row `i`.
    ///
    /// # Panics
    /// If it is out of range.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[track_caller]
    pub fn row(self, i: usize) -> RowVector<T, C> {
        Self::check("row", i, R);
        Matrix([self.0[i]])
    }

    /// Column `j`.
    ///
    /// # Panics
    /// If it is out of range.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[track_caller]
    pub fn column(self, j: usize) -> Vector<T, R> {
        Self::check("column", j, C);
        Matrix(build!(i < R, [self.0[i][j]]))
    }

    /// Replaces row `i`.
    ///
    /// # Panics
    /// If it is out of range.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[track_caller]
    pub fn set_row(&mut self, i: usize, row: impl Row<T, C>) {
        Self::check("row", i, R);
        self.0[i] = row.into_entries();
    }

    /// Replaces column `j`.
    ///
    /// # Panics
    /// If it is out of range.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[track_caller]
    pub fn set_column(&mut self, j: usize, column: impl Column<T, R>) {
        Self::check("column", j, C);
        let column = column.into_entries();
        each!(i < R, { self.0[i][j] = column[i] });
    }

    /// The entries `(k, k)`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn diagonal<const K: usize>(self) -> Vector<T, K>
    where
        (): Min<R, C, K>,
    {
        Matrix(build!(k < K, [self.0[k][k]]))
    }

    /// The same entries in reading order, as `H` rows of `W`. A different number of entries does not build.
    ///
    /// ```
    /// # use smallmatrix::matrix;
    /// assert_eq!(matrix![1, 2, 3; 4, 5, 6].reshape::<3, 2>(), matrix![1, 2; 3, 4; 5, 6]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn reshape<const H: usize, const W: usize>(self) -> Matrix<T, H, W> {
        const { assert!(H * W == R * C, "`reshape` keeps the number of entries") };
        Matrix(build!(i < H, j < W, self.0[(i * W + j) / C][(i * W + j) % C]))
    }

    /// The matrix with rows and columns exchanged.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn transpose(self) -> Matrix<T, C, R> {
        Matrix(crate::grid::entrywise::grid(inlined!(|j, i| self.0[i][j])))
    }

    /// The conjugate transpose.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn adjoint(self) -> Matrix<T, C, R>
    where
        T: Element,
    {
        self.transpose().map(T::conjugate)
    }
}

impl<T, const R: usize, const C: usize> Index<(usize, usize)> for Matrix<T, R, C> {
    type Output = T;
    #[inline(always)]
    #[track_caller]
    fn index(&self, (i, j): (usize, usize)) -> &T {
        Self::check_pair(i, j);
        &self.0[i][j]
    }
}

impl<T, const R: usize, const C: usize> IndexMut<(usize, usize)> for Matrix<T, R, C> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        Self::check_pair(i, j);
        &mut self.0[i][j]
    }
}

/// Counts the entries in reading order.
impl<T, const R: usize, const C: usize> Index<usize> for Matrix<T, R, C> {
    type Output = T;
    #[inline(always)]
    #[track_caller]
    fn index(&self, k: usize) -> &T {
        Self::check("index", k, R * C);
        &self.as_slice()[k]
    }
}

impl<T, const R: usize, const C: usize> IndexMut<usize> for Matrix<T, R, C> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, k: usize) -> &mut T {
        Self::check("index", k, R * C);
        &mut self.as_mut_slice()[k]
    }
}

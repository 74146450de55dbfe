//! Ways to make a matrix.

use crate::shape::{Column, Min, Row};
use crate::{Cast, Element, Field, Matrix, Vector};

impl<T, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The matrix with these rows.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "make_Matrix")]
    pub const fn new(rows: [[T; C]; R]) -> Self {
        Self(rows)
    }

    /// Calls `entry(row, column)` for each entry, in reading order.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn from_fn(mut entry: impl FnMut(usize, usize) -> T) -> Self {
        Self(build!(i < R, j < C, entry(i, j)))
    }
}

impl<T: Copy, const R: usize, const C: usize> Matrix<T, R, C> {
    /// Every entry is `value`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub const fn uniform(value: T) -> Self {
        Self([[value; C]; R])
    }

    /// Stacks vectors or arrays.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn from_rows(rows: [impl Row<T, C>; R]) -> Self {
        Self(build!(i < R, rows[i].into_entries()))
    }

    /// Sets vectors or arrays side by side.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn from_columns(columns: [impl Column<T, R>; C]) -> Self {
        Matrix(build!(j < C, columns[j].into_entries())).transpose()
    }

    /// Applies a function to each entry, in reading order.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn map<U>(self, mut function: impl FnMut(T) -> U) -> Matrix<U, R, C> {
        Matrix(build!(i < R, j < C, function(self.0[i][j])))
    }

    /// Converts each entry, rounding once.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn cast<U>(self) -> Matrix<U, R, C>
    where
        T: Cast<U>,
    {
        self.map(T::cast)
    }
}

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// Every entry is 0.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "zeros")]
    pub const fn zero() -> Self {
        Self::uniform(T::ZERO)
    }

    /// Every entry is 1.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub const fn ones() -> Self {
        Self::uniform(T::ONE)
    }

    /// Entries `(k, k)` are 1 and the others 0.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub const fn identity() -> Self {
        const {
            let (mut identity, mut k) = (Self::zero(), 0);
            while k < R && k < C {
                identity.0[k][k] = T::ONE;
                k += 1;
            }
            identity
        }
    }

    /// Entries `(k, k)` come from `diagonal` and the others are 0.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn from_diagonal<const K: usize>(diagonal: impl Column<T, K>) -> Self
    where
        (): Min<R, C, K>,
    {
        let diagonal = diagonal.into_entries();
        Self(build!(i < R, j < C, if i == j { diagonal[i] } else { T::ZERO }))
    }

    /// `yes` in the lanes where `condition` holds, and `no` in the others.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn select(condition: T::Condition, yes: Self, no: Self) -> Self
    where
        T: Field,
    {
        Self(build!(i < R, j < C, T::choose(condition, yes.0[i][j], no.0[i][j])))
    }
}

impl<T: Element, const R: usize, const C: usize> Default for Matrix<T, R, C> {
    /// The zero matrix.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn default() -> Self {
        Self::zero()
    }
}

conversions! {
    [T, const R: usize, const C: usize] |rows: [[T; C]; R]| -> Matrix<T, R, C> = Self(rows);
    [T, const R: usize, const C: usize] |matrix: Matrix<T, R, C>| -> [[T; C]; R] = matrix.0;
    [T: Copy, const N: usize] |entries: [T; N]| -> Vector<T, N> = Self(build!(k < N, [entries[k]]));
    [T: Copy, const N: usize] |vector: Vector<T, N>| -> [T; N] = build!(k < N, vector.0[k][0]);
}

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn widen(self) -> Matrix<T::Wide, R, C> {
        Matrix(T::widen_all(self.0))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn narrow(wide: Matrix<T::Wide, R, C>) -> Self {
        Self(T::narrow_all(wide.0))
    }
}

//! Iterators over a matrix, and over matrices.

use crate::{Element, Matrix, RowVector, Vector};
use core::iter::{Flatten, Product, Sum};
use core::{array, slice};

impl<T, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The entries in reading order.
    pub fn iter(&self) -> slice::Iter<'_, T> {
        self.as_slice().iter()
    }

    /// The entries in reading order.
    pub fn iter_mut(&mut self) -> slice::IterMut<'_, T> {
        self.as_mut_slice().iter_mut()
    }
}

impl<T: Copy, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The rows, from the top.
    pub fn rows(self) -> array::IntoIter<RowVector<T, C>, R> {
        build!(i < R, self.row(i)).into_iter()
    }

    /// The columns, from the left.
    pub fn columns(self) -> array::IntoIter<Vector<T, R>, C> {
        build!(j < C, self.column(j)).into_iter()
    }
}

impl<T, const R: usize, const C: usize> IntoIterator for Matrix<T, R, C> {
    type Item = T;
    type IntoIter = Flatten<array::IntoIter<[T; C], R>>;
    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter().flatten()
    }
}

impl<'a, T, const R: usize, const C: usize> IntoIterator for &'a Matrix<T, R, C> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T, const R: usize, const C: usize> IntoIterator for &'a mut Matrix<T, R, C> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: Element, const R: usize, const C: usize> Sum for Matrix<T, R, C> {
    fn sum<I: Iterator<Item = Self>>(matrices: I) -> Self {
        matrices.reduce(|sum, matrix| sum + matrix).unwrap_or_default()
    }
}

impl<'a, T: Element, const R: usize, const C: usize> Sum<&'a Self> for Matrix<T, R, C> {
    fn sum<I: Iterator<Item = &'a Self>>(matrices: I) -> Self {
        matrices.copied().sum()
    }
}

impl<T: Element, const N: usize> Product for Matrix<T, N, N> {
    fn product<I: Iterator<Item = Self>>(matrices: I) -> Self {
        matrices.reduce(|product, matrix| product * matrix).unwrap_or(Self::identity())
    }
}

impl<'a, T: Element, const N: usize> Product<&'a Self> for Matrix<T, N, N> {
    fn product<I: Iterator<Item = &'a Self>>(matrices: I) -> Self {
        matrices.copied().product()
    }
}

//! Sums and sums of products. All run in `T::Wide`, in ascending order, and round once.

use crate::dense::{product, write_product};
use crate::shape::{SameLength, ThreeVector};
use crate::{Element, Matrix};

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// `self * other`, left in the type that its sums run in.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn product_wide<const W: usize>(self, other: Matrix<T, C, W>) -> Matrix<T::Wide, R, W> {
        Matrix(product(&self.widen().0, &other.widen().0))
    }

    /// Sets `result` to `self * other`. For large matrices this spares a copy, where `result` is not a
    /// local variable.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "mul_to")]
    pub fn product_into<const W: usize>(&self, other: &Matrix<T, C, W>, result: &mut Matrix<T, R, W>) {
        if !write_product(&self.0, &other.0, &mut result.0) {
            *result = self * other;
        }
    }

    /// `self * other + addend`, rounded to `T` only at the end.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "product")]
    pub fn product_add<const W: usize>(self, other: Matrix<T, C, W>, addend: Matrix<T, R, W>) -> Matrix<T, R, W> {
        Matrix::narrow(self.product_wide(other) + addend.widen())
    }

    /// The sum of the products of corresponding entries. Nothing is conjugated.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn dot<const H: usize, const W: usize>(self, other: Matrix<T, H, W>) -> T
    where
        (): SameLength<R, C, H, W>,
    {
        T::narrow(self.dot_wide(other))
    }

    /// `self.dot(other) + addend`, rounded to `T` only at the end.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn dot_add<const H: usize, const W: usize>(self, other: Matrix<T, H, W>, addend: T) -> T
    where
        (): SameLength<R, C, H, W>,
    {
        T::narrow(self.dot_wide(other) + addend.widen())
    }

    /// The cross product of two vectors of 3 entries. Parallel vectors give exactly zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn cross(self, other: Self) -> Self
    where
        (): ThreeVector<R, C>,
    {
        let (a, b) = (self.widen(), other.widen());
        Self::narrow(Matrix(build!(i < R, j < C, {
            let (next, last) = ((i + j + 1) % 3, (i + j + 2) % 3);
            a[next] * b[last] - a[last] * b[next]
        })))
    }

    /// The sum of all entries.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn sum(self) -> T {
        let (wide, mut sum) = (self.widen().0, Element::ZERO);
        each!(i < R, j < C, { sum = if i + j == 0 { wide[i][j] } else { sum + wide[i][j] } });
        T::narrow(sum)
    }

    /// The sum of the entries `(k, k)`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn trace(self) -> T {
        let mut sum = Element::ZERO;
        each!(k < R, {
            if k < C {
                sum = if k == 0 { self.0[k][k].widen() } else { sum + self.0[k][k].widen() };
            }
        });
        T::narrow(sum)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn dot_wide<const H: usize, const W: usize>(self, other: Matrix<T, H, W>) -> T::Wide {
        let (a, b, mut sum) = (self.widen().0, other.widen(), Element::ZERO);
        each!(i < R, j < C, {
            let (a, b) = (a[i][j], b[i * C + j]);
            sum = if i + j == 0 { a * b } else { Element::add_product(sum, a, b) };
        });
        sum
    }
}

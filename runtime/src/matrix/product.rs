//! Sums and sums of products. All run in `T::Wide`, in ascending order, and round once.

use super::Matrix;
use crate::Element;
use crate::arch::{self, MAX_INLINED_TERMS, Machine};
use crate::shape::{SameLength, ThreeVector};

/// The first term of each entry rounds alone, and each later one is a multiply-add.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn product<T: Element, const R: usize, const K: usize, const C: usize>(
    a: &[[T; K]; R],
    b: &[[T; C]; K],
) -> [[T; C]; R] {
    if const { arch::has_vectors::<T>() }
        && let Some(product) = T::Machine::product(a, b)
    {
        product
    } else if const { arch::has_vectors::<T>() && R * K * C > MAX_INLINED_TERMS } {
        unreachable!("vector code takes every large product")
    } else if const { R * K * C > 2 * MAX_INLINED_TERMS } {
        out_of_line!(T, generic(a, b))
    } else {
        generic(a, b)
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn generic<T: Element, const R: usize, const K: usize, const C: usize>(
    a: &[[T; K]; R],
    b: &[[T; C]; K],
) -> [[T; C]; R] {
    // Whole rows at a time, so that the loops of large sizes vectorise.
    let mut product = [[T::ZERO; C]; R];
    each!(i < R, k < K, {
        let (factor, row, sums) = (a[i][k], &b[k], &mut product[i]);
        each!(j < C, { sums[j] = if k == 0 { factor * row[j] } else { T::add_product(sums[j], factor, row[j]) } });
    });
    product
}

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
        if !arch::write_product(&self.0, &other.0, &mut result.0) {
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

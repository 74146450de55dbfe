//! LDLᴴ factorisation, for matrices that may be only semidefinite.

use super::common::{WidePart, opaque};
use super::pivoted::swap_if;
use super::triangular;
use crate::dense::scaling::error_bound;
use crate::number::Peek;
use crate::number::parts::{divided, is_finite, size};
use crate::shape::Square;
use crate::{Element, Field, Mask, Matrix, Real, RealOrComplex, Vector};

/// `P * A * Pᵀ = L * D * Lᴴ`, for a symmetric or Hermitian positive semidefinite `A`.
#[must_use]
pub struct Ldl<T: RealOrComplex, const N: usize>(#[cfg(not(doc))] Factors<T::Wide, N>, #[cfg(doc)] T);

#[derive(Clone, Copy)]
struct Factors<T: RealOrComplex, const N: usize> {
    lower: [[T; N]; N],
    diagonal: [T::Part; N],
    /// Whether rows `k` and `i` were exchanged, in reading order.
    swaps: [[T::Condition; N]; N],
}

opaque!(Ldl<N>);

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The LDLᴴ factors, or `None` unless the matrix is finite and positive semidefinite to working
    /// precision. Only the lower triangle is read, and the real part of the diagonal.
    ///
    /// Each step takes the row that has kept the largest share of its diagonal entry, so scaling does not
    /// matter. A share of at most `8 + 2R` epsilons counts as zero.
    ///
    /// ```
    /// # use smallmatrix::{matrix, vector};
    /// let ldl = matrix![4.0, 2.0; 2.0, 1.0].ldl().unwrap();
    /// assert_eq!((ldl.diagonal(), ldl.rank()), (vector![4.0, 0.0], 1));
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn ldl(self) -> Option<Ldl<T, R>>
    where
        T: RealOrComplex<Condition = bool>,
        (): Square<R, C>,
    {
        let (ldl, valid) = self.ldl_masked();
        valid.then_some(ldl)
    }

    /// [`ldl`](Self::ldl) for lanes: the result, and where it is valid.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn ldl_masked(self) -> (Ldl<T, R>, T::Condition)
    where
        T: RealOrComplex,
        (): Square<R, C>,
    {
        let (factors, valid) = out_of_line!(T, factor(self.with_shape::<R, R>().widen().0));
        (Ldl(factors), valid)
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn factor<T: RealOrComplex, const N: usize>(given: [[T; N]; N]) -> (Factors<T, N>, T::Condition) {
    let (zero, one) = (<T::Part>::ZERO, <T::Part>::ONE);
    let negligible = error_bound::<T::Part>(N);
    let mut a = build!(i < N, j < N, if j <= i { given[i][j] } else { given[j][i].conjugate() });
    let mut original = build!(k < N, [T::part(given[k][k], 0)]);
    let (mut diagonal, mut swaps, mut valid) = ([zero; N], [[Mask::uniform(false); N]; N], Mask::uniform(true));
    each!(k < N, {
        let mut shares =
            build!(i < N, { [Real::select(zero.less(original[i][0]), T::part(a[i][i], 0) / original[i][0], zero)] });
        each!(i < N, {
            if i > k && shares[k][0].less(shares[i][0]).anywhere() {
                let is_better = shares[k][0].less(shares[i][0]);
                swaps[k][i] = is_better;
                swap_if(is_better, &mut shares, k, i);
                swap_if(is_better, &mut original, k, i);
                swap_if(is_better, &mut a, k, i);
                each!(row < N, {
                    let (left, right) = (a[row][k], a[row][i]);
                    (a[row][k], a[row][i]) = (T::choose(is_better, right, left), T::choose(is_better, left, right));
                });
            }
        });
        let (pivot, is_kept) = (T::part(a[k][k], 0), negligible.less(shares[k][0]));
        // What is dropped with a zero pivot must be rounding error. A negative diagonal entry has no root.
        let allowance = original[k][0].sqrt() * (negligible * <T::Part>::from_f64(4.0));
        valid =
            valid & is_finite(original[k][0]) & (is_kept | pivot.abs().less_equal(allowance * original[k][0].sqrt()));
        diagonal[k] = Real::select(is_kept, pivot, zero);
        let row = a[k];
        each!(i < N, {
            if i > k {
                valid = valid & (is_kept | size(a[i][k]).less_equal(allowance * original[i][0].sqrt()));
                let factor = T::choose(is_kept, divided(a[i][k], Real::select(is_kept, pivot, one)), T::ZERO);
                each!(j < N, { a[i][j] = if j > k { T::subtract_product(a[i][j], factor, row[j]) } else { a[i][j] } });
                a[i][k] = factor;
            }
        });
    });
    let identity = Matrix::<T, N, N>::identity().0;
    (Factors { lower: build!(i < N, j < N, if j < i { a[i][j] } else { identity[i][j] }), diagonal, swaps }, valid)
}

impl<T: RealOrComplex, const N: usize> Ldl<T, N> {
    /// `L`, with ones on its diagonal.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lower(&self) -> Matrix<T, N, N> {
        Matrix::narrow(Matrix(self.0.lower))
    }

    /// The diagonal of `D`. No entry is negative, and the zeros come last.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn diagonal(&self) -> Vector<T, N> {
        Matrix::narrow(Vector::from(self.0.diagonal).map(crate::number::parts::from_real))
    }

    /// `P`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn permutation(&self) -> Matrix<T, N, N> {
        Matrix(self.permute(Matrix::<T, N, N>::identity().0, false))
    }

    /// The number of entries of `D` that are not zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn rank(&self) -> usize
    where
        T: RealOrComplex<Condition = bool>,
    {
        self.0.diagonal.iter().filter(|pivot| pivot.greater(Element::ZERO)).count()
    }

    /// An `x` for which `A * x == b`, if there is one. The unknowns of zero pivots are set to zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve<const K: usize>(&self, b: Matrix<T, N, K>) -> Matrix<T, N, K> {
        let Factors { lower, diagonal, .. } = &self.0;
        let y = triangular::unit_lower(lower, self.permute(b.widen().0, false));
        let is_kept = build!(k < N, <WidePart<T>>::ZERO.less(diagonal[k]));
        let y = build!(i < N, k < K, Field::choose(is_kept[i], divided(y[i][k], diagonal[i]), Element::ZERO));
        Matrix::narrow(Matrix(self.permute(triangular::upper(&Matrix(*lower).adjoint().0, y), true)))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn permute<U: Field<Condition = T::Condition>, const K: usize>(
        &self,
        mut rows: [[U; K]; N],
        undoes: bool,
    ) -> [[U; K]; N] {
        each!(first < N, second < N, {
            let (k, i) = if undoes { (N - 1 - first, N - 1 - second) } else { (first, second) };
            if i > k {
                swap_if(self.0.swaps[k][i], &mut rows, k, i);
            }
        });
        rows
    }
}

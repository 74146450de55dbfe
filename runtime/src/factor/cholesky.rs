//! Cholesky factorisation.

use super::common::{WidePart, if_valid, opaque};
use super::triangular::{self, backward, forward};
use crate::dense::by_lane::in_place;
use crate::dense::choose::UNROLLED;
use crate::dense::scaling::lift;
use crate::dense::{each_lane, rows};
use crate::grid::flat_mut;
use crate::math::ln;
use crate::number::parts::{all_finite, divided, from_real, scaled, square};
use crate::shape::Square;
use crate::{Element, Mask, Matrix, Real, RealOrComplex, Vector};

/// `A = L * Lᴴ`, for a symmetric or Hermitian positive definite `A`.
#[must_use]
pub struct Cholesky<T: RealOrComplex, const N: usize>(
    /// Row `k` is column `k` of `L` from the diagonal on, and has no meaning before it.
    #[cfg(not(doc))]
    [[T::Wide; N]; N],
    #[cfg(doc)] T,
);

opaque!(Cholesky<N>);

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The Cholesky factor. Only the lower triangle is read, and the real part of the diagonal.
    ///
    /// It is `None` unless the matrix is finite and positive definite to working precision: each
    /// pivot must exceed `R` epsilons of its diagonal entry.
    ///
    /// ```
    /// # use smallmatrix::matrix;
    /// assert_eq!(matrix![4.0, 2.0; 2.0, 10.0].cholesky().unwrap().lower(), matrix![2.0, 0.0; 1.0, 3.0]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn cholesky(self) -> Option<Cholesky<T, R>>
    where
        T: RealOrComplex<Condition = bool>,
        (): Square<R, C>,
    {
        if_valid(self.cholesky_masked())
    }

    /// [`cholesky`](Self::cholesky) for lanes: the result, and where it is valid.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn cholesky_masked(self) -> (Cholesky<T, R>, T::Condition)
    where
        T: RealOrComplex,
        (): Square<R, C>,
    {
        let a = self.with_shape::<R, R>().widen();
        if takes!(Rows: T::Wide, Cholesky, R, R) {
            let (columns, valid) = in_place(
                &a,
                || [[Element::ZERO; R]; R],
                |a, columns| {
                    each_lane!(T::Wide, R, R, Mask::uniform(true), [a = a.as_slice()] [columns = flat_mut(columns)] {
                        rows::cholesky(R, a, columns)
                    })
                },
            );
            (Cholesky(columns), valid)
        } else {
            let (lower, valid) =
                if takes!(Called: T::Wide, Cholesky, R, R) { out_of_line!(T, factor(a.0)) } else { factor(a.0) };
            (Cholesky(Matrix(lower).transpose().0), valid)
        }
    }
}

/// No entry of the factor exceeds the root of a diagonal entry, so nothing needs scaling.
#[cfg_attr(not(unoptimised), inline(always))]
fn factor<T: RealOrComplex, const N: usize>(original: [[T; N]; N]) -> ([[T; N]; N], T::Condition) {
    let (mut a, mut valid) = (build!(i < N, j < N, if j <= i { original[i][j] } else { T::ZERO }), Mask::uniform(true));
    let tolerance = <T::Part>::from_f64(N as f64) * <T::Part>::EPSILON;
    each!(k < N, {
        // Infinity and NaN reach some pivot, and fail this test there.
        let pivot = T::part(a[k][k], 0);
        valid = valid & (T::part(original[k][k], 0).abs() * tolerance).less(pivot);
        let root = pivot.sqrt();
        let scale = <T::Part>::ONE / root;
        a[k][k] = from_real(root);
        if const { N <= UNROLLED } {
            each!(i < N, { a[i][k] = if i > k { scaled(a[i][k], scale) } else { a[i][k] } });
            let column = build!(i < N, a[i][k]);
            subtract_outer(&mut a, k, column, column);
        } else {
            // Here a step need not wait for the root of the one before.
            let (column, lift) = (build!(i < N, a[i][k]), lift(pivot));
            let reciprocal = <T::Part>::ONE / (pivot * lift);
            subtract_outer(&mut a, k, column, build!(i < N, scaled(scaled(column[i], lift), reciprocal)));
            each!(i < N, { a[i][k] = if i > k { scaled(a[i][k], scale) } else { a[i][k] } });
        }
    });
    (a, valid)
}

/// Subtracts `left * rightᴴ` from the lower triangle after step `k`.
#[cfg_attr(not(unoptimised), inline(always))]
fn subtract_outer<T: RealOrComplex, const N: usize>(a: &mut [[T; N]; N], k: usize, left: [T; N], right: [T; N]) {
    each!(i < N, {
        if i > k {
            each!(j < N, {
                a[i][j] =
                    if k < j && j <= i { T::subtract_product(a[i][j], left[i], right[j].conjugate()) } else { a[i][j] }
            });
        }
    });
}

impl<T: RealOrComplex, const N: usize> Cholesky<T, N> {
    /// `L`, with a positive diagonal and zeros above it.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lower(&self) -> Matrix<T, N, N> {
        Matrix::narrow(Matrix(build!(i < N, j < N, if j <= i { self.0[j][i] } else { Element::ZERO })))
    }

    /// The `x` for which `A * x == b`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve<const K: usize>(&self, b: Matrix<T, N, K>) -> Matrix<T, N, K> {
        let (lower, upper) = (Matrix(self.0).transpose().0, Matrix(self.0).map(Element::conjugate).0);
        Matrix::narrow(Matrix(if const { T::PARTS == 1 } {
            triangular::upper(&upper, triangular::lower(&lower, b.widen().0))
        } else {
            let y = forward(&lower, b.widen().0, inlined!(|i, value| divided(value, self.root(i))));
            backward(&upper, y, inlined!(|i, value| divided(value, self.root(i))))
        }))
    }

    /// The inverse of `A`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn inverse(&self) -> Matrix<T, N, N> {
        self.solve(Matrix::identity())
    }

    /// The natural logarithm of the determinant of `A`, which is in range even where the determinant is not.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn log_determinant(&self) -> T {
        let sum = Matrix([build!(k < N, ln(self.root(k)))]).sum();
        T::narrow(from_real(sum + sum))
    }

    /// The factor of `A + v * vᴴ`, in the order of `N²` steps.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn update(&self, v: Vector<T, N>) -> Self {
        let (mut columns, mut v) = (self.0, v.widen());
        each!(k < N, {
            let (root, head) = (self.root(k), v[k]);
            let length = Matrix([[from_real(root), head]]).magnitude();
            let (cosine, sine) = (root / length, divided(head, length));
            columns[k][k] = from_real(length);
            each!(i < N, {
                if i > k {
                    (columns[k][i], v[i]) = (
                        Element::add_product(scaled(columns[k][i], cosine), sine.conjugate(), v[i]),
                        Element::subtract_product(scaled(v[i], cosine), sine, columns[k][i]),
                    );
                }
            });
        });
        Self(columns)
    }

    /// The factor of `A - v * vᴴ`, or `None` unless that is positive definite to working precision.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn downdate(&self, v: Vector<T, N>) -> Option<Self>
    where
        T: RealOrComplex<Condition = bool>,
    {
        let (factor, valid) = self.downdate_masked(v);
        valid.then_some(factor)
    }

    /// [`downdate`](Self::downdate) for lanes: the result, and where it is valid.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn downdate_masked(&self, v: Vector<T, N>) -> (Self, T::Condition) {
        let (mut columns, mut v, one) = (self.0, v.widen(), <WidePart<T>>::ONE);
        let (mut valid, mut kept) = (all_finite(&v.0), one);
        each!(k < N, {
            let sine = divided(v[k], self.root(k));
            let cosine = (one - square(sine)).sqrt();
            // The product is the share of the determinant that is left.
            kept *= one - square(sine);
            valid = valid & (<WidePart<T>>::from_f64(N as f64) * <WidePart<T>>::EPSILON).less(kept);
            columns[k][k] = from_real(self.root(k) * cosine);
            each!(i < N, {
                if i > k {
                    // Using the new entry for `v` is what keeps a hyperbolic rotation stable.
                    columns[k][i] = divided(Element::subtract_product(columns[k][i], sine.conjugate(), v[i]), cosine);
                    v[i] = Element::subtract_product(scaled(v[i], cosine), sine, columns[k][i]);
                }
            });
        });
        (Self(columns), valid)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn root(&self, k: usize) -> WidePart<T> {
        Element::part(self.0[k][k], 0)
    }
}

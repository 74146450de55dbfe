//! QR factorisation and least squares.

use super::common::{WidePart, narrow_checked, opaque};
use super::householder::{Reflections, householder};
use super::triangular::{self, backward};
use crate::dense::{each_lane, rows};
use crate::grid::flat_mut;
use crate::number::parts::{binade_of, divided, scaled, scaled_twice, size};
use crate::shape::{Min, Tall};
use crate::{Element, Mask, Matrix, Real, RealOrComplex};

/// `A = Q * R`, where `K` is the smaller of the two sizes of `A`.
#[must_use]
pub struct Qr<T: RealOrComplex, const R: usize, const C: usize, const K: usize>(
    #[cfg(not(doc))] Factors<T::Wide, R, C, K>,
    #[cfg(doc)] T,
);

#[derive(Clone, Copy)]
struct Factors<T: Element, const R: usize, const C: usize, const K: usize> {
    reflections: Reflections<T, R, K>,
    /// With each column divided by its unit.
    r: Matrix<T, K, C>,
    units: [T::Part; C],
}

opaque!(Qr<R, C, K>);

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The thin QR factors, by Householder reflections. Any rank is fine.
    ///
    /// ```
    /// # use smallmatrix::{matrix, vector};
    /// let design = matrix![1.0, 0.0; 1.0, 1.0; 1.0, 2.0];
    /// let line = design.qr().solve(vector![1.0, 3.0, 5.0]).unwrap();
    /// assert!((line - vector![1.0, 2.0]).magnitude() < 1e-14);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn qr<const K: usize>(self) -> Qr<T, R, C, K>
    where
        T: RealOrComplex,
        (): Min<R, C, K>,
    {
        Qr(Factors::new(self.widen()))
    }

    /// The `x` that minimises the length of `self * x - b`, for any number of rows. It is
    /// [`Qr::solve`], and is also `None` if there are fewer rows than columns.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn least_squares<const S: usize>(self, b: Matrix<T, R, S>) -> Option<Matrix<T, C, S>>
    where
        T: RealOrComplex<Condition = bool>,
    {
        let (x, valid) = self.least_squares_masked(b);
        valid.then_some(x)
    }

    /// [`least_squares`](Self::least_squares) for lanes: the result, and where it is valid.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn least_squares_masked<const S: usize>(self, b: Matrix<T, R, S>) -> (Matrix<T, C, S>, T::Condition)
    where
        T: RealOrComplex,
    {
        if const { R < C } {
            (Matrix::zero(), Mask::uniform(false))
        } else {
            Qr::<T, R, C, C>(Factors::new(self.widen())).solution(b)
        }
    }
}

impl<T: RealOrComplex, const R: usize, const C: usize, const K: usize> Factors<T, R, C, K> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(a: Matrix<T, R, C>) -> Self {
        if takes!(Rows: T, Qr(K), R, C) {
            let (mut reflections, mut r, mut units) = (Reflections::NONE, Matrix::zero(), [T::ZERO; C]);
            let (vectors, steps) = (flat_mut(&mut reflections.vectors), flat_mut(&mut reflections.steps));
            each_lane!(T, R, C, Mask::uniform(true), [a = a.as_slice()] [r = r.as_mut_slice(), vectors = vectors, steps = steps, units = &mut units] {
                rows::qr(R, a, r, vectors, steps, units);
                true
            });
            return Self { reflections, r, units: build!(j < C, T::part(units[j], 0)) };
        }
        out_of_line!(T, {
            let units = build!(j < C, binade_of(&a.column(j).0));
            let (reflections, r, _) = householder(build!(i < R, j < C, scaled(a.0[i][j], <T::Part>::ONE / units[j])));
            Self { reflections, r, units }
        })
    }
}

impl<T: RealOrComplex, const R: usize, const C: usize, const K: usize> Qr<T, R, C, K> {
    /// `Q`, whose columns are orthonormal. It is formed only now.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn q(&self) -> Matrix<T, R, K> {
        Matrix::narrow(out_of_line!(T, self.0.reflections.q()))
    }

    /// `R`, which is upper triangular, with a real diagonal that is not negative.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn r(&self) -> Matrix<T, K, C> {
        Matrix::narrow(Matrix(build!(k < K, j < C, scaled(self.0.r.0[k][j], self.0.units[j]))))
    }

    /// The `x` that minimises the length of `A * x - b`.
    ///
    /// It is `None` if `x` is not finite, or if the columns of `A`, each scaled to unit length,
    /// are dependent to working precision.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve<const S: usize>(&self, b: Matrix<T, R, S>) -> Option<Matrix<T, C, S>>
    where
        T: RealOrComplex<Condition = bool>,
        (): Tall<R, C>,
    {
        let (x, valid) = self.solve_masked(b);
        valid.then_some(x)
    }

    /// [`solve`](Self::solve) for lanes: the result, and where it is valid.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve_masked<const S: usize>(&self, b: Matrix<T, R, S>) -> (Matrix<T, C, S>, T::Condition)
    where
        (): Tall<R, C>,
    {
        self.solution(b)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn solution<const S: usize>(&self, b: Matrix<T, R, S>) -> (Matrix<T, C, S>, T::Condition) {
        out_of_line!(T, {
            let (r, b, one) = (self.0.r.with_shape::<C, C>(), b.widen(), <WidePart<T>>::ONE);
            let sides = build!(s < S, binade_of(&b.column(s).0));
            let b = Matrix(build!(i < R, s < S, scaled(b.0[i][s], one / sides[s])));
            let x = back_substitute(r, self.0.reflections.project(b.0).with_shape::<C, S>());
            let x = build!(j < C, s < S, scaled_twice(x.0[j][s], one / self.0.units[j], sides[s]));
            let lengths = Matrix([build!(j < C, r.column(j).map(size).sum())]);
            let condition = (lengths * back_substitute(r, Matrix::<_, C, C>::identity()).map(size)).sum();
            narrow_checked(x, (condition * <WidePart<T>>::from_f64(R as f64) * <WidePart<T>>::EPSILON).less(one))
        })
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn back_substitute<T: RealOrComplex, const N: usize, const S: usize>(
    r: Matrix<T, N, N>,
    b: Matrix<T, N, S>,
) -> Matrix<T, N, S> {
    Matrix(if const { T::PARTS == 1 } {
        triangular::upper(&r.0, b.0)
    } else {
        backward(&r.0, b.0, inlined!(|i, value| divided(value, T::part(r.0[i][i], 0))))
    })
}

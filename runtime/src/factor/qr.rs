//! QR factorisation and least squares.

use super::triangular::backward;
use super::{WidePart, narrow_checked, opaque};
use crate::element::parts::{binade_of, constant, divided, from_real, scaled, scaled_twice, size, square};
use crate::shape::{Min, Tall};
use crate::{Element, Matrix, Real, RealOrComplex};

/// `A = Q * R`, where `K` is the smaller of the two sizes of `A`.
#[must_use]
pub struct Qr<T: RealOrComplex, const R: usize, const C: usize, const K: usize>(
    #[cfg(not(doc))] Factors<T::Wide, R, C, K>,
    #[cfg(doc)] T,
);

#[derive(Clone, Copy)]
struct Factors<T: Element, const R: usize, const C: usize, const K: usize> {
    q: Matrix<T, R, K>,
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
    #[inline(always)]
    pub fn qr<const K: usize>(self) -> Qr<T, R, C, K>
    where
        T: RealOrComplex,
        (): Min<R, C, K>,
    {
        out_of_line!(T, {
            let a = self.widen();
            let units = build!(j < C, binade_of(&a.column(j).0));
            let (q, r, _) = householder(build!(i < R, j < C, scaled(a.0[i][j], <WidePart<T>>::ONE / units[j])));
            Qr(Factors { q, r, units })
        })
    }
}

impl<T: RealOrComplex, const R: usize, const C: usize, const K: usize> Qr<T, R, C, K> {
    /// `Q`, whose columns are orthonormal.
    #[inline(always)]
    pub fn q(&self) -> Matrix<T, R, K> {
        Matrix::narrow(self.0.q)
    }

    /// `R`, which is upper triangular, with a real diagonal that is not negative.
    #[inline(always)]
    pub fn r(&self) -> Matrix<T, K, C> {
        Matrix::narrow(Matrix(build!(k < K, j < C, scaled(self.0.r.0[k][j], self.0.units[j]))))
    }

    /// The `x` that minimises the length of `A * x - b`.
    ///
    /// It is `None` if `x` is not finite, or if the columns of `A`, each scaled to unit length,
    /// are dependent to working precision.
    #[inline(always)]
    #[doc(alias = "least_squares")]
    pub fn solve<const S: usize>(&self, b: Matrix<T, R, S>) -> Option<Matrix<T, C, S>>
    where
        T: RealOrComplex<Condition = bool>,
        (): Tall<R, C>,
    {
        let (x, valid) = self.solve_masked(b);
        valid.then_some(x)
    }

    /// [`solve`](Self::solve) for lanes: the result, and where it is valid.
    #[inline(always)]
    pub fn solve_masked<const S: usize>(&self, b: Matrix<T, R, S>) -> (Matrix<T, C, S>, T::Condition)
    where
        (): Tall<R, C>,
    {
        out_of_line!(T, {
            let (r, b, one) = (self.0.r.with_shape::<C, C>(), b.widen(), <WidePart<T>>::ONE);
            let sides = build!(s < S, binade_of(&b.column(s).0));
            let b = Matrix(build!(i < R, s < S, scaled(b.0[i][s], one / sides[s])));
            let x = back_substitute(r, self.0.q.with_shape::<R, C>().adjoint() * b);
            let x = build!(j < C, s < S, scaled_twice(x.0[j][s], one / self.0.units[j], sides[s]));
            let lengths = Matrix([build!(j < C, r.column(j).map(size).sum())]);
            let condition = (lengths * back_substitute(r, Matrix::<_, C, C>::identity()).map(size)).sum();
            narrow_checked(x, (condition * <WidePart<T>>::from_f64(R as f64) * Real::EPSILON).less(one))
        })
    }
}

#[inline(always)]
fn back_substitute<T: RealOrComplex, const N: usize, const S: usize>(
    r: Matrix<T, N, N>,
    b: Matrix<T, N, S>,
) -> Matrix<T, N, S> {
    Matrix(backward(&r.0, b.0, inlined!(|i, value| divided(value, T::part(r.0[i][i], 0)))))
}

/// `I - weight * v * vᴴ`, where `v` is zero before index `k` and 1 at it.
#[derive(Clone, Copy)]
struct Reflection<T: Element, const R: usize> {
    v: [T; R],
    /// Real, except in the derivatives of a complex number.
    weight: T,
}

impl<T: RealOrComplex, const R: usize> Reflection<T, R> {
    #[inline(always)]
    fn apply<const C: usize>(&self, k: usize, m: &mut [[T; C]; R], j: usize) {
        let mut along = m[k][j];
        each!(i < R, { along = if i > k { T::add_product(along, self.v[i].conjugate(), m[i][j]) } else { along } });
        along = if const { <T::Part>::MAY_CARRY_DERIVATIVES } {
            along * self.weight
        } else {
            scaled(along, T::part(self.weight, 0))
        };
        m[k][j] = m[k][j] - along;
        each!(i < R, { m[i][j] = if i > k { T::subtract_product(m[i][j], self.v[i], along) } else { m[i][j] } });
    }
}

/// `Q`, `R`, and the determinant of a square `Q`. The largest entry must be near 1, so that what
/// underflows when squared is negligible.
#[inline(always)]
pub fn householder<T: RealOrComplex, const R: usize, const C: usize, const K: usize>(
    mut a: [[T; C]; R],
) -> (Matrix<T, R, K>, Matrix<T, K, C>, T) {
    let (zero, one, tiny) = (<T::Part>::ZERO, <T::Part>::ONE, <T::Part>::MIN_POSITIVE / Real::EPSILON);
    let mut reflections = [Reflection { v: [T::ZERO; R], weight: T::ZERO }; K];
    let (mut q, mut determinant) = ([[T::ZERO; K]; R], T::ONE);
    each!(k < K, {
        let head = a[k][k];
        let head_length = if T::PARTS == 1 { size(head) } else { square(head).sqrt() };
        let mut phase = if T::PARTS == 1 {
            T::choose(T::part(head, 0).less(zero), -T::ONE, T::ONE)
        } else {
            T::choose(tiny.less(square(head)), divided(head, head_length), T::ONE)
        };
        let (mut length, mut diagonal_phase) = (head_length, phase);
        if k + 1 < R {
            let mut tail = square(a[k + 1][k]);
            each!(i < R, { tail = if i > k + 1 { tail + square(a[i][k]) } else { tail } });
            let (whole, smooth) = (square(head) + tail, const { <T::Part>::MAY_CARRY_DERIVATIVES });
            // A tail that is zero may still have a derivative.
            let is_done = if smooth { whole } else { tail }.less(tiny);
            length = Real::select(is_done, head_length, whole.sqrt());
            // Reflecting away from the head avoids cancellation.
            let (scale, weight) = if smooth {
                // The phase of a head near zero has no derivative, so it is held still.
                phase = constant(phase);
                let ahead = phase.conjugate() * head + from_real(length);
                (T::quotient(phase.conjugate(), ahead), divided(ahead, length))
            } else {
                (scaled(phase.conjugate(), one / (head_length + length)), from_real(one + head_length / length))
            };
            let (scale, weight) = (T::choose(is_done, T::ZERO, scale), T::choose(is_done, T::ZERO, weight));
            reflections[k] = Reflection { v: build!(i < R, a[i][k] * scale), weight };
            let adjoint = Reflection { weight: weight.conjugate(), ..reflections[k] };
            each!(j < C, {
                if j > k {
                    adjoint.apply(k, &mut a, j);
                }
            });
            diagonal_phase = T::choose(is_done, phase, -phase);
        }
        // A reflection and the change of sign that comes with it cancel in the determinant.
        (q[k][k], determinant) = (diagonal_phase, determinant * phase);
        a[k] = build!(j < C, if j > k { diagonal_phase.conjugate() * a[k][j] } else { T::ZERO });
        a[k][k] = from_real(length);
    });
    each!(step < K, j < K, {
        let k = K - 1 - step;
        if j >= k && k + 1 < R {
            reflections[k].apply(k, &mut q, j);
        }
    });
    (Matrix(q), Matrix(build!(k < K, a[k])), determinant)
}

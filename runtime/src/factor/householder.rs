//! Householder reflections.

use crate::dense::{each_lane, rows};
use crate::grid::flat;
use crate::number::parts::{constant, divided, from_real, scaled, size, square};
use crate::{Element, Mask, Matrix, Real, RealOrComplex};

/// A matrix with orthonormal columns: `K` reflections `I - weight * v * vᴴ`, times a diagonal of phases.
#[derive(Clone, Copy)]
pub struct Reflections<T, const R: usize, const K: usize> {
    /// Vector `k` stands for zeros before index `k` and 1 at it, whatever it holds there.
    pub vectors: [[T; R]; K],
    /// The weights and the phases. A weight is real, except in the derivatives of a complex number.
    pub steps: [[T; K]; 2],
}

impl<T: RealOrComplex, const R: usize, const K: usize> Reflections<T, R, K> {
    pub const NONE: Self = Self { vectors: [[T::ZERO; R]; K], steps: [[T::ZERO; K]; 2] };

    /// Applies reflection `k`, with this weight, to the columns from `first` on.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn apply<const C: usize>(&self, k: usize, weight: T, m: &mut [[T; C]; R], first: usize) {
        let (v, mut along) = (&self.vectors[k], m[k]);
        each!(i < R, {
            if i > k {
                each!(j < C, {
                    along[j] = if j >= first { T::add_product(along[j], v[i].conjugate(), m[i][j]) } else { along[j] }
                });
            }
        });
        each!(j < C, {
            along[j] = if const { <T::Part>::MAY_CARRY_DERIVATIVES } {
                along[j] * weight
            } else {
                scaled(along[j], T::part(weight, 0))
            };
            m[k][j] = if j >= first { m[k][j] - along[j] } else { m[k][j] };
        });
        each!(i < R, {
            if i > k {
                each!(j < C, {
                    m[i][j] = if j >= first { T::subtract_product(m[i][j], v[i], along[j]) } else { m[i][j] }
                });
            }
        });
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn q(&self) -> Matrix<T, R, K> {
        let ([weights, phases], mut q) = (self.steps, Matrix::zero());
        if takes!(Rows: T, Qr(K), R, K) {
            let (vectors, steps) = (flat(&self.vectors), flat(&self.steps));
            each_lane!(T, R, K, Mask::uniform(true), [vectors = vectors, steps = steps] [q = q.as_mut_slice()] {
                rows::orthogonal(R, vectors, steps, q);
                true
            });
        } else {
            each!(k < K, { q.0[k][k] = phases[k] });
            each!(step < K, {
                let k = K - 1 - step;
                if k + 1 < R {
                    self.apply(k, weights[k], &mut q.0, k);
                }
            });
        }
        q
    }

    /// `Qᴴ * b`, without forming `Q`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn project<const S: usize>(&self, mut b: [[T; S]; R]) -> Matrix<T, K, S> {
        let [weights, phases] = self.steps;
        each!(k < K, {
            if k + 1 < R {
                self.apply(k, weights[k].conjugate(), &mut b, 0);
            }
        });
        Matrix(build!(k < K, s < S, phases[k].conjugate() * b[k][s]))
    }
}

/// `Q`, `R`, and the determinant of a square `Q`. The largest entry must be near 1, so that what
/// underflows when squared is negligible.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn householder<T: RealOrComplex, const R: usize, const C: usize, const K: usize>(
    mut a: [[T; C]; R],
) -> (Reflections<T, R, K>, Matrix<T, K, C>, T) {
    let (zero, one, tiny) = (<T::Part>::ZERO, <T::Part>::ONE, <T::Part>::MIN_POSITIVE / Real::EPSILON);
    let (mut reflections, mut determinant) = (Reflections::NONE, T::ONE);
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
            (reflections.vectors[k], reflections.steps[0][k]) = (build!(i < R, a[i][k] * scale), weight);
            reflections.apply(k, weight.conjugate(), &mut a, k + 1);
            diagonal_phase = T::choose(is_done, phase, -phase);
        }
        // A reflection and the change of sign that comes with it cancel in the determinant.
        (reflections.steps[1][k], determinant) = (diagonal_phase, determinant * phase);
        a[k] = build!(j < C, if j > k { diagonal_phase.conjugate() * a[k][j] } else { T::ZERO });
        a[k][k] = from_real(length);
    });
    (reflections, Matrix(build!(k < K, a[k])), determinant)
}

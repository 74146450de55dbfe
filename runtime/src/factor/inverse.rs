//! Inverses, unchecked and checked.

use super::closed::{adjugate, closed_or, column_sums, measures, total};
use super::padded::{crop, pad, padded};
use super::{balanced, elimination};
use crate::dense::by_lane::{as_floats, from_floats};
use crate::dense::{each_lane, has_vectors, registers, rows};
use crate::number::{Float, Peek, parts};
use crate::shape::Square;
use crate::{Commutative, Element, Field, Mask, Matrix, Real, RealOrComplex};

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The inverse, not checked: a closed form up to 4x4, and pivoted above.
    ///
    /// A singular matrix gives infinities, NaN or huge entries, and so may one whose determinant
    /// is out of range. [`try_inverse`](Self::try_inverse) has neither problem.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn inverse(self) -> Self
    where
        T: Field + Commutative,
        (): Square<R, C>,
    {
        Matrix::narrow(unchecked(self.with_shape::<R, R>().widen())).with_shape()
    }

    /// The adjugate over a determinant that you already have.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn inverse_with(self, determinant: T) -> Self
    where
        T: Field + Commutative,
        (): Square<R, C>,
    {
        let (wide, determinant) = (self.with_shape::<R, R>().widen(), determinant.widen());
        let inverse = if takes!(Closed: T::Wide, Inverse, R, R) {
            adjugate(wide) * <T::Wide>::reciprocal(determinant)
        } else {
            unchecked(wide) * <T::Wide>::quotient(T::determinant_of(None, wide.0), determinant)
        };
        Matrix::narrow(inverse).with_shape()
    }

    /// The inverse, at any scale and as accurate as pivoted LU.
    ///
    /// It is `None` if an entry or the result is not finite, or if the matrix is singular to
    /// working precision; [`Lu`](crate::factor::Lu) gives that test.
    ///
    /// ```
    /// # use smallmatrix::matrix;
    /// let tiny = matrix![1e-200, 0.0; 0.0, 1e-200];
    /// assert_eq!(tiny.try_inverse(), Some(matrix![1e200, 0.0; 0.0, 1e200]));
    /// assert_eq!(matrix![0.1, 0.2; 0.3, 0.6].try_inverse(), None);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn try_inverse(self) -> Option<Self>
    where
        T: RealOrComplex<Condition = bool>,
        (): Square<R, C>,
    {
        let (inverse, valid) = self.try_inverse_masked();
        valid.then_some(inverse)
    }

    /// [`try_inverse`](Self::try_inverse) for lanes: the result, and where it is valid.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn try_inverse_masked(self) -> (Self, T::Condition)
    where
        T: RealOrComplex,
        (): Square<R, C>,
    {
        narrowed(checked(self.with_shape::<R, R>().widen()))
    }
}

/// Without optimisation, its copies would otherwise stay on the stack during the elimination.
#[cfg_attr(not(unoptimised), inline(always))]
fn narrowed<T: RealOrComplex, const R: usize, const C: usize>(
    (inverse, valid): (Matrix<T::Wide, R, R>, T::Condition),
) -> (Matrix<T, R, C>, T::Condition) {
    let inverse = Matrix::<T, R, R>::narrow(inverse);
    // Only a type that is not its own `Wide` can overflow here; its epsilon tells.
    let is_narrow = T::Part::EPSILON.widen().greater(Real::EPSILON).anywhere();
    (inverse.with_shape(), if is_narrow { valid & parts::all_finite(&inverse.widen().0) } else { valid })
}

/// The inverse and the determinant.
#[cfg_attr(not(unoptimised), inline(always))]
fn closed<T: Field, const N: usize>(m: Matrix<T, N, N>) -> (Matrix<T, N, N>, T) {
    if const { has_vectors::<T>() }
        && let Some((inverse, determinant)) = registers::closed_inverse(as_floats(&m.0))
    {
        return (Matrix(from_floats(inverse)), from_floats::<T, 1, 1>([[determinant]])[0][0]);
    }
    let determinant = closed_or(None, m.0);
    (adjugate(m) * T::reciprocal(determinant), determinant)
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn unchecked<T: Field, const N: usize>(m: Matrix<T, N, N>) -> Matrix<T, N, N> {
    if takes!(Closed: T, Inverse, N, N) {
        closed(m).0
    } else if takes!(Registers: T, Inverse, N, N) {
        Matrix(from_floats(registers::inverse(as_floats(&m.0))))
    } else if takes!(Rows: T, Inverse, N, N) {
        let mut inverse = Matrix::zero();
        each_lane!(T, N, N, Mask::uniform(true), [a = m.as_slice()] [x = inverse.as_mut_slice()] {
            rows::unchecked_inverse::<_, N>(a, x);
            true
        });
        inverse
    } else {
        Matrix(out_of_line!(T, elimination::inverse(m.0)))
    }
}

/// The unchecked inverse, and whether it is provably good, which is nearly always.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn quick<T: RealOrComplex, const N: usize>(m: Matrix<T, N, N>) -> (Matrix<T, N, N>, T::Condition) {
    if takes!(Closed: T, Inverse, N, N) {
        if const { has_vectors::<T>() }
            && let Some((inverse, measures)) = registers::measured_inverse(as_floats(&m.0))
        {
            let [determinant, permanent, total] = measures;
            return (
                Matrix(from_floats(inverse)),
                Mask::uniform(closed_form_is_safe([determinant.abs(), permanent, total])),
            );
        }
        let (inverse, determinant) = closed(m);
        (inverse, closed_form_is_safe(measures(m, determinant)))
    } else {
        let inverse = unchecked(m);
        (inverse, elimination_is_safe(m, inverse))
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn checked<T: RealOrComplex, const N: usize>(m: Matrix<T, N, N>) -> (Matrix<T, N, N>, T::Condition) {
    let (quick, is_safe) = if takes!(Skipped: T, FirstAttempt, N, N) { (m, Mask::uniform(false)) } else { quick(m) };
    if is_safe.everywhere() {
        return (quick, is_safe);
    }
    let (quick, is_safe) = if const { N > 2 } && takes!(Closed: T, FirstAttempt, N, N) {
        // One random matrix in forty cancels too much for the closed form, and few of those need balancing.
        let (pivoted, is_good) = out_of_line!(T, {
            let inverse = Matrix(elimination::inverse(m.0));
            (inverse, elimination_is_safe(m, inverse))
        });
        (Matrix::select(is_safe, quick, pivoted), is_safe | is_good)
    } else {
        (quick, is_safe)
    };
    if is_safe.everywhere() {
        (quick, is_safe)
    } else if takes!(Rows | EachLane: T, Elimination, N, N) {
        let (given, mut inverse) = (m, quick);
        let valid = each_lane!(T, N, N, !is_safe, [a = given.as_slice()] [x = inverse.as_mut_slice()] {
            if takes!(Rows: T, Elimination, N, N) {
                rows::proved_inverse::<_, N>(a, x) || padded!(of_floats(N, a, x))
            } else {
                of_floats::<_, N>(N, a, x)
            }
        });
        (inverse, is_safe | valid)
    } else {
        let (careful, valid) = balanced::inverse(m);
        (Matrix::select(is_safe, quick, careful), is_safe | valid)
    }
}

#[cold]
#[inline(never)]
fn of_floats<F: Float, const N: usize>(n: usize, a: &[F], x: &mut [F]) -> bool {
    let (inverse, valid) = balanced::inverse(pad::<F, N>(n, a));
    crop(n, &inverse.0, x);
    valid
}

/// Cofactors are as accurate as pivoting when the determinant's terms cancel by few bits. The
/// bounds on scale keep every product inside the range of `f32`, and fail for NaN.
#[cfg_attr(not(unoptimised), inline(always))]
fn closed_form_is_safe<P: Real>([determinant, permanent, total]: [P; 3]) -> P::Mask {
    const MAX_CANCELLATION: f64 = 64.0;
    const MAX_TOTAL: f64 = (1 << 20) as f64;
    const MIN_DETERMINANT: f64 = 1.0 / (1_u64 << 60) as f64;
    let is_in_range = total.less(P::from_f64(MAX_TOTAL)) & P::from_f64(MIN_DETERMINANT).less(determinant);
    is_in_range & permanent.less(determinant * P::from_f64(MAX_CANCELLATION))
}

/// Elimination needs no balancing when the matrix is far from singular, and far from the ends of the range of `f32`.
/// Its pivots do not depend on the sizes of the rows, so neither does this measure.
#[cfg_attr(not(unoptimised), inline(always))]
fn elimination_is_safe<T: RealOrComplex, const N: usize>(m: Matrix<T, N, N>, inverse: Matrix<T, N, N>) -> T::Condition {
    const MAX_CONDITION: f64 = (1 << 14) as f64;
    const MAX_TOTAL: f64 = (1_u64 << 60) as f64;
    let (sizes, inverse_sizes, number) = (m.map(parts::size), inverse.map(parts::size), <T::Part>::from_f64);
    let weights = column_sums(inverse_sizes);
    let condition = column_sums(Matrix::<_, N, N>(build!(i < N, j < N, sizes.0[i][j] * weights.0[0][i]))).sum();
    condition.less(number(MAX_CONDITION / N as f64)) & (total(sizes) + weights.sum()).less(number(MAX_TOTAL))
}

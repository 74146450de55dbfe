//! Linear systems.

use super::common::{map_columns, narrow_checked};
use super::padded::{pad, padded};
use super::{balanced, inverse, refine};
use crate::dense::choose::{LIMIT, SMALL};
use crate::dense::{each_lane, rows};
use crate::number::parts::all_finite;
use crate::number::{Float, Peek};
use crate::shape::Square;
use crate::{Element, Mask, Matrix, RealOrComplex};

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The `x` for which `self * x == b`, where `b` has one column or several.
    ///
    /// It is `None` if `x` would not be finite, or if the matrix is singular to working precision, as
    /// [`Lu`](super::Lu) defines that. There is one exception: a nearly singular system is solved if
    /// every equation holds to half its digits, as happens when `b` is consistent with it.
    ///
    /// ```
    /// # use smallmatrix::{matrix, vector};
    /// assert_eq!(matrix![0.0, 2.0; 4.0, 0.0].solve(vector![2.0, 8.0]), Some(vector![2.0, 1.0]));
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve<const K: usize>(self, b: Matrix<T, R, K>) -> Option<Matrix<T, R, K>>
    where
        T: RealOrComplex<Condition = bool>,
        (): Square<R, C>,
    {
        let (x, valid) = self.solve_masked(b);
        valid.then_some(x)
    }

    /// [`solve`](Self::solve) for lanes: the result, and where it is valid.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve_masked<const K: usize>(self, b: Matrix<T, R, K>) -> (Matrix<T, R, K>, T::Condition)
    where
        T: RealOrComplex,
        (): Square<R, C>,
    {
        let (x, valid) = checked(self.with_shape::<R, R>().widen(), b.widen());
        narrow_checked(x.0, valid)
    }
}

/// Refines from the unchecked inverse where that is provably good, which is nearly always.
#[cfg_attr(not(unoptimised), inline(always))]
fn checked<T: RealOrComplex, const N: usize, const K: usize>(
    a: Matrix<T, N, N>,
    b: Matrix<T, N, K>,
) -> (Matrix<T, N, K>, T::Condition) {
    let (mut quick, mut is_safe) = (b, <T::Condition>::uniform(false));
    if takes!(Closed | Generic: T, FirstAttempt, N, K) {
        let (inverse, is_good) = inverse::quick(a);
        if is_good.anywhere() {
            (quick, is_safe) = map_columns(
                b,
                inlined!(|side| {
                    let (x, is_done) = refine::solution(a, side, inlined!(|rest| inverse * rest));
                    (x, is_done & all_finite(&x.0))
                }),
            );
            is_safe = is_safe & is_good;
        }
    }
    if is_safe.everywhere() {
        return (quick, is_safe);
    }
    let (given, sides, mut solution) = (a, b, quick);
    let (given, sides, x) = (given.as_slice(), sides.as_slice(), solution.as_mut_slice());
    let valid = if takes!(Rows: T, Elimination, N, K) {
        each_lane!(T, N, LIMIT, !is_safe, [a = given, b = sides] [x = x] {
            rows::proved_solution::<_, N, K>(a, b, x) || padded!(of_floats(N, a, b, x))
        })
    } else if takes!(EachLane: T, Elimination, N, K) {
        each_lane!(T, N, SMALL, !is_safe, [a = given, b = sides] [x = x] {
            let (careful, valid) = balanced::solution(pad::<_, N>(N, a), Matrix::<_, N, K>::from_fn(|i, j| b[i * K + j]));
            x.copy_from_slice(careful.as_slice());
            valid
        })
    } else {
        let (careful, valid) = balanced::solution(a, b);
        return (Matrix::select(is_safe, quick, careful), is_safe | valid);
    };
    (solution, is_safe | valid)
}

/// One column for each elimination, which is compiled once for any number of them.
#[cold]
#[inline(never)]
fn of_floats<F: Float, const N: usize>(n: usize, a: &[F], b: &[F], x: &mut [F]) -> bool {
    let (a, columns) = (pad::<F, N>(n, a), b.len() / n);
    (0..columns).fold(true, |all, k| {
        let side = Matrix::<F, N, 1>::from_fn(|i, _| if i < n { b[i * columns + k] } else { F::ZERO });
        let (solution, valid) = balanced::solution(a, side);
        (0..n).for_each(|i| x[i * columns + k] = solution[i]);
        all & valid
    })
}

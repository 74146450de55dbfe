//! Inverses and solutions at any scale: rows and columns are scaled by powers of two, then
//! eliminated, and the result is refined.

use super::common::map_columns;
use super::refine;
use super::scales::Scales;
use super::singularity::{factor, or_regular};
use crate::number::parts::{self, size};
use crate::{Element, Mask, Matrix, Real, RealOrComplex};

/// The inverse at any scale, and whether it is valid.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn inverse<T: RealOrComplex, const N: usize>(a: Matrix<T, N, N>) -> (Matrix<T, N, N>, T::Condition) {
    out_of_line!(T, {
        let scales = Scales::best(&a.0);
        let a = scales.apply(a);
        let (pivoted, is_clear) = factor(&a.0);
        let is_regular = or_regular(is_clear, &pivoted);
        let inverse = scales.apply_to_inverse(refine::inverse(a, Matrix(pivoted.inverse())));
        (inverse, is_regular & parts::all_finite(&inverse.0))
    })
}

/// The solution at any scale, and whether it is valid. It is, even if the matrix is nearly
/// singular, when every equation holds to half the digits of its right-hand side.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn solution<T: RealOrComplex, const N: usize, const K: usize>(
    a: Matrix<T, N, N>,
    b: Matrix<T, N, K>,
) -> (Matrix<T, N, K>, T::Condition) {
    out_of_line!(T, {
        let scales = Scales::best(&a.0);
        let (a, (sides, units)) = (scales.apply(a), scales.apply_to_sides(b));
        let mut is_kept = <T::Condition>::uniform(true);
        // A right-hand side that has underflowed keeps none of its digits.
        seldom!(i < N, k < K, { is_kept = is_kept & (is_zero(b.0[i][k]) | !is_zero(sides.0[i][k])) });
        let (pivoted, is_clear) = factor(&a.0);
        let solve = pivoted.solver();
        let (x, is_settled) = map_columns(
            sides,
            inlined!(|side| {
                let (x, mut is_settled) = refine::solution(a, side, solve);
                let noise = a.map(size) * x.map(size) * <T::Part>::EPSILON.sqrt();
                seldom!(i < N, {
                    // A zero has no digits, and is held to those of the largest, which is near 1.
                    let limit = Real::select(is_zero(side[i]), Element::ONE, size(side[i]));
                    is_settled = is_settled & noise[i].less(limit);
                });
                (x, is_settled)
            }),
        );
        (scales.apply_to_solution(x, units), or_regular(is_clear | is_kept & is_settled, &pivoted))
    })
}

#[cfg_attr(not(unoptimised), inline(always))]
fn is_zero<T: RealOrComplex>(value: T) -> T::Condition {
    size(value).equal(Element::ZERO)
}

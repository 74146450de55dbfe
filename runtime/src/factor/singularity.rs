//! The test for singularity that [`Lu`](super::Lu) describes.

use super::pivoted::Pivoted;
use super::triangular::forward;
use crate::arch::keep_rolled;
use crate::number::Peek;
use crate::number::parts::{self, larger, size};
use crate::{Element, Matrix, Real, RealOrComplex};

/// The factors of a scaled matrix, and where a cheap bound already shows it to be regular.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn factor<T: RealOrComplex, const N: usize>(a: &[[T; N]; N]) -> (Pivoted<T, N>, T::Condition) {
    out_of_line!(T, {
        let (minors, pivoted) = (squared_bound_on_minors(a), Pivoted::new(*a));
        (pivoted, is_clearly_regular(minors, &pivoted.factors))
    })
}

/// Where the matrix is finite and regular to working precision, or is accepted already.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn or_regular<T: RealOrComplex, const N: usize>(
    is_accepted: T::Condition,
    pivoted: &Pivoted<T, N>,
) -> T::Condition {
    if is_accepted.everywhere() {
        return is_accepted;
    }
    is_accepted | out_of_line!(T, sensitivity(&pivoted.factors).less(<T::Part>::ONE / Real::EPSILON))
}

/// The sum of `(|L| |U|)[i][j] * |(LU)⁻¹[j][i]|`: by how many times a relative error in the
/// elimination is magnified in the determinant. No scaling of rows or columns changes it.
#[cfg_attr(not(unoptimised), inline(always))]
fn sensitivity<T: RealOrComplex, const N: usize>(factors: &[[T; N]; N]) -> T::Part {
    let (reciprocals, mut sum) = (build!(k < N, T::reciprocal(factors[k][k])), <T::Part>::ZERO);
    // Each pivot cancels its reciprocal below, so one that is zero or infinite is caught here.
    each!(k < N, { sum += size(factors[k][k] * reciprocals[k]) * <T::Part>::ZERO });
    // One column of the inverse at a time, so that a GPU does not hold them all.
    for at in 0..N {
        keep_rolled();
        let mut x =
            forward(factors, build!(i < N, [if i == at { T::ONE } else { T::ZERO }]), inlined!(|_, value| value));
        seldom!(step < N, {
            let k = N - 1 - step;
            let (mut value, mut terms, mut lower) = (x[k][0], <T::Part>::ZERO, if k == at { T::ONE } else { T::ZERO });
            each!(j < N, {
                if j > k {
                    value = T::subtract_product(value, factors[k][j], x[j][0]);
                    terms += size(factors[k][j]) * size(x[j][0]);
                    lower = if j == at { factors[j][k] } else { lower };
                }
            });
            x[k][0] = value * reciprocals[k];
            sum += size(lower) * (terms + size(value));
        });
    }
    sum
}

/// Hadamard's inequality: no minor exceeds the product of the lengths of its rows.
#[cfg_attr(not(unoptimised), inline(always))]
fn squared_bound_on_minors<T: RealOrComplex, const N: usize>(a: &[[T; N]; N]) -> T::Part {
    let mut bound = <T::Part>::ONE;
    each!(i < N, { bound *= larger(Matrix([a[i]]).map(parts::square).sum(), Element::ONE) });
    bound
}

/// Bounds [`sensitivity`] without the inverse, whose entries are minors over the determinant.
/// Everything is squared, to avoid roots.
#[cfg_attr(not(unoptimised), inline(always))]
fn is_clearly_regular<T: RealOrComplex, const N: usize>(minors: T::Part, factors: &[[T; N]; N]) -> T::Condition {
    let (mut determinant, mut upper) = (<T::Part>::ONE, <T::Part>::ZERO);
    each!(i < N, {
        let mut row = size(factors[i][i]);
        each!(j < N, { row = if j > i { row + size(factors[i][j]) } else { row } });
        (determinant, upper) = (determinant * parts::square(factors[i][i]), upper + row);
    });
    let margin = upper * (<T::Part>::from_f64(8.0 * N as f64) * <T::Part>::EPSILON);
    (margin * margin * minors).less(determinant)
}

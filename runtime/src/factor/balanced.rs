//! Elimination on a matrix whose rows and columns are first scaled by powers of two.

use super::scales::{Scales, rescaled};
use super::{Pivoted, refine};
use crate::element::parts::{self, binade_of, larger, peak, size};
use crate::{Element, Mask, Matrix, Real, RealOrComplex};

/// A scaled matrix and its factors.
#[derive(Clone, Copy)]
pub struct Balanced<T: RealOrComplex, const N: usize> {
    entries: [[T; N]; N],
    pub pivoted: Pivoted<T, N>,
    pub scales: Scales<T::Part, N>,
}

impl<T: RealOrComplex, const N: usize> Balanced<T, N> {
    /// The factors, and whether the matrix is finite and regular to working precision.
    #[inline(always)]
    pub fn new(a: &[[T; N]; N], scales: Scales<T::Part, N>) -> (Self, T::Condition) {
        out_of_line!(T, {
            let entries = scales.apply(a);
            let pivoted = Pivoted::new(entries);
            let mut is_regular = is_clearly_regular(&entries, &pivoted.factors);
            if !is_regular.all() {
                is_regular = is_regular | out_of_line!(T, sensitivity(&pivoted).less(<T::Part>::ONE / Real::EPSILON));
            }
            (Self { entries, pivoted, scales }, is_regular)
        })
    }

    #[inline(always)]
    pub fn inverse(&self) -> [[T; N]; N] {
        let x = refine::inverse(Matrix(self.entries), Matrix(self.pivoted.inverse())).0;
        build!(j < N, i < N, rescaled(x[j][i], self.scales.columns[j], self.scales.rows[i]))
    }

    /// The solution, and whether every equation holds to half the digits of its right-hand side,
    /// which makes it a solution even if the matrix is nearly singular.
    #[inline(always)]
    pub fn solve<const K: usize>(&self, b: [[T; K]; N]) -> ([[T; K]; N], T::Condition) {
        let (Scales { rows, columns }, a, one) = (self.scales, Matrix(self.entries), <T::Part>::ONE);
        // Each right-hand side is scaled like one more column, which brings its largest entry near 1.
        let units = build!(k < K, binade_of(&[build!(i < N, peak(b[i][k]).sqrt() * rows[i])]));
        let sides = Matrix(build!(i < N, k < K, rescaled(b[i][k], rows[i], one / units[k])));
        let (x, mut is_settled) = refine::solution(a, sides, inlined!(|rest| Matrix(self.pivoted.solve(rest.0))));
        let noise = a.map(size) * x.map(size) * <T::Part>::EPSILON.sqrt();
        each!(i < N, k < K, {
            let side = Real::select(size(b[i][k]).equal(Element::ZERO), one, size(sides.0[i][k]));
            is_settled = is_settled & noise.0[i][k].less(side);
        });
        (build!(j < N, k < K, rescaled(x.0[j][k], columns[j], units[k])), is_settled)
    }
}

/// The sum of `(|L| |U|)[i][j] * |(LU)⁻¹[j][i]|`: by how many times a relative error in the
/// elimination is magnified in the determinant. No scaling of rows or columns changes it.
#[inline(always)]
fn sensitivity<T: RealOrComplex, const N: usize>(pivoted: &Pivoted<T, N>) -> T::Part {
    let (sizes, inverse) = (Matrix(pivoted.factors).map(size).0, pivoted.inverse_of_factors());
    let mut sum = <T::Part>::ZERO;
    each!(i < N, j < N, {
        let mut bound = if i <= j { sizes[i][j] } else { Element::ZERO };
        each!(k < N, { bound = if k < i && k <= j { bound + sizes[i][k] * sizes[k][j] } else { bound } });
        sum = sum + bound * size(inverse[j][i]);
    });
    sum
}

/// Bounds [`sensitivity`] without the inverse, whose entries are minors over the determinant.
/// Hadamard's inequality bounds the minors. Everything is squared, to avoid roots.
#[inline(always)]
fn is_clearly_regular<T: RealOrComplex, const N: usize>(a: &[[T; N]; N], factors: &[[T; N]; N]) -> T::Condition {
    let (mut minors, mut determinant, mut upper) = (<T::Part>::ONE, <T::Part>::ONE, <T::Part>::ZERO);
    each!(i < N, {
        let (mut length, mut row) = (parts::square(a[i][0]), size(factors[i][i]));
        each!(j < N, {
            length = if j > 0 { length + parts::square(a[i][j]) } else { length };
            row = if j > i { row + size(factors[i][j]) } else { row };
        });
        (minors, upper) = (minors * larger(length, Element::ONE), upper + row);
        determinant = determinant * parts::square(factors[i][i]);
    });
    let margin = upper * (<T::Part>::from_f64(8.0 * N as f64) * Real::EPSILON);
    (margin * margin * minors).less(determinant)
}

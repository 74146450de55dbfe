//! LU factorisation.

use super::large::{self, Float, each_lane};
use super::scales::{Scales, rescaled};
use super::singularity::{factor, or_regular};
use super::{Pivoted, WidePart, determinant, if_valid, opaque};
use crate::element::Peek;
use crate::grid::flat_mut;
use crate::shape::Square;
use crate::{Element, Mask, Matrix, Real, RealOrComplex};

/// `P * A = L * U`, with partial pivoting after rows and columns are balanced by powers of two.
///
/// # The test for singularity
/// Let S be the sum of `(|L| |U|)[i][j] * |(LU)⁻¹[j][i]|`. A relative error ε in each step of the
/// elimination can change the determinant by S·ε of itself. The matrix counts as singular to
/// working precision when S·ε reaches 1. S is `N` for any triangular matrix, and scaling rows or
/// columns leaves it as it is. A matrix that fails is tried again, with its scales taken from a
/// matching of rows to columns, in case its scale only led to poor pivots.
#[must_use]
pub struct Lu<T: RealOrComplex, const N: usize>(#[cfg(not(doc))] Factors<T::Wide, N>, #[cfg(doc)] T);

#[derive(Clone, Copy)]
pub(super) struct Factors<T: RealOrComplex, const N: usize> {
    /// Of the scaled matrix.
    pub pivoted: Pivoted<T, N>,
    pub scales: Scales<T::Part, N>,
}

opaque!(Lu<N>);

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The LU factors, or `None` if the matrix is not finite or is singular to working precision.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lu(self) -> Option<Lu<T, R>>
    where
        T: RealOrComplex<Condition = bool>,
        (): Square<R, C>,
    {
        if_valid(self.lu_masked())
    }

    /// [`lu`](Self::lu) for lanes: the result, and where it is valid.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lu_masked(self) -> (Lu<T, R>, T::Condition)
    where
        T: RealOrComplex,
        (): Square<R, C>,
    {
        let a = self.with_shape::<R, R>().widen();
        let (factors, valid) =
            if const { large::takes::<T::Wide>(R, R) } { Factors::large(&a) } else { Factors::generic(a) };
        (Lu(factors), valid)
    }
}

impl<T: RealOrComplex, const N: usize> Factors<T, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn generic(a: Matrix<T, N, N>) -> (Self, T::Condition) {
        out_of_line!(T, {
            // Plain scales come first, since only their pivots keep `L * U` near `P * A` in norm.
            let (mut scales, mut is_matched) = (Scales::plain(&a.0), false);
            loop {
                let (pivoted, is_clear) = factor(&scales.apply(a).0);
                let valid = or_regular(is_clear, &pivoted);
                if valid.everywhere() || is_matched {
                    return (Self { pivoted, scales }, valid);
                }
                (scales, is_matched) = (scales.matched(&a.0, !valid), true);
            }
        })
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn large(a: &Matrix<T, N, N>) -> (Self, T::Condition) {
        let blank = || Self {
            pivoted: Pivoted { factors: [[T::ZERO; N]; N], swaps: [[Mask::uniform(false); N]; N] },
            scales: Scales { rows: [Element::ZERO; N], columns: [Element::ZERO; N] },
        };
        large::in_place(blank, |Self { pivoted: Pivoted { factors, swaps }, scales }| {
            let mut steps = [[T::ZERO; N]; 3];
            let valid = each_lane!(T, N, N, Mask::uniform(true), [a = a.as_slice()] [factors = flat_mut(factors), steps = flat_mut(&mut steps)] {
                Float::lu::<N>(N, a, factors, steps)
            });
            let [rows, columns, partners] = build!(i < 3, k < N, T::part(steps[i][k], 0));
            let indices = build!(i < N, <T::Part>::from_f64(i as f64));
            each!(k < N, i < N, { swaps[k][i] = partners[k].equal(indices[i]) });
            *scales = Scales { rows, columns };
            valid
        })
    }
}

impl<T: RealOrComplex, const N: usize> Lu<T, N> {
    /// The `x` for which `A * x == b`. Unlike [`Matrix::solve`], it neither refines `x` nor
    /// checks that it is finite.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve<const K: usize>(&self, b: Matrix<T, N, K>) -> Matrix<T, N, K> {
        let Factors { pivoted, scales } = &self.0;
        Matrix::narrow(out_of_line!(T, {
            let (sides, units) = scales.apply_to_sides(b.widen());
            scales.apply_to_solution(Matrix(pivoted.solve(sides.0)), units)
        }))
    }

    /// The inverse of `A`. Unlike [`Matrix::try_inverse`], it neither refines it nor checks that it
    /// is finite.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn inverse(&self) -> Matrix<T, N, N> {
        let Factors { pivoted, scales } = &self.0;
        Matrix::narrow(out_of_line!(T, {
            scales.apply_to_inverse(Matrix(if const { large::takes::<T::Wide>(N, N) } {
                pivoted.solve(Matrix::identity().0)
            } else {
                pivoted.inverse()
            }))
        }))
    }

    /// The determinant of `A`: the product of the pivots, without overflow or underflow on the way.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn determinant(&self) -> T {
        T::narrow(determinant::of_scaled(&self.0.pivoted, &self.0.scales))
    }

    /// `P`. Pivots are chosen by their size after scaling.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn permutation(&self) -> Matrix<T, N, N> {
        Matrix(self.0.pivoted.permute(Matrix::<T, N, N>::identity().0))
    }

    /// `L`, with ones on its diagonal.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lower(&self) -> Matrix<T, N, N> {
        let (factors, rows, identity) = (&self.0.pivoted.factors, self.row_scales(), Matrix::<_, N, N>::identity().0);
        let one = <WidePart<T>>::ONE;
        Matrix::narrow(Matrix(build!(
            i < N,
            k < N,
            if k < i { rescaled(factors[i][k], one / rows[i][0], rows[k][0]) } else { identity[i][k] }
        )))
    }

    /// `U`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn upper(&self) -> Matrix<T, N, N> {
        let (factors, rows, one) = (&self.0.pivoted.factors, self.row_scales(), <WidePart<T>>::ONE);
        let columns = self.0.scales.columns;
        Matrix::narrow(Matrix(build!(
            k < N,
            j < N,
            if j < k { Element::ZERO } else { rescaled(factors[k][j], one / rows[k][0], one / columns[j]) }
        )))
    }

    /// The scale of each row of `P * A`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn row_scales(&self) -> [[WidePart<T>; 1]; N] {
        self.0.pivoted.permute(build!(i < N, [self.0.scales.rows[i]]))
    }
}

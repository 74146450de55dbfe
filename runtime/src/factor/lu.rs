//! LU factorisation.

use super::common::{if_valid, opaque};
use super::determinant;
use super::padded::{crop, pad, padded};
use super::pivoted::Pivoted;
use super::scales::Scales;
use super::singularity::{factor, or_regular};
use super::triangular::{unit_lower, upper};
use crate::arch::Primitive;
use crate::dense::by_lane::{as_floats, in_place};
use crate::dense::scaling::rescaled;
use crate::dense::{each_lane, rows};
use crate::grid::flat_mut;
use crate::number::parts::{all_finite, size};
use crate::number::{Float, Peek};
use crate::shape::Square;
use crate::{Element, Field, Mask, Matrix, Real, RealOrComplex};
use core::cmp::Ordering;

/// `P * A = L * U`, with partial pivoting after rows and columns are balanced by powers of two.
///
/// # The test for singularity
/// Let S be the sum of `(|L| |U|)[i][j] * |(LU)⁻¹[j][i]|`. A relative error ε in each step of the
/// elimination can change the determinant by S·ε of itself. The matrix counts as singular to
/// working precision when S·ε reaches 1. S is `N` for any triangular matrix, and scaling rows or
/// columns leaves it as it is. A matrix that fails is tried again, with its scales taken from a
/// matching of rows to columns, in case its scale only led to poor pivots.
#[must_use]
pub struct Lu<T: RealOrComplex, const N: usize>(
    #[cfg(not(doc))] (Factors<T::Wide, N>, Matrix<T::Wide, N, N>),
    #[cfg(doc)] T,
);

#[derive(Clone, Copy)]
struct Factors<T: RealOrComplex, const N: usize> {
    /// Of the scaled matrix.
    pivoted: Pivoted<T, N>,
    scales: Scales<T::Part, N>,
    /// For long rows, in place of the exchanges: the row of the matrix that each row of the factors comes from.
    order: [T::Part; N],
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
        if takes!(Rows: T::Wide, Elimination, R, R) {
            // Moving it into the option would take a quarter of the time.
            let fill = |a: &_, option: &mut Option<Lu<T, R>>| {
                if !option.as_mut().is_some_and(|lu| lu.fill(a)) {
                    *option = None;
                }
            };
            return in_place(&self.with_shape::<R, R>().widen(), || Some(Lu::blank()), fill).0;
        }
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
        if takes!(Rows: T::Wide, Elimination, R, R) {
            return in_place(&a, Lu::blank, |a, lu| lu.fill(a));
        }
        let (factors, valid) = Factors::generic(a);
        (Lu((factors, a)), valid)
    }
}

impl<T: RealOrComplex, const N: usize> Factors<T, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn generic(a: Matrix<T, N, N>) -> (Self, T::Condition) {
        out_of_line!(T, {
            // Plain scales come first, since only their pivots keep `L * U` near `P * A` in norm.
            let (mut scales, mut is_matched) = (Scales::plain(&a.0), false);
            loop {
                let (pivoted, is_clear) = factor(&scales.apply(a).0);
                let valid = or_regular(is_clear, &pivoted);
                if valid.everywhere() || is_matched {
                    return (Self { pivoted, scales, order: [Element::ZERO; N] }, valid);
                }
                (scales, is_matched) = (scales.matched(&a.0, !valid), true);
            }
        })
    }

    /// `P * rows`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn permute<U: Field<Condition = T::Condition>, const K: usize>(&self, rows: [[U; K]; N]) -> [[U; K]; N] {
        if !takes!(Rows: T, Elimination, N, N) {
            return self.pivoted.permute(rows);
        }
        if const { T::FLOATS.is_plain() } {
            let [order] = as_floats(core::array::from_ref(&self.order));
            return build!(i < N, rows[(Primitive::to_double(order[i]) as usize).min(N - 1)]);
        }
        let mut moved = rows;
        seldom!(i < N, from < N, {
            let is_source = self.order[i].equal(Real::from_f64(from as f64));
            moved[i] = build!(k < K, U::choose(is_source, rows[from][k], moved[i][k]));
        });
        moved
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn solve<const K: usize>(&self, rows: [[T; K]; N]) -> [[T; K]; N] {
        upper(&self.pivoted.factors, unit_lower(&self.pivoted.factors, self.permute(rows)))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn determinant(&self) -> T {
        let mut value = determinant::of_scaled(&self.pivoted, &self.scales);
        if takes!(Rows: T, Elimination, N, N) {
            seldom!(i < N, j < N, {
                value = if j < i { T::choose(self.order[i].less(self.order[j]), -value, value) } else { value }
            });
        }
        value
    }

    /// The two factors of `a` itself, in one matrix.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn unscaled(&self, a: &Matrix<T, N, N>) -> [[T; N]; N] {
        out_of_line!(T, {
            let (Self { pivoted, scales, .. }, one) = (self, <T::Part>::ONE);
            let (rows, scaled) = (self.permute(build!(i < N, [scales.rows[i]])), scales.apply(*a));
            let is_below =
                |value: T, least: T::Part, original: T| size(value).less(least) & <T::Part>::ZERO.less(size(original));
            // Scaling may have lost an entry that is small beside its row and its column, or a product of two such.
            let (mut both, mut is_lossy, small) =
                (pivoted.factors, <T::Condition>::uniform(false), <T::Part>::MIN_POSITIVE.sqrt());
            seldom!(i < N, j < N, {
                is_lossy =
                    is_lossy | is_below(scaled.0[i][j], small, a.0[i][j]) | is_below(both[i][j], small, both[i][j]);
                both[i][j] =
                    rescaled(both[i][j], one / rows[i][0], if j < i { rows[j][0] } else { one / scales.columns[j] });
            });
            if !is_lossy.anywhere() {
                return both;
            }
            let mut direct = self.permute(a.0);
            seldom!(k < N, i < N, {
                if i > k {
                    let factor = T::quotient(direct[i][k], direct[k][k]);
                    is_lossy = is_lossy & !is_below(factor, Real::MIN_POSITIVE, direct[i][k]);
                    direct[i] = build!(
                        j < N,
                        match j.cmp(&k) {
                            Ordering::Less => direct[i][j],
                            Ordering::Equal => factor,
                            Ordering::Greater => T::subtract_product(direct[i][j], factor, direct[k][j]),
                        }
                    );
                }
            });
            let is_better = is_lossy & all_finite(&direct);
            build!(i < N, j < N, T::choose(is_better, direct[i][j], both[i][j]))
        })
    }
}

#[cold]
#[inline(never)]
fn of_floats<F: Float, const N: usize>(n: usize, a: &[F], factors: &mut [F], steps: &mut [F]) -> bool {
    let (Factors { pivoted, scales, .. }, valid) = Factors::generic(pad::<F, N>(n, a));
    crop(n, &pivoted.factors, factors);
    let order = pivoted.permute(build!(k < N, [F::INDICES[k]]));
    for k in 0..n {
        [steps[k], steps[n + k], steps[2 * n + k]] = [scales.rows[k], scales.columns[k], order[k][0]];
    }
    valid
}

impl<T: RealOrComplex, const N: usize> Lu<T, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn blank() -> Self {
        let factors = Factors {
            pivoted: Pivoted { factors: [[Element::ZERO; N]; N], swaps: [[Mask::uniform(false); N]; N] },
            scales: Scales { rows: [Element::ZERO; N], columns: [Element::ZERO; N] },
            order: [Element::ZERO; N],
        };
        Self((factors, Matrix::zero()))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn fill(&mut self, a: &Matrix<T::Wide, N, N>) -> T::Condition {
        let Self((Factors { pivoted, scales, order }, copy)) = self;
        let (factors, mut steps) = (&mut pivoted.factors, [[Element::ZERO; N]; 3]);
        let valid = each_lane!(T::Wide, N, N, Mask::uniform(true), [a = a.as_slice()] [factors = flat_mut(factors), steps = flat_mut(&mut steps)] {
            rows::proved_lu::<_, N>(a, factors, steps) || padded!(of_floats(N, a, factors, steps))
        });
        let [rows, columns, sources] = build!(i < 3, k < N, <T::Wide>::part(steps[i][k], 0));
        (*scales, *order) = (Scales { rows, columns }, sources);
        *copy = *a;
        valid
    }

    /// The `x` for which `A * x == b`. Unlike [`Matrix::solve`], it neither refines `x` nor
    /// checks that it is finite.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve<const K: usize>(&self, b: Matrix<T, N, K>) -> Matrix<T, N, K> {
        let scales = &self.0.0.scales;
        Matrix::narrow(out_of_line!(T, {
            let (sides, units) = scales.apply_to_sides(b.widen());
            scales.apply_to_solution(Matrix(self.0.0.solve(sides.0)), units)
        }))
    }

    /// The inverse of `A`. Unlike [`Matrix::try_inverse`], it neither refines it nor checks that it
    /// is finite.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn inverse(&self) -> Matrix<T, N, N> {
        let Factors { pivoted, scales, .. } = &self.0.0;
        Matrix::narrow(out_of_line!(T, {
            scales.apply_to_inverse(Matrix(if takes!(Rows: T::Wide, Elimination, N, N) {
                self.0.0.solve(Matrix::identity().0)
            } else {
                pivoted.inverse()
            }))
        }))
    }

    /// The determinant of `A`: the product of the pivots, without overflow or underflow on the way.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn determinant(&self) -> T {
        T::narrow(self.0.0.determinant())
    }

    /// `P`. Pivots are chosen by their size after scaling.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn permutation(&self) -> Matrix<T, N, N> {
        Matrix(self.0.0.permute(Matrix::<T, N, N>::identity().0))
    }

    /// `L`, with ones on its diagonal.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn lower(&self) -> Matrix<T, N, N> {
        let (both, identity) = (self.0.0.unscaled(&self.0.1), Matrix::<_, N, N>::identity().0);
        Matrix::narrow(Matrix(build!(i < N, k < N, if k < i { both[i][k] } else { identity[i][k] })))
    }

    /// `U`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn upper(&self) -> Matrix<T, N, N> {
        let both = self.0.0.unscaled(&self.0.1);
        Matrix::narrow(Matrix(build!(k < N, j < N, if j < k { Element::ZERO } else { both[k][j] })))
    }
}

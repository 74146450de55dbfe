//! The matrix exponential, by a Taylor series with scaling and squaring.

use crate::number::parts::{
    all_finite, binade, binade_of, constant, from_real, larger, peak, scaled, scaled_twice, size,
};
use crate::number::{Both, Entries, Peek, sweeps};
use crate::shape::Square;
use crate::{Element, Mask, Matrix, Real, RealOrComplex};

/// Up to this norm, the terms after the sixteenth are below the rounding error of `f64`.
const REACH: f64 = 0.75;
/// An entry above this may come from its units, which would cost squarings, and the smallest entries.
const BALANCED: f64 = 1024.0;
const MAX_SWEEPS: usize = 32;
/// More than any `f64` takes.
const MAX_HALVINGS: usize = 4096;

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The matrix exponential, `I + A + A²/2 + ..`. Input that is not finite gives NaN.
    ///
    /// ```
    /// # use smallmatrix::matrix;
    /// let drift = matrix![0.0, 0.5; 0.0, 0.0];
    /// assert_eq!(drift.exponential(), matrix![1.0, 0.5; 0.0, 1.0]);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "exp", alias = "expm")]
    pub fn exponential(self) -> Self
    where
        T: RealOrComplex,
        (): Square<R, C>,
    {
        Matrix::narrow(out_of_line!(T, exponential(self.with_shape::<R, R>().widen()))).with_shape()
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn exponential<T: RealOrComplex, const N: usize>(a: Matrix<T, N, N>) -> Matrix<T, N, N> {
    let (one, is_large) = (<T::Part>::ONE, <T::Part>::from_f64(BALANCED).less(binade_of(&a.0)));
    let mut balanced = Both(Entries(a), [one; N]);
    if is_large.anywhere() {
        sweeps::<T::Part, _>(
            MAX_SWEEPS,
            &mut balanced,
            inlined!(|Both(Entries(a), units)| balance(&mut a.0, units, is_large)),
        );
    }
    let Both(Entries(a), units) = balanced;
    let mut result = by_squaring(a);
    if is_large.anywhere() {
        seldom!(i < N, j < N, { result.0[i][j] = scaled_twice(result.0[i][j], units[i], one / units[j]) });
    }
    result
}

/// Changes the units by powers of two, towards each row being about as large as its column, or small. Tells whether any changed.
#[cfg_attr(not(unoptimised), inline(always))]
fn balance<T: RealOrComplex, const N: usize>(
    a: &mut [[T; N]; N],
    units: &mut [T::Part; N],
    is_wanted: T::Condition,
) -> T::Condition {
    let (one, two) = (<T::Part>::ONE, <T::Part>::TWO);
    let mut has_changed = Mask::uniform(false);
    seldom!(k < N, {
        let (mut row, mut column) = (one, one);
        seldom!(j < N, {
            if j != k {
                (row, column) = (larger(peak(a[k][j]), row), larger(peak(a[j][k]), column));
            }
        });
        let ratio = constant(row.sqrt() / column.sqrt());
        let is_uneven = is_wanted & (two.less(ratio) | (two * ratio).less(one));
        let unit = Real::select(is_uneven, binade(units[k] * ratio), units[k]);
        let (up, down) = (unit / units[k], units[k] / unit);
        (units[k], has_changed) = (unit, has_changed | is_uneven);
        seldom!(j < N, {
            if j != k {
                (a[k][j], a[j][k]) = (scaled(a[k][j], down), scaled(a[j][k], up));
            }
        });
    });
    has_changed
}

#[cfg_attr(not(unoptimised), inline(always))]
fn by_squaring<T: RealOrComplex, const N: usize>(a: Matrix<T, N, N>) -> Matrix<T, N, N> {
    let (one, number) = (<T::Part>::ONE, <T::Part>::from_f64);
    let times = |m: Matrix<T, N, N>, factor: T::Part| m.map(inlined!(|entry| scaled(entry, factor)));
    let (step, is_finite) = (larger(binade_of(&a.0), one), all_finite(&a.0));
    let (first, mut scaling) = (times(a, one / step), (step, <T::Part>::ZERO));
    let limit = Real::select(is_finite, number(REACH) / norm(first), step);
    sweeps::<T::Part, _>(
        MAX_HALVINGS,
        &mut scaling,
        inlined!(|(step, halvings)| {
            *halvings = Real::select(limit.less(*step), *halvings + one, *halvings);
            *step = Real::select(limit.less(*step), *step * number(0.5), *step);
            limit.less(*step)
        }),
    );
    let (step, halvings) = scaling;
    let first = times(first, Real::select(is_finite, step, number(f64::NAN)));
    let second = first * first;
    let (third, fourth) = (second * first, second * second);
    // Horner's rule in the fourth power, with each group divided by the factorial of its first term.
    let mut excess = Matrix::<T, N, N>::zero();
    for group in (0..4).rev() {
        let first_term = f64::from(4 * group);
        let mut factorial = 1.0;
        let weights = build!(k < 4, {
            factorial *= first_term + (k + 1) as f64;
            number(1.0 / factorial)
        });
        let rest = times(fourth * excess + fourth, weights[3]) + times(third, weights[2]) + times(second, weights[1]);
        excess = times(first, weights[0]) + rest;
    }
    // Adding a diagonal's one would round a slow rate away. So each stays apart, until its entry has fallen to a half.
    let mut state = Both(Entries(excess), ([one; N], halvings));
    sweeps::<T::Part, _>(
        MAX_HALVINGS,
        &mut state,
        inlined!(|Both(Entries(excess), (ones, halvings))| {
            let is_due = <T::Part>::ZERO.less(*halvings);
            each!(k < N, {
                let joining =
                    Real::select(!is_due | T::part(excess.0[k][k], 0).less(number(-0.5)), ones[k], Element::ZERO);
                (excess.0[k][k], ones[k]) = (excess.0[k][k] + from_real(joining), ones[k] - joining);
            });
            if is_due.anywhere() {
                let mixed = Matrix(build!(i < N, j < N, scaled(excess.0[i][j], ones[i] + ones[j])));
                (*excess, *halvings) = (Matrix::select(is_due, *excess * *excess + mixed, *excess), *halvings - one);
            }
            is_due
        }),
    );
    state.0.0
}

/// The largest sum of a row.
#[cfg_attr(not(unoptimised), inline(always))]
fn norm<T: RealOrComplex, const N: usize>(m: Matrix<T, N, N>) -> T::Part {
    let mut largest = Element::ZERO;
    each!(i < N, { largest = larger(Matrix([m.0[i]]).map(size).sum(), largest) });
    largest
}

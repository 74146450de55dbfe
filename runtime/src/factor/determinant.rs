//! The determinant of floats, which leaves the range only if the result does.

use super::closed::{closed_or, total};
use super::derivatives;
use super::padded::{pad, padded};
use super::pivoted::Pivoted;
use super::scales::Scales;
use crate::dense::{each_lane, rows};
use crate::grid::flat;
use crate::number::parts::{all_finite, binade, constant, peak, scaled, size};
use crate::number::{Float, Peek};
use crate::shape::Square;
use crate::{Commutative, Element, Mask, Matrix, Real, RealOrComplex};

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The determinant: a closed form up to 4x4, and pivoted above.
    ///
    /// For integers it is exact whenever the result fits the type. For floats it leaves the range only if its value does.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn determinant(self) -> T
    where
        T: Commutative,
        (): Square<R, C>,
    {
        T::narrow(T::determinant_of(None, self.with_shape::<R, R>().widen().0))
    }
}

/// The closed form or the plain product of the pivots where that is safe, which is nearly always.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn in_floats<T: RealOrComplex, const N: usize>(closed: Option<T>, a: [[T; N]; N]) -> T {
    if takes!(Rows: T, Determinant, N, N) {
        let mut result = [T::ZERO];
        each_lane!(T, N, N, Mask::uniform(true), [a = flat(&a)] [result = &mut result] {
            let mut pivots = [Element::ZERO; N];
            let is_odd = rows::pivots::<_, N>(a, &mut pivots);
            let (product, is_safe) = plain_product(pivots);
            result[0] = if !is_safe { padded!(of_floats(N, a)) } else if is_odd { -product } else { product };
            true
        });
        return result[0];
    }
    if takes!(Closed: T, Determinant, N, N) {
        let closed = closed_or(closed, a);
        let is_safe = stayed_in_range(closed, &a);
        if is_safe.everywhere() {
            return closed;
        }
        core::hint::cold_path();
        return out_of_line!(T, or_careful(closed, is_safe | is_ordinary(&a), a));
    }
    let (quick, is_safe) = out_of_line!(T, {
        let pivoted = Pivoted::new(a);
        let (product, is_safe) = plain_product(build!(k < N, pivoted.factors[k][k]));
        (pivoted.signed(product), is_safe)
    });
    or_careful(quick, is_safe, a)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn or_careful<T: RealOrComplex, const N: usize>(quick: T, is_safe: T::Condition, a: [[T; N]; N]) -> T {
    if is_safe.everywhere() {
        quick
    } else if takes!(Rows | EachLane: T, HardDeterminant, N, N) {
        let (given, mut result) = (a, [quick]);
        each_lane!(T, N, N, !is_safe, [a = flat(&given)] [result = &mut result] {
            result[0] = if takes!(Rows: T, HardDeterminant, N, N) { padded!(of_floats(N, a)) } else { of_floats::<_, N>(N, a) };
            true
        });
        result[0]
    } else {
        T::choose(is_safe, quick, careful(a))
    }
}

/// Whether no product of a closed form overflowed, or underflowed and then met factors that make it matter.
#[cfg_attr(not(unoptimised), inline(always))]
fn stayed_in_range<T: RealOrComplex, const N: usize>(closed: T, a: &[[T; N]; N]) -> T::Condition {
    let (one, least) = (<T::Part>::ONE, <T::Part>::MIN_POSITIVE);
    // Minors of two rows meet the first column, and in a 4x4 any other entry too.
    let sizes = Matrix(build!(i < N, build!(j < N, size(a[i][j]))));
    let factors = one
        + if N == 4 {
            total(sizes)
        } else if N == 3 {
            sizes.column(0).sum()
        } else {
            Element::ZERO
        };
    let floor = if N == 4 { least * factors * factors } else { least * factors };
    floor.less(size(closed)) & size(closed).less(one / least)
}

/// Whether scaling cannot help. Such entries may cancel to zero, which the closed form gives exactly.
#[cfg_attr(not(unoptimised), inline(always))]
fn is_ordinary<T: RealOrComplex, const N: usize>(a: &[[T; N]; N]) -> T::Condition {
    let small = (<T::Part>::MIN_POSITIVE / Real::EPSILON).sqrt().sqrt();
    let mut is_ordinary = <T::Condition>::uniform(true);
    seldom!(i < N, j < N, {
        let size = size(a[i][j]);
        is_ordinary = is_ordinary & (size.equal(Element::ZERO) | small.less(size) & (size * small).less(Element::ONE));
    });
    is_ordinary | !all_finite(a)
}

/// The product, and whether it and the elimination stayed in range.
#[cfg_attr(not(unoptimised), inline(always))]
fn plain_product<T: RealOrComplex, const N: usize>(pivots: [T; N]) -> (T, T::Condition) {
    // Pivots further apart than this could make a multiplier underflow.
    let (least, least_pivot) = (<T::Part>::MIN_SCALE, (<T::Part>::MIN_SCALE / Real::EPSILON).sqrt());
    let (one, mut product, mut is_safe) = (<T::Part>::ONE, T::ONE, Mask::uniform(true));
    each!(k < N, {
        product = product * pivots[k];
        let (pivot, so_far) = (peak(pivots[k]), peak(product));
        is_safe = is_safe & least_pivot.less(pivot) & pivot.less(one / least_pivot);
        is_safe = is_safe & least.less(so_far) & so_far.less(one / least);
    });
    (product, is_safe)
}

#[cold]
#[inline(never)]
fn of_floats<F: Float, const N: usize>(n: usize, a: &[F]) -> F {
    careful(pad::<F, N>(n, a).0)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn careful<T: RealOrComplex, const N: usize>(a: [[T; N]; N]) -> T {
    out_of_line!(T, {
        if const { <T::Part>::MAY_CARRY_DERIVATIVES } {
            let (pivots, rest) = derivatives::determinant(a);
            return pivots.into_iter().fold(Product::ONE, Product::times).value() * rest;
        }
        let scales = Scales::plain(&a);
        of_scaled(&Pivoted::new(scales.apply(Matrix(a)).0), &scales)
    })
}

/// The determinant of a matrix, from its factors after scaling.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn of_scaled<T: RealOrComplex, const N: usize>(pivoted: &Pivoted<T, N>, scales: &Scales<T::Part, N>) -> T {
    let mut product = Product::ONE;
    seldom!(k < N, {
        let (row, column) = (<T::Part>::ONE / scales.rows[k], <T::Part>::ONE / scales.columns[k]);
        product = product.times(pivoted.factors[k][k]).shifted(row).shifted(row).shifted(column).shifted(column);
    });
    pivoted.signed(product.value())
}

/// `digits * scale / MIN_SCALE^spans`, where `scale` is a power of two from 1 to below `1 / MIN_SCALE`.
#[derive(Clone, Copy)]
struct Product<T: Element> {
    digits: T,
    scale: T::Part,
    spans: T::Part,
}

impl<T: RealOrComplex> Product<T> {
    const ONE: Self = Self { digits: T::ONE, scale: Element::ONE, spans: Element::ZERO };

    #[cfg_attr(not(unoptimised), inline(always))]
    fn times(self, factor: T) -> Self {
        let unit = binade(peak(factor));
        let digits = self.digits * scaled(factor, reciprocal(unit));
        let carry = binade(peak(digits));
        Self { digits: scaled(digits, reciprocal(carry)), ..self }.shifted(unit).shifted(carry)
    }

    /// Times a power of two from `MIN_SCALE` to its reciprocal.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn shifted(self, unit: T::Part) -> Self {
        let (zero, one, least, select) = (<T::Part>::ZERO, <T::Part>::ONE, <T::Part>::MIN_SCALE, <T::Part>::select);
        let grows = one.less(unit);
        let scale = self.scale * select(grows, unit * least, unit);
        let borrows = scale.less(one);
        let spans = self.spans + select(grows, one, zero) - select(borrows, one, zero);
        Self { digits: self.digits, scale: select(borrows, scale * reciprocal(least), scale), spans }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn value(self) -> T {
        let (one, least, select) = (<T::Part>::ONE, <T::Part>::MIN_SCALE, <T::Part>::select);
        let mut value = scaled(self.digits, self.scale);
        // Four spans reach past the range of any type.
        each!(step < 4, {
            let done = <T::Part>::from_f64(step as f64);
            value = scaled(
                value,
                select(done.less(self.spans), reciprocal(least), select(self.spans.less(-done), least, one)),
            );
        });
        value
    }
}

/// A dual number's division may leave NaN in the derivatives of so large a power of two.
#[cfg_attr(not(unoptimised), inline(always))]
fn reciprocal<T: Real>(power: T) -> T {
    constant(T::ONE / power)
}

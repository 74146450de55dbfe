//! Sizes and exact scalings of numbers, whether they have one part or several.

use crate::{Element, Mask, Real};

/// The most parts that an element has.
const MAX_PARTS: usize = 4;

/// Combines `term` of each part, first to last.
#[inline(always)]
fn fold<T: Element, O: Copy>(value: T, term: impl Fn(T::Part) -> O, combine: impl Fn(O, O) -> O) -> O {
    let mut result = term(T::part(value, 0));
    if const { T::PARTS > 1 } {
        each!(k < MAX_PARTS, {
            if k > 0 && k < T::PARTS {
                result = combine(result, term(T::part(value, k)));
            }
        });
    }
    result
}

/// Like `maximum`, without its care for NaN and zeros.
#[inline(always)]
pub fn larger<T: Real>(a: T, b: T) -> T {
    T::larger_of(a, b)
}

#[inline(always)]
pub fn smaller<T: Real>(a: T, b: T) -> T {
    T::smaller_of(a, b)
}

/// The largest absolute part.
#[inline(always)]
pub fn peak<T: Element<Part: Real>>(value: T) -> T::Part {
    fold(value, Real::abs, larger)
}

/// The sum of the absolute parts.
#[inline(always)]
pub fn size<T: Element<Part: Real>>(value: T) -> T::Part {
    fold(value, Real::abs, core::ops::Add::add)
}

/// The squared magnitude.
#[inline(always)]
pub fn square<T: Element>(value: T) -> T::Part {
    fold(value, inlined!(|part| part * part), core::ops::Add::add)
}

#[inline(always)]
pub fn is_finite<T: Element<Part: Real>>(value: T) -> <T::Part as Real>::Mask {
    let zero = <T::Part>::ZERO;
    fold(value, inlined!(|part| (part * zero).equal(zero)), core::ops::BitAnd::bitand)
}

#[inline(always)]
pub fn all_finite<T: Element<Part: Real>, const R: usize, const C: usize>(
    grid: &[[T; C]; R],
) -> <T::Part as Real>::Mask {
    let mut finite = Mask::uniform(true);
    each!(i < R, j < C, { finite = finite & is_finite(grid[i][j]) });
    finite
}

#[inline(always)]
pub fn scaled<T: Element>(value: T, factor: T::Part) -> T {
    T::from_parts(inlined!(|k| T::part(value, k) * factor))
}

/// `value * p * q` for powers of two, in an order that leaves the range only if the result does.
#[inline(always)]
pub fn scaled_twice<T: Element<Part: Real>>(value: T, p: T::Part, q: T::Part) -> T {
    let one = Element::ONE;
    scaled(scaled(value, smaller(p, one) * larger(q, one)), larger(p, one) * smaller(q, one))
}

#[inline(always)]
pub fn divided<T: Element<Part: Real>>(value: T, divisor: T::Part) -> T {
    T::from_parts(inlined!(|k| T::part(value, k) / divisor))
}

#[inline(always)]
pub fn from_real<T: Element>(real: T::Part) -> T {
    T::from_parts(inlined!(|k| if k == 0 { real } else { Element::ZERO }))
}

/// The value without its derivatives, if it carries any.
#[inline(always)]
pub fn constant<T: Element<Part: Real>>(value: T) -> T {
    T::from_parts(inlined!(|k| Real::without_derivatives(T::part(value, k))))
}

/// The power of two at or below `value`, kept where it and its reciprocal are both normal.
#[inline(always)]
pub fn binade<T: Real>(value: T) -> T {
    smaller(larger(T::exponent_part(value), T::MIN_SCALE), T::ONE / T::MIN_SCALE)
}

/// The binade of the largest entry. Dividing by it is exact and brings that entry near 1.
#[inline(always)]
pub fn binade_of<T: Element<Part: Real>, const R: usize, const C: usize>(grid: &[[T; C]; R]) -> T::Part {
    let mut largest = Element::ZERO;
    each!(i < R, {
        let mut in_row = peak(grid[i][0]);
        each!(j < C, { in_row = if j == 0 { in_row } else { larger(in_row, peak(grid[i][j])) } });
        largest = if i == 0 { in_row } else { larger(largest, in_row) };
    });
    binade(largest)
}

/// `a / b` for a number with several parts, scaled so that `|b|²` stays in range.
#[inline(always)]
pub fn quotient<T: Element<Part: Real>>(a: T, b: T) -> T {
    let down = <T::Part>::ONE / binade(peak(b));
    let b = scaled(b, down);
    divided(scaled(a, down) * b.conjugate(), square(b))
}

//! The rule by which every form of elimination scales a matrix, by powers of two.
//!
//! A factor may lie beyond the exponent range, so each is held as its square root.

use crate::number::parts::{binade_of, scaled, scaled_twice, smaller};
use crate::{Element, Real};

/// `value * (p * q)²`, which leaves the range on the way only if the result does.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn rescaled<T: Element<Part: Real>>(value: T, p: T::Part, q: T::Part) -> T {
    scaled_twice(scaled_twice(value, p, q), p, q)
}

/// A quicker [`rescaled`] for the matrix itself, in which only a zero can have a root out of range.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn scaled_entry<T: Element<Part: Real>>(entry: T, p: T::Part, q: T::Part) -> T {
    let root = smaller(p * q, top());
    scaled(scaled(entry, root), root)
}

#[inline(always)]
pub fn top<P: Real>() -> P {
    P::ONE / P::MIN_SCALE
}

/// The power of two whose square brings the largest entry to between 1 and 4.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn root_for<T: Element<Part: Real>, const N: usize>(entries: [T; N]) -> T::Part {
    root_of(binade_of(&[entries]))
}

/// The same for a `peak` that is in range.
#[inline(always)]
pub fn root_of<P: Real>(peak: P) -> P {
    P::ONE / P::exponent_part(peak.sqrt())
}

/// Whether the reciprocal of a pivot could overflow.
#[inline(always)]
pub fn is_tiny<T: Real>(pivot: T) -> T::Mask {
    pivot.less(T::MIN_SCALE)
}

/// A power of two that brings a pivot into the range where it has a reciprocal.
#[inline(always)]
pub fn lift<T: Real>(pivot: T) -> T {
    T::select(is_tiny(pivot), T::ONE / T::EPSILON, T::ONE)
}

/// The manual's δ: the relative error that a factorisation of this size stays within.
#[inline(always)]
pub fn error_bound<T: Real>(size: usize) -> T {
    T::from_f64((8 + 2 * size) as f64) * T::EPSILON
}

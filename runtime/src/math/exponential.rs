//! `exp`, `ln` and `tanh`.

use super::Binary;
use super::polynomials::{EXP, LN, TANH};
use crate::Mask;
use core::f64::consts::{LOG2_E, SQRT_2};

/// ln(2) as a sum of two. The first is so short that any exponent times it is exact.
#[inline(always)]
fn ln_two<T: Binary>() -> (T, T) {
    (T::either(0.693145751953125, 0.6931471805601177), T::either(1.4286068203094173e-6, -1.7239444525614835e-13))
}

#[inline(always)]
fn bias<T: Binary>() -> T {
    T::either(127.0, 1023.0)
}

/// For a whole exponent of a normal number.
#[inline(always)]
fn power_of_two<T: Binary>(exponent: T) -> T {
    T::shift_left(exponent + (T::rounder() + bias()), T::FRACTION_BITS)
}

/// `exp(x)` as a number near one, and a power of two to scale that by.
#[inline(always)]
fn split_exp<T: Binary>(x: T) -> (T, T) {
    let (exponent, (high, low)) = ((x * T::from_f64(LOG2_E) + T::rounder()) - T::rounder(), ln_two::<T>());
    let rest = (x - exponent * high) - exponent * low;
    (T::ONE + (rest + rest * rest * EXP.at(rest)), exponent)
}

#[inline(always)]
pub fn exp<T: Binary>(x: T) -> T {
    if x.abs().less(T::either(87.0, 708.0)).all() {
        let (fraction, exponent) = split_exp(x);
        return fraction * power_of_two(exponent);
    }
    // Two steps reach the subnormal numbers and infinity.
    let limit = T::either(110.0, 760.0);
    let (fraction, exponent) = split_exp(super::clamp(x, -limit, limit));
    let half = (exponent * T::HALF + T::rounder()) - T::rounder();
    fraction * power_of_two(half) * power_of_two(exponent - half)
}

#[inline(always)]
pub fn ln<T: Binary>(x: T) -> T {
    let infinity = T::from_f64(f64::INFINITY);
    if (T::MIN_POSITIVE.less_equal(x) & x.less(infinity)).all() {
        return normal_ln(x, bias());
    }
    let (is_tiny, lift) = (x.less(T::MIN_POSITIVE), T::from_f64(60.0));
    let ln = normal_ln(T::select(is_tiny, x * power_of_two(lift), x), T::select(is_tiny, bias::<T>() + lift, bias()));
    let special = T::select(x.equal(T::ZERO), -infinity, T::select(x.less(T::ZERO), T::from_f64(f64::NAN), x));
    T::select(T::ZERO.less(x) & x.less(infinity), ln, special)
}

/// `bias` is the stored exponent that stands for zero.
#[inline(always)]
fn normal_ln<T: Binary>(x: T, bias: T) -> T {
    let significand = T::xor(T::xor(x, T::exponent_part(x)), T::ONE);
    let exponent = T::xor(T::shift_right(x, T::FRACTION_BITS), T::rounder()) - (T::rounder() + bias);
    let is_large = T::from_f64(SQRT_2).less(significand);
    let excess = T::select(is_large, significand * T::HALF, significand) - T::ONE;
    let (exponent, (high, low)) = (exponent + T::select(is_large, T::ONE, T::ZERO), ln_two::<T>());
    // ln(1 + e) = 2 atanh(r) with r = e / (2 + e), and 2r = e - e r. So the exact `e` carries most of the result.
    let ratio = excess / (T::TWO + excess);
    let square = ratio * ratio;
    exponent * high + (excess - (ratio * (excess - square * LN.at(square)) - exponent * low))
}

#[inline(always)]
pub fn tanh<T: Binary>(x: T) -> T {
    let (magnitude, square, limit) = (x.abs(), x * x, T::from_f64(20.0));
    let (fraction, exponent) = split_exp(T::TWO * T::select(limit.less(magnitude), limit, magnitude));
    let large = T::ONE - T::TWO / (fraction * power_of_two(exponent) + T::ONE);
    T::flip_by(
        T::select(magnitude.less(T::from_f64(0.625)), magnitude + magnitude * square * TANH.at(square), large),
        x,
    )
}

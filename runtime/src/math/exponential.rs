//! `exp`, `ln`, their forms for small numbers, and `tanh`.

use super::Binary;
use super::binary::exact_sum;
use super::polynomials::{EXP, LN, TANH};
use crate::Mask;
use crate::number::Peek;
use core::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

/// ln(2) as a sum of two. The first is so short that any exponent times it is exact.
#[inline(always)]
pub fn ln_two<T: Binary>() -> (T, T) {
    (T::either(0.693145751953125, 0.6931471805601177), T::either(1.4286068203094173e-6, -1.7239444525614835e-13))
}

#[inline(always)]
fn bias<T: Binary>() -> T {
    T::either(127.0, 1023.0)
}

/// For a whole exponent of a normal number.
#[inline(always)]
pub fn power_of_two<T: Binary>(exponent: T) -> T {
    T::shift_left(exponent + (T::rounder() + bias()), T::FRACTION_BITS)
}

/// The whole number that is nearest to `x / ln(2)`, and two to that power if it is a normal number.
#[inline(always)]
pub fn doublings<T: Binary>(x: T) -> (T, T) {
    let shifted = T::add_product(T::rounder() + bias(), x, T::from_f64(LOG2_E));
    (shifted - (T::rounder() + bias()), T::shift_left(shifted, T::FRACTION_BITS))
}

/// `exp(x)` as a number near one, and the [`doublings`] to scale that by.
#[inline(always)]
fn split_exp<T: Binary>(x: T) -> (T, T, T) {
    let ((exponent, power), (high, low)) = (doublings(x), ln_two::<T>());
    let rest = T::add_product(T::add_product(x, exponent, -high), exponent, -low);
    (T::ONE + T::add_product(rest, rest * rest, EXP.at(rest)), exponent, power)
}

/// Below the first, `exp` is a normal number, and past the second it is zero or infinite.
#[inline(always)]
pub fn exp_limits<T: Binary>() -> (T, T) {
    (T::either(87.0, 708.0), T::either(110.0, 760.0))
}

/// Times two to the `exponent`. Two steps reach the subnormal numbers and infinity.
#[inline(always)]
pub fn doubled<T: Binary>(fraction: T, exponent: T) -> T {
    let half = (exponent * T::HALF + T::rounder()) - T::rounder();
    fraction * power_of_two(half) * power_of_two(exponent - half)
}

#[inline(always)]
pub fn exp<T: Binary>(x: T) -> T {
    let (normal, limit) = exp_limits::<T>();
    if x.abs().less(normal).everywhere() {
        let (fraction, _, power) = split_exp(x);
        return fraction * power;
    }
    let (fraction, exponent, _) = split_exp(super::clamp(x, -limit, limit));
    doubled(fraction, exponent)
}

#[inline(always)]
pub fn exp_m1<T: Binary>(x: T) -> T {
    // Past this, one of the two terms is lost in the other.
    let (limit, (high, low)) = (T::from_f64(40.0), ln_two::<T>());
    let near = T::select(x.less(-limit), -limit, x);
    let (exponent, power) = doublings(near);
    let (head, tail) = (T::add_product(near, exponent, -high), exponent * -low);
    let rest = head + tail;
    let (leading, lost) = exact_sum(power - T::ONE, power * head);
    let result = leading + T::add_product(lost, power, T::add_product(tail, rest * rest, EXP.at(rest)));
    limit.less(x).when(inlined!(|| exp(x)), T::select(x.equal(T::ZERO), x, result))
}

#[inline(always)]
pub fn ln<T: Binary>(x: T) -> T {
    corrected_ln(x, -T::ZERO)
}

#[inline(always)]
pub fn ln_1p<T: Binary>(x: T) -> T {
    let sum = T::ONE + x;
    T::select(sum.equal(T::ONE), x, corrected_ln(sum, ((sum - T::ONE) - x) / sum))
}

/// `ln(x) - surplus`, for a `surplus` as small as a rounding.
#[inline(always)]
fn corrected_ln<T: Binary>(x: T, surplus: T) -> T {
    if is_normal(x).everywhere() {
        return ln_of_parts(parts_of_normal(x), surplus);
    }
    let infinity = T::from_f64(f64::INFINITY);
    let special = T::select(x.equal(T::ZERO), -infinity, T::select(x.less(T::ZERO), T::from_f64(f64::NAN), x));
    T::select(T::ZERO.less(x) & x.less(infinity), ln_of_parts(parts(x), surplus), special)
}

/// Whether it is positive and finite, and has all its digits.
#[inline(always)]
pub fn is_normal<T: Binary>(x: T) -> T::Mask {
    T::MIN_POSITIVE.less_equal(x) & x.less(T::from_f64(f64::INFINITY))
}

/// A significand from √½ to √2, and its exponent.
#[inline(always)]
pub fn parts_of_normal<T: Binary>(x: T) -> (T, T) {
    // The bits from √½ up to 1, added, carry into the exponent just where the significand passes √2.
    let gap = T::either(
        f32::from_bits(1_f32.to_bits() - (FRAC_1_SQRT_2 as f32).to_bits()).into(),
        f64::from_bits(1_f64.to_bits() - FRAC_1_SQRT_2.to_bits()),
    );
    let carried = T::add_bits(x, gap);
    let significand = T::add_bits(T::xor(carried, T::exponent_part(carried)), T::from_f64(FRAC_1_SQRT_2));
    (significand, T::xor(T::shift_right(carried, T::FRACTION_BITS), T::rounder()) - (T::rounder() + bias()))
}

/// The same for a number that may be subnormal.
#[inline(always)]
pub fn parts<T: Binary>(x: T) -> (T, T) {
    let lift = T::select(x.less(T::MIN_POSITIVE), T::from_f64(60.0), T::ZERO);
    let (significand, exponent) = parts_of_normal(x * power_of_two(lift));
    (significand, exponent - lift)
}

#[inline(always)]
fn ln_of_parts<T: Binary>((significand, exponent): (T, T), surplus: T) -> T {
    // ln(1 + e) = 2 atanh(r) with r = e / (2 + e), and 2r = e - e r. So the exact `e` carries most of the result.
    let (excess, (high, low)) = (significand - T::ONE, ln_two::<T>());
    let ratio = excess / (significand + T::ONE);
    let (square, least) = (ratio * ratio, exponent * -low + surplus);
    let shortfall = T::subtract_product(T::add_product(least, ratio, excess), ratio * square, LN.at(square));
    T::add_product(excess - shortfall, exponent, high)
}

#[inline(always)]
pub fn tanh<T: Binary>(x: T) -> T {
    let (magnitude, square, limit) = (x.abs(), x * x, T::from_f64(20.0));
    let (fraction, _, power) = split_exp(T::TWO * T::select(limit.less(magnitude), limit, magnitude));
    let large = T::ONE - T::TWO / (fraction * power + T::ONE);
    T::flip_by(
        T::select(magnitude.less(T::from_f64(0.625)), magnitude + magnitude * square * TANH.at(square), large),
        x,
    )
}

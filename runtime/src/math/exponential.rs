//! `exp`, `ln` and `tanh`.

use super::Binary;
use super::polynomials::{EXP, LN, TANH};
use crate::element::Peek;
use core::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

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

/// `exp(x)` as a number near one, a power of two to scale that by, and that power if it is a normal number.
#[inline(always)]
fn split_exp<T: Binary>(x: T) -> (T, T, T) {
    let (shifted, (high, low)) = (T::add_product(T::rounder() + bias(), x, T::from_f64(LOG2_E)), ln_two::<T>());
    let exponent = shifted - (T::rounder() + bias());
    let rest = T::add_product(T::add_product(x, exponent, -high), exponent, -low);
    (T::ONE + T::add_product(rest, rest * rest, EXP.at(rest)), exponent, T::shift_left(shifted, T::FRACTION_BITS))
}

#[inline(always)]
pub fn exp<T: Binary>(x: T) -> T {
    if x.abs().less(T::either(87.0, 708.0)).everywhere() {
        let (fraction, _, power) = split_exp(x);
        return fraction * power;
    }
    // Two steps reach the subnormal numbers and infinity.
    let limit = T::either(110.0, 760.0);
    let (fraction, exponent, _) = split_exp(super::clamp(x, -limit, limit));
    let half = (exponent * T::HALF + T::rounder()) - T::rounder();
    fraction * power_of_two(half) * power_of_two(exponent - half)
}

#[inline(always)]
pub fn ln<T: Binary>(x: T) -> T {
    let infinity = T::from_f64(f64::INFINITY);
    if (T::MIN_POSITIVE.less_equal(x) & x.less(infinity)).everywhere() {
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
    // The bits from √½ up to 1, added, carry into the exponent just where the significand passes √2.
    let root = T::from_f64(FRAC_1_SQRT_2);
    let gap = T::either(
        f32::from_bits(1_f32.to_bits() - (FRAC_1_SQRT_2 as f32).to_bits()).into(),
        f64::from_bits(1_f64.to_bits() - FRAC_1_SQRT_2.to_bits()),
    );
    let carried = T::add_bits(x, gap);
    let significand = T::add_bits(T::xor(carried, T::exponent_part(carried)), root);
    let exponent = T::xor(T::shift_right(carried, T::FRACTION_BITS), T::rounder()) - (T::rounder() + bias);
    // ln(1 + e) = 2 atanh(r) with r = e / (2 + e), and 2r = e - e r. So the exact `e` carries most of the result.
    let (excess, (high, low)) = (significand - T::ONE, ln_two::<T>());
    let ratio = excess / (significand + T::ONE);
    let square = ratio * ratio;
    let shortfall = T::subtract_product(T::add_product(exponent * -low, ratio, excess), ratio * square, LN.at(square));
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

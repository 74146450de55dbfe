//! `sin_cos` and `tan`.

use super::Binary;
use super::binary::exact_sum;
use super::polynomials::{COS, SIN};
use crate::number::Peek;
use core::f64::consts::FRAC_2_PI;

/// An angle's magnitude less the nearest multiple of π/2: that multiple in the lowest bits, and the rest as a sum of two.
#[inline(always)]
fn reduced<T: Binary>(angle: T) -> (T, T, T) {
    let mut quadrant = T::add_product(T::rounder(), angle.abs(), T::from_f64(FRAC_2_PI));
    let turns = quadrant - T::rounder();
    // The first two parts of π/2 are so short that these steps are exact, up to the limit below.
    let exact = T::add_product(angle.abs(), turns, T::either(-1.57080078125, -1.570796325802803));
    let exact = T::add_product(exact, turns, T::either(4.410743713378906e-6, -9.920935184482005e-10));
    let last = turns * T::either(-4.3711390001862426e-8, 6.123233995736766e-17);
    let mut x = exact - last;
    let mut tail = (exact - x) - last;
    // Very near a multiple, the rounding of the last part would show.
    let is_accurate = turns.less(T::either(4096.0, 67108864.0)) & last.abs().less_equal(x.abs() * T::from_f64(0.0625));
    if !is_accurate.everywhere() {
        let [whole, head, rest] = T::reduce_exactly(angle.abs());
        quadrant = T::select(is_accurate, quadrant, whole + T::rounder());
        (x, tail) = (T::select(is_accurate, x, head), T::select(is_accurate, tail, rest));
    }
    (quadrant, x, tail)
}

/// The given bit of the quadrant as a sign bit.
#[inline(always)]
fn sign_from<T: Binary>(quadrant: T, bit: i32) -> T {
    T::sign_bit(T::shift_left(quadrant, if T::IS_DOUBLE { 63 } else { 31 } - bit))
}

#[inline(always)]
pub fn sin_cos<T: Binary>(angle: T) -> (T, T) {
    let (quadrant, x, tail) = reduced(angle);
    let (square, odd, opposite) = (x * x, sign_from(quadrant, 0), sign_from(quadrant, 1));
    let sine = x + T::add_product(tail, x * square, SIN.at(square));
    let cosine = T::ONE + T::add_product(-T::HALF * square, square * square, COS.at(square));
    let is_odd = T::has_sign_bit(odd);
    let (sine, cosine) = (T::select(is_odd, cosine, sine), T::select(is_odd, sine, cosine));
    (T::flip_by(T::xor(sine, opposite), angle), T::xor(cosine, T::xor(odd, opposite)))
}

#[inline(always)]
pub fn tan<T: Binary>(angle: T) -> T {
    let (quadrant, x, tail) = reduced(angle);
    let (square, odd) = (x * x, sign_from(quadrant, 0));
    let (half, leading) = (T::HALF * square, T::ONE - T::HALF * square);
    let sine = exact_sum(x, x * square * SIN.at(square) + tail * leading);
    let cosine = exact_sum(leading, ((T::ONE - leading) - half) + (square * square * COS.at(square) - x * tail));
    let is_odd = T::has_sign_bit(odd);
    let (above, above_rest) = (T::select(is_odd, cosine.0, sine.0), T::select(is_odd, cosine.1, sine.1));
    let (below, below_rest) = (T::select(is_odd, sine.0, cosine.0), T::select(is_odd, sine.1, cosine.1));
    // The roundings of the sine and the cosine would add up to more than two units.
    let quotient = above / below;
    T::flip_by(T::xor(quotient + (above_rest - quotient * below_rest) / below, odd), angle)
}

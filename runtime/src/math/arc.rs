//! Points on the arc between two directions.

use super::polynomials::{ATAN, COS, SIN};
use crate::Real;
use crate::number::Peek;
use core::f64::consts::FRAC_PI_4;

/// The weights of their sum and of their difference, given the squared lengths of those, for the point at `position`
/// from -1 to 1. The two are at most a right angle apart.
///
/// It never takes the length of the difference, so small angles keep their digits, and their derivatives.
#[inline(always)]
pub fn arc_weights<T: Real>(sum: T, difference: T, position: T) -> (T, T) {
    let length = sum.sqrt();
    // The root of the sum of the two, which is 2 but for their rounding.
    let radius = T::add_product(T::ONE, sum + difference, T::from_f64(0.25));
    let (unit, scale) = (T::ONE / (radius + length), T::ONE / length);
    // The squared tangent of a quarter of the arc.
    let tangent = difference * (unit * unit);
    let rate = position * (unit + unit) * T::add_product(T::ONE, tangent, ATAN.at(tangent));
    let square = rate * rate * difference;
    let mut cosine = T::ONE + T::add_product(-T::HALF * square, square * square, COS.at(square));
    let mut sine_over_angle = T::add_product(T::ONE, square, SIN.at(square));
    let is_beyond = square.greater(T::from_f64(FRAC_PI_4 * FRAC_PI_4));
    if is_beyond.anywhere() {
        core::hint::cold_path();
        let (sine, far_cosine) = square.sqrt().sin_cos();
        (cosine, sine_over_angle) =
            (T::select(is_beyond, far_cosine, cosine), T::select(is_beyond, sine / square.sqrt(), sine_over_angle));
    }
    (cosine * scale, rate * sine_over_angle)
}

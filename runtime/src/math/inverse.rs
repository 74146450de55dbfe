//! `asin`, `acos` and `atan2`.

use super::Binary;
use super::polynomials::{ASIN, ATAN};

/// `eighths * π/4 + leading + correction`, for up to four eighths of a turn.
#[inline(always)]
fn angle<T: Binary>(eighths: T, leading: T, correction: T) -> T {
    // The first part of π/4 is so short that the product is exact.
    let whole = eighths * T::either(0.785398006439209, core::f64::consts::FRAC_PI_4);
    let sum = whole + leading;
    sum + (((whole - sum) + leading) + (correction + eighths * T::either(1.5695823932524066e-7, 3.061616997868383e-17)))
}

/// Whether `|x|` is above one half; then the angle from the nearer pole, else `asin(|x|)`, as a sum of two.
#[inline(always)]
fn arc<T: Binary>(x: T) -> (T::Mask, T, T) {
    let is_steep = T::HALF.less(x.abs());
    let square = T::select(is_steep, (T::ONE - x.abs()) * T::HALF, x * x);
    let root = square.sqrt();
    // With half of its digits, the root has an exact square, which gives the rest of it.
    let short = T::shortened(root);
    let rest = (square - short * short) / (root + short + T::MIN_POSITIVE);
    let bend = T::select(is_steep, root, x.abs()) * square * ASIN.at(square);
    (is_steep, T::select(is_steep, T::TWO * short, x.abs()), T::select(is_steep, T::TWO * (rest + bend), bend))
}

#[inline(always)]
pub fn asin<T: Binary>(x: T) -> T {
    let (is_steep, leading, correction) = arc(x);
    T::flip_by(T::select(is_steep, angle(T::TWO, -leading, -correction), leading + correction), x)
}

#[inline(always)]
pub fn acos<T: Binary>(x: T) -> T {
    let (is_steep, leading, correction) = arc(x);
    let eighths = T::select(is_steep, T::TWO - T::flip_by(T::TWO, x), T::TWO);
    let direction = T::select(is_steep, x, -x);
    angle(eighths, T::flip_by(leading, direction), T::flip_by(correction, direction))
}

#[inline(always)]
pub fn atan2<T: Binary>(y: T, x: T) -> T {
    let is_steep = x.abs().less(y.abs());
    let (small, large) = (T::select(is_steep, x.abs(), y.abs()), T::select(is_steep, y.abs(), x.abs()));
    // Equal sides include two zeros and two infinities.
    let (are_equal, slope) = (small.equal(large), small / large);
    let is_diagonal = T::from_f64(0.55).less(slope) | are_equal & T::ZERO.less(large);
    // From the diagonal, the difference is exact. The scale keeps the sum finite.
    let scale = T::select(T::ONE.less(large), T::HALF, T::ONE);
    let from_diagonal = (small - large) * scale / (small * scale + large * scale);
    let tangent = T::select(are_equal, T::ZERO, T::select(is_diagonal, from_diagonal, slope));
    let (eighths, square) = (T::select(is_diagonal, T::ONE, T::ZERO), tangent * tangent);
    let (eighths, tangent) = (T::select(is_steep, T::TWO - eighths, eighths), T::select(is_steep, -tangent, tangent));
    let (eighths, tangent) = (T::TWO + T::flip_by(eighths - T::TWO, x), T::flip_by(tangent, x));
    T::flip_by(angle(eighths, tangent, tangent * square * ATAN.at(square)), y)
}

//! `powf` and `cbrt`.

use super::Binary;
use super::binary::{exact_sum, floor};
use super::exponential::{doubled, doublings, exp_limits, is_normal, ln_two, parts, parts_of_normal};
use super::polynomials::{EXP, LONG_LN};
use crate::number::Peek;

/// The logarithm as a sum of two, of which the first is short. A power needs ten bits more of it than a float has.
#[inline(always)]
fn long_ln<T: Binary>((significand, exponent): (T, T)) -> (T, T) {
    // 2r + 2r³/3 + .., with r = excess / (2 + excess). Its first two terms each get a head and a tail.
    let (excess, sum, (high, low)) = (significand - T::ONE, significand + T::ONE, ln_two::<T>());
    let (ratio, two_thirds) = (excess / sum, T::from_f64(2.0 / 3.0));
    let (head, short_excess) = (T::shortened(ratio), T::shortened(excess));
    let tail = (((excess - T::TWO * head) - head * short_excess) - head * (excess - short_excess)) / sum;
    let short_square = T::shortened(head * head);
    let (cube, cube_tail) =
        (short_square * head, (head * head - short_square) * head + T::from_f64(3.0) * tail * head * ratio);
    let (second, square) = (T::shortened(cube * two_thirds), ratio * ratio);
    let second_tail = ((cube - T::from_f64(1.5) * second) + cube_tail) * two_thirds;
    let small = T::add_product(exponent * low + second_tail, square * square * ratio, LONG_LN.at(square));
    let (total, first_loss) = exact_sum(exponent * high, T::TWO * head);
    let (total, second_loss) = exact_sum(total, second);
    let rest = (small + (first_loss + second_loss)) + T::TWO * tail;
    let short = T::shortened(total + rest);
    (short, (total - short) + rest)
}

/// `y` times a logarithm, as a sum of two.
#[inline(always)]
fn times<T: Binary>(y: T, (short, rest): (T, T)) -> (T, T) {
    let head = T::shortened(y);
    exact_sum(head * short, T::add_product((y - head) * short, y, rest))
}

/// `exp(x + tail)` as a number near one, and its doublings. The number is so close that an exact power is found exactly.
#[inline(always)]
fn long_exp<T: Binary>(x: T, tail: T) -> (T, T, T) {
    let ((exponent, power), (high, low)) = (doublings(x), ln_two::<T>());
    let (head, tail) = (T::add_product(x, exponent, -high), T::add_product(tail, exponent, -low));
    let (rest, (sum, lost)) = (head + tail, exact_sum(T::ONE, head));
    (sum + T::add_product(lost + tail, rest * rest, EXP.at(rest)), exponent, power)
}

#[inline(always)]
pub fn powf<T: Binary>(x: T, y: T) -> T {
    let (size, (normal, limit), infinity) = (x.abs(), exp_limits::<T>(), T::from_f64(f64::INFINITY));
    let logarithm = long_ln(if is_normal(size).everywhere() { parts_of_normal(size) } else { parts(size) });
    let (product, tail) = times(y, logarithm);
    if (is_normal(x) & product.abs().less(normal)).everywhere() {
        let (fraction, _, power) = long_exp(product, tail);
        return fraction * power;
    }
    let is_ordinary = T::ZERO.less(size) & size.less(infinity);
    let rough = y * T::select(is_ordinary, logarithm.0, (size - T::ONE) * infinity);
    let is_near = rough.abs().less(limit);
    let (fraction, exponent, _) =
        long_exp(T::select(is_near, product, super::clamp(rough, -limit, limit)), T::select(is_near, tail, T::ZERO));
    let magnitude = T::select(size.equal(T::ONE) & y.equal(y), T::ONE, doubled(fraction, exponent));
    let is_whole = floor(y).equal(y);
    let is_odd = is_whole & !floor(y * T::HALF).equal(y * T::HALF);
    let signed = T::select(is_odd, T::flip_by(magnitude, x), magnitude);
    let real = T::select(x.less(T::ZERO) & is_ordinary & !is_whole, T::from_f64(f64::NAN), signed);
    T::select(y.equal(T::ZERO) | x.equal(T::ONE), T::ONE, real)
}

#[inline(always)]
pub fn cbrt<T: Binary>(x: T) -> T {
    let (is_tiny, lift) = (x.abs().less(T::MIN_POSITIVE), (1 << 20) as f64);
    let size = x.abs() * T::select(is_tiny, T::from_f64(lift * lift * lift), T::ONE);
    // The bits are nearly a logarithm. A third of them, as 1/4 + 1/16 + .., and two thirds of those of 1, are within 6%.
    let mut third = T::shift_right(size, 2);
    each!(step < 4, { third = T::add_bits(third, T::shift_right(third, 2 << step)) });
    let offset = T::either(f32::from_bits(1_f32.to_bits() / 3 * 2).into(), f64::from_bits(1_f64.to_bits() / 3 * 2));
    let mut root = T::add_bits(third, offset);
    // Halley's steps cube the error. Newton's comes last, since it rounds less.
    each!(step < 2, {
        if step == 0 || T::IS_DOUBLE {
            let ratio = root * root * (root / size);
            root = root * (ratio + T::TWO) / (T::TWO * ratio + T::ONE);
        }
    });
    root = T::add_product(root, size / (root * root) - root, T::from_f64(1.0 / 3.0));
    let root = root * T::select(is_tiny, T::from_f64(1.0 / lift), T::ONE);
    T::select(is_normal(size), T::flip_by(root, x), x)
}

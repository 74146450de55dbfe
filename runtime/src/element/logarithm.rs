//! The natural logarithm, from arithmetic alone, so that it runs on lanes and carries derivatives.

use super::Real;
use core::f64::consts::{LN_2, SQRT_2};

/// For a positive, finite number.
#[inline(always)]
pub fn ln<T: Real>(mut x: T) -> T {
    // Powers of two come out by halving the range of the exponent, until `x` is between √½ and √2.
    let mut exponent = T::ZERO;
    for step in 0..11_u64 {
        // A subnormal number needs the largest step twice.
        let bits = 512_u64 >> step.saturating_sub(1);
        let (power, inverse) =
            (T::from_f64(f64::from_bits((1023 + bits) << 52)), T::from_f64(f64::from_bits((1023 - bits) << 52)));
        let (is_large, is_small) = (power.less(x * T::from_f64(SQRT_2)), (x * power).less(T::from_f64(SQRT_2)));
        x = x * T::select(is_large, inverse, T::select(is_small, power, T::ONE));
        let bits = T::from_f64(bits as f64);
        exponent = exponent + T::select(is_large, bits, T::select(is_small, -bits, T::ZERO));
    }
    let ratio = (x - T::ONE) / (x + T::ONE);
    let mut series = T::ZERO;
    for k in (1..=10).rev() {
        series = (series + T::from_f64(1.0 / f64::from(2 * k + 1))) * (ratio * ratio);
    }
    exponent * T::from_f64(LN_2) + T::TWO * (ratio + ratio * series)
}

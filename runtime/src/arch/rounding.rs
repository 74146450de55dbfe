//! Rounding to odd, which lets a value round twice and still come out as if rounded once.
//!
//! An inexact result is given an odd last bit. It can then never look like a tie, or like an exact
//! value, to a later rounding that keeps at least two bits fewer.

#[inline(always)]
pub const fn f64_to_odd_f32(value: f64) -> f32 {
    let nearest = value as f32;
    let (exact, stored) = (value.abs(), nearest.abs() as f64);
    if exact > stored {
        f32::from_bits(nearest.to_bits() | 1)
    } else if exact < stored {
        f32::from_bits((nearest.to_bits() - 1) | 1)
    } else {
        nearest
    }
}

#[inline(always)]
pub fn integer_to_odd_f32(negative: bool, magnitude: u128) -> f32 {
    let dropped = (u128::BITS - magnitude.leading_zeros()).saturating_sub(f32::MANTISSA_DIGITS);
    let kept = (magnitude >> dropped) as u32 | u32::from(magnitude.trailing_zeros() < dropped);
    let value = kept as f32 * f32::from_bits((127 + dropped) << 23);
    if negative { -value } else { value }
}

/// `a * b + c` rounded to odd.
#[inline(always)]
pub fn multiply_add_to_odd(a: f32, b: f32, c: f32) -> f32 {
    f64_to_odd_f32(multiply_add_to_odd_f64(a, b, c))
}

/// The product of two `f32`s is exact in `f64`, so only the sum rounds.
#[inline(always)]
pub fn multiply_add_to_odd_f64(a: f32, b: f32, c: f32) -> f64 {
    let (product, addend) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = product + addend;
    // Knuth's two-sum: what the addition lost.
    let seen = sum - product;
    let lost = (product - (sum - seen)) + (addend - seen);
    let outward = if sum < 0.0 { -lost } else { lost };
    if outward > 0.0 {
        f64::from_bits(sum.to_bits() | 1)
    } else if outward < 0.0 {
        f64::from_bits((sum.to_bits() - 1) | 1)
    } else {
        sum
    }
}

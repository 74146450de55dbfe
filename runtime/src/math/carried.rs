//! The elementary functions of a user's type. Each takes its value from `f64`, and adds a series in what the number
//! has beyond its value. For a dual number that has a value of zero, so each term gives one more order of derivative.

use crate::Real;

fn beyond<T: Real>(x: T, plain: f64) -> T {
    if plain.is_finite() { x - T::from_f64(plain) } else { T::ZERO }
}

/// `value + change`, unless the value is not finite.
fn moved<T: Real>(value: f64, change: T) -> T {
    if value.is_finite() { T::from_f64(value) + change } else { T::from_f64(value) }
}

/// `terms[0] * x + terms[1] * x² + ..`
fn series<T: Real>(x: T, terms: [f64; 6]) -> T {
    terms.iter().rev().fold(T::ZERO, |sum, &term| (sum + T::from_f64(term)) * x)
}

pub fn exp<T: Real>(x: T, [plain, _]: [f64; 2]) -> T {
    let (value, terms) = (super::exp(plain), [1.0, 2.0, 6.0, 24.0, 120.0, 720.0].map(f64::recip));
    moved(value, T::from_f64(value) * series(beyond(x, plain), terms))
}

pub fn ln<T: Real>(x: T, [plain, _]: [f64; 2]) -> T {
    let terms = [1.0, -2.0, 3.0, -4.0, 5.0, -6.0].map(f64::recip);
    moved(super::ln(plain), series(beyond(x, plain) / T::from_f64(plain), terms))
}

pub fn tanh<T: Real>(x: T, [plain, _]: [f64; 2]) -> T {
    let (value, step) = (super::tanh(plain), series(beyond(x, plain), [1.0, 0.0, -1.0 / 3.0, 0.0, 2.0 / 15.0, 0.0]));
    let decay = super::exp(-2.0 * plain.abs());
    moved(
        value,
        T::from_f64(4.0 * decay / ((1.0 + decay) * (1.0 + decay))) * step / (T::ONE + T::from_f64(value) * step),
    )
}

pub fn tan<T: Real>(x: T, _: [f64; 2]) -> T {
    let (sine, cosine) = x.sin_cos();
    sine / cosine
}

pub fn atan2<T: Real>(y: T, x: T, [plain_y, plain_x]: [f64; 2]) -> T {
    moved(super::atan2(plain_y, plain_x), turn(y, x, plain_y, plain_x))
}

/// The angle from the plain point to `(x, y)`.
fn turn<T: Real>(y: T, x: T, plain_y: f64, plain_x: f64) -> T {
    let scale = 4.0 * Real::exponent_part(plain_x.abs().max(plain_y.abs()).max(f64::MIN_POSITIVE) / 4.0);
    if !scale.is_finite() || plain_x == 0.0 && plain_y == 0.0 {
        return T::ZERO;
    }
    let [sine, cosine] = [plain_y, plain_x].map(|side| T::from_f64(side / scale.max(f64::MIN_POSITIVE) / 4.0));
    let tangent = (cosine * beyond(y, plain_y) - sine * beyond(x, plain_x)) / (cosine * x + sine * y);
    series(tangent, [1.0, 0.0, -1.0 / 3.0, 0.0, 0.2, 0.0])
}

/// How far `asin(x)` is from that of the plain value.
fn arc<T: Real>(x: T, plain: f64) -> T {
    let cosine = ((T::ONE - x) * (T::ONE + x)).sqrt();
    turn(x, cosine, plain, Real::sqrt((1.0 - plain) * (1.0 + plain)))
}

pub fn asin<T: Real>(x: T, [plain, _]: [f64; 2]) -> T {
    moved(super::asin(plain), arc(x, plain))
}

pub fn acos<T: Real>(x: T, [plain, _]: [f64; 2]) -> T {
    moved(super::acos(plain), -arc(x, plain))
}

pub fn floor<T: Real>(_: T, [plain, _]: [f64; 2]) -> T {
    T::from_f64(super::floor(plain))
}

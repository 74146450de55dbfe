//! The elementary functions of a user's type. Each takes its value from `f64`, and adds a series in what the number
//! has beyond its value. For a dual number that has a value of zero, so each term gives one more order of derivative.

#![allow(missing_docs, reason = "only expansions use it")]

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

pub fn exp_m1<T: Real>(x: T, [plain, _]: [f64; 2]) -> T {
    moved(super::exp_m1(plain), exp(x, [plain; 2]) - T::from_f64(super::exp(plain)))
}

pub fn ln_1p<T: Real>(x: T, [plain, _]: [f64; 2]) -> T {
    moved(super::ln_1p(plain), ln(T::ONE + beyond(x, plain) / T::from_f64(1.0 + plain), [1.0; 2]))
}

/// `value`, which is the plain number to the power `exponent`, with the binomial series.
fn binomial<T: Real>(x: T, plain: f64, exponent: f64, value: f64) -> T {
    if plain == 0.0 && exponent > 0.0 {
        // Only a whole power has a series here. A root is steep, and a higher power is flat.
        let is_whole = exponent <= 6.0 && super::floor(exponent) == exponent;
        return if is_whole {
            x.powi(exponent as i32)
        } else {
            moved(value, if exponent < 1.0 { x.sqrt() } else { T::ZERO })
        };
    } else if plain == 0.0 || value == 0.0 || !exponent.is_finite() {
        return T::from_f64(value);
    }
    let mut term = 1.0;
    let terms = core::array::from_fn(|k| {
        term *= (exponent - k as f64) / (k + 1) as f64;
        term
    });
    let in_range = terms.map(|term: f64| term.clamp(f32::MIN.into(), f32::MAX.into()));
    moved(value, T::from_f64(value) * series(beyond(x, plain) / T::from_f64(plain), in_range))
}

pub fn powf<T: Real>(x: T, y: T, [base, exponent]: [f64; 2]) -> T {
    let value = super::powf(base, exponent);
    let power = binomial(x, base, exponent, value);
    let is_ordinary = base != 0.0 && base.is_finite() && value.is_finite();
    if is_ordinary { power * exp(beyond(y, exponent) * x.abs().ln(), [0.0; 2]) } else { power }
}

pub fn cbrt<T: Real>(x: T, [plain, _]: [f64; 2]) -> T {
    binomial(x, plain, 1.0 / 3.0, super::cbrt(plain))
}

pub fn signum<T: Real>(_: T, [plain, _]: [f64; 2]) -> T {
    T::from_f64(super::signum(plain))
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

pub fn hypot<T: Real>(x: T, y: T, _: [f64; 2]) -> T {
    super::length::hypot(x, y)
}

//! The elementary functions. WGSL's own promise few digits, and the host's need sums that a shader's compiler may reorder.

use super::graph::text;
use super::symbol::Symbol;
use crate::math::polynomials::{ATAN, COS, EXP, LN, SIN};
use crate::math::{self, on_bits};
use crate::number::Float;
use crate::{Element, Real};
use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, LOG2_E, PI};

/// The function of that name, and whether it has a second operand.
pub fn by_name<F: Float>(name: &str, x: Symbol<F>, y: Symbol<F>) -> Option<(Symbol<F>, bool)> {
    let (one, number) = (Symbol::<F>::ONE, Symbol::<F>::from_f64);
    let cosine = || ((one - x) * (one + x)).sqrt();
    let result = match name {
        "exp" => x.exponential(),
        "exp_m1" => Real::select(x.abs().less(number(0.34)), x + x * x * EXP.at(x), x.exp() - one),
        "ln" => x.logarithm(),
        "ln_1p" => Real::select(x.abs().less(number(0.29)), x.near_one(), (one + x).ln()),
        "tanh" => {
            let excess = (x + x).clamp(number(-40.0), number(40.0)).exp_m1();
            excess / (excess + number(2.0))
        }
        "sin" => x.wave(0.0),
        "cos" => x.wave(1.0),
        "tan" => x.sin() / x.cos(),
        "asin" => x.atan2(cosine()),
        "acos" => cosine().atan2(x),
        "atan2" => x.angle(y),
        "powf" => x.power(y),
        "cbrt" => {
            let guess = (x.abs().ln() / number(3.0)).exp().with_sign_of(x);
            Real::select(
                x.equal(Element::ZERO) | !x.is_finite(),
                x,
                guess + (x / (guess * guess) - guess) / number(3.0),
            )
        }
        "signum" => Real::select(x.equal(x), one.with_sign_of(x), x),
        "hypot" => on_bits::hypot(x, y),
        _ => return None,
    };
    Some((result, ["atan2", "powf", "hypot"].contains(&name)))
}

impl<F: Float> Symbol<F> {
    fn either(single: f64, double: f64) -> Self {
        Self::from_f64(if Self::IS_DOUBLE { double } else { single })
    }

    fn by(self, template: &'static str) -> Self {
        Self::of(text(template, &[self.0]))
    }

    fn is_finite(self) -> <Self as Real>::Mask {
        self.abs().less(Self::from_f64(f64::INFINITY))
    }

    fn with_sign_of(self, source: Self) -> Self {
        Self::select(Self::has_sign_bit(source), -self, self)
    }

    /// Less whole multiples of a constant, whose first parts are so short that their products are exact.
    /// No compiler reorders sums across `min`, but that may drop a NaN.
    fn reduced(self, multiple: Self, parts: &[[f64; 2]]) -> Self {
        let step = |rest: Self, &[single, double]: &[f64; 2]| {
            Self::multiply_add(multiple, -Self::either(single, double), rest)
        };
        parts.iter().fold(self, |rest, part| step(rest, part).by("min({0}, 1e30)"))
    }

    const LN_TWO: [[f64; 2]; 2] =
        [[0.693145751953125, 0.6931471805601177], [1.4286068203094173e-6, -1.7239444525614835e-13]];

    fn exponential(self) -> Self {
        let x = math::clamp(self, -Self::either(110.0, 760.0), Self::either(110.0, 760.0));
        let doublings = (x * Self::from_f64(LOG2_E)).by("round({0})");
        let (rest, half) = (x.reduced(doublings, &Self::LN_TWO), (doublings * Self::HALF).floor());
        let doubled = |fraction: Self, exponent: Self| Self::of(text("$doubled({0}, {1})", &[fraction.0, exponent.0]));
        let result = doubled(doubled(Self::ONE + (rest + rest * rest * EXP.at(rest)), half), doublings - half);
        Self::select(self.equal(self), result, self)
    }

    /// `ln(1 + self)`, for a sum from √½ to √2.
    fn near_one(self) -> Self {
        let ratio = self / (self + Self::TWO);
        self - ratio * (self - ratio * ratio * LN.at(ratio * ratio))
    }

    fn logarithm(self) -> Self {
        let exponent = self.by("{T}($exponent_{T}({0}))");
        let fraction = Self::of(text("ldexp({0}, -i32({1}))", &[self.0, exponent.0]));
        let is_low = fraction.less(Self::from_f64(FRAC_1_SQRT_2));
        let (fraction, exponent) =
            (Self::select(is_low, fraction + fraction, fraction), Self::select(is_low, exponent - Self::ONE, exponent));
        let usual = (fraction - Self::ONE).near_one().reduced(-exponent, &[Self::LN_TWO[1], Self::LN_TWO[0]]);
        let outside = Self::select(self.less(Self::ZERO), Self::from_f64(f64::NAN), self);
        let outside = Self::select(self.equal(Self::ZERO), Self::from_f64(f64::NEG_INFINITY), outside);
        Self::select(Self::ZERO.less(self) & self.is_finite(), usual, outside)
    }

    /// The sine, so many quarter turns on.
    fn wave(self, quarters: f64) -> Self {
        let turns = (self * Self::from_f64(FRAC_2_PI)).by("round({0})");
        let parts = [
            [1.57080078125, 1.570796325802803],
            [-4.410743713378906e-6, 9.920935184482005e-10],
            [-4.3711390001862426e-8, 6.123233995736766e-17],
        ];
        let mut near = [turns, math::clamp(self.reduced(turns, &parts), -Self::ONE, Self::ONE)];
        if !Self::IS_DOUBLE {
            let far = text("$far_turns({0})", &[self.0]);
            let (is_far, far) =
                (Self::from_f64(1000.0).less(self.abs()), ["{0}.x", "{0}.y"].map(|part| Self::of(text(part, &[far]))));
            near = [0, 1].map(|k| Self::select(is_far, far[k], near[k]));
        }
        let [turns, x] = near;
        let (square, halves) = (x * x, (turns + Self::from_f64(quarters)) * Self::HALF);
        let (sine, cosine) =
            (x + x * square * SIN.at(square), Self::ONE + square * (square * COS.at(square) - Self::HALF));
        let value = Self::select(halves.floor().less(halves), cosine, sine);
        Self::select(halves.floor().is_odd(), -value, value) + self * Self::ZERO
    }

    fn is_odd(self) -> <Self as Real>::Mask {
        ((self * Self::HALF).floor() * Self::TWO).less(self)
    }

    /// That of the point `(x, self)`.
    fn angle(self, x: Self) -> Self {
        let (up, across, is_steep) = (self.abs(), x.abs(), x.abs().less(self.abs()));
        let (short, long) = (Self::select(is_steep, across, up), Self::select(is_steep, up, across));
        // Both may be zero or infinite, and WGSL's quotient by a very large number is not.
        let scale = Self::select(Self::from_f64(1e30).less(long), Self::from_f64(0.125), Self::ONE);
        let slope = Self::select(
            short.equal(long),
            Self::select(long.equal(Self::ZERO), Self::ZERO, Self::ONE),
            short * scale / (long * scale),
        );
        let is_far = Self::HALF.less(slope);
        let rest = Self::select(is_far, (slope - Self::ONE) / (slope + Self::ONE), slope);
        let angle = Self::select(is_far, Self::from_f64(FRAC_PI_4), Self::ZERO)
            + (rest + rest * (rest * rest) * ATAN.at(rest * rest));
        let angle = Self::select(is_steep, Self::from_f64(FRAC_PI_2) - angle, angle);
        Self::select(Self::has_sign_bit(x), Self::from_f64(PI) - angle, angle).with_sign_of(self)
    }

    fn power(self, exponent: Self) -> Self {
        let (size, is_whole) = (
            Self::select(self.abs().equal(Self::ONE), Self::ONE, (exponent * self.abs().ln()).exp()),
            exponent.floor().equal(exponent),
        );
        let signed = Self::select(is_whole & exponent.is_odd(), size.with_sign_of(self), size);
        let result =
            Self::select(self.less(Self::ZERO) & self.is_finite() & !is_whole, Self::from_f64(f64::NAN), signed);
        Self::select(exponent.equal(Self::ZERO), Self::ONE, result)
    }
}

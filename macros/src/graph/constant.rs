//! Constants, kept exactly so that each element type rounds them once.

use super::{Residue, Words, stable_hash, words};
use std::cmp::Ordering;

/// A constant that is not negative.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// The user's, which is rounded to the element type.
    Literal(Decimal),
    /// Ours, which is rounded to the type that sums run in.
    Wide(Decimal),
    /// The magnitude of the least value of a signed integer type, which that type lacks.
    SignedMinimum(Decimal),
    Epsilon,
    MinPositive,
    /// That of the type that sums run in.
    WideEpsilon,
}

words! { enum Constant { Literal(decimal), Wide(decimal), SignedMinimum(decimal), Epsilon, MinPositive, WideEpsilon } }
words! { struct Decimal { exponent, digits } }

impl Constant {
    pub fn decimal(&self) -> Option<&Decimal> {
        match self {
            Self::Literal(decimal) | Self::Wide(decimal) | Self::SignedMinimum(decimal) => Some(decimal),
            Self::Epsilon | Self::MinPositive | Self::WideEpsilon => None,
        }
    }

    /// Numbers as large as the primes could alias, so they are opaque.
    pub fn residue(&self) -> Residue {
        let small = |part: u128| (part < 1 << 60).then(|| Residue::integer(part as u64));
        let exact = |(above, below): (u128, u128)| match below {
            1 => small(above),
            _ => Some(small(above)? * small(below)?.reciprocal()?),
        };
        let name = || self.decimal().map_or(format!("{self:?}"), Decimal::to_string);
        self.decimal()
            .and_then(Decimal::ratio)
            .and_then(exact)
            .unwrap_or_else(|| Residue::unknown(stable_hash(&name())))
    }
}

/// `0.digits` times ten to the `exponent`, without leading or trailing zeros.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal {
    exponent: i64,
    digits: String,
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "0.{}0e{}", self.digits, self.exponent.max(i32::MIN.into()))
    }
}

impl Decimal {
    const ZERO: Self = Self { exponent: i64::MIN, digits: String::new() };

    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        let significant = all.trim_start_matches('0');
        let exponent = i64::from(exponent.parse::<i32>().ok()?) + significant.len() as i64 - fraction.len() as i64;
        let digits = significant.trim_end_matches('0').to_owned();
        Some(if digits.is_empty() { Self::ZERO } else { Self { exponent, digits } })
    }

    /// The magnitude of `number`. Every `f64` has at most 767 significant digits, so this is exact.
    pub fn of(number: f64) -> Self {
        Self::parse(&format!("{:.767e}", number.abs())).unwrap_or(Self::ZERO)
    }

    pub fn nearest(&self) -> f64 {
        self.to_string().parse().unwrap_or(f64::NAN)
    }

    /// The bits of the `f64` that is rounded to odd, from which narrower types round as if from the exact value.
    pub fn rounded_to_odd(&self) -> u64 {
        let nearest = self.nearest();
        match self.cmp(&Self::of(nearest)) {
            Ordering::Equal => nearest.to_bits(),
            Ordering::Greater => nearest.to_bits() | 1,
            Ordering::Less => (nearest.to_bits() - 1) | 1,
        }
    }

    /// In lowest terms, if both parts fit.
    pub fn ratio(&self) -> Option<(u128, u128)> {
        if self.digits.is_empty() {
            return Some((0, 1));
        }
        let shift = self.exponent - self.digits.len() as i64;
        let scale = 10_u128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
        let digits: u128 = self.digits.parse().ok()?;
        if shift >= 0 {
            return Some((digits.checked_mul(scale)?, 1));
        }
        let (mut divisor, mut rest) = (digits, scale);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Some((digits / divisor, scale / divisor))
    }

    /// The value, if it [`is_exact`].
    pub fn exact(&self) -> Option<f64> {
        let (above, below) = self.ratio().filter(|&(above, below)| below.is_power_of_two() && above < 1 << 32)?;
        Some(above as f64 / below as f64).filter(|&number| is_exact(number))
    }
}

/// Whether every float type holds the number, down to `bf16`'s 8 bits and `f16`'s range.
pub fn is_exact(number: f64) -> bool {
    number == 0.0 || (number.to_bits().trailing_zeros() >= 45 && (1.0 / 16384.0..32768.0).contains(&number.abs()))
}

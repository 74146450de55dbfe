//! Number literals, kept exactly so that each element type rounds them once.

use super::{bare, error};
use crate::algebra::{Residue, stable_hash};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use std::cmp::Ordering;
use syn::{Expr, Lit, Result, UnOp};

/// A literal without a suffix, and its sign.
#[derive(Clone)]
pub struct Number {
    pub negative: bool,
    /// Whether it was written without a point or an exponent.
    pub is_integer: bool,
    magnitude: Decimal,
    nearest: f64,
    span: Span,
}

/// `0.digits` times ten to the `exponent`, without leading or trailing zeros.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Decimal {
    exponent: i64,
    digits: String,
}

impl Decimal {
    const ZERO: Self = Self { exponent: i64::MIN, digits: String::new() };

    fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        let significant = all.trim_start_matches('0');
        let exponent = i64::from(exponent.parse::<i32>().ok()?) + significant.len() as i64 - fraction.len() as i64;
        let digits = significant.trim_end_matches('0').to_owned();
        Some(if digits.is_empty() { Self::ZERO } else { Self { exponent, digits } })
    }

    /// In lowest terms, if both parts fit.
    fn ratio(&self) -> Option<(u128, u128)> {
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
}

impl Number {
    /// `None` for anything but a literal without a suffix, negated or not.
    pub fn parse(expression: &Expr) -> Result<Option<Self>> {
        let (digits, is_integer, span) = match bare(expression) {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) && unary.attrs.is_empty() => {
                return Ok(Self::parse(&unary.expr)?.map(|number| Self { negative: !number.negative, ..number }));
            }
            Expr::Lit(literal) if literal.attrs.is_empty() => match &literal.lit {
                Lit::Int(integer) if integer.suffix().is_empty() => (integer.base10_digits(), true, integer.span()),
                Lit::Float(float) if float.suffix().is_empty() => (float.base10_digits(), false, float.span()),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let unsigned = digits.trim_start_matches('-');
        let nearest = unsigned.parse::<f64>().ok().filter(|value| value.is_finite());
        let (Some(nearest), Some(magnitude)) = (nearest, Decimal::parse(unsigned)) else {
            return Err(error(expression, "this number is out of range for every element type"));
        };
        Ok(Some(Self { negative: unsigned != digits, is_integer, magnitude, nearest, span }))
    }

    /// Whether the value, sign aside, is exactly `integer`.
    pub fn has_magnitude(&self, integer: u128) -> bool {
        self.magnitude.ratio() == Some((integer, 1))
    }

    /// Whether it is the least value of a signed integer type, whose magnitude that type lacks.
    pub fn is_signed_minimum(&self) -> bool {
        self.negative && [7, 15, 31, 63, 127].iter().any(|bits| self.has_magnitude(1 << bits))
    }

    pub fn abs(&self) -> Self {
        Self { negative: false, ..self.clone() }
    }

    /// The magnitude as algebra. Numbers as large as the primes could alias, so they are opaque.
    pub fn residue(&self) -> Residue {
        let small = |part: u128| (part < 1 << 60).then(|| Residue::integer(part as u64));
        let exact = self.magnitude.ratio().and_then(|(above, below)| Some(small(above)? * small(below)?.reciprocal()?));
        exact.unwrap_or_else(|| Residue::unknown(stable_hash(&format!("{:?}", self.magnitude))))
    }

    /// A `const` expression of whichever element type the context asks for.
    pub fn to_element(&self, runtime: &TokenStream) -> TokenStream {
        // Every f64 has at most 767 significant digits, so this text is exact.
        let stored = Decimal::parse(&format!("{:.767e}", self.nearest)).unwrap_or(Decimal::ZERO);
        let bits = self.nearest.to_bits();
        let rounded_to_odd = match self.magnitude.cmp(&stored) {
            Ordering::Equal => bits,
            Ordering::Greater => bits | 1,
            Ordering::Less => (bits - 1) | 1,
        };
        let (numerator, denominator) = self.magnitude.ratio().unwrap_or((0, 0));
        let negative = self.negative && !(self.is_integer && self.has_magnitude(0));
        let text = quote!(#runtime::__private::Decimal<#negative, #bits, #rounded_to_odd, #numerator, #denominator>);
        let span = Span::call_site().located_at(self.span);
        let function = if denominator == 1 { quote_spanned!(span=> whole) } else { quote_spanned!(span=> fraction) };
        quote_spanned!(span=> #runtime::__private::#function::<_, #text>())
    }
}

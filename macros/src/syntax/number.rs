//! Number literals.

use super::bare;
use crate::graph::{Constant, Decimal};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Lit, Result, UnOp};

/// A literal and its sign.
#[derive(Clone)]
pub struct Number {
    pub negative: bool,
    /// Whether it was written without a point or an exponent.
    pub is_integer: bool,
    pub magnitude: Decimal,
    pub suffix: String,
    pub span: Span,
}

impl Number {
    /// `None` for anything but a literal without a suffix, negated or not.
    pub fn parse(expression: &Expr) -> Result<Option<Self>> {
        Self::parse_if(expression, str::is_empty)
    }

    pub fn parse_if(expression: &Expr, takes_suffix: fn(&str) -> bool) -> Result<Option<Self>> {
        let (digits, suffix, is_integer, span) = match bare(expression) {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) && unary.attrs.is_empty() => {
                let number = Self::parse_if(&unary.expr, takes_suffix)?;
                return Ok(number.map(|number| Self { negative: !number.negative, ..number }));
            }
            Expr::Lit(literal) if literal.attrs.is_empty() => match &literal.lit {
                Lit::Int(integer) if takes_suffix(integer.suffix()) => {
                    (integer.base10_digits(), integer.suffix(), true, integer.span())
                }
                Lit::Float(float) if takes_suffix(float.suffix()) => {
                    (float.base10_digits(), float.suffix(), false, float.span())
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let unsigned = digits.trim_start_matches('-');
        let Some(magnitude) = Decimal::parse(unsigned).filter(|magnitude| magnitude.nearest().is_finite()) else {
            return fail!(expression, "this number is out of range for every element type");
        };
        Ok(Some(Self { negative: unsigned != digits, is_integer, magnitude, suffix: suffix.into(), span }))
    }

    pub fn of(integer: i64) -> Option<Self> {
        let magnitude = Decimal::parse(&integer.unsigned_abs().to_string())?;
        Some(Self {
            negative: integer < 0,
            is_integer: true,
            magnitude,
            suffix: String::new(),
            span: Span::call_site(),
        })
    }

    /// Whether the value, sign aside, is exactly `integer`.
    pub fn has_magnitude(&self, integer: u128) -> bool {
        self.magnitude.ratio() == Some((integer, 1))
    }

    /// The magnitude, as the graph holds it.
    pub fn to_constant(&self) -> Constant {
        let is_signed_minimum = self.negative && [7, 15, 31, 63, 127].iter().any(|bits| self.has_magnitude(1 << bits));
        let kind = if is_signed_minimum { Constant::SignedMinimum } else { Constant::Literal };
        kind(self.magnitude.clone())
    }

    pub fn to_element(&self, runtime: &TokenStream) -> TokenStream {
        literal(&self.magnitude, self.negative && !(self.is_integer && self.has_magnitude(0)), self.span, runtime)
    }
}

/// A `const` expression of whichever element type the context asks for.
pub fn literal(magnitude: &Decimal, negative: bool, span: Span, runtime: &TokenStream) -> TokenStream {
    let (bits, rounded_to_odd) = (magnitude.nearest().to_bits(), magnitude.rounded_to_odd());
    let (numerator, denominator) = magnitude.ratio().unwrap_or((0, 0));
    let text = quote!(#runtime::__private::Decimal<#negative, #bits, #rounded_to_odd, #numerator, #denominator>);
    let span = Span::call_site().located_at(span);
    let function = if denominator == 1 { quote_spanned!(span=> whole) } else { quote_spanned!(span=> fraction) };
    quote_spanned!(span=> #runtime::__private::#function::<_, #text>())
}

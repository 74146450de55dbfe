//! Literals, casts, and the integers that are known while the macro runs.

use crate::formula::state::evaluator::Evaluator;
use crate::graph::{Constant, Decimal, Operator, Value};
use crate::model::{Term, Whole};
use crate::syntax::{Number, error, is_integer_type, text};
use quote::ToTokens;
use syn::{BinOp, Expr, ExprCast, Result, Type};

const NOT_CONSTANT: &str = "a formula needs this integer at compile time; write it with literals, loop counters and \
    `const`s that are declared in the formula";
const OVERFLOW: &str = "this overflows or divides by zero";
const TRUNCATED: &str = "Rust truncates a quotient of two whole numbers; write `1.0 / 2` for a fraction, or \
    `(7 / 2) as f64` to truncate numbers that are known at compile time";

type Checked = fn(i64, i64) -> Option<i64>;

impl Evaluator<'_> {
    pub fn number(&mut self, number: &Number, at: &Expr) -> Result<Term> {
        self.program.spans.entry(number.to_constant()).or_insert(number.span);
        let whole =
            number.magnitude.ratio().filter(|_| number.is_integer).and_then(|ratio| i64::try_from(ratio.0).ok());
        let term = match whole {
            Some(magnitude) => Term::Whole(Whole::Known(if number.negative { -magnitude } else { magnitude })),
            None => Term::Scalar(self.constant_of(number)),
        };
        if number.suffix.is_empty() {
            return Ok(term);
        }
        let ty: Type = syn::parse_str(&number.suffix).map_err(|_| self.refusal(at))?;
        self.program.likely_element.get_or_insert(ty.to_token_stream());
        self.convert(term, &ty, at)
    }

    fn constant_of(&mut self, number: &Number) -> Value {
        let constant =
            if self.library.is_inside { Constant::Wide(number.magnitude.clone()) } else { number.to_constant() };
        self.graph.constant(constant).negated_if(number.negative)
    }

    pub fn scalar_of(&mut self, term: Term, at: impl ToTokens) -> Result<Value> {
        match term {
            Term::Scalar(value) | Term::Whole(Whole::Chosen(value)) => Ok(value),
            Term::Whole(Whole::Truncated(_)) if !self.has_integers() => Err(error(at, TRUNCATED)),
            _ if let Some(number) = term.known().and_then(Number::of) => Ok(self.constant_of(&number)),
            other => fail!(at, "expected a scalar, but this is {}", other.describe()),
        }
    }

    pub fn integer(&mut self, expression: &Expr) -> Result<i64> {
        let is_constant = |name: &syn::Ident| !name.to_string().contains(char::is_lowercase);
        match self.own(expression, None) {
            Err(problem)
                if !self.border.is_refused.get()
                    || !self.is_inline && crate::syntax::names(expression).iter().any(is_constant) =>
            {
                Err(problem)
            }
            outcome => outcome.ok().and_then(|term| term.known()).ok_or_else(|| self.refuse(expression, NOT_CONSTANT)),
        }
    }

    pub fn size(&mut self, expression: &Expr) -> Result<usize> {
        let integer = self.integer(expression)?;
        u16::try_from(integer)
            .map(usize::from)
            .map_err(|_| error(expression, format!("{integer} is out of range here")))
    }

    /// Rust's operator on two whole numbers.
    pub fn on_whole_numbers(&mut self, left: Term, right: Term, operator: BinOp) -> Result<Term> {
        let (operation, divides): (Checked, bool) = match operator {
            BinOp::Add(_) | BinOp::AddAssign(_) => (i64::checked_add, false),
            BinOp::Sub(_) | BinOp::SubAssign(_) => (i64::checked_sub, false),
            BinOp::Mul(_) | BinOp::MulAssign(_) => (i64::checked_mul, false),
            BinOp::Div(_) | BinOp::DivAssign(_) => (i64::checked_div, true),
            _ => (i64::checked_rem, true),
        };
        let Some((a, b)) = left.known().zip(right.known()) else {
            return if divides { Err(error(operator, TRUNCATED)) } else { self.on_chosen(left, right, operator) };
        };
        let is_inexact = matches!(operator, BinOp::Div(_) | BinOp::DivAssign(_)) && a.checked_rem(b) != Some(0);
        Ok(match (operation(a, b), &left, &right) {
            // In our own definitions, `1 / 6` is one constant.
            _ if self.library.is_inside && is_inexact => Term::Scalar(self.graph.number(a as f64 / b as f64)),
            (Some(k), Term::Whole(Whole::Known(_)), Term::Whole(Whole::Known(_))) if !is_inexact => {
                Term::Whole(Whole::Known(k))
            }
            (Some(k), Term::Whole(_), Term::Whole(_)) => Term::Whole(Whole::Truncated(k)),
            (Some(k), ..) => Term::Integer(k),
            (None, Term::Whole(_), Term::Whole(_)) if !divides => return self.on_chosen(left, right, operator),
            (None, ..) => return Err(error(operator, OVERFLOW)),
        })
    }

    fn on_chosen(&mut self, left: Term, right: Term, operator: BinOp) -> Result<Term> {
        let left = Term::Scalar(self.scalar_of(left, operator)?);
        let result = self.apply(left, right, operator)?;
        Ok(Term::Whole(Whole::Chosen(self.scalar_of(result, operator)?)))
    }

    pub fn cast(&mut self, cast: &ExprCast) -> Result<Term> {
        let term = self.own(&cast.expr, None)?;
        self.convert(term, &cast.ty, cast)
    }

    /// A formula computes in one type, so only integers and constants convert.
    fn convert(&mut self, term: Term, ty: &Type, at: impl ToTokens) -> Result<Term> {
        let (name, is_integer) = (text(ty), is_integer_type(ty));
        let is_constant =
            |value: Value| value.is_trivial() || matches!(self.graph.node(value.node).operator, Operator::Constant(_));
        match (term.known(), &term) {
            (Some(integer), _) if is_integer => {
                let bits = name[1..].parse().unwrap_or(64_u32).min(64) - u32::from(name.starts_with('i'));
                let range = if name.starts_with('i') { -1 << bits } else { 0 }..1_i128 << bits;
                if range.contains(&integer.into()) {
                    Ok(Term::Integer(integer))
                } else {
                    Err(self.refuse(at, OVERFLOW))
                }
            }
            (Some(integer), _) if name == "f32" || name == "f64" => {
                self.scalar_of(Term::Integer(integer), at).map(|value| self.rounded_as(Term::Scalar(value), ty))
            }
            (_, &Term::Whole(Whole::Chosen(value))) if name == "f32" || name == "f64" => Ok(Term::Scalar(value)),
            (_, &Term::Scalar(value)) if (name == "f32" || name == "f64") && is_constant(value) => {
                Ok(self.rounded_as(term, ty))
            }
            _ => refuse!(
                self,
                at,
                "a formula computes in one type, so `as` is only for integers and constants; convert outside it"
            ),
        }
    }

    /// A constant of type `f32` has that value, whatever the element is.
    pub fn rounded_as(&mut self, term: Term, ty: &Type) -> Term {
        let Term::Scalar(value) = term else { return term };
        let Operator::Constant(index) = self.graph.node(value.node).operator else { return term };
        let single =
            self.graph.constant_at(index).decimal().and_then(|decimal| decimal.to_string().parse::<f32>().ok());
        match single.filter(|single| single.is_finite() && text(ty) == "f32") {
            Some(single) => {
                Term::Scalar(self.graph.constant(Constant::Wide(Decimal::of(single.into()))).negated_if(value.negated))
            }
            None => term,
        }
    }
}

//! Literals, casts, and the integers that are known while the macro runs.

use super::bits::bit_operation;
use crate::formula::rust::outside::FLOATS;
use crate::formula::state::evaluator::Evaluator;
use crate::graph::{Constant, Decimal, Discrete, OnIntegers, Operator, Value};
use crate::model::{IntegerType, Term, Whole};
use crate::syntax::{Number, error, is_integer_type, names, text};
use quote::ToTokens;
use syn::{BinOp, Expr, ExprCast, Result, Type};

const NOT_CONSTANT: &str = "a formula needs this integer at compile time; write it with literals, `const`s and \
    the counters of loops that unroll";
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
            Term::Bits(IntegerType::Open(number), bits) if self.annotations.hints.tell(number, None) => {
                Ok(self.graph.discrete(Discrete::ToReal(true), &[bits]))
            }
            Term::Bits(..) => {
                let element = self.element.as_ref().map_or("f64".into(), text);
                fail!(at, "expected a real number, but this is {}; convert it with `as {element}`", term.describe())
            }
            other => fail!(at, "expected a scalar, but this is {}", other.describe()),
        }
    }

    /// An integer, which may be known only at run time.
    pub fn whole(&mut self, expression: &Expr) -> Result<Term> {
        let is_constant = |name: &syn::Ident| !name.to_string().contains(char::is_lowercase);
        match self.own(expression, None) {
            Ok(term) if term.known().is_some() || term.is_integer() && self.has_bits() => Ok(term),
            Err(problem)
                if !self.border.is_refused.get()
                    || !self.is_inline && (self.has_bits() || names(expression).iter().any(is_constant)) =>
            {
                Err(problem)
            }
            _ if !self.has_bits() => Err(self.refuse(expression, NOT_CONSTANT)),
            _ if self.is_inline => {
                refuse!(self, expression, "expected an integer; bring one in with its type, as in `let n: usize = n;`")
            }
            _ => refuse!(self, expression, "expected an integer; convert this with `as usize`"),
        }
    }

    pub fn integer(&mut self, expression: &Expr) -> Result<i64> {
        match self.whole(expression) {
            Err(problem) if !self.is_inline || !self.border.is_refused.get() => Err(problem),
            outcome => outcome.ok().and_then(|term| term.known()).ok_or_else(|| self.refuse(expression, NOT_CONSTANT)),
        }
    }

    pub fn size(&mut self, expression: &Expr) -> Result<usize> {
        let integer = self.integer(expression)?;
        u16::try_from(integer)
            .map(usize::from)
            .map_err(|_| error(expression, format!("{integer} is out of range here")))
    }

    /// Rust's operator on two integers.
    pub fn on_integers(&mut self, left: Term, right: Term, operator: BinOp) -> Result<Term> {
        let (known, bits) = (left.known().zip(right.known()), bit_operation(operator).map(|(operation, _)| operation));
        let is_shift = matches!(bits, Some(OnIntegers::ShiftLeft | OnIntegers::ShiftRight));
        match (known, left.integer_type().or(right.integer_type().filter(|_| !is_shift))) {
            (Some(_), None) => self.on_whole_numbers(left, right, operator),
            (Some(_), Some(ty))
                if ty == IntegerType::Usize
                    || !self.has_bits()
                    || left.integer_type().zip(right.integer_type()).is_some_and(|(a, b)| a != b && !is_shift) =>
            {
                let plain = |term: &Term| Term::Integer(term.known().unwrap_or_default());
                let result = self.on_whole_numbers(plain(&left), plain(&right), operator)?.known().unwrap_or_default();
                match ty {
                    IntegerType::Usize if result < 0 => Err(error(operator, OVERFLOW)),
                    _ => {
                        Ok(Term::Typed(ty, if ty == IntegerType::Usize { result } else { ty.value_of(result as u32) }))
                    }
                }
            }
            (None, ty)
                if bits.is_none()
                    && (ty.is_none() || !self.has_bits())
                    && !left.is_discrete()
                    && !right.is_discrete() =>
            {
                self.on_whole_numbers(left, right, operator)
            }
            _ => self.on_bits(&left, &right, operator),
        }
    }

    fn on_whole_numbers(&mut self, left: Term, right: Term, operator: BinOp) -> Result<Term> {
        let (operation, divides): (Checked, bool) = match operator {
            BinOp::Add(_) | BinOp::AddAssign(_) => (i64::checked_add, false),
            BinOp::Sub(_) | BinOp::SubAssign(_) => (i64::checked_sub, false),
            BinOp::Mul(_) | BinOp::MulAssign(_) => (i64::checked_mul, false),
            BinOp::Div(_) | BinOp::DivAssign(_) => (i64::checked_div, true),
            _ => match bit_operation(operator).map(|(operation, _)| operation) {
                Some(OnIntegers::And) => (|a, b| Some(a & b), true),
                Some(OnIntegers::Or) => (|a, b| Some(a | b), true),
                Some(OnIntegers::Xor) => (|a, b| Some(a ^ b), true),
                Some(OnIntegers::ShiftLeft) => (|a, b| a.checked_mul(2_i64.checked_pow(b.try_into().ok()?)?), true),
                Some(_) => (|a, b| a.checked_shr(b.try_into().ok()?), true),
                None => (i64::checked_rem, true),
            },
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
        let term = self.cast_operand(&cast.expr)?;
        self.convert(term, &cast.ty, cast)
    }

    pub fn cast_operand(&mut self, operand: &Expr) -> Result<Term> {
        let (reads, term) = (self.border.reads, self.own(operand, None)?);
        if self.is_foreign(reads, operand) && !term.is_integer() { Err(self.refusal(operand)) } else { Ok(term) }
    }

    /// A formula's real numbers have one type, so only integers and constants convert to another.
    pub fn convert(&mut self, term: Term, ty: &Type, at: impl ToTokens + Copy) -> Result<Term> {
        let (name, own) = (text(ty), self.element.as_ref().map(text));
        let (integer, is_float) = (IntegerType::named(&name), name == "f32" || name == "f64");
        let is_element = self.may_be_real() && own.as_ref() == Some(&name);
        match (term.known(), &term, integer) {
            (Some(known), Term::Typed(..), Some(ty)) if ty != IntegerType::Usize => {
                Ok(Term::Typed(ty, ty.value_of(known as u32)))
            }
            (Some(known), ..) if is_integer_type(ty) => {
                let bits = name[1..].parse().unwrap_or(64_u32).min(64) - u32::from(name.starts_with('i'));
                let range = if name.starts_with('i') { -1 << bits } else { 0 }..1_i128 << bits;
                let term = integer.map_or(Term::Integer(known), |ty| Term::Typed(ty, known));
                if range.contains(&known.into()) { Ok(term) } else { Err(self.refuse(at, OVERFLOW)) }
            }
            (Some(known), ..) if is_float || is_element => {
                self.scalar_of(Term::Integer(known), at).map(|value| self.rounded_as(Term::Scalar(value), ty))
            }
            (_, Term::Scalar(_) | Term::Whole(_) | Term::Bits(..) | Term::Condition(_), Some(ty))
                if self.has_bits() =>
            {
                self.cast_to_bits(&term, ty, at)
            }
            (_, &Term::Bits(from, bits), _)
                if is_element || name == "f64" && !(self.is_inline && self.has_element(FLOATS)) =>
            {
                self.graph.is_field = true;
                Ok(Term::Scalar(self.graph.discrete(Discrete::ToReal(from.is_signed()), &[bits])))
            }
            (_, &Term::Whole(Whole::Chosen(value)), _) if is_float || is_element => Ok(Term::Scalar(value)),
            (_, &Term::Scalar(value), _) if is_float && self.graph.is_constant(value) => Ok(self.rounded_as(term, ty)),
            _ => refuse!(
                self,
                at,
                "in a formula, `as` converts between its element, `u32`, `i32` and `usize`; do this outside it"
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

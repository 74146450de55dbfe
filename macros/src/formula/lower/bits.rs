//! Integers that stand beside a formula's real numbers: their types, operators and casts.

use crate::formula::state::evaluator::Evaluator;
use crate::graph::{Discrete, Fault, OnIntegers, Operator, Value, stable_hash};
use crate::model::{IntegerType, Term, Whole};
use crate::syntax::error;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Result};

pub const ONLY_32_BITS: &str =
    "a formula's `usize` has 32 bits, so this would differ from Rust's; convert it with `as u32`";

/// What an operator does to bits, and whether it assigns.
pub fn bit_operation(operator: BinOp) -> Option<(OnIntegers, bool)> {
    Some(match operator {
        BinOp::BitAnd(_) => (OnIntegers::And, false),
        BinOp::BitOr(_) => (OnIntegers::Or, false),
        BinOp::BitXor(_) => (OnIntegers::Xor, false),
        BinOp::Shl(_) => (OnIntegers::ShiftLeft, false),
        BinOp::Shr(_) => (OnIntegers::ShiftRight, false),
        BinOp::BitAndAssign(_) => (OnIntegers::And, true),
        BinOp::BitOrAssign(_) => (OnIntegers::Or, true),
        BinOp::BitXorAssign(_) => (OnIntegers::Xor, true),
        BinOp::ShlAssign(_) => (OnIntegers::ShiftLeft, true),
        BinOp::ShrAssign(_) => (OnIntegers::ShiftRight, true),
        _ => return None,
    })
}

impl Evaluator<'_> {
    /// Whether integers are kept apart from the element.
    pub fn has_bits(&self) -> bool {
        self.element.is_some() && self.may_be_real()
    }

    pub fn integer_term(&self, ty: IntegerType, bits: Value) -> Term {
        match self.graph.known_bits(bits) {
            Some(known) if !matches!(ty, IntegerType::Open(_)) => Term::Typed(ty, ty.value_of(known)),
            _ => Term::Bits(ty, bits),
        }
    }

    /// The type that the integers share. Where none has one, a later use of the result at `at` tells it.
    pub fn common_type(&self, terms: &[&Term], at: impl ToTokens) -> Result<IntegerType> {
        let types = || terms.iter().filter_map(|term| term.integer_type());
        let Some(ty) = types().min_by_key(|ty| matches!(ty, IntegerType::Open(_))) else {
            let number = stable_hash(&format!("{:?}", at.span())) as usize;
            return Ok(self.annotations.hints.type_of(number).unwrap_or(IntegerType::Open(number)));
        };
        for other in types().filter(|&other| other != ty && !matches!(ty, IntegerType::Open(_))) {
            if !matches!(other, IntegerType::Open(number) if self.annotations.hints.tell(number, Some(ty))) {
                return fail!(at, "this mixes `{}` and `{}`; convert one with `as`", ty.name(), other.name());
            }
        }
        Ok(ty)
    }

    pub fn bits_of(&mut self, term: &Term, ty: IntegerType, at: impl ToTokens) -> Result<Value> {
        self.common_type(&[&Term::Typed(ty, 0), term], &at)?;
        match *term {
            Term::Bits(_, bits) => Ok(bits),
            Term::Whole(Whole::Chosen(value)) if let Some(bits) = self.graph.as_integer(value) => Ok(bits),
            _ if let Some(known) = term.known() => match ty.value_of(known as u32) == known {
                true => Ok(self.graph.integer(known as u32)),
                // A later use may show that it is unsigned.
                false if matches!(ty, IntegerType::Open(_)) && i64::from(known as u32) == known => {
                    self.common_type(&[&Term::Typed(ty, 0), &Term::Typed(IntegerType::U32, 0)], &at)?;
                    Ok(self.graph.integer(known as u32))
                }
                false => fail!(at, "{known} is out of range for a formula's `{}`", ty.name()),
            },
            _ => refuse!(
                self,
                at,
                "expected an integer, but this is {}; convert it with `as {}`",
                term.describe(),
                ty.name()
            ),
        }
    }

    /// The same term, in which every integer that has a type is a node.
    pub fn at_run_time(&mut self, term: Term, at: impl ToTokens + Copy) -> Result<Term> {
        Ok(match term {
            Term::Typed(ty, _) => Term::Bits(ty, self.bits_of(&term, ty, at)?),
            Term::Group(kind, parts) => {
                Term::Group(kind, parts.into_iter().map(|part| self.at_run_time(part, at)).collect::<Result<_>>()?)
            }
            other => other,
        })
    }

    /// Rust would panic where `is_bad` holds, if it got here.
    pub fn unless(&mut self, bits: Value, is_bad: Value, fault: Fault, at: impl ToTokens) -> Result<Value> {
        match self.graph.and(self.border.guard, is_bad) {
            Value::TRUE => Err(error(at, fault.message())),
            fails => Ok(self.graph.discrete(Discrete::Unless(fault), &[bits, fails])),
        }
    }

    pub fn is_less(&mut self, ty: IntegerType, a: Value, b: Value) -> Value {
        self.graph.discrete(Discrete::Less(ty.is_signed()), &[a, b])
    }

    pub fn is_negative(&mut self, ty: IntegerType, bits: Value) -> Value {
        let zero = self.graph.integer(0);
        self.is_less(ty, bits, zero)
    }

    pub fn choose_bits(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.graph.discrete(Discrete::Select, &[condition, yes, no])
    }

    /// With the meaning of a release build, but for a `usize`, which fails where it would need more bits.
    pub fn combine(
        &mut self,
        operation: OnIntegers,
        ty: IntegerType,
        [a, b]: [Value; 2],
        at: impl ToTokens,
    ) -> Result<Value> {
        use OnIntegers::*;
        if operation == Divide {
            let [is_zero, is_least, is_minus_one] =
                [(b, 0), (a, 1 << 31), (b, u32::MAX)].map(|(x, bits)| self.graph.is_bits(x, bits));
            let overflows = if ty.is_signed() { self.graph.and(is_least, is_minus_one) } else { -Value::TRUE };
            let is_bad = self.graph.or(is_zero, overflows);
            let b = self.unless(b, is_bad, Fault::Division, at)?;
            return Ok(self.graph.on_integers(if ty.is_signed() { DivideSigned } else { Divide }, a, b));
        }
        let operation = if operation == ShiftRight && ty.is_signed() { ShiftRightSigned } else { operation };
        let result = self.graph.on_integers(operation, a, b);
        let overflows = match operation {
            _ if ty != IntegerType::Usize => return Ok(result),
            Add => self.is_less(ty, result, a),
            Subtract => self.is_less(ty, a, b),
            Multiply => {
                let high = self.graph.on_integers(MultiplyHigh, a, b);
                -self.graph.is_bits(high, 0)
            }
            ShiftLeft | ShiftRight => {
                let (back, most) = (self.graph.on_integers(ShiftRight, result, b), self.graph.integer(31));
                let is_kept =
                    if operation == ShiftLeft { self.graph.discrete(Discrete::Equal, &[back, a]) } else { Value::TRUE };
                let is_far = self.is_less(ty, most, b);
                self.graph.or(is_far, -is_kept)
            }
            _ => -Value::TRUE,
        };
        self.unless(result, overflows, Fault::Overflow, at)
    }

    pub fn remainder(&mut self, ty: IntegerType, [a, b]: [Value; 2], at: impl ToTokens) -> Result<Value> {
        if let Some(power) = self.graph.known_bits(b).filter(|bits| bits.is_power_of_two() && !ty.is_signed()) {
            return Ok(self.graph.with_constant(OnIntegers::And, a, power - 1));
        }
        let quotient = self.combine(OnIntegers::Divide, ty, [a, b], at)?;
        let whole = self.graph.on_integers(OnIntegers::Multiply, quotient, b);
        Ok(self.graph.on_integers(OnIntegers::Subtract, a, whole))
    }

    /// Rust's operator on two integers, of which one has a type or is not known yet.
    pub fn on_bits(&mut self, left: &Term, right: &Term, at: BinOp) -> Result<Term> {
        let operation = match at {
            BinOp::Add(_) | BinOp::AddAssign(_) => Some(OnIntegers::Add),
            BinOp::Sub(_) | BinOp::SubAssign(_) => Some(OnIntegers::Subtract),
            BinOp::Mul(_) | BinOp::MulAssign(_) => Some(OnIntegers::Multiply),
            BinOp::Div(_) | BinOp::DivAssign(_) => Some(OnIntegers::Divide),
            _ => bit_operation(at).map(|(operation, _)| operation),
        };
        let is_shift = matches!(operation, Some(OnIntegers::ShiftLeft | OnIntegers::ShiftRight));
        let ty = self.common_type(&[left, right][..if is_shift { 1 } else { 2 }], at)?;
        let other = if is_shift { right.integer_type().unwrap_or(IntegerType::U32) } else { ty };
        let operands = [self.bits_of(left, ty, at)?, self.bits_of(right, other, at)?];
        let bits = match operation {
            Some(operation) => self.combine(operation, ty, operands, at)?,
            None => self.remainder(ty, operands, at)?,
        };
        self.run_time(self.integer_term(ty, bits), at)
    }

    /// Refuses an integer that is known only at run time, unless the formula can have one.
    pub fn run_time(&self, term: Term, at: impl ToTokens) -> Result<Term> {
        if term.is_discrete() && !self.has_bits() {
            return refuse!(
                self,
                at,
                "integers that are known only at run time need a formula of real numbers; name its element type first"
            );
        }
        Ok(term)
    }

    pub fn compare_bits(&mut self, test: Operator, a: &Term, b: &Term, at: impl ToTokens + Copy) -> Result<Value> {
        let ty = self.common_type(&[a, b], at)?;
        let (a, b) = (self.bits_of(a, ty, at)?, self.bits_of(b, ty, at)?);
        Ok(match test {
            Operator::Less => self.is_less(ty, a, b),
            Operator::LessEqual => -self.is_less(ty, b, a),
            _ => self.graph.discrete(Discrete::Equal, &[a, b]),
        })
    }

    /// `!`, on a condition or an integer.
    pub fn not(&mut self, operand: &Expr, expected: Option<&Term>) -> Result<Term> {
        let wanted = expected.filter(|term| term.integer_type().is_some());
        let term = self.evaluate_as(operand, wanted.or(Some(&Term::Condition(Value::TRUE))))?;
        match (&term, term.integer_type().or(wanted.and_then(Term::integer_type))) {
            (&Term::Condition(holds), _) => Ok(Term::Condition(-holds)),
            (_, Some(IntegerType::Usize)) => Err(self.refuse(operand, ONLY_32_BITS)),
            (_, Some(ty)) => {
                let bits = self.bits_of(&term, ty, operand)?;
                let flipped = self.graph.with_constant(OnIntegers::Xor, bits, u32::MAX);
                Ok(self.integer_term(ty, flipped))
            }
            _ if term.is_whole() => refuse!(self, operand, "`!` needs the type of this integer, as in `!3_u32`"),
            _ => refuse!(self, operand, "expected a condition, but this is {}", term.describe()),
        }
    }

    /// `term as ty`, where the term is known only at run time.
    pub fn cast_to_bits(&mut self, term: &Term, ty: IntegerType, at: impl ToTokens + Copy) -> Result<Term> {
        let is_size = ty == IntegerType::Usize;
        let (bits, overflows) = match *term {
            Term::Condition(holds) => (self.graph.bit_of(holds), -Value::TRUE),
            Term::Scalar(value) => {
                self.graph.is_field = true;
                let limit = if is_size { self.graph.number(4_294_967_296.0) } else { Value::ZERO };
                let overflows =
                    if is_size { self.graph.compare(Operator::LessEqual, limit, value) } else { -Value::TRUE };
                (self.graph.discrete(Discrete::ToInteger(ty.is_signed()), &[value]), overflows)
            }
            _ => {
                let from = term.integer_type().unwrap_or(IntegerType::I32);
                let bits = self.bits_of(term, from, at)?;
                (bits, if is_size { self.is_negative(from, bits) } else { -Value::TRUE })
            }
        };
        let bits = self.unless(bits, overflows, Fault::Overflow, at)?;
        Ok(self.integer_term(ty, bits))
    }

    /// Conditions become integers too.
    pub fn all_bits(&mut self, term: &Term) -> Vec<Value> {
        match *term {
            Term::Condition(holds) => vec![self.graph.bit_of(holds)],
            Term::Bits(_, bits) => vec![bits],
            Term::Group(_, ref parts) => parts.iter().flat_map(|part| self.all_bits(part)).collect(),
            _ => Vec::new(),
        }
    }
}

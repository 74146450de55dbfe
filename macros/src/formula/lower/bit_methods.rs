//! The methods of integers.

use super::bits::ONLY_32_BITS;
use crate::formula::methods::check_arguments;
use crate::formula::state::evaluator::Evaluator;
use crate::graph::{Fault, OnIntegers, Value};
use crate::model::{IntegerType, Term};
use syn::{Ident, Result};

#[derive(Clone, Copy, PartialEq)]
enum Of {
    Any,
    /// Its result depends on the width.
    Fixed,
    Signed,
    Unsigned,
}

/// Each one's name, its number of arguments, and the types that have it.
#[rustfmt::skip]
const METHODS: &[(&str, usize, Of)] = &[
    ("min", 1, Of::Any), ("max", 1, Of::Any), ("clamp", 2, Of::Any), ("abs_diff", 1, Of::Any), ("pow", 1, Of::Any),
    ("abs", 0, Of::Signed), ("signum", 0, Of::Signed), ("unsigned_abs", 0, Of::Signed), ("wrapping_abs", 0, Of::Signed),
    ("div_euclid", 1, Of::Any), ("rem_euclid", 1, Of::Any), ("div_ceil", 1, Of::Unsigned), ("is_multiple_of", 1, Of::Unsigned),
    ("wrapping_add", 1, Of::Fixed), ("wrapping_sub", 1, Of::Fixed), ("wrapping_mul", 1, Of::Fixed), ("wrapping_neg", 0, Of::Fixed),
    ("wrapping_div", 1, Of::Any), ("wrapping_rem", 1, Of::Any), ("wrapping_pow", 1, Of::Fixed),
    ("wrapping_shl", 1, Of::Fixed), ("wrapping_shr", 1, Of::Fixed), ("rotate_left", 1, Of::Fixed), ("rotate_right", 1, Of::Fixed),
    ("saturating_add", 1, Of::Fixed), ("saturating_sub", 1, Of::Any),
    ("count_ones", 0, Of::Any), ("leading_zeros", 0, Of::Fixed), ("trailing_zeros", 0, Of::Fixed),
];

pub fn is_integer_method(name: &str) -> bool {
    METHODS.iter().any(|known| known.0 == name)
}

impl Evaluator<'_> {
    /// `terms` are the receiver and the arguments.
    pub fn integer_method(&mut self, at: &Ident, terms: &[Term]) -> Result<Term> {
        use OnIntegers::*;
        let name = at.to_string();
        let takes_count = ["pow", "shl", "shr", "left", "right"].iter().any(|ending| name.ends_with(ending));
        let alike = Vec::from_iter(terms.iter().take(if takes_count { 1 } else { terms.len() }));
        if alike.iter().all(|term| term.integer_type().is_none()) {
            return refuse!(self, at, "`{name}` needs the type of this integer, as in `3_u32`");
        }
        let ty = self.common_type(&alike, at)?;
        let lacks = if ty.is_signed() { Of::Unsigned } else { Of::Signed };
        let own = || METHODS.iter().filter(|known| known.2 != lacks);
        let Some(&(_, wanted, of)) = own().find(|known| known.0 == name) else {
            let list = Vec::from_iter(own().map(|known| known.0)).join("`, `");
            return refuse!(self, at, "in a formula, `{}` has no method `{name}`; it has `{list}`", ty.name());
        };
        check_arguments(at, terms.len() - 1, wanted)?;
        if of == Of::Fixed && ty == IntegerType::Usize {
            return Err(self.refuse(at, ONLY_32_BITS));
        }
        let types = (0..terms.len()).map(|k| if k < alike.len() { ty } else { IntegerType::U32 });
        let x: Vec<Value> =
            terms.iter().zip(types).map(|(term, ty)| self.bits_of(term, ty, at)).collect::<Result<_>>()?;
        let (a, b, [zero, one]) = (x[0], x[x.len() - 1], [0, 1].map(|bits| self.graph.integer(bits)));
        let unsigned = if ty == IntegerType::Usize { ty } else { IntegerType::U32 };
        let (ty, bits) = match name.trim_start_matches("wrapping_") {
            "add" => (ty, self.combine(Add, ty, [a, b], at)?),
            "sub" => (ty, self.combine(Subtract, ty, [a, b], at)?),
            "mul" => (ty, self.combine(Multiply, ty, [a, b], at)?),
            "neg" => (ty, self.combine(Subtract, ty, [zero, a], at)?),
            "shl" => (ty, self.combine(ShiftLeft, ty, [a, b], at)?),
            "shr" => (ty, self.combine(ShiftRight, ty, [a, b], at)?),
            "min" => (ty, self.ordered(ty, a, b)[0]),
            "max" => (ty, self.ordered(ty, a, b)[1]),
            "clamp" => {
                let (raised, is_crossed) = (self.ordered(ty, a, x[1])[1], self.is_less(ty, b, x[1]));
                let capped = self.ordered(ty, raised, b)[0];
                (ty, self.unless(capped, is_crossed, Fault::Bounds, at)?)
            }
            "abs" => (ty, self.distance(ty, a, zero)),
            "unsigned_abs" => (unsigned, self.distance(ty, a, zero)),
            "abs_diff" => (unsigned, self.distance(ty, a, b)),
            "signum" => (ty, self.sign(a)),
            "pow" => (ty, self.raised(ty, a, b, at)?),
            "count_ones" => (IntegerType::U32, self.graph.on_integers(CountOnes, a, zero)),
            "leading_zeros" => (IntegerType::U32, self.graph.on_integers(LeadingZeros, a, zero)),
            "trailing_zeros" => (IntegerType::U32, self.graph.on_integers(TrailingZeros, a, zero)),
            "rotate_left" | "rotate_right" => {
                let back = self.graph.on_integers(Subtract, zero, b);
                let (left, right) = if name == "rotate_left" { (b, back) } else { (back, b) };
                let (high, low) =
                    (self.graph.on_integers(ShiftLeft, a, left), self.graph.on_integers(ShiftRight, a, right));
                (ty, self.graph.on_integers(Or, high, low))
            }
            "saturating_add" => (ty, self.saturated(Add, ty, a, b)),
            "saturating_sub" => (ty, self.saturated(Subtract, ty, a, b)),
            "is_multiple_of" => {
                let is_zero = self.graph.is_bits(b, 0);
                let divisor = self.choose_bits(is_zero, one, b);
                let rest = self.remainder(ty, [a, divisor], at)?;
                let rest = self.choose_bits(is_zero, a, rest);
                return Ok(Term::Condition(self.graph.is_bits(rest, 0)));
            }
            division => (ty, self.divided(division, ty, [a, b], at)?),
        };
        self.run_time(self.integer_term(ty, bits), at)
    }

    fn ordered(&mut self, ty: IntegerType, a: Value, b: Value) -> [Value; 2] {
        let is_less = self.is_less(ty, a, b);
        [self.choose_bits(is_less, a, b), self.choose_bits(is_less, b, a)]
    }

    fn distance(&mut self, ty: IntegerType, a: Value, b: Value) -> Value {
        let [low, high] = self.ordered(ty, a, b);
        self.graph.on_integers(OnIntegers::Subtract, high, low)
    }

    fn sign(&mut self, a: Value) -> Value {
        let (is_zero, below) =
            (self.graph.is_bits(a, 0), self.graph.with_constant(OnIntegers::ShiftRightSigned, a, 31));
        let above = self.graph.bit_of(-is_zero);
        self.graph.on_integers(OnIntegers::Or, below, above)
    }

    fn raised(&mut self, ty: IntegerType, base: Value, exponent: Value, at: &Ident) -> Result<Value> {
        let Some(exponent) = self.graph.known_bits(exponent) else {
            return refuse!(self, at, "a formula needs this exponent at compile time; shift, or multiply in a loop");
        };
        let mut power = self.graph.integer(1);
        for bit in (0..u32::BITS - exponent.leading_zeros()).rev() {
            power = self.combine(OnIntegers::Multiply, ty, [power, power], at)?;
            if exponent >> bit & 1 == 1 {
                power = self.combine(OnIntegers::Multiply, ty, [power, base], at)?;
            }
        }
        Ok(power)
    }

    fn saturated(&mut self, operation: OnIntegers, ty: IntegerType, a: Value, b: Value) -> Value {
        let (result, adds) = (self.graph.on_integers(operation, a, b), operation == OnIntegers::Add);
        let is_negative = self.is_negative(ty, b);
        let has_turned = if adds { self.is_less(ty, result, a) } else { self.is_less(ty, a, result) };
        let [least, most] = if ty.is_signed() { [1 << 31, i32::MAX as u32] } else { [0, u32::MAX] }
            .map(|bits| self.graph.integer(bits));
        let (limit, overflows) =
            (self.choose_bits(is_negative.negated_if(adds), most, least), self.graph.differ(has_turned, is_negative));
        self.choose_bits(overflows, limit, result)
    }

    fn divided(&mut self, form: &str, ty: IntegerType, [a, mut b]: [Value; 2], at: &Ident) -> Result<Value> {
        if ty.is_signed() && matches!(form, "div" | "rem") {
            // The one quotient that wraps is that by one.
            let (is_least, is_minus_one, one) =
                (self.graph.is_bits(a, 1 << 31), self.graph.is_bits(b, u32::MAX), self.graph.integer(1));
            let wraps = self.graph.and(is_least, is_minus_one);
            b = self.choose_bits(wraps, one, b);
        }
        let (quotient, rest) = (self.combine(OnIntegers::Divide, ty, [a, b], at)?, self.remainder(ty, [a, b], at)?);
        let (is_below, is_exact, zero) =
            (self.is_negative(ty, rest), self.graph.is_bits(rest, 0), self.graph.integer(0));
        let (plain, is_off, operation, step) = match form {
            "div" => return Ok(quotient),
            "rem" => return Ok(rest),
            "div_ceil" => (quotient, -is_exact, OnIntegers::Add, self.graph.integer(1)),
            "div_euclid" => (quotient, is_below, OnIntegers::Subtract, self.sign(b)),
            _ => (rest, is_below, OnIntegers::Add, self.distance(ty, b, zero)),
        };
        let moved = self.graph.on_integers(operation, plain, step);
        Ok(self.choose_bits(is_off, moved, plain))
    }
}

//! The operations beyond arithmetic: functions, conditions, and variations.

use super::{Function, Graph, Operator, Residue, Value};

impl Graph {
    pub fn call(&mut self, function: Function, operands: &[Value]) -> Value {
        use Function::*;
        let x = operands[0];
        match (function, operands) {
            (Cos | Exp, [Value::ZERO]) => Value::ONE,
            (Ln | Acos, [Value::ONE]) | (Atan2, [Value::ZERO, Value::ONE]) => Value::ZERO,
            (Sqrt, [Value::ZERO | Value::ONE]) | (ExpM1 | Ln1p, [Value::ZERO]) | (Powf, [_, Value::ONE]) => x,
            (Powf, [_, Value::ZERO] | [Value::ONE, _]) => Value::ONE,
            (Detach, _) if self.is_variation(x) => Value::ZERO,
            (Detach, _) if self.is_constant(x) => x,
            (Floor, _) if x.is_trivial() => x,
            (Abs, _) if x.is_trivial() => x.unsigned(),
            (_, [Value::ZERO]) if function.is_odd() => x,
            (Minimum | Maximum, &[a, b]) if a == b => a,
            (Minimum | Maximum, &[a, b]) => self.intern(Operator::Call(function), vec![a.min(b), a.max(b)], false),
            _ if function.is_odd() || function.is_even() => {
                self.intern(Operator::Call(function), vec![x.unsigned()], x.negated && function.is_odd())
            }
            _ => self.intern(Operator::Call(function), operands.to_vec(), false),
        }
    }

    /// `square` is the sum of the squares of the entries.
    pub fn length(&mut self, square: Value, entries: &[Value]) -> Value {
        if self.exact(square).is_some() {
            return self.call(Function::Sqrt, &[square]);
        }
        let entries = entries.iter().filter(|&&entry| entry != Value::ZERO).map(|entry| entry.unsigned());
        self.intern(Operator::Length, [square].into_iter().chain(entries).collect(), false)
    }

    pub fn direction(&mut self, entry: Value, length: Value) -> Value {
        if entry == Value::ZERO || self.node(length.node).operator != Operator::Length {
            return self.divide(entry, length);
        }
        self.intern(Operator::Direction, vec![entry.unsigned(), length], entry.negated)
    }

    pub fn heading(&mut self, entry: Value, length: Value) -> Value {
        let is_root = matches!(self.node(length.node).operator, Operator::Length | Operator::Call(Function::Sqrt));
        if entry == Value::ZERO || !is_root {
            return self.divide(entry, length);
        }
        self.intern(Operator::Heading, vec![entry.unsigned(), length], entry.negated)
    }

    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self.node(value.node).operator, Operator::Zero | Operator::One | Operator::Constant(_))
    }

    pub fn variable(&mut self, value: Value) -> Value {
        self.intern(Operator::Variable(self.len()), vec![value], false)
    }

    /// A NaN where the condition holds.
    pub fn spoilt_if(&mut self, condition: Value, value: Value) -> Value {
        let nan = self.divide(Value::ZERO, Value::ZERO);
        self.select(condition, nan, value)
    }

    pub fn product_of(&mut self, factors: &[Value]) -> Value {
        factors.iter().fold(Value::ONE, |product, &factor| self.multiply(product, factor))
    }

    pub fn power(&mut self, base: Value, exponent: i32) -> Value {
        let magnitude = exponent.unsigned_abs();
        let (mut square, mut power) = (base, Value::ONE);
        for bit in 0..u32::BITS - magnitude.leading_zeros() {
            power = if magnitude >> bit & 1 == 1 { self.multiply(power, square) } else { power };
            square = self.multiply(square, square);
        }
        if exponent < 0 { self.divide(Value::ONE, power) } else { power }
    }

    /// `test` is `Less`, `LessEqual` or `Equal`.
    pub fn compare(&mut self, test: Operator, a: Value, b: Value) -> Value {
        let Some((x, y)) = self.exact(a).zip(self.exact(b)) else { return self.intern(test, vec![a, b], false) };
        let holds = (x < y && test != Operator::Equal) || (x == y && test != Operator::Less);
        Value::TRUE.negated_if(!holds)
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        let (first, second) = (a.min(b), a.max(b));
        match first {
            Value::TRUE => second,
            _ if first == -Value::TRUE || first == -second => -Value::TRUE,
            _ if first == second => first,
            _ => self.intern(Operator::And, vec![first, second], false),
        }
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        -self.and(-a, -b)
    }

    pub fn differ(&mut self, a: Value, b: Value) -> Value {
        let (first, second) = (self.and(a, -b), self.and(-a, b));
        self.or(first, second)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let (yes, no) = if condition.negated { (no, yes) } else { (yes, no) };
        if condition.is_trivial() || yes == no {
            return yes;
        }
        // A sign that both sides share stays outside.
        let negated = [yes, no].iter().all(|side| side.negated || *side == Value::ZERO);
        self.intern(
            Operator::Select,
            vec![condition.unsigned(), yes.negated_if(negated), no.negated_if(negated)],
            negated,
        )
    }

    pub fn variation(&mut self, value: Value) -> Value {
        if self.is_constant(value) {
            return Value::ZERO;
        }
        if self.is_variation(value) {
            value
        } else {
            self.intern(Operator::Variation, vec![value.unsigned()], value.negated)
        }
    }

    /// Gives a value a rule for its derivative, which is cheaper or more accurate than following its operations.
    pub fn varying(&mut self, value: Value, variation: Value) -> Value {
        // Constants and inputs need no rule, and would no longer fold.
        if self.node(value.node).operands.is_empty() {
            return value;
        }
        self.intern(Operator::Varying, vec![value.unsigned(), variation.negated_if(value.negated)], value.negated)
    }

    /// The residues of `count` new inputs whose squares sum to one.
    pub fn on_unit_sphere(&self, count: usize) -> Vec<Residue> {
        Residue::on_unit_sphere(count, self.len() as u64)
    }
}

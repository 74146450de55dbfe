//! Integers that are known only at run time. Each is 32 bits, and none is ever negated by its `Value`.

use super::{Discrete, Graph, OnIntegers, Operator, Table, Value};

impl Graph {
    pub fn integer(&mut self, bits: u32) -> Value {
        self.discrete(Discrete::Constant(bits), &[])
    }

    pub fn known_bits(&self, value: Value) -> Option<u32> {
        if let Operator::Discrete(Discrete::Constant(bits)) = self.node(value.node).operator {
            Some(bits)
        } else {
            None
        }
    }

    pub fn on_integers(&mut self, operation: OnIntegers, a: Value, b: Value) -> Value {
        self.discrete(Discrete::Apply(operation), &[a, b])
    }

    pub fn with_constant(&mut self, operation: OnIntegers, a: Value, bits: u32) -> Value {
        let b = self.integer(bits);
        self.on_integers(operation, a, b)
    }

    pub fn is_bits(&mut self, value: Value, bits: u32) -> Value {
        let other = self.integer(bits);
        self.discrete(Discrete::Equal, &[value, other])
    }

    /// One where the condition holds, and zero elsewhere.
    pub fn bit_of(&mut self, condition: Value) -> Value {
        let [one, zero] = [1, 0].map(|bits| self.integer(bits));
        self.discrete(Discrete::Select, &[condition, one, zero])
    }

    /// The results of a node that has several.
    pub fn outputs(&mut self, call: Value, count: usize) -> Vec<Value> {
        (0..count).map(|k| self.intern(Operator::Output(k), vec![call], false)).collect()
    }

    pub fn discrete(&mut self, operation: Discrete, x: &[Value]) -> Value {
        use OnIntegers::*;
        let known: Vec<Option<u32>> = x.iter().map(|&value| self.known_bits(value)).collect();
        match (operation, &known[..]) {
            (Discrete::Apply(operation), &[Some(a), Some(b)]) if let Some(bits) = operation.of(a, b) => {
                self.integer(bits)
            }
            (Discrete::Apply(Add | Multiply | MultiplyHigh | And | Or | Xor), [Some(_), None]) => {
                self.discrete(operation, &[x[1], x[0]])
            }
            (Discrete::Apply(Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightSigned), [_, Some(0)])
            | (Discrete::Apply(Multiply | Divide | DivideSigned), [_, Some(1)]) => x[0],
            (Discrete::Apply(Multiply | MultiplyHigh | And), [_, Some(0)])
            | (Discrete::Apply(MultiplyHigh), [_, Some(1)]) => self.integer(0),
            (Discrete::Apply(operation @ (Multiply | Divide)), &[_, Some(power)]) if power.is_power_of_two() => {
                self.with_constant(if operation == Divide { ShiftRight } else { ShiftLeft }, x[0], power.ilog2())
            }
            (Discrete::Less(is_signed), &[Some(a), Some(b)]) => {
                Value::TRUE.negated_if(if is_signed { a as i32 >= b as i32 } else { a >= b })
            }
            (Discrete::Less(false), [_, Some(0)]) => -Value::TRUE,
            (Discrete::Less(_) | Discrete::Equal, _) if x[0] == x[1] => {
                Value::TRUE.negated_if(operation != Discrete::Equal)
            }
            (Discrete::Equal, [Some(_), Some(_)]) => -Value::TRUE,
            (Discrete::Equal, &[None, Some(bits)]) if let Some(condition) = self.condition_for(x[0], bits) => condition,
            (Discrete::Select, _) if x[0].negated => self.discrete(operation, &[-x[0], x[2], x[1]]),
            (Discrete::Select, _) if x[0].is_trivial() || x[1] == x[2] => x[1],
            (Discrete::ToReal(is_signed), &[Some(bits)]) => {
                self.number(if is_signed { f64::from(bits as i32) } else { f64::from(bits) })
            }
            (Discrete::ToInteger(is_signed), _) if let Some(number) = self.exact(x[0]) => {
                self.integer(if is_signed { number as i32 as u32 } else { number as u32 })
            }
            (Discrete::Unless(_), _) if x[1] == -Value::TRUE => x[0],
            _ => self.intern(Operator::Discrete(operation), x.to_vec(), false),
        }
    }

    /// For a choice between two constants, of which this is one.
    fn condition_for(&self, choice: Value, bits: u32) -> Option<Value> {
        let node = Some(self.node(choice.node)).filter(|node| node.operator == Operator::Discrete(Discrete::Select))?;
        let (yes, no) = self.known_bits(node.operands[1]).zip(self.known_bits(node.operands[2]))?;
        (yes == bits || no == bits).then(|| node.operands[0].negated_if(no == bits))
    }

    /// The same as an integer, if it is made of whole constants, sums, products and choices.
    pub fn as_integer(&mut self, value: Value) -> Option<Value> {
        use super::Function::{Abs, Maximum, Minimum};
        let uses = self.reach(&[value], |node| match node.operator {
            Operator::Select => &node.operands[1..],
            Operator::Input(_) | Operator::Discrete(_) => &[],
            _ => &node.operands,
        });
        let mut found: Table<usize, Value> = Table::default();
        let signed = |graph: &mut Self, found: &Table<usize, Value>, x: Value| {
            let (zero, bits) = (graph.integer(0), *found.get(&x.node)?);
            Some(if x.negated { graph.on_integers(OnIntegers::Subtract, zero, bits) } else { bits })
        };
        for id in (0..uses.len()).filter(|&id| uses[id] > 0) {
            let node = self.node(id).clone();
            if let Operator::Discrete(Discrete::ToReal(_)) = node.operator {
                found.insert(id, node.operands[0]);
                continue;
            }
            let numbers = node.operands.iter().skip(usize::from(node.operator == Operator::Select));
            let x: Vec<Value> = numbers.map(|&x| signed(self, &found, x)).collect::<Option<_>>()?;
            let bits = match node.operator {
                Operator::Zero | Operator::One => self.integer(id as u32),
                Operator::Constant(index) => {
                    let (whole, _) = self.constant_at(index).decimal()?.ratio().filter(|ratio| ratio.1 == 1)?;
                    self.integer(whole.try_into().ok()?)
                }
                Operator::Add => self.on_integers(OnIntegers::Add, x[0], x[1]),
                Operator::Subtract => self.on_integers(OnIntegers::Subtract, x[0], x[1]),
                Operator::Multiply => self.on_integers(OnIntegers::Multiply, x[0], x[1]),
                Operator::Select => self.discrete(Discrete::Select, &[node.operands[0], x[0], x[1]]),
                Operator::Call(function @ (Abs | Minimum | Maximum)) => {
                    let other = if function == Abs { signed(self, &found, -node.operands[0])? } else { x[1] };
                    let is_less = self.discrete(Discrete::Less(true), &[x[0], other]);
                    self.discrete(Discrete::Select, &[is_less.negated_if(function != Minimum), x[0], other])
                }
                _ => return None,
            };
            found.insert(id, bits);
        }
        signed(self, &found, value)
    }
}

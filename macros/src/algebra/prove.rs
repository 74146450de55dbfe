//! The pass that proves values equal, by evaluating the graph at a pseudo-random point.

use super::residue::{Gaussian, Number, scramble};
use super::{Function, Graph, Node, Operator, Residue, Value};
use std::collections::HashMap;

/// Choices of the signs of the square roots. One choice alone would "prove" that `sqrt(x * x)` is `x`, half the time.
const SIGN_TRIALS: u64 = 40;

/// The node as algebra. A condition is 1 where it holds and -1 elsewhere, so an unknown covers both.
pub fn evaluate<N: Number>(node: &Node, is_field: bool, at: impl Fn(Value) -> N) -> N {
    let operand = |k: usize| at(node.operands[k]);
    let (one, half) = (N::from(Residue::ONE), N::from(Residue::HALF));
    let tag = || super::stable_hash(&format!("{:?}", node.operator));
    let opaque = || N::opaque(tag(), node.operands.iter().map(|&operand| at(operand)));
    match node.operator {
        Operator::Add => operand(0) + operand(1),
        Operator::Subtract => operand(0) - operand(1),
        Operator::Multiply => operand(0) * operand(1),
        Operator::AddProduct => operand(0) + operand(1) * operand(2),
        Operator::SubtractProduct => operand(0) - operand(1) * operand(2),
        Operator::Divide if !is_field => operand(0).odd(operand(1).digest()),
        Operator::Divide | Operator::Direction => {
            operand(1).inverse().map_or_else(opaque, |inverse| operand(0) * inverse)
        }
        Operator::Length | Operator::Call(Function::Sqrt) => N::opaque(0, [operand(0)].into_iter()),
        Operator::Reciprocal => operand(0).inverse().unwrap_or_else(opaque),
        Operator::Call(function @ (Function::Sin | Function::Cos | Function::Tan)) => {
            // All three are rational in the tangent of the half angle.
            let t = operand(0).odd(0);
            let (above, below) = match function {
                Function::Sin => (t + t, one + t * t),
                Function::Cos => (one - t * t, one + t * t),
                _ => (t + t, one - t * t),
            };
            below.inverse().map_or_else(opaque, |inverse| above * inverse)
        }
        Operator::Call(Function::Abs) => operand(0).odd(tag()) * operand(0),
        Operator::Call(function) if function.is_odd() => operand(0).odd(tag()),
        Operator::Call(Function::Minimum | Function::Maximum) => {
            N::opaque(tag(), [operand(0) + operand(1), operand(0) * operand(1)].into_iter())
        }
        Operator::And => (one + operand(0)) * (one + operand(1)) * half - one,
        Operator::Select => (operand(1) + operand(2) + operand(0) * (operand(1) - operand(2))) * half,
        Operator::Varying => operand(0),
        Operator::Variation => operand(0).odd(1),
        _ => opaque(),
    }
}

impl Graph {
    /// The position of the first pair that is not provably equal.
    pub fn first_difference(&self, pairs: &[(Value, Value)]) -> Option<usize> {
        let differs = |&k: &usize| self.residue(pairs[k].0) != self.residue(pairs[k].1);
        let doubtful: Vec<usize> = (0..pairs.len()).filter(differs).collect();
        let first = *doubtful.first()?;
        // So far each square root was an unknown. Now it is a true root, which exists among the Gaussian residues.
        let needed = self.uses(&doubtful.iter().flat_map(|&k| [pairs[k].0, pairs[k].1]).collect::<Vec<_>>());
        let mut has_root = vec![false; self.len()];
        for id in (0..self.len()).filter(|&id| needed[id] > 0 && self.input_number(Value::of(id)).is_none()) {
            let Node { operator, operands } = self.node(id);
            has_root[id] = matches!(operator, Operator::Length | Operator::Call(Function::Sqrt))
                || operands.iter().any(|x| has_root[x.node]);
        }
        if !has_root.contains(&true) {
            return Some(first);
        }
        (0..SIGN_TRIALS).find_map(|trial| {
            let values = self.evaluate_with_roots(&has_root, trial);
            doubtful.iter().copied().find(|&k| signed(&values, pairs[k].0) != signed(&values, pairs[k].1))
        })
    }

    fn evaluate_with_roots(&self, has_root: &[bool], trial: u64) -> Vec<Gaussian> {
        let mut values: Vec<Gaussian> = Vec::with_capacity(self.len());
        let mut outputs: HashMap<usize, Option<Vec<Gaussian>>> = HashMap::new();
        for (id, &has_root) in has_root.iter().enumerate() {
            let (node, at) = (self.node(id), |value: Value| signed(&values, value));
            values.push(match node.operator {
                _ if !has_root => self.residue(Value::of(id)).into(),
                Operator::Length | Operator::Call(Function::Sqrt) if let Some(root) = at(node.operands[0]).root() => {
                    if scramble(root.digest() ^ scramble(trial)) & 1 == 0 {
                        root
                    } else {
                        -root
                    }
                }
                Operator::Output(k) if let Some(Some(results)) = outputs.get(&node.operands[0].node) => results[k],
                operator => {
                    if let Operator::Routine(routine) = operator {
                        outputs.insert(id, routine.evaluate(&node.operands.iter().map(|&x| at(x)).collect::<Vec<_>>()));
                    }
                    evaluate(node, self.is_field, at)
                }
            });
        }
        values
    }
}

fn signed(values: &[Gaussian], value: Value) -> Gaussian {
    if value.negated { -values[value.node] } else { values[value.node] }
}

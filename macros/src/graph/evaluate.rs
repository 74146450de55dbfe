//! Each operation as algebra, by which every node has a value at a fixed pseudo-random point.

use super::residue::Number;
use super::{Function, Node, Operator, Residue, Value};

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
        Operator::Heading => operand(0) * N::opaque(2, [operand(1)].into_iter()),
        Operator::Varying => operand(0),
        Operator::Variation => operand(0).odd(1),
        _ => opaque(),
    }
}

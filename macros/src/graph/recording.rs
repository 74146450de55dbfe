//! Parts of a graph that stand apart from it: a function's body, or a loop's.

use super::{Constant, Discrete, History, Node, Operator, Overflow, Value, Words, words};
use std::rc::Rc;

/// The nodes that some values need.
#[derive(Default)]
pub struct Recording {
    pub nodes: Vec<(Node, History)>,
    pub constants: Vec<Constant>,
    pub loops: Vec<Rc<Loop>>,
}

/// What a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Real,
    /// The variation that a rotation has beside its numbers.
    Turn,
    Condition,
    Integer,
    /// What reads a slice.
    Reader,
}

/// A loop that stays one. Its operands are the condition under which it starts, the real numbers and then the integers that
/// it changes, and what it only reads. Its results are those that it changes.
pub struct Loop {
    /// One step. Its inputs are like the operands, with the condition that this step is taken.
    pub body: Recording,
    /// The condition for another step, and the next values.
    pub roots: Vec<Value>,
    /// Those of the operands.
    pub sorts: Vec<Sort>,
}

words! { struct Recording { nodes, constants, loops } }
words! { struct Loop { body, roots, sorts } }
words! { struct History { overflow, is_flipped } }
words! { enum Overflow { Checked, Symmetric, Wrapping } }
words! { enum Sort { Real, Turn, Condition, Integer, Reader } }

impl Recording {
    /// Whether it has no real numbers, and so means the same beside any element.
    pub fn is_discrete(&self) -> bool {
        let is_discrete = |(node, _): &(Node, History)| match node.operator {
            Operator::Discrete(operation) => !matches!(
                operation,
                Discrete::ToReal(_) | Discrete::ToInteger(_) | Discrete::Uniform | Discrete::Normal
            ),
            Operator::Loop(index) => self.loops[index].body.is_discrete(),
            other => matches!(
                other,
                Operator::Zero | Operator::One | Operator::Input(_) | Operator::And | Operator::Output(_)
            ),
        };
        self.nodes.iter().all(is_discrete)
    }
}

impl Loop {
    /// How many real numbers it changes.
    pub fn reals(&self) -> usize {
        self.sorts[..self.roots.len()].iter().filter(|&&sort| sort == Sort::Real).count()
    }
}

/// What operand `k` of an operator is.
pub fn operand_sort(operator: Operator, k: usize, loops: &[Rc<Loop>]) -> Sort {
    match (operator, k) {
        (Operator::Loop(index), _) => loops[index].sorts[k],
        (Operator::And, _)
        | (Operator::Select | Operator::Discrete(Discrete::Select), 0)
        | (Operator::Discrete(Discrete::Unless(_)), 1) => Sort::Condition,
        (Operator::Discrete(Discrete::ToInteger(_)), _) => Sort::Real,
        (Operator::Discrete(Discrete::Entry(..)), 0) => Sort::Reader,
        (Operator::Discrete(_), _) => Sort::Integer,
        _ => Sort::Real,
    }
}

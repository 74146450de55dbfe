//! What a graph is made of.

use super::{Discrete, Function, Routine, Words, words};
use std::ops::Neg;

/// Operands always have smaller ids than the nodes that use them.
pub type NodeId = usize;

/// A node or its negation. Signs travel outside the nodes, so they cost nothing until the end.
/// The negation of a condition is its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value {
    pub node: NodeId,
    pub negated: bool,
}

impl Value {
    pub const ZERO: Self = Self::of(0);
    pub const ONE: Self = Self::of(1);
    pub const TRUE: Self = Self::ONE;

    pub const fn of(node: NodeId) -> Self {
        Self { node, negated: false }
    }

    pub fn negated_if(self, condition: bool) -> Self {
        if condition { -self } else { self }
    }

    pub fn unsigned(self) -> Self {
        Self::of(self.node)
    }

    /// Whether it is 0, 1 or -1.
    pub fn is_trivial(self) -> bool {
        self.node <= Self::ONE.node
    }
}

impl Neg for Value {
    type Output = Self;
    fn neg(self) -> Self {
        Self { node: self.node, negated: !self.negated && self.node != 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub operator: Operator,
    pub operands: Vec<Value>,
}

impl Node {
    /// Those that its code reads.
    pub fn run_time_operands(&self) -> &[Value] {
        match self.operator {
            Operator::Input(_) => &[],
            Operator::Varying => &self.operands[..1],
            _ => &self.operands,
        }
    }
}

/// When an integer operation is said to overflow. A node may hold the negation of what the user
/// wrote, and the least signed integer has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overflow {
    /// As for Rust's operator.
    #[default]
    Checked,
    /// The least integer may stand for its own negation.
    Symmetric,
    /// Never: the result is checked as a whole.
    Wrapping,
}

/// What integers need to know of how a node came about.
#[derive(Clone, Copy, Default)]
pub struct History {
    pub overflow: Overflow,
    /// Whether it was first computed as the negation of what was asked for.
    pub is_flipped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Zero,
    One,
    /// An index into the graph's constants.
    Constant(usize),
    /// Supplied from outside under this number. Any operands are what the outside code may have read.
    Input(usize),
    Add,
    Subtract,
    Multiply,
    Divide,
    Reciprocal,
    /// `sum + a * b`, which the target may fuse.
    AddProduct,
    /// `sum - a * b`, which the target may fuse.
    SubtractProduct,
    Call(Function),
    /// The root of its first operand, which is the sum of the squares of the others. It is right where that leaves the range.
    Length,
    /// An entry over the `Length` that has it, which is right even where the length leaves the range.
    Direction,
    /// The slope of a length, or of the root of a sum of squares, in one entry: the direction, or zero where there is none.
    Heading,
    Less,
    LessEqual,
    Equal,
    And,
    /// A condition, the value where it holds, and the value elsewhere.
    Select,
    /// An infinitesimal change of the operand. What is linear in such changes only states derivatives, and never runs.
    Variation,
    /// The first operand, with the second as its variation.
    Varying,
    /// Its operand under a number of its own, so that it can be varied apart from all else.
    Variable(usize),
    /// A matrix algorithm of the runtime, whose results are `Output`s.
    Routine(Routine),
    Output(usize),
    Discrete(Discrete),
    /// An index into the graph's loops. Its results are `Output`s.
    Loop(usize),
}

words!([] Value, |value, text| (2 * value.node + usize::from(value.negated)).write(text), |reader| {
    usize::read(reader).map(|code| Self { node: code / 2, negated: code % 2 == 1 })?
});
words! { struct Node { operator, operands } }
words! { enum Operator {
    Zero, One, Constant(index), Input(number), Add, Subtract, Multiply, Divide, Reciprocal, AddProduct,
    SubtractProduct, Call(function), Length, Direction, Heading, Less, LessEqual, Equal, And, Select, Variation, Varying,
    Variable(number), Routine(routine), Output(k), Discrete(operation), Loop(index)
} }

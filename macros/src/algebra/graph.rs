//! A hash-consed graph of scalar operations that folds 0, 1 and signs.

use super::Residue;
use std::collections::HashMap;
use std::ops::Neg;

/// Operands always have smaller ids than the nodes that use them.
pub type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Zero,
    One,
    /// Supplied from outside the graph.
    Input,
    Add(NodeId, NodeId),
    Subtract(NodeId, NodeId),
    Multiply(NodeId, NodeId),
    Divide(NodeId, NodeId),
    Reciprocal(NodeId),
    /// `sum + a * b`, which the target may fuse.
    AddProduct([NodeId; 3]),
    /// `sum - a * b`, which the target may fuse.
    SubtractProduct([NodeId; 3]),
}

impl Node {
    pub fn operands(self) -> Vec<NodeId> {
        match self {
            Self::Zero | Self::One | Self::Input => vec![],
            Self::Reciprocal(a) => vec![a],
            Self::Add(a, b) | Self::Subtract(a, b) | Self::Multiply(a, b) | Self::Divide(a, b) => vec![a, b],
            Self::AddProduct(operands) | Self::SubtractProduct(operands) => operands.to_vec(),
        }
    }
}

/// A node or its negation. Signs travel outside the nodes, so they cost nothing until the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub node: NodeId,
    pub negated: bool,
}

impl Value {
    pub const ZERO: Self = Self::of(0);
    pub const ONE: Self = Self::of(1);

    const fn of(node: NodeId) -> Self {
        Self { node, negated: false }
    }

    pub fn negated_if(self, condition: bool) -> Self {
        if condition { -self } else { self }
    }

    fn is_constant(self) -> bool {
        self.node <= Self::ONE.node
    }
}

impl Neg for Value {
    type Output = Self;
    fn neg(self) -> Self {
        Self { node: self.node, negated: !self.negated && self != Self::ZERO }
    }
}

/// The operations that some values need. A multiply-add counts as one of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub multiplications: usize,
    pub additions: usize,
    pub divisions: usize,
}

/// When an integer operation is said to overflow. A node may hold the negation of what the user
/// wrote, and the least signed integer has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// As for Rust's operator.
    Checked,
    /// The least integer may stand for its own negation.
    Symmetric,
    /// Never: the result is checked as a whole.
    Wrapping,
}

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    residue: Residue,
    overflow: Overflow,
    /// Whether it was first computed as the negation of what was asked for.
    is_flipped: bool,
}

impl Entry {
    const fn leaf(node: Node, residue: Residue) -> Self {
        Self { node, residue, overflow: Overflow::Checked, is_flipped: false }
    }
}

pub struct Graph {
    nodes: Vec<Entry>,
    wraps: bool,
    known: HashMap<Node, NodeId>,
    commutative: bool,
}

impl Graph {
    /// With `commutative`, `a * b` and `b * a` are one node.
    pub fn new(commutative: bool) -> Self {
        let nodes = vec![Entry::leaf(Node::Zero, Residue::ZERO), Entry::leaf(Node::One, Residue::ONE)];
        Self { nodes, wraps: false, known: HashMap::new(), commutative }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.nodes[id].node
    }

    pub fn overflow(&self, id: NodeId) -> Overflow {
        self.nodes[id].overflow
    }

    pub fn is_flipped(&self, id: NodeId) -> bool {
        self.nodes[id].is_flipped
    }

    /// Notes that an input is the negation of what the user wrote.
    pub fn mark_flipped(&mut self, input: Value) {
        self.nodes[input.node].is_flipped = true;
    }

    /// The operations that `build` adds may wrap.
    pub fn wrapping(&mut self, build: impl FnOnce(&mut Self) -> Value) -> Value {
        self.wraps = true;
        let value = build(self);
        self.wraps = false;
        value
    }

    pub fn residue(&self, value: Value) -> Residue {
        let residue = self.nodes[value.node].residue;
        if value.negated { -residue } else { residue }
    }

    /// A new value that is unrelated to every other.
    pub fn input(&mut self) -> Value {
        self.input_equal_to(Residue::unknown(self.len() as u64))
    }

    /// A new value that is computed elsewhere but whose algebra is known.
    pub fn input_equal_to(&mut self, residue: Residue) -> Value {
        self.nodes.push(Entry::leaf(Node::Input, residue));
        Value::of(self.len() - 1)
    }

    /// Replaces a value that is provably 0, 1 or -1 by that constant.
    pub fn simplify(&self, value: Value) -> Value {
        [Value::ZERO, Value::ONE, -Value::ONE]
            .into_iter()
            .find(|&constant| self.residue(constant) == self.residue(value))
            .unwrap_or(value)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        match (a.negated, b.negated) {
            _ if a == Value::ZERO => b,
            _ if b == Value::ZERO => a,
            _ if a.is_constant() && a == -b => Value::ZERO,
            (false, true) => self.intern(Node::Subtract(a.node, b.node), false),
            (true, false) => self.intern(Node::Subtract(b.node, a.node), false),
            (both, _) => self.intern(Node::Add(a.node.min(b.node), a.node.max(b.node)), both),
        }
    }

    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        if a == Value::ZERO || b == Value::ZERO {
            Value::ZERO
        } else if a.is_constant() {
            b.negated_if(a.negated)
        } else if b.is_constant() {
            a.negated_if(b.negated)
        } else {
            let (left, right) = self.factors(a, b);
            self.intern(Node::Multiply(left, right), a.negated != b.negated)
        }
    }

    /// One step of a matrix product: `sum + a * b`.
    pub fn add_product(&mut self, sum: Value, a: Value, b: Value) -> Value {
        if sum == Value::ZERO || a.is_constant() || b.is_constant() {
            let term = self.multiply(a, b);
            return self.add(sum, term);
        }
        let (left, right) = self.factors(a, b);
        let operands = [sum.node, left, right];
        let same_sign = sum.negated == (a.negated != b.negated);
        let node = if same_sign { Node::AddProduct(operands) } else { Node::SubtractProduct(operands) };
        self.intern(node, sum.negated)
    }

    /// The user's `/`, which truncates for integers and so proves almost nothing.
    pub fn divide(&mut self, a: Value, b: Value) -> Value {
        if b.node == Value::ONE.node || (a == Value::ZERO && b != Value::ZERO) {
            return a.negated_if(b.negated);
        }
        self.intern(Node::Divide(a.node, b.node), a.negated != b.negated)
    }

    /// The reciprocal in a field, or `None` if the value is provably zero.
    pub fn reciprocal(&mut self, a: Value) -> Option<Value> {
        self.residue(a).reciprocal()?;
        Some(if a.is_constant() { a } else { self.intern(Node::Reciprocal(a.node), a.negated) })
    }

    /// How often each node is read in computing `roots`; zero marks a dead node.
    pub fn uses(&self, roots: &[Value]) -> Vec<usize> {
        let mut uses = vec![0; self.len()];
        for root in roots {
            uses[root.node] += 1;
        }
        for id in (0..self.len()).rev() {
            if uses[id] > 0 {
                self.node(id).operands().into_iter().for_each(|operand| uses[operand] += 1);
            }
        }
        uses
    }

    pub fn cost(&self, roots: &[Value]) -> Cost {
        let mut cost = Cost::default();
        for (&Entry { node, .. }, _) in self.nodes.iter().zip(self.uses(roots)).filter(|&(_, uses)| uses > 0) {
            match node {
                Node::Zero | Node::One | Node::Input => {}
                Node::Add(..) | Node::Subtract(..) => cost.additions += 1,
                Node::Multiply(..) => cost.multiplications += 1,
                Node::Divide(..) | Node::Reciprocal(_) => cost.divisions += 1,
                Node::AddProduct(_) | Node::SubtractProduct(_) => {
                    cost.additions += 1;
                    cost.multiplications += 1;
                }
            }
        }
        cost
    }

    fn factors(&self, a: Value, b: Value) -> (NodeId, NodeId) {
        if self.commutative && b.node < a.node { (b.node, a.node) } else { (a.node, b.node) }
    }

    fn intern(&mut self, node: Node, negated: bool) -> Value {
        let next = self.len();
        let id = *self.known.entry(node).or_insert(next);
        if id == next {
            let moves_a_sign = negated
                || matches!(node, Node::SubtractProduct(_))
                || node.operands().into_iter().any(|operand| self.is_flipped(operand));
            let overflow = match (self.wraps, moves_a_sign) {
                (true, _) => Overflow::Wrapping,
                (_, true) => Overflow::Symmetric,
                _ => Overflow::Checked,
            };
            self.nodes.push(Entry { node, residue: self.evaluate(node), overflow, is_flipped: negated });
        }
        Value::of(id).negated_if(negated)
    }

    fn evaluate(&self, node: Node) -> Residue {
        let at = |id: NodeId| self.nodes[id].residue;
        match node {
            Node::Zero | Node::One | Node::Input => unreachable!("leaves are not interned"),
            Node::Add(a, b) => at(a) + at(b),
            Node::Subtract(a, b) => at(a) - at(b),
            Node::Multiply(a, b) => at(a) * at(b),
            Node::Divide(a, b) => at(a).opaque_quotient(at(b)),
            Node::Reciprocal(a) => at(a).reciprocal().unwrap_or(Residue::ZERO),
            Node::AddProduct([sum, a, b]) => at(sum) + at(a) * at(b),
            Node::SubtractProduct([sum, a, b]) => at(sum) - at(a) * at(b),
        }
    }
}

//! A hash-consed graph of scalar operations that folds 0, 1 and signs.

use super::constant::is_exact;
use super::{Constant, Decimal, History, Loop, Node, NodeId, Operator, Overflow, Residue, Value, Words, evaluate};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::rc::Rc;

struct Entry {
    node: Node,
    residue: Residue,
    history: History,
    is_variation: bool,
}

/// Macros run unoptimised, where the standard hasher would take most of the time.
#[derive(Default)]
pub struct QuickHasher(u64);
pub type Table<K, V> = HashMap<K, V, BuildHasherDefault<QuickHasher>>;

impl Hasher for QuickHasher {
    fn finish(&self) -> u64 {
        self.0.rotate_left(26)
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    fn write_u8(&mut self, byte: u8) {
        self.write_usize(byte as usize);
    }

    fn write_usize(&mut self, word: usize) {
        self.0 = self.0.wrapping_add(word as u64).wrapping_mul(0xf135_7aea_2e62_a9c5);
    }
}

pub struct Graph {
    nodes: Vec<Entry>,
    known: Table<Node, NodeId>,
    /// Each constant, its residue, and its value if every float type holds that.
    constants: Vec<(Constant, Residue, Option<f64>)>,
    constant_indices: HashMap<Constant, usize>,
    /// The indices of the exact constants, by their bits.
    exact_indices: Table<usize, usize>,
    inputs: usize,
    pub loops: Vec<Rc<Loop>>,
    /// By their text.
    loop_indices: HashMap<String, usize>,
    /// What new nodes inherit.
    pub history: History,
    pub commutative: bool,
    /// Whether division does not truncate, so that proofs see through it.
    pub is_field: bool,
}

impl Graph {
    /// With `commutative`, `a * b` and `b * a` are one node.
    pub fn new(commutative: bool) -> Self {
        let mut graph = Self {
            nodes: Vec::new(),
            known: Table::default(),
            constants: Vec::new(),
            constant_indices: HashMap::new(),
            exact_indices: Table::default(),
            inputs: 0,
            loops: Vec::new(),
            loop_indices: HashMap::new(),
            history: History::default(),
            commutative,
            is_field: false,
        };
        graph.intern_as(Operator::Zero, Vec::new(), false, Some(Residue::ZERO));
        graph.intern_as(Operator::One, Vec::new(), false, Some(Residue::ONE));
        graph
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Forgets the nodes from `length` on.
    pub fn truncate(&mut self, length: usize) {
        for entry in self.nodes.drain(length..) {
            self.known.remove(&entry.node);
        }
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id].node
    }

    pub fn find(&self, node: &Node) -> Option<NodeId> {
        self.known.get(node).copied()
    }

    pub fn history(&self, id: NodeId) -> History {
        self.nodes[id].history
    }

    pub fn is_variation(&self, value: Value) -> bool {
        self.nodes[value.node].is_variation
    }

    /// The operations that `build` adds may wrap.
    pub fn wrapping(&mut self, build: impl FnOnce(&mut Self) -> Value) -> Value {
        self.history.overflow = Overflow::Wrapping;
        let value = build(self);
        self.history = History::default();
        value
    }

    pub fn residue(&self, value: Value) -> Residue {
        let residue = self.nodes[value.node].residue;
        if value.negated { -residue } else { residue }
    }

    /// A new value that is unrelated to every other.
    pub fn input(&mut self) -> Value {
        self.opaque(Vec::new(), None)
    }

    /// A new value that outside code computes, perhaps from `operands`. A residue says what is known of it.
    pub fn opaque(&mut self, operands: Vec<Value>, residue: Option<Residue>) -> Value {
        let residue = residue.unwrap_or(Residue::unknown(self.inputs as u64));
        self.inputs += 1;
        self.intern_as(Operator::Input(self.inputs - 1), operands, false, Some(residue))
    }

    /// The number of an input, under which the caller binds it.
    pub fn input_number(&self, value: Value) -> Option<usize> {
        if let Operator::Input(number) = self.node(value.node).operator { Some(number) } else { None }
    }

    pub fn constant(&mut self, constant: Constant) -> Value {
        let exact = constant.decimal().and_then(Decimal::exact);
        let constant = match (constant, exact) {
            (_, Some(0.0)) => return Value::ZERO,
            (_, Some(1.0)) => return Value::ONE,
            (Constant::Wide(decimal), Some(_)) => Constant::Literal(decimal),
            (constant, _) => constant,
        };
        let index = *self.constant_indices.entry(constant).or_insert_with_key(|constant| {
            self.constants.push((constant.clone(), constant.residue(), exact));
            self.constants.len() - 1
        });
        let (constant, residue, _) = &self.constants[index];
        let (is_flipped, residue) = (matches!(constant, Constant::SignedMinimum(_)), *residue);
        let value = self.intern_as(Operator::Constant(index), Vec::new(), false, Some(residue));
        self.nodes[value.node].history = History { overflow: Overflow::Checked, is_flipped };
        value
    }

    /// Equal loops are one.
    pub fn repeat(&mut self, repeated: &Rc<Loop>, operands: Vec<Value>) -> Value {
        let (text, next) = (repeated.to_words(), self.loops.len());
        let index = *self.loop_indices.entry(text).or_insert(next);
        self.loops.extend((index == next).then(|| repeated.clone()));
        self.intern(Operator::Loop(index), operands, false)
    }

    pub fn constant_at(&self, index: usize) -> &Constant {
        &self.constants[index].0
    }

    /// A constant that the algebra itself needs.
    pub fn number(&mut self, number: f64) -> Value {
        let key = (number.abs().to_bits() >> 32) as usize;
        let value = match self.exact_indices.get(&key).filter(|_| is_exact(number)) {
            Some(&index) => self.intern_as(Operator::Constant(index), Vec::new(), false, Some(self.constants[index].1)),
            None if number == 0.0 || number.abs() == 1.0 => Value::of(number.abs() as usize),
            None => self.constant(Constant::Wide(Decimal::of(number))),
        };
        if let Operator::Constant(index) = self.node(value.node).operator
            && is_exact(number)
        {
            self.exact_indices.insert(key, index);
        }
        value.negated_if(number < 0.0)
    }

    /// The value of a constant that every float type holds. Integers fold nothing, so that they overflow as written.
    pub fn exact(&self, value: Value) -> Option<f64> {
        let magnitude = match self.nodes[value.node].node.operator {
            _ if !self.is_field => return None,
            Operator::Zero => 0.0,
            Operator::One => 1.0,
            Operator::Constant(index) => self.constants[index].2?,
            _ => return None,
        };
        Some(if value.negated { -magnitude } else { magnitude })
    }

    /// Replaces a value that is provably 0, 1 or -1 by that constant.
    pub fn simplify(&self, value: Value) -> Value {
        [Value::ZERO, Value::ONE, -Value::ONE]
            .into_iter()
            .find(|&constant| self.residue(constant) == self.residue(value))
            .unwrap_or(value)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        let (x, y) = (a.unsigned(), b.unsigned());
        match (a.negated, b.negated) {
            _ if a.node == 0 => b,
            _ if b.node == 0 => a,
            _ if a.is_trivial() && a == -b => Value::ZERO,
            _ if let Some(sum) = self.folded(a, b, |a, b| a + b) => sum,
            (false, true) => self.intern(Operator::Subtract, vec![x, y], false),
            (true, false) => self.intern(Operator::Subtract, vec![y, x], false),
            (both, _) => self.intern(Operator::Add, if x.node < y.node { vec![x, y] } else { vec![y, x] }, both),
        }
    }

    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        if a.node == 0 || b.node == 0 {
            Value::ZERO
        } else if a.is_trivial() {
            b.negated_if(a.negated)
        } else if b.is_trivial() {
            a.negated_if(b.negated)
        } else if let Some(product) = self.folded(a, b, |a, b| a * b) {
            product
        } else {
            let (left, right) = self.factors(a, b);
            self.intern(Operator::Multiply, vec![left, right], a.negated != b.negated)
        }
    }

    /// One step of a matrix product: `sum + a * b`.
    pub fn add_product(&mut self, sum: Value, a: Value, b: Value) -> Value {
        if sum.node == 0 || a.is_trivial() || b.is_trivial() || (self.exact(a).is_some() && self.exact(b).is_some()) {
            let term = self.multiply(a, b);
            return self.add(sum, term);
        }
        let (left, right) = self.factors(a, b);
        let same_sign = sum.negated == (a.negated != b.negated);
        let operator = if same_sign { Operator::AddProduct } else { Operator::SubtractProduct };
        self.intern(operator, vec![sum.unsigned(), left, right], sum.negated)
    }

    /// The user's `/`. Outside a field it may truncate, and so proves almost nothing.
    pub fn divide(&mut self, a: Value, b: Value) -> Value {
        if b.node == Value::ONE.node || (a == Value::ZERO && b != Value::ZERO) {
            return a.negated_if(b.negated);
        }
        match self.exact(b) {
            Some(divisor) if is_exact(1.0 / divisor) => {
                let factor = self.number(1.0 / divisor);
                self.multiply(a, factor)
            }
            _ => self.intern(Operator::Divide, vec![a.unsigned(), b.unsigned()], a.negated != b.negated),
        }
    }

    /// The reciprocal in a field, or `None` if the value is provably zero.
    pub fn reciprocal(&mut self, a: Value) -> Option<Value> {
        if self.residue(a).is_zero() {
            None
        } else if self.is_field || a.is_trivial() {
            Some(self.divide(Value::ONE, a))
        } else {
            Some(self.intern(Operator::Reciprocal, vec![a.unsigned()], a.negated))
        }
    }

    /// How often each node is read in computing `roots`; zero marks a dead node.
    pub fn uses(&self, roots: &[Value]) -> Vec<usize> {
        self.reach(roots, Node::run_time_operands)
    }

    /// Like [`Self::uses`], through the operands that `follow` names.
    pub fn reach(&self, roots: &[Value], follow: impl Fn(&Node) -> &[Value]) -> Vec<usize> {
        let mut uses = vec![0; self.len()];
        for root in roots {
            uses[root.node] += 1;
        }
        for id in (0..self.len()).rev() {
            if uses[id] > 0 {
                for operand in follow(&self.nodes[id].node) {
                    uses[operand.node] += 1;
                }
            }
        }
        uses
    }

    fn folded(&mut self, a: Value, b: Value, operation: fn(f64, f64) -> f64) -> Option<Value> {
        let result = operation(self.exact(a)?, self.exact(b)?);
        is_exact(result).then(|| self.number(result))
    }

    fn factors(&self, a: Value, b: Value) -> (Value, Value) {
        if self.commutative && b.node < a.node { (b.unsigned(), a.unsigned()) } else { (a.unsigned(), b.unsigned()) }
    }

    pub fn intern(&mut self, operator: Operator, operands: Vec<Value>, negated: bool) -> Value {
        self.intern_as(operator, operands, negated, None)
    }

    /// Without a residue, it follows from the operands.
    pub fn intern_as(
        &mut self,
        operator: Operator,
        operands: Vec<Value>,
        negated: bool,
        residue: Option<Residue>,
    ) -> Value {
        let node = Node { operator, operands };
        if let Some(&id) = self.known.get(&node) {
            return Value::of(id).negated_if(negated);
        }
        let mut moves_a_sign = negated || operator == Operator::SubtractProduct;
        let mut is_variation = operator == Operator::Variation;
        for operand in &node.operands {
            moves_a_sign |= self.nodes[operand.node].history.is_flipped;
            is_variation |= self.nodes[operand.node].is_variation;
        }
        is_variation &= !matches!(operator, Operator::Varying | Operator::Input(_));
        let overflow = self.history.overflow.max(if moves_a_sign { Overflow::Symmetric } else { Overflow::Checked });
        let history = History { overflow, is_flipped: negated != self.history.is_flipped };
        let residue = residue.unwrap_or_else(|| evaluate(&node, self.is_field, |value| self.residue(value)));
        self.known.insert(node.clone(), self.nodes.len());
        self.nodes.push(Entry { node, residue, history, is_variation });
        Value::of(self.len() - 1).negated_if(negated)
    }
}

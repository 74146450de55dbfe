//! Lengths at zero, where every simulation starts.
//!
//! There the slope of a length, its *heading*, is taken as zero. That alone would lose a second derivative, because a length
//! times its heading is the vector itself, which is smooth. So the outputs get back what that product contributes.

use super::flow::{Flow, sources};
use super::pass::{Obstacle, Pass};
use crate::graph::{Constant, Function, Graph, Node, NodeId, Operator, Value};
use crate::linear::Grid;

/// These bound the searches for squares, and through conditions.
const MAX_ENTRIES: usize = 1024;
const MAX_DEPTH: usize = 6;

/// The entries of a length, or of the root of a sum of squares. It looks past no node for which `is_closed` holds.
fn entries(graph: &Graph, length: NodeId, is_closed: &dyn Fn(NodeId) -> bool) -> Option<Vec<Value>> {
    let (mut found, mut pending) = match graph.node(length) {
        Node { operator: Operator::Length, operands } => return Some(operands[1..].to_vec()),
        Node { operator: Operator::Call(Function::Sqrt), operands } => (Vec::new(), vec![operands[0]]),
        _ => return None,
    };
    while let Some(sum) = pending.pop() {
        let Node { operator, operands } = graph.node(sum.node);
        match (operator, &operands[..]) {
            _ if sum.negated || is_closed(sum.node) || found.len() + pending.len() > MAX_ENTRIES => return None,
            (Operator::Add, parts) => pending.extend(parts),
            (Operator::Multiply | Operator::AddProduct, [rest @ .., a, b]) if a == b => {
                found.push(*a);
                pending.extend(rest);
            }
            _ => return None,
        }
    }
    Some(found)
}

/// Below this, one over the length overflows.
fn is_at_rest(graph: &mut Graph, length: Value) -> Value {
    let least = graph.constant(Constant::MinPositive);
    graph.compare(Operator::Less, length, least)
}

/// The part of an entry's variation that turns the vector.
fn turning(graph: &mut Graph, heading: Value, entry: Value, length: Value) -> Value {
    let (change, growth) = (graph.variation(entry), graph.variation(length));
    graph.add_product(change, -heading, growth)
}

pub fn heading_variation(graph: &mut Graph, heading: Value, entry: Value, length: Value) -> Value {
    let turning = match graph.node(length.node).operands[1..] {
        // In the plane, this form has nothing to cancel.
        [a, b] if a == entry || b == entry => {
            let other = if a == entry { b } else { a };
            let (across, changes) = (graph.heading(other, length), Grid::column(vec![entry, other]).variation(graph));
            let angle = Grid::column(vec![across, -heading]).dot(&changes, graph);
            graph.multiply(across, angle)
        }
        _ => turning(graph, heading, entry, length),
    };
    let (is_at_rest, inverse) = (is_at_rest(graph, length), graph.divide(Value::ONE, length));
    let scale = graph.select(is_at_rest, Value::ZERO, inverse);
    graph.multiply(scale, turning)
}

/// Whether a condition holds while the length is zero, if it only compares that or its square with constants.
fn holds_at_rest(graph: &Graph, condition: Value, length: NodeId, depth: usize) -> Option<bool> {
    let Node { operator, operands } = graph.node(condition.node);
    let sign = |x: Value| match x.node {
        id if id == length || id == graph.node(length).operands[0].node || x == Value::ZERO => Some(0),
        _ => graph.is_constant(x).then_some(if x.negated { -1 } else { 1 }),
    };
    let holds = match (operator, &operands[..]) {
        (Operator::And, both) => {
            let depth = depth.checked_sub(1)?;
            let [a, b] = [0, 1].map(|k| holds_at_rest(graph, both[k], length, depth));
            if a == Some(false) || b == Some(false) { false } else { a? && b? }
        }
        (_, &[a, b]) => match (sign(a)?, sign(b)?) {
            (0, 0) => *operator != Operator::Less,
            (a, b) if a != b => a < b && *operator != Operator::Equal,
            _ => return None,
        },
        _ => return None,
    };
    Some(holds != condition.negated)
}

#[derive(Clone, Copy, PartialEq)]
enum AtRest {
    /// It does not depend on the length.
    Apart,
    Finite,
    Zero,
    Undefined,
}

impl Pass<'_> {
    /// The entries of a length, unless every output that needs it is undefined where it is zero.
    fn resting(&self, flow: &Flow, length: NodeId) -> Option<Vec<Value>> {
        let graph = &*self.graph;
        let entries = entries(graph, length, &|id| flow.is_seeded(id))?;
        let mut states = vec![AtRest::Apart; graph.len()];
        states[length] = AtRest::Zero;
        for &id in flow.order.iter().skip_while(|&&id| id != length).skip(1) {
            let Node { operator, operands } = graph.node(id);
            let (at, any) =
                (|k: usize| states[operands[k].node], |state| operands.iter().any(|x| states[x.node] == state));
            states[id] = match operator {
                _ if sources(graph, &self.rules, id).all(|source| states[source] == AtRest::Apart) => AtRest::Apart,
                Operator::Select if let Some(holds) = holds_at_rest(graph, operands[0], length, MAX_DEPTH) => {
                    at(2 - usize::from(holds))
                }
                Operator::Select if at(1) != AtRest::Undefined || at(2) != AtRest::Undefined => AtRest::Finite,
                Operator::Varying if at(0) != AtRest::Undefined => AtRest::Finite,
                _ if any(AtRest::Undefined) => AtRest::Undefined,
                Operator::Divide | Operator::Direction if at(1) == AtRest::Zero => AtRest::Undefined,
                Operator::Multiply if any(AtRest::Zero) => AtRest::Zero,
                _ => AtRest::Finite,
            };
        }
        self.outputs
            .iter()
            .any(|output| matches!(states[output.node], AtRest::Finite | AtRest::Zero))
            .then_some(entries)
    }

    pub fn state_lengths(&mut self, flow: &Flow) {
        let lengths: Vec<_> = flow.order.iter().filter_map(|&id| Some((id, self.resting(flow, id)?))).collect();
        for (id, entries) in lengths {
            let (entries, graph) = (Grid::column(entries), &mut *self.graph);
            let headings = entries.map(|entry| graph.heading(entry, Value::of(id)));
            self.rules.insert(id, headings.dot(&entries.variation(graph), graph));
        }
    }

    /// A term `m * length * heading` of an output is `m * entry`. Its `m` is the output's mixed derivative in the two.
    pub fn add_limits_at_rest(&mut self) -> Result<(), Obstacle> {
        let (flow, outputs) = (self.flow(), self.outputs.clone());
        let mut headings: Vec<(Value, Value)> = Vec::new();
        for &id in &flow.order {
            let Node { operator, operands } = self.graph.node(id);
            headings.extend((*operator == Operator::Heading).then(|| (operands[1], Value::of(id))));
        }
        headings.sort_unstable();
        let may_vanish = |entries: Vec<Value>| !entries.iter().any(|&entry| self.graph.is_constant(entry));
        let groups = headings
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|own| self.resting(&flow, own[0].0.node).is_some_and(may_vanish));
        for own in groups.collect::<Vec<_>>() {
            let (length, headings): (Value, Vec<Value>) = (own[0].0, own.iter().map(|pair| pair.1).collect());
            let slopes = self.partials(&outputs, &[length], &[headings.clone(), self.seeds()].concat())?;
            let mixed = self.partials(&slopes.values, &headings, &self.seeds())?;
            let turns = headings.iter().map(|&heading| {
                let entry = self.graph.node(heading.node).operands[0];
                turning(self.graph, heading, entry, length)
            });
            let turns = Grid::column(turns.collect());
            let is_at_rest = is_at_rest(self.graph, length);
            for (row, term) in mixed.product(&turns, self.graph).values.into_iter().enumerate() {
                let term = self.graph.select(is_at_rest, term, Value::ZERO);
                self.add_to_output(row, term);
            }
        }
        Ok(())
    }
}

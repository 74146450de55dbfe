//! The pass that copies part of one graph into another, where it folds again. That is how a call expands.

use super::graph::History;
use super::{Constant, Graph, Grid, Node, Operator, Overflow, Routine, Value, Words, words};

/// The nodes that some values need, apart from any graph.
pub struct Recording {
    nodes: Vec<(Node, History)>,
    constants: Vec<Constant>,
}

words! { struct Recording { nodes, constants } }
words! { struct History { overflow, is_flipped } }
words! { enum Overflow { Checked, Symmetric, Wrapping } }

impl Graph {
    /// Returns `roots` as the recording numbers them. Without `keeps_rules`, rules for derivatives are left out.
    pub fn record(&self, roots: &[Value], keeps_rules: bool) -> (Recording, Vec<Value>) {
        let uses = if keeps_rules { self.reach(roots, |node| &node.operands) } else { self.uses(roots) };
        let mut recording = Recording { nodes: Vec::new(), constants: Vec::new() };
        let mut moved = vec![Value::ZERO; self.len()];
        for id in (0..self.len()).filter(|&id| id <= Value::ONE.node || uses[id] > 0) {
            let Node { operator, operands } = self.node(id);
            let operands: Vec<Value> = operands.iter().map(|x| moved[x.node].negated_if(x.negated)).collect();
            let operator = match *operator {
                Operator::Varying if !keeps_rules => {
                    moved[id] = operands[0];
                    continue;
                }
                Operator::Constant(index) => {
                    recording.constants.push(self.constant_at(index).clone());
                    Operator::Constant(recording.constants.len() - 1)
                }
                operator => operator,
            };
            moved[id] = Value::of(recording.nodes.len());
            recording.nodes.push((Node { operator, operands }, self.history(id)));
        }
        (recording, roots.iter().map(|root| moved[root.node].negated_if(root.negated)).collect())
    }

    /// A graph of only what `roots` need at run time, with the same inputs, and `roots` in it.
    pub fn stripped(&self, roots: &[Value]) -> (Self, Vec<Value>) {
        let (recording, roots) = self.record(roots, false);
        let mut graph = Self::new(self.commutative);
        graph.is_field = self.is_field;
        let roots = recording
            .replay(&mut graph, &roots, |graph, number| graph.intern(Operator::Input(number), Vec::new(), false));
        (graph, roots)
    }
}

impl Recording {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Returns `roots` as values of `graph`. `input` gives the value of each input, by its number.
    pub fn replay(&self, graph: &mut Graph, roots: &[Value], input: impl Fn(&mut Graph, usize) -> Value) -> Vec<Value> {
        let mut moved: Vec<Value> = Vec::with_capacity(self.nodes.len());
        let mut results = std::collections::HashMap::new();
        for (id, (Node { operator, operands }, history)) in self.nodes.iter().enumerate() {
            let x: Vec<Value> = operands.iter().map(|x| moved[x.node].negated_if(x.negated)).collect();
            graph.history = *history;
            moved.push(match *operator {
                Operator::Zero | Operator::One => Value::of(id),
                Operator::Constant(index) => graph.constant(self.constants[index].clone()),
                Operator::Input(number) => input(graph, number),
                Operator::Add => graph.add(x[0], x[1]),
                Operator::Subtract => graph.add(x[0], -x[1]),
                Operator::Multiply => graph.multiply(x[0], x[1]),
                Operator::Divide => graph.divide(x[0], x[1]),
                Operator::Reciprocal => graph.reciprocal(x[0]).unwrap_or_else(|| graph.divide(Value::ONE, x[0])),
                Operator::AddProduct => graph.add_product(x[0], x[1], x[2]),
                Operator::SubtractProduct => graph.add_product(x[0], -x[1], x[2]),
                Operator::Call(function) => graph.call(function, &x),
                Operator::Less | Operator::LessEqual | Operator::Equal => graph.compare(*operator, x[0], x[1]),
                Operator::Length => graph.length(x[0], &x[1..]),
                Operator::Direction => graph.direction(x[0], x[1]),
                Operator::And => graph.and(x[0], x[1]),
                Operator::Select => graph.select(x[0], x[1], x[2]),
                Operator::Variation => graph.variation(x[0]),
                Operator::Varying => graph.varying(x[0], x[1]),
                Operator::Routine(routine) => {
                    results.insert(id, replay_routine(graph, routine, x));
                    Value::ZERO
                }
                Operator::Output(k) => results[&operands[0].node][k],
            });
        }
        graph.history = History::default();
        roots.iter().map(|root| moved[root.node].negated_if(root.negated)).collect()
    }
}

fn replay_routine(graph: &mut Graph, routine: Routine, operands: Vec<Value>) -> Vec<Value> {
    let grids = Grid::split(&operands, &routine.operand_shapes());
    match routine {
        Routine::Product(..) => grids[0].large_product(&grids[1], graph).values,
        Routine::ClosedDeterminant(_) if operands[0].is_trivial() => vec![operands[0]],
        // The call has made it singular, which gives infinities as it would at run time.
        Routine::Inverse(n) => grids[0]
            .inverse(graph)
            .map_or_else(|| vec![graph.divide(Value::ONE, Value::ZERO); n * n], |grid| grid.values),
        _ => graph.routine(routine, operands),
    }
}

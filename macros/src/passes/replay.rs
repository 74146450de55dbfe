//! The pass that copies part of one graph into another, where it folds again. That is how a call expands.

use crate::graph::{Discrete, Graph, History, Node, NodeId, Operator, Recording, Routine, Table, Value};
use crate::linear::Grid;

impl Graph {
    /// Returns `roots` as the recording numbers them. Variables are left out, and without `keeps_rules` so are rules.
    pub fn record(&self, roots: &[Value], keeps_rules: bool) -> (Recording, Vec<Value>) {
        let uses = if keeps_rules { self.reach(roots, |node| &node.operands) } else { self.uses(roots) };
        self.record_used(&uses, roots, keeps_rules, &Table::default())
    }

    /// The same for the nodes that have `uses`. Those among `inputs` become inputs of that number.
    pub fn record_used(
        &self,
        uses: &[usize],
        roots: &[Value],
        keeps_rules: bool,
        inputs: &Table<NodeId, usize>,
    ) -> (Recording, Vec<Value>) {
        let mut recording = Recording::default();
        let mut moved = vec![Value::ZERO; self.len()];
        for id in (0..self.len()).filter(|&id| id <= Value::ONE.node || uses[id] > 0) {
            let Node { operator, operands } = self.node(id);
            let mut operands: Vec<Value> = operands.iter().map(|x| moved[x.node].negated_if(x.negated)).collect();
            let operator = match *operator {
                _ if let Some(&number) = inputs.get(&id) => {
                    operands.clear();
                    Operator::Input(number)
                }
                Operator::Loop(index) => {
                    recording.loops.push(self.loops[index].clone());
                    Operator::Loop(recording.loops.len() - 1)
                }
                Operator::Variable(_) | Operator::Varying if !keeps_rules || *operator != Operator::Varying => {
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

    /// The `roots` after `change`, which is given each node and its new operands. A node that it leaves follows those.
    pub fn rewritten(
        &mut self,
        roots: &[Value],
        change: impl Fn(NodeId, &Node, &[Value]) -> Option<Value>,
    ) -> Vec<Value> {
        let (uses, mut results) = (self.reach(roots, |node| &node.operands), Table::<NodeId, Vec<Value>>::default());
        let mut moved: Vec<Value> = (0..self.len()).map(Value::of).collect();
        for id in (0..uses.len()).filter(|&id| uses[id] > 0) {
            let node = self.node(id);
            let x: Vec<Value> = node.operands.iter().map(|x| moved[x.node].negated_if(x.negated)).collect();
            moved[id] = match node.operator {
                _ if let Some(value) = change(id, node, &x) => value,
                Operator::Output(k) if let Some(all) = results.get(&node.operands[0].node) => all[k],
                operator if x == node.operands || matches!(operator, Operator::Input(_)) => continue,
                Operator::Routine(routine) => {
                    results.insert(id, replay_routine(self, routine, x));
                    continue;
                }
                operator => self.rebuild(operator, x),
            };
        }
        roots.iter().map(|root| moved[root.node].negated_if(root.negated)).collect()
    }

    /// A scalar operation on other operands, folded again.
    fn rebuild(&mut self, operator: Operator, x: Vec<Value>) -> Value {
        match operator {
            Operator::Add => self.add(x[0], x[1]),
            Operator::Subtract => self.add(x[0], -x[1]),
            Operator::Multiply => self.multiply(x[0], x[1]),
            Operator::Divide => self.divide(x[0], x[1]),
            Operator::Reciprocal => self.reciprocal(x[0]).unwrap_or_else(|| self.divide(Value::ONE, x[0])),
            Operator::AddProduct => self.add_product(x[0], x[1], x[2]),
            Operator::SubtractProduct => self.add_product(x[0], -x[1], x[2]),
            Operator::Call(function) => self.call(function, &x),
            Operator::Less | Operator::LessEqual | Operator::Equal => self.compare(operator, x[0], x[1]),
            Operator::Length => self.length(x[0], &x[1..]),
            Operator::Direction => self.direction(x[0], x[1]),
            Operator::And => self.and(x[0], x[1]),
            Operator::Select => self.select(x[0], x[1], x[2]),
            Operator::Variation => self.variation(x[0]),
            Operator::Varying => self.varying(x[0], x[1]),
            Operator::Heading => self.heading(x[0], x[1]),
            Operator::Discrete(operation) => self.discrete(operation, &x),
            _ => self.intern(operator, x, false),
        }
    }
}

impl Recording {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Returns `roots` as values of `graph`. `input` gives the value of each input, by its number.
    pub fn replay(&self, graph: &mut Graph, roots: &[Value], input: impl Fn(&mut Graph, usize) -> Value) -> Vec<Value> {
        self.replay_if(Value::TRUE, graph, roots, input)
    }

    /// The same where Rust would run it only under a condition. Elsewhere it neither loops nor fails.
    pub fn replay_if(
        &self,
        guard: Value,
        graph: &mut Graph,
        roots: &[Value],
        input: impl Fn(&mut Graph, usize) -> Value,
    ) -> Vec<Value> {
        let mut moved: Vec<Value> = Vec::with_capacity(self.nodes.len());
        let mut results = Table::<NodeId, Vec<Value>>::default();
        for (id, (Node { operator, operands }, history)) in self.nodes.iter().enumerate() {
            let mut x: Vec<Value> = operands.iter().map(|x| moved[x.node].negated_if(x.negated)).collect();
            graph.history = *history;
            moved.push(match *operator {
                Operator::Zero | Operator::One => Value::of(id),
                Operator::Constant(index) => graph.constant(self.constants[index].clone()),
                Operator::Input(number) => input(graph, number),
                Operator::Routine(routine) => {
                    results.insert(id, replay_routine(graph, routine, x));
                    Value::ZERO
                }
                Operator::Output(k) if let Some(all) = results.get(&operands[0].node) => all[k],
                Operator::Loop(index) => {
                    x[0] = graph.and(x[0], guard);
                    graph.repeat(&self.loops[index], x)
                }
                Operator::Discrete(unless @ Discrete::Unless(_)) => {
                    x[1] = graph.and(x[1], guard);
                    graph.discrete(unless, &x)
                }
                operator => graph.rebuild(operator, x),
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

//! Collects the local derivatives between the variables and the outputs.

use super::accumulate::{Linear, Weight};
use super::flow::Flow;
use super::loops;
use super::pass::{Obstacle, Rules, Variable};
use crate::graph::{Function, Graph, Node, NodeId, Operator, Sort, Table, Value};

pub struct Lineariser<'a> {
    pub graph: &'a mut Graph,
    pub rules: &'a Rules,
    pub flow: Flow,
    /// The variations of each routine's results.
    pub routines: Table<NodeId, Vec<Value>>,
    /// Whether any of these varies, without which there is no need to look for one.
    pub has_exponentials: bool,
    pub has_roots: bool,
}

pub fn linearise(
    graph: &mut Graph,
    rules: &Rules,
    outputs: &[Value],
    variables: &[Variable],
) -> Result<Linear, Obstacle> {
    let flow = Flow::new(graph, rules, variables, outputs);
    let has = |wanted: [Operator; 2]| flow.order.iter().any(|&id| wanted.contains(&graph.node(id).operator));
    let has_exponentials = has([Function::Exp, Function::ExpM1].map(Operator::Call));
    let has_roots = has([Operator::Length, Operator::Call(Function::Sqrt)]);
    // For the nodes of a rule, the node whose rule it is.
    let mut origins: Vec<NodeId> = (0..graph.len()).collect();
    let mut state = Lineariser { graph, rules, flow, routines: Table::default(), has_exponentials, has_roots };
    let mut edges: Table<NodeId, Vec<(NodeId, Weight)>> = Table::default();
    let mut pending: Vec<NodeId> = outputs.iter().map(|output| output.node).collect();
    while let Some(id) = pending.pop() {
        if !state.flow.varies(id) || edges.contains_key(&id) {
            continue;
        }
        let mut own = if state.flow.is_seeded(id) { Vec::new() } else { state.edges(id)? };
        origins.resize(state.graph.len(), id);
        own.retain(|&(operand, _)| state.flow.visit(state.graph, rules, operand));
        for &(operand, _) in &own {
            origins[operand] = origins[operand].min(origins[id]);
            pending.push(operand);
        }
        edges.insert(id, own);
    }
    let mut nodes: Vec<(NodeId, Vec<(NodeId, Weight)>)> = edges.into_iter().collect();
    // A rule's nodes come just before the node that they explain.
    nodes.sort_unstable_by_key(|&(id, _)| (origins[id], origins[id] == id, id));
    Ok(Linear::new(state.graph, &nodes, outputs, variables))
}

impl Lineariser<'_> {
    /// The node, if a rule may look past it to its operands.
    pub fn inside(&self, value: Value) -> Option<&Node> {
        (!self.flow.is_seeded(value.node) && !self.rules.contains_key(&value.node)).then(|| self.graph.node(value.node))
    }

    fn of_loop(&mut self, index: usize, call: NodeId) -> Result<&[Value], Obstacle> {
        if !self.routines.contains_key(&call) {
            let (operands, sorts) = (&self.graph.node(call).operands, &self.graph.loops[index].sorts);
            let varying = (0..operands.len()).filter(|&k| sorts[k] == Sort::Real && self.flow.varies(operands[k].node));
            let varying: Vec<usize> = varying.collect();
            self.routines.insert(call, loops::variations(self.graph, (index, call), &varying)?);
        }
        Ok(&self.routines[&call])
    }

    /// The operands, and the derivative with respect to each.
    fn edges(&mut self, id: NodeId) -> Result<Vec<(NodeId, Weight)>, Obstacle> {
        let (Node { operator, operands: x }, one) = (self.graph.node(id).clone(), Value::ONE);
        let is_linear = self.graph.is_variation(Value::of(id));
        let factors = match operator {
            _ if let Some(&rule) = self.rules.get(&id) => vec![(rule, one)],
            _ if !is_linear && let Some(rule) = self.without_squared_root(operator, &x) => vec![(rule, one)],
            Operator::Input(number) => return Err(Obstacle::Opaque(number)),
            Operator::Output(k) if let Operator::Loop(index) = self.graph.node(x[0].node).operator => {
                vec![(self.of_loop(index, x[0].node)?.get(k).copied().unwrap_or(Value::ZERO), one)]
            }
            Operator::Select => {
                let side = |k: usize| (x[k].node, Weight::only_where(x[0].negated_if(k == 2), x[k].negated));
                return Ok(vec![side(1), side(2)]);
            }
            Operator::Add => vec![(x[0], one), (x[1], one)],
            Operator::Subtract => vec![(x[0], one), (x[1], -one)],
            Operator::Multiply => vec![(x[0], x[1]), (x[1], x[0])],
            Operator::AddProduct => vec![(x[0], one), (x[1], x[2]), (x[2], x[1])],
            Operator::SubtractProduct => vec![(x[0], one), (x[1], -x[2]), (x[2], -x[1])],
            Operator::Divide if is_linear => vec![(x[0], self.graph.divide(one, x[1]))],
            Operator::Variation | Operator::Variable(_) => vec![(x[0], one)],
            Operator::Varying => vec![(x[1], one)],
            _ => vec![(self.rule(Value::of(id), operator, &x), one)],
        };
        let graph = &*self.graph;
        let counts = |&(_, factor): &(Value, Value)| !graph.is_variation(factor);
        let edge =
            |(operand, factor): (Value, Value)| (operand.node, Weight::new(graph, factor.negated_if(operand.negated)));
        Ok(factors.into_iter().filter(counts).map(edge).collect())
    }
}

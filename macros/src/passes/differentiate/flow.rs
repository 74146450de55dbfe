//! Which nodes a derivative passes through.

use super::pass::{Rules, Variable};
use crate::graph::{Function, Graph, Node, NodeId, Operator, Sort, Value};

pub struct Flow {
    is_seeded: Vec<bool>,
    /// For the nodes that have been looked at, whether they change with a variable.
    varies: Vec<Option<bool>>,
    /// Those that do, apart from the variables. Each comes after all that it changes with.
    pub order: Vec<NodeId>,
}

impl Flow {
    pub fn new(graph: &Graph, rules: &Rules, variables: &[Variable], outputs: &[Value]) -> Self {
        let mut flow = Self { is_seeded: vec![false; graph.len()], varies: vec![None; graph.len()], order: Vec::new() };
        for (node, rate) in variables.iter().flatten() {
            flow.is_seeded[node.node] = true;
            flow.varies[node.node] = Some(*rate != Value::ZERO || flow.varies[node.node] == Some(true));
        }
        outputs.iter().for_each(|output| _ = flow.visit(graph, rules, output.node));
        flow
    }

    pub fn is_seeded(&self, id: NodeId) -> bool {
        self.is_seeded.get(id) == Some(&true)
    }

    /// For a node that has been visited.
    pub fn varies(&self, id: NodeId) -> bool {
        self.varies.get(id) == Some(&Some(true))
    }

    /// Returns whether it varies.
    pub fn visit(&mut self, graph: &Graph, rules: &Rules, root: NodeId) -> bool {
        self.varies.resize(graph.len(), None);
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            let waiting = pending.len();
            if self.varies[id].is_none() {
                let mut varies = false;
                for source in sources(graph, rules, id) {
                    self.varies[source].map_or_else(|| pending.push(source), |known| varies |= known);
                }
                if pending.len() > waiting {
                    continue;
                }
                self.varies[id] = Some(varies);
                self.order.extend(varies.then_some(id));
            }
            pending.pop();
        }
        self.varies(root)
    }
}

/// The nodes whose changes reach this one.
pub fn sources<'a>(graph: &'a Graph, rules: &'a Rules, id: NodeId) -> impl Iterator<Item = NodeId> + 'a {
    let (Node { operator, operands }, rule) = (graph.node(id), rules.get(&id));
    let all = match operator {
        _ if let Some(rule) = rule => std::slice::from_ref(rule),
        Operator::Less | Operator::LessEqual | Operator::Equal | Operator::Discrete(_) => &[],
        Operator::Call(Function::Floor | Function::Signum | Function::Detach) => &[],
        Operator::Varying => &operands[1..],
        _ => operands,
    };
    let is_linear = rule.is_none() && graph.is_variation(Value::of(id)) && *operator != Operator::Variation;
    let is_real =
        move |k: usize| !matches!(operator, Operator::Loop(index) if graph.loops[*index].sorts[k] != Sort::Real);
    all.iter()
        .enumerate()
        .filter(move |&(k, &x)| is_real(k) && (!is_linear || graph.is_variation(x)))
        .map(|(_, x)| x.node)
}

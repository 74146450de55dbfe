//! The pass that differentiates: it states each node's local derivatives, and has them accumulated in several orders.

use super::accumulate::{Linear, Strategy, Weight};
use super::graph::Table;
use super::merge::Merger;
use super::{Function, Graph, Grid, Node, NodeId, Operator, Value};

/// Steps that may go on trying further orders, which is about half a second.
const SEARCH_STEPS: usize = 60_000;
/// In a graph of more nodes, trying orders and taking out common factors would take seconds.
const MAX_TUNED: usize = 20_000;

/// One direction to differentiate in: the inputs that it changes, and how fast.
pub type Variable = Vec<(Value, Value)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    /// The result is symmetric, so either triangle will do.
    Triangle,
}

pub enum Obstacle {
    /// This input depends on a variable, by code that the graph does not have.
    Opaque(usize),
    TooLarge,
}

struct Lineariser<'a> {
    graph: &'a mut Graph,
    is_seeded: Vec<bool>,
    /// Whether each node, as far as they have been looked at, changes with a variable.
    varies: Vec<bool>,
    /// For the nodes made by a rule, the node whose rule it was.
    origins: Vec<NodeId>,
    routines: Table<NodeId, Vec<Value>>,
}

impl Graph {
    /// A row for each output and a column for each variable. `budget` bounds the steps, and is left with the rest.
    pub fn jacobian(
        &mut self,
        outputs: &[Value],
        variables: &[Variable],
        wanted: Wanted,
        budget: &mut usize,
    ) -> Result<Grid, Obstacle> {
        let linear = Lineariser::new(self, variables).run(outputs, variables)?;
        *budget = budget.checked_sub(linear.len()).ok_or(Obstacle::TooLarge)?;
        let values: Vec<Value> = outputs.iter().copied().filter(|&output| !self.is_variation(output)).collect();
        let (start, mut merger) =
            (self.len(), Merger::new(self, &linear.weights().chain(values.clone()).collect::<Vec<_>>()));
        let mut attempt = |graph: &mut Self, strategy: Strategy, steps: &mut usize| {
            graph.truncate(start);
            merger.restart();
            let all = linear.accumulate(graph, &mut merger, strategy, steps)?;
            let cost = |graph: &Self, grid: &Grid| graph.cost(&[&values[..], &grid.values[..]].concat()).total();
            let mirrored =
                |pick: fn(usize, usize) -> (usize, usize)| Grid::from_fn(all.rows, all.rows, |i, j| all[pick(i, j)]);
            let chosen = match wanted {
                Wanted::All => all,
                Wanted::Triangle => [mirrored(|i, j| (i.min(j), i.max(j))), mirrored(|i, j| (i.max(j), i.min(j)))]
                    .into_iter()
                    .min_by_key(|grid| cost(graph, grid))?,
            };
            if graph.len() > MAX_TUNED {
                return Some((cost(graph, &chosen), chosen));
            }
            let polished = graph.polish(&chosen, start, &mut merger);
            [chosen, polished].into_iter().map(|grid| (cost(graph, &grid), grid)).min_by_key(|(cost, _)| *cost)
        };
        let (mut best, mut searched, mut allowed) = (None::<(usize, Strategy)>, 0, *budget);
        for (tried, strategy) in Strategy::candidates(outputs.len() <= variables.len()).enumerate() {
            if start > MAX_TUNED {
                best = Some((0, strategy));
                break;
            }
            let mut steps = allowed;
            let outcome = attempt(self, strategy, &mut steps);
            searched += allowed - steps + linear.len();
            if let Some((cost, _)) = outcome.filter(|(cost, _)| best.is_none_or(|(least, _)| *cost < least)) {
                // An order that takes far more steps than the best so far will not beat it.
                (best, allowed) = (Some((cost, strategy)), (*budget).min(3 * (allowed - steps)));
            }
            if tried >= 1 && searched > SEARCH_STEPS || tried + 1 >= linear.len() {
                break;
            }
        }
        best.and_then(|(_, strategy)| attempt(self, strategy, budget)).map(|(_, grid)| grid).ok_or(Obstacle::TooLarge)
    }
}

impl<'a> Lineariser<'a> {
    fn new(graph: &'a mut Graph, variables: &[Variable]) -> Self {
        let mut is_seeded = vec![false; graph.len()];
        variables.iter().flatten().for_each(|(input, _)| is_seeded[input.node] = true);
        Self { origins: (0..graph.len()).collect(), graph, is_seeded, varies: Vec::new(), routines: Table::default() }
    }

    fn run(mut self, outputs: &[Value], variables: &[Variable]) -> Result<Linear, Obstacle> {
        let mut edges: Table<NodeId, Vec<(NodeId, Weight)>> = Table::default();
        let mut pending: Vec<NodeId> = outputs.iter().map(|output| output.node).collect();
        while let Some(id) = pending.pop() {
            if !self.varies(id) || edges.contains_key(&id) {
                continue;
            }
            let mut own = if self.is_seeded.get(id) == Some(&true) { Vec::new() } else { self.edges(id)? };
            self.origins.resize(self.graph.len(), id);
            own.retain(|&(operand, _)| self.varies(operand));
            pending.extend(own.iter().map(|&(operand, _)| operand));
            edges.insert(id, own);
        }
        let mut nodes: Vec<(NodeId, Vec<(NodeId, Weight)>)> = edges.into_iter().collect();
        // A rule's nodes come just before the node that they explain.
        nodes.sort_by_key(|&(id, _)| (self.origins[id], self.origins[id] == id, id));
        Ok(Linear::new(self.graph, &nodes, outputs, variables))
    }

    fn varies(&mut self, id: NodeId) -> bool {
        while self.varies.len() <= id {
            let next = self.varies.len();
            let Node { operator, operands } = self.graph.node(next);
            let is_linear = self.graph.is_variation(Value::of(next)) && *operator != Operator::Variation;
            self.varies.push(match operator {
                _ if self.is_seeded.get(next) == Some(&true) => true,
                Operator::Less | Operator::LessEqual | Operator::Equal | Operator::Call(Function::Floor) => false,
                Operator::Varying => self.varies[operands[1].node],
                _ => operands.iter().any(|&x| self.varies[x.node] && (!is_linear || self.graph.is_variation(x))),
            });
        }
        self.varies[id]
    }

    /// The operands, and the derivative with respect to each.
    fn edges(&mut self, id: NodeId) -> Result<Vec<(NodeId, Weight)>, Obstacle> {
        let (Node { operator, operands: x }, one) = (self.graph.node(id).clone(), Value::ONE);
        let is_linear = self.graph.is_variation(Value::of(id));
        let factors = match operator {
            Operator::Input(number) => return Err(Obstacle::Opaque(number)),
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
            Operator::Variation => vec![(x[0], one)],
            Operator::Varying => vec![(x[1], one)],
            _ => vec![(self.rule(Value::of(id), operator, &x), one)],
        };
        let graph = &*self.graph;
        let counts = |&(_, factor): &(Value, Value)| !graph.is_variation(factor);
        let edge =
            |(operand, factor): (Value, Value)| (operand.node, Weight::new(graph, factor.negated_if(operand.negated)));
        Ok(factors.into_iter().filter(counts).map(edge).collect())
    }

    /// The variation of `y`, in terms of those of its operands.
    fn rule(&mut self, y: Value, operator: Operator, operands: &[Value]) -> Value {
        let (graph, one, x) = (&mut *self.graph, Value::ONE, operands[0]);
        if let (Operator::Output(k), Operator::Routine(routine)) = (operator, graph.node(x.node).operator) {
            return self.routines.entry(x.node).or_insert_with(|| graph.routine_variations(routine, x.node))[k];
        }
        let other = operands[operands.len() - 1];
        let (dx, d_other) = (graph.variation(x), graph.variation(other));
        let (change, divisor) = match operator {
            Operator::Divide if x == one => {
                let square = graph.multiply(y, y);
                (graph.multiply(-square, d_other), one)
            }
            Operator::Divide | Operator::Direction => (graph.add_product(dx, -y, d_other), other),
            Operator::Length | Operator::Call(Function::Sqrt) => {
                let half = graph.number(0.5);
                (graph.multiply(half, dx), y)
            }
            Operator::Call(Function::Ln) => (dx, x),
            Operator::Call(function @ (Function::Asin | Function::Acos)) => {
                // `1 - x * x` would cancel near the ends.
                let (below, above) = (graph.add(one, -x), graph.add(one, x));
                let square = graph.multiply(below, above);
                (dx.negated_if(function == Function::Acos), graph.call(Function::Sqrt, &[square]))
            }
            Operator::Call(Function::Atan2) => {
                // The squared length would leave the range long before the derivative does.
                let across = Grid::column(vec![other, -x]);
                (across.normalize(graph).dot(&Grid::column(vec![dx, d_other]), graph), across.magnitude(graph))
            }
            Operator::Call(Function::Abs) => {
                let is_negative = graph.compare(Operator::Less, x, Value::ZERO);
                (graph.select(is_negative, -dx, dx), one)
            }
            Operator::Call(Function::Minimum | Function::Maximum) => {
                let is_first = graph.compare(Operator::Equal, y, x);
                (graph.select(is_first, dx, d_other), one)
            }
            _ => {
                let slope = match operator {
                    Operator::Call(Function::Sin) => graph.call(Function::Cos, &[x]),
                    Operator::Call(Function::Cos) => -graph.call(Function::Sin, &[x]),
                    Operator::Call(Function::Tan) => graph.add_product(one, y, y),
                    Operator::Call(Function::Tanh) => tanh_slope(graph, x, y),
                    Operator::Call(Function::Exp) => y,
                    // Only `Reciprocal` is left.
                    _ => -graph.multiply(y, y),
                };
                (graph.multiply(slope, dx), one)
            }
        };
        graph.divide(change, divisor)
    }
}

/// `1 - y²` has no digits left in the tails, so this is `4e / (1 + e)²` with `e = exp(-2|x|)`.
fn tanh_slope(graph: &mut Graph, x: Value, y: Value) -> Value {
    let (size, two, dx) = (graph.call(Function::Abs, &[x]), graph.number(2.0), graph.variation(x));
    let exponent = graph.multiply(-two, size);
    let decay = graph.call(Function::Exp, &[exponent]);
    let sum = graph.add(Value::ONE, decay);
    let ratio = graph.divide(two, sum);
    let slope = [ratio, ratio].into_iter().fold(decay, |product, factor| graph.multiply(product, factor));
    let change = [-two, y, dx].into_iter().fold(slope, |product, factor| graph.multiply(product, factor));
    graph.varying(slope, change)
}

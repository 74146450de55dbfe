//! Divided differences: a number that vanishes with a gap between values, over that gap.
//!
//! The quotient loses digits as the gap closes, and the number's slope along the gap is right only once it has. Which is
//! better depends on the function, so the slope is taken wherever the quotient cannot tell them apart for its own rounding.

use super::frame::{Frame, Turn};
use crate::graph::{Constant, Function, Graph, Node, NodeId, Operator, Table, Value};

/// In epsilons of the size of its terms: the most rounding error that a number has, and the least that counts as a jump.
const NOISE: f64 = 4.0;
const JUMP: f64 = 1024.0;

/// Where along the gap a slope is taken.
#[derive(Clone, Copy)]
pub enum Station {
    /// At the values themselves, which costs nothing more. For an odd function, that is the trapezoid rule.
    End,
    /// Gauss's rule for an odd function. Even its derivative is accurate.
    Gauss,
    Middle,
}

/// Functions of a decomposition's values, and of other nodes that are `held` while those change.
pub struct Functions<'a> {
    pub frame: &'a Frame,
    pub held: &'a [Value],
}

/// The nodes behind `roots` that depend on the `values`, though not by way of one for which `is_held` holds.
pub fn cone(graph: &Graph, roots: &[Value], values: &[Value], is_held: impl Fn(NodeId) -> bool) -> Vec<bool> {
    let (uses, mut is_inside) = (graph.reach(roots, |node| &node.operands), vec![false; graph.len()]);
    values.iter().for_each(|value| is_inside[value.node] = true);
    for id in (values[0].node..graph.len()).filter(|&id| uses[id] > 0 && !is_held(id)) {
        is_inside[id] |= graph.node(id).operands.iter().any(|x| is_inside[x.node]);
    }
    is_inside
}

impl Functions<'_> {
    fn is_held(&self, id: NodeId) -> bool {
        self.held.iter().any(|held| held.node == id)
    }

    /// Each of the `numbers` over the gap. `slopes` are theirs along it, at the values themselves.
    pub fn over_gap(
        &self,
        graph: &mut Graph,
        turn: &Turn,
        numbers: &[Value],
        slopes: &[Value],
        station: Station,
    ) -> Vec<Value> {
        let (frame, gap) = (self.frame, self.frame.gap(turn, graph));
        let limits = self.at_station(graph, turn, slopes, station);
        let is_inside = cone(graph, numbers, &frame.values, |id| self.is_held(id));
        let (sizes, epsilon) = (sizes(graph, numbers, &is_inside), graph.constant(Constant::WideEpsilon));
        let is_repeat = frame.is_repeat(gap, [0, turn.between.len() - 1].map(|k| turn.between[k].0), graph);
        let quotient = |k: usize| {
            let (number, limit) = (numbers[k], limits[k]);
            if graph.residue(number) == graph.residue(gap) * graph.residue(slopes[k]) {
                return slopes[k];
            } else if graph.is_constant(number) {
                let gap = frame.open_gap(turn, graph);
                return graph.divide(number, gap);
            }
            // Nothing is known of the rounding in what does not depend on the values.
            let noise = if is_inside[number.node] { NOISE } else { JUMP / 16.0 };
            let misfit = graph.add_product(number, -gap, limit);
            let [agrees, is_continuous] = [(misfit, noise), (number, JUMP)].map(|(value, count)| {
                let (count, size) = (graph.number(count), graph.call(Function::Abs, &[value]));
                let tolerance = graph.product_of(&[count, epsilon, sizes[k]]);
                graph.compare(Operator::LessEqual, size, tolerance)
            });
            let (is_at_limit, gap) = (graph.and(is_repeat, is_continuous), graph.spoilt_if(is_repeat, gap));
            let (is_apart, direct) = (graph.and(-agrees, -is_at_limit), graph.divide(number, gap));
            graph.select(is_apart, direct, limit)
        };
        (0..numbers.len()).map(quotient).collect()
    }

    fn at_station(&self, graph: &mut Graph, turn: &Turn, slopes: &[Value], station: Station) -> Vec<Value> {
        let left = match station {
            Station::End => return slopes.to_vec(),
            Station::Gauss => 3_f64.sqrt().recip(),
            Station::Middle => 0.5,
        };
        let (gap, part) = (self.frame.gap(turn, graph), graph.number((1.0 - left) / turn.between.len() as f64));
        let mut moved: Table<NodeId, Value> = self.held.iter().map(|held| (held.node, held.unsigned())).collect();
        for &(k, negated) in &turn.between {
            let value = self.frame.values[k];
            moved.insert(value.node, graph.add_product(value, part.negated_if(!negated), gap));
        }
        graph.rewritten(slopes, |id, _, _| moved.get(&id).copied())
    }
}

/// What each number would be if none of its terms cancelled, which is the scale of its rounding error.
fn sizes(graph: &mut Graph, numbers: &[Value], is_inside: &[bool]) -> Vec<Value> {
    let (uses, mut sizes) = (graph.uses(numbers), Table::<NodeId, Value>::default());
    let size = |graph: &mut Graph, sizes: &Table<NodeId, Value>, value: Value| match sizes.get(&value.node) {
        Some(&size) => size,
        None if graph.is_constant(value) => value.unsigned(),
        None => graph.call(Function::Abs, &[value]),
    };
    for id in (0..is_inside.len()).filter(|&id| uses[id] > 0 && (is_inside[id] || numbers.iter().any(|x| x.node == id)))
    {
        let (Node { operator, operands }, own) = (graph.node(id).clone(), size(graph, &sizes, Value::of(id)));
        let Some(&last) = operands.last() else { continue };
        let [a, b, c] = [0, 1, 2].map(|k| size(graph, &sizes, *operands.get(k).unwrap_or(&last)));
        let found = match operator {
            Operator::Add | Operator::Subtract | Operator::Call(Function::Minimum | Function::Maximum) => {
                graph.add(a, b)
            }
            Operator::Multiply => graph.multiply(a, b),
            Operator::AddProduct | Operator::SubtractProduct => graph.add_product(a, b, c),
            Operator::Divide | Operator::Call(Function::Ln) => {
                let divisor = graph.call(Function::Abs, &[last]);
                let (first, second) = if operator == Operator::Divide { (own, b) } else { (divisor, own) };
                let terms = graph.add_product(a, first, second);
                graph.divide(terms, divisor)
            }
            Operator::Select => graph.select(operands[0], b, c),
            Operator::Varying | Operator::Variable(_) | Operator::Call(Function::Abs) => a,
            Operator::Call(Function::Exp | Function::Powf) => graph.add_product(own, own, b),
            Operator::Call(Function::Sqrt | Function::Cbrt) | Operator::Length => graph.add(own, own),
            Operator::Call(_) => graph.add(own, a),
            _ => continue,
        };
        sizes.insert(id, found);
    }
    numbers.iter().map(|&number| size(graph, &sizes, number)).collect()
}

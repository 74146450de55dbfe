//! The derivative of each scalar function. Each rule is written so that it, and its own derivative, keep their digits.

use super::lengths::heading_variation;
use super::linearise::Lineariser;
use super::routines::{power_variation, variations};
use crate::graph::{Function, Graph, Node, Operator, Value};
use crate::linear::Grid;

/// Bounds the search for a root among the factors of a product.
const MAX_FACTORS: usize = 8;

impl Lineariser<'_> {
    /// The variation of `y`, in terms of those of its operands.
    pub fn rule(&mut self, y: Value, operator: Operator, operands: &[Value]) -> Value {
        if let Some((routine, call, k)) = self.graph.source(y.node) {
            return self.routines.entry(call).or_insert_with(|| variations(self.graph, routine, call))[k];
        } else if let Some(variation) = self.over_exponentials(y, operator, operands) {
            return variation;
        }
        let (graph, one, x, other) = (&mut *self.graph, Value::ONE, operands[0], operands[operands.len() - 1]);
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
            Operator::Call(Function::Ln1p) => (dx, graph.add(one, x)),
            Operator::Call(Function::Powf) => (power_variation(graph, x, other, y), one),
            Operator::Heading => (heading_variation(graph, y, x, other), one),
            Operator::Call(function @ (Function::Asin | Function::Acos)) => {
                // `1 - x * x` would cancel near the ends, and the slope of this product near zero.
                let (below, above, two) = (graph.add(one, -x), graph.add(one, x), graph.number(2.0));
                let (square, change) = (graph.multiply(below, above), graph.product_of(&[-two, x, dx]));
                let square = graph.varying(square, change);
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
                    Operator::Call(Function::ExpM1) => graph.call(Function::Exp, &[x]),
                    Operator::Call(Function::Cbrt) => {
                        let (inverse, third) = (graph.divide(one, y), graph.number(1.0 / 3.0));
                        graph.product_of(&[third, inverse, inverse])
                    }
                    // Only `Reciprocal` is left.
                    _ => -graph.multiply(y, y),
                };
                (graph.multiply(slope, dx), one)
            }
        };
        graph.divide(change, divisor)
    }

    /// The variation of a product that has one root twice, with what is under the root in their place.
    pub fn without_squared_root(&mut self, operator: Operator, operands: &[Value]) -> Option<Value> {
        let (sum, mut pending) = match (operator, operands) {
            _ if !self.has_roots => return None,
            (Operator::Multiply, &[a, b]) => (Value::ZERO, vec![a, b]),
            (Operator::AddProduct, &[sum, a, b]) => (sum, vec![a, b]),
            (Operator::SubtractProduct, &[sum, a, b]) => (sum, vec![-a, b]),
            _ => return None,
        };
        let mut factors: Vec<Value> = Vec::new();
        while let Some(factor) = pending.pop() {
            match self.inside(factor) {
                Some(Node { operator: Operator::Multiply, operands })
                    if factors.len() + pending.len() < MAX_FACTORS =>
                {
                    pending.extend([operands[0].negated_if(factor.negated), operands[1]]);
                }
                _ => factors.push(factor),
            }
        }
        factors.sort_unstable();
        let is_root = |root: Value| {
            let is_root =
                matches!(self.graph.node(root.node).operator, Operator::Length | Operator::Call(Function::Sqrt));
            is_root && self.flow.varies(root.node) && !self.flow.is_seeded(root.node)
        };
        let k = factors.windows(2).position(|pair| pair[0].node == pair[1].node && is_root(pair[0]))?;
        let root = factors.remove(k);
        factors[k] = self.graph.node(root.node).operands[0].negated_if(root != factors[k]);
        let (product, before) = (self.graph.product_of(&factors), self.graph.variation(sum));
        let change = self.graph.variation(product);
        Some(self.graph.add(before, change))
    }
}

/// `1 - y²` has no digits left in the tails, so this is `4e / (1 + e)²` with `e = exp(-2|x|)`.
fn tanh_slope(graph: &mut Graph, x: Value, y: Value) -> Value {
    let (size, two, dx) = (graph.call(Function::Abs, &[x]), graph.number(2.0), graph.variation(x));
    let exponent = graph.multiply(-two, size);
    let decay = graph.call(Function::Exp, &[exponent]);
    let sum = graph.add(Value::ONE, decay);
    let ratio = graph.divide(two, sum);
    let slope = graph.product_of(&[decay, ratio, ratio]);
    let change = graph.product_of(&[slope, -two, y, dx]);
    graph.varying(slope, change)
}

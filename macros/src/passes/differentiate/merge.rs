//! Replaces a new node by an earlier one that is provably equal and no less accurate.
//!
//! The rounding error of a sum of products is bounded by the same sum with every sign positive. So two nodes merge
//! if they are equal both as they are and in that form, or if the earlier one involves no arithmetic.

use crate::graph::residue::Number;
use crate::graph::{Graph, Node, Operator, Residue, Table, Value};

/// A residue up to its sign, and the residue of the bound, which a leaf does not have.
type Key = (Residue, Option<Residue>);

pub struct Merger {
    bounds: Vec<Residue>,
    /// The nodes that are computed anyway, and how long the graph was then.
    given: Table<Key, Value>,
    start: usize,
    found: Table<Key, Value>,
}

impl Merger {
    /// What `needed` depends on is there for the taking.
    pub fn new(graph: &Graph, needed: &[Value]) -> Self {
        let mut merger =
            Self { bounds: Vec::new(), given: Table::default(), start: graph.len(), found: Table::default() };
        for (id, uses) in graph.uses(needed).into_iter().enumerate() {
            if uses > 0 || Value::of(id).is_trivial() {
                let (residue, value) = canonical(graph, Value::of(id));
                let is_leaf = matches!(
                    graph.node(id).operator,
                    Operator::Zero | Operator::One | Operator::Constant(_) | Operator::Input(_)
                );
                let bound = (!is_leaf).then(|| merger.bound(graph, value));
                merger.given.entry((residue, bound)).or_insert(value);
            }
        }
        merger
    }

    /// Forgets what has been merged since it was made.
    pub fn restart(&mut self) {
        self.bounds.truncate(self.start);
        self.found.clear();
    }

    pub fn merge(&mut self, graph: &Graph, value: Value) -> Value {
        if value.node < self.start {
            return value;
        }
        let (residue, positive) = canonical(graph, value);
        let key = (residue, Some(self.bound(graph, value)));
        let given = self.given.get(&(residue, None)).or_else(|| self.given.get(&key)).copied();
        given.unwrap_or_else(|| *self.found.entry(key).or_insert(positive)).negated_if(positive != value)
    }

    fn bound(&mut self, graph: &Graph, value: Value) -> Residue {
        for id in self.bounds.len()..=value.node {
            let Node { operator, operands } = graph.node(id);
            let at = |k: usize| self.bounds[operands[k].node];
            self.bounds.push(match operator {
                Operator::Add | Operator::Subtract => at(0) + at(1),
                Operator::Multiply => at(0) * at(1),
                Operator::AddProduct | Operator::SubtractProduct => at(0) + at(1) * at(2),
                // Neither cancels, so that `x * z / z` is not `x`, and a NaN stays on its side of a select.
                Operator::Divide | Operator::Direction | Operator::Heading => at(0) * Residue::unknown(at(1).digest()),
                Operator::Select => Residue::unknown(id as u64).odd(2),
                Operator::Varying => at(0),
                _ => graph.residue(Value::of(id)),
            });
        }
        self.bounds[value.node]
    }
}

/// Of a value and its negation, the one that stands for both, and its residue.
fn canonical(graph: &Graph, value: Value) -> (Residue, Value) {
    let residue = graph.residue(value);
    if residue.digest() <= (-residue).digest() { (residue, value) } else { (-residue, -value) }
}

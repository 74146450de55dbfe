//! The pass that tidies a derivative, whose order of operations is ours to choose: it takes common factors out
//! of sums, divides where a reciprocal is used once, and fuses multiply-adds.

use super::merge::Merger;
use crate::graph::{Graph, Node, NodeId, Operator, Value};
use crate::linear::Grid;

/// Bounds the recursion, and the search for a common factor.
const MAX_PARTS: usize = 24;

#[derive(Clone)]
struct Product {
    negated: bool,
    factors: Vec<Value>,
}

struct Polisher<'a> {
    graph: &'a mut Graph,
    merger: &'a mut Merger,
    start: NodeId,
    uses: Vec<usize>,
    moved: Vec<Value>,
}

impl Graph {
    /// Changes only the nodes from `start` on.
    pub fn polish(&mut self, grid: &Grid, start: NodeId, merger: &mut Merger) -> Grid {
        let (uses, end) = (self.uses(&grid.values), self.len());
        merger.restart();
        let mut polisher = Polisher { graph: self, merger, start, uses, moved: (0..end).map(Value::of).collect() };
        // From the results down, each node either dissolves into its only user or stays, with its terms.
        let (mut stays, mut sums) = (vec![false; end], Vec::new());
        grid.values.iter().for_each(|value| stays[value.node] = true);
        for id in (start..end).rev() {
            if stays[id] {
                let terms = polisher.terms(id);
                let parts = terms.as_ref().map(|terms| terms.iter().flat_map(|term| term.factors.clone()).collect());
                parts
                    .unwrap_or(polisher.graph.node(id).operands.clone())
                    .iter()
                    .for_each(|part| stays[part.node] = true);
                sums.push((id, terms));
            }
        }
        for (id, terms) in sums.into_iter().rev() {
            polisher.moved[id] = polisher.rebuild(id, terms);
        }
        grid.map(|value| polisher.moved(value))
    }
}

impl Polisher<'_> {
    fn moved(&self, value: Value) -> Value {
        self.moved[value.node].negated_if(value.negated)
    }

    fn is_private(&self, value: Value) -> bool {
        value.node >= self.start && self.uses[value.node] == 1
    }

    /// The node as a sum of products, or `None` if it is no arithmetic.
    fn terms(&self, id: NodeId) -> Option<Vec<Product>> {
        let (mut terms, mut pending) = (Vec::new(), vec![Value::of(id)]);
        while let Some(value) = pending.pop() {
            let Node { operator, operands } = self.graph.node(value.node);
            let dissolves = value.node == id || self.is_private(value) && terms.len() + pending.len() < MAX_PARTS;
            match operator {
                Operator::Add | Operator::Subtract if dissolves => {
                    let second = operands[1].negated_if(*operator == Operator::Subtract);
                    pending.extend([second, operands[0]].map(|operand| operand.negated_if(value.negated)));
                }
                Operator::Multiply if dissolves => {
                    terms.push(Product { negated: value.negated, factors: self.factors(operands) })
                }
                _ if value.node == id => return None,
                _ => terms.push(Product { negated: value.negated, factors: vec![value.unsigned()] }),
            }
        }
        Some(terms)
    }

    fn factors(&self, operands: &[Value]) -> Vec<Value> {
        let (mut factors, mut pending) = (Vec::new(), vec![operands[1], operands[0]]);
        while let Some(value) = pending.pop() {
            match self.graph.node(value.node) {
                Node { operator: Operator::Multiply, operands }
                    if self.is_private(value) && factors.len() + pending.len() < MAX_PARTS =>
                {
                    pending.extend([operands[1], operands[0]]);
                }
                _ => factors.push(value),
            }
        }
        factors
    }

    fn rebuild(&mut self, id: NodeId, terms: Option<Vec<Product>>) -> Value {
        let Node { operator, operands } = self.graph.node(id).clone();
        match terms {
            Some(terms) => self.sum(terms),
            None if operator == Operator::Select => {
                self.graph.select(operands[0], self.moved(operands[1]), self.moved(operands[2]))
            }
            None => Value::of(id),
        }
    }

    fn sum(&mut self, mut terms: Vec<Product>) -> Value {
        let mut total = Value::ZERO;
        while let Some(common) = most_common(&terms) {
            let (mut with, without): (Vec<_>, Vec<_>) =
                terms.into_iter().partition(|term| term.factors.contains(&common));
            for term in &mut with {
                let position = term.factors.iter().position(|&factor| factor == common);
                term.factors.remove(position.unwrap_or(0));
            }
            let rest = self.sum(with);
            (total, terms) = (self.add_product(total, rest, common), without);
        }
        // Lone factors go first, so that every product can fuse.
        let products: Vec<_> = terms.extract_if(.., |term| term.factors.len() > 1).collect();
        terms.extend(products);
        for Product { negated, mut factors } in terms {
            let last = factors.pop().unwrap_or(Value::ONE);
            let rest = factors.into_iter().fold(Value::ONE, |rest, factor| self.add_product(Value::ZERO, rest, factor));
            total = self.add_product(total, rest.negated_if(negated), last);
        }
        total
    }

    /// `factor` is still a node from before.
    fn add_product(&mut self, total: Value, rest: Value, factor: Value) -> Value {
        let result = match self.graph.node(factor.node) {
            Node { operator: Operator::Divide, operands }
                if operands[0] == Value::ONE && self.uses[factor.node] == 1 =>
            {
                let quotient = self.graph.divide(rest, operands[1]);
                self.graph.add(total, quotient)
            }
            _ => self.graph.add_product(total, rest, self.moved(factor)),
        };
        self.merger.merge(self.graph, result)
    }
}

/// The factor that the most terms have, if several do.
fn most_common(terms: &[Product]) -> Option<Value> {
    let products = || terms.iter().filter(|term| term.factors.len() > 1);
    let count = |factor: Value| products().filter(|term| term.factors.contains(&factor)).count();
    let counted = products().flat_map(|term| &term.factors).map(|&factor| (count(factor), factor));
    counted.filter(|&(count, _)| count > 1).max().map(|(_, factor)| factor)
}

//! Multiplies local derivatives together, by eliminating the vertices between the variables and the outputs.
//!
//! First to last, that is forward accumulation, and last to first it is reverse. Orders between them are often cheaper.

use super::merge::Merger;
use crate::graph::constant::is_exact;
use crate::graph::residue::scramble;
use crate::graph::{Graph, NodeId, Table, Value};
use crate::linear::Grid;
use crate::passes::Variable;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// `scale * value` where all the conditions hold, and zero elsewhere even if the value is NaN.
#[derive(Clone)]
pub struct Weight {
    scale: f64,
    value: Value,
    conditions: Vec<Value>,
}

impl Weight {
    pub fn new(graph: &Graph, value: Value) -> Self {
        let (scale, value) = match graph.exact(value) {
            Some(scale) => (scale, Value::ONE),
            None => (if value.negated { -1.0 } else { 1.0 }, value.unsigned()),
        };
        Self { scale, value, conditions: Vec::new() }
    }

    pub fn only_where(condition: Value, negated: bool) -> Self {
        Self { scale: if negated { -1.0 } else { 1.0 }, value: Value::ONE, conditions: vec![condition] }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Forward,
    Reverse,
    /// The vertex with the fewest products first, after noise from this seed.
    Cheapest(u64),
    /// Cheapest first as long as that takes no more than this many products, and then in reverse, or forward.
    CheapThen(usize, bool),
}

#[derive(Clone, Copy)]
pub struct Strategy {
    order: Order,
    /// Whether constant factors are multiplied in at once, where others may share the product, or at the end.
    scales_early: bool,
}

impl Strategy {
    pub fn candidates(is_wide: bool) -> impl Iterator<Item = Self> {
        let plain = if is_wide { [Order::Reverse, Order::Forward] } else { [Order::Forward, Order::Reverse] };
        let mixed =
            [0, 1, 2, 4].into_iter().flat_map(|most| [Order::CheapThen(most, true), Order::CheapThen(most, false)]);
        let first = plain.map(|order| Self { order, scales_early: false });
        let orders = [Order::Cheapest(0)].into_iter().chain(mixed).chain((1..40).map(Order::Cheapest));
        let early = plain.map(|order| Self { order, scales_early: true });
        first
            .into_iter()
            .chain(early)
            .chain(orders.flat_map(|order| [false, true].map(|scales_early| Self { order, scales_early })))
    }
}

/// The local derivatives. The variables are the first vertices and the outputs the last.
pub struct Linear {
    /// From, to, and the derivative.
    edges: Vec<(usize, usize, Weight)>,
    variables: usize,
    inner: usize,
    outputs: usize,
}

impl Linear {
    pub fn new(
        graph: &Graph,
        nodes: &[(NodeId, Vec<(NodeId, Weight)>)],
        outputs: &[Value],
        variables: &[Variable],
    ) -> Self {
        let vertex: Table<NodeId, usize> = nodes.iter().zip(variables.len()..).map(|((id, _), k)| (*id, k)).collect();
        let mut edges = Vec::new();
        for (from, variable) in variables.iter().enumerate() {
            for (input, rate) in variable {
                let to = vertex.get(&input.node).filter(|_| *rate != Value::ZERO);
                edges.extend(to.map(|&to| (from, to, Weight::new(graph, rate.negated_if(input.negated)))));
            }
        }
        for (id, own) in nodes {
            edges.extend(own.iter().map(|(operand, weight)| (vertex[operand], vertex[id], weight.clone())));
        }
        for (output, to) in outputs.iter().zip(variables.len() + nodes.len()..) {
            let sign = Weight::new(graph, Value::ONE.negated_if(output.negated));
            edges.extend(vertex.get(&output.node).map(|&from| (from, to, sign)));
        }
        Self { edges, variables: variables.len(), inner: nodes.len(), outputs: outputs.len() }
    }

    pub fn len(&self) -> usize {
        self.edges.len()
    }

    pub fn weights(&self) -> impl Iterator<Item = Value> {
        self.edges.iter().map(|(.., weight)| weight.value)
    }

    /// `None` if it runs out of `steps`.
    pub fn accumulate(
        &self,
        graph: &mut Graph,
        merger: &mut Merger,
        strategy: Strategy,
        steps: &mut usize,
    ) -> Option<Grid> {
        let (inner, all) = (self.variables..self.variables + self.inner, self.variables + self.inner + self.outputs);
        let mut state =
            Elimination { graph, merger, strategy, sources: vec![Vec::new(); all], targets: vec![Vec::new(); all] };
        self.edges.iter().for_each(|(from, to, weight)| state.connect(*from, *to, weight.clone()));
        let mut queue: BinaryHeap<_> = inner.clone().map(|vertex| Reverse((state.priority(vertex), vertex))).collect();
        let mut is_done = vec![false; all];
        while let Some(Reverse((priority, vertex))) = queue.pop() {
            if is_done[vertex] || priority != state.priority(vertex) {
                continue;
            }
            is_done[vertex] = true;
            for neighbour in state.eliminate(vertex, steps)? {
                if inner.contains(&neighbour) && !matches!(strategy.order, Order::Forward | Order::Reverse) {
                    queue.push(Reverse((state.priority(neighbour), neighbour)));
                }
            }
        }
        Some(Grid::from_fn(self.outputs, self.variables, |i, j| state.total(j, inner.end + i)))
    }
}

struct Elimination<'a> {
    graph: &'a mut Graph,
    merger: &'a mut Merger,
    strategy: Strategy,
    /// For each vertex, those that it depends on. Weights under different conditions stay apart.
    sources: Vec<Vec<(usize, Vec<Weight>)>>,
    targets: Vec<Vec<usize>>,
}

impl Elimination<'_> {
    fn priority(&self, vertex: usize) -> (i64, i64) {
        let is_costly = |edge: &[Weight]| edge.iter().any(|weight| weight.value != Value::ONE);
        let products = || {
            let into = self.sources[vertex].iter().filter(|(_, edge)| is_costly(edge)).count();
            into * self.targets[vertex].iter().filter(|&&to| is_costly(self.edge(vertex, to))).count()
        };
        let (into, out, position) =
            (self.sources[vertex].len() as i64, self.targets[vertex].len() as i64, vertex as i64);
        match self.strategy.order {
            Order::Forward => (0, position),
            Order::Reverse => (0, -position),
            Order::CheapThen(most, _) if into * out - into - out < most as i64 && products() <= most => {
                (-1, into * out)
            }
            Order::CheapThen(_, is_reversed) => (0, if is_reversed { -position } else { position }),
            Order::Cheapest(seed) => {
                let noise = scramble(scramble(seed) ^ vertex as u64);
                let growth = into * out + (seed % 3) as i64 * (products() as i64 - into - out);
                (4 * growth + (noise % (1 + seed / 2)) as i64, if seed % 2 == 0 { -position } else { position })
            }
        }
    }

    fn edge(&self, from: usize, to: usize) -> &[Weight] {
        self.sources[to].iter().find(|(source, _)| *source == from).map_or(&[], |(_, edge)| edge)
    }

    /// Returns its neighbours.
    fn eliminate(&mut self, vertex: usize, steps: &mut usize) -> Option<Vec<usize>> {
        let (sources, mut neighbours) =
            (std::mem::take(&mut self.sources[vertex]), std::mem::take(&mut self.targets[vertex]));
        sources.iter().for_each(|&(from, _)| self.targets[from].retain(|&to| to != vertex));
        for &to in &neighbours {
            let position = self.sources[to].iter().position(|(source, _)| *source == vertex)?;
            let (_, onward) = self.sources[to].swap_remove(position);
            for (from, edge) in &sources {
                *steps = steps.checked_sub(edge.len() * onward.len())?;
                for (first, second) in edge.iter().flat_map(|first| onward.iter().map(move |second| (first, second))) {
                    if let Some(product) = self.product(first, second) {
                        self.connect(*from, to, product);
                    }
                }
            }
        }
        neighbours.extend(sources.iter().map(|(from, _)| from));
        Some(neighbours)
    }

    fn connect(&mut self, from: usize, to: usize, mut weight: Weight) {
        let position = self.sources[to].iter().position(|(source, _)| *source == from).unwrap_or_else(|| {
            self.targets[from].push(to);
            self.sources[to].push((from, Vec::new()));
            self.sources[to].len() - 1
        });
        let mut edge = std::mem::take(&mut self.sources[to][position].1);
        while let Some((k, sum)) = edge.iter().enumerate().find_map(|(k, other)| Some((k, self.sum(other, &weight)?))) {
            edge.remove(k);
            weight = sum;
        }
        edge.extend((weight.scale != 0.0).then_some(weight));
        self.sources[to][position].1 = edge;
    }

    fn product(&mut self, a: &Weight, b: &Weight) -> Option<Weight> {
        if a.conditions.iter().any(|&condition| b.conditions.contains(&-condition)) {
            return None;
        }
        let mut conditions = [&a.conditions[..], &b.conditions[..]].concat();
        conditions.sort_unstable();
        conditions.dedup();
        let is_product = a.value != Value::ONE && b.value != Value::ONE;
        let (x, y, scale) = if is_exact(a.scale * b.scale) && !(self.strategy.scales_early && is_product) {
            (a.value, b.value, a.scale * b.scale)
        } else {
            (self.scaled(a, 1.0), self.scaled(b, 1.0), 1.0)
        };
        let product = self.graph.multiply(x, y);
        Some(self.weight(scale, product, conditions))
    }

    /// One weight for both, if that cannot let a NaN through: where either holds, the sum is needed.
    fn sum(&mut self, a: &Weight, b: &Weight) -> Option<Weight> {
        let only_in = |a: &Weight, b: &Weight| -> Vec<Value> {
            a.conditions.iter().copied().filter(|condition| !b.conditions.contains(condition)).collect()
        };
        let (own, others) = (only_in(a, b), only_in(b, a));
        let are_opposite = matches!((&own[..], &others[..]), (&[x], &[y]) if x == -y);
        if !are_opposite && !own.is_empty() && !others.is_empty() {
            return None;
        }
        let shared: Vec<Value> = a.conditions.iter().copied().filter(|condition| !own.contains(condition)).collect();
        if a.value == b.value && own == others && is_exact(a.scale + b.scale) {
            return Some(Weight { scale: a.scale + b.scale, value: a.value, conditions: shared });
        }
        let scale = if a.scale.abs() == b.scale.abs() { a.scale.abs() } else { 1.0 };
        let (x, y) = (self.scaled(a, scale), self.scaled(b, scale));
        let sum = if are_opposite {
            self.graph.select(own[0], x, y)
        } else {
            let (x, y) = (self.gated(x, &own), self.gated(y, &others));
            self.graph.add(x, y)
        };
        Some(self.weight(scale, sum, shared))
    }

    fn total(&mut self, from: usize, to: usize) -> Value {
        self.edge(from, to).to_vec().iter().fold(Value::ZERO, |sum, weight| {
            let scaled = self.scaled(weight, 1.0);
            let term = self.gated(scaled, &weight.conditions);
            self.graph.add(sum, term)
        })
    }

    fn weight(&mut self, scale: f64, value: Value, conditions: Vec<Value>) -> Weight {
        let value = self.merger.merge(self.graph, value);
        match Weight::new(self.graph, value) {
            inner if is_exact(scale * inner.scale) => Weight { scale: scale * inner.scale, conditions, ..inner },
            _ => Weight { scale, value, conditions },
        }
    }

    /// The weight in units of `unit`, without its conditions.
    fn scaled(&mut self, weight: &Weight, unit: f64) -> Value {
        let factor = self.graph.number(weight.scale / unit);
        let product = self.graph.multiply(factor, weight.value);
        self.merger.merge(self.graph, product)
    }

    fn gated(&mut self, value: Value, conditions: &[Value]) -> Value {
        let all = conditions.iter().fold(Value::TRUE, |all, &condition| self.graph.and(all, condition));
        self.graph.select(all, value, Value::ZERO)
    }
}

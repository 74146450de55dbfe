//! Finds `left * diagonal(g) * rightᵀ` in a graph, however it was written.
//!
//! Each node is followed as a polynomial in the entries of the vectors. It is *closed* once every column has its term, or
//! when it meets an operation that is no polynomial. From there on it is a plain number, whose derivative has a rule.

use crate::graph::{Graph, Node, NodeId, Operator, Routine, Table, Value};
use crate::linear::Grid;
use crate::passes::differentiate::flow::{Flow, sources};
use crate::passes::differentiate::pass::{Pass, Rules};
use std::collections::{BTreeMap, HashSet};

type Pair = (usize, usize);

/// A longer polynomial is closed as it is.
const MAX_TERMS: usize = 4096;

/// An entry of a decomposition's vectors.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    call: NodeId,
    side: usize,
    row: usize,
    column: usize,
    node: NodeId,
}

/// For each product of at most two entries, the factors of its coefficient. They are sorted, and only a -1 is negated.
type Polynomial = BTreeMap<Vec<Entry>, Vec<Value>>;

/// One matrix `left * diagonal(g) * rightᵀ`.
pub struct Form {
    pub call: NodeId,
    pub sides: (usize, usize),
    pub g: Vec<Value>,
    /// The entries that are read, and the inputs that stand for them in the rules.
    pub markers: BTreeMap<(usize, usize), Value>,
    /// Where in the flow it is first met.
    pub position: usize,
}

#[derive(Default)]
pub struct Forms {
    pub all: Vec<Form>,
    pub closed: HashSet<NodeId>,
    open: Table<NodeId, (Polynomial, usize)>,
}

fn count_of_values(graph: &Graph, call: NodeId) -> usize {
    match graph.node(call).operator {
        Operator::Routine(Routine::Svd(rows, columns)) => rows.min(columns),
        Operator::Routine(Routine::SymmetricEigen(n)) => n,
        _ => 0,
    }
}

fn entry(graph: &Graph, node: NodeId) -> Option<Entry> {
    let (routine, call, k) = graph.source(node)?;
    let count = count_of_values(graph, call);
    let (side, k) = match routine {
        Routine::Svd(rows, _) if k < rows * count => (0, k),
        Routine::Svd(rows, _) => (1, k.checked_sub((rows + 1) * count)?),
        Routine::SymmetricEigen(_) => (0, k.checked_sub(count)?),
        _ => return None,
    };
    Some(Entry { call, side, row: k / count, column: k % count, node })
}

fn normal(factors: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut negated = false;
    let mut all: Vec<Value> =
        factors.inspect(|x| negated ^= x.negated).map(Value::unsigned).filter(|&x| x != Value::ONE).collect();
    all.extend(negated.then_some(-Value::ONE));
    all.sort_unstable();
    all
}

/// Takes out the factors that all the lists have, and returns them.
fn take_common(lists: &mut [Vec<Value>]) -> Vec<Value> {
    let mut common = lists[0].clone();
    common.retain(|factor| {
        let is_common = lists.iter().all(|list| list.contains(factor));
        for list in lists.iter_mut().filter(|_| is_common) {
            list.remove(list.partition_point(|other| other < factor));
        }
        is_common
    });
    common
}

fn add_term(graph: &mut Graph, sum: &mut Polynomial, entries: Vec<Entry>, mut factors: Vec<Value>) {
    if let Some(earlier) = sum.remove(&entries) {
        let mut both = [earlier, factors];
        let common = take_common(&mut both);
        let [a, b] = both.map(|rest| graph.product_of(&rest));
        factors = normal(common.into_iter().chain([graph.add(a, b)]));
    }
    if !factors.contains(&Value::ZERO) {
        sum.insert(entries, factors);
    }
}

/// What a term belongs to, if it is part of a form.
fn place(entries: &[Entry]) -> Option<(NodeId, Pair, Pair)> {
    let &[a, b] = entries else { return None };
    (a.call == b.call && a.column == b.column).then_some((a.call, (a.side, b.side), (a.row, b.row)))
}

impl Forms {
    pub fn find(pass: &mut Pass, flow: &Flow) -> Self {
        let (mut forms, graph, rules) = (Self::default(), &mut *pass.graph, &mut pass.rules);
        for (position, &id) in flow.order.iter().enumerate() {
            let sources: Vec<NodeId> = sources(graph, rules, id).collect();
            if let Some(entry) = entry(graph, id) {
                forms.open.insert(id, (Polynomial::from([(vec![entry], Vec::new())]), position));
            } else if sources.iter().any(|source| forms.open.contains_key(source)) {
                let is_plain = !rules.contains_key(&id) && !graph.is_variation(Value::of(id));
                let mut polynomial = if is_plain { forms.polynomial(graph, id) } else { None };
                if polynomial.is_none() {
                    // What is closed is a plain number, and the rest may still be a polynomial.
                    sources.iter().for_each(|&source| forms.close(graph, rules, source));
                    let is_left = sources.iter().any(|source| forms.open.contains_key(source));
                    polynomial = if is_plain && is_left { forms.polynomial(graph, id) } else { None };
                }
                let is_whole = polynomial.as_ref().is_some_and(|polynomial| is_whole(graph, polynomial));
                forms.open.extend(polynomial.map(|polynomial| (id, (polynomial, position))));
                if is_whole {
                    forms.close(graph, rules, id);
                }
            }
        }
        pass.outputs.iter().for_each(|output| forms.close(graph, rules, output.node));
        forms
    }

    fn of(&self, value: Value) -> Polynomial {
        match self.open.get(&value.node) {
            Some((terms, _)) if !value.negated => terms.clone(),
            Some((terms, _)) => terms
                .iter()
                .map(|(entries, factors)| (entries.clone(), normal(factors.iter().copied().chain([-Value::ONE]))))
                .collect(),
            None if value == Value::ZERO => Polynomial::new(),
            None => Polynomial::from([(Vec::new(), normal([value].into_iter()))]),
        }
    }

    fn polynomial(&self, graph: &mut Graph, id: NodeId) -> Option<Polynomial> {
        let (Node { operator, operands: x }, one) = (graph.node(id).clone(), Value::ONE);
        let (sum, a, b) = match operator {
            Operator::Add => (x[0], one, x[1]),
            Operator::Subtract => (x[0], -one, x[1]),
            Operator::Multiply => (Value::ZERO, x[0], x[1]),
            Operator::AddProduct => (x[0], x[1], x[2]),
            Operator::SubtractProduct => (x[0], -x[1], x[2]),
            Operator::Divide if !self.open.contains_key(&x[1].node) => (Value::ZERO, graph.divide(one, x[1]), x[0]),
            Operator::Select => return Some(selected(graph, x[0], self.of(x[1]), self.of(x[2]))),
            _ => return None,
        };
        let (mut sum, a, b) = (self.of(sum), self.of(a), self.of(b));
        let degree = |terms: &Polynomial| terms.keys().map(Vec::len).max().unwrap_or(0);
        if degree(&a) + degree(&b) > 2 || sum.len() + a.len() * b.len() > MAX_TERMS {
            return None;
        }
        for ((first, own), (second, others)) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
            let mut entries = [&first[..], &second[..]].concat();
            entries.sort_unstable();
            add_term(graph, &mut sum, entries, normal(own.iter().chain(others).copied()));
        }
        Some(sum)
    }

    /// Gives the node a rule in terms of forms, if it has any part in one.
    fn close(&mut self, graph: &mut Graph, rules: &mut Rules, id: NodeId) {
        if !self.open.get(&id).is_some_and(|(terms, _)| terms.keys().any(|entries| place(entries).is_some())) {
            return;
        }
        let Some((terms, position)) = self.open.remove(&id) else { return };
        let (mut groups, mut rest) = (BTreeMap::<_, (Vec<Vec<Entry>>, Vec<Vec<Value>>)>::new(), Value::ZERO);
        let product = |graph: &mut Graph, entries: &[Entry], factor: Value| {
            entries.iter().fold(factor, |product, entry| graph.multiply(product, Value::of(entry.node)))
        };
        for (entries, factors) in terms {
            if let Some(place) = place(&entries) {
                let group = groups.entry(place).or_default();
                group.0.push(entries);
                group.1.push(factors);
            } else {
                let factor = graph.product_of(&factors);
                let term = product(graph, &entries, factor);
                rest = graph.add(rest, term);
            }
        }
        let mut rule = graph.variation(rest);
        for ((call, sides, rows), (entries, mut factors)) in groups {
            let common = take_common(&mut factors);
            let negated = factors[0].contains(&-Value::ONE);
            let (scale, mut value) = (graph.product_of(&common).negated_if(negated), Value::ZERO);
            let mut g = vec![Value::ZERO; count_of_values(graph, call)];
            for (entries, factors) in entries.iter().zip(factors) {
                g[entries[0].column] = graph.product_of(&factors).negated_if(negated);
                let term = product(graph, entries, g[entries[0].column]);
                value = graph.add(value, term);
            }
            let marker = self.marker(graph, Form { call, sides, g, markers: BTreeMap::new(), position }, rows);
            let changes = Grid::column(vec![marker, scale]).variation(graph);
            let change = Grid::column(vec![scale, value]).dot(&changes, graph);
            rule = graph.add(rule, change);
        }
        rules.insert(id, rule);
        self.closed.insert(id);
    }

    fn marker(&mut self, graph: &mut Graph, form: Form, rows: (usize, usize)) -> Value {
        let (position, count) = (form.position, self.all.len());
        let k =
            self.all.iter().position(|other| (other.call, other.sides, &other.g) == (form.call, form.sides, &form.g));
        self.all.extend(k.is_none().then_some(form));
        let form = &mut self.all[k.unwrap_or(count)];
        form.position = form.position.min(position);
        *form.markers.entry(rows).or_insert_with(|| graph.input())
    }
}

fn selected(graph: &mut Graph, condition: Value, yes: Polynomial, no: Polynomial) -> Polynomial {
    let choose = |entries: &Vec<Entry>| {
        let mut both = [&yes, &no].map(|side| side.get(entries).cloned().unwrap_or_else(|| vec![Value::ZERO]));
        let common = take_common(&mut both);
        let [yes, no] = both.map(|rest| graph.product_of(&rest));
        (entries.clone(), normal(common.into_iter().chain([graph.select(condition, yes, no)])))
    };
    yes.keys().chain(no.keys()).map(choose).collect()
}

/// Whether all its terms belong to forms, each of which has every column.
fn is_whole(graph: &Graph, polynomial: &Polynomial) -> bool {
    let places: Vec<_> =
        polynomial.keys().filter(|entries| !entries.is_empty()).map(|entries| place(entries)).collect();
    let count = |place| places.iter().filter(|&&other| other == place).count();
    places.iter().all(|&place| place.is_some_and(|(call, ..)| count(place) == count_of_values(graph, call)))
}

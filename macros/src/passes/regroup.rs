//! The pass that finds the cheapest order for sums of matrix products.
//!
//! It chooses where to bracket each chain, and whether to multiply out a sum at either end of one, from the
//! pattern of known zeros. It never multiplies out a sum in the middle, so Joseph's form keeps its second, damping factor.

use crate::graph::{Graph, Value};
use crate::linear::Grid;
use std::collections::HashMap;
use std::rc::Rc;

/// Matrices in one expression. The search is exponential in the nesting of sums, so a larger one is cut here.
const MAX_MATRICES: usize = 14;

/// A matrix whose entries are not computed yet.
#[derive(Clone, Copy)]
pub struct Deferred {
    id: usize,
    pub rows: usize,
    pub columns: usize,
}

/// Whether a product is subtracted, and its factors.
type Chain = (bool, Vec<usize>);

enum Factor {
    Known(Grid),
    Sum(Vec<Chain>),
    /// A product whose cost has been counted already.
    Shared(Vec<usize>),
}

/// For each row, a bit for each entry that is not zero, and for each that is not 1 or -1 either.
#[derive(Clone)]
struct Pattern {
    present: Vec<u32>,
    costly: Vec<u32>,
}

enum Step {
    Read(usize),
    /// Multiplies the factors before this position by the rest.
    Split(usize),
    Add(Vec<Chain>),
    Share(Vec<usize>),
}

struct Plan {
    cost: usize,
    pattern: Pattern,
    step: Step,
}

#[derive(Default)]
pub struct Regrouping {
    factors: Vec<Factor>,
    plans: HashMap<Vec<usize>, Rc<Plan>>,
    results: HashMap<Vec<usize>, Grid>,
    /// The work done since the caller last took it.
    pub work: usize,
}

impl Pattern {
    fn of(grid: &Grid) -> Self {
        let bits = |test: fn(&Value) -> bool| {
            let row = |row: &[Value]| row.iter().enumerate().map(|(j, value)| u32::from(test(value)) << j).sum();
            grid.values.chunks(grid.columns).map(row).collect()
        };
        Self { present: bits(|value| *value != Value::ZERO), costly: bits(|value| !value.is_trivial()) }
    }

    fn dense_where(present: Vec<u32>) -> Self {
        Self { costly: present.clone(), present }
    }

    fn product(&self, other: &Self) -> (Self, usize) {
        let (mut rows, mut cost) = (Vec::new(), 0);
        for (present, costly) in self.present.iter().zip(&self.costly) {
            let mut row = 0;
            for k in (0..other.present.len()).filter(|k| present >> k & 1 == 1) {
                cost += (row & other.present[k]).count_ones() + (costly >> k & 1) * other.costly[k].count_ones();
                row |= other.present[k];
            }
            rows.push(row);
        }
        (Self::dense_where(rows), cost as usize)
    }

    fn sum(&self, other: &Self) -> (Self, usize) {
        let pairs = || self.present.iter().zip(&other.present);
        let cost = pairs().map(|(a, b)| (a & b).count_ones() as usize).sum();
        (Self::dense_where(pairs().map(|(a, b)| a | b).collect()), cost)
    }
}

impl Regrouping {
    pub fn known(&mut self, grid: Grid) -> Deferred {
        Deferred { rows: grid.rows, columns: grid.columns, id: self.push(Factor::Known(grid)) }
    }

    pub fn sum(&mut self, a: Deferred, b: Deferred, graph: &mut Graph) -> Deferred {
        self.keep_small(a, b, graph);
        Deferred { id: self.push(Factor::Sum([self.chains(a.id), self.chains(b.id)].concat())), ..a }
    }

    pub fn negation(&mut self, a: Deferred) -> Deferred {
        let chains = self.chains(a.id).into_iter().map(|(negated, factors)| (!negated, factors)).collect();
        Deferred { id: self.push(Factor::Sum(chains)), ..a }
    }

    pub fn product(&mut self, a: Deferred, b: Deferred, graph: &mut Graph) -> Deferred {
        self.keep_small(a, b, graph);
        let [left, right] = [a.id, b.id].map(|id| match &self.chains(id)[..] {
            [chain] => chain.clone(),
            _ => (false, vec![id]),
        });
        let chain = (left.0 != right.0, [left.1, right.1].concat());
        Deferred { id: self.push(Factor::Sum(vec![chain])), rows: a.rows, columns: b.columns }
    }

    pub fn transpose(&mut self, a: Deferred) -> Deferred {
        Deferred { id: self.transposed(a.id), rows: a.columns, columns: a.rows }
    }

    /// Whether it is smaller than a matrix in it. Computing it first is then seldom a loss, and lets its users share it.
    pub fn shrinks(&self, a: Deferred) -> bool {
        self.matrices(a.id).iter().any(|grid| grid.values.len() > a.rows * a.columns)
    }

    pub fn compute(&mut self, a: Deferred, graph: &mut Graph) -> Grid {
        let grid = self.run(&[a.id], graph);
        self.factors[a.id] = Factor::Known(grid.clone());
        self.plans.clear();
        self.results.clear();
        grid
    }

    fn push(&mut self, factor: Factor) -> usize {
        self.factors.push(factor);
        self.factors.len() - 1
    }

    fn chains(&self, id: usize) -> Vec<Chain> {
        if let Factor::Sum(chains) = &self.factors[id] { chains.clone() } else { vec![(false, vec![id])] }
    }

    fn matrices(&self, id: usize) -> Vec<&Grid> {
        match &self.factors[id] {
            Factor::Known(grid) => vec![grid],
            Factor::Sum(chains) => chains.iter().flat_map(|(_, ids)| ids).flat_map(|&id| self.matrices(id)).collect(),
            Factor::Shared(_) => Vec::new(),
        }
    }

    fn keep_small(&mut self, a: Deferred, b: Deferred, graph: &mut Graph) {
        while let [left, right] = [a, b].map(|side| self.matrices(side.id).len())
            && left + right > MAX_MATRICES
        {
            self.compute(if left >= right { a } else { b }, graph);
        }
    }

    fn transposed(&mut self, id: usize) -> usize {
        if let Factor::Known(grid) = &self.factors[id] {
            return self.push(Factor::Known(grid.transpose()));
        }
        let chains = self.chains(id);
        let reversed = |(negated, ids): Chain| (negated, ids.into_iter().rev().map(|id| self.transposed(id)).collect());
        let chains = chains.into_iter().map(reversed).collect();
        self.push(Factor::Sum(chains))
    }

    fn plan(&mut self, ids: &[usize]) -> Rc<Plan> {
        if let Some(plan) = self.plans.get(ids) {
            return plan.clone();
        }
        self.work += ids.len();
        let best = match (ids, &self.factors[ids[0]]) {
            (&[id], Factor::Known(grid)) => Plan { cost: 0, pattern: Pattern::of(grid), step: Step::Read(id) },
            ([_], Factor::Sum(chains)) => self.plan_sum(0, chains.clone()),
            ([_], Factor::Shared(ids)) => {
                let ids = ids.clone();
                Plan { cost: 0, pattern: self.plan(&ids).pattern.clone(), step: Step::Share(ids) }
            }
            _ => self.plan_product(ids),
        };
        self.plans.entry(ids.to_vec()).or_insert(Rc::new(best)).clone()
    }

    fn plan_product(&mut self, ids: &[usize]) -> Plan {
        let split = |regrouping: &mut Self, position: usize| {
            let (left, right) = (regrouping.plan(&ids[..position]), regrouping.plan(&ids[position..]));
            let (pattern, cost) = left.pattern.product(&right.pattern);
            Plan { cost: left.cost + right.cost + cost, pattern, step: Step::Split(position) }
        };
        // The order as written wins a tie.
        let last = ids.len() - 1;
        let mut best = split(self, last);
        let mut others: Vec<Plan> = (1..last).rev().map(|position| split(self, position)).collect();
        for (end, rest) in [(last, &ids[..last]), (0, &ids[1..])] {
            if let Factor::Sum(chains) = &self.factors[ids[end]] {
                let (chains, shared) = (chains.clone(), [self.push(Factor::Shared(rest.to_vec()))]);
                let join = |ids: &[usize]| if end == 0 { [ids, &shared].concat() } else { [&shared, ids].concat() };
                let cost = self.plan(rest).cost;
                others.push(self.plan_sum(cost, chains.iter().map(|(negated, ids)| (*negated, join(ids))).collect()));
            }
        }
        for other in others {
            best = if other.cost < best.cost { other } else { best };
        }
        best
    }

    fn plan_sum(&mut self, mut cost: usize, chains: Vec<Chain>) -> Plan {
        let plans: Vec<Rc<Plan>> = chains.iter().map(|(_, ids)| self.plan(ids)).collect();
        let mut pattern = plans[0].pattern.clone();
        cost += plans[0].cost;
        for plan in &plans[1..] {
            let additions;
            (pattern, additions) = pattern.sum(&plan.pattern);
            cost += plan.cost + additions;
        }
        Plan { cost, pattern, step: Step::Add(chains) }
    }

    fn run(&mut self, ids: &[usize], graph: &mut Graph) -> Grid {
        if let Some(grid) = self.results.get(ids) {
            return grid.clone();
        }
        let mut parts = Vec::new();
        self.collect_parts(ids, false, &mut parts, graph);
        let mut terms = Vec::new();
        for (left, right) in parts {
            self.work += left.values.len() * right.as_ref().map_or(4, |right| right.columns) / 4;
            terms.push(right.map_or(left.clone(), |right| left.large_product(&right, graph)));
        }
        let grid = terms[1..].iter().fold(terms[0].clone(), |sum, term| sum.zip(term, |a, b| graph.add(a, b)));
        self.results.insert(ids.to_vec(), grid.clone());
        grid
    }

    /// The matrices and the products of two whose sum this is. Products with one right factor become one.
    fn collect_parts(
        &mut self,
        ids: &[usize],
        negated: bool,
        parts: &mut Vec<(Grid, Option<Grid>)>,
        graph: &mut Graph,
    ) {
        let signed = |grid: &Grid| grid.map(|entry| entry.negated_if(negated));
        match &self.plan(ids).step {
            Step::Read(id) => parts.push((signed(self.matrices(*id)[0]), None)),
            Step::Share(ids) => parts.push((signed(&self.run(ids, graph)), None)),
            Step::Add(chains) => {
                chains.iter().for_each(|(own, ids)| self.collect_parts(ids, negated != *own, parts, graph))
            }
            Step::Split(position) => {
                let (left, right) = (signed(&self.run(&ids[..*position], graph)), self.run(&ids[*position..], graph));
                match parts
                    .iter_mut()
                    .find(|(_, other)| other.as_ref().is_some_and(|other| other.values == right.values))
                {
                    Some((sum, _)) => *sum = sum.zip(&left, |a, b| graph.add(a, b)),
                    None => parts.push((left, Some(right))),
                }
            }
        }
    }
}

//! The pass that makes a loop of one step.
//!
//! A step is evaluated in the graph itself, on inputs that stand for what the loop changes. The nodes that depend on those
//! become the body. The others stay outside, and so are computed once.

use crate::graph::{Graph, Loop, Sort, Table, Value, operand_sort};
use std::rc::Rc;

/// One value that a loop changes.
#[derive(Clone, Copy)]
pub struct Carried {
    /// Real, or an integer.
    pub sort: Sort,
    /// The input that stands for it in a step.
    pub current: Value,
    pub first: Value,
    pub next: Value,
}

impl Graph {
    /// `running` is the condition that a step is taken, and its input is the oldest. Returns the last value of each.
    pub fn close_loop(&mut self, running: Carried, carried: &[Carried]) -> Vec<Value> {
        let mut order: Vec<usize> = (0..carried.len()).collect();
        order.sort_by_key(|&k| carried[k].sort != Sort::Real);
        let all: Vec<Carried> = [running].into_iter().chain(order.iter().map(|&k| carried[k])).collect();
        let mut inputs: Table<usize, usize> = all.iter().zip(0..).map(|(one, k)| (one.current.node, k)).collect();
        let (mut operands, mut sorts): (Vec<Value>, Vec<Sort>) = all.iter().map(|one| (one.first, one.sort)).unzip();

        let mut is_inside = vec![false; self.len()];
        for id in running.current.node..self.len() {
            is_inside[id] = inputs.contains_key(&id) || self.needs(id).iter().any(|x| is_inside[x.node]);
        }
        let (mut uses, mut pending) = (vec![0; self.len()], Vec::from_iter(all.iter().map(|one| (one.next, one.sort))));
        while let Some((Value { node: id, .. }, sort)) = pending.pop() {
            if std::mem::replace(&mut uses[id], 1) > 0 {
                continue;
            } else if is_inside[id] {
                let sort = |k: usize| operand_sort(self.node(id).operator, k, &self.loops);
                pending.extend(self.needs(id).iter().enumerate().map(|(k, &x)| (x, sort(k))));
            } else if !self.is_constant(Value::of(id)) && self.known_bits(Value::of(id)).is_none() {
                inputs.insert(id, operands.len());
                operands.push(Value::of(id));
                sorts.push(sort);
            }
        }
        let (body, roots) = self.record_used(&uses, &Vec::from_iter(all.iter().map(|one| one.next)), false, &inputs);
        let call = self.repeat(&Rc::new(Loop { body, roots, sorts }), operands);
        let mut results = vec![Value::ZERO; carried.len()];
        for (k, output) in order.into_iter().zip(self.outputs(call, carried.len())) {
            let Carried { current, first, next, .. } = carried[k];
            results[k] = if next == current || running.first == -Value::TRUE { first } else { output };
        }
        results
    }

    fn needs(&self, id: usize) -> &[Value] {
        self.node(id).run_time_operands()
    }
}

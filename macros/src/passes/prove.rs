//! The pass that proves values equal, by evaluating the graph at a pseudo-random point.

use crate::graph::residue::{Gaussian, Number, scramble};
use crate::graph::{Function, Graph, Node, NodeId, Operator, Residue, Table, Value, evaluate};
use std::collections::HashMap;

/// Choices of the signs of the square roots. One choice alone would "prove" that `sqrt(x * x)` is `x`, half the time.
const SIGN_TRIALS: u64 = 40;

impl Graph {
    /// The position of the first pair that is not provably equal.
    pub fn first_difference(&self, pairs: &[(Value, Value)]) -> Option<usize> {
        let differs = |&k: &usize| self.residue(pairs[k].0) != self.residue(pairs[k].1);
        let doubtful: Vec<usize> = (0..pairs.len()).filter(differs).collect();
        let first = *doubtful.first()?;
        // So far each square root was an unknown. Now it is a true root, which exists among the Gaussian residues.
        let needed = self.uses(&doubtful.iter().flat_map(|&k| [pairs[k].0, pairs[k].1]).collect::<Vec<_>>());
        let mut has_root = vec![false; self.len()];
        for id in (0..self.len()).filter(|&id| needed[id] > 0 && self.input_number(Value::of(id)).is_none()) {
            let Node { operator, operands } = self.node(id);
            has_root[id] = matches!(operator, Operator::Length | Operator::Call(Function::Sqrt))
                || operands.iter().any(|x| has_root[x.node]);
        }
        if !has_root.contains(&true) {
            return Some(first);
        }
        (0..SIGN_TRIALS).find_map(|trial| {
            let root = |id: usize, at: &dyn Fn(Value) -> Gaussian| {
                let Node { operator: Operator::Length | Operator::Call(Function::Sqrt), operands } = self.node(id)
                else {
                    return None;
                };
                at(operands[0])
                    .root()
                    .map(|root| if scramble(root.digest() ^ scramble(trial)) & 1 == 0 { root } else { -root })
            };
            let values = self.evaluate_again(&has_root, root);
            doubtful.iter().copied().find(|&k| signed(&values, pairs[k].0) != signed(&values, pairs[k].1))
        })
    }

    /// Whether the values are zero wherever the given nodes are related as their residues are.
    pub fn vanish_given(&self, values: &[Value], given: &Table<NodeId, Residue>) -> bool {
        self.residues_given(values, given).into_iter().all(|residue| residue == Residue::ZERO)
    }

    /// The residues of the values, where some nodes have other ones.
    pub fn residues_given(&self, values: &[Value], given: &Table<NodeId, Residue>) -> Vec<Residue> {
        let (needed, mut is_changed) = (self.uses(values), vec![false; self.len()]);
        for id in (0..self.len()).filter(|&id| needed[id] > 0) {
            is_changed[id] = given.contains_key(&id) || self.node(id).operands.iter().any(|x| is_changed[x.node]);
        }
        let found = self.evaluate_again(&is_changed, |id, at| {
            let Node { operator, operands } = self.node(id);
            let sign = (*operator == Operator::Call(Function::Signum)).then(|| at(operands[0]));
            given.get(&id).copied().or(sign.filter(|&sign| sign * sign == Residue::ONE))
        });
        values.iter().map(|&value| signed(&found, value)).collect()
    }

    /// Every node's value. Those that are changed follow from their operands, unless `special` has one for them.
    fn evaluate_again<N: Number>(
        &self,
        is_changed: &[bool],
        special: impl Fn(NodeId, &dyn Fn(Value) -> N) -> Option<N>,
    ) -> Vec<N> {
        let mut values: Vec<N> = Vec::with_capacity(self.len());
        let mut outputs: HashMap<usize, Option<Vec<N>>> = HashMap::new();
        for (id, &is_changed) in is_changed.iter().enumerate() {
            let (node, at) = (self.node(id), |value: Value| signed(&values, value));
            values.push(match node.operator {
                _ if !is_changed => self.residue(Value::of(id)).into(),
                _ if let Some(value) = special(id, &at) => value,
                Operator::Output(k) if let Some(Some(results)) = outputs.get(&node.operands[0].node) => results[k],
                operator => {
                    if let Operator::Routine(routine) = operator {
                        outputs.insert(id, routine.evaluate(&node.operands.iter().map(|&x| at(x)).collect::<Vec<_>>()));
                    }
                    evaluate(node, self.is_field, at)
                }
            });
        }
        values
    }
}

fn signed<N: Number>(values: &[N], value: Value) -> N {
    if value.negated { -values[value.node] } else { values[value.node] }
}

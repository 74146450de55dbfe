//! Refuses the derivatives that would miss what a loop did in another step.
//!
//! Within a step, and after the last, each number that the loop changes is a node of its own, whatever it was computed from.

use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::loops::Asked;
use crate::graph::{Graph, Operator, Sort, Value};
use crate::passes::Carried;
use syn::{Ident, Result};

fn stands_for(graph: &Graph, seed: Value, number: Value) -> bool {
    let node = graph.node(seed.node);
    seed == number || matches!(node.operator, Operator::Variable(_)) && node.operands[0] == number
}

impl Evaluator<'_> {
    pub fn note_derivative(&mut self, outputs: &[Value], seeds: Vec<Value>, at: &Ident) -> Result<()> {
        let hidden = self.loops.hidden.iter().filter(|[seed, other]| seeds.contains(seed) && !seeds.contains(other));
        let hidden = Vec::from_iter(hidden.map(|&[_, other]| other));
        if !hidden.is_empty() && self.graph.reaches(outputs, &hidden, &seeds) {
            return fail!(
                at,
                "`{at}` cannot see how a loop computed this from its variable; compute it again after the loop"
            );
        }
        self.loops.asked.extend(self.loops.is_rolled().then(|| Asked {
            outputs: outputs.to_vec(),
            seeds,
            at: at.clone(),
        }));
        Ok(())
    }

    /// For the derivatives from `first` on, which a step took whose oldest node is `running`.
    pub fn check_earlier_steps(&mut self, first: usize, running: Value, carried: &[Carried]) -> Result<()> {
        let graph = &self.graph;
        for Asked { outputs, seeds, at } in &mut self.loops.asked[first..] {
            let (own, mut others): (Vec<&Carried>, Vec<_>) = carried
                .iter()
                .filter(|one| one.sort == Sort::Real)
                .partition(|one| seeds.iter().any(|&seed| stands_for(graph, seed, one.current)));
            let mut sources_of = |values: &[Value]| {
                let read = others.extract_if(.., |one| graph.reaches(values, &[one.current], seeds));
                Vec::from_iter(read.flat_map(|one| [one.first, one.next]))
            };
            let mut behind = sources_of(outputs);
            let mut is_missed =
                graph.reaches(&behind, &Vec::from_iter(own.iter().flat_map(|one| [one.first, one.next])), &[]);
            while let more = sources_of(&behind)
                && !more.is_empty()
            {
                behind.extend(more);
            }
            let older = Vec::from_iter(seeds.iter().copied().filter(|seed| seed.node < running.node));
            is_missed |= graph.reaches(&behind, &older, &[]);
            if is_missed {
                let advice = "compute it within this step, or take the derivative after the loop";
                return fail!(
                    &*at,
                    "`{at}` cannot see how an earlier step of the loop computed this from its variable; {advice}"
                );
            }
            outputs.extend(behind);
        }
        Ok(())
    }

    /// `results` are what the names hold after the loop.
    pub fn note_hidden(&mut self, carried: &[Carried], results: &[Value]) {
        let pairs = || carried.iter().zip(results).filter(|(one, _)| one.sort == Sort::Real);
        for (variable, &seed) in
            pairs().filter(|(_, seed)| matches!(self.graph.node(seed.node).operator, Operator::Variable(_)))
        {
            // After a `break`, the next value is a choice among those that the name had.
            let mut sources = vec![variable.first, variable.next];
            for k in 1.. {
                let Some(node) = sources.get(k).map(|source| self.graph.node(source.node)) else { break };
                match node.operator {
                    Operator::Variable(_) if self.graph.node(node.operands[0].node).operator == Operator::Select => {
                        sources.push(node.operands[0])
                    }
                    Operator::Select => {
                        sources.extend(Vec::from_iter(node.operands[1..].iter().filter(|x| !sources.contains(x))))
                    }
                    _ => {}
                }
            }
            let others = pairs().filter(|&(other, &result)| {
                result != seed && self.graph.reaches(&[other.first, other.next], &sources, &[])
            });
            self.loops.hidden.extend(others.map(|(_, &result)| [seed, result]));
        }
    }
}

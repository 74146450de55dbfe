//! The pass that differentiates.
//!
//! `rules` and `routines` state each node's local derivatives, `linearise` collects them, and `search` has them multiplied
//! out in several orders. Where a local derivative is singular although the whole is not, a first look at the formula states
//! a better rule for several nodes together: `lengths` at zero, `polar` where it is free, and `spectral` at repeated values.

mod accumulate;
mod exponentials;
mod flow;
mod lengths;
mod linearise;
mod merge;
mod polar;
mod polish;
mod routines;
mod rules;
mod search;
mod spectral;

use super::graph::Table;
use super::{Graph, Grid, NodeId, Value};
use flow::Flow;
use search::Effort;

/// One direction to differentiate in: the nodes that it changes, and how fast. Nothing flows through those from elsewhere.
pub type Variable = Vec<(Value, Value)>;

/// For some nodes, the variation that takes the place of the usual one.
type Rules = Table<NodeId, Value>;

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    /// The result is symmetric, so either triangle will do.
    Triangle,
}

pub enum Obstacle {
    /// This input depends on a variable, by code that the graph does not have.
    Opaque(usize),
    TooLarge,
}

/// One derivative on its way.
struct Pass<'a> {
    graph: &'a mut Graph,
    budget: &'a mut usize,
    variables: &'a [Variable],
    /// Each has the derivatives that are wanted. A rule may move some of them from a node's own variation to a term added here.
    outputs: Vec<Value>,
    rules: Rules,
}

impl Graph {
    /// A row for each output and a column for each variable. `budget` bounds the steps, and is left with the rest.
    pub fn jacobian(
        &mut self,
        outputs: &[Value],
        variables: &[Variable],
        wanted: Wanted,
        budget: &mut usize,
    ) -> Result<Grid, Obstacle> {
        let mut pass = Pass { graph: self, budget, variables, outputs: outputs.to_vec(), rules: Rules::default() };
        pass.add_limits_at_rest()?;
        pass.finish(Effort::Thorough(wanted, outputs))
    }
}

/// Each of the `nodes` alone. Nothing flows through those that are `held`.
fn each_of(nodes: &[Value], held: &[Value]) -> Vec<Variable> {
    let mut variables: Vec<Variable> = nodes.iter().map(|&node| vec![(node, Value::ONE)]).collect();
    variables.iter_mut().take(1).for_each(|first| first.extend(held.iter().map(|&node| (node, Value::ZERO))));
    variables
}

impl Pass<'_> {
    fn flow(&self) -> Flow {
        Flow::new(self.graph, &self.rules, self.variables, &self.outputs)
    }

    fn seeds(&self) -> Vec<Value> {
        self.variables.iter().flatten().map(|&(node, _)| node).collect()
    }

    fn finish(mut self, effort: Effort) -> Result<Grid, Obstacle> {
        let mut flow = self.flow();
        while self.state_pullbacks(&flow)? {
            flow = self.flow();
        }
        self.state_lengths(&flow);
        self.hold_idle_spins(&flow)?;
        self.cut_at_spectra(&flow)?;
        search::jacobian(self.graph, &self.rules, &self.outputs, self.variables, effort, self.budget)
    }

    /// A derivative that a rule needs, with `held` as constants.
    fn partials(&mut self, outputs: &[Value], nodes: &[Value], held: &[Value]) -> Result<Grid, Obstacle> {
        let (outputs, variables, rules) = (outputs.to_vec(), each_of(nodes, held), Rules::default());
        Pass { graph: self.graph, budget: self.budget, variables: &variables, outputs, rules }.finish(Effort::Quick)
    }

    /// How the outputs change with inputs that only the rules have.
    fn slopes_in(&mut self, markers: &[Value]) -> Result<Grid, Obstacle> {
        let variables = each_of(markers, &self.seeds());
        search::jacobian(self.graph, &self.rules, &self.outputs, &variables, Effort::Quick, self.budget)
    }

    fn add_to_output(&mut self, row: usize, term: Value) {
        if term != Value::ZERO {
            let own = self.graph.variation(self.outputs[row]);
            self.outputs[row] = self.graph.add(own, term);
        }
    }
}

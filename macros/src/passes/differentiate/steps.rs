//! The steps of one derivative, in order.

use super::flow::Flow;
use super::pass::{Obstacle, Pass, Rules, Variable, Wanted};
use super::search::{self, Effort};
use crate::graph::{Graph, Value};
use crate::linear::Grid;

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

    /// Whether a change of one of the `nodes` would reach an output, past none that is `held`.
    pub fn reaches(&self, outputs: &[Value], nodes: &[Value], held: &[Value]) -> bool {
        let flow = Flow::new(self, &Rules::default(), &each_of(nodes, held), outputs);
        outputs.iter().any(|output| flow.varies(output.node))
    }
}

/// Each of the `nodes` alone. Nothing flows through those that are `held`.
fn each_of(nodes: &[Value], held: &[Value]) -> Vec<Variable> {
    let mut variables: Vec<Variable> = nodes.iter().map(|&node| vec![(node, Value::ONE)]).collect();
    variables.iter_mut().take(1).for_each(|first| first.extend(held.iter().map(|&node| (node, Value::ZERO))));
    variables
}

impl Pass<'_> {
    pub fn flow(&self) -> Flow {
        Flow::new(self.graph, &self.rules, self.variables, &self.outputs)
    }

    pub fn seeds(&self) -> Vec<Value> {
        self.variables.iter().flatten().map(|&(node, _)| node).collect()
    }

    pub fn finish(mut self, effort: Effort) -> Result<Grid, Obstacle> {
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
    pub fn partials(&mut self, outputs: &[Value], nodes: &[Value], held: &[Value]) -> Result<Grid, Obstacle> {
        let (outputs, variables, rules) = (outputs.to_vec(), each_of(nodes, held), Rules::default());
        Pass { graph: self.graph, budget: self.budget, variables: &variables, outputs, rules }.finish(Effort::Quick)
    }

    /// How the outputs change with inputs that only the rules have.
    pub fn slopes_in(&mut self, markers: &[Value]) -> Result<Grid, Obstacle> {
        let variables = each_of(markers, &self.seeds());
        search::jacobian(self.graph, &self.rules, &self.outputs, &variables, Effort::Quick, self.budget)
    }

    pub fn add_to_output(&mut self, row: usize, term: Value) {
        if term != Value::ZERO {
            let own = self.graph.variation(self.outputs[row]);
            self.outputs[row] = self.graph.add(own, term);
        }
    }
}

//! Derivatives through `svd` and `symmetric_eigen`, where values may repeat.
//!
//! The vectors alone have no derivative at a repeat, but a *form* `u * diagonal(g) * vᵀ` has, by divided differences of `g`.
//! So the flow is cut at each form and at the values. What the outputs owe to a cut is then *pulled back* to the matrix in
//! one piece, which can be differentiated again: for the values it is itself a form, and for a form it has a rule of its own.
//! Further derivatives go through the vectors, and are NaN at a repeat.

mod divided;
mod forms;
mod frame;
mod tensor;

pub use frame::bare_variations;

use super::flow::Flow;
use super::pass::{Obstacle, Pass, Rules};
use crate::graph::routine::Pullback;
use crate::graph::{NodeId, Operator, Routine, Value};
use crate::linear::Grid;
use divided::{Functions, Station, cone};
use forms::{Form, Forms};
use frame::Frame;
use std::collections::BTreeMap;
use tensor::Tensor;

impl Pass<'_> {
    fn frame(&mut self, call: NodeId) -> Option<Frame> {
        let Operator::Routine(routine @ (Routine::Svd(..) | Routine::SymmetricEigen(_))) =
            self.graph.node(call).operator
        else {
            return None;
        };
        Some(Frame::new(self.graph, routine, call))
    }

    pub fn cut_at_spectra(&mut self, flow: &Flow) -> Result<(), Obstacle> {
        let frames: Vec<(usize, NodeId, Frame)> = flow
            .order
            .iter()
            .enumerate()
            .filter_map(|(position, &call)| Some((position, call, self.frame(call)?)))
            .collect();
        if frames.is_empty() {
            return Ok(());
        }
        let (forms, mut cuts) = (Forms::find(self, flow), Vec::new());
        for (position, call, frame) in &frames {
            let markers: Vec<Value> = frame.values.iter().map(|_| self.graph.input()).collect();
            for (value, &marker) in frame.values.iter().zip(&markers) {
                self.rules.insert(value.node, self.graph.variation(marker));
            }
            cuts.push((*position, frame, None, markers));
            let own = forms.all.iter().filter(|form| form.call == *call);
            cuts.extend(own.map(|form| (form.position, frame, Some(form), form.markers.values().copied().collect())));
        }
        // What one cut pulls back may flow on to an earlier one.
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.0));
        for (_, frame, form, markers) in cuts {
            let slopes = self.slopes_in(&markers)?;
            match form {
                _ if slopes.values.iter().all(|&slope| slope == Value::ZERO) => {}
                Some(form) => self.pull_form_back(frame, form, &slopes, &self.held_by(form, frame, &forms, flow))?,
                None => self.pull_values_back(frame, &slopes)?,
            }
        }
        Ok(())
    }

    /// Counts the work of some products of the frame's size.
    fn spend_on(&mut self, frame: &Frame, products: usize) -> Result<(), Obstacle> {
        *self.budget = self
            .budget
            .checked_sub(products * frame.matrix.values.len() * frame.values.len())
            .ok_or(Obstacle::TooLarge)?;
        Ok(())
    }

    fn pull_values_back(&mut self, frame: &Frame, slopes: &Grid) -> Result<(), Obstacle> {
        let change = frame.matrix.variation(self.graph);
        for (row, own) in slopes.values.chunks(slopes.columns).enumerate() {
            self.spend_on(frame, usize::from(own.iter().filter(|&&slope| slope != Value::ZERO).count() > 1))?;
            let mut inner = frame.zeros();
            inner.set_slice(0, 0, &Grid::from_diagonal(own));
            let term = frame.rebuilt(&inner, self.graph).dot(&change, self.graph);
            self.add_to_output(row, term);
        }
        Ok(())
    }

    /// What `g` reads besides the values.
    fn held_by(&self, form: &Form, frame: &Frame, forms: &Forms, flow: &Flow) -> Vec<Value> {
        let graph = &*self.graph;
        let is_pullback = |id: NodeId| {
            let rule = graph.node(id).operands.get(1).filter(|_| graph.node(id).operator == Operator::Varying);
            rule.is_some_and(|rule| matches!(graph.source(rule.node), Some((Routine::Pullback(_), ..))))
        };
        let is_inside = cone(graph, &form.g, &frame.values, |id| {
            forms.closed.contains(&id) || is_pullback(id) || flow.is_seeded(id)
        });
        let (mut is_seen, mut pending, mut held) = (vec![false; graph.len()], form.g.clone(), Vec::new());
        while let Some(value) = pending.pop() {
            let node = graph.node(value.node);
            let is_condition =
                matches!(node.operator, Operator::Less | Operator::LessEqual | Operator::Equal | Operator::And);
            if std::mem::replace(&mut is_seen[value.node], true)
                || graph.is_constant(value)
                || frame.values.contains(&value.unsigned())
            {
                continue;
            } else if is_inside[value.node] {
                pending.extend(&node.operands);
            } else if !is_condition {
                held.push(value.unsigned());
            }
        }
        held
    }

    fn pull_form_back(&mut self, frame: &Frame, form: &Form, slopes: &Grid, held: &[Value]) -> Result<(), Obstacle> {
        let (left, right) = (&frame.sides[form.sides.0], &frame.sides[form.sides.1]);
        let derivative =
            Tensor::diagonal(form.sides, &form.g).derivative(self, &Functions { frame, held }, Station::End)?;
        let mut flow = Flow::new(self.graph, &Rules::default(), self.variables, &[]);
        let (moving, still): (Vec<Value>, Vec<Value>) =
            held.iter().partition(|node| flow.visit(self.graph, &Rules::default(), node.node));
        let others = self.partials(&form.g, &moving, &[&frame.values[..], &still].concat())?;
        let (change, other_changes) = (frame.matrix.variation(self.graph), Grid::column(moving).variation(self.graph));
        let routine = Routine::Pullback(Pullback { shape: frame.matrix.shape(), sides: form.sides, held: held.len() });
        for (row, own) in slopes.values.chunks(slopes.columns).enumerate() {
            if own.iter().all(|&slope| slope == Value::ZERO) {
                continue;
            }
            self.spend_on(frame, 3)?;
            let (graph, mut inner) = (&mut *self.graph, frame.zeros());
            let mut weights = Grid::from_fn(left.rows, right.rows, |_, _| Value::ZERO);
            form.markers.keys().zip(own).for_each(|(&(i, j), &slope)| weights.values[i * right.rows + j] = slope);
            let turned = weights.between(left, right, graph);
            derivative.contract(graph, &turned, &mut inner);
            let rules = graph.routine(routine, [&frame.values[..1], &form.g, held, &weights.values].concat());
            let pulled = frame.rebuilt(&inner, graph);
            let pulled =
                pulled.zip(&frame.mirrored(Grid { values: rules, ..pulled }), |value, rule| graph.varying(value, rule));
            let through_g = turned.slice(0, 0, others.rows, others.rows).diagonal().transpose().product(&others, graph);
            let (first, second) = (pulled.dot(&change, graph), through_g.dot(&other_changes, graph));
            let term = graph.add(first, second);
            self.add_to_output(row, term);
        }
        Ok(())
    }

    /// States the rules of the pullbacks that have none yet, and returns whether there were any.
    pub fn state_pullbacks(&mut self, flow: &Flow) -> Result<bool, Obstacle> {
        let (mut found, mut known) = (false, BTreeMap::new());
        for &call in &flow.order {
            let Operator::Routine(routine @ Routine::Pullback(Pullback { sides, .. })) = self.graph.node(call).operator
            else {
                continue;
            };
            let (operands, results) = self.graph.matrices_of(routine, call);
            let [first, g, held, weights] = [0, 1, 2, 3].map(|k| &operands[k]);
            let source = self.graph.source(first.values[0].node).and_then(|(_, call, _)| self.frame(call));
            let Some(frame) = source else { unreachable!("a decomposition never folds") };
            let key = (sides, [&first.values[..], &g.values, &held.values].concat());
            if !known.contains_key(&key) {
                known.insert(
                    key.clone(),
                    self.second_derivative(&Functions { frame: &frame, held: &held.values }, sides, g)?,
                );
            }
            self.spend_on(&frame, 6)?;
            let ((derivative, change), graph, mut inner) = (&known[&key], &mut *self.graph, frame.zeros());
            let (left, right) = (&frame.sides[sides.0], &frame.sides[sides.1]);
            let turned_change = weights.variation(graph).between(left, right, graph);
            let turned = weights.between(left, right, graph);
            derivative.contract(graph, &turned_change, &mut inner);
            change.contract(graph, &turned, &mut inner);
            self.rules
                .extend(results[0].values.iter().map(|value| value.node).zip(frame.rebuilt(&inner, graph).values));
            found = true;
        }
        Ok(found)
    }

    /// The derivative of a form, and its variation.
    fn second_derivative(
        &mut self,
        functions: &Functions,
        sides: (usize, usize),
        g: &Grid,
    ) -> Result<(Tensor, Tensor), Obstacle> {
        let (frame, form) = (functions.frame, Tensor::diagonal(sides, &g.values));
        let derivative = form.derivative(self, functions, Station::Gauss)?;
        let slopes = self.partials(&derivative.coefficients(), &frame.values, functions.held)?;
        let (mut change, causes) = (derivative.variation(self.graph), frame.causes(self.graph));
        for turn in frame.turns() {
            let before = self.graph.len();
            let (rate, cause) = (
                derivative.per_cause(self.graph, functions, &slopes, &turn, Station::Middle),
                turn.cause(&causes, self.graph),
            );
            change.add_multiple(self.graph, &rate, cause);
            *self.budget = self.budget.checked_sub(self.graph.len() - before).ok_or(Obstacle::TooLarge)?;
        }
        Ok((derivative, change))
    }
}

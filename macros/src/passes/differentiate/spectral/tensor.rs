//! The derivatives of a form in its own vectors, where they are sparse.

use super::divided::{Functions, Station};
use super::frame::{Axis, Turn};
use crate::graph::{Graph, Value};
use crate::linear::Grid;
use crate::passes::differentiate::pass::{Obstacle, Pass};
use std::collections::BTreeMap;

/// A sum of outer products of vectors, and the coefficient of each.
#[derive(Default)]
pub struct Tensor(BTreeMap<Vec<Axis>, Value>);

impl Tensor {
    pub fn diagonal(sides: (usize, usize), g: &[Value]) -> Self {
        Self(g.iter().enumerate().map(|(k, &value)| (vec![(sides.0, k), (sides.1, k)], value)).collect())
    }

    pub fn coefficients(&self) -> Vec<Value> {
        self.0.values().copied().collect()
    }

    fn with(&self, coefficients: Vec<Value>) -> Self {
        Self(self.0.keys().cloned().zip(coefficients).collect())
    }

    pub fn add_multiple(&mut self, graph: &mut Graph, other: &Self, factor: Value) {
        other.0.iter().for_each(|(axes, &value)| self.add(graph, axes.clone(), factor, value));
    }

    fn add(&mut self, graph: &mut Graph, axes: Vec<Axis>, factor: Value, value: Value) {
        let sum = self.0.entry(axes).or_insert(Value::ZERO);
        *sum = graph.add_product(*sum, factor, value);
    }

    /// Its rate of change as the vectors turn.
    fn turned(&self, graph: &mut Graph, turn: &Turn) -> Self {
        let mut rate = Self::default();
        for (axes, &value) in &self.0 {
            for (slot, &(first, second, is_reversed)) in
                (0..axes.len()).flat_map(|k| turn.planes.iter().map(move |plane| (k, plane)))
            {
                if axes[slot] == first || axes[slot] == second {
                    let mut moved = axes.clone();
                    moved[slot] = if axes[slot] == first { second } else { first };
                    rate.add(graph, moved, Value::ONE.negated_if(is_reversed != (axes[slot] == second)), value);
                }
            }
        }
        rate
    }

    /// Its rate of change with a turn's cause. `slopes` has those of its coefficients, with a column for each value.
    pub fn per_cause(
        &self,
        graph: &mut Graph,
        functions: &Functions,
        slopes: &Grid,
        turn: &Turn,
        station: Station,
    ) -> Self {
        let share = graph.number(1.0 / turn.between.len() as f64);
        let along = Grid::from_fn(slopes.columns, 1, |k, _| {
            turn.between.iter().find(|part| part.0 == k).map_or(Value::ZERO, |part| share.negated_if(part.1))
        });
        let (numbers, slopes) =
            (self.turned(graph, turn), self.with(slopes.product(&along, graph).values).turned(graph, turn));
        numbers.with(functions.over_gap(graph, turn, &numbers.coefficients(), &slopes.coefficients(), station))
    }

    /// Its derivative, which has two more axes: those of `uᵀ dA v`.
    pub fn derivative(&self, pass: &mut Pass, functions: &Functions, station: Station) -> Result<Self, Obstacle> {
        let (frame, mut derivative) = (functions.frame, Self::default());
        let slopes = pass.partials(&self.coefficients(), &frame.values, functions.held)?;
        let mut add = |graph: &mut Graph, rate: &Self, (i, j, weight): (usize, usize, f64)| {
            let weight = graph.number(weight);
            for (axes, &value) in rate.0.iter().filter(|(_, value)| **value != Value::ZERO) {
                derivative.add(graph, [&axes[..], &[(0, i), (frame.right(), j)]].concat(), weight, value);
            }
        };
        for k in 0..frame.values.len() {
            add(pass.graph, &self.with(slopes.slice(0, k, slopes.rows, 1).values), (k, k, 1.0));
        }
        for turn in frame.turns() {
            let rate = self.per_cause(pass.graph, functions, &slopes, &turn, station);
            turn.causes.iter().for_each(|&cause| add(pass.graph, &rate, cause));
        }
        Ok(derivative)
    }

    /// Adds to `sum` its last two axes, after the first two have met the `weights`.
    pub fn contract(&self, graph: &mut Graph, weights: &Grid, sum: &mut Grid) {
        for (axes, &value) in &self.0 {
            let entry = &mut sum.values[axes[2].1 * sum.columns + axes[3].1];
            *entry = graph.add_product(*entry, value, weights[(axes[0].1, axes[1].1)]);
        }
    }

    pub fn variation(&self, graph: &mut Graph) -> Self {
        self.with(self.0.values().map(|&value| graph.variation(value)).collect())
    }
}

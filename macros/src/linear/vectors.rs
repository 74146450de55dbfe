//! The runtime's methods of these names, in the same order of operations.

use super::Grid;
use crate::graph::{Function, Graph, Value};

impl Grid {
    pub fn lerp(&self, other: &Self, fraction: Value, graph: &mut Graph) -> Self {
        let rest = graph.add(Value::ONE, -fraction);
        self.zip(other, |from, to| {
            let (from, to) = (graph.multiply(from, rest), graph.multiply(to, fraction));
            graph.add(from, to)
        })
    }

    pub fn angle(&self, other: &Self, graph: &mut Graph) -> Value {
        let (a, b) = (self.normalize(graph), other.normalize(graph));
        let sides = [a.minus(&b, graph), a.plus(&b, graph)].map(|side| side.magnitude(graph));
        let half = graph.call(Function::Atan2, &sides);
        graph.add(half, half)
    }

    pub fn transform_direction(&self, direction: &Self, graph: &mut Graph) -> Self {
        self.slice(0, 0, direction.rows, direction.rows).product(direction, graph)
    }

    pub fn transform_point(&self, point: &Self, graph: &mut Graph) -> Self {
        self.transform_direction(point, graph).plus(&self.slice(0, point.rows, point.rows, 1), graph)
    }

    pub fn project_point(&self, point: &Self, graph: &mut Graph) -> Self {
        let moved = self.product(&point.vcat(&Self::identity(1)), graph);
        moved.slice(0, 0, point.rows, 1).map(|entry| graph.divide(entry, moved.values[point.rows]))
    }
}

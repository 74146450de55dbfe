//! A matrix of graph values, and the operations on entries and products.
//!
//! Callers check shapes, because only they can point at the user's token.

use crate::graph::{Graph, Value};
use std::ops::Index;

#[derive(Clone, Debug)]
pub struct Grid {
    pub rows: usize,
    pub columns: usize,
    /// Row by row.
    pub values: Vec<Value>,
}

impl Index<(usize, usize)> for Grid {
    type Output = Value;
    fn index(&self, (i, j): (usize, usize)) -> &Value {
        &self.values[i * self.columns + j]
    }
}

impl Grid {
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> Value) -> Self {
        let values = (0..rows * columns).map(|k| entry(k / columns, k % columns)).collect();
        Self { rows, columns, values }
    }

    pub fn from_diagonal(diagonal: &[Value]) -> Self {
        let size = diagonal.len();
        Self::from_fn(size, size, |i, j| if i == j { diagonal[i] } else { Value::ZERO })
    }

    pub fn column(values: Vec<Value>) -> Self {
        Self { rows: values.len(), columns: 1, values }
    }

    pub fn identity(size: usize) -> Self {
        Self::from_diagonal(&vec![Value::ONE; size])
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    pub fn is_vector(&self) -> bool {
        self.rows == 1 || self.columns == 1
    }

    pub fn map(&self, mut change: impl FnMut(Value) -> Value) -> Self {
        Self::from_fn(self.rows, self.columns, |i, j| change(self[(i, j)]))
    }

    pub fn zip(&self, other: &Self, mut combine: impl FnMut(Value, Value) -> Value) -> Self {
        Self::from_fn(self.rows, self.columns, |i, j| combine(self[(i, j)], other[(i, j)]))
    }

    pub fn transpose(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |i, j| self[(j, i)])
    }

    pub fn slice(&self, top: usize, left: usize, rows: usize, columns: usize) -> Self {
        Self::from_fn(rows, columns, |i, j| self[(top + i, left + j)])
    }

    pub fn set_slice(&mut self, top: usize, left: usize, block: &Self) {
        for (i, row) in block.values.chunks(block.columns).enumerate() {
            self.values[(top + i) * self.columns + left..][..row.len()].copy_from_slice(row);
        }
    }

    pub fn diagonal(&self) -> Self {
        Self::from_fn(self.rows.min(self.columns), 1, |k, _| self[(k, k)])
    }

    pub fn vcat(&self, below: &Self) -> Self {
        let values = [&self.values[..], &below.values[..]].concat();
        Self { rows: self.rows + below.rows, columns: self.columns, values }
    }

    pub fn hcat(&self, right: &Self) -> Self {
        self.transpose().vcat(&right.transpose()).transpose()
    }

    pub fn product(&self, other: &Self, graph: &mut Graph) -> Self {
        Self::from_fn(self.rows, other.columns, |i, j| {
            (0..self.columns).fold(Value::ZERO, |sum, k| graph.add_product(sum, self[(i, k)], other[(k, j)]))
        })
    }

    pub fn dot(&self, other: &Self, graph: &mut Graph) -> Value {
        let pairs = self.values.iter().zip(&other.values);
        pairs.fold(Value::ZERO, |sum, (&a, &b)| graph.add_product(sum, a, b))
    }

    pub fn magnitude(&self, graph: &mut Graph) -> Value {
        let square = self.dot(self, graph);
        graph.length(square, &self.values)
    }

    pub fn normalize(&self, graph: &mut Graph) -> Self {
        let magnitude = self.magnitude(graph);
        self.map(|entry| graph.direction(entry, magnitude))
    }

    pub fn sum(&self, graph: &mut Graph) -> Value {
        self.values.iter().fold(Value::ZERO, |sum, &value| graph.add(sum, value))
    }

    /// Never fused, so that parallel vectors give exactly zero.
    pub fn cross(&self, other: &Self, graph: &mut Graph) -> Self {
        Self::from_fn(self.rows, self.columns, |i, j| {
            let (next, last) = ((i + j + 1) % 3, (i + j + 2) % 3);
            let forward = graph.multiply(self.values[next], other.values[last]);
            let backward = graph.multiply(self.values[last], other.values[next]);
            graph.add(forward, -backward)
        })
    }
}

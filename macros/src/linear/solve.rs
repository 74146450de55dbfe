//! Solves that do not pivot, and so keep known zeros. They follow the runtime's order of operations.

use super::{Grid, Triangle};
use crate::graph::{Function, Graph, Value};

impl Grid {
    /// `L` with `L * Lᵀ == self`, from the lower triangle.
    pub fn cholesky_lower(&self, graph: &mut Graph) -> Self {
        let (size, mut lower) = (self.rows, self.map(|_| Value::ZERO));
        for j in 0..size {
            let mut scale = Value::ONE;
            for i in j..size {
                let rest = (0..j).fold(self[(i, j)], |rest, k| graph.add_product(rest, -lower[(i, k)], lower[(j, k)]));
                lower.values[i * size + j] = if i == j {
                    let root = graph.call(Function::Sqrt, &[rest]);
                    scale = graph.divide(Value::ONE, root);
                    root
                } else {
                    graph.multiply(rest, scale)
                };
            }
        }
        lower
    }

    /// By `L * D * Lᵀ`, from the lower triangle. `None` if a pivot is zero whatever the inputs are.
    pub fn solve_symmetric(&self, b: &Self, graph: &mut Graph) -> Option<Self> {
        // `scaled` is `L * D`.
        let (size, mut lower, mut scaled, mut scales) =
            (self.rows, Self::identity(self.rows), self.clone(), Vec::new());
        for j in 0..size {
            for i in j..size {
                let rest = (0..j).fold(self[(i, j)], |rest, k| graph.add_product(rest, -scaled[(i, k)], lower[(j, k)]));
                scaled.values[i * size + j] = rest;
                if i == j {
                    scales.push(graph.reciprocal(rest)?);
                } else {
                    lower.values[i * size + j] = graph.multiply(rest, scales[j]);
                }
            }
        }
        let forward = lower.solve_triangular(Triangle::Lower, b, graph)?;
        let divided = Self::from_fn(size, b.columns, |i, j| graph.multiply(forward[(i, j)], scales[i]));
        lower.transpose().solve_triangular(Triangle::Upper, &divided, graph)
    }

    /// Reads only that triangle. `None` if the diagonal has a zero whatever the inputs are.
    pub fn solve_triangular(&self, triangle: Triangle, b: &Self, graph: &mut Graph) -> Option<Self> {
        let row = |step: usize| if triangle == Triangle::Lower { step } else { self.rows - 1 - step };
        let mut x = b.clone();
        for (step, i) in (0..self.rows).map(row).enumerate() {
            if graph.residue(self[(i, i)]).is_zero() {
                return None;
            }
            for j in 0..b.columns {
                let rest =
                    (0..step).map(row).fold(b[(i, j)], |rest, k| graph.add_product(rest, -self[(i, k)], x[(k, j)]));
                x.values[i * b.columns + j] = graph.divide(rest, self[(i, i)]);
            }
        }
        Some(x)
    }
}

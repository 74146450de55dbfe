//! Determinants and inverses.
//!
//! The closed forms fuse nothing, so `[a a; b b]` has determinant zero. The runtime's vector
//! code follows their order of operations exactly, and a test compares the bits.

use super::Grid;
use crate::graph::{Graph, Routine, Value};

/// Larger matrices need pivoting, which is the runtime's job.
pub const CLOSED_FORM_LIMIT: usize = 4;

impl Grid {
    /// Expands along the first column.
    pub fn determinant(&self, graph: &mut Graph) -> Value {
        (0..self.rows).fold(Value::ZERO, |sum, i| {
            let cofactor = self.cofactor(i, 0, graph);
            let term = graph.multiply(self[(i, 0)], cofactor);
            graph.add(sum, term)
        })
    }

    pub fn adjugate(&self, graph: &mut Graph) -> Self {
        Self::from_fn(self.rows, self.rows, |i, j| self.cofactor(j, i, graph))
    }

    /// The determinant at any size. Its terms may leave the range although it does not, so the runtime checks a closed form.
    pub fn safe_determinant(&self, graph: &mut Graph) -> Value {
        if self.rows > CLOSED_FORM_LIMIT {
            return graph.routine(Routine::Determinant(self.rows), self.values.clone())[0];
        }
        let closed = graph.wrapping(|graph| self.determinant(graph));
        if closed.is_trivial() || self.values.iter().any(|entry| entry.node == closed.node) {
            return closed;
        }
        let uses = graph.uses(&[closed]);
        let needed = self.map(|entry| if uses[entry.node] > 0 || entry.is_trivial() { entry } else { Value::ZERO });
        graph.routine(Routine::ClosedDeterminant(self.rows), [&[closed], &needed.values[..]].concat())[0]
    }

    /// `None` if the matrix is singular whatever its inputs are.
    pub fn inverse(&self, graph: &mut Graph) -> Option<Self> {
        if self.rows > CLOSED_FORM_LIMIT {
            let values = graph.routine(Routine::Inverse(self.rows), self.values.clone());
            // An inverse that is all zeros stands for none.
            return values.iter().any(|&value| value != Value::ZERO).then_some(Self { values, ..*self });
        }
        let determinant = self.determinant(graph);
        let scale = graph.reciprocal(determinant)?;
        Some(self.adjugate(graph).map(|cofactor| {
            let entry = graph.multiply(cofactor, scale);
            graph.simplify(entry)
        }))
    }

    /// The permanent: the determinant's terms, all with a plus sign.
    pub fn permanent(&self, graph: &mut Graph) -> Value {
        let all: Vec<usize> = (0..self.rows).collect();
        self.permanent_of(&all, &all, graph)
    }

    fn cofactor(&self, row: usize, column: usize, graph: &mut Graph) -> Value {
        let all: Vec<usize> = (0..self.rows).collect();
        self.minor(&without(&all, row), &without(&all, column), (row + column) % 2 == 1, graph)
    }

    /// The sign goes on the terms, where it turns additions into subtractions for free.
    fn minor(&self, rows: &[usize], columns: &[usize], negated: bool, graph: &mut Graph) -> Value {
        // Keeping rows 0 and 1, or 2 and 3, together lets all cofactors share twelve minors.
        let along = match *rows {
            [] => return Value::ONE,
            [0, 1, last] => last,
            [first, ..] => first,
        };
        let rest = without(rows, along);
        columns.iter().enumerate().fold(Value::ZERO, |sum, (position, &column)| {
            let minor = self.minor(&rest, &without(columns, column), false, graph);
            let term = graph.multiply(self[(along, column)], minor);
            graph.add(sum, term.negated_if(negated != (position % 2 == 1)))
        })
    }

    /// Pairs the first half of the rows with every choice of as many columns.
    fn permanent_of(&self, rows: &[usize], columns: &[usize], graph: &mut Graph) -> Value {
        if let ([i], [j]) = (rows, columns) {
            return self[(*i, *j)];
        }
        let (upper, lower) = rows.split_at(rows.len() / 2);
        let choices = (0..1_u32 << columns.len()).filter(|choice| choice.count_ones() as usize == upper.len());
        choices.fold(Value::ZERO, |sum, choice| {
            let side = |bit: u32| -> Vec<usize> {
                (0..columns.len()).filter(|k| choice >> k & 1 == bit).map(|k| columns[k]).collect()
            };
            let above = self.permanent_of(upper, &side(1), graph);
            let below = self.permanent_of(lower, &side(0), graph);
            let term = graph.multiply(above, below);
            graph.add(sum, term)
        })
    }
}

fn without(indices: &[usize], removed: usize) -> Vec<usize> {
    indices.iter().copied().filter(|&index| index != removed).collect()
}

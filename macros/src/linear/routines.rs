//! Calls of the algorithms that a formula leaves to the runtime.

use super::{Grid, Layout, Triangle};
use crate::graph::{Function, Graph, Node, NodeId, Operator, Routine, Value};

/// From this many terms, a dense product is quicker in the runtime's vector code, and far quicker to compile.
const DELEGATED_TERMS: usize = 1024;

impl Grid {
    /// Cuts a list of entries into matrices.
    pub fn split(mut values: &[Value], shapes: &[(usize, usize)]) -> Vec<Self> {
        let take = |&(rows, columns): &(usize, usize)| {
            let own;
            (own, values) = values.split_at(rows * columns);
            Self { rows, columns, values: own.to_vec() }
        };
        shapes.iter().map(take).collect()
    }

    /// The product, by the runtime if it is large and nearly dense. Finite results have the same bits either way.
    pub fn large_product(&self, other: &Self, graph: &mut Graph) -> Self {
        let all = self.values.len() * other.columns;
        let count = |grid: Self| grid.values.iter().filter(|value| !value.is_trivial()).count();
        let terms = |k: usize| count(self.slice(0, k, self.rows, 1)) * count(other.slice(k, 0, 1, other.columns));
        if all < DELEGATED_TERMS || 4 * (0..self.columns).map(terms).sum::<usize>() < 3 * all {
            return self.product(other, graph);
        }
        let routine = Routine::Product(self.rows, self.columns, other.columns);
        let values = graph.routine(routine, [&self.values[..], &other.values[..]].concat());
        Self { rows: self.rows, columns: other.columns, values }
    }

    /// `u`, `values` and `v`, with any reflection moved into the last value.
    pub fn svd_rotations(&self, graph: &mut Graph) -> [Self; 3] {
        let (routine, last) = (Routine::Svd(self.rows, self.rows), self.rows - 1);
        let factors = Self::split(&graph.routine(routine, self.values.clone()), &routine.result_shapes());
        let [u, v] = [0, 2].map(|k| factors[k].safe_determinant(graph));
        let both = graph.multiply(u, v);
        [(0, u), (1, both), (2, v)].map(|(k, sign)| {
            let factor = &factors[k];
            Self::from_fn(factor.rows, factor.columns, |i, j| {
                graph.multiply(factor[(i, j)], if [j, i][k % 2] == last { sign } else { Value::ONE })
            })
        })
    }

    pub fn nearest_semidefinite(&self, graph: &mut Graph) -> Self {
        self.with_eigenvalues(graph, Graph::positive_part)
    }

    pub fn with_eigenvalues(&self, graph: &mut Graph, change: fn(&mut Graph, Value) -> Value) -> Self {
        if self.rows <= 1 {
            return self.map(|value| change(graph, value));
        }
        let routine = Routine::SymmetricEigen(self.rows);
        let factors = Self::split(&graph.routine(routine, self.values.clone()), &routine.result_shapes());
        Self::from_diagonal(&factors[0].map(|value| change(graph, value)).values)
            .congruent(&factors[1].transpose(), graph)
    }

    /// `otherᵀ * self * other`, for a symmetric matrix.
    pub fn congruent(&self, other: &Self, graph: &mut Graph) -> Self {
        Layout::symmetric(other.columns, Triangle::Upper).impose(&self.between(other, other, graph))
    }

    pub fn plus(&self, other: &Self, graph: &mut Graph) -> Self {
        self.zip(other, |a, b| graph.add(a, b))
    }

    pub fn variation(&self, graph: &mut Graph) -> Self {
        self.map(|entry| graph.variation(entry))
    }

    pub fn minus(&self, other: &Self, graph: &mut Graph) -> Self {
        self.zip(other, |a, b| graph.add(a, -b))
    }

    /// `leftᵀ * self * right`.
    pub fn between(&self, left: &Self, right: &Self, graph: &mut Graph) -> Self {
        left.transpose().product(self, graph).product(right, graph)
    }
}

impl Graph {
    /// Unlike a maximum, it keeps a NaN.
    pub fn positive_part(&mut self, value: Value) -> Value {
        let is_negative = self.compare(Operator::Less, value, Value::ZERO);
        self.select(is_negative, Value::ZERO, value)
    }

    /// The results. A product may still be a known zero, and an inverse 0 or 1.
    pub fn routine(&mut self, routine: Routine, operands: Vec<Value>) -> Vec<Value> {
        let known = routine.evaluate(&operands.iter().map(|&operand| self.residue(operand)).collect::<Vec<_>>());
        let is_sign = matches!(routine, Routine::Determinant(n) | Routine::ClosedDeterminant(n) if self.is_orthogonal(&operands[operands.len() - n * n..], n));
        let call = self.intern(Operator::Routine(routine), operands, false);
        let count = routine.result_shapes().iter().map(|(rows, columns)| rows * columns).sum();
        let output = |k: usize| {
            let output = self.intern_as(Operator::Output(k), vec![call], false, known.as_ref().map(|known| known[k]));
            if let Routine::Inverse(_) | Routine::Cofactors(_) = routine { self.simplify(output) } else { output }
        };
        let mut results: Vec<Value> = (0..count).map(output).collect();
        if is_sign {
            results[0] = self.call(Function::Signum, &results);
        } else if let Routine::Polar(n, _) = routine {
            let stretch = Grid { rows: n, columns: n, values: results.split_off(n * n) };
            results.extend(Layout::symmetric(n, Triangle::Upper).impose(&stretch).values);
        }
        results
    }

    /// Whether the entries are those of a decomposition's vectors, or of their transpose. Their determinant is then a sign, and
    /// has a derivative even where they have none.
    fn is_orthogonal(&self, entries: &[Value], n: usize) -> bool {
        let Some((routine, call, first)) = self.source(entries[0].node) else { return false };
        let is_start = match routine {
            Routine::Svd(rows, columns) => (rows, columns) == (n, n) && (first == 0 || first == n * n + n),
            routine => routine == Routine::SymmetricEigen(n) && first == n,
        };
        let is_at = |k: usize, place: usize| {
            self.source(entries[k].node) == Some((routine, call, first + place)) && !entries[k].negated
        };
        is_start && ((0..n * n).all(|k| is_at(k, k)) || (0..n * n).all(|k| is_at(k, k % n * n + k / n)))
    }

    /// The routine whose result this is, its node, and which result.
    pub fn source(&self, id: NodeId) -> Option<(Routine, NodeId, usize)> {
        let Node { operator: Operator::Output(k), operands } = self.node(id) else { return None };
        let Operator::Routine(routine) = self.node(operands[0].node).operator else { return None };
        Some((routine, operands[0].node, *k))
    }

    /// The operands and the results of the routine at `call`.
    pub fn matrices_of(&mut self, routine: Routine, call: NodeId) -> (Vec<Grid>, Vec<Grid>) {
        let operands = self.node(call).operands.clone();
        let results = Grid::split(&self.routine(routine, operands.clone()), &routine.result_shapes());
        (Grid::split(&operands, &routine.operand_shapes()), results)
    }
}

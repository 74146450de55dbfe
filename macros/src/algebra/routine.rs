//! The matrix algorithms that a formula leaves to the runtime: their shapes, and what is provable of them.

use super::residue::Number;
use super::{Function, Graph, Grid, Layout, Node, NodeId, Operator, Residue, Triangle, Value, Words, words};

/// From this many terms, a dense product is quicker in the runtime's vector code, and far quicker to compile.
const DELEGATED_TERMS: usize = 1024;

/// Each holds its sizes. Operands and results are matrices, row by row, one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    Product(usize, usize, usize),
    Inverse(usize),
    Determinant(usize),
    /// Its first operand is the closed form, which is the result unless its terms leave the range.
    ClosedDeterminant(usize),
    /// `orthogonal` and `symmetric`. With `true`, the first is a rotation.
    Polar(usize, bool),
    /// `u`, `values` and `v`.
    Svd(usize, usize),
    /// `values` and `vectors`.
    SymmetricEigen(usize),
    /// Of a determinant and its matrix.
    Cofactors(usize),
    /// `left`, `pivots` and `right`, for which `left * a * right` is diagonal. The outer two have a determinant of one.
    /// Then come the reciprocals of the pivots, with one for that of zero.
    Diagonalised(usize),
    /// Of a scale and a symmetric matrix, whose directions that are rounding error beside the scale are left out.
    SemidefiniteInverse(usize),
    /// `x` to the power `p - 1`, of `x`, `p` and `x` to the power `p`.
    LowerPower,
    /// It only states a rule, and never runs.
    Pullback(Pullback),
}

/// The gradient in a matrix of `weights.dot(left * diagonal(g) * rightᵀ)`, where the outer two are among its singular vectors
/// or eigenvectors. The operands are its first value, `g`, what `g` has read besides the values, and the weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pullback {
    pub shape: (usize, usize),
    /// For each of the two, 0 for `u` and 1 for `v`.
    pub sides: (usize, usize),
    pub held: usize,
}

words! { struct Pullback { shape, sides, held } }

words! { enum Routine {
    Product(r, k, c), Inverse(n), Determinant(n), ClosedDeterminant(n), Polar(n, is_rotation), Svd(r, c),
    SymmetricEigen(n), Cofactors(n), Diagonalised(n), SemidefiniteInverse(n), LowerPower, Pullback(pullback)
} }

impl Routine {
    pub fn operand_shapes(self) -> Vec<(usize, usize)> {
        match self {
            Self::Product(rows, inner, columns) => vec![(rows, inner), (inner, columns)],
            Self::ClosedDeterminant(n) | Self::Cofactors(n) | Self::SemidefiniteInverse(n) => vec![(1, 1), (n, n)],
            Self::Diagonalised(n) => vec![(n, n)],
            Self::LowerPower => vec![(1, 3)],
            Self::Pullback(Pullback { shape: (r, c), sides, held }) => {
                vec![(1, 1), (r.min(c), 1), (held, 1), ([r, c][sides.0], [r, c][sides.1])]
            }
            Self::Svd(rows, columns) => vec![(rows, columns)],
            Self::Inverse(n) | Self::Determinant(n) | Self::Polar(n, _) | Self::SymmetricEigen(n) => vec![(n, n)],
        }
    }

    pub fn result_shapes(self) -> Vec<(usize, usize)> {
        match self {
            Self::Product(rows, _, columns) => vec![(rows, columns)],
            Self::Inverse(n) | Self::Cofactors(n) | Self::SemidefiniteInverse(n) => vec![(n, n)],
            Self::Diagonalised(n) => vec![(n, n), (1, n), (n, n), (1, n)],
            Self::Pullback(pullback) => vec![pullback.shape],
            Self::Determinant(_) | Self::ClosedDeterminant(_) | Self::LowerPower => vec![(1, 1)],
            Self::Polar(n, _) => vec![(n, n), (n, n)],
            Self::Svd(r, c) => vec![(r, r.min(c)), (r.min(c), 1), (c, r.min(c))],
            Self::SymmetricEigen(n) => vec![(n, 1), (n, n)],
        }
    }

    /// The results as algebra, or `None` where nothing is known. The inverse of a singular matrix is zero.
    pub fn evaluate<N: Number>(self, operands: &[N]) -> Option<Vec<N>> {
        let zero = N::from(Residue::ZERO);
        Some(match self {
            Self::Product(rows, inner, columns) => {
                let (a, b) = operands.split_at(rows * inner);
                let entry =
                    |i: usize, j: usize| (0..inner).fold(zero, |sum, k| sum + a[i * inner + k] * b[k * columns + j]);
                (0..rows * columns).map(|k| entry(k / columns, k % columns)).collect()
            }
            Self::Inverse(n) => eliminate(operands, n).map_or(vec![zero; n * n], |(_, inverse)| inverse),
            Self::Determinant(n) => vec![eliminate(operands, n).map_or(zero, |(determinant, _)| determinant)],
            Self::ClosedDeterminant(_) => vec![operands[0]],
            Self::Cofactors(n) => {
                let (determinant, inverse) = eliminate(&operands[1..], n)?;
                (0..n * n).map(|k| determinant * inverse[k % n * n + k / n]).collect()
            }
            _ => return None,
        })
    }
}

/// Gauss-Jordan elimination: the determinant and the inverse.
fn eliminate<N: Number>(entries: &[N], size: usize) -> Option<(N, Vec<N>)> {
    let unit = |i: usize| (0..size).map(move |j| N::from(Residue::integer(u64::from(i == j))));
    let mut rows: Vec<Vec<N>> =
        entries.chunks(size).enumerate().map(|(i, row)| row.iter().copied().chain(unit(i)).collect()).collect();
    let mut determinant = N::from(Residue::ONE);
    for k in 0..size {
        let (found, scale) = (k..size).find_map(|i| Some((i, rows[i][k].inverse()?)))?;
        rows.swap(k, found);
        determinant = determinant * if found == k { rows[k][k] } else { -rows[k][k] };
        let pivot_row: Vec<N> = rows[k].iter().map(|&entry| entry * scale).collect();
        for row in &mut rows {
            let factor = row[k];
            row.iter_mut().zip(&pivot_row).for_each(|(entry, &above)| *entry = *entry - factor * above);
        }
        rows[k] = pivot_row;
    }
    Some((determinant, rows.into_iter().flat_map(|row| row[size..].to_vec()).collect()))
}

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

    pub(super) fn plus(&self, other: &Self, graph: &mut Graph) -> Self {
        self.zip(other, |a, b| graph.add(a, b))
    }

    pub(super) fn variation(&self, graph: &mut Graph) -> Self {
        self.map(|entry| graph.variation(entry))
    }

    pub(super) fn minus(&self, other: &Self, graph: &mut Graph) -> Self {
        self.zip(other, |a, b| graph.add(a, -b))
    }

    /// `leftᵀ * self * right`.
    pub(super) fn between(&self, left: &Self, right: &Self, graph: &mut Graph) -> Self {
        left.transpose().product(self, graph).product(right, graph)
    }
}

impl Graph {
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
    pub(super) fn source(&self, id: NodeId) -> Option<(Routine, NodeId, usize)> {
        let Node { operator: Operator::Output(k), operands } = self.node(id) else { return None };
        let Operator::Routine(routine) = self.node(operands[0].node).operator else { return None };
        Some((routine, operands[0].node, *k))
    }

    /// The operands and the results of the routine at `call`.
    pub(super) fn matrices_of(&mut self, routine: Routine, call: NodeId) -> (Vec<Grid>, Vec<Grid>) {
        let operands = self.node(call).operands.clone();
        let results = Grid::split(&self.routine(routine, operands.clone()), &routine.result_shapes());
        (Grid::split(&operands, &routine.operand_shapes()), results)
    }
}

//! The matrix algorithms that a formula leaves to the runtime: what is provable of them, and their derivatives.

use super::residue::Number;
use super::{Graph, Grid, Layout, NodeId, Operator, Residue, Triangle, Value, Words, words};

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
}

words! { enum Routine {
    Product(r, k, c), Inverse(n), Determinant(n), ClosedDeterminant(n), Polar(n, is_rotation), Svd(r, c),
    SymmetricEigen(n)
} }

impl Routine {
    pub fn operand_shapes(self) -> Vec<(usize, usize)> {
        match self {
            Self::Product(rows, inner, columns) => vec![(rows, inner), (inner, columns)],
            Self::ClosedDeterminant(n) => vec![(1, 1), (n, n)],
            Self::Svd(rows, columns) => vec![(rows, columns)],
            Self::Inverse(n) | Self::Determinant(n) | Self::Polar(n, _) | Self::SymmetricEigen(n) => vec![(n, n)],
        }
    }

    pub fn result_shapes(self) -> Vec<(usize, usize)> {
        match self {
            Self::Product(rows, _, columns) => vec![(rows, columns)],
            Self::Inverse(n) => vec![(n, n)],
            Self::Determinant(_) | Self::ClosedDeterminant(_) => vec![(1, 1)],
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
            Self::Polar(..) | Self::Svd(..) | Self::SymmetricEigen(_) => return None,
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

    fn minus(&self, other: &Self, graph: &mut Graph) -> Self {
        self.zip(other, |a, b| graph.add(a, -b))
    }

    /// `leftᵀ * self * right`.
    fn between(&self, left: &Self, right: &Self, graph: &mut Graph) -> Self {
        left.transpose().product(self, graph).product(right, graph)
    }
}

impl Graph {
    /// The results. A product may still be a known zero, and an inverse 0 or 1.
    pub fn routine(&mut self, routine: Routine, operands: Vec<Value>) -> Vec<Value> {
        let known = routine.evaluate(&operands.iter().map(|&operand| self.residue(operand)).collect::<Vec<_>>());
        let call = self.intern(Operator::Routine(routine), operands, false);
        let count = routine.result_shapes().iter().map(|(rows, columns)| rows * columns).sum();
        let output = |k: usize| {
            let output = self.intern_as(Operator::Output(k), vec![call], false, known.as_ref().map(|known| known[k]));
            if let Routine::Inverse(_) = routine { self.simplify(output) } else { output }
        };
        let mut results: Vec<Value> = (0..count).map(output).collect();
        if let Routine::Polar(n, _) = routine {
            let stretch = Grid { rows: n, columns: n, values: results.split_off(n * n) };
            results.extend(Layout::symmetric(n, Triangle::Upper).impose(&stretch).values);
        }
        results
    }

    /// The variation of each result of the routine at `call`.
    pub(super) fn routine_variations(&mut self, routine: Routine, call: NodeId) -> Vec<Value> {
        let operands = self.node(call).operands.clone();
        let results = Grid::split(&self.routine(routine, operands.clone()), &routine.result_shapes());
        let operands = Grid::split(&operands, &routine.operand_shapes());
        let changes: Vec<Grid> = operands.iter().map(|grid| grid.map(|entry| self.variation(entry))).collect();
        let (a, da, y) = (&operands[0], &changes[0], &results[0]);
        let variations = match routine {
            Routine::Product(..) => {
                let (left, right) = (da.product(&operands[1], self), a.product(&changes[1], self));
                vec![left.zip(&right, |left, right| self.add(left, right))]
            }
            Routine::Inverse(_) => vec![da.between(&y.transpose(), y, self).map(|entry| -entry)],
            Routine::Determinant(_) => {
                let relative = a.inverse(self).map_or(Value::ZERO, |inverse| inverse.transpose().dot(da, self));
                vec![y.map(|determinant| self.multiply(determinant, relative))]
            }
            Routine::ClosedDeterminant(_) => vec![da.clone()],
            Routine::Polar(..) => self.polar_variations(da, y, &results[1]),
            Routine::Svd(..) => self.svd_variations(da, y, &results[1].values, &results[2]),
            Routine::SymmetricEigen(n) => {
                let turned = Layout::symmetric(n, Triangle::Lower).impose(da).between(&results[1], &results[1], self);
                let spin = Grid::from_fn(n, n, |i, j| {
                    let gap = self.add(y.values[j], -y.values[i]);
                    if i == j { Value::ZERO } else { self.divide(turned[(i.max(j), i.min(j))], gap) }
                });
                vec![turned.diagonal(), results[1].product(&spin, self)]
            }
        };
        variations.into_iter().flat_map(|grid| grid.values).collect()
    }

    /// `dR = R * W`, where `W * S + S * W = Rᵀ * dA - dAᵀ * R`. That needs no singular vectors, so values may repeat.
    fn polar_variations(&mut self, da: &Grid, rotation: &Grid, stretch: &Grid) -> Vec<Grid> {
        let n = da.rows;
        let pairs: Vec<(usize, usize)> = (0..n).flat_map(|i| (0..i).map(move |j| (i, j))).collect();
        let skew = |entries: &[Value]| {
            let at = |pair: (usize, usize)| pairs.iter().position(|&other| other == pair).map(|k| entries[k]);
            Grid::from_fn(n, n, |i, j| at((i, j)).or(at((j, i)).map(|entry| -entry)).unwrap_or(Value::ZERO))
        };
        let below_diagonal = |m: &Grid, graph: &mut Self| -> Vec<Value> {
            pairs.iter().map(|&(i, j)| graph.add(m[(i, j)], -m[(j, i)])).collect()
        };
        let units = Grid::identity(pairs.len());
        let rows = (0..pairs.len()).flat_map(|k| {
            let product = skew(&units.slice(k, 0, 1, pairs.len()).values).product(stretch, self);
            below_diagonal(&product, self)
        });
        let system = Grid { values: rows.collect(), ..units };
        let turned = rotation.transpose().product(da, self);
        let imbalance = Grid::column(below_diagonal(&turned, self));
        let spin = skew(&system.solve_symmetric(&imbalance, self).unwrap_or(imbalance).values);
        let from_spin = spin.product(stretch, self);
        vec![rotation.product(&spin, self), turned.minus(&from_spin, self)]
    }

    fn svd_variations(&mut self, da: &Grid, u: &Grid, values: &[Value], v: &Grid) -> Vec<Grid> {
        let turned = da.between(u, v, self);
        let mut side = |own: &Grid, other: &Grid, da: &Grid, turned: &Grid| {
            let spin = Grid::from_fn(values.len(), values.len(), |i, j| {
                let (gap, sum) = (self.add(values[j], -values[i]), self.add(values[j], values[i]));
                let (first, squares) = (self.multiply(turned[(i, j)], values[j]), self.multiply(gap, sum));
                let mixed = self.add_product(first, turned[(j, i)], values[i]);
                if i == j { Value::ZERO } else { self.divide(mixed, squares) }
            });
            let within = own.product(&spin, self);
            if own.rows == own.columns {
                return within;
            }
            let outside = da.product(other, self).minus(&own.product(turned, self), self);
            Grid::from_fn(own.rows, own.columns, |i, j| {
                let scaled = self.divide(outside[(i, j)], values[j]);
                self.add(within[(i, j)], scaled)
            })
        };
        vec![side(u, v, da, &turned), turned.diagonal(), side(v, u, &da.transpose(), &turned.transpose())]
    }
}

//! Makes a Hessian positive semidefinite where that is cheapest. Each shortcut is proved, and keeps one that already is.
//!
//! Coordinates that only repeat others, as those of one corner do when an energy ignores translation, are left out. And an
//! energy that does not change when its matrix is rotated has a Hessian of blocks at the diagonal of singular values.

use super::{Obstacle, Variable, Wanted};
use crate::graph::{Function, Graph, NodeId, Operator, Residue, Routine, Table, Value};
use crate::linear::Grid;

/// The columns that are kept, and the zeros and signs with which those make up all columns.
fn kept_columns(graph: &Graph, entries: Vec<Residue>, columns: usize) -> (Vec<usize>, Grid) {
    let (rows, pivots) = echelon(entries, columns);
    let signs = [Value::ZERO, Value::ONE, -Value::ONE];
    let as_sign = |entry: Residue| signs.into_iter().find(|&sign| graph.residue(sign) == entry);
    let repeats = |j: usize| !pivots.contains(&j) && rows.iter().all(|row| as_sign(row[j]).is_some());
    let kept = Vec::from_iter((0..columns).filter(|&j| !repeats(j)));
    let share = |i: usize, j: usize| match pivots.iter().position(|&pivot| pivot == kept[i]) {
        Some(row) if !kept.contains(&j) => as_sign(rows[row][j]).unwrap_or(Value::ZERO),
        _ => signs[usize::from(kept[i] == j)],
    };
    let shares = Grid::from_fn(kept.len(), columns, share);
    (kept, shares)
}

fn residues(graph: &Graph, grid: &Grid) -> Vec<Residue> {
    grid.values.iter().map(|&entry| graph.residue(entry)).collect()
}

/// The reduced rows, and the column of each one's pivot. The last columns are taken first, as edges start at the first corner.
fn echelon(entries: Vec<Residue>, columns: usize) -> (Vec<Vec<Residue>>, Vec<usize>) {
    let (mut rows, mut pivots) = (Vec::from_iter(entries.chunks(columns).map(<[Residue]>::to_vec)), Vec::new());
    for column in (0..columns).rev() {
        let next = pivots.len();
        let Some((found, scale)) = (next..rows.len()).find_map(|i| Some((i, rows[i][column].reciprocal()?))) else {
            continue;
        };
        rows.swap(next, found);
        let unit = Vec::from_iter(rows[next].iter().map(|&entry| entry * scale));
        for row in &mut rows {
            let factor = row[column];
            row.iter_mut().zip(&unit).for_each(|(entry, &above)| *entry = *entry - factor * above);
        }
        rows[next] = unit;
        pivots.push(column);
    }
    rows.truncate(pivots.len());
    (rows, pivots)
}

/// What stands for a matrix and its decompositions. The last value is negated where the two bases differ in handedness.
struct Factors<N> {
    left: Vec<N>,
    right: Vec<N>,
    values: Vec<N>,
    handedness: N,
}

impl<N: Copy> Factors<N> {
    /// The matrix, or with a routine its results. `product` is `a * diagonal(middle) * bᵀ`.
    fn results(
        &self,
        routine: Option<Routine>,
        one: N,
        product: &mut impl FnMut(&[N], &[N], &[N]) -> Vec<N>,
    ) -> Option<Vec<N>> {
        let Self { left, right, values, handedness } = self;
        let (mut signs, last) = (vec![one; values.len()], values.len() - 1);
        match routine {
            None => Some(product(left, values, right)),
            Some(Routine::Svd(..)) => Some([&left[..], values, right].concat()),
            Some(Routine::Polar(_, is_rotation)) => {
                signs[last] = if is_rotation { *handedness } else { one };
                let signed = [&values[..last], &product(&[one], &values[last..], &signs[last..])].concat();
                Some([product(left, &signs, right), product(right, &signed, right)].concat())
            }
            _ => None,
        }
    }
}

impl Graph {
    /// `None` unless the energy is one of the singular values of a 2x2 or 3x3 matrix, which is linear in the variables.
    pub fn isotropic_hessian(
        &mut self,
        energy: Value,
        variables: &[Variable],
        budget: &mut usize,
    ) -> Result<Option<Grid>, Obstacle> {
        let seeds = Vec::from_iter(variables.iter().flatten().map(|&(node, _)| node));
        let f = self.candidates(energy, &seeds).into_iter().find(|f| self.is_isotropic(energy, f));
        let Some(f) = f.filter(|f| seeds.len() == variables.len() && !self.bypasses(energy, &seeds, f)) else {
            return Ok(None);
        };
        let slopes = self.jacobian(&f.values, variables, Wanted::All, budget)?;
        if self.reaches(&slopes.values, &seeds, &[])
            || echelon(residues(self, &slopes), slopes.columns).1.len() < f.values.len()
        {
            return Ok(None);
        }
        let (n, [u, values, v]) = (f.rows, f.svd_rotations(self));
        let modes = self.modes(energy, &f, &values.values, budget)?;
        let (kept, shares) = kept_columns(self, residues(self, &slopes), slopes.columns);
        let turned = kept.iter().flat_map(|&j| {
            let change = Grid { values: slopes.slice(0, j, n * n, 1).values, ..f }.product(&v, self);
            u.transpose().product(&change, self).values
        });
        let turned = Grid { rows: kept.len(), columns: n * n, values: turned.collect() }.transpose();
        Ok(Some(modes.congruent(&turned, self).congruent(&shares, self)))
    }

    /// For any energy. A relation that holds among the changes of its gradient holds among the columns of its Hessian.
    pub fn semidefinite(&mut self, hessian: &Grid, gradient: &Grid, variables: &[Variable]) -> Grid {
        // Steps along a tangent do not commute, so there that is false.
        let Some(seeds) =
            variables.iter().map(|own| (own.len() == 1).then(|| own[0].0.node)).collect::<Option<Vec<_>>>()
        else {
            return hessian.nearest_semidefinite(self);
        };
        let change = |point: u64| {
            let moved = seeds.iter().map(|&seed| (seed, Residue::unknown(point << 32 | seed as u64))).collect();
            self.residues_given(&gradient.values, &moved)
                .into_iter()
                .zip(residues(self, gradient))
                .map(|(new, old)| new - old)
        };
        let (kept, shares) = kept_columns(self, (1..=seeds.len() as u64).flat_map(change).collect(), seeds.len());
        let smaller = Grid::from_fn(kept.len(), kept.len(), |i, j| hessian[(kept[i], kept[j])]);
        smaller.nearest_semidefinite(self).congruent(&shares, self)
    }

    fn bypasses(&self, energy: Value, seeds: &[Value], f: &Grid) -> bool {
        let others = Vec::from_iter(seeds.iter().copied().filter(|seed| f.values.iter().all(|x| x.node != seed.node)));
        !others.is_empty() && self.reaches(&[energy], &others, &f.values)
    }

    /// The matrices that routines are given, and then the last numbers that are linear in the seeds.
    fn candidates(&self, energy: Value, seeds: &[Value]) -> Vec<Grid> {
        let (uses, mut degrees) = (self.uses(&[energy]), vec![0_u8; self.len()]);
        let (mut lists, mut last_linear) = (Vec::new(), Vec::new());
        for id in (0..self.len()).filter(|&id| uses[id] > 0) {
            let (node, operands) = (self.node(id), &self.node(id).operands);
            let at = |k: usize| degrees[operands[k].node];
            let degree = match node.operator {
                _ if seeds.iter().any(|seed| seed.node == id) => 1,
                Operator::Add | Operator::Subtract => at(0).max(at(1)),
                Operator::Multiply => at(0) + at(1),
                Operator::AddProduct | Operator::SubtractProduct => at(0).max(at(1) + at(2)),
                Operator::Divide => at(0) + 2 * at(1),
                Operator::Variable(_) => at(0),
                _ => 2 * (0..operands.len()).map(at).max().unwrap_or(0),
            };
            degrees[id] = degree.min(2);
            if let Operator::Routine(Routine::Svd(n, _) | Routine::Polar(n, _) | Routine::ClosedDeterminant(n)) =
                node.operator
            {
                lists.push(operands[operands.len().saturating_sub(n * n)..].to_vec());
            }
            last_linear.extend(operands.iter().filter(|x| degree > 1 && degrees[x.node] == 1).map(|x| x.unsigned()));
        }
        last_linear.sort_unstable();
        last_linear.dedup();
        let square = |values: Vec<Value>| {
            let is_free =
                |(k, x): (usize, &Value)| degrees[x.node] == 1 && values[..k].iter().all(|y| y.node != x.node);
            let n = (2..=3).find(|n| n * n == values.len() && values.iter().enumerate().all(is_free))?;
            Some(Grid { rows: n, columns: n, values })
        };
        lists.into_iter().chain([last_linear]).filter_map(square).take(8).collect()
    }

    /// The entries of `f`, and the results of its decompositions, as `stand_in` gives them.
    fn replaced<N: Copy + std::ops::Neg<Output = N>>(
        &mut self,
        f: &Grid,
        mut stand_in: impl FnMut(&mut Self, Option<Routine>) -> Option<Vec<N>>,
    ) -> Table<NodeId, N> {
        let (mut table, mut results) = (Table::default(), Table::<NodeId, Option<Vec<N>>>::default());
        for (entry, value) in f.values.iter().zip(stand_in(self, None).unwrap_or_default()) {
            table.insert(entry.node, if entry.negated { -value } else { value });
        }
        for id in 0..self.len() {
            if let Some((routine, call, k)) =
                self.source(id).filter(|&(_, call, _)| self.node(call).operands == f.values)
            {
                let all = results.entry(call).or_insert_with(|| stand_in(self, Some(routine)));
                table.extend(all.as_ref().and_then(|all| all.get(k)).map(|&value| (id, value)));
            }
        }
        table
    }

    fn is_isotropic(&mut self, energy: Value, f: &Grid) -> bool {
        let mut product = |a: &[Residue], middle: &[Residue], b: &[Residue]| {
            let n = middle.len();
            let entry = |at: usize| {
                (0..n).fold(Residue::ZERO, |sum, k| sum + a[at / n * n + k] * middle[k] * b[at % n * n + k])
            };
            Vec::from_iter((0..n * n).map(entry))
        };
        let mut at = |reflections: [usize; 2]| {
            let [left, right] = [0, 1].map(|side| Residue::reflections(f.rows, reflections[side], 16 * side as u64));
            let handedness =
                if (reflections[0] + reflections[1]).is_multiple_of(2) { Residue::ONE } else { -Residue::ONE };
            let values = Vec::from_iter((0..f.rows as u64).map(|k| Residue::unknown(!k ^ 0x5eed)));
            let factors = Factors { left, right, values, handedness };
            let given = self.replaced(f, |_, routine| factors.results(routine, Residue::ONE, &mut product));
            self.residues_given(&[energy], &given)
        };
        at([4, 4]) == at([0, 0]) && at([5, 5]) == at([0, 0]) && at([5, 4]) == at([4, 7])
    }

    /// The semidefinite Hessian in `f`, where that is the diagonal of these signed values. Its entries fall into a block for
    /// the diagonal, and one for each pair across it, whose eigenvectors twist and shear.
    fn modes(&mut self, energy: Value, f: &Grid, signed: &[Value], budget: &mut usize) -> Result<Grid, Obstacle> {
        let (n, entries) = (f.rows, Vec::from_iter(f.values.iter().map(|&entry| vec![(entry, Value::ONE)])));
        let slopes = self.jacobian(&[energy], &entries, Wanted::All, budget)?;
        let hessian = self.jacobian(&slopes.values, &entries, Wanted::Triangle, budget)?;
        let is_mirrored = self.compare(Operator::Less, signed[n - 1], Value::ZERO);
        let (mut left, mut values) = (Grid::identity(n).values, signed.to_vec());
        left[n * n - 1] = self.select(is_mirrored, -Value::ONE, Value::ONE);
        values[n - 1] = self.call(Function::Abs, &signed[n - 1..]);
        let factors = Factors { handedness: left[n * n - 1], left, right: Grid::identity(n).values, values };
        let given = self.replaced(f, |graph, routine| {
            factors.results(routine, Value::ONE, &mut |a, middle, b| {
                let [a, b] =
                    [a, b].map(|values| Grid { rows: middle.len(), columns: middle.len(), values: values.to_vec() });
                a.product(&Grid::from_diagonal(middle), graph).product(&b.transpose(), graph).values
            })
        });
        let at = Grid { values: self.rewritten(&hessian.values, |id, _, _| given.get(&id).copied()), ..hessian };

        let stretches = Grid::from_fn(n, n, |i, j| at[(i * (n + 1), j * (n + 1))]).nearest_semidefinite(self);
        let half = self.number(0.5);
        Ok(Grid::from_fn(n * n, n * n, |p, q| {
            let (across, is_diagonal) = (p % n * n + p / n, |k: usize| k / n == k % n);
            if is_diagonal(p) && is_diagonal(q) {
                return stretches[(p / n, q / n)];
            } else if is_diagonal(p) || q != p && q != across {
                return Value::ZERO;
            }
            let (own, other) = (at[(p.min(across), p.min(across))], at[(p, across)]);
            let [shear, twist] = [other, -other].map(|other| {
                let value = self.add(own, other);
                self.positive_part(value)
            });
            let twice = self.add(shear, twist.negated_if(p != q));
            self.multiply(half, twice)
        }))
    }
}

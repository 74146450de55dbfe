//! The derivatives of the polar factors `R` and `S` of `A`.
//!
//! `dR = R W` for a skew `W`, the *spin*, and `W S + S W = Rᵀ dA - dAᵀ R`. That needs no singular vectors, so values may
//! repeat. Where two of them sum to zero, `R` is free to turn, and is held.

use super::flow::Flow;
use super::pass::{Obstacle, Pass};
use crate::graph::{Graph, NodeId, Operator, Residue, Routine, Table, Value};
use crate::linear::Grid;

fn pairs(n: usize) -> Vec<(usize, usize)> {
    (0..n).flat_map(|i| (0..i).map(move |j| (i, j))).collect()
}

fn skew(n: usize, entries: &[Value]) -> Grid {
    let at = |i: usize, j: usize| entries[i * (i - 1) / 2 + j];
    Grid::from_fn(n, n, |i, j| {
        if i > j {
            at(i, j)
        } else if i < j {
            -at(j, i)
        } else {
            Value::ZERO
        }
    })
}

fn imbalance(graph: &mut Graph, m: &Grid) -> Vec<Value> {
    pairs(m.rows).into_iter().map(|(i, j)| graph.add(m[(i, j)], -m[(j, i)])).collect()
}

pub fn variations(graph: &mut Graph, da: &Grid, rotation: &Grid, stretch: &Grid) -> Vec<Grid> {
    let (n, count) = (da.rows, pairs(da.rows).len());
    let mut system = vec![stretch.magnitude(graph)];
    for unit in Grid::identity(count).values.chunks(count.max(1)) {
        let product = skew(n, unit).product(stretch, graph);
        system.extend(imbalance(graph, &product));
    }
    let inverse =
        Grid { rows: count, columns: count, values: graph.routine(Routine::SemidefiniteInverse(count), system) };
    let turned = rotation.transpose().product(da, graph);
    let spin = inverse.product(&Grid::column(imbalance(graph, &turned)), graph);
    with_spin(graph, &turned, rotation, stretch, &spin.values)
}

/// `turned` is `Rᵀ dA`.
fn with_spin(graph: &mut Graph, turned: &Grid, rotation: &Grid, stretch: &Grid, spin: &[Value]) -> Vec<Grid> {
    let (spin, half) = (skew(turned.rows, spin), graph.number(0.5));
    let change = turned.minus(&spin.product(stretch, graph), graph);
    let twice = change.plus(&change.transpose(), graph);
    let symmetric = Grid::from_fn(change.rows, change.rows, |i, j| {
        if i == j { change[(i, i)] } else { graph.multiply(half, twice[(i, j)]) }
    });
    vec![rotation.product(&spin, graph), symmetric]
}

/// Residues for `A`, `R` and `S` that are related as those are. `R` is a product of that many reflections.
fn related(n: usize, reflections: usize) -> Option<[Vec<Residue>; 3]> {
    let product = |a: &[Residue], b: &[Residue]| Routine::Product(n, n, n).evaluate(&[a, b].concat());
    let rotation = Residue::reflections(n, reflections, 0);
    let stretch = Vec::from_iter((0..n * n).map(|k| Residue::unknown(!(k.min(k % n * n + k / n) as u64))));
    Some([product(&rotation, &stretch)?, rotation, stretch])
}

impl Pass<'_> {
    /// `R` makes `|A - R|` least, so such an energy does not change with the spin. Computed, that zero would be rounding error,
    /// which a nearly free spin magnifies. So it is proved, and the spin is left out.
    pub fn hold_idle_spins(&mut self, flow: &Flow) -> Result<(), Obstacle> {
        for &call in &flow.order {
            let Operator::Routine(routine @ Routine::Polar(n @ 2.., is_rotation)) = self.graph.node(call).operator
            else {
                continue;
            };
            let (operands, results) = self.graph.matrices_of(routine, call);
            let markers: Vec<Value> = pairs(n).iter().map(|_| self.graph.input()).collect();
            let spin = Grid::column(markers.clone()).variation(self.graph);
            let turned = results[0].transpose().product(&operands[0].variation(self.graph), self.graph);
            let nodes: Vec<NodeId> = results.iter().flat_map(|grid| &grid.values).map(|value| value.node).collect();
            let state = |pass: &mut Self, spin: &[Value]| {
                let variations = with_spin(pass.graph, &turned, &results[0], &results[1], spin);
                pass.rules.extend(nodes.iter().copied().zip(variations.into_iter().flat_map(|grid| grid.values)));
            };
            state(self, &spin.values);
            let slopes = self.slopes_in(&markers)?;
            let is_idle = |reflections: usize| {
                let (mut given, all) = (Table::default(), [&operands[0], &results[0], &results[1]]);
                let Some(residues) = related(n, reflections) else { return false };
                // An entry that is a constant, or the same as another, cannot take a value of its own.
                let is_free =
                    all.iter().flat_map(|grid| &grid.values).zip(residues.concat()).all(|(value, residue)| {
                        let residue = if value.negated { -residue } else { residue };
                        !self.graph.is_constant(*value) && *given.entry(value.node).or_insert(residue) == residue
                    });
                is_free && self.graph.vanish_given(&slopes.values, &given)
            };
            if is_idle(2 * n) && (is_rotation || is_idle(2 * n + 1)) {
                state(self, &vec![Value::ZERO; markers.len()]);
            } else {
                nodes.iter().for_each(|node| _ = self.rules.remove(node));
            }
        }
        Ok(())
    }
}

//! The derivatives of the matrix algorithms that a formula leaves to the runtime.

use super::{polar, spectral};
use crate::graph::{Function, Graph, NodeId, Operator, Routine, Value};
use crate::linear::Grid;

/// The variation of each result of the routine at `call`.
pub fn variations(graph: &mut Graph, routine: Routine, call: NodeId) -> Vec<Value> {
    let (operands, results) = graph.matrices_of(routine, call);
    let (a, y) = (&operands[operands.len() - 1], &results[0]);
    let da = a.variation(graph);
    let variations = match routine {
        Routine::Product(..) => {
            let (left, right) = (operands[0].variation(graph).product(a, graph), operands[0].product(&da, graph));
            vec![left.plus(&right, graph)]
        }
        Routine::Inverse(_) | Routine::SemidefiniteInverse(_) => {
            vec![da.between(&y.transpose(), y, graph).map(|entry| -entry)]
        }
        Routine::Determinant(n) => {
            let cofactors = graph.routine(Routine::Cofactors(n), [&y.values[..], &a.values[..]].concat());
            vec![Grid::column(vec![Grid::column(cofactors).dot(&da, graph)])]
        }
        Routine::ClosedDeterminant(_) => vec![operands[0].variation(graph)],
        Routine::Cofactors(_) => vec![cofactor_variations(graph, a, &da)],
        Routine::Diagonalised(n) => {
            let change = da.between(&y.transpose(), &results[2], graph);
            let mut part = |is_lower: bool| {
                Grid::from_fn(n, n, |i, j| {
                    if i != j && is_lower == (i > j) {
                        graph.divide(-change[(i, j)], results[1].values[i.min(j)])
                    } else {
                        Value::ZERO
                    }
                })
            };
            let (lower, upper) = (part(true), part(false));
            let inverses = results[3].zip(&change.diagonal().transpose(), |x, dx| graph.product_of(&[-x, x, dx]));
            vec![lower.product(y, graph), change.diagonal(), results[2].product(&upper, graph), inverses]
        }
        Routine::LowerPower => {
            let exponent = graph.add(a.values[1], -Value::ONE);
            vec![Grid::column(vec![power_variation(graph, a.values[0], exponent, y.values[0])])]
        }
        Routine::Polar(..) => polar::variations(graph, &da, y, &results[1]),
        Routine::Svd(..) | Routine::SymmetricEigen(_) => spectral::bare_variations(graph, routine, call),
        Routine::Pullback(_) => unreachable!("its rule is stated before any is used"),
    };
    variations.into_iter().flat_map(|grid| grid.values).collect()
}

/// With `B(P, Q) = trace(P dA) Q - P dA Q`, the adjugate changes by the determinant times `B` of the inverse with itself. The
/// term of that which has the last pivot twice cancels, so it is left out. What remains divides no pivot by a smaller one.
fn cofactor_variations(graph: &mut Graph, a: &Grid, da: &Grid) -> Grid {
    let (n, routine) = (a.rows, Routine::Diagonalised(a.rows));
    let factors = Grid::split(&graph.routine(routine, a.values.clone()), &routine.result_shapes());
    let (left, (pivots, last), right) = (&factors[0], factors[1].values.split_at(n - 1), &factors[2]);
    let (mut minors, mut ratios) = (vec![Value::ZERO; n], vec![Value::ONE; n]);
    for k in 0..n - 1 {
        minors[k] = graph.product_of(&[&pivots[..k], &pivots[k + 1..]].concat());
        ratios[k] = graph.multiply(last[0], factors[3].values[k]);
    }
    let [minors, ratios] =
        [minors, ratios].map(|middle| right.product(&Grid::from_diagonal(&middle), graph).product(left, graph));
    let (column, row) = (right.slice(0, n - 1, n, 1), left.slice(n - 1, 0, 1, n));
    let (turned, passed) = (minors.product(da, graph), row.product(da, graph));
    let traces = [turned.diagonal().sum(graph), passed.dot(&column, graph)];
    let taken = turned.hcat(&column).product(&ratios.vcat(&passed.product(&minors, graph)), graph);
    Grid::from_fn(n, n, |j, i| {
        let sum = graph.add_product(-taken[(i, j)], traces[0], ratios[(i, j)]);
        graph.add_product(sum, traces[1], minors[(i, j)])
    })
}

/// Of `y`, which is `x` to the power `p`. Zero to a positive power does not change with that, nor a power of zero with `x`.
pub fn power_variation(graph: &mut Graph, x: Value, p: Value, y: Value) -> Value {
    let lower = graph.routine(Routine::LowerPower, vec![x, p, y])[0];
    let [dx, dp, d_lower] = [x, p, lower].map(|value| graph.variation(value));
    let [is_flat, is_zero] = [p, x].map(|value| graph.compare(Operator::Equal, value, Value::ZERO));
    let [slope, bend] = [lower, d_lower].map(|value| {
        let product = graph.multiply(p, value);
        graph.select(is_flat, Value::ZERO, product)
    });
    let bend = graph.add_product(bend, lower, dp);
    let (slope, base) = (graph.varying(slope, bend), graph.select(is_zero, Value::ONE, x));
    let logarithm = graph.call(Function::Ln, &[base]);
    let growth = graph.product_of(&[y, logarithm, dp]);
    graph.add_product(growth, slope, dx)
}

//! The derivative of a loop is another loop, which carries the slopes of its numbers beside them.

use super::pass::{Obstacle, Variable, Wanted};
use crate::graph::{Graph, NodeId, Sort, Value};
use crate::limits::MAX_TERMS;
use crate::passes::Carried;

/// The variation of each real result of the loop at `call`, whose operands at the positions `varying` change.
pub fn variations(
    graph: &mut Graph,
    (index, call): (usize, NodeId),
    varying: &[usize],
) -> Result<Vec<Value>, Obstacle> {
    let (repeated, operands) = (graph.loops[index].clone(), graph.node(call).operands.clone());
    let (changed, reals) = (repeated.roots.len(), repeated.reals());
    let input = |(k, &operand): (usize, &Value)| match k {
        _ if k < changed => graph.input(),
        _ if varying.contains(&k) => graph.variable(operand),
        _ => operand,
    };
    let inputs: Vec<Value> = operands.iter().enumerate().map(input).collect();
    let next = repeated.body.replay(graph, &repeated.roots, |_, number| inputs[number]);
    let positions: Vec<usize> = (1..=reals).chain(varying.iter().copied().filter(|&k| k >= changed)).collect();
    let variables: Vec<Variable> = positions.iter().map(|&k| vec![(inputs[k], Value::ONE)]).collect();
    let mut budget = MAX_TERMS;
    let step = graph.jacobian(&next[1..=reals], &variables, Wanted::All, &mut budget)?;

    let carry = |k: usize| Carried { sort: repeated.sorts[k], current: inputs[k], first: operands[k], next: next[k] };
    let (mut carried, mut slopes): (Vec<Carried>, Vec<(usize, usize)>) =
        ((1..changed).map(carry).collect(), Vec::new());
    for &k in varying {
        let direct = positions.iter().position(|&position| position == k).filter(|_| k >= changed);
        let own = |i: usize| direct.map_or(Value::ZERO, |column| step[(i, column)]);
        // Only the numbers that this operand can reach have a slope.
        let mut reached: Vec<usize> = (0..reals).filter(|&i| i + 1 == k || own(i) != Value::ZERO).collect();
        let mut seen = 0;
        while let Some(&j) = reached.get(seen) {
            reached.extend(Vec::from_iter((0..reals).filter(|i| step[(*i, j)] != Value::ZERO && !reached.contains(i))));
            seen += 1;
        }
        budget = budget.checked_sub(reached.len().pow(2)).ok_or(Obstacle::TooLarge)?;
        let current: Vec<Value> = reached.iter().map(|_| graph.input()).collect();
        for (&i, &slope) in reached.iter().zip(&current) {
            let next =
                reached.iter().zip(&current).fold(own(i), |sum, (&j, &x)| graph.add_product(sum, step[(i, j)], x));
            let first = if i + 1 == k { Value::ONE } else { Value::ZERO };
            carried.push(Carried { sort: Sort::Real, current: slope, first, next });
            slopes.push((i, k));
        }
    }
    let (last, mut variations) = (graph.close_loop(carry(0), &carried), vec![Value::ZERO; reals]);
    for ((i, k), &slope) in slopes.into_iter().zip(&last[changed - 1..]) {
        let change = graph.variation(operands[k]);
        variations[i] = graph.add_product(variations[i], slope, change);
    }
    Ok(variations)
}

//! Looks for a cheap order in which to multiply local derivatives.

use super::accumulate::Strategy;
use super::linearise::linearise;
use super::merge::Merger;
use super::pass::{Obstacle, Rules, Variable, Wanted};
use crate::graph::{Graph, Value};
use crate::linear::Grid;

/// Steps that may go on trying further orders, which is about half a second.
const SEARCH_STEPS: usize = 60_000;
/// In a graph of more nodes, trying orders and taking out common factors would take seconds.
const MAX_TUNED: usize = 20_000;

#[derive(Clone, Copy)]
pub enum Effort<'a> {
    /// Forward or in reverse, for what a rule needs.
    Quick,
    /// With values that are computed anyway.
    Thorough(Wanted, &'a [Value]),
}

pub fn jacobian(
    graph: &mut Graph,
    rules: &Rules,
    outputs: &[Value],
    variables: &[Variable],
    effort: Effort,
    budget: &mut usize,
) -> Result<Grid, Obstacle> {
    let linear = linearise(graph, rules, outputs, variables)?;
    *budget = budget.checked_sub(linear.len()).ok_or(Obstacle::TooLarge)?;
    let (wanted, known) =
        if let Effort::Thorough(wanted, known) = effort { (wanted, known) } else { (Wanted::All, outputs) };
    let values: Vec<Value> = known.iter().copied().filter(|&output| !graph.is_variation(output)).collect();
    let (start, mut merger) =
        (graph.len(), Merger::new(graph, &linear.weights().chain(values.clone()).collect::<Vec<_>>()));
    let mut attempt = |graph: &mut Graph, strategy: Strategy, steps: &mut usize| {
        graph.truncate(start);
        merger.restart();
        let all = linear.accumulate(graph, &mut merger, strategy, steps)?;
        let cost = |graph: &Graph, grid: &Grid| graph.cost(&[&values[..], &grid.values[..]].concat()).total();
        let mirrored =
            |pick: fn(usize, usize) -> (usize, usize)| Grid::from_fn(all.rows, all.rows, |i, j| all[pick(i, j)]);
        let chosen = match wanted {
            Wanted::All => all,
            Wanted::Triangle => [mirrored(|i, j| (i.min(j), i.max(j))), mirrored(|i, j| (i.max(j), i.min(j)))]
                .into_iter()
                .min_by_key(|grid| cost(graph, grid))?,
        };
        if graph.len() > MAX_TUNED {
            return Some((cost(graph, &chosen), chosen));
        }
        let polished = graph.polish(&chosen, start, &mut merger);
        [chosen, polished].into_iter().map(|grid| (cost(graph, &grid), grid)).min_by_key(|(cost, _)| *cost)
    };
    let (mut best, mut searched, mut allowed) = (None::<(usize, Strategy)>, 0, *budget);
    for (tried, strategy) in Strategy::candidates(outputs.len() <= variables.len()).enumerate() {
        if start > MAX_TUNED {
            best = Some((0, strategy));
            break;
        }
        let mut steps = allowed;
        let outcome = attempt(graph, strategy, &mut steps);
        searched += allowed - steps + linear.len();
        if let Some((cost, _)) = outcome.filter(|(cost, _)| best.is_none_or(|(least, _)| *cost < least)) {
            // An order that takes far more steps than the best so far will not beat it.
            (best, allowed) = (Some((cost, strategy)), (*budget).min(3 * (allowed - steps)));
        }
        if tried >= 1 && (searched > SEARCH_STEPS || matches!(effort, Effort::Quick)) || tried + 1 >= linear.len() {
            break;
        }
    }
    best.and_then(|(_, strategy)| attempt(graph, strategy, budget)).map(|(_, grid)| grid).ok_or(Obstacle::TooLarge)
}

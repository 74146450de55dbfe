//! Puts each node in the innermost block that has all its uses. So what only one side of a choice needs goes under an `if`.

use super::graph::{Graph, Operation, Value};
use std::collections::HashMap;
use std::vec::Vec;

/// WGSL allows 127 levels.
const MAX_DEPTH: usize = 12;
/// What a loop weighs.
pub const COSTLY: usize = 12;

#[derive(Default)]
pub struct Region {
    parent: usize,
    depth: usize,
    /// For the body of a loop, its first node. Earlier ones stay outside.
    start: Option<usize>,
    /// The last one first.
    pub nodes: Vec<usize>,
    /// Its nodes, with those of the regions within it.
    pub weight: usize,
}

/// The first is the whole function.
pub struct Regions {
    pub all: Vec<Region>,
    /// Choices in a row on one condition share an `if`. This has the first of each node's row.
    pub rows: Vec<usize>,
    /// By the region around it, and its loop or the row of its choice, and the side of that.
    pub within: HashMap<[usize; 3], usize>,
    places: Vec<Option<usize>>,
}

impl Regions {
    pub fn new(graph: &Graph, roots: &[Value]) -> Self {
        let (nodes, mut rows) = (&graph.nodes, Vec::<usize>::new());
        for (id, node) in nodes.iter().enumerate() {
            let joins = |&first: &usize| {
                let is_earlier = |operand: &Value| !matches!(*operand, Value::Node(used) if used >= first);
                [node, &nodes[first]]
                    .iter()
                    .all(|own| own.operation == Operation::Select && own.operands[0] == node.operands[0])
                    && node.operands.iter().all(is_earlier)
            };
            rows.push(rows.last().copied().filter(joins).unwrap_or(id));
        }
        let mut regions = Self {
            all: [Region::default()].into(),
            rows,
            within: HashMap::new(),
            places: std::vec![None; nodes.len()],
        };
        roots.iter().for_each(|&root| regions.used_in(0, root));
        for (id, node) in nodes.iter().enumerate().rev() {
            let Some(own) = regions.places[id] else { continue };
            regions.all[own].nodes.push(id);
            let is_costly = match node.operation {
                Operation::Loop { .. } | Operation::Read(..) => !node.operands.is_empty(),
                Operation::Text(text) => text.starts_with("$far_turns"),
                _ => false,
            };
            regions.all[own].weight += if is_costly { COSTLY } else { 1 };
            for (k, &operand) in node.operands.iter().enumerate() {
                let region = match node.operation {
                    Operation::Select if k > 0 && regions.all[own].depth < MAX_DEPTH => {
                        regions.inner([own, regions.rows[id], k], None)
                    }
                    Operation::Loop { first } if k >= node.operands.len() / 2 => {
                        regions.inner([own, id, 0], Some(first))
                    }
                    _ => own,
                };
                regions.used_in(region, operand);
            }
        }
        for region in (1..regions.all.len()).rev() {
            let Region { parent, weight, .. } = regions.all[region];
            regions.all[parent].weight += weight;
        }
        regions
    }

    fn inner(&mut self, key @ [parent, ..]: [usize; 3], start: Option<usize>) -> usize {
        *self.within.entry(key).or_insert_with(|| {
            self.all.push(Region { parent, depth: self.all[parent].depth + 1, start, ..Region::default() });
            self.all.len() - 1
        })
    }

    fn used_in(&mut self, mut region: usize, value: Value) {
        let Value::Node(id) = value else { return };
        let mut around = region;
        while around > 0 {
            let Region { parent, start, .. } = self.all[around];
            (region, around) = (if start.is_some_and(|start| id < start) { parent } else { region }, parent);
        }
        let mut other = self.places[id].unwrap_or(region);
        while other != region {
            let deeper = if self.all[other].depth > self.all[region].depth { &mut other } else { &mut region };
            *deeper = self.all[*deeper].parent;
        }
        self.places[id] = Some(region);
    }
}

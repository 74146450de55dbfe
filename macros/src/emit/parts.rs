//! Cuts a long formula into functions, since the compiler's time grows faster than a function's length.
//!
//! The parts hand values on in one array, and conditions in another. So long a formula keeps them in memory anyway.

use crate::graph::{Graph, NodeId, Operator, Table, Value};
use std::ops::Range;

/// A formula of fewer nodes stays whole.
const MIN_NODES: usize = 5000;
/// Each node that cannot move is copied to or from the array, and many such copies are slower to compile than the whole.
const MIN_RATIO: usize = 3;
/// The nodes in a part, and the fewest that are worth one.
const PART_NODES: usize = 400;
const MIN_PART_NODES: usize = 50;

#[derive(Default)]
pub struct Parts {
    /// Any other node in such a range needs none of the part's, and is computed before it.
    pub ranges: Vec<Range<NodeId>>,
    /// The part that computes each node.
    pub owners: Table<NodeId, usize>,
    /// The places in the two arrays of the nodes that enter or leave a part.
    pub numbers: Table<NodeId, usize>,
    pub conditions: Table<NodeId, usize>,
    pub slots: usize,
}

/// Whether a node needs nothing but its operands and the bounds that the formula is known to have.
fn can_move(graph: &Graph, id: NodeId) -> bool {
    use Operator::*;
    match graph.node(id).operator {
        Add | Subtract | Multiply | AddProduct | SubtractProduct | Select => true,
        Divide => graph.is_field,
        _ => false,
    }
}

impl Parts {
    /// The first `early` roots go to statements that may bind inputs, so no part reaches past one of them.
    pub fn new(graph: &Graph, uses: &[usize], roots: &[Value], early: usize) -> Self {
        let mut parts = Self::default();
        let (movable, fixed): (Vec<NodeId>, Vec<NodeId>) =
            (0..graph.len()).filter(|&id| uses[id] > 0).partition(|&id| can_move(graph, id));
        if movable.len() + fixed.len() >= MIN_NODES && movable.len() >= MIN_RATIO * fixed.len() {
            parts.cut(graph, uses, &roots[..early]);
            parts.place(graph, uses, roots);
        }
        parts
    }

    fn cut(&mut self, graph: &Graph, uses: &[usize], early: &[Value]) {
        let (mut open, mut starts_anew) = (Vec::<NodeId>::new(), vec![false; graph.len() + 1]);
        early.iter().for_each(|root| starts_anew[root.node + 1] = true);
        for id in 0..=graph.len() {
            let is_live = id < graph.len() && uses[id] > 0;
            let is_in_open = |x: &Value| open.binary_search(&x.node).is_ok();
            // An input may be bound by a statement that comes after the part.
            let ends = id == graph.len()
                || starts_anew[id]
                || open.len() == PART_NODES
                || graph.input_number(Value::of(id)).is_some()
                || is_live && !can_move(graph, id) && graph.node(id).operands.iter().any(is_in_open);
            if ends && open.len() >= MIN_PART_NODES {
                self.owners.extend(open.iter().map(|&member| (member, self.ranges.len())));
                self.ranges.push(open[0]..open[open.len() - 1] + 1);
            }
            if ends {
                open.clear();
            }
            open.extend((is_live && can_move(graph, id)).then_some(id));
        }
    }

    /// A slot is used again after the last part that reads it. Code outside the parts may read its slots at any time.
    fn place(&mut self, graph: &Graph, uses: &[usize], roots: &[Value]) {
        const OUTSIDE: usize = usize::MAX;
        let mut last_reader: Vec<Option<usize>> = vec![None; graph.len()];
        let mut read = |id: NodeId, reader: usize| {
            if self.owners.get(&id).copied().unwrap_or(OUTSIDE) != reader {
                last_reader[id] = last_reader[id].max(Some(reader));
            }
        };
        roots.iter().for_each(|root| read(root.node, OUTSIDE));
        for id in (0..graph.len()).filter(|&id| uses[id] > 0 && graph.input_number(Value::of(id)).is_none()) {
            let (node, reader) = (graph.node(id), self.owners.get(&id).copied().unwrap_or(OUTSIDE));
            let is_choice = node.operator == Operator::Select && reader != OUTSIDE;
            if is_choice {
                let next = self.conditions.len();
                self.conditions.entry(node.operands[0].node).or_insert(next);
            }
            node.operands.iter().skip(usize::from(is_choice)).for_each(|operand| read(operand.node, reader));
        }
        let (mut freed_by, mut free, mut done) = (vec![Vec::new(); self.ranges.len()], Vec::new(), 0);
        for (id, reader) in last_reader.into_iter().enumerate().filter_map(|(id, reader)| Some((id, reader?))) {
            while self.ranges.get(done).is_some_and(|range| range.end <= id) {
                free.append(&mut freed_by[done]);
                done += 1;
            }
            let slot = free.pop().unwrap_or(self.slots);
            self.slots = self.slots.max(slot + 1);
            self.numbers.insert(id, slot);
            freed_by.get_mut(reader).into_iter().for_each(|freed| freed.push(slot));
        }
    }
}

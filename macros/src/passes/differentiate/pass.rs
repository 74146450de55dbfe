//! What is asked for, and how far it has got.

use crate::graph::{Graph, NodeId, Table, Value};

/// One direction to differentiate in: the nodes that it changes, and how fast. Nothing flows through those from elsewhere.
pub type Variable = Vec<(Value, Value)>;

/// For some nodes, the variation that takes the place of the usual one.
pub type Rules = Table<NodeId, Value>;

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    /// The result is symmetric, so either triangle will do.
    Triangle,
}

pub enum Obstacle {
    /// This input depends on a variable, by code that the graph does not have.
    Opaque(usize),
    TooLarge,
}

/// One derivative on its way.
pub struct Pass<'a> {
    pub graph: &'a mut Graph,
    pub budget: &'a mut usize,
    pub variables: &'a [Variable],
    /// Each has the derivatives that are wanted. A rule may move some of them from a node's own variation to a term added here.
    pub outputs: Vec<Value>,
    pub rules: Rules,
}

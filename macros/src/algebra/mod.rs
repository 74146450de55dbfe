//! Matrix algebra over a graph of scalar operations, and the passes over it. Nothing here knows Rust syntax.

mod constant;
mod count;
mod differentiate;
mod functions;
mod graph;
mod grid;
mod inverse;
mod layout;
mod node;
mod prove;
mod regroup;
mod replay;
mod residue;
mod routine;
mod solve;
#[cfg(test)]
mod tests;
mod words;

pub use constant::{Constant, Decimal};
pub use count::Cost;
pub use differentiate::{Obstacle, Variable, Wanted};
pub use graph::{Graph, Overflow};
pub use grid::Grid;
pub use inverse::CLOSED_FORM_LIMIT;
pub use layout::{Cell, Layout, Triangle};
pub use node::{Function, Node, NodeId, Operator, Value};
pub use regroup::{Deferred, Regrouping};
pub use replay::Recording;
pub use residue::{Residue, stable_hash};
pub use routine::Routine;
pub(crate) use words::{Reader, Words, words};

//! Matrix algebra over a graph of scalar operations. Nothing here knows Rust syntax.

mod graph;
mod grid;
mod inverse;
mod layout;
mod residue;
#[cfg(test)]
mod tests;

pub use graph::{Cost, Graph, Node, NodeId, Overflow, Value};
pub use grid::Grid;
pub use inverse::CLOSED_FORM_LIMIT;
pub use layout::{Cell, Layout, Triangle};
pub use residue::{Residue, stable_hash};

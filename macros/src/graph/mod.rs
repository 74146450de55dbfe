//! A graph of scalar operations, which folds constants and knows what is provable of each node.

mod builder;
pub mod constant;
mod evaluate;
mod function;
mod node;
mod operations;
pub mod residue;
pub mod routine;
mod words;

pub use builder::{Graph, History, Overflow, Table};
pub use constant::{Constant, Decimal};
pub use evaluate::evaluate;
pub use function::Function;
pub use node::{Node, NodeId, Operator, Value};
pub use residue::{Residue, stable_hash};
pub use routine::Routine;
pub(crate) use words::{Reader, Words, words};

//! A graph of scalar operations, which folds constants and knows what is provable of each node.

mod builder;
pub mod constant;
mod discrete;
mod evaluate;
mod function;
mod integers;
mod node;
mod operations;
mod recording;
pub mod residue;
pub mod routine;
mod words;

pub use builder::{Graph, Table};
pub use constant::{Constant, Decimal};
pub use discrete::{Discrete, Fault, OnIntegers};
pub use evaluate::evaluate;
pub use function::Function;
pub use node::{History, Node, NodeId, Operator, Overflow, Value};
pub use recording::{Loop, Recording, Sort, operand_sort};
pub use residue::{Residue, stable_hash};
pub use routine::Routine;
pub(crate) use words::{Reader, Words, words};

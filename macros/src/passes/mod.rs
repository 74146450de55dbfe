//! The passes over a graph.

mod count;
mod differentiate;
mod loops;
mod prove;
mod regroup;
mod replay;
mod semidefinite;
#[cfg(test)]
mod tests;

pub use count::Cost;
pub use differentiate::{Obstacle, Variable, Wanted};
pub use loops::Carried;
pub use regroup::{Deferred, Regrouping};

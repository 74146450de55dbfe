//! The passes over a graph.

mod count;
mod differentiate;
mod prove;
mod regroup;
mod replay;
#[cfg(test)]
mod tests;

pub use count::Cost;
pub use differentiate::{Obstacle, Variable, Wanted};
pub use regroup::{Deferred, Regrouping};
pub use replay::Recording;

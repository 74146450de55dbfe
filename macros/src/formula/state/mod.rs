//! What an evaluation keeps track of.

pub mod budget;
pub mod evaluator;
pub mod loops;
pub mod names;
pub mod places;
pub mod program;

//! The macros that expand to an expression with no formula in it.

pub mod block;
pub mod closed_forms;
mod matrix;

pub use matrix::{matrix, vector};

//! Nested arrays: their type as a matrix, the relations between their sizes, and loops over them.

#[macro_use]
pub mod unroll;
#[macro_use]
pub mod entrywise;
#[macro_use]
mod implement;

pub mod aliases;
mod flat;
pub mod shape;
mod storage;

pub use flat::{flat, flat_mut};
pub use storage::Matrix;

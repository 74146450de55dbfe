//! Loops over nested arrays, which every other module builds on.

#[macro_use]
pub mod unroll;
#[macro_use]
pub mod entrywise;
mod flat;

pub use flat::{flat, flat_mut};

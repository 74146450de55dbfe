//! Turns the live part of a graph into straight-line Rust.

mod emitter;
mod names;
mod parts;

pub use emitter::Emitter;
pub use names::{local, name, nested, pattern};

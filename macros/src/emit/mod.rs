//! Turns the live part of a graph into straight-line Rust.

mod discrete;
mod emitter;
mod names;
mod parts;

pub use discrete::state;
pub use emitter::Emitter;
pub use names::{local, name, nested, pattern};

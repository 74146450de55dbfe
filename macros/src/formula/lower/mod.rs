//! Lowers each kind of syntax to the graph.

pub mod assignment;
pub mod bindings;
pub mod bit_matrices;
pub mod bit_methods;
pub mod bits;
pub mod blocks;
pub mod calls;
pub mod constructors;
pub mod control;
pub mod derivatives;
pub mod earlier_steps;
pub mod evaluate;
pub mod integers;
pub mod library;
pub mod loops;
pub mod methods;
pub mod operators;
pub mod sequences;
pub mod tables;

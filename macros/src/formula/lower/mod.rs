//! Lowers each kind of syntax to the graph.

pub mod assignment;
pub mod bindings;
pub mod blocks;
pub mod calls;
pub mod constructors;
pub mod control;
pub mod derivatives;
pub mod evaluate;
pub mod integers;
pub mod library;
pub mod methods;
pub mod operators;

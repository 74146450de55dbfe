//! Matrices as grids of a graph's values. Each operation is written once, for derives, formulas and closed forms.

mod grid;
mod inverse;
mod layout;
mod routines;
mod solve;
mod vectors;

pub use grid::Grid;
pub use inverse::CLOSED_FORM_LIMIT;
pub use layout::{Cell, Layout, Triangle};

//! Algorithms on arrays of numbers, in the forms that suit a processor, and the table that chooses among the forms.

#[macro_use]
pub mod choose;

pub mod by_lane;
mod pack;
mod product;
pub mod registers;
pub mod rows;
pub mod scaling;
mod tiles;

pub(crate) use by_lane::each_lane;
pub use choose::has_vectors;
pub use product::{product, write_product};

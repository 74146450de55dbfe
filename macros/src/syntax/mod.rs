//! Pieces of syntax that several macros share.

mod assignments;
mod attributes;
mod calls;
mod entries;
mod fragments;
mod number;
mod rows;
mod tiling;
mod tokens;
mod types;

pub use assignments::assigned_names;
pub use attributes::Attributes;
pub use calls::visit_calls;
pub use entries::{Place, Step};
pub use fragments::enclose_fragments;
pub use number::{Number, literal};
pub use rows::{Header, Rows};
pub use tiling::{Tile, assemble};
pub use tokens::*;
pub use types::{dense_shape, dense_shape_with, element_argument, is_discrete_type, is_integer_type, is_matrix_name};

//! The methods and operators of `Matrix` that need no factorisation.

mod build;
mod constant;
mod fields;
mod format;
mod iterate;
mod length;
pub mod operators;
mod product;
mod read;
mod slice;
pub mod small_matrix;
mod vectors;

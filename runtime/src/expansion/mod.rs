//! The public macros, and what their expansions call.

#![allow(missing_docs)]

mod arithmetic;
mod blocks;
mod checks;
mod cost;
mod derived;
mod hint;
mod indexing;
pub mod macros;
mod operations;
mod routines;
mod stepping;
mod switches;

pub use {arithmetic::*, blocks::*, checks::*, cost::*, derived::*, hint::*, indexing::*, operations::*, stepping::*};

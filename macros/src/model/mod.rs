//! What a formula computes with, and what one expansion tells another.

mod companion;
mod term;

pub use {companion::*, term::*};

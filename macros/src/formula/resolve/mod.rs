//! Finds out what the names in a formula are, before it is evaluated.

pub mod annotation;
pub mod answers;
pub mod attribute;
pub mod conditional;
pub mod hints;
pub mod probe;
pub mod statements;
pub mod waiting;

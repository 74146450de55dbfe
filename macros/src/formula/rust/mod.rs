//! The border between a formula and the Rust around it.

pub mod checks;
pub mod discrete;
pub mod outside;
pub mod plain_rust;

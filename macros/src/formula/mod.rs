//! Formulas: a `matrix!` that starts with a statement, or a `#[formula]` function.
//!
//! What a derived type or another formula function is comes from its companion macro, which calls back. Once every
//! answer is in, the body is evaluated into one graph, and that is emitted. Both forms go through the same evaluator;
//! what it refuses in a function, an inline formula leaves to plain Rust.

/// Like `fail!`, for Rust that formulas do not have.
macro_rules! refuse {
    ($evaluator:ident, $at:expr, $($message:tt)*) => { Err($evaluator.refuse($at, format!($($message)*))) };
}

pub mod function;
mod inline;
mod library;
mod lower;
mod methods;
mod resolve;
mod rust;
mod state;

pub use inline::{expand, resume};
pub use resolve::answers::Heard;
pub use resolve::waiting::unanswered;

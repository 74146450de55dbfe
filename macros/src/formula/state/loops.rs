//! The loops around the current expression, and what they hide from derivatives.

use crate::graph::Value;
use crate::model::Term;
use syn::Ident;

/// The mutable bindings, by scope and key.
pub type Variables = Vec<(usize, String, Term)>;

/// A `break` or a `continue`: the condition under which it is reached, and the variables there.
pub type Exit = (Value, Variables);

#[derive(Default)]
pub struct Frame {
    /// How many scopes are outside it.
    pub depth: usize,
    /// Whether it stays a loop.
    pub is_rolled: bool,
    pub breaks: Vec<Exit>,
    pub skips: Vec<Exit>,
}

/// A derivative that was taken.
pub struct Asked {
    pub outputs: Vec<Value>,
    pub seeds: Vec<Value>,
    pub at: Ident,
}

#[derive(Default)]
pub struct Loops {
    pub frames: Vec<Frame>,
    /// Whether the last error only stands for a `break` or a `continue`, on its way out.
    pub has_left: bool,
    /// How many scopes are outside the innermost operand that plain Rust could take over.
    pub operand_depth: Option<usize>,
    pub asked: Vec<Asked>,
    /// Two results of one loop, of which the last step computed the second from the first.
    pub hidden: Vec<[Value; 2]>,
}

impl Loops {
    pub fn is_rolled(&self) -> bool {
        self.frames.iter().any(|frame| frame.is_rolled)
    }
}

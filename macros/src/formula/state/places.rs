//! Reads of `dt`, `self.dt`, `*dt` or `v[0]`. Two reads of one place are one value, and so provably
//! equal, unless plain Rust that could change the place runs between them.

use super::names::{as_name, key};
use crate::graph::Value;
use crate::model::Term;
use crate::syntax::{bare, literal_size, names, text};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::HashMap;
use syn::{Expr, UnOp};

#[derive(Default)]
pub struct Places {
    reads: HashMap<String, Read>,
    /// Each number that was read again, and what it was at first.
    pub repeats: Vec<(Value, Value)>,
}

struct Read {
    term: Term,
    /// How many reads came before it.
    number: usize,
    /// Whether code that could change the place has run since.
    is_stale: bool,
    /// Only code that names a variable, or hides what it names, can change it.
    is_variable: bool,
}

impl Places {
    pub fn earlier(&self, place: &str) -> Option<&Term> {
        self.reads.get(place).filter(|read| !read.is_stale).map(|read| &read.term)
    }

    pub fn record(&mut self, place: String, expression: &Expr, term: Term, number: usize) {
        let is_variable = as_name(expression).is_some_and(|name| name.to_string().contains(char::is_lowercase));
        if let Some(earlier) = self.reads.get(&place) {
            let first = |value: Value| self.repeats.iter().find(|pair| pair.0 == value).map_or(value, |pair| pair.1);
            let pairs: Vec<_> = term.inputs().into_iter().zip(earlier.term.inputs().into_iter().map(first)).collect();
            self.repeats.extend(pairs);
        }
        self.reads.insert(place, Read { term, number, is_stale: false, is_variable });
    }

    /// Undoes the reads from this `number` on, which made the nodes from `node` on.
    pub fn forget_from(&mut self, number: usize, node: usize) {
        self.repeats.retain(|pair| pair.0.node < node);
        self.reads.retain(|_, read| read.number < number);
    }

    /// The values read so far from the variables that `code` names.
    pub fn named_in(&self, code: &Expr) -> Vec<Value> {
        names(code).iter().filter_map(|name| self.reads.get(&key(name))).flat_map(|read| read.term.numbers()).collect()
    }

    /// Notes that `code` runs now.
    pub fn disturb(&mut self, code: &Expr) {
        let (named, hides_names) =
            (Vec::from_iter(names(code).iter().map(key)), has_macro_or_unsafe(code.to_token_stream()));
        for (place, read) in &mut self.reads {
            read.is_stale |= !read.is_variable || hides_names || named.contains(place);
        }
    }
}

fn has_macro_or_unsafe(code: TokenStream) -> bool {
    code.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_macro_or_unsafe(group.stream()),
        other => ["!", "unsafe"].contains(&other.to_string().as_str()),
    })
}

/// Identifies a place; `None` for any other expression.
pub fn place_key(expression: &Expr) -> Option<String> {
    match bare(expression) {
        Expr::Path(path) => Some(path.path.get_ident().map_or_else(|| text(path), key)),
        Expr::Field(field) => Some(format!("{}.{}", place_key(&field.base)?, text(&field.member))),
        Expr::Index(index) => Some(format!("{}[{}]", place_key(&index.expr)?, literal_size(&index.index).ok()?)),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(format!("(*{})", place_key(&unary.expr)?)),
        _ => None,
    }
}

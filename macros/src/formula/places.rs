//! Reads of `dt`, `self.dt`, `*dt` or `v[0]`. Two reads of one place are one value, and so provably
//! equal, unless plain Rust that could change the place runs between them.

use super::evaluator::key;
use crate::algebra::Value;
use crate::syntax::{bare, literal_size, names, text};
use crate::term::Term;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::HashMap;
use syn::{Expr, UnOp};

#[derive(Default)]
pub struct Places {
    reads: HashMap<String, Read>,
    /// What was read that is more than a scalar, by its first value.
    pub wholes: HashMap<Value, Term>,
}

#[derive(Clone, Copy)]
pub struct Read {
    pub value: Value,
    /// Whether code that could change the place has run since.
    pub is_stale: bool,
    reach: Reach,
}

/// Which code could change a place.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// A literal with a suffix.
    Nothing,
    /// A variable: code that names it, or hides what it names.
    Naming,
    Anything,
}

impl Places {
    pub fn earlier(&self, place: &str) -> Option<Read> {
        self.reads.get(place).copied()
    }

    pub fn record(&mut self, place: String, expression: &Expr, value: Value) {
        let is_variable = |name: &syn::Ident| name.to_string().contains(char::is_lowercase);
        let reach = match bare(expression) {
            Expr::Lit(_) => Reach::Nothing,
            Expr::Path(path) if path.path.get_ident().is_some_and(is_variable) => Reach::Naming,
            _ => Reach::Anything,
        };
        self.reads.insert(place, Read { value, is_stale: false, reach });
    }

    /// The values read so far from the variables that `code` names.
    pub fn named_in(&self, code: &Expr) -> Vec<Value> {
        names(code).iter().filter_map(|name| self.earlier(&key(name))).map(|read| read.value).collect()
    }

    /// Notes that `code` runs now.
    pub fn disturb(&mut self, code: &Expr) {
        if place_key(code).is_some() {
            return;
        }
        let named: Vec<String> = names(code).iter().map(key).collect();
        let hides_names = has_macro_or_unsafe(code.to_token_stream());
        for (place, read) in &mut self.reads {
            read.is_stale |= match read.reach {
                Reach::Nothing => false,
                Reach::Naming => hides_names || named.contains(place),
                Reach::Anything => true,
            };
        }
    }
}

fn has_macro_or_unsafe(code: TokenStream) -> bool {
    code.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_macro_or_unsafe(group.stream()),
        TokenTree::Punct(punct) => punct.as_char() == '!',
        TokenTree::Ident(name) => name == "unsafe",
        TokenTree::Literal(_) => false,
    })
}

/// Identifies a place; `None` for any other expression.
pub fn place_key(expression: &Expr) -> Option<String> {
    match bare(expression) {
        Expr::Path(path) => Some(path.path.get_ident().map_or_else(|| text(path), key)),
        Expr::Field(field) => Some(format!("{}.{}", place_key(&field.base)?, text(&field.member))),
        Expr::Index(index) => Some(format!("{}[{}]", place_key(&index.expr)?, literal_size(&index.index).ok()?)),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(format!("(*{})", place_key(&unary.expr)?)),
        Expr::Lit(literal) => Some(text(literal)),
        _ => None,
    }
}

//! The state of a formula's evaluation. `lower` and `rust` give it its methods.

use super::budget::Budget;
use super::loops::Loops;
use super::names::{Binding, Scope, as_name, key};
use super::places::Places;
use super::program::{Code, Program};
use crate::formula::library::Library;
use crate::formula::resolve::annotation::Annotations;
use crate::graph::{Graph, Value};
use crate::limits::MAX_OPERATIONS;
use crate::passes::Regrouping;
use crate::syntax::error;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use syn::ext::IdentExt;
use syn::{Expr, Path, Result, Type};

/// What plain Rust has given so far, and under which conditions it would run here.
pub struct Border {
    pub places: Places,
    /// The plain Rust behind each input that it computes.
    pub sources: HashMap<usize, TokenStream>,
    /// The Rust values that structs get their skipped fields from.
    pub origins: Vec<TokenStream>,
    /// How many values have come from plain Rust.
    pub reads: usize,
    /// The condition under which Rust would run the current expression.
    pub guard: Value,
    /// The outermost scope in which a name has been assigned to.
    pub outermost_change: usize,
    /// Whether the last error is about Rust that formulas do not have, and not about a mistake.
    pub is_refused: Cell<bool>,
}

pub struct Evaluator<'a> {
    pub runtime: &'a TokenStream,
    pub annotations: &'a Annotations,
    /// Whether there is Rust around it to take values from.
    pub is_inline: bool,
    pub scopes: Vec<Scope>,
    /// The keys of the names that some derivative is with respect to.
    pub variable_names: HashSet<String>,
    /// The element type, if the tokens show it.
    pub element: Option<Type>,
    pub graph: Graph,
    /// Present under `regroup`.
    pub regrouping: Option<Regrouping>,
    pub program: Program,
    pub border: Border,
    pub loops: Loops,
    pub library: Library,
    pub budget: Budget,
}

impl<'a> Evaluator<'a> {
    pub fn new(runtime: &'a TokenStream, annotations: &'a Annotations, is_inline: bool) -> Self {
        let border = Border {
            places: Places::default(),
            sources: HashMap::new(),
            origins: Vec::new(),
            reads: 0,
            guard: Value::TRUE,
            outermost_change: usize::MAX,
            is_refused: Cell::new(false),
        };
        Self {
            runtime,
            annotations,
            is_inline,
            scopes: vec![Scope::default()],
            variable_names: HashSet::new(),
            element: None,
            graph: Graph::new(true),
            regrouping: None,
            program: Program::default(),
            border,
            loops: Loops::default(),
            library: Library::default(),
            budget: Budget::FULL,
        }
    }

    pub fn emit(self, result: Code, at: impl ToTokens) -> Result<TokenStream> {
        self.program.emit(&self.graph, result, self.runtime).map_err(|operations| {
            let advice = "use `Matrix` for the dense part";
            error(at, format!("this needs {operations} operations, and the limit is {MAX_OPERATIONS}; {advice}"))
        })
    }

    /// The error for Rust that formulas do not have.
    pub fn refuse(&self, at: impl ToTokens, message: impl std::fmt::Display) -> syn::Error {
        self.border.is_refused.set(true);
        error(at, message)
    }

    /// Items have no hygiene, so a constant is under its bare name.
    pub fn binding(&self, name: &Ident) -> Option<&Binding> {
        let (key, bare) = (key(name), name.unraw().to_string());
        let found =
            self.scopes.iter().rev().find_map(|scope| match scope.bindings.get(&key).or(scope.bindings.get(&bare)) {
                None => scope.imports.contains_key(&bare).then_some(None),
                binding => Some(binding),
            });
        found.flatten()
    }

    pub fn named(&self, expression: &Expr) -> Option<&Binding> {
        self.binding(as_name(expression)?)
    }

    pub fn scope(&mut self) -> &mut Scope {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    pub fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(Scope::default());
        let outcome = work(self);
        self.scopes.pop();
        outcome
    }

    /// The type of a name that is a scalar only because that type has no layout.
    pub fn guessed_scalar(&self, expression: &Expr) -> Option<&Path> {
        self.annotations.guessed_scalar(self.named(expression)?.annotation.as_ref()?)
    }
}

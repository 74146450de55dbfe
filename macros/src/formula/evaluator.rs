//! The state of a formula's evaluation. The other files here each add the methods for one kind of syntax.

use super::annotation::Annotations;
use super::derivatives::variable_names;
use super::places::Places;
use super::program::{Code, Program};
use super::statements::Formula;
use crate::algebra::{Graph, Regrouping, Value};
use crate::limits::{MAX_OPERATIONS, MAX_TERMS};
use crate::syntax::{bare, error};
use crate::term::Term;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use syn::ext::IdentExt;
use syn::{Expr, ImplItemFn, Path, Result, Type};

/// What a name stands for, and the type it was annotated with.
#[derive(Clone)]
pub struct Binding {
    pub term: Term,
    pub annotation: Option<Type>,
    pub is_mutable: bool,
    /// Whether it came from plain Rust, and may be no scalar if only plain Rust uses it.
    pub is_guess: bool,
}

impl Binding {
    pub const fn of(term: Term) -> Self {
        Self { term, annotation: None, is_mutable: false, is_guess: false }
    }
}

#[derive(Default)]
pub struct Scope {
    pub bindings: HashMap<String, Binding>,
    pub imports: HashMap<String, Path>,
    /// The `use`s as written, for plain Rust.
    pub uses: TokenStream,
}

pub struct Evaluator<'a> {
    pub runtime: &'a TokenStream,
    pub annotations: &'a Annotations,
    /// Whether there is Rust around it to take values from.
    pub is_inline: bool,
    /// Whether it is in one of our own definitions.
    pub is_library: bool,
    /// Whether the last error is about Rust that formulas do not have, and not about a mistake.
    pub is_refused: Cell<bool>,
    pub graph: Graph,
    pub program: Program,
    pub scopes: Vec<Scope>,
    pub places: Places,
    /// Present under `regroup`.
    pub regrouping: Option<Regrouping>,
    /// The element type, if the tokens show it.
    pub element: Option<Type>,
    /// The plain Rust behind each input that it computes.
    pub sources: HashMap<usize, TokenStream>,
    /// The Rust values that structs get their skipped fields from.
    pub origins: Vec<TokenStream>,
    pub definitions: HashMap<String, Rc<ImplItemFn>>,
    /// The keys of the names that some derivative is with respect to.
    pub variable_names: HashSet<String>,
    /// How many loops are around the current expression.
    pub loops: usize,
    /// The condition under which Rust would run the current expression.
    pub guard: Value,
    /// How many values have come from plain Rust.
    pub reads: usize,
    /// The outermost scope in which a name has been assigned to.
    pub outermost_change: usize,
    pub terms_left: usize,
    entries_out: usize,
}

/// A name with its hygiene, so that a macro's `a` and its caller's `a` stay apart. A span's debug
/// form, which starts with `#context`, is the only view of hygiene that stable Rust gives.
pub fn key(name: &Ident) -> String {
    let span = format!("{:?}", name.span());
    format!("{} {}", name.unraw(), span.split(' ').next().filter(|context| context.starts_with('#')).unwrap_or(""))
}

/// The name that `expression` is.
pub fn as_name(expression: &Expr) -> Option<&Ident> {
    let Expr::Path(path) = bare(expression) else { return None };
    path.path.get_ident().filter(|_| path.attrs.is_empty() && path.qself.is_none())
}

pub fn too_many_terms(at: impl ToTokens) -> syn::Error {
    error(at, format!("this takes the formula past {MAX_TERMS} terms; split it, or use `Matrix` for the dense part"))
}

impl<'a> Evaluator<'a> {
    pub fn new(runtime: &'a TokenStream, annotations: &'a Annotations, is_inline: bool) -> Self {
        Self {
            runtime,
            annotations,
            is_inline,
            is_library: false,
            is_refused: Cell::new(false),
            graph: Graph::new(true),
            program: Program::default(),
            scopes: vec![Scope::default()],
            places: Places::default(),
            regrouping: None,
            element: None,
            sources: HashMap::new(),
            origins: Vec::new(),
            definitions: HashMap::new(),
            variable_names: HashSet::new(),
            loops: 0,
            guard: Value::TRUE,
            reads: 0,
            outermost_change: usize::MAX,
            terms_left: MAX_TERMS,
            entries_out: 0,
        }
    }

    pub fn run_inline(mut self, formula: &Formula) -> Result<TokenStream> {
        let Formula { statements, result } = formula;
        self.variable_names = variable_names(quote!(#(#statements)* #result));
        self.statements(&formula.statements, false)?;
        let result = self.result(&formula.result)?;
        self.emit(result, &formula.result)
    }

    pub fn emit(self, result: Code, at: impl ToTokens) -> Result<TokenStream> {
        self.program.emit(&self.graph, result, self.runtime).map_err(|operations| {
            let advice = "use `Matrix` for the dense part";
            error(at, format!("this needs {operations} operations, and the limit is {MAX_OPERATIONS}; {advice}"))
        })
    }

    /// The error for Rust that formulas do not have.
    pub fn refuse(&self, at: impl ToTokens, message: impl std::fmt::Display) -> syn::Error {
        self.is_refused.set(true);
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

    /// Counts work before it is done, so that a huge formula is refused quickly.
    pub fn spend(&mut self, terms: usize, at: impl ToTokens) -> Result<()> {
        self.terms_left = self.terms_left.checked_sub(terms).ok_or_else(|| too_many_terms(at))?;
        Ok(())
    }

    /// Counts the entries that go to a result or to plain Rust.
    pub fn write_out(&mut self, entries: usize, at: impl ToTokens) -> Result<()> {
        self.entries_out += entries;
        if self.entries_out > MAX_TERMS {
            return fail!(at, "this takes the formula past {MAX_TERMS} entries of results; split it");
        }
        Ok(())
    }
}

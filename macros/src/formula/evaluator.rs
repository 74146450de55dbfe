//! The state of a formula's evaluation. The other files here each add the methods for one kind of syntax.

use super::annotation::Annotations;
use super::answers::Answers;
use super::places::Places;
use super::program::{Code, Program};
use super::statements::Formula;
use crate::algebra::{Graph, Regrouping};
use crate::limits::{MAX_OPERATIONS, MAX_TERMS};
use crate::syntax::{bare, error};
use crate::term::Term;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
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
}

impl Binding {
    pub const fn of(term: Term) -> Self {
        Self { term, annotation: None, is_mutable: false }
    }
}

#[derive(Default)]
pub struct Scope {
    pub bindings: HashMap<String, Binding>,
    pub imports: HashMap<String, Path>,
}

/// How much the formula computes itself, and how much it leaves to plain Rust. Each adds to the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Dialect {
    /// Inline, with only `let`s. An `if`, a field or a constructor is plain Rust.
    Plain,
    /// Inline, with other statements or the geometry types. Methods of scalars may still be the user's own.
    Extended,
    /// Inline, with a derivative.
    Differentiated,
    /// A formula function, which has no plain Rust.
    Function,
    /// One of our own definitions.
    Library,
}

impl Dialect {
    pub fn of_inline(formula: &Formula, body: &TokenStream, answers: &Answers) -> Self {
        if formula.differentiates(body) {
            Self::Differentiated
        } else if formula.is_plain() && !answers.has_geometry() {
            Self::Plain
        } else {
            Self::Extended
        }
    }
}

/// What to do where tokens cannot tell whether a place has changed, or whose `from_diagonal` is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// Leave it to plain Rust, which is always right but proves nothing.
    Compute,
    /// Assume what a proof needs, and have the compiler refuse the formula if it is not so.
    Demand,
}

pub struct Evaluator<'a> {
    pub runtime: &'a TokenStream,
    pub annotations: &'a Annotations,
    pub dialect: Dialect,
    pub doubt: Doubt,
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
    /// The checks and the mentions that the program has already.
    pub mentioned: HashSet<String>,
    pub definitions: HashMap<String, Rc<ImplItemFn>>,
    /// How many loops, and how many branches on a run-time condition, are around the current expression.
    pub loops: usize,
    pub branches: usize,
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
    pub fn new(runtime: &'a TokenStream, annotations: &'a Annotations, dialect: Dialect, doubt: Doubt) -> Self {
        let mut graph = Graph::new(true);
        graph.is_field = dialect == Dialect::Differentiated;
        Self {
            runtime,
            annotations,
            dialect,
            doubt,
            graph,
            program: Program::default(),
            scopes: vec![Scope::default()],
            places: Places::default(),
            regrouping: None,
            element: None,
            sources: HashMap::new(),
            mentioned: HashSet::new(),
            definitions: HashMap::new(),
            loops: 0,
            branches: 0,
            terms_left: MAX_TERMS,
            entries_out: 0,
        }
    }

    pub fn run_inline(mut self, formula: &Formula) -> Result<TokenStream> {
        self.statements(&formula.statements)?;
        let result = self.result(&formula.result)?;
        self.emit(result, &formula.result)
    }

    pub fn emit(self, result: Code, at: impl ToTokens) -> Result<TokenStream> {
        self.program.emit(&self.graph, result, self.runtime).map_err(|operations| {
            let advice = "use `Matrix` for the dense part";
            error(at, format!("this needs {operations} operations, and the limit is {MAX_OPERATIONS}; {advice}"))
        })
    }

    /// Whether plain Rust is ruled out.
    pub fn is_closed(&self) -> bool {
        self.dialect >= Dialect::Function
    }

    pub fn is_extended(&self) -> bool {
        self.dialect >= Dialect::Extended
    }

    pub fn binding(&self, name: &Ident) -> Option<&Binding> {
        let key = key(name);
        self.scopes.iter().rev().find_map(|scope| scope.bindings.get(&key))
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

    /// Adds a statement that checks or merely names something, once.
    pub fn mention(&mut self, statement: TokenStream) {
        if self.mentioned.insert(statement.to_string()) {
            self.program.statements.push(Code::fixed(statement));
        }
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
            return Err(error(at, format!("this takes the formula past {MAX_TERMS} entries of results; split it")));
        }
        Ok(())
    }
}

//! Evaluates a formula's expressions on the graph.

use super::annotation::{Annotation, Annotations, unknown_layout};
use super::places::Places;
use super::program::{Code, Program};
use super::statements::Formula;
use crate::algebra::{Graph, Grid, Value};
use crate::limits::{MAX_OPERATIONS, MAX_TERMS, check_size};
use crate::syntax::{Number, as_generated, bare, error};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use std::collections::{HashMap, HashSet};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, Result, Type, UnOp};

#[derive(Clone)]
pub enum Term {
    Scalar(Value),
    Matrix(Grid),
}

/// What a name stands for, and the type it was annotated with.
#[derive(Clone)]
pub struct Binding {
    pub term: Term,
    pub annotation: Option<(Type, Annotation)>,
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
    pub graph: Graph,
    pub program: Program,
    pub annotations: &'a Annotations,
    pub bindings: HashMap<String, Binding>,
    /// Literals and determinants, which are computed once.
    pub repeatable: HashMap<String, Value>,
    pub places: Places,
    pub doubt: Doubt,
    /// The sizes of the identities that have been named.
    identities: HashSet<usize>,
    terms: usize,
    entries_out: usize,
}

impl Term {
    /// "3x6", or "a scalar".
    pub fn describe(&self) -> String {
        match self {
            Self::Scalar(_) => "a scalar".into(),
            Self::Matrix(grid) => format!("{}x{}", grid.rows, grid.columns),
        }
    }
}

/// A name with its hygiene, so that a macro's `a` and its caller's `a` stay apart. A span's debug
/// form, which starts with `#context`, is the only view of hygiene that stable Rust gives.
pub fn key(name: &Ident) -> String {
    let span = format!("{:?}", name.span());
    format!("{} {}", name.unraw(), span.split(' ').next().filter(|context| context.starts_with('#')).unwrap_or(""))
}

/// The name of the macro that `expression` calls.
pub fn macro_name(expression: &Expr) -> Option<String> {
    let Expr::Macro(call) = bare(expression) else { return None };
    Some(call.mac.path.segments.last()?.ident.to_string())
}

impl<'a> Evaluator<'a> {
    pub fn new(runtime: &'a TokenStream, annotations: &'a Annotations, doubt: Doubt) -> Self {
        Self {
            runtime,
            graph: Graph::new(true),
            program: Program::default(),
            annotations,
            bindings: HashMap::new(),
            repeatable: HashMap::new(),
            places: Places::default(),
            doubt,
            identities: HashSet::new(),
            terms: 0,
            entries_out: 0,
        }
    }

    pub fn run(mut self, formula: &Formula) -> Result<TokenStream> {
        formula.lets.iter().try_for_each(|statement| self.statement(statement))?;
        let result = self.result(&formula.result)?;
        let cost = self.graph.cost(&self.program.roots(&result));
        let operations = cost.multiplications + cost.additions + cost.divisions;
        if operations > MAX_OPERATIONS {
            let message = format!(
                "this needs {operations} operations, and the limit is {MAX_OPERATIONS}; use `Matrix` for the dense part"
            );
            return Err(error(&formula.result, message));
        }
        Ok(self.program.emit(&self.graph, result, self.runtime))
    }

    pub fn binding(&self, name: &Ident) -> Option<&Binding> {
        self.bindings.get(&key(name))
    }

    pub fn named(&self, expression: &Expr) -> Option<&Binding> {
        let Expr::Path(path) = bare(expression) else { return None };
        self.binding(path.path.get_ident().filter(|_| path.attrs.is_empty())?)
    }

    /// The type of a name that is a scalar only because that type has no layout.
    pub fn guessed_scalar(&self, expression: &Expr) -> Option<&syn::Path> {
        self.annotations.guessed_scalar(&self.named(expression)?.annotation.as_ref()?.0)
    }

    /// Counts work before it is done, so that a huge formula is refused quickly.
    pub fn spend(&mut self, terms: usize, at: impl ToTokens) -> Result<()> {
        self.terms += terms;
        if self.terms > MAX_TERMS {
            return Err(error(
                at,
                format!("this takes the formula past {MAX_TERMS} terms; split it, or use `Matrix` for the dense part"),
            ));
        }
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

    pub fn evaluate(&mut self, expression: &Expr) -> Result<Term> {
        let term = self.evaluate_uncounted(expression)?;
        if let Term::Matrix(grid) = &term {
            check_size(grid.rows, grid.columns, expression.span())?;
        }
        self.spend(if let Term::Matrix(grid) = &term { grid.values.len() } else { 1 }, expression)?;
        Ok(term)
    }

    pub fn matrix(&mut self, expression: &Expr) -> Result<Grid> {
        match self.evaluate(expression)? {
            Term::Matrix(grid) => Ok(grid),
            Term::Scalar(_) => {
                Err(error(expression, "expected a matrix; bring one in first, as in `let v: Vector<f32, 3> = v;`"))
            }
        }
    }

    /// Whether the formula's own algebra makes a matrix of `expression`.
    pub fn is_matrix(&self, expression: &Expr) -> bool {
        match bare(expression) {
            Expr::Path(_) => self
                .named(expression)
                .map_or(identity_size(expression).is_some(), |named| matches!(named.term, Term::Matrix(_))),
            Expr::Unary(unary) => self.is_matrix(&unary.expr),
            Expr::Binary(binary) => self.is_matrix(&binary.left) || self.is_matrix(&binary.right),
            Expr::MethodCall(call) => super::methods::gives_matrix(&call.method) && self.is_matrix(&call.receiver),
            Expr::Call(call) => {
                super::methods::diagonal_argument(call).is_some_and(|diagonal| self.is_matrix(diagonal))
            }
            _ => matches!(macro_name(expression).as_deref(), Some("matrix" | "vector" | "block")),
        }
    }

    fn evaluate_uncounted(&mut self, expression: &Expr) -> Result<Term> {
        if let Some(binding) = self.named(expression) {
            return Ok(binding.term.clone());
        }
        if let Some(number) = Number::parse(expression)? {
            return Ok(Term::Scalar(self.number(&number)));
        }
        if let Some(size) = identity_size(expression) {
            check_size(size, size, expression.span())?;
            if self.identities.insert(size) {
                // As a pattern the name is a new variable, unless the user has a constant of that name.
                let (runtime, name) = (self.runtime, as_generated(bare(expression).to_token_stream()));
                let check = quote_spanned!(name.span()=> #runtime::__private::Check::pattern(|#name| ()).unclaimed(););
                self.program.statements.push(Code::fixed(check));
            }
            return Ok(Term::Matrix(Grid::identity(size)));
        }
        match bare(expression) {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) && unary.attrs.is_empty() => {
                Ok(match self.evaluate(&unary.expr)? {
                    Term::Scalar(value) => Term::Scalar(-value),
                    Term::Matrix(grid) => Term::Matrix(grid.map(|value| -value)),
                })
            }
            Expr::Binary(binary)
                if matches!(binary.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)) =>
            {
                self.binary(binary)
            }
            Expr::Binary(binary) if self.is_matrix(expression) => {
                Err(error(binary.op, "matrices in a formula have only `+`, `-`, `*` and `/`"))
            }
            Expr::MethodCall(call) => self.method(call),
            Expr::Index(index) if self.is_matrix(&index.expr) => self.index(index).map(Term::Scalar),
            Expr::Index(index) if let Some(ty) = self.guessed_scalar(&index.expr) => Err(unknown_layout(ty)),
            Expr::Macro(call) if self.is_matrix(expression) => self.literal(&call.mac).map(Term::Matrix),
            Expr::Call(call) if super::methods::diagonal_argument(call).is_some() => {
                self.diagonal_matrix(call).map(Term::Matrix)
            }
            other => self.outside_scalar(other, None).map(Term::Scalar),
        }
    }

    fn binary(&mut self, binary: &ExprBinary) -> Result<Term> {
        use Term::{Matrix, Scalar};
        let (left, right) = (self.evaluate(&binary.left)?, self.evaluate(&binary.right)?);
        if let (BinOp::Mul(_), Matrix(a), Matrix(b)) = (binary.op, &left, &right) {
            self.spend(a.values.len() * b.columns, binary.op)?;
        }
        let subtracts = matches!(binary.op, BinOp::Sub(_));
        let graph = &mut self.graph;
        let (first, second) = (left.describe(), right.describe());
        Ok(match (binary.op, left, right) {
            (BinOp::Mul(_), Scalar(a), Scalar(b)) => Scalar(graph.multiply(a, b)),
            (BinOp::Mul(_), Scalar(s), Matrix(m)) | (BinOp::Mul(_), Matrix(m), Scalar(s)) => {
                Matrix(m.map(|entry| graph.multiply(entry, s)))
            }
            (BinOp::Mul(_), Matrix(a), Matrix(b)) if a.columns == b.rows => Matrix(a.product(&b, graph)),
            (BinOp::Mul(_), ..) => return Err(error(binary.op, format!("cannot multiply {first} by {second}"))),
            (BinOp::Div(_), Scalar(a), Scalar(b)) => Scalar(graph.divide(a, b)),
            (BinOp::Div(_), Matrix(m), Scalar(s)) => Matrix(m.map(|entry| graph.divide(entry, s))),
            (BinOp::Div(_), ..) => {
                return Err(error(
                    binary.op,
                    format!("cannot divide {first} by {second}; multiply by its `.inverse()`"),
                ));
            }
            (_, Scalar(a), Scalar(b)) => Scalar(graph.add(a, b.negated_if(subtracts))),
            (_, Matrix(a), Matrix(b)) if a.shape() == b.shape() => {
                Matrix(a.zip(&b, |a, b| graph.add(a, b.negated_if(subtracts))))
            }
            (_, left, right) => {
                let problem = if subtracts {
                    format!("cannot subtract {second} from {first}")
                } else {
                    format!("cannot add {first} and {second}")
                };
                let has_scalar = matches!(left, Scalar(_)) || matches!(right, Scalar(_));
                let advice = if has_scalar {
                    "; a name is a scalar until a `let` with a type brings it in as a matrix"
                } else {
                    ""
                };
                return Err(error(binary.op, problem + advice));
            }
        })
    }
}

/// The `n` of `In`.
pub fn identity_size(expression: &Expr) -> Option<usize> {
    let Expr::Path(path) = bare(expression) else { return None };
    path.path.get_ident().filter(|_| path.attrs.is_empty())?.unraw().to_string().strip_prefix('I')?.parse().ok()
}

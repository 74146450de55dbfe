//! Evaluates a formula's expressions on the graph.

use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::names::as_name;
use crate::graph::Value;
use crate::limits::{MAX_IDENTITY, check_size_at};
use crate::linear::Grid;
use crate::model::{Kind, Term};
use crate::syntax::{Number, bare};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, Result, UnOp};

/// The name of the macro that `expression` calls.
pub fn macro_name(expression: &Expr) -> Option<String> {
    let Expr::Macro(call) = bare(expression) else { return None };
    Some(call.mac.path.segments.last()?.ident.to_string())
}

/// The `n` of `In`.
pub fn identity_size(expression: &Expr) -> Option<usize> {
    let name = as_name(expression)?.unraw().to_string();
    name.strip_prefix('I')?.parse().ok().filter(|size| (1..=MAX_IDENTITY).contains(size))
}

impl Evaluator<'_> {
    pub fn evaluate(&mut self, expression: &Expr) -> Result<Term> {
        self.evaluate_as(expression, None)
    }

    pub fn evaluate_as(&mut self, expression: &Expr, expected: Option<&Term>) -> Result<Term> {
        let term = self.evaluate_lazily(expression, expected)?;
        self.computed(term, expression)
    }

    /// Evaluates the expression as a formula, even if it is inline. The result may be deferred.
    pub fn own(&mut self, expression: &Expr, expected: Option<&Term>) -> Result<Term> {
        let term = self.uncounted(expression, expected)?;
        if let Some((rows, columns)) = term.shape() {
            check_size_at(rows, columns, || expression.span())?;
        }
        self.budget.spend(if term.is_whole() { 0 } else { term.size() }, expression)?;
        Ok(term)
    }

    pub fn computed(&mut self, term: Term, at: impl ToTokens) -> Result<Term> {
        match (term, &mut self.regrouping) {
            (Term::Loose(source, matrix), _) => Ok(Term::Loose(source, Box::new(self.computed(*matrix, at)?))),
            (Term::Deferred(deferred), Some(regrouping)) => {
                let (grid, work) =
                    (regrouping.compute(deferred, &mut self.graph), std::mem::take(&mut regrouping.work));
                self.budget.spend(work, at).map(|()| Term::Matrix(grid))
            }
            (term, _) => Ok(term),
        }
    }

    pub fn matrix(&mut self, expression: &Expr) -> Result<Grid> {
        let term = self.evaluate(expression)?;
        self.grid_of(term, expression)
    }

    pub fn scalar(&mut self, expression: &Expr) -> Result<Value> {
        let term = self.evaluate(expression)?;
        self.scalar_of(term, expression)
    }

    pub fn grid_of(&mut self, term: Term, at: impl ToTokens) -> Result<Grid> {
        match self.computed(term.plain(), &at)? {
            Term::Matrix(grid) => Ok(grid),
            other if other.extent().is_some() => {
                refuse!(self, at, "expected real numbers, but these are {}; convert them with `cast`", other.describe())
            }
            other => refuse!(self, at, "expected a matrix, but this is {}", other.describe()),
        }
    }

    fn uncounted(&mut self, expression: &Expr, expected: Option<&Term>) -> Result<Term> {
        if let Some(binding) = self.named(expression) {
            return Ok(binding.term.clone());
        }
        if let Some(number) = Number::parse_if(expression, |_| true)? {
            return self.number(&number, expression);
        }
        if let Some((size, name)) = identity_size(expression).zip(as_name(expression)) {
            self.check_identity(name);
            return Ok(Term::Matrix(Grid::identity(size)));
        }
        match bare(expression) {
            Expr::Lit(ExprLit { lit: Lit::Bool(truth), .. }) => {
                Ok(Term::Condition(Value::TRUE.negated_if(!truth.value)))
            }
            Expr::Unary(unary) => match unary.op {
                UnOp::Neg(_) => self.negation(unary),
                UnOp::Not(_) => self.not(&unary.expr, expected),
                _ => self.own(&unary.expr, expected),
            },
            Expr::Reference(reference) if reference.mutability.is_none() => self.own(&reference.expr, expected),
            Expr::Binary(binary) => self.binary(binary),
            Expr::MethodCall(call) => self.method(call),
            Expr::Index(_) | Expr::Field(_) => self.part(expression),
            Expr::Call(call) => self.call(call, expected),
            Expr::Macro(call) => match macro_name(expression).as_deref() {
                Some("matrix" | "vector" | "block") => self.literal(&call.mac),
                Some("cost") => Ok(Term::Cost),
                _ => Err(self.refusal(expression)),
            },
            Expr::Cast(cast) => self.cast(cast),
            Expr::Path(path) => self.constant(path),
            Expr::If(branch) => self.choice(branch, expected),
            Expr::Tuple(tuple) => self.group(Kind::Tuple, &tuple.elems, expected),
            Expr::Array(array) => self.group(Kind::Array, &array.elems, expected),
            Expr::Repeat(repeat) => {
                let (part, length) = (self.evaluate_as(&repeat.expr, part_of(expected, 0))?, self.size(&repeat.len)?);
                self.budget.spend(part.size() * length, repeat)?;
                Ok(Term::Group(Kind::Array, vec![part; length]))
            }
            Expr::Block(block) if block.label.is_none() => self.block(&block.block, expected),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::ForLoop(_)
            | Expr::While(_)
            | Expr::Loop(_)
            | Expr::Break(_)
            | Expr::Continue(_)
            | Expr::Assign(_) => self.effect(expression).map(|()| Term::UNIT),
            other => Err(self.refusal(other)),
        }
    }

    fn group<'e>(
        &mut self,
        kind: Kind,
        parts: impl IntoIterator<Item = &'e Expr> + Copy,
        expected: Option<&Term>,
    ) -> Result<Term> {
        let terms = parts.into_iter().enumerate().map(|(k, part)| self.evaluate_as(part, part_of(expected, k)));
        let mut terms: Vec<Term> = terms.collect::<Result<_>>()?;
        // The items of an array have one type.
        if kind == Kind::Array && terms.iter().any(|term| matches!(term, Term::Scalar(_))) {
            for (term, part) in terms.iter_mut().zip(parts).filter(|(term, _)| term.is_integer()) {
                *term = Term::Scalar(self.scalar_of(term.clone(), part)?);
            }
        }
        if kind == Kind::Array
            && let Some(typed) = terms.iter().find(|term| term.integer_type().is_some()).cloned()
            && self.has_bits()
        {
            let conformed =
                terms.into_iter().zip(parts).map(|(term, part)| self.conform(term, &typed, "this array's item", part));
            terms = conformed.collect::<Result<_>>()?;
        }
        Ok(Term::Group(kind, terms))
    }

    /// The error for a kind of expression that formulas do not have.
    pub fn refusal(&self, expression: &Expr) -> syn::Error {
        let advice = match bare(expression) {
            Expr::Return(_) => "a formula has no `return`; end it with its result, and choose with `if` and `else`",
            Expr::Match(_) | Expr::Let(_) => "a formula has no patterns to match; choose with `if` and `else`",
            Expr::Closure(_) => "a formula has no closures; write a `#[formula]` function, or a `for` loop",
            Expr::Macro(_) => {
                "the macros of a formula are `matrix!`, `vector!`, `block!` and `cost!`; move this outside it"
            }
            _ => "a formula cannot do this; move it outside, and pass the result in",
        };
        self.refuse(expression, advice)
    }
}

fn part_of(expected: Option<&Term>, position: usize) -> Option<&Term> {
    if let Some(Term::Group(_, parts)) = expected { parts.get(position) } else { None }
}

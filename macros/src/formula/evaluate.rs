//! Evaluates a formula's expressions on the graph.

use super::annotation::unknown_layout;
use super::evaluator::{Dialect, Evaluator, as_name};
use crate::algebra::{Constant, Decimal, Grid, Value};
use crate::limits::check_size_at;
use crate::syntax::{Number, as_generated, bare, error, text};
use crate::term::{Kind, Term};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Result, UnOp};

/// The name of the macro that `expression` calls.
pub fn macro_name(expression: &Expr) -> Option<String> {
    let Expr::Macro(call) = bare(expression) else { return None };
    Some(call.mac.path.segments.last()?.ident.to_string())
}

/// The `n` of `In`.
pub fn identity_size(expression: &Expr) -> Option<usize> {
    as_name(expression)?.unraw().to_string().strip_prefix('I')?.parse().ok()
}

impl Evaluator<'_> {
    pub fn evaluate(&mut self, expression: &Expr) -> Result<Term> {
        self.evaluate_as(expression, None)
    }

    /// The type that is `expected` only gives a constructor its size.
    pub fn evaluate_as(&mut self, expression: &Expr, expected: Option<&Term>) -> Result<Term> {
        let term = self.evaluate_lazily(expression, expected)?;
        self.computed(term, expression)
    }

    /// The result may be deferred.
    pub fn evaluate_lazily(&mut self, expression: &Expr, expected: Option<&Term>) -> Result<Term> {
        let term = self.evaluate_uncounted(expression, expected)?;
        if let Some((rows, columns)) = term.shape() {
            check_size_at(rows, columns, || expression.span())?;
        }
        self.spend(term.size(), expression)?;
        Ok(term)
    }

    pub fn computed(&mut self, term: Term, at: impl ToTokens) -> Result<Term> {
        let (Term::Deferred(deferred), Some(regrouping)) = (&term, &mut self.regrouping) else { return Ok(term) };
        let (grid, work) = (regrouping.compute(*deferred, &mut self.graph), std::mem::take(&mut regrouping.work));
        self.spend(work, at).map(|()| Term::Matrix(grid))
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
        match self.computed(term, &at)? {
            Term::Matrix(grid) | Term::Struct(_, grid) => Ok(grid),
            Term::Scalar(_) if !self.is_closed() => {
                Err(error(at, "expected a matrix; bring one in first, as in `let v: Vector<f32, 3> = v;`"))
            }
            other => Err(error(at, format!("expected a matrix, but this is {}", other.describe()))),
        }
    }

    pub fn scalar_of(&mut self, term: Term, at: impl ToTokens) -> Result<Value> {
        match term {
            Term::Scalar(value) => Ok(value),
            Term::Integer(integer) if let Some(magnitude) = Decimal::parse(&integer.unsigned_abs().to_string()) => {
                Ok(self.graph.constant(Constant::Literal(magnitude)).negated_if(integer < 0))
            }
            other => Err(error(at, format!("expected a scalar, but this is {}", other.describe()))),
        }
    }

    pub fn number(&mut self, number: &Number) -> Value {
        let constant = if self.dialect == Dialect::Library {
            Constant::Wide(number.magnitude.clone())
        } else {
            number.to_constant()
        };
        self.program.spans.entry(constant.clone()).or_insert(number.span);
        self.graph.constant(constant).negated_if(number.negative)
    }

    /// Whether the formula's own algebra makes something of `expression`. Otherwise it is a scalar, or plain Rust.
    pub fn is_algebra(&self, expression: &Expr) -> bool {
        match bare(expression) {
            _ if self.is_closed() => true,
            Expr::Path(path) => match self.named(expression) {
                Some(binding) => !matches!(binding.term, Term::Scalar(_) | Term::Integer(_)),
                None => identity_size(expression).is_some() || self.imported_callee(&path.path).is_some(),
            },
            Expr::Unary(unary) => self.is_algebra(&unary.expr),
            Expr::Binary(binary) => self.is_algebra(&binary.left) || self.is_algebra(&binary.right),
            Expr::MethodCall(call) => self.is_own_method(call),
            Expr::Call(call) => self.is_own_call(call),
            Expr::Macro(_) => matches!(macro_name(expression).as_deref(), Some("matrix" | "vector" | "block")),
            Expr::Field(field) if self.named(&field.base).is_some_and(|base| matches!(base.term, Term::Group(..))) => {
                true
            }
            _ if !self.is_extended() => false,
            Expr::Field(field) => self.is_algebra(&field.base),
            Expr::Index(index) => self.is_algebra(&index.expr),
            Expr::If(branch) => self.is_own_condition(&branch.cond),
            Expr::Tuple(tuple) => tuple.elems.iter().any(|part| self.is_algebra(part)),
            Expr::Array(array) => array.elems.iter().any(|part| self.is_algebra(part)),
            Expr::Repeat(repeat) => self.is_algebra(&repeat.expr),
            _ => false,
        }
    }

    fn evaluate_uncounted(&mut self, expression: &Expr, expected: Option<&Term>) -> Result<Term> {
        if let Some(binding) = self.named(expression) {
            return Ok(binding.term.clone());
        }
        let takes_suffix: fn(&str) -> bool =
            if self.is_closed() { |suffix| matches!(suffix, "" | "f32" | "f64") } else { str::is_empty };
        if let Some(number) = Number::parse_if(expression, takes_suffix)? {
            return Ok(Term::Scalar(self.number(&number)));
        }
        if let Some(size) = identity_size(expression) {
            return self.identity(size, expression);
        }
        let (is_closed, is_extended) = (self.is_closed(), self.is_extended());
        match bare(expression) {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) && unary.attrs.is_empty() => {
                self.negation(&unary.expr)
            }
            Expr::Binary(binary) if let Some(outcome) = self.binary(binary) => outcome,
            Expr::MethodCall(call) => self.method(call),
            Expr::Index(index) if self.is_algebra(&index.expr) => self.part(expression),
            Expr::Index(index) if let Some(ty) = self.guessed_scalar(&index.expr) => Err(unknown_layout(ty)),
            Expr::Call(call) if let Some(outcome) = self.call(call, expected) => outcome,
            Expr::Macro(call) => match macro_name(expression).as_deref() {
                Some("matrix" | "vector" | "block") => self.literal(&call.mac).map(Term::Matrix),
                Some("cost") if is_closed => Ok(Term::Cost),
                _ => self.outside_scalar(expression, None).map(Term::Scalar),
            },
            Expr::Cast(cast) if is_closed || self.mentions_integer(&cast.expr) && self.is_integer(&cast.expr) => {
                self.cast(cast)
            }
            Expr::Field(_) if self.is_algebra(expression) => self.part(expression),
            Expr::Path(path) if self.is_algebra(expression) => self.constant(path),
            Expr::If(branch) if self.is_algebra(expression) => self.branch(branch, expected),
            Expr::Tuple(tuple) if is_extended => self.group(Kind::Tuple, &tuple.elems, expected),
            Expr::Array(array) if is_extended => self.group(Kind::Array, &array.elems, expected),
            Expr::Repeat(repeat) if is_extended => {
                let (part, length) = (self.evaluate_as(&repeat.expr, part_of(expected, 0))?, self.size(&repeat.len)?);
                self.spend(part.size() * length, repeat)?;
                Ok(Term::Group(Kind::Array, vec![part; length]))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) && self.is_own_condition(&unary.expr) => {
                Ok(Term::Condition(-self.condition(&unary.expr)?))
            }
            other if !is_closed => self.outside_scalar(other, None).map(Term::Scalar),
            Expr::Unary(unary) => self.evaluate_lazily(&unary.expr, expected),
            Expr::Reference(reference) if reference.mutability.is_none() => {
                self.evaluate_lazily(&reference.expr, expected)
            }
            Expr::Block(block) if block.label.is_none() && block.attrs.is_empty() => self.block(&block.block, expected),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Lit(_) if let Ok(integer) = self.integer(expression) => Ok(Term::Integer(integer)),
            Expr::ForLoop(_) | Expr::Assign(_) => self.effect(expression).map(|()| Term::UNIT),
            other => Err(refusal(other)),
        }
    }

    fn identity(&mut self, size: usize, name: &Expr) -> Result<Term> {
        check_size_at(size, size, || name.span())?;
        if self.dialect != Dialect::Library {
            // As a pattern the name is a new variable, unless the user has a constant of that name.
            let (runtime, name) = (self.runtime, as_generated(bare(name).to_token_stream()));
            self.mention(quote_spanned!(name.span()=> #runtime::__private::Check::pattern(|#name| ()).unclaimed();));
        }
        Ok(Term::Matrix(Grid::identity(size)))
    }

    fn group<'e>(
        &mut self,
        kind: Kind,
        parts: impl IntoIterator<Item = &'e Expr>,
        expected: Option<&Term>,
    ) -> Result<Term> {
        let terms = parts.into_iter().enumerate().map(|(k, part)| self.evaluate_as(part, part_of(expected, k)));
        Ok(Term::Group(kind, terms.collect::<Result<_>>()?))
    }

    /// Between floats it changes nothing, since a formula computes in one type.
    fn cast(&mut self, cast: &syn::ExprCast) -> Result<Term> {
        let term = if self.is_integer(&cast.expr) {
            Term::Integer(self.integer(&cast.expr)?)
        } else {
            self.evaluate(&cast.expr)?
        };
        let is_float = matches!(text(&cast.ty).as_str(), "f32" | "f64");
        match term {
            Term::Integer(_) if is_float => self.scalar_of(term, cast).map(Term::Scalar),
            Term::Integer(_) => self.integer(&Expr::Cast(cast.clone())).map(Term::Integer),
            Term::Scalar(value)
                if is_float
                    && self.graph.input_number(value).is_none()
                    && self.graph.node(value.node).operands.is_empty() =>
            {
                Ok(term)
            }
            _ => Err(error(
                cast,
                "a formula computes in one type, so `as` is only for integers and constants; convert outside it",
            )),
        }
    }
}

fn part_of(expected: Option<&Term>, position: usize) -> Option<&Term> {
    if let Some(Term::Group(_, parts)) = expected { parts.get(position) } else { None }
}

/// The error for Rust that a formula does not have.
pub fn refusal(expression: &Expr) -> syn::Error {
    let advice = match bare(expression) {
        Expr::While(_) | Expr::Loop(_) | Expr::Break(_) | Expr::Continue(_) => {
            "a formula's loops are unrolled, so they are `for` over a constant range, with `if` to skip a step"
        }
        Expr::Return(_) => "a formula has no `return`; end it with its result, and choose with `if` and `else`",
        Expr::Match(_) | Expr::Let(_) => "a formula has no patterns to match; choose with `if` and `else`",
        Expr::Closure(_) => "a formula has no closures; write a `#[formula]` function, or a `for` loop",
        Expr::Macro(_) => {
            "the macros of a formula function are `matrix!`, `vector!`, `block!` and `cost!`; move this outside it"
        }
        _ => "a formula cannot do this; move it outside, and pass the result in",
    };
    error(expression, advice)
}

//! Matrices of integers and conditions, in a formula of real numbers.

use super::operators::Arithmetic;
use crate::formula::methods::check_arguments;
use crate::formula::state::evaluator::Evaluator;
use crate::linear::Grid;
use crate::model::{Kind, Term, Whole};
use crate::syntax::bare;
use quote::ToTokens;
use syn::{BinOp, Expr, ExprMethodCall, GenericArgument, Result, parse_quote};

/// A shape, and the entries row by row.
type Entries = ((usize, usize), Vec<Term>);

const METHODS: &str = "`cast`, `map`, `dot`, `sum`, `transpose`, `component_mul`, `minimum`, `maximum` and `abs`";

pub fn integer_matrix(((rows, columns), entries): Entries) -> Term {
    Term::Group(Kind::Integers(rows, columns), entries)
}

impl Evaluator<'_> {
    /// A matrix of real numbers counts too, if it is made of whole constants.
    pub fn integer_entries(&mut self, term: Term, at: impl ToTokens) -> Result<Entries> {
        if let Term::Group(Kind::Integers(rows, columns), entries) = term {
            return Ok(((rows, columns), entries));
        }
        let grid = self.grid_of(term, &at)?;
        if grid.values.iter().any(|&value| self.graph.as_integer(value).is_none()) {
            return refuse!(self, at, "this mixes integers and real numbers; convert one matrix with `cast`");
        }
        Ok((grid.shape(), grid.values.into_iter().map(|value| Term::Whole(Whole::Chosen(value))).collect()))
    }

    pub fn on_integer_matrices(&mut self, left: Term, right: Term, at: BinOp) -> Result<Term> {
        let problem =
            format!("a formula has no `{}` of {} and {}", at.to_token_stream(), left.describe(), right.describe());
        let (shape, pairs): (_, Vec<(Term, Term)>) = match Arithmetic::of(at).map(|(operation, _)| operation) {
            Some(Arithmetic::Multiply | Arithmetic::Divide) if right.is_integer() => {
                let (shape, entries) = self.integer_entries(left, at)?;
                (shape, entries.into_iter().map(|entry| (entry, right.clone())).collect())
            }
            Some(Arithmetic::Multiply) if left.is_integer() => return self.on_integer_matrices(right, left, at),
            Some(Arithmetic::Add | Arithmetic::Subtract) if left.extent() == right.extent() => {
                let ((shape, a), (_, b)) = (self.integer_entries(left, at)?, self.integer_entries(right, at)?);
                (shape, a.into_iter().zip(b).collect())
            }
            _ => return refuse!(self, at, "{problem}; convert with `cast`, or work entry by entry"),
        };
        Ok(integer_matrix((shape, pairs.into_iter().map(|(a, b)| self.apply(a, b, at)).collect::<Result<_>>()?)))
    }

    pub fn integer_matrix_method(&mut self, (shape, entries): Entries, call: &ExprMethodCall) -> Result<Term> {
        let (method, name) = (&call.method, call.method.to_string());
        let is_binary = ["dot", "component_mul", "minimum", "maximum"].contains(&name.as_str());
        if !METHODS.contains(&format!("`{name}`")) {
            return refuse!(self, method, "in a formula, a matrix of integers has no `{name}`; it has {METHODS}");
        }
        check_arguments(method, call.args.len(), usize::from(is_binary || name == "map"))?;
        let mut others = Vec::new();
        if is_binary {
            let other = self.evaluate(&call.args[0])?;
            if other.extent() != Some(shape) {
                return refuse!(
                    self,
                    method,
                    "cannot take the `{name}` of {}x{} integers and {}",
                    shape.0,
                    shape.1,
                    other.describe()
                );
            }
            others = self.integer_entries(other, method)?.1;
        }
        let (times, plus) = (BinOp::Mul(syn::Token![*](method.span())), BinOp::Add(syn::Token![+](method.span())));
        let entry = |k: usize| match name.as_str() {
            "dot" | "component_mul" => self.apply(entries[k].clone(), others[k].clone(), times),
            "minimum" | "maximum" => self
                .integer_method(&syn::Ident::new(&name[..3], method.span()), &[entries[k].clone(), others[k].clone()]),
            "abs" => self.integer_method(method, &entries[k..=k]),
            "transpose" => Ok(entries[k % shape.0 * shape.1 + k / shape.0].clone()),
            _ => Ok(entries[k].clone()),
        };
        let entries: Vec<Term> = (0..entries.len()).map(entry).collect::<Result<_>>()?;
        match name.as_str() {
            "map" => self.mapped((shape, entries), &call.args[0]),
            "cast" => self.cast_entries((shape, entries), call),
            "dot" | "sum" => {
                entries.into_iter().try_fold(Term::Whole(Whole::Known(0)), |sum, next| self.apply(sum, next, plus))
            }
            "transpose" => Ok(integer_matrix(((shape.1, shape.0), entries))),
            _ => Ok(integer_matrix((shape, entries))),
        }
    }

    pub fn cast_entries(&mut self, (shape, entries): Entries, call: &ExprMethodCall) -> Result<Term> {
        let Some(GenericArgument::Type(ty)) = call.turbofish.as_ref().and_then(|turbofish| turbofish.args.first())
        else {
            return refuse!(self, &call.method, "say the type, as in `cast::<i32>()`");
        };
        let entries = entries.into_iter().map(|entry| self.convert(entry, ty, &call.method)).collect::<Result<_>>()?;
        self.matrix_of((shape, entries), &call.method)
    }

    /// Of integers, unless some entry is a real number or none has a type.
    pub fn matrix_of(&mut self, ((rows, columns), entries): Entries, at: impl ToTokens + Copy) -> Result<Term> {
        if entries.iter().all(|entry| matches!(entry, Term::Condition(_))) {
            return self.run_time(integer_matrix(((rows, columns), entries)), at);
        }
        if self.has_bits()
            && entries.iter().all(Term::is_integer)
            && entries.iter().any(|entry| entry.integer_type().is_some())
        {
            let ty = self.common_type(&Vec::from_iter(&entries), at)?;
            let typed = entries.iter().map(|entry| self.bits_of(entry, ty, at).map(|bits| self.integer_term(ty, bits)));
            return Ok(integer_matrix(((rows, columns), typed.collect::<Result<_>>()?)));
        }
        let values = entries.into_iter().map(|entry| self.scalar_of(entry, at)).collect::<Result<_>>()?;
        Ok(Term::Matrix(Grid { rows, columns, values }))
    }

    /// The closure's body is evaluated for each entry.
    pub fn mapped(&mut self, (shape, entries): Entries, function: &Expr) -> Result<Term> {
        const ADVICE: &str = "in a formula, `map` takes a closure from a number to a number, such as `|x| x.exp()`";
        let (reads, results) = (self.border.reads, self.each_through(entries, function, ADVICE)?);
        // Only Rust knows the type of what plain Rust gives.
        let is_unknown = |result: &Term| self.border.reads > reads || result.is_whole();
        let is_number = |result: &Term| result.is_scalar() || matches!(result, Term::Bits(..) | Term::Condition(_));
        if results.iter().any(|result| !is_number(result) || self.is_inline && is_unknown(result)) {
            return Err(self.refuse(function, ADVICE));
        }
        self.matrix_of((shape, results), function)
    }

    pub fn each_through(&mut self, items: Vec<Term>, function: &Expr, advice: &str) -> Result<Vec<Term>> {
        let closure = match bare(function) {
            Expr::Closure(closure) if closure.inputs.len() == 1 => closure,
            other => return Err(self.refuse(other, advice)),
        };
        let apply = |item: Term| {
            self.in_scope(|this| {
                this.destructure(&closure.inputs[0], item)?;
                this.evaluate(&closure.body)
            })
        };
        items.into_iter().map(apply).collect()
    }

    pub fn negated_integers(&mut self, term: Term, sign: syn::UnOp) -> Result<Term> {
        match term {
            Term::Group(kind, parts) => Ok(Term::Group(
                kind,
                parts.into_iter().map(|part| self.negated_integers(part, sign)).collect::<Result<_>>()?,
            )),
            _ if term.integer_type().is_some_and(|ty| !ty.is_signed()) => {
                fail!(sign, "cannot negate {}", term.describe())
            }
            _ => self.apply(Term::Whole(Whole::Known(0)), term, BinOp::Sub(parse_quote!(#sign))),
        }
    }
}

//! The border between the graph and plain Rust: values that come in, and values that go out.

use super::annotation::{Annotation, element_argument, unknown_layout};
use super::bindings::plain_name;
use super::evaluate::{Binding, Doubt, Evaluator, Term, identity_size, key};
use super::places::place_key;
use super::program::Code;
use crate::algebra::{Grid, Layout, Value};
use crate::emit::{local, pattern};
use crate::syntax::{Number, bare, error, names, text};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, PatTuple, Result, Type};

impl Evaluator<'_> {
    /// Adds the statement that binds an input of the graph.
    pub fn define(&mut self, input: Value, code: Code) -> Value {
        let name = local(input.node);
        self.program.statements.push(code.wrap(move |value| quote!(let #name = #value;)));
        input
    }

    /// Adds the statement that binds the inputs of `grid` to nested arrays.
    pub fn define_grid(&mut self, grid: &Grid, code: Code) {
        let entries = pattern(grid);
        self.program.statements.push(code.wrap(move |value| quote!(let #entries = #value;)));
    }

    pub fn number(&mut self, number: &Number) -> Value {
        let key = format!("{:?} {}", number.residue(), number.is_signed_minimum());
        let magnitude = if number.has_magnitude(0) {
            Value::ZERO
        } else if number.has_magnitude(1) {
            Value::ONE
        } else if let Some(&known) = self.repeatable.get(&key) {
            known
        } else {
            let (input, runtime, arithmetic) =
                (self.graph.input_equal_to(number.residue()), self.runtime, local("arithmetic"));
            self.repeatable.insert(key, input);
            let code = if number.is_signed_minimum() {
                self.graph.mark_flipped(input);
                let literal = number.to_element(runtime);
                quote!(#runtime::__private::flip(#arithmetic.widen(#literal)))
            } else {
                let literal = number.abs().to_element(runtime);
                quote!(#arithmetic.widen(#literal))
            };
            self.define(input, Code::fixed(code))
        };
        magnitude.negated_if(number.negative)
    }

    /// Evaluates Rust code once, as a scalar of type `ty` or else of the formula's element type.
    pub fn outside_scalar(&mut self, expression: &Expr, ty: Option<&Type>) -> Result<Value> {
        let place = place_key(expression).filter(|_| ty.is_none() && !self.is_rooted_in_formula(expression));
        let borrow = |input: Value| local(format!("borrow{}", input.node));
        match place.as_ref().and_then(|place| self.places.earlier(place)) {
            Some(read) if !read.is_stale => return Ok(read.value),
            Some(read) if self.doubt == Doubt::Demand => {
                let borrow = borrow(read.value);
                self.program.statements.push(Code::fixed(quote!(let _ = &#borrow;)));
                return Ok(read.value);
            }
            _ => {}
        }
        let (input, named) = (self.graph.input(), ty.map(|ty| self.annotations.named(ty, self.runtime)));
        let (arithmetic, span) = (local("arithmetic"), located_at(expression));
        let code = self.rust(expression)?.wrap(move |value| match named {
            Some(named) => {
                let (ty, value) = (&named.argument, named.pin(value));
                quote_spanned!(span=> #arithmetic.typed_scalar::<#ty>(#value))
            }
            None => quote_spanned!(span=> #arithmetic.scalar(#value)),
        });
        self.define(input, code);
        if let Some(place) = place {
            self.places.record(place, expression, input);
            if self.doubt == Doubt::Demand {
                // The closure borrows the place, so nothing can change it before its last use.
                let borrow = borrow(input);
                self.program.statements.push(Code::fixed(quote!(let #borrow = || #expression;)));
            }
        }
        Ok(input)
    }

    pub fn outside_matrix(&mut self, expression: &Expr, ty: &Type, layout: &Layout) -> Result<Grid> {
        self.note_element(ty, true);
        let named = self.annotations.named(ty, self.runtime);
        let (arithmetic, arguments) = (local("arithmetic"), layout_arguments(&named.argument, layout));
        let code = self.rust(expression)?.wrap(move |value| {
            let value = named.pin(value);
            quote!(#arithmetic.load::<#arguments>(#value))
        });
        let grid = layout.instantiate(&mut self.graph);
        self.define_grid(&grid, code);
        Ok(grid)
    }

    /// A value from outside has the annotated type; a computed one is rounded to it as a result.
    pub fn annotated_scalar(&mut self, expression: &Expr, ty: &Type) -> Result<Term> {
        self.note_element(ty, false);
        if self.is_matrix(expression) && (identity_size(expression).is_none() || self.named(expression).is_some()) {
            if self.annotations.guessed_scalar(ty).is_some() {
                return Err(unknown_layout(ty));
            }
            let shape = self.evaluate(expression)?.describe();
            return Err(error(ty, format!("`{}` is a scalar, but the value is {shape}", text(ty))));
        }
        if Number::parse(expression)?.is_none() && !self.mentions_declared(expression) {
            return self.outside_scalar(expression, Some(ty)).map(Term::Scalar);
        }
        self.evaluate(expression)
    }

    /// `let (sine, cosine) = angle.sin_cos();`
    pub fn destructure(&mut self, tuple: &PatTuple, expression: &Expr) -> Result<()> {
        let parts: Vec<_> = tuple.elems.iter().map(|_| local(format!("part{}", self.graph.input().node))).collect();
        let all = quote!((#(#parts,)*));
        let code = self.rust(expression)?.wrap(move |value| quote!(let #all = #value;));
        self.program.statements.push(code);
        for (name, part) in tuple.elems.iter().zip(parts) {
            let (input, arithmetic, span) = (self.graph.input(), local("arithmetic"), located_at(name));
            self.define(input, Code::fixed(quote_spanned!(span=> #arithmetic.scalar(#part))));
            self.bind(plain_name(name)?, Binding { term: Term::Scalar(input), annotation: None });
        }
        Ok(())
    }

    /// The first annotation gives the formula its element type.
    pub fn note_element(&mut self, ty: &Type, is_matrix: bool) {
        let (runtime, named) = (self.runtime, self.annotations.named(ty, self.runtime));
        let private = quote!(#runtime::__private);
        self.program.arithmetic.get_or_insert(match (named.carrier, is_matrix) {
            (Some(carrier), true) => quote!(#carrier.arithmetic_of_matrix()),
            (Some(carrier), false) => quote!(#carrier.arithmetic()),
            (None, true) => quote!(#private::Arithmetic::<<#ty as #private::HasElement>::Of>::NEW),
            (None, false) => quote!(#private::Arithmetic::<#ty>::NEW),
        });
    }

    /// Rounds a value of the graph to its annotated type, or to the formula's element.
    pub fn materialise(&mut self, Binding { term, annotation }: Binding, at: impl ToTokens) -> Result<Code> {
        let (runtime, arithmetic) = (self.runtime, local("arithmetic"));
        let is_spelt_out = |ty: &Type| !matches!(element_argument(ty), Some(Type::Infer(_)));
        let annotation = annotation.filter(|(ty, _)| is_spelt_out(ty));
        let named = annotation.as_ref().map(|(ty, _)| self.annotations.named(ty, runtime));
        let conversion = match (&term, annotation.zip(named.as_ref().map(|named| &named.argument))) {
            (_, Some(((_, Annotation::Matrix(layout)), ty))) => {
                let arguments = layout_arguments(ty, &layout);
                quote!(store::<#arguments>)
            }
            (_, Some((_, ty))) => quote!(typed_result::<#ty>),
            (Term::Matrix(_), None) => quote!(matrix_result),
            (Term::Scalar(_), None) => quote!(scalar_result),
        };
        let code = match term {
            Term::Scalar(value) => Code::scalar(value),
            Term::Matrix(grid) => {
                self.write_out(grid.values.len(), at)?;
                Code::grid(grid)
            }
        };
        Ok(code.wrap(move |value| {
            let value = quote!(#arithmetic.#conversion(#value));
            named.map_or(value.clone(), |named| named.pin(value))
        }))
    }

    /// `expression` as it stands, with the formula's names that it mentions in scope.
    fn rust(&mut self, expression: &Expr) -> Result<Code> {
        self.places.disturb(expression);
        let (names, values): (Vec<_>, Vec<_>) = self.declared_in(expression).into_iter().unzip();
        let values = values.into_iter().map(|value| self.materialise(value, expression)).collect::<Result<_>>()?;
        let expression = expression.to_token_stream();
        Ok(Code::join(values, move |values| {
            if names.is_empty() {
                expression
            } else {
                quote!({ #(let #names = #values; let _ = &#names;)* #expression })
            }
        }))
    }

    /// Whether a place starts at one of the formula's own names.
    fn is_rooted_in_formula(&self, place: &Expr) -> bool {
        match bare(place) {
            Expr::Field(field) => self.is_rooted_in_formula(&field.base),
            Expr::Index(index) => self.is_rooted_in_formula(&index.expr),
            Expr::Unary(unary) => self.is_rooted_in_formula(&unary.expr),
            Expr::Path(path) => path.path.get_ident().is_some_and(|name| self.binding(name).is_some()),
            _ => false,
        }
    }

    pub fn mentions_declared(&self, expression: &Expr) -> bool {
        names(expression).iter().any(|name| self.binding(name).is_some())
    }

    fn declared_in(&self, expression: &Expr) -> Vec<(proc_macro2::Ident, Binding)> {
        let mut seen = std::collections::HashSet::new();
        let distinct = names(expression).into_iter().filter(|name| seen.insert(key(name)));
        distinct.filter_map(|name| self.binding(&name).cloned().map(|binding| (name, binding))).collect()
    }
}

fn layout_arguments(ty: &TokenStream, layout: &Layout) -> TokenStream {
    let (rows, columns, fingerprint) = (layout.rows, layout.columns, layout.fingerprint());
    quote!(#ty, #rows, #columns, #fingerprint)
}

/// Errors point at `tokens`, while lints still see the code as a macro's.
fn located_at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

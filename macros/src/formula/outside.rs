//! The border between the graph and plain Rust: values that come in, and values that go out.

use super::annotation::Named;
use super::evaluate::refusal;
use super::evaluator::{Binding, Dialect, Doubt, Evaluator, key};
use super::places::place_key;
use super::program::Code;
use crate::algebra::{Grid, Residue, Value};
use crate::emit::{local, name, pattern};
use crate::syntax::{bare, element_argument, error, names};
use crate::term::{ITEM_MARK, Kind, Term};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, PatTuple, Result, Type};

/// Where a value comes from.
#[derive(Default)]
pub struct Source {
    /// The values of the formula that it may depend on.
    operands: Vec<Value>,
    /// The code that computes it from those.
    code: TokenStream,
}

impl Evaluator<'_> {
    /// Evaluates Rust code once, as a scalar of type `ty` or else of the formula's element type.
    pub fn outside_scalar(&mut self, expression: &Expr, ty: Option<&Type>) -> Result<Value> {
        let place = place_key(expression).filter(|_| ty.is_none() && !self.is_rooted_in_formula(expression));
        let borrow = |input: Value| local(format!("borrow{}", input.node));
        match place.as_ref().and_then(|place| self.places.earlier(place)) {
            Some(read) if self.places.wholes.contains_key(&read.value) => {}
            Some(read) if !read.is_stale => return Ok(read.value),
            Some(read) if self.doubt == Doubt::Demand => {
                let borrow = borrow(read.value);
                self.program.statements.push(Code::fixed(quote!(let _ = &#borrow;)));
                return Ok(read.value);
            }
            _ => {}
        }
        let (code, source) = self.rust(expression)?;
        let (input, named) = (self.fresh(&source, None), ty.map(|ty| self.annotations.named(ty, self.runtime)));
        let (arithmetic, span, name) = (local("arithmetic"), located_at(expression), name(&self.graph, input));
        self.program.statements.push(code.wrap(move |value| match named {
            Some(named) => {
                let (ty, value) = (&named.argument, named.pin(value));
                quote_spanned!(span=> let #name = #arithmetic.typed_scalar::<#ty>(#value);)
            }
            None => quote_spanned!(span=> let #name = #arithmetic.scalar(#value);),
        }));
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

    /// Evaluates Rust code once, as a value of the type that `template` describes.
    pub fn outside(&mut self, expression: &Expr, ty: Option<&Type>, template: &Term) -> Result<Term> {
        if let Term::Scalar(_) = template {
            return self.outside_scalar(expression, ty).map(Term::Scalar);
        }
        self.spend(template.size(), expression)?;
        let ((code, source), whole) = (self.rust(expression)?, local(format!("whole{}", self.graph.len())));
        let named = ty.map(|ty| self.annotations.named(ty, self.runtime));
        let (Named { argument, .. }, name) = (named.clone().unwrap_or_default(), whole.clone());
        self.program.statements.push(code.wrap(move |value| {
            let value = named.unwrap_or_default().pin(value);
            quote!(let #name: #argument = #value;)
        }));
        let span = ty.map_or(located_at(expression), located_at);
        Ok(self.load(template, &relocated(&whole, span), &source))
    }

    /// An argument from plain Rust. Two reads of one place are one value, as they are for scalars.
    pub fn outside_argument(&mut self, expression: &Expr, template: &Term) -> Result<Term> {
        let place = place_key(expression).filter(|_| !self.is_rooted_in_formula(expression));
        let earlier = place.as_ref().and_then(|place| self.places.earlier(place)).filter(|read| !read.is_stale);
        if let Some(term) = earlier.and_then(|read| self.places.wholes.get(&read.value)) {
            return Ok(term.clone());
        }
        let term = self.outside(expression, None, template)?;
        if let Some((place, &first)) = place.zip(term.inputs().first()) {
            self.places.record(place, expression, first);
            self.places.wholes.insert(first, term.clone());
        }
        Ok(term)
    }

    /// Makes inputs of the numbers in the Rust value at `place`.
    pub fn load(&mut self, template: &Term, place: &TokenStream, source: &Source) -> Term {
        let (arithmetic, term) = (local("arithmetic"), self.instantiate(template, source));
        self.bind_inputs(&term, place, &arithmetic);
        term
    }

    fn bind_inputs(&mut self, term: &Term, place: &TokenStream, arithmetic: &Ident) {
        let statement = match term {
            Term::Scalar(input) => {
                let name = name(&self.graph, *input);
                quote!(let #name = #arithmetic.typed_scalar(#place);)
            }
            Term::Matrix(grid) | Term::Struct(_, grid) => {
                let (entries, arguments) =
                    (pattern(&self.graph, grid), layout_arguments(&quote_spanned!(located_at(place)=> _), term));
                quote_spanned!(located_at(place)=> let #entries = #arithmetic.load::<#arguments>(#place);)
            }
            Term::Group(Kind::Record(record, fields), parts) if record.ends_with(ITEM_MARK) => {
                for (field, part) in fields.iter().zip(parts) {
                    let field = member(field);
                    self.bind_inputs(part, &quote!(#place.#field), arithmetic);
                }
                return;
            }
            Term::Group(Kind::Record(record, _), _) => {
                let (entries, ty) = (pattern(&self.graph, &self.stored(term)), self.record_type(record));
                quote!(let #entries = #arithmetic.unpack::<#ty, _>(#place);)
            }
            Term::Group(kind, parts) => {
                for (k, part) in parts.iter().enumerate() {
                    let k = Literal::usize_unsuffixed(k);
                    self.bind_inputs(
                        part,
                        &if *kind == Kind::Array { quote!(#place[#k]) } else { quote!(#place.#k) },
                        arithmetic,
                    );
                }
                return;
            }
            _ => return,
        };
        self.program.statements.push(Code::fixed(statement));
    }

    /// A term of new inputs, made in the order of its numbers.
    fn instantiate(&mut self, template: &Term, source: &Source) -> Term {
        match template {
            Term::Struct(structure, _) => {
                let inputs: Vec<Value> = structure.layout.homes.iter().map(|_| self.fresh(source, None)).collect();
                Term::Struct(structure.clone(), structure.layout.fill(|slot| inputs[slot]))
            }
            Term::Group(..) if template.is_rotation() => {
                let unit = if template.record_name() == Some("Rotation2") { 2 } else { 4 };
                let mut residues = self.graph.on_unit_sphere(unit).into_iter();
                template.map(&mut |_| {
                    let residue = residues.next();
                    let input = self.fresh(source, residue);
                    if residue.is_some() { input } else { self.graph.variation(input) }
                })
            }
            Term::Group(kind, parts) => {
                Term::Group(kind.clone(), parts.iter().map(|part| self.instantiate(part, source)).collect())
            }
            _ => template.map(&mut |_| self.fresh(source, None)),
        }
    }

    fn fresh(&mut self, source: &Source, residue: Option<Residue>) -> Value {
        let input = self.graph.opaque(source.operands.clone(), residue);
        if !source.operands.is_empty() {
            self.sources.extend(self.graph.input_number(input).map(|number| (number, source.code.clone())));
        }
        input
    }

    /// The numbers of a record that exist at run time, as a row.
    fn stored(&self, record: &Term) -> Grid {
        Grid::column(record.run_time_numbers()).transpose()
    }

    fn record_type(&self, name: &str) -> TokenStream {
        let (runtime, name) = (self.runtime, format_ident!("{name}"));
        quote!(#runtime::__private::#name<_>)
    }

    /// `let (sine, cosine) = angle.sin_cos();`
    pub fn outside_tuple(&mut self, tuple: &PatTuple, expression: &Expr) -> Result<Term> {
        let (code, source) = self.rust(expression)?;
        let inputs: Vec<Value> = tuple.elems.iter().map(|_| self.fresh(&source, None)).collect();
        let names: Vec<Ident> = inputs.iter().map(|&input| name(&self.graph, input)).collect();
        let (all, arithmetic) = (quote!((#(#names,)*)), local("arithmetic"));
        self.program.statements.push(code.wrap(move |value| quote!(let #all = #value;)));
        for (pattern, name) in tuple.elems.iter().zip(names) {
            self.program
                .statements
                .push(Code::fixed(quote_spanned!(located_at(pattern)=> let #name = #arithmetic.scalar(#name);)));
        }
        Ok(Term::Group(Kind::Tuple, inputs.into_iter().map(Term::Scalar).collect()))
    }

    /// The first annotation gives the formula its element type.
    pub fn note_element(&mut self, ty: &Type, is_matrix: bool) {
        if self.program.arithmetic.is_some() || self.dialect == Dialect::Library {
            return;
        }
        let (runtime, named) = (self.runtime, self.annotations.named(ty, self.runtime));
        let private = quote!(#runtime::__private);
        let (declared, is_alias) = self.annotations.declared_element(ty);
        let spelt = if is_matrix { element_argument(ty) } else { Some(ty).filter(|_| named.carrier.is_none()) };
        self.element = declared.or(spelt.cloned());
        self.program.arithmetic = Some(match (named.carrier, is_matrix) {
            _ if let Some(element) = self.element.as_ref().filter(|_| is_alias) => {
                quote!(#private::Arithmetic::<#element>::NEW)
            }
            (Some(carrier), true) => quote!(#carrier.arithmetic_of_matrix()),
            (Some(carrier), false) => quote!(#carrier.arithmetic()),
            (None, true) => quote!(#private::Arithmetic::<<#ty as #private::HasElement>::Of>::NEW),
            (None, false) => quote!(#private::Arithmetic::<#ty>::NEW),
        });
    }

    /// Rounds a value of the graph to its annotated type, or to the formula's element.
    pub fn materialise(&mut self, Binding { term, annotation, .. }: Binding, at: &Expr) -> Result<Code> {
        let is_spelt_out = |ty: &Type| !matches!(element_argument(ty), Some(Type::Infer(_)));
        let named = annotation.filter(is_spelt_out).map(|ty| self.annotations.named(&ty, self.runtime));
        let code = self.store(&term, named.as_ref().map(|named| &named.argument), at)?;
        Ok(code.wrap(move |value| named.unwrap_or_default().pin(value)))
    }

    /// Without a type, a derived struct becomes a `Matrix`. The type may be `_`.
    pub fn store(&mut self, term: &Term, ty: Option<&TokenStream>, at: &dyn ToTokens) -> Result<Code> {
        let (runtime, arithmetic) = (self.runtime.clone(), local("arithmetic"));
        let (code, conversion) = match (term, ty) {
            (Term::Scalar(value), Some(ty)) => (Code::scalar(*value), quote!(typed_result::<#ty>)),
            (Term::Scalar(value), None) => (Code::scalar(*value), quote!(scalar_result)),
            (Term::Matrix(grid) | Term::Struct(_, grid), _) => {
                self.write_out(grid.values.len(), at)?;
                let arguments = ty.map(|ty| layout_arguments(ty, term));
                (
                    Code::grid(grid.clone()),
                    arguments.map_or(quote!(matrix_result), |arguments| quote!(store::<#arguments>)),
                )
            }
            (Term::Group(Kind::Record(name, _), _), _) if Term::geometry(name).is_some() => {
                let record = self.record_type(name);
                (Code::grid(self.stored(term)), quote!(pack::<#record, _>))
            }
            (Term::Group(Kind::Record(record, fields), parts), _)
                if let Some(name) = record.strip_suffix(ITEM_MARK) =>
            {
                let parts = parts.iter().map(|part| self.store(part, Some(&quote!(_)), at)).collect::<Result<_>>()?;
                let (name, fields): (_, Vec<_>) = (member(name), fields.iter().map(|field| member(field)).collect());
                return Ok(Code::join(parts, move |parts| quote!(#name { #(#fields: #parts),* })));
            }
            (Term::Group(kind @ (Kind::Tuple | Kind::Array), parts), _) => {
                let inferred = ty.map(|_| quote!(_));
                let parts = parts.iter().map(|part| self.store(part, inferred.as_ref(), at)).collect::<Result<_>>()?;
                let (is_array, ty) = (*kind == Kind::Array, ty.cloned().unwrap_or(quote!(_)));
                return Ok(Code::join(parts, move |parts| {
                    let whole = if is_array { quote!([#(#parts),*]) } else { quote!((#(#parts,)*)) };
                    quote!(#runtime::__private::typed::<#ty>(#whole))
                }));
            }
            (Term::Integer(integer), _) => {
                return Ok(Code::fixed(Literal::i64_unsuffixed(*integer).into_token_stream()));
            }
            (Term::Cost, _) => return Ok(Code::cost().wrap(move |counts| quote!(#runtime::__private::cost(#counts)))),
            _ => {
                return Err(error(
                    at,
                    format!("{} cannot leave a formula; take a scalar or a matrix from it", term.describe()),
                ));
            }
        };
        Ok(code.wrap(move |value| quote!(#arithmetic.#conversion(#value))))
    }

    /// `expression` as it stands, with the formula's names that it mentions in scope.
    fn rust(&mut self, expression: &Expr) -> Result<(Code, Source)> {
        let is_place = place_key(expression).is_some();
        if self.is_closed() {
            return Err(refusal(expression));
        } else if self.branches > 0 && !is_place {
            return Err(error(
                expression,
                "a formula computes both sides of an `if`, so this would always run; move it before the `if`",
            ));
        }
        let (names, values): (Vec<_>, Vec<_>) = self.declared_in(expression).into_iter().unzip();
        let mut operands: Vec<Value> = values.iter().flat_map(|value| value.term.numbers()).collect();
        operands.extend(if is_place { Vec::new() } else { self.places.named_in(expression) });
        // Only a derivative asks what plain Rust depends on.
        operands.retain(|_| self.dialect == Dialect::Differentiated);
        self.places.disturb(expression);
        let values = values.into_iter().map(|value| self.materialise(value, expression)).collect::<Result<_>>()?;
        let (expression, code) = (expression.to_token_stream(), expression.to_token_stream());
        let joined = Code::join(values, move |values| {
            if names.is_empty() {
                expression
            } else {
                quote!({ #(let #names = #values; let _ = &#names;)* #expression })
            }
        });
        Ok((joined, Source { operands, code }))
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

    fn declared_in(&self, expression: &Expr) -> Vec<(Ident, Binding)> {
        let mut seen = std::collections::HashSet::new();
        let distinct = names(expression).into_iter().filter(|name| seen.insert(key(name)));
        distinct.filter_map(|name| self.binding(&name).cloned().map(|binding| (name, binding))).collect()
    }
}

fn layout_arguments(ty: &TokenStream, matrix: &Term) -> TokenStream {
    let (rows, columns) = matrix.shape().unwrap_or_default();
    let fingerprint = if let Term::Struct(structure, _) = matrix { structure.layout.fingerprint() } else { 0 };
    quote!(#ty, #rows, #columns, #fingerprint)
}

fn member(name: &str) -> TokenStream {
    name.parse().unwrap_or_default()
}

/// Errors point at `tokens`, while lints still see the code as a macro's.
fn located_at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

fn relocated(name: &Ident, span: Span) -> TokenStream {
    Ident::new(&name.to_string(), name.span().located_at(span)).into_token_stream()
}

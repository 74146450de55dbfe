//! The border between the graph and plain Rust: values that come in, and values that go out.

use crate::emit::{local, name, pattern};
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::names::Binding;
use crate::formula::state::program::Code;
use crate::graph::{Residue, Value};
use crate::linear::Grid;
use crate::model::{ITEM_MARK, Instance, Kind, REST, Skipped, Term};
use crate::syntax::{element_argument, error, is_integer_type, text};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Result, Type};

pub const FLOATS: &[&str] = &["f16", "bf16", "Tf32", "f32", "f64"];

/// Where a value comes from.
#[derive(Default)]
pub struct Source {
    /// The values of the formula that it may depend on.
    pub operands: Vec<Value>,
    /// The code that computes it from those.
    pub code: TokenStream,
    /// The position of the kernel's argument that it is, whose integers the runner has lanes for.
    pub argument: Option<usize>,
    /// The index of the entry of that argument, if it is one.
    pub entry: Option<TokenStream>,
}

/// A pattern that binds inputs, and its value.
pub type Load = (TokenStream, TokenStream);

impl Evaluator<'_> {
    pub fn load_scalar(&mut self, value: TokenStream, source: &Source) -> (Term, Vec<Load>) {
        let input = self.fresh(source, None);
        (Term::Scalar(input), vec![(name(&self.graph, input).into_token_stream(), value)])
    }

    /// Makes inputs of the numbers in the Rust value at `place`. It `lasts` if later code can name it too.
    pub fn load(&mut self, template: &Term, place: &TokenStream, source: &Source, lasts: bool) -> (Term, Vec<Load>) {
        let (mut term, mut loads, arithmetic) = (self.instantiate(template, source), Vec::new(), local("arithmetic"));
        let mut integers = 0..;
        each_part(&mut term, place, &mut |part, place| {
            loads.extend(self.load_discrete(part, place, source, &mut integers));
            let (graph, span) = (&self.graph, located_at(place));
            loads.extend(match &*part {
                Term::Scalar(x) => Some((name(graph, *x).to_token_stream(), quote!(#arithmetic.typed_scalar(#place)))),
                Term::Matrix(grid) | Term::Struct(_, grid) => {
                    let arguments = layout_arguments(&quote_spanned!(span=> _), part);
                    Some((pattern(graph, grid), quote_spanned!(span=> #arithmetic.load::<#arguments>(#place))))
                }
                Term::Group(Kind::Record(record, _), _) => {
                    let ty = self.record_type(record);
                    Some((pattern(graph, &self.stored(part)), quote!(#arithmetic.unpack::<#ty, _>(#place))))
                }
                _ => None,
            });
            part.each_skipped(&mut |skipped| {
                *skipped = if lasts { Skipped::From(self.border.origins.len()) } else { Skipped::Mixed };
                self.border.origins.push(place.clone());
            });
        });
        (if lasts { with_samples(term, place) } else { term }, loads)
    }

    /// A term of new inputs, made in the order of its numbers.
    fn instantiate(&mut self, template: &Term, source: &Source) -> Term {
        match template {
            Term::Struct(structure, _) => {
                let inputs: Vec<Value> = structure.layout.homes.iter().map(|_| self.fresh(source, None)).collect();
                Term::Struct(structure.clone(), structure.layout.fill(|slot| inputs[slot]))
            }
            Term::Loose(_, matrix) => self.instantiate(matrix, source),
            &Term::Typed(ty, _) if self.has_bits() => Term::Bits(ty, self.fresh(source, None)),
            Term::Integer(_) | Term::Typed(..) | Term::Whole(_) => Term::Scalar(self.fresh(source, None)),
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
            self.border.sources.extend(self.graph.input_number(input).map(|number| (number, source.code.clone())));
        }
        input
    }

    /// The numbers of a record that exist at run time, as a row.
    fn stored(&self, record: &Term) -> Grid {
        Grid::column(record.run_time_numbers()).transpose()
    }

    /// The same for a result. Products would drift from unit length, so a computed rotation takes a Newton step back.
    pub fn restored(&mut self, record: &Term) -> Grid {
        let count = if record.record_name().is_some_and(|name| name.ends_with('2')) { 2 } else { 4 };
        let (mut row, graph) = (self.stored(record), &mut self.graph);
        let unit = row.slice(0, 0, 1, count);
        if record.is_manifold() && unit.values.iter().any(|value| !graph.node(value.node).operands.is_empty()) {
            let (square, half) = (unit.dot(&unit, graph), graph.number(0.5));
            let shortfall = graph.add_product(half, -half, square);
            row.set_slice(0, 0, &unit.map(|value| graph.add_product(value, value, shortfall)));
        }
        row
    }

    fn record_type(&self, name: &str) -> TokenStream {
        let (runtime, name) = (self.runtime, format_ident!("{name}"));
        quote!(#runtime::__private::#name<_>)
    }

    /// The first annotation gives the formula its element type.
    pub fn note_element(&mut self, ty: &Type, is_matrix: bool) {
        if self.program.arithmetic.is_some() || self.library.is_inside {
            return;
        }
        let (runtime, named) = (self.runtime, self.annotations.named(ty, self.runtime));
        let private = quote!(#runtime::__private);
        let (declared, is_alias) = self.annotations.declared_element(ty);
        let spelt = if is_matrix { element_argument(ty) } else { Some(ty).filter(|_| named.carrier.is_none()) };
        self.element = declared.or(spelt.cloned());
        self.graph.is_field |= self.has_element(FLOATS);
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

    /// Whether the element is spelt as one of these.
    pub fn has_element(&self, names: &[&str]) -> bool {
        let last = |path: &syn::TypePath| {
            path.path.segments.last().is_some_and(|last| names.contains(&text(&last.ident).as_str()))
        };
        matches!(&self.element, Some(Type::Path(path)) if last(path))
    }

    pub fn has_integers(&self) -> bool {
        self.element.as_ref().is_some_and(is_integer_type)
    }

    /// Whether the element may have comparisons and elementary functions.
    pub fn may_be_real(&self) -> bool {
        !self.has_integers() && !self.has_element(&["Complex"])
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
            (Term::Loose(..) | Term::Deferred(_), _) => {
                let matrix = self.computed(term.clone().plain(), at)?;
                return self.store(&matrix, ty, at);
            }
            (Term::Whole(_), _) => {
                let value = self.scalar_of(term.clone(), at)?;
                return self.store(&Term::Scalar(value), ty, at);
            }
            (Term::Struct(instance, grid), Some(_)) if instance.may_skip && instance.skipped != Skipped::Default => {
                let fresh = Term::Struct(Instance { skipped: Skipped::Default, ..instance.clone() }, grid.clone());
                let (code, private) = (self.store(&fresh, ty, at)?, self.private());
                let (origin, span) = (self.origin(instance.skipped), located_at(&at.to_token_stream()));
                return Ok(code.wrap(move |value| match origin {
                    Some(origin) => quote!(#private::HasElement::keep_skipped(#value, #origin)),
                    None => quote_spanned!(span=> #arithmetic.skipping_nothing(#value)),
                }));
            }
            (Term::Bits(..), _) => return Ok(self.store_integer(term)),
            (Term::Condition(_), _) if !self.is_inline => return Ok(self.store_integer(term)),
            (Term::Group(Kind::Integers(_, columns), entries), _) => {
                let (entries, columns) =
                    (entries.iter().map(|entry| self.store(entry, None, at)).collect::<Result<_>>()?, *columns);
                return Ok(Code::join(entries, move |entries| {
                    let rows = entries.chunks(columns).map(|row| quote!([#(#row),*]));
                    quote!(#runtime::Matrix::new([#(#rows),*]))
                }));
            }
            (Term::Typed(ty, known), _) => {
                let number = member(&format!("{known}_{}", ty.name()));
                return Ok(Code::fixed(quote!(#runtime::__private::typed(#number))));
            }
            (Term::Condition(condition), _) => {
                (Code::scalar(self.graph.select(*condition, Value::ONE, Value::ZERO)), quote!(runs))
            }
            (Term::Scalar(value), Some(ty)) => (Code::scalar(*value), quote!(typed_result::<#ty>)),
            (Term::Scalar(value), None) => (Code::scalar(*value), quote!(scalar_result)),
            (Term::Matrix(grid) | Term::Struct(_, grid), _) => {
                self.budget.write_out(grid.values.len(), at)?;
                let typed = ty.map(|ty| layout_arguments(ty, term)).map(|arguments| quote!(store::<#arguments>));
                (Code::grid(grid.clone()), typed.unwrap_or(quote!(matrix_result)))
            }
            (Term::Group(Kind::Record(name, _), _), _) if Term::geometry(name).is_some() => {
                let record = self.record_type(name);
                (Code::grid(self.restored(term)), quote!(pack::<#record, _>))
            }
            (Term::Group(Kind::Record(record, fields), parts), _)
                if let Some(name) = record.strip_suffix(ITEM_MARK) =>
            {
                let (parts, rest) = match parts.split_last() {
                    Some((&Term::Skipped(skipped), parts)) => {
                        let advice =
                            "must come from one argument, on both sides of any `if`; end the literal with `..argument`";
                        let origin = self
                            .origin(skipped)
                            .ok_or_else(|| error(at, format!("the skipped fields of `{name}` {advice}")))?;
                        (parts, quote!(..#origin))
                    }
                    _ => (&parts[..], quote!()),
                };
                let parts = parts.iter().map(|part| self.store(part, Some(&quote!(_)), at)).collect::<Result<_>>()?;
                let (name, fields): (_, Vec<_>) = (member(name), fields.iter().map(|field| member(field)).collect());
                return Ok(Code::join(parts, move |parts| quote!(#name { #(#fields: #parts,)* #rest })));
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
                let (integer, ty) = (Literal::i64_unsuffixed(*integer), ty.cloned().unwrap_or(quote!(_)));
                return Ok(Code::fixed(quote!(#runtime::__private::typed::<#ty>(#integer))));
            }
            (Term::Cost, _) => return Ok(Code::cost().wrap(move |counts| quote!(#runtime::__private::cost(#counts)))),
            _ => {
                return fail!(at, "{} cannot leave a formula; take a scalar or a matrix from it", term.describe());
            }
        };
        Ok(code.wrap(move |value| quote!(#arithmetic.#conversion(#value))))
    }

    fn origin(&self, skipped: Skipped) -> Option<TokenStream> {
        if let Skipped::From(number) = skipped { self.border.origins.get(number).cloned() } else { None }
    }
}

/// Visits the parts of tuples, arrays and items, each with the Rust that reaches it from `place`.
pub fn each_part(term: &mut Term, place: &TokenStream, visit: &mut dyn FnMut(&mut Term, &TokenStream)) {
    match term {
        Term::Group(kind, parts) if !matches!(&*kind, Kind::Record(name, _) if !name.ends_with(ITEM_MARK)) => {
            for (k, part) in parts.iter_mut().enumerate() {
                let step = match kind {
                    Kind::Array => format!("[{k}]"),
                    Kind::Tuple => format!(".{k}"),
                    Kind::Integers(_, columns) => format!(".to_array()[{}][{}]", k / *columns, k % *columns),
                    Kind::Record(_, fields) if fields[k] == REST => String::new(),
                    Kind::Record(_, fields) => format!(".{}", fields[k]),
                };
                let step = member(&step);
                each_part(part, &quote!(#place #step), visit);
            }
        }
        _ => visit(term, place),
    }
}

/// `sample` is an expression of the term's type.
pub fn with_samples(mut term: Term, sample: &TokenStream) -> Term {
    each_part(&mut term, sample, &mut |part, sample| {
        if let Term::Struct(instance, _) = part {
            instance.sample = Some(sample.clone());
        }
    });
    term
}

/// Only a `Matrix` has the fingerprint 1.
fn layout_arguments(ty: &TokenStream, matrix: &Term) -> TokenStream {
    let (rows, columns) = matrix.shape().unwrap_or_default();
    let fingerprint = if let Term::Struct(structure, _) = matrix { structure.layout.fingerprint() } else { 1 };
    quote!(#ty, #rows, #columns, #fingerprint)
}

pub fn member(name: &str) -> TokenStream {
    name.parse().unwrap_or_default()
}

/// Errors point at `tokens`, while lints still see the code as a macro's.
pub fn located_at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

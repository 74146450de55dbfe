//! A formula's `let`s, the proofs that their types ask for, and its result.

use super::bit_matrices::integer_matrix;
use super::evaluate::identity_size;
use crate::formula::resolve::annotation::{leaves, repeated_layout, unknown_layout};
use crate::formula::resolve::statements::Let;
use crate::formula::rust::outside::with_samples;
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::names::{Binding, key};
use crate::formula::state::program::Code;
use crate::graph::{Sort, Value};
use crate::limits::MAX_TERMS;
use crate::linear::Grid;
use crate::model::{Answer, ITEM_MARK, Instance, IntegerType, Kind, REST, Skipped, Structure, Term};
use crate::syntax::{
    bare, bare_type, element_argument, error, is_discrete_type, is_integer_type, names, text, without_arguments,
};
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{Expr, Pat, Path, Result, Type, TypePath};

/// The shape that a pattern without a type asks of plain Rust.
fn shape_of(pattern: &Pat) -> Term {
    match pattern {
        Pat::Tuple(tuple) => Term::Group(Kind::Tuple, tuple.elems.iter().map(shape_of).collect()),
        Pat::Slice(slice) => Term::Group(Kind::Array, slice.elems.iter().map(shape_of).collect()),
        _ => Term::SCALAR,
    }
}

/// The same type, with `entry` for each of its numbers.
fn made_of(template: Term, entry: &Term) -> Term {
    match template {
        Term::Scalar(_) => entry.clone(),
        Term::Matrix(grid) => integer_matrix((grid.shape(), vec![entry.clone(); grid.values.len()])),
        Term::Group(kind, parts) => Term::Group(kind, parts.into_iter().map(|part| made_of(part, entry)).collect()),
        other => other,
    }
}

impl Evaluator<'_> {
    pub fn declaration(&mut self, &Let { attributes, pattern, ty, value }: &Let, is_operand: bool) -> Result<()> {
        let ty = ty.filter(|ty| !attributes.is_empty() || !matches!(bare_type(ty), Type::Infer(_)));
        let reads = self.border.reads;
        let term = match (ty, attributes.first(), pattern) {
            (Some(ty), None, _) => self.typed(value, ty)?,
            (Some(ty), Some(_), _) => self.typed_as(value, ty, &repeated_layout(attributes, ty)?)?,
            (None, Some(attribute), _) => return fail!(attribute, "this describes a type; add one to the `let`"),
            (.., Pat::Tuple(_) | Pat::Slice(_)) if !matches!(bare(value), Expr::Tuple(_) | Expr::Array(_)) => {
                self.evaluate_as(value, Some(&shape_of(pattern)))?
            }
            _ => self.evaluate_lazily(value, None)?,
        };
        // A product stays open for `regroup`, unless it makes a smaller matrix or may change.
        let stays_open = matches!((term.clone().plain(), pattern, &self.regrouping), (Term::Deferred(deferred), Pat::Ident(name), Some(open)) if name.mutability.is_none() && !self.variable_names.contains(&key(&name.ident)) && !open.shrinks(deferred));
        let term = if stays_open { term } else { self.computed(term, value)? };
        let is_guess = is_operand
            && ty.is_none()
            && self.border.reads > reads
            && matches!(term, Term::Scalar(value) if self.graph.input_number(value).is_some());
        self.destructure(pattern, term)?;
        if let Pat::Ident(name) = pattern {
            self.scope()
                .bindings
                .entry(key(&name.ident))
                .and_modify(|binding| (binding.annotation, binding.is_guess) = (ty.cloned(), is_guess));
        }
        Ok(())
    }

    pub fn declare(&mut self, name: &Ident, binding: Binding) {
        let key = key(name);
        let term = self.as_bound(&key, binding.term);
        self.scope().bindings.insert(key, Binding { term, ..binding });
    }

    pub fn destructure(&mut self, pattern: &Pat, term: Term) -> Result<()> {
        let (patterns, kind) = match pattern {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                self.declare(&name.ident, Binding { is_mutable: name.mutability.is_some(), ..Binding::of(term) });
                return Ok(());
            }
            Pat::Wild(_) => return Ok(()),
            Pat::Paren(inner) => return self.destructure(&inner.pat, term),
            Pat::Reference(inner) => return self.destructure(&inner.pat, term),
            Pat::Tuple(tuple) => (&tuple.elems, Kind::Tuple),
            Pat::Slice(slice) => (&slice.elems, Kind::Array),
            _ => {
                return refuse!(
                    self,
                    pattern,
                    "a pattern in a formula is a name, `_`, or a tuple or an array of patterns"
                );
            }
        };
        match term {
            Term::Group(found, parts) if found == kind && parts.len() == patterns.len() => {
                patterns.iter().zip(parts).try_for_each(|(pattern, part)| self.destructure(pattern, part))
            }
            other => {
                refuse!(self, pattern, "this pattern does not fit the value, which is {}", other.describe())
            }
        }
    }

    /// A term that describes the type. With `counts`, integer types are counters and not elements.
    pub fn template(&mut self, ty: &Type, counts: bool) -> Result<Term> {
        let ty = &self.imported_type(ty);
        let name =
            if let Type::Path(path) = ty { path.path.segments.last().map(|last| last.ident.to_string()) } else { None };
        match ty {
            Type::Tuple(tuple) => Ok(Term::Group(
                Kind::Tuple,
                tuple.elems.iter().map(|part| self.template(part, counts)).collect::<Result<_>>()?,
            )),
            Type::Array(array) => {
                let (part, length) = (self.template(&array.elem, counts)?, self.size(&array.len)?);
                self.budget.spend(part.size() * length, ty)?;
                Ok(Term::Group(Kind::Array, vec![part; length]))
            }
            Type::Reference(reference) if reference.mutability.is_none() => self.template(&reference.elem, counts),
            Type::Slice(slice) if self.has_bits() => match self.template(&slice.elem, false)? {
                entry if entry.sorts().contains(&Sort::Reader) => {
                    refuse!(self, ty, "the entries of a slice hold no slices")
                }
                entry => Ok(Term::Table(Rc::new(entry), Value::ZERO, Value::ZERO)),
            },
            _ if let Some(integer) = IntegerType::named(&text(ty)).filter(|_| counts || self.has_bits()) => {
                Ok(if self.has_bits() { Term::Bits(integer, Value::ZERO) } else { Term::Typed(integer, 0) })
            }
            _ if counts && is_integer_type(ty) => Ok(Term::Integer(0)),
            _ if self.has_bits() && is_integer_type(ty) => {
                refuse!(self, ty, "beside real numbers, a formula takes `u32`, `i32` and `usize`")
            }
            _ if name.as_deref() == Some("bool") && (counts || self.has_bits()) => Ok(Term::Condition(Value::TRUE)),
            _ if name.as_deref() == Some("Cost") => Ok(Term::Cost),
            _ if let Some(term) = name
                .as_deref()
                .and_then(Term::geometry)
                .filter(|term| self.library.is_inside || !term.is_manifold()) =>
            {
                Ok(term)
            }
            Type::Path(path) if let Some(outcome) = self.item_template(&without_arguments(&path.path)) => outcome,
            _ => {
                let leaf = self.annotations.leaf(ty, &mut |size| self.size(size));
                self.border.is_refused.set(leaf.is_err());
                let leaf = leaf?.ok_or_else(|| self.refuse(ty, "write this type out"))?;
                let element = self.annotations.declared_element(ty).0.or_else(|| element_argument(ty).cloned());
                match element.filter(|element| self.has_bits() && is_discrete_type(element)) {
                    Some(element) => self.template(&element, false).map(|entry| made_of(leaf, &entry)),
                    None => Ok(leaf),
                }
            }
        }
    }

    fn imported_type(&self, ty: &Type) -> Type {
        match bare_type(ty) {
            Type::Path(TypePath { qself: None, path }) => {
                Type::Path(TypePath { qself: None, path: self.imported(path) })
            }
            other => other.clone(),
        }
    }

    /// A struct that derives `Item`, if `path` is known to be one. The types of its fields must be in scope here.
    pub fn item_template(&mut self, path: &Path) -> Option<Result<Term>> {
        let Answer::Fields(name, fields) = self.annotations.answers.known(path)? else { return None };
        let part = |(field, ty): &(String, String)| {
            if field == REST {
                return Ok((field.clone(), Term::Skipped(Skipped::Default)));
            }
            // A type that names itself, through another of the same name, would never end.
            self.budget.spend(MAX_TERMS / 256, path)?;
            let template = self
                .template(&syn::parse_str(ty)?, false)
                .map_err(|problem| error(path, format!("in `{field}`: {problem}")));
            self.budget.terms_left += MAX_TERMS / 256;
            Ok((field.clone(), template?))
        };
        Some(
            fields
                .iter()
                .map(part)
                .collect::<Result<Vec<_>>>()
                .map(|fields| Term::record(&format!("{name}{ITEM_MARK}"), fields)),
        )
    }

    /// The value of a `let` or a `const` that has a type.
    pub fn typed(&mut self, value: &Expr, ty: &Type) -> Result<Term> {
        let template = self.template(ty, true)?;
        self.typed_as(value, ty, &template)
    }

    fn typed_as(&mut self, value: &Expr, ty: &Type, template: &Term) -> Result<Term> {
        let leaves = leaves(ty);
        if let Some(leaf) = leaves.iter().find(|leaf| !is_integer_type(leaf) && text(leaf) != "bool") {
            let is_scalar = template.shape().is_none() && matches!(self.template(leaf, false), Ok(Term::Scalar(_)));
            self.note_element(leaf, !is_scalar);
        }
        let term = if self.is_inline
            && template.is_scalar()
            && identity_size(value).is_some()
            && self.named(value).is_none()
        {
            self.bring_in(value, &Term::SCALAR, Some(ty))?
        } else {
            self.evaluate_or_bring_in(value, Some(template), Some(ty))?
        };
        // An integer type is that of a counter, unless it has numbers that are known only at run time.
        match leaves.first().filter(|leaf| is_integer_type(leaf)) {
            Some(leaf) if term.is_whole() || term.numbers().is_empty() => {
                _ = self.program.likely_element.get_or_insert(quote!(#leaf))
            }
            Some(leaf) => self.note_element(leaf, false),
            None => {}
        }
        if term.shape().is_some() && self.annotations.guessed_scalar(ty).is_some() {
            return Err(unknown_layout(ty));
        }
        let term = self.conform(term, template, &format!("`{}`", text(ty)), ty)?;
        if term.instance().is_none() || names(ty).iter().any(|name| name == "_") {
            return Ok(self.rounded_as(term, ty));
        }
        let (named, private) = (self.annotations.named(&self.imported_type(ty), self.runtime), self.private());
        let argument = &named.argument;
        Ok(with_samples(term, &named.pin(quote!(#private::any::<#argument>()))))
    }

    /// Proves that `term` fits the type of `template`, which errors call `name`.
    pub fn conform(&mut self, term: Term, template: &Term, name: &str, at: impl ToTokens + Copy) -> Result<Term> {
        match (template, term) {
            (Term::Scalar(_), term) if term.is_single() => self.scalar_of(term, at).map(Term::Scalar),
            (&(Term::Typed(ty, _) | Term::Bits(ty, _)), term) if term.is_integer() && self.has_bits() => {
                let ty = self.common_type(&[template, &term], at).map_err(|_| {
                    error(
                        at,
                        format!(
                            "{name} is `{}`, but the value is {}; convert it with `as`",
                            ty.name(),
                            term.describe()
                        ),
                    )
                })?;
                match term.known() {
                    Some(size @ 0..) if ty == IntegerType::Usize => Ok(Term::Typed(ty, size)),
                    _ => self.bits_of(&term, ty, at).map(|bits| self.integer_term(ty, bits)),
                }
            }
            (&(Term::Typed(ty, _) | Term::Bits(ty, _)), term) if let Some(integer) = term.known() => {
                Ok(Term::Typed(ty, integer))
            }
            (&Term::Bits(IntegerType::Open(number), _), term @ Term::Scalar(_))
                if self.annotations.hints.tell(number, None) =>
            {
                Ok(term)
            }
            (Term::Integer(_), term) if let Some(integer) = term.known() => Ok(Term::Integer(integer)),
            (Term::Integer(_) | Term::Typed(..), term) if term.is_integer() => Ok(term),
            (Term::Integer(_) | Term::Typed(..), term @ Term::Scalar(_))
                if self.has_integers() || self.element.is_none() =>
            {
                Ok(term)
            }
            (Term::Whole(_), term) if term.is_single() => Ok(term),
            (Term::Table(entry, ..), term) if matches!(&term, Term::Table(found, ..) if found.sorts() == entry.sorts() && found.describe() == entry.describe()) => {
                Ok(term)
            }
            (Term::Group(Kind::Integers(..), _), term) if term.shape() == template.extent() => {
                let entries = self.integer_entries(term, at)?;
                self.conform(integer_matrix(entries), template, name, at)
            }
            (Term::Condition(_), term @ Term::Condition(_))
            | (Term::Skipped(_), term @ Term::Skipped(_))
            | (Term::Cost, term @ Term::Cost) => Ok(term),
            (Term::Group(kind, templates), Term::Group(found, parts))
                if *kind == found && templates.len() == parts.len() =>
            {
                let name = format!("a part of {}", name.trim_start_matches("a part of "));
                let parts =
                    parts.into_iter().zip(templates).map(|(part, template)| self.conform(part, template, &name, at));
                Ok(Term::Group(found, parts.collect::<Result<_>>()?))
            }
            (Term::Struct(wanted, _), term) if term.shape() == template.shape() => {
                let sample = wanted
                    .sample
                    .clone()
                    .or_else(|| term.instance().filter(|found| found.name == wanted.name)?.sample.clone());
                let skipped = match &term {
                    Term::Struct(found, _) if found.name == wanted.name => found.skipped,
                    // `Self` and an alias may be this type under another name.
                    Term::Struct(found, _) if [found, wanted].iter().any(|side| side.field_names().is_empty()) => {
                        found.skipped.or(Skipped::Default)
                    }
                    _ => Skipped::Default,
                };
                let grid = self.grid_of(term, at)?;
                Ok(Term::Struct(Instance { skipped, sample, ..wanted.clone() }, self.proved(grid, wanted, name, at)?))
            }
            (Term::Matrix(_) | Term::Loose(..), term) if term.shape() == template.shape() => {
                Ok(Term::Matrix(self.grid_of(term, at)?).loosely(template.instance().cloned()))
            }
            (_, term) => {
                fail!(at, "{name} is {}, but the value is {}", template.describe(), term.describe())
            }
        }
    }

    fn proved(
        &mut self,
        mut grid: Grid,
        Structure { layout, .. }: &Structure,
        name: &str,
        at: impl ToTokens,
    ) -> Result<Grid> {
        if !self.border.places.repeats.is_empty() && !layout.holds(&grid, &self.graph) {
            grid = self.with_places_unchanged(&grid);
        }
        if !self.variable_names.is_empty() && !layout.holds(&grid, &self.graph) {
            let plain = self.without_variables(&grid);
            grid = if layout.holds(&plain, &self.graph) { layout.impose(&grid) } else { grid };
        }
        layout.conform(&grid, &self.graph).map_err(|misfit| {
            let way_out = if misfit.mirrored {
                "if you know that it is, write `(..).assume_symmetric()`"
            } else {
                "annotate it as a `Matrix` instead"
            };
            error(
                at,
                format!("entry {:?} is not provably {}, as {name} needs; {way_out}", misfit.entry, misfit.expected),
            )
        })
    }

    pub fn result(&mut self, expression: &Expr) -> Result<Code> {
        match bare(expression) {
            Expr::Tuple(tuple) => {
                let parts = tuple.elems.iter().map(|part| self.result(part)).collect::<Result<_>>()?;
                Ok(Code::join(parts, |parts| quote!((#(#parts,)*))))
            }
            Expr::Struct(literal) if literal.rest.is_none() => {
                let parts = literal.fields.iter().map(|field| self.result(&field.expr)).collect::<Result<_>>()?;
                let (path, members): (_, Vec<_>) =
                    (literal.path.clone(), literal.fields.iter().map(|field| field.member.clone()).collect());
                Ok(Code::join(parts, move |parts| quote!(#path { #(#members: #parts),* })))
            }
            _ => {
                let binding = match self.named(expression) {
                    Some(binding) => binding.clone(),
                    None => Binding::of(self.evaluate(expression)?),
                };
                self.materialise(binding, expression)
            }
        }
    }
}

//! A formula's `let`s, the proofs that their types ask for, and its result.

use super::annotation::{leaves, repeated_layout, unknown_layout};
use super::evaluate::{identity_size, macro_name};
use super::evaluator::{Binding, Dialect, Evaluator, key};
use super::integers::is_integer_type;
use super::program::Code;
use super::statements::Let;
use crate::algebra::Grid;
use crate::companion::Answer;
use crate::limits::MAX_TERMS;
use crate::syntax::{Number, bare, bare_type, error, text, without_arguments};
use crate::term::{ITEM_MARK, Kind, Structure, Term};
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::{Expr, Pat, Path, Result, Type};

impl Evaluator<'_> {
    pub fn declaration(&mut self, &Let { attributes, pattern, ty, value }: &Let) -> Result<()> {
        let ty = ty.filter(|ty| !attributes.is_empty() || !matches!(bare_type(ty), Type::Infer(_)));
        let term = match (ty, attributes.first(), pattern, bare(value)) {
            (Some(ty), None, ..) => self.typed(value, ty, false)?,
            (Some(ty), Some(_), ..) => self.typed_as(value, ty, &repeated_layout(attributes, ty)?)?,
            (None, Some(attribute), ..) => return Err(error(attribute, "this describes a type; add one to the `let`")),
            (.., Pat::Tuple(names), Expr::Tuple(values)) if values.elems.len() == names.elems.len() => {
                Term::Group(Kind::Tuple, values.elems.iter().map(|value| self.evaluate(value)).collect::<Result<_>>()?)
            }
            (.., Pat::Tuple(names), _) if !self.is_algebra(value) => self.outside_tuple(names, value)?,
            (.., Pat::Ident(name), _) if name.mutability.is_none() => match self.evaluate_lazily(value, None)? {
                term @ Term::Deferred(deferred)
                    if self.regrouping.as_ref().is_some_and(|open| open.shrinks(deferred)) =>
                {
                    self.computed(term, value)?
                }
                term => term,
            },
            _ => self.evaluate(value)?,
        };
        self.destructure(pattern, term)?;
        if let Pat::Ident(name) = pattern {
            self.scope().bindings.entry(key(&name.ident)).and_modify(|binding| binding.annotation = ty.cloned());
        }
        Ok(())
    }

    pub fn declare(&mut self, name: &Ident, binding: Binding) {
        self.scope().bindings.insert(key(name), binding);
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
                return Err(error(
                    pattern,
                    "a pattern in a formula is a name, `_`, or a tuple or an array of patterns",
                ));
            }
        };
        match term {
            Term::Group(found, parts) if found == kind && parts.len() == patterns.len() => {
                patterns.iter().zip(parts).try_for_each(|(pattern, part)| self.destructure(pattern, part))
            }
            other => Err(error(pattern, format!("this pattern does not fit the value, which is {}", other.describe()))),
        }
    }

    /// A term that describes the type. With `counts`, integer types are counters and not elements.
    pub fn template(&mut self, ty: &Type, counts: bool) -> Result<Term> {
        let name = || {
            if let Type::Path(path) = bare_type(ty) {
                path.path.segments.last().map(|last| last.ident.to_string())
            } else {
                None
            }
        };
        match bare_type(ty) {
            Type::Tuple(tuple) => Ok(Term::Group(
                Kind::Tuple,
                tuple.elems.iter().map(|part| self.template(part, counts)).collect::<Result<_>>()?,
            )),
            Type::Array(array) => {
                let (part, length) = (self.template(&array.elem, counts)?, self.size(&array.len)?);
                self.spend(part.size() * length, ty)?;
                Ok(Term::Group(Kind::Array, vec![part; length]))
            }
            Type::Reference(reference) if self.is_closed() && reference.mutability.is_none() => {
                self.template(&reference.elem, counts)
            }
            _ if counts && is_integer_type(ty) => Ok(Term::Integer(0)),
            _ if self.is_closed() && name().as_deref() == Some("Cost") => Ok(Term::Cost),
            _ if let Some(term) = name().as_deref().and_then(Term::geometry)
                && (self.dialect == Dialect::Library || self.is_extended() && !term.is_manifold()) =>
            {
                Ok(term)
            }
            Type::Path(path) if let Some(outcome) = self.item_template(&without_arguments(&path.path)) => outcome,
            _ => self.annotations.leaf(ty, &|size| self.size(size))?.ok_or_else(|| error(ty, "write this type out")),
        }
    }

    /// A struct that derives `Item`, if `path` is known to be one. The types of its fields must be in scope here.
    pub fn item_template(&mut self, path: &Path) -> Option<Result<Term>> {
        let Answer::Fields(name, fields) = self.annotations.answers.known(path)? else { return None };
        let part = |(field, ty): &(String, String)| {
            // A type that names itself, through another of the same name, would never end.
            self.spend(MAX_TERMS / 256, path)?;
            let template = self
                .template(&syn::parse_str(ty)?, false)
                .map_err(|problem| error(path, format!("in `{field}`: {problem}")));
            self.terms_left += MAX_TERMS / 256;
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
    pub fn typed(&mut self, value: &Expr, ty: &Type, is_constant: bool) -> Result<Term> {
        let counts = is_constant
            || self.is_closed() && self.graph.is_field
            || self.mentions_integer(value) && self.is_integer(value);
        let template = self.template(ty, counts)?;
        self.typed_as(value, ty, &template)
    }

    fn typed_as(&mut self, value: &Expr, ty: &Type, template: &Term) -> Result<Term> {
        let is_integer = |ty: &Type| is_integer_type(ty) && template.numbers().is_empty();
        if let Some(leaf) = leaves(ty).into_iter().find(|leaf| !is_integer(leaf)) {
            let is_scalar = template.shape().is_none() && matches!(self.template(leaf, false), Ok(Term::Scalar(_)));
            self.note_element(leaf, !is_scalar);
        }
        let is_outside = match template {
            _ if self.is_closed() || template.numbers().is_empty() && template.shape().is_none() => false,
            Term::Scalar(_) if identity_size(value).is_some() && self.named(value).is_none() => true,
            Term::Scalar(_) => {
                !self.is_algebra(value) && Number::parse(value)?.is_none() && !self.mentions_declared(value)
            }
            _ => !self.is_algebra(value) || self.leaves_to_rust(value, ty),
        };
        if is_outside {
            return self.outside(value, Some(ty), template);
        }
        match self.value_for(value, template)? {
            term if term.shape().is_some() && self.annotations.guessed_scalar(ty).is_some() => Err(unknown_layout(ty)),
            term => self.conform(term, template, &format!("`{}`", text(ty)), ty),
        }
    }

    /// Evaluates what is to have the type of `template`, so that a literal is an integer where one is wanted.
    pub fn value_for(&mut self, value: &Expr, template: &Term) -> Result<Term> {
        match (template, bare(value)) {
            (Term::Integer(_), _) if self.is_integer(value) => self.integer(value).map(Term::Integer),
            (Term::Group(Kind::Array, parts), Expr::Array(array)) if parts.len() == array.elems.len() => {
                let terms = array.elems.iter().zip(parts).map(|(item, part)| self.value_for(item, part));
                Ok(Term::Group(Kind::Array, terms.collect::<Result<_>>()?))
            }
            _ => self.evaluate_as(value, Some(template)),
        }
    }

    /// Proves that `term` fits the type of `template`, which errors call `name`.
    pub fn conform(&mut self, term: Term, template: &Term, name: &str, at: impl ToTokens + Copy) -> Result<Term> {
        match (template, term) {
            (Term::Scalar(_), term @ (Term::Scalar(_) | Term::Integer(_))) => {
                self.scalar_of(term, at).map(Term::Scalar)
            }
            (Term::Integer(_), term @ Term::Integer(_)) | (Term::Cost, term @ Term::Cost) => Ok(term),
            (Term::Condition(_), term @ Term::Condition(_)) => Ok(term),
            (Term::Group(kind, templates), Term::Group(found, parts))
                if *kind == found && templates.len() == parts.len() =>
            {
                let name = format!("a part of {}", name.trim_start_matches("a part of "));
                let parts =
                    parts.into_iter().zip(templates).map(|(part, template)| self.conform(part, template, &name, at));
                Ok(Term::Group(found, parts.collect::<Result<_>>()?))
            }
            (Term::Struct(structure, _), term) if term.shape() == template.shape() => {
                let grid = self.grid_of(term, at)?;
                Ok(Term::Struct(structure.clone(), self.proved(grid, structure, name, at)?))
            }
            (Term::Matrix(_), term) if term.shape() == template.shape() => self.grid_of(term, at).map(Term::Matrix),
            (_, term) => {
                Err(error(at, format!("{name} is {}, but the value is {}", template.describe(), term.describe())))
            }
        }
    }

    fn proved(&self, grid: Grid, Structure { layout, .. }: &Structure, name: &str, at: impl ToTokens) -> Result<Grid> {
        let proved = layout.conform(&grid, &self.graph).map_err(|misfit| {
            let way_out = if misfit.mirrored {
                "if you know that it is, write `(..).assume_symmetric()`"
            } else {
                "annotate it as a `Matrix` instead"
            };
            error(
                at,
                format!("entry {:?} is not provably {}, as {name} needs; {way_out}", misfit.entry, misfit.expected),
            )
        })?;
        Ok(if self.is_closed() { layout.impose_earliest(&grid) } else { proved })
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
                    None if macro_name(expression).as_deref() == Some("cost") => Binding::of(Term::Cost),
                    None => Binding::of(self.evaluate(expression)?),
                };
                self.materialise(binding, expression)
            }
        }
    }
}

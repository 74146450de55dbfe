//! A formula's `let` statements and its result.

use super::annotation::Annotation;
use super::evaluate::{Binding, Evaluator, Term, key, macro_name};
use super::program::Code;
use super::statements::Let;
use crate::algebra::{Grid, Layout};
use crate::syntax::{bare, error, text};
use proc_macro2::Ident;
use quote::quote;
use syn::{Expr, ExprTuple, Pat, PatTuple, Result, Type};

impl Evaluator<'_> {
    pub fn statement(&mut self, statement: &Let) -> Result<()> {
        let name = match &statement.pattern {
            Pat::Tuple(names) if statement.ty.is_none() => {
                return match bare(&statement.value) {
                    Expr::Tuple(values) if values.elems.len() == names.elems.len() => self.bind_each(names, values),
                    value => self.destructure(names, value),
                };
            }
            pattern => plain_name(pattern)?,
        };
        let (value, annotation) = (&statement.value, statement.ty.clone().zip(self.annotations.of(statement)?));
        let term = match &annotation {
            None => self.evaluate(value)?,
            Some((ty, Annotation::Matrix(layout))) if !self.is_matrix(value) || self.leaves_to_rust(value, ty) => {
                self.spend(layout.cells.len(), ty)?;
                Term::Matrix(self.outside_matrix(value, ty, layout)?)
            }
            Some((ty, Annotation::Matrix(layout))) => {
                let grid = self.matrix(value)?;
                self.note_element(ty, true);
                Term::Matrix(self.conform(&grid, ty, layout)?)
            }
            Some((ty, Annotation::Scalar)) => self.annotated_scalar(value, ty)?,
        };
        self.bind(name, Binding { term, annotation });
        Ok(())
    }

    fn bind_each(&mut self, names: &PatTuple, values: &ExprTuple) -> Result<()> {
        let terms = values.elems.iter().map(|value| self.evaluate(value)).collect::<Result<Vec<_>>>()?;
        for (name, term) in names.elems.iter().zip(terms) {
            self.bind(plain_name(name)?, Binding { term, annotation: None });
        }
        Ok(())
    }

    pub fn bind(&mut self, name: Option<&Ident>, binding: Binding) {
        self.bindings.extend(name.map(|name| (key(name), binding)));
    }

    fn conform(&self, grid: &Grid, ty: &Type, layout: &Layout) -> Result<Grid> {
        let name = text(ty);
        if grid.shape() != (layout.rows, layout.columns) {
            let message = format!(
                "`{name}` is {}x{}, but the value is {}x{}",
                layout.rows, layout.columns, grid.rows, grid.columns
            );
            return Err(error(ty, message));
        }
        layout.conform(grid, &self.graph).map_err(|misfit| {
            let way_out = if misfit.mirrored {
                "if you know that it is, write `(..).assume_symmetric()`"
            } else {
                "annotate it as a `Matrix` instead"
            };
            error(
                ty,
                format!("entry {:?} is not provably {}, as `{name}` needs; {way_out}", misfit.entry, misfit.expected),
            )
        })
    }

    pub fn result(&mut self, expression: &Expr) -> Result<Code> {
        let runtime = self.runtime.clone();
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
            _ if macro_name(expression).as_deref() == Some("cost") => {
                Ok(Code::cost().wrap(move |counts| quote!(#runtime::__private::cost(#counts))))
            }
            _ => {
                let binding = match self.named(expression) {
                    Some(binding) => binding.clone(),
                    None => Binding { term: self.evaluate(expression)?, annotation: None },
                };
                self.materialise(binding, expression)
            }
        }
    }
}

/// `None` for `_`.
pub fn plain_name(pattern: &Pat) -> Result<Option<&Ident>> {
    match pattern {
        Pat::Ident(name) if name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none() => {
            Ok(Some(&name.ident))
        }
        Pat::Wild(_) => Ok(None),
        _ => {
            Err(error(pattern, "expected a plain name: a formula's values do not change, so bind a new one with `let`"))
        }
    }
}

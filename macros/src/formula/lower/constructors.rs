//! The functions that make a `Matrix`, and struct literals.

use crate::formula::methods::check_arguments;
use crate::formula::rust::outside::with_samples;
use crate::formula::state::evaluator::Evaluator;
use crate::graph::Value;
use crate::limits::check_size_at;
use crate::linear::Grid;
use crate::model::{Answer, Instance, Kind, REST, Skipped, Term};
use crate::syntax::{as_generated, error, is_matrix_name, text, without_arguments};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprStruct, GenericArgument, Ident, Path, PathArguments, PathSegment, Result, Type};

/// Each one's name and number of arguments.
const CONSTRUCTORS: [(&str, usize); 18] = [
    ("zero", 0),
    ("ones", 0),
    ("identity", 0),
    ("uniform", 1),
    ("new", 1),
    ("from", 1),
    ("from_rows", 1),
    ("from_columns", 1),
    ("from_diagonal", 1),
    ("rotation", 1),
    ("rotation_x", 1),
    ("rotation_y", 1),
    ("rotation_z", 1),
    ("rotation_about", 2),
    ("reflection", 1),
    ("translation", 1),
    ("perspective", 4),
    ("__projection", 4),
];

impl Evaluator<'_> {
    /// A matrix, or an array of scalars as a column.
    pub fn line(&mut self, expression: &Expr) -> Result<Grid> {
        let term = self.evaluate(expression)?;
        self.line_of(term, expression)
    }

    fn line_of(&mut self, term: Term, at: &Expr) -> Result<Grid> {
        match term {
            Term::Group(Kind::Array, parts) if !parts.is_empty() => {
                Ok(Grid::column(parts.into_iter().map(|part| self.scalar_of(part, at)).collect::<Result<_>>()?))
            }
            term => self.grid_of(term, at),
        }
    }

    pub fn constructor(
        &mut self,
        owner: &Path,
        method: &Ident,
        call: &ExprCall,
        expected: Option<&Term>,
    ) -> Result<Grid> {
        let (last, name) = (&owner.segments[owner.segments.len() - 1], method.to_string());
        let Some(&(_, wanted)) = CONSTRUCTORS.iter().find(|(known, _)| name == *known) else {
            let known = Vec::from_iter(CONSTRUCTORS.iter().map(|known| known.0).filter(|name| !name.starts_with('_')))
                .join("`, `");
            return refuse!(self, method, "in a formula, `Matrix` has no function `{name}`; it has `{known}`");
        };
        check_arguments(method, call.args.len(), wanted).inspect_err(|_| self.border.is_refused.set(true))?;
        let stated = if is_matrix_name(&last.ident.to_string()) { self.stated_shape(last)? } else { (None, None) };
        let hint = expected.and_then(Term::shape);
        let shape = stated.0.or(hint.map(|shape| shape.0)).zip(stated.1.or(hint.map(|shape| shape.1)));
        let sized = || {
            let (rows, columns) =
                shape.ok_or_else(|| error(&call.func, format!("say the size, as in `Matrix::<T, 6, 6>::{name}`")))?;
            check_size_at(rows, columns, || call.span()).map(|()| (rows, columns))
        };
        let mut grid = match name.as_str() {
            "zero" | "ones" | "identity" | "uniform" => {
                let ((rows, columns), given) =
                    (sized()?, call.args.first().map(|value| self.scalar(value)).transpose()?);
                let is_one = |i: usize, j: usize| name == "ones" || name == "identity" && i == j;
                Grid::from_fn(rows, columns, |i, j| {
                    given.unwrap_or(if is_one(i, j) { Value::ONE } else { Value::ZERO })
                })
            }
            "new" | "from" | "from_rows" | "from_columns" => {
                let (reads, rows) = (self.border.reads, self.rows(&call.args[0])?);
                if self.border.reads > reads && rows.columns == 1 && hint.is_some_and(|(r, c)| r * c != rows.rows) {
                    // The names from outside are whole rows.
                    return Err(self.refusal(&call.args[0]));
                }
                if name == "from_columns" || stated.0 == Some(1) && rows.columns == 1 { rows.transpose() } else { rows }
            }
            "from_diagonal" => match self.line(&call.args[0])? {
                vector if vector.is_vector() => Grid::from_diagonal(&vector.values),
                other => {
                    return fail!(
                        &call.args[0],
                        "a diagonal is a vector, but this is {}x{}",
                        other.rows,
                        other.columns
                    );
                }
            },
            _ => {
                let term = self.library_call("Matrix", method, None, &Vec::from_iter(&call.args))?;
                self.grid_of(term, call)?
            }
        };
        if name.starts_with('r') && grid.rows == 3 && shape == Some((4, 4)) {
            let linear = std::mem::replace(&mut grid, Grid::identity(4));
            grid.set_slice(0, 0, &linear);
        }
        let (rows, columns) = grid.shape();
        if (stated.0.unwrap_or(rows), stated.1.unwrap_or(columns)) != (rows, columns) {
            return refuse!(self, &call.func, "this makes a {rows}x{columns} matrix, which is not a `{}`", text(last));
        }
        self.check_owner(owner, self.sample(&Term::zeros(rows, columns)));
        Ok(grid)
    }

    /// An array of rows, or of scalars.
    fn rows(&mut self, argument: &Expr) -> Result<Grid> {
        let parts = match self.evaluate(argument)? {
            Term::Group(Kind::Array, parts) if parts.first().is_some_and(|first| !first.is_scalar()) => parts,
            other => return self.line_of(other, argument),
        };
        let lines = parts.into_iter().map(|part| self.line_of(part, argument)).collect::<Result<Vec<_>>>()?;
        let columns = lines[0].values.len();
        if lines.iter().any(|line| !line.is_vector() || line.values.len() != columns) {
            return fail!(argument, "these must be vectors or arrays of one length");
        }
        Ok(Grid { rows: lines.len(), columns, values: lines.into_iter().flat_map(|line| line.values).collect() })
    }

    /// The rows and the columns, as far as `Vector` or `Matrix::<T, 2, 3>` says them.
    fn stated_shape(&mut self, owner: &PathSegment) -> Result<(Option<usize>, Option<usize>)> {
        let mut size = |k: usize| match &owner.arguments {
            PathArguments::AngleBracketed(list) => match list.args.iter().nth(k) {
                None | Some(GenericArgument::Type(Type::Infer(_))) => Ok(None),
                Some(size) => self.size(&syn::parse2(size.to_token_stream())?).map(Some),
            },
            _ => Ok(None),
        };
        Ok(match owner.ident.to_string().as_bytes() {
            b"Vector" => (size(1)?, Some(1)),
            b"RowVector" => (Some(1), size(1)?),
            &[.., rows @ b'1'..=b'4', b'x', columns] => {
                (Some(usize::from(rows - b'0')), Some(usize::from(columns - b'0')))
            }
            _ => (size(1)?, size(2)?),
        })
    }

    pub fn struct_literal(&mut self, literal: &ExprStruct) -> Result<Term> {
        let path = without_arguments(&literal.path);
        let (template, given) =
            (self.template_of(&path)?, literal.fields.iter().map(|field| (text(&field.member), &field.expr)));
        self.construct(&template, given.collect(), literal.rest.as_deref(), &self.imported(&path))
    }

    /// The type that a literal with this name builds.
    pub fn template_of(&mut self, written: &Path) -> Result<Term> {
        let path = self.imported(written);
        let builtin = path.segments.last().and_then(|last| Term::geometry(&last.ident.to_string()));
        if let Some(term) = builtin.filter(|term| self.library.is_inside || !term.is_manifold()) {
            self.check_owner(&path, self.sample(&term));
            return Ok(term);
        }
        match self.answer(written)? {
            Answer::Struct(structure) => Ok(Term::of_structure(structure.clone())),
            Answer::Fields(..) if let Some(template) = self.item_template(&path) => template,
            Answer::Geometry(term) if !term.is_rotation() => Ok(term.clone()),
            _ => refuse!(self, written, "a formula cannot build this from fields"),
        }
    }

    /// A record or a derived struct, from the expressions for its fields and the value after `..`.
    pub fn construct(
        &mut self,
        template: &Term,
        given: Vec<(String, &Expr)>,
        rest: Option<&Expr>,
        at: &Path,
    ) -> Result<Term> {
        let fields = if let Term::Struct(structure, _) = template { &structure.fields } else { template };
        let Term::Group(kind @ Kind::Record(_, names), templates) = fields else {
            return refuse!(self, at, "a formula cannot build this from fields");
        };
        let mut parts: Vec<Option<Term>> = vec![None; names.len()];
        let list = names.iter().filter(|name| *name != REST).cloned().collect::<Vec<_>>().join("`, `");
        let misfit =
            format!("a formula builds this from the fields `{list}`, and takes any skipped ones from `..value`");
        for (name, value) in given {
            let k = names.iter().position(|known| *known == name).ok_or_else(|| self.refuse(value, &misfit))?;
            let term = self.evaluate_as(value, Some(&templates[k]))?;
            parts[k] = Some(self.conform(term, &templates[k], &format!("`{name}`"), value)?);
        }
        let has_block =
            parts.iter().flatten().any(|part| part.instance().is_some_and(|block| block.skipped != Skipped::Default));
        let mut skipped = Skipped::Default;
        if let Some(rest) = rest {
            let term = self.evaluate_as(rest, Some(template))?;
            let mut others = self.conform(term, template, "the value after `..`", rest)?;
            if let Term::Struct(instance, grid) = &others {
                (skipped, others) = (instance.skipped, instance.to_fields(grid));
            }
            if let Term::Group(_, others) = others {
                parts = parts.into_iter().zip(others).map(|(part, other)| part.or(Some(other))).collect();
            }
        }
        let fields = Term::Group(
            kind.clone(),
            parts.into_iter().collect::<Option<_>>().ok_or_else(|| self.refuse(at, &misfit))?,
        );
        let Term::Struct(instance, _) = template else { return Ok(fields) };
        let instance = Instance { skipped: if has_block { Skipped::Mixed } else { skipped }, ..instance.clone() };
        let grid = instance.matrix_of_fields(&fields);
        Ok(self.built_by(Term::Struct(instance, grid), at))
    }

    /// Gives a derived struct the sample that its name leads to.
    pub fn built_by(&self, term: Term, path: &Path) -> Term {
        let (private, path, arithmetic) = (self.private(), as_generated(path), crate::emit::local("arithmetic"));
        let sample = quote!(#private::argument_of(|#path { .. }| ()));
        match term.instance() {
            Some(instance) if instance.element != "_" => with_samples(term, &sample),
            _ => with_samples(term, &quote!(#arithmetic.of_element(#sample))),
        }
    }
}

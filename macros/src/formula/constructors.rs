//! The functions that make a `Matrix`, and struct literals.

use super::evaluator::{Dialect, Doubt, Evaluator};
use super::methods::check_arguments;
use crate::algebra::{Function, Grid, Value};
use crate::companion::Answer;
use crate::emit::local;
use crate::limits::check_size_at;
use crate::syntax::{bare, bare_type, dense_shape, error, text, without_arguments};
use crate::term::{Kind, Term};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprStruct, GenericArgument, PathArguments, PathSegment, Result, Type};

/// Each one's name and number of arguments.
const CONSTRUCTORS: [(&str, usize); 16] = [
    ("zero", 0),
    ("ones", 0),
    ("identity", 0),
    ("uniform", 1),
    ("new", 1),
    ("from", 1),
    ("from_rows", 1),
    ("from_columns", 1),
    ("rotation", 1),
    ("rotation_x", 1),
    ("rotation_y", 1),
    ("rotation_z", 1),
    ("rotation_about", 2),
    ("reflection", 1),
    ("translation", 1),
    ("perspective", 4),
];

pub fn is_matrix_name(name: &str) -> bool {
    let size = name.strip_prefix("Matrix").map(str::as_bytes);
    matches!(size, Some([] | [b'1'..=b'4', b'x', b'1'..=b'4'])) || name == "Vector" || name == "RowVector"
}

/// The `v` of `X::from_diagonal(v)`, whatever `X` is.
pub fn diagonal_argument(call: &ExprCall) -> Option<&Expr> {
    let Expr::Path(function) = bare(&call.func) else { return None };
    let has_owner = function.qself.is_some() || function.path.segments.len() > 1;
    (has_owner && function.path.segments.last()?.ident == "from_diagonal" && call.args.len() == 1)
        .then(|| &call.args[0])
}

/// Whether the function is spelt as `Matrix::from_diagonal` or `Matrix3x3::from_diagonal`.
fn is_plainly_ours(call: &ExprCall) -> bool {
    text(bare(&call.func))
        .strip_suffix("::from_diagonal")
        .is_some_and(|name| name.starts_with('M') && is_matrix_name(name))
}

/// The type and the function of `Matrix3x3::identity(..)`.
fn constructor_path(call: &ExprCall) -> Option<(&PathSegment, &syn::Ident, usize)> {
    let Expr::Path(function) = bare(&call.func) else { return None };
    let mut segments = function.path.segments.iter().rev();
    let (name, owner) = (&segments.next()?.ident, segments.next()?);
    let &(_, arguments) = CONSTRUCTORS.iter().find(|(known, _)| name == known)?;
    is_matrix_name(&owner.ident.to_string()).then_some((owner, name, arguments))
}

impl Evaluator<'_> {
    /// In an inline formula, those that convert from other types are plain Rust.
    pub fn is_constructor(&self, call: &ExprCall) -> bool {
        let converts = |name: &syn::Ident| name == "new" || name.to_string().starts_with("from");
        constructor_path(call)
            .is_some_and(|(_, name, _)| !converts(name) || call.args.iter().any(|argument| self.is_algebra(argument)))
    }

    /// Whether the value of an annotated `let` is a call that may not be ours.
    pub fn leaves_to_rust(&self, value: &Expr, ty: &Type) -> bool {
        let Expr::Call(call) = bare(value) else { return false };
        let (function, name) = (text(bare(&call.func)), text(bare_type(ty)));
        let gives_the_type =
            matches!(dense_shape(ty), Ok(Some(_))) || function.split("::").next() == name.split('<').next();
        let is_ours = is_plainly_ours(call) || function.starts_with("Matrix::<");
        self.doubt == Doubt::Compute && diagonal_argument(call).is_some() && gives_the_type && !is_ours
    }

    pub fn diagonal_matrix(&mut self, call: &ExprCall) -> Result<Grid> {
        let diagonal = &call.args[0];
        let vector = self.line(diagonal)?;
        if !vector.is_vector() {
            return Err(error(
                diagonal,
                format!("a diagonal is a vector, but this is {}x{}", vector.rows, vector.columns),
            ));
        }
        if !is_plainly_ours(call) {
            let (runtime, function, size) = (self.runtime, &call.func, vector.values.len());
            let (arithmetic, ours) = (local("arithmetic"), quote!(#runtime::Matrix::<_, #size, #size>::from_diagonal));
            self.mention(quote!(#arithmetic.require_ours(#ours, #function);));
        }
        check_size_at(vector.values.len(), 1, || diagonal.span())?;
        Ok(Grid::from_diagonal(&vector.values))
    }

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

    pub fn constructor(&mut self, call: &ExprCall, expected: Option<&Term>) -> Result<Grid> {
        let (owner, method, wanted) = constructor_path(call).ok_or_else(|| error(call, "this is no constructor"))?;
        check_arguments(method, call.args.len(), wanted)?;
        let (name, stated) = (method.to_string(), self.stated_shape(owner)?);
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
                let rows = self.rows(&call.args[0])?;
                if name == "from_columns" || stated.0 == Some(1) && rows.columns == 1 { rows.transpose() } else { rows }
            }
            "rotation" | "rotation_x" | "rotation_y" | "rotation_z" => {
                let angle = self.scalar(&call.args[0])?;
                let [sine, cosine] = [Function::Sin, Function::Cos].map(|function| self.graph.call(function, &[angle]));
                let (size, from) =
                    ["_z", "_x", "_y"].iter().position(|axis| name.ends_with(axis)).map_or((2, 0), |from| (3, from));
                let (mut turn, to) = (Grid::identity(size), (from + 1) % size);
                for (i, j, value) in [(from, from, cosine), (from, to, -sine), (to, from, sine), (to, to, cosine)] {
                    turn.values[i * size + j] = value;
                }
                turn
            }
            _ => {
                let term = self.library_call("Matrix", method, None, &Vec::from_iter(&call.args))?;
                self.grid_of(term, call)?
            }
        };
        if name.starts_with('r') && grid.rows == 3 && shape == Some((4, 4)) {
            let linear = std::mem::replace(&mut grid, Grid::identity(4));
            grid.set_slice(0, 0, &linear);
        }
        if (stated.0.unwrap_or(grid.rows), stated.1.unwrap_or(grid.columns)) != grid.shape() {
            return Err(error(
                &call.func,
                format!("this makes a {}x{} matrix, which is not a `{}`", grid.rows, grid.columns, text(owner)),
            ));
        }
        Ok(grid)
    }

    /// An array of rows, or of scalars.
    fn rows(&mut self, argument: &Expr) -> Result<Grid> {
        let parts = match self.evaluate(argument)? {
            Term::Group(Kind::Array, parts)
                if !matches!(parts.first(), None | Some(Term::Scalar(_) | Term::Integer(_))) =>
            {
                parts
            }
            other => return self.line_of(other, argument),
        };
        let lines = parts.into_iter().map(|part| self.line_of(part, argument)).collect::<Result<Vec<_>>>()?;
        let columns = lines[0].values.len();
        if lines.iter().any(|line| !line.is_vector() || line.values.len() != columns) {
            return Err(error(argument, "these must be vectors or arrays of one length"));
        }
        Ok(Grid { rows: lines.len(), columns, values: lines.into_iter().flat_map(|line| line.values).collect() })
    }

    /// The rows and the columns, as far as `Vector` or `Matrix::<T, 2, 3>` says them.
    fn stated_shape(&self, owner: &PathSegment) -> Result<(Option<usize>, Option<usize>)> {
        let size = |k: usize| match &owner.arguments {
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
        if let Some(dots) = literal.dot2_token {
            return Err(error(dots, "in a formula, write out every field"));
        }
        let path = self.imported(&without_arguments(&literal.path));
        let builtin = path.segments.last().and_then(|last| Term::geometry(&last.ident.to_string()));
        let template = match builtin.filter(|term| self.dialect == Dialect::Library || !term.is_manifold()) {
            Some(term) => term,
            None => match self.annotations.answers.ask(&path)? {
                Answer::Struct(structure) => Term::of_structure(structure.clone()),
                Answer::Fields(..) if let Some(template) = self.item_template(&path) => template?,
                Answer::Geometry(term) if !term.is_rotation() => term.clone(),
                _ => return Err(error(&literal.path, "a formula cannot build this from fields")),
            },
        };
        self.construct(
            &template,
            literal.fields.iter().map(|field| (text(&field.member), &field.expr)).collect(),
            &literal.path,
        )
    }

    /// A record or a derived struct, from the expressions for its fields.
    pub fn construct(&mut self, template: &Term, given: Vec<(String, &Expr)>, at: &dyn ToTokens) -> Result<Term> {
        let fields = if let Term::Struct(structure, _) = template { &structure.fields } else { template };
        let Term::Group(kind @ Kind::Record(_, names), templates) = fields else {
            return Err(error(at, "a formula cannot build this from fields"));
        };
        if given.len() != names.len() || !names.iter().all(|name| given.iter().any(|(given, _)| given == name)) {
            return Err(error(at, format!("a formula builds this from exactly the fields `{}`", names.join("`, `"))));
        }
        let mut parts = Vec::new();
        for (name, template) in names.iter().zip(templates) {
            for (_, value) in given.iter().filter(|(given, _)| given == name) {
                let term = self.value_for(value, template)?;
                parts.push(self.conform(term, template, &format!("`{name}`"), value)?);
            }
        }
        Ok(match (template, Term::Group(kind.clone(), parts)) {
            (Term::Struct(structure, _), fields) => {
                Term::Struct(structure.clone(), structure.matrix_of_fields(&fields))
            }
            (_, record) => record,
        })
    }
}

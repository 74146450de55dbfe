//! Reading and assigning entries, fields and items.

use super::evaluator::{Dialect, Evaluator, as_name, key};
use super::integers;
use super::operators::Arithmetic;
use crate::syntax::{bare, error, text};
use crate::term::{Kind, Term};
use syn::{Expr, ExprAssign, ExprBinary, ExprMethodCall, Result};

/// Makes the new value of a place from the old one.
type Change<'c, 'a> = &'c mut dyn FnMut(&mut Evaluator<'a>, Term) -> Result<Term>;

/// What an index or a field is taken from.
fn base(place: &Expr) -> Option<&Expr> {
    match bare(place) {
        Expr::Index(index) => Some(&index.expr),
        Expr::Field(field) => Some(&field.base),
        _ => None,
    }
}

impl<'a> Evaluator<'a> {
    /// `whole[index]` or `whole.field`.
    pub fn part(&mut self, place: &Expr) -> Result<Term> {
        let Some(whole) = base(place) else { return self.evaluate(place) };
        // Reading one part of a name is not charged for the rest.
        let whole = match self.named(whole) {
            Some(binding) => self
                .computed(binding.term.clone(), whole)
                .and_then(|term| self.spend(term.size() / 64, place).map(|()| term))?,
            None if base(whole).is_some() && self.is_algebra(whole) => self.part(whole)?,
            None => self.evaluate(whole)?,
        };
        let whole = opened(whole, place);
        let position = self.position(&whole, place)?;
        Ok(match whole {
            Term::Group(_, mut parts) => parts.swap_remove(position),
            matrix => Term::Scalar(self.grid_of(matrix, place)?.values[position]),
        })
    }

    pub fn assign(&mut self, ExprAssign { left, right, .. }: &ExprAssign) -> Result<()> {
        if let Expr::Tuple(places) = bare(left) {
            return match self.evaluate(right)? {
                Term::Group(Kind::Tuple, values) if values.len() == places.elems.len() => places
                    .elems
                    .iter()
                    .zip(values)
                    .try_for_each(|(place, value)| self.update(place, &mut |_, _| Ok(value.clone()))),
                other => Err(error(
                    right,
                    format!("expected a tuple of {}, but this is {}", places.elems.len(), other.describe()),
                )),
            };
        }
        self.check_mutable(left)?;
        let old = self.part(left)?;
        let new = self.value_for(right, &old)?;
        self.update(left, &mut |_, _| Ok(new.clone()))
    }

    pub fn assign_with(&mut self, ExprBinary { left, right, op: operator, .. }: &ExprBinary) -> Result<()> {
        self.check_mutable(left)?;
        let new = match (self.part(left)?, Arithmetic::of(*operator), integers::operation(*operator)) {
            (Term::Integer(old), _, Some(operation)) => Term::Integer(
                operation(old, self.integer(right)?)
                    .ok_or_else(|| error(operator, "this overflows or divides by zero"))?,
            ),
            (old, Some((operation, _)), _) => {
                let operand = self.evaluate_lazily(right, None)?;
                self.apply(operation, old, operand, *operator)?
            }
            _ => return Err(error(operator, "a formula has `+=`, `-=`, `*=` and `/=`")),
        };
        self.update(left, &mut |_, _| Ok(new.clone()))
    }

    /// `set_slice`, `set_slice_at`, `set_row` or `set_column`.
    pub fn set(&mut self, call: &ExprMethodCall) -> Result<()> {
        self.check_mutable(&call.receiver)?;
        let (mut whole, name) = (self.matrix(&call.receiver)?, call.method.to_string());
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let Some((&value, positions)) = arguments.split_last() else {
            return Err(error(call, "this needs the new value"));
        };
        let mut block = self.line(value)?;
        let (mut sizes, length) = (self.turbofish(call)?, block.values.len());
        sizes.splice(..0, positions.iter().map(|position| self.size(position).map(Some)).collect::<Result<Vec<_>>>()?);
        let (top, left, rows, columns) = match (name.as_str(), &sizes[..]) {
            ("set_slice" | "set_slice_at", &[Some(top), Some(left)]) => (top, left, block.rows, block.columns),
            ("set_slice" | "set_slice_at", &[Some(top), Some(left), rows, columns]) => {
                (top, left, rows.unwrap_or(block.rows), columns.unwrap_or(block.columns))
            }
            ("set_row", &[Some(row)]) if block.is_vector() => {
                (block.rows, block.columns) = (1, length);
                (row, 0, 1, whole.columns)
            }
            ("set_column", &[Some(column)]) if block.is_vector() => {
                (block.rows, block.columns) = (length, 1);
                (0, column, whole.rows, 1)
            }
            _ => {
                let forms = "`set_slice::<top, left, rows, columns>(block)`, `set_slice_at(top, left, block)`, \
                    `set_row(i, row)` or `set_column(j, column)`";
                return Err(error(&call.method, format!("write {forms}")));
            }
        };
        if block.shape() != (rows, columns) {
            return Err(error(
                value,
                format!("expected {rows}x{columns}, but this is {}x{}", block.rows, block.columns),
            ));
        }
        super::methods::check_fit(&whole, [top, left, rows, columns], &call.method)?;
        whole.set_slice(top, left, &block);
        self.update(&call.receiver, &mut |_, _| Ok(Term::Matrix(whole.clone())))
    }

    fn check_mutable(&self, place: &Expr) -> Result<()> {
        match (base(place), self.named(place)) {
            (Some(whole), _) => self.check_mutable(whole),
            (_, Some(binding)) if binding.is_mutable => Ok(()),
            (_, Some(_)) => Err(error(place, format!("`{}` cannot change; declare it with `mut`", text(place)))),
            _ => {
                Err(error(place, "a formula assigns only to its own `let mut` names, and to their entries and fields"))
            }
        }
    }

    /// A place keeps its type, so the new value is proved to fit the old one's.
    fn update(&mut self, place: &Expr, change: Change<'_, 'a>) -> Result<()> {
        self.check_mutable(place)?;
        let mut changed = |this: &mut Self, old: Term| {
            let new = change(this, old.clone())?;
            this.conform(new, &old, "this place", place)
        };
        let Some(whole) = base(place) else {
            let key = as_name(place).map(key).unwrap_or_default();
            if let Some(scope) = self.scopes.iter().rposition(|scope| scope.bindings.contains_key(&key)) {
                let new = changed(self, self.scopes[scope].bindings[&key].term.clone())?;
                self.overwrite(scope, &key, new);
            }
            return Ok(());
        };
        self.update(whole, &mut |this, whole| {
            this.spend(whole.size() / 64, place)?;
            let inner = opened(whole.clone(), place);
            let position = this.position(&inner, place)?;
            Ok(match (inner, whole) {
                (Term::Group(kind, mut parts), whole) => {
                    parts[position] = changed(this, parts[position].clone())?;
                    match (Term::Group(kind, parts), whole) {
                        (fields, Term::Struct(structure, _)) => {
                            Term::Struct(structure.clone(), structure.matrix_of_fields(&fields))
                        }
                        (group, _) => group,
                    }
                }
                (matrix, _) => {
                    let mut grid = this.grid_of(matrix, place)?;
                    let entry = changed(this, Term::Scalar(grid.values[position]))?;
                    grid.values[position] = this.scalar_of(entry, place)?;
                    Term::Matrix(grid)
                }
            })
        })
    }

    /// Where in `whole` the index or the field of `place` is.
    fn position(&self, whole: &Term, place: &Expr) -> Result<usize> {
        let missing = |at: &Expr, what: &str, k: usize| {
            let whole =
                if whole.shape().is_some() { format!("a {} matrix", whole.describe()) } else { whole.describe() };
            error(at, format!("there is no {what} {k} in {whole}"))
        };
        let below = |index: &Expr, what: &str, length: usize| match self.size(index)? {
            k if k < length => Ok(k),
            k => Err(missing(index, what, k)),
        };
        match (bare(place), whole, whole.shape()) {
            (Expr::Index(index), Term::Group(Kind::Array, parts), _) => below(&index.index, "item", parts.len()),
            (Expr::Index(index), _, Some((rows, columns))) => match bare(&index.index) {
                Expr::Tuple(pair) if pair.elems.len() == 2 => {
                    Ok(below(&pair.elems[0], "row", rows)? * columns + below(&pair.elems[1], "column", columns)?)
                }
                flat => below(flat, "entry", rows * columns),
            },
            (Expr::Field(field), ..) => {
                let name = text(&field.member);
                let position = match whole {
                    Term::Group(Kind::Tuple, parts) => name.parse().ok().filter(|&k| k < parts.len()),
                    _ if whole.is_rotation() && self.dialect != Dialect::Library => None,
                    Term::Group(Kind::Record(_, fields), _) => fields.iter().position(|field| *field == name),
                    Term::Matrix(grid) if matches!(grid.shape(), (1, 2..=4) | (2..=4, 1)) => {
                        ["x", "y", "z", "w"][..grid.values.len()].iter().position(|axis| *axis == name)
                    }
                    _ => None,
                };
                let advice =
                    if whole.shape().is_some() { "; index it, or give it its struct's type with a `let`" } else { "" };
                position.ok_or_else(|| {
                    error(&field.member, format!("this is {}, which has no field `{name}`{advice}", whole.describe()))
                })
            }
            _ => Err(error(place, format!("cannot index {}", whole.describe()))),
        }
    }
}

/// A derived struct as its fields, if `place` is one.
fn opened(whole: Term, place: &Expr) -> Term {
    match (&whole, bare(place)) {
        (Term::Struct(structure, grid), Expr::Field(_)) => structure.to_fields(grid),
        _ => whole,
    }
}

//! Reading and assigning entries, fields and items.

use super::operators::partner;
use crate::formula::resolve::annotation::unknown_layout;
use crate::formula::rust::outside::member;
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::names::{as_name, key};
use crate::graph::Value;
use crate::linear::Grid;
use crate::model::{Instance, Kind, REST, Skipped, Term};
use crate::syntax::{bare, text};
use quote::quote;
use syn::{Expr, ExprAssign, ExprBinary, ExprMethodCall, Result};

/// Makes the new value of a place from the old one.
type Change<'c, 'a> = &'c mut dyn FnMut(&mut Evaluator<'a>, Term) -> Result<Term>;

/// The positions that an index may have, each with the condition that it does.
type Choices = Vec<(usize, Value)>;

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
        let Some(whole) = base(place) else { return self.own(place, None) };
        if let (Some(ty), Expr::Index(_)) = (self.guessed_scalar(whole), bare(place)) {
            return Err(unknown_layout(ty));
        }
        // Reading one part of a name is not charged for the rest.
        let term = self.named(whole).map(|binding| binding.term.clone()).map_or_else(|| self.part(whole), Ok)?;
        self.budget.spend(term.size() / 64, place)?;
        let whole = self.computed(term, whole)?;
        let whole = opened(self.as_struct(whole, place), place);
        if let (Term::Table(entry, length, reader), Expr::Index(index)) = (&whole, bare(place)) {
            let position = self.index(&index.index)?;
            let position = self.checked_index(&position, *length, &index.index)?;
            return self.entry(entry, *reader, position, place);
        }
        match (&self.positions(&whole, place)?[..], whole) {
            (&[(position, _)], Term::Group(_, mut parts)) => Ok(parts.swap_remove(position)),
            (choices, Term::Group(_, parts)) => self.chosen(&parts, choices, place),
            (&[(position, _)], matrix) => Ok(Term::Scalar(self.grid_of(matrix, place)?.values[position])),
            (choices, matrix) => {
                let entries = Vec::from_iter(self.grid_of(matrix, place)?.values.into_iter().map(Term::Scalar));
                self.chosen(&entries, choices, place)
            }
        }
    }

    pub fn assign(&mut self, ExprAssign { left, right, .. }: &ExprAssign) -> Result<()> {
        if let Expr::Tuple(places) = bare(left) {
            let (term, count) = (self.evaluate(right)?, places.elems.len());
            let assign = |(place, value): (&Expr, &Term)| self.update(place, &mut |_, _| Ok(value.clone()));
            return match &term {
                Term::Group(Kind::Tuple, all) if all.len() == count => {
                    places.elems.iter().zip(all).try_for_each(assign)
                }
                other => fail!(right, "expected a tuple of {count}, but this is {}", other.describe()),
            };
        }
        self.check_mutable(left)?;
        let old = self.part(left)?;
        let new = self.evaluate_as(right, Some(&old))?;
        self.update(left, &mut |_, _| Ok(new.clone()))
    }

    pub fn assign_with(&mut self, ExprBinary { left, right, op: operator, .. }: &ExprBinary) -> Result<()> {
        self.check_mutable(left)?;
        // As in Rust, the right side runs first.
        let named = self.named(left).and_then(|binding| partner(&binding.term, *operator)).cloned();
        let (operand, old) = (self.evaluate_lazily(right, named.as_ref())?, self.part(left)?);
        let new = self.apply(old, operand, *operator)?;
        self.update(left, &mut |_, _| Ok(new.clone()))
    }

    /// `set_slice`, `set_slice_at`, `set_row` or `set_column`.
    pub fn set(&mut self, call: &ExprMethodCall) -> Result<()> {
        self.check_mutable(&call.receiver)?;
        let old = self.evaluate(&call.receiver)?;
        self.check_method(&old, &call.method);
        let (mut whole, name) = (self.grid_of(old.clone(), &call.receiver)?, call.method.to_string());
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let Some((&value, positions)) = arguments.split_last() else {
            return fail!(call, "this needs the new value");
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
                return fail!(&call.method, "write {forms}");
            }
        };
        if block.shape() != (rows, columns) {
            return fail!(value, "expected {rows}x{columns}, but this is {}x{}", block.rows, block.columns);
        }
        super::methods::check_fit(&whole, [top, left, rows, columns], &call.method)?;
        whole.set_slice(top, left, &block);
        self.update(&call.receiver, &mut |_, _| Ok(with_entries(&old, whole.clone())))
    }

    fn check_mutable(&self, place: &Expr) -> Result<()> {
        match (base(place), self.named(place)) {
            (Some(whole), _) => self.check_mutable(whole),
            (_, Some(binding)) if binding.is_mutable => Ok(()),
            (_, Some(_)) => fail!(place, "`{}` cannot change; declare it with `mut`", text(place)),
            _ => refuse!(self, place, "a formula assigns only to its own `let mut` names, and to their parts"),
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
                self.border.outermost_change = self.border.outermost_change.min(scope);
            }
            return Ok(());
        };
        self.update(whole, &mut |this, whole| {
            this.budget.spend(whole.size() / 64, place)?;
            let whole = this.as_struct(whole, place);
            let inner = opened(whole.clone(), place);
            let choices = this.positions(&inner, place)?;
            let mut chosen = |this: &mut Self, old: Term, holds: Value| match changed(this, old.clone())? {
                new if holds == Value::TRUE => Ok(new),
                new => this.select(holds, new, old, place),
            };
            Ok(match (inner, whole) {
                (Term::Group(kind, mut parts), whole) => {
                    for &(position, holds) in &choices {
                        parts[position] = chosen(this, parts[position].clone(), holds)?;
                    }
                    let is_block = choices.iter().any(|&(position, _)| parts[position].instance().is_some());
                    match (Term::Group(kind, parts), whole) {
                        (fields, Term::Struct(instance, _)) => {
                            let skipped = if is_block { Skipped::Mixed } else { instance.skipped };
                            Term::Struct(Instance { skipped, ..instance.clone() }, instance.matrix_of_fields(&fields))
                        }
                        (group, _) => group,
                    }
                }
                (matrix, whole) => {
                    let mut grid = this.grid_of(matrix, place)?;
                    for &(position, holds) in &choices {
                        let entry = chosen(this, Term::Scalar(grid.values[position]), holds)?;
                        grid.values[position] = this.scalar_of(entry, place)?;
                    }
                    with_entries(&whole, grid)
                }
            })
        })
    }

    /// A computed matrix has a struct's fields where Rust gives it that type.
    fn as_struct(&self, whole: Term, place: &Expr) -> Term {
        match (&whole, bare(place)) {
            (Term::Loose(source, matrix), Expr::Field(field))
                if let Term::Matrix(grid) = &**matrix
                    && source.field_names().contains(&text(&field.member))
                    && source.layout.holds(grid, &self.graph) =>
            {
                Term::Struct(source.clone(), grid.clone())
            }
            _ => whole,
        }
    }

    fn index_below(&mut self, index: &Expr, what: &str, length: usize, whole: &Term) -> Result<Choices> {
        let (term, name) = (self.index(index)?, whole.describe());
        let name = if whole.shape().is_some() { format!("a {name} matrix") } else { name };
        match term.known() {
            Some(k) if (0..length as i64).contains(&k) => Ok(vec![(k as usize, Value::TRUE)]),
            Some(k) => fail!(index, "there is no {what} {k} in {name}"),
            None => {
                let limit = self.graph.integer(length as u32);
                let bits = self.checked_index(&term, limit, index)?;
                self.budget
                    .spend(length, index)
                    .map(|()| (0..length).map(|k| (k, self.graph.is_bits(bits, k as u32))).collect())
            }
        }
    }

    /// Where in `whole` the index or the field of `place` is.
    fn positions(&mut self, whole: &Term, place: &Expr) -> Result<Choices> {
        match (bare(place), whole, whole.extent()) {
            (Expr::Index(index), Term::Group(Kind::Array, parts), _) => {
                self.index_below(&index.index, "item", parts.len(), whole)
            }
            (Expr::Index(index), _, Some((rows, columns))) => match bare(&index.index) {
                Expr::Tuple(pair) if pair.elems.len() == 2 => {
                    self.check_operator("IndexPair", whole, whole, pair);
                    let rows = self.index_below(&pair.elems[0], "row", rows, whole)?;
                    let across = self.index_below(&pair.elems[1], "column", columns, whole)?;
                    let pairs = rows.iter().flat_map(|row| across.iter().map(move |column| (row, column)));
                    Ok(pairs.map(|(&(i, a), &(j, b))| (i * columns + j, self.graph.and(a, b))).collect())
                }
                flat => {
                    self.check_operator("Index", whole, whole, flat);
                    self.index_below(flat, "entry", rows * columns, whole)
                }
            },
            (Expr::Index(_), Term::Table(..), _) => {
                fail!(place, "a formula only reads a slice; return the value, and let a sink store it")
            }
            (Expr::Field(field), ..) => {
                let name = text(&field.member);
                let position = match whole {
                    Term::Group(Kind::Tuple, parts) => name.parse().ok().filter(|&k| k < parts.len()),
                    _ if whole.is_rotation() && !self.library.is_inside => None,
                    Term::Group(Kind::Record(_, fields), _) => fields.iter().position(|field| *field == name),
                    _ if let Some((1, length @ 2..=4) | (length @ 2..=4, 1)) = whole.extent() => {
                        ["x", "y", "z", "w"][..length].iter().position(|axis| *axis == name)
                    }
                    _ => None,
                };
                let advice = match whole {
                    Term::Group(Kind::Record(_, fields), _) if fields.iter().any(|field| field == REST) => {
                        "; a formula can only pass a skipped field on, with `..value`"
                    }
                    _ if whole.shape().is_some() => "; index it, or give it its struct's type with a `let`",
                    _ => "",
                };
                let message = format!("this is {}, which has no field `{name}` in a formula{advice}", whole.describe());
                position
                    .map(|position| vec![(position, Value::TRUE)])
                    .ok_or_else(|| self.refuse(&field.member, message))
            }
            _ => refuse!(self, place, "cannot index {}", whole.describe()),
        }
    }
}

/// A derived struct as its fields, if `place` is one.
fn opened(whole: Term, place: &Expr) -> Term {
    let (Term::Struct(instance, grid), Expr::Field(_)) = (&whole, bare(place)) else { return whole };
    let mut fields = instance.to_fields(grid);
    if let Term::Group(Kind::Record(_, names), parts) = &mut fields {
        for (name, part) in names.iter().zip(parts) {
            if let Term::Struct(block, _) = part {
                let name = member(name);
                block.sample = instance.sample.as_ref().map(|sample| quote!(#sample.#name));
                block.skipped = instance.skipped.or(Skipped::Default);
            }
        }
    }
    fields
}

/// Changing entries leaves a struct's skipped fields as they are. The caller still has to prove the layout.
fn with_entries(old: &Term, grid: Grid) -> Term {
    if let Term::Struct(instance, _) = old { Term::Struct(instance.clone(), grid) } else { Term::Matrix(grid) }
}

//! Calls of the methods in the table.

use super::bit_methods::is_integer_method;
use crate::emit::local;
use crate::formula::methods::{
    self, Lowering, Method, Needs, Operand, check_arguments, is_derivative, other_method, scalar_method,
};
use crate::formula::resolve::annotation::unknown_layout;
use crate::formula::state::evaluator::Evaluator;
use crate::limits::check_size;
use crate::linear::Grid;
use crate::model::{IntegerType, Kind, Term, Whole};
use crate::syntax::{error, text};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, GenericArgument, Ident, Result, Type};

impl Evaluator<'_> {
    fn unknown_method(&self, method: &Ident, owners: &str, is_listed: fn(&Method) -> bool) -> syn::Error {
        let known = methods::all().filter(|known| is_listed(known) || is_derivative(known.name));
        let list: Vec<String> = known.map(|known| format!("`{}`", known.name)).collect();
        self.refuse(method, format!("{owners} in a formula have no method `{method}`; they have {}", list.join(", ")))
    }

    pub fn method(&mut self, call: &ExprMethodCall) -> Result<Term> {
        let (name, arguments) = (call.method.to_string(), Vec::from_iter(&call.args));
        if let Some(ty) = self.guessed_scalar(&call.receiver).filter(|_| {
            other_method(&name).is_some_and(|known| known.is_of_matrices()) && scalar_method(&name).is_none()
        }) {
            return Err(unknown_layout(ty));
        }
        // What is differentiated may be plain Rust, for which the derivative has an error of its own.
        let is_derivative = is_derivative(&name) && call.args.iter().any(|x| self.mentions_declared(x));
        let receiver = if is_derivative { self.evaluate(&call.receiver)? } else { self.own(&call.receiver, None)? };
        self.check_method(&receiver, &call.method);
        let source = receiver.instance().filter(|_| name == "transpose" || name == "inverse").cloned();
        if let (Term::Deferred(deferred), Some(regrouping), "transpose") =
            (receiver.clone().plain(), &mut self.regrouping, name.as_str())
        {
            check_arguments(&call.method, call.args.len(), 0)?;
            return Ok(Term::Deferred(regrouping.transpose(deferred)).loosely(source));
        }
        if name == "detach" && !receiver.is_scalar() {
            return self.detach(receiver, call);
        }
        match self.computed(receiver.plain(), call)? {
            receiver if is_derivative => self.derivative(receiver, call),
            Term::Matrix(grid) if name == "cast" && self.has_bits() && casts_to_integers(call) => {
                self.cast_entries((grid.shape(), grid.values.into_iter().map(Term::Scalar).collect()), call)
            }
            Term::Group(Kind::Integers(rows, columns), entries) => {
                self.integer_matrix_method(((rows, columns), entries), call)
            }
            Term::Table(_, length, _) if name == "len" => Ok(Term::Bits(IntegerType::Usize, length)),
            Term::Table(_, length, _) if name == "is_empty" => Ok(Term::Condition(self.graph.is_bits(length, 0))),
            Term::Group(Kind::Array, items) if name == "map" && !self.is_inline => {
                check_arguments(&call.method, arguments.len(), 1)?;
                self.each_through(items, arguments[0], "in a formula, `map` takes a closure")
                    .map(|items| Term::Group(Kind::Array, items))
            }
            Term::Matrix(grid) => Ok(self.matrix_method(grid, call)?.loosely(source)),
            x if x.is_single() => self.function(&call.method, x, &arguments),
            Term::Group(Kind::Array, parts) if name == "len" => Ok(Term::Integer(parts.len() as i64)),
            item if name == "retract" && item.is_item() => self.retract(&item, call),
            ref receiver if let Some(owner) = receiver.record_name() => {
                self.library_call(owner, &call.method, Some(receiver.clone()), &arguments)
            }
            other => {
                refuse!(self, &call.method, "this is {}, which has no method `{name}` in a formula", other.describe())
            }
        }
    }

    pub fn function(&mut self, method: &Ident, x: Term, arguments: &[&Expr]) -> Result<Term> {
        let name = method.to_string();
        let is_typed = matches!(x, Term::Bits(ty, _) if !matches!(ty, IntegerType::Open(_)));
        if is_typed || x.is_integer() && is_integer_method(&name) && scalar_method(&name).is_none() {
            let others = arguments.iter().map(|argument| self.evaluate_as(argument, Some(&x).filter(|_| is_typed)));
            let terms: Vec<Term> = [Ok(x.clone())].into_iter().chain(others).collect::<Result<_>>()?;
            return self.integer_method(method, &terms);
        }
        let known =
            scalar_method(&name).ok_or_else(|| self.unknown_method(method, "scalars", Method::is_of_scalars))?;
        check_arguments(method, arguments.len(), known.arguments)?;
        if matches!(known.lowering, Lowering::Power) && self.may_be_real() {
            let (x, exponent) = (self.scalar_of(x, method)?, self.integer(arguments[0])?);
            let exponent = i32::try_from(exponent).map_err(|_| error(arguments[0], "this is no `i32`"))?;
            self.graph.is_field |= exponent < 0;
            return Ok(Term::Scalar(self.graph.power(x, exponent)));
        }
        let others = arguments.iter().map(|argument| self.evaluate(argument));
        let terms: Vec<Term> = [Ok(x)].into_iter().chain(others).collect::<Result<_>>()?;
        let has_type = terms.iter().any(|term| term.integer_type().is_some());
        if self.has_bits() && has_type && is_integer_method(&name) && terms.iter().all(Term::is_integer) {
            return self.integer_method(method, &terms);
        }
        let is_whole = terms.iter().all(Term::is_whole) && ["abs", "min", "max", "clamp"].contains(&name.as_str());
        if let Some(known) = terms.iter().map(Term::known).collect::<Option<Vec<_>>>().filter(|_| is_whole) {
            return Ok(Term::Integer(match known[..] {
                [x, low, high] => x.max(low).min(high),
                [a, b] if name == "min" => a.min(b),
                [a, b] => a.max(b),
                _ => known[0].saturating_abs(),
            }));
        } else if !self.may_be_real() || matches!(terms[0], Term::Integer(_) | Term::Typed(..)) && self.is_inline {
            return refuse!(self, method, "in a formula, `{name}` needs a real number");
        }
        let operands = terms.into_iter().map(|term| self.scalar_of(term, method)).collect::<Result<Vec<_>>>()?;
        self.graph.is_field = true;
        let term = match known.lowering {
            Lowering::Call(function) => Term::Scalar(self.graph.call(function, &operands)),
            Lowering::Scalars(lower) => lower(&operands, &mut self.graph),
            _ => return refuse!(self, method, "in a formula, `{name}` needs a real number"),
        };
        Ok(if let (true, Term::Scalar(value)) = (is_whole, &term) { Term::Whole(Whole::Chosen(*value)) } else { term })
    }

    fn matrix_method(&mut self, m: Grid, call: &ExprMethodCall) -> Result<Term> {
        let (method, name, (rows, columns)) = (&call.method, call.method.to_string(), m.shape());
        let unknown = |this: &Self| match methods::why_lacking(&name) {
            Some(reason) => this.refuse(method, format!("a formula has no `{name}`, since {reason}")),
            None => this.unknown_method(method, "matrices", Method::is_of_matrices),
        };
        let known = other_method(&name).filter(Method::is_of_matrices).ok_or_else(|| unknown(self))?;
        check_arguments(method, call.args.len(), known.arguments)?;
        self.meet_needs(known, &m, method)?;
        let mut line = |what: &str, length: usize| match self.size(&call.args[0])? {
            k if k < length => Ok(k),
            k => fail!(&call.args[0], "there is no {what} {k} in a {rows}x{columns} matrix"),
        };
        match known.lowering {
            Lowering::Row => Ok(Term::Matrix(m.slice(line("row", rows)?, 0, 1, columns))),
            Lowering::Column => Ok(Term::Matrix(m.slice(0, line("column", columns)?, rows, 1))),
            Lowering::Slice => self.slice(&m, call).map(Term::Matrix),
            Lowering::Unary(lower) => lower(m, &mut self.graph)
                .ok_or_else(|| error(method, "this matrix is singular whatever its entries are")),
            Lowering::Binary(suits, lower) => {
                let other = self.matrix(&call.args[0])?;
                if !suits(&m, &other) {
                    return fail!(
                        method,
                        "cannot take the `{name}` of {rows}x{columns} and {}x{}",
                        other.rows,
                        other.columns
                    );
                }
                self.budget.spend(known.sixths.map_or(0, |_| rows * other.values.len()), method)?;
                let advice =
                    "a pivot of this matrix is zero whatever its entries are, and this solve does not exchange rows";
                lower(&m, &other, &mut self.graph).ok_or_else(|| error(method, advice))
            }
            Lowering::Several(kinds, suits, lower) => {
                let operands = self.operands(m, kinds.iter().copied(), call, suits)?;
                Ok(lower(&operands, &mut self.graph))
            }
            Lowering::Entrywise(_) if !self.may_be_real() => {
                refuse!(self, method, "in a formula, `{name}` needs real numbers")
            }
            Lowering::Entrywise(lower) => {
                let are_alike = |all: &[Grid]| all.iter().all(|other| other.shape() == all[0].shape());
                let operands = self.operands(m, std::iter::repeat(Operand::Entries), call, are_alike)?;
                self.graph.is_field = true;
                let entry =
                    |i: usize, j: usize| lower(&Vec::from_iter(operands.iter().map(|m| m[(i, j)])), &mut self.graph);
                Ok(Term::Matrix(Grid::from_fn(rows, columns, entry)))
            }
            Lowering::Map => {
                self.mapped(((rows, columns), m.values.into_iter().map(Term::Scalar).collect()), &call.args[0])
            }
            Lowering::Reshape => match self.turbofish(call)?[..] {
                [Some(rows), Some(columns)] if rows * columns == m.values.len() => {
                    Ok(Term::Matrix(Grid { rows, columns, ..m }))
                }
                _ => fail!(method, "write `reshape::<rows, columns>()`, for a shape with {} entries", m.values.len()),
            },
            Lowering::Factors(owner, fields, routine) => {
                self.budget.spend(known.sixths.map_or(2 * m.values.len() * rows.min(columns), |_| 0), method)?;
                self.graph.is_field = true;
                let routine = routine(rows, columns);
                let results = Grid::split(&self.graph.routine(routine, m.values), &routine.result_shapes());
                Ok(Term::record(owner, fields.iter().zip(results.into_iter().map(Term::Matrix))))
            }
            _ => Err(unknown(self)),
        }
    }

    /// The receiver and the arguments.
    fn operands(
        &mut self,
        m: Grid,
        kinds: impl Iterator<Item = Operand>,
        call: &ExprMethodCall,
        suits: fn(&[Grid]) -> bool,
    ) -> Result<Vec<Grid>> {
        let (mut shapes, mut operands) = (format!("{}x{}", m.rows, m.columns), vec![m]);
        for (argument, kind) in call.args.iter().zip(kinds) {
            operands.push(match kind {
                Operand::Entries => {
                    self.matrix(argument).inspect(|m| shapes += &format!(" and {}x{}", m.rows, m.columns))?
                }
                Operand::Number => Grid::column(vec![self.scalar(argument)?]),
            });
        }
        if suits(&operands) {
            Ok(operands)
        } else {
            refuse!(self, &call.method, "`{}` does not take {shapes}", call.method)
        }
    }

    fn meet_needs(&mut self, Method { name, needs, sixths, .. }: Method, m: &Grid, at: &Ident) -> Result<()> {
        if sixths.is_some() && m.rows != m.columns {
            return fail!(at, "`{name}` needs a square matrix, but this is {}x{}", m.rows, m.columns);
        }
        self.budget.spend(sixths.unwrap_or(0) * m.rows.pow(3) / 6, at)?;
        self.graph.is_field |= matches!(needs, Needs::Fractions | Needs::RealFractions);
        if matches!(needs, Needs::RealParts | Needs::RealFractions) && self.has_element(&["Complex"]) {
            return refuse!(self, at, "in a formula, `{name}` needs real numbers");
        }
        if needs == Needs::RealParts {
            let arithmetic = local("arithmetic");
            self.check("real parts".into(), || quote!(#arithmetic.real_parts();));
        }
        Ok(())
    }

    /// The sizes in `method::<1, 2>`. `None` stands for `_`.
    pub fn turbofish(&mut self, call: &ExprMethodCall) -> Result<Vec<Option<usize>>> {
        let size = |argument: &GenericArgument| match argument {
            GenericArgument::Type(Type::Infer(_)) => Ok(None),
            GenericArgument::Const(size) => self.size(size).map(Some),
            name => self.size(&syn::parse2(quote!(#name))?).map(Some),
        };
        call.turbofish.iter().flat_map(|turbofish| &turbofish.args).map(size).collect()
    }

    fn slice(&mut self, m: &Grid, call: &ExprMethodCall) -> Result<Grid> {
        let positions = call.args.iter().map(|position| self.size(position).map(Some)).collect::<Result<Vec<_>>>()?;
        let &[Some(top), Some(left), Some(rows), Some(columns)] = &[positions, self.turbofish(call)?].concat()[..]
        else {
            return fail!(
                &call.method,
                "write `slice::<top, left, rows, columns>()` or `slice_at::<rows, columns>(top, left)`"
            );
        };
        check_size(rows, columns, call.turbofish.span())?;
        check_fit(m, [top, left, rows, columns], &call.turbofish).map(|()| m.slice(top, left, rows, columns))
    }
}

fn casts_to_integers(call: &ExprMethodCall) -> bool {
    call.turbofish.iter().flat_map(|turbofish| &turbofish.args).any(|ty| IntegerType::named(&text(ty)).is_some())
}

pub fn check_fit(m: &Grid, [top, left, rows, columns]: [usize; 4], at: impl ToTokens) -> Result<()> {
    if top + rows <= m.rows && left + columns <= m.columns {
        return Ok(());
    }
    fail!(at, "a {rows}x{columns} slice at ({top}, {left}) does not fit in a {}x{} matrix", m.rows, m.columns)
}

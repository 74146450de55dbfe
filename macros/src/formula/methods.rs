//! The methods that a formula knows.

use super::annotation::unknown_layout;
use super::evaluator::Evaluator;
use crate::algebra::{Function, Grid, Layout, Operator, Routine, Triangle, Value};
use crate::emit::local;
use crate::limits::check_size;
use crate::syntax::{count, error};
use crate::term::{Kind, Term, Whole};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, GenericArgument, Ident, Result, Type};

pub const DERIVATIVES: [&str; 3] = ["jacobian", "gradient", "hessian"];
/// Each method's name and number of arguments.
const MATRIX_METHODS: [(&str, usize); 29] = [
    ("transpose", 0),
    ("slice", 0),
    ("row", 1),
    ("column", 1),
    ("hcat", 1),
    ("vcat", 1),
    ("diagonal", 0),
    ("cross", 1),
    ("inverse", 0),
    ("component_mul", 1),
    ("assume_symmetric", 0),
    ("solve_symmetric", 1),
    ("solve_lower", 1),
    ("solve_upper", 1),
    ("cholesky_lower", 0),
    ("dot", 1),
    ("trace", 0),
    ("sum", 0),
    ("determinant", 0),
    ("norm_squared", 0),
    ("magnitude", 0),
    ("normalize", 0),
    ("slice_at", 2),
    ("to_matrix", 0),
    ("detach", 0),
    ("polar", 0),
    ("polar_rotation", 0),
    ("svd", 0),
    ("symmetric_eigen", 0),
];
const NEED_A_SQUARE: [&str; 10] = [
    "determinant",
    "inverse",
    "assume_symmetric",
    "solve_symmetric",
    "solve_lower",
    "solve_upper",
    "cholesky_lower",
    "polar",
    "polar_rotation",
    "symmetric_eigen",
];
/// The scalar methods that are not one `Function`.
const COMPOUND_FUNCTIONS: [(&str, usize); 8] =
    [("sin_cos", 0), ("powi", 1), ("clamp", 2), ("atan", 0), ("recip", 0), ("min", 1), ("max", 1), ("hypot", 1)];

pub fn matrix_method(name: &str) -> Option<usize> {
    MATRIX_METHODS.iter().find(|(known, _)| *known == name).map(|&(_, arguments)| arguments)
}

/// The number of arguments, besides the scalar itself.
pub fn scalar_method(name: &str) -> Option<usize> {
    let compound = || COMPOUND_FUNCTIONS.iter().find(|(known, _)| *known == name).map(|&(_, arguments)| arguments);
    Function::named(name).map(|function| function.arity() - 1).or_else(compound)
}

pub fn check_arguments(name: &Ident, given: usize, wanted: usize) -> Result<()> {
    if given == wanted { Ok(()) } else { fail!(name, "`{name}` takes {}", count(wanted, "argument", "arguments")) }
}

impl Evaluator<'_> {
    fn unknown_method<'n>(&self, method: &Ident, owners: &str, known: impl Iterator<Item = &'n str>) -> syn::Error {
        let list: Vec<String> = known.chain(DERIVATIVES).map(|name| format!("`{name}`")).collect();
        self.refuse(method, format!("{owners} in a formula have no method `{method}`; they have {}", list.join(", ")))
    }

    pub fn method(&mut self, call: &ExprMethodCall) -> Result<Term> {
        let (name, arguments) = (call.method.to_string(), Vec::from_iter(&call.args));
        if let Some(ty) =
            self.guessed_scalar(&call.receiver).filter(|_| matrix_method(&name).is_some() && name != "detach")
        {
            return Err(unknown_layout(ty));
        }
        // What is differentiated may be plain Rust, for which the derivative has an error of its own.
        let is_derivative = DERIVATIVES.contains(&name.as_str()) && call.args.iter().any(|x| self.mentions_declared(x));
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
            Term::Matrix(grid) => Ok(self.matrix_method(grid, call)?.loosely(source)),
            x if x.is_scalar() => self.function(&call.method, x, &arguments),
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
        let Some(wanted) = scalar_method(&name) else {
            let names =
                Function::ALL.iter().map(|function| function.name()).chain(COMPOUND_FUNCTIONS.map(|(name, _)| name));
            return Err(self.unknown_method(method, "scalars", names));
        };
        check_arguments(method, arguments.len(), wanted)?;
        if name == "powi" && self.may_be_real() {
            let (x, exponent) = (self.scalar_of(x, method)?, self.integer(arguments[0])?);
            let exponent = i32::try_from(exponent).map_err(|_| error(arguments[0], "this is no `i32`"))?;
            self.graph.is_field |= exponent < 0;
            return Ok(Term::Scalar(self.graph.power(x, exponent)));
        }
        let others = arguments.iter().map(|argument| self.evaluate(argument));
        let terms: Vec<Term> = [Ok(x)].into_iter().chain(others).collect::<Result<_>>()?;
        let is_whole = terms.iter().all(Term::is_whole) && ["abs", "min", "max", "clamp"].contains(&name.as_str());
        if let Some(known) = terms.iter().map(Term::known).collect::<Option<Vec<_>>>().filter(|_| is_whole) {
            return Ok(Term::Integer(match known[..] {
                [x, low, high] => x.max(low).min(high),
                [a, b] if name == "min" => a.min(b),
                [a, b] => a.max(b),
                _ => known[0].saturating_abs(),
            }));
        } else if !self.may_be_real() || matches!(terms[0], Term::Integer(_)) && self.is_inline {
            return refuse!(self, method, "in a formula, `{name}` needs a real number");
        }
        let operands = terms.into_iter().map(|term| self.scalar_of(term, method)).collect::<Result<Vec<_>>>()?;
        let (x, graph) = (operands[0], &mut self.graph);
        graph.is_field = true;
        let value = match (name.as_str(), Function::named(&name)) {
            (_, Some(function)) => graph.call(function, &operands),
            ("min", _) => graph.call(Function::Minimum, &operands),
            ("max", _) => graph.call(Function::Maximum, &operands),
            ("atan", _) => graph.call(Function::Atan2, &[x, Value::ONE]),
            ("hypot", _) => Grid::column(operands).magnitude(graph),
            ("recip", _) => graph.divide(Value::ONE, x),
            ("clamp", _) => {
                let (is_low, is_high) =
                    (graph.compare(Operator::Less, x, operands[1]), graph.compare(Operator::Less, operands[2], x));
                let capped = graph.select(is_high, operands[2], x);
                graph.select(is_low, operands[1], capped)
            }
            _ => {
                let both = [Function::Sin, Function::Cos].map(|function| Term::Scalar(graph.call(function, &[x])));
                return Ok(Term::Group(Kind::Tuple, both.into()));
            }
        };
        Ok(if is_whole { Term::Whole(Whole::Chosen(value)) } else { Term::Scalar(value) })
    }

    fn matrix_method(&mut self, m: Grid, call: &ExprMethodCall) -> Result<Term> {
        let (method, name, (rows, columns)) = (&call.method, call.method.to_string(), m.shape());
        let known = || MATRIX_METHODS.iter().map(|(name, _)| *name);
        let wanted = matrix_method(&name).ok_or_else(|| self.unknown_method(method, "matrices", known()))?;
        check_arguments(method, call.args.len(), wanted)?;
        if NEED_A_SQUARE.contains(&name.as_str()) {
            if rows != columns {
                return fail!(method, "`{name}` needs a square matrix, but this is {rows}x{columns}");
            }
            let cubes = match name.as_str() {
                "assume_symmetric" | "solve_lower" | "solve_upper" => 0,
                "solve_symmetric" | "cholesky_lower" => 1,
                "determinant" => 6,
                _ => 12,
            };
            self.spend(cubes * rows.pow(3) / 6, method)?;
        }
        self.graph.is_field |=
            name.starts_with("solve_") || ["cholesky_lower", "magnitude", "normalize"].contains(&name.as_str());
        let mut line = |what: &str, length: usize| match self.size(&call.args[0])? {
            k if k < length => Ok(k),
            k => fail!(&call.args[0], "there is no {what} {k} in a {rows}x{columns} matrix"),
        };
        Ok(Term::Matrix(match name.as_str() {
            "to_matrix" => m,
            "transpose" => m.transpose(),
            "diagonal" => m.diagonal(),
            "row" => m.slice(line("row", rows)?, 0, 1, columns),
            "column" => m.slice(0, line("column", columns)?, rows, 1),
            "slice" | "slice_at" => self.slice(&m, call)?,
            "inverse" => m
                .inverse(&mut self.graph)
                .ok_or_else(|| error(method, "this matrix is singular whatever its entries are"))?,
            "assume_symmetric" => Layout::symmetric(rows, Triangle::Upper).impose(&m),
            "cholesky_lower" => m.cholesky_lower(&mut self.graph),
            "trace" => return Ok(Term::Scalar(m.diagonal().sum(&mut self.graph))),
            "sum" => return Ok(Term::Scalar(m.sum(&mut self.graph))),
            "determinant" => return Ok(Term::Scalar(m.safe_determinant(&mut self.graph))),
            "norm_squared" | "magnitude" | "normalize" if self.has_element(&["Complex"]) => {
                return refuse!(self, method, "in a formula, `{name}` needs real numbers");
            }
            "norm_squared" => {
                // Complex numbers would need conjugates.
                let arithmetic = local("arithmetic");
                self.check("real parts".into(), || quote!(#arithmetic.real_parts();));
                return Ok(Term::Scalar(m.dot(&m, &mut self.graph)));
            }
            "magnitude" => return Ok(Term::Scalar(m.magnitude(&mut self.graph))),
            "normalize" => m.normalize(&mut self.graph),
            "polar" | "polar_rotation" | "svd" | "symmetric_eigen" => return self.factors(m, method),
            _ => return self.method_of_two(m, call),
        }))
    }

    fn method_of_two(&mut self, m: Grid, call: &ExprMethodCall) -> Result<Term> {
        let (other, name, (rows, columns)) = (self.matrix(&call.args[0])?, call.method.to_string(), m.shape());
        self.spend(if name.starts_with("solve_") { rows * other.values.len() } else { 0 }, &call.method)?;
        let (graph, same_shape) = (&mut self.graph, m.shape() == other.shape());
        let same_length = same_shape || (m.is_vector() && m.shape() == (other.columns, other.rows));
        let result = match name.as_str() {
            "hcat" if rows == other.rows => Some(m.hcat(&other)),
            "vcat" if columns == other.columns => Some(m.vcat(&other)),
            "dot" if same_length => return Ok(Term::Scalar(m.dot(&other, graph))),
            "cross" if same_length && m.values.len() == 3 => Some(m.cross(&other, graph)),
            "component_mul" if same_shape => Some(m.zip(&other, |a, b| graph.multiply(a, b))),
            "solve_symmetric" if rows == other.rows => m.solve_symmetric(&other, graph),
            "solve_lower" if rows == other.rows => m.solve_triangular(Triangle::Lower, &other, graph),
            "solve_upper" if rows == other.rows => m.solve_triangular(Triangle::Upper, &other, graph),
            _ => {
                let shapes = format!("{rows}x{columns} and {}x{}", other.rows, other.columns);
                return fail!(&call.method, "cannot take the `{name}` of {shapes}");
            }
        };
        let advice = "a pivot of this matrix is zero whatever its entries are, and this solve does not exchange rows";
        result.map(Term::Matrix).ok_or_else(|| error(&call.method, advice))
    }

    fn factors(&mut self, m: Grid, method: &Ident) -> Result<Term> {
        let (routine, name, fields): (_, _, &[&str]) = match method.to_string().as_str() {
            "svd" => (Routine::Svd(m.rows, m.columns), "Svd", &["u", "values", "v"]),
            "symmetric_eigen" => (Routine::SymmetricEigen(m.rows), "SymmetricEigen", &["values", "vectors"]),
            polar => (Routine::Polar(m.rows, polar != "polar"), "Polar", &["orthogonal", "symmetric"]),
        };
        self.spend(if method == "svd" { 2 * m.values.len() * m.rows.min(m.columns) } else { 0 }, method)?;
        self.graph.is_field = true;
        let results = Grid::split(&self.graph.routine(routine, m.values), &routine.result_shapes());
        Ok(Term::record(name, fields.iter().zip(results.into_iter().map(Term::Matrix))))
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

pub fn check_fit(m: &Grid, [top, left, rows, columns]: [usize; 4], at: impl ToTokens) -> Result<()> {
    if top + rows <= m.rows && left + columns <= m.columns {
        return Ok(());
    }
    fail!(at, "a {rows}x{columns} slice at ({top}, {left}) does not fit in a {}x{} matrix", m.rows, m.columns)
}

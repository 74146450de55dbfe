//! The methods that a formula knows. Each `Function` of the graph is one too.

use crate::graph::{Function, Graph, Operator, Routine, Value};
use crate::linear::{Grid, Layout, Triangle};
use crate::model::Kind;
use crate::model::Term::{self, Matrix, Scalar};
use crate::syntax::count;
use syn::{Ident, Result};

#[derive(Clone, Copy)]
pub struct Method {
    pub name: &'static str,
    /// Besides the receiver.
    pub arguments: usize,
    pub lowering: Lowering,
    pub needs: Needs,
    /// For a method of square matrices only: its terms, in sixths of the size cubed.
    pub sixths: Option<usize>,
}

/// What the element must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    Anything,
    Fractions,
    /// No imaginary parts, which would need conjugates.
    RealParts,
    RealFractions,
}

#[derive(Clone, Copy)]
pub enum Lowering {
    Call(Function),
    Scalars(fn(&[Value], &mut Graph) -> Term),
    /// Its argument is known while the macro runs.
    Power,
    /// `None` is for a matrix that is singular whatever its entries are.
    Unary(fn(Grid, &mut Graph) -> Option<Term>),
    /// Whether the shapes suit it, and then the same with a second matrix.
    Binary(fn(&Grid, &Grid) -> bool, fn(&Grid, &Grid, &mut Graph) -> Option<Term>),
    /// The same with any arguments, of which a scalar is given as 1x1.
    Several(&'static [Operand], fn(&[Grid]) -> bool, fn(&[Grid], &mut Graph) -> Term),
    /// A function of scalars, on the entries of matrices of one shape.
    Entrywise(fn(&[Value], &mut Graph) -> Value),
    /// Its argument is a closure.
    Map,
    Reshape,
    /// A struct with these fields, from the routine for a shape.
    Factors(&'static str, &'static [&'static str], fn(usize, usize) -> Routine),
    Row,
    Column,
    Slice,
    /// Of any term.
    Derivative,
    /// A statement that changes its receiver.
    Setter,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Entries,
    Number,
}

use Lowering::*;
use Operand::{Entries, Number};

const fn method(name: &'static str, arguments: usize, lowering: Lowering) -> Method {
    Method { name, arguments, lowering, needs: Needs::Anything, sixths: None }
}

impl Method {
    const fn several(
        name: &'static str,
        operands: &'static [Operand],
        suits: fn(&[Grid]) -> bool,
        lower: fn(&[Grid], &mut Graph) -> Term,
    ) -> Self {
        method(name, operands.len(), Several(operands, suits, lower))
    }

    const fn square(self, sixths: usize) -> Self {
        Self { sixths: Some(sixths), ..self }
    }

    const fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    pub fn is_of_scalars(&self) -> bool {
        matches!(self.lowering, Call(_) | Scalars(_) | Power)
    }

    pub fn is_of_matrices(&self) -> bool {
        !self.is_of_scalars() && !matches!(self.lowering, Derivative | Setter)
    }
}

fn same_rows(a: &Grid, b: &Grid) -> bool {
    a.rows == b.rows
}

fn same_length(a: &Grid, b: &Grid) -> bool {
    a.shape() == b.shape() || (a.is_vector() && a.shape() == (b.columns, b.rows))
}

fn clamp(x: &[Value], graph: &mut Graph) -> Term {
    let (is_low, is_high) = (graph.compare(Operator::Less, x[0], x[1]), graph.compare(Operator::Less, x[2], x[0]));
    let capped = graph.select(is_high, x[2], x[0]);
    Scalar(graph.select(is_low, x[1], capped))
}

fn sin_cos(x: &[Value], graph: &mut Graph) -> Term {
    Term::Group(Kind::Tuple, vec![Scalar(graph.call(Function::Sin, x)), Scalar(graph.call(Function::Cos, x))])
}

fn first_two_alike(m: &[Grid]) -> bool {
    m[0].shape() == m[1].shape()
}

/// Whether the matrix moves such vectors, in homogeneous coordinates.
fn moves(m: &[Grid]) -> bool {
    matches!((m[0].shape(), m[1].shape()), ((2 | 3, 3), (2, 1)) | ((3 | 4, 4), (3, 1)))
}

fn clamp_entry(x: &[Value], graph: &mut Graph) -> Value {
    let raised = graph.call(Function::Maximum, &x[..2]);
    graph.call(Function::Minimum, &[raised, x[2]])
}

const SVD: &[&str] = &["u", "values", "v"];
const POLAR: &[&str] = &["orthogonal", "symmetric"];

#[rustfmt::skip]
const TABLE: &[Method] = &[
    method("sin_cos", 0, Scalars(sin_cos)),
    method("powi", 1, Power),
    method("clamp", 2, Scalars(clamp)),
    method("atan", 0, Scalars(|x, graph| Scalar(graph.call(Function::Atan2, &[x[0], Value::ONE])))),
    method("recip", 0, Scalars(|x, graph| Scalar(graph.divide(Value::ONE, x[0])))),
    method("min", 1, Call(Function::Minimum)),
    method("max", 1, Call(Function::Maximum)),
    method("hypot", 1, Scalars(|x, graph| Scalar(Grid::column(x.to_vec()).magnitude(graph)))),

    method("transpose", 0, Unary(|m, _| Some(Matrix(m.transpose())))),
    method("slice", 0, Slice),
    method("row", 1, Row),
    method("column", 1, Column),
    method("hcat", 1, Binary(same_rows, |a, b, _| Some(Matrix(a.hcat(b))))),
    method("vcat", 1, Binary(|a, b| a.columns == b.columns, |a, b, _| Some(Matrix(a.vcat(b))))),
    method("diagonal", 0, Unary(|m, _| Some(Matrix(m.diagonal())))),
    method("cross", 1, Binary(|a, b| same_length(a, b) && a.values.len() == 3, |a, b, graph| Some(Matrix(a.cross(b, graph))))),
    method("inverse", 0, Unary(|m, graph| m.inverse(graph).map(Matrix))).square(12),
    method("component_mul", 1, Binary(|a, b| a.shape() == b.shape(), |a, b, graph| Some(Matrix(a.zip(b, |x, y| graph.multiply(x, y)))))),
    method("assume_symmetric", 0, Unary(|m, _| Some(Matrix(Layout::symmetric(m.rows, Triangle::Upper).impose(&m))))).square(0),
    method("solve_symmetric", 1, Binary(same_rows, |a, b, graph| a.solve_symmetric(b, graph).map(Matrix))).square(1).needing(Needs::Fractions),
    method("solve_lower", 1, Binary(same_rows, |a, b, graph| a.solve_triangular(Triangle::Lower, b, graph).map(Matrix))).square(0).needing(Needs::Fractions),
    method("solve_upper", 1, Binary(same_rows, |a, b, graph| a.solve_triangular(Triangle::Upper, b, graph).map(Matrix))).square(0).needing(Needs::Fractions),
    method("cholesky_lower", 0, Unary(|m, graph| Some(Matrix(m.cholesky_lower(graph))))).square(1).needing(Needs::Fractions),
    method("dot", 1, Binary(same_length, |a, b, graph| Some(Scalar(a.dot(b, graph))))),
    method("trace", 0, Unary(|m, graph| Some(Scalar(m.diagonal().sum(graph))))),
    method("sum", 0, Unary(|m, graph| Some(Scalar(m.sum(graph))))),
    method("determinant", 0, Unary(|m, graph| Some(Scalar(m.safe_determinant(graph))))).square(6),
    method("norm_squared", 0, Unary(|m, graph| Some(Scalar(m.dot(&m, graph))))).needing(Needs::RealParts),
    method("magnitude", 0, Unary(|m, graph| Some(Scalar(m.magnitude(graph))))).needing(Needs::RealFractions),
    method("normalize", 0, Unary(|m, graph| Some(Matrix(m.normalize(graph))))).needing(Needs::RealFractions),
    method("slice_at", 2, Slice),
    method("to_matrix", 0, Unary(|m, _| Some(Matrix(m)))),
    method("detach", 0, Unary(|m, graph| Some(Matrix(m.map(|x| graph.call(Function::Detach, &[x])))))),
    method("polar", 0, Factors("Polar", POLAR, |n, _| Routine::Polar(n, false))).square(12),
    method("polar_rotation", 0, Factors("Polar", POLAR, |n, _| Routine::Polar(n, true))).square(12),
    method("svd", 0, Factors("Svd", SVD, Routine::Svd)),
    method("symmetric_eigen", 0, Factors("SymmetricEigen", &["values", "vectors"], |n, _| Routine::SymmetricEigen(n))).square(12),
    method("nearest_semidefinite", 0, Unary(|m, graph| Some(Matrix(m.nearest_semidefinite(graph))))).square(12).needing(Needs::RealFractions),
    method("mirrored_semidefinite", 0, Unary(|m, graph| Some(Matrix(m.with_eigenvalues(graph, |graph, x| graph.call(Function::Abs, &[x])))))).square(12).needing(Needs::RealFractions),

    method("abs", 0, Entrywise(|x, graph| graph.call(Function::Abs, x))),
    method("floor", 0, Entrywise(|x, graph| graph.call(Function::Floor, x))),
    method("minimum", 1, Entrywise(|x, graph| graph.call(Function::Minimum, x))),
    method("maximum", 1, Entrywise(|x, graph| graph.call(Function::Maximum, x))),
    method("clamp", 2, Entrywise(clamp_entry)),
    method("component_div", 1, Entrywise(|x, graph| graph.divide(x[0], x[1]))),
    method("map", 1, Map),
    method("reshape", 0, Reshape),
    method("adjoint", 0, Unary(|m, _| Some(Matrix(m.transpose())))).needing(Needs::RealParts),
    method("outer", 1, Binary(|a, b| a.columns == 1 && b.columns == 1, |a, b, graph| Some(Matrix(a.product(&b.transpose(), graph))))),
    Method::several("extend", &[Number], |m| matches!(m[0].shape(), (2 | 3, 1)), |m, _| Matrix(m[0].vcat(&m[1]))),
    Method::several("truncate", &[], |m| matches!(m[0].shape(), (3 | 4, 1)), |m, _| Matrix(m[0].slice(0, 0, m[0].rows - 1, 1))),
    Method::several("distance", &[Entries], first_two_alike, |m, graph| Scalar(m[0].minus(&m[1], graph).magnitude(graph))).needing(Needs::RealFractions),
    Method::several("angle", &[Entries], first_two_alike, |m, graph| Scalar(m[0].angle(&m[1], graph))).needing(Needs::RealFractions),
    Method::several("lerp", &[Entries, Number], first_two_alike, |m, graph| Matrix(m[0].lerp(&m[1], m[2].values[0], graph))).needing(Needs::RealFractions),
    Method::several("transform_direction", &[Entries], moves, |m, graph| Matrix(m[0].transform_direction(&m[1], graph))),
    Method::several("transform_point", &[Entries], moves, |m, graph| Matrix(m[0].transform_point(&m[1], graph))),
    Method::several("project_point", &[Entries], |m| moves(m) && m[0].rows == m[0].columns, |m, graph| Matrix(m[0].project_point(&m[1], graph))).needing(Needs::RealFractions),
    Method::several("svd_rotations", &[], |_| true, |m, graph| Term::record("Svd", SVD.iter().zip(m[0].svd_rotations(graph).map(Matrix)))).square(12).needing(Needs::RealFractions),

    method("set_slice", 1, Setter),
    method("set_slice_at", 3, Setter),
    method("set_row", 2, Setter),
    method("set_column", 2, Setter),

    method("jacobian", 1, Derivative),
    method("gradient", 1, Derivative),
    method("hessian", 1, Derivative),
    method("semidefinite_hessian", 1, Derivative),
];

/// The other methods of `Matrix`, and why a formula lacks them.
#[rustfmt::skip]
const LACKING: &[(&[&str], &str)] = &[
    (&["try_inverse", "lu", "solve", "inverse_with"], "it can fail or pivots by value; use `inverse` or `solve_symmetric`, or call it outside"),
    (&["cholesky", "ldl"], "it can fail; use `cholesky_lower` or `solve_symmetric`, or call it outside"),
    (&["try_normalize"], "it can fail; use `normalize`, under an `if` on `magnitude()`"),
    (&["qr", "least_squares", "pseudo_inverse", "rank", "eigenvalues", "exponential"], "there is no rule for its derivative; call it outside, and pass the result in"),
    (&["as_slice", "as_mut_slice", "get", "get_mut", "iter", "iter_mut", "into_iter", "rows", "columns", "to_array", "to_std140", "product_into"], "a formula's matrices lie in no memory; index them in a `for` loop"),
    (&["cast", "product_wide"], "a formula's real numbers have one type; convert before it or after it, unless it is to `u32` or `i32`"),
    (&["product_add", "dot_add", "const_product"], "a formula rounds only its result; write the product and the sum"),
    (&["const_transpose", "const_determinant", "const_inverse"], "a formula folds constants by itself; leave out `const_`"),
    (&["normal_matrix"], "it is short for `slice::<0, 0, 3, 3>().inverse().transpose()`; write that"),
];

pub fn why_lacking(name: &str) -> Option<&'static str> {
    LACKING.iter().find(|(names, _)| names.contains(&name.trim_end_matches("_masked"))).map(|&(_, reason)| reason)
}

/// A name has at most one entry for scalars, which comes first, and one other.
pub fn all() -> impl Iterator<Item = Method> {
    Function::all()
        .map(|function| method(function.name(), function.arity() - 1, Call(function)))
        .chain(TABLE.iter().copied())
}

pub fn scalar_method(name: &str) -> Option<Method> {
    all().find(|method| method.name == name).filter(Method::is_of_scalars)
}

/// Any that is not of scalars.
pub fn other_method(name: &str) -> Option<Method> {
    TABLE.iter().copied().find(|method| method.name == name && !method.is_of_scalars())
}

pub fn is_derivative(name: &str) -> bool {
    other_method(name).is_some_and(|method| matches!(method.lowering, Derivative))
}

pub fn check_arguments(name: &Ident, given: usize, wanted: usize) -> Result<()> {
    if given == wanted { Ok(()) } else { fail!(name, "`{name}` takes {}", count(wanted, "argument", "arguments")) }
}

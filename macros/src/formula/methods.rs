//! The methods that a formula knows.

use super::annotation::{dense_shape, unknown_layout};
use super::evaluate::{Doubt, Evaluator, Term};
use super::program::Code;
use crate::algebra::{CLOSED_FORM_LIMIT, Grid, Layout, Triangle, Value};
use crate::emit::local;
use crate::limits::check_size;
use crate::syntax::{bare, bare_type, count, error, literal_size, text};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprIndex, ExprMethodCall, Ident, Result, Type};

/// Each method's name and number of arguments.
const MATRIX_METHODS: [(&str, usize); 11] = [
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
];
const SCALAR_METHODS: [(&str, usize); 4] = [("dot", 1), ("trace", 0), ("sum", 0), ("determinant", 0)];
/// Applied to a computed scalar before it is rounded to the element type.
const REAL_FUNCTIONS: [&str; 4] = ["sqrt", "abs", "sin", "cos"];

pub fn gives_matrix(method: &Ident) -> bool {
    MATRIX_METHODS.iter().any(|(name, _)| method == name)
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
    let spelling = text(bare(&call.func));
    let size = spelling.strip_prefix("Matrix").and_then(|rest| rest.strip_suffix("::from_diagonal"));
    size.is_some_and(|size| matches!(size.as_bytes(), [] | [b'1'..=b'4', b'x', b'1'..=b'4']))
}

impl Evaluator<'_> {
    pub fn method(&mut self, call: &ExprMethodCall) -> Result<Term> {
        let name = call.method.to_string();
        if !self.is_matrix(&call.receiver) {
            return self.scalar_method(call).map(Term::Scalar);
        }
        let known = || MATRIX_METHODS.iter().chain(&SCALAR_METHODS);
        let Some(&(_, arguments)) = known().find(|(known, _)| *known == name) else {
            let list: Vec<String> = known().map(|(name, _)| format!("`{name}`")).collect();
            return Err(error(
                &call.method,
                format!("matrices in a formula have no method `{name}`; they have {}", list.join(", ")),
            ));
        };
        if call.args.len() != arguments {
            return Err(error(&call.method, format!("`{name}` takes {}", count(arguments, "argument", "arguments"))));
        }
        let m = self.matrix(&call.receiver)?;
        let (rows, columns) = m.shape();
        let refuse = |problem: String| Err(error(&call.method, problem));
        Ok(match name.as_str() {
            "transpose" => Term::Matrix(m.transpose()),
            "diagonal" => Term::Matrix(m.diagonal()),
            "trace" => Term::Scalar(m.diagonal().sum(&mut self.graph)),
            "sum" => Term::Scalar(m.sum(&mut self.graph)),
            "row" => Term::Matrix(m.slice(position(&call.args[0], "row", rows, &m)?, 0, 1, columns)),
            "column" => Term::Matrix(m.slice(0, position(&call.args[0], "column", columns, &m)?, rows, 1)),
            "slice" => Term::Matrix(slice(&m, call)?),
            "determinant" | "inverse" | "assume_symmetric" if rows != columns => {
                return refuse(format!("`{name}` needs a square matrix, but this is {rows}x{columns}"));
            }
            "determinant" => Term::Scalar(self.determinant(m, &call.method)?),
            "inverse" => Term::Matrix(self.inverse(m, &call.method)?),
            "assume_symmetric" => Term::Matrix(Layout::symmetric(rows, Triangle::Upper).impose(&m)),
            _ => {
                let other = self.matrix(&call.args[0])?;
                let (graph, same_shape) = (&mut self.graph, m.shape() == other.shape());
                let same_length = same_shape || (m.is_vector() && m.shape() == (other.columns, other.rows));
                match name.as_str() {
                    "hcat" if rows == other.rows => Term::Matrix(m.hcat(&other)),
                    "vcat" if columns == other.columns => Term::Matrix(m.vcat(&other)),
                    "dot" if same_length => Term::Scalar(m.dot(&other, graph)),
                    "cross" if same_length && m.values.len() == 3 => Term::Matrix(m.cross(&other, graph)),
                    "component_mul" if same_shape => Term::Matrix(m.zip(&other, |a, b| graph.multiply(a, b))),
                    _ => {
                        return refuse(format!(
                            "cannot take the `{name}` of {rows}x{columns} and {}x{}",
                            other.rows, other.columns
                        ));
                    }
                }
            }
        })
    }

    pub fn index(&mut self, index: &ExprIndex) -> Result<Value> {
        let m = self.matrix(&index.expr)?;
        Ok(match bare(&index.index) {
            Expr::Tuple(pair) if pair.elems.len() == 2 => {
                m[(position(&pair.elems[0], "row", m.rows, &m)?, position(&pair.elems[1], "column", m.columns, &m)?)]
            }
            flat => m.values[position(flat, "entry", m.values.len(), &m)?],
        })
    }

    /// Whether the value of an annotated `let` is a call that may not be ours.
    pub fn leaves_to_rust(&self, value: &Expr, ty: &Type) -> bool {
        let Expr::Call(call) = bare(value) else { return false };
        let (function, name) = (text(bare(&call.func)), text(bare_type(ty)));
        let gives_the_type =
            matches!(dense_shape(ty), Ok(Some(_))) || function.split("::").next() == name.split('<').next();
        let is_ours = is_plainly_ours(call) || function.starts_with("Matrix::<");
        self.doubt == Doubt::Compute && gives_the_type && !is_ours
    }

    pub fn diagonal_matrix(&mut self, call: &ExprCall) -> Result<Grid> {
        let diagonal = &call.args[0];
        let vector = self.matrix(diagonal)?;
        if !vector.is_vector() {
            return Err(error(
                diagonal,
                format!("a diagonal is a vector, but this is {}x{}", vector.rows, vector.columns),
            ));
        }
        if !is_plainly_ours(call) {
            let (runtime, function, size) = (self.runtime, &call.func, vector.values.len());
            let (arithmetic, ours) = (local("arithmetic"), quote!(#runtime::Matrix::<_, #size, #size>::from_diagonal));
            self.program.statements.push(Code::fixed(quote!(#arithmetic.require_ours(#ours, #function);)));
        }
        Ok(Grid::from_diagonal(&vector.values))
    }

    fn scalar_method(&mut self, call: &ExprMethodCall) -> Result<Value> {
        if let Some(ty) = self.guessed_scalar(&call.receiver)
            && MATRIX_METHODS.iter().chain(&SCALAR_METHODS).any(|(name, _)| call.method == name)
        {
            return Err(unknown_layout(ty));
        }
        if self.mentions_declared(&call.receiver)
            && call.args.is_empty()
            && REAL_FUNCTIONS.iter().any(|name| call.method == name)
            && let Term::Scalar(argument) = self.evaluate(&call.receiver)?
        {
            let (runtime, function, input) = (self.runtime.clone(), call.method.clone(), self.graph.input());
            return Ok(
                self.define(input, Code::scalar(argument).wrap(move |value| quote!(#runtime::Real::#function(#value))))
            );
        }
        self.outside_scalar(&Expr::MethodCall(call.clone()), None)
    }

    fn determinant(&mut self, m: Grid, at: &Ident) -> Result<Value> {
        self.spend(m.rows.pow(3), at)?;
        if m.rows <= CLOSED_FORM_LIMIT {
            return Ok(self.closed_determinant(&m));
        }
        let (input, arithmetic) = (m.pivoted_determinant(&mut self.graph), local("arithmetic"));
        Ok(self.define(input, Code::grid(m).wrap(move |entries| quote!(#arithmetic.determinant(#entries)))))
    }

    /// The terms of an integer determinant may overflow although it fits, so the runtime takes those.
    fn closed_determinant(&mut self, m: &Grid) -> Value {
        let closed = self.graph.wrapping(|graph| m.determinant(graph));
        if closed.node <= Value::ONE.node || m.values.iter().any(|entry| entry.node == closed.node) {
            return closed;
        }
        if let Some(&known) = self.repeatable.get(&format!("{closed:?}")) {
            return known;
        }
        let uses = self.graph.uses(&[closed]);
        let needed =
            m.map(|entry| if uses[entry.node] > 0 || entry.node <= Value::ONE.node { entry } else { Value::ZERO });
        let (input, arithmetic) = (self.graph.input_equal_to(self.graph.residue(closed)), local("arithmetic"));
        self.repeatable.insert(format!("{closed:?}"), input);
        let parts = vec![Code::scalar(closed), Code::grid(needed)];
        self.define(input, Code::join(parts, move |parts| quote!(#arithmetic.closed_determinant(#(#parts),*))))
    }

    fn inverse(&mut self, m: Grid, at: &Ident) -> Result<Grid> {
        self.spend(2 * m.rows.pow(3), at)?;
        let (arithmetic, singular) =
            (local("arithmetic"), || error(at, "this matrix is singular whatever its entries are"));
        if m.rows <= CLOSED_FORM_LIMIT {
            return m.inverse(&mut self.graph).ok_or_else(singular);
        }
        let inverse = m.pivoted_inverse(&mut self.graph).ok_or_else(singular)?;
        self.define_grid(&inverse, Code::grid(m).wrap(move |entries| quote!(#arithmetic.inverse(#entries))));
        Ok(inverse)
    }
}

fn position(index: &Expr, what: &str, length: usize, m: &Grid) -> Result<usize> {
    match literal_size(index)? {
        position if position < length => Ok(position),
        position => Err(error(index, format!("there is no {what} {position} in a {}x{} matrix", m.rows, m.columns))),
    }
}

fn slice(m: &Grid, call: &ExprMethodCall) -> Result<Grid> {
    let arguments = call.turbofish.iter().flat_map(|turbofish| &turbofish.args);
    let sizes = arguments.map(|size| literal_size(&syn::parse2(quote!(#size))?)).collect::<Result<Vec<_>>>()?;
    let &[top, left, rows, columns] = &sizes[..] else {
        return Err(error(&call.method, "write `slice::<top, left, rows, columns>()`"));
    };
    check_size(rows, columns, call.turbofish.span())?;
    if top + rows > m.rows || left + columns > m.columns {
        let message =
            format!("a {rows}x{columns} slice at ({top}, {left}) does not fit in a {}x{} matrix", m.rows, m.columns);
        return Err(error(&call.turbofish, message));
    }
    Ok(m.slice(top, left, rows, columns))
}

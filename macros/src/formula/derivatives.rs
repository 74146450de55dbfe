//! `jacobian`, `gradient` and `hessian`.

use super::evaluator::{Evaluator, too_many_terms};
use super::methods::check_arguments;
use crate::algebra::{Grid, Obstacle, Operator, Value, Variable, Wanted};
use crate::limits::check_size;
use crate::syntax::error;
use crate::term::Term;
use std::collections::HashSet;
use syn::{Expr, ExprMethodCall, Ident, Result};

impl Evaluator<'_> {
    pub fn derivative(&mut self, y: Term, call: &ExprMethodCall) -> Result<Term> {
        let method = &call.method;
        check_arguments(method, call.args.len(), 1)?;
        let x = self.evaluate(&call.args[0])?;
        self.check_variables(&x, &call.args[0])?;
        self.graph.is_field = true;
        let (mut variables, outputs) = (Vec::new(), self.outputs(&y, method)?);
        let gradient = self.collect_variables(&x, &mut variables, method)?;
        if method == "jacobian" {
            check_size(outputs.len(), variables.len(), method.span())?;
            return self.differentiate(&outputs, &variables, Wanted::All, method).map(Term::Matrix);
        }
        if !y.is_scalar() && y.shape() != Some((1, 1)) {
            return fail!(method, "`{method}` is of a scalar, but this is {}; take its `jacobian`", y.describe());
        }
        let slopes = self.differentiate(&outputs, &variables, Wanted::All, method)?.values;
        if method == "gradient" {
            return Ok(gradient.with_numbers(slopes));
        }
        check_size(variables.len(), variables.len(), method.span())?;
        if variables.iter().all(|variable| variable.len() == 1) {
            return self.differentiate(&slopes, &variables, Wanted::Triangle, method).map(Term::Matrix);
        }
        // Two steps along a tangent depend on their order, and the Hessian of `f(x * exp(v))` is the mean of both.
        let (steps, half) = (self.differentiate(&slopes, &variables, Wanted::All, method)?, self.graph.number(0.5));
        Ok(Term::Matrix(Grid::from_fn(steps.rows, steps.rows, |i, j| {
            let (upper, lower) = (steps[(i.min(j), i.max(j))], steps[(i.max(j), i.min(j))]);
            let sum = self.graph.add(upper, lower);
            if self.graph.residue(upper) == self.graph.residue(lower) { upper } else { self.graph.multiply(half, sum) }
        })))
    }

    /// Equal subexpressions are one node, so only what comes in from outside can be held apart from the rest.
    fn check_variables(&self, x: &Term, at: &Expr) -> Result<()> {
        let numbers = x.numbers();
        let is_input = |value: &Value| matches!(self.graph.node(value.node).operator, Operator::Input(_));
        let is_turn = |value: &Value| self.graph.node(value.node).operator == Operator::Variation;
        if numbers.is_empty() || !numbers.iter().all(|value| is_input(value) || is_turn(value)) {
            let advice = "pass this one to a `#[formula]` function that takes the derivative";
            return fail!(
                at,
                "a derivative is with respect to arguments, or values brought in by a `let`, as they came; {advice}"
            );
        }
        if numbers.iter().map(|value| value.node).collect::<HashSet<_>>().len() < numbers.len() {
            return fail!(at, "this names a variable twice");
        }
        Ok(())
    }

    /// The rows of a Jacobian. Those of a rotation or a pose are along its tangent.
    fn outputs(&mut self, y: &Term, at: &Ident) -> Result<Vec<Value>> {
        Ok(match y {
            _ if y.is_manifold() => {
                self.library(y.record_name().unwrap_or_default(), "tangent", vec![y.clone()], at)?.numbers()
            }
            Term::Group(_, parts) => {
                parts.iter().map(|part| self.outputs(part, at)).collect::<Result<Vec<_>>>()?.concat()
            }
            Term::Skipped(_) => Vec::new(),
            _ if y.shape().is_some() => self.grid_of(y.clone(), at)?.values,
            other => vec![self.scalar_of(other.clone(), at)?],
        })
    }

    /// Returns the type of a gradient.
    fn collect_variables(&mut self, x: &Term, variables: &mut Vec<Variable>, at: &Ident) -> Result<Term> {
        match x {
            _ if x.is_manifold() => {
                let size = self.outputs(x, at)?.len();
                for k in 0..size {
                    let direction = Term::Matrix(Grid::identity(size).slice(0, k, size, 1));
                    let rates =
                        self.library(x.record_name().unwrap_or_default(), "rates", vec![x.clone(), direction], at)?;
                    variables.push(x.numbers().into_iter().zip(rates.numbers()).collect());
                }
                Ok(if size == 1 { Term::SCALAR } else { Term::zeros(size, 1) })
            }
            Term::Group(kind, parts) => {
                let parts = parts.iter().map(|part| self.collect_variables(part, variables, at));
                Ok(Term::Group(kind.clone(), parts.collect::<Result<_>>()?))
            }
            _ => {
                variables.extend(x.numbers().into_iter().map(|input| vec![(input, Value::ONE)]));
                Ok(x.clone())
            }
        }
    }

    fn differentiate(&mut self, outputs: &[Value], variables: &[Variable], wanted: Wanted, at: &Ident) -> Result<Grid> {
        self.spend(outputs.len() * variables.len() + self.graph.len() / 16, at)?;
        self.graph.jacobian(outputs, variables, wanted, &mut self.terms_left).map_err(|obstacle| match obstacle {
            Obstacle::TooLarge => too_many_terms(at),
            Obstacle::Opaque(input) => error(
                self.sources.get(&input).map_or(at as &dyn quote::ToTokens, |code| code),
                format!("`{at}` cannot see through plain Rust; write this as a formula, or call a `#[formula]` function after a `use` of it"),
            ),
        })
    }
}

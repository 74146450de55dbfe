//! `jacobian`, `gradient`, the Hessians, their variables, and `detach` and `retract`.

use crate::formula::methods::{check_arguments, is_derivative};
use crate::formula::state::budget::too_many_terms;
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::names::key;
use crate::graph::{Function, Node, Operator, Value};
use crate::limits::check_size;
use crate::linear::Grid;
use crate::model::{IntegerType, Term};
use crate::passes::{Obstacle, Variable, Wanted};
use crate::syntax::{error, names, visit_calls};
use proc_macro2::TokenStream;
use std::collections::HashSet;
use syn::{Expr, ExprMethodCall, Ident, Result};

/// The [`key`]s of the names that some derivative in the body is with respect to.
pub fn variable_names(body: TokenStream) -> HashSet<String> {
    let mut found = HashSet::new();
    visit_calls(body, &mut |is_method, path, arguments| {
        if is_method && is_derivative(&path[0].to_string()) {
            found.extend(names(arguments).iter().map(key));
        }
    });
    found
}

impl Evaluator<'_> {
    fn is_variable(&self, value: Value) -> bool {
        matches!(self.graph.node(value.node).operator, Operator::Input(_) | Operator::Variation | Operator::Variable(_))
    }

    /// What a name is bound to. Equal subexpressions are one node, and constants fold, so the numbers of a name that will be
    /// a variable get nodes of their own. Another name for values that came in from outside is still those.
    pub fn as_bound(&mut self, key: &str, term: Term) -> Term {
        let numbers =
            if self.library.is_inside || !self.variable_names.contains(key) { Vec::new() } else { term.reals() };
        let is_distinct = numbers.iter().map(|value| value.node).collect::<HashSet<_>>().len() == numbers.len();
        let graph = &self.graph;
        let is_turn = |value: &Value| graph.node(value.node).operator == Operator::Variation;
        let is_given = |value: &Value| {
            self.is_variable(*value) && (!is_turn(value) || self.is_variable(graph.node(value.node).operands[0]))
        };
        if is_distinct && numbers.iter().all(is_given) {
            return term;
        }
        match term {
            Term::Condition(_) | Term::Whole(_) => term,
            Term::Group(..) if term.is_rotation() => {
                let count = term.run_time_numbers().len();
                let own: Vec<Value> = numbers.into_iter().map(|value| self.graph.variable(value)).collect();
                term.with_numbers(
                    own.into_iter().enumerate().map(|(k, x)| if k < count { x } else { self.graph.variation(x) }),
                )
            }
            Term::Group(kind, parts) if is_distinct || parts.iter().any(Term::holds_manifold) => {
                Term::Group(kind, parts.into_iter().map(|part| self.as_bound(key, part)).collect())
            }
            _ => term.map_reals(|value| self.graph.variable(value)),
        }
    }

    /// The same numbers as proofs should see them.
    pub fn without_variables(&mut self, grid: &Grid) -> Grid {
        let inner =
            |_, node: &Node, operands: &[Value]| matches!(node.operator, Operator::Variable(_)).then(|| operands[0]);
        Grid { values: self.graph.rewritten(&grid.values, inner), ..*grid }
    }

    pub fn detach(&mut self, term: Term, call: &ExprMethodCall) -> Result<Term> {
        check_arguments(&call.method, call.args.len(), 0)?;
        if !self.may_be_real() || matches!(term, Term::Condition(_)) {
            return refuse!(self, &call.method, "in a formula, `detach` needs real numbers");
        }
        self.graph.is_field = true;
        Ok(self.computed(term, call)?.map_reals(|value| self.graph.call(Function::Detach, &[value])))
    }

    /// `Retract::retract`.
    pub fn retract(&mut self, item: &Term, call: &ExprMethodCall) -> Result<Term> {
        check_arguments(&call.method, call.args.len(), 1)?;
        let size = self.count_directions(item, &call.method)?;
        let step = self.argument(&call.args[0], &Term::zeros(size, 1), &call.method)?;
        self.check_retract(item, &step, &call.method);
        self.stepped(item, &mut step.numbers().into_iter(), &call.method)
    }

    fn count_directions(&mut self, x: &Term, at: &Ident) -> Result<usize> {
        let mut variables = Vec::new();
        self.collect_variables(x, &mut variables, at).map(|_| variables.len())
    }

    fn stepped(&mut self, x: &Term, step: &mut impl Iterator<Item = Value>, at: &Ident) -> Result<Term> {
        match x {
            _ if x.is_manifold() => {
                let own: Vec<Value> = step.take(self.outputs(x, at)?.len()).collect();
                let tangent = if let [angle] = own[..] { Term::Scalar(angle) } else { Term::Matrix(Grid::column(own)) };
                self.library(x.record_name().unwrap_or_default(), "retract", vec![x.clone(), tangent], at)
            }
            Term::Group(kind, parts) => Ok(Term::Group(
                kind.clone(),
                parts.iter().map(|part| self.stepped(part, step, at)).collect::<Result<_>>()?,
            )),
            _ => Ok(x.map_reals(|value| self.graph.add(value, step.next().unwrap_or(Value::ZERO)))),
        }
    }

    pub fn derivative(&mut self, y: Term, call: &ExprMethodCall) -> Result<Term> {
        let method = &call.method;
        check_arguments(method, call.args.len(), 1)?;
        let x = self.evaluate(&call.args[0])?;
        self.check_variables(&x, &call.args[0])?;
        self.graph.is_field = true;
        let (mut variables, outputs) = (Vec::new(), self.outputs(&y, method)?);
        let gradient = self.collect_variables(&x, &mut variables, method)?;
        self.note_derivative(&outputs, x.reals(), method)?;
        if method == "jacobian" {
            check_size(outputs.len(), variables.len(), method.span())?;
            return self.differentiate(&outputs, &variables, Wanted::All, method).map(Term::Matrix);
        }
        if outputs.len() != 1 || !y.is_single() && y.shape() != Some((1, 1)) {
            return fail!(method, "`{method}` is of a scalar, but this is {}; take its `jacobian`", y.describe());
        }
        if method == "gradient" {
            let mut slopes = self.differentiate(&outputs, &variables, Wanted::All, method)?.values.into_iter();
            return Ok(gradient.map_reals(|old| slopes.next().unwrap_or(old)));
        }
        check_size(variables.len(), variables.len(), method.span())?;
        if method == "hessian" {
            return self.hessian(&outputs, &variables, method).map(|[_, hessian]| Term::Matrix(hessian));
        }
        self.budget.spend(variables.len().pow(3), method)?;
        let closed = self.graph.isotropic_hessian(outputs[0], &variables, &mut self.budget.terms_left);
        Ok(Term::Matrix(match closed.map_err(|obstacle| self.explain(obstacle, method))? {
            Some(closed) => closed,
            None => {
                let [gradient, hessian] = self.hessian(&outputs, &variables, method)?;
                self.graph.semidefinite(&hessian, &gradient, &variables)
            }
        }))
    }

    /// The gradient comes first.
    fn hessian(&mut self, outputs: &[Value], variables: &[Variable], at: &Ident) -> Result<[Grid; 2]> {
        let slopes = self.differentiate(outputs, variables, Wanted::All, at)?;
        if variables.iter().all(|variable| variable.len() == 1) {
            return self
                .differentiate(&slopes.values, variables, Wanted::Triangle, at)
                .map(|hessian| [slopes, hessian]);
        }
        // Two steps along a tangent depend on their order, and the Hessian of `f(x * exp(v))` is the mean of both.
        let (steps, half) = (self.differentiate(&slopes.values, variables, Wanted::All, at)?, self.graph.number(0.5));
        let mean = Grid::from_fn(steps.rows, steps.rows, |i, j| {
            let (upper, lower) = (steps[(i.min(j), i.max(j))], steps[(i.max(j), i.min(j))]);
            let sum = self.graph.add(upper, lower);
            if self.graph.residue(upper) == self.graph.residue(lower) { upper } else { self.graph.multiply(half, sum) }
        });
        Ok([slopes, mean])
    }

    fn check_variables(&self, x: &Term, at: &Expr) -> Result<()> {
        let numbers = x.reals();
        if numbers.is_empty() || !numbers.iter().all(|&value| self.is_variable(value)) {
            return fail!(
                at,
                "a derivative is with respect to numbers that have a name; give these one with `let`, and compute with that"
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
            Term::Skipped(_) | Term::Typed(..) | Term::Condition(_) => Vec::new(),
            Term::Bits(ty, _) if !matches!(ty, IntegerType::Open(_)) => Vec::new(),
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
                let before = variables.len();
                let parts =
                    parts.iter().map(|part| self.collect_variables(part, variables, at)).collect::<Result<_>>()?;
                // A struct has no room for a tangent in place of its pose.
                let is_flat = x.is_item() && x.holds_manifold();
                Ok(if is_flat { Term::zeros(variables.len() - before, 1) } else { Term::Group(kind.clone(), parts) })
            }
            _ => {
                variables.extend(x.reals().into_iter().map(|input| vec![(input, Value::ONE)]));
                Ok(x.clone())
            }
        }
    }

    fn differentiate(&mut self, outputs: &[Value], variables: &[Variable], wanted: Wanted, at: &Ident) -> Result<Grid> {
        self.budget.spend(outputs.len() * variables.len() + self.graph.len() / 16, at)?;
        self.graph
            .jacobian(outputs, variables, wanted, &mut self.budget.terms_left)
            .map_err(|obstacle| self.explain(obstacle, at))
    }

    fn explain(&self, obstacle: Obstacle, at: &Ident) -> syn::Error {
        match obstacle {
            Obstacle::TooLarge => too_many_terms(at),
            Obstacle::Opaque(input) => error(
                self.border.sources.get(&input).map_or(at as &dyn quote::ToTokens, |code| code),
                format!(
                    "`{at}` cannot see through plain Rust; write this as a formula, or call a `#[formula]` function after a `use` of it"
                ),
            ),
        }
    }
}

//! Arithmetic, comparisons and logic.

use super::evaluator::{Dialect, Evaluator};
use super::integers;
use crate::algebra::{Deferred, Operator, Value};
use crate::syntax::{Number, bare, error};
use crate::term::Term;
use syn::{BinOp, Expr, ExprBinary, Result, UnOp};

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Arithmetic {
    /// The operation of `+` or `+=`, and whether it assigns.
    pub fn of(operator: BinOp) -> Option<(Self, bool)> {
        Some(match operator {
            BinOp::Add(_) => (Self::Add, false),
            BinOp::Sub(_) => (Self::Subtract, false),
            BinOp::Mul(_) => (Self::Multiply, false),
            BinOp::Div(_) => (Self::Divide, false),
            BinOp::AddAssign(_) => (Self::Add, true),
            BinOp::SubAssign(_) => (Self::Subtract, true),
            BinOp::MulAssign(_) => (Self::Multiply, true),
            BinOp::DivAssign(_) => (Self::Divide, true),
            _ => return None,
        })
    }
}

/// The test, whether the operands change places, and whether the outcome is reversed.
fn comparison(operator: BinOp) -> Option<(Operator, bool, bool)> {
    Some(match operator {
        BinOp::Lt(_) => (Operator::Less, false, false),
        BinOp::Gt(_) => (Operator::Less, true, false),
        BinOp::Le(_) => (Operator::LessEqual, false, false),
        BinOp::Ge(_) => (Operator::LessEqual, true, false),
        BinOp::Eq(_) => (Operator::Equal, false, false),
        BinOp::Ne(_) => (Operator::Equal, false, true),
        _ => return None,
    })
}

impl Evaluator<'_> {
    pub fn negation(&mut self, operand: &Expr) -> Result<Term> {
        match (self.evaluate_lazily(operand, None)?, &mut self.regrouping) {
            (Term::Integer(integer), _) => Ok(Term::Integer(integer.saturating_neg())),
            (Term::Deferred(deferred), Some(regrouping)) => Ok(Term::Deferred(regrouping.negation(deferred))),
            (Term::Matrix(grid) | Term::Struct(_, grid), _) => Ok(Term::Matrix(grid.map(|value| -value))),
            (term, _) if is_number(&term) => Ok(term.map(&mut |value| -value)),
            (other, _) => Err(error(operand, format!("cannot negate {}", other.describe()))),
        }
    }

    /// `None` leaves it to plain Rust.
    pub fn binary(&mut self, binary: &ExprBinary) -> Option<Result<Term>> {
        let ExprBinary { left, right, op: operator, .. } = binary;
        let is_integral = || {
            (self.mentions_integer(left) || self.mentions_integer(right))
                && self.is_integer(left)
                && self.is_integer(right)
        };
        Some(match Arithmetic::of(*operator) {
            Some((_, true)) if self.is_closed() => self.assign_with(binary).map(|()| Term::UNIT),
            _ if integers::operation(*operator).is_some() && is_integral() => {
                self.integer(&Expr::Binary(binary.clone())).map(Term::Integer)
            }
            Some((Arithmetic::Divide, _)) if let Some(fraction) = self.own_fraction(binary) => {
                Ok(Term::Scalar(fraction))
            }
            Some((operation, false)) => (|| {
                let (a, b) = (self.evaluate_lazily(left, None)?, self.evaluate_lazily(right, None)?);
                self.apply(operation, a, b, *operator)
            })(),
            _ if self.is_own_test(binary) => self.test(binary).map(Term::Condition),
            _ if self.is_closed() => {
                Err(error(operator, "a formula has `+`, `-`, `*` and `/`, comparisons, `&&`, `||` and `!`"))
            }
            _ if self.is_algebra(left) || self.is_algebra(right) => {
                Err(error(operator, "matrices in a formula have only `+`, `-`, `*` and `/`"))
            }
            _ => return None,
        })
    }

    /// In our own definitions, `1 / 6` is one constant.
    fn own_fraction(&mut self, binary: &ExprBinary) -> Option<Value> {
        let number = |side: &Expr| Number::parse(side).ok().flatten().filter(|_| self.dialect == Dialect::Library);
        let (above, below) = (number(&binary.left)?, number(&binary.right)?);
        Some(self.graph.number(above.magnitude.nearest() / below.magnitude.nearest()).negated_if(above.negative))
    }

    pub fn apply(&mut self, operation: Arithmetic, left: Term, right: Term, at: BinOp) -> Result<Term> {
        use Arithmetic::{Add, Divide, Multiply, Subtract};
        let (left, right) = (self.operand(left, at)?, self.operand(right, at)?);
        let (first, second) = (left.describe(), right.describe());
        let fits = match (operation, left.shape(), right.shape()) {
            (Add | Subtract, Some(a), Some(b)) => a == b,
            (Multiply, Some(a), Some(b)) => a.1 == b.0,
            _ => false,
        };
        if fits && let Some(deferred) = self.defer(operation, &left, &right) {
            return Ok(Term::Deferred(deferred));
        }
        let (left, right) = (self.computed(left, at)?, self.computed(right, at)?);
        if let (Multiply, Term::Matrix(a), Term::Matrix(b)) = (operation, &left, &right) {
            self.spend(a.values.len() * b.columns, at)?;
        }
        let (graph, scales) = (&mut self.graph, |term: &Term| term.shape().is_some() || is_number(term));
        Ok(match (operation, &left, &right) {
            (Multiply, Term::Matrix(a), Term::Matrix(b)) if fits => Term::Matrix(a.product(b, graph)),
            (Multiply, &Term::Scalar(s), m) | (Multiply, m, &Term::Scalar(s)) if scales(m) => {
                m.map(&mut |entry| graph.multiply(entry, s))
            }
            (Divide, m, &Term::Scalar(s)) if scales(m) => m.map(&mut |entry| graph.divide(entry, s)),
            (Add | Subtract, a, b) if fits || is_number(a) && first == second => {
                let pairs = a.numbers().into_iter().zip(b.numbers());
                a.with_numbers(pairs.map(|(a, b)| graph.add(a, b.negated_if(operation == Subtract))))
            }
            (Multiply, a, b) if let Some(name) = a.record_name().filter(|_| a.is_manifold() || is_number(a)) => {
                let function = if first == second { "compose" } else { "apply" };
                let refusal = || error(at, format!("cannot multiply {first} by {second}"));
                return self.library(name, function, vec![a.clone(), b.clone()], at).map_err(|_| refusal());
            }
            (Multiply, ..) => return Err(error(at, format!("cannot multiply {first} by {second}"))),
            (Divide, ..) => {
                return Err(error(at, format!("cannot divide {first} by {second}; multiply by its `.inverse()`")));
            }
            _ => {
                let problem = match operation {
                    Subtract => format!("cannot subtract {second} from {first}"),
                    _ => format!("cannot add {first} and {second}"),
                };
                let advice = if left.is_manifold() {
                    "; `retract` moves it along its tangent"
                } else if !self.is_closed() && (matches!(left, Term::Scalar(_)) || matches!(right, Term::Scalar(_))) {
                    "; a name is a scalar until a `let` with a type brings it in as a matrix"
                } else {
                    ""
                };
                return Err(error(at, problem + advice));
            }
        })
    }

    fn operand(&mut self, term: Term, at: BinOp) -> Result<Term> {
        match term {
            Term::Struct(_, grid) => Ok(Term::Matrix(grid)),
            Term::Integer(_) => self.scalar_of(term, at).map(Term::Scalar),
            other => Ok(other),
        }
    }

    fn defer(&mut self, operation: Arithmetic, left: &Term, right: &Term) -> Option<Deferred> {
        let regrouping = self.regrouping.as_mut().filter(|_| self.dialect != Dialect::Library)?;
        let [a, b] = [left, right].map(|term| match term {
            Term::Matrix(grid) => Some(regrouping.known(grid.clone())),
            Term::Deferred(deferred) => Some(*deferred),
            _ => None,
        });
        let b = if operation == Arithmetic::Subtract { regrouping.negation(b?) } else { b? };
        Some(match operation {
            Arithmetic::Multiply => regrouping.product(a?, b, &mut self.graph),
            _ => regrouping.sum(a?, b, &mut self.graph),
        })
    }

    /// Whether it is a condition on the formula's own values, and not one for plain Rust.
    pub fn is_own_condition(&self, expression: &Expr) -> bool {
        match bare(expression) {
            _ if self.is_closed() => true,
            Expr::Binary(binary) => self.is_own_test(binary),
            Expr::Unary(unary) => matches!(unary.op, UnOp::Not(_)) && self.is_own_condition(&unary.expr),
            _ => self.named(expression).is_some_and(|binding| matches!(binding.term, Term::Condition(_))),
        }
    }

    fn is_own_test(&self, ExprBinary { left, right, op: operator, .. }: &ExprBinary) -> bool {
        let is_own = |side: &Expr| self.is_closed() || self.is_extended() && self.mentions_declared(side);
        match operator {
            BinOp::And(_) | BinOp::Or(_) => self.is_own_condition(left) && self.is_own_condition(right),
            _ => comparison(*operator).is_some() && (is_own(left) || is_own(right)),
        }
    }

    pub fn condition(&mut self, expression: &Expr) -> Result<Value> {
        if let Expr::Lit(syn::ExprLit { lit: syn::Lit::Bool(literal), .. }) = bare(expression) {
            return Ok(Value::TRUE.negated_if(!literal.value));
        }
        match self.evaluate(expression)? {
            Term::Condition(condition) => Ok(condition),
            other => Err(error(expression, format!("expected a condition, but this is {}", other.describe()))),
        }
    }

    fn test(&mut self, ExprBinary { left, right, op: operator, .. }: &ExprBinary) -> Result<Value> {
        let Some((test, is_swapped, is_reversed)) = comparison(*operator) else {
            let is_or = matches!(operator, BinOp::Or(_));
            let first = self.condition(left)?.negated_if(is_or);
            // As in Rust, `k > 0 && v[k - 1] < x` does not look at `v[-1]`.
            let second = if first == -Value::TRUE { first } else { self.condition(right)?.negated_if(is_or) };
            return Ok(self.graph.and(first, second).negated_if(is_or));
        };
        let holds = if self.is_integer(left) && self.is_integer(right) {
            let order = self.integer(left)?.cmp(&self.integer(right)?);
            let order = if is_swapped { order.reverse() } else { order };
            Value::TRUE
                .negated_if(!(order.is_lt() && test != Operator::Equal || order.is_eq() && test != Operator::Less))
        } else {
            let (a, b) = (self.scalar(left)?, self.scalar(right)?);
            self.graph.is_field = true;
            if is_swapped { self.graph.compare(test, b, a) } else { self.graph.compare(test, a, b) }
        };
        Ok(holds.negated_if(is_reversed))
    }
}

/// Whether it is a scalar or a quaternion, which add and scale part by part.
fn is_number(term: &Term) -> bool {
    matches!(term, Term::Scalar(_)) || term.record_name() == Some("Quaternion")
}

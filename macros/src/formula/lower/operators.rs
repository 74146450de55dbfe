//! Arithmetic, comparisons and logic.

use super::bits::bit_operation;
use crate::formula::state::evaluator::Evaluator;
use crate::graph::{Graph, OnIntegers, Operator, Value};
use crate::model::{IntegerType, Term};
use crate::passes::Deferred;
use crate::syntax::{error, names};
use quote::ToTokens;
use syn::{BinOp, Expr, ExprBinary, ExprUnary, Result};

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

pub fn assigns(operator: BinOp) -> bool {
    matches!(operator, BinOp::RemAssign(_))
        || matches!(Arithmetic::of(operator), Some((_, true)))
        || matches!(bit_operation(operator), Some((_, true)))
}

/// The test, whether the operands change places, and whether the outcome is reversed.
pub fn comparison(operator: BinOp) -> Option<(Operator, bool, bool)> {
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
    pub fn negation(&mut self, ExprUnary { op: sign, expr: operand, .. }: &ExprUnary) -> Result<Term> {
        let term = self.evaluate_lazily(operand, None)?;
        if term.is_integer() || term.is_discrete() {
            return self.negated_integers(term, *sign);
        }
        self.check_operator("Neg", &term, &term, sign);
        let source = term.instance().cloned();
        match (term.plain(), &mut self.regrouping) {
            (Term::Deferred(deferred), Some(regrouping)) => {
                Ok(Term::Deferred(regrouping.negation(deferred)).loosely(source))
            }
            (term, _) if is_number(&term) || term.shape().is_some() => {
                Ok(term.map(&mut |value| -value).loosely(source))
            }
            (other, _) => fail!(operand, "cannot negate {}", other.describe()),
        }
    }

    pub fn binary(&mut self, binary @ ExprBinary { left, right, op: operator, .. }: &ExprBinary) -> Result<Term> {
        match operator {
            _ if assigns(*operator) => self.assign_with(binary).map(|()| Term::UNIT),
            BinOp::And(_) | BinOp::Or(_) => {
                let is_or = matches!(operator, BinOp::Or(_));
                let first = self.condition(left)?.negated_if(is_or);
                let second = |this: &mut Self, holds: bool| {
                    Ok(Term::Condition(if holds { this.condition(right)?.negated_if(is_or) } else { -Value::TRUE }))
                };
                Ok(self.branch(first, second, operator)?.map(&mut |both| both.negated_if(is_or)))
            }
            _ if let Some(test) = comparison(*operator) => self.test(binary, test).map(Term::Condition),
            _ => {
                let a = self.evaluate_lazily(left, None)?;
                let b = self.evaluate_lazily(right, partner(&a, *operator))?;
                self.apply(a, b, *operator)
            }
        }
    }

    pub fn apply(&mut self, left: Term, right: Term, at: BinOp) -> Result<Term> {
        let operation = Arithmetic::of(at);
        let on_bits = bit_operation(at).map(|(operation, _)| operation);
        match (&left, &right, on_bits) {
            (a, b, _) if a.is_integer() && b.is_integer() => return self.on_integers(left, right, at),
            (
                &Term::Condition(a),
                &Term::Condition(b),
                Some(logic @ (OnIntegers::And | OnIntegers::Or | OnIntegers::Xor)),
            ) => {
                let both = [Graph::and, Graph::or, Graph::differ][logic as usize - OnIntegers::And as usize];
                return Ok(Term::Condition(both(&mut self.graph, a, b)));
            }
            (a, b, _) if [a, b].iter().any(|term| term.is_discrete() && term.extent().is_some()) => {
                return self.on_integer_matrices(left, right, at);
            }
            _ => {}
        }
        let (operation, assigns) =
            operation.ok_or_else(|| self.refuse(at, "in a formula, only integers have this operator"))?;
        let name = ["Add", "Sub", "Mul", "Div"][operation as usize];
        self.check_operator(name, &left, &right, at);
        if assigns && left.instance().is_some() {
            self.check_operator(&format!("{name}Assign"), &left, &right, at);
        }
        // The derive gives a `Matrix` wherever one takes part.
        let has_matrix = [&left, &right].iter().any(|term| term.shape().is_some() && term.instance().is_none());
        let source = left.instance().or(right.instance()).filter(|_| !has_matrix).cloned();
        let (left, right) = (self.operand(left, at)?, self.operand(right, at)?);
        Ok(self.compute(operation, left, right, at)?.loosely(source))
    }

    fn compute(&mut self, operation: Arithmetic, left: Term, right: Term, at: BinOp) -> Result<Term> {
        use Arithmetic::{Add, Divide, Multiply, Subtract};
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
            self.budget.spend(a.values.len() * b.columns, at)?;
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
            (Multiply, ..) => return fail!(at, "cannot multiply {first} by {second}"),
            (Divide, ..) => {
                return fail!(at, "cannot divide {first} by {second}; multiply by its `.inverse()`");
            }
            _ => {
                let problem = match operation {
                    Subtract => format!("cannot subtract {second} from {first}"),
                    _ => format!("cannot add {first} and {second}"),
                };
                let advice = if left.is_manifold() {
                    "; `retract` moves it along its tangent"
                } else if self.is_inline && (left.is_scalar() || right.is_scalar()) {
                    "; a name is a scalar until a `let` with a type brings it in as a matrix"
                } else {
                    ""
                };
                return Err(error(at, problem + advice));
            }
        })
    }

    fn operand(&mut self, term: Term, at: BinOp) -> Result<Term> {
        if term.is_integer() { self.scalar_of(term, at).map(Term::Scalar) } else { Ok(term.plain()) }
    }

    fn defer(&mut self, operation: Arithmetic, left: &Term, right: &Term) -> Option<Deferred> {
        let regrouping = self.regrouping.as_mut().filter(|_| !self.library.is_inside)?;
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

    pub fn condition(&mut self, expression: &Expr) -> Result<Value> {
        match self.evaluate_as(expression, Some(&Term::Condition(Value::TRUE)))? {
            Term::Condition(condition) => Ok(condition),
            other => refuse!(self, expression, "expected a condition, but this is {}", other.describe()),
        }
    }

    fn test(&mut self, binary: &ExprBinary, (test, is_swapped, is_reversed): (Operator, bool, bool)) -> Result<Value> {
        let reads = self.border.reads;
        let a = self.evaluate(&binary.left)?;
        let b = self.evaluate_as(&binary.right, partner(&a, binary.op))?;
        let (a, b) = if is_swapped { (b, a) } else { (a, b) };
        if let Some((a, b)) = a.known().zip(b.known()) {
            let holds = a < b && test != Operator::Equal || a == b && test != Operator::Less;
            return Ok(Value::TRUE.negated_if(holds == is_reversed));
        }
        if let (&Term::Condition(a), &Term::Condition(b), Operator::Equal) = (&a, &b, test) {
            return Ok(self.graph.differ(a, b).negated_if(!is_reversed));
        } else if self.has_bits() && a.is_integer() && b.is_integer() && a.integer_type().or(b.integer_type()).is_some()
        {
            return Ok(self.compare_bits(test, &a, &b, binary)?.negated_if(is_reversed));
        } else if self.is_foreign(reads, binary) || !self.may_be_real() || !a.is_single() || !b.is_single() {
            return refuse!(
                self,
                binary,
                "a formula compares only single real numbers and integers, and needs a real element for that"
            );
        }
        let (a, b) = (self.scalar_of(a, binary)?, self.scalar_of(b, binary)?);
        self.graph.is_field = true;
        Ok(self.graph.compare(test, a, b).negated_if(is_reversed))
    }

    /// Whether the code has read values from outside since there were so many `reads`, and nothing shows that they are
    /// numbers of the formula's.
    pub fn is_foreign(&self, reads: usize, code: impl ToTokens) -> bool {
        let is_own = |name: &syn::Ident| self.binding(name).is_some_and(|binding| !binding.term.reals().is_empty());
        self.border.reads > reads && !names(code).iter().any(is_own)
    }
}

/// The left operand, if it is an integer whose type the right one has too.
pub fn partner(left: &Term, operator: BinOp) -> Option<&Term> {
    let is_shift = matches!(bit_operation(operator), Some((OnIntegers::ShiftLeft | OnIntegers::ShiftRight, _)));
    Some(left).filter(|_| !is_shift && left.integer_type().is_some_and(|ty| !matches!(ty, IntegerType::Open(_))))
}

/// Whether it is a scalar or a quaternion, which add and scale part by part.
fn is_number(term: &Term) -> bool {
    matches!(term, Term::Scalar(_)) || term.record_name() == Some("Quaternion")
}

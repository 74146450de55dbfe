//! What a `for` loop goes through.

use crate::formula::state::evaluator::Evaluator;
use crate::graph::{Discrete, Fault, OnIntegers, Operator, Value};
use crate::model::{IntegerType, Kind, Term, Whole};
use crate::syntax::{bare, error};
use syn::{Expr, ExprRange, RangeLimits, Result};

const FORMS: &str = "a formula loops over a range, an array or a slice, with `rev`, `step_by` and `enumerate`";

/// A count or a position is a `Term::Integer`, or else `Term::Bits`.
pub struct Sequence {
    pub count: Term,
    source: Source,
}

enum Source {
    From(Term),
    Items(Vec<Term>),
    Table(Term, Value),
    Reversed(Box<Sequence>),
    Stepped(Box<Sequence>, Term),
    Enumerated(Box<Sequence>),
}

impl Evaluator<'_> {
    pub fn sequence(&mut self, expression: &Expr) -> Result<Sequence> {
        match bare(expression) {
            Expr::Range(range) => self.range(range),
            Expr::MethodCall(call) if call.method != "map" => {
                let inner = Box::new(self.sequence(&call.receiver)?);
                let count = inner.count.clone();
                Ok(match (call.method.to_string().as_str(), call.args.first()) {
                    ("iter" | "into_iter" | "copied", None) => *inner,
                    ("rev", None) => Sequence { count, source: Source::Reversed(inner) },
                    ("enumerate", None) => Sequence { count, source: Source::Enumerated(inner) },
                    ("step_by", Some(step)) => {
                        let step = self.whole(step)?;
                        let count = match count.known().zip(step.known()) {
                            _ if step.known().is_some_and(|step| step < 1) => {
                                return Err(self.refuse(&call.method, FORMS));
                            }
                            Some((count, step)) => {
                                Term::Integer(count.unsigned_abs().div_ceil(step.unsigned_abs()) as i64)
                            }
                            None => {
                                let [count, step] =
                                    [&count, &step].map(|term| self.cast_to_bits(term, IntegerType::U32, call));
                                self.integer_method(&syn::Ident::new("div_ceil", call.method.span()), &[count?, step?])?
                            }
                        };
                        Sequence { count, source: Source::Stepped(inner, step) }
                    }
                    _ => return Err(self.refuse(&call.method, FORMS)),
                })
            }
            _ => match self.own(expression, None)? {
                Term::Group(Kind::Array, items) => {
                    Ok(Sequence { count: Term::Integer(items.len() as i64), source: Source::Items(items) })
                }
                Term::Table(entry, length, reader) => Ok(Sequence {
                    count: Term::Bits(IntegerType::U32, length),
                    source: Source::Table(Term::clone(&entry), reader),
                }),
                _ => Err(self.refuse(expression, FORMS)),
            },
        }
    }

    fn range(&mut self, range: &ExprRange) -> Result<Sequence> {
        let (Some(start), Some(end)) = (&range.start, &range.end) else { return Err(self.refuse(range, FORMS)) };
        let (start, end, is_closed) =
            (self.whole(start)?, self.whole(end)?, matches!(range.limits, RangeLimits::Closed(_)));
        if let Some((first, last)) = start.known().zip(end.known()) {
            let count = Term::Integer(last.saturating_add(is_closed.into()).saturating_sub(first).max(0));
            let first =
                start.integer_type().or(end.integer_type()).map_or(Term::Integer(first), |ty| Term::Typed(ty, first));
            return Ok(Sequence { count, source: Source::From(first) });
        }
        let ty = self.common_type(&[&start, &end], range)?;
        let has_any =
            self.compare_bits(if is_closed { Operator::LessEqual } else { Operator::Less }, &start, &end, range)?;
        let (first, last, zero) =
            (self.bits_of(&start, ty, range)?, self.bits_of(&end, ty, range)?, self.graph.integer(0));
        let span = self.graph.on_integers(OnIntegers::Subtract, last, first);
        let span = self.choose_bits(has_any, span, zero);
        let (is_everything, last) = if is_closed {
            (self.graph.is_bits(span, u32::MAX), self.graph.bit_of(has_any))
        } else {
            (-Value::TRUE, zero)
        };
        let count = self.graph.on_integers(OnIntegers::Add, span, last);
        let count = Term::Bits(IntegerType::U32, self.unless(count, is_everything, Fault::Overflow, range)?);
        Ok(Sequence { count, source: Source::From(Term::Bits(ty, first)) })
    }

    /// Arithmetic on positions, which cannot overflow.
    pub fn counted(&mut self, operation: OnIntegers, a: &Term, b: &Term, at: &Expr) -> Result<Term> {
        if let Some((a, b)) = a.known().zip(b.known()) {
            return Ok(Term::Integer(match operation {
                OnIntegers::Add => a.wrapping_add(b),
                OnIntegers::Subtract => a.wrapping_sub(b),
                _ => a.wrapping_mul(b),
            }));
        }
        let (a, b) = (self.position_bits(a, at)?, self.position_bits(b, at)?);
        Ok(Term::Bits(IntegerType::U32, self.graph.on_integers(operation, a, b)))
    }

    pub fn position_bits(&mut self, term: &Term, at: &Expr) -> Result<Value> {
        let unsigned = if term.known().is_some_and(|known| known >= 0) { IntegerType::U32 } else { IntegerType::I32 };
        self.bits_of(term, term.integer_type().unwrap_or(unsigned), at)
    }

    pub fn item(&mut self, sequence: &Sequence, position: &Term, at: &Expr) -> Result<Term> {
        match &sequence.source {
            Source::From(first) => {
                Ok(match (self.counted(OnIntegers::Add, first, position, at)?, first.integer_type()) {
                    (Term::Integer(k), Some(ty)) => Term::Typed(ty, k),
                    (Term::Bits(_, bits), Some(ty)) => Term::Bits(ty, bits),
                    (Term::Bits(_, bits), None) => match self.annotations.hints.type_of(identity(at, "")) {
                        Some(ty) => Term::Bits(ty, bits),
                        None => Term::Whole(Whole::Chosen(self.graph.discrete(Discrete::ToReal(true), &[bits]))),
                    },
                    (known, _) => known,
                })
            }
            Source::Items(items) if let Some(k) = position.known() => Ok(items[k as usize].clone()),
            Source::Items(items) => {
                let bits = self.position_bits(position, at)?;
                let choices = Vec::from_iter((0..items.len()).map(|k| (k, self.graph.is_bits(bits, k as u32))));
                self.chosen(items, &choices, at)
            }
            Source::Table(entry, reader) => {
                let index = self.position_bits(position, at)?;
                self.entry(entry, *reader, index, at)
            }
            Source::Reversed(inner) => {
                let last = self.counted(OnIntegers::Subtract, &inner.count, &Term::Integer(1), at)?;
                let position = self.counted(OnIntegers::Subtract, &last, position, at)?;
                self.item(inner, &position, at)
            }
            Source::Stepped(inner, step) => {
                let position = self.counted(OnIntegers::Multiply, position, step, at)?;
                self.item(inner, &position, at)
            }
            Source::Enumerated(inner) => {
                let number = if let &Term::Bits(_, bits) = position {
                    Term::Bits(IntegerType::Usize, bits)
                } else {
                    position.clone()
                };
                Ok(Term::Group(Kind::Tuple, vec![number, self.item(inner, position, at)?]))
            }
        }
    }

    /// The part whose condition holds.
    pub fn chosen(&mut self, parts: &[Term], choices: &[(usize, Value)], at: &Expr) -> Result<Term> {
        let (&(last, _), others) = choices.split_last().ok_or_else(|| error(at, "this has no items"))?;
        self.budget.spend(others.len() * parts[last].size(), at)?;
        others.iter().try_rfold(parts[last].clone(), |rest, &(k, holds)| self.select(holds, parts[k].clone(), rest, at))
    }
}

/// Names a variable of a loop, from one evaluation to the next.
pub fn identity(at: &Expr, variable: &str) -> usize {
    crate::graph::stable_hash(&format!("{variable} {}", quote::ToTokens::to_token_stream(at))) as usize
}

//! Loops, `break` and `continue`. A `for` over a constant range unrolls, and any other loop stays one.

use super::sequences::{Sequence, identity};
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::loops::{Exit, Frame};
use crate::formula::state::names::key;
use crate::graph::{OnIntegers, Sort, Value};
use crate::model::{IntegerType, Term, Whole};
use crate::passes::Carried;
use crate::syntax::{assigned_names, error};
use quote::ToTokens;
use std::mem::take;
use syn::{Block, Expr, ExprForLoop, Result};

/// With more steps than this to go, a loop that can end early stays a loop.
const MAX_UNROLLED_AFTER_BREAK: i64 = 16;

/// What a loop does besides its body.
#[derive(Clone, Copy)]
enum Head<'e> {
    Endless,
    While(&'e Expr),
    /// From this position on.
    For(&'e ExprForLoop, &'e Sequence, u32),
}

impl Evaluator<'_> {
    pub fn any_loop(&mut self, at: &Expr) -> Result<()> {
        match at {
            Expr::ForLoop(repeated) if repeated.label.is_none() => self.for_loop(repeated, at),
            Expr::While(repeated) if repeated.label.is_none() => {
                self.rolled(Head::While(&repeated.cond), &repeated.body, at)
            }
            Expr::Loop(repeated) if repeated.label.is_none() => self.rolled(Head::Endless, &repeated.body, at),
            Expr::Break(exit) if exit.label.is_none() && exit.expr.is_none() => self.leave(true, at),
            Expr::Continue(exit) if exit.label.is_none() => self.leave(false, at),
            _ => refuse!(self, at, "a formula's loops have no labels and no values; set a variable, and then `break`"),
        }
    }

    fn leave(&mut self, is_break: bool, at: &Expr) -> Result<()> {
        let mut variables = self.variables(at)?;
        let Some(frame) = self.loops.frames.last_mut() else {
            return refuse!(self, at, "this is in no loop of the formula");
        };
        variables.retain(|&(scope, ..)| scope < frame.depth);
        if is_break { &mut frame.breaks } else { &mut frame.skips }.push((self.border.guard, variables));
        self.border.outermost_change = self.border.outermost_change.min(frame.depth);
        Err(self.left(at))
    }

    /// The error that takes a `break` or a `continue` past the rest of its block.
    pub fn left(&mut self, at: impl ToTokens) -> syn::Error {
        self.loops.has_left = true;
        self.border.is_refused.set(false);
        error(at, "this leaves a loop")
    }

    /// `None` if it ended in a `break` or a `continue`.
    pub fn unless_left<O>(&mut self, outcome: Result<O>) -> Result<Option<O>> {
        if take(&mut self.loops.has_left) { Ok(None) } else { outcome.map(Some) }
    }

    /// Joins the exits to the current state, if that is reached. Returns whether anything is.
    fn rejoin(&mut self, exits: Vec<Exit>, mut is_reached: bool, at: &Expr) -> Result<bool> {
        for (guard, variables) in exits.into_iter().rev() {
            let (condition, others) = if is_reached { (guard, self.border.guard) } else { (Value::TRUE, -Value::TRUE) };
            self.merge(condition, variables, at)?;
            (self.border.guard, is_reached) = (self.graph.or(guard, others), true);
        }
        Ok(is_reached)
    }

    /// `work` returns whether its end is reached.
    fn in_frame(&mut self, is_rolled: bool, at: &Expr, work: impl FnOnce(&mut Self) -> Result<bool>) -> Result<()> {
        let guard = self.border.guard;
        self.loops.frames.push(Frame { depth: self.scopes.len(), is_rolled, ..Frame::default() });
        let (outcome, frame) = (work(self), self.loops.frames.pop().unwrap_or_default());
        self.rejoin(frame.breaks, outcome?, at)?;
        self.border.guard = guard;
        Ok(())
    }

    fn breaks(&self) -> usize {
        self.loops.frames.last().map_or(0, |frame| frame.breaks.len())
    }

    /// Returns whether another may follow.
    fn step(&mut self, item: Option<(&syn::Pat, Term)>, body: &Block, at: &Expr) -> Result<bool> {
        let (guard, breaks) = (self.border.guard, self.breaks());
        let outcome = self.in_scope(|this| {
            item.into_iter().try_for_each(|(pattern, item)| this.destructure(pattern, item))?;
            this.run(body)
        });
        let (ends, skips) =
            (self.unless_left(outcome)?.is_some(), self.loops.frames.last_mut().map(|frame| take(&mut frame.skips)));
        let goes_on = self.rejoin(skips.unwrap_or_default(), ends, at)?;
        if self.breaks() == breaks {
            self.border.guard = guard;
        }
        Ok(goes_on)
    }

    fn for_loop(&mut self, repeated: &ExprForLoop, at: &Expr) -> Result<()> {
        let sequence = self.sequence(&repeated.expr)?;
        let Some(count) = sequence.count.known() else {
            return self.rolled(Head::For(repeated, &sequence, 0), &repeated.body, at);
        };
        self.in_frame(false, at, |this| {
            for k in 0..count {
                let before = this.budget.terms_left;
                this.budget.spend(1, &repeated.expr)?;
                let item = this.item(&sequence, &Term::Integer(k), at)?;
                if !this.step(Some((&repeated.pat, item)), &repeated.body, at)? {
                    return Ok(false);
                }
                let (left, each) = (count - k - 1, before - this.budget.terms_left);
                let is_too_long = left > MAX_UNROLLED_AFTER_BREAK
                    && (this.breaks() > 0 || each.saturating_mul(left as usize) > this.budget.terms_left);
                if is_too_long && this.has_bits() {
                    return this
                        .rolled(Head::For(repeated, &sequence, k as u32 + 1), &repeated.body, at)
                        .map(|()| true);
                }
            }
            Ok(true)
        })
    }

    fn rolled(&mut self, head: Head<'_>, body: &Block, at: &Expr) -> Result<()> {
        if !self.has_bits() || self.library.is_inside {
            return refuse!(
                self,
                at,
                "this stays a loop, which needs a formula of real numbers; name its element type first, or use `for` over a constant range"
            );
        }
        let assigned = Vec::from_iter(assigned_names(at.to_token_stream()).iter().map(key));
        let mut variables = self.variables(at)?;
        variables.retain(|(_, key, _)| assigned.contains(key));
        let places = Vec::from_iter(variables.into_iter().map(|(scope, key, _)| (scope, key)));
        let (reads, outcome) = (self.border.reads, self.roll(head, body, &places, at));
        // Only Rust knows the types of the names from outside.
        let is_operand = self.loops.operand_depth.is_some_and(|depth| places.iter().all(|&(scope, _)| scope >= depth));
        if self.border.reads > reads && is_operand { Err(self.refusal(at)) } else { outcome }
    }

    /// Whether a step is taken, at this position of a `for`.
    fn goes_on(&mut self, head: Head<'_>, position: Value, at: &Expr) -> Result<Value> {
        let holds = match head {
            Head::Endless => Value::TRUE,
            Head::While(condition) => self.condition_of(condition)?,
            Head::For(_, sequence, _) => {
                let count = self.position_bits(&sequence.count, at)?;
                self.is_less(IntegerType::U32, position, count)
            }
        };
        Ok(self.graph.and(self.border.guard, holds))
    }

    fn roll(&mut self, head: Head<'_>, body: &Block, places: &[(usize, String)], at: &Expr) -> Result<()> {
        self.graph.is_field = true;
        let start = self.graph.integer(if let Head::For(.., start) = head { start } else { 0 });
        let (starts, asked, outer) = (self.goes_on(head, start, at)?, self.loops.asked.len(), self.border.guard);
        let mut running =
            Carried { sort: Sort::Condition, current: self.graph.input(), first: starts, next: -Value::TRUE };
        let (mut carried, mut templates) = (Vec::new(), Vec::new());
        for (scope, key) in places {
            let term = self.carriable(self.scopes[*scope].bindings[key].term.clone(), identity(at, key), at)?;
            let [reals, integers] = self.emptied(&term);
            let [reals, integers] = [(Sort::Real, reals), (Sort::Integer, integers)].map(|(sort, firsts)| {
                let inputs = Vec::from_iter(firsts.iter().map(|_| self.graph.input()));
                carried.extend(firsts.into_iter().zip(&inputs).map(|(first, &current)| Carried {
                    sort,
                    current,
                    first,
                    next: current,
                }));
                inputs
            });
            let current = self.filled(&term, reals, integers, at)?;
            self.overwrite(*scope, key, current.clone());
            templates.push(current);
        }
        let position = self.graph.input();
        let next = self.graph.with_constant(OnIntegers::Add, position, 1);
        self.border.guard = running.current;
        self.in_frame(true, at, |this| {
            let item = match head {
                Head::For(repeated, sequence, _) => {
                    Some((&*repeated.pat, this.item(sequence, &Term::Bits(IntegerType::U32, position), at)?))
                }
                _ => None,
            };
            let ends = this.step(item, body, at)?;
            if ends {
                running.next = this.goes_on(head, next, at)?;
            }
            Ok(ends)
        })?;
        self.border.guard = outer;

        let (mut slots, mut lasts) = (carried.iter_mut(), Vec::new());
        for ((scope, key), template) in places.iter().zip(&templates) {
            let last = self.conform(self.scopes[*scope].bindings[key].term.clone(), template, "this variable", at)?;
            let last = self.like(last, template, at)?;
            let unit = self.each_rotation(last.clone(), &|this, rotation| {
                Ok(rotation.with_numbers(this.restored(rotation).values))
            })?;
            self.emptied(&unit).concat().into_iter().zip(slots.by_ref()).for_each(|(next, slot)| slot.next = next);
            lasts.push(last);
        }
        self.check_earlier_steps(asked, running.current, &carried)?;
        let counter = matches!(head, Head::For(..)).then_some(Carried {
            sort: Sort::Integer,
            current: position,
            first: start,
            next,
        });
        let mut results =
            self.graph.close_loop(running, &Vec::from_iter(carried.iter().copied().chain(counter))).into_iter();
        let mut bound = Vec::new();
        for (((scope, key), mut last), mut template) in places.iter().zip(lasts).zip(templates) {
            let [reals, integers] =
                self.emptied(&last).map(|numbers| Vec::from_iter(results.by_ref().take(numbers.len())));
            let mut origins = Vec::new();
            template.each_skipped(&mut |skipped| origins.insert(0, *skipped));
            last.each_skipped(&mut |skipped| *skipped = origins.pop().map_or(*skipped, |first| first.or(*skipped)));
            let term = self.filled(&last, reals, integers, at)?;
            self.overwrite(*scope, key, term);
            bound.extend(self.emptied(&self.scopes[*scope].bindings[key].term.clone()).concat());
        }
        self.note_hidden(&carried, &bound);
        Ok(())
    }

    /// The same term, with a node for each of its numbers.
    fn carriable(&mut self, term: Term, number: usize, at: &Expr) -> Result<Term> {
        Ok(match term {
            Term::Group(kind, parts) => {
                let is_one_type = matches!(kind, crate::model::Kind::Array);
                let part = |(k, part): (usize, Term)| {
                    self.carriable(part, number.wrapping_mul(31).wrapping_add(if is_one_type { 0 } else { k }), at)
                };
                Term::Group(kind, parts.into_iter().enumerate().map(part).collect::<Result<_>>()?)
            }
            Term::Table(..) => return fail!(at, "a loop that stays one cannot assign a slice"),
            Term::Whole(Whole::Chosen(value)) if self.graph.as_integer(value).is_none() => term,
            _ if term.is_whole() => match term.integer_type().or_else(|| self.annotations.hints.type_of(number)) {
                Some(ty) => Term::Bits(ty, self.bits_of(&term, ty, at)?),
                None => Term::Whole(Whole::Chosen(self.scalar_of(term, at)?)),
            },
            other => other,
        })
    }

    /// The same for a term that has been proved to fit the template, with the sorts of that.
    fn like(&mut self, term: Term, template: &Term, at: &Expr) -> Result<Term> {
        Ok(match (term, template) {
            (Term::Group(kind, parts), Term::Group(_, templates)) => Term::Group(
                kind,
                parts
                    .into_iter()
                    .zip(templates)
                    .map(|(part, template)| self.like(part, template, at))
                    .collect::<Result<_>>()?,
            ),
            (term, &Term::Bits(ty, _)) => Term::Bits(ty, self.bits_of(&term, ty, at)?),
            (term, Term::Whole(_)) if term.is_integer() => Term::Whole(Whole::Chosen(self.scalar_of(term, at)?)),
            (term, _) => term,
        })
    }
}

//! What an inline formula leaves to the Rust around it: each operand, entry or value that a formula function would refuse.

use super::outside::{Source, located_at};
use crate::emit::local;
use crate::formula::lower::operators::comparison;
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::names::{Binding, key};
use crate::formula::state::places::place_key;
use crate::formula::state::program::Code;
use crate::graph::{Operator, Value};
use crate::linear::Grid;
use crate::model::Term;
use crate::syntax::{bare, names, visit_calls};
use proc_macro2::Ident;
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashSet;
use syn::{Expr, Result, Type, parse_quote};

/// The local that borrows the place from which an input was read.
fn borrow(input: Value) -> Ident {
    local(format_args!("borrow{}", input.node))
}

impl Evaluator<'_> {
    /// The result may be deferred. `expected` gives a constructor its size, and a value from plain Rust its shape.
    pub fn evaluate_lazily(&mut self, expression: &Expr, expected: Option<&Term>) -> Result<Term> {
        self.evaluate_or_bring_in(expression, expected, None)
    }

    /// `ty` is the type on the `let` whose value this is.
    pub fn evaluate_or_bring_in(
        &mut self,
        expression: &Expr,
        expected: Option<&Term>,
        ty: Option<&Type>,
    ) -> Result<Term> {
        if !self.is_inline || self.library.is_inside {
            return self.own(expression, expected);
        }
        let reads = self.border.reads;
        let attempt = self.attempt(|this| {
            let term = this.own(expression, expected)?;
            // In `let m: Matrix2x2<f32> = a * b`, the names from outside were no scalars after all.
            let is_misread = this.border.reads > reads
                && term.shape().is_none()
                && (term.is_scalar() && expected.is_some_and(|expected| !expected.is_scalar())
                    || ty.is_some() && !matches!(term, Term::Group(..)) && !this.mentions_declared(expression));
            Ok((!is_misread).then_some(term))
        });
        attempt?.map_or_else(|| self.leave_to_rust(expression, expected, ty), Ok)
    }

    /// `None` if the work was refused, and has been undone.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<Option<Term>>) -> Result<Option<Term>> {
        let (statements, checked, reads) =
            (self.program.statements.len(), self.program.checked.len(), self.border.reads);
        let (guard, earlier) = (self.border.guard, std::mem::replace(&mut self.border.outermost_change, usize::MAX));
        let (nodes, depth) = (self.graph.len(), self.loops.operand_depth.replace(self.scopes.len()));
        self.border.is_refused.set(false);
        let outcome = work(self);
        self.loops.operand_depth = depth;
        // Plain Rust gets copies of the formula's values, so it cannot take over an assignment.
        let can_undo = self.border.is_refused.take() && self.border.outermost_change >= self.scopes.len();
        self.border.outermost_change = self.border.outermost_change.min(earlier);
        match outcome {
            Ok(None) => {}
            Err(_) if can_undo => {}
            outcome => return outcome,
        }
        self.program.statements.truncate(statements);
        self.program.checked.truncate(checked);
        if self.border.reads > reads {
            self.border.places.forget_from(reads, nodes);
        }
        (self.border.guard, self.border.reads) = (guard, reads);
        Ok(None)
    }

    /// A chain of methods may start with algebra that is no Rust, as in `(m + I3).cholesky().unwrap().lower()`.
    fn leave_to_rust(&mut self, expression: &Expr, expected: Option<&Term>, ty: Option<&Type>) -> Result<Term> {
        let (mut whole, name) = (bare(expression).clone(), local("receiver"));
        let is_test = matches!(&whole, Expr::Binary(binary) if comparison(binary.op).is_some());
        let template = match expected {
            Some(expected) if !expected.is_scalar() => expected.clone(),
            None if is_test => Term::Condition(Value::TRUE),
            _ => Term::SCALAR,
        };
        self.in_scope(|this| {
            let mut chain = &mut whole;
            while let Expr::MethodCall(call) = chain {
                let (start, reads) = (bare(&call.receiver), this.border.reads);
                let own = this.attempt(|this| {
                    let term = this.own(start, None).and_then(|term| this.computed(term, start))?;
                    let is_misread = this.border.reads > reads
                        && matches!(start, Expr::Binary(_) | Expr::Unary(_))
                        && term.is_scalar();
                    let is_algebra = this.named(start).is_none() && this.mentions_declared(start) && !is_misread;
                    Ok((is_algebra && matches!(term, Term::Scalar(_) | Term::Matrix(_))).then_some(term))
                });
                if let Some(term) = own? {
                    this.declare(&name, Binding::of(term));
                    *call.receiver = parse_quote!(#name);
                    break;
                }
                chain = &mut call.receiver;
            }
            this.bring_in(&whole, &template, ty)
        })
    }

    /// Runs Rust code once, if Rust would, for a value of the type that `template` describes.
    pub fn bring_in(&mut self, expression: &Expr, template: &Term, ty: Option<&Type>) -> Result<Term> {
        let place = place_key(expression).filter(|_| !self.mentions_declared(expression));
        let known = place.as_ref().and_then(|place| self.border.places.earlier(place)).filter(|_| ty.is_none());
        self.border.reads += 1;
        if let Some(term) = known.filter(|term| term.describe() == template.describe()) {
            return Ok(term.clone());
        }
        // A name or a field can be read at any time, but an index may be out of range.
        let can_wait = place.as_ref().is_some_and(|place| !place.contains('['));
        if self.loops.is_rolled() && !can_wait {
            return refuse!(
                self,
                expression,
                "plain Rust cannot run in a loop that stays one; move it before the loop, or make it a `#[formula]` function and `use` that"
            );
        }
        self.budget.spend(template.size(), expression)?;
        let (code, source) = self.rust(expression, place.is_some())?;
        let is_guarded = self.border.guard != Value::TRUE && !can_wait;
        let (whole, arithmetic, span) =
            (local(format_args!("whole{}", self.graph.len())), local("arithmetic"), located_at(expression));
        let named = ty.map(|ty| self.annotations.named(ty, self.runtime)).unwrap_or_default();
        let located =
            Ident::new(&whole.to_string(), whole.span().located_at(ty.map_or(span, located_at))).into_token_stream();
        let (term, loads) = match (template, ty) {
            (Term::Scalar(_), None) => self.load_scalar(quote_spanned!(span=> #arithmetic.scalar(#located)), &source),
            (Term::Condition(_), _) => self.load_scalar(quote_spanned!(span=> #arithmetic.truth(#located)), &source),
            _ => self.load(template, &located, &source, !is_guarded),
        };
        let (patterns, values): (Vec<_>, Vec<_>) = loads.into_iter().unzip();
        let code = code.wrap(move |value| {
            let (argument, value) = (&named.argument, named.pin(value));
            quote!(let #whole: #argument = #value;)
        });
        let statement = if is_guarded {
            let test = if place.is_some() { quote!(holds_somewhere) } else { quote_spanned!(span=> runs) };
            let (guard, private) = (self.graph.select(self.border.guard, Value::ONE, Value::ZERO), self.private());
            let zeros = vec![quote!(#private::Zeros::ZEROS); values.len()];
            Code::join(vec![Code::scalar(guard), code], move |parts| {
                let (guard, code) = (&parts[0], &parts[1]);
                quote!(let (#(#patterns,)*) = if #arithmetic.#test(#guard) { #code (#(#values,)*) } else { (#(#zeros,)*) };)
            })
        } else {
            code.wrap(move |code| quote!(#code #(let #patterns = #values;)*))
        };
        self.program.statements.push(statement);
        let term = match (template, term) {
            (Term::Condition(_), Term::Scalar(truth)) => {
                Term::Condition(self.graph.compare(Operator::Less, Value::ZERO, truth))
            }
            (_, term) => term,
        };
        if let Some(place) = place.filter(|_| ty.is_none() && !is_guarded) {
            // It keeps the place from changing, for as long as a proof goes on to use it.
            let (lock, borrows) = (local("lock"), term.inputs().into_iter().map(borrow));
            self.program
                .statements
                .push(Code::fixed(quote!(let #lock = || { let _ = &#expression; }; #(let #borrows = &#lock;)*)));
            self.border.places.record(place, expression, term.clone(), self.border.reads - 1);
        }
        Ok(term)
    }

    /// The grid as it is if no place changes between its reads, which the borrow checker is then made to confirm.
    pub fn with_places_unchanged(&mut self, grid: &Grid) -> Grid {
        let mut inputs: Vec<Value> =
            (0..self.graph.len()).map(Value::of).filter(|&value| self.graph.input_number(value).is_some()).collect();
        let uses = self.graph.uses(&grid.values);
        for &(again, first) in self.border.places.repeats.iter().filter(|pair| uses[pair.0.node] > 0) {
            inputs.iter_mut().filter(|input| **input == again).for_each(|input| *input = first);
            let borrow = borrow(first);
            self.program.statements.push(Code::fixed(quote!(let _ = &*#borrow;)));
        }
        let (recording, roots) = self.graph.record(&grid.values, true);
        Grid { values: recording.replay(&mut self.graph, &roots, |_, number| inputs[number]), ..*grid }
    }

    /// `expression` as it stands, with the formula's names that it mentions in scope.
    fn rust(&mut self, expression: &Expr, is_place: bool) -> Result<(Code, Source)> {
        let mut seen = HashSet::new();
        let distinct = names(expression).into_iter().filter(|name| seen.insert(key(name)));
        let (names, bindings): (Vec<_>, Vec<_>) =
            distinct.filter_map(|name| self.binding(&name).cloned().map(|binding| (name, binding))).unzip();
        if bindings.iter().any(|binding| binding.is_guess) {
            // So plain Rust gets the whole block that declares it.
            return Err(self.refusal(expression));
        }
        let mut operands: Vec<Value> = bindings.iter().flat_map(|binding| binding.term.numbers()).collect();
        if !is_place {
            operands.extend(self.border.places.named_in(expression));
            self.border.places.disturb(expression);
        }
        // These become a `Matrix`, which lacks the struct's own methods.
        for binding in
            bindings.iter().filter(|binding| binding.annotation.is_none() && binding.term.instance().is_some())
        {
            visit_calls(expression.to_token_stream(), &mut |is_method, path, _| {
                if is_method {
                    self.check_method(&binding.term, &path[0]);
                }
            });
        }
        let hand_over = |binding: Binding| match binding.term.known() {
            Some(integer) if binding.term.integer_type().is_none() => {
                self.materialise(Binding { term: Term::Integer(integer), ..binding }, expression)
            }
            None if binding.term.is_whole() => {
                fail!(expression, "plain Rust cannot take a whole number that an `if` chose; write its values as `1.0`")
            }
            _ => self.materialise(binding, expression),
        };
        let values = bindings.into_iter().map(hand_over).collect::<Result<_>>()?;
        let (code, uses): (_, Vec<_>) =
            (expression.to_token_stream(), self.scopes[1..].iter().map(|scope| scope.uses.clone()).collect());
        let source = Source { operands, code: code.clone(), ..Source::default() };
        let code =
            uses.into_iter().rfold(code, |code, uses| if uses.is_empty() { code } else { quote!({ #uses #code }) });
        let scoped = move |values: Vec<_>| {
            if names.is_empty() { code } else { quote!({ #(let #names = #values; let _ = &#names;)* #code }) }
        };
        Ok((Code::join(values, scoped), source))
    }

    pub fn mentions_declared(&self, expression: &Expr) -> bool {
        names(expression).iter().any(|name| self.binding(name).is_some())
    }
}

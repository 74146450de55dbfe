//! Calls of the library's own formulas.

use crate::formula::methods::check_arguments;
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::names::{Binding, Scope};
use crate::graph::Value;
use crate::model::Term;
use crate::syntax::error;
use proc_macro2::Span;
use quote::ToTokens;
use std::rc::Rc;
use syn::{Expr, FnArg, Ident, ImplItemFn, Result, Visibility};

impl Evaluator<'_> {
    /// A call as it is written, whose arguments are still to be evaluated.
    pub fn library_call(
        &mut self,
        owner: &str,
        name: &Ident,
        receiver: Option<Term>,
        arguments: &[&Expr],
    ) -> Result<Term> {
        if owner.is_empty()
            && let Some(outcome) = self.intrinsic(name, arguments)
        {
            return outcome;
        }
        let is_inside = self.library.is_inside;
        let is_visible = |found: &Rc<ImplItemFn>| is_inside || matches!(found.vis, Visibility::Public(_));
        let Some(definition) = self.library.find(owner, &name.to_string()).filter(is_visible) else {
            return refuse!(self, name, "in a formula, `{owner}` has no function `{name}`");
        };
        let mut terms = Vec::from_iter(receiver);
        if !terms.is_empty() && definition.sig.receiver().is_none() {
            return fail!(name, "this is no method; write `{owner}::{name}(..)`");
        }
        check_arguments(name, arguments.len(), definition.sig.inputs.len() - terms.len())?;
        for (argument, parameter) in arguments.iter().zip(definition.sig.inputs.iter().skip(terms.len())) {
            let template = self.parameter(owner, parameter)?;
            terms.push(self.argument(argument, &template, name)?);
        }
        self.library(owner, &name.to_string(), terms, name)
    }

    pub fn library(&mut self, owner: &str, name: &str, arguments: Vec<Term>, at: impl ToTokens + Copy) -> Result<Term> {
        let definition = self
            .library
            .find(owner, name)
            .ok_or_else(|| error(at, format!("in a formula, `{owner}` has no function `{name}`")))?;
        self.graph.is_field = true;
        let was_library = std::mem::replace(&mut self.library.is_inside, true);
        let scopes = std::mem::replace(&mut self.scopes, vec![Scope::default()]);
        let bound = definition.sig.inputs.iter().zip(arguments).try_for_each(|(parameter, argument)| {
            let template = self.parameter(owner, parameter)?;
            let term = self.conform(argument, &template, "the argument", at)?;
            match parameter {
                FnArg::Typed(typed) => return self.destructure(&typed.pat, term),
                FnArg::Receiver(receiver) => {
                    self.declare(&Ident::new("self", receiver.self_token.span), Binding::of(term))
                }
            }
            Ok(())
        });
        let outcome = bound.and_then(|()| self.block(&definition.block, None));
        (self.library.is_inside, self.scopes) = (was_library, scopes);
        outcome.map_err(|problem| error(at, problem))
    }

    fn parameter(&mut self, owner: &str, parameter: &FnArg) -> Result<Term> {
        let FnArg::Typed(typed) = parameter else {
            return Term::geometry(owner).ok_or_else(|| syn::Error::new(Span::call_site(), owner));
        };
        let was_library = std::mem::replace(&mut self.library.is_inside, true);
        let template = self.template(&typed.ty, false);
        self.library.is_inside = was_library;
        template
    }

    /// What the definitions cannot say in a formula's own terms.
    fn intrinsic(&mut self, name: &Ident, arguments: &[&Expr]) -> Option<Result<Term>> {
        let name = ["variation", "varying", "series"].into_iter().find(|known| name == known)?;
        let terms = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Result<Vec<_>>>();
        Some(terms.map(|terms| {
            let (first, last, graph) = (&terms[0], terms[terms.len() - 1].numbers(), &mut self.graph);
            match name {
                "variation" => first.map(&mut |value| graph.variation(value)),
                "varying" => {
                    first.with_numbers(first.numbers().into_iter().zip(last).map(|(x, dx)| graph.varying(x, dx)))
                }
                _ => first
                    .map(&mut |x| last.iter().rev().fold(Value::ZERO, |sum, &term| graph.add_product(term, sum, x))),
            }
        }))
    }
}

//! Formulas: a `matrix!` that starts with `let`.
//!
//! The layout of a derived type comes from its companion macro, which calls back into
//! [`resume`]. Once every layout is known, the block is evaluated into one graph and emitted.

mod annotation;
mod bindings;
mod blocks;
mod conditional;
mod evaluate;
mod methods;
mod outside;
mod places;
mod probe;
mod program;
mod statements;

use crate::algebra::Layout;
use crate::limits::MAX_DERIVED_TYPES;
use crate::syntax::{error, parse_runtime};
use annotation::Annotations;
use evaluate::{Doubt, Evaluator};
use proc_macro2::TokenStream;
use quote::quote;
use statements::Formula;
use syn::parse::ParseStream;
use syn::{LitStr, Result};

/// `answers` holds the encoded layout of each type asked about so far.
pub fn expand(runtime: &TokenStream, answers: Vec<LitStr>, body: TokenStream) -> Result<TokenStream> {
    if let Some(both) = conditional::choose(runtime, &body)? {
        return Ok(both);
    }
    let formula: Formula = syn::parse2(body.clone())?;
    let mut annotations = Annotations::survey(&formula, &body)?;
    if let Some(excess) = annotations.derived.get(MAX_DERIVED_TYPES) {
        return Err(error(
            excess,
            format!("a formula may name at most {MAX_DERIVED_TYPES} derived types; split it in two"),
        ));
    }
    if let Some(path) = annotations.derived.get(answers.len()) {
        let question = quote!([#runtime::__private::resume_formula] [#runtime] [#(#answers)*] #body);
        return Ok(probe::ask(runtime, path, annotations.is_hidden(path), question));
    }
    annotations.layouts = answers.iter().map(|answer| Layout::decode(&answer.value())).collect();
    let run = |doubt: Doubt| Evaluator::new(runtime, &annotations, doubt).run(&formula);
    run(Doubt::Compute).or_else(|problem| run(Doubt::Demand).map_err(|_| problem))
}

/// Continues with the answer of a companion macro.
pub fn resume(input: ParseStream) -> Result<TokenStream> {
    let answer: LitStr = input.parse()?;
    let runtime = parse_runtime(input)?;
    let earlier;
    syn::bracketed!(earlier in input);
    let mut answers = Vec::new();
    while !earlier.is_empty() {
        answers.push(earlier.parse()?);
    }
    answers.push(answer);
    expand(&runtime, answers, input.parse()?)
}

//! Formulas: a `matrix!` that starts with a statement, or a `#[formula]` function.
//!
//! What a derived type or another formula function is comes from its companion macro, which calls back. Once every
//! answer is in, the body is evaluated into one graph, and that is emitted. Both forms go through the same evaluator;
//! what it refuses in a function, an inline formula leaves to plain Rust.

/// Like `fail!`, for Rust that formulas do not have.
macro_rules! refuse {
    ($evaluator:ident, $at:expr, $($message:tt)*) => { Err($evaluator.refuse($at, format!($($message)*))) };
}

mod annotation;
mod answers;
mod assignment;
mod bindings;
mod blocks;
mod calls;
mod checks;
mod conditional;
mod constructors;
mod control;
mod derivatives;
mod evaluate;
mod evaluator;
pub mod function;
mod integers;
mod library;
mod methods;
mod operators;
mod outside;
mod places;
mod plain_rust;
mod probe;
mod program;
mod statements;
mod waiting;

use crate::syntax::parse_runtime;
use annotation::Annotations;
use answers::Answers;
use evaluator::Evaluator;
use proc_macro2::TokenStream;
use quote::quote;
use statements::Formula;
use syn::Result;
use syn::parse::ParseStream;

pub use answers::Heard;
pub use waiting::unanswered;

pub fn expand(runtime: &TokenStream, heard: Heard, body: TokenStream) -> Result<TokenStream> {
    if let Some(both) = conditional::choose(runtime, &body)? {
        return Ok(both);
    }
    conditional::refuse_others(body.clone())?;
    let formula: Formula = syn::parse2(body.clone())?;
    let mut annotations = Annotations::survey(&formula, &body)?;
    let missing = match heard.first_missing(annotations.derived.clone()) {
        Some(path) => path,
        None => {
            annotations.answers = Answers::decode(&heard);
            let outcome = Evaluator::new(runtime, &annotations, true).run_inline(&formula);
            match annotations.answers.missing.take() {
                Some(path) => path,
                None if annotations.answers.has_broken() => return Ok(quote!(#runtime::__private::broken())),
                None => return outcome,
            }
        }
    };
    let heard = heard.asking(&missing)?;
    let question = quote!([#runtime::__private::resume_formula] #heard [#runtime] #body);
    Ok(probe::ask(runtime, &missing, annotations.may_be_a_parameter(&missing), question))
}

/// Continues with the answer of a companion macro.
pub fn resume(input: ParseStream) -> Result<TokenStream> {
    let (heard, runtime) = (input.parse()?, parse_runtime(input)?);
    expand(&runtime, heard, input.parse()?)
}

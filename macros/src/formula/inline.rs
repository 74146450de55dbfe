//! A `matrix!` that starts with a statement.

use super::lower::derivatives::variable_names;
use super::resolve::annotation::Annotations;
use super::resolve::answers::{Answers, Heard};
use super::resolve::statements::Formula;
use super::resolve::{conditional, probe};
use super::state::evaluator::Evaluator;
use crate::syntax::parse_runtime;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;
use syn::parse::ParseStream;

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
            let outcome =
                annotations.hints.until_settled(|| evaluate(Evaluator::new(runtime, &annotations, true), &formula));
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

fn evaluate(mut evaluator: Evaluator, Formula { statements, result }: &Formula) -> Result<TokenStream> {
    evaluator.variable_names = variable_names(quote!(#(#statements)* #result));
    evaluator.statements(statements, false)?;
    let code = evaluator.result(result)?;
    evaluator.emit(code, result)
}

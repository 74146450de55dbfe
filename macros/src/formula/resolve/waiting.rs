//! How a formula function asks a companion macro, and what happens if there is none.
//!
//! Its own companion must be an item beside it, so it cannot ask in a block, where a missing macro has a fallback.
//! Instead each question has a guard: an attribute that the answer defines, and that discards the item under it. If no
//! answer ever comes, the compiler gives up on the guard and keeps that item, which then reports the mistake. It also
//! defines the missing names, so that the compiler adds no error of its own.

use super::attribute::{Options, stub};
use crate::model::unique_name;
use crate::syntax::{as_generated, error, text};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::sync::{Mutex, MutexGuard, PoisonError};
use syn::parse::ParseStream;
use syn::{Path, Result};

struct Question {
    guard: String,
    asker: String,
    /// The last name of the path.
    about: String,
    is_bare: bool,
}

/// The open questions. They only choose the wording of an error, and which of several waiting functions gives it.
fn open_questions() -> MutexGuard<'static, Vec<Question>> {
    static OPEN: Mutex<Vec<Question>> = Mutex::new(Vec::new());
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `rest` is the options in brackets, and the item.
pub fn ask(runtime: &TokenStream, asker: &Ident, path: &Path, heard: TokenStream, rest: TokenStream) -> TokenStream {
    let (guard, alias, imported) = (unique_name("guard", asker), unique_name("question", asker), as_generated(path));
    let (about, is_bare) = (path.segments.last().map(text).unwrap_or_default(), path.segments.len() == 1);
    open_questions().push(Question { guard: guard.to_string(), asker: asker.to_string(), about, is_bare });
    quote! {
        #[#guard]
        #[#runtime::__private::unanswered_formula(#guard #alias #path, #rest)]
        const _: () = ();
        use #imported as #alias;
        #alias! { [#runtime::__private::resume_function] #heard #guard #rest }
    }
}

pub fn answered(runtime: &TokenStream, guard: &Ident) -> TokenStream {
    open_questions().retain(|question| *guard != question.guard);
    quote!(use #runtime::__private::discard as #guard;)
}

pub fn unanswered(input: ParseStream) -> Result<TokenStream> {
    let (guard, alias, path): (Ident, Ident, Path) = (input.parse()?, input.parse()?, input.parse()?);
    input.parse::<syn::Token![,]>()?;
    let options = input.parse::<proc_macro2::Group>()?.stream();
    let (item, runtime) = (stub(&input.parse()?, &options), Options::parse(options)?.runtime);
    let problem = diagnose(&guard.to_string(), &path).map(|message| error(&path, message).into_compile_error());
    Ok(quote! {
        use #runtime::__private::discard as #guard;
        macro_rules! #alias { ($($ignored:tt)*) => {}; }
        #item
        #problem
    })
}

/// `None` if another function reports the mistake that this one waits on.
fn diagnose(guard: &str, path: &Path) -> Option<String> {
    let (open, name) = (open_questions(), text(path));
    let next =
        |k: usize| (0..open.len()).find(|&other| open[other].asker == open[k].about && (other != k || open[k].is_bare));
    if let Some(own) = open.iter().position(|question| question.guard == guard)
        && next(own).is_some()
    {
        // Of a circle of calls, the last to join it reports.
        let mut chain = std::iter::successors(next(own), |&k| next(k)).take(open.len()).take_while(|&k| k <= own);
        let advice = "a formula is unrolled, so it cannot be recursive; use a loop";
        return chain.any(|k| k == own).then(|| format!("this call of `{name}` leads back here: {advice}"));
    }
    let last = name.rsplit("::").next().unwrap_or_default();
    Some(if last.starts_with(char::is_lowercase) {
        format!("`{name}` is not a formula function; mark it `#[formula]`, or call it outside and pass the result in")
    } else if last.contains(char::is_lowercase) {
        format!(
            "a formula cannot see into `{name}`; it knows scalars, matrices, derived structs, the geometry types, and aliases that are marked `#[formula]`"
        )
    } else {
        format!(
            "a formula cannot see the value of `{name}`; mark its `const` with `#[formula]`, or declare it in the formula"
        )
    })
}

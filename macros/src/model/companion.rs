//! The hidden macro that tells formulas what a derived struct or a formula function is.
//!
//! A macro sees tokens, not types. This one has the item's own name, so every `use` that
//! imports the item imports it too.

use super::{Structure, Term};
use crate::graph::{Recording, Words, stable_hash, words};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::Visibility;

/// What a companion says.
pub enum Answer {
    /// The name has no companion.
    Nothing,
    /// It has an error, which has been reported.
    Broken,
    Struct(Rc<Structure>),
    Geometry(Term),
    /// A type alias: its element as spelt, or `_`, and what it stands for.
    Alias(String, Term),
    /// A struct that derives `Item`: its name, and the name and the type of each field that has numbers.
    Fields(String, Vec<(String, String)>),
    /// A constant is a function without parameters.
    Function(Callee),
    /// The function of this name in the runtime's `random`.
    Random(String),
}

/// A formula function, evaluated. Nothing that it names has to be in scope at a call.
pub struct Callee {
    /// As spelt, or `T` for a type parameter, or `_` if it is not known.
    pub element: String,
    pub is_field: bool,
    /// The recording's inputs are their numbers, in order.
    pub parameters: Vec<Term>,
    pub result: Term,
    pub recording: Recording,
    /// Tells it from another item of the same name.
    pub identity: u64,
    /// For a constant, the way to each of its numbers in Rust.
    pub places: Option<Vec<String>>,
    /// For a function whose element is an integer type: the same as a formula of real numbers needs it, if it can be.
    pub among_reals: Option<Rc<Self>>,
}

words! { struct Callee { element, is_field, parameters, result, recording, identity, places, among_reals } }
words! { enum Answer {
    Nothing, Broken, Struct(structure), Geometry(term), Alias(element, term), Fields(name, fields), Function(callee),
    Random(name)
} }

impl Answer {
    /// The runtime's own companions give only their names.
    pub fn decode(text: &str) -> Self {
        let ours = Term::geometry(text)
            .map(Self::Geometry)
            .or_else(|| Some(Self::Random(text.strip_prefix("random::")?.into())));
        ours.or_else(|| Self::read(&mut text.split_ascii_whitespace())).unwrap_or(Self::Nothing)
    }
}

/// A number that no other expansion in the crate has, even that of an equal item.
pub fn unique_number(item: &Ident) -> u64 {
    static SO_FAR: AtomicUsize = AtomicUsize::new(0);
    let package = std::env::var("CARGO_CRATE_NAME").unwrap_or_default();
    stable_hash(&format!("{package} {item} {:?} {}", item.span(), SO_FAR.fetch_add(1, Ordering::Relaxed)))
}

pub fn unique_name(purpose: &str, item: &Ident) -> Ident {
    format_ident!("__smallmatrix_{purpose}_{}_{:x}", item, unique_number(item), span = Span::call_site())
}

pub fn companion(visibility: &Visibility, name: &Ident, answer: &Answer) -> TokenStream {
    // Exported macros share the crate's root.
    let (unique, answer, mut name) = (unique_name("companion", name), answer.to_words(), name.clone());
    // Lints pass over a name that is located in a macro.
    name.set_span(Span::call_site());
    let export =
        matches!(visibility, Visibility::Public(_)).then(|| quote!(#[allow(non_local_definitions)] #[macro_export]));
    let visibility = quote!(#visibility).into_iter().map(|mut token| {
        token.set_span(Span::call_site());
        token
    });
    quote! {
        #[doc(hidden)]
        #export
        macro_rules! #unique {
            ([$($resume:tt)*] $($rest:tt)*) => { $($resume)*! { #answer $($rest)* } };
        }
        #[doc(hidden)]
        #(#visibility)* use #unique as #name;
    }
}

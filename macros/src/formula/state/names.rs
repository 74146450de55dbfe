//! What the names in a formula stand for.

use crate::model::Term;
use crate::syntax::bare;
use proc_macro2::{Ident, TokenStream};
use std::collections::HashMap;
use syn::ext::IdentExt;
use syn::{Expr, Path, Type};

/// What a name stands for, and the type it was annotated with.
#[derive(Clone)]
pub struct Binding {
    pub term: Term,
    pub annotation: Option<Type>,
    pub is_mutable: bool,
    /// Whether it came from plain Rust, and may be no scalar if only plain Rust uses it.
    pub is_guess: bool,
}

impl Binding {
    pub const fn of(term: Term) -> Self {
        Self { term, annotation: None, is_mutable: false, is_guess: false }
    }
}

#[derive(Default)]
pub struct Scope {
    pub bindings: HashMap<String, Binding>,
    pub imports: HashMap<String, Path>,
    /// The `use`s as written, for plain Rust.
    pub uses: TokenStream,
}

/// A name with its hygiene, so that a macro's `a` and its caller's `a` stay apart. A span's debug
/// form, which starts with `#context`, is the only view of hygiene that stable Rust gives.
pub fn key(name: &Ident) -> String {
    let span = format!("{:?}", name.span());
    format!("{} {}", name.unraw(), span.split(' ').next().filter(|context| context.starts_with('#')).unwrap_or(""))
}

/// The name that `expression` is.
pub fn as_name(expression: &Expr) -> Option<&Ident> {
    let Expr::Path(path) = bare(expression) else { return None };
    path.path.get_ident().filter(|_| path.attrs.is_empty() && path.qself.is_none())
}

//! The procedural macros of `smallmatrix`, which re-exports and documents them.

/// An `Err` that underlines the tokens, with a message that takes arguments as `format!` does.
macro_rules! fail {
    ($at:expr, $($message:tt)*) => { Err($crate::syntax::error($at, format!($($message)*))) };
}

mod derive;
mod emit;
mod entry;
mod formula;
#[cfg(test)]
mod fuzz;
mod graph;
mod item;
mod kernel;
mod limits;
mod linear;
mod literal;
mod model;
mod passes;
mod syntax;

use entry::{expand, parse_matrix};
use literal::{block, closed_forms};
use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use syn::parse::Parser;
use syn::{Error, Result};

#[doc(hidden)]
#[proc_macro]
pub fn matrix(input: TokenStream) -> TokenStream {
    expression(expand(parse_matrix, input.into()))
}

#[doc(hidden)]
#[proc_macro]
pub fn resume_formula(input: TokenStream) -> TokenStream {
    expression(formula::resume.parse2(input.into()))
}

#[doc(hidden)]
#[proc_macro]
pub fn resume_function(input: TokenStream) -> TokenStream {
    expression(formula::function::resume.parse2(input.into()))
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn unanswered_formula(question: TokenStream, _: TokenStream) -> TokenStream {
    expression(formula::unanswered.parse2(question.into()))
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn discard(_: TokenStream, _: TokenStream) -> TokenStream {
    TokenStream::new()
}

#[doc(hidden)]
#[proc_macro]
pub fn vector(input: TokenStream) -> TokenStream {
    expression(expand(literal::vector, input.into()))
}

#[doc(hidden)]
#[proc_macro]
pub fn block(input: TokenStream) -> TokenStream {
    expression(expand(block::expand, input.into()))
}

#[doc(hidden)]
#[proc_macro]
pub fn closed_form(input: TokenStream) -> TokenStream {
    expression(closed_forms::expand(input.into()))
}

/// Implements `SmallMatrix`, the operators and the matrix methods for a struct.
#[proc_macro_derive(SmallMatrix, attributes(matrix))]
pub fn derive_small_matrix(input: TokenStream) -> TokenStream {
    expand(derive::expand, input.into()).unwrap_or_else(Error::into_compile_error).into()
}

/// Implements `batch::Item` for a struct of items.
#[proc_macro_derive(Item, attributes(item))]
pub fn derive_item(input: TokenStream) -> TokenStream {
    expand(item::expand, input.into()).unwrap_or_else(Error::into_compile_error).into()
}

/// Lets a function of one item run over slices, on vector lanes, threads and GPUs.
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, function: TokenStream) -> TokenStream {
    kernel::expand(arguments.into(), function.into()).into()
}

/// Expands a function's algebra, loops, calls and derivatives into straight-line code.
#[proc_macro_attribute]
pub fn formula(arguments: TokenStream, function: TokenStream) -> TokenStream {
    formula::function::expand(arguments.into(), function.into()).into()
}

fn expression(expansion: Result<Tokens>) -> TokenStream {
    expansion.unwrap_or_else(Error::into_compile_error).into()
}

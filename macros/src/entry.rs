//! What every macro does with its input first.

use crate::{formula, limits, literal, syntax};
use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::{Result, Token};

pub fn parse_matrix(input: ParseStream) -> Result<TokenStream> {
    let runtime = syntax::parse_runtime(input)?;
    let declares_constant = input.peek(Token![const]) && input.peek2(syn::Ident);
    if input.peek(Token![let]) || input.peek(Token![#]) || input.peek(Token![use]) || declares_constant {
        formula::expand(&runtime, formula::Heard::default(), input.parse()?)
    } else {
        literal::matrix(&runtime, input)
    }
}

pub fn expand(parser: fn(ParseStream) -> Result<TokenStream>, input: TokenStream) -> Result<TokenStream> {
    limits::check_nesting(&input)?;
    parser.parse2(syntax::enclose_fragments(input))
}

//! `#[cfg]` on a part of a formula's result. Only the compiler can test a condition, so the formula
//! is written out with the part and without it, and the compiler expands one of the two.

use crate::syntax::{names, take_cfg, text};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, Expr, Result, Stmt, Token};

/// `None` if no part has a condition.
pub fn choose(runtime: &TokenStream, body: &TokenStream) -> Result<Option<TokenStream>> {
    if !names(body).iter().any(|name| name == "cfg") {
        return Ok(None);
    }
    let variant = |holds: bool| -> Result<Option<(TokenStream, TokenStream)>> {
        let mut statements = Block::parse_within.parse2(body.clone())?;
        let Some(Stmt::Expr(result, None)) = statements.last_mut() else { return Ok(None) };
        let condition = settle(result, holds);
        Ok(condition.map(|condition| (condition, quote!(#runtime::matrix! { #(#statements)* }))))
    };
    Ok(variant(true)?.zip(variant(false)?).map(|((condition, with), (_, without))| {
        quote!(#runtime::__private::cfg_select! { #condition => { #with } _ => { #without } })
    }))
}

/// Any other `#[cfg]` is only tokens to a macro, and ignoring it would change the meaning.
pub fn refuse_others(tokens: TokenStream) -> Result<()> {
    let mut follows_hash = false;
    tokens.into_iter().try_for_each(|token| match token {
        TokenTree::Group(group) if follows_hash && text(group.stream()).starts_with("cfg") => {
            fail!(group, "a formula cannot test this; put the condition on two whole formulas")
        }
        TokenTree::Group(group) => {
            follows_hash = false;
            refuse_others(group.stream())
        }
        other => {
            follows_hash = matches!(other, TokenTree::Punct(punct) if punct.as_char() == '#' || follows_hash && punct.as_char() == '!');
            Ok(())
        }
    })
}

/// Takes the first condition out, and its part too unless it `holds`.
fn settle(result: &mut Expr, holds: bool) -> Option<TokenStream> {
    match result {
        Expr::Paren(paren) => settle(&mut paren.expr, holds),
        Expr::Group(group) => settle(&mut group.expr, holds),
        Expr::Struct(literal) => settle_list(&mut literal.fields, holds, |field| take_cfg(&mut field.attrs))
            .or_else(|| literal.fields.iter_mut().find_map(|field| settle(&mut field.expr, holds))),
        Expr::Tuple(tuple) => settle_list(&mut tuple.elems, holds, take_leading_cfg)
            .or_else(|| tuple.elems.iter_mut().find_map(|part| settle(part, holds))),
        _ => None,
    }
}

fn settle_list<Part>(
    parts: &mut Punctuated<Part, Token![,]>,
    holds: bool,
    take: impl Fn(&mut Part) -> Option<TokenStream>,
) -> Option<TokenStream> {
    let (position, condition) = parts.iter_mut().enumerate().find_map(|(k, part)| Some((k, take(part)?)))?;
    let kept = std::mem::take(parts).into_iter().enumerate().filter(|&(k, _)| holds || k != position);
    *parts = kept.map(|(_, part)| part).collect();
    Some(condition)
}

fn take_leading_cfg(part: &mut Expr) -> Option<TokenStream> {
    let split = |input: syn::parse::ParseStream| Ok((Attribute::parse_outer(input)?, input.parse::<TokenStream>()?));
    let (mut attributes, rest) = split.parse2(quote!(#part)).ok()?;
    let condition = take_cfg(&mut attributes)?;
    *part = syn::parse2(quote!(#(#attributes)* #rest)).ok()?;
    Some(condition)
}

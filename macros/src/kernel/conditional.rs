//! `#[cfg]` and `#[cfg_attr]` on an argument. Only the compiler can test a condition, so the kernel
//! is written out for both answers, and the compiler expands one of the two.

use crate::syntax::take_cfg;
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, ItemFn, Meta, Token, parse_quote};

/// `None` if no argument has a condition.
pub fn choose(runtime: &TokenStream, options: &TokenStream, function: &ItemFn) -> Option<TokenStream> {
    let ((condition, with), (_, without)) = (settle(function.clone(), true)?, settle(function.clone(), false)?);
    let kernel = quote!(#[#runtime::kernel(#options)]);
    Some(quote!(#[cfg(#condition)] #kernel #with #[cfg(not(#condition))] #kernel #without))
}

/// The first condition, and the function as it is for one answer.
fn settle(mut function: ItemFn, holds: bool) -> Option<(TokenStream, ItemFn)> {
    let mut condition = None;
    let inputs = std::mem::take(&mut function.sig.inputs).into_iter().filter_map(|mut argument| {
        if let (FnArg::Typed(typed), None) = (&mut argument, &condition) {
            condition = take_cfg(&mut typed.attrs);
            if condition.is_some() && !holds {
                return None;
            }
            condition = condition.take().or_else(|| take_cfg_attr(&mut typed.attrs, holds));
        }
        Some(argument)
    });
    function.sig.inputs = inputs.collect();
    Some((condition?, function))
}

fn take_cfg_attr(attributes: &mut Vec<Attribute>, holds: bool) -> Option<TokenStream> {
    let position = attributes.iter().position(|attribute| attribute.path().is_ident("cfg_attr"))?;
    let split = |input: ParseStream| {
        let mut condition = TokenStream::new();
        while input.parse::<Option<Token![,]>>()?.is_none() {
            condition.extend([input.parse::<proc_macro2::TokenTree>()?]);
        }
        Ok((condition, Punctuated::<Meta, Token![,]>::parse_terminated(input)?))
    };
    let (condition, implied) = split.parse2(attributes[position].meta.require_list().ok()?.tokens.clone()).ok()?;
    attributes.splice(position..=position, implied.iter().filter(|_| holds).map(|meta| parse_quote!(#[#meta])));
    Some(condition)
}

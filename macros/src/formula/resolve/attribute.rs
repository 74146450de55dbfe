//! The options of `#[formula]`, and what stands in for an item that has failed.

use crate::syntax::text;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{FnArg, Item, ItemFn, Path, Result, parse_quote};

pub struct Options {
    pub runtime: TokenStream,
    pub regroups: bool,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let (mut runtime, mut regroups) = (None, false);
        let parser = syn::meta::parser(|meta| {
            match text(&meta.path).as_str() {
                "crate" if runtime.is_none() => runtime = Some(meta.value()?.parse::<Path>()?.into_token_stream()),
                "regroup" if !regroups => regroups = true,
                _ => return fail!(&meta.path, "expected `regroup` or `crate = path`, each at most once"),
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(Self { runtime: runtime.unwrap_or(quote!(::smallmatrix)), regroups })
    }
}

/// What stands in after an error, so that the item's users add none of their own.
pub fn stub(item: &Item) -> TokenStream {
    let Item::Fn(function) = item else { return item.to_token_stream() };
    let ItemFn { attrs, vis, mut sig, .. } = function.clone();
    for argument in &mut sig.inputs {
        if let FnArg::Typed(argument) = argument {
            argument.pat = parse_quote!(_);
        }
    }
    quote!(#(#attrs)* #vis #sig { loop {} })
}

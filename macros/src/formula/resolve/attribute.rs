//! The options of `#[formula]`, and what stands in for an item that has failed.

use crate::emit::local;
use crate::syntax::{names, text};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{FnArg, Ident, Item, ItemFn, Path, Result, ReturnType, Signature, parse_quote};

pub struct Options {
    pub runtime: TokenStream,
    pub regroups: bool,
    /// Whether `#[kernel]` has asked for the function that its runner calls.
    pub is_kernel: bool,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let (mut runtime, mut regroups, mut is_kernel) = (None, false, false);
        let parser = syn::meta::parser(|meta| {
            match text(&meta.path).as_str() {
                "crate" if runtime.is_none() => runtime = Some(meta.value()?.parse::<Path>()?.into_token_stream()),
                "regroup" if !regroups => regroups = true,
                "__kernel" => is_kernel = true,
                _ => return fail!(&meta.path, "expected `regroup` or `crate = path`, each at most once"),
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(Self { runtime: runtime.unwrap_or(quote!(::smallmatrix)), regroups, is_kernel })
    }
}

/// What stands in after an error, so that the item's users add none of their own.
pub fn stub(item: &Item, options: &TokenStream) -> TokenStream {
    let Item::Fn(function) = item else { return item.to_token_stream() };
    let ItemFn { attrs, vis, mut sig, .. } = function.clone();
    for argument in &mut sig.inputs {
        if let FnArg::Typed(argument) = argument {
            argument.pat = parse_quote!(_);
        }
    }
    let runtime = Options::parse(options.clone()).map_or(quote!(::smallmatrix), |parsed| parsed.runtime);
    let is_kernel = names(options).iter().any(|name| name == "__kernel");
    let for_runner = is_kernel.then(|| for_runner(&runtime, function, None, 0, quote!({ loop {} })));
    quote!(#(#attrs)* #vis #sig { loop {} } #for_runner)
}

/// The form of a kernel that its runner calls. It gives the lanes of so many integers beside the result.
pub fn for_runner(
    runtime: &TokenStream,
    function: &ItemFn,
    names: Option<&[Ident]>,
    integers: usize,
    body: TokenStream,
) -> TokenStream {
    let Signature { ident, generics, inputs, output, .. } = &function.sig;
    let types =
        inputs.iter().filter_map(|argument| if let FnArg::Typed(typed) = argument { Some(&typed.ty) } else { None });
    let (element, clause, outside) =
        (generics.type_params().next().map(|parameter| &parameter.ident), &generics.where_clause, local("outside"));
    let (pattern, private) = (names.map_or(quote!(_), |names| quote!((#(#names,)*))), quote!(#runtime::__private));
    let lints = function.attrs.iter().filter(|attribute| attribute.path().is_ident("allow"));
    let output = if let ReturnType::Type(_, output) = output { Some(output) } else { None };
    quote!(impl #ident {
        #(#lints)*
        #[inline(always)]
        fn __formula #generics(#outside: &impl #private::Outside<#element>, #pattern: (#(#types,)*))
            -> (#output, [#private::IntegersOf<#element>; #integers]) #clause #body
    })
}

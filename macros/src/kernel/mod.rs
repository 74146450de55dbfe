//! `#[kernel]`.

mod conditional;
mod entries;
mod runners;
mod signature;

use crate::emit::local;
use crate::limits::check_nesting;
use crate::syntax::{enclose_fragments, has_attribute};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use signature::{Argument, Kernel, Options, Role};
use syn::{FnArg, ItemFn, Result};

/// After an error the function is still emitted, so that its callers add no errors of their own.
pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = enclose_fragments(item);
    let function = check_nesting(&options).and_then(|()| signature::parse_function(item.clone()));
    if let (Ok(function), Ok(Options { runtime, .. })) = (&function, Options::parse(options.clone()))
        && let Some(both) = conditional::choose(&runtime, &options, function)
    {
        return both;
    }
    let (mut tokens, namespace) = match function {
        Ok(function) => (plain_function(function.clone()), namespace(options, &function)),
        Err(problem) => (item, Err(problem)),
    };
    tokens.extend(namespace.unwrap_or_else(syn::Error::into_compile_error));
    tokens
}

/// Always inlined: a call would lose the vector instructions that `map` has chosen.
fn plain_function(mut function: ItemFn) -> TokenStream {
    function.attrs.retain(|attribute| !attribute.path().is_ident("inline"));
    for argument in &mut function.sig.inputs {
        if let FnArg::Typed(argument) = argument {
            argument.attrs.retain(|attribute| !attribute.path().is_ident("uniform"));
        }
    }
    quote!(#[inline(always)] #[allow(clippy::inline_always)] #function)
}

/// An empty enum, not a module, since a module could not see items declared inside a function.
fn namespace(options: TokenStream, function: &ItemFn) -> Result<TokenStream> {
    let kernel = Kernel::check(Options::parse(options)?, function)?;
    let (name, visibility) = (kernel.name, &function.vis);
    let doc = format!("Runs [`{name}()`] over many items.");
    let (calls, runners, entries) = (kernel.calls(function), kernel.runners(visibility), kernel.entries(function));
    let entry = kernel.entry(visibility);
    let mut quiet_name = name.clone();
    quiet_name.set_span(proc_macro2::Span::call_site());
    Ok(quote! {
        #[doc = #doc]
        #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::marker::Copy)]
        #visibility enum #quiet_name {}
        impl #name { #runners #entry }
        #calls
        #entries
    })
}

/// `(a, (b, c))`: pairs give the runtime any number of arguments from two impls.
fn nest(parts: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    parts.rev().reduce(|rest, first| quote!((#first, #rest))).unwrap_or_default()
}

impl Kernel<'_> {
    fn items(&self) -> impl DoubleEndedIterator<Item = &Argument<'_>> {
        self.arguments.iter().filter(|argument| argument.role == Role::Item)
    }

    /// The uniform arguments as a list that ends in `()`. `wrap` marks those without the element.
    fn uniforms(
        &self,
        part: impl Fn(&Argument) -> TokenStream,
        wrap: impl Fn(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let parts = self.arguments.iter().filter_map(|argument| match argument.role {
            Role::Item => None,
            Role::Uniform => Some(part(argument)),
            Role::Fixed => Some(wrap(part(argument))),
        });
        nest(parts.chain([quote!(())]))
    }

    /// The list of the uniform arguments' names, as an expression or a pattern.
    fn uniform_values(&self) -> TokenStream {
        let private = self.private();
        self.uniforms(|argument| argument.name.to_token_stream(), |name| quote!(#private::Fixed(#name)))
    }

    /// The types of all the items, and of all the uniforms.
    fn types(&self) -> (TokenStream, TokenStream) {
        let (spelling, private) = (|argument: &Argument| argument.ty.to_token_stream(), self.private());
        (nest(self.items().map(spelling)), self.uniforms(spelling, |ty| quote!(#private::Fixed<#ty>)))
    }

    /// The impl through which the runtime calls the function on any type of lanes.
    fn calls(&self, function: &ItemFn) -> TokenStream {
        let Self { name, element, output, .. } = self;
        let (runtime, [lanes, items, uniforms]) = (&self.options.runtime, ["Lanes", "items", "uniforms"].map(local));
        let ((item_types, uniform_types), is_formula) = (self.types(), has_attribute(&function.attrs, "formula"));
        let (item_names, uniform_names) =
            (nest(self.items().map(|argument| argument.name.to_token_stream())), self.uniform_values());
        let arguments = self.arguments.iter().map(|argument| &argument.name);
        let arguments = quote!(#(#arguments),*);
        let unpack = quote!(let (#item_names, #uniform_names) = (#items, #uniforms););
        let on_lanes = |ty: &dyn ToTokens| quote!(<#ty as #runtime::batch::Item>::With<#lanes>);
        let (lane_items, lane_output) = (on_lanes(&item_types), on_lanes(output));
        let lane_uniforms = quote!(<#uniform_types as #runtime::__private::Uniforms<#element>>::With<#lanes>);
        quote! {
            impl<#element: #runtime::Real> #runtime::__private::Kernel<#element, #item_types, #uniform_types, #output> for #name {
                const IS_FORMULA: #runtime::__private::bool = #is_formula;
                #[inline(always)]
                fn one(#items: #item_types, #uniforms: #uniform_types) -> #output {
                    #unpack
                    #name::<#element>(#arguments)
                }
                #[inline(always)]
                fn lanes<#lanes: #runtime::Real>(#items: #lane_items, #uniforms: #lane_uniforms) -> #lane_output {
                    #unpack
                    #name::<#lanes>(#arguments)
                }
            }
        }
    }

    fn private(&self) -> TokenStream {
        let runtime = &self.options.runtime;
        quote!(#runtime::__private)
    }
}

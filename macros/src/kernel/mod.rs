//! `#[kernel]`.

mod conditional;
mod entries;
mod runners;
mod signature;

use crate::emit::local;
use crate::limits::check_nesting;
use crate::syntax::{enclose_fragments, has_attribute};
use proc_macro2::TokenStream;
use quote::quote;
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
    let symbols = kernel.symbols(function);
    let (calls, entries) = (kernel.calls(function, &symbols), kernel.entries(&symbols));
    let (runners, entry) = (kernel.runners(visibility), kernel.entry(visibility));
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

impl Kernel<'_> {
    /// The arguments, as the runtime's `Signature`.
    fn signature(&self) -> TokenStream {
        let runtime = &self.options.runtime;
        let kinds = self.arguments.iter().map(|Argument { ty, role, .. }| match role {
            Role::Item => quote!(#runtime::device::Each<#ty>),
            Role::Uniform => quote!(#runtime::device::Uniform<#ty>),
            Role::Fixed => quote!(#runtime::device::Fixed<#ty>),
        });
        quote!((#(#kinds,)*))
    }

    /// The impl through which the runtime calls the function on any type of lanes.
    fn calls(&self, function: &ItemFn, symbols: &[String]) -> TokenStream {
        let (Self { name, element, output, .. }, runtime) = (self, &self.options.runtime);
        let (private, backend, signature) = (self.private(), self.backend(), self.signature());
        let ([lanes, all], is_formula) = (["Lanes", "arguments"].map(local), has_attribute(&function.attrs, "formula"));
        let (spelling, elements) = (name.to_string(), self.options.elements.iter().map(|(spelling, _)| spelling));
        let labels = self.arguments.iter().zip(1..).map(|(Argument { name, .. }, position)| match name.to_string() {
            name if name.starts_with("__sm_") => format!("argument {position}"),
            name => format!("`{name}`"),
        });
        let arguments = (0..self.arguments.len()).map(syn::Index::from);
        let arguments = quote!(#(#all.#arguments),*);
        let (bound, is_scalar) = (self.bound(), self.is_scalar);
        let on_lanes = if is_scalar { quote!(::core::unreachable!()) } else { quote!(#name::<#lanes>(#arguments)) };
        quote! {
            impl<#element: #bound> #backend::Kernel<#element, #signature, #output> for #name {
                const NAME: &'static #private::str = #spelling;
                const NAMES: &'static [&'static #private::str] = &[#(#labels),*];
                const SYMBOLS: &'static [[&'static #private::str; 2]] = &[#([#elements, #symbols]),*];
                const IS_FORMULA: #private::bool = #is_formula;
                const IS_SCALAR: #private::bool = #is_scalar;
                #[inline(always)]
                fn one(#all: <#signature as #backend::Signature<#element>>::Values) -> #output {
                    #name::<#element>(#arguments)
                }
                #[inline(always)]
                fn lanes<#lanes: #runtime::Real>(#all: <#signature as #backend::Signature<#element>>::With<#lanes>)
                    -> <#output as #runtime::batch::Item>::With<#lanes>
                {
                    #on_lanes
                }
            }
        }
    }

    fn bound(&self) -> TokenStream {
        let runtime = &self.options.runtime;
        if self.is_scalar { quote!(#runtime::Scalar) } else { quote!(#runtime::Real) }
    }

    fn backend(&self) -> TokenStream {
        let runtime = &self.options.runtime;
        quote!(#runtime::batch::backend)
    }

    fn private(&self) -> TokenStream {
        let runtime = &self.options.runtime;
        quote!(#runtime::__private)
    }
}

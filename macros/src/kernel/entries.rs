//! A kernel's entry: the typed handle that devices run, and its GPU code.

use super::signature::{Argument, Kernel, Role};
use crate::graph::stable_hash;
use crate::syntax::text;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{ItemFn, Visibility};

impl Kernel<'_> {
    pub(super) fn entry(&self, visibility: &Visibility) -> TokenStream {
        let (output, runtime, signature, number) =
            (self.output, &self.options.runtime, self.signature(), self.number());
        let generics = self.element.map(|element| quote!(<#element: #runtime::Real>));
        quote! {
            /// The kernel at one element type, for a device to run.
            #[must_use]
            #visibility const fn entry #generics() -> #runtime::device::EntryPoint<#signature, #output, Self, #number> {
                #runtime::device::EntryPoint::NEW
            }
        }
    }

    /// One for each GPU element. It holds a hash of the function, so that PTX built from another is not found.
    pub(super) fn symbols(&self, function: &ItemFn) -> Vec<String> {
        let hash = stable_hash(&text(function)) as u32;
        let name: String =
            self.name.to_string().chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_').collect();
        self.options.elements.iter().map(|(spelling, _)| format!("{name}_{spelling}_{hash:08x}")).collect()
    }

    pub(super) fn entries(&self, symbols: &[String]) -> TokenStream {
        let (Self { name, element, output, .. }, private, backend) = (self, self.private(), self.backend());
        let parameters = self.arguments.iter().map(|Argument { name, ty, role }| match role {
            Role::Item => quote!(each #name: #ty),
            Role::Uniform => quote!(uniform #name: #ty),
            Role::Fixed => quote!(fixed #name: #ty),
            Role::Slice => quote!(slice #name: #ty),
        });
        let (parameters, updated) = (quote!(#(#parameters),*), self.updated().map(|argument| &argument.name));
        let (alias, has_tables) = (element.cloned().unwrap_or(crate::emit::local("Element")), self.has_tables());
        let entries = self.options.elements.iter().zip(symbols).map(|((_, ty), symbol)| {
            quote! {
                impl #backend::BuiltFor<#ty> for #name {
                    const SYMBOL: &'static #private::str = #symbol;
                }
                #private::gpu_entry! { #symbol, #name::<#element>, #name<#alias = #ty>(#parameters) -> #output, #has_tables, #updated }
            }
        });
        entries.collect()
    }
}

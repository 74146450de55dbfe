//! A kernel's GPU entry points, and the typed description that the host launches them by.

use super::signature::{Argument, Kernel, Role};
use crate::graph::stable_hash;
use crate::syntax::text;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{ItemFn, Type, Visibility};

impl Kernel<'_> {
    pub(super) fn entry(&self, visibility: &Visibility) -> TokenStream {
        let Self { name, element, output, .. } = self;
        let (runtime, private) = (&self.options.runtime, self.private());
        let signature = self.arguments.iter().map(|Argument { ty, role, .. }| match role {
            Role::Item => quote!(#runtime::device::Each<#ty>),
            _ => quote!(#runtime::device::Uniform<#ty>),
        });
        let of_item = |ty: &Type| quote!(<#ty as #runtime::batch::Item>::FINGERPRINT.for_launch());
        let of_argument =
            |argument: &Argument| if argument.role == Role::Fixed { quote!(0) } else { of_item(argument.ty) };
        let fingerprints = self.arguments.iter().map(of_argument).chain([of_item(output)]);
        quote! {
            /// The kernel's GPU entry point, for `smallmatrix-cuda` to launch.
            #[must_use]
            #visibility const fn entry<#element: #runtime::Real>() -> #runtime::device::EntryPoint<(#(#signature,)*), #output>
            where #name: #private::BuiltFor<#element>
            {
                #private::entry_point(<#name as #private::BuiltFor<#element>>::SYMBOL, const { &[#(#fingerprints),*] })
            }
        }
    }

    /// A symbol's name holds a hash of the function, so that PTX built from another is not found.
    pub(super) fn entries(&self, function: &ItemFn) -> TokenStream {
        let Self { name, element, output, .. } = self;
        let (private, hash) = (self.private(), stable_hash(&text(function)) as u32);
        let parameters = self.arguments.iter().map(|Argument { name, ty, role }| match role {
            Role::Item => quote!(each #name: #ty),
            Role::Uniform => quote!(uniform #name: #ty),
            Role::Fixed => quote!(fixed #name: #ty),
        });
        let parameters = quote!(#(#parameters),*);
        let updated = self.updated().map(|argument| &argument.name);
        let entries = self.options.elements.iter().map(|(spelling, ty)| {
            let plain: String = format!("{name}_{spelling}")
                .chars()
                .filter(|letter| letter.is_ascii_alphanumeric() || *letter == '_')
                .collect();
            let symbol = format!("{plain}_{hash:08x}");
            let signature = quote!(#name<#element = #ty>(#parameters) -> #output);
            let runner = self.options.runs.then(|| quote!(#private::gpu_runner! { #symbol, #signature }));
            quote! {
                #runner
                impl #private::BuiltFor<#ty> for #name {
                    const SYMBOL: &'static #private::str = #symbol;
                }
                #private::gpu_entry! { #symbol, #signature, #updated }
            }
        });
        entries.collect()
    }
}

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
use syn::{Attribute, FnArg, ItemFn, parse_quote};

/// After an error the function is still emitted, so that its callers add no errors of their own.
pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let item = enclose_fragments(item);
    let function = check_nesting(&options).and_then(|()| signature::parse_function(item.clone()));
    if let (Ok(function), Ok(Options { runtime, .. })) = (&function, Options::parse(options.clone()))
        && let Some(both) = conditional::choose(&runtime, &options, function)
    {
        return both;
    }
    let function = match function {
        Ok(function) => function,
        Err(problem) => return item.into_iter().chain(problem.into_compile_error()).collect(),
    };
    let (mut plain, kernel) =
        (function.clone(), Options::parse(options).and_then(|options| Kernel::check(options, &function)));
    if kernel.as_ref().is_ok_and(|kernel| kernel.is_formula(&function)) {
        plain
            .attrs
            .iter_mut()
            .filter(|attribute| has_attribute(std::slice::from_ref(attribute), "formula"))
            .for_each(ask_for_runner);
    }
    let namespace = kernel.map_or_else(syn::Error::into_compile_error, |kernel| namespace(&kernel, &function));
    [plain_function(plain), namespace].into_iter().collect()
}

fn ask_for_runner(formula: &mut Attribute) {
    let (path, options) = (formula.path(), formula.meta.require_list().ok().map(|list| &list.tokens));
    formula.meta = parse_quote!(#path(__kernel, #options));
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
fn namespace(kernel: &Kernel, function: &ItemFn) -> TokenStream {
    let (name, visibility) = (kernel.name, &function.vis);
    let doc = format!("Runs [`{name}()`] over many items.");
    let symbols = kernel.symbols(function);
    let (calls, entries) = (kernel.calls(function, &symbols), kernel.entries(&symbols));
    let (runners, entry) = (kernel.runners(visibility), kernel.entry(visibility));
    let mut quiet_name = name.clone();
    quiet_name.set_span(proc_macro2::Span::call_site());
    quote! {
        #[doc = #doc]
        #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::marker::Copy)]
        #visibility enum #quiet_name {}
        impl #name { #runners #entry }
        #calls
        #entries
    }
}

impl Kernel<'_> {
    /// The arguments, as the runtime's `Signature`.
    fn signature(&self) -> TokenStream {
        let runtime = &self.options.runtime;
        let kinds = self.arguments.iter().map(|Argument { ty, role, .. }| match role {
            Role::Item => quote!(#runtime::device::Each<#ty>),
            Role::Uniform => quote!(#runtime::device::Uniform<#ty>),
            Role::Fixed => quote!(#runtime::device::Fixed<#ty>),
            Role::Slice => quote!(#runtime::device::Slice<#ty>),
        });
        quote!((#(#kinds,)*))
    }

    /// The impl through which the runtime calls the function on any type of lanes.
    fn calls(&self, function: &ItemFn, symbols: &[String]) -> TokenStream {
        let (Self { name, output, .. }, runtime, element) = (self, &self.options.runtime, self.number());
        let (private, backend, signature) = (self.private(), self.backend(), self.signature());
        let ([lanes, all, outside], is_formula) =
            (["Lanes", "arguments", "outside"].map(local), self.is_formula(function));
        let (spelling, elements) = (name.to_string(), self.options.elements.iter().map(|(spelling, _)| spelling));
        let labels = self.arguments.iter().zip(1..).map(|(Argument { name, .. }, position)| match name.to_string() {
            name if name.starts_with("__sm_") => format!("argument {position}"),
            name => format!("`{name}`"),
        });
        let arguments =
            self.arguments.iter().zip((0..).map(syn::Index::from)).map(|(argument, k)| match argument.role {
                Role::Slice => quote!(#all.#k.get()),
                _ => quote!(#all.#k),
            });
        let (arguments, generics, is_scalar) = (quote!(#(#arguments,)*), self.generics(&quote!()), self.is_scalar);
        let call = |element: TokenStream| match is_formula {
            true => quote!(Self::__formula::<#element>(#outside, (#arguments))),
            false => quote!((#name::<#element>(#arguments), [] as [#private::IntegersOf<#lanes>; 0])),
        };
        let own = self.element;
        let one = if is_formula {
            // The plain function may have no other use.
            let call = call(quote!(#own));
            quote!(let _ = #name::<#own>; #call.0)
        } else {
            quote!(#name::<#own>(#arguments))
        };
        let on_lanes = if is_scalar { quote!((#private::any(), [])) } else { call(quote!(#lanes)) };
        quote! {
            impl #generics #backend::Kernel<#element, #signature, #output> for #name {
                const NAME: &'static #private::str = #spelling;
                const NAMES: &'static [&'static #private::str] = &[#(#labels),*];
                const SYMBOLS: &'static [[&'static #private::str; 2]] = &[#([#elements, #symbols]),*];
                const IS_FORMULA: #private::bool = #is_formula;
                const IS_SCALAR: #private::bool = #is_scalar;
                #[inline(always)]
                fn one(#all: &<#signature as #backend::Signature<#element>>::Values, #outside: &impl #private::Outside<#element>) -> #output {
                    #one
                }
                #[inline(always)]
                fn lanes<#lanes: #runtime::Real>(#all: &<#signature as #backend::Signature<#element>>::With<#lanes>, #outside: &impl #private::Outside<#lanes>)
                    -> (<#output as #runtime::batch::Item>::With<#lanes>, impl #private::AsRef<[#private::IntegersOf<#lanes>]>)
                {
                    #on_lanes
                }
            }
        }
    }

    fn is_formula(&self, function: &ItemFn) -> bool {
        self.element.is_some() && has_attribute(&function.attrs, "formula")
    }

    /// The element, for which a kernel that has none says `f32`.
    fn number(&self) -> TokenStream {
        let private = self.private();
        self.element.map_or(quote!(#private::f32), |element| quote!(#element))
    }

    /// `more` adds to the bound.
    fn generics(&self, more: &TokenStream) -> Option<TokenStream> {
        let (runtime, bound) = (&self.options.runtime, if self.is_scalar { quote!(Scalar) } else { quote!(Real) });
        self.element.map(|element| quote!(<#element: #runtime::#bound #more>))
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

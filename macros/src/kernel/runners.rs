//! `map`, `update`, `run`, `sum` and their variants.

use super::nest;
use super::signature::{Argument, Kernel, Role};
use crate::emit::local;
use crate::syntax::text;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Type, Visibility};

#[derive(Clone, Copy)]
enum Form {
    Slices,
    Threads,
    Soa,
}

impl Kernel<'_> {
    pub(super) fn runners(&self, visibility: &Visibility) -> TokenStream {
        let targets = [None].into_iter().chain(self.updated().map(Some));
        let forms = [Form::Slices, Form::Threads, Form::Soa];
        let mapping = targets.flat_map(|updated| forms.map(|form| self.runner(form, updated, visibility)));
        mapping
            .chain([false, true].map(|on_threads| self.run_and_sum(on_threads, visibility)))
            .chain([self.lanes_test(visibility)])
            .collect()
    }

    /// The argument that `update` replaces, if there can be one.
    pub(super) fn updated(&self) -> Option<&Argument<'_>> {
        self.items().next().filter(|first| text(first.ty) == text(self.output))
    }

    fn given(&self, Argument { name, ty, .. }: &Argument) -> TokenStream {
        let (private, spelling) = (self.private(), name.to_string());
        let position = spelling.strip_prefix("__sm_argument").and_then(|position| position.parse::<usize>().ok());
        let label = position.map_or(format!("`{spelling}`"), |position| format!("argument {}", position + 1));
        quote!(#private::given::<#ty, _>(#name, #label))
    }

    fn run_and_sum(&self, on_threads: bool, visibility: &Visibility) -> TokenStream {
        let (runtime, private, element, output, sink) =
            (&self.options.runtime, self.private(), self.element, self.output, local("sink"));
        let (prefix, gate, kind, shared, ending) = if on_threads {
            (
                "par_",
                quote!(with_rayon),
                quote!(ParallelSink),
                quote!(+ #private::Send + #private::Sync),
                ", on rayon's threads.",
            )
        } else {
            ("", quote!(always), quote!(Sink), quote!(), ".")
        };
        let parameters = self.arguments.iter().map(|Argument { name, ty, role }| match role {
            Role::Item => quote!(#name: impl #runtime::batch::Source<#ty> #shared),
            _ => quote!(#name: #ty),
        });
        let (parameters, inputs, uniforms) =
            (quote!(#(#parameters,)*), nest(self.items().map(|item| self.given(item))), self.uniform_values());
        let (run, sum) = (format_ident!("{prefix}run"), format_ident!("{prefix}sum"));
        let docs = ["Gives each item's result to the sink", "Adds up the items' results"].map(|what| {
            format!("{what}{ending}\n\n# Errors\nIf a source, a table or the sink has the wrong length, in which case nothing is written.")
        });
        let ([run_doc, sum_doc], call) =
            (docs, quote!(#private::#run::<Self, _, _, #output, _>(#inputs, #uniforms, #sink)));
        quote!(#private::#gate! {
            #[doc = #run_doc]
            #visibility fn #run<#element: #runtime::Real #shared>(#parameters #sink: impl #runtime::batch::#kind<#output>)
                -> #private::Result<(), #runtime::batch::RunError>
            {
                #call
            }
            #[doc = #sum_doc]
            #visibility fn #sum<#element: #runtime::Real #shared>(#parameters) -> #private::Result<#output, #runtime::batch::RunError> {
                #private::total::<#output>(|#sink| #call)
            }
        })
    }

    fn lanes_test(&self, visibility: &Visibility) -> TokenStream {
        let (runtime, element, output, (items, uniforms)) =
            (&self.options.runtime, self.element, self.output, self.types());
        quote! {
            /// Whether this processor runs the kernel on vector lanes, and not one item at a time.
            #[must_use]
            #visibility fn runs_on_lanes<#element: #runtime::Real>() -> #runtime::__private::bool {
                <Self as #runtime::__private::Kernel<#element, #items, #uniforms, #output>>::runs_on_lanes()
            }
        }
    }

    /// `updated` is the argument that receives the results, if one does.
    fn runner(&self, form: Form, updated: Option<&Argument>, visibility: &Visibility) -> TokenStream {
        let (runtime, private, element) = (&self.options.runtime, self.private(), self.element);
        let (verb, what) = match updated {
            Some(_) => ("update", "Replaces each item of the first argument by its result"),
            None => ("map", "Writes each item's result to the last argument"),
        };
        let (method, gate, ending) = match form {
            Form::Slices => (format_ident!("{verb}"), quote!(always), "."),
            Form::Threads => (format_ident!("par_{verb}"), quote!(with_rayon), ", on rayon's threads."),
            Form::Soa => (format_ident!("{verb}_soa"), quote!(with_std), ", for items that stay in lanes."),
        };
        let (run, bounds) = match form {
            Form::Threads => {
                (quote!(par_fill::<Self, _, _, _>), quote!(#runtime::Real + #private::Send + #private::Sync))
            }
            _ => (quote!(fill::<Self, _, _, _, _>), quote!(#runtime::Real)),
        };
        let container =
            |ty: &Type| if let Form::Soa = form { quote!(#runtime::batch::Soa<#ty>) } else { quote!([#ty]) };
        let is_updated = |argument: &Argument| updated.is_some_and(|updated| std::ptr::eq(updated, argument));
        let parameters =
            self.arguments.iter().map(|argument @ Argument { name, ty, role }| match (role, container(ty)) {
                (Role::Item, container) if is_updated(argument) => quote!(#name: &mut #container),
                (Role::Item, container) => quote!(#name: &#container),
                _ => quote!(#name: #ty),
            });
        let (out, results) = (updated.map_or(local("out"), |updated| updated.name.clone()), container(self.output));
        let last_parameter = updated.is_none().then(|| quote!(#out: &mut #results));
        let output = self.output;
        let input = |item: &Argument| {
            if is_updated(item) { quote!(#private::InPlace::<#output>::NEW) } else { self.given(item) }
        };
        let (inputs, uniforms, doc) = (nest(self.items().map(input)), self.uniform_values(), format!("{what}{ending}"));
        quote!(#private::#gate! {
            #[doc = #doc]
            ///
            /// # Errors
            /// If the lengths differ, in which case nothing is written.
            #visibility fn #method<#element: #bounds>(#(#parameters,)* #last_parameter)
                -> #private::Result<(), #runtime::batch::LengthMismatch>
            {
                #private::#run(#inputs, #uniforms, #out.len(), #out)
            }
        })
    }
}

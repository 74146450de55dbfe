//! `map`, `update`, `run`, `sum` and their variants.

use super::signature::{Argument, Kernel, Role};
use crate::emit::local;
use crate::syntax::text;
use proc_macro2::{Ident, TokenStream};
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

    pub(super) fn has_tables(&self) -> bool {
        self.arguments.iter().any(|argument| argument.role == Role::Slice)
    }

    /// The argument that `update` replaces, if there can be one.
    pub(super) fn updated(&self) -> Option<&Argument<'_>> {
        self.arguments
            .iter()
            .find(|argument| argument.role == Role::Item)
            .filter(|first| text(first.ty) == text(self.output))
    }

    /// The runtime's one `run`, which all of these are fronts for.
    fn call(&self, on_threads: bool, updated: Option<&Argument>, sink: &Ident) -> TokenStream {
        let (runtime, private, backend, element) =
            (&self.options.runtime, self.private(), self.backend(), self.element);
        let cores = if on_threads { quote!(AllCores) } else { quote!(OneCore) };
        let arguments = self.arguments.iter().map(|argument @ Argument { name, .. }| match updated {
            Some(updated) if std::ptr::eq(updated, argument) => quote!(#runtime::batch::InPlace),
            _ => quote!(#name),
        });
        quote!(#private::run(Self::entry::<#element>(), #backend::#cores, (#(#arguments,)*), #sink))
    }

    fn run_and_sum(&self, on_threads: bool, visibility: &Visibility) -> TokenStream {
        let (runtime, private, output, sink) = (&self.options.runtime, self.private(), self.output, local("sink"));
        let (prefix, gate, shared, ending) = if on_threads {
            ("par_", quote!(with_rayon), quote!(+ #private::Send + #private::Sync), ", on rayon's threads.")
        } else {
            ("", quote!(always), quote!(), ".")
        };
        let parameters = self.arguments.iter().map(|Argument { name, ty, role }| match role {
            Role::Item => quote!(#name: impl #runtime::batch::Source<#ty>),
            Role::Slice => quote!(#name: &[#ty]),
            _ => quote!(#name: #ty),
        });
        let (parameters, generics) = (quote!(#(#parameters,)*), self.generics(&shared));
        let (run, sum) = (format_ident!("{prefix}run"), format_ident!("{prefix}sum"));
        let docs = ["Gives each item's result to the sink", "Adds up the items' results"].map(|what| {
            format!("{what}{ending}\n\n# Errors\nIf a source, a table or the sink has the wrong length, in which case nothing is written.")
        });
        let ([run_doc, sum_doc], call) = (docs, self.call(on_threads, None, &sink));
        quote!(#private::#gate! {
            #[doc = #run_doc]
            #visibility fn #run #generics(#parameters #sink: impl #runtime::batch::Sink<#output>)
                -> #private::Result<(), #runtime::batch::RunError>
            {
                #call
            }
            #[doc = #sum_doc]
            #visibility fn #sum #generics(#parameters) -> #private::Result<#output, #runtime::batch::RunError> {
                #private::total::<#output, _>(|#sink| #call)
            }
        })
    }

    fn lanes_test(&self, visibility: &Visibility) -> TokenStream {
        let (runtime, element, output) = (&self.options.runtime, self.number(), self.output);
        let (backend, signature, generics) = (self.backend(), self.signature(), self.generics(&quote!()));
        quote! {
            /// Whether this processor runs the kernel on vector lanes, and not one item at a time.
            #[must_use]
            #visibility fn runs_on_lanes #generics() -> #runtime::__private::bool {
                <Self as #backend::Kernel<#element, #signature, #output>>::runs_on_lanes()
            }
        }
    }

    /// `updated` is the argument that receives the results, if one does.
    fn runner(&self, form: Form, updated: Option<&Argument>, visibility: &Visibility) -> TokenStream {
        let (runtime, private) = (&self.options.runtime, self.private());
        let (verb, what) = match updated {
            Some(_) => ("update", "Replaces each item of the first argument by its result"),
            None => ("map", "Writes each item's result to the last argument"),
        };
        let (method, gate, ending) = match form {
            Form::Slices => (format_ident!("{verb}"), quote!(always), "."),
            Form::Threads => (format_ident!("par_{verb}"), quote!(with_rayon), ", on rayon's threads."),
            Form::Soa => (format_ident!("{verb}_soa"), quote!(with_std), ", for items that stay in lanes."),
        };
        let on_threads = matches!(form, Form::Threads);
        let generics = self.generics(&if on_threads { quote!(+ #private::Send + #private::Sync) } else { quote!() });
        let container =
            |ty: &Type| if let Form::Soa = form { quote!(#runtime::batch::Soa<#ty>) } else { quote!([#ty]) };
        let is_updated = |argument: &Argument| updated.is_some_and(|updated| std::ptr::eq(updated, argument));
        let parameters =
            self.arguments.iter().map(|argument @ Argument { name, ty, role }| match (role, container(ty)) {
                (Role::Item, container) if is_updated(argument) => quote!(#name: &mut #container),
                (Role::Item, container) => quote!(#name: &#container),
                (Role::Slice, _) => quote!(#name: &[#ty]),
                _ => quote!(#name: #ty),
            });
        let (out, results) = (updated.map_or(local("out"), |updated| updated.name.clone()), container(self.output));
        let last_parameter = updated.is_none().then(|| quote!(#out: &mut #results));
        let (call, length, doc) = (self.call(on_threads, updated, &out), local("length"), format!("{what}{ending}"));
        let (error, body, more) = match self.has_tables() {
            true => (quote!(RunError), call, " Or if an item has an index out of range."),
            false => (quote!(LengthMismatch), quote!(let #length = #out.len(); #private::mismatch(#call, #length)), ""),
        };
        let doc = format!("{doc}\n\n# Errors\nIf the lengths differ, in which case nothing is written.{more}");
        quote!(#private::#gate! {
            #[doc = #doc]
            #visibility fn #method #generics(#(#parameters,)* #last_parameter) -> #private::Result<(), #runtime::batch::#error> {
                #body
            }
        })
    }
}

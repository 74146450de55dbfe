//! The standard traits that a struct has only if it asks, since it may have its own.

use super::Derived;
use crate::emit::local;
use crate::linear::Cell;
use crate::syntax::Step;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, Result};

impl Derived<'_> {
    /// `From` goes into the struct only if that loses nothing.
    pub(super) fn dense_conversions(&self) -> TokenStream {
        let (runtime, ty, value) = (&self.runtime, &self.ty, local("value"));
        let matrix = self.matrix(self.layout.rows, self.layout.columns);
        let conversion = |from: &TokenStream, to: &TokenStream, body: TokenStream| {
            let items = quote!(#[inline(always)] fn from(#value: #from) -> Self { #body });
            self.implement(quote!(), quote!(#runtime::__private::From<#from> for #to), quote!(), items)
        };
        let mut tokens = conversion(ty, &matrix, self.to_matrix(&value));
        tokens.extend(self.layout.is_dense().then(|| conversion(&matrix, ty, self.output_from(quote!(#value)))));
        tokens
    }

    pub(super) fn display(&self) -> TokenStream {
        let (runtime, ty, element, formatter) = (&self.runtime, &self.ty, &self.storage.element, local("formatter"));
        let (fmt, matrix) = (quote!(#runtime::__private::fmt), self.to_matrix(quote!(*self)));
        self.implement(
            quote!(),
            quote!(#fmt::Display for #ty),
            quote!(for<'__sm> #element: #fmt::Display),
            quote!(fn fmt(&self, #formatter: &mut #fmt::Formatter<'_>) -> #fmt::Result { #fmt::Display::fmt(&#matrix, #formatter) }),
        )
    }

    pub(super) fn indexing(&self, span: Span) -> Result<TokenStream> {
        let (runtime, ty, element, index) = (&self.runtime, &self.ty, &self.storage.element, local("index"));
        let (private, (rows, columns)) = (quote!(#runtime::__private), (self.layout.rows, self.layout.columns));
        let (mut reads, mut writes) = (TokenStream::new(), TokenStream::new());
        for (k, cell) in self.layout.cells.iter().enumerate() {
            let constant = |value: TokenStream| quote!(#k => const { &#private::Constant::<#element>::new(<#element as #runtime::Element>::#value) }.get(),);
            match *cell {
                Cell::Zero => reads.extend(constant(quote!(ZERO))),
                Cell::One => reads.extend(constant(quote!(ONE))),
                Cell::Stored(slot) => {
                    let place = self.place(slot);
                    reads.extend(quote!(#k => &#place,));
                    writes.extend(quote!(#k => &mut #place,));
                }
                Cell::MinusOne | Cell::Negated(_) => {
                    let message = format!(
                        "`index` returns references, but entry ({}, {}) is a negation, which is stored nowhere; \
                        remove `index`, and index `to_matrix()`",
                        k / columns,
                        k % columns
                    );
                    return Err(Error::new(span, message));
                }
            }
        }
        let (size, ops) = (quote!(#private::usize), quote!(#private::ops));
        let refusal = quote!(#index => #private::no_such_entry(#index, #rows, #columns));
        let flat = quote!(#private::flat_index(#index, #rows, #columns));
        let bodies = [
            (size.clone(), quote!(match #index { #reads #refusal }), quote!(match #index { #writes #refusal })),
            (quote!((#size, #size)), quote!(&self[#flat]), quote!(&mut self[#flat])),
        ];
        let impls = bodies.into_iter().flat_map(|(key, read, write)| {
            let read = quote!(type Output = #element; #[inline] #[track_caller] fn index(&self, #index: #key) -> &#element { #read });
            let write = quote!(#[inline] #[track_caller] fn index_mut(&mut self, #index: #key) -> &mut #element { #write });
            [(quote!(Index), read), (quote!(IndexMut), write)]
                .map(|(name, items)| self.implement(quote!(), quote!(#ops::#name<#key> for #ty), quote!(), items))
        });
        Ok(impls.collect())
    }

    /// A field that is a matrix is indexed in its turn.
    fn place(&self, slot: usize) -> TokenStream {
        let place = &self.storage.places[slot];
        match (self.blocks_in_use().find(|(field, _)| field.contains(place)), &place.steps[..]) {
            (Some((field, layout)), &[_, Step::Slot(inner)]) => {
                let (member, home) = (&field.member, layout.homes[inner]);
                quote!(self.#member[#home])
            }
            (_, steps) => quote!(self #(#steps)*),
        }
    }
}

//! The `SmallMatrix` impl, and the marker traits that go with it.

use super::Derived;
use super::fields::Field;
use crate::emit::local;
use crate::linear::{Cell, Layout};
use crate::syntax::{Attributes, Step};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::Result;

impl Derived<'_> {
    /// What a formula asks the compiler about the struct.
    pub(super) fn markers(&self, attributes: &Attributes) -> TokenStream {
        let (Self { runtime, ty, .. }, element, old) = (self, &self.storage.element, local("old"));
        let (private, skipped) = (quote!(#runtime::__private), Vec::from_iter(self.skipped()));
        let mark = |name: TokenStream, bounds: TokenStream, items: TokenStream| {
            self.implement(quote!(), quote!(#private::#name for #ty), bounds, items)
        };
        let (blocks, block_types): (Vec<_>, Vec<_>) =
            self.blocks_in_use().map(|(field, _)| (&field.member, field.ty)).unzip();
        let keeping = (skipped.len() + blocks.len() > 0).then(|| {
            quote! {
                #[inline(always)]
                fn keep_skipped(mut self, #old: Self) -> Self {
                    #(self.#skipped = #old.#skipped;)*
                    #(self.#blocks = #private::HasElement::keep_skipped(self.#blocks, #old.#blocks);)*
                    self
                }
            }
        });
        let mut tokens = mark(quote!(HasElement), quote!(), quote!(type Of = #element; #keeping));
        let bounds = quote!(#(for<'__sm> #block_types: #private::SkipsNothing,)*);
        tokens.extend(skipped.is_empty().then(|| mark(quote!(SkipsNothing), bounds, quote!())));
        let derives = |what: TokenStream| mark(quote!(Derives<#private::#what>), quote!(), quote!());
        tokens.extend(attributes.no_operators.is_none().then(|| derives(quote!(Operators))));
        tokens.extend(attributes.no_methods.is_none().then(|| derives(quote!(Methods))));
        tokens.extend(attributes.index.map(|_| derives(quote!(Indexing))));
        tokens
    }

    pub(super) fn conversions(&self) -> Result<TokenStream> {
        let Self { runtime, ty, layout, .. } = self;
        let (rows, columns, element) = (layout.rows, layout.columns, &self.storage.element);
        let (matrix, argument, entry) = (self.matrix(rows, columns), local("matrix"), local("Entry"));
        let number = quote!(<#element as #runtime::Element>);
        let by_rows = |cell: &dyn Fn(usize, Cell) -> TokenStream| {
            let cells: Vec<TokenStream> = layout.cells.iter().enumerate().map(|(k, &kind)| cell(k, kind)).collect();
            let rows = cells.chunks(columns).map(|row| quote!([#(#row),*]));
            quote!([#(#rows),*])
        };
        let blocks: Vec<(&Field, &Layout)> = self.blocks_in_use().collect();
        let loads = blocks.iter().enumerate().map(|(k, (Field { member, .. }, layout))| {
            let (name, rows, columns, fingerprint) =
                (local(format!("block{k}")), layout.rows, layout.columns, layout.fingerprint());
            quote!(let #name = #runtime::__private::entries::<_, #rows, #columns, #fingerprint>(self.#member);)
        });
        let stored = |slot: usize| {
            let place = &self.storage.places[slot];
            let steps = &place.steps;
            match (blocks.iter().position(|(field, _)| field.contains(place)), &steps[..]) {
                (Some(k), &[_, Step::Slot(inner)]) => {
                    let (name, layout) = (local(format!("block{k}")), blocks[k].1);
                    let (i, j) = (layout.homes[inner] / layout.columns, layout.homes[inner] % layout.columns);
                    quote!(#name[#i][#j])
                }
                _ => quote!(self #(#steps)*),
            }
        };
        let negate = |value: TokenStream| quote!(#number::negate(#value));
        let entries = by_rows(&|_, cell| match cell {
            Cell::Zero => quote!(#number::ZERO),
            Cell::One => quote!(#number::ONE),
            Cell::MinusOne => negate(quote!(#number::ONE)),
            Cell::Stored(slot) => stored(slot),
            Cell::Negated(slot) => negate(stored(slot)),
        });
        let numbered = |variant: TokenStream, slot: usize| {
            let slot = Literal::usize_unsuffixed(slot);
            quote!(#entry::#variant(#slot))
        };
        let kinds = by_rows(&|_, cell| match cell {
            Cell::Zero => quote!(#entry::Zero),
            Cell::One => quote!(#entry::One),
            Cell::MinusOne => quote!(#entry::MinusOne),
            Cell::Stored(slot) => numbered(quote!(Stored), slot),
            Cell::Negated(slot) => numbered(quote!(Negated), slot),
        });
        let bindings = by_rows(&|k, cell| match cell {
            Cell::Stored(slot) | Cell::Negated(slot) if layout.homes[slot] == k => local(slot).into_token_stream(),
            _ => quote!(_),
        });
        let values = self.storage.places.iter().enumerate().map(|(slot, place)| {
            let value = local(slot).into_token_stream();
            (place, if layout.is_negated(slot) { negate(value) } else { value })
        });
        let padding = self.storage.padding.iter().map(|place| (place, quote!(#number::ZERO)));
        let construction = self.fields.construct(&values.chain(padding).collect::<Vec<_>>(), runtime)?;

        let fingerprint = layout.fingerprint();
        let plain = |target: TokenStream, items: TokenStream| {
            self.implement(quote!(), quote!(#target for #ty), quote!(), items)
        };
        let mut tokens = plain(
            quote!(#runtime::SmallMatrix<#rows, #columns>),
            quote! {
                type Element = #element;
                const LAYOUT: [[#runtime::Entry; #columns]; #rows] = { use #runtime::Entry as #entry; #kinds };
                #[inline(always)]
                fn to_matrix(self) -> #matrix {
                    #(#loads)*
                    #runtime::Matrix::new(#entries)
                }
                #[inline(always)]
                fn from_matrix(#argument: #matrix) -> Self {
                    let #bindings = #argument.to_array();
                    #construction
                }
            },
        );
        tokens.extend(plain(quote!(#runtime::__private::HasLayout<#rows, #columns, #fingerprint>), quote!()));
        let (height, width, shape) = (local("ROWS"), local("COLUMNS"), quote!(#runtime::shape));
        let (sizes, block, fitted) = (
            quote!(const #height: #runtime::__private::usize, const #width: #runtime::__private::usize),
            quote!(#shape::Block<#element, #height, #width>),
            self.matrix(&height, &width),
        );
        let fits = quote!((): #shape::SameHeight<#height, #rows> + #shape::SameWidth<#width, #columns>);
        tokens.extend(self.implement(
            sizes,
            quote!(#block for #ty),
            fits,
            quote! {
                #[inline(always)]
                fn into_matrix(self) -> #fitted {
                    <#matrix as #block>::into_matrix(#runtime::SmallMatrix::to_matrix(self))
                }
            },
        ));
        Ok(tokens)
    }
}

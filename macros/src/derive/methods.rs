//! The inherent methods of a derived struct.

use super::Derived;
use crate::emit::{local, pattern};
use crate::graph::Graph;
use crate::linear::{CLOSED_FORM_LIMIT, Grid};
use proc_macro2::TokenStream;
use quote::quote;

impl Derived<'_> {
    pub(super) fn methods(&self) -> TokenStream {
        let square = (self.layout.rows == self.layout.columns).then(|| self.inverses());
        let (transpose, blocks) = (self.transpose(), self.blocks());
        self.implement(quote!(), self.ty.clone(), quote!(), quote!(#transpose #blocks #square))
    }

    fn method(&self, doc: &str, definition: TokenStream) -> TokenStream {
        let visibility = &self.input.vis;
        quote!(#[doc = #doc] #[inline(always)] #[must_use] #visibility #definition)
    }

    fn transpose(&self) -> TokenStream {
        let mut graph = Graph::new(false);
        let transposed = self.layout.instantiate(&mut graph).transpose();
        let output = self.output_holding(&transposed, &graph).ty;
        let (runtime, matrix) = (&self.runtime, self.to_matrix(quote!(self)));
        let cells = Grid::from_fn(self.layout.rows, self.layout.columns, |_, _| graph.input());
        let (before, after) = (pattern(&graph, &cells), pattern(&graph, &cells.transpose()));
        let result = self.output_from(quote!(#runtime::Matrix::new(#after)));
        self.method(
            "The matrix with rows and columns exchanged.",
            quote! {
                fn transpose(self) -> #output {
                    let #before = #matrix.to_array();
                    #result
                }
            },
        )
    }

    fn blocks(&self) -> TokenStream {
        let (runtime, element, matrix) = (&self.runtime, &self.storage.element, self.to_matrix(quote!(self)));
        let (rows, columns, shape) = (self.layout.rows, self.layout.columns, quote!(#runtime::shape));
        let [top, left, height, width, total, other] = ["I", "J", "H", "W", "S", "other"].map(local);
        let (sliced, wider, taller) =
            (self.matrix(&height, &width), self.matrix(rows, &total), self.matrix(&total, columns));
        [
            self.method("The `H` by `W` block whose top left entry is `(I, J)`.", quote! {
                fn slice<const #top: #runtime::__private::usize, const #left: #runtime::__private::usize, const #height: #runtime::__private::usize, const #width: #runtime::__private::usize>(self) -> #sliced
                where (): #shape::Fits<#top, #left, #height, #width, #rows, #columns>
                { #matrix.slice::<#top, #left, #height, #width>() }
            }),
            self.method("This matrix with another on its right.", quote! {
                fn hcat<const #width: #runtime::__private::usize, const #total: #runtime::__private::usize>(self, #other: impl #shape::Block<#element, #rows, #width>) -> #wider
                where (): #shape::Sum<#columns, #width, #total>
                { #matrix.hcat(#other) }
            }),
            self.method("This matrix with another below it.", quote! {
                fn vcat<const #height: #runtime::__private::usize, const #total: #runtime::__private::usize>(self, #other: impl #shape::Block<#element, #height, #columns>) -> #taller
                where (): #shape::Sum<#rows, #height, #total>
                { #matrix.vcat(#other) }
            }),
        ]
        .into_iter()
        .collect()
    }

    fn inverses(&self) -> TokenStream {
        let (runtime, element, size) = (&self.runtime, &self.storage.element, self.layout.rows);
        let matrix = self.to_matrix(quote!(self));
        // Dense structs call the runtime's copy of the same closed forms, which has vector code.
        let mut determinant = quote!(#matrix.determinant());
        let mut inverse = self.output_from(quote!(#matrix.inverse()));
        let mut output = self.output(self.layout.is_dense(), (size, size));
        if !self.layout.is_dense() {
            let mut graph = Graph::new(true);
            let grid = self.layout.instantiate(&mut graph);
            let operands = [(quote!(self), &grid)];
            if size <= CLOSED_FORM_LIMIT {
                let value = Grid::from_diagonal(&[graph.wrapping(|graph| grid.determinant(graph))]);
                let code = self.unrolled(&graph, &operands, &value);
                let checked = quote!(<#element as #runtime::Commutative>::determinant_of);
                determinant = quote!(#runtime::Element::narrow(#checked(#runtime::__private::Option::Some((#code)[0][0]), #runtime::__private::widen(self))));
                if let Some(result) = grid.inverse(&mut graph) {
                    output = self.output_holding(&result, &graph);
                    inverse = self.unrolled_into(&output, &graph, &operands, &result);
                }
            } else if let Some(result) = grid.inverse(&mut graph) {
                output = self.output_holding(&result, &graph);
            }
        }
        let (output, found, valid) = (output.ty, local("inverse"), local("valid"));
        let converted = self.output_from(quote!(#found));
        [
            self.method("The determinant.", quote! {
                fn determinant(self) -> #element where for<'__sm> #element: #runtime::Commutative { #determinant }
            }),
            self.method("The inverse, not checked: a singular matrix gives infinities or NaN.", quote! {
                fn inverse(self) -> #output where for<'__sm> #element: #runtime::Field + #runtime::Commutative { #inverse }
            }),
            self.method("The inverse, or `None` if the matrix is singular to working precision or not finite.", quote! {
                fn try_inverse(self) -> #runtime::__private::Option<#output>
                where for<'__sm> #element: #runtime::__private::TryInverse
                { #runtime::__private::TryInverse::try_inverse(#matrix).map(#runtime::SmallMatrix::from_matrix) }
            }),
            self.method("`try_inverse` for lanes: the inverse, and the lanes in which it is valid.", quote! {
                fn try_inverse_masked(self) -> (#output, <#element as #runtime::Field>::Condition)
                where for<'__sm> #element: #runtime::RealOrComplex
                {
                    let (#found, #valid) = #matrix.try_inverse_masked();
                    (#converted, #valid)
                }
            }),
        ]
        .into_iter()
        .collect()
    }
}

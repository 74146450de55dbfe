//! The operators of a derived struct.

use super::{Derived, Output};
use crate::emit::local;
use crate::graph::{Graph, Value};
use crate::limits::MAX_UNROLLED_TERMS;
use crate::linear::Grid;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

/// One `impl Name<right> for left`, whose body sees `self` and `local("other")`.
struct Operator<'a> {
    name: &'a str,
    generics: TokenStream,
    left: &'a TokenStream,
    right: &'a TokenStream,
    bounds: TokenStream,
}

impl<'a> Operator<'a> {
    fn new(name: &'a str, left: &'a TokenStream, right: &'a TokenStream) -> Self {
        Self { name, generics: quote!(), left, right, bounds: quote!() }
    }
}

impl Derived<'_> {
    pub(super) fn operators(&self) -> TokenStream {
        let square = (self.layout.rows == self.layout.columns).then(|| self.self_product());
        [self.sums(), self.negation(), self.scaling(), self.matrix_products()].into_iter().chain(square).collect()
    }

    /// The operator, and its assigning form if it keeps the struct's type.
    fn binary(&self, operator: Operator, output: &Output, body: TokenStream) -> TokenStream {
        let Operator { name, generics, left, right, bounds } = operator;
        let (runtime, other, ty) = (&self.runtime, local("other"), &output.ty);
        let (operation, method) = (format_ident!("{name}"), format_ident!("{}", name.to_lowercase()));
        let ops = quote!(#runtime::__private::ops);
        let mut tokens = self.implement(
            generics.clone(),
            quote!(#ops::#operation<#right> for #left),
            bounds.clone(),
            quote! {
                type Output = #ty;
                #[inline(always)]
                fn #method(self, #other: #right) -> #ty { #body }
            },
        );
        let forms = self.operand_forms();
        for ((own, to_own), (others, to_other)) in forms.iter().flat_map(|a| forms.iter().map(move |b| (a, b))).skip(1)
        {
            tokens.extend(self.implement(
                generics.clone(),
                quote!(#ops::#operation<#others #right> for #own #left),
                bounds.clone(),
                quote! {
                    type Output = #ty;
                    #[inline(always)]
                    fn #method(self, #other: #others #right) -> #ty {
                        <#left as #ops::#operation<#right>>::#method(#to_own self, #to_other #other)
                    }
                },
            ));
        }
        for (others, to_other) in forms.iter().filter(|_| output.is_self && std::ptr::eq(left, &self.ty)) {
            let (assignment, assign) = (format_ident!("{name}Assign"), format_ident!("{method}_assign"));
            tokens.extend(self.implement(
                generics.clone(),
                quote!(#ops::#assignment<#others #right> for #left),
                bounds.clone(),
                quote! {
                    #[inline(always)]
                    fn #assign(&mut self, #other: #others #right) { *self = #ops::#operation::#method(*self, #to_other #other); }
                },
            ));
        }
        tokens
    }

    /// What goes before an operand's type, and what then gives its value. The plain form is first.
    fn operand_forms(&self) -> Vec<(TokenStream, TokenStream)> {
        [(quote!(), quote!())].into_iter().chain(self.takes_references.then(|| (quote!(&), quote!(*)))).collect()
    }

    /// The output of an operation on the entries of two such matrices and a scalar.
    fn entrywise(&self, entry: impl Fn(&mut Graph, [Value; 3]) -> Value) -> Output {
        let mut graph = Graph::new(false);
        let (a, b, scalar) = (self.layout.instantiate(&mut graph), self.layout.instantiate(&mut graph), graph.input());
        let result = a.zip(&b, |a, b| entry(&mut graph, [a, b, scalar]));
        self.output_holding(&result, &graph)
    }

    fn sums(&self) -> TokenStream {
        let (ty, dense) = (&self.ty, self.output(false, (self.layout.rows, self.layout.columns)));
        let (a, b) = (self.to_matrix(quote!(self)), self.to_matrix(local("other")));
        let mut tokens = TokenStream::new();
        for (name, sign, subtracts) in [("Add", quote!(+), false), ("Sub", quote!(-), true)] {
            let output = self.entrywise(|graph, [a, b, _]| graph.add(a, b.negated_if(subtracts)));
            tokens.extend([
                self.binary(Operator::new(name, ty, ty), &output, self.output_from(quote!(#a #sign #b))),
                self.binary(Operator::new(name, ty, &dense.ty), &dense, quote!(#a #sign #b)),
                self.binary(Operator::new(name, &dense.ty, ty), &dense, quote!(#a #sign #b)),
            ]);
        }
        tokens
    }

    fn negation(&self) -> TokenStream {
        let (runtime, ty, element) = (&self.runtime, &self.ty, &self.storage.element);
        let (output, neg) = (self.entrywise(|_, [a, ..]| -a).ty, quote!(#runtime::__private::ops::Neg));
        let form = |(own, to_own): (TokenStream, TokenStream)| {
            let matrix = self.to_matrix(quote!(#to_own self));
            let body = self.output_from(quote!(-#matrix));
            self.implement(
                quote!(),
                quote!(#neg for #own #ty),
                quote!(for<'__sm> #element: #neg<Output = #element>),
                quote! {
                    type Output = #output;
                    #[inline(always)]
                    fn neg(self) -> #output { #body }
                },
            )
        };
        self.operand_forms().into_iter().map(form).collect()
    }

    fn scaling(&self) -> TokenStream {
        let (runtime, ty, other) = (&self.runtime, &self.ty, local("other"));
        let (element, private) = (self.storage.element.to_token_stream(), quote!(#runtime::__private));
        let scaled = self.entrywise(|graph, [a, _, scalar]| graph.multiply(a, scalar));
        let divided = quote!(#private::ops::Div<Output = #element>);
        let (rows, columns, matrix) = (self.layout.rows, self.layout.columns, self.to_matrix(quote!(self)));
        let finish = |scaled: TokenStream| quote!(#private::keeping_zeros::<#ty, _, #rows, #columns>(#scaled));
        let mut tokens = self.binary(Operator::new("Mul", ty, &element), &scaled, finish(quote!(#matrix * #other)));
        let division = Operator { bounds: quote!(for<'__sm> #element: #divided), ..Operator::new("Div", ty, &element) };
        tokens.extend(self.binary(division, &scaled, finish(quote!(#matrix / #other))));
        // Coherence allows a scalar on the left only for types that are named.
        let named =
            if self.is_generic() { vec![quote!(#private::f32), quote!(#private::f64)] } else { vec![element.clone()] };
        let (same, right) = (quote!(#private::SameAs<#element>), self.to_matrix(&other));
        for scalar in named {
            let operator = Operator { bounds: quote!(#scalar: #same), ..Operator::new("Mul", &scalar, ty) };
            let left = quote!(#runtime::Matrix::<_, #rows, #columns>::uniform(<#scalar as #same>::same(self)));
            tokens.extend(self.binary(operator, &scaled, finish(quote!(#left.component_mul(#right)))));
        }
        tokens
    }

    fn matrix_products(&self) -> TokenStream {
        let (runtime, (rows, columns)) = (&self.runtime, (self.layout.rows, self.layout.columns));
        let (height, width, other) = (local("ROWS"), local("COLUMNS"), local("other"));
        let matrix = self.matrix(&height, &width);
        let side = |left: &TokenStream, right: &TokenStream, sizes: TokenStream, ty: TokenStream| {
            let generics = quote!(const #height: #runtime::__private::usize, const #width: #runtime::__private::usize);
            let operator = Operator {
                generics,
                bounds: quote!((): #runtime::shape::Multiplies<#sizes>),
                ..Operator::new("Mul", left, right)
            };
            self.binary(operator, &Output { ty, is_self: false }, quote!(#runtime::SmallMatrix::product(self, #other)))
        };
        [
            side(&self.ty, &matrix, quote!(#rows, #columns, #height, #width), self.matrix(rows, &width)),
            side(&matrix, &self.ty, quote!(#height, #width, #rows, #columns), self.matrix(&height, columns)),
        ]
        .into_iter()
        .collect()
    }

    fn self_product(&self) -> TokenStream {
        let (runtime, element, other, size) = (&self.runtime, &self.storage.element, local("other"), self.layout.rows);
        let operator = Operator::new("Mul", &self.ty, &self.ty);
        let general = self.output_from(quote!(#runtime::SmallMatrix::product(self, #other)));
        if self.layout.is_dense() && size.pow(3) > MAX_UNROLLED_TERMS {
            return self.binary(operator, &self.output(true, (size, size)), general);
        }
        // Each term has one factor from each side, so the proof holds without swapping any.
        let mut graph = Graph::new(false);
        let (a, b): (Grid, Grid) = (self.layout.instantiate(&mut graph), self.layout.instantiate(&mut graph));
        let product = a.product(&b, &mut graph);
        let output = self.output_holding(&product, &graph);
        if graph.cost(&product.values).multiplications > MAX_UNROLLED_TERMS {
            return self.binary(operator, &output, general);
        }
        let mut body = self.unrolled_into(&output, &graph, &[(quote!(self), &a), (quote!(#other), &b)], &product);
        if self.layout.is_dense() {
            body = quote!(if #runtime::__private::Arithmetic::<#element>::PREFERS_VECTORS { #general } else { #body });
        }
        self.binary(operator, &output, body)
    }
}

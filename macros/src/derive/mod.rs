//! `#[derive(SmallMatrix)]`.

mod conversions;
mod fields;
mod item;
mod methods;
mod operators;
mod optional;
mod storage;
mod structure;

use crate::emit::{Emitter, pattern};
use crate::graph::Graph;
use crate::linear::{Grid, Layout};
use crate::model::{Answer, companion};
use crate::syntax::{Attributes, error, names};
use fields::Fields;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use storage::Storage;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, GenericParam, Result};

/// A struct that has passed every check.
struct Derived<'a> {
    input: &'a DeriveInput,
    runtime: TokenStream,
    layout: Layout,
    fields: Fields<'a>,
    storage: Storage,
    /// The struct's name with its parameters.
    ty: TokenStream,
    /// Whether its operators also take references.
    takes_references: bool,
}

/// The type of a result: the struct where its layout provably holds it, or else a `Matrix`.
struct Output {
    ty: TokenStream,
    is_self: bool,
}

pub fn expand(input: ParseStream) -> Result<TokenStream> {
    let input: DeriveInput = input.parse()?;
    const NOT_A_STRUCT: &str = "`SmallMatrix` can only be derived for a struct";
    let fields = match &input.data {
        Data::Struct(data) => Fields::parse(&data.fields, &input.ident)?,
        Data::Enum(data) => return Err(error(data.enum_token, NOT_A_STRUCT)),
        Data::Union(data) => return Err(error(data.union_token, NOT_A_STRUCT)),
    };
    let attributes = Attributes::parse(&input.attrs)?;
    let (layout, storage) = Storage::resolve(&attributes, &fields)?;
    let runtime = attributes.runtime.as_ref().map_or(quote!(::smallmatrix), |(path, _)| path.to_token_stream());
    let (name, (_, parameters, _)) = (&input.ident, input.generics.split_for_impl());
    let (ty, takes_references) = (quote!(#name #parameters), attributes.reference_operators.is_some());
    let derived = Derived { input: &input, runtime, layout, fields, storage, ty, takes_references };

    let mut tokens = derived.conversions()?;
    tokens.extend(derived.requirements().into_iter().chain([derived.markers(&attributes)]));
    tokens.extend([
        derived.item().unwrap_or_default(),
        companion(&input.vis, name, &Answer::Struct(derived.structure().into())),
    ]);
    tokens.extend(attributes.no_operators.is_none().then(|| derived.operators()));
    tokens.extend(attributes.no_methods.is_none().then(|| derived.methods()));
    tokens.extend(attributes.from.map(|_| derived.dense_conversions()));
    tokens.extend(attributes.display.map(|_| derived.display()));
    tokens.extend(attributes.index.map(|(_, span)| derived.indexing(span)).transpose()?);
    Ok(tokens)
}

impl Derived<'_> {
    /// An `impl` with the struct's generics and `extra` ones.
    ///
    /// The `for<'_>` makes rustc accept a bound that is false for a concrete type, so that a
    /// struct that breaks one gets a single error, from [`Self::requirements`].
    fn implement(
        &self,
        extra: TokenStream,
        target: TokenStream,
        bounds: TokenStream,
        items: TokenStream,
    ) -> TokenStream {
        let Self { runtime, ty, .. } = self;
        let element = &self.storage.element;
        let parameters = self.input.generics.params.iter().cloned().map(|mut parameter| {
            match &mut parameter {
                GenericParam::Type(parameter) => parameter.default = None,
                GenericParam::Const(parameter) => parameter.default = None,
                GenericParam::Lifetime(_) => {}
            }
            parameter
        });
        let defaulted = self.fields.defaulted_types();
        let predicates = self.input.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        quote! {
            impl<#(#parameters,)* #extra> #target
            where
                #(#predicates,)*
                for<'__sm> #ty: #runtime::__private::Copy,
                for<'__sm> #element: #runtime::Element,
                #(#defaulted: #runtime::__private::Default,)*
                #bounds
            { #items }
        }
    }

    fn is_generic(&self) -> bool {
        self.input.generics.type_params().any(|parameter| names(&self.storage.element).contains(&parameter.ident))
    }

    fn requirements(&self) -> Option<TokenStream> {
        let (runtime, name, element) = (&self.runtime, &self.input.ident, &self.storage.element);
        let span = Span::call_site().located_at(element.span());
        let check = quote_spanned!(span=> #runtime::__private::require::<#name, #element>());
        self.input.generics.params.is_empty().then(|| quote!(const _: () = #check;))
    }

    fn matrix(&self, rows: impl ToTokens, columns: impl ToTokens) -> TokenStream {
        let (runtime, element) = (&self.runtime, &self.storage.element);
        quote!(#runtime::Matrix<#element, #rows, #columns>)
    }

    fn to_matrix(&self, value: impl ToTokens) -> TokenStream {
        let runtime = &self.runtime;
        quote!(#runtime::SmallMatrix::to_matrix(#value))
    }

    /// Converts a `Matrix` to whichever output type the context asks for.
    fn output_from(&self, matrix: TokenStream) -> TokenStream {
        let runtime = &self.runtime;
        quote!(#runtime::SmallMatrix::from_matrix(#matrix))
    }

    fn output(&self, is_self: bool, (rows, columns): (usize, usize)) -> Output {
        Output { ty: if is_self { self.ty.clone() } else { self.matrix(rows, columns) }, is_self }
    }

    fn output_holding(&self, result: &Grid, graph: &Graph) -> Output {
        self.output(self.layout.holds(result, graph), result.shape())
    }

    /// Straight-line code that computes `result` from the operands, as nested arrays of wide numbers.
    fn unrolled(&self, graph: &Graph, operands: &[(TokenStream, &Grid)], result: &Grid) -> TokenStream {
        let (runtime, element) = (&self.runtime, &self.storage.element);
        let zero_and_one = quote!(#runtime::__private::Arithmetic::<#element>::NEW.zero_and_one());
        let mut emitter = Emitter::new(graph, &result.values, runtime, zero_and_one);
        for (value, grid) in operands {
            let entries = pattern(graph, grid);
            emitter.statement(quote!(let #entries = #runtime::__private::widen(#value);));
        }
        let entries = emitter.grid(result);
        emitter.finish(entries)
    }

    /// Like [`Self::unrolled`], rounded into `output`.
    fn unrolled_into(
        &self,
        output: &Output,
        graph: &Graph,
        operands: &[(TokenStream, &Grid)],
        result: &Grid,
    ) -> TokenStream {
        let needed = if output.is_self { self.layout.impose(result) } else { result.clone() };
        let (runtime, entries) = (&self.runtime, self.unrolled(graph, operands, &needed));
        quote!(#runtime::__private::narrow(#entries))
    }
}

//! `matrix![a, b; c, d]`, the type form, and `vector!`.

use crate::emit::local;
use crate::syntax::{Header, Number, Rows, parse_runtime};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Result;
use syn::parse::ParseStream;

pub fn matrix(runtime: &TokenStream, input: ParseStream) -> Result<TokenStream> {
    match Header::parse_optional(input)? {
        Some(Header { element, sizes, tokens }) if input.is_empty() => match sizes {
            Some([rows, columns]) => Ok(quote!(#runtime::Matrix<#element, #rows, #columns>)),
            None => fail!(tokens, "add the entries, or name a type with `<element, rows, columns>`"),
        },
        header => build(runtime, header, &input.parse()?),
    }
}

pub fn vector(input: ParseStream) -> Result<TokenStream> {
    let runtime = parse_runtime(input)?;
    let header = Header::parse_optional(input)?;
    build(&runtime, header, &Rows::parse_column(input)?)
}

fn build(runtime: &TokenStream, header: Option<Header>, rows: &Rows) -> Result<TokenStream> {
    let numbers = rows.0.iter().flatten().map(Number::parse).collect::<Result<Vec<_>>>()?;
    let only_integers = numbers.iter().all(|number| number.as_ref().is_some_and(|number| number.is_integer));
    let takes_element_type = |number: &Number| header.is_some() || number.is_integer;
    let entries = rows.0.iter().flatten().zip(numbers).map(|(entry, number)| {
        number.filter(takes_element_type).map_or_else(|| entry.to_token_stream(), |number| number.to_element(runtime))
    });
    let entries: Vec<TokenStream> = entries.collect();
    let arrays = entries.chunks(rows.shape().1).map(|row| quote!([#(#row),*]));
    header.iter().try_for_each(|header| header.check_shape(rows.shape()))?;
    if only_integers && header.is_none() {
        let (private, hint) = (quote!(#runtime::__private), local("hint"));
        return Ok(quote!({ let #hint = #private::Hint(0); #private::integers(&#hint, [#(#arrays),*]) }));
    }
    let arguments = header.map(|Header { element, sizes, .. }| match sizes {
        Some([rows, columns]) => quote!(::<#element, #rows, #columns>),
        None => quote!(::<#element, _, _>),
    });
    Ok(quote!(#runtime::Matrix #arguments::new([#(#arrays),*])))
}

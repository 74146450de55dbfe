//! `block!`. The sizes are known only to the type checker, so the expansion states how they relate.

use crate::emit::local;
use crate::syntax::{Number, Rows, parse_runtime};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Expr, Result};

pub fn expand(input: ParseStream) -> Result<TokenStream> {
    let runtime = parse_runtime(input)?;
    let rows: Rows = input.parse()?;
    let (height, width) = rows.shape();
    let (row, column) = (|i: usize| local(format!("row{i}")), |j: usize| local(format!("column{j}")));
    let sizes = (0..height).map(row).chain((0..width).map(column));
    let mut statements = quote!(#(let #sizes = #runtime::__private::Size::INFERRED;)*);
    let mut joined_rows = Vec::new();
    for (i, entries) in rows.0.iter().enumerate() {
        let mut blocks = Vec::new();
        for (j, entry) in entries.iter().enumerate() {
            let (name, block, row, column) =
                (local(format!("block{i}_{j}")), block(entry, &runtime)?, row(i), column(j));
            let span = Span::call_site().located_at(entry.span());
            let fit = quote_spanned!(span=> #row.fit(#column, #block));
            statements.extend(quote!(let #name = #fit;));
            blocks.push(name.into_token_stream());
        }
        joined_rows.extend(blocks.into_iter().reduce(|left, right| quote!(#left.hcat(#right))));
    }
    let result = joined_rows.into_iter().reduce(|above, below| quote!(#above.vcat(#below)));
    Ok(quote!({ #statements #result }))
}

fn block(entry: &Expr, runtime: &TokenStream) -> Result<TokenStream> {
    Ok(match Number::parse(entry)? {
        Some(number) if number.has_magnitude(0) => quote!(#runtime::Matrix::zero()),
        Some(number) if number.has_magnitude(1) && number.negative => quote!(-#runtime::__private::identity()),
        Some(number) if number.has_magnitude(1) => quote!(#runtime::__private::identity()),
        Some(number) => {
            let value = number.to_element(runtime);
            quote!(#runtime::Matrix::new([[#value]]))
        }
        None => entry.to_token_stream(),
    })
}

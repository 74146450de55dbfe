//! The runtime's closed forms, from the same graph as everything else.

use crate::emit::{Emitter, pattern};
use crate::graph::{Graph, Value};
use crate::linear::{CLOSED_FORM_LIMIT, Grid, Layout};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Error, Result};

/// Expands `operation` to an expression over `m: Matrix<T, N, N>`, with one arm for each size.
/// `limit` expands to the largest size.
pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let operation: Ident = syn::parse2(input)?;
    if operation == "limit" {
        return Ok(quote!(#CLOSED_FORM_LIMIT));
    }
    let runtime = quote!(crate);
    let mut arms = TokenStream::new();
    for size in 1..=CLOSED_FORM_LIMIT {
        let mut graph = Graph::new(true);
        let matrix = Layout::dense(size, size, false).instantiate(&mut graph);
        let scalar = |value: Value| Grid::from_diagonal(&[value]);
        let result = match operation.to_string().as_str() {
            "determinant" => scalar(matrix.determinant(&mut graph)),
            "permanent" => scalar(matrix.permanent(&mut graph)),
            "adjugate" => matrix.adjugate(&mut graph),
            _ => return Err(Error::new(operation.span(), "no such closed form")),
        };
        let mut emitter = Emitter::new(&graph, &result.values, &runtime, quote!((T::ZERO, T::ONE)));
        let entries = pattern(&graph, &matrix);
        emitter.statement(quote!(let #entries = m.with_shape::<#size, #size>().0;));
        let result = emitter.grid(&result);
        let body = emitter.finish(quote!(Matrix(#result).with_shape()));
        arms.extend(quote!(if const { N == #size } #body else));
    }
    Ok(quote!(#arms { unreachable!("no closed form at this size") }))
}

//! The runtime's closed forms, from the same graph as everything else.

use crate::emit::{Emitter, pattern};
use crate::graph::{Graph, Value};
use crate::linear::{CLOSED_FORM_LIMIT, Grid, Layout};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use syn::{Error, Result};

/// The largest size in the runtime's tables of shapes.
const MAX_TABLE: usize = 32;

/// Expands `operation` to an expression over `m: Matrix<T, N, N>`, with one arm for each size.
/// `limit` expands to the largest size, and `sums` calls `tables!` with each `a b a+b`.
pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let operation: Ident = syn::parse2(input)?;
    if operation == "limit" {
        return Ok(quote!(#CLOSED_FORM_LIMIT));
    }
    if operation == "sums" {
        // As literals, since the compiler would evaluate each difference as a constant of its own.
        let pairs = (1..=MAX_TABLE).flat_map(|sum| (1..sum).map(move |first| [first, sum - first, sum]));
        let numbers = pairs.flatten().map(Literal::usize_unsuffixed);
        return Ok(quote!(tables! { #(#numbers)* }));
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

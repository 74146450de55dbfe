//! The names of locals, and grids as nested arrays.

use crate::graph::{Graph, NodeId, Value};
use crate::linear::Grid;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::HashSet;

/// A local of the expansion. Hygiene hides it from the user's locals, the prefix from their items.
pub fn local(name: impl std::fmt::Display) -> Ident {
    Ident::new(&format!("__sm_{name}"), Span::mixed_site())
}

/// The local that holds a node. An input keeps its name when the graph is copied.
pub fn name(graph: &Graph, value: Value) -> Ident {
    graph.input_number(value).map_or_else(|| local(value.node), |number| local(format_args!("in{number}")))
}

/// The local that holds what a direction needs of a length.
pub fn measure(length: NodeId) -> Ident {
    local(format_args!("measure{length}"))
}

/// A pattern for `[[_; C]; R]` that binds each input of `grid` at its first positive occurrence.
pub fn pattern(graph: &Graph, grid: &Grid) -> TokenStream {
    let mut bound = HashSet::from([Value::ZERO.node, Value::ONE.node]);
    nested(grid, |value| {
        if !value.negated && bound.insert(value.node) { name(graph, value).into_token_stream() } else { quote!(_) }
    })
}

pub fn nested(grid: &Grid, mut entry: impl FnMut(Value) -> TokenStream) -> TokenStream {
    let rows = grid.values.chunks(grid.columns).map(|row| {
        let entries = row.iter().map(|&value| entry(value));
        quote!([#(#entries),*])
    });
    quote!([#(#rows),*])
}

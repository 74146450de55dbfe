//! Turns the live part of a graph into straight-line Rust.

use crate::algebra::{Graph, Grid, Node, NodeId, Overflow, Value};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// A value used once is written inside its user, since each `let` opens a scope and rustc is
/// slow on thousands of them. This bounds the depth that results.
const MAX_INLINE_DEPTH: usize = 12;

/// A local of the expansion. Hygiene hides it from the user's locals, the prefix from their items.
pub fn local(name: impl std::fmt::Display) -> Ident {
    Ident::new(&format!("__sm_{name}"), Span::mixed_site())
}

/// A pattern for `[[_; C]; R]` that binds each input of `grid` at its first positive occurrence.
pub fn pattern(grid: &Grid) -> TokenStream {
    let mut bound = std::collections::HashSet::from([Value::ZERO.node, Value::ONE.node]);
    nested(grid, |value| {
        if !value.negated && bound.insert(value.node) { local(value.node).into_token_stream() } else { quote!(_) }
    })
}

fn nested(grid: &Grid, mut entry: impl FnMut(Value) -> TokenStream) -> TokenStream {
    let rows = grid.values.chunks(grid.columns).map(|row| {
        let entries = row.iter().map(|&value| entry(value));
        quote!([#(#entries),*])
    });
    quote!([#(#rows),*])
}

/// An expression that waits for its only user.
struct Pending {
    tokens: TokenStream,
    depth: usize,
    is_infix: bool,
}

/// Writes statements in graph order. The caller binds each input to `local(node)`.
pub struct Emitter<'a> {
    graph: &'a Graph,
    uses: Vec<usize>,
    pending: Vec<Option<Pending>>,
    statements: TokenStream,
    runtime: &'a TokenStream,
    element: Ident,
}

impl<'a> Emitter<'a> {
    /// `roots` lists every later request for a value, and `zero_and_one` is that pair of numbers.
    pub fn new(graph: &'a Graph, roots: &[Value], runtime: &'a TokenStream, zero_and_one: TokenStream) -> Self {
        let element = local("Element");
        let (zero, one) = (local(Value::ZERO.node), local(Value::ONE.node));
        let statements = quote! {
            use #runtime::Element as #element;
            let (#zero, #one) = #zero_and_one;
        };
        Self { graph, uses: graph.uses(roots), pending: Vec::new(), statements, runtime, element }
    }

    pub fn statement(&mut self, tokens: TokenStream) {
        self.statements.extend(tokens);
    }

    pub fn value(&mut self, value: Value) -> TokenStream {
        while self.pending.len() <= value.node {
            self.emit_next();
        }
        let tokens = self.take(value.node).tokens;
        let element = &self.element;
        match value.negated {
            true if self.graph.is_flipped(value.node) => self.flipped_if(true, &tokens),
            true => quote!(#element::negate(#tokens)),
            false => tokens,
        }
    }

    /// The grid as nested arrays.
    pub fn grid(&mut self, grid: &Grid) -> TokenStream {
        nested(grid, |value| self.value(value))
    }

    pub fn finish(self, result: TokenStream) -> TokenStream {
        let statements = self.statements;
        quote!({ #statements #result })
    }

    fn take(&mut self, id: NodeId) -> Pending {
        let named = || Pending { tokens: local(id).into_token_stream(), depth: 0, is_infix: false };
        self.pending[id].take().unwrap_or_else(named)
    }

    fn emit_next(&mut self) {
        let id = self.pending.len();
        let expression = if self.uses[id] == 0 { None } else { self.expression(id) };
        self.pending.push(match expression {
            Some(Pending { tokens, depth, .. }) if self.uses[id] > 1 || depth > MAX_INLINE_DEPTH => {
                let name = local(id);
                self.statements.extend(quote!(let #name = #tokens;));
                None
            }
            inline => inline,
        });
    }

    /// `None` for a leaf.
    fn expression(&mut self, id: NodeId) -> Option<Pending> {
        let (node, overflow) = (self.graph.node(id), self.graph.overflow(id));
        let operands: Vec<Pending> = node.operands().into_iter().map(|id| self.take(id)).collect();
        let depth = 1 + operands.iter().map(|operand| operand.depth).max()?;
        let is_infix =
            overflow == Overflow::Checked && matches!(node, Node::Add(..) | Node::Subtract(..) | Node::Multiply(..));
        let enclose =
            |Pending { tokens, is_infix: nested, .. }| if is_infix && nested { quote!((#tokens)) } else { tokens };
        let operands: Vec<TokenStream> = operands.into_iter().map(enclose).collect();
        let (element, runtime, wraps) = (&self.element, self.runtime, overflow == Overflow::Wrapping);
        let call = |name: TokenStream| quote!(#runtime::__private::#name::<#wraps, _>(#(#operands),*));
        let tokens = match (node, &operands[..]) {
            (Node::Add(..), [a, b]) if is_infix => quote!(#a + #b),
            (Node::Subtract(..), [a, b]) if is_infix => quote!(#a - #b),
            (Node::Multiply(..), [a, b]) if is_infix => quote!(#a * #b),
            (Node::AddProduct(_), _) if overflow == Overflow::Checked => quote!(#element::add_product(#(#operands),*)),
            (Node::Add(..), _) => call(quote!(sum)),
            (Node::Subtract(..), _) => call(quote!(difference)),
            (Node::Multiply(..), _) => call(quote!(product)),
            (Node::AddProduct(_), _) => call(quote!(add_product)),
            (Node::SubtractProduct(_), _) => call(quote!(subtract_product)),
            (Node::Divide(above, below), [a, b]) => {
                // Division does not wrap, so it takes the numbers that the user wrote.
                let [above, below] = [above, below].map(|operand| self.graph.is_flipped(operand));
                let (a, b) = (self.flipped_if(above, a), self.flipped_if(below, b));
                let is_turned = self.graph.is_flipped(id) != (above != below);
                self.flipped_if(above != below, &quote!(#runtime::__private::quotient::<#is_turned, _>(#a, #b)))
            }
            (Node::Reciprocal(_), [a]) => quote!(#runtime::Field::reciprocal(#a)),
            _ => return None,
        };
        Some(Pending { tokens, depth, is_infix })
    }

    fn flipped_if(&self, condition: bool, value: &TokenStream) -> TokenStream {
        let runtime = self.runtime;
        if condition { quote!(#runtime::__private::flip(#value)) } else { value.clone() }
    }
}

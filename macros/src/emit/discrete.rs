//! Writes integers, tables and loops. The caller has bound the runtime's `Watch` to `local("outside")`.

use super::emitter::Emitter;
use super::names::local;
use crate::graph::{Discrete, Graph, NodeId, Operator, Sort, Value, operand_sort};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

/// The real numbers and the integers, as the runtime takes them.
pub fn state(values: &[TokenStream], reals: usize) -> TokenStream {
    let (reals, integers) = values.split_at(reals);
    quote!(([#(#reals),*], [#(#integers),*]))
}

impl Emitter<'_> {
    fn operands(&mut self, id: NodeId) -> Vec<TokenStream> {
        let (graph, node) = (self.graph, self.graph.node(id));
        let operand = |(k, &value): (usize, &Value)| match operand_sort(node.operator, k, &graph.loops) {
            Sort::Condition => self.condition(value),
            _ => self.value(value),
        };
        node.operands.iter().enumerate().map(operand).collect()
    }

    /// Binds the results that are needed.
    fn bind(&mut self, id: NodeId, reals: usize, integers: usize, call: TokenStream) {
        let name = |k: usize| self.output(id, k).map_or(quote!(_), |id| local(id).into_token_stream());
        let pattern = state(&Vec::from_iter((0..reals + integers).map(name)), reals);
        self.statement(quote!(let #pattern = #call;));
    }

    /// `None` for what has several results.
    pub(super) fn discrete(&mut self, operation: Discrete, id: NodeId) -> Option<TokenStream> {
        let (runtime, arithmetic, outside, x) =
            (self.runtime, local("arithmetic"), local("outside"), self.operands(id));
        let integers = quote!(#runtime::__private::Integers);
        Some(match operation {
            Discrete::Constant(bits) => quote!(#arithmetic.integer(#bits)),
            Discrete::Apply(operation) => {
                let (name, a) = (format_ident!("{}", format!("{operation:?}")), &x[0]);
                let operation = quote!(#runtime::__private::OnIntegers::#name);
                match self.graph.known_bits(self.graph.node(id).operands[1]) {
                    Some(bits) => quote!(#integers::apply_constant(#operation, #a, #bits)),
                    None => quote!(#integers::apply(#operation, #(#x),*)),
                }
            }
            Discrete::Less(is_signed) => quote!(#integers::less(#(#x,)* #is_signed)),
            Discrete::Equal => quote!(#integers::equal(#(#x),*)),
            Discrete::Select => quote!(#integers::select(#(#x),*)),
            Discrete::ToInteger(is_signed) => quote!(#arithmetic.to_integer(#(#x,)* #is_signed)),
            Discrete::ToReal(is_signed) => quote!(#arithmetic.to_real(#(#x,)* #is_signed)),
            Discrete::Unless(fault) => {
                let message = fault.message();
                quote!(#arithmetic.unless(#outside, #(#x,)* #message))
            }
            Discrete::Uniform => quote!(#arithmetic.uniform(#(#x),*)),
            Discrete::Normal => quote!(#arithmetic.normal(#(#x),*)),
            Discrete::RandomBits => {
                self.bind(id, 0, 2, quote!(#arithmetic.random_bits([#(#x),*])));
                return None;
            }
            Discrete::Entry(reals, integers) => {
                self.bind(id, reals, integers, quote!(#arithmetic.entry(#(#x),*)));
                return None;
            }
        })
    }

    pub(super) fn repeat(&mut self, index: usize, id: NodeId) {
        let (repeated, operands) = (&self.graph.loops[index], self.operands(id));
        let (arithmetic, outside, reals, changed) =
            (local("arithmetic"), local("outside"), repeated.reals(), repeated.roots.len());
        let mut graph = Graph::new(true);
        graph.is_field = true;
        let input = |graph: &mut Graph, number: usize| graph.intern(Operator::Input(number), Vec::new(), false);
        let roots = repeated.body.replay(&mut graph, &repeated.roots, input);
        let mut step = Emitter::new(&graph, &roots, self.runtime, quote!(#arithmetic.zero_and_one()));
        let goes_on = step.condition(roots[0]);
        let next = state(&Vec::from_iter(roots[1..].iter().map(|&root| step.value(root))), reals);
        let step = step.finish(quote!((#goes_on, #next)));
        let names = Vec::from_iter((0..operands.len()).map(|k| local(format_args!("in{k}")).into_token_stream()));
        let (running, current) = (&names[0], state(&names[1..changed], reals));
        let call = quote!({
            let (#(#names,)*) = (#(#operands,)*);
            #arithmetic.repeat(#outside, #running, #current, #[inline(always)] |#running, #current| #step)
        });
        self.bind(id, reals, changed - 1 - reals, call);
    }
}

//! The statements of a formula, kept until it is known which values are needed.

use crate::emit::{Emitter, local};
use crate::graph::{Constant, Discrete, Graph, Operator, Value};
use crate::limits::MAX_OPERATIONS;
use crate::linear::Grid;
use crate::passes::Cost;
use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;
use std::collections::HashMap;

/// Rust code with holes for values of the graph.
#[derive(Default)]
pub struct Code {
    holes: Vec<Hole>,
    template: Option<Template>,
}

type Template = Box<dyn FnOnce(Vec<TokenStream>) -> TokenStream>;

enum Hole {
    Scalar(Value),
    /// Filled with nested arrays.
    Grid(Grid),
    Cost,
    Code(Code),
}

impl Code {
    pub fn scalar(value: Value) -> Self {
        Self { holes: vec![Hole::Scalar(value)], template: None }
    }

    pub fn grid(grid: Grid) -> Self {
        Self { holes: vec![Hole::Grid(grid)], template: None }
    }

    /// The counts of the whole formula, separated by commas.
    pub fn cost() -> Self {
        Self { holes: vec![Hole::Cost], template: None }
    }

    pub fn join(parts: Vec<Self>, template: impl FnOnce(Vec<TokenStream>) -> TokenStream + 'static) -> Self {
        Self { holes: parts.into_iter().map(Hole::Code).collect(), template: Some(Box::new(template)) }
    }

    pub fn fixed(tokens: TokenStream) -> Self {
        Self::join(Vec::new(), |_| tokens)
    }

    pub fn wrap(self, template: impl FnOnce(TokenStream) -> TokenStream + 'static) -> Self {
        Self::join(vec![self], |parts| template(parts.into_iter().collect()))
    }

    fn collect_roots(&self, roots: &mut Vec<Value>) {
        for hole in &self.holes {
            match hole {
                Hole::Scalar(value) => roots.push(*value),
                Hole::Grid(grid) => roots.extend(&grid.values),
                Hole::Cost => {}
                Hole::Code(code) => code.collect_roots(roots),
            }
        }
    }

    /// `roots` gives the holes' values, in the emitter's graph.
    fn emit(self, emitter: &mut Emitter, roots: &mut dyn Iterator<Item = Value>, cost: Cost) -> TokenStream {
        let fill = |hole: Hole| match hole {
            Hole::Scalar(value) => emitter.value(roots.next().unwrap_or(value)),
            Hole::Grid(grid) => emitter.grid(&grid.map(|value| roots.next().unwrap_or(value))),
            Hole::Cost => {
                let counts =
                    [cost.multiplications, cost.additions, cost.divisions, cost.calls].map(Literal::usize_suffixed);
                quote!(#(#counts),*)
            }
            Hole::Code(code) => code.emit(emitter, roots, cost),
        };
        let parts: Vec<TokenStream> = self.holes.into_iter().map(fill).collect();
        match self.template {
            Some(template) => template(parts),
            None => parts.into_iter().collect(),
        }
    }
}

/// Statements that bind the graph's inputs, in the order that the user wrote them.
#[derive(Default)]
pub struct Program {
    pub statements: Vec<Code>,
    /// The runtime's `Arithmetic` for the element type, from the first annotation.
    pub arithmetic: Option<TokenStream>,
    /// What stands in for that where only a counter or a suffix has named a type.
    pub likely_element: Option<TokenStream>,
    /// What the statements have had the compiler check so far.
    pub checked: Vec<String>,
    /// The checks that are items, and so need no function around them.
    pub items: TokenStream,
    /// Whether it is the body of a kernel, to which the runner gives `local("outside")`.
    pub has_outside: bool,
    /// Where the user first wrote each constant.
    pub spans: HashMap<Constant, Span>,
}

impl Program {
    /// The code, or else the number of operations that it would have taken.
    pub fn emit(self, graph: &Graph, result: Code, runtime: &TokenStream) -> Result<TokenStream, usize> {
        let (mut roots, arithmetic) = (Vec::new(), local("arithmetic"));
        self.statements.iter().for_each(|code| code.collect_roots(&mut roots));
        let early = roots.len();
        result.collect_roots(&mut roots);
        let is_for_derivatives =
            |id: usize| matches!(graph.node(id).operator, Operator::Varying | Operator::Variable(_));
        let stripped = (0..graph.len()).any(is_for_derivatives).then(|| graph.stripped(&roots));
        let (graph, roots) = stripped.as_ref().map_or((graph, &roots), |(graph, roots)| (graph, roots));
        let cost = graph.cost(roots);
        let operations = cost.multiplications + cost.additions + cost.divisions - cost.delegated;
        if operations > MAX_OPERATIONS {
            return Err(operations);
        }
        let mut emitter = Emitter::with_early(graph, roots, early, runtime, quote!(#arithmetic.zero_and_one()));
        emitter.spans = self.spans;
        let mut roots = roots.iter().copied();
        for statement in self.statements {
            let tokens = statement.emit(&mut emitter, &mut roots, cost);
            emitter.statement(tokens);
        }
        let result = result.emit(&mut emitter, &mut roots, cost);
        let (element, items) = (self.likely_element.unwrap_or(quote!(_)), self.items);
        let typed = self.arithmetic.unwrap_or(quote!(#runtime::__private::Arithmetic::<#element>::NEW));
        let (body, demand) = (emitter.finish(result), graph.is_field.then(|| quote!(.field())));
        let may_fail =
            |id: usize| matches!(graph.node(id).operator, Operator::Loop(_) | Operator::Discrete(Discrete::Unless(_)));
        let outside = local("outside");
        let watch = (!self.has_outside && (0..graph.len()).any(may_fail))
            .then(|| quote!(let #outside = &#runtime::__private::Panics;));
        Ok(quote!({
            #items
            #watch
            let #arithmetic = #typed.commutative() #demand;
            #body
        }))
    }
}

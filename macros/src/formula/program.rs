//! The statements of a formula, kept until it is known which values are needed.

use crate::algebra::{Cost, Graph, Grid, Value};
use crate::emit::{Emitter, local};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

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

    /// The three counts of the whole formula, separated by commas.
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

    fn emit(self, emitter: &mut Emitter, cost: Cost) -> TokenStream {
        let fill = |hole: Hole| match hole {
            Hole::Scalar(value) => emitter.value(value),
            Hole::Grid(grid) => emitter.grid(&grid),
            Hole::Cost => {
                let counts = [cost.multiplications, cost.additions, cost.divisions].map(Literal::usize_suffixed);
                quote!(#(#counts),*)
            }
            Hole::Code(code) => code.emit(emitter, cost),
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
}

impl Program {
    pub fn roots(&self, result: &Code) -> Vec<Value> {
        let mut roots = Vec::new();
        self.statements.iter().chain([result]).for_each(|code| code.collect_roots(&mut roots));
        roots
    }

    pub fn emit(self, graph: &Graph, result: Code, runtime: &TokenStream) -> TokenStream {
        let (roots, arithmetic) = (self.roots(&result), local("arithmetic"));
        let cost = graph.cost(&roots);
        let mut emitter = Emitter::new(graph, &roots, runtime, quote!(#arithmetic.zero_and_one()));
        for statement in self.statements {
            let tokens = statement.emit(&mut emitter, cost);
            emitter.statement(tokens);
        }
        let result = result.emit(&mut emitter, cost);
        let typed = self.arithmetic.unwrap_or(quote!(#runtime::__private::Arithmetic::<_>::NEW));
        let body = emitter.finish(result);
        quote!({
            let #arithmetic = #typed.commutative();
            #body
        })
    }
}

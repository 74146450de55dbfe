//! Turns the live part of a graph into straight-line Rust.

use crate::graph::{Constant, Function, Graph, Node, NodeId, Operator, Overflow, Routine, Value};
use crate::linear::Grid;
use crate::syntax::literal;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::{HashMap, HashSet};

/// A value used once is written inside its user, since rustc is slow on thousands of variables. This bounds the
/// depth that results.
const MAX_INLINE_DEPTH: usize = 12;
/// Each `let` opens a scope, and some thousands of those overflow the compiler's stack. So one declares this many.
const VARIABLES_PER_LET: usize = 128;

/// A local of the expansion. Hygiene hides it from the user's locals, the prefix from their items.
pub fn local(name: impl std::fmt::Display) -> Ident {
    Ident::new(&format!("__sm_{name}"), Span::mixed_site())
}

/// The local that holds a node. An input keeps its name when the graph is copied.
pub fn name(graph: &Graph, value: Value) -> Ident {
    graph.input_number(value).map_or_else(|| local(value.node), |number| local(format_args!("in{number}")))
}

/// The local that holds what a direction needs of a length.
fn measure(length: NodeId) -> Ident {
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

/// An expression that waits for its only user.
struct Pending {
    tokens: TokenStream,
    depth: usize,
    is_infix: bool,
}

/// Writes statements in graph order. The caller binds each input to its [`name`], and for constants and
/// routines also the runtime's `Arithmetic` to `local("arithmetic")`.
pub struct Emitter<'a> {
    graph: &'a Graph,
    uses: Vec<usize>,
    pending: Vec<Option<Pending>>,
    statements: Vec<TokenStream>,
    variables: Vec<Ident>,
    runtime: &'a TokenStream,
    element: Ident,
    /// Where the user wrote each constant, for the error if the element type lacks it.
    pub spans: HashMap<Constant, Span>,
}

impl<'a> Emitter<'a> {
    /// `roots` lists every later request for a value, and `zero_and_one` is that pair of numbers.
    pub fn new(graph: &'a Graph, roots: &[Value], runtime: &'a TokenStream, zero_and_one: TokenStream) -> Self {
        let element = local("Element");
        let (zero, one) = (local(Value::ZERO.node), local(Value::ONE.node));
        let statements = vec![quote! {
            use #runtime::Element as #element;
            let (#zero, #one) = #zero_and_one;
        }];
        Self {
            graph,
            uses: graph.uses(roots),
            pending: Vec::new(),
            statements,
            variables: Vec::new(),
            runtime,
            element,
            spans: HashMap::new(),
        }
    }

    pub fn statement(&mut self, tokens: TokenStream) {
        self.statements.push(tokens);
    }

    pub fn value(&mut self, value: Value) -> TokenStream {
        while self.pending.len() <= value.node {
            self.emit_next();
        }
        let Pending { tokens, is_infix, .. } = self.take(value.node);
        let element = &self.element;
        match value.negated {
            true if self.graph.history(value.node).is_flipped => self.flipped_if(true, &tokens),
            true => quote!(#element::negate(#tokens)),
            // In an array, clippy would take a bare operator for a missing comma.
            false if is_infix => quote!((#tokens)),
            false => tokens,
        }
    }

    fn values(&mut self, values: &[Value]) -> Vec<TokenStream> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// The grid as nested arrays.
    pub fn grid(&mut self, grid: &Grid) -> TokenStream {
        nested(grid, |value| self.value(value))
    }

    pub fn finish(self, result: TokenStream) -> TokenStream {
        let declarations = self.variables.chunks(VARIABLES_PER_LET).map(|names| quote!(let (#(#names,)*);));
        let statements = &self.statements;
        quote!({ #(#declarations)* #(#statements)* #result })
    }

    fn take(&mut self, id: NodeId) -> Pending {
        let named =
            || Pending { tokens: name(self.graph, Value::of(id)).into_token_stream(), depth: 0, is_infix: false };
        self.pending[id].take().unwrap_or_else(named)
    }

    fn emit_next(&mut self) {
        let id = self.pending.len();
        let expression = if self.uses[id] == 0 { None } else { self.expression(id) };
        self.pending.push(match expression {
            Some(Pending { tokens, depth, .. }) if self.uses[id] > 1 || depth > MAX_INLINE_DEPTH => {
                let name = local(id);
                self.statements.push(quote!(#name = #tokens;));
                self.variables.push(name);
                None
            }
            inline => inline,
        });
    }

    /// `None` for what has a name already.
    fn expression(&mut self, id: NodeId) -> Option<Pending> {
        let (graph, runtime, arithmetic) = (self.graph, self.runtime, local("arithmetic"));
        let Node { operator, operands } = graph.node(id);
        let depth = || 1 + operands.iter().flat_map(|x| &self.pending[x.node]).map(|x| x.depth).max().unwrap_or(0);
        let depth = match operator {
            Operator::Zero | Operator::One | Operator::Input(_) => return None,
            _ => depth(),
        };
        let tokens = match *operator {
            Operator::Constant(index) => self.constant(graph.constant_at(index)),
            Operator::Call(Function::Sin | Function::Cos) if let Some(pair) = self.sine_and_cosine(id) => {
                if pair.iter().all(|&member| member >= id) {
                    let (angle, [sine, cosine]) = (self.value(operands[0]), pair.map(local));
                    self.statement(quote!(let (#sine, #cosine) = #runtime::Real::sin_cos(#angle);));
                }
                return None;
            }
            Operator::Call(function) => {
                let (name, operands) = (format_ident!("{}", function.name()), self.values(operands));
                quote!(#runtime::math::#name(#(#operands),*))
            }
            Operator::Length => {
                let (square, entries, length, measure) =
                    (self.value(operands[0]), self.values(&operands[1..]), local(id), measure(id));
                self.statement(quote!(let (#length, #measure) = #arithmetic.length(#square, [#(#entries),*]);));
                return None;
            }
            Operator::Direction => {
                let (entry, measure) = (self.value(operands[0]), measure(operands[1].node));
                quote!(#measure.direction(#entry))
            }
            Operator::Heading if graph.node(operands[1].node).operator == Operator::Length => {
                let (entry, measure) = (self.value(operands[0]), measure(operands[1].node));
                quote!(#measure.heading(#entry))
            }
            Operator::Heading => {
                let operands = self.values(operands);
                quote!(#arithmetic.heading(#(#operands),*))
            }
            Operator::Less | Operator::LessEqual | Operator::Equal => {
                let operands = self.values(operands);
                match operator {
                    Operator::Less => quote!(#runtime::Real::less(#(#operands),*)),
                    Operator::LessEqual => quote!(#runtime::Real::less_equal(#(#operands),*)),
                    _ => quote!(#runtime::Real::equal(#(#operands),*)),
                }
            }
            Operator::And => {
                let [a, b] = [operands[0], operands[1]].map(|condition| self.condition(condition));
                quote!(#runtime::__private::ops::BitAnd::bitand(#a, #b))
            }
            Operator::Select => {
                let (sides, condition) = (self.values(&operands[1..]), self.condition(operands[0]));
                quote!(#runtime::Real::select(#condition, #(#sides),*))
            }
            Operator::Routine(routine) => {
                let grids = Grid::split(operands, &routine.operand_shapes());
                let operands: Vec<TokenStream> = grids.iter().map(|grid| self.grid(grid)).collect();
                let (results, method) = (self.results(routine, id), routine_method(routine));
                self.statement(quote!(let #results = #arithmetic.#method(#(#operands),*);));
                return None;
            }
            Operator::Output(_) => return None,
            _ => return self.arithmetic(id, depth),
        };
        Some(Pending { tokens, depth, is_infix: false })
    }

    fn arithmetic(&mut self, id: NodeId, depth: usize) -> Option<Pending> {
        let (graph, history) = (self.graph, self.graph.history(id));
        let Node { operator, operands: values } = graph.node(id);
        let overflow = if graph.is_field { Overflow::Checked } else { history.overflow };
        let is_infix = overflow == Overflow::Checked
            && matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply);
        let enclose =
            |Pending { tokens, is_infix: nested, .. }| if is_infix && nested { quote!((#tokens)) } else { tokens };
        let operands: Vec<TokenStream> = values.iter().map(|value| enclose(self.take(value.node))).collect();
        let (element, runtime, wraps) = (&self.element, self.runtime, overflow == Overflow::Wrapping);
        let call = |name: TokenStream| quote!(#runtime::__private::#name::<#wraps, _>(#(#operands),*));
        let tokens = match (operator, &operands[..]) {
            (Operator::Add, [a, b]) if is_infix => quote!(#a + #b),
            (Operator::Subtract, [a, b]) if is_infix => quote!(#a - #b),
            (Operator::Multiply, [a, b]) if is_infix => quote!(#a * #b),
            (Operator::AddProduct, _) if overflow == Overflow::Checked => quote!(#element::add_product(#(#operands),*)),
            (Operator::SubtractProduct, _) if graph.is_field => quote!(#element::subtract_product(#(#operands),*)),
            (Operator::Add, _) => call(quote!(sum)),
            (Operator::Subtract, _) => call(quote!(difference)),
            (Operator::Multiply, _) => call(quote!(product)),
            (Operator::AddProduct, _) => call(quote!(add_product)),
            (Operator::SubtractProduct, _) => call(quote!(subtract_product)),
            (Operator::Divide, [a, b]) if graph.is_field => quote!(#runtime::Field::quotient(#a, #b)),
            (Operator::Divide, [a, b]) => {
                // Division does not wrap, so it takes the numbers that the user wrote.
                let [above, below] = [values[0], values[1]].map(|operand| graph.history(operand.node).is_flipped);
                let (a, b) = (self.flipped_if(above, a), self.flipped_if(below, b));
                let is_turned = history.is_flipped != (above != below);
                self.flipped_if(above != below, &quote!(#runtime::__private::quotient::<#is_turned, _>(#a, #b)))
            }
            (Operator::Reciprocal, [a]) => quote!(#runtime::Field::reciprocal(#a)),
            _ => return None,
        };
        Some(Pending { tokens, depth, is_infix })
    }

    fn constant(&self, constant: &Constant) -> TokenStream {
        let (runtime, arithmetic) = (self.runtime, local("arithmetic"));
        let span = self.spans.get(constant).copied().unwrap_or_else(Span::call_site);
        match constant {
            Constant::Literal(decimal) | Constant::Wide(decimal) => {
                let number = literal(decimal, false, span, runtime);
                let method = if let Constant::Wide(_) = constant { quote!(wide) } else { quote!(widen) };
                quote!(#arithmetic.#method(#number))
            }
            Constant::SignedMinimum(decimal) => {
                let number = literal(decimal, true, span, runtime);
                quote!(#runtime::__private::flip(#arithmetic.widen(#number)))
            }
            Constant::Epsilon => quote!(#arithmetic.widen(#runtime::Real::EPSILON)),
            Constant::WideEpsilon => quote!(#arithmetic.wide(#runtime::Real::EPSILON)),
            Constant::MinPositive => quote!(#arithmetic.widen(#runtime::Real::MIN_POSITIVE)),
        }
    }

    fn condition(&mut self, condition: Value) -> TokenStream {
        let tokens = self.take(condition.node).tokens;
        if condition.negated { quote!(!#tokens) } else { tokens }
    }

    /// The sine and the cosine of this node's angle, if both are needed.
    fn sine_and_cosine(&self, id: NodeId) -> Option<[NodeId; 2]> {
        let find = |function: Function| {
            let node = Node { operator: Operator::Call(function), operands: self.graph.node(id).operands.clone() };
            self.graph.find(&node).filter(|&id| self.uses[id] > 0)
        };
        Some([find(Function::Sin)?, find(Function::Cos)?])
    }

    /// A pattern that binds the outputs that are needed.
    fn results(&self, routine: Routine, call: NodeId) -> TokenStream {
        let shapes = routine.result_shapes();
        let output = |k: usize| {
            let found = self.graph.find(&Node { operator: Operator::Output(k), operands: vec![Value::of(call)] });
            found.filter(|&id| self.uses[id] > 0).map_or(Value::ZERO, Value::of)
        };
        let outputs: Vec<Value> = (0..shapes.iter().map(|(rows, columns)| rows * columns).sum()).map(output).collect();
        let patterns = Grid::split(&outputs, &shapes).into_iter().map(|grid| pattern(self.graph, &grid));
        quote!((#(#patterns),*))
    }

    fn flipped_if(&self, condition: bool, value: &TokenStream) -> TokenStream {
        let runtime = self.runtime;
        if condition { quote!(#runtime::__private::flip(#value)) } else { value.clone() }
    }
}

fn routine_method(routine: Routine) -> TokenStream {
    match routine {
        Routine::Product(..) => quote!(product),
        Routine::Inverse(_) => quote!(inverse),
        Routine::Determinant(_) => quote!(determinant),
        Routine::ClosedDeterminant(_) => quote!(closed_determinant),
        Routine::Polar(_, is_rotation) => quote!(polar::<#is_rotation, _>),
        Routine::Svd(rows, columns) => {
            let count = Literal::usize_unsuffixed(rows.min(columns));
            quote!(svd::<#count, _, _>)
        }
        Routine::SymmetricEigen(_) => quote!(symmetric_eigen),
        Routine::Cofactors(_) => quote!(cofactors),
        Routine::Diagonalised(_) => quote!(diagonalised),
        Routine::SemidefiniteInverse(_) => quote!(semidefinite_inverse),
        Routine::LowerPower => quote!(lower_power),
        Routine::Pullback(_) => unreachable!("rules are stripped"),
    }
}

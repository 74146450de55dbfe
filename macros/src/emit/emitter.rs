//! Writes each node as an expression or a statement.

use super::names::{local, measure, name, nested, pattern};
use super::parts::Parts;
use crate::graph::{Constant, Function, Graph, Node, NodeId, Operator, Overflow, Routine, Value};
use crate::linear::Grid;
use crate::syntax::literal;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::{HashMap, HashSet};
use std::mem::take;

/// A value used once is written inside its user, since rustc is slow on thousands of variables. This bounds the
/// depth that results.
const MAX_INLINE_DEPTH: usize = 12;
/// Each `let` opens a scope, and some thousands of those overflow the compiler's stack. So one declares this many.
const VARIABLES_PER_LET: usize = 128;

/// An expression that waits for its only user.
struct Pending {
    tokens: TokenStream,
    depth: usize,
    is_infix: bool,
}

/// Writes statements in graph order. The caller binds each input to its [`name`], and for constants and
/// routines also the runtime's `Arithmetic` to `local("arithmetic")`.
pub struct Emitter<'a> {
    pub(super) graph: &'a Graph,
    uses: Vec<usize>,
    pending: Vec<Option<Pending>>,
    statements: Vec<TokenStream>,
    variables: Vec<Ident>,
    parts: Parts,
    /// Whether the statements are those of a part, and the nodes that have been put in the arrays for parts to read.
    is_in_part: bool,
    handed_in: HashSet<NodeId>,
    pub(super) runtime: &'a TokenStream,
    element: Ident,
    /// Where the user wrote each constant, for the error if the element type lacks it.
    pub spans: HashMap<Constant, Span>,
}

impl<'a> Emitter<'a> {
    /// `roots` lists every later request for a value, and `zero_and_one` is that pair of numbers.
    pub fn new(graph: &'a Graph, roots: &[Value], runtime: &'a TokenStream, zero_and_one: TokenStream) -> Self {
        Self::with_early(graph, roots, 0, runtime, zero_and_one)
    }

    /// The same, where the first `early` roots are asked for before all inputs are bound.
    pub fn with_early(
        graph: &'a Graph,
        roots: &[Value],
        early: usize,
        runtime: &'a TokenStream,
        zero_and_one: TokenStream,
    ) -> Self {
        let element = local("Element");
        let (zero, one) = (local(Value::ZERO.node), local(Value::ONE.node));
        let mut statements = vec![quote! {
            use #runtime::Element as #element;
            let (#zero, #one) = #zero_and_one;
        }];
        let uses = graph.uses(roots);
        let parts = Parts::new(graph, &uses, roots, early);
        if !parts.ranges.is_empty() {
            let (memory, masks, slots, count) = (local("memory"), local("masks"), parts.slots, parts.conditions.len());
            let blank = if count > 0 { quote!(#runtime::Mask::uniform(false)) } else { quote!(()) };
            statements.push(quote!(let (#memory, #masks) = (&mut [#zero; #slots], &mut [#blank; #count]);));
        }
        Self {
            graph,
            uses,
            pending: Vec::new(),
            statements,
            variables: Vec::new(),
            parts,
            is_in_part: false,
            handed_in: HashSet::new(),
            runtime,
            element,
            spans: HashMap::new(),
        }
    }

    pub fn statement(&mut self, tokens: TokenStream) {
        self.statements.push(tokens);
    }

    pub fn value(&mut self, value: Value) -> TokenStream {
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
        let body = body(&self.variables, &self.statements);
        quote!({ #body #result })
    }

    fn take(&mut self, id: NodeId) -> Pending {
        while self.pending.len() <= id {
            self.emit_next();
        }
        self.pending[id].take().unwrap_or_else(|| {
            let is_own = self.parts.owners.contains_key(&id);
            let tokens = self.slot(id).filter(|_| is_own || self.is_in_part);
            let tokens = tokens.unwrap_or_else(|| name(self.graph, Value::of(id)).into_token_stream());
            Pending { tokens, depth: 0, is_infix: false }
        })
    }

    /// The place of a node that enters or leaves a part.
    fn slot(&self, id: NodeId) -> Option<TokenStream> {
        let (array, index) = match self.parts.numbers.get(&id) {
            Some(index) => (local("memory"), index),
            None => (local("masks"), self.parts.conditions.get(&id)?),
        };
        Some(quote!(#array[#index]))
    }

    fn emit_next(&mut self) {
        let id = self.pending.len();
        let range = self.parts.owners.get(&id).map_or(id..id + 1, |&part| self.parts.ranges[part].clone());
        self.pending.resize_with(range.end, || None);
        let (members, others): (Vec<NodeId>, _) = range.partition(|id| self.parts.owners.contains_key(id));
        others.into_iter().for_each(|id| self.emit(id));
        if !members.is_empty() {
            self.emit_part(&members);
        }
    }

    fn emit(&mut self, id: NodeId) {
        let (expression, slot) = (if self.uses[id] == 0 { None } else { self.expression(id) }, self.slot(id));
        match (expression, slot) {
            (Some(Pending { tokens, .. }), Some(slot)) if self.is_in_part => self.statement(quote!(#slot = #tokens;)),
            (Some(Pending { tokens, depth, .. }), slot)
                if self.uses[id] > 1 || depth > MAX_INLINE_DEPTH || slot.is_some() =>
            {
                let name = local(id);
                self.statements.push(quote!(#name = #tokens;));
                self.variables.push(name);
            }
            (inline, _) => self.pending[id] = inline,
        }
    }

    fn emit_part(&mut self, members: &[NodeId]) {
        let graph = self.graph;
        for operand in members.iter().flat_map(|&id| &graph.node(id).operands) {
            if !self.parts.owners.contains_key(&operand.node) && self.handed_in.insert(operand.node) {
                let (slot, name) = (self.slot(operand.node), name(graph, *operand));
                self.statement(quote!(#slot = #name;));
            }
        }
        let outer = (take(&mut self.variables), take(&mut self.statements));
        self.is_in_part = true;
        members.iter().for_each(|&id| self.emit(id));
        self.is_in_part = false;
        let body = body(&self.variables, &self.statements);
        (self.variables, self.statements) = outer;
        let (runtime, element, slots, count) =
            (self.runtime, &self.element, self.parts.slots, self.parts.conditions.len());
        let (part, memory, masks) = (local("part"), local("memory"), local("masks"));
        let (bound, mask) = match count {
            0 => (if graph.is_field { quote!(Field) } else { quote!(Element) }, quote!(())),
            _ => (quote!(Real), quote!(#element::Mask)),
        };
        self.statement(quote!({
            #[inline(always)]
            fn #part<#element: #runtime::#bound>(#memory: &mut [#element; #slots], #masks: &[#mask; #count]) { #body }
            #runtime::__private::run_part(#memory, #masks, #part);
        }));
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
            Operator::Discrete(operation) => self.discrete(operation, id)?,
            Operator::Loop(index) => {
                self.repeat(index, id);
                return None;
            }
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

    pub(super) fn condition(&mut self, condition: Value) -> TokenStream {
        if condition.is_trivial() {
            let (arithmetic, holds) = (local("arithmetic"), !condition.negated);
            return quote!(#arithmetic.mask(#holds));
        }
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
        let output = |k: usize| self.output(call, k).map_or(Value::ZERO, Value::of);
        let outputs: Vec<Value> = (0..shapes.iter().map(|(rows, columns)| rows * columns).sum()).map(output).collect();
        let patterns = Grid::split(&outputs, &shapes).into_iter().map(|grid| pattern(self.graph, &grid));
        quote!((#(#patterns),*))
    }

    /// The node of a result, if it is needed.
    pub(super) fn output(&self, call: NodeId, k: usize) -> Option<NodeId> {
        self.graph
            .find(&Node { operator: Operator::Output(k), operands: vec![Value::of(call)] })
            .filter(|&id| self.uses[id] > 0)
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

fn body(variables: &[Ident], statements: &[TokenStream]) -> TokenStream {
    let declarations = variables.chunks(VARIABLES_PER_LET).map(|names| quote!(let (#(#names,)*);));
    quote!(#(#declarations)* #(#statements)*)
}

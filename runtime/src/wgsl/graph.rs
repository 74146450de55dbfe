//! The record of what a kernel does. A symbol must be `Copy` and have constants, so the record is the thread's own.

use core::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::vec::Vec;

/// A shader's compiler takes minutes for more.
pub const MAX_NODES: usize = 40_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// The bits of an `f64` that the element holds exactly.
    Number(u64),
    Bits(u32),
    Flag(bool),
    Node(usize),
}

/// Which of an argument's numbers, or of its integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    pub is_integer: bool,
    pub position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// WGSL, in which `{0}` is an operand, `{T}` the element, and `$name` a helper.
    Text(&'static str),
    /// A condition, the value where it holds, and the value elsewhere.
    Select,
    /// Of an argument. That of a slice has an index for its operand.
    Read(usize, Word),
    Length(usize),
    /// A variable of a loop, at the start of a step. The node of its first variable names the loop.
    Carried {
        first: usize,
        position: usize,
    },
    /// Its operands are the first values of its variables, and then the next ones. The first variable says whether it goes on.
    Loop {
        first: usize,
    },
    /// A variable, once its operand has ended.
    After(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub operation: Operation,
    pub operands: Vec<Value>,
}

/// How `select` lists the numbers of a state, and puts others in their place.
#[derive(Debug, Default)]
pub struct Exchange {
    pub taken: Vec<Value>,
    pub given: Vec<Value>,
}

#[derive(Debug)]
pub struct Graph {
    pub nodes: Vec<Node>,
    known: HashMap<Node, usize>,
    /// The powers of two that keep other numbers in range.
    scales: HashSet<Value>,
    /// Whether Rust would have panicked so far.
    pub has_failed: Value,
    pub exchange: Option<Exchange>,
}

impl Graph {
    fn new() -> Self {
        Self {
            nodes: Vec::new(),
            known: HashMap::new(),
            scales: HashSet::new(),
            has_failed: Value::Flag(false),
            exchange: None,
        }
    }

    pub const fn is_full(&self) -> bool {
        self.nodes.len() > MAX_NODES
    }
}

std::thread_local! {
    static GRAPH: RefCell<Graph> = RefCell::new(Graph::new());
}

pub fn with_graph<O>(work: impl FnOnce(&mut Graph) -> O) -> O {
    GRAPH.with_borrow_mut(work)
}

pub fn record<O>(work: impl FnOnce() -> O) -> (Graph, O) {
    let outer = GRAPH.replace(Graph::new());
    let result = work();
    (GRAPH.replace(outer), result)
}

/// Equal nodes are one. A full graph takes no more, and is then of no use.
pub fn node(operation: Operation, operands: &[Value]) -> Value {
    with_graph(|graph| {
        if graph.is_full() {
            return Value::Node(0);
        }
        Value::Node(*graph.known.entry(Node { operation, operands: operands.into() }).or_insert_with_key(|node| {
            graph.nodes.push(node.clone());
            graph.nodes.len() - 1
        }))
    })
}

pub fn text(template: &'static str, operands: &[Value]) -> Value {
    node(Operation::Text(template), operands)
}

pub fn select(condition: Value, yes: Value, no: Value) -> Value {
    match condition {
        Value::Flag(holds) => {
            if holds {
                yes
            } else {
                no
            }
        }
        _ if yes == no => yes,
        _ => made_of(node(Operation::Select, &[condition, yes, no]), [yes, no]),
    }
}

pub fn is_scale(value: Value) -> bool {
    with_graph(|graph| graph.scales.contains(&value))
}

pub fn as_scale(value: Value) -> Value {
    with_graph(|graph| graph.scales.extend(matches!(value, Value::Node(_)).then_some(value)));
    value
}

/// What is made of nothing but scales and constants is a scale.
pub fn made_of(value: Value, parts: [Value; 2]) -> Value {
    let is_own = parts.into_iter().any(is_scale)
        && parts.into_iter().all(|part| is_scale(part) || matches!(part, Value::Number(_)));
    if is_own { as_scale(value) } else { value }
}

pub fn not(flag: Value) -> Value {
    if let Value::Flag(holds) = flag { Value::Flag(!holds) } else { text("!{0}", &[flag]) }
}

/// "And", or with `true` "or": that constant decides alone.
pub fn joined(decides: bool, a: Value, b: Value) -> Value {
    match (a, b) {
        (Value::Flag(holds), other) | (other, Value::Flag(holds)) => {
            if holds == decides {
                Value::Flag(holds)
            } else {
                other
            }
        }
        _ if a == b => a,
        _ => text(if decides { "{0} | {1}" } else { "{0} & {1}" }, &[a, b]),
    }
}

/// Takes steps on the state while a flag holds, which each step returns anew, and while nothing has failed.
pub fn repeat(starts: Value, state: &mut Vec<Value>, step: impl FnOnce(&mut Vec<Value>) -> Value) {
    let (first, has_failed) = with_graph(|graph| (graph.nodes.len(), graph.has_failed));
    if starts == Value::Flag(false) {
        return;
    }
    let count = state.len() + 2;
    let carried = Vec::from_iter((0..count).map(|position| node(Operation::Carried { first, position }, &[])));
    let firsts = [&[joined(false, starts, not(has_failed)), has_failed], &state[..]].concat();
    state.copy_from_slice(&carried[2..]);
    with_graph(|graph| graph.has_failed = Value::Flag(false));
    let (goes_on, fails) = (step(state), with_graph(|graph| graph.has_failed));
    let nexts = [
        &[joined(false, goes_on, not(fails)), if fails == Value::Flag(false) { carried[1] } else { fails }],
        &state[..],
    ]
    .concat();
    let whole = node(Operation::Loop { first }, &[&firsts[..], &nexts].concat());
    let last = |k: usize| if nexts[k] == carried[k] { firsts[k] } else { node(Operation::After(k), &[whole]) };
    let has_failed = last(1);
    *state = (2..count).map(last).collect();
    with_graph(|graph| graph.has_failed = has_failed);
}

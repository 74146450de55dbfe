//! Runs a kernel on symbols.

#![allow(missing_docs, missing_debug_implementations, clippy::missing_errors_doc, reason = "only devices see it")]

use super::error::Error;
use super::graph::{Graph, Operation, Value, Word, node, record};
use super::print::Printer;
use super::symbol::{Bits, Symbol};
use crate::Real;
use crate::batch::signature::{Kernel, Outside, Role, Signature};
use crate::expansion::{Panics, Watch};
use crate::item::words::{each_word, from_words};
use crate::item::{Kind, Outline, Over};
use crate::number::Float;
use crate::number::integers::{Integers, OnIntegers};
use core::cell::Cell;
use std::string::String;
use std::vec::Vec;

/// One number or integer of an item, and its offset in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub kind: Kind,
    pub offset: usize,
}

/// An argument, or the result.
pub struct Port {
    pub name: &'static str,
    pub role: Role,
    pub(super) outline: Outline,
    /// The bytes of an item, or of an entry of a slice. A formula takes each part of a long array for an entry.
    pub size: usize,
    /// How many entries one of the slice's own makes.
    pub parts: usize,
    pub leaves: Vec<Leaf>,
}

fn list(outline: &Outline, offset: usize, leaves: &mut Vec<Leaf>) -> Option<()> {
    match *outline {
        Outline::Opaque => return None,
        Outline::Scalar(kind) => leaves.push(Leaf { kind, offset }),
        Outline::Matrix { rows, columns, kind, stride } => {
            leaves.extend((0..rows * columns).map(|k| Leaf { kind, offset: offset + k * stride }))
        }
        Outline::Array { length, part, stride } => {
            (0..length).try_for_each(|k| list(part, offset + k * stride, leaves))?
        }
        Outline::Record { fields, .. } => {
            fields.iter().try_for_each(|(_, own, field)| list(field, offset + own, leaves))?
        }
    }
    Some(())
}

impl Port {
    fn new(name: &'static str, role: Role, outline: Outline, size: usize) -> Option<Self> {
        let mut leaves = Vec::new();
        list(&outline, 0, &mut leaves).map(|()| Self { name, role, outline, size, parts: 1, leaves })
    }

    fn position_of(&self, Word { is_integer, position }: Word) -> usize {
        (0..self.leaves.len())
            .filter(|&k| (self.leaves[k].kind != Kind::Number) == is_integer)
            .nth(position)
            .unwrap_or(0)
    }
}

/// What a kernel reads. An integer of any kind is read as a `u32`.
#[derive(Clone, Copy, Debug)]
pub enum Read<'a> {
    /// A leaf of an argument, or of a slice's entry at this index.
    Leaf(usize, usize, Option<&'a str>),
    Length(usize),
}

pub struct Body {
    pub statements: String,
    /// An expression for each leaf.
    pub results: Vec<String>,
    /// Whether Rust would have panicked, if it can.
    pub has_failed: Option<String>,
}

pub struct Traced {
    pub name: &'static str,
    pub is_double: bool,
    pub arguments: Vec<Port>,
    pub result: Port,
    graph: Graph,
    roots: Vec<Value>,
}

/// It keeps how many numbers the kernel takes for an entry of each slice.
struct Asked(Vec<Cell<usize>>);

impl Watch for Asked {
    fn fail(&self, why: &'static str) {
        Panics.fail(why);
    }

    fn has_failed(&self) -> bool {
        false
    }
}

impl<F: Float> Outside<Symbol<F>> for Asked {
    fn integer(&self, argument: usize, entry: Option<Bits>, position: usize) -> Option<Bits> {
        Some(Bits(node(
            Operation::Read(argument, Word { is_integer: true, position }),
            entry.map(|index| index.0).as_slice(),
        )))
    }

    fn length(&self, argument: usize, each: usize) -> Option<Bits> {
        let length = Bits(node(Operation::Length(argument), &[]));
        Some(if each == 1 { length } else { Integers::apply_constant(OnIntegers::Multiply, length, each as u32) })
    }

    fn entry<E: Over<Symbol<F>>>(&self, argument: usize, _: &[E], index: Bits) -> Option<E> {
        self.0[argument].set(E::WORDS);
        let word = |position: usize| {
            Symbol::of(node(Operation::Read(argument, Word { is_integer: false, position }), &[index.0]))
        };
        Some(from_words(&Vec::from_iter((0..E::WORDS).map(word))))
    }
}

impl Traced {
    pub fn new<T: Real, K: Kernel<T, P, Out>, P: Signature<T>, Out: Over<T>>() -> Result<Self, Error> {
        let (kernel, mut ports) = (K::NAME, Vec::new());
        if !T::FLOATS.is_plain() {
            return Err(Error::Element);
        }
        P::outlines(&mut |role, outline, size| ports.push(Port::new(K::NAMES[ports.len()], role, outline, size)));
        let result = Port::new("the result", Role::Each, Out::OUTLINE, size_of::<Out>())
            .ok_or(Error::Type { kernel, name: "the result" })?;
        let arguments = ports.into_iter().zip(K::NAMES).map(|(port, name)| port.ok_or(Error::Type { kernel, name }));
        let mut arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let has_integers = arguments.iter().flat_map(|port| &port.leaves).any(|leaf| leaf.kind != Kind::Number);
        if const { K::IS_SCALAR || !K::IS_FORMULA && (P::HAS_OTHERS || Out::INTEGERS > 0) }
            || has_integers && !K::IS_FORMULA
        {
            return Err(Error::PlainRust { kernel });
        }
        let (asked, mut counts) =
            (Asked(std::vec![Cell::new(usize::MAX); arguments.len()]), std::vec![0..; arguments.len()]);
        let (graph, roots) = record(|| {
            let given = P::filled(0, &mut |argument| {
                let word = Word { is_integer: false, position: counts[argument].next().unwrap_or(0) };
                Symbol::<T::Float>::of(node(Operation::Read(argument, word), &[]))
            })?;
            let ((lanes, integers), mut numbers) = (K::lanes(&given, &asked), Vec::new());
            each_word::<Out, _>(lanes, |_, word| numbers.push(word.0));
            let (mut numbers, mut integers) = (numbers.into_iter(), integers.as_ref().iter().map(|bits| bits.0));
            result
                .leaves
                .iter()
                .map(|leaf| if leaf.kind == Kind::Number { numbers.next() } else { integers.next() })
                .collect::<Option<Vec<Value>>>()
        });
        for (port, words) in arguments.iter_mut().zip(asked.0) {
            while let Outline::Array { length, part, stride } = port.outline
                && port.leaves.iter().filter(|leaf| leaf.kind == Kind::Number).count() > words.get()
            {
                port.leaves.truncate(port.leaves.len() / length);
                (port.outline, port.size, port.parts) = (*part, stride, port.parts * length);
            }
        }
        let roots = roots.filter(|_| !graph.is_full()).ok_or(Error::TooLarge { kernel })?;
        Ok(Self { name: kernel, is_double: Symbol::<T::Float>::IS_DOUBLE, arguments, result, graph, roots })
    }

    pub fn has_loops(&self) -> bool {
        self.graph.nodes.iter().any(|node| matches!(node.operation, Operation::Loop { .. }))
    }

    pub fn may_fail(&self) -> bool {
        self.graph.has_failed != Value::Flag(false)
    }

    /// Its variables are `v1`, `v2` and so on, and it calls [`helpers`](super::backend::helpers).
    pub fn body(&self, read: impl Fn(Read<'_>) -> String) -> Body {
        let read = |operation: Operation, index: Option<&str>| match operation {
            Operation::Read(argument, word) => {
                read(Read::Leaf(argument, self.arguments[argument].position_of(word), index))
            }
            Operation::Length(argument) => read(Read::Length(argument)),
            _ => String::new(),
        };
        let roots = [&self.roots[..], &[self.graph.has_failed]].concat();
        let (statements, mut results) = Printer::print(&self.graph, &roots, self.is_double, &read);
        Body { has_failed: results.pop().filter(|_| self.may_fail()), statements, results }
    }
}

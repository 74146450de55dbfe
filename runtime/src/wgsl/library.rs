//! The helpers that a kernel's text calls.

use super::elementary::by_name;
use super::graph::{Operation, Word, node, record};
use super::print::{Printer, element_name};
use super::symbol::Symbol;
use crate::number::Float;
use std::collections::BTreeSet;
use std::format;
use std::string::String;
use std::vec::Vec;

const WRITTEN: &str = include_str!("helpers.wgsl");

fn definition<F: Float>(name: &str) -> Option<String> {
    let (is_double, element) = (Symbol::<F>::IS_DOUBLE, element_name(Symbol::<F>::IS_DOUBLE));
    let mut written = WRITTEN.split_inclusive("\n}").filter_map(|text| text.find("fn ").map(|start| &text[start..]));
    if let Some(text) = written.find(|text| text.starts_with(&format!("fn ${name}("))) {
        return Some(text.replace("{T}", element).replace("{down}", if is_double { " * 1e-280lf" } else { "" }) + "\n");
    }
    let read = |argument: usize| {
        Symbol::<F>::of(node(Operation::Read(argument, Word { is_integer: false, position: 0 }), &[]))
    };
    let (graph, found) = record(|| by_name(name, read(0), read(1)));
    let ((result, has_two), read) =
        (found?, |operation, _: Option<&str>| if let Operation::Read(0, _) = operation { "x" } else { "y" }.into());
    let (lines, results) = Printer::print(&graph, &[result.0], is_double, &read);
    let second = if has_two { format!(", y: {element}") } else { String::new() };
    Some(format!("fn ${name}(x: {element}{second}) -> {element} {{\n{lines}    return {};\n}}\n", results[0]))
}

fn called(text: &str) -> impl Iterator<Item = String> {
    text.split('$').skip(1).filter_map(|rest| Some(rest.split_once('(')?.0.into()))
}

/// The text, and then each helper that it needs. Their names get the prefix in place of `$`.
#[must_use]
pub fn helpers(text: &str, prefix: &str, is_double: bool) -> String {
    let (mut whole, mut pending, mut known) = (String::from(text), Vec::from_iter(called(text)), BTreeSet::new());
    while let Some(name) = pending.pop() {
        if known.insert(name.clone())
            && let Some(own) = if is_double { definition::<f64>(&name) } else { definition::<f32>(&name) }
        {
            pending.extend(called(&own));
            whole = whole + "\n" + &own;
        }
    }
    whole.replace('$', prefix)
}

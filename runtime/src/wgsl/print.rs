//! Writes a graph as statements, one for each operation, since naga overflows on deep expressions.

use super::graph::{Graph, Node, Operation, Value};
use super::regions::{COSTLY, Regions};
use std::collections::HashMap;
use std::format;
use std::string::String;
use std::vec::Vec;

/// The element's type in WGSL.
#[must_use]
pub const fn element_name(is_double: bool) -> &'static str {
    if is_double { "f64" } else { "f32" }
}

/// The text of a `Read`, which may have an index, or of a `Length`.
type Reader<'a> = &'a dyn Fn(Operation, Option<&str>) -> String;

pub struct Printer<'a> {
    graph: &'a Graph,
    regions: &'a Regions,
    is_double: bool,
    read: Reader<'a>,
    names: HashMap<usize, String>,
    /// The variables of each loop.
    variables: HashMap<usize, Vec<String>>,
    count: usize,
    depth: usize,
    text: String,
}

impl Printer<'_> {
    /// The statements, and then an expression for each root.
    pub fn print(graph: &Graph, roots: &[Value], is_double: bool, read: Reader<'_>) -> (String, Vec<String>) {
        let (regions, names, variables) = (&Regions::new(graph, roots), HashMap::new(), HashMap::new());
        let mut printer =
            Printer { graph, regions, is_double, read, names, variables, count: 0, depth: 1, text: String::new() };
        printer.region(0);
        let results = roots.iter().map(|&root| printer.value(root)).collect();
        (printer.text, results)
    }

    fn value(&self, value: Value) -> String {
        match value {
            Value::Node(id) => self.names[&id].clone(),
            Value::Bits(bits) => format!("{bits}u"),
            Value::Flag(holds) => format!("{holds}"),
            Value::Number(bits) => {
                let number = f64::from_bits(bits);
                let digits = if self.is_double { format!("{number:?}lf") } else { format!("{:?}f", number as f32) };
                match number {
                    // WGSL has no such constants.
                    _ if !number.is_finite() => format!("$from_bits({:#x}u)", (number as f32).to_bits()),
                    _ if number.is_sign_negative() => format!("({digits})"),
                    _ => digits,
                }
            }
        }
    }

    fn line(&mut self, line: &str) {
        self.text.extend(["    "].repeat(self.depth).into_iter().chain([line, "\n"]));
    }

    fn declare(&mut self, keyword: &str, expression: &str) -> String {
        self.count += 1;
        self.line(&format!("{keyword} v{} = {expression};", self.count));
        format!("v{}", self.count)
    }

    fn region(&mut self, region: usize) {
        for (position, &id) in self.regions.all[region].nodes.iter().enumerate().rev() {
            let Node { operation, operands } = &self.graph.nodes[id];
            let name = match *operation {
                Operation::Select if self.names.contains_key(&id) => continue,
                Operation::Select => {
                    let (regions, rest) =
                        (self.regions, self.regions.all[region].nodes[..=position].iter().rev().copied());
                    self.choices(
                        region,
                        &Vec::from_iter(rest.take_while(|&other| regions.rows[other] == regions.rows[id])),
                    );
                    continue;
                }
                Operation::Loop { first } => {
                    self.repeat(self.regions.within[&[region, id, 0]], first, operands);
                    self.variables.insert(id, self.variables[&first].clone());
                    continue;
                }
                Operation::Carried { first, position } => {
                    self.declare("let", &self.variables[&first][position].clone())
                }
                Operation::After(position) => {
                    let Value::Node(whole) = operands[0] else { continue };
                    self.variables[&whole][position].clone()
                }
                Operation::Read(..) | Operation::Length(_) if operands.is_empty() => (self.read)(*operation, None),
                Operation::Read(..) | Operation::Length(_) => {
                    self.declare("let", &(self.read)(*operation, Some(&self.value(operands[0]))))
                }
                Operation::Text(template) => {
                    let fill = |text: String, (k, &operand): (usize, &Value)| {
                        text.replace(&format!("{{{k}}}"), &self.value(operand))
                    };
                    let filled =
                        operands.iter().enumerate().fold(template.replace("{T}", element_name(self.is_double)), fill);
                    self.declare("let", &filled)
                }
            };
            self.names.insert(id, name);
        }
    }

    /// A side that is cheap is computed anyway.
    fn choices(&mut self, region: usize, row: &[usize]) {
        let (regions, nodes) = (self.regions, &self.graph.nodes);
        let sides = [1, 2].map(|side| regions.within.get(&[region, regions.rows[row[0]], side]).copied());
        let is_costly = sides.map(|side| side.is_some_and(|side| regions.all[side].weight >= COSTLY));
        (0..2)
            .filter(|&side| !is_costly[side])
            .for_each(|side| sides[side].into_iter().for_each(|side| self.region(side)));
        let condition = self.value(nodes[row[0]].operands[0]);
        let names = match is_costly {
            [false, false] => Vec::from_iter(row.iter().map(|&id| {
                let [yes, no] = [1, 2].map(|side| self.value(nodes[id].operands[side]));
                self.declare("let", &format!("select({no}, {yes}, {condition})"))
            })),
            _ => {
                // A variable takes its type from one side, so if both are costly that one always runs.
                let (taken, other) = if is_costly[0] { (0, 1) } else { (1, 0) };
                sides[other].filter(|_| is_costly[other]).into_iter().for_each(|side| self.region(side));
                let names = Vec::from_iter(
                    row.iter().map(|&id| self.declare("var", &self.value(nodes[id].operands[1 + other]))),
                );
                let values = Vec::from_iter(row.iter().map(|&id| nodes[id].operands[1 + taken]));
                self.block(
                    &format!("if {}{condition}", ["", "!"][taken]),
                    sides[taken].unwrap_or(region),
                    &names,
                    &values,
                );
                names
            }
        };
        self.names.extend(row.iter().copied().zip(names));
    }

    fn block(&mut self, head: &str, region: usize, names: &[String], values: &[Value]) {
        self.line(&format!("{head} {{"));
        self.depth += 1;
        self.region(region);
        names.iter().zip(values).for_each(|(name, &value)| self.line(&format!("{name} = {};", self.value(value))));
        self.depth -= 1;
        self.line("}");
    }

    fn repeat(&mut self, body: usize, first: usize, operands: &[Value]) {
        let (firsts, nexts) = operands.split_at(operands.len() / 2);
        let names = Vec::from_iter(firsts.iter().map(|&value| self.declare("var", &self.value(value))));
        self.variables.insert(first, names.clone());
        self.block(&format!("while {}", names[0]), body, &names, nexts);
    }
}

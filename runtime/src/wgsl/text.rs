//! A function with WGSL's own types.

use super::error::Error;
use super::library::helpers;
use super::names::{Scope, allowed};
use super::print::element_name;
use super::trace::{Body, Read, Traced};
use crate::Real;
use crate::batch::signature::{EntryPoint, Kernel, Role, Signature};
use crate::item::{Kind, Outline, Over};
use std::format;
use std::string::String;
use std::vec::Vec;

/// The text of a WGSL function with the kernel's name and arguments, and of the structs and helpers that it needs. All their
/// names start with the function's, so several such texts can stand in one shader. A name that WGSL has gets an underscore.
///
/// | In Rust | In WGSL |
/// |---|---|
/// | A vector of 2 to 4, a quaternion or a rotation | `vec3<f32>` and its kin |
/// | A matrix of 2 to 4 rows and columns | `mat3x2<f32>` and its kin, whose `m[j][i]` is the entry `(i, j)` |
/// | A longer vector or a pose; any other matrix | An array; an array of rows |
/// | A struct or a tuple | A struct, with the same fields or with `item0`, `item1` and so on |
/// | A slice | Two functions of yours, which a comment in the text names |
///
/// Where Rust would panic, as at an index out of range, it sets a private `bool` whose name ends in `_has_failed`.
///
/// # Errors
/// If the kernel cannot be written in WGSL.
pub fn function<T: Real, K: Kernel<T, P, Out>, P: Signature<T>, Out: Over<T>>(
    entry: EntryPoint<P, Out, K, T>,
) -> Result<String, Error> {
    function_named(entry, K::NAME)
}

/// The same under another name, for two kernels or two elements that would have one.
///
/// # Errors
/// If the kernel cannot be written in WGSL.
pub fn function_named<T: Real, K: Kernel<T, P, Out>, P: Signature<T>, Out: Over<T>>(
    _: EntryPoint<P, Out, K, T>,
    name: &str,
) -> Result<String, Error> {
    Traced::new::<T, K, P, Out>().map(|traced| written(&traced, &allowed(name, Scope::Module)))
}

fn written(traced: &Traced, name: &str) -> String {
    let mut types = Types { prefix: name, element: element_name(traced.is_double), structs: Vec::new() };
    let result = types.name(&traced.result.outline, "Result");
    let (mut parameters, mut notes, mut names) = (Vec::new(), String::new(), Vec::new());
    for port in &traced.arguments {
        let (mut own, ty) = (allowed(port.name, Scope::Parameter), types.name(&port.outline, "Tuple"));
        while names.contains(&own) || own.starts_with(&format!("{name}_")) {
            own.insert_str(0, if name.starts_with('a') { "b_" } else { "a_" });
        }
        if port.role == Role::Slice {
            notes +=
                &format!("// Define `fn {name}_{own}(index: u32) -> {ty}` and `fn {name}_{own}_length() -> u32`.\n");
            notes.extend(
                (port.parts > 1)
                    .then(|| format!("// That index counts parts, of which each entry has {}.\n", port.parts)),
            );
        } else {
            parameters.push(format!("{own}: {ty}"));
        }
        names.push(own);
    }
    let paths = Vec::from_iter(traced.arguments.iter().map(|port| paths(&port.outline)));
    let Body { statements, results, has_failed } = traced.body(|read| match read {
        Read::Length(argument) => format!("{name}_{}_length()", names[argument]),
        Read::Leaf(argument, leaf, index) => {
            let whole =
                index.map_or_else(|| names[argument].clone(), |index| format!("{name}_{}({index})", names[argument]));
            match traced.arguments[argument].leaves[leaf].kind {
                Kind::Number | Kind::Unsigned => whole + &paths[argument][leaf],
                Kind::Signed | Kind::Flag => format!("u32({whole}{})", paths[argument][leaf]),
            }
        }
    });
    let (value, mut failing) = (types.built(&traced.result.outline, "Result", &mut results.into_iter()), String::new());
    if let Some(has_failed) = has_failed {
        notes += &format!("var<private> {name}_has_failed: bool;\n\n");
        failing = format!("    {name}_has_failed |= {has_failed};\n");
    }
    notes.extend(traced.is_double.then_some("// The shader must start with `enable wgpu_f64;`.\n"));
    let structs =
        String::from_iter(types.structs.iter().map(|[name, fields]| format!("struct {name} {{\n{fields}}}\n\n")));
    let text = format!(
        "{structs}{notes}fn {name}({}) -> {result} {{\n{statements}{failing}    return {value};\n}}\n",
        parameters.join(", ")
    );
    helpers(&text, &format!("{name}__"), traced.is_double)
}

#[derive(Clone, Copy)]
enum Form {
    Scalar,
    Vector,
    Columns,
    List,
    Rows,
}

const fn form(rows: usize, columns: usize, kind: Kind) -> Form {
    match (rows, columns, kind) {
        (1, 1, _) => Form::Scalar,
        (1, 2..=4, _) | (2..=4, 1, _) => Form::Vector,
        (2..=4, 2..=4, Kind::Number) => Form::Columns,
        (1, ..) | (_, 1, _) => Form::List,
        _ => Form::Rows,
    }
}

/// The way to each leaf.
fn paths(outline: &Outline) -> Vec<String> {
    let under = |start: String, part: &Outline| paths(part).into_iter().map(move |rest| start.clone() + &rest);
    match *outline {
        Outline::Opaque | Outline::Scalar(_) => [String::new()].into(),
        Outline::Matrix { rows, columns, kind, .. } => {
            Vec::from_iter((0..rows * columns).map(|k| match form(rows, columns, kind) {
                Form::Scalar => String::new(),
                Form::Vector => [".x", ".y", ".z", ".w"][k].into(),
                Form::Columns => format!("[{}][{}]", k % columns, k / columns),
                Form::List => format!("[{k}]"),
                Form::Rows => format!("[{}][{}]", k / columns, k % columns),
            }))
        }
        Outline::Array { length, part, .. } => (0..length).flat_map(|k| under(format!("[{k}]"), part)).collect(),
        Outline::Record { fields, .. } => fields
            .iter()
            .flat_map(|(name, _, field)| under(format!(".{}", allowed(name, Scope::Field)), field))
            .collect(),
    }
}

struct Types<'a> {
    prefix: &'a str,
    element: &'static str,
    /// The name and the fields of each.
    structs: Vec<[String; 2]>,
}

impl Types<'_> {
    /// `tuple` names a record that has no name.
    fn name(&mut self, outline: &Outline, tuple: &str) -> String {
        match *outline {
            Outline::Opaque | Outline::Scalar(Kind::Number) => self.element.into(),
            Outline::Scalar(Kind::Unsigned) => "u32".into(),
            Outline::Scalar(Kind::Signed) => "i32".into(),
            Outline::Scalar(Kind::Flag) => "bool".into(),
            Outline::Matrix { rows, columns, kind, .. } => {
                match (self.name(&Outline::Scalar(kind), tuple), form(rows, columns, kind)) {
                    (entry, Form::Scalar) => entry,
                    (entry, Form::Vector) => format!("vec{}<{entry}>", rows * columns),
                    (entry, Form::Columns) => format!("mat{columns}x{rows}<{entry}>"),
                    (entry, Form::List) => format!("array<{entry}, {}>", rows * columns),
                    (entry, Form::Rows) => format!("array<array<{entry}, {columns}>, {rows}>"),
                }
            }
            Outline::Array { length, part, .. } => format!("array<{}, {length}>", self.name(part, "Tuple")),
            Outline::Record { name, fields } => {
                let fields = fields.iter().map(|(name, _, field)| {
                    format!("    {}: {},\n", allowed(name, Scope::Field), self.name(field, "Tuple"))
                });
                let fields = String::from_iter(fields);
                let mut name =
                    format!("{}_{}", self.prefix, allowed(if name.is_empty() { tuple } else { name }, Scope::Field));
                while self.structs.iter().any(|other| other[0] == name && other[1] != fields) {
                    name.push('_');
                }
                self.structs.extend(Some([name.clone(), fields]).filter(|own| !self.structs.contains(own)));
                name
            }
        }
    }

    fn built(&mut self, outline: &Outline, tuple: &str, leaves: &mut impl Iterator<Item = String>) -> String {
        let parts = match *outline {
            Outline::Scalar(Kind::Signed) => return format!("$signed({})", leaves.next().unwrap_or_default()),
            Outline::Scalar(Kind::Flag) => return format!("({} != 0u)", leaves.next().unwrap_or_default()),
            Outline::Opaque | Outline::Scalar(_) => return leaves.next().unwrap_or_default(),
            Outline::Matrix { rows, columns, kind, .. } => {
                let entries =
                    Vec::from_iter((0..rows * columns).map(|_| self.built(&Outline::Scalar(kind), tuple, leaves)));
                match form(rows, columns, kind) {
                    Form::Columns => {
                        (0..rows * columns).map(|k| entries[k % rows * columns + k / rows].clone()).collect()
                    }
                    Form::Rows => entries.chunks(columns).map(|row| format!("array({})", row.join(", "))).collect(),
                    _ => entries,
                }
            }
            Outline::Array { length, part, .. } => (0..length).map(|_| self.built(part, "Tuple", leaves)).collect(),
            Outline::Record { fields, .. } => {
                fields.iter().map(|(.., field)| self.built(field, "Tuple", leaves)).collect()
            }
        };
        format!("{}({})", self.name(outline, tuple), parts.join(", "))
    }
}

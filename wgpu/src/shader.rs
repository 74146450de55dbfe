//! The shader for one kernel with one kind of source for each argument, and one kind of sink for each part of its result.

use crate::cells::Cells;
use crate::gpu::THREADS;
use crate::staging;
use smallmatrix::batch::backend::Reduction;
use smallmatrix::wgsl::backend::{Body, Leaf, Port, Read, Traced, element_name, helpers};

/// Each but the first two and `InPlace` binds its buffer, and `Gather` then its indices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// Among the uniforms.
    Inline,
    Count,
    Each,
    Shared,
    Slice,
    Gather {
        corners: usize,
    },
    /// The others' is a sorted copy, whose entries are padded to 16 bytes.
    Side {
        is_other: bool,
    },
    /// From the buffer of this part.
    InPlace(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    /// To a buffer, or to scratch space for a task.
    Store,
    /// The same with the blocks of a matrix one after another.
    Blocks {
        across: usize,
        side: usize,
    },
    /// It also binds which slots are the last.
    Scatter {
        corners: usize,
    },
    AddToOwn,
    /// Over pairs, the least or the greatest for each own point.
    Extreme {
        is_greatest: bool,
    },
}

impl Target {
    pub const fn staging(reduction: Reduction) -> Self {
        if let Reduction::Sum = reduction {
            Self::Store
        } else {
            Self::Extreme { is_greatest: matches!(reduction, Reduction::Maximum) }
        }
    }
}

/// The pairs are bound after the sources, then what scatters read, then each part's buffer, and last any report of a failure.
/// The uniforms are the number of items and each slice's length, and then the inline ones, each in a multiple of 16 bytes.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Form {
    pub sources: Vec<Source>,
    /// The offset and the size of each part.
    pub parts: Vec<([usize; 2], Target)>,
}

/// Opens a loop over the `other` points of a list. It is one flat loop, so that threads with different windows stay in step.
const EACH_OTHER: &str = "var slot = starts[list];
let end = starts[list + 1u];
var window = vec2(0u);
var ahead = windows[min(slot, arrayLength(&windows) - 1u)];
loop {
if window.y == 0u && slot < end { window = ahead; slot++; ahead = windows[min(slot, end - 1u)]; }
if window.y == 0u { break; }
let other = window.x + firstTrailingBit(window.y);
window.y &= window.y - 1u;
";

/// The start of every entry point. It has `item`, the index of its thread.
pub fn entry_point() -> String {
    format!(
        "@compute @workgroup_size({THREADS})
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>, @builtin(local_invocation_index) lane: u32) {{
work((group.y * groups.x + group.x) * {THREADS}u + lane, lane);
finish(groups.z);
}}
fn work(item: u32, lane: u32) {{
"
    )
}

#[derive(Default)]
struct Declarations {
    text: String,
    count: usize,
    /// What all threads do before the work on an item, and after it.
    before: String,
    after: String,
    most_staged: usize,
}

impl Declarations {
    fn bind(&mut self, name: &str, access: &str, ty: &str) {
        self.count += 1;
        self.text += &format!("@group(0) @binding({}) var<storage, {access}> {name}: {ty};\n", self.count);
    }

    /// Makes the array one of words, with a variable for each of an item's.
    fn staged(&mut self, name: &str, words: usize, is_load: bool) {
        self.bind(name, if is_load { "read" } else { "read_write" }, "array<u32>");
        self.before += &staging::variables(name, words);
        *(if is_load { &mut self.before } else { &mut self.after }) += &staging::moves(name, words, is_load);
        self.most_staged = self.most_staged.max(words);
    }

    fn items(&mut self, name: &str, access: &str, cells: &Cells) {
        if cells.is_packed() {
            return self.bind(name, access, if access == "read" { "array<u32>" } else { "array<atomic<u32>>" });
        }
        self.text += &format!("struct {name}_item {{ {} }}\n", cells.members(""));
        self.bind(name, access, &format!("array<{name}_item>"));
    }
}

impl Form {
    pub fn is_over_pairs(&self) -> bool {
        self.sources.iter().any(|source| matches!(source, Source::Side { .. }))
    }

    /// Small items and whole vectors are fast as they are.
    fn may_stage(&self, kernel: &Traced, cells: &Cells) -> bool {
        !self.is_over_pairs()
            && !kernel.is_double
            && !cells.is_packed()
            && cells.size > if cells.is_wide() { 48 } else { 16 }
    }

    pub fn shader(&self, kernel: &Traced) -> String {
        let cells = |port: &Port, start: usize, size: usize| Cells::new(&port.leaves, start, size, kernel.is_double);
        let (mut declared, mut uniforms, mut entries) =
            (Declarations::default(), String::from("length: vec4<u32>, "), Vec::new());
        let is_staged = |cells: &Cells| self.may_stage(kernel, cells) && !cells.is_wide();
        for (k, (&source, port)) in self.sources.iter().zip(&kernel.arguments).enumerate() {
            let own = match source {
                Source::Gather { corners } => cells(port, 0, port.size / corners.max(1)),
                Source::Inline | Source::Side { is_other: true } => cells(port, 0, port.size.next_multiple_of(16)),
                _ => cells(port, 0, port.size),
            };
            match source {
                Source::Inline => uniforms += &own.members(&format!("a{k}")),
                Source::Count | Source::InPlace(_) => {}
                Source::Each if is_staged(&own) => declared.staged(&format!("a{k}"), own.size / 4, true),
                _ => declared.items(&format!("a{k}"), "read", &own),
            }
            match source {
                Source::Gather { .. } => declared.bind(&format!("indices{k}"), "read", "array<u32>"),
                Source::Slice => uniforms += &format!("length{k}: vec4<u32>, "),
                _ => {}
            }
            entries.push(own);
        }
        if self.is_over_pairs() {
            ["owns", "starts"].into_iter().for_each(|name| declared.bind(name, "read", "array<u32>"));
            declared.bind("windows", "read", "array<vec2u>");
        }
        let read = |argument: usize, leaf: Leaf, index: Option<&str>| {
            let (own, name) = (&entries[argument], format!("a{argument}"));
            match self.sources[argument] {
                Source::Inline => own.read(&format!("given.{name}"), leaf),
                Source::Count => "item".into(),
                Source::Each if is_staged(own) => own.read(&format!("{name}_"), leaf),
                Source::Each | Source::Side { is_other: false } => own.read_at(&name, "item", leaf),
                Source::Side { is_other: true } => own.read_at(&name, "other", leaf),
                Source::Shared | Source::Slice => own.read_at(&name, index.unwrap_or("0u"), leaf),
                Source::Gather { corners } => {
                    let index = format!("indices{argument}[item * {corners}u + {}u]", leaf.offset / own.size);
                    own.read_at(&name, &index, Leaf { offset: leaf.offset % own.size, ..leaf })
                }
                Source::InPlace(part) if own.is_packed() => own
                    .read_at("@", "item", leaf)
                    .replacen("@[", &format!("atomicLoad(&out{part}["), 1)
                    .replacen(']', "])", 1),
                Source::InPlace(part) => own.read_at(&format!("out{part}"), "item", leaf),
            }
        };
        // Each leaf is loaded once, before any store, and before a loop over pairs if it can be.
        let [loads, of_other] = [false, true].map(|is_other| {
            let is_due =
                |source: Source| source != Source::Slice && (source == Source::Side { is_other: true }) == is_other;
            let arguments = kernel.arguments.iter().enumerate().filter(|&(k, _)| is_due(self.sources[k]));
            let load = |k: usize, (position, &leaf): (usize, &Leaf)| {
                format!("let a{k}_{position} = {};\n", read(k, leaf, None))
            };
            String::from_iter(
                arguments.flat_map(|(k, port)| port.leaves.iter().enumerate().map(move |leaf| load(k, leaf))),
            )
        });
        let Body { statements, results, has_failed } = kernel.body(|wanted| match wanted {
            Read::Length(argument) => format!("given.length{argument}.x"),
            Read::Leaf(argument, position, None) => format!("a{argument}_{position}"),
            Read::Leaf(argument, position, index) => read(argument, kernel.arguments[argument].leaves[position], index),
        });
        let failing = has_failed.map(|has_failed| format!("if {has_failed} {{ atomicMin(&report, item); return; }}\n"));
        let body = format!("{of_other}{statements}{}", failing.as_deref().unwrap_or_default());
        let work = self.with_sinks(kernel, [&loads, &body], results, &mut declared);
        failing.iter().for_each(|_| declared.bind("report", "read_write", "atomic<u32>"));
        let head = format!("struct Given {{ {uniforms} }}\n@group(0) @binding(0) var<uniform> given: Given;\n");
        let Declarations { text, before, after, most_staged, .. } = declared;
        let start = staging::declaration(most_staged) + &entry_point();
        helpers(
            &format!("{head}{text}{start}{before}if item < given.length.x {{\n{work}}}\n{after}}}\n"),
            "helper_",
            kernel.is_double,
        )
    }

    fn with_sinks(
        &self,
        kernel: &Traced,
        [loads, body]: [&str; 2],
        results: Vec<String>,
        declared: &mut Declarations,
    ) -> String {
        let (leaves, element) = (&kernel.result.leaves, element_name(kernel.is_double));
        let scatters =
            self.parts.iter().enumerate().filter(|(_, (_, target))| matches!(target, Target::Scatter { .. }));
        scatters.for_each(|(k, _)| declared.bind(&format!("lasts{k}"), "read", "array<u32>"));
        let [mut starts, mut steps, mut stores] = [const { String::new() }; 3];
        for (k, &([offset, size], target)) in self.parts.iter().enumerate() {
            let (name, mut cells) = (format!("out{k}"), Cells::new(leaves, offset, size, kernel.is_double));
            let of = |start: usize, size: usize| {
                let own = leaves.iter().zip(&results).filter(|(leaf, _)| (start..start + size).contains(&leaf.offset));
                Vec::from_iter(own.map(|(_, value)| value.clone()))
            };
            let mut values = of(offset, size);
            for (position, value) in values.iter_mut().enumerate().filter(|_| self.is_over_pairs()) {
                let total = format!("total{k}_{position}");
                let (first, next) = match target {
                    Target::Extreme { is_greatest: false } => {
                        ("0x7f800000u", format!("select({total}, {value}, $less({value}, {total}) | $is_nan({value}))"))
                    }
                    Target::Extreme { is_greatest: true } => {
                        ("0xff800000u", format!("select({total}, {value}, $less({total}, {value}) | $is_nan({value}))"))
                    }
                    _ => ("0u", format!("{total} + {value}")),
                };
                starts += &format!("var {total}: {element} = $from_bits({first});\n");
                steps += &format!("{total} = {next};\n");
                *value = if target == Target::AddToOwn {
                    format!("({} + {total})", cells.read_at(&name, "item", cells.leaves[position]))
                } else {
                    total
                };
            }
            if let Target::Blocks { across, side } = target {
                let from = |at: usize| {
                    (at / side / side / across * side + at / side % side) * across * side
                        + at / side / side % across * side
                        + at % side
                };
                values = (0..values.len()).map(|at| values[from(at)].clone()).collect();
            }
            if let Target::Scatter { corners } = target {
                let each = size / corners.max(1);
                cells = Cells::new(leaves, offset, each, kernel.is_double);
                for corner in 0..corners {
                    let store = cells.write_at(&name, "entry", &of(offset + corner * each, each));
                    stores += &format!(
                        "{{ let entry = lasts{k}[item * {corners}u + {corner}u]; if entry != 0xffffffffu {{ {store} }} }}\n"
                    );
                }
            } else if self.may_stage(kernel, &cells)
                && !kernel.may_fail()
                && !self.sources.contains(&Source::InPlace(k))
            {
                declared.staged(&name, size / 4, false);
                stores.extend(
                    (0..size).step_by(4).map(|start| format!("{name}_c{start} = {};\n", cells.word(start, &values))),
                );
                continue;
            } else {
                stores += &cells.write_at(&name, "item", &values);
            }
            declared.items(&name, "read_write", &cells);
        }
        match self.is_over_pairs() {
            true => format!(
                "let list = item;\n{{\nlet item = owns[list];\n{loads}{starts}{EACH_OTHER}{body}{steps}}}\n{stores}}}\n"
            ),
            false => format!("{loads}{body}{stores}"),
        }
    }
}

//! Runs *tasks*, which are the shaders that all kernels share; and has those that fill and reduce.

use crate::error::Error;
use crate::gpu::{Call, THREADS};
use crate::memory::{Bytes, Span, bytes_of};
use crate::shader::entry_point;
use smallmatrix::batch::backend::Reduction;
use smallmatrix::wgsl::backend::{element_name, helpers};

/// The rows that one workgroup reduces.
const ROWS: usize = 32 * THREADS;

/// Its declarations, in which `@` starts the next binding of storage, and the body of its entry point.
const FILL: &str = "
@ read> pattern: array<u32>;
@ read_write> words: array<u32>;
MAIN
if item < given.x { words[item] = pattern[item % given.y]; }";

/// A workgroup reduces one number of its rows. Beside an extreme goes the position of its item; that of none is the largest.
const REDUCE: &str = "
@ read> numbers: array<{T}>;
@ read> positions: array<u32>;
@ read_write> totals: array<{T}>;
@ read_write> winners: array<u32>;
struct Ranked { number: {T}, position: u32 }
var<workgroup> parts: array<Ranked, {THREADS}>;
fn beats(a: {T}, b: {T}) -> bool { return select($less(a, b), $less(b, a), given.z == 2u) | ($is_nan(a) & !$is_nan(b)); }
fn joined(a: Ranked, b: Ranked) -> Ranked {
    if given.z == 0u { return Ranked(a.number + b.number, 0u); }
    if beats(b.number, a.number) | (!beats(a.number, b.number) & (b.position < a.position)) { return b; }
    return a;
}
MAIN
let whole = item / {THREADS}u;
var own = Ranked($from_bits(array(0u, 0x7f800000u, 0xff800000u)[given.z]), 0xffffffffu);
for (var k = 0u; k < 32u; k++) {
    let row = (whole / given.y * 32u + k) * {THREADS}u + lane;
    if row < given.x {
        var next = Ranked(numbers[row * given.y + whole % given.y], row);
        if given.w == 1u { next.position = positions[row * given.y + whole % given.y]; }
        own = joined(own, next);
    }
}
parts[lane] = own;
for (var half = {THREADS}u / 2u; half > 0u; half /= 2u) {
    workgroupBarrier();
    if lane < half { parts[lane] = joined(parts[lane], parts[lane + half]); }
}
if lane == 0u && whole < arrayLength(&totals) {
    totals[whole] = parts[0].number;
    winners[whole] = parts[0].position;
}";

impl Call<'_> {
    pub fn task(
        &mut self,
        task: &'static str,
        is_double: bool,
        given: [usize; 4],
        spans: &[&Span],
        threads: usize,
    ) -> Result<(), Error> {
        if threads == 0 {
            return Ok(());
        }
        if !self.state.tasks.contains_key(&(task, is_double)) {
            let mut text = format!(
                "@group(0) @binding(0) var<uniform> given: vec4<u32>;{}",
                task.split('@').next().unwrap_or_default()
            );
            text.extend(
                task.split('@')
                    .skip(1)
                    .zip(1..)
                    .map(|(rest, k)| format!("\n@group(0) @binding({k}) var<storage,{rest}")),
            );
            let text = text
                .replace("MAIN", &entry_point())
                .replace("{T}", element_name(is_double))
                .replace("{THREADS}", &THREADS.to_string());
            let pipeline = self.compile(
                &helpers(&(text + "\n}\n"), "helper_", is_double),
                is_double,
                false,
                [task.matches("@ read>").count(), spans.len()],
            )?;
            self.state.tasks.insert((task, is_double), pipeline);
        }
        self.dispatch(
            &self.state.tasks[&(task, is_double)].clone(),
            bytes_of(&given.map(|number| number as u32)),
            spans,
            threads,
        )
    }

    pub fn fill(&mut self, to: &Span, item: &Bytes) -> Result<(), Error> {
        // Four of any item fill whole words.
        let (pattern, words) = (self.upload(&item.repeat(4))?, to.size.div_ceil(4));
        self.task(FILL, false, [words, item.len(), 0, 0], &[&pattern, to], words)
    }

    pub fn reduce(
        &mut self,
        mut from: Span,
        [mut rows, words]: [usize; 2],
        reduction: Reduction,
        to: &Span,
        is_double: bool,
    ) -> Result<(), Error> {
        let (kind, wants_position) = match reduction {
            Reduction::Sum => (0, false),
            Reduction::Minimum | Reduction::ArgMinimum => (1, reduction == Reduction::ArgMinimum),
            Reduction::Maximum | Reduction::ArgMaximum => (2, reduction == Reduction::ArgMaximum),
        };
        let mut positions = None;
        loop {
            let groups = rows.div_ceil(ROWS).max(1);
            let mut room = |size: usize, is_wanted: bool| {
                if groups == 1 && is_wanted { Ok(to.clone()) } else { self.scratch(groups * words * size) }
            };
            let (totals, winners) = (room(number_size(is_double), !wants_position)?, room(4, wants_position)?);
            let (given, spans) = (
                [rows, words, kind, positions.is_some().into()],
                [&from, positions.as_ref().unwrap_or(&from), &totals, &winners],
            );
            self.task(REDUCE, is_double, given, &spans, groups * words * THREADS)?;
            if groups == 1 {
                return Ok(());
            }
            (from, positions, rows) = (totals, Some(winners), groups);
        }
    }
}

pub const fn number_size(is_double: bool) -> usize {
    if is_double { 8 } else { 4 }
}

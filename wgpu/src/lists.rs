//! For each entry of a table, the list of slots that name it; and the scatter that adds along those lists.

use crate::error::Error;
use crate::gpu::Call;
use crate::memory::{Lists, Span, bytes_of};
use crate::sort::Sorted;
use crate::tasks::number_size;
use smallmatrix::batch::RunError;

/// Reports the first slot past the table, and the highest level of which some list is as long as a part.
const SURVEY: &str = "
@ read> indices: array<u32>;
@ read> keys: array<u32>;
@ read> slots: array<u32>;
@ read_write> lasts: array<u32>;
@ read_write> report: array<atomic<u32>, 2>;
MAIN
if item >= given.x { return; }
if indices[item] >= given.y { atomicMin(&report[0], item); }
let key = keys[item];
lasts[slots[item]] = select(0xffffffffu, key, item + 1u == given.x || keys[item + 1u] != key);
var level = 0u;
while level < 5u && (64u << (6u * level)) < given.x - item && keys[item + (64u << (6u * level))] == key { level++; }
if level > 0u { atomicMax(&report[1], level); }";

/// A thread adds up one number of one list. A long list takes whole *parts*, which at each level are the sums of 64 of the
/// level below. With a level in `w` it makes those parts instead.
const SPREAD: &str = "
@ read> results: array<{T}>;
@ read> starts: array<u32>;
@ read> slots: array<u32>;
@ read_write> parts: array<{T}>;
@ read_write> sums: array<{T}>;
fn first_of(level: u32) -> u32 {
    var first = 0u;
    for (var below = 1u; below < level; below++) { first += arrayLength(&slots) >> (6u * below); }
    return first;
}
fn term(level: u32, k: u32, word: u32) -> {T} {
    if level == 0u { return results[slots[k] * given.y + word]; }
    return parts[(first_of(level) + k) * given.y + word];
}
MAIN
let list = item / given.y;
let word = item % given.y;
if list >= given.x { return; }
var sum = {T}(0);
if given.w > 0u {
    for (var k = 0u; k < 64u; k++) { sum += term(given.w - 1u, 64u * list + k, word); }
    parts[(first_of(given.w) + list) * given.y + word] = sum;
    return;
}
var k = starts[list];
let end = starts[list + 1u];
if k == end { return; }
if end - k < 64u { for (; k < end; k++) { sum += term(0u, k, word); } }
while k < end {
    let level = min(given.z, min(countTrailingZeros(k), firstLeadingBit(end - k)) / 6u);
    sum += term(level, k >> (6u * level), word);
    k += 1u << (6u * level);
}
sums[item] += sum;";

impl Call<'_> {
    /// The span has so many indices, and may have more.
    pub fn lists(&mut self, given: &Span, [count, corners, table]: [usize; 3]) -> Result<Lists, Error> {
        let indices = self.kept(&Span { size: 4 * count, ..given.clone() })?;
        let (Sorted { keys, order, starts }, lasts) =
            (self.sort(&indices, count, table, 1)?, self.new_span(4 * count)?);
        let report = self.upload(bytes_of(&[u32::MAX, 0]))?;
        self.task(
            SURVEY,
            false,
            [count, table.min(u32::MAX as usize), 0, 0],
            &[&indices, &keys, &order, &lasts, &report],
            count,
        )?;
        let (slots, starts, report) = (self.kept(&order)?, self.kept(&starts)?, self.words(&report)?);
        if report[0] != u32::MAX {
            return Err(RunError::index(
                report[0] as usize / corners,
                self.words(&indices)?[report[0] as usize],
                table,
            )
            .into());
        }
        Ok(Lists { corners, indices, lasts, starts, slots, levels: report[1] as usize })
    }

    /// Each slot has a result of `words` numbers.
    pub fn scatter_add(
        &mut self,
        from: &Span,
        lists: &Lists,
        to: &Span,
        words: usize,
        is_double: bool,
    ) -> Result<(), Error> {
        let (slots, each) = (lists.slots.size / 4, words * number_size(is_double));
        let parts = self.scratch(if lists.levels > 0 { slots / 63 * each } else { 8 })?;
        for level in (1..=lists.levels).chain([0]).filter(|_| slots > 0) {
            let count = if level > 0 { slots >> (6 * level) } else { lists.starts.size / 4 - 1 };
            self.task(
                SPREAD,
                is_double,
                [count, words, lists.levels, level],
                &[from, &lists.starts, &lists.slots, &parts, to],
                count * words,
            )?;
        }
        Ok(())
    }
}

//! A stable sort and a running sum, from which lists and pairs are built. No atomic decides an order.

use crate::error::Error;
use crate::gpu::{Call, THREADS};
use crate::memory::Span;

/// The numbers that one workgroup sums, or the keys that it moves.
const TILE: usize = 16 * THREADS;

/// Each number becomes the sum of those before it in its tile. Sums stop at 2³¹ − 1, which is past any buffer.
const SCAN: &str = "
@ read_write> numbers: array<u32>;
@ read_write> totals: array<u32>;
var<workgroup> parts: array<u32, {THREADS}>;
fn add(a: u32, b: u32) -> u32 { return min(a + b, 0x7fffffffu); }
MAIN
let end = min(16u * item + 16u, given.x);
var sum = 0u;
for (var k = 16u * item; k < end; k++) { sum = add(sum, numbers[k]); }
parts[lane] = sum;
for (var gap = 1u; gap < {THREADS}u; gap *= 2u) {
    workgroupBarrier();
    if lane >= gap { sum = add(sum, parts[lane - gap]); }
    workgroupBarrier();
    parts[lane] = sum;
}
workgroupBarrier();
if lane == {THREADS}u - 1u && item / {THREADS}u < given.y { totals[item / {THREADS}u] = sum; }
sum = select(0u, parts[max(lane, 1u) - 1u], lane > 0u);
for (var k = 16u * item; k < end; k++) {
    let own = numbers[k];
    numbers[k] = sum;
    sum = add(sum, own);
}";

const CARRY: &str = "
@ read> totals: array<u32>;
@ read_write> numbers: array<u32>;
MAIN
if item < given.x { numbers[item] = min(numbers[item] + totals[item / (16u * {THREADS}u)], 0x7fffffffu); }";

/// How often each tile has each byte. It is given the numbers of keys and of tiles, and the byte's shift.
const COUNT: &str = "
@ read> keys: array<u32>;
@ read_write> counts: array<u32>;
var<workgroup> bins: array<atomic<u32>, 256>;
MAIN
let tile = item / {THREADS}u;
for (var byte = lane; byte < 256u; byte += {THREADS}u) { atomicStore(&bins[byte], 0u); }
workgroupBarrier();
for (var k = 0u; k < 16u; k++) {
    let at = (16u * tile + k) * {THREADS}u + lane;
    if at < given.x { atomicAdd(&bins[(keys[at] >> given.z) & 255u], 1u); }
}
workgroupBarrier();
for (var byte = lane; byte < 256u && tile < given.y; byte += {THREADS}u) { counts[byte * given.y + tile] = atomicLoad(&bins[byte]); }";

/// A key goes after the earlier lanes that have its byte. Before the first pass, a value is its position.
const MOVE: &str = "
@ read> keys: array<u32>;
@ read> values: array<u32>;
@ read> counts: array<u32>;
@ read_write> new_keys: array<u32>;
@ read_write> new_values: array<u32>;
var<workgroup> lanes: array<array<atomic<u32>, {THREADS} / 32>, 256>;
var<workgroup> starts: array<u32, 256>;
MAIN
let tile = item / {THREADS}u;
for (var byte = lane; byte < 256u && tile < given.y; byte += {THREADS}u) {
    starts[byte] = counts[byte * given.y + tile];
    for (var word = 0u; word < {THREADS}u / 32u; word++) { atomicStore(&lanes[byte][word], 0u); }
}
workgroupBarrier();
for (var k = 0u; k < 16u; k++) {
    let at = (16u * tile + k) * {THREADS}u + lane;
    let key = keys[min(at, given.x - 1u)];
    let byte = (key >> given.z) & 255u;
    let bit = 1u << (lane % 32u);
    if at < given.x { atomicOr(&lanes[byte][lane / 32u], bit); }
    workgroupBarrier();
    var before = 0u;
    var equal = 0u;
    for (var word = 0u; word < {THREADS}u / 32u; word++) {
        let bits = atomicLoad(&lanes[byte][word]);
        equal += countOneBits(bits);
        before += select(0u, countOneBits(select(bits & (bit - 1u), bits, word < lane / 32u)), word <= lane / 32u);
    }
    let place = starts[byte] + before;
    workgroupBarrier();
    if at < given.x {
        atomicStore(&lanes[byte][lane / 32u], 0u);
        if before == 0u { starts[byte] = place + equal; }
        new_keys[place] = key;
        new_values[place] = select(values[at], at, given.z == 0u);
    }
    workgroupBarrier();
}";

/// Where each key starts. Those from the limit on go on past the end, as if the keys began again.
const BOUNDS: &str = "
@ read> keys: array<u32>;
@ read_write> starts: array<u32>;
MAIN
if item >= arrayLength(&starts) { return; }
let is_past = item >= given.y;
var low = 0u;
var high = given.x;
while low < high {
    let middle = low + (high - low) / 2u;
    if keys[middle] < item - select(0u, given.y, is_past) { low = middle + 1u; } else { high = middle; }
}
starts[item] = low + select(0u, given.x, is_past);";

/// The keys in order, where each was, and where each key starts.
pub struct Sorted {
    pub keys: Span,
    pub order: Span,
    pub starts: Span,
}

impl Call<'_> {
    /// Each number becomes the sum of those before it.
    pub fn scan(&mut self, numbers: &Span) -> Result<(), Error> {
        let (count, tiles) = (numbers.size / 4, (numbers.size / 4).div_ceil(TILE));
        let totals = self.scratch(4 * tiles)?;
        self.task(SCAN, false, [count, tiles, 0, 0], &[numbers, &totals], tiles * THREADS)?;
        if tiles <= 1 {
            Ok(())
        } else {
            self.scan(&totals).and_then(|()| self.task(CARRY, false, [count, 0, 0, 0], &[&totals, numbers], count))
        }
    }

    /// Keys are below the limit, and there are `extra` more starts than that. All three are scratch space.
    pub fn sort(&mut self, keys: &Span, count: usize, limit: usize, extra: usize) -> Result<Sorted, Error> {
        let (tiles, mut from) = (count.div_ceil(TILE), [keys.clone(), keys.clone()]);
        let (counts, starts) = (self.scratch(1024 * tiles)?, self.scratch(4 * (limit + extra))?);
        let rooms = [
            [self.scratch(4 * count)?, self.scratch(4 * count)?],
            [self.scratch(4 * count)?, self.scratch(4 * count)?],
        ];
        for pass in 0..=limit.saturating_sub(1).max(1).ilog2().min(31) as usize / 8 {
            let (given, to) = ([count, tiles, 8 * pass, 0], &rooms[pass % 2]);
            self.task(COUNT, false, given, &[&from[0], &counts], tiles * THREADS)?;
            self.scan(&counts)?;
            self.task(MOVE, false, given, &[&from[0], &from[1], &counts, &to[0], &to[1]], tiles * THREADS)?;
            from = to.clone();
        }
        let [keys, order] = from;
        self.task(BOUNDS, false, [count, limit, 0, 0], &[&keys, &starts], limit + extra).map(|()| Sorted {
            keys,
            order,
            starts,
        })
    }
}

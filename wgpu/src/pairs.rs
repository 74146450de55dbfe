//! Finds pairs, and stores a list of windows for each own point. The other points are sorted by a hash of their cell, which as
//! on the host is four times as fine along x.
//!
//! A GPU may lack `f64`, so a cell can be rounded wrongly. But it never falls as a coordinate grows, and a point searches from
//! the cell of its least neighbour to that of its greatest.

use crate::error::Error;
use crate::gpu::Call;
use crate::memory::{Found, Span, Wgpu, bytes_of};
use crate::sort::Sorted;
use smallmatrix::Real;
use smallmatrix::batch::RunError;
use smallmatrix::batch::backend::{Place, Search};

/// Marks a report as being about the other points.
const OTHERS: u32 = 1 << 31;

macro_rules! with_cells {
    ($text:literal) => {
        concat!(
            "
struct Grid { low: vec4<{T}>, high: vec4<{T}>, period: vec4<{T}>, width: {T}, scale: {T}, square: {T}, slack: {T} }
@ read> grid: Grid;
fn cell_of(x: vec3<{T}>) -> vec3<{T}> { return floor(clamp(max(x, vec3({T}(-3e38))) * grid.scale, vec3({T}(-1e30)), vec3({T}(1e30))) * vec3<{T}>(4, 1, 1)); }
fn wrapped(cell: vec3<{T}>) -> vec3u { return bitcast<vec3u>(vec3i(cell - 0x1p30 * trunc(cell * 0x1p-30))); }
fn bucket_of(cell: vec3u) -> u32 { return (cell.x + cell.y * (0xc13fa9a9u >> given.y) + cell.z * (0x91e10da5u >> given.y)) & (0xffffffffu >> given.y); }",
            $text
        )
    };
}

/// It is given the number of points, the leading zeros of a bucket, the dimensions, and the mark of a report.
const PLACE: &str = with_cells!(
    "
@ read> points: array<{T}>;
@ read_write> placed: array<vec4<{T}>>;
@ read_write> keys: array<u32>;
@ read_write> report: array<atomic<u32>, 2>;
MAIN
if item >= given.x { return; }
var point: vec4<{T}>;
for (var k = 0u; k < given.z; k++) {
    let x = points[item * given.z + k];
    point[k] = x;
    if grid.period[k] > 0 && (x < grid.low[k] || x > grid.high[k]) {
        point[k] = clamp(x - grid.period[k] * floor((x - grid.low[k]) / grid.period[k]), grid.low[k], grid.high[k]);
    }
    if !$is_finite(x) {
        atomicMin(&report[1], item | given.w);
        point[k] = {T}(0);
    }
}
placed[item] = point;
keys[item] = bucket_of(wrapped(cell_of(point.xyz)));"
);

/// Counts the windows that each own point must test, or with `w` fills them if there is room. `z` is the dimensions, plus 4 if there is one set.
const SEARCH: &str = with_cells!(
    "
@ read> owns: array<vec4<{T}>>;
@ read> sorted: array<vec4<{T}>>;
@ read> buckets: array<u32>;
@ read_write> starts: array<u32>;
@ read_write> windows: array<vec2u>;
fn hits(first: u32, count: u32, own: vec3<{T}>, shift: vec3<{T}>, is_shifted: bool) -> u32 {
    var bits = 0u;
    for (var k = 0u; k < count; k += 4u) {
        for (var j = 0u; j < 4u; j++) {
            var offset = sorted[min(first + k + j, arrayLength(&sorted) - 1u)].xyz - own;
            // The bound keeps a compiler from regrouping, so that a pair is one from either side.
            if is_shifted { offset = max(offset, vec3({T}(-3e38))) - shift; }
            bits |= u32(dot(offset, offset) < grid.square) << (k + j);
        }
    }
    return bits;
}
MAIN
if item >= given.x || (given.w == 1u && starts[given.x] > arrayLength(&windows)) { return; }
let own = owns[item].xyz;
let total = arrayLength(&sorted);
let itself = select(0xffffffffu, item, given.z >= 4u);
var slot = select(0u, starts[item], given.w == 1u);
for (var image = 0u; image < select(1u, 27u, any(grid.period.xyz > vec3({T}(0)))); image++) {
    let side = vec3(image) / vec3(1u, 3u, 9u) % 3u;
    let is_near = (grid.period.xyz > vec3({T}(0))) & (select(grid.high.xyz - own, own - grid.low.xyz, side == vec3(1u)) < vec3(grid.width));
    if !all((side == vec3(0u)) | is_near) { continue; }
    let shift = select(select(vec3({T}(0)), grid.period.xyz, side == vec3(1u)), -grid.period.xyz, side == vec3(2u));
    let reach = select(vec3(grid.width), vec3(grid.width, grid.width, 0), given.z % 4u == 2u) + abs(shift) * grid.slack;
    let least = cell_of(own + shift - reach);
    let extent = vec3u(min(cell_of(own + shift + reach) - least, vec3<{T}>(62, 14, 14))) + 1u;
    for (var row = 0u; row < extent.y * extent.z; row++) {
        let cell = wrapped(least) + vec3(0u, row % extent.y, row / extent.y);
        let bucket = bucket_of(cell);
        let end = buckets[bucket + extent.x];
        var next = buckets[bucket];
        if given.w == 0u {
            slot += (end - next + 31u) / 32u + u32(next < total && total < end);
            continue;
        }
        while next < end {
            let first = min(next, next - total);
            let count = min(min(end - next, total - first), 32u);
            var bits: u32;
            if image == 0u { bits = hits(first, count, own, shift, false); } else { bits = hits(first, count, own, shift, true); }
            bits &= (0xffffffffu >> (32u - count)) & ~select(0u, 1u << ((itself - first) % 32u), itself - first < 32u);
            // Rounding can make a larger block, in which two rows may share a bucket.
            for (var k = 0u; k < count && any(extent > vec3(15u, 3u, 3u)); k++) {
                bits &= ~(u32(any(((wrapped(cell_of(sorted[first + k].xyz)) ^ cell).yz << vec2(2u)) != vec2(0u))) << k);
            }
            if bits != 0u {
                windows[slot] = vec2(first, bits);
                slot++;
            }
            next += count;
        }
    }
}
if given.w == 0u { starts[item] = slot; } else if slot < starts[item + 1u] { windows[slot] = vec2(0u); }"
);

/// For each of `x` items, `y` words from an entry of `z` bytes. Those past its end are left as they are.
const GATHER: &str = "
@ read> entries: array<u32>;
@ read> order: array<u32>;
@ read_write> words: array<u32>;
MAIN
let start = item % given.y * 4u;
if item / given.y >= given.x || start >= given.z { return; }
let byte = order[item / given.y] * given.z + start;
var word = entries[byte / 4u] >> (byte % 4u * 8u);
if byte % 4u > 0u { word |= entries[min(byte / 4u + 1u, arrayLength(&entries) - 1u)] << (32u - byte % 4u * 8u); }
words[item] = word;";

/// Takes the own point of each listed pair, and reports the first index that is out of range.
const OWNS: &str = "
@ read> pairs: array<vec2u>;
@ read_write> keys: array<u32>;
@ read_write> report: atomic<u32>;
MAIN
if item >= given.x { return; }
keys[item] = pairs[item].x;
if any(pairs[item] >= given.yz) { atomicMin(&report, 2u * item + u32(pairs[item].x < given.y)); }";

/// Gives each listed pair a window of its own.
const SINGLES: &str = "
@ read> pairs: array<vec2u>;
@ read> order: array<u32>;
@ read_write> windows: array<vec2u>;
MAIN
if item < given.x { windows[item] = vec2(pairs[order[item]].y, 1u); }";

const IN_ORDER: &str = "
@ read_write> order: array<u32>;
MAIN
if item < given.x { order[item] = item; }";

impl Call<'_> {
    fn in_order(&mut self, count: usize) -> Result<Span, Error> {
        let order = self.new_span(4 * count)?;
        self.task(IN_ORDER, false, [count, 0, 0, 0], &[&order], count).map(|()| order)
    }

    /// Entries of so many bytes in this order, each padded to a multiple of 16.
    pub fn sorted_copy(&mut self, entries: &Span, order: &Span, size: usize) -> Result<Span, Error> {
        let (count, words) = (order.size / 4, size.next_multiple_of(16) / 4);
        let sorted = self.scratch(4 * words * count.max(1))?;
        self.task(GATHER, false, [count, words, size, 0], &[entries, self.own(order)?, &sorted], count * words)
            .map(|()| sorted)
    }

    pub fn listed(&mut self, pairs: &Span, count: usize, lengths: [usize; 2]) -> Result<Found, Error> {
        let (keys, report, windows) =
            (self.scratch(4 * count)?, self.upload(bytes_of(&u32::MAX))?, self.new_span(8 * count.max(1))?);
        self.task(OWNS, false, [count, lengths[0], lengths[1], 0], &[pairs, &keys, &report], count)?;
        let slot = self.words(&report)?[0] as usize;
        if slot != u32::MAX as usize {
            return Err(RunError::index(slot / 2, self.words(pairs)?[slot], lengths[slot % 2]).into());
        }
        let Sorted { order, starts, .. } = self.sort(&keys, count, lengths[0], 1)?;
        self.task(SINGLES, false, [count, 0, 0, 0], &[pairs, &order, &windows], count)?;
        Ok(Found {
            owns: self.in_order(lengths[0])?,
            starts: self.kept(&starts)?,
            windows,
            order: self.in_order(lengths[1])?,
        })
    }

    /// It takes over the room of an earlier search.
    pub fn search<T: Real>(
        &mut self,
        search: Search<Place<'_, Wgpu>>,
        earlier: Option<&Found>,
    ) -> Result<Found, Error> {
        let Search { cells, lengths: [count, table], others, owns } = search;
        let earlier = earlier.filter(|found| self.own(&found.order).is_ok());
        let (is_double, point, dimensions) = (size_of::<T>() == 8, 4 * size_of::<T>(), cells.dimensions as usize);
        let rows = [cells.low, cells.high, cells.period, [cells.width, cells.scale.min(1e37), cells.square]];
        let grid = self.upload(bytes_of(
            &rows.map(|[x, y, z]| [T::from_f64(x), T::from_f64(y), T::from_f64(z), T::TWO * T::EPSILON]),
        ))?;
        let (report, buckets) = (self.upload(bytes_of(&[0, u32::MAX]))?, cells.buckets as usize);
        let zeros = 32 - buckets.ilog2() as usize;
        let mut place = |points: &Place<'_, Wgpu>, count: usize, mark: u32| {
            let (points, placed, keys) =
                (self.span_of(points)?, self.scratch(count * point)?, self.scratch(4 * count)?);
            self.task(
                PLACE,
                is_double,
                [count, zeros, dimensions, mark as usize],
                &[&grid, &points, &placed, &keys, &report],
                count,
            )
            .map(|()| [placed, keys])
        };
        let ([placed, keys], apart) =
            (place(&others, table, OTHERS)?, owns.map(|owns| place(&owns, count, 0)).transpose()?);
        let Sorted { order, starts: bounds, .. } = self.sort(&keys, table, buckets, 64)?;
        let sorted = self.sorted_copy(&placed, &order, point)?;
        let exact = |earlier: Option<&Span>, size: usize| {
            earlier.filter(|room| room.size == size).cloned().map_or_else(|| self.new_span(size), Ok)
        };
        let (kept, starts) = (
            exact(earlier.map(|found| &found.order), 4 * table)?,
            exact(earlier.map(|found| &found.starts), 4 * count + 4)?,
        );
        self.copy_from(&order, 0, &kept);
        let mode = dimensions + 4 * usize::from(apart.is_none());
        let pass = |call: &mut Self, windows: &Span, fills: usize| {
            let spans =
                [&grid, apart.as_ref().map_or(&sorted, |[placed, _]| placed), &sorted, &bounds, &starts, windows];
            call.task(SEARCH, is_double, [count, zeros, mode, fills], &spans, count)
        };
        pass(self, &report, 0).and_then(|()| self.scan(&starts))?;
        self.copy_from(&starts, 4 * count, &Span { size: 4, ..report.clone() });
        // The earlier room is nearly always enough, so the GPU need not idle until that is known.
        let (room, mut read) = (earlier.map(|found| &found.windows), [0_u32; 2]);
        // SAFETY: those are its bytes, and any bits make a `u32`.
        let bytes = unsafe { std::slice::from_raw_parts_mut(read.as_mut_ptr().cast(), size_of_val(&read)) };
        self.read_while(&report, bytes, |call| room.map_or(Ok(()), |room| pass(call, room, 1)))?;
        let [total, first] = read;
        if first != u32::MAX {
            let name = if apart.is_none() {
                "`points`"
            } else if first < OTHERS {
                "`owns`"
            } else {
                "`others`"
            };
            return Err(RunError::point(name, (first % OTHERS) as usize).into());
        }
        let size = 8 * total.max(1) as usize;
        let windows = match room.filter(|room| room.size >= size) {
            Some(room) => room.clone(),
            None => self.roomy_span(size).and_then(|room| pass(self, &room, 1).map(|()| room))?,
        };
        let owns = if apart.is_some() { self.in_order(count)? } else { kept.clone() };
        Ok(Found { owns, starts, windows, order: kept })
    }
}

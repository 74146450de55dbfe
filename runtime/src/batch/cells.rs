//! How every device finds the neighbours of a point, and so the order of pairs.
//!
//! Space is cut into cells a little wider than the radius, and each cell into four *slices* along x. A linear hash of a slice gives
//! its *bucket*, so memory does not depend on where the points are, and the nine slices around a point have buckets in a row. The
//! points are sorted by bucket, and an own point tests those of nine such rows. Each 32 that have a hit among them make a *window*.
//!
//! A *round* is an own point's next 24 windows. Only the first is kept. A round's results are added in order, and then the
//! rounds' sums in order.

#![allow(missing_docs, reason = "only the devices see it")]
#![cfg_attr(not(feature = "std"), allow(dead_code, reason = "the host searches only with `std`"))]

use crate::Real;
use crate::arch::Primitive;
use crate::number::Float;

/// A row of whole cells would have a third more points to test.
const SLICES: u32 = 4;
/// The buckets in a row.
pub const ROW: u32 = 2 * SLICES + 1;
pub const WINDOWS: usize = 24;
/// The position of a sorted point, and a bit for it and each of the next 31.
pub type Window = [u32; 2];
/// A row, and a position in it.
pub type Cursor = [u32; 2];
pub const START: Cursor = [0, 0];
pub const END: Cursor = [u32::MAX, 0];
/// Its windows, up to one without bits if there is room, and last the cursor of the next round.
pub type Round = [[u32; 2]; WINDOWS + 1];
/// Beyond this many cells from the origin, rounding could move a point by more than the cells' margin.
const FARTHEST: f64 = (1_u64 << 45) as f64;

/// Each `f64` but the first two is exactly a number of the points' type.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Cells {
    pub width: f64,
    pub scale: f64,
    pub square: f64,
    pub low: [f64; 3],
    pub high: [f64; 3],
    /// Zero along an axis that does not repeat.
    pub period: [f64; 3],
    /// Zero for pairs that are listed. Each own point then has one bucket, which is all hits.
    pub dimensions: u32,
    pub buckets: u32,
    /// How many points are sorted into them.
    pub others: u32,
    /// One if those are the own points too.
    pub is_one_set: u32,
}

/// A search without its types.
#[allow(missing_docs, missing_debug_implementations)]
pub struct Search<Place> {
    pub cells: Cells,
    /// The numbers of own points and of others.
    pub lengths: [usize; 2],
    /// The other points, or the listed pairs.
    pub others: Place,
    /// The own points, if they are a set of their own.
    pub owns: Option<Place>,
}

#[inline(always)]
fn difference<F: Real>(other: F, own: F, shift: F) -> F {
    (other - own) - shift
}

/// Negative where the other point is closer than the radius. Nothing is fused, so a pair is one from either side.
#[inline(always)]
pub fn excess<F: Real>(other: [F; 3], own: [F; 3], shift: [F; 3], square: F) -> F {
    let [x, y, z] = build!(k < 3, difference(other[k], own[k], shift[k]));
    x * x + y * y + z * z - square
}

impl Cells {
    /// How many entries the buckets' starts have. Those of the last row go on past the end, as if the points began again.
    #[inline(always)]
    pub const fn starts(&self) -> usize {
        self.buckets as usize + ROW as usize
    }

    /// The point within the periodic box, or `None` if it is not finite.
    #[inline(always)]
    pub fn placed<F: Float>(&self, coordinate: impl Fn(usize) -> F) -> Option<[F; 3]> {
        let point = build!(k < 3, if (k as u32) < self.dimensions { Primitive::to_double(coordinate(k)) } else { 0.0 });
        (point[0].is_finite() && point[1].is_finite() && point[2].is_finite()).then(inlined!(|| build!(k < 3, {
            let (x, low, high, period) = (point[k], self.low[k], self.high[k], self.period[k]);
            let is_inside = period == 0.0 || low <= x && x <= high;
            F::from_f64(if is_inside {
                x
            } else {
                Real::clamp(x - period * Real::floor((x - low) / period), low, high)
            })
        })))
    }

    /// Steps of the two-dimensional golden ratio, which keep any block of cells well apart.
    #[inline(always)]
    fn strides(&self) -> [u32; 2] {
        build!(k < 2, (([0xc13f_a9a9_u64, 0x91e1_0da5][k] * u64::from(self.buckets)) >> 32) as u32)
    }

    #[inline(always)]
    pub fn bucket<F: Float>(&self, point: [F; 3], shift: [F; 3]) -> u32 {
        let [x, y, z] = build!(k < 3, {
            let scaled = ((Primitive::to_double(point[k]) + Primitive::to_double(shift[k])) * self.scale)
                .clamp(-FARTHEST, FARTHEST)
                * if k == 0 { f64::from(SLICES) } else { 1.0 };
            (scaled as i64 - i64::from(scaled < scaled as i64 as f64)) as u32
        });
        let [across, up] = self.strides();
        x.wrapping_add(y.wrapping_mul(across)).wrapping_add(z.wrapping_mul(up)) & (self.buckets - 1)
    }

    /// What takes the point to one of its 27 images, if that is near the box.
    #[inline(always)]
    fn shift<F: Float>(&self, point: [F; 3], image: u32) -> Option<[F; 3]> {
        let mut is_near = true;
        let shift = build!(k < 3, {
            let (x, side) = (Primitive::to_double(point[k]), image / [1, 3, 9][k] % 3);
            let gap = if side == 1 { x - self.low[k] } else { self.high[k] - x };
            is_near &= side == 0 || self.period[k] > 0.0 && gap < self.width;
            F::from_f64(if side == 0 {
                0.0
            } else if side == 1 {
                self.period[k]
            } else {
                -self.period[k]
            })
        });
        is_near.then_some(shift)
    }

    /// Gives `take` the windows of own point `own`, from the cursor on, each with the cursor that finds it again. It ends
    /// where that returns false. `hits` tests so many sorted points from a position on, against a shifted image.
    #[inline(always)]
    pub fn search<F: Float>(
        &self,
        (own, point): (u32, [F; 3]),
        [first_row, mut resumed]: Cursor,
        starts: impl Fn(u32) -> u32,
        hits: impl Fn(u32, u32, [F; 3]) -> u32,
        mut take: impl FnMut(Window, Cursor) -> bool,
    ) {
        let ([across, up], is_listed) = (self.strides(), self.dimensions == 0);
        let rows = if is_listed {
            1
        } else if self.dimensions == 2 {
            3
        } else {
            9
        };
        let images = if self.period[0] + self.period[1] + self.period[2] > 0.0 { 27 } else { 1 };
        for image in first_row / 16..images {
            let Some(shift) = self.shift(point, image) else { continue };
            let corner = self.bucket(point, shift).wrapping_sub(SLICES + across + if rows == 9 { up } else { 0 });
            for row in first_row.saturating_sub(16 * image)..rows {
                let bucket =
                    corner.wrapping_add(row % 3 * across).wrapping_add((row / 3).wrapping_mul(up)) & (self.buckets - 1);
                let (start, end) =
                    if is_listed { (starts(own), starts(own + 1)) } else { (starts(bucket), starts(bucket + ROW)) };
                let mut next = start.max(core::mem::take(&mut resumed));
                while next < end {
                    let first = if next < self.others { next } else { next - self.others };
                    let count = (end - next).min(32).min(self.others - first);
                    let found = match image {
                        _ if is_listed => u32::MAX,
                        0 => hits(first, count, [F::ZERO; 3]),
                        _ => hits(first, count, shift),
                    };
                    let itself = self.is_one_set.checked_shl(own.wrapping_sub(first)).unwrap_or(0);
                    let bits = found & !itself & u32::MAX >> (32 - count);
                    if bits != 0 && !take([first, bits], [16 * image + row, next]) {
                        return;
                    }
                    next += count;
                }
            }
        }
    }
}

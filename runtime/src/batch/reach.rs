//! What a search for pairs is given.

use super::RunError;
use super::cells::Cells;
use crate::arch::Primitive;
use crate::{Real, Vector};

/// How near two points must be to make a pair: a radius, which converts into this, or one in a periodic box.
#[derive(Clone, Copy, Debug)]
pub struct Reach<T, const N: usize> {
    radius: T,
    corners: Option<[Vector<T, N>; 2]>,
}

impl<T: Real, const N: usize> From<T> for Reach<T, N> {
    fn from(radius: T) -> Self {
        Self { radius, corners: None }
    }
}

impl<T: Real, const N: usize> Reach<T, N> {
    /// Space repeats beyond the box from `low` to `high`, except along an axis on which one of those is infinite.
    ///
    /// Each side is at least twice the radius, so only the nearest image of a point can be in reach. Points may lie outside.
    pub const fn periodic(radius: T, low: Vector<T, N>, high: Vector<T, N>) -> Self {
        Self { radius, corners: Some([low, high]) }
    }

    pub(super) fn cells(self, others: usize, is_one_set: bool) -> Result<Cells, RunError> {
        const {
            assert!(
                T::FLOATS.is_plain() && matches!(N, 2 | 3),
                "a point has two or three coordinates, of `f32` or `f64`"
            )
        };
        // SAFETY: `T` is its own float.
        let exact = |number: T| Primitive::to_double(unsafe { core::mem::transmute_copy::<T, T::Float>(&number) });
        let (radius, square) = (exact(self.radius), exact(self.radius * self.radius));
        if !(radius > 0.0 && square >= exact(T::MIN_POSITIVE) && square.is_finite()) {
            return Err(RunError::Radius);
        }
        let mut cells = Cells { square, dimensions: N as u32, is_one_set: is_one_set.into(), ..sized(others, others)? };
        for (axis, [low, high]) in (0..N).filter_map(|axis| Some((axis, self.corners?.map(|corner| corner[axis])))) {
            let period = exact(high - low);
            if period.is_nan() || period < 2.0 * radius {
                return Err(RunError::Period { axis });
            }
            (cells.low[axis], cells.high[axis], cells.period[axis]) =
                (exact(low), exact(high), if period.is_finite() { period } else { 0.0 });
        }
        // The margin covers the rounding of a distance, and of a cell's number.
        let width =
            radius * (1.0 + 1.0 / 256.0) + 2.0 * exact(T::EPSILON) * cells.period.into_iter().fold(0.0, f64::max);
        Ok(Cells { width, scale: 1.0 / width, ..cells })
    }
}

/// With at least so many buckets. The fewest keep the nine rows around a cell apart.
pub(super) fn sized(buckets: usize, others: usize) -> Result<Cells, RunError> {
    let [buckets, others] = [buckets, others]
        .map(|count| i32::try_from(count).map(|count| count as u32).map_err(|_| RunError::TooManyIndices));
    Ok(Cells { buckets: buckets?.next_power_of_two().max(256), others: others?, ..Cells::default() })
}

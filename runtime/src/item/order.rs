//! The order in which results are added, on every device.
//!
//! # Sums
//! Each chunk of 1,024 items is dealt into 32 columns, and each column is added up in order. The upper half of the
//! columns is then added to the lower, five times over. The chunks' sums are added in pairs of neighbours, as a binary
//! tree. Every width of register divides 32, and a GPU's warp is exactly that.
//!
//! # Scatters
//! An entry's *list* is the results that go to it, in ascending order of item. A short list is added to the entry one by
//! one. A long one is cut into *strands*, each of which is summed in order. The strands' sums are added in pairs of
//! neighbours, as a binary tree, and that total is added to the entry. All of it runs in the wide type.

use crate::Real;
use crate::number::Peek;

pub const COLUMNS: usize = 32;
/// The items that are summed in one set of columns.
pub const CHUNK: usize = 32 * COLUMNS;
/// The longest list that is added one by one.
pub const MAX_CHAIN: usize = 64;
/// The results in a strand of a longer list.
pub const STRAND: usize = 32;

/// How results become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[allow(missing_docs, reason = "each is named after its sink")]
pub enum Reduction {
    Sum,
    Minimum,
    Maximum,
    ArgMinimum,
    ArgMaximum,
}

impl Reduction {
    /// What changes nothing when it is combined. For a sum that is the negative zero.
    #[inline(always)]
    pub(crate) fn neutral<W: Real>(self) -> W {
        if let Self::Sum = self { -W::ZERO } else { self.key(W::from_f64(f64::INFINITY)) }
    }

    #[inline(always)]
    pub(crate) fn of_nothing<W: Real>(self) -> W {
        if let Self::Sum = self { W::ZERO } else { self.neutral() }
    }

    /// The number with the sign that makes the least one win.
    #[inline(always)]
    pub(crate) fn key<W: Real>(self, number: W) -> W {
        if let Self::Maximum | Self::ArgMaximum = self { -number } else { number }
    }

    #[inline(always)]
    pub(crate) fn combine<W: Real>(self, a: W, b: W) -> W {
        match self {
            Self::Sum => a + b,
            _ => W::select(a.equal(a) & b.equal(b), self.key(self.key(a).minimum(self.key(b))), a + b),
        }
    }
}

/// A result, and the position of its item.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Ranked<W> {
    pub key: W,
    pub index: u32,
}

impl<W: Real> Default for Ranked<W> {
    #[inline(always)]
    fn default() -> Self {
        Self { key: W::from_f64(f64::INFINITY), index: u32::MAX }
    }
}

impl<W: Real> Ranked<W> {
    /// The one with the lesser key, or the earlier of equals. NaN is less than any number.
    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        let beats = |a: W, b: W| (a.less(b) | !a.equal(a) & b.equal(b)).anywhere();
        let is_other = beats(other.key, self.key) | !beats(self.key, other.key) & (other.index < self.index);
        if is_other { other } else { self }
    }
}

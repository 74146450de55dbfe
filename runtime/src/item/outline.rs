//! What an item is made of, for a device that writes its own code.

#![allow(missing_docs, reason = "only devices and expansions see it")]

/// Parts come in the order of the fields, which is that of an item's numbers and of its integers.
#[derive(Clone, Copy, Debug)]
pub enum Outline {
    /// It has skipped fields, or is no item.
    Opaque,
    Scalar(Kind),
    /// Row by row, with `stride` bytes for each entry.
    Matrix {
        rows: usize,
        columns: usize,
        kind: Kind,
        stride: usize,
    },
    Array {
        length: usize,
        part: &'static Outline,
        stride: usize,
    },
    /// Each field has its name and its offset.
    Record {
        name: &'static str,
        fields: &'static [(&'static str, usize, Outline)],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Number,
    Unsigned,
    Signed,
    Flag,
}

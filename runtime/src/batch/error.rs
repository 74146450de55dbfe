//! Why a kernel did not run.

use core::fmt;

/// The slices given to a kernel differ in length. Nothing has been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LengthMismatch {
    /// The length of the first input that differs from the output.
    pub input: usize,
    /// The length of the output.
    pub output: usize,
}

impl LengthMismatch {
    /// Compares the length of an input with that of the output.
    ///
    /// # Errors
    /// If they differ.
    #[inline]
    pub const fn check(input: usize, output: usize) -> Result<(), Self> {
        if input == output { Ok(()) } else { Err(Self { input, output }) }
    }
}

impl fmt::Display for LengthMismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "an input has {} items, but the output has {}", self.input, self.output)
    }
}

impl core::error::Error for LengthMismatch {}

/// What is wrong with the indices, the sources or the sink of a run. Except after `Lookup`, nothing has been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunError {
    /// An index is not below the length of the table.
    #[non_exhaustive]
    Index {
        /// The position of the item that has it.
        item: usize,
        /// The index.
        index: u32,
        /// The length of the table.
        table: usize,
    },
    /// The indices, or the items of a `count`, an `arg_minimum` or an `arg_maximum`, are more than a `u32` can count. Or the
    /// entries of a slice, the points of a search or its listed pairs are more than an `i32` can.
    TooManyIndices,
    /// A table does not have the length that its indices were checked against.
    #[non_exhaustive]
    Table {
        /// The kernel's argument, or "the sink".
        name: &'static str,
        /// The table's length.
        found: usize,
        /// The length that was given for the indices, or the number of points.
        expected: usize,
    },
    /// A source or the sink does not have as many items as the first source.
    #[non_exhaustive]
    Length {
        /// The kernel's argument, or "the sink".
        name: &'static str,
        /// Its number of items.
        found: usize,
        /// That of the first source.
        expected: usize,
    },
    /// A point has a coordinate that is NaN or infinite.
    #[non_exhaustive]
    Point {
        /// The argument that has it.
        name: &'static str,
        /// The position of the first such point.
        item: usize,
    },
    /// The radius of a search is not positive, or its square is out of the type's range.
    Radius,
    /// A side of a periodic box is less than twice the radius.
    #[non_exhaustive]
    Period {
        /// That of the first such side.
        axis: usize,
    },
    /// The sources and the sink of one run come from different `Pairs`.
    OtherPairs,
    /// The indices of a `scatter_blocks` are not among those that gave the matrix its pattern.
    Pattern,
    /// The host has no room for a buffer.
    OutOfMemory,
    /// In a kernel that takes a slice, an item had an index out of range, or panicked. It has written nothing.
    #[non_exhaustive]
    Lookup {
        /// The position of the first such item.
        item: usize,
    },
}

impl RunError {
    #[doc(hidden)]
    #[must_use]
    pub const fn lookup(item: usize) -> Self {
        Self::Lookup { item }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn index(item: usize, index: u32, table: usize) -> Self {
        Self::Index { item, index, table }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn point(name: &'static str, item: usize) -> Self {
        Self::Point { name, item }
    }

    #[doc(hidden)]
    #[inline]
    pub const fn check_length(name: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Length { name, found, expected }) }
    }

    #[doc(hidden)]
    #[inline]
    pub const fn check_table(name: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Table { name, found, expected }) }
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index { item, index, table } => {
                write!(formatter, "item {item} has the index {index}, which is out of range for a table of {table}")
            }
            Self::TooManyIndices => write!(formatter, "there are more indices than 32 bits can count; split the items"),
            Self::Lookup { item } => {
                write!(
                    formatter,
                    "item {item} has an index that is out of range, or panics; call the kernel on it to see where"
                )
            }
            Self::Point { name, item } => {
                write!(formatter, "item {item} of {name} has a coordinate that is NaN or infinite")
            }
            Self::Radius => {
                write!(formatter, "the radius must be positive, and its square within the range of its type")
            }
            Self::Period { axis } => {
                write!(formatter, "along axis {axis}, the periodic box is less than twice the radius")
            }
            Self::OtherPairs => {
                write!(formatter, "the sources and the sink come from different pairs; take all from one")
            }
            Self::Pattern => {
                write!(formatter, "the matrix has its pattern from other indices; `rebuild` it with these")
            }
            Self::OutOfMemory => write!(formatter, "there is no memory for this buffer; free some, or use fewer items"),
            Self::Table { name, found, expected } => {
                write!(formatter, "the table for {name} has {found} entries, but its indices are for one of {expected}")
            }
            Self::Length { name, found, expected } => {
                write!(formatter, "{name} has {found} items, but the first argument has {expected}")
            }
        }
    }
}

impl core::error::Error for RunError {}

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

/// What is wrong with the indices, the sources or the sink of a run. Nothing has been written.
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
    /// The indices, or the items of an `arg_minimum` or `arg_maximum`, are more than a `u32` can count.
    TooManyIndices,
    /// A table does not have the length that its indices were checked against.
    #[non_exhaustive]
    Table {
        /// The kernel's argument, or "the sink".
        name: &'static str,
        /// The table's length.
        found: usize,
        /// The length that was given to `Indices::new`.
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
    /// The host has no room for a buffer.
    OutOfMemory,
}

impl RunError {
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
            Self::TooManyIndices => write!(formatter, "there are more than {} indices; split the items", u32::MAX),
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

//! Why a kernel has no WGSL.

use super::graph::MAX_NODES;
use core::fmt;

/// What keeps a kernel from being written as WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Its element is neither `f32` nor `f64`.
    Element,
    /// It is plain Rust whose branches or integers cannot be recorded.
    PlainRust {
        /// The kernel's name.
        kernel: &'static str,
    },
    /// An argument or the result is no item, or has skipped fields.
    Type {
        /// The kernel's name.
        kernel: &'static str,
        /// That of the argument, or "the result".
        name: &'static str,
    },
    /// It takes more operations than a shader's compiler can bear.
    TooLarge {
        /// The kernel's name.
        kernel: &'static str,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Element => write!(formatter, "WGSL is written for `f32` and `f64`; use one of those for the element"),
            Self::PlainRust { kernel } => write!(
                formatter,
                "`{kernel}` has the bound `T: Scalar`, integers or slices in plain Rust, which cannot be recorded; make it a `#[formula]` over `T: Real`"
            ),
            Self::Type { kernel, name } => write!(
                formatter,
                "in `{kernel}`, {name} has no type in WGSL; make it of `T`, `u32`, `i32` and `bool`, with no skipped fields"
            ),
            Self::TooLarge { kernel } => write!(
                formatter,
                "`{kernel}` takes more than {MAX_NODES} operations in WGSL; split it, loop with `while`, or use `inverse` or `solve_symmetric` for a checked call"
            ),
        }
    }
}

impl core::error::Error for Error {}

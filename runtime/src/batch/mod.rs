//! Running a [`kernel`](crate::kernel) over many items on the CPU.

pub(crate) mod fingerprint;
pub(crate) mod item;
mod level;
pub(crate) mod run;
#[cfg(feature = "std")]
mod soa;
mod store;
pub(crate) mod uniforms;

pub use item::Item;
pub use level::Level;
#[cfg(feature = "std")]
pub use soa::Soa;

use fingerprint::Fingerprint;
use item::is_flat;
pub(crate) use run::Job;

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

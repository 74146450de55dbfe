//! Running a [`kernel`](crate::kernel) over many items on the CPU.

#[cfg(feature = "std")]
pub(crate) mod cells;
mod error;
#[cfg(feature = "std")]
mod indices;
#[cfg(feature = "rayon")]
pub(crate) mod parallel;
#[cfg(feature = "std")]
mod plan;
pub(crate) mod run;
#[cfg(feature = "std")]
mod scatter;
mod sink;
#[cfg(feature = "std")]
mod soa;
pub(crate) mod source;
mod store;
pub(crate) mod sum;
pub(crate) mod uniforms;

pub use crate::arch::Level;
pub use crate::item::Item;
pub use error::{LengthMismatch, RunError};
#[cfg(feature = "std")]
pub use indices::{Gather, Indices};
#[cfg(feature = "rayon")]
pub use parallel::ParallelSink;
#[cfg(feature = "std")]
pub use scatter::ScatterAdd;
pub use sink::Sink;
#[cfg(feature = "std")]
pub use soa::Soa;
pub use source::Source;
pub use sum::{Sum, sum};

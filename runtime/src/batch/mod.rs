//! Running a [`kernel`](crate::kernel) over many items on the CPU.

#[cfg(feature = "std")]
pub(crate) mod cells;
mod error;
pub(crate) mod fingerprint;
#[cfg(feature = "std")]
mod indices;
pub(crate) mod item;
mod level;
#[cfg(feature = "rayon")]
pub(crate) mod parallel;
pub(crate) mod run;
#[cfg(feature = "std")]
mod scatter;
mod sink;
#[cfg(feature = "std")]
mod soa;
pub(crate) mod source;
mod store;
pub(crate) mod sum;
pub(crate) mod teams;
pub(crate) mod uniforms;
pub(crate) mod words;

pub use error::{LengthMismatch, RunError};
#[cfg(feature = "std")]
pub use indices::{Gather, Indices};
pub use item::Item;
pub use level::Level;
#[cfg(feature = "rayon")]
pub use parallel::ParallelSink;
#[cfg(feature = "std")]
pub use scatter::ScatterAdd;
pub use sink::Sink;
#[cfg(feature = "std")]
pub use soa::Soa;
pub use source::Source;
pub use sum::{Sum, sum};

use fingerprint::Fingerprint;
use item::is_flat;
pub(crate) use run::Job;

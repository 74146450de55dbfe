//! The runner on a CPU.
//!
//! Sources and sinks arrive here as addresses, so that threads can share a sink and an argument can read one. Every unsafe
//! function in this folder asks for the same *promise*: the memory is still borrowed, every length has been checked, the
//! items are in range, and no other call has the same items, piece or bucket.

#![allow(missing_docs, missing_debug_implementations, clippy::missing_safety_doc, reason = "no user sees any of it")]

mod call;
#[cfg(feature = "std")]
pub mod gather;
#[cfg(feature = "std")]
pub mod lists;
#[cfg(feature = "std")]
mod plan;
mod read;
#[cfg(feature = "std")]
pub mod scatter;
mod store;
#[cfg(feature = "rayon")]
pub mod threads;
pub mod totals;
mod write;

pub use call::{Call, Cores, OneCore};
pub use read::{Fetch, Fetched, Read, Shared};
pub use store::{InOrder, Items, Order};
pub use write::Write;
pub(super) use write::for_each_tuple;

//! The runner on a CPU.
//!
//! Sources and sinks arrive here as addresses, so that threads can share a sink and an argument can read one. Every unsafe
//! function in this folder asks for the same *promise*: the memory is still borrowed, every length has been checked, the
//! items are in range, and no other call has the same items, piece or bucket.

#![allow(missing_docs, missing_debug_implementations, clippy::missing_safety_doc, reason = "no user sees any of it")]

mod call;
pub mod gather;
#[cfg(feature = "std")]
pub mod lists;
#[cfg(feature = "std")]
pub mod neighbours;
mod outside;
#[cfg(feature = "std")]
mod pairs;
#[cfg(feature = "std")]
mod plan;
mod read;
#[cfg(feature = "std")]
pub mod scatter;
#[cfg(feature = "std")]
pub mod sides;
mod store;
mod tables;
#[cfg(feature = "rayon")]
pub mod threads;
pub mod totals;
mod write;

pub use call::{Call, Cores, OneCore};
pub use outside::Faults;
pub use read::{Counting, Fetch, Fetched, OVER_PAIRS, Read, Shared};
pub use store::{InOrder, Items, Order};
pub use tables::Entries;
pub use write::Write;
pub(super) use write::for_each_tuple;

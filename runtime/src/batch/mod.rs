//! Running a [`kernel`](crate::kernel) over many items, on any device.

mod arguments;
#[cfg(feature = "std")]
mod blocks;
#[cfg(feature = "std")]
mod buffer;
pub(crate) mod cells;
mod cpu;
#[cfg(feature = "std")]
mod device;
mod error;
#[cfg(feature = "std")]
mod indexed;
mod memory;
#[cfg(feature = "std")]
mod pairs;
#[cfg(feature = "std")]
mod reach;
pub(crate) mod run;
pub(crate) mod signature;
mod sink;
#[cfg(feature = "std")]
mod soa;
mod source;
mod totals;

pub use crate::arch::Level;
pub use crate::item::{Item, NoNumber};
pub use arguments::{Argument, Arguments, InPlace};
#[cfg(feature = "rayon")]
pub use device::Threads;
#[cfg(feature = "std")]
pub use device::{Buffer, Cpu, Device, Indices, Pairs, Value};
pub use error::{LengthMismatch, RunError};
#[cfg(feature = "std")]
pub use indexed::{Gather, Scatter, ScatterAdd};
pub use memory::{Container, ContainerMut, Host};
pub use sink::Sink;
#[cfg(feature = "std")]
pub use soa::Soa;
pub use source::{Count, Source, count};
pub use totals::{Sum, Total, arg_maximum, arg_minimum, maximum, minimum, sum};
#[cfg(feature = "std")]
pub use {
    blocks::ScatterBlocks,
    pairs::{AddToOwn, Side},
    reach::Reach,
};

/// What the crate of another device needs. It changes with our own such crates, so none of it is public API.
#[doc(hidden)]
pub mod backend {
    pub use super::cells::{Cells, Search, WINDOWS};
    #[cfg(feature = "rayon")]
    pub use super::cpu::threads::AllCores;
    pub use super::cpu::{InOrder, Items, OneCore};
    pub use super::memory::{Action, Memory, Origin, Output, Place};
    #[cfg(feature = "std")]
    pub use super::run::{check_kinds, checked_count};
    pub use super::signature::{BuiltFor, Kernel, Layout, Outside, SLICE_MARK, Signature};
    pub use crate::item::Over;
    pub use crate::item::order::Reduction;
}

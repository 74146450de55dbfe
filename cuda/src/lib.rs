//! Builds a crate of `smallmatrix` kernels to PTX, and launches them on NVIDIA GPUs.
//!
//! [`Build`] goes in `build.rs`. It needs stable Rust with the `rust-src` component, and no CUDA
//! toolkit. `Gpu` and `Module` need only NVIDIA's driver, which is looked for at run time.

#![warn(missing_debug_implementations)]

#[cfg(feature = "launch")]
mod arguments;
mod build;
#[cfg(feature = "launch")]
mod error;
#[cfg(feature = "launch")]
mod gpu;
#[cfg(feature = "launch")]
mod indices;
#[cfg(feature = "launch")]
mod layouts;
#[cfg(feature = "launch")]
mod module;
#[cfg(feature = "launch")]
mod sinks;

pub use build::{Build, BuildError};
#[cfg(feature = "launch")]
pub use {
    arguments::{Argument, Arguments, InPlace, Results},
    cudarc,
    error::Error,
    gpu::Gpu,
    indices::{DeviceGather, DeviceIndices, DeviceScatterAdd},
    module::Module,
    sinks::Sink,
};

/// The PTX that [`Build::embed`] stored under this name, as a `&'static str`.
#[macro_export]
macro_rules! include_ptx {
    ($name:literal) => {
        ::core::include_str!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".ptx"))
    };
}

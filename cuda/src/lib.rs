//! Builds a crate of `smallmatrix` kernels to PTX, and launches them on NVIDIA GPUs.
//!
//! [`Build`] goes in `build.rs`. It needs stable Rust with the `rust-src` component, and no CUDA
//! toolkit. `Gpu` and `Module` need only NVIDIA's driver, which is looked for at run time.

#![warn(missing_debug_implementations)]

mod build;
#[cfg(feature = "own-cudarc")]
mod launch;

pub use build::{Build, BuildError};
#[cfg(feature = "dlpack")]
pub use dlpark;
#[cfg(feature = "own-cudarc")]
pub use {cudarc, launch::*};

/// The PTX that [`Build::embed`] stored under this name, as a `&'static str`.
#[macro_export]
macro_rules! include_ptx {
    ($name:literal) => {
        ::core::include_str!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".ptx"))
    };
}

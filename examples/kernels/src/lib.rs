//! The algebra of the examples and the benchmarks. The same source runs on CPUs and GPUs.

#![no_std]

pub mod bundle;
pub mod meshes;
pub mod snow;
pub mod solid;
pub mod splat;
pub mod tracking;
pub mod transforms;
pub mod water;

smallmatrix::gpu_panic_handler!();

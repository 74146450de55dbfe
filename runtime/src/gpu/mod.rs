//! Kernels on a GPU. `smallmatrix-cuda` is the host's side.

#[cfg(target_arch = "nvptx64")]
pub mod nvptx;
pub mod tasks;
pub mod teams;

#[allow(unused_imports, reason = "a CPU needs only one")]
pub use tasks::{BLOCK_THREADS, WARP_THREADS};

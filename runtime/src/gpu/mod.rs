//! Kernels on a GPU. `smallmatrix-cuda` is the host's side.

pub mod entry_point;
#[cfg(target_arch = "nvptx64")]
pub mod nvptx;
pub mod teams;

#[allow(unused_imports, reason = "a CPU needs only one")]
pub use entry_point::{BLOCK_THREADS, WARP_THREADS};

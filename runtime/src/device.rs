//! What a kernel needs on the GPU, and how its entry point is described to the host.
//!
//! Built for the GPU, this module also has `thread_index`, `load_staged` and `store_staged`, for
//! kernels written by hand. The GPU guide in the manual describes them.

pub use crate::batch::signature::{Each, EntryPoint, Fixed, Slice, Uniform};
pub use crate::gpu::BLOCK_THREADS;
#[cfg(target_arch = "nvptx64")]
pub use crate::gpu::nvptx::*;

//! [`WebGpu`] is a `smallmatrix::batch::Device` on any GPU that wgpu reaches. It writes each kernel as WGSL when that first runs.

mod buffers;
mod canary;
mod cells;
mod device;
mod dispatch;
mod error;
mod gpu;
mod lists;
mod memory;
mod pairs;
mod run;
mod shader;
mod sort;
mod staging;
mod tasks;

pub use error::Error;
pub use gpu::WebGpu;
pub use memory::{Storage, Wgpu};
pub use wgpu;

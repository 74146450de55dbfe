//! Everything that needs the driver.

mod batched;
mod buffers;
mod call;
mod code;
mod device;
#[cfg(feature = "dlpack")]
mod dlpack;
mod error;
mod gpu;
mod graphs;
mod indices;
mod layouts;
mod memory;
mod module;
mod pairs;
mod parameters;
mod ptx;
mod queue;
mod run;
mod sorting;
mod tasks;
mod views;

pub use batched::Batch;
pub use error::Error;
pub use gpu::Gpu;
pub use memory::{Cuda, DeviceItems};
pub use module::Module;
pub use smallmatrix::batch::InPlace;
pub use views::{View, ViewMut};

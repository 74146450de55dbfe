//! Everything that needs the driver.

mod arguments;
mod batched;
#[cfg(feature = "dlpack")]
mod dlpack;
mod error;
mod gpu;
mod indices;
mod layouts;
mod module;
mod sinks;
mod views;

pub use arguments::{Argument, Arguments, InPlace, Results};
pub use error::Error;
pub use gpu::Gpu;
pub use indices::{DeviceGather, DeviceIndices, DeviceScatterAdd};
pub use module::Module;
pub use sinks::Sink;
pub use views::{View, ViewMut};

//! Finds the GPU for the examples, and draws their pictures.

mod film;

pub use film::{film, progress, strip};
use smallmatrix_cuda::{Error, Gpu, Module, include_ptx};

/// The first GPU, with the examples' kernels on it.
///
/// # Errors
/// If there is no GPU, or the kernels were not built.
pub fn open() -> Result<Module, Error> {
    let gpu = Gpu::open(0)?;
    let module = gpu.load(include_ptx!("kernels"))?;
    println!("running on {}", gpu.name()?);
    Ok(module)
}

/// Like [`open`], but says why the CPU will do the work instead.
#[must_use]
pub fn open_or_explain() -> Option<Module> {
    open()
        .inspect_err(|reason| println!("running on the CPU ({:?}): {reason}", smallmatrix::batch::Level::current()))
        .ok()
}

/// The GPU that the simulations run on, if there is one.
#[cfg(feature = "wgpu")]
#[must_use]
pub fn preferred() -> Option<smallmatrix_wgpu::WebGpu> {
    let gpu = smallmatrix_wgpu::WebGpu::open().inspect_err(|reason| println!("running on the CPU: {reason}"));
    gpu.inspect(|gpu| println!("running on {}, through wgpu", gpu.name())).ok()
}

#[cfg(not(feature = "wgpu"))]
pub use open_or_explain as preferred;

/// Calls a function of any device with the GPU if there is one, and otherwise with all threads.
#[macro_export]
macro_rules! on_any_device {
    ($function:ident $(, $argument:expr)*) => {
        match $crate::preferred() {
            Some(module) => $function(&module $(, $argument)*),
            None => $function(&smallmatrix::batch::Threads $(, $argument)*),
        }
    };
}

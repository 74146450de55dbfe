//! Launches the kernels on PyTorch's own tensors and stream.

use crate::{backward, forward};
use dlpark::python::{ImportedDlpack, from_dlpack};
use dlpark::versioned::Dlpack;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use smallmatrix::{Matrix, Vector};
use smallmatrix_cuda::cudarc::driver::result::ctx;
use smallmatrix_cuda::{Error, Gpu, Module, include_ptx};

/// The focal lengths, and the rows of the view's rotation.
type Camera = ([f32; 2], [[f32; 3]; 3]);

/// The kernels, loaded on one GPU. Each call must be given the stream that PyTorch uses for its tensors.
#[pyclass(frozen)]
struct Kernels {
    /// It is taken only to be dropped.
    module: Option<Module>,
}

/// cudarc makes its GPU the thread's current one, which PyTorch would then take for its own choice.
fn keeping_current_device<O>(work: impl FnOnce() -> O) -> O {
    let before = ctx::get_current().ok().flatten();
    let outcome = work();
    // SAFETY: PyTorch keeps its contexts alive, and null stands for none. A driver that fails here has failed `work` too.
    let _ = unsafe { ctx::set_current(before.unwrap_or_default()) };
    outcome
}

impl Drop for Kernels {
    fn drop(&mut self) {
        keeping_current_device(|| self.module = None);
    }
}

fn explain(error: Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn borrow(tensor: &Bound<PyAny>) -> PyResult<Dlpack> {
    match from_dlpack(tensor.as_borrowed(), None, None)? {
        ImportedDlpack::Versioned(tensor) => Ok(tensor),
        ImportedDlpack::Legacy(_) => Err(PyValueError::new_err("this needs DLPack 1, which PyTorch has from 2.9 on")),
    }
}

impl Kernels {
    fn on(&self, stream: usize, launch: impl FnOnce(&Gpu, &Module) -> Result<(), Error>) -> PyResult<()> {
        let loaded = self.module.as_ref().ok_or_else(|| PyValueError::new_err("the kernels are gone"))?;
        keeping_current_device(|| {
            // SAFETY: PyTorch's streams belong to the GPU's primary context, and are never destroyed.
            let gpu = Gpu::from(unsafe { loaded.gpu().stream().context().wrap_borrowed_stream(stream as _) });
            loaded.on(&gpu).and_then(|module| launch(&gpu, &module)).map_err(explain)
        })
    }
}

#[pymethods]
impl Kernels {
    #[new]
    fn new(device: usize) -> PyResult<Self> {
        let module = keeping_current_device(|| Gpu::open(device)?.load(include_ptx!("kernels"))).map_err(explain)?;
        Ok(Self { module: Some(module) })
    }

    fn forward(&self, stream: usize, camera: Camera, tensors: [Bound<PyAny>; 2]) -> PyResult<()> {
        let (gaussians, mut results) = (borrow(&tensors[0])?, borrow(&tensors[1])?);
        let (focal, view) = (Vector::from(camera.0), Matrix::from_rows(camera.1));
        self.on(stream, |gpu, module| {
            // SAFETY: this is PyTorch's own stream, and the results are a new tensor.
            let (gaussians, mut results) =
                unsafe { (gpu.view_tensor(&gaussians)?, gpu.view_tensor_mut(&mut results)?) };
            module.launch(forward::entry::<f32>(), (&gaussians, focal, view), &mut results)
        })
    }

    fn backward(&self, stream: usize, camera: Camera, tensors: [Bound<PyAny>; 3]) -> PyResult<()> {
        let (gaussians, pulls, mut results) = (borrow(&tensors[0])?, borrow(&tensors[1])?, borrow(&tensors[2])?);
        let (focal, view) = (Vector::from(camera.0), Matrix::from_rows(camera.1));
        self.on(stream, |gpu, module| {
            // SAFETY: as in `forward`.
            let (gaussians, pulls, mut results) =
                unsafe { (gpu.view_tensor(&gaussians)?, gpu.view_tensor(&pulls)?, gpu.view_tensor_mut(&mut results)?) };
            module.launch(backward::entry::<f32>(), (&gaussians, &pulls, focal, view), &mut results)
        })
    }
}

#[pymodule]
mod splat_kernels {
    #[pymodule_export]
    use super::Kernels;
}

//! Launching kernels.

use crate::arguments::{Launch, Parameter};
use crate::layouts::{Layouts, Passed};
use crate::{Arguments, Error, Gpu, Results};
use cudarc::driver::sys::CUresult;
use cudarc::driver::{CudaModule, CudaSlice, DevicePtrMut, LaunchConfig, PushKernelArg};
use smallmatrix::batch::LengthMismatch;
use smallmatrix::device::{BLOCK_THREADS, EntryPoint};
use std::sync::Arc;

/// PTX that is loaded on a GPU.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) gpu: Gpu,
    pub(crate) code: Arc<CudaModule>,
    pub(crate) layouts: Arc<Layouts>,
}

/// The output of [`Module::launch_new`], which has no items for `InPlace` to read.
#[derive(Debug)]
pub enum New {}

impl Module {
    /// Runs a kernel on every item, and writes the results to `results`.
    ///
    /// `arguments` is a tuple in the kernel's order: a value for a uniform argument, and for the
    /// others a reference to a device buffer or a host slice, or [`InPlace`](crate::InPlace). With
    /// device buffers the work is only queued. Host slices are copied, and waited for.
    ///
    /// # Errors
    /// If the lengths differ, the GPU is full, or the PTX lacks the kernel or has it for other layouts.
    /// `results` is then as it was.
    pub fn launch<Signature, Output: Copy, A: Arguments<Signature, Output>>(
        &self,
        entry: EntryPoint<Signature, Output>,
        arguments: A,
        results: &mut (impl Results<Output> + ?Sized),
    ) -> Result<(), Error> {
        let length = results.count();
        arguments.lengths().into_iter().try_for_each(|input| LengthMismatch::check(input, length))?;
        results.write_with(&self.gpu, A::READS_RESULTS, |address| self.queue(entry, &arguments, address, length))
    }

    /// Like [`launch`](Self::launch), into a new device buffer.
    ///
    /// # Errors
    /// As for [`launch`](Self::launch).
    pub fn launch_new<Signature, Output: Copy>(
        &self,
        entry: EntryPoint<Signature, Output>,
        arguments: impl Arguments<Signature, New>,
    ) -> Result<CudaSlice<Output>, Error> {
        let lengths = arguments.lengths();
        let length = lengths.first().copied().unwrap_or(0);
        lengths.into_iter().try_for_each(|input| LengthMismatch::check(input, length))?;
        // SAFETY: the kernel writes every item, and the buffer is dropped if it cannot be queued.
        let mut results = unsafe { self.gpu.allocate(length)? };
        let (address, written) = results.device_ptr_mut(self.gpu.stream());
        self.queue(entry, &arguments, address, length)?;
        drop(written);
        Ok(results)
    }

    /// cudarc's module, to launch kernels that were written by hand.
    #[must_use]
    pub fn raw(&self) -> &Arc<CudaModule> {
        &self.code
    }

    fn queue<Signature, Output, Read, A: Arguments<Signature, Read>>(
        &self,
        entry: EntryPoint<Signature, Output>,
        arguments: &A,
        results: u64,
        length: usize,
    ) -> Result<(), Error> {
        let symbol = entry.symbol();
        self.layouts.check(symbol, &[A::PASSED, &[Passed::each::<Output>()]].concat(), entry.fingerprints())?;
        self.gpu.stream().context().bind_to_thread()?;
        let function = self.code.load_function(symbol).map_err(|error| match error.0 {
            CUresult::CUDA_ERROR_NOT_FOUND => Error::NoEntryPoint(symbol),
            _ => error.into(),
        })?;
        if length == 0 {
            return Ok(());
        }
        // A grid reaches 2³¹ blocks, which is more items than any GPU has bytes.
        let blocks = u32::try_from(length.div_ceil(BLOCK_THREADS as usize)).map_err(|_| Error::OutOfMemory)?;
        let mut launch =
            Launch { gpu: &self.gpu, results, parameters: Vec::new(), guards: Vec::new(), uploads: Vec::new() };
        arguments.add_to(&mut launch)?;
        launch.parameters.extend([Parameter::of(results), Parameter::of(length)]);
        let mut builder = self.gpu.stream().launch_builder(&function);
        for parameter in &launch.parameters {
            builder.arg(parameter.first_byte());
        }
        let shape = LaunchConfig { grid_dim: (blocks, 1, 1), block_dim: (BLOCK_THREADS, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: the function was compiled for arguments of these kinds and layouts, and
        // every buffer has `length` items.
        unsafe { builder.launch(shape)? };
        Ok(())
    }
}

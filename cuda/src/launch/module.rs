//! Launching kernels.

use super::arguments::{Launch, Parameter};
use super::layouts::{Layouts, Passed};
use crate::{Arguments, Error, Gpu, Results};
use cudarc::driver::sys::CUresult;
use cudarc::driver::{CudaFunction, CudaModule, CudaSlice, DevicePtrMut, DriverError, LaunchConfig, PushKernelArg};
use smallmatrix::__private::CHUNK;
use smallmatrix::batch::LengthMismatch;
use smallmatrix::device::{BLOCK_THREADS, EntryPoint, WARP_THREADS};
use std::sync::{Arc, Mutex};

/// PTX that is loaded on a GPU.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) gpu: Gpu,
    pub(crate) code: Arc<CudaModule>,
    pub(crate) layouts: Arc<Layouts>,
    pub(crate) scratch: Arc<Mutex<Vec<CudaSlice<u8>>>>,
}

/// The output of [`Module::launch_new`], which has no items for `InPlace` to read.
#[derive(Debug)]
pub enum New {}

/// What becomes of a kernel's results.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Variant {
    Store,
    /// Each warp adds up a chunk of them.
    Sum,
}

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
        results.write_with(&self.gpu, A::READS_RESULTS, |address| {
            self.queue(entry, &arguments, address, length, Variant::Store)
        })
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
        self.queue(entry, &arguments, address, length, Variant::Store)?;
        drop(written);
        Ok(results)
    }

    /// The same code for another stream of the same GPU, without loading it again.
    ///
    /// # Errors
    /// If that stream is on another GPU.
    pub fn on(&self, gpu: &Gpu) -> Result<Self, Error> {
        if gpu.stream().context().cu_ctx() != self.gpu.stream().context().cu_ctx() {
            return Err(DriverError(CUresult::CUDA_ERROR_INVALID_CONTEXT).into());
        }
        Ok(Self { gpu: gpu.clone(), code: self.code.clone(), layouts: self.layouts.clone(), scratch: Arc::default() })
    }

    /// cudarc's module, to launch kernels that were written by hand.
    #[must_use]
    pub fn raw(&self) -> &Arc<CudaModule> {
        &self.code
    }

    pub(crate) fn queue<Signature, Output, Read, A: Arguments<Signature, Read>>(
        &self,
        entry: EntryPoint<Signature, Output>,
        arguments: &A,
        results: u64,
        length: usize,
        variant: Variant,
    ) -> Result<(), Error> {
        let symbol = entry.symbol();
        self.layouts.check(symbol, &[A::PASSED, &[Passed::each::<Output>()]].concat(), entry.fingerprints())?;
        let (suffix, threads) = match variant {
            Variant::Sum => ("_sum", length.div_ceil(CHUNK) * WARP_THREADS),
            Variant::Store if A::GATHERS => arguments.checked_length().map(|_| ("_gather", length))?,
            Variant::Store => ("", length),
        };
        let mut launch = Launch::new(&self.gpu, results, !suffix.is_empty())?;
        arguments.add_to(&mut launch)?;
        launch.parameters.extend([Parameter::of(results), Parameter::of(length)]);
        // SAFETY: the function was compiled for arguments of these kinds and layouts, every buffer has `length`
        // items, and every table the length that its indices were checked against.
        unsafe { self.start(symbol, suffix, threads, &launch.parameters) }
    }

    /// Queues at least that many threads of one of a kernel's functions.
    ///
    /// # Safety
    /// The parameters must be what that function expects.
    pub(crate) unsafe fn start(
        &self,
        symbol: &'static str,
        suffix: &str,
        threads: usize,
        parameters: &[Parameter],
    ) -> Result<(), Error> {
        let missing = if suffix.is_empty() { Error::NoEntryPoint } else { Error::NotBuiltToRun };
        let function = self.function(&format!("{symbol}{suffix}"), || missing(symbol))?;
        // SAFETY: the caller's promise.
        unsafe { self.start_blocks(&function, threads, BLOCK_THREADS as usize, parameters) }
    }

    pub(crate) fn function(&self, name: &str, missing: impl FnOnce() -> Error) -> Result<CudaFunction, Error> {
        let explain =
            |error: DriverError| if error.0 == CUresult::CUDA_ERROR_NOT_FOUND { missing() } else { error.into() };
        self.code.load_function(name).map_err(explain)
    }

    /// # Safety
    /// The parameters and the size of a block must be what the function expects.
    pub(crate) unsafe fn start_blocks(
        &self,
        function: &CudaFunction,
        threads: usize,
        block: usize,
        parameters: &[Parameter],
    ) -> Result<(), Error> {
        if threads == 0 {
            return Ok(());
        }
        // A grid reaches 2³¹ blocks, which is more items than any GPU has bytes.
        let blocks = u32::try_from(threads.div_ceil(block)).map_err(|_| Error::OutOfMemory)?;
        let mut builder = self.gpu.stream().launch_builder(function);
        for parameter in parameters {
            builder.arg(parameter.first_byte());
        }
        let shape = LaunchConfig { grid_dim: (blocks, 1, 1), block_dim: (block as u32, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: the caller's promise.
        unsafe { builder.launch(shape)? };
        Ok(())
    }
}

//! Loaded code, and the calls that only a GPU has.

use super::code::Code;
use super::error::Error;
use super::gpu::Gpu;
use super::memory::Cuda;
use super::run::{Description, run};
use crate::build::NOT_BUILT;
use cudarc::driver::{CudaModule, CudaSlice};
use smallmatrix::__private::total;
use smallmatrix::Real;
use smallmatrix::batch::backend::{BuiltFor, InOrder, Items, Kernel, Over, Signature, check_kinds, checked_count};
use smallmatrix::batch::{Arguments, ContainerMut, LengthMismatch, RunError, Sink};
use smallmatrix::device::EntryPoint;
use std::sync::Arc;

/// PTX that is loaded on a GPU. It is a [`Device`](smallmatrix::batch::Device).
#[derive(Clone, Debug)]
pub struct Module {
    pub(super) gpu: Gpu,
    pub(super) code: Arc<Code>,
}

impl Gpu {
    /// Loads what [`include_ptx!`](crate::include_ptx) or [`Build::compile`](crate::Build::compile) gives. The driver
    /// compiles each kernel when it first runs.
    ///
    /// PTX is code, and is trusted as a library that you link is. A launch checks the function's text and
    /// the layouts of its arguments, which catches PTX that is stale. It cannot catch PTX that was edited,
    /// or a change in a helper that the function calls.
    ///
    /// # Errors
    /// If the PTX was not built, is for a newer GPU or driver, or lacks this program's `reproducible` feature.
    pub fn load(&self, ptx: &str) -> Result<Module, Error> {
        if let Some(reason) = ptx.strip_prefix(NOT_BUILT) {
            return Err(Error::NotBuilt(reason.into()));
        }
        Ok(Module { gpu: self.clone(), code: Arc::new(Code::new(self.queue.stream.context(), ptx)?) })
    }
}

impl Module {
    /// The GPU and the stream that it runs on.
    #[must_use]
    pub const fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The same code for another stream of the same GPU, without loading it again.
    ///
    /// # Errors
    /// If that stream is on another GPU.
    pub fn on(&self, gpu: &Gpu) -> Result<Self, Error> {
        let [own, other] = [&self.gpu, gpu].map(|gpu| gpu.queue.stream.context());
        if own.cu_ctx() != other.cu_ctx() {
            return Err(Error::OtherGpu { buffer: own.ordinal(), launch: other.ordinal() });
        }
        Ok(Self { gpu: gpu.clone(), code: self.code.clone() })
    }

    /// cudarc's module, to launch kernels that were written by hand. The first call compiles all of the PTX.
    #[must_use]
    pub fn raw(&self) -> &Arc<CudaModule> {
        self.code.whole()
    }

    /// [`Device::run`](smallmatrix::batch::Device::run), for which the compiler checks that the kernel has GPU code.
    ///
    /// # Errors
    /// If a length is wrong, a buffer is on another GPU, the GPU is full, or the PTX lacks the kernel or has it for other
    /// layouts. Nothing is written then.
    pub fn run<T: Real, K, P, Out, S>(
        &self,
        entry: EntryPoint<P, Out, K, T>,
        arguments: impl Arguments<T, P, Cuda, S::Stored<()>>,
        sink: S,
    ) -> Result<(), Error>
    where
        K: Kernel<T, P, Out> + BuiltFor<T>,
        P: Signature<T>,
        Out: Over<T>,
        S: Sink<Out, Cuda>,
    {
        self.run_checked(entry, &arguments, checked_count(K::NAMES, &arguments, &sink)?, sink)
    }

    /// Like [`run`](Self::run), into one container.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn launch<T: Real, K, P, Out>(
        &self,
        entry: EntryPoint<P, Out, K, T>,
        arguments: impl Arguments<T, P, Cuda, (Items<Out, InOrder>, ())>,
        results: &mut (impl ContainerMut<Cuda, Out, Order = InOrder> + ?Sized),
    ) -> Result<(), Error>
    where
        K: Kernel<T, P, Out> + BuiltFor<T>,
        P: Signature<T>,
        Out: Over<T>,
    {
        let length = results.count();
        arguments.count(K::NAMES, &mut |_, count: Result<usize, RunError>| {
            Ok::<(), Error>(LengthMismatch::check(count?, length)?)
        })?;
        self.run_checked(entry, &arguments, length, results)
    }

    /// Like [`run`](Self::run), into a new buffer of cudarc's.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn launch_new<T: Real, K, P, Out>(
        &self,
        entry: EntryPoint<P, Out, K, T>,
        arguments: impl Arguments<T, P, Cuda, ()>,
    ) -> Result<CudaSlice<Out>, Error>
    where
        K: Kernel<T, P, Out> + BuiltFor<T>,
        P: Signature<T>,
        Out: Over<T>,
    {
        let mut first = None;
        arguments.count(K::NAMES, &mut |_, count: Result<usize, RunError>| {
            Ok::<(), Error>(LengthMismatch::check(count?, *first.get_or_insert(count?))?)
        })?;
        // SAFETY: the kernel writes every item, and the buffer is dropped if it cannot be queued.
        let (mut results, _) = unsafe { self.gpu.queue.allocate(first.unwrap_or(0)) }?;
        self.run_checked(entry, &arguments, results.len(), &mut results).map(|()| results)
    }

    /// Waits for the sum of the kernel's results.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn sum<T: Real, K, P, Out>(
        &self,
        entry: EntryPoint<P, Out, K, T>,
        arguments: impl Arguments<T, P, Cuda, ()>,
    ) -> Result<Out, Error>
    where
        K: Kernel<T, P, Out> + BuiltFor<T>,
        P: Signature<T>,
        Out: Over<T>,
    {
        total(|sink| self.run(entry, arguments, sink))
    }

    /// Its callers have checked that the arguments and the sink have `length` items.
    pub(super) fn run_checked<
        T: Real,
        K: Kernel<T, P, Out>,
        P: Signature<T>,
        Out: Over<T>,
        Stored,
        S: Sink<Out, Cuda>,
    >(
        &self,
        _: EntryPoint<P, Out, K, T>,
        arguments: &impl Arguments<T, P, Cuda, Stored>,
        length: usize,
        mut sink: S,
    ) -> Result<(), Error> {
        check_kinds::<T, P, Out, Cuda, Stored, _, S>(arguments);
        let (kernel, mut origins, mut outputs) = (Description::of::<T, K, P, Out>()?, Vec::new(), Vec::new());
        arguments.origins(&mut |origin| origins.push(origin));
        sink.outputs(0, &mut |output| outputs.push(output));
        // SAFETY: they are this kernel's, and the lengths agree.
        unsafe { run(&self.code, &self.gpu.queue, &kernel, length, origins, outputs) }
    }
}

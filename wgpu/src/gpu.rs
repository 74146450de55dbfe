//! A device and its queue, with the work that is not yet submitted.

use crate::canary::Canary;
use crate::error::Error;
use crate::memory::{Span, Storage};
use crate::shader::Form;
use smallmatrix::__private::has_only_numbers;
use smallmatrix::batch::{Buffer, Item};
use smallmatrix::wgsl::backend::Traced;
use std::any::TypeId;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use wgpu::{BufferUsages, ComputePipeline};

pub const USAGES: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
/// The threads in each workgroup.
pub const THREADS: usize = 128;

/// A [`Device`](smallmatrix::batch::Device) on wgpu. Its calls block where a GPU is waited for, so it is for native programs.
pub struct WebGpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) canary: Option<Canary>,
    pub(crate) identity: Arc<()>,
    is_lost: Arc<AtomicBool>,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub kernels: HashMap<TypeId, Arc<Traced>>,
    pub runs: HashMap<(TypeId, Form), ComputePipeline>,
    pub tasks: HashMap<(&'static str, bool), ComputePipeline>,
    pub scratch: Vec<wgpu::Buffer>,
    /// Dispatches in a row share one, since each costs time on both sides.
    pub pass: Option<wgpu::ComputePass<'static>>,
    pub encoder: Option<wgpu::CommandEncoder>,
    pub held: usize,
    /// The commands since the last wait.
    pub submitted: usize,
    /// They go to their buffer at once, just before the work that reads them.
    pub uniforms: Vec<MaybeUninit<u8>>,
    pub uniform_buffer: Option<wgpu::Buffer>,
    /// The groups that are open.
    pub groups: usize,
}

/// One call, which has the device to itself.
pub struct Call<'a> {
    pub gpu: &'a WebGpu,
    pub state: &'a mut State,
    pub scratch_taken: usize,
}

impl std::fmt::Debug for WebGpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("WebGpu").field(&self.name()).finish()
    }
}

impl WebGpu {
    /// The fastest adapter, with its own limits and with `f64` if it has that. `WGPU_BACKEND` narrows the choice.
    ///
    /// # Errors
    /// If there is none.
    pub fn open() -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|cause| Error::NoAdapter(cause.to_string()))?;
        let (required_features, required_limits) = (adapter.features() & wgpu::Features::SHADER_F64, adapter.limits());
        let wanted = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wanted)).map_err(|cause| Error::NoAdapter(cause.to_string()))?;
        let gpu = Self::new(device, queue);
        let is_lost = gpu.is_lost.clone();
        gpu.device.set_device_lost_callback(move |_, _| is_lost.store(true, Ordering::Relaxed));
        Ok(gpu)
    }

    /// Works on your device and its queue, within its limits and features. Outside a group, each call submits its work.
    #[must_use]
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            canary: Canary::new(&device),
            device,
            queue,
            identity: Arc::new(()),
            is_lost: Arc::default(),
            state: Mutex::default(),
        }
    }

    /// The adapter's name.
    #[must_use]
    pub fn name(&self) -> String {
        self.device.adapter_info().name
    }

    /// For your own work with wgpu.
    #[must_use]
    pub const fn device_and_queue(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    /// Makes the first `count` items of your buffer a `Buffer`, with no copy. They lie as in Rust, and are nothing but numbers.
    ///
    /// # Errors
    /// If it is too short, or lacks one of the usages `STORAGE`, `COPY_SRC` and `COPY_DST`.
    pub fn adopt<I: Item>(&self, buffer: wgpu::Buffer, count: usize) -> Result<Buffer<I, Self>, Error> {
        const { require_any_bits::<I>() };
        let size = count
            .checked_mul(size_of::<I>())
            .filter(|&size| size as u64 <= buffer.size() && buffer.usage().contains(USAGES));
        Ok(Span { size: size.ok_or(Error::Unfit)?, buffer, owner: self.identity.clone() }.into_buffer(count))
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// wgpu's errors come back from it, and no handler of the device's sees them.
    pub(crate) fn call<O>(&self, work: impl FnOnce(&mut Call<'_>) -> Result<O, Error>) -> Result<O, Error> {
        let mut call = Call { gpu: self, state: &mut self.state(), scratch_taken: 0 };
        let outcome = self.checked(|| {
            let outcome = work(&mut call);
            if call.state.groups == 0 {
                call.submit();
            }
            outcome
        });
        if self.is_lost.load(Ordering::Relaxed) { Err(Error::Lost) } else { outcome }
    }

    pub(crate) fn checked<O>(&self, work: impl FnOnce() -> Result<O, Error>) -> Result<O, Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [internal, invalid, full] =
            [Internal, Validation, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let outcome = work();
        let causes = [full, invalid, internal].map(|scope| pollster::block_on(scope.pop()));
        causes.into_iter().flatten().next().map_or(outcome, |cause| Err(cause.into()))
    }
}

const fn require_any_bits<I: Item>() {
    let is_wide = size_of::<smallmatrix::__private::Number<I>>() >= 4;
    assert!(
        has_only_numbers::<I>() && is_wide && size_of::<I>().is_multiple_of(4),
        "wgpu may write any bits, so these items must be nothing but `f32` or `f64`"
    );
}

impl<I: Item> Storage<I> {
    /// wgpu's own buffer, as for a render pass. The items lie as in Rust, and are nothing but numbers.
    #[must_use]
    pub const fn as_wgpu(&self) -> &wgpu::Buffer {
        const { require_any_bits::<I>() };
        &self.span.buffer
    }
}

impl Span {
    /// It has that many valid items.
    pub fn into_buffer<I>(self, count: usize) -> Buffer<I, WebGpu> {
        Buffer::from_table(Box::new(Storage { span: self, count, items: PhantomData }))
    }

    pub const fn padded(&self) -> u64 {
        self.size.next_multiple_of(4) as u64
    }
}

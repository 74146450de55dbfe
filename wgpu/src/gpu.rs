//! A device and its queue, with the work that is not yet submitted.

use crate::canary::Canary;
use crate::error::Error;
use crate::memory::{Bytes, Span, Storage, Wgpu};
use crate::shader::Form;
use smallmatrix::__private::has_only_numbers;
use smallmatrix::batch::backend::Place;
use smallmatrix::batch::{Buffer, Item};
use smallmatrix::wgsl::backend::Traced;
use std::any::TypeId;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use wgpu::{BufferUsages, ComputePipeline};

const USAGES: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
/// Work is submitted in parts, so that the GPU need not wait for all of it. After a wait it is idle, so they start small.
const MAX_HELD: usize = 16;
/// The room for the uniforms of what is not yet submitted.
const UNIFORM_BYTES: usize = 1 << 16;
/// The threads in each workgroup.
pub const THREADS: usize = 128;

/// A [`Device`](smallmatrix::batch::Device) on wgpu. Its calls block where a GPU is waited for, so it is for native programs.
pub struct WebGpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    canary: Option<Canary>,
    identity: Arc<()>,
    is_lost: Arc<AtomicBool>,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub kernels: HashMap<TypeId, Arc<Traced>>,
    pub runs: HashMap<(TypeId, Form), ComputePipeline>,
    pub tasks: HashMap<(&'static str, bool), ComputePipeline>,
    scratch: Vec<wgpu::Buffer>,
    /// Dispatches in a row share one, since each costs time on both sides.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: Option<wgpu::CommandEncoder>,
    held: usize,
    /// The commands since the last wait.
    submitted: usize,
    /// They go to their buffer at once, just before the work that reads them.
    uniforms: Vec<MaybeUninit<u8>>,
    uniform_buffer: Option<wgpu::Buffer>,
    /// The groups that are open.
    pub groups: usize,
}

/// One call, which has the device to itself.
pub struct Call<'a> {
    gpu: &'a WebGpu,
    pub state: &'a mut State,
    scratch_taken: usize,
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

    fn checked<O>(&self, work: impl FnOnce() -> Result<O, Error>) -> Result<O, Error> {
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

    const fn padded(&self) -> u64 {
        self.size.next_multiple_of(4) as u64
    }
}

fn write(mut view: wgpu::WriteOnly<'_, [u8]>, bytes: &Bytes) {
    assert!(view.len() >= bytes.len());
    // SAFETY: the view has room. Padding is copied as it is, and only the GPU reads it there.
    unsafe { view.as_raw_element_ptr().as_ptr().copy_from_nonoverlapping(bytes.as_ptr().cast(), bytes.len()) };
}

fn within(name: &'static str, needed: usize, allowed: impl Into<u64>) -> Result<(), Error> {
    let (needed, allowed) = (needed as u64, allowed.into());
    if needed <= allowed { Ok(()) } else { Err(Error::Limit { name, needed, allowed }) }
}

impl Call<'_> {
    fn allocate(&self, size: usize, usage: BufferUsages, mapped_at_creation: bool) -> Result<Span, Error> {
        let WebGpu { device, identity, .. } = self.gpu;
        // A shader's indices have 32 bits, and a read takes a word more.
        let spare = if usage.contains(BufferUsages::MAP_READ) { 0 } else { 4 };
        within("max_buffer_size", size, (device.limits().max_buffer_size.min(u32::MAX.into()) & !3) - spare)?;
        let wanted = wgpu::BufferDescriptor {
            label: None,
            size: size.next_multiple_of(4).max(4) as u64,
            usage,
            mapped_at_creation,
        };
        self.gpu.checked(|| Ok(Span { buffer: device.create_buffer(&wanted), size, owner: identity.clone() }))
    }

    /// Its bytes are zero.
    pub fn new_span(&self, size: usize) -> Result<Span, Error> {
        self.allocate(size, USAGES, false)
    }

    /// Room until the end of the call, which the device keeps for later ones.
    pub fn scratch(&mut self, size: usize) -> Result<Span, Error> {
        let slot = self.scratch_taken;
        if self.state.scratch.get(slot).is_none_or(|buffer| buffer.size() < size as u64) {
            self.state.scratch.truncate(slot);
            let buffer = self.new_span(size)?.buffer;
            self.state.scratch.push(buffer);
        }
        self.scratch_taken += 1;
        Ok(Span { buffer: self.state.scratch[slot].clone(), size, owner: self.gpu.identity.clone() })
    }

    pub fn upload(&self, bytes: &Bytes) -> Result<Span, Error> {
        let span = self.allocate(bytes.len(), USAGES, true)?;
        write(span.buffer.get_mapped_range_mut(..).map_err(|_| Error::Lost)?.slice(..), bytes);
        span.buffer.unmap();
        Ok(span)
    }

    pub fn own<'s>(&self, span: &'s Span) -> Result<&'s Span, Error> {
        if Arc::ptr_eq(&span.owner, &self.gpu.identity) { Ok(span) } else { Err(Error::OtherDevice) }
    }

    /// What is the host's is copied.
    pub fn span_of(&self, place: &Place<'_, Wgpu>) -> Result<Span, Error> {
        match *place {
            // SAFETY: a place is borrowed.
            Place::Host(bytes, _) => self.upload(unsafe { &*(bytes as *const Bytes) }),
            Place::Device(span) => self.own(span).cloned(),
        }
    }

    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.state.held += 1;
        self.state.pass = None;
        self.state.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    pub fn submit(&mut self) {
        let State { held, submitted, uniforms, uniform_buffer, .. } = self.state;
        if let Some((buffer, size)) = uniform_buffer.as_ref().zip(wgpu::BufferSize::new(uniforms.len() as u64))
            && let Some(mut view) = self.gpu.queue.write_buffer_with(buffer, 0, size)
        {
            write(view.slice(..), uniforms);
        }
        uniforms.clear();
        *submitted = submitted.saturating_add(std::mem::take(held));
        self.state.pass = None;
        self.state.encoder.take().into_iter().for_each(|encoder| _ = self.gpu.queue.submit([encoder.finish()]));
    }

    /// As much as `to` has room for, from this byte on.
    pub fn copy_from(&mut self, from: &Span, start: usize, to: &Span) {
        self.encoder().copy_buffer_to_buffer(&from.buffer, start as u64, &to.buffer, 0, to.padded());
    }

    /// A copy, which outlasts scratch space.
    pub fn kept(&mut self, from: &Span) -> Result<Span, Error> {
        self.new_span(from.size).inspect(|to| self.copy_from(from, 0, to))
    }

    /// Waits.
    pub fn words(&mut self, from: &Span) -> Result<Vec<u32>, Error> {
        // SAFETY: any bits make a `u32`.
        unsafe { self.download(self.own(from)?, from.size / 4) }
    }

    /// Waits. It writes nothing unless all has gone well.
    pub fn read(&mut self, from: &Span, to: &mut Bytes) -> Result<(), Error> {
        let (room, (sender, receiver)) =
            (self.allocate(from.size + 4, BufferUsages::MAP_READ | BufferUsages::COPY_DST, false)?, mpsc::channel());
        self.copy_from(from, 0, &Span { size: from.size, ..room.clone() });
        self.gpu.canary.iter().for_each(|canary| canary.copy_to(self.encoder(), &room.buffer, from.padded()));
        self.gpu.checked(|| {
            self.submit();
            room.buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
            self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(|_| Error::Lost)
        })?;
        self.state.submitted = 0;
        receiver.recv().ok().and_then(Result::ok).ok_or(Error::Lost)?;
        let view = room.buffer.get_mapped_range(..).map_err(|_| Error::Lost)?;
        if view[from.padded() as usize] != 0 {
            return Err(Error::CutShort);
        }
        to.copy_from_slice(crate::memory::bytes_of(&view[..to.len()]));
        Ok(())
    }

    /// # Safety
    /// The span holds valid items.
    pub unsafe fn download<I>(&mut self, from: &Span, count: usize) -> Result<Vec<I>, Error> {
        let mut items = Vec::<I>::new();
        items.try_reserve_exact(count).map_err(|_| smallmatrix::batch::RunError::OutOfMemory)?;
        // SAFETY: the caller's promise; and there is room.
        unsafe {
            self.read(from, std::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), count * size_of::<I>()))?;
            items.set_len(count);
        }
        Ok(items)
    }

    /// Its first binding is a uniform. The others are storage, of which those from `read_only` on are written.
    pub fn compile(
        &self,
        text: &str,
        is_double: bool,
        may_not_end: bool,
        [read_only, all]: [usize; 2],
    ) -> Result<ComputePipeline, Error> {
        let device = &self.gpu.device;
        within("max_storage_buffers_per_shader_stage", all, device.limits().max_storage_buffers_per_shader_stage)?;
        if is_double && !device.features().contains(wgpu::Features::SHADER_F64) {
            return Err(Error::NoDoubles);
        }
        let entries = Vec::from_iter(
            (0..=all)
                .map(|k| {
                    let ty = if k == 0 {
                        wgpu::BufferBindingType::Uniform
                    } else {
                        wgpu::BufferBindingType::Storage { read_only: k <= read_only }
                    };
                    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
                    wgpu::BindGroupLayoutEntry {
                        binding: k as u32,
                        visibility: wgpu::ShaderStages::COMPUTE,
                        ty,
                        count: None,
                    }
                })
                .chain(self.gpu.canary.iter().map(Canary::layout)),
        );
        let text =
            [if is_double { "enable wgpu_f64;\n" } else { "" }, text, &Canary::text(self.gpu.canary.as_ref())].concat();
        let source = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(text.into()) };
        let mut messages = Vec::new();
        let module = self.gpu.checked(|| {
            let checks =
                wgpu::ShaderRuntimeChecks { force_loop_bounding: may_not_end, ..wgpu::ShaderRuntimeChecks::checked() };
            // SAFETY: only a kernel's own loops may not end.
            let module = unsafe { device.create_shader_module_trusted(source, checks) };
            messages = pollster::block_on(module.get_compilation_info()).messages;
            Ok(module)
        });
        let module = &module.map_err(|cause| messages.pop().map_or(cause, |last| Error::Refused(last.message)))?;
        self.gpu.checked(|| {
            let group =
                device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
            let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&group)], ..Default::default() };
            Ok(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&device.create_pipeline_layout(&layout)),
                module,
                entry_point: None,
                // The shaders write a workgroup's memory before they read it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            }))
        })
    }

    /// Workgroups past the limit of one dimension go into a second.
    pub fn dispatch(
        &mut self,
        pipeline: &ComputePipeline,
        uniform: &Bytes,
        spans: &[&Span],
        threads: usize,
    ) -> Result<(), Error> {
        let (device, groups) = (&self.gpu.device, threads.div_ceil(THREADS));
        let (limits, across) =
            (device.limits(), groups.min(device.limits().max_compute_workgroups_per_dimension as usize));
        if groups == 0 {
            return Ok(());
        }
        within("threads", threads, 1_u64 << 31)?;
        within(
            "max_uniform_buffer_binding_size",
            uniform.len(),
            limits.max_uniform_buffer_binding_size.min(UNIFORM_BYTES as u64),
        )?;
        spans.iter().try_for_each(|span| {
            within("max_storage_buffer_binding_size", span.padded() as usize, limits.max_storage_buffer_binding_size)
        })?;
        if self.state.uniforms.len() + uniform.len() > UNIFORM_BYTES {
            self.submit();
        }
        let buffer = match &self.state.uniform_buffer {
            Some(buffer) => buffer.clone(),
            None => self.allocate(UNIFORM_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST, false)?.buffer,
        };
        self.state.uniform_buffer = Some(buffer.clone());
        let (offset, uniforms) = (self.state.uniforms.len() as u64, &mut self.state.uniforms);
        uniforms.extend(uniform);
        uniforms.resize(
            uniforms.len().next_multiple_of(limits.min_uniform_buffer_offset_alignment as usize),
            MaybeUninit::new(0),
        );
        let ranges = [(&buffer, offset, uniform.len() as u64)]
            .into_iter()
            .chain(spans.iter().map(|span| (&span.buffer, 0, span.padded())));
        let entries = Vec::from_iter(
            ranges
                .zip(0..)
                .map(|((buffer, offset, size), binding)| {
                    let own = wgpu::BufferBinding { buffer, offset, size: wgpu::BufferSize::new(size) };
                    wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(own) }
                })
                .chain(self.gpu.canary.iter().map(Canary::entry)),
        );
        let wanted =
            wgpu::BindGroupDescriptor { label: None, layout: &pipeline.get_bind_group_layout(0), entries: &entries };
        let group = self.gpu.checked(|| Ok(device.create_bind_group(&wanted)))?;
        let open = self.state.pass.take();
        let encoder = self.encoder();
        let pass = open.unwrap_or_else(|| encoder.begin_compute_pass(&Default::default()).forget_lifetime());
        let pass = self.state.pass.insert(pass);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(across as u32, groups.div_ceil(across) as u32, 1);
        if self.state.held >= self.state.submitted.clamp(1, MAX_HELD) {
            self.submit();
        }
        Ok(())
    }
}

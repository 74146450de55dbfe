//! Compiles shaders, and gives their work to the queue.

use crate::buffers::{within, write};
use crate::canary::Canary;
use crate::error::Error;
use crate::gpu::{Call, State, THREADS};
use crate::memory::{Bytes, Span};
use std::mem::MaybeUninit;
use wgpu::{BufferUsages, ComputePipeline};

/// Work is submitted in parts, so that the GPU need not wait for all of it. After a wait it is idle, so they start small.
const MAX_HELD: usize = 16;
/// The room for the uniforms of what is not yet submitted.
const UNIFORM_BYTES: usize = 1 << 16;

impl Call<'_> {
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.state.held += 1;
        self.state.pass = None;
        self.state.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    pub fn submit(&mut self) -> Option<wgpu::SubmissionIndex> {
        let State { held, submitted, uniforms, uniform_buffer, .. } = self.state;
        if let Some((buffer, size)) = uniform_buffer.as_ref().zip(wgpu::BufferSize::new(uniforms.len() as u64))
            && let Some(mut view) = self.gpu.queue.write_buffer_with(buffer, 0, size)
        {
            write(view.slice(..), uniforms);
        }
        uniforms.clear();
        *submitted = submitted.saturating_add(std::mem::take(held));
        self.state.pass = None;
        self.state.encoder.take().and_then(|encoder| self.gpu.queue.submit([encoder.finish()]))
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
        let (device, limits, groups) = (&self.gpu.device, self.gpu.device.limits(), threads.div_ceil(THREADS));
        let across = groups.min(limits.max_compute_workgroups_per_dimension as usize);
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

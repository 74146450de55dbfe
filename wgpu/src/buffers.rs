//! Makes buffers, and moves bytes to them and back.

use crate::error::Error;
use crate::gpu::{Call, USAGES, WebGpu};
use crate::memory::{Bytes, Span, Wgpu};
use smallmatrix::batch::backend::Place;
use std::sync::{Arc, mpsc};
use wgpu::BufferUsages;

pub fn write(mut view: wgpu::WriteOnly<'_, [u8]>, bytes: &Bytes) {
    assert!(view.len() >= bytes.len());
    // SAFETY: the view has room. Padding is copied as it is, and only the GPU reads it there.
    unsafe { view.as_raw_element_ptr().as_ptr().copy_from_nonoverlapping(bytes.as_ptr().cast(), bytes.len()) };
}

pub fn within(name: &'static str, needed: usize, allowed: impl Into<u64>) -> Result<(), Error> {
    let (needed, allowed) = (needed as u64, allowed.into());
    if needed <= allowed { Ok(()) } else { Err(Error::Limit { name, needed, allowed }) }
}

impl Call<'_> {
    pub fn allocate(&self, size: usize, usage: BufferUsages, mapped_at_creation: bool) -> Result<Span, Error> {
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

    /// It has some bytes to spare, where the limits allow.
    pub fn roomy_span(&self, size: usize) -> Result<Span, Error> {
        let most = self.gpu.device.limits().max_storage_buffer_binding_size as usize & !7;
        self.new_span((size + size / 64 * 8).min(most).max(size)).or_else(|_| self.new_span(size))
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
        self.read_while(from, to, |_| Ok(()))
    }

    /// The same, where the GPU goes on with the work that `meanwhile` gives it.
    pub fn read_while(
        &mut self,
        from: &Span,
        to: &mut Bytes,
        meanwhile: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (room, (sender, receiver)) =
            (self.allocate(from.size + 4, BufferUsages::MAP_READ | BufferUsages::COPY_DST, false)?, mpsc::channel());
        self.copy_from(from, 0, &Span { size: from.size, ..room.clone() });
        self.gpu.canary.iter().for_each(|canary| canary.copy_to(self.encoder(), &room.buffer, from.padded()));
        self.gpu.checked(|| {
            let submission_index = self.submit();
            room.buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
            self.state.submitted = 0;
            meanwhile(self)?;
            self.gpu
                .device
                .poll(wgpu::PollType::Wait { submission_index, timeout: None })
                .map(drop)
                .map_err(|_| Error::Lost)
        })?;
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
}

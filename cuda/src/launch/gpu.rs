//! A stream on a GPU, and buffers of any `Copy` type.

use super::layouts::Layouts;
use crate::build::NOT_BUILT;
use crate::{Error, Module};
use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, DevicePtrMut, result};
use cudarc::nvrtc::Ptx;
use std::panic::catch_unwind;
use std::sync::Arc;

/// A GPU, and the stream on which its work is queued.
///
/// Buffers are cudarc's. Their items need not implement its `DeviceRepr`: being `Copy` is enough.
#[derive(Clone, Debug)]
pub struct Gpu {
    stream: Arc<CudaStream>,
}

impl Gpu {
    /// The default stream of the GPU with this index; the first is 0.
    ///
    /// # Errors
    /// If there is no driver or no such GPU.
    pub fn open(index: usize) -> Result<Self, Error> {
        if !has_driver() {
            return Err(Error::NoDriver);
        }
        Ok(CudaContext::new(index)?.default_stream().into())
    }

    /// The stream, for use with cudarc.
    #[must_use]
    pub fn stream(&self) -> &Arc<CudaStream> {
        &self.stream
    }

    /// The GPU's model name.
    ///
    /// # Errors
    /// If the driver fails.
    pub fn name(&self) -> Result<String, Error> {
        Ok(self.stream.context().name()?)
    }

    /// Loads what [`include_ptx!`](crate::include_ptx) or [`Build::compile`](crate::Build::compile) gives.
    ///
    /// PTX is code, and is trusted as a library that you link is. A launch checks the function's text and
    /// the layouts of its arguments, which catches PTX that is stale. It cannot catch PTX that was edited,
    /// or a change in a helper that the function calls.
    ///
    /// # Errors
    /// If the PTX was not built, or is for a newer GPU.
    pub fn load(&self, ptx: &str) -> Result<Module, Error> {
        if let Some(reason) = ptx.strip_prefix(NOT_BUILT) {
            return Err(Error::NotBuilt(reason.into()));
        }
        let code = self.stream.context().load_module(Ptx::from_src(ptx.replace('\0', "")))?;
        Ok(Module { gpu: self.clone(), code, layouts: Arc::new(Layouts::read(ptx)), scratch: Arc::default() })
    }

    /// Copies items into a new buffer on the GPU.
    ///
    /// # Errors
    /// If there is no room.
    pub fn upload<I: Copy>(&self, items: &[I]) -> Result<CudaSlice<I>, Error> {
        // SAFETY: the buffer is as long as the items, and is filled before it is returned.
        unsafe {
            let mut buffer = self.allocate(items.len())?;
            result::memcpy_htod_async(buffer.device_ptr_mut(&self.stream).0, items, self.stream.cu_stream())?;
            self.stream.synchronize()?;
            Ok(buffer)
        }
    }

    /// Waits for the stream, and copies a buffer back.
    ///
    /// # Errors
    /// If this or any earlier work on the stream failed.
    pub fn download<I: Copy>(&self, buffer: &impl DevicePtr<I>) -> Result<Vec<I>, Error> {
        let mut items = Vec::with_capacity(buffer.len());
        self.stream.context().bind_to_thread()?;
        // SAFETY: the copy writes `len` whole items, and has ended before they are used.
        unsafe {
            let room = &mut items.spare_capacity_mut()[..buffer.len()];
            result::memcpy_dtoh_async(room, buffer.device_ptr(&self.stream).0, self.stream.cu_stream())?;
            self.stream.synchronize()?;
            items.set_len(buffer.len());
        }
        Ok(items)
    }

    /// # Safety
    /// Every item must be written before it is read.
    pub(crate) unsafe fn allocate<I>(&self, length: usize) -> Result<CudaSlice<I>, Error> {
        // The driver refuses an empty allocation.
        let bytes = length.checked_mul(size_of::<I>()).ok_or(Error::OutOfMemory)?.max(1);
        let context = self.stream.context();
        context.bind_to_thread()?;
        // cudarc's own `alloc` leaks the memory if it then cannot make an event.
        // SAFETY: the caller's promise; and the stream is alive.
        let address = unsafe {
            if context.has_async_alloc() {
                result::malloc_async(self.stream.cu_stream(), bytes)
            } else {
                result::malloc_sync(bytes)
            }
        }?;
        // This is cudarc's only way to a buffer of any type, and it panics if it cannot make an event.
        // SAFETY: the allocation has room for `length` items, and the driver aligns it to 256 bytes.
        catch_unwind(|| unsafe { self.stream.upgrade_device_ptr(address, length) }).map_err(|_| {
            // SAFETY: nothing else has the address.
            let freed = unsafe { result::free_sync(address) };
            freed.and(context.new_event(None)).map_or_else(Error::from, |_| Error::OutOfMemory)
        })
    }
}

/// Where the program links to the driver, cudarc has no function of this name, and the driver is sure to be there.
#[allow(dead_code)]
const unsafe fn is_culib_present() -> bool {
    true
}

/// cudarc would panic at the first call if the library were missing.
fn has_driver() -> bool {
    #[allow(unused_imports)]
    use cudarc::driver::sys::*;
    // SAFETY: it only tries to load NVIDIA's library.
    unsafe { is_culib_present() }
}

/// Works on a stream that you already have.
impl From<Arc<CudaStream>> for Gpu {
    fn from(stream: Arc<CudaStream>) -> Self {
        Self { stream }
    }
}

//! A stream on a GPU, and cudarc's buffers of any `Copy` type.

use super::call::Call;
use super::error::Error;
use super::memory::{Keeper, Owned};
use super::parameters::bytes_of;
use super::queue::{Queue, Scratch, definite};
use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr};
use std::sync::Arc;

/// A GPU, and the stream on which its work is queued. It keeps the scratch space of its largest run.
///
/// Its own buffers are cudarc's. Their items need not implement its `DeviceRepr`: being `Copy` is enough.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(super) queue: Arc<Queue>,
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

    /// The stream, for use with cudarc. Whatever a group has held back is queued first.
    #[must_use]
    pub fn stream(&self) -> &Arc<CudaStream> {
        self.queue.flush_or_record();
        &self.queue.stream
    }

    /// The GPU's model name.
    ///
    /// # Errors
    /// If the driver fails.
    pub fn name(&self) -> Result<String, Error> {
        Ok(self.queue.stream.context().name()?)
    }

    /// Copies items into a new buffer on the GPU.
    ///
    /// # Errors
    /// If there is no room.
    pub fn upload<I: Copy>(&self, items: &[I]) -> Result<CudaSlice<I>, Error> {
        // SAFETY: the buffer is as long as the items, and is filled before it is returned.
        unsafe {
            let (buffer, address) = self.queue.allocate(items.len())?;
            Call::new(&self.queue).copy_in(bytes_of(items), address).map(|()| buffer)
        }
    }

    /// Copies arrays into one allocation, which counts the first as its items. Also gives the address of each.
    pub(super) fn own<I: Copy>(&self, arrays: &[&[I]]) -> Result<(Owned, Vec<u64>), Error> {
        let size = |array: &[I]| size_of_val(array).next_multiple_of(16);
        // SAFETY: each array has its room, and nothing reads between them.
        unsafe {
            let (memory, address) = self.queue.allocate::<u8>(arrays.iter().copied().map(size).sum())?;
            let (mut next, mut addresses) = (address, Vec::new());
            for array in arrays {
                Call::new(&self.queue).copy_in(bytes_of(*array), next)?;
                addresses.push(next);
                next += size(array) as u64;
            }
            let (queue, count) = (self.queue.clone(), arrays[0].len());
            Ok((Owned { queue, address, count, lender: None, _memory: Box::new(memory) }, addresses))
        }
    }

    /// An allocation of the size that `divide` takes, whose count is of bytes, and its division.
    pub(super) fn divided<P>(&self, divide: impl Fn(&mut Scratch) -> P) -> Result<(Owned, P), Error> {
        let count = Scratch::needed(&divide);
        let (memory, address) = self.queue.recycled(count)?;
        let owned = Owned { queue: self.queue.clone(), address, count, lender: None, _memory: Box::new(memory) };
        Ok((owned, divide(&mut Scratch::at(address))))
    }

    /// Waits for the stream, and copies a buffer back.
    ///
    /// # Errors
    /// If this or any earlier work on the stream failed.
    pub fn download<I: Copy>(&self, buffer: &impl DevicePtr<I>) -> Result<Vec<I>, Error> {
        let mut call = Call::new(&self.queue);
        call.order(&Keeper::Cudarc, || definite(buffer.stream()))?;
        let (address, _guard) = buffer.device_ptr(&self.queue.stream);
        // SAFETY: the buffer has that many items.
        unsafe { downloaded(&call, address, buffer.len()) }
    }
}

/// # Safety
/// The call may read that many items at the address.
pub unsafe fn downloaded<I: Copy>(call: &Call<'_>, address: u64, count: usize) -> Result<Vec<I>, Error> {
    let mut items = Vec::<I>::new();
    items.try_reserve_exact(count).map_err(|_| smallmatrix::batch::RunError::OutOfMemory)?;
    // SAFETY: the copy writes `count` whole items, and has ended before they are used.
    unsafe {
        call.copy_out(address, std::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), count * size_of::<I>()))?;
        items.set_len(count);
    }
    Ok(items)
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

/// Works on a stream that you already have. For cudarc's `per_thread_stream` it takes the default stream, which is in
/// order with that of every thread.
impl From<Arc<CudaStream>> for Gpu {
    fn from(stream: Arc<CudaStream>) -> Self {
        Self { queue: Arc::new(Queue::new(&stream)) }
    }
}

//! Between a device's `Buffer` and cudarc's memory.

use super::call::Call;
use super::error::Error;
use super::gpu::Gpu;
use super::memory::{Allocation, Cuda, DeviceItems, Keeper, Owned};
use super::module::Module;
use super::views::{View, ViewMut, require};
use cudarc::driver::{CudaSlice, CudaStream, DeviceSlice, SyncOnDrop};
use smallmatrix::batch::backend::Place;
use smallmatrix::batch::{Buffer, ContainerMut, Indices};
use std::sync::Arc;

impl Gpu {
    /// Copies checked indices to the GPU, with the lists that a scatter needs.
    ///
    /// # Errors
    /// If there is no room.
    pub fn upload_indices<const N: usize>(&self, indices: &Indices<N>) -> Result<Indices<N, Module>, Error> {
        self.indices_for(indices)
    }
}

impl Module {
    /// Makes a buffer of cudarc's a `Buffer`, with no copy.
    ///
    /// # Errors
    /// If it is on another GPU.
    pub fn adopt<I: 'static>(&self, mut items: CudaSlice<I>) -> Result<Buffer<I, Self>, Error> {
        let mut owned = self.lent(items.len(), items.home(), items.place_mut())?;
        owned._memory = Box::new(items);
        Ok(owned.into_buffer())
    }

    /// Makes the memory of a view a `Buffer`, with no copy. So a program on `Device` can work on PyTorch's tensors.
    ///
    /// # Safety
    /// The memory must stay as the view has it, alive and used by nothing else, until the buffer is dropped.
    ///
    /// # Errors
    /// If it is on another GPU, or its address is no multiple of 16.
    pub unsafe fn adopt_view<I>(&self, view: &mut ViewMut<'_, I>) -> Result<Buffer<I, Self>, Error> {
        self.lent(view.len(), view.home(), view.place_mut()).map(Owned::into_buffer)
    }

    fn lent<'a>(&'a self, count: usize, home: Arc<CudaStream>, place: Place<'a, Cuda>) -> Result<Owned, Error> {
        let (queue, address) = (self.gpu.queue.clone(), Call::new(&self.gpu.queue).read(place)?);
        // A gather loads up to that many bytes at once.
        require(address.is_multiple_of(16), "address", format_args!("{address:#x}"), "a multiple of 16")?;
        Ok(Owned { queue, address, count, lender: Some(home), _memory: Box::new(()) })
    }
}

impl<I> dyn DeviceItems<I> {
    /// The items, for cudarc's calls.
    #[must_use]
    pub fn as_view(&self) -> View<'_, I> {
        let home = self.home();
        if let Keeper::Queue(queue) = self.keeper() {
            queue.flush_or_record();
        }
        let address = self.address(&home).0;
        View::unchecked(home, address, self.count(), SyncOnDrop::Sync(None))
    }

    /// The items, for cudarc's calls to write.
    #[must_use]
    pub fn as_view_mut(&mut self) -> ViewMut<'_, I> {
        ViewMut(self.as_view())
    }
}

impl<I> Allocation for Buffer<I, Module> {
    fn home(&self) -> Arc<CudaStream> {
        (**self).home()
    }

    fn keeper(&self) -> Keeper<'_> {
        (**self).keeper()
    }

    fn address<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        (**self).address(stream)
    }
}

impl<I> DeviceItems<I> for Buffer<I, Module> {
    fn count(&self) -> usize {
        self.len()
    }
}

//! The memory of one call: gets its addresses, orders it with its other uses, and copies what is the host's.

use super::error::Error;
use super::memory::{Allocation, Cuda, Keeper, Span};
use super::parameters::Launch;
use super::queue::{Queue, Scratch};
use cudarc::driver::{CudaSlice, CudaStream, SyncOnDrop, result};
use smallmatrix::batch::backend::Place;
use std::mem::MaybeUninit;
use std::sync::Arc;

pub type Bytes = [MaybeUninit<u8>];

pub struct Call<'a> {
    queue: &'a Arc<Queue>,
    /// Whether all its memory is the queue's own.
    may_wait: bool,
    /// The homes that are other streams.
    homes: Vec<Arc<CudaStream>>,
    guards: Vec<SyncOnDrop<'a>>,
    temporaries: Vec<CudaSlice<u8>>,
    results: Vec<(u64, &'a mut Bytes)>,
}

/// # Safety
/// It came from a `Place` that is still borrowed.
pub const unsafe fn host_bytes<'a>(bytes: *mut [u8]) -> &'a Bytes {
    // SAFETY: the caller's promise.
    unsafe { &*(bytes as *const Bytes) }
}

impl<'a> Call<'a> {
    pub const fn new(queue: &'a Arc<Queue>) -> Self {
        Self {
            queue,
            may_wait: true,
            homes: Vec::new(),
            guards: Vec::new(),
            temporaries: Vec::new(),
            results: Vec::new(),
        }
    }

    /// Orders this call after the earlier uses of some memory, and before the later ones.
    pub fn order(&mut self, keeper: &Keeper<'_>, home: impl FnOnce() -> Arc<CudaStream>) -> Result<(), Error> {
        if matches!(keeper, Keeper::Queue(queue) if Arc::ptr_eq(queue, self.queue)) {
            return Ok(());
        }
        let (home, own) = (home(), &self.queue.stream);
        if home.context().cu_ctx() != own.context().cu_ctx() {
            return Err(Error::OtherGpu { buffer: home.context().ordinal(), launch: own.context().ordinal() });
        }
        match keeper {
            Keeper::Queue(queue) => queue.flush()?,
            Keeper::Cudarc => self.queue.keep_ordered(home.context())?,
            Keeper::Other => {}
        }
        self.may_wait = false;
        if home.cu_stream() != own.cu_stream() {
            own.join(&home)?;
            self.homes.push(home);
        }
        Ok(())
    }

    pub fn read_from(&mut self, memory: &'a dyn Allocation) -> Result<u64, Error> {
        self.order(&memory.keeper(), || memory.home())?;
        Ok(self.keep(memory.address(&self.queue.stream)))
    }

    fn keep(&mut self, (address, guard): (u64, SyncOnDrop<'a>)) -> u64 {
        if !matches!(guard, SyncOnDrop::Sync(None)) {
            self.guards.push(guard);
        }
        address
    }

    pub fn read(&mut self, place: Place<'a, Cuda>) -> Result<u64, Error> {
        match place {
            // SAFETY: the place is borrowed for `'a`.
            Place::Host(bytes, _) => self.temporary(unsafe { host_bytes(bytes) }, true),
            Place::Device(Span::Read(memory)) => self.read_from(memory),
            Place::Device(Span::Write(memory)) => {
                self.order(&memory.keeper(), || memory.home())?;
                Ok(self.keep(memory.address_mut(&self.queue.stream)))
            }
        }
    }

    /// # Safety
    /// The place came from a mutable borrow. Unless `is_read`, the call writes all of it.
    pub unsafe fn write(&mut self, place: Place<'a, Cuda>, is_read: bool) -> Result<u64, Error> {
        let Place::Host(bytes, _) = place else { return self.read(place) };
        // SAFETY: the caller's promise.
        let bytes = unsafe { &mut *(bytes as *mut Bytes) };
        let address = self.temporary(bytes, is_read)?;
        self.results.push((address, bytes));
        Ok(address)
    }

    fn temporary(&mut self, bytes: &Bytes, is_read: bool) -> Result<u64, Error> {
        // SAFETY: it is written here, or by the call.
        let (room, address) = unsafe { self.queue.allocate(bytes.len()) }?;
        self.temporaries.push(room);
        self.may_wait = false;
        if is_read {
            // SAFETY: there is room for them.
            unsafe { self.copy_in(bytes, address) }?;
        }
        Ok(address)
    }

    /// Copies at once, and waits.
    ///
    /// # Safety
    /// This call may write that many bytes at the address.
    pub unsafe fn copy_in(&self, bytes: &Bytes, address: u64) -> Result<(), Error> {
        let stream = self.flushed()?;
        // SAFETY: the caller's promise; and the copy ends before the borrow does.
        unsafe { result::memcpy_htod_async(address, bytes, stream.cu_stream()) }?;
        Ok(stream.synchronize()?)
    }

    /// Waits for all that is queued, and copies.
    ///
    /// # Safety
    /// This call may read that many bytes at the address, and they are valid for what `bytes` belongs to.
    pub unsafe fn copy_out(&self, address: u64, bytes: &mut Bytes) -> Result<(), Error> {
        let stream = self.flushed()?;
        // SAFETY: the caller's promise; and the copy ends before the borrow does.
        unsafe { result::memcpy_dtoh_async(bytes, address, stream.cu_stream()) }?;
        Ok(stream.synchronize()?)
    }

    fn flushed(&self) -> Result<&CudaStream, Error> {
        self.queue.flush()?;
        self.queue.stream.context().bind_to_thread()?;
        Ok(&self.queue.stream)
    }

    /// Queues the launches, and brings back the results that are the host's.
    ///
    /// # Safety
    /// Each launch is valid, and uses only scratch space and the addresses that this call gave.
    pub unsafe fn finish(mut self, plan: &dyn Fn(&mut Scratch) -> Result<Vec<Launch>, Error>) -> Result<(), Error> {
        // SAFETY: the caller's promise; and the queue's own memory flushes it.
        unsafe { self.queue.submit(self.may_wait, plan).and_then(|()| self.bring_back()) }
    }

    /// # Safety
    /// The results have been written.
    pub unsafe fn bring_back(&mut self) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        std::mem::take(&mut self.results)
            .into_iter()
            .try_for_each(|(address, bytes)| unsafe { self.copy_out(address, bytes) })
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let own = &self.queue.stream;
        // If a home cannot be made to wait, this thread does.
        let waits = self.homes.iter().try_for_each(|home| home.join(own));
        own.context().record_err(waits.or_else(|_| own.synchronize()));
    }
}

//! A stream, with its scratch space and the launches that a group holds back.

use super::error::Error;
use super::graphs::Graphs;
use super::parameters::Launch;
use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DriverError, result};
use std::panic::catch_unwind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A longer group starts in parts, so that the GPU need not wait for all of it.
const MAX_HELD: usize = 256;

/// That handle means another stream in each thread. The default stream waits for all of those, and they wait for it.
pub fn definite(stream: &Arc<CudaStream>) -> Arc<CudaStream> {
    if stream.cu_stream().addr() == 2 { stream.context().default_stream() } else { stream.clone() }
}

#[derive(Debug)]
pub struct Queue {
    pub stream: Arc<CudaStream>,
    state: Mutex<State>,
    spare: Mutex<Option<(CudaSlice<u8>, u64)>>,
}

/// When it is dropped, it becomes its queue's one spare allocation.
#[derive(Debug)]
pub struct Recycled(Arc<Queue>, Option<(CudaSlice<u8>, u64)>);

impl Drop for Recycled {
    fn drop(&mut self) {
        *self.0.spare() = self.1.take();
    }
}

/// A stream that has nothing held back.
#[derive(Clone, Copy, Debug)]
pub struct Steps<'a>(&'a CudaStream);

impl Steps<'_> {
    /// # Safety
    /// Each launch is valid.
    pub unsafe fn start(self, launches: &[Launch]) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        launches.iter().filter(|launch| launch.blocks > 0).try_for_each(|launch| unsafe { launch.start(self.0) })
    }

    /// Waits, and copies.
    ///
    /// # Safety
    /// The address has that many values.
    pub unsafe fn read<V: Copy>(self, address: u64, values: &mut [V]) -> Result<(), Error> {
        // SAFETY: the caller's promise; and the copy ends before the borrow does.
        unsafe { result::memcpy_dtoh_async(values, address, self.0.cu_stream()) }?;
        Ok(self.0.synchronize()?)
    }
}

#[derive(Debug, Default)]
struct State {
    /// The groups that are open.
    groups: usize,
    held: Vec<Launch>,
    graphs: Graphs,
    scratch: Option<(CudaSlice<u8>, u64)>,
    side_streams: Vec<Arc<CudaStream>>,
}

/// Hands out the scratch space to one call. Where that is too small, the addresses are wrong, and the call is planned again.
#[derive(Debug)]
pub struct Scratch {
    start: u64,
    used: usize,
}

impl Scratch {
    /// The same for an allocation of its own.
    pub const fn at(start: u64) -> Self {
        Self { start, used: 0 }
    }

    pub fn needed<P>(divide: impl Fn(&mut Self) -> P) -> usize {
        let mut sizes = Self::at(0);
        divide(&mut sizes);
        sizes.used
    }

    pub const fn take(&mut self, bytes: usize) -> u64 {
        let address = self.start.wrapping_add(self.used as u64);
        self.used = self.used.saturating_add(bytes.saturating_add(255) & !255);
        address
    }
}

impl Queue {
    pub fn new(stream: &Arc<CudaStream>) -> Self {
        Self { stream: definite(stream), state: Mutex::default(), spare: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts what `plan` lists. In a group that may wait, if `may_wait`.
    ///
    /// # Safety
    /// Each launch is valid. If it may wait, all its memory flushes this queue before it is freed or used elsewhere.
    pub unsafe fn submit(
        &self,
        may_wait: bool,
        plan: &dyn Fn(&mut Scratch) -> Result<Vec<Launch>, Error>,
    ) -> Result<(), Error> {
        let state = &mut *self.state();
        let mut launches = self.planned(state, plan)?;
        launches.retain(|launch| launch.blocks > 0);
        if state.groups > 0 && may_wait {
            state.held.append(&mut launches);
            return if state.held.len() < MAX_HELD { Ok(()) } else { self.start_held(state) };
        }
        self.start_held(state)?;
        self.stream.context().bind_to_thread()?;
        // SAFETY: the caller's promise.
        launches.iter().try_for_each(|launch| unsafe { launch.start(&self.stream) })
    }

    fn planned<P>(&self, state: &mut State, plan: &dyn Fn(&mut Scratch) -> Result<P, Error>) -> Result<P, Error> {
        loop {
            let (start, size) = state.scratch.as_ref().map_or((1 << 32, 0), |(room, start)| (*start, room.len()));
            let mut scratch = Scratch { start, used: 0 };
            let planned = plan(&mut scratch)?;
            if scratch.used <= size {
                return Ok(planned);
            }
            self.start_held(state)?;
            state.scratch = None;
            // SAFETY: each use writes what it reads.
            state.scratch = Some(unsafe { self.allocate(scratch.used) }?);
        }
    }

    /// For work that depends on its own results. The scratch space is its alone until it returns.
    pub fn in_steps<P, O>(
        &self,
        plan: &dyn Fn(&mut Scratch) -> Result<P, Error>,
        work: impl FnOnce(P, Steps<'_>) -> Result<O, Error>,
    ) -> Result<O, Error> {
        let state = &mut *self.state();
        let planned = self.planned(state, plan)?;
        self.start_held(state)?;
        self.stream.context().bind_to_thread()?;
        work(planned, Steps(&self.stream))
    }

    /// Memory for what is built again and again. The driver would give it back to the system each time, which is slow.
    pub fn recycled(self: &Arc<Self>, bytes: usize) -> Result<(Recycled, u64), Error> {
        let spare = self.spare().take().filter(|(room, _)| room.len() == bytes);
        // SAFETY: each use writes what it reads.
        let (room, address) = spare.map_or_else(|| unsafe { self.allocate(bytes) }, Ok)?;
        Ok((Recycled(self.clone(), Some((room, address))), address))
    }

    fn spare(&self) -> MutexGuard<'_, Option<(CudaSlice<u8>, u64)>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_held(&self, state: &mut State) -> Result<(), Error> {
        if state.held.is_empty() {
            return Ok(());
        }
        let launches = std::mem::take(&mut state.held);
        self.stream.context().bind_to_thread()?;
        // SAFETY: the promise made to `submit`.
        unsafe { state.graphs.start(launches, &self.stream) }
    }

    pub fn flush(&self) -> Result<(), Error> {
        self.start_held(&mut self.state())
    }

    /// For where no error can be returned. cudarc reports it at the next call.
    pub fn flush_or_record(&self) {
        if let Err(error) = self.flush() {
            self.stream.context().record_err(Err::<(), DriverError>(error.for_driver()));
        }
    }

    pub fn group<O>(&self, work: impl FnOnce() -> Result<O, Error>) -> Result<O, Error> {
        struct Open<'a>(&'a Queue);

        impl Drop for Open<'_> {
            fn drop(&mut self) {
                self.0.state().groups -= 1;
            }
        }

        self.state().groups += 1;
        let open = Open(self);
        let outcome = work();
        drop(open);
        let state = &mut *self.state();
        let started = if state.groups == 0 { self.start_held(state) } else { Ok(()) };
        outcome.and_then(|value| started.map(|()| value))
    }

    /// cudarc orders its own calls on a buffer only while the context has a side stream, and forgets about one that is
    /// dropped with work on it. Making a first one waits for all work, and keeping it keeps the order from then on.
    pub fn keep_ordered(&self, context: &Arc<CudaContext>) -> Result<(), Error> {
        if context.is_event_tracking() && !context.is_in_multi_stream_mode() {
            let stream = context.new_stream()?;
            let streams = &mut self.state().side_streams;
            streams.retain(|stream| Arc::strong_count(stream.context()) > 1);
            streams.push(stream);
        }
        Ok(())
    }

    /// Also gives its address.
    ///
    /// # Safety
    /// Every item must be written before it is read.
    pub unsafe fn allocate<I>(&self, length: usize) -> Result<(CudaSlice<I>, u64), Error> {
        // The driver refuses an empty allocation.
        let bytes = length.checked_mul(size_of::<I>()).ok_or(Error::OutOfMemory)?.max(1);
        let (stream, context) = (&self.stream, self.stream.context());
        context.bind_to_thread()?;
        // cudarc's own `alloc` leaks the memory if it then cannot make an event.
        // SAFETY: the caller's promise; and the stream is alive.
        let attempt = || unsafe {
            if context.has_async_alloc() {
                result::malloc_async(stream.cu_stream(), bytes)
            } else {
                result::malloc_sync(bytes)
            }
        };
        let address = attempt().or_else(|error| self.spare().take().map(drop).ok_or(error).and_then(|()| attempt()))?;
        // This is cudarc's only way to a buffer of any type, and it panics if it cannot make an event.
        // SAFETY: the allocation has room for `length` items, and the driver aligns it to 256 bytes.
        let buffer = catch_unwind(|| unsafe { stream.upgrade_device_ptr(address, length) }).map_err(|_| {
            // SAFETY: nothing else has the address.
            let freed = unsafe { result::free_sync(address) };
            freed.and(context.new_event(None)).map_or_else(Error::from, |_| Error::OutOfMemory)
        })?;
        Ok((buffer, address))
    }
}

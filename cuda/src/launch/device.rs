//! A module as a `Device`.

use super::call::{Bytes, Call, host_bytes};
use super::error::Error;
use super::gpu::downloaded;
use super::memory::{Cuda, Lists, Neighbours, Owned};
use super::module::Module;
use super::parameters::bytes_of;
use super::tasks::{Number, copy, rows};
use smallmatrix::Real;
use smallmatrix::batch::backend::{InOrder, Kernel, Over, Place, Search, Signature, checked_count};
use smallmatrix::batch::{Arguments, Buffer, Container, ContainerMut, Device, Indices, RunError, Sink};
use smallmatrix::device::EntryPoint;

impl Device for Module {
    type Error = Error;
    type Memory = Cuda;

    fn upload<I: Copy>(&self, items: &[I]) -> Result<Buffer<I, Self>, Error> {
        Ok(self.gpu.own(&[items])?.0.into_buffer())
    }

    fn buffer<I: Copy>(&self, count: usize, item: I) -> Result<Buffer<I, Self>, Error> {
        // SAFETY: it is filled before anything can read it.
        let (memory, address) = unsafe { self.gpu.queue.allocate::<u8>(count.saturating_mul(size_of::<I>())) }?;
        let owned = Owned { queue: self.gpu.queue.clone(), address, count, lender: None, _memory: Box::new(memory) };
        let mut buffer = owned.into_buffer();
        self.fill(&mut buffer, item).map(|()| buffer)
    }

    fn download_indices<const N: usize>(&self, indices: &Indices<N, Self>) -> Result<Vec<[u32; N]>, Error> {
        let mut call = Call::new(&self.gpu.queue);
        let address = call.read_from(&indices.lists().memory)?;
        // SAFETY: that memory starts with the indices.
        unsafe { downloaded(&call, address, indices.len()) }
    }

    fn download<I: Copy>(&self, items: &(impl Container<Cuda, I, Order = InOrder> + ?Sized)) -> Result<Vec<I>, Error> {
        let mut call = Call::new(&self.gpu.queue);
        let address = call.read(items.place())?;
        // SAFETY: the container has that many items.
        unsafe { downloaded(&call, address, items.count()) }
    }

    fn upload_indices<const N: usize>(&self, indices: &Indices<N>) -> Result<Indices<N, Self>, Error> {
        self.gpu.indices_for(indices)
    }

    unsafe fn lists<'a>(
        &'a self,
        indices: Place<'a, Cuda>,
        slots: usize,
        corners: usize,
        table: usize,
    ) -> Result<Lists, Error> {
        // SAFETY: the caller's promise.
        unsafe { self.build_lists(indices, slots, corners, table) }
    }

    unsafe fn search<'a, T: Real>(
        &'a self,
        neighbours: &mut Neighbours,
        search: Search<Place<'a, Cuda>>,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.find_pairs(neighbours, search, Number::of::<T>()) }
    }

    fn list_of(&self, neighbours: &Neighbours) -> Result<Vec<[u32; 2]>, Error> {
        neighbours.0.as_ref().map_or(Ok(Vec::new()), |found| self.list_pairs(found))
    }

    fn fill<I: Copy>(
        &self,
        items: &mut (impl ContainerMut<Cuda, I, Order = InOrder> + ?Sized),
        item: I,
    ) -> Result<(), Error> {
        let (mut call, count) = (Call::new(&self.gpu.queue), items.count());
        // SAFETY: the container has that many items, and each gets a whole one.
        unsafe {
            let address = call.write(items.place_mut(), false)?;
            call.finish(&|_| self.code.fill(address, count, bytes_of(&item)))
        }
    }

    fn copy<I: Copy>(
        &self,
        from: &(impl Container<Cuda, I, Order = InOrder> + ?Sized),
        to: &mut (impl ContainerMut<Cuda, I, Order = InOrder> + ?Sized),
    ) -> Result<(), Error> {
        RunError::check_length("`to`", to.count(), from.count())?;
        let (mut call, size) = (Call::new(&self.gpu.queue), from.count() * size_of::<I>());
        // SAFETY: both have the same number of items of one type, and `to` is borrowed mutably.
        unsafe {
            match (from.place(), to.place_mut()) {
                (from, Place::Host(to, _)) => {
                    call.read(from).and_then(|from| call.copy_out(from, &mut *(to as *mut Bytes)))
                }
                (Place::Host(from, _), to) => call.write(to, false).and_then(|to| call.copy_in(host_bytes(from), to)),
                (from, to) => {
                    let task = copy(rows(call.read(from)?, 0, size, 1), call.write(to, false)?);
                    call.finish(&|_| Ok(vec![self.code.copy(task)?]))
                }
            }
        }
    }

    fn run<T: Real, K, P, Out, Stored>(
        &self,
        entry: EntryPoint<P, Out, K, T>,
        arguments: impl Arguments<T, P, Cuda, Stored>,
        sink: impl Sink<Out, Cuda, Stored<()> = Stored>,
    ) -> Result<(), Error>
    where
        K: Kernel<T, P, Out>,
        P: Signature<T> + Send + Sync,
        Out: Over<T> + Send + Sync,
    {
        self.run_checked(entry, &arguments, checked_count(K::NAMES, &arguments, &sink)?, sink)
    }

    fn group<O>(&self, work: impl FnOnce() -> Result<O, Error>) -> Result<O, Error> {
        self.gpu.queue.group(work)
    }
}

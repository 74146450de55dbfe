//! `WebGpu` as a `Device`.

use crate::error::Error;
use crate::gpu::WebGpu;
use crate::memory::{Bytes, Found, Lists, Wgpu, bytes_of};
use smallmatrix::Real;
use smallmatrix::batch::backend::{InOrder, Kernel, Over, Place, Search, Signature, checked_count};
use smallmatrix::batch::{Arguments, Buffer, Container, ContainerMut, Device, Indices, RunError, Sink};
use smallmatrix::device::EntryPoint;
use smallmatrix::wgsl::backend::Traced;
use std::collections::hash_map::Entry;
use std::sync::Arc;

impl Device for WebGpu {
    type Error = Error;
    type Memory = Wgpu;

    fn upload<I: Copy>(&self, items: &[I]) -> Result<Buffer<I, Self>, Error> {
        self.call(|call| call.upload(bytes_of(items))).map(|span| span.into_buffer(items.len()))
    }

    fn buffer<I: Copy>(&self, count: usize, item: I) -> Result<Buffer<I, Self>, Error> {
        self.call(|call| {
            let span = call.new_span(count.saturating_mul(size_of::<I>()))?;
            // At once, so that an error is this call's, and no buffer is left without its items.
            call.fill(&span, bytes_of(&item)).inspect(|()| _ = call.submit()).map(|()| span.into_buffer(count))
        })
    }

    fn download<I: Copy>(&self, items: &(impl Container<Wgpu, I, Order = InOrder> + ?Sized)) -> Result<Vec<I>, Error> {
        // SAFETY: a container has valid items.
        self.call(|call| unsafe { call.download(&call.span_of(&items.place())?, items.count()) })
    }

    fn upload_indices<const N: usize>(&self, indices: &Indices<N>) -> Result<Indices<N, Self>, Error> {
        let sizes = [N * indices.len(), N, indices.table_length()];
        let lists = self.call(|call| call.lists(&call.upload(bytes_of(indices.as_slice()))?, sizes))?;
        // SAFETY: they are these indices.
        Ok(unsafe { indices.copied_to(lists) })
    }

    fn download_indices<const N: usize>(&self, indices: &Indices<N, Self>) -> Result<Vec<[u32; N]>, Error> {
        // SAFETY: any bits make indices.
        self.call(|call| unsafe { call.download(call.own(&indices.lists().indices)?, indices.len()) })
    }

    unsafe fn lists<'a>(
        &'a self,
        indices: Place<'a, Wgpu>,
        slots: usize,
        corners: usize,
        table: usize,
    ) -> Result<Lists, Error> {
        self.call(|call| call.lists(&call.span_of(&indices)?, [slots, corners, table]))
    }

    unsafe fn search<'a, T: Real>(
        &'a self,
        found: &mut Option<Found>,
        search: Search<Place<'a, Wgpu>>,
    ) -> Result<(), Error> {
        let earlier = found.take();
        *found = Some(self.call(|call| match search.cells.dimensions {
            0 => call.listed(&call.span_of(&search.others)?, search.cells.others as usize, search.lengths),
            _ => call.search::<T>(search, earlier.as_ref()),
        })?);
        Ok(())
    }

    fn list_of(&self, found: &Option<Found>) -> Result<Vec<[u32; 2]>, Error> {
        let Some(Found { owns, starts, windows, order }) = found else { return Ok(Vec::new()) };
        let [owns, starts, windows, order] =
            self.call(|call| Ok([call.words(owns)?, call.words(starts)?, call.words(windows)?, call.words(order)?]))?;
        let mut pairs = Vec::new();
        for (ends, own) in starts.windows(2).zip(owns) {
            let list = windows.as_chunks().0[ends[0] as usize..ends[1] as usize].iter();
            for &[first, bits] in list.take_while(|[_, bits]| *bits != 0) {
                pairs.extend((0..32).filter(|k| bits >> k & 1 == 1).map(|k| [own, order[(first + k) as usize]]));
            }
        }
        Ok(pairs)
    }

    fn fill<I: Copy>(
        &self,
        items: &mut (impl ContainerMut<Wgpu, I, Order = InOrder> + ?Sized),
        item: I,
    ) -> Result<(), Error> {
        match (items.count(), items.place_mut()) {
            (_, Place::Device(span)) => self.call(|call| call.fill(call.own(span)?, bytes_of(&item))),
            (count, Place::Host(bytes, _)) => {
                // SAFETY: the place is mutable, and has that many items.
                unsafe { std::slice::from_raw_parts_mut(bytes.cast(), count) }.fill(item);
                Ok(())
            }
        }
    }

    fn copy<I: Copy>(
        &self,
        from: &(impl Container<Wgpu, I, Order = InOrder> + ?Sized),
        to: &mut (impl ContainerMut<Wgpu, I, Order = InOrder> + ?Sized),
    ) -> Result<(), Error> {
        RunError::check_length("`to`", to.count(), from.count())?;
        self.call(|call| match (call.span_of(&from.place())?, to.place_mut()) {
            (from, Place::Device(to)) => call.own(to).map(|to| call.copy_from(&from, 0, to)),
            // SAFETY: the place is mutable, and both have the same number of items of one type.
            (from, Place::Host(bytes, _)) => call.read(&from, unsafe { &mut *(bytes as *mut Bytes) }),
        })
    }

    fn run<T: Real, K, P, Out, Stored>(
        &self,
        _: EntryPoint<P, Out, K, T>,
        arguments: impl Arguments<T, P, Wgpu, Stored>,
        mut sink: impl Sink<Out, Wgpu, Stored<()> = Stored>,
    ) -> Result<(), Error>
    where
        K: Kernel<T, P, Out>,
        P: Signature<T> + Send + Sync,
        Out: Over<T> + Send + Sync,
    {
        let (length, key) = (checked_count(K::NAMES, &arguments, &sink)?, typeid::of::<(T, K)>());
        let (mut origins, mut outputs) = (Vec::new(), Vec::new());
        arguments.origins(&mut |origin| origins.push(origin));
        sink.outputs(0, &mut |output| outputs.push(output));
        self.call(|call| {
            let kernel = match call.state.kernels.entry(key) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(room) => room.insert(Arc::new(Traced::new::<T, K, P, Out>()?)).clone(),
            };
            // SAFETY: they are this kernel's, and the lengths agree.
            unsafe { call.run(key, &kernel, length, &origins, &outputs) }
        })
    }

    fn group<O>(&self, work: impl FnOnce() -> Result<O, Error>) -> Result<O, Error> {
        struct Open<'a>(&'a WebGpu);

        impl Drop for Open<'_> {
            fn drop(&mut self) {
                self.0.state().groups -= 1;
            }
        }

        self.state().groups += 1;
        let open = Open(self);
        let outcome = work();
        drop(open);
        self.call(|_| outcome)
    }
}

//! What a program that runs anywhere is written against.

use super::RunError;
use super::arguments::Arguments;
use super::cells::Search;
#[cfg(feature = "rayon")]
use super::cpu::threads::AllCores;
use super::cpu::{InOrder, OneCore, gather::Corners, lists::Lists, neighbours::Neighbours};
use super::memory::{Container, ContainerMut, Host, Memory, Place};
use super::reach::{Reach, sized};
use super::signature::{EntryPoint, Kernel, Signature};
use super::sink::Sink;
use crate::item::Over;
use crate::{Real, Vector};
use core::marker::PhantomData;
use std::boxed::Box;
use std::sync::Arc;
use std::vec::Vec;

pub type Table<I, D> = <<D as Device>::Memory as Memory>::Table<I>;

/// Items that stay on a device. On the host it is also a slice.
pub struct Buffer<I, D: Device = Cpu>(pub(super) Box<Table<I, D>>, PhantomData<fn() -> D>);

impl<I, D: Device> Buffer<I, D> {
    #[doc(hidden)]
    #[must_use]
    pub const fn from_table(table: Box<Table<I, D>>) -> Self {
        Self(table, PhantomData)
    }
}

/// One item that stays on a device.
///
/// It takes a [`Total`](super::Total), a reference to it can be given for a uniform, and it is a container for a run of
/// one item. So a result can steer the next run without a wait for the host.
pub struct Value<I, D: Device = Cpu>(pub(super) Buffer<I, D>);

/// For each item, `N` indices into a table. They are checked once, and can then read and add to any table of that length.
///
/// ```
/// use smallmatrix::{Real, batch::Indices, kernel};
///
/// #[kernel]
/// fn spring<T: Real>([a, b]: [T; 2], stiffness: T) -> [T; 2] {
///     [stiffness * (b - a), stiffness * (a - b)]
/// }
///
/// let (positions, mut forces) = ([0.0, 1.0, 3.0], [0.0; 3]);
/// let ends = Indices::<2>::new(vec![[0, 1], [1, 2]], positions.len())?;
/// spring::run(ends.gather(&positions), &[10.0, 1.0], ends.scatter_add(&mut forces))?;
/// assert_eq!(forces, [10.0, -8.0, -2.0]);
/// # Ok::<(), smallmatrix::batch::RunError>(())
/// ```
pub struct Indices<const N: usize, D: Device = Cpu> {
    pub(crate) lists: Arc<<D::Memory as Memory>::Lists>,
    /// The number of items, and the length of the table.
    pub(super) sizes: [usize; 2],
    pub(super) device: PhantomData<fn() -> D>,
}

/// Each *own* point with every *other* point near it. A kernel over pairs describes one of them.
///
/// Its memory grows with the points, however far apart they are. Only on wgpu does it also grow with the pairs.
///
/// ```
/// use smallmatrix::batch::{Cpu, Device};
/// use smallmatrix::{Real, Vector, kernel, vector};
///
/// #[kernel]
/// fn offset<T: Real>(own: Vector<T, 2>, other: Vector<T, 2>) -> Vector<T, 2> { other - own }
///
/// let (points, mut pulls) = ([vector![0.0, 0.0], vector![1.0, 0.0], vector![9.0, 9.0]], [Vector::zero(); 3]);
/// let near = Cpu.pairs(&points, 1.5)?;
/// Cpu.run(offset::entry(), (near.own(&points), near.other(&points)), near.add_to_own(&mut pulls))?;
/// assert_eq!(pulls, [vector![1.0, 0.0], vector![-1.0, 0.0], vector![0.0, 0.0]]);
/// # Ok::<(), smallmatrix::batch::RunError>(())
/// ```
pub struct Pairs<D: Device = Cpu> {
    pub(super) neighbours: <D::Memory as Memory>::Neighbours,
    /// The numbers of own points and of others.
    pub(super) lengths: [usize; 2],
}

/// Pairs of no points, to be rebuilt.
impl<D: Device> Default for Pairs<D> {
    fn default() -> Self {
        Self { neighbours: Default::default(), lengths: [0; 2] }
    }
}

impl<D: Device> Pairs<D> {
    /// # Safety
    /// As for the device's `search`.
    unsafe fn refill<'a, T: Real>(
        &mut self,
        device: &'a D,
        search: Search<Place<'a, D::Memory>>,
    ) -> Result<(), D::Error> {
        let lengths = search.lengths;
        i32::try_from(lengths[0]).map_err(|_| RunError::TooManyIndices)?;
        self.lengths = [0; 2];
        // SAFETY: the caller's promise.
        unsafe { device.search::<T>(&mut self.neighbours, search) }.map(|()| self.lengths = lengths)
    }
}

/// Runs kernels, and holds their data: [`Cpu`], `Threads`, the `Module` of `smallmatrix-cuda`, or the `WebGpu` of `smallmatrix-wgpu`.
///
/// A call that returns an error for its lengths, its buffers or the room that it needs has written nothing.
///
/// ```
/// use smallmatrix::batch::{Buffer, Cpu, Device, InPlace, maximum};
/// use smallmatrix::{Real, kernel};
///
/// #[kernel]
/// fn size<T: Real>(x: T) -> T { x.abs() }
///
/// #[kernel]
/// fn over<T: Real>(x: T, #[uniform] divisor: T) -> T { x / divisor }
///
/// fn normalise<D: Device>(device: &D, x: &mut Buffer<f32, D>) -> Result<(), D::Error> {
///     let mut largest = device.value(0.0)?;
///     device.run(size::entry(), (&*x,), maximum(&mut largest))?;
///     device.run(over::entry(), (InPlace, &largest), x)
/// }
///
/// let mut x = Cpu.upload(&[1.0, -4.0])?;
/// normalise(&Cpu, &mut x)?;
/// assert_eq!(x[..], [0.25, -1.0]);
/// # Ok::<(), smallmatrix::batch::RunError>(())
/// ```
#[allow(clippy::missing_errors_doc)]
pub trait Device: Sized {
    /// Why a call failed.
    type Error: core::error::Error + From<RunError> + Send + Sync + 'static;
    /// Devices with the same memory take each other's sources and sinks.
    type Memory: Memory;

    /// Copies items into a new buffer.
    fn upload<I: Copy>(&self, items: &[I]) -> Result<Buffer<I, Self>, Self::Error>;

    /// A new buffer of `count` items that are all the same.
    fn buffer<I: Copy>(&self, count: usize, item: I) -> Result<Buffer<I, Self>, Self::Error>;

    /// Waits for a buffer, and copies it back.
    fn download<I: Copy>(
        &self,
        items: &(impl Container<Self::Memory, I, Order = InOrder> + ?Sized),
    ) -> Result<Vec<I>, Self::Error>;

    /// Makes the host's indices this device's.
    fn upload_indices<const N: usize>(&self, indices: &Indices<N>) -> Result<Indices<N, Self>, Self::Error>;

    /// Waits for the indices of each item, and copies them back.
    fn download_indices<const N: usize>(&self, indices: &Indices<N, Self>) -> Result<Vec<[u32; N]>, Self::Error>;

    /// Makes indices into a table of `table_length` entries, from a buffer of `[u32; N]`, or of `u32` for `Indices<1>`.
    /// They stay on the device, which is waited for to check them.
    fn indices<I: Corners<u32, N>, const N: usize>(
        &self,
        items: &(impl Container<Self::Memory, I, Order = InOrder> + ?Sized),
        table_length: usize,
    ) -> Result<Indices<N, Self>, Self::Error> {
        let (sizes, slots) = ([items.count(), table_length], items.count().saturating_mul(N));
        u32::try_from(slots).map_err(|_| RunError::TooManyIndices)?;
        // SAFETY: an item is `N` indices.
        let lists = unsafe { self.lists(items.place(), slots, N, table_length) }?;
        Ok(Indices { lists: Arc::new(lists), sizes, device: PhantomData })
    }

    /// Finds every `(i, j)` with `i != j` whose points are closer than a radius, or than a [`Reach`]. A GPU is waited for, to
    /// check the points.
    fn pairs<T: Real, const N: usize>(
        &self,
        points: &(impl Container<Self::Memory, Vector<T, N>, Order = InOrder> + ?Sized),
        reach: impl Into<Reach<T, N>>,
    ) -> Result<Pairs<Self>, Self::Error> {
        let mut pairs = Pairs::default();
        self.rebuild_pairs(&mut pairs, points, reach).map(|()| pairs)
    }

    /// The same for every own point of one set and every other point of another.
    fn pairs_between<T: Real, const N: usize>(
        &self,
        owns: &(impl Container<Self::Memory, Vector<T, N>, Order = InOrder> + ?Sized),
        others: &(impl Container<Self::Memory, Vector<T, N>, Order = InOrder> + ?Sized),
        reach: impl Into<Reach<T, N>>,
    ) -> Result<Pairs<Self>, Self::Error> {
        let mut pairs = Pairs::default();
        self.rebuild_pairs_between(&mut pairs, owns, others, reach).map(|()| pairs)
    }

    /// Like [`pairs`](Self::pairs), in memory that earlier pairs have, if that is enough. After an error they may be of no points.
    fn rebuild_pairs<T: Real, const N: usize>(
        &self,
        pairs: &mut Pairs<Self>,
        points: &(impl Container<Self::Memory, Vector<T, N>, Order = InOrder> + ?Sized),
        reach: impl Into<Reach<T, N>>,
    ) -> Result<(), Self::Error> {
        let (cells, lengths) = (reach.into().cells(points.count(), true)?, [points.count(); 2]);
        // SAFETY: the cells are for these points.
        unsafe { pairs.refill::<T>(self, Search { cells, lengths, others: points.place(), owns: None }) }
    }

    /// The same for [`pairs_between`](Self::pairs_between).
    fn rebuild_pairs_between<T: Real, const N: usize>(
        &self,
        pairs: &mut Pairs<Self>,
        owns: &(impl Container<Self::Memory, Vector<T, N>, Order = InOrder> + ?Sized),
        others: &(impl Container<Self::Memory, Vector<T, N>, Order = InOrder> + ?Sized),
        reach: impl Into<Reach<T, N>>,
    ) -> Result<(), Self::Error> {
        let (cells, lengths) = (reach.into().cells(others.count(), false)?, [owns.count(), others.count()]);
        // SAFETY: the cells are for these points.
        unsafe { pairs.refill::<T>(self, Search { cells, lengths, others: others.place(), owns: Some(owns.place()) }) }
    }

    /// Takes pairs from a list of `[own, other]`, for tables of these two lengths. Each own point has them in the list's order.
    fn listed_pairs(
        &self,
        list: &(impl Container<Self::Memory, [u32; 2], Order = InOrder> + ?Sized),
        lengths: [usize; 2],
    ) -> Result<Pairs<Self>, Self::Error> {
        let (mut pairs, cells) = (Pairs::default(), sized(lengths[0], list.count())?);
        // SAFETY: the cells are for this list.
        unsafe { pairs.refill::<f32>(self, Search { cells, lengths, others: list.place(), owns: None }) }
            .map(|()| pairs)
    }

    /// Waits for the pairs, and lists each as `[own, other]`. The host and CUDA give the same order.
    fn download_pairs(&self, pairs: &Pairs<Self>) -> Result<Vec<[u32; 2]>, Self::Error> {
        if pairs.lengths[0] == 0 { Ok(Vec::new()) } else { self.list_of(&pairs.neighbours) }
    }

    /// # Safety
    /// The place has so many `u32`, which is less than 2³².
    #[doc(hidden)]
    unsafe fn lists<'a>(
        &'a self,
        indices: Place<'a, Self::Memory>,
        slots: usize,
        corners: usize,
        table: usize,
    ) -> Result<<Self::Memory as Memory>::Lists, Self::Error>;

    /// # Safety
    /// The places have as many points of `T`, which is `f32` or `f64`, or as many listed pairs, as the search says.
    #[doc(hidden)]
    unsafe fn search<'a, T: Real>(
        &'a self,
        neighbours: &mut <Self::Memory as Memory>::Neighbours,
        search: Search<Place<'a, Self::Memory>>,
    ) -> Result<(), Self::Error>;

    #[doc(hidden)]
    fn list_of(&self, neighbours: &<Self::Memory as Memory>::Neighbours) -> Result<Vec<[u32; 2]>, Self::Error>;

    /// Sets every item of a buffer, or the one of a value.
    fn fill<I: Copy>(
        &self,
        items: &mut (impl ContainerMut<Self::Memory, I, Order = InOrder> + ?Sized),
        item: I,
    ) -> Result<(), Self::Error>;

    /// Copies between buffers, values or slices of one length.
    fn copy<I: Copy>(
        &self,
        from: &(impl Container<Self::Memory, I, Order = InOrder> + ?Sized),
        to: &mut (impl ContainerMut<Self::Memory, I, Order = InOrder> + ?Sized),
    ) -> Result<(), Self::Error>;

    /// Puts one item on the device.
    fn value<I: Copy>(&self, item: I) -> Result<Value<I, Self>, Self::Error> {
        self.upload(&[item]).map(Value)
    }

    /// Waits for a value, and copies it back.
    fn read<I: Copy>(&self, value: &Value<I, Self>) -> Result<I, Self::Error> {
        self.download::<I>(value).map(|items| items[0])
    }

    /// Runs a kernel on every item. `arguments` is a tuple with an [`Argument`](super::Argument) for each of the kernel's.
    ///
    /// A GPU only queues the work, unless a source or the sink is the host's.
    fn run<T: Real, K, P, Out, Stored>(
        &self,
        entry: EntryPoint<P, Out, K, T>,
        arguments: impl Arguments<T, P, Self::Memory, Stored>,
        sink: impl Sink<Out, Self::Memory, Stored<()> = Stored>,
    ) -> Result<(), Self::Error>
    where
        K: Kernel<T, P, Out>,
        P: Signature<T> + Send + Sync,
        Out: Over<T> + Send + Sync;

    /// Calls `work`, and lets the device start its runs together. On CUDA, a group that repeats is replayed as one graph,
    /// which is faster where the runs are small.
    ///
    /// It never changes a result. A `read` or a `download` within it still sees all that came before.
    fn group<O>(&self, work: impl FnOnce() -> Result<O, Self::Error>) -> Result<O, Self::Error> {
        work()
    }
}

/// The calling thread, with its vector lanes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu;

/// The threads of rayon's current pool, with their vector lanes. It needs the `rayon` feature.
#[cfg(feature = "rayon")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Threads;

fn slice<I>(items: &(impl Container<Host, I, Order = InOrder> + ?Sized)) -> &[I] {
    // SAFETY: a container's place has that many items, one after another.
    unsafe { core::slice::from_raw_parts(items.place().on_host(), items.count()) }
}

fn slice_mut<I>(items: &mut (impl ContainerMut<Host, I, Order = InOrder> + ?Sized)) -> &mut [I] {
    let count = items.count();
    // SAFETY: as above.
    unsafe { core::slice::from_raw_parts_mut(items.place_mut().on_host(), count) }
}

macro_rules! host {
    ($device:ty, $cores:ident) => {
        impl Device for $device {
            type Error = RunError;
            type Memory = Host;

            fn upload<I: Copy>(&self, items: &[I]) -> Result<Buffer<I, Self>, RunError> {
                self.download(items).map(|items| Buffer::from_table(items.into_boxed_slice()))
            }

            fn download<I: Copy>(
                &self,
                items: &(impl Container<Host, I, Order = InOrder> + ?Sized),
            ) -> Result<Vec<I>, RunError> {
                let mut copy = Vec::new();
                copy.try_reserve_exact(items.count()).map_err(|_| RunError::OutOfMemory)?;
                copy.extend_from_slice(slice(items));
                Ok(copy)
            }

            fn upload_indices<const N: usize>(&self, indices: &Indices<N>) -> Result<Indices<N, Self>, RunError> {
                Ok(Indices { lists: indices.lists.clone(), sizes: indices.sizes, device: PhantomData })
            }

            #[inline]
            unsafe fn lists<'a>(
                &'a self,
                indices: Place<'a, Host>,
                slots: usize,
                corners: usize,
                table: usize,
            ) -> Result<Lists, RunError> {
                // SAFETY: the caller's promise.
                let given = unsafe { core::slice::from_raw_parts(indices.on_host::<u32>(), slots) };
                Lists::new(self.download(given)?, corners, table)
            }

            fn buffer<I: Copy>(&self, count: usize, item: I) -> Result<Buffer<I, Self>, RunError> {
                let mut items = Vec::new();
                items.try_reserve_exact(count).map_err(|_| RunError::OutOfMemory)?;
                items.resize(count, item);
                Ok(Buffer::from_table(items.into_boxed_slice()))
            }

            fn download_indices<const N: usize>(&self, indices: &Indices<N, Self>) -> Result<Vec<[u32; N]>, RunError> {
                Ok((0..indices.sizes[0]).map(|item| build!(k < N, indices.lists.indices[item * N + k])).collect())
            }

            unsafe fn search<'a, T: Real>(
                &'a self,
                neighbours: &mut Neighbours,
                search: Search<Place<'a, Host>>,
            ) -> Result<(), RunError> {
                let (Search { cells, lengths, others, owns }, address) =
                    (search, |place: Place<'a, Host>| place.on_host::<u8>().cast_const());
                // SAFETY: the caller's promise.
                unsafe {
                    neighbours.fill::<T::Float, $cores>(Search {
                        cells,
                        lengths,
                        others: address(others),
                        owns: owns.map(address),
                    })
                }
            }

            #[inline]
            fn list_of(&self, neighbours: &Neighbours) -> Result<Vec<[u32; 2]>, RunError> {
                neighbours.list()
            }

            fn fill<I: Copy>(
                &self,
                items: &mut (impl ContainerMut<Host, I, Order = InOrder> + ?Sized),
                item: I,
            ) -> Result<(), RunError> {
                slice_mut(items).fill(item);
                Ok(())
            }

            fn copy<I: Copy>(
                &self,
                from: &(impl Container<Host, I, Order = InOrder> + ?Sized),
                to: &mut (impl ContainerMut<Host, I, Order = InOrder> + ?Sized),
            ) -> Result<(), RunError> {
                RunError::check_length("`to`", to.count(), from.count())
                    .map(|()| slice_mut(to).copy_from_slice(slice(from)))
            }

            fn read<I: Copy>(&self, value: &Value<I, Self>) -> Result<I, RunError> {
                Ok(value.0.0[0])
            }

            fn run<T: Real, K, P, Out, Stored>(
                &self,
                entry: EntryPoint<P, Out, K, T>,
                arguments: impl Arguments<T, P, Host, Stored>,
                sink: impl Sink<Out, Host, Stored<()> = Stored>,
            ) -> Result<(), RunError>
            where
                K: Kernel<T, P, Out>,
                P: Signature<T> + Send + Sync,
                Out: Over<T> + Send + Sync,
            {
                super::run::run(entry, $cores, arguments, sink)
            }
        }
    };
}

host!(Cpu, OneCore);
#[cfg(feature = "rayon")]
host!(Threads, AllCores);

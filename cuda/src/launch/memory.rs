//! A GPU's memory, as the runtime's sources and sinks see it.
//!
//! Every allocation has a *home*: a stream that waits for each of our uses of it, and for which each use waits. So uses on
//! any streams are in order, and the owner can free it there.

use super::queue::{Queue, definite};
use cudarc::driver::{CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop};
use smallmatrix::__private::tasks::Finding;
use smallmatrix::batch::backend::{Cells, InOrder, Memory, Place};
use smallmatrix::batch::{Buffer, Container, ContainerMut, Device};
use std::any::Any;
use std::sync::Arc;

/// The memory of a [`Module`](crate::Module).
#[derive(Debug)]
pub enum Cuda {}

/// Who knows what an allocation is waiting for.
#[derive(Debug)]
pub enum Keeper<'a> {
    Queue(&'a Arc<Queue>),
    Cudarc,
    Other,
}

/// Launches trust what this says, so no other crate can name it.
pub trait Allocation {
    fn home(&self) -> Arc<CudaStream>;
    fn keeper(&self) -> Keeper<'_>;
    fn address<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>);

    fn address_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        self.address(stream)
    }
}

/// Items on a GPU that indices can refer to: those of a `Buffer`, or cudarc's `CudaSlice`.
pub trait DeviceItems<I>: Allocation + Send + Sync {
    #[doc(hidden)]
    fn count(&self) -> usize;
}

#[allow(missing_debug_implementations, reason = "it cannot be named outside the crate")]
pub enum Span<'a> {
    Read(&'a dyn Allocation),
    Write(&'a mut dyn Allocation),
}

// SAFETY: each implementation of `DeviceItems` counts the items at its address.
unsafe impl Memory for Cuda {
    type Table<I> = dyn DeviceItems<I>;
    type Span<'a> = Span<'a>;
    type Lists = Lists;
    type Neighbours = Neighbours;

    fn count<I>(table: &Self::Table<I>) -> usize {
        table.count()
    }

    fn place<I>(table: &Self::Table<I>) -> Place<'_, Self> {
        Place::Device(Span::Read(table))
    }

    fn place_mut<I>(table: &mut Self::Table<I>) -> Place<'_, Self> {
        Place::Device(Span::Write(table))
    }
}

/// Memory whose home is one of our queues, so that launches on it can be held back.
#[derive(Debug)]
pub struct Owned {
    pub queue: Arc<Queue>,
    pub address: u64,
    pub count: usize,
    /// The home that it had before, which gets it back.
    pub lender: Option<Arc<CudaStream>>,
    pub _memory: Box<dyn Any + Send + Sync>,
}

impl Owned {
    /// Its count is of items of this type.
    pub(super) fn into_buffer<I, D: Device<Memory = Cuda>>(self) -> Buffer<I, D> {
        Buffer::from_table(Box::new(self) as Box<dyn DeviceItems<I>>)
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.queue.flush_or_record();
        self.lender.iter().for_each(|lender| lender.context().record_err(lender.join(&self.queue.stream)));
    }
}

impl Allocation for Owned {
    fn home(&self) -> Arc<CudaStream> {
        self.queue.stream.clone()
    }

    fn keeper(&self) -> Keeper<'_> {
        Keeper::Queue(&self.queue)
    }

    fn address<'a>(&'a self, _: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        (self.address, SyncOnDrop::Sync(None))
    }
}

impl<I> DeviceItems<I> for Owned {
    fn count(&self) -> usize {
        self.count
    }
}

/// Lists to add up. Each field but `count` is the address of an array of `u32`, or zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Level {
    pub count: usize,
    /// Where each list starts and ends.
    pub bounds: u64,
    /// The entry that each is for, unless its sum is a partial one.
    pub entries: u64,
}

/// What `Indices` hold on a GPU. It is all one allocation, which starts with the indices.
#[derive(Debug)]
pub struct Lists {
    pub memory: Owned,
    pub corners: usize,
    /// Each entry's list: the positions among the indices that name it, in order.
    pub slots: u64,
    /// The short lists, and then the long ones.
    pub all: Level,
    pub short: usize,
    /// The strands of the long lists. Each further level joins the sums of the one before, and the last has the entries.
    pub levels: Vec<Level>,
}

/// What `Pairs` hold on a GPU.
#[derive(Debug, Default)]
pub struct Neighbours(pub Option<Found>);

/// It is all one allocation.
#[derive(Debug)]
pub struct Found {
    pub memory: Owned,
    pub cells: Cells,
    /// The type of the points.
    pub number: &'static str,
    /// The search that found the first round.
    pub finding: Finding,
    /// The index of each sorted point.
    pub own_order: u64,
    pub other_order: u64,
    /// The most that an own point has.
    pub rounds: usize,
}

/// Makes a type that implements `Allocation` and has a `len` a container, and with `mut` one that can be written.
macro_rules! container {
    ($type:ty) => {
        // SAFETY: the length and the address are those of one allocation.
        unsafe impl<I> Container<Cuda, I> for $type {
            type Order = InOrder;

            fn count(&self) -> usize {
                self.len()
            }

            fn place(&self) -> Place<'_, Cuda> {
                Place::Device(Span::Read(self))
            }
        }
    };
    ($type:ty, mut) => {
        container!($type);

        // SAFETY: as above.
        unsafe impl<I> ContainerMut<Cuda, I> for $type {
            fn place_mut(&mut self) -> Place<'_, Cuda> {
                Place::Device(Span::Write(self))
            }
        }
    };
}
pub(super) use container;

macro_rules! of_cudarc {
    (@mut) => {
        fn address_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
            self.device_ptr_mut(stream)
        }
    };
    ($type:ty $(, $is_mutable:tt)?) => {
        impl<I> Allocation for $type {
            fn home(&self) -> Arc<CudaStream> {
                definite(DeviceSlice::stream(self))
            }

            fn keeper(&self) -> Keeper<'_> {
                Keeper::Cudarc
            }

            fn address<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
                self.device_ptr(stream)
            }

            $(of_cudarc!(@$is_mutable);)?
        }

        container!($type $(, $is_mutable)?);
    };
}

of_cudarc!(CudaSlice<I>, mut);
of_cudarc!(CudaViewMut<'_, I>, mut);
of_cudarc!(CudaView<'_, I>);

impl<I> DeviceItems<I> for CudaSlice<I> {
    fn count(&self) -> usize {
        self.len()
    }
}

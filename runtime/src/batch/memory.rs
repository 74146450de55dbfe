//! Where items lie, and how a run is described to a device that is not the host.

use super::cpu::{InOrder, Order};
#[cfg(feature = "std")]
use super::cpu::{lists::Lists, neighbours::Neighbours};
use crate::item::order::Reduction;
use core::convert::Infallible;
use core::marker::PhantomData;
use core::ptr;

/// The memory that `Cpu` and `Threads` share.
#[derive(Debug)]
pub enum Host {}

/// The memory of some kind of device.
///
/// # Safety
/// A table's place has exactly that many items.
#[allow(missing_docs)]
pub unsafe trait Memory: Sized + 'static {
    /// What a `Buffer` holds.
    type Table<I>: ?Sized;
    /// The address of some items, in the device's own terms.
    type Span<'a>;
    /// What `Indices` hold.
    #[cfg(feature = "std")]
    type Lists: Send + Sync;
    /// What `Pairs` hold.
    #[cfg(feature = "std")]
    type Neighbours: Default + Send + Sync;

    const IS_HOST: bool = false;
    /// Whether it runs only kernels that can be recorded.
    const RECORDS: bool = false;

    fn count<I>(table: &Self::Table<I>) -> usize;
    fn place<I>(table: &Self::Table<I>) -> Place<'_, Self>;
    fn place_mut<I>(table: &mut Self::Table<I>) -> Place<'_, Self>;

    #[cfg(feature = "std")]
    fn lists_on_host(_: &Self::Lists) -> &Lists {
        unreachable!("only the host's memory comes to the host's runner")
    }

    #[cfg(feature = "std")]
    fn neighbours_on_host(_: &Self::Neighbours) -> &Neighbours {
        unreachable!("only the host's memory comes to the host's runner")
    }
}

// SAFETY: both come from one slice.
unsafe impl Memory for Host {
    type Table<I> = [I];
    type Span<'a> = Infallible;
    #[cfg(feature = "std")]
    type Lists = Lists;
    #[cfg(feature = "std")]
    type Neighbours = Neighbours;

    const IS_HOST: bool = true;

    #[inline(always)]
    fn count<I>(table: &[I]) -> usize {
        table.len()
    }

    #[inline(always)]
    fn place<I>(table: &[I]) -> Place<'_, Self> {
        Place::of(table)
    }

    #[inline(always)]
    fn place_mut<I>(table: &mut [I]) -> Place<'_, Self> {
        Place::of_mut(table)
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    fn lists_on_host(lists: &Lists) -> &Lists {
        lists
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    fn neighbours_on_host(neighbours: &Neighbours) -> &Neighbours {
        neighbours
    }
}

/// Borrowed items, without their type. They may be written if the borrow was mutable.
#[allow(missing_docs, missing_debug_implementations)]
pub enum Place<'a, M: Memory> {
    Host(*mut [u8], PhantomData<&'a ()>),
    Device(M::Span<'a>),
}

impl<'a, M: Memory> Place<'a, M> {
    #[inline(always)]
    pub(super) fn of<V: ?Sized>(value: &'a V) -> Self {
        Self::at(size_of_val(value), ptr::from_ref(value).cast_mut().cast())
    }

    #[inline(always)]
    pub(super) fn of_mut<V: ?Sized>(value: &'a mut V) -> Self {
        Self::at(size_of_val(value), ptr::from_mut(value).cast())
    }

    #[inline(always)]
    const fn at(bytes: usize, start: *mut u8) -> Self {
        Self::Host(ptr::slice_from_raw_parts_mut(start, bytes), PhantomData)
    }

    #[inline(always)]
    pub(super) fn on_host<I>(self) -> *mut I {
        let Self::Host(bytes, _) = self else { unreachable!("only the host's memory comes to the host's runner") };
        bytes.cast()
    }
}

/// Where one argument comes from.
#[allow(missing_docs, missing_debug_implementations)]
pub enum Origin<'a, M: Memory> {
    /// A uniform's one value, or one for each item.
    Values(Place<'a, M>),
    #[cfg(feature = "std")]
    Gather(Place<'a, M>, &'a M::Lists),
    /// The next container in the sink, or the last one again.
    InPlace,
    /// Each item's own position.
    Count,
    /// So many entries, and whether the kernel is sure not to fail, so that nothing need wait for it.
    Slice(Place<'a, M>, usize, bool),
    #[cfg(feature = "std")]
    Side { table: Place<'a, M>, pairs: &'a M::Neighbours, is_other: bool },
}

/// What becomes of `size` bytes of each result, from `offset` on.
#[allow(missing_docs, missing_debug_implementations)]
pub struct Output<'a, M: Memory> {
    pub offset: usize,
    pub size: usize,
    pub action: Action<'a, M>,
    pub place: Place<'a, M>,
}

#[allow(missing_docs, missing_debug_implementations)]
pub enum Action<'a, M: Memory> {
    Store,
    #[cfg(feature = "std")]
    Scatter(&'a M::Lists),
    /// Unless the number is zero, a result is a matrix of blocks with that side.
    #[cfg(feature = "std")]
    ScatterAdd(&'a M::Lists, usize),
    AddToOwn,
    Reduce(Reduction, PhantomData<&'a M>),
}

/// Holds items of type `I` that a device with the memory `M` can read: its `Buffer` or `Value`, a slice, an array, a `Vec`,
/// or on the host a `Soa`. A GPU copies the host's containers, and waits for them.
///
/// # Safety
/// Only the crate of a device implements it.
#[diagnostic::on_unimplemented(message = "`{Self}` does not hold items of `{I}` for this device")]
pub unsafe trait Container<M: Memory, I> {
    #[doc(hidden)]
    type Order: Order;

    /// Whether only kernels that cannot fail take it as a slice.
    #[doc(hidden)]
    const IS_NEVER_MISSED: bool = false;

    #[doc(hidden)]
    fn count(&self) -> usize;
    #[doc(hidden)]
    fn place(&self) -> Place<'_, M>;
}

/// A [`Container`] that can be written.
///
/// # Safety
/// Only the crate of a device implements it.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot take items of `{I}` from this device")]
pub unsafe trait ContainerMut<M: Memory, I>: Container<M, I> {
    #[doc(hidden)]
    fn place_mut(&mut self) -> Place<'_, M>;
}

macro_rules! like_slice {
    ($([$($generics:tt)*] $container:ty),*) => {$(
        // SAFETY: the count and the place come from one slice.
        unsafe impl<M: Memory, I, $($generics)*> Container<M, I> for $container {
            type Order = InOrder;

            #[inline(always)]
            fn count(&self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn place(&self) -> Place<'_, M> {
                Place::of(&self[..])
            }
        }

        // SAFETY: as above.
        unsafe impl<M: Memory, I, $($generics)*> ContainerMut<M, I> for $container {
            #[inline(always)]
            fn place_mut(&mut self) -> Place<'_, M> {
                Place::of_mut(&mut self[..])
            }
        }
    )*};
}

like_slice!([][I], [const N: usize] [I; N]);
#[cfg(feature = "std")]
like_slice!([] std::vec::Vec<I>);

//! Numbers that belong to someone else, seen as items.

use super::error::Error;
use super::gpu::Gpu;
use super::memory::{Allocation, Cuda, Keeper, Span, container};
use super::queue::definite;
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop};
use smallmatrix::__private::{Number, from_numbers, is_flat};
use smallmatrix::Real;
use smallmatrix::batch::backend::{InOrder, Place};
use smallmatrix::batch::{Container, ContainerMut, Item};
use smallmatrix::{__private::Arithmetic, Element};
use std::any::type_name;
use std::fmt::Display;
use std::marker::PhantomData;
use std::sync::Arc;

/// Items to read, from [`Gpu::view`]. Launches and cudarc's calls take it as they take a buffer.
#[derive(Debug)]
pub struct View<'a, I> {
    home: Arc<CudaStream>,
    address: u64,
    length: usize,
    /// Tells the owner, when it is dropped, that the work queued so far uses the memory.
    _guard: SyncOnDrop<'a>,
    item: PhantomData<I>,
}

/// Items to read and write, from [`Gpu::view_mut`].
#[derive(Debug)]
pub struct ViewMut<'a, I>(pub(crate) View<'a, I>);

impl Gpu {
    /// Sees a flat buffer of numbers as items, with no copy: 90 numbers as ten `Matrix3x3`, say.
    ///
    /// An item is a number, a matrix, a quaternion, an array of them, or a `#[repr(C)]` struct of nothing else.
    ///
    /// # Errors
    /// If the buffer is on another GPU, holds no whole number of items, or is not aligned for them.
    pub fn view<'a, I: Item>(&'a self, numbers: &'a impl DevicePtr<I::Number>) -> Result<View<'a, I>, Error> {
        let home = self.home_of(numbers)?;
        self.viewed(home, numbers.len(), numbers.device_ptr(&self.queue.stream))
    }

    /// Like [`view`](Self::view), for results.
    ///
    /// # Errors
    /// As for [`view`](Self::view).
    pub fn view_mut<'a, I: Item>(
        &'a self,
        numbers: &'a mut impl DevicePtrMut<I::Number>,
    ) -> Result<ViewMut<'a, I>, Error> {
        let home = self.home_of(numbers)?;
        self.viewed(home, numbers.len(), numbers.device_ptr_mut(&self.queue.stream)).map(ViewMut)
    }

    fn home_of<T>(&self, numbers: &impl DeviceSlice<T>) -> Result<Arc<CudaStream>, Error> {
        self.check_device(numbers.stream().context().ordinal())?;
        self.queue.keep_ordered(numbers.stream().context())?;
        Ok(definite(numbers.stream()))
    }

    /// cudarc has made only our stream wait for the memory's earlier uses, so its home waits for that.
    fn viewed<'a, I: Item>(
        &self,
        home: Arc<CudaStream>,
        numbers: usize,
        pointer: (u64, SyncOnDrop<'a>),
    ) -> Result<View<'a, I>, Error> {
        if home.cu_stream() != self.queue.stream.cu_stream() {
            home.join(&self.queue.stream)?;
        }
        View::new(home, numbers, pointer)
    }

    pub(crate) fn check_device(&self, index: usize) -> Result<(), Error> {
        let own = self.queue.stream.context().ordinal();
        require(index == own, "device", format_args!("GPU {index}"), format_args!("GPU {own}"))
    }
}

pub(crate) fn require(
    holds: bool,
    aspect: &'static str,
    found: impl Display,
    needed: impl Display,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::View { aspect, found: found.to_string(), needed: needed.to_string() }) }
}

/// Rust may reorder the fields of a tuple or a struct, and the owner of the numbers would not know.
fn is_in_order<I: Item>() -> bool {
    // The positions are told apart by their digits, which even the narrowest float holds.
    [1, 64, 64 * 64].into_iter().all(|place: usize| {
        let digit = |k: usize| Number::<I>::from_f64((k / place % 64) as f64);
        let item: I = from_numbers(None, digit);
        // SAFETY: `View::new` has checked that the item is flat.
        let numbers = unsafe { std::slice::from_raw_parts((&raw const item).cast::<Number<I>>(), I::WORDS) };
        let differs = |k: usize| Arithmetic::<Number<I>>::NEW.holds_somewhere((numbers[k] - digit(k)).abs().widen());
        !(0..numbers.len()).any(differs)
    })
}

impl<'a, I: Item> View<'a, I> {
    pub(crate) fn new(
        home: Arc<CudaStream>,
        numbers: usize,
        (address, guard): (u64, SyncOnDrop<'a>),
    ) -> Result<Self, Error> {
        const { assert!(is_flat::<I>() && I::WORDS > 0, "a view's items are numbers without padding or skipped fields") };
        let (name, words, alignment) = (type_name::<I>(), I::WORDS, align_of::<I>() as u64);
        require(
            is_in_order::<I>(),
            "order of fields",
            format_args!("that Rust chose for `{name}`"),
            "a `#[repr(C)]` struct",
        )?;
        require(
            numbers.is_multiple_of(words),
            "shape",
            format_args!("[{numbers}]"),
            format_args!("a multiple of {words} numbers"),
        )?;
        require(
            address.is_multiple_of(alignment),
            "address",
            format_args!("{address:#x}"),
            format_args!("a multiple of {alignment}"),
        )?;
        Ok(Self::unchecked(home, address, numbers / words, guard))
    }
}

impl<'a, I> View<'a, I> {
    pub(super) const fn unchecked(home: Arc<CudaStream>, address: u64, length: usize, guard: SyncOnDrop<'a>) -> Self {
        Self { home, address, length, _guard: guard, item: PhantomData }
    }
}

macro_rules! allocation {
    ($type:ty, $($view:tt)*) => {
        impl<I> Allocation for $type {
            fn home(&self) -> Arc<CudaStream> {
                self $($view)*.home.clone()
            }

            fn keeper(&self) -> Keeper<'_> {
                Keeper::Other
            }

            fn address<'a>(&'a self, _: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
                (self $($view)*.address, SyncOnDrop::Sync(None))
            }
        }
    };
}

allocation!(View<'_, I>,);
allocation!(ViewMut<'_, I>, .0);
container!(View<'_, I>);
container!(ViewMut<'_, I>, mut);

impl<I> DeviceSlice<I> for View<'_, I> {
    fn len(&self) -> usize {
        self.length
    }

    fn stream(&self) -> &Arc<CudaStream> {
        &self.home
    }
}

impl<I> DevicePtr<I> for View<'_, I> {
    /// The owner knows only of the memory's home, so work on another waits for that, and is waited for.
    fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        let other = Some(stream).filter(|&stream| *stream != **self.stream());
        other.inspect(|other| other.context().record_err(other.join(self.stream())));
        (self.address, SyncOnDrop::Sync(other))
    }
}

impl<I> DeviceSlice<I> for ViewMut<'_, I> {
    fn len(&self) -> usize {
        self.0.length
    }

    fn stream(&self) -> &Arc<CudaStream> {
        self.0.stream()
    }
}

impl<I> DevicePtr<I> for ViewMut<'_, I> {
    fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        self.0.device_ptr(stream)
    }
}

impl<I> DevicePtrMut<I> for ViewMut<'_, I> {
    fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        self.0.device_ptr(stream)
    }
}

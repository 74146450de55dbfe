//! What may be passed to a kernel, and where its results may go.

use super::layouts::Passed;
use crate::{Error, Gpu, View, ViewMut};
use cudarc::driver::{CudaSlice, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceRepr, DeviceSlice, SyncOnDrop};
use smallmatrix::batch::RunError;
use smallmatrix::device::{Each, Uniform};
use std::mem::MaybeUninit;

/// The launch trusts the lengths and addresses that these traits give, so only we implement them.
pub trait Sealed<Kind> {}

/// In place of a buffer: the kernel reads this argument from the results, before it replaces them.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

/// A launch that is being put together, with what must outlive it.
#[allow(missing_debug_implementations, reason = "it cannot be named outside the crate")]
pub struct Launch<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) results: u64,
    /// Whether the function takes an item's address together with its indices.
    pub(crate) takes_indices: bool,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) guards: Vec<SyncOnDrop<'a>>,
    pub(crate) uploads: Vec<Box<dyn Upload + 'a>>,
}

/// A buffer of any type that is only kept, to be freed after the launch.
pub(crate) trait Upload {}

impl<I> Upload for CudaSlice<I> {}

impl<'a> Launch<'a> {
    pub(crate) fn new(gpu: &'a Gpu, results: u64, takes_indices: bool) -> Result<Self, Error> {
        gpu.stream().context().bind_to_thread()?;
        Ok(Self { gpu, results, takes_indices, parameters: Vec::new(), guards: Vec::new(), uploads: Vec::new() })
    }

    fn add_buffer(&mut self, address: u64) {
        self.parameters.push(if self.takes_indices { Parameter::of([address, 0, 0]) } else { Parameter::of(address) });
    }
}

/// The bytes of one parameter. The driver copies as many as the function declares.
#[derive(Debug)]
pub(crate) struct Parameter(Vec<Byte>);

#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(crate) struct Byte(MaybeUninit<u8>);

// SAFETY: a byte is the same on both sides.
unsafe impl DeviceRepr for Byte {}

impl Parameter {
    pub(crate) fn of<V: Copy>(value: V) -> Self {
        let mut bytes = vec![Byte(MaybeUninit::uninit()); size_of::<V>().max(1)];
        // SAFETY: there is room for the value.
        unsafe { bytes.as_mut_ptr().cast::<V>().write_unaligned(value) };
        Self(bytes)
    }

    /// Joins parameters that are the fields of one struct.
    pub(crate) fn joined(fields: Vec<Self>) -> Self {
        Self(fields.into_iter().flat_map(|field| field.0).collect())
    }

    pub(crate) fn first_byte(&self) -> &Byte {
        &self.0[0]
    }
}

/// A value for a `#[uniform]` argument; and for the others [`InPlace`], or a reference to a
/// `CudaSlice`, a view of one, a slice, an array or a `Vec`, or a [`gather`](crate::DeviceIndices::gather).
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be passed for the kernel's `{Kind}`")]
pub trait Argument<Kind, Output>: Sealed<Kind> {
    #[doc(hidden)]
    const READS_RESULTS: bool = false;

    #[doc(hidden)]
    const PASSED: Passed;

    #[doc(hidden)]
    const GATHERS: bool = false;

    #[doc(hidden)]
    fn length(&self) -> Option<usize> {
        None
    }

    #[doc(hidden)]
    fn check_table(&self, _name: &'static str) -> Result<(), RunError> {
        Ok(())
    }

    #[doc(hidden)]
    fn add_to<'a>(&'a self, launch: &mut Launch<'a>) -> Result<(), Error>;
}

impl<V> Sealed<Uniform<V>> for V {}

impl<V: Copy, Output> Argument<Uniform<V>, Output> for V {
    const PASSED: Passed = Passed { is_uniform: true, size: size_of::<V>() };

    fn add_to<'a>(&'a self, launch: &mut Launch<'a>) -> Result<(), Error> {
        // The function has no parameter for a value without bytes.
        launch.parameters.extend((size_of::<V>() > 0).then(|| Parameter::of(*self)));
        Ok(())
    }
}

impl<I> Sealed<Each<I>> for InPlace {}

impl<I> Argument<Each<I>, I> for InPlace {
    const READS_RESULTS: bool = true;
    const PASSED: Passed = Passed::each::<I>();

    fn add_to<'a>(&'a self, launch: &mut Launch<'a>) -> Result<(), Error> {
        launch.add_buffer(launch.results);
        Ok(())
    }
}

/// Where a kernel's results go: a `CudaSlice`, a mutable view of one, a slice, an array or a `Vec`.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot hold the kernel's results, which are `{Output}`")]
pub trait Results<Output>: Sealed<Each<Output>> {
    #[doc(hidden)]
    fn count(&self) -> usize;

    /// Calls `queue` with the device address to write to.
    #[doc(hidden)]
    fn write_with(
        &mut self,
        gpu: &Gpu,
        is_read: bool,
        queue: impl FnOnce(u64) -> Result<(), Error>,
    ) -> Result<(), Error>;
}

macro_rules! device_inputs {
    ($($buffer:ty),*) => {$(
        impl<I> Sealed<Each<I>> for &$buffer {}

        impl<I, Output> Argument<Each<I>, Output> for &$buffer {
            const PASSED: Passed = Passed::each::<I>();

            fn length(&self) -> Option<usize> {
                Some(self.len())
            }

            fn add_to<'a>(&'a self, launch: &mut Launch<'a>) -> Result<(), Error> {
                let (address, guard) = self.device_ptr(launch.gpu.stream());
                launch.add_buffer(address);
                launch.guards.push(guard);
                Ok(())
            }
        }
    )*};
}

device_inputs!(CudaSlice<I>, CudaView<'_, I>, CudaViewMut<'_, I>, View<'_, I>, ViewMut<'_, I>);

macro_rules! device_results {
    ($($buffer:ty),*) => {$(
        impl<I> Sealed<Each<I>> for $buffer {}

        impl<I> Results<I> for $buffer {
            fn count(&self) -> usize {
                self.len()
            }

            fn write_with(&mut self, gpu: &Gpu, _: bool, queue: impl FnOnce(u64) -> Result<(), Error>) -> Result<(), Error> {
                let (address, _guard) = self.device_ptr_mut(gpu.stream());
                queue(address)
            }
        }
    )*};
}

device_results!(CudaSlice<I>, CudaViewMut<'_, I>, ViewMut<'_, I>);

macro_rules! host_buffers {
    ($([$($generics:tt)*] $buffer:ty),*) => {$(
        impl<I, $($generics)*> Sealed<Each<I>> for &$buffer {}
        impl<I, $($generics)*> Sealed<Each<I>> for $buffer {}

        impl<I: Copy, Output, $($generics)*> Argument<Each<I>, Output> for &$buffer {
            const PASSED: Passed = Passed::each::<I>();

            fn length(&self) -> Option<usize> {
                Some(self.len())
            }

            fn add_to<'a>(&'a self, launch: &mut Launch<'a>) -> Result<(), Error> {
                let buffer = launch.gpu.upload(&self[..])?;
                let address = buffer.device_ptr(launch.gpu.stream()).0;
                launch.uploads.push(Box::new(buffer));
                launch.add_buffer(address);
                Ok(())
            }
        }

        impl<I: Copy, $($generics)*> Results<I> for $buffer {
            fn count(&self) -> usize {
                self.len()
            }

            fn write_with(&mut self, gpu: &Gpu, is_read: bool, queue: impl FnOnce(u64) -> Result<(), Error>) -> Result<(), Error> {
                // SAFETY: a kernel that does not read the results writes all of them.
                let mut buffer = if is_read { gpu.upload(self)? } else { unsafe { gpu.allocate(self.len())? } };
                buffer.write_with(gpu, is_read, queue)?;
                self.copy_from_slice(&gpu.download(&buffer)?);
                Ok(())
            }
        }
    )*};
}

host_buffers!([] [I], [] Vec<I>, [const N: usize] [I; N]);

/// A tuple of [`Argument`]s, one for each of the kernel's.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not match the kernel's arguments, `{Signature}`",
    note = "one argument is written `(&items,)`"
)]
pub trait Arguments<Signature, Output>: Sealed<Signature> {
    #[doc(hidden)]
    const READS_RESULTS: bool;

    #[doc(hidden)]
    const PASSED: &[Passed];

    #[doc(hidden)]
    const GATHERS: bool = false;

    #[doc(hidden)]
    fn lengths(&self) -> Vec<usize>;

    /// The number of items, which all arguments have.
    #[doc(hidden)]
    fn checked_length(&self) -> Result<usize, RunError> {
        Ok(0)
    }

    #[doc(hidden)]
    fn add_to<'a>(&'a self, launch: &mut Launch<'a>) -> Result<(), Error>;
}

const NAMES: [&str; 12] = [
    "argument 1",
    "argument 2",
    "argument 3",
    "argument 4",
    "argument 5",
    "argument 6",
    "argument 7",
    "argument 8",
    "argument 9",
    "argument 10",
    "argument 11",
    "argument 12",
];

macro_rules! tuples {
    ([$($argument:ident $kind:ident $index:tt)*]) => {
        impl<$($kind, $argument),*> Sealed<($($kind,)*)> for ($($argument,)*) {}

        impl<Output, $($kind, $argument: Argument<$kind, Output>),*> Arguments<($($kind,)*), Output> for ($($argument,)*) {
            const READS_RESULTS: bool = $($argument::READS_RESULTS)||*;
            const PASSED: &[Passed] = &[$($argument::PASSED),*];

            const GATHERS: bool = $($argument::GATHERS)||*;

            fn checked_length(&self) -> Result<usize, RunError> {
                let mut first = None;
                $(
                    self.$index.check_table(NAMES[$index])?;
                    if let Some(length) = self.$index.length() {
                        RunError::check_length(NAMES[$index], length, *first.get_or_insert(length))?;
                    }
                )*
                Ok(first.unwrap_or(0))
            }

            fn lengths(&self) -> Vec<usize> {
                [$(self.$index.length()),*].into_iter().flatten().collect()
            }

            fn add_to<'a>(&'a self, launch: &mut Launch<'a>) -> Result<(), Error> {
                $(self.$index.add_to(launch)?;)*
                Ok(())
            }
        }
    };
    ([$($done:tt)*] $argument:ident $kind:ident $index:tt $($rest:tt)*) => {
        tuples!([$($done)*]);
        tuples!([$($done)* $argument $kind $index] $($rest)*);
    };
}

tuples!([A0 K0 0] A1 K1 1 A2 K2 2 A3 K3 3 A4 K4 4 A5 K5 5 A6 K6 6 A7 K7 7 A8 K8 8 A9 K9 9 A10 K10 10 A11 K11 11);

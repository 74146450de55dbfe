//! `run` and `sum`. Unless the results go straight to one buffer, they are staged, and a second pass takes each part
//! to its sink.

use super::arguments::Parameter;
use super::indices::Lists;
use super::module::{New, Variant};
use crate::{Arguments, DeviceIndices, DeviceScatterAdd, Error, Module, Results};
use cudarc::driver::{CudaSlice, DevicePtr, DevicePtrMut};
use smallmatrix::__private::{CHUNK, from_numbers, has_only_numbers, is_flat, offset_of};
use smallmatrix::Element;
use smallmatrix::batch::{Item, RunError, Sum};
use smallmatrix::device::{EntryPoint, WARP_THREADS as WARP};
use std::sync::PoisonError;

const NAME: &str = "the sink";

type Wide<I> = <<I as Item>::Number as Element>::Wide;

/// Where [`Module::run`] puts its results: a mutable reference to what [`Module::launch`] takes, a
/// [`scatter_add`](crate::DeviceIndices::scatter_add), a [`sum`](smallmatrix::batch::sum()), or a tuple of sinks for a tuple
/// of results. Apart from one plain buffer, their items must be numbers without padding or skipped fields.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a sink on a GPU for `{I}`")]
pub trait Sink<I: Item>: Sealed {
    #[doc(hidden)]
    fn check(&self, length: usize) -> Result<(), RunError>;

    /// Takes its part of the staged results.
    #[doc(hidden)]
    fn drain(self, staged: Staged<'_>) -> Result<(), Error>;

    /// `queue` writes the results to an address.
    #[doc(hidden)]
    fn fill(
        self,
        module: &Module,
        symbol: &'static str,
        length: usize,
        queue: impl FnOnce(u64) -> Result<(), Error>,
    ) -> Result<(), Error>
    where
        Self: Sized,
    {
        module.with_scratch(length.checked_mul(size_of::<I>()).ok_or(Error::OutOfMemory)?, |scratch| {
            let (address, _guard) = scratch.device_ptr_mut(module.gpu.stream());
            queue(address)?;
            self.drain(Staged { module, symbol, address, stride: size_of::<I>() / size_of::<I::Number>(), length })
        })
    }
}

pub trait Sealed {}

/// One part of each of `length` results, which lie `stride` numbers apart.
#[derive(Clone, Copy, Debug)]
pub struct Staged<'a> {
    module: &'a Module,
    symbol: &'static str,
    address: u64,
    stride: usize,
    length: usize,
}

impl Staged<'_> {
    fn part<I: Item>(&self) -> Parameter {
        const {
            assert!(
                is_flat::<I>() && I::WORDS > 0,
                "on a GPU, this sink takes only numbers without padding or skipped fields"
            )
        };
        Parameter::of([self.address, self.stride as u64, I::WORDS as u64, self.length as u64])
    }

    fn copy_to<I: Item>(&self, address: u64) -> Result<(), Error> {
        let parameters = [self.part::<I>(), Parameter::of(address), Parameter::of(1_u64), Parameter::of([0_u64; 4])];
        // SAFETY: there is room for each result.
        unsafe { self.module.start(self.symbol, "_spread", self.length * I::WORDS, &parameters) }
    }

    /// Adds up each list, of results or else of the partial sums at `from`, and puts the sums at `to`.
    fn add<I: Item, const N: usize>(&self, lists: &Lists, slots: u64, from: Option<u64>, to: u64) -> Result<(), Error> {
        let (stream, count, words) = (self.module.gpu.stream(), lists.bounds.len(), I::WORDS / N);
        let (bounds, entries) =
            (lists.bounds.device_ptr(stream), lists.entries.as_ref().map(|list| list.device_ptr(stream)));
        let lists = Parameter::of([entries.as_ref().map_or(0, |list| list.0), bounds.0, slots, count as u64]);
        let (suffix, parameters) = match from {
            None => ("_spread", [self.part::<I>(), Parameter::of(to), Parameter::of(N), lists]),
            Some(from) => ("_strands", [Parameter::of(from), Parameter::of(words), Parameter::of(to), lists]),
        };
        // SAFETY: the lists were built from indices that were checked against the table, and each level has room for its sums.
        unsafe { self.module.start(self.symbol, suffix, count * words, &parameters) }
    }

    fn scatter<I: Item, const N: usize>(&self, indices: &DeviceIndices<N>, table: u64) -> Result<(), Error> {
        let (stream, bytes) = (self.module.gpu.stream(), I::WORDS / N * size_of::<Wide<I>>());
        let (slots, _guard) = indices.slots.device_ptr(stream);
        self.add::<I, N>(&indices.short, slots, None, table)?;
        if indices.levels.is_empty() {
            return Ok(());
        }
        // Each level's sums lie after those of the one before.
        self.module.with_scratch(indices.levels.iter().map(|level| level.bounds.len() * bytes).sum(), |scratch| {
            let ((mut next, _guard), mut from) = (scratch.device_ptr_mut(stream), None);
            indices.levels.iter().try_for_each(|level| {
                self.add::<I, N>(level, slots, from, if level.entries.is_some() { table } else { next })?;
                (from, next) = (Some(next), next + (level.bounds.len() * bytes) as u64);
                Ok(())
            })
        })
    }
}

impl<R: ?Sized> Sealed for &mut R {}

impl<I: Item, R: Results<I> + ?Sized> Sink<I> for &mut R {
    fn check(&self, length: usize) -> Result<(), RunError> {
        RunError::check_length(NAME, self.count(), length)
    }

    fn drain(self, staged: Staged<'_>) -> Result<(), Error> {
        self.write_with(&staged.module.gpu, false, |address| staged.copy_to::<I>(address))
    }

    fn fill(
        self,
        module: &Module,
        _: &'static str,
        _: usize,
        queue: impl FnOnce(u64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.write_with(&module.gpu, false, queue)
    }
}

impl<E, const N: usize> Sealed for DeviceScatterAdd<'_, E, N> {}

macro_rules! scatter {
    ([$($generics:tt)*] $n:tt, $item:ty) => {
        impl<E: Item, $($generics)*> Sink<$item> for DeviceScatterAdd<'_, E, $n> {
            fn check(&self, length: usize) -> Result<(), RunError> {
                RunError::check_table(NAME, self.table.len(), self.indices.table)?;
                RunError::check_length(NAME, self.indices.items.len(), length)
            }

            fn drain(self, staged: Staged<'_>) -> Result<(), Error> {
                let (table, _guard) = self.table.device_ptr_mut(staged.module.gpu.stream());
                staged.scatter::<$item, $n>(self.indices, table)
            }
        }
    };
}

scatter!([const N: usize] N, [E; N]);
scatter!([] 1, E);

impl<I> Sealed for Sum<'_, I> {}

impl<I: Item> Sink<I> for Sum<'_, I> {
    fn check(&self, _: usize) -> Result<(), RunError> {
        Ok(())
    }

    fn drain(self, staged @ Staged { module, symbol, length, .. }: Staged<'_>) -> Result<(), Error> {
        let threads = length.div_ceil(CHUNK) * I::WORDS * WARP;
        // SAFETY: there is room for a partial sum of each number of each chunk.
        let queue = |partials: u64| unsafe {
            module.start(symbol, "_sum_part", threads, &[staged.part::<I>(), Parameter::of(partials)])
        };
        let sum = module.total(symbol, length, queue)?;
        self.0.into_iter().for_each(|total| *total = sum);
        Ok(())
    }
}

macro_rules! tuples {
    ([$($item:ident $sink:ident $index:tt)*]) => {
        impl<Sa, $($sink),*> Sealed for (Sa, $($sink),*) {}

        impl<A: Item, Sa: Sink<A>, $($item: Item<Number = A::Number>, $sink: Sink<$item>),*> Sink<(A, $($item),*)> for (Sa, $($sink),*) {
            fn check(&self, length: usize) -> Result<(), RunError> {
                self.0.check(length)$(.and(self.$index.check(length)))*
            }

            fn drain(self, staged: Staged<'_>) -> Result<(), Error> {
                type Whole<A, $($item),*> = (A, $($item),*);
                let offsets = tuples!(@offsets Whole<A, $($item),*>, 0 $($index)*);
                let at = |k: usize| Staged { address: staged.address + offsets[k] as u64, ..staged };
                self.0.drain(at(0))$(.and_then(|()| self.$index.drain(at($index))))*
            }
        }
    };
    (@offsets $whole:ty, $($index:tt)*) => { [$(offset_of!($whole, $index)),*] };
    ([$($done:tt)*] $item:ident $sink:ident $index:tt $($rest:tt)*) => {
        tuples!([$($done)*]);
        tuples!([$($done)* $item $sink $index] $($rest)*);
    };
}

tuples!([B Sb 1] C Sc 2 D Sd 3 E Se 4 F Sf 5 G Sg 6 H Sh 7);

/// The top of a sum's tree.
fn in_pairs<W: Element>(partials: &[W]) -> W {
    match partials {
        [] => W::ZERO,
        [only] => *only,
        _ => {
            let (first, second) = partials.split_at(partials.len().next_power_of_two() / 2);
            in_pairs(first) + in_pairs(second)
        }
    }
}

impl Module {
    /// Like [`launch`](Self::launch), into any [`Sink`]. An argument may also be a
    /// [`gather`](crate::DeviceIndices::gather). Those, and any sink but a plain buffer, need `#[kernel(run)]`.
    ///
    /// The module keeps the scratch space of its largest run, until it is dropped.
    ///
    /// # Errors
    /// If a length is wrong, the GPU is full, or the PTX lacks the kernel or has it for other layouts.
    pub fn run<Signature, Output: Item, A: Arguments<Signature, New>>(
        &self,
        entry: EntryPoint<Signature, Output>,
        arguments: A,
        sink: impl Sink<Output>,
    ) -> Result<(), Error> {
        let length = arguments.checked_length()?;
        sink.check(length)?;
        sink.fill(self, entry.symbol(), length, |address| {
            self.queue(entry, &arguments, address, length, Variant::Store)
        })
    }

    /// Waits for the sum of the kernel's results, which is added in the order of the CPU's. It needs `#[kernel(run)]`.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn sum<Signature, Output: Item>(
        &self,
        entry: EntryPoint<Signature, Output>,
        arguments: impl Arguments<Signature, New>,
    ) -> Result<Output, Error> {
        let length = arguments.checked_length()?;
        self.total(entry.symbol(), length, |partials| self.queue(entry, &arguments, partials, length, Variant::Sum))
    }

    /// `queue` writes the sum of each chunk, and this joins them.
    fn total<I: Item>(
        &self,
        symbol: &'static str,
        length: usize,
        queue: impl FnOnce(u64) -> Result<(), Error>,
    ) -> Result<I, Error> {
        const { assert!(I::HAS_LANES && has_only_numbers::<I>(), "only an item without skipped fields can be summed") };
        let (mut count, row) = (length.div_ceil(CHUNK), I::WORDS * size_of::<Wide<I>>());
        // Each level lies after the one before.
        self.with_scratch((2 * count + 8) * row, |scratch| {
            let ((start, guard), mut at) = (scratch.device_ptr_mut(self.gpu.stream()), 0);
            queue(start)?;
            // A launch takes longer than the host does to add the last few.
            while count > WARP {
                let parameters = [start + at as u64, I::WORDS as u64, count as u64, start + (at + count * row) as u64];
                (at, count) = (at + count * row, count.div_ceil(WARP * WARP));
                // SAFETY: both levels are within the scratch space.
                unsafe { self.start(symbol, "_join", I::WORDS * count * WARP, &parameters.map(Parameter::of))? };
            }
            drop(guard);
            let bytes = scratch.slice(at..at + count * row);
            // SAFETY: the last level is `count` floats for each number.
            let view = unsafe { bytes.transmute::<Wide<I>>(count * I::WORDS) }.ok_or(Error::OutOfMemory)?;
            let sums = self.gpu.download(&view)?;
            Ok(from_numbers(None, |k| Element::narrow(in_pairs(&sums[k * count..][..count]))))
        })
    }

    fn with_scratch<O>(
        &self,
        bytes: usize,
        work: impl FnOnce(&mut CudaSlice<u8>) -> Result<O, Error>,
    ) -> Result<O, Error> {
        let pool = || self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = pool().pop().filter(|scratch| scratch.len() >= bytes);
        // SAFETY: each use writes what it reads.
        let mut scratch = kept.map_or_else(|| unsafe { self.gpu.allocate(bytes) }, Ok)?;
        let outcome = work(&mut scratch);
        pool().push(scratch);
        outcome
    }
}

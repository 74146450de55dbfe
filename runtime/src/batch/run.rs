//! The loop behind `map` and `update`.

use super::store::{InLanes, Store};
use super::uniforms::Uniforms;
use super::{Item, LengthMismatch, is_flat};
use crate::Real;
use crate::arch::{Lanes, Machine, Register};

/// From this many numbers in and out, a register of items outgrows the first-level cache.
const MAX_WORDS: usize = 512;
/// From this many, moving them into lanes takes longer than a light kernel does.
const LIGHT_WORDS: usize = 32;

/// A `#[kernel]` function, at its own element type and at any type of lanes.
pub trait Kernel<T: Real, In: Item, Shared: Uniforms<T>, Out: Item> {
    /// Whether the body is at most one product, and sums.
    const IS_LIGHT: bool;

    /// The plain call.
    fn one(items: In, uniforms: Shared) -> Out;
    /// The same function on lanes.
    fn lanes<U: Real>(items: In::With<U>, uniforms: Shared::With<U>) -> Out::With<U>;
}

/// Work whose type of register is chosen at run time.
pub trait Job<T> {
    /// Does the items that fill whole registers, and returns their number.
    fn run<R: Register<Number = T>>(&mut self) -> usize;
}

/// Where a kernel's arguments come from: a container, the output itself, or a pair of inputs.
///
/// Item `index` of the output goes with item `start + index` of a container.
pub trait Input<T, Output: ?Sized>: Copy {
    type Item: Item<Number = T>;

    const IS_FLAT: bool = is_flat::<Self::Item>();

    fn check(self, length: usize) -> Result<(), LengthMismatch>;
    fn item(self, output: &Output, start: usize, index: usize) -> Self::Item;
    fn lanes<R: Register<Number = T>>(self, output: &Output, start: usize, index: usize) -> InLanes<Self::Item, R>;
}

impl<T, S: Store<Item: Item<Number = T>> + ?Sized, Output: ?Sized> Input<T, Output> for &S {
    type Item = S::Item;

    #[inline(always)]
    fn check(self, length: usize) -> Result<(), LengthMismatch> {
        LengthMismatch::check(self.count(), length)
    }

    #[inline(always)]
    fn item(self, _: &Output, start: usize, index: usize) -> S::Item {
        S::item(self, start + index)
    }

    #[inline(always)]
    fn lanes<R: Register<Number = T>>(self, _: &Output, start: usize, index: usize) -> InLanes<S::Item, R> {
        S::lanes::<R>(self, start + index)
    }
}

/// The input that is the output's own items.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

impl<T, Output: Store<Item: Item<Number = T>> + ?Sized> Input<T, Output> for InPlace {
    type Item = Output::Item;

    #[inline(always)]
    fn check(self, _: usize) -> Result<(), LengthMismatch> {
        Ok(())
    }

    #[inline(always)]
    fn item(self, output: &Output, _: usize, index: usize) -> Output::Item {
        Output::item(output, index)
    }

    #[inline(always)]
    fn lanes<R: Register<Number = T>>(self, output: &Output, _: usize, index: usize) -> InLanes<Output::Item, R> {
        Output::lanes::<R>(output, index)
    }
}

impl<T: Real, A: Input<T, Output>, B: Input<T, Output>, Output: ?Sized> Input<T, Output> for (A, B) {
    type Item = (A::Item, B::Item);

    const IS_FLAT: bool = A::IS_FLAT && B::IS_FLAT;

    #[inline(always)]
    fn check(self, length: usize) -> Result<(), LengthMismatch> {
        self.0.check(length).and(self.1.check(length))
    }

    #[inline(always)]
    fn item(self, output: &Output, start: usize, index: usize) -> Self::Item {
        (self.0.item(output, start, index), self.1.item(output, start, index))
    }

    #[inline(always)]
    fn lanes<R: Register<Number = T>>(self, output: &Output, start: usize, index: usize) -> InLanes<Self::Item, R> {
        (self.0.lanes::<R>(output, start, index), self.1.lanes::<R>(output, start, index))
    }
}

struct Batch<'a, K, In, Shared, Output: ?Sized> {
    kernel: core::marker::PhantomData<K>,
    input: In,
    uniforms: Shared,
    output: &'a mut Output,
    start: usize,
}

impl<K, T, In, Shared, Output> Job<T> for Batch<'_, K, In, Shared, Output>
where
    K: Kernel<T, In::Item, Shared, Output::Item>,
    T: Real,
    In: Input<T, Output>,
    Shared: Uniforms<T>,
    Output: Store<Item: Item<Number = T>> + ?Sized,
{
    #[inline(always)]
    fn run<R: Register<Number = T>>(&mut self) -> usize {
        let (input, start, output) = (self.input, self.start, &mut *self.output);
        let (uniforms, groups) = (self.uniforms.spread(&Lanes::<R>::splat), output.count() / R::WIDTH);
        for group in 0..groups {
            let index = group * R::WIDTH;
            let results = K::lanes::<Lanes<R>>(input.lanes::<R>(output, start, index), uniforms);
            output.set_lanes::<R>(index, results);
        }
        groups * R::WIDTH
    }
}

fn run_from<K, T, In, Shared, Output>(start: usize, input: In, uniforms: Shared, output: &mut Output)
where
    K: Kernel<T, In::Item, Shared, Output::Item>,
    T: Real,
    In: Input<T, Output>,
    Shared: Uniforms<T>,
    Output: Store<Item: Item<Number = T>> + ?Sized,
{
    let done = if const {
        let words = <In::Item>::WORDS + <Output::Item>::WORDS;
        In::IS_FLAT
            && Shared::IS_FLAT
            && is_flat::<Output::Item>()
            && words < MAX_WORDS
            && !(K::IS_LIGHT && words >= LIGHT_WORDS)
    } {
        T::Machine::run(&mut Batch::<K, _, _, _> { kernel: core::marker::PhantomData, input, uniforms, output, start })
    } else {
        0
    };
    for index in done..output.count() {
        output.set_item(index, K::one(input.item(output, start, index), uniforms));
    }
}

/// Checks the lengths, then runs the kernel on every item.
pub fn run<K, T, In, Shared, Output>(input: In, uniforms: Shared, output: &mut Output) -> Result<(), LengthMismatch>
where
    K: Kernel<T, In::Item, Shared, Output::Item>,
    T: Real,
    In: Input<T, Output>,
    Shared: Uniforms<T>,
    Output: Store<Item: Item<Number = T>> + ?Sized,
{
    input.check(output.count()).map(|()| run_from::<K, T, _, _, _>(0, input, uniforms, output))
}

/// Like [`run`], on rayon's threads.
#[cfg(feature = "rayon")]
pub fn run_parallel<K, T, In, Shared, Out>(
    input: In,
    uniforms: Shared,
    output: &mut [Out],
) -> Result<(), LengthMismatch>
where
    K: Kernel<T, In::Item, Shared, Out>,
    T: Real,
    In: Input<T, [Out]> + Sync,
    Shared: Uniforms<T> + Sync,
    Out: Item<Number = T> + Send,
{
    use rayon::prelude::*;

    /// Items per task: enough to outweigh handing it to a thread.
    const CHUNK: usize = 2048;
    input.check(output.len())?;
    output
        .par_chunks_mut(CHUNK)
        .enumerate()
        .for_each(|(k, chunk)| run_from::<K, T, _, _, _>(k * CHUNK, input, uniforms, chunk));
    Ok(())
}

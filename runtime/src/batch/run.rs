//! The one loop behind `map`, `update`, `run` and `sum`.

use super::source::Input;
use super::sum::sum;
use super::uniforms::Uniforms;
use super::{LengthMismatch, RunError, Sink};
use crate::Real;
use crate::arch::{Job, Lanes, Level, Register};
use crate::item::Item;
use crate::item::order::CHUNK;
use crate::item::words::{from_numbers, unpack, zero};
use core::marker::PhantomData;
use core::ops::Range;

/// From this many numbers in and out, a register of items outgrows the first-level cache.
const MAX_WORDS: usize = 512;

/// A `#[kernel]` function, at its own element type and at any type of lanes.
pub trait Kernel<T: Real, In: Item, Shared: Uniforms<T>, Out: Item> {
    /// Whether it is a formula, which never reads a skipped field.
    const IS_FORMULA: bool;

    /// Whether the types can go into lanes, and that pays. Lanes share one value of a skipped field.
    const FITS_LANES: bool = In::HAS_LANES
        && Shared::HAS_LANES
        && Out::HAS_LANES
        && (Self::IS_FORMULA || !In::HAS_SKIPPED)
        && In::WORDS + Out::WORDS < MAX_WORDS;

    /// The plain call.
    fn one(items: In, uniforms: Shared) -> Out;
    /// The same function on lanes.
    fn lanes<U: Real>(items: In::With<U>, uniforms: Shared::With<U>) -> Out::With<U>;

    /// Whether this processor runs it on lanes.
    fn runs_on_lanes() -> bool {
        Self::FITS_LANES && T::FLOATS.is_plain() && Level::current() != Level::Scalar
    }
}

/// A kernel with its arguments. Item `index` of the sink goes with item `start + index` of the sources.
pub struct Call<K, In, Shared, Out> {
    pub input: In,
    pub uniforms: Shared,
    pub start: usize,
    pub kernel: PhantomData<fn() -> (K, Out)>,
}

impl<K, In: Copy, Shared: Copy, Out> Clone for Call<K, In, Shared, Out> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, In: Copy, Shared: Copy, Out> Copy for Call<K, In, Shared, Out> {}

struct Batch<'a, C, S, Running> {
    call: C,
    sink: &'a mut S,
    running: &'a mut Running,
    range: Range<usize>,
}

impl<K, T, In, Shared, Out, S> Job<T> for Batch<'_, Call<K, In, Shared, Out>, S, S::Running>
where
    K: Kernel<T, In::Item, Shared, Out>,
    T: Real,
    In: Input<T, S>,
    Shared: Uniforms<T>,
    Out: Item<Number = T>,
    S: Sink<Out>,
{
    #[inline(always)]
    fn run<R: Register<Number = T>>(&mut self) -> usize {
        let (call @ Call { input, start, .. }, sink, running) = (self.call, &mut *self.sink, &mut *self.running);
        let (uniforms, first, groups) =
            (call.uniforms.spread(&Lanes::<R>::splat), self.range.start, self.range.len() / R::WIDTH);
        for group in 0..groups {
            let index = first + group * R::WIDTH;
            let results = K::lanes::<Lanes<R>>(input.lanes::<R>(sink, start, index), uniforms);
            if const { Out::HAS_SKIPPED && !(In::IS_IN_PLACE && Out::KEEPS_SKIPPED) } {
                // The plain call gives each result's skipped fields, and the optimiser drops the rest of it.
                unpack::<Out, R>(
                    results,
                    inlined!(|lane, numbers| {
                        let plain = K::one(input.item(sink, start, index + lane), call.uniforms);
                        sink.put::<false>(running, index + lane, from_numbers(Some(plain), inlined!(|k| numbers[k])));
                    }),
                );
            } else {
                sink.put_lanes::<R>(running, index, results);
            }
        }
        groups * R::WIDTH
    }
}

impl<K, In: Copy, Shared: Copy, Out: Item> Call<K, In, Shared, Out> {
    /// Does the items in `range` of the sink. That starts at a multiple of a chunk.
    pub fn over<S: Sink<Out>>(self, sink: &mut S, range: Range<usize>) -> S::Partial
    where
        K: Kernel<Out::Number, In::Item, Shared, Out>,
        In: Input<Out::Number, S>,
        Shared: Uniforms<Out::Number>,
    {
        if S::SUMS && range.len() > CHUNK {
            let middle = range.start + first_part(range.len());
            return S::join(self.over(sink, range.start..middle), self.over(sink, middle..range.end));
        }
        let (running, mut done) = (&mut S::begin(), 0);
        if const { K::FITS_LANES } {
            done = Real::on_registers(&mut Batch { call: self, sink, running, range: range.clone() });
        }
        for index in range.start + done..range.end {
            let result = K::one(self.input.item(sink, self.start, index), self.uniforms);
            if const { In::IS_IN_PLACE } {
                sink.put::<true>(running, index, result)
            } else {
                sink.put::<false>(running, index, result)
            }
        }
        S::end(running)
    }
}

/// Where the tree of a sum divides more than a chunk of items.
pub const fn first_part(count: usize) -> usize {
    count.div_ceil(CHUNK).next_power_of_two() / 2 * CHUNK
}

/// The number of items, which all sources and the sink have.
pub fn checked_count<T: Real, Out: Item, Output>(
    input: impl Input<T, Output>,
    sink: &impl Sink<Out>,
) -> Result<usize, RunError> {
    let mut first = None;
    input.check(&mut |name, count| {
        count.and_then(|count| RunError::check_length(name, count, *first.get_or_insert(count)))
    })?;
    sink.check(first.unwrap_or(0)).map(|()| first.unwrap_or(0))
}

/// Like [`checked_count`], for sources and an output that are containers.
pub fn check_lengths<T: Real, Output>(input: impl Input<T, Output>, length: usize) -> Result<(), LengthMismatch> {
    input.check(&mut |_, count| LengthMismatch::check(count.unwrap_or(0), length))
}

/// `map` and `update`.
pub fn fill<K, In, Shared, Out, S>(
    input: In,
    uniforms: Shared,
    length: usize,
    mut sink: S,
) -> Result<(), LengthMismatch>
where
    K: Kernel<Out::Number, In::Item, Shared, Out>,
    In: Input<Out::Number, S>,
    Shared: Uniforms<Out::Number>,
    Out: Item,
    S: Sink<Out>,
{
    check_lengths(input, length)?;
    Call::<K, _, _, _> { input, uniforms, start: 0, kernel: PhantomData }.over(&mut sink, 0..length);
    Ok(())
}

/// `run`, and through [`total`] also `sum`.
pub fn run<K, In, Shared, Out, S>(input: In, uniforms: Shared, mut sink: S) -> Result<(), RunError>
where
    K: Kernel<Out::Number, In::Item, Shared, Out>,
    In: Input<Out::Number, S>,
    Shared: Uniforms<Out::Number>,
    Out: Item,
    S: Sink<Out>,
{
    let (count, call) =
        (checked_count(input, &sink)?, Call::<K, _, _, _> { input, uniforms, start: 0, kernel: PhantomData });
    sink.open();
    let total = (count > 0).then(|| call.over(&mut sink, 0..count));
    sink.finish(total);
    Ok(())
}

/// Gives `run` a sink that sums, and returns the total.
pub fn total<Out: Item>(run: impl FnOnce(super::Sum<'_, Out>) -> Result<(), RunError>) -> Result<Out, RunError> {
    let mut total = zero();
    run(sum(&mut total)).map(|()| total)
}

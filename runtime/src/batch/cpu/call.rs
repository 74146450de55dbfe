//! The one loop.

use super::read::Read;
use super::write::{WHOLE, Write};
use crate::Real;
use crate::arch::{Job, Lanes, Register};
use crate::batch::signature::{Kernel, Signature};
use crate::item::Item;
use crate::item::order::CHUNK;
use crate::item::words::{from_numbers, unpack};
use core::marker::PhantomData;
use core::ops::Range;

/// A kernel with its arguments and its sink.
pub struct Call<K, P, Out, In, S> {
    pub input: In,
    pub sink: S,
    pub kernel: PhantomData<fn(K, P) -> Out>,
}

/// What shares out the items of a call.
pub trait Cores {
    /// A multiple of a chunk, or [`WHOLE`].
    fn grain(count: usize, scatters: bool) -> usize;

    /// Does all of a call, whose sink was made for that grain.
    unsafe fn run<K, P, Out, In, S>(call: &Call<K, P, Out, In, S>, count: usize, grain: usize)
    where
        K: Kernel<Out::Number, P, Out>,
        P: Signature<Out::Number>,
        Out: Item,
        In: Read<Out::Number, P>,
        S: Write<Out>;
}

pub struct OneCore;

impl Cores for OneCore {
    #[inline(always)]
    fn grain(_: usize, _: bool) -> usize {
        WHOLE
    }

    #[inline]
    unsafe fn run<K, P, Out, In, S>(call: &Call<K, P, Out, In, S>, count: usize, _: usize)
    where
        K: Kernel<Out::Number, P, Out>,
        P: Signature<Out::Number>,
        Out: Item,
        In: Read<Out::Number, P>,
        S: Write<Out>,
    {
        // SAFETY: the caller's promise.
        unsafe {
            call.sink.open(0);
            let total = if count == 0 { S::Partial::default() } else { call.over(0..count) };
            call.sink.settle(0, 1);
            call.sink.finish(total);
        }
    }
}

/// Only [`Call::over`] makes one, under its promise.
struct Batch<'a, C, Running> {
    call: &'a C,
    running: &'a mut Running,
    range: Range<usize>,
}

impl<K, P, Out, In, S> Job<Out::Number> for Batch<'_, Call<K, P, Out, In, S>, S::Running>
where
    K: Kernel<Out::Number, P, Out>,
    P: Signature<Out::Number>,
    Out: Item,
    In: Read<Out::Number, P>,
    S: Write<Out>,
{
    #[inline(always)]
    fn run<R: Register<Number = Out::Number>>(&mut self) -> usize {
        // As copies, the addresses stay in registers.
        let (input, sink, running) = (self.call.input, self.call.sink, &mut *self.running);
        let (spread, first, groups) = (input.spread::<R>(), self.range.start, self.range.len() / R::WIDTH);
        for group in 0..groups {
            let index = first + group * R::WIDTH;
            // SAFETY: these items are in the range.
            unsafe {
                let results = K::lanes::<Lanes<R>>(input.lanes::<R>(&spread, index));
                if const { Out::HAS_SKIPPED && !(Call::<K, P, Out, In, S>::UPDATES && Out::KEEPS_SKIPPED) } {
                    // The plain call gives each result's skipped fields, and the optimiser drops the rest of it.
                    unpack::<Out, R>(
                        results,
                        inlined!(|lane, numbers| {
                            let plain = Some(K::one(input.item(index + lane)));
                            sink.put::<false>(running, index + lane, from_numbers(plain, inlined!(|k| numbers[k])));
                        }),
                    );
                } else {
                    sink.put_lanes::<R>(running, index, results);
                }
            }
        }
        groups * R::WIDTH
    }
}

impl<K, P, Out, In, S> Call<K, P, Out, In, S>
where
    K: Kernel<Out::Number, P, Out>,
    P: Signature<Out::Number>,
    Out: Item,
    In: Read<Out::Number, P>,
    S: Write<Out>,
{
    const UPDATES: bool = matches!(In::IS_IN_PLACE, Some(true)) && S::IS_CONTAINER;

    /// Does the items in `range`, which starts at a multiple of a chunk.
    #[inline(never)]
    pub unsafe fn over(&self, range: Range<usize>) -> S::Partial {
        if S::SUMS && range.len() > CHUNK {
            let middle = range.start + range.len().div_ceil(CHUNK).next_power_of_two() / 2 * CHUNK;
            // SAFETY: the caller's promise.
            return unsafe { S::join(self.over(range.start..middle), self.over(middle..range.end)) };
        }
        let (running, mut done) = (&mut S::Running::default(), 0);
        if const { K::FITS_LANES } {
            done = Real::on_registers(&mut Batch { call: self, running, range: range.clone() });
        }
        let (input, sink) = (self.input, self.sink);
        for index in range.start + done..range.end {
            // SAFETY: the caller's promise.
            unsafe {
                let result = K::one(input.item(index));
                if const { Self::UPDATES } {
                    sink.put::<true>(running, index, result)
                } else {
                    sink.put::<false>(running, index, result)
                }
            }
        }
        S::end(running)
    }
}

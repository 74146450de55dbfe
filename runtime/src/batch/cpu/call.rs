//! The one loop.

use super::outside::{Beside, Faults, Flag};
use super::read::{OVER_PAIRS, Read};
use super::write::{WHOLE, Write};
use crate::Real;
use crate::arch::{Job, Lanes, MAX_WIDTH, Register};
use crate::batch::signature::{Kernel, Signature};
use crate::expansion::Watch;
use crate::item::Over;
use crate::item::order::CHUNK;
use crate::item::words::{from_numbers, unpack, with_integers, zero};
use crate::number::integers::Integers;
use core::marker::PhantomData;
use core::ops::Range;

/// A kernel with its arguments and its sink.
pub struct Call<T, K, P, Out, In, S> {
    pub input: In,
    pub sink: S,
    pub faults: Faults,
    /// The `Neighbours` of a run over pairs.
    pub pairs: *const (),
    pub kernel: PhantomData<fn(T, K, P) -> Out>,
}

pub type Task<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "std"), allow(dead_code))]
pub struct Sent<V>(pub V);

// SAFETY: it holds the rounds of a search, or a call or its partial results. Whoever names `AllCores` has checked that the
// arguments and the results are `Send` and `Sync`, and a partial result is `f32` or their own numbers.
unsafe impl<V> Send for Sent<V> {}
// SAFETY: as above.
unsafe impl<V> Sync for Sent<V> {}

#[cfg(feature = "std")]
impl<V: Copy> Sent<V> {
    pub fn get(self) -> V {
        self.0
    }
}

/// What shares out the items of a call.
pub trait Cores {
    /// A multiple of a chunk, or [`WHOLE`].
    fn grain(count: usize, scatters: bool) -> usize;

    /// Calls the task with each number below the count.
    fn each(count: usize, task: Task<'_>) {
        (0..count).for_each(task);
    }

    /// Does all of a call, whose sink was made for that grain.
    unsafe fn run<T: Real, K, P, Out, In, S>(call: &Call<T, K, P, Out, In, S>, count: usize, grain: usize)
    where
        K: Kernel<T, P, Out>,
        P: Signature<T>,
        Out: Over<T>,
        In: Read<T, P>,
        S: Write<Out>;
}

pub struct OneCore;

impl Cores for OneCore {
    #[inline(always)]
    fn grain(_: usize, _: bool) -> usize {
        WHOLE
    }

    #[inline]
    unsafe fn run<T: Real, K, P, Out, In, S>(call: &Call<T, K, P, Out, In, S>, count: usize, _: usize)
    where
        K: Kernel<T, P, Out>,
        P: Signature<T>,
        Out: Over<T>,
        In: Read<T, P>,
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

impl<T: Real, K, P, Out, In, S> Job<T> for Batch<'_, Call<T, K, P, Out, In, S>, S::Running>
where
    K: Kernel<T, P, Out>,
    P: Signature<T>,
    Out: Over<T>,
    In: Read<T, P>,
    S: Write<Out>,
{
    #[inline(always)]
    fn run<R: Register<Number = T>>(&mut self) -> usize {
        // As copies, the addresses stay in registers.
        let (input, sink, running) = (self.call.input, self.call.sink, &mut *self.running);
        // SAFETY: the promise.
        let (spread, first, groups) = (unsafe { input.spread::<R>() }, self.range.start, self.range.len() / R::WIDTH);
        for group in 0..groups {
            let index = first + group * R::WIDTH;
            let outside = Beside { input, index, flag: Flag::new(P::HAS_TABLES), signature: PhantomData };
            // SAFETY: these items are in the range.
            unsafe {
                let arguments = input.lanes::<R>(&spread, index);
                let (results, integers) = K::lanes::<Lanes<R>>(&arguments, &outside);
                if outside.has_failed() {
                    return index - first;
                }
                let with_own = as_filler(inlined!(|item, lane| with_integers(
                    item,
                    inlined!(|k| Integers::lane(integers.as_ref()[k], lane))
                )));
                if const {
                    Out::HAS_SKIPPED
                        && !(Call::<T, K, P, Out, In, S>::UPDATES && Out::KEEPS_SKIPPED && Out::INTEGERS == 0)
                } {
                    // The plain call gives each result's skipped fields, and the optimiser drops the rest of it.
                    unpack::<Out, R>(
                        results,
                        inlined!(|lane, numbers| {
                            let plain = with_own(K::one(&input.item(index + lane), &Flag::new(true)), lane);
                            let result = from_numbers(Some(plain), inlined!(|k| numbers[k]));
                            Call::<T, K, P, Out, In, S>::put(sink, running, index + lane, result);
                        }),
                    );
                } else if const { Out::INTEGERS > 0 } {
                    sink.put_with_integers::<R>(running, index, results, inlined!(|lane| with_own(zero(), lane)));
                } else {
                    sink.put_lanes::<R>(running, index, results);
                }
            }
        }
        groups * R::WIDTH
    }
}

impl<T: Real, K, P, Out, In, S> Call<T, K, P, Out, In, S>
where
    K: Kernel<T, P, Out>,
    P: Signature<T>,
    Out: Over<T>,
    In: Read<T, P>,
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
        let running = &mut S::Running::default();
        // SAFETY: the caller's promise.
        unsafe {
            if const { In::GOES != OVER_PAIRS } {
                self.over_items(range, running);
            } else {
                #[cfg(feature = "std")]
                self.over_pairs(range, running);
            }
        }
        S::end(running)
    }

    #[inline(always)]
    unsafe fn over_items(&self, range: Range<usize>, running: &mut S::Running) {
        let mut next = range.start;
        while next < range.end {
            let mut end = range.end;
            if const { K::FITS_LANES } {
                next += Real::on_registers(&mut Batch { call: self, running, range: next..end });
                // Lanes stop before a register in which an item fails.
                if const { P::HAS_TABLES } {
                    end = end.min((next + 1).next_multiple_of(MAX_WIDTH));
                }
            }
            let (input, sink) = (self.input, self.sink);
            // SAFETY: the caller's promise.
            let single = crate::grid::unroll::as_step(inlined!(|index| unsafe {
                let flag = Flag::new(P::HAS_TABLES);
                let result = K::one(&input.item(index), &flag);
                if flag.has_failed() { self.faults.note(index, false) } else { Self::put(sink, running, index, result) }
            }));
            if const { P::HAS_TABLES && !K::IS_FORMULA } {
                self.faults.catching(next..end, inlined!(|index| index), single);
            } else {
                let mut single = single;
                for index in next..end {
                    single(index);
                }
            }
            next = if const { P::HAS_TABLES } { end } else { break };
        }
    }

    #[inline(always)]
    unsafe fn put(sink: S, running: &mut S::Running, index: usize, result: Out) {
        // SAFETY: the caller's promise.
        unsafe {
            if const { Self::UPDATES } {
                sink.put::<true>(running, index, result)
            } else {
                sink.put::<false>(running, index, result)
            }
        }
    }
}

#[inline(always)]
fn as_filler<I>(closure: impl Fn(I, usize) -> I) -> impl Fn(I, usize) -> I {
    closure
}

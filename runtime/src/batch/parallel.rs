//! The same loop on rayon's threads. The work divides where the tree of a sum does, so the bits do not change.

use super::run::{Call, Kernel, check_lengths, checked_count, first_part};
use super::sink::for_each_tuple;
use super::soa::{Blocks, Line};
use super::source::Input;
use super::uniforms::Uniforms;
use super::{LengthMismatch, RunError, Sink, Soa, Sum};
use crate::arch::Register;
use crate::item::Item;
use crate::item::words::InLanes;
use core::marker::PhantomData;
use std::vec::Vec;

/// Items per task: enough to outweigh handing it to a thread.
pub(super) const TASK: usize = 2048;

/// A [`Sink`] that `par_run` can share between threads, as each of them is if its items are `Send` and `Sync`.
pub trait ParallelSink<I: Item>: Sink<I> {
    #[doc(hidden)]
    type Part<'a>: Divisible<I, Partial = Self::Partial>
    where
        Self: 'a,
        I: 'a;

    #[doc(hidden)]
    fn whole(&mut self) -> Self::Part<'_>;
    /// Takes in what the parts have left.
    #[doc(hidden)]
    fn gather_in(&mut self) {}
}

pub trait Divisible<I: Item>: Sink<I> + Send + Sized {
    /// A power of two. It divides only at multiples of this many items.
    fn grain(&self) -> usize {
        TASK
    }

    fn divide(self, at: usize) -> [Self; 2];
}

impl<I: Item + Send> Divisible<I> for &mut [I] {
    fn divide(self, at: usize) -> [Self; 2] {
        self.split_at_mut(at).into()
    }
}

impl<I: Item<Number: Send>> Divisible<I> for Blocks<I, &mut [Line<I::Number>]> {
    fn divide(self, at: usize) -> [Self; 2] {
        self.split_at(at)
    }
}

impl<I: Item<Number: Send> + Send> Divisible<I> for Sum<'_, I> {
    fn divide(self, _: usize) -> [Self; 2] {
        [Sum(None), Sum(None)]
    }
}

macro_rules! parallel {
    ($([$($generics:tt)*] $sink:ty, $part:ty, |$this:ident| $whole:expr;)*) => {$(
        impl<I: Item<Number: Send> + Send, $($generics)*> ParallelSink<I> for $sink {
            type Part<'a> = $part where Self: 'a, I: 'a;

            fn whole(&mut self) -> Self::Part<'_> {
                let $this = self;
                $whole
            }
        }
    )*};
}

parallel! {
    [] &mut [I], &'a mut [I], |items| items;
    [const N: usize] &mut [I; N], &'a mut [I], |items| *items;
    [] &mut Vec<I>, &'a mut [I], |items| items;
    [] &mut Soa<I>, Blocks<I, &'a mut [Line<I::Number>]>, |items| items.0.borrowed();
    [] Sum<'_, I>, Sum<'a, I>, |_total| Sum(None);
}

macro_rules! tuple {
    ($($item:ident $sink:ident $index:tt)*) => {
        impl<A: Item, Sa: Divisible<A>, $($item: Item<Number = A::Number>, $sink: Divisible<$item>),*> Divisible<(A, $($item),*)> for (Sa, $($sink),*) {
            fn grain(&self) -> usize {
                self.0.grain()$(.max(self.$index.grain()))*
            }

            fn divide(self, at: usize) -> [Self; 2] {
                let halves = (<(_, _)>::from(self.0.divide(at)), $(<(_, _)>::from(self.$index.divide(at))),*);
                [(halves.0.0, $(halves.$index.0),*), (halves.0.1, $(halves.$index.1),*)]
            }
        }

        impl<A: Item, Sa: ParallelSink<A>, $($item: Item<Number = A::Number>, $sink: ParallelSink<$item>),*> ParallelSink<(A, $($item),*)> for (Sa, $($sink),*) {
            type Part<'a> = (Sa::Part<'a>, $($sink::Part<'a>),*) where Self: 'a, (A, $($item),*): 'a;

            fn whole(&mut self) -> Self::Part<'_> {
                (self.0.whole(), $(self.$index.whole()),*)
            }

            fn gather_in(&mut self) {
                self.0.gather_in();
                $(self.$index.gather_in();)*
            }
        }
    };
}
for_each_tuple!(tuple);

/// Wide numbers, on their way to another thread.
pub(super) struct Sent<Numbers>(pub Numbers);

// SAFETY: only our sinks make one. It is empty, or has or borrows the numbers of an item, in a type that is `f32` or their
// own. That item is `Send`, and `Sync` too where they are shared.
unsafe impl<Numbers> Send for Sent<Numbers> {}

impl<K, In: Copy + Sync, Shared: Copy + Sync, Out: Item> Call<K, In, Shared, Out> {
    fn divided<S: Divisible<Out>>(&self, mut sink: S, count: usize) -> S::Partial
    where
        K: Kernel<Out::Number, In::Item, Shared, Out>,
        In: Input<Out::Number, S>,
        Shared: Uniforms<Out::Number>,
    {
        if count <= sink.grain() {
            return self.over(&mut sink, 0..count);
        }
        let at = first_part(count);
        let ([first, second], rest) = (sink.divide(at), Self { start: self.start + at, ..*self });
        let rest = &rest;
        let (first, second) = rayon::join(|| Sent(self.divided(first, at)), || Sent(rest.divided(second, count - at)));
        S::join(first.0, second.0)
    }
}

/// Sources, none of which reads the sink, whatever part of that they go with.
#[derive(Clone, Copy)]
struct Apart<In>(In);

impl<T: crate::Real, In: Input<T, ()>, Output> Input<T, Output> for Apart<In> {
    type Item = In::Item;

    fn check<E>(self, check: &mut impl FnMut(&'static str, Result<usize, RunError>) -> Result<(), E>) -> Result<(), E> {
        self.0.check(check)
    }

    #[inline(always)]
    fn item(self, _: &Output, start: usize, index: usize) -> In::Item {
        self.0.item(&(), start, index)
    }

    #[inline(always)]
    fn lanes<R: Register<Number = T>>(self, _: &Output, start: usize, index: usize) -> InLanes<In::Item, R> {
        self.0.lanes::<R>(&(), start, index)
    }
}

/// `par_map` and `par_update`.
pub fn par_fill<'a, K, In, Shared, Out>(
    input: In,
    uniforms: Shared,
    length: usize,
    sink: &'a mut [Out],
) -> Result<(), LengthMismatch>
where
    K: Kernel<Out::Number, In::Item, Shared, Out>,
    In: Input<Out::Number, &'a mut [Out]> + Sync,
    Shared: Uniforms<Out::Number> + Sync,
    Out: Item + Send,
{
    check_lengths(input, length)?;
    Call::<K, _, _, _> { input, uniforms, start: 0, kernel: PhantomData }.divided(sink, length);
    Ok(())
}

/// `par_run`, and through `total` also `par_sum`.
pub fn par_run<K, In, Shared, Out, S>(input: In, uniforms: Shared, mut sink: S) -> Result<(), RunError>
where
    K: Kernel<Out::Number, In::Item, Shared, Out>,
    In: Input<Out::Number, ()> + Sync,
    Shared: Uniforms<Out::Number> + Sync,
    Out: Item,
    S: ParallelSink<Out>,
{
    let (count, input) = (checked_count(input, &sink)?, Apart(input));
    let call = Call::<K, _, _, _> { input, uniforms, start: 0, kernel: PhantomData };
    let total = (count > 0).then(|| call.divided(sink.whole(), count));
    sink.gather_in();
    sink.finish(total);
    Ok(())
}

//! How the loop disposes of its results.

use super::read::OVER_ITEMS;
use crate::item::order::Reduction;
use crate::item::words::{InLanes, Registers, from_numbers, unpack};
use crate::item::{Fits, Item, common};

/// The *grain* is the number of items in a piece, which one thread takes. This is that of a run in one piece.
pub const WHOLE: usize = usize::MAX;

/// The calls come in the order in which they stand here.
pub trait Write<I: Item>: Copy {
    /// Whether the items must come in chunks, whose partial results are joined as a fixed tree.
    const SUMS: bool = false;
    /// Whether each further piece adds to its work.
    const SCATTERS: bool = false;
    /// Whether the position of every item must fit in a `u32`.
    const NUMBERS_ITEMS: bool = false;
    /// Whether it is one container, which `update` would take.
    const IS_CONTAINER: bool = false;
    const GOES: u8 = OVER_ITEMS;

    /// What it keeps during a chunk or a piece, and what it has after one.
    type Running: Default;
    type Partial: Copy + Default;

    /// How a run over pairs makes one number of an own point's total, which is then its item.
    #[inline(always)]
    fn reduction(_word: usize) -> Reduction {
        Reduction::Sum
    }

    unsafe fn open(self, _piece: usize) {}
    unsafe fn put<const UPDATES: bool>(self, running: &mut Self::Running, index: usize, item: I);

    /// Only an update has skipped fields here, and it leaves them as they are.
    #[inline(always)]
    unsafe fn put_lanes<R: Registers>(self, running: &mut Self::Running, index: usize, lanes: InLanes<I, R>) {
        unpack::<I, R>(
            lanes,
            // SAFETY: the caller's promise.
            inlined!(|lane, numbers| unsafe {
                self.put::<false>(running, index + lane, from_numbers(None, inlined!(|k| numbers[k])))
            }),
        );
    }

    /// The same where `integers` gives each lane's item, but for its numbers.
    #[inline(always)]
    unsafe fn put_with_integers<R: Registers>(
        self,
        running: &mut Self::Running,
        index: usize,
        lanes: InLanes<I, R>,
        integers: impl Fn(usize) -> I,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            if const { I::INTEGERS == 0 } {
                return self.put_lanes::<R>(running, index, lanes);
            }
            unpack::<I, R>(
                lanes,
                inlined!(|lane, numbers| {
                    self.put::<false>(
                        running,
                        index + lane,
                        from_numbers(Some(integers(lane)), inlined!(|k| numbers[k])),
                    )
                }),
            );
        }
    }

    #[inline(always)]
    fn end(_: &mut Self::Running) -> Self::Partial {
        Self::Partial::default()
    }

    #[inline(always)]
    fn join(first: Self::Partial, _second: Self::Partial) -> Self::Partial {
        first
    }

    /// Once all pieces are done, finishes one of so many shares of a scatter's table.
    unsafe fn settle(self, _share: usize, _shares: usize) {}
    /// The default `Partial` is that of no items.
    unsafe fn finish(self, _total: Self::Partial) {}
}

/// Calls a macro with the items, the sinks and the positions of each size of tuple, but for the first.
macro_rules! for_each_tuple {
    ($action:ident) => {
        $crate::batch::cpu::for_each_tuple!($action [] B Sb 1 C Sc 2 D Sd 3 E Se 4 F Sf 5 G Sg 6 H Sh 7);
    };
    ($action:ident [$($done:tt)*]) => {};
    ($action:ident [$($done:tt)*] $item:ident $sink:ident $index:tt $($rest:tt)*) => {
        $action!($($done)* $item $sink $index);
        $crate::batch::cpu::for_each_tuple!($action [$($done)* $item $sink $index] $($rest)*);
    };
}
pub(in crate::batch) use for_each_tuple;

macro_rules! tuple {
    ($($item:ident $sink:ident $index:tt)*) => {
        tuple!(@over common!(A $($item)*), $($item $sink $index)*);
    };
    (@over $number:ty, $($item:ident $sink:ident $index:tt)*) => {
        #[allow(unsafe_op_in_unsafe_fn, reason = "each call passes the promise on to each part")]
        impl<A: Item, Sa: Write<A>, $($item: Item, $sink: Write<$item>),*> Write<(A, $($item),*)> for (Sa, $($sink),*)
        where
            A::Number: Fits<$number>,
            $($item::Number: Fits<$number>),*
        {
            const SUMS: bool = Sa::SUMS $(|| $sink::SUMS)*;
            const SCATTERS: bool = Sa::SCATTERS $(|| $sink::SCATTERS)*;
            const NUMBERS_ITEMS: bool = Sa::NUMBERS_ITEMS $(|| $sink::NUMBERS_ITEMS)*;

            type Running = (Sa::Running, $($sink::Running),*);
            type Partial = (Sa::Partial, $($sink::Partial),*);

            const GOES: u8 = Sa::GOES $(& $sink::GOES)*;

            #[inline(always)]
            fn reduction(word: usize) -> Reduction {
                let (mut found, mut start) = (Sa::reduction(word), A::WORDS);
                $(
                    if word >= start {
                        found = $sink::reduction(word - start);
                    }
                    start += $item::WORDS;
                )*
                let _ = start;
                found
            }

            unsafe fn open(self, piece: usize) {
                self.0.open(piece);
                $(self.$index.open(piece);)*
            }

            #[inline(always)]
            unsafe fn put<const UPDATES: bool>(self, running: &mut Self::Running, index: usize, item: (A, $($item),*)) {
                self.0.put::<false>(&mut running.0, index, item.0);
                $(self.$index.put::<false>(&mut running.$index, index, item.$index);)*
            }

            #[inline(always)]
            unsafe fn put_lanes<R: Registers>(self, running: &mut Self::Running, index: usize, lanes: InLanes<(A, $($item),*), R>) {
                self.0.put_lanes::<R>(&mut running.0, index, lanes.0);
                $(self.$index.put_lanes::<R>(&mut running.$index, index, lanes.$index);)*
            }

            #[inline(always)]
            unsafe fn put_with_integers<R: Registers>(
                self,
                running: &mut Self::Running,
                index: usize,
                lanes: InLanes<(A, $($item),*), R>,
                integers: impl Fn(usize) -> (A, $($item),*),
            ) {
                self.0.put_with_integers::<R>(&mut running.0, index, lanes.0, inlined!(|lane| integers(lane).0));
                $(self.$index.put_with_integers::<R>(&mut running.$index, index, lanes.$index, inlined!(|lane| integers(lane).$index));)*
            }

            #[inline(always)]
            fn end(running: &mut Self::Running) -> Self::Partial {
                (Sa::end(&mut running.0), $($sink::end(&mut running.$index)),*)
            }

            fn join(first: Self::Partial, second: Self::Partial) -> Self::Partial {
                (Sa::join(first.0, second.0), $($sink::join(first.$index, second.$index)),*)
            }

            unsafe fn settle(self, share: usize, shares: usize) {
                self.0.settle(share, shares);
                $(self.$index.settle(share, shares);)*
            }

            unsafe fn finish(self, total: Self::Partial) {
                self.0.finish(total.0);
                $(self.$index.finish(total.$index);)*
            }
        }
    };
}
for_each_tuple!(tuple);

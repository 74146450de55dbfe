//! Where a kernel's results go.

use super::RunError;
use super::source::{Sealed, for_each_container};
use super::store::Store;
use crate::arch::Register;
use crate::item::Item;
use crate::item::words::{InLanes, updated};

/// What errors call it.
pub const NAME: &str = "the sink";

/// Where `run` puts its results: a mutable reference to a slice, an array, a `Vec` or a `Soa`, the result of
/// `Indices::scatter_add` or of [`sum`](super::sum()), or a tuple of sinks for a tuple of results.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sink for `{I}`",
    note = "pass a mutable reference to a slice, an array, a `Vec` or a `Soa` of that type, `indices.scatter_add(&mut table)`, `batch::sum(&mut total)`, or a tuple of those"
)]
pub trait Sink<I: Item>: Sealed {
    /// Whether the items must come in chunks, whose partial results are joined as a fixed tree.
    #[doc(hidden)]
    const SUMS: bool = false;
    /// What it keeps during a chunk, and what it has after one.
    #[doc(hidden)]
    type Running;
    #[doc(hidden)]
    type Partial;

    #[doc(hidden)]
    fn check(&self, count: usize) -> Result<(), RunError>;
    /// Comes after `check`, in a run on one thread.
    #[doc(hidden)]
    fn open(&mut self) {}
    #[doc(hidden)]
    fn begin() -> Self::Running;
    #[doc(hidden)]
    fn put<const IS_IN_PLACE: bool>(&mut self, running: &mut Self::Running, index: usize, item: I);
    #[doc(hidden)]
    fn put_lanes<R: Register<Number = I::Number>>(
        &mut self,
        running: &mut Self::Running,
        index: usize,
        lanes: InLanes<I, R>,
    );
    #[doc(hidden)]
    fn end(running: &mut Self::Running) -> Self::Partial;
    #[doc(hidden)]
    fn join(first: Self::Partial, second: Self::Partial) -> Self::Partial;
    /// `None` if there were no items.
    #[doc(hidden)]
    fn finish(&mut self, _total: Option<Self::Partial>) {}
}

/// The items of `Sink` for one that sums nothing.
macro_rules! without_sums {
    () => {
        type Running = ();
        type Partial = ();

        #[inline(always)]
        fn begin() {}
        #[inline(always)]
        fn end((): &mut ()) {}
        #[inline(always)]
        fn join((): (), (): ()) {}
    };
}
#[cfg(feature = "std")]
pub(super) use without_sums;

macro_rules! sink {
    ([$($generics:tt)*] $container:ty, $($store:tt)*) => {
        sink!(@for [$($generics)*] &mut $container, $($store)*);
    };
    (@for [$($generics:tt)*] $sink:ty, $($store:tt)*) => {
        impl<I: Item, $($generics)*> Sealed for $sink {}

        impl<I: Item, $($generics)*> Sink<I> for $sink {
            without_sums!();

            #[inline(always)]
            fn check(&self, count: usize) -> Result<(), RunError> {
                RunError::check_length(NAME, Store::count(&(*self) $($store)*), count)
            }

            #[inline(always)]
            fn put<const IS_IN_PLACE: bool>(&mut self, (): &mut (), index: usize, item: I) {
                let store = &mut (*self) $($store)*;
                store.set_item(index, if const { IS_IN_PLACE && I::KEEPS_SKIPPED } { updated(Store::item(store, index), item) } else { item });
            }

            #[inline(always)]
            fn put_lanes<R: Register<Number = I::Number>>(&mut self, (): &mut (), index: usize, lanes: InLanes<I, R>) {
                (*self) $($store)*.set_lanes::<R>(index, lanes);
            }
        }
    };
}
for_each_container!(sink);
#[cfg(feature = "rayon")]
sink!(@for [] super::soa::Blocks<I, &mut [super::soa::Line<I::Number>]>,);

/// Calls a macro with the items, the sinks and the positions of each size of tuple.
macro_rules! for_each_tuple {
    ($action:ident) => {
        $crate::batch::sink::for_each_tuple!($action [] B Sb 1 C Sc 2 D Sd 3 E Se 4 F Sf 5 G Sg 6 H Sh 7);
    };
    ($action:ident [$($done:tt)*]) => {};
    ($action:ident [$($done:tt)*] $item:ident $sink:ident $index:tt $($rest:tt)*) => {
        $action!($($done)* $item $sink $index);
        $crate::batch::sink::for_each_tuple!($action [$($done)* $item $sink $index] $($rest)*);
    };
}
pub(super) use for_each_tuple;

macro_rules! tuple {
    ($($item:ident $sink:ident $index:tt)*) => {
        impl<Sa, $($sink),*> Sealed for (Sa, $($sink),*) {}

        impl<A: Item, Sa: Sink<A>, $($item: Item<Number = A::Number>, $sink: Sink<$item>),*> Sink<(A, $($item),*)> for (Sa, $($sink),*) {
            const SUMS: bool = Sa::SUMS $(|| $sink::SUMS)*;
            type Running = (Sa::Running, $($sink::Running),*);
            type Partial = (Sa::Partial, $($sink::Partial),*);

            #[inline(always)]
            fn check(&self, count: usize) -> Result<(), RunError> {
                self.0.check(count)$(.and(self.$index.check(count)))*
            }

            fn open(&mut self) {
                self.0.open();
                $(self.$index.open();)*
            }

            #[inline(always)]
            fn begin() -> Self::Running {
                (Sa::begin(), $($sink::begin()),*)
            }

            #[inline(always)]
            fn put<const IS_IN_PLACE: bool>(&mut self, running: &mut Self::Running, index: usize, item: (A, $($item),*)) {
                self.0.put::<false>(&mut running.0, index, item.0);
                $(self.$index.put::<false>(&mut running.$index, index, item.$index);)*
            }

            #[inline(always)]
            fn put_lanes<R: Register<Number = A::Number>>(&mut self, running: &mut Self::Running, index: usize, lanes: InLanes<(A, $($item),*), R>) {
                self.0.put_lanes::<R>(&mut running.0, index, lanes.0);
                $(self.$index.put_lanes::<R>(&mut running.$index, index, lanes.$index);)*
            }

            #[inline(always)]
            fn end(running: &mut Self::Running) -> Self::Partial {
                (Sa::end(&mut running.0), $($sink::end(&mut running.$index)),*)
            }

            fn join(first: Self::Partial, second: Self::Partial) -> Self::Partial {
                (Sa::join(first.0, second.0), $($sink::join(first.$index, second.$index)),*)
            }

            fn finish(&mut self, total: Option<Self::Partial>) {
                let parts = total.map_or_else(Default::default, |total| (Some(total.0), $(Some(total.$index)),*));
                self.0.finish(parts.0);
                $(self.$index.finish(parts.$index);)*
            }
        }
    };
}
for_each_tuple!(tuple);

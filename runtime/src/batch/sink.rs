//! Where a kernel's results go.

use super::cpu::{Items, Write, for_each_tuple};
use super::memory::{Action, ContainerMut, Host, Memory, Output};
use super::source::{Counter, Seal};
use crate::item::{Fits, Item, Number, common};
use core::mem::offset_of;

/// What errors call it.
pub const NAME: &str = "the sink";

/// Where a run puts its results: a mutable reference to a [`Container`](super::Container), a scatter through `Indices`, a
/// [`Total`](super::Total), or a tuple of sinks for a tuple of results.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sink for `{I}` on this device",
    note = "pass a mutable reference to a slice, an array, a `Vec`, a `Soa` or a `Buffer` of that type, `indices.scatter_add(&mut table)`, `batch::sum(&mut total)`, or a tuple of those"
)]
pub trait Sink<I: Item, M: Memory = Host> {
    #[doc(hidden)]
    const SEAL: Seal;
    #[doc(hidden)]
    type OnHost: Write<I>;
    /// A list `(first, rest)` of its containers, and then `Rest`.
    #[doc(hidden)]
    type Stored<Rest>;

    #[doc(hidden)]
    fn counts<E>(&self, counter: &mut impl Counter<E>) -> Result<(), E>;
    /// Whether any pairs that it adds to are these.
    #[doc(hidden)]
    fn is_for(&self, _pairs: *const ()) -> bool {
        true
    }
    /// The sink must outlive this, and must not be used or moved meanwhile.
    #[doc(hidden)]
    fn on_host(&mut self, grain: usize) -> Self::OnHost;
    #[doc(hidden)]
    fn stored<Rest>(on_host: Self::OnHost, rest: Rest) -> Self::Stored<Rest>;
    /// Its part lies at `offset` in the kernel's result.
    #[doc(hidden)]
    fn outputs<'a>(&'a mut self, offset: usize, take: &mut dyn FnMut(Output<'a, M>));
}

/// The items of `Sink` for one that `InPlace` cannot read.
macro_rules! without_containers {
    () => {
        type Stored<Rest> = Rest;

        #[inline(always)]
        fn stored<Rest>(_: Self::OnHost, rest: Rest) -> Rest {
            rest
        }
    };
}
pub(super) use without_containers;

#[diagnostic::do_not_recommend]
impl<I: Item, M: Memory, C: ContainerMut<M, I> + ?Sized> Sink<I, M> for &mut C {
    const SEAL: Seal = Seal;
    type OnHost = Items<I, C::Order>;
    type Stored<Rest> = (Self::OnHost, Rest);

    #[inline(always)]
    fn counts<E>(&self, counter: &mut impl Counter<E>) -> Result<(), E> {
        counter(NAME, Ok(C::count(self)))
    }

    #[inline(always)]
    fn on_host(&mut self, _: usize) -> Self::OnHost {
        Items::at(self.place_mut().on_host())
    }

    #[inline(always)]
    fn stored<Rest>(on_host: Self::OnHost, rest: Rest) -> Self::Stored<Rest> {
        (on_host, rest)
    }

    fn outputs<'a>(&'a mut self, offset: usize, take: &mut dyn FnMut(Output<'a, M>)) {
        take(Output { offset, size: size_of::<I>(), action: Action::Store, place: self.place_mut() });
    }
}

macro_rules! nested {
    (type $rest:ty;) => { $rest };
    (type $rest:ty; $sink:ident $($others:ident)*) => { $sink::Stored<nested!(type $rest; $($others)*)> };
    ($on_host:ident, $rest:ident;) => { $rest };
    ($on_host:ident, $rest:ident; $sink:ident $index:tt $($others:tt)*) => {
        $sink::stored($on_host.$index, nested!($on_host, $rest; $($others)*))
    };
}

macro_rules! tuple {
    ($($item:ident $sink:ident $index:tt)*) => {
        tuple!(@over common!(A $($item)*), $($item $sink $index)*);
    };
    (@over $number:ty, $($item:ident $sink:ident $index:tt)*) => {
        impl<M: Memory, A: Item, Sa: Sink<A, M>, $($item: Item, $sink: Sink<$item, M>),*> Sink<(A, $($item),*), M> for (Sa, $($sink),*)
        where
            A::Number: Fits<$number>,
            $($item::Number: Fits<$number>),*
        {
            const SEAL: Seal = Seal;
            type OnHost = (Sa::OnHost, $($sink::OnHost),*);
            type Stored<Rest> = nested!(type Rest; Sa $($sink)*);

            #[inline(always)]
            fn counts<Error>(&self, counter: &mut impl Counter<Error>) -> Result<(), Error> {
                self.0.counts(counter)?;
                $(self.$index.counts(counter)?;)*
                Ok(())
            }

            fn is_for(&self, pairs: *const ()) -> bool {
                self.0.is_for(pairs) $(&& self.$index.is_for(pairs))*
            }

            #[inline(always)]
            fn on_host(&mut self, grain: usize) -> Self::OnHost {
                (self.0.on_host(grain), $(self.$index.on_host(grain)),*)
            }

            #[inline(always)]
            fn stored<Rest>(on_host: Self::OnHost, rest: Rest) -> Self::Stored<Rest> {
                nested!(on_host, rest; Sa 0 $($sink $index)*)
            }

            fn outputs<'a>(&'a mut self, offset: usize, take: &mut dyn FnMut(Output<'a, M>)) {
                let offsets = offsets!((A, $($item),*), 0 $($index)*);
                self.0.outputs(offset + offsets[0], take);
                $(self.$index.outputs(offset + offsets[$index], take);)*
            }
        }
    };
}

macro_rules! offsets {
    ($whole:ty, $($index:tt)*) => { [$(offset_of!($whole, $index)),*] };
}
for_each_tuple!(tuple);

/// Refuses, in `const`, an item whose numbers another device cannot find from its size alone.
pub const fn require_only_numbers<I: Item>() {
    assert!(
        crate::item::has_only_numbers::<I>() && align_of::<I>() >= align_of::<Number<I>>() && I::WORDS > 0,
        "on a GPU, a sink that adds or compares takes no item that is packed, or has integers or skipped fields"
    );
}

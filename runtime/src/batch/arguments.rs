//! What may be given for each of a kernel's arguments.

use super::RunError;
use super::cpu::{Entries, Fetched, InOrder, Items, Order, Read, Shared};
use super::memory::{Container, Memory, Origin, Place};
use super::signature::{Each, Fixed, Signature, Slice, Uniform, for_each_arity};
use super::source::{Counter, IsSource, Seal, Source};
use crate::Real;
use crate::expansion::MAX_TABLE;
use crate::item::Over;

/// In place of a source: the kernel reads this argument from the sink, before it replaces it.
///
/// Where the sink is a tuple, the first `InPlace` reads its first container, the second its second, and so on.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

/// A [`Source`] or [`InPlace`] for an argument of each item, and a value or a reference to a `Value` for a uniform.
///
/// `Stored` lists the sink's containers that `InPlace` has not taken yet.
#[diagnostic::on_unimplemented(
    message = "argument {POSITION} of the kernel is `{Kind}`, and `{Self}` cannot be given for it on this device",
    label = "argument {POSITION}",
    note = "`Each` takes `&buffer`, `&slice`, `indices.gather(&table)`, or `InPlace` if the sink has a buffer of that type",
    note = "`Uniform` and `Fixed` take a value of that type, or a reference to a `Value`, and `Slice` takes `&buffer` or `&slice`"
)]
pub trait Argument<T: Real, Kind: Signature<T>, M: Memory, Stored, const POSITION: usize> {
    #[doc(hidden)]
    const SEAL: Seal;
    #[doc(hidden)]
    type OnHost: Read<T, Kind>;
    #[doc(hidden)]
    type Rest;

    #[doc(hidden)]
    #[inline(always)]
    fn count<E>(&self, _name: &'static str, _: &mut impl Counter<E>) -> Result<(), E> {
        Ok(())
    }

    #[doc(hidden)]
    fn on_host(&self, stored: Stored) -> (Self::OnHost, Self::Rest);
    #[doc(hidden)]
    fn origin(&self) -> Origin<'_, M>;
}

#[diagnostic::do_not_recommend]
impl<T: Real, I: Over<T>, M: Memory, Stored, S, const POSITION: usize> Argument<T, Each<I>, M, Stored, POSITION> for S
where
    S: IsSource + Source<I, M>,
{
    const SEAL: Seal = Seal;
    type OnHost = Fetched<S::OnHost, false>;
    type Rest = Stored;

    #[inline(always)]
    fn count<E>(&self, name: &'static str, counter: &mut impl Counter<E>) -> Result<(), E> {
        counter(name, Source::count(*self, name))
    }

    #[inline(always)]
    fn on_host(&self, stored: Stored) -> (Self::OnHost, Stored) {
        (Fetched(Source::on_host(*self)), stored)
    }

    fn origin(&self) -> Origin<'_, M> {
        Source::origin(self)
    }
}

macro_rules! in_place {
    ([$($generics:ident)*] $others:ty, $rest:ty, |$stored:ident| $left:expr) => {
        #[diagnostic::do_not_recommend]
        impl<T: Real, I: Over<T>, M: Memory, O: Order, $($generics,)* const POSITION: usize>
            Argument<T, Each<I>, M, (Items<I, O>, $others), POSITION> for InPlace
        {
            const SEAL: Seal = Seal;
            type OnHost = Fetched<Items<I, O>, true>;
            type Rest = $rest;

            #[inline(always)]
            fn on_host(&self, $stored: (Items<I, O>, $others)) -> (Self::OnHost, $rest) {
                (Fetched($stored.0), $left)
            }

            fn origin(&self) -> Origin<'_, M> {
                Origin::InPlace
            }
        }
    };
}

in_place!([](), (Items<I, O>, ()), |stored| stored);
in_place!([Next Others] (Next, Others), (Next, Others), |stored| stored.1);

/// Makes `$given` an argument for both kinds of uniform. `$place` has its value.
macro_rules! uniform {
    ([$($generics:tt)*] $given:ty, $memory:ty, |$this:ident| $place:expr) => {
        uniform!(@for [T: Real, V: Over<T>, $($generics)*] T, Uniform<V>, $given, $memory, |$this| $place);
        uniform!(@for [T: Real, V: Copy, $($generics)*] T, Fixed<V>, $given, $memory, |$this| $place);
    };
    (@for [$($generics:tt)*] $number:ty, $kind:ty, $given:ty, $memory:ty, |$this:ident| $place:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*, Stored, const POSITION: usize> Argument<$number, $kind, $memory, Stored, POSITION> for $given {
            const SEAL: Seal = Seal;
            type OnHost = Shared<V>;
            type Rest = Stored;

            #[inline(always)]
            fn on_host(&self, stored: Stored) -> (Shared<V>, Stored) {
                let $this = self;
                let place: Place<'_, $memory> = $place;
                // SAFETY: the place has one `V`.
                (Shared(unsafe { *place.on_host::<V>() }), stored)
            }

            fn origin(&self) -> Origin<'_, $memory> {
                let $this = self;
                Origin::Values($place)
            }
        }
    };
}
#[cfg(feature = "std")]
pub(super) use uniform;

uniform!([M: Memory] V, M, |value| Place::of(value));

#[diagnostic::do_not_recommend]
impl<T: Real, I: Over<T>, M: Memory, Stored, C, const POSITION: usize> Argument<T, Slice<I>, M, Stored, POSITION> for &C
where
    C: Container<M, I, Order = InOrder> + ?Sized,
{
    const SEAL: Seal = Seal;
    type OnHost = Entries<I>;
    type Rest = Stored;

    #[inline(always)]
    fn count<E>(&self, name: &'static str, counter: &mut impl Counter<E>) -> Result<(), E> {
        if C::count(self) > MAX_TABLE { counter(name, Err(RunError::TooManyIndices)) } else { Ok(()) }
    }

    #[inline(always)]
    fn on_host(&self, stored: Stored) -> (Entries<I>, Stored) {
        (Entries(core::ptr::slice_from_raw_parts(self.place().on_host::<I>(), C::count(self))), stored)
    }

    fn origin(&self) -> Origin<'_, M> {
        Origin::Slice(self.place(), C::count(self), C::IS_NEVER_MISSED)
    }
}

/// A tuple with an [`Argument`] for each of the kernel's.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple with one entry for each of the kernel's arguments, `{Parameters}`",
    note = "one argument is written `(&items,)`"
)]
pub trait Arguments<T: Real, Parameters: Signature<T>, M: Memory, Stored> {
    #[doc(hidden)]
    const SEAL: Seal;
    #[doc(hidden)]
    type OnHost: Read<T, Parameters>;

    #[doc(hidden)]
    fn count<E>(&self, names: &[&'static str], counter: &mut impl Counter<E>) -> Result<(), E>;
    #[doc(hidden)]
    fn on_host(&self, stored: Stored) -> Self::OnHost;
    #[doc(hidden)]
    fn origins<'a>(&'a self, take: &mut dyn FnMut(Origin<'a, M>));
}

/// Each argument is given what the one before it has left of `Stored`.
macro_rules! tuple {
    ($($all:tt)*) => {
        chain!([] Stored [Ra 1 Rb 2 Rc 3 Rd 4 Re 5 Rf 6 Rg 7 Rh 8 Ri 9 Rj 10 Rk 11 Rl 12] $($all)*);
    };
}

macro_rules! chain {
    ([$($done:tt)*] $before:ident [$after:ident $position:tt $($names:tt)*] $kind:ident $type:ident $index:tt $($rest:tt)*) => {
        chain!([$($done)* $kind $type $index $position $before $after] $after [$($names)*] $($rest)*);
    };
    ([$($kind:ident $type:ident $index:tt $position:tt $before:ident $after:ident)*] $last:ident $names:tt) => {
        impl<T: Real, M: Memory, Stored, $($kind: Signature<T>, $type, $after),*> Arguments<T, ($($kind,)*), M, Stored> for ($($type,)*)
        where
            $($type: Argument<T, $kind, M, $before, $position, Rest = $after>),*
        {
            const SEAL: Seal = Seal;
            type OnHost = ($($type::OnHost,)*);

            #[inline(always)]
            fn count<Error>(&self, names: &[&'static str], counter: &mut impl Counter<Error>) -> Result<(), Error> {
                $(self.$index.count(names[$index], counter)?;)*
                Ok(())
            }

            #[inline(always)]
            #[allow(non_snake_case, unused_variables)]
            fn on_host(&self, stored: Stored) -> Self::OnHost {
                $(let ($type, stored) = self.$index.on_host(stored);)*
                ($($type,)*)
            }

            fn origins<'a>(&'a self, take: &mut dyn FnMut(Origin<'a, M>)) {
                $(take(self.$index.origin());)*
            }
        }
    };
}
for_each_arity!(tuple);

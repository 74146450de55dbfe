//! The sinks that make one value of all results.

use super::cpu::totals::{Entrywise, Fold, Position};
use super::memory::{Action, Memory, Output, Place};
use super::sink::{Sink, require_only_numbers, without_containers};
use super::source::{Counter, Seal};
use crate::Real;
use crate::item::Item;
use crate::item::order::Reduction;
use core::marker::PhantomData;

/// The sink that [`sum`], [`minimum`], [`maximum`], [`arg_minimum`] or [`arg_maximum`] makes.
///
/// It sets a plain variable, for which a GPU is waited for, or a `Value`, which stays on its device.
#[derive(Debug)]
#[must_use]
pub struct Total<'a, Target, F>(&'a mut Target, PhantomData<F>);

/// The sink that [`sum`] makes.
pub type Sum<'a, Target> = Total<'a, Target, folds::Sum>;

/// # Safety
/// Its place has one `V`.
pub unsafe trait Holds<M: Memory, V> {
    fn place_mut(&mut self) -> Place<'_, M>;
}

// SAFETY: it is that value.
unsafe impl<M: Memory, V: Copy> Holds<M, V> for V {
    fn place_mut(&mut self) -> Place<'_, M> {
        Place::of_mut(self)
    }
}

macro_rules! totals {
    ($($(#[$doc:meta])* $function:ident: $fold:ident, $bound:ident, $held:ty, $on_host:ty, $make:ident;)*) => {
        pub mod folds {
            $(
                #[derive(Clone, Copy, Debug)]
                pub struct $fold;
            )*
        }

        $(
            $(#[$doc])*
            pub const fn $function<Target>(target: &mut Target) -> Total<'_, Target, folds::$fold> {
                Total(target, PhantomData)
            }

            impl Fold for folds::$fold {
                const REDUCTION: Reduction = Reduction::$fold;
            }

            #[diagnostic::do_not_recommend]
            impl<I: $bound, M: Memory, Target: Holds<M, $held>> Sink<I, M> for Total<'_, Target, folds::$fold> {
                const SEAL: Seal = Seal;
                type OnHost = $on_host;
                without_containers!();

                #[inline(always)]
                fn counts<E>(&self, _: &mut impl Counter<E>) -> Result<(), E> {
                    Ok(())
                }

                #[inline(always)]
                fn on_host(&mut self, _: usize) -> Self::OnHost {
                    $make(self.0.place_mut().on_host(), PhantomData)
                }

                fn outputs<'a>(&'a mut self, offset: usize, take: &mut dyn FnMut(Output<'a, M>)) {
                    const { require_only_numbers::<I>() };
                    let action = Action::Reduce(Reduction::$fold, PhantomData);
                    take(Output { offset, size: size_of::<I>(), action, place: self.0.place_mut() });
                }
            }
        )*
    };
}

totals! {
    /// A sink that sets `target` to the sum of the results, or to zero if there are none.
    sum: Sum, Item, I, Entrywise<I, folds::Sum>, Entrywise;
    /// A sink that sets each number of `target` to the least of that number in all results. It is NaN if any of them is,
    /// and infinity if there are none.
    minimum: Minimum, Item, I, Entrywise<I, folds::Minimum>, Entrywise;
    /// A sink that sets each number of `target` to the greatest of that number in all results. It is NaN if any of them is,
    /// and minus infinity if there are none.
    maximum: Maximum, Item, I, Entrywise<I, folds::Maximum>, Entrywise;
    /// A sink for single numbers that sets `target`, a `u32`, to the position of the least. The first of equals wins, and
    /// the first NaN wins over any number. It is `u32::MAX` if there are none.
    arg_minimum: ArgMinimum, Real, u32, Position<folds::ArgMinimum>, Position;
    /// Like [`arg_minimum`], for the greatest.
    arg_maximum: ArgMaximum, Real, u32, Position<folds::ArgMaximum>, Position;
}

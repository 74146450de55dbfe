//! The results of comparisons.

use super::integers::Integers;
use core::fmt::Debug;
use core::ops::{BitAnd, BitOr, Not};

/// The result of a comparison: a `bool`, or one for each lane.
///
/// In a kernel the other lanes are other items, so generic code cannot branch on a mask. It chooses with
/// [`Real::select`](crate::Real::select) or [`when`](Self::when), and loops with [`Real::repeat`](crate::Real::repeat).
pub trait Mask: Copy + Debug + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> + Sealed {
    #[doc(hidden)]
    type Integers: Integers<Mask = Self>;

    /// The same answer in every lane.
    fn uniform(value: bool) -> Self;

    /// `costly()` in the lanes where the mask holds, and `otherwise` in the rest. If it holds in none, `costly` does not run.
    ///
    /// ```
    /// # use smallmatrix::{Array, Mask, Real};
    /// fn root_or_zero<T: Real>(x: T) -> T {
    ///     x.greater(T::ZERO).when(|| x.sqrt(), T::ZERO)
    /// }
    /// assert_eq!(root_or_zero(Array::new([4.0, -1.0])), Array::new([2.0, 0.0]));
    /// ```
    #[inline(always)]
    fn when<I: Selectable<Self>>(self, costly: impl Fn() -> I, otherwise: I) -> I {
        if self.anywhere() { I::selected(self, costly(), otherwise) } else { otherwise }
    }

    /// Whether it holds in some lane. Only a `bool` or an `Array` of them has this.
    #[inline(always)]
    fn any(self) -> bool
    where
        Self: OfOneItem,
    {
        self.anywhere()
    }

    /// Whether it holds in every lane. Only a `bool` or an `Array` of them has this.
    #[inline(always)]
    fn all(self) -> bool
    where
        Self: OfOneItem,
    {
        self.everywhere()
    }
}

#[diagnostic::on_unimplemented(
    message = "the lanes of this mask may be different items, so one must not decide for the others: use `when` or `repeat`",
    label = "choose with `mask.when(|| value, otherwise)`, or loop with `T::repeat(state, |state| (next, goes_on))`",
    note = "outside a kernel, the bound `T: Scalar` makes the mask a `bool`"
)]
pub trait OfOneItem {}

#[diagnostic::do_not_recommend]
impl OfOneItem for bool {}

/// What a mask can choose between, lane by lane.
#[diagnostic::on_unimplemented(
    message = "`when` and `repeat` take items, such as numbers, matrices and tuples of them, and `{Self}` is none"
)]
pub trait Selectable<M>: Copy {
    fn selected(mask: M, yes: Self, no: Self) -> Self;
}

/// Only this crate can make one, and so look across lanes.
#[derive(Debug)]
pub struct Permit(());

pub trait Sealed {
    fn holds_in_a_lane(self, _: Permit) -> bool;

    fn chosen(mask: Self, yes: Self, no: Self) -> Self
    where
        Self: Mask,
    {
        mask & yes | !mask & no
    }
}

/// For skipping work that would change no lane.
pub trait Peek: Mask {
    #[inline(always)]
    fn anywhere(self) -> bool {
        self.holds_in_a_lane(Permit(()))
    }

    #[inline(always)]
    fn everywhere(self) -> bool {
        !(!self).anywhere()
    }
}

impl<M: Mask> Peek for M {}

impl Sealed for bool {
    #[inline(always)]
    fn holds_in_a_lane(self, _: Permit) -> bool {
        self
    }
}

impl Mask for bool {
    type Integers = u32;

    #[inline(always)]
    fn uniform(value: bool) -> Self {
        value
    }
}

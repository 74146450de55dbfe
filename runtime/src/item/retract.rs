//! The step of an optimiser.

use super::{Item, MaybeReal};
use crate::Vector;

/// The step of an optimiser, for any item. The derive of `Item` brings this into scope in the struct's own module.
pub trait Retract: Item {
    /// Moves it by `step`, which has a number for each of its own, in the order of the fields. A rotation or a pose among
    /// them takes a [tangent](crate::geometry) instead. That is the order of a formula's derivatives.
    ///
    /// ```
    /// use smallmatrix::{Item, geometry::Rotation2, vector};
    ///
    /// #[derive(Clone, Copy, Item)]
    /// struct Wheel<T> { angle: Rotation2<T>, speed: T }
    ///
    /// let wheel = Wheel { angle: Rotation2::identity(), speed: 1.0 }.retract(vector![0.5, 2.0]);
    /// assert_eq!((wheel.angle, wheel.speed), (Rotation2::exp(0.5), 3.0));
    /// ```
    #[inline(always)]
    #[must_use]
    fn retract<const N: usize>(self, step: Vector<Self::Number, N>) -> Self
    where
        Self::Number: MaybeReal<Real = Self::Number>,
    {
        const { assert!(N == Self::TANGENT, "this step does not have one number for each direction that the item moves in") };
        Self::stepped(self, step.as_slice())
    }
}

impl<I: Item> Retract for I {}

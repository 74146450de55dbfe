//! The arguments that a kernel shares between items.

use crate::Real;
use crate::item::Item;
use crate::item::words::lifted;

/// A list `(first, rest)` that ends in `()`.
pub trait Uniforms<T: Real>: Copy {
    /// The same list over another element.
    type With<U: Real>: Copy;

    /// Whether every argument can go into lanes.
    const HAS_LANES: bool;

    /// `splat` puts one number in every lane.
    fn spread<U: Real>(self, splat: &impl Fn(T) -> U) -> Self::With<U>;
}

/// A uniform argument whose type does not involve the element.
#[derive(Clone, Copy, Debug)]
pub struct Fixed<V>(pub V);

impl<T: Real> Uniforms<T> for () {
    type With<U: Real> = ();

    const HAS_LANES: bool = true;

    #[inline(always)]
    fn spread<U: Real>(self, _: &impl Fn(T) -> U) {}
}

impl<T: Real, V: Copy, Rest: Uniforms<T>> Uniforms<T> for (Fixed<V>, Rest) {
    type With<U: Real> = (Fixed<V>, Rest::With<U>);

    const HAS_LANES: bool = Rest::HAS_LANES;

    #[inline(always)]
    fn spread<U: Real>(self, splat: &impl Fn(T) -> U) -> Self::With<U> {
        (self.0, self.1.spread(splat))
    }
}

impl<I: Item, Rest: Uniforms<I::Number>> Uniforms<I::Number> for (I, Rest) {
    type With<U: Real> = (I::With<U>, Rest::With<U>);

    const HAS_LANES: bool = I::HAS_LANES && Rest::HAS_LANES;

    #[inline(always)]
    fn spread<U: Real>(self, splat: &impl Fn(I::Number) -> U) -> Self::With<U> {
        (lifted(self.0, inlined!(|_, number| splat(number))), self.1.spread(splat))
    }
}

//! A quaternion in one register.

use crate::Element;
use crate::arch::{Lanes, Register};
use crate::number::Float;

/// Flips the sign of the lanes that are marked.
#[inline(always)]
pub fn flip<V: Register<Number: Float>>(value: Lanes<V>, marked: [bool; 4]) -> Lanes<V> {
    let zero = <V::Number>::ZERO;
    Lanes(V::xor(value.0, Lanes::<V>::from_fn(inlined!(|k| if marked[k] { -zero } else { zero })).0))
}

/// The first lane has the dot product.
#[inline(always)]
pub fn dot<V: Register<Number: Float>>(a: Lanes<V>, b: Lanes<V>) -> Lanes<V> {
    let terms = (a * b).pinned();
    let upper = terms.pick([2, 3, 2, 3]).pinned();
    (terms + terms.pick([1, 1, 3, 3]).pinned()).pinned() + upper + upper.pick([1, 1, 3, 3])
}

#[inline(always)]
pub fn quaternion_product<V: Register<Number: Float>>(a: Lanes<V>, b: Lanes<V>) -> Lanes<V> {
    let sum = flip(a.pick([3, 2, 1, 0]), [false, false, true, true]) * b.pick([0; 4]);
    let sum = Element::add_product(sum, flip(a.pick([2, 3, 0, 1]), [true, false, false, true]), b.pick([1; 4]));
    let sum = Element::add_product(sum, flip(a.pick([1, 0, 3, 2]), [false, true, false, true]), b.pick([2; 4]));
    Element::add_product(sum, a, b.pick([3; 4]))
}

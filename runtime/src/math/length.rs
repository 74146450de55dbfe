//! Lengths, right at any scale.

use crate::Real;
use crate::number::{Peek, parts};

/// A length, and what turns entries into those of the unit vector.
#[derive(Clone, Copy, Debug)]
pub struct Measured<P> {
    pub length: P,
    /// The length of the entries after they are multiplied by `down`.
    pub(crate) root: P,
    pub(crate) down: P,
    /// The root, unless that is zero.
    divisor: P,
}

impl<P: Real> Measured<P> {
    /// `square` is `sum_of_squares(parts)`. Where that is out of range, the parts are scaled by a power of two.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new<const R: usize, const C: usize, const N: usize>(
        square: P,
        parts: &[[[P; C]; R]; N],
        sum_of_squares: impl Fn(&[[[P; C]; R]; N]) -> P,
    ) -> Self {
        let (tiny, root) = (P::MIN_POSITIVE / P::EPSILON, square.sqrt());
        let in_range = tiny.less(square) & square.less(P::ONE / tiny);
        if in_range.everywhere() {
            return Self { length: root, root, down: P::ONE, divisor: root };
        }
        core::hint::cold_path();
        let scale = P::select(in_range, P::ONE, parts::binade_of(&[build!(k < N, parts::binade_of(&parts[k]))]));
        let down = P::ONE / scale;
        let root =
            P::select(in_range, root, sum_of_squares(&build!(k < N, i < R, j < C, parts[k][i][j] * down)).sqrt());
        // A dual number's root has no slope at zero, where that of a length is taken as zero.
        let is_zero = parts::constant(root).equal(P::ZERO);
        let (root, divisor) = (P::select(is_zero, P::ZERO, root), P::select(is_zero, P::ONE, root));
        Self { length: root * scale, root, down, divisor }
    }

    #[inline(always)]
    pub fn direction(self, entry: P) -> P {
        entry * self.down / self.root
    }

    /// The slope of the length, which is the direction, or zero where there is none.
    #[inline(always)]
    pub fn heading(self, entry: P) -> P {
        entry * self.down * (P::ONE / self.divisor)
    }
}

#[inline(always)]
pub fn hypot<T: Real>(x: T, y: T) -> T {
    let infinity = T::from_f64(f64::INFINITY);
    let length =
        Measured::new(T::add_product(x * x, y, y), &[[[x, y]]], inlined!(|&[[[x, y]]]| T::add_product(x * x, y, y)))
            .length;
    T::select(x.abs().equal(infinity) | y.abs().equal(infinity), infinity, length)
}

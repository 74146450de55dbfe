//! Lengths, right at any scale.

use crate::Real;
use crate::number::{Peek, parts};

/// The least sum of squares that keeps its digits.
#[inline(always)]
fn tiny<P: Real>() -> P {
    P::MIN_POSITIVE / P::EPSILON
}

/// Whether no term that leaves the range can change a digit of this sum of squares, with or without [`scales_for`].
#[inline(always)]
fn is_in_range<P: Real>(square: P) -> P::Mask {
    let least = if const { P::MAY_CARRY_DERIVATIVES } { tiny() } else { tiny::<P>().sqrt() };
    least.less(square) & square.less(P::ONE / least)
}

/// A power of two that brings entries with this sum of squares into range, and its reciprocal.
#[inline(always)]
fn scales_for<P: Real>(square: P) -> (P, P) {
    let up = P::exponent_part(parts::smaller(parts::larger(square, tiny()), P::ONE / tiny()));
    (P::reciprocal_of_power(up), up)
}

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
        let root = square.sqrt();
        if is_in_range(square).everywhere() {
            return Self { length: root, root, down: P::ONE, divisor: root };
        }
        core::hint::cold_path();
        let (down, up) = if const { P::MAY_CARRY_DERIVATIVES } {
            // Those could overflow under a larger scale than is needed.
            let up =
                P::select(is_in_range(square), P::ONE, parts::binade_of(&[build!(k < N, parts::binade_of(&parts[k]))]));
            (P::ONE / up, up)
        } else {
            scales_for(P::select(is_in_range(square), P::ONE, square))
        };
        let root = sum_of_squares(&build!(k < N, i < R, j < C, parts[k][i][j] * down)).sqrt();
        // A dual number's root has no slope at zero, where that of a length is taken as zero.
        let is_zero = parts::constant(root).equal(P::ZERO);
        let (root, divisor) = (P::select(is_zero, P::ZERO, root), P::select(is_zero, P::ONE, root));
        Self { length: root * up, root, down, divisor }
    }

    /// The same without a branch, so that a plain loop over single floats is vectorised.
    #[inline(always)]
    pub fn straight<const R: usize, const C: usize, const N: usize>(
        square: P,
        parts: &[[[P; C]; R]; N],
        sum_of_squares: impl Fn(&[[[P; C]; R]; N]) -> P,
    ) -> Self {
        let (down, up) = scales_for(square);
        let root = sum_of_squares(&build!(k < N, i < R, j < C, parts[k][i][j] * down)).sqrt();
        // A small entry could underflow when it is scaled, so a direction is scaled only where `new` does that.
        let (length, is_plain) = (root * up, is_in_range(square));
        let (root, down) = (P::select(is_plain, length, root), P::select(is_plain, P::ONE, down));
        Self { length, root, down, divisor: P::select(root.equal(P::ZERO), P::ONE, root) }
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

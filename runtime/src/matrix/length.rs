//! Lengths and directions, right at any scale.

use super::Matrix;
use crate::element::Peek;
use crate::element::parts;
use crate::{Element, Real};

/// The type in which the parts of `T` are summed.
type WidePart<T> = <<T as Element>::Part as Element>::Wide;

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The sum of the squared magnitudes of the entries, which is real for complex ones too.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "norm")]
    pub fn norm_squared(self) -> T::Part {
        Element::narrow(sum_of_squares::<T, R, C>(&self.wide_parts()))
    }

    /// Each part of the entries as a matrix of its own; those past `T::PARTS` are zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn wide_parts(self) -> [Matrix<WidePart<T>, R, C>; 4] {
        build!(
            k < 4,
            if k < T::PARTS { Matrix(build!(i < R, j < C, T::part(self.0[i][j], k))).widen() } else { Matrix::zero() }
        )
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn sum_of_squares<T: Element, const R: usize, const C: usize>(parts: &[Matrix<WidePart<T>, R, C>; 4]) -> WidePart<T> {
    let mut sum = parts[0].dot(parts[0]);
    each!(k < 4, { sum = if k > 0 && k < T::PARTS { sum + parts[k].dot(parts[k]) } else { sum } });
    sum
}

/// A length, and what turns entries into those of the unit vector.
#[derive(Clone, Copy, Debug)]
pub struct Measured<P> {
    pub length: P,
    /// The length of the entries after they are multiplied by `down`.
    root: P,
    down: P,
    /// The root, unless that is zero.
    divisor: P,
}

impl<P: Real> Measured<P> {
    /// `square` is `sum_of_squares(parts)`. Where that is out of range, the parts are scaled by a power of two.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new<const R: usize, const C: usize, const N: usize>(
        square: P,
        parts: &[Matrix<P, R, C>; N],
        sum_of_squares: impl Fn(&[Matrix<P, R, C>; N]) -> P,
    ) -> Self {
        let (tiny, root) = (P::MIN_POSITIVE / P::EPSILON, square.sqrt());
        let in_range = tiny.less(square) & square.less(P::ONE / tiny);
        if in_range.everywhere() {
            return Self { length: root, root, down: P::ONE, divisor: root };
        }
        core::hint::cold_path();
        let scale = P::select(in_range, P::ONE, parts::binade_of(&[build!(k < N, parts::binade_of(&parts[k].0))]));
        let down = P::ONE / scale;
        let root = P::select(in_range, root, sum_of_squares(&build!(k < N, parts[k] * down)).sqrt());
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

impl<T: Element<Part: Real>, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The square root of [`norm_squared`](Self::norm_squared), without its overflow or underflow.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "length")]
    pub fn magnitude(self) -> T::Part {
        Element::narrow(Self::measure(&self.wide_parts()).length)
    }

    /// The matrix divided by its magnitude, or `None` if it is zero or not finite.
    ///
    /// ```
    /// # use smallmatrix::vector;
    /// assert_eq!(vector![0.0, 1e-200].try_normalize(), Some(vector![0.0, 1.0]));
    /// assert_eq!(vector![0.0, 0.0].try_normalize(), None);
    /// ```
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn try_normalize(self) -> Option<Self>
    where
        T::Part: Real<Mask = bool>,
    {
        let (unit, valid) = self.try_normalize_masked();
        valid.then_some(unit)
    }

    /// [`try_normalize`](Self::try_normalize) for lanes: the result, and where it is valid.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn try_normalize_masked(self) -> (Self, <T::Part as Real>::Mask) {
        let parts = self.wide_parts();
        let measured @ Measured { root, .. } = Self::measure(&parts);
        let unit = build!(
            k < 4,
            if k < T::PARTS {
                Matrix::<T::Part, R, C>::narrow(parts[k] * measured.down / root)
            } else {
                Matrix::zero()
            }
        );
        let unit = Self(build!(i < R, j < C, T::from_parts(inlined!(|k| unit[k].0[i][j]))));
        (unit, root.greater(Element::ZERO) & parts::is_finite(root))
    }

    /// The matrix divided by its magnitude. Zero gives NaN, where [`try_normalize`](Self::try_normalize) gives `None`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn normalize(self) -> Self {
        self.try_normalize_masked().0
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn measure(parts: &[Matrix<WidePart<T>, R, C>; 4]) -> Measured<WidePart<T>> {
        Measured::new(sum_of_squares::<T, R, C>(parts), parts, inlined!(|parts| sum_of_squares::<T, R, C>(parts)))
    }
}

//! Lengths and directions, right at any scale.

use super::Matrix;
use crate::element::parts;
use crate::{Element, Mask, Real};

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

/// The length is `root * scale`, and the direction is `parts / root`.
struct Measured<P, const R: usize, const C: usize> {
    parts: [Matrix<P, R, C>; 4],
    root: P,
    scale: P,
}

impl<T: Element<Part: Real>, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The square root of [`norm_squared`](Self::norm_squared), without its overflow or underflow.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "length")]
    pub fn magnitude(self) -> T::Part {
        let Measured { root, scale, .. } = self.measure();
        Element::narrow(root * scale)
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
        let Measured { parts, root, .. } = self.measure();
        let unit =
            build!(k < 4, if k < T::PARTS { Matrix::<T::Part, R, C>::narrow(parts[k] / root) } else { Matrix::zero() });
        let unit = Self(build!(i < R, j < C, T::from_parts(inlined!(|k| unit[k].0[i][j]))));
        (unit, root.greater(Element::ZERO) & parts::is_finite(root))
    }

    /// The unit vector, which is NaN for zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn direction(self) -> Self {
        self.try_normalize_masked().0
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn measure(self) -> Measured<WidePart<T>, R, C> {
        let (mut parts, one) = (self.wide_parts(), <WidePart<T>>::ONE);
        let (mut sum, mut scale) = (sum_of_squares::<T, R, C>(&parts), one);
        let tiny = <WidePart<T>>::MIN_POSITIVE / Real::EPSILON;
        let in_range = tiny.less(sum) & sum.less(one / tiny);
        if !in_range.all() {
            let largest = build!(k < 4, parts::binade_of(&parts[k].0));
            scale = Real::select(in_range, one, parts::binade_of(&[largest]));
            parts = build!(k < 4, parts[k] * (one / scale));
            sum = sum_of_squares::<T, R, C>(&parts);
        }
        Measured { parts, root: sum.sqrt(), scale }
    }
}

//! Lengths and directions, right at any scale.

use crate::math::Measured;
use crate::number::parts;
use crate::{Element, Matrix, Real};

/// The type in which the parts of `T` are summed.
type WidePart<T> = <<T as Element>::Part as Element>::Wide;

type Parts<T, const R: usize, const C: usize> = [[[WidePart<T>; C]; R]; 4];

impl<T: Element, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The sum of the squared magnitudes of the entries, which is real for complex ones too.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "norm")]
    pub fn norm_squared(self) -> T::Part {
        Element::narrow(sum_of_squares::<T, R, C>(&self.wide_parts()))
    }

    /// Each part of the entries as a matrix of its own; those past `T::PARTS` are zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn wide_parts(self) -> Parts<T, R, C> {
        build!(
            k < 4,
            if k < T::PARTS {
                Element::widen_all(build!(i < R, j < C, T::part(self.0[i][j], k)))
            } else {
                Matrix::zero().0
            }
        )
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn sum_of_squares<T: Element, const R: usize, const C: usize>(parts: &Parts<T, R, C>) -> WidePart<T> {
    let mut sum = Matrix(parts[0]).dot(Matrix(parts[0]));
    each!(k < 4, { sum = if k > 0 && k < T::PARTS { sum + Matrix(parts[k]).dot(Matrix(parts[k])) } else { sum } });
    sum
}

impl<T: Real, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The same direction, with one division.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn with_length(self, length: T) -> Self {
        let measured =
            Measured::new(self.dot(self), &[self.0], inlined!(|&[scaled]| Matrix(scaled).dot(Matrix(scaled))));
        self * measured.down * (length / measured.root)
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
                Matrix::<T::Part, R, C>::narrow(Matrix(parts[k]) * measured.down / root)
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
    fn measure(parts: &Parts<T, R, C>) -> Measured<WidePart<T>> {
        if takes!(Straight: T, Length, R, C) {
            return Measured::straight(
                sum_of_squares::<T, R, C>(parts),
                parts,
                inlined!(|parts| sum_of_squares::<T, R, C>(parts)),
            );
        }
        Measured::new(sum_of_squares::<T, R, C>(parts), parts, inlined!(|parts| sum_of_squares::<T, R, C>(parts)))
    }
}

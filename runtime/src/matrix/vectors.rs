//! Methods for vectors. Most work on a matrix of any shape.

use crate::math::atan2;
use crate::{Element, Matrix, Real, Vector};

impl<T: Element<Part: Real>, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The magnitude of the difference.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn distance(self, other: Matrix<T, R, C>) -> T::Part {
        (self - other).magnitude()
    }
}

impl<T: Real, const R: usize, const C: usize> Matrix<T, R, C> {
    /// Moves in a straight line, from exactly `self` at 0 to exactly `other` at 1.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "mix")]
    pub fn lerp(self, other: Matrix<T, R, C>, fraction: T) -> Matrix<T, R, C> {
        let fraction = fraction.widen();
        Matrix::narrow(self.widen() * (<T::Wide>::ONE - fraction) + other.widen() * fraction)
    }

    /// The angle between two vectors, from 0 to π, and accurate at both ends. It is NaN if one is zero.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[doc(alias = "angle_between")]
    pub fn angle(self, other: Matrix<T, R, C>) -> T {
        let (a, b) = (self.widen().normalize(), other.widen().normalize());
        T::narrow(atan2((a - b).magnitude(), (a + b).magnitude()) * <T::Wide>::TWO)
    }
}

impl<T: Element, const R: usize> Matrix<T, R, 1> {
    /// `self * other.transpose()`. Nothing is conjugated.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn outer<const C: usize>(self, other: Vector<T, C>) -> Matrix<T, R, C> {
        Matrix(build!(i < R, j < C, self.0[i][0] * other.0[j][0]))
    }
}

macro_rules! lengths {
    ($($short:literal $long:literal,)*) => {$(
        impl<T: Copy> Matrix<T, $short, 1> {
            /// The vector with one more entry at its end.
            #[inline(always)]
            pub fn extend(self, last: T) -> Vector<T, $long> {
                Matrix(build!(i < $long, if i < $short { self.0[i] } else { [last] }))
            }
        }

        impl<T: Copy> Matrix<T, $long, 1> {
            /// The vector without its last entry.
            #[inline(always)]
            pub fn truncate(self) -> Vector<T, $short> {
                Matrix(build!(i < $short, self.0[i]))
            }
        }
    )*};
}

lengths! { 2 3, 3 4, }

impl<T: Real, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The same entries, with no derivative: in a formula, and for dual numbers.
    #[inline(always)]
    pub fn detach(self) -> Self {
        Self(build!(i < R, j < C, self.0[i][j].detach()))
    }
}

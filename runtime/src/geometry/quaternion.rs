//! Quaternions as rotations.

use crate::factor::closed::total;
use crate::math::arc_weights;
use crate::number::Peek;
use crate::number::parts::{larger, smaller};
use crate::{Element, Field, Mask, Matrix, Quaternion, Real, Vector, matrix};

impl<T: Real> Quaternion<T> {
    /// The right-handed rotation by `angle` radians about `axis`, which may have any length but zero.
    #[inline(always)]
    #[doc(alias = "rotation")]
    pub fn rotation_about(angle: T, axis: Vector<T, 3>) -> Self {
        let (sine, cosine) = (angle.widen() * <T::Wide>::HALF).sin_cos();
        let Matrix([[x], [y], [z]]) = axis.widen().with_length(sine);
        Self::narrow(Quaternion::new(x, y, z, cosine))
    }

    /// The unit quaternion of a rotation matrix, with `w >= 0`.
    ///
    /// A matrix with a scale or a shear gives the nearest rotation. A mirror gives NaN.
    #[inline(always)]
    pub fn from_rotation_matrix(matrix: Matrix<T, 3, 3>) -> Self {
        let m = matrix.widen();
        let (unit, is_rotation) = Self::best_fit(m);
        if is_rotation.everywhere() {
            return unit;
        }
        core::hint::cold_path();
        let nearest = out_of_line!(T, {
            let m = (!m.is_nearly_orthogonal()).when(inlined!(|| m.polar().orthogonal), m);
            let is_proper = m.column(0).cross(m.column(1)).dot(m.column(2)).greater(Element::ZERO);
            Self::of_rotation(Matrix::select(is_proper, m, Matrix::uniform(Real::from_f64(f64::NAN))))
        });
        Field::choose(is_rotation, unit, nearest)
    }

    /// [`from_rotation_matrix`](Self::from_rotation_matrix) of a rotation that may have a scale along each axis. A mirror,
    /// a shear and a matrix that is flat or not finite give `None`.
    #[inline]
    pub fn try_from_rotation_matrix(matrix: Matrix<T, 3, 3>) -> Option<Self>
    where
        T: Real<Mask = bool>,
    {
        Matrix::perpendicular_axes(matrix)
            .filter(|axes| axes.determinant().greater(Element::ZERO))
            .map(Self::of_rotation)
    }

    /// For a matrix that is known to be near a rotation.
    #[inline(always)]
    pub(crate) fn of_rotation(m: Matrix<T::Wide, 3, 3>) -> Self {
        Self::best_fit(m).0
    }

    /// Also says whether the matrix is so near a rotation that this has all its digits.
    #[inline(always)]
    fn best_fit(m: Matrix<T::Wide, 3, 3>) -> (Self, T::Mask) {
        let (Matrix([[a, b, c], [d, e, f], [g, h, i]]), one, number) = (m, <T::Wide>::ONE, <T::Wide>::from_f64);
        // For an exact rotation this is 4qqᵀ. Its column with the largest diagonal entry is never
        // small, half turns included.
        let outer = Matrix([
            [(one + a) - (e + i), b + d, c + g, h - f],
            [b + d, (one + e) - (a + i), f + h, c - g],
            [c + g, f + h, (one + i) - (a + e), d - b],
            [h - f, c - g, d - b, (one + a) + (e + i)],
        ]);
        // One step of power iteration moves it to the eigenvector, which is the best fit.
        let column = outer.dominant_column();
        let better = (column.transpose() * outer).transpose();
        let sign = Real::select(better[3].less(Element::ZERO), -one, one);
        let unit = Self::narrow(Quaternion::from_vector(better * (sign / better.dot(better).sqrt())));
        // With an eigenvalue of 4, squares that sum to 3 leave the other eigenvalues no room.
        let (residual, excess) = (better - column * number(4.0), total(m.component_mul(m)) - number(3.0));
        let tolerance = number(256.0) * <T::Wide>::EPSILON;
        (unit, (residual.dot(residual) + excess * excess).less(tolerance * tolerance))
    }

    /// The matrix of this rotation. The quaternion must have unit length.
    #[inline(always)]
    pub fn to_rotation_matrix(self) -> Matrix<T, 3, 3> {
        matrix! { let unit: Quaternion<T> = self; unit.to_rotation_matrix() }
    }

    /// Rotates a vector. The quaternion must have unit length.
    #[inline(always)]
    pub fn rotate(self, vector: Vector<T, 3>) -> Vector<T, 3> {
        matrix! { let unit: Quaternion<T> = self; let point: Vector<T, 3> = vector; unit.rotate(point) }
    }

    /// Turns from `self` at `t = 0` to `other` at `t = 1`, at constant speed and the short way
    /// round. Other values of `t` extrapolate. Both ends must have unit length.
    #[inline(always)]
    #[must_use]
    pub fn slerp(self, other: Self, t: T) -> Self {
        let (from, to, t) = (self.widen().to_vector(), other.widen().to_vector(), t.widen());
        // The sum and the difference are perpendicular, and give small angles without cancellation.
        let (sum, difference) = (from + to, from - to);
        let (a, b) = (sum.dot(sum), difference.dot(difference));
        let (middle, across) = arc_weights(larger(b, a), smaller(a, b), <T::Wide>::ONE - (t + t));
        // Negating `to`, for the short way round, exchanges the two.
        let (of_sum, of_difference) =
            (Real::select(a.less(b), across, middle), Real::select(a.less(b), middle, across));
        Self::narrow(Quaternion::from_vector(sum * of_sum + difference * of_difference))
    }
}

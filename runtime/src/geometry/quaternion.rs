//! Quaternions as rotations.

use crate::math::atan;
use crate::{Element, Mask, Matrix, Quaternion, Real, Vector, matrix};

impl<T: Real> Quaternion<T> {
    /// The right-handed rotation by `angle` radians about `axis`, which may have any length but zero.
    #[inline(always)]
    #[doc(alias = "rotation")]
    pub fn rotation_about(angle: T, axis: Vector<T, 3>) -> Self {
        let (sine, cosine) = (angle.widen() * <T::Wide>::HALF).sin_cos();
        let Matrix([[x], [y], [z]]) = axis.widen().normalize() * sine;
        Self::narrow(Quaternion::new(x, y, z, cosine))
    }

    /// The unit quaternion of a rotation matrix, with `w >= 0`.
    ///
    /// A matrix with a scale or a shear gives the nearest rotation. A mirror gives NaN.
    #[inline(always)]
    pub fn from_rotation_matrix(matrix: Matrix<T, 3, 3>) -> Self {
        let m = matrix.widen();
        let m = (!m.is_nearly_orthogonal()).when(inlined!(|| out_of_line!(T, m.polar().orthogonal)), m);
        let is_proper = m.column(0).cross(m.column(1)).dot(m.column(2)).greater(Element::ZERO);
        Self::of_rotation(Matrix::select(is_proper, m, Matrix::uniform(Real::from_f64(f64::NAN))))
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
    pub(crate) fn of_rotation(Matrix([[a, b, c], [d, e, f], [g, h, i]]): Matrix<T::Wide, 3, 3>) -> Self {
        let one = <T::Wide>::ONE;
        // For an exact rotation this is 4qqᵀ. Its column with the largest diagonal entry is never
        // small, half turns included.
        let outer = Matrix([
            [(one + a) - (e + i), b + d, c + g, h - f],
            [b + d, (one + e) - (a + i), f + h, c - g],
            [c + g, f + h, (one + i) - (a + e), d - b],
            [h - f, c - g, d - b, (one + a) + (e + i)],
        ]);
        // One step of power iteration moves it to the eigenvector, which is the best fit.
        let unit = Quaternion::from_vector((outer * outer.dominant_column()).normalize());
        Self::narrow(crate::Field::choose(unit.w.less(Element::ZERO), -unit, unit))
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
        let (zero, two) = (<T::Wide>::ZERO, <T::Wide>::TWO);
        let to = Matrix::select(from.dot(to).less(zero), -to, to);
        // The sum and the difference are perpendicular, and give small angles without cancellation.
        let (middle, across) = (to + from, to - from);
        let (cosine, sine) = (middle.magnitude(), across.magnitude());
        let (along, mut ahead) = (atan(sine / cosine) * (two * t - Element::ONE)).sin_cos();
        let mut weight = Real::select(sine.equal(zero), zero, along / sine);
        if const { T::MAY_CARRY_DERIVATIVES } {
            // The length of `across` has no derivative at zero, but a series in its square has.
            let (one, u, tangent_squared) =
                (<T::Wide>::ONE, two * t - Element::ONE, across.dot(across) / middle.dot(middle));
            let is_close = (tangent_squared * (one + u * u)).less(<T::Wide>::EPSILON.sqrt() / (two * two));
            let series = one - tangent_squared * (two + u * u) / Real::from_f64(6.0);
            ahead = Real::select(is_close, one - tangent_squared * u * u / two, ahead);
            weight = Real::select(is_close, u / cosine * series, weight);
        }
        Self::narrow(Quaternion::from_vector(middle * (ahead / cosine) + across * weight))
    }
}

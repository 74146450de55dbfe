//! Translation, rotation and scale.

use super::Rotation3;
use super::directions::unit_cross;
use crate::number::Peek;
use crate::number::parts::all_finite;
use crate::{Element, Mask, Matrix, Quaternion, Real, Vector};

/// Scales along the axes, then rotates, then translates, as a node of a glTF scene does.
///
/// ```
/// use smallmatrix::geometry::Transform;
/// use smallmatrix::vector;
///
/// let node = Transform { scale: vector![-2.0, 0.5, 1.0], ..Transform::default() };
/// assert_eq!(node.to_matrix().transform_point(vector![1.0, 2.0, 3.0]), vector![-2.0, 1.0, 3.0]);
/// assert_eq!(Transform::from_matrix(node.to_matrix()), node);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Transform<T> {
    /// Where the origin goes.
    pub translation: Vector<T, 3>,
    /// What acts after the scale.
    pub rotation: Rotation3<T>,
    /// The factor along each axis. It may be zero or negative.
    pub scale: Vector<T, 3>,
}

impl<T: Real> Transform<T> {
    /// The homogeneous matrix that does the same.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn to_matrix(self) -> Matrix<T, 4, 4> {
        let (rotation, scale) = (self.rotation.0.widen().to_rotation_matrix(), self.scale.widen());
        let mut matrix = Matrix::translation(self.translation);
        matrix.set_slice::<0, 0, 3, 3>(Matrix::narrow(Matrix(build!(i < 3, j < 3, rotation.0[i][j] * scale.0[j][0]))));
        matrix
    }

    /// Undoes [`to_matrix`](Self::to_matrix). A mirrored matrix gets a negative scale along x. Where a scale is zero, the
    /// rotation is one of those that give the same matrix.
    ///
    /// The last row is ignored. A shear cannot be kept, so such a matrix gives its nearest rotation and the stretch
    /// along each axis.
    #[cfg_attr(not(unoptimised), inline(always))]
    #[must_use]
    #[doc(alias = "to_scale_rotation_translation", alias = "decompose")]
    pub fn from_matrix(matrix: Matrix<T, 4, 4>) -> Self {
        let (linear, identity) = (matrix.slice::<0, 0, 3, 3>().widen(), Matrix::<T::Wide, 3, 3>::identity());
        let found = build!(k < 3, linear.column(k).try_normalize_masked());
        let mut axes = build!(k < 3, Matrix::select(found[k].1, found[k].0, identity.column(k)));
        each!(k < 3, {
            if !found[k].1.everywhere() {
                axes[k] = Matrix::select(found[k].1, axes[k], unit_cross(axes[(k + 1) % 3], axes[(k + 2) % 3]));
            }
        });
        let is_mirrored = axes[0].dot(axes[1].cross(axes[2])).less(Element::ZERO);
        let [x, y, z] = build!(k < 3, linear.column(k).magnitude());
        axes[0] = Matrix::select(is_mirrored, -axes[0], axes[0]);
        let (axes, scale) = (Matrix::from_columns(axes), Matrix([[Real::select(is_mirrored, -x, x)], [y], [z]]));
        let (axes, scale) = (!axes.is_nearly_orthogonal()).when(
            inlined!(|| {
                let signs = Matrix([
                    [Real::select(is_mirrored, -<T::Wide>::ONE, Element::ONE)],
                    [Element::ONE],
                    [Element::ONE],
                ]);
                let polar = (linear * Matrix::<_, 3, 3>::from_diagonal(signs)).polar_rotation();
                (polar.orthogonal, polar.symmetric.diagonal().component_mul(signs))
            }),
            (axes, scale),
        );
        let rotation = Rotation3(Quaternion::of_rotation(axes));
        Self { translation: matrix.slice::<0, 3, 3, 1>(), rotation, scale: Matrix::narrow(scale) }
    }

    /// The same, but `None` for what a transform cannot hold: a shear, a last row other than `0 0 0 1`, or a number that is
    /// not finite. It can hold a mirror.
    #[inline]
    #[must_use]
    pub fn try_from_matrix(matrix: Matrix<T, 4, 4>) -> Option<Self>
    where
        T: Real<Mask = bool>,
    {
        let stray = (matrix.row(3) - Matrix::<T, 4, 4>::identity().row(3)).magnitude();
        let is_affine = all_finite(&matrix.0) && stray.less(T::from_f64(8.0) * T::EPSILON);
        Matrix::perpendicular_axes(matrix.slice::<0, 0, 3, 3>())
            .filter(|_| is_affine)
            .map(|_| Self::from_matrix(matrix))
    }
}

/// The one that moves nothing.
impl<T: Real> Default for Transform<T> {
    #[inline(always)]
    fn default() -> Self {
        Self { translation: Matrix::zero(), rotation: Rotation3::identity(), scale: Matrix::ones() }
    }
}

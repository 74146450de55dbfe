//! Rotations and rigid motions of the plane.

use crate::expansion::Record;
use crate::{Element, Matrix, Real, Vector, matrix};

/// A rotation of the plane, stored as its cosine and its sine. Its tangent is its angle, counterclockwise in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Rotation2<T> {
    pub(crate) cos: T,
    pub(crate) sin: T,
}

/// A rotation, and then a translation, of the plane. Its tangent is the angle, then x and y.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Pose2<T> {
    /// What acts on a point first.
    pub rotation: Rotation2<T>,
    /// Where the origin goes.
    pub translation: Vector<T, 2>,
}

#[doc(hidden)]
#[macro_export]
macro_rules! __rotation2 {
    ([$($resume:tt)*] $($rest:tt)*) => { $($resume)*! { "Rotation2" $($rest)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __pose2 {
    ([$($resume:tt)*] $($rest:tt)*) => { $($resume)*! { "Pose2" $($rest)* } };
}

#[doc(hidden)]
pub use crate::{__pose2 as Pose2, __rotation2 as Rotation2};

group!(Rotation2, tangent: T, point: Vector<T, 2>, matrix: Matrix<T, 2, 2>, adjoint: Matrix<T, 1, 1>);
group!(Pose2, tangent: Vector<T, 3>, point: Vector<T, 2>, matrix: Matrix<T, 3, 3>, adjoint: Matrix<T, 3, 3>);

impl<T: Real> Rotation2<T> {
    /// The rotation that is nearest to `matrix`. A mirror gives NaN.
    #[inline(always)]
    #[must_use]
    pub fn from_matrix(Matrix([[a, b], [c, d]]): Matrix<T, 2, 2>) -> Self {
        // A matrix is a scaled rotation plus a scaled mirror, and the larger of the two gives its determinant the sign.
        let (turn, mirror) = (Vector::from([a + d, c - b]), Vector::from([a - d, c + b]));
        Self::from_numbers(
            Matrix::select(turn.magnitude().less(mirror.magnitude()), Matrix::zero(), turn).normalize().into(),
        )
    }

    /// The same, but `None` for a mirror, a shear, and a matrix that is flat or not finite. A scale is dropped.
    #[inline]
    #[must_use]
    pub fn try_from_matrix(matrix: Matrix<T, 2, 2>) -> Option<Self>
    where
        T: Real<Mask = bool>,
    {
        let axes = Matrix::perpendicular_axes(matrix).filter(|axes| axes.determinant().greater(Element::ZERO))?;
        Some(Self::from_matrix(Matrix::narrow(axes)))
    }
}

impl<T> Pose2<T> {
    /// Rotates, and then translates.
    #[inline(always)]
    #[must_use]
    pub const fn new(rotation: Rotation2<T>, translation: Vector<T, 2>) -> Self {
        Self { rotation, translation }
    }
}

//! Rotations and rigid motions of space.

use crate::{Matrix, Quaternion, Real, Vector, matrix};

/// A rotation of space, stored as a unit quaternion. Its tangent is its axis times its angle in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Rotation3<T>(pub(crate) Quaternion<T>);

/// A rotation, and then a translation, of space. Its tangent is three numbers of rotation, then three of translation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Pose3<T> {
    /// What acts on a point first.
    pub rotation: Rotation3<T>,
    /// Where the origin goes.
    pub translation: Vector<T, 3>,
}

#[doc(hidden)]
#[macro_export]
macro_rules! __rotation3 {
    ([$($resume:tt)*] $($rest:tt)*) => { $($resume)*! { "Rotation3" $($rest)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __pose3 {
    ([$($resume:tt)*] $($rest:tt)*) => { $($resume)*! { "Pose3" $($rest)* } };
}

#[doc(hidden)]
pub use crate::{__pose3 as Pose3, __rotation3 as Rotation3};

group!(Rotation3, tangent: Vector<T, 3>, point: Vector<T, 3>, matrix: Matrix<T, 3, 3>, adjoint: Matrix<T, 3, 3>);
group!(Pose3, tangent: Vector<T, 6>, point: Vector<T, 3>, matrix: Matrix<T, 4, 4>, adjoint: Matrix<T, 6, 6>);

impl<T: Real> Rotation3<T> {
    /// The rotation of a quaternion, which may have any length but zero.
    #[inline(always)]
    #[must_use]
    pub fn from_quaternion(quaternion: Quaternion<T>) -> Self {
        Self(quaternion.try_normalize_masked().0)
    }

    /// The rotation of a rotation matrix. One with a scale or a shear gives the nearest, and a mirror gives NaN.
    #[inline(always)]
    #[must_use]
    pub fn from_matrix(matrix: Matrix<T, 3, 3>) -> Self {
        Self(Quaternion::from_rotation_matrix(matrix))
    }

    /// The same, but `None` for a mirror, a shear, and a matrix that is flat or not finite. A scale is dropped.
    #[inline]
    #[must_use]
    pub fn try_from_matrix(matrix: Matrix<T, 3, 3>) -> Option<Self>
    where
        T: Real<Mask = bool>,
    {
        Quaternion::try_from_rotation_matrix(matrix).map(Self)
    }

    /// One of the two unit quaternions of this rotation.
    #[inline(always)]
    #[must_use]
    pub const fn to_quaternion(self) -> Quaternion<T> {
        self.0
    }
}

impl<T> Pose3<T> {
    /// Rotates, and then translates.
    #[inline(always)]
    #[must_use]
    pub const fn new(rotation: Rotation3<T>, translation: Vector<T, 3>) -> Self {
        Self { rotation, translation }
    }
}

//! nalgebra, which stores columns. Entry `(i, j)` stays entry `(i, j)`.

use super::both_ways;
use crate::expansion::Record;
use crate::geometry::{Pose2, Pose3, Rotation2, Rotation3};
use crate::{Complex, Matrix, Quaternion, Real};
use nalgebra::{ArrayStorage, Isometry2, Isometry3, SMatrix, Scalar, Translation, Unit, UnitComplex, UnitQuaternion};

both_ways!(
    [T: Scalar + Copy, const R: usize, const C: usize]
    |m: Matrix<T, R, C>| Self::from_array_storage(ArrayStorage(m.transpose().0)),
    |m: SMatrix<T, R, C>| Self::from_columns(m.data.0)
);

both_ways!(
    [T: Scalar + Copy]
    |q: Quaternion<T>| Self::new(q.w, q.x, q.y, q.z),
    |q: nalgebra::Quaternion<T>| q.coords.data.0[0].into()
);

both_ways!(
    [T: Scalar + Real]
    |r: Rotation2<T>| { let [re, im] = r.to_numbers(); Unit::new_unchecked(Complex { re, im }) },
    |z: UnitComplex<T>| Self::from_numbers([z.re, z.im])
);

both_ways!(
    [T: Scalar + Real]
    |r: Rotation3<T>| Unit::new_unchecked(r.to_quaternion().into()),
    |q: UnitQuaternion<T>| Self::from_numbers(q.coords.data.0[0])
);

macro_rules! rotations_and_poses {
    ($($size:literal $rotation:ident $pose:ident $isometry:ident)*) => {$(
        both_ways!(
            [T: Scalar + Real]
            |r: $rotation<T>| Self::from_matrix_unchecked(r.to_matrix().into()),
            |r: nalgebra::Rotation<T, $size>| Self::from_matrix(r.into_inner().into())
        );
        both_ways!(
            [T: Scalar + Real]
            |p: $pose<T>| Self { rotation: p.rotation.into(), translation: Translation { vector: p.translation.into() } },
            |p: $isometry<T>| Self::new(p.rotation.into(), p.translation.vector.into())
        );
    )*};
}

rotations_and_poses!(2 Rotation2 Pose2 Isometry2 3 Rotation3 Pose3 Isometry3);

//! mint. Entry `(i, j)` stays entry `(i, j)`, whichever way the mint type stores it.

use super::both_ways;
use crate::geometry::{Pose2, Pose3, Rotation2, Rotation3};
use crate::{Matrix, Quaternion, Real, Vector};
use mint::IntoMint;

macro_rules! vectors {
    ($($length:literal $vector:ident $($point:ident)?,)*) => {$(
        both_ways!([T: Copy] |v: Vector<T, $length>| <[T; $length]>::from(v).into(), |v: mint::$vector<T>| Into::<[T; $length]>::into(v).into());
        $(both_ways!([T: Copy] |v: Vector<T, $length>| <[T; $length]>::from(v).into(), |v: mint::$point<T>| Into::<[T; $length]>::into(v).into());)?

        impl<T: Copy> IntoMint for Vector<T, $length> {
            type MintType = mint::$vector<T>;
        }
    )*};
}

vectors!(2 Vector2 Point2, 3 Vector3 Point3, 4 Vector4,);

macro_rules! matrices {
    ($($rows:literal $columns:literal $by_rows:ident $by_columns:ident,)*) => {$(
        both_ways!([T: Copy] |m: Matrix<T, $rows, $columns>| m.0.into(), |m: mint::$by_rows<T>| Self(m.into()));
        both_ways!([T: Copy] |m: Matrix<T, $rows, $columns>| m.transpose().0.into(), |m: mint::$by_columns<T>| Matrix(m.into()).transpose());

        impl<T: Copy> IntoMint for Matrix<T, $rows, $columns> {
            type MintType = mint::$by_rows<T>;
        }
    )*};
}

matrices! {
    2 2 RowMatrix2 ColumnMatrix2,
    2 3 RowMatrix2x3 ColumnMatrix2x3,
    2 4 RowMatrix2x4 ColumnMatrix2x4,
    3 2 RowMatrix3x2 ColumnMatrix3x2,
    3 3 RowMatrix3 ColumnMatrix3,
    3 4 RowMatrix3x4 ColumnMatrix3x4,
    4 2 RowMatrix4x2 ColumnMatrix4x2,
    4 3 RowMatrix4x3 ColumnMatrix4x3,
    4 4 RowMatrix4 ColumnMatrix4,
}

both_ways!([T: Copy] |q: Quaternion<T>| q.to_array().into(), |q: mint::Quaternion<T>| Self::new(q.v.x, q.v.y, q.v.z, q.s));

impl<T: Copy> IntoMint for Quaternion<T> {
    type MintType = mint::Quaternion<T>;
}

both_ways!([T: Real] |r: Rotation3<T>| r.to_quaternion().into(), |q: mint::Quaternion<T>| Self::from_quaternion(q.into()));
both_ways!([T: Real] |r: Rotation2<T>| r.to_matrix().into(), |m: mint::RowMatrix2<T>| Self::from_matrix(m.into()));

/// A pose is the top rows of its matrix. One that is not rigid gives the nearest rotation.
macro_rules! poses {
    ($($pose:ident $matrix:ident $rows:literal $columns:literal $rotation:path,)*) => {$(
        both_ways!(
            [T: Real]
            |p: $pose<T>| p.to_matrix().slice::<0, 0, $rows, $columns>().into(),
            |m: mint::$matrix<T>| {
                let m = Matrix::<T, $rows, $columns>::from(m);
                Self::new($rotation(m.slice::<0, 0, $rows, $rows>()), m.column($rows))
            }
        );
    )*};
}

poses!(Pose2 RowMatrix2x3 2 3 Rotation2::from_matrix, Pose3 RowMatrix3x4 3 4 Rotation3::from_matrix,);

//! glam, which stores columns. Entry `(i, j)` stays entry `(i, j)`.

use super::both_ways;
use crate::geometry::{Pose2, Pose3, Rotation2, Rotation3};
use crate::{Matrix, Quaternion, Vector};

macro_rules! dense {
    ($number:ty: $($vector:ident $length:literal),*; $($matrix:ident $size:literal),*; $($quaternion:ident)?) => {
        $(both_ways!([] |v: Vector<$number, $length>| Self::from_array(v.into()), |v: glam::$vector| v.to_array().into());)*
        $(both_ways!(
            []
            |m: Matrix<$number, $size, $size>| Self::from_cols_array_2d(&m.transpose().0),
            |m: glam::$matrix| Self::from_columns(m.to_cols_array_2d())
        );)*
        $(both_ways!([] |q: Quaternion<$number>| Self::from_array(q.to_array()), |q: glam::$quaternion| q.to_array().into());)?
    };
}

/// glam has no type for a pose. An affine map that is not rigid gives the nearest rotation.
macro_rules! geometry {
    ($number:ty: $quaternion:ident $plane:ident $affine2:ident; $($affine3:ident)*) => {
        both_ways!([] |r: Rotation3<$number>| r.to_quaternion().into(), |q: glam::$quaternion| Self::from_quaternion(q.into()));
        both_ways!([] |r: Rotation2<$number>| r.to_matrix().into(), |m: glam::$plane| Self::from_matrix(m.into()));
        both_ways!(
            []
            |p: Pose2<$number>| Self { matrix2: p.rotation.into(), translation: p.translation.into() },
            |a: glam::$affine2| Self::new(a.matrix2.into(), a.translation.into())
        );
        $(both_ways!(
            []
            |p: Pose3<$number>| Self { matrix3: p.rotation.to_matrix().into(), translation: p.translation.into() },
            |a: glam::$affine3| Self::new(Rotation3::from_matrix(a.matrix3.into()), a.translation.into())
        );)*
    };
}

macro_rules! versions {
    ($($feature:literal $name:ident,)*) => {$(
        #[cfg(feature = $feature)]
        const _: () = {
            use ::$name as glam;

            dense!(f32: Vec2 2, Vec3 3, Vec3A 3, Vec4 4; Mat2 2, Mat3 3, Mat3A 3, Mat4 4; Quat);
            dense!(f64: DVec2 2, DVec3 3, DVec4 4; DMat2 2, DMat3 3, DMat4 4; DQuat);
            geometry!(f32: Quat Mat2 Affine2; Affine3 Affine3A);
            geometry!(f64: DQuat DMat2 DAffine2; DAffine3);
        };
    )*};
}

versions! { "glam" glam, "glam-033" glam_033, "glam-032" glam_032, }

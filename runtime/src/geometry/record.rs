//! The types that are made of numbers, but are neither scalars nor matrices.

use super::{Pose2, Pose3, Rotation2, Rotation3, Transform};
use crate::expansion::{HasElement, Record};
use crate::{Matrix, Orthographic, Perspective, Quaternion};

/// The fields are both the pattern that takes a value apart and the literal that builds one.
macro_rules! records {
    ($($count:literal $numbers:tt $type:ident $fields:tt)*) => {$(
        impl<T: Copy> Record<$count> for $type<T> {
            type Number = T;

            #[inline(always)]
            fn to_numbers(self) -> [T; $count] {
                let Self $fields = self;
                $numbers
            }

            #[inline(always)]
            fn from_numbers($numbers: [T; $count]) -> Self {
                Self $fields
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T> HasElement for $type<T> {
            type Of = T;
        }
    )*};
}

records! {
    4 [x, y, z, w] Quaternion { x, y, z, w }
    2 [cos, sin] Rotation2 { cos, sin }
    4 [x, y, z, w] Rotation3(Quaternion { x, y, z, w })
    4 [cos, sin, x, y] Pose2 { rotation: Rotation2 { cos, sin }, translation: Matrix([[x], [y]]) }
    7 [x, y, z, w, a, b, c] Pose3 { rotation: Rotation3(Quaternion { x, y, z, w }), translation: Matrix([[a], [b], [c]]) }
    10 [a, b, c, x, y, z, w, d, e, f] Transform {
        translation: Matrix([[a], [b], [c]]), rotation: Rotation3(Quaternion { x, y, z, w }), scale: Matrix([[d], [e], [f]])
    }
    4 [fov_y, aspect, near, far] Perspective { fov_y, aspect, near, far }
    6 [left, right, bottom, top, near, far] Orthographic { left, right, bottom, top, near, far }
}

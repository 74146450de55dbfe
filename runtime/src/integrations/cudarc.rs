//! cudarc, so that its own calls allocate, copy and pass our types.

use crate::geometry::{Pose2, Pose3, Rotation2, Rotation3};
use crate::{Array, Matrix, Quaternion, Tf32};
use cudarc::driver::{DeviceRepr, ValidAsZeroBits};

macro_rules! made_of_numbers {
    ($marker:ident for $([$($generics:tt)*] $type:ty),*) => {$(
        // SAFETY: the type is `repr(transparent)` or `repr(C)` over values of `T` alone, and no unsafe code relies on
        // what they are.
        unsafe impl<T: $marker, $($generics)*> $marker for $type {}
    )*};
}

made_of_numbers!(DeviceRepr for [const R: usize, const C: usize] Matrix<T, R, C>, [const N: usize] Array<T, N>, [] Quaternion<T>);
made_of_numbers!(DeviceRepr for [] Rotation2<T>, [] Rotation3<T>, [] Pose2<T>, [] Pose3<T>);
made_of_numbers!(ValidAsZeroBits for [const R: usize, const C: usize] Matrix<T, R, C>, [const N: usize] Array<T, N>, [] Quaternion<T>);

// SAFETY: it is a transparent `f32`.
unsafe impl DeviceRepr for Tf32 {}
// SAFETY: as above, and zero is a `Tf32`.
unsafe impl ValidAsZeroBits for Tf32 {}

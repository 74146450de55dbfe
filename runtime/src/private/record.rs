//! The types that a formula knows and that are neither scalars nor matrices.

use super::HasElement;
use crate::Quaternion;
use crate::geometry::{Pose2, Pose3, Rotation2, Rotation3};

/// A type that is `N` numbers, in the order of its memory.
pub trait Record<const N: usize>: Copy {
    type Number;

    fn to_numbers(self) -> [Self::Number; N];
    fn from_numbers(numbers: [Self::Number; N]) -> Self;
}

impl<T: Copy> Record<4> for Quaternion<T> {
    type Number = T;

    #[inline(always)]
    fn to_numbers(self) -> [T; 4] {
        self.to_array()
    }

    #[inline(always)]
    fn from_numbers(numbers: [T; 4]) -> Self {
        numbers.into()
    }
}

macro_rules! have_elements {
    ($($type:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> HasElement for $type<T> {
            type Of = T;
        }
    )*};
}

have_elements!(Quaternion Rotation2 Rotation3 Pose2 Pose3);

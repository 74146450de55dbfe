//! The library's own types as items.

use super::words::added;
use super::{Fingerprint, Item, Kind, OnlyNumbers, Outline, Retract};
use crate::expansion::Record;
use crate::geometry::{Pose2, Pose3, Rotation2, Rotation3, Transform};
use crate::{Matrix, Orthographic, Perspective, Quaternion, Real, Vector};

/// A type that is laid out as an array.
macro_rules! like_array {
    ($([$($generics:tt)*] $type:ty, $with:ty, $array:ty, $from:path, $to:path, { $($more:tt)* };)*) => {$(
        impl<T: Real, $($generics)*> Item for $type {
            type Number = T;
            type With<U: Real> = $with;
            $($more)*

            const WORDS: usize = <$array>::WORDS;
            // SAFETY: its only fields are those numbers.
            const ONLY_NUMBERS: OnlyNumbers<Self> = unsafe { OnlyNumbers::when(true) };
            const FINGERPRINT: Fingerprint = <$array>::FINGERPRINT;
            const OUTLINE: Outline = {
                let [rows, columns] = if let Some(axes) = Self::TENSOR_AXES { axes } else { [Self::WORDS, 1] };
                Outline::Matrix { rows, columns, kind: Kind::Number, stride: size_of::<T>() }
            };
            const HAS_LANES: bool = true;

            #[inline(always)]
            fn lift<U: Real>(item: Self, at: usize, word: &mut impl FnMut(usize, T) -> U) -> $with {
                $from(<$array>::lift($to(item), at, word))
            }

            #[inline(always)]
            fn lower<U: Real>(value: $with, at: usize, visit: &mut impl FnMut(usize, U)) {
                <$array>::lower($to(value), at, visit);
            }

            #[inline(always)]
            fn rebuild(_: Option<Self>, number: &mut impl FnMut(usize, ()) -> T) -> Self {
                $from(<$array>::rebuild(None, number))
            }
        }
    )*};
}

macro_rules! added {
    () => {
        #[inline(always)]
        fn stepped(item: Self, step: &[T]) -> Self {
            added(item, step)
        }
    };
}

macro_rules! tangent {
    ($size:literal, |$item:ident, $step:ident| $moved:expr) => {
        const TANGENT: usize = $size;

        #[inline(always)]
        fn stepped($item: Self, step: &[T]) -> Self {
            let $step = Vector::from(build!(k < $size, step[k]));
            $moved
        }
    };
}

like_array! {
    [const R: usize, const C: usize] Matrix<T, R, C>, Matrix<U, R, C>, [[T; C]; R], Matrix::new, Matrix::to_array, { const TENSOR_AXES: Option<[usize; 2]> = Some([R, C]); added!(); };
    [] Quaternion<T>, Quaternion<U>, [T; 4], Record::from_numbers, Record::to_numbers, { added!(); };
    [] Rotation2<T>, Rotation2<U>, [T; 2], Record::from_numbers, Record::to_numbers, { tangent!(1, |x, v| x.retract(v[0])); };
    [] Rotation3<T>, Rotation3<U>, [T; 4], Record::from_numbers, Record::to_numbers, { tangent!(3, |x, v| x.retract(v)); };
    [] Pose2<T>, Pose2<U>, [T; 4], Record::from_numbers, Record::to_numbers, { tangent!(3, |x, v| x.retract(v)); };
    [] Pose3<T>, Pose3<U>, [T; 7], Record::from_numbers, Record::to_numbers, { tangent!(6, |x, v| x.retract(v)); };
    [] Transform<T>, Transform<U>, [T; 10], Record::from_numbers, Record::to_numbers, { tangent!(9, |x, v| {
        let (translation, rotation, scale) = (x.translation, x.rotation, x.scale).retract(v);
        Self { translation, rotation, scale }
    }); };
    [] Perspective<T>, Perspective<U>, [T; 4], Record::from_numbers, Record::to_numbers, { added!(); };
    [] Orthographic<T>, Orthographic<U>, [T; 6], Record::from_numbers, Record::to_numbers, { added!(); };
}

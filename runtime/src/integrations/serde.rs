//! serde. A matrix is a sequence of rows, each a sequence of entries, so every format records the
//! shape. An array, a quaternion (x, y, z, w), a rotation, a pose and a bit array are flat sequences;
//! a `Tf32` is an `f32`.

use crate::expansion::Record;
use crate::geometry::{Pose2, Pose3, Rotation2, Rotation3};
use crate::{Array, BitArray, Matrix, Quaternion, Real, Tf32, Vector};
use core::fmt;
use core::marker::PhantomData;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The first `N` values of a sequence, and how many it had.
struct Counted<T, const N: usize> {
    values: [Option<T>; N],
    count: usize,
}

impl<T, const N: usize> Counted<T, N> {
    fn exact(self) -> Option<[T; N]> {
        (self.count == N).then(|| self.values.map(|value| value.unwrap_or_else(|| unreachable!("all were read"))))
    }
}

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for Counted<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Counter<T, const N: usize>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>, const N: usize> Visitor<'de> for Counter<T, N> {
            type Value = Counted<T, N>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "a sequence of length {N}")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
                let mut counted = Counted { values: [const { None }; N], count: 0 };
                while let Some(value) = sequence.next_element()? {
                    if let Some(slot) = counted.values.get_mut(counted.count) {
                        *slot = Some(value);
                    }
                    counted.count += 1;
                }
                Ok(counted)
            }
        }

        deserializer.deserialize_seq(Counter(PhantomData))
    }
}

impl<T: Serialize, const R: usize, const C: usize> Serialize for Matrix<T, R, C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(<[T; C]>::as_slice))
    }
}

impl<'de, T: Deserialize<'de>, const R: usize, const C: usize> Deserialize<'de> for Matrix<T, R, C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Counted::<Counted<T, C>, R>::deserialize(deserializer)?;
        let mut lengths = rows.values.iter().flatten().map(|row| row.count).enumerate();
        let (height, width) = (rows.count, lengths.next().map_or(if R == 0 { C } else { 0 }, |(_, length)| length));
        if let Some((row, length)) = lengths.find(|&(_, length)| length != width) {
            return Err(Error::custom(format_args!(
                "expected a {R}x{C} matrix, but row 0 has {width} entries and row {row} has {length}"
            )));
        }
        let rows = rows
            .exact()
            .filter(|_| width == C)
            .and_then(|rows| Counted { values: rows.map(Counted::exact), count: R }.exact());
        rows.map(Self)
            .ok_or_else(|| Error::custom(format_args!("expected a {R}x{C} matrix, found a {height}x{width} one")))
    }
}

macro_rules! flat {
    ($([$($element:ident)?] [$($generics:tt)*] $type:ty, [$number:ty; $length:tt];)*) => {$(
        impl<$($element: Serialize + Copy,)? $($generics)*> Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.to_array())
            }
        }

        impl<'de, $($element: Deserialize<'de>,)? $($generics)*> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let counted = Counted::<$number, $length>::deserialize(deserializer)?;
                let count = counted.count;
                counted.exact().map(Self::from).ok_or_else(|| Error::custom(format_args!("expected {} values, found {count}", $length)))
            }
        }
    )*};
}

flat! {
    [T] [const N: usize] Array<T, N>, [T; N];
    [T] [] Quaternion<T>, [T; 4];
    [] [const N: usize, const BYTES: usize] BitArray<N, BYTES>, [bool; N];
}

/// The first `$unit` numbers have a length of one.
macro_rules! geometry {
    ($($type:ident $length:literal $unit:literal,)*) => {$(
        impl<T: Serialize + Copy> Serialize for $type<T> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.to_numbers())
            }
        }

        impl<'de, T: Deserialize<'de> + Real<Mask = bool>> Deserialize<'de> for $type<T> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut numbers = Array::<T, $length>::deserialize(deserializer)?.to_array();
                let rotation = Vector::<T, $unit>::from_fn(|k, _| numbers[k]);
                // What we wrote keeps its bits. What was typed with a few digits becomes a true rotation.
                if !(rotation.norm_squared() - T::ONE).abs().less(T::EPSILON.sqrt()) {
                    let unit = rotation.try_normalize().ok_or_else(|| Error::custom("a rotation cannot be zero, infinite or NaN"))?;
                    numbers[..$unit].copy_from_slice(unit.as_slice());
                }
                Ok(Self::from_numbers(numbers))
            }
        }
    )*};
}

geometry!(Rotation2 2 2, Rotation3 4 4, Pose2 4 2, Pose3 7 4,);

impl Serialize for Tf32 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f32(self.to_f32())
    }
}

impl<'de> Deserialize<'de> for Tf32 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        f32::deserialize(deserializer).map(Self::from_f32)
    }
}

//! The short methods of vectors and transforms, and the fields `x`, `y`, `z` and `w`.
//!
//! Use them on any [`Matrix`]; there is nothing to import. They are listed on [`Everyday`], to which a matrix dereferences.
//! That way a method of the same name in a trait of your own comes first.
//!
//! ```
//! use smallmatrix::{Matrix4x4, vector};
//!
//! let mut v = vector![3.0, 0.0, 0.0];
//! v.y = 4.0;
//! assert_eq!(v.normalize(), vector![0.6, 0.8, 0.0]);
//! assert_eq!(Matrix4x4::translation(v).transform_point(v).truncate(), vector![6.0, 8.0]);
//! ```

mod fields;
mod transforms;
mod vectors;

pub use fields::{W, Xy, Z};

use crate::Matrix;
use core::ops::{Deref, DerefMut};

/// More methods of [`Matrix`]. Call them on the matrix itself.
#[derive(Debug)]
#[repr(transparent)]
pub struct Everyday<T, const R: usize, const C: usize>(Matrix<T, R, C>);

/// `Deref` and `DerefMut` between two types that are both laid out as the same array of `T`.
macro_rules! seen_as {
    ($type:ident => $target:ty $(, $($bounds:tt)*)?) => {
        impl<T, const R: usize, const C: usize> Deref for $type<T, R, C> $($($bounds)*)? {
            type Target = $target;

            #[inline(always)]
            fn deref(&self) -> &$target {
                // SAFETY: each type is `repr(transparent)` or `repr(C)` over equally many `T`, with no invariant.
                unsafe { &*(&raw const *self).cast() }
            }
        }

        impl<T, const R: usize, const C: usize> DerefMut for $type<T, R, C> $($($bounds)*)? {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut $target {
                // SAFETY: as in `deref`.
                unsafe { &mut *(&raw mut *self).cast() }
            }
        }
    };
}
use seen_as;

seen_as!(Matrix => Everyday<T, R, C>);

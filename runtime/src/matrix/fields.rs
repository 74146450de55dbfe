//! Names for the entries of short vectors.
//!
//! Each struct has one `Deref`. With one for each length, the compiler would refuse any method call on a matrix whose
//! size it has yet to infer.

use crate::Matrix;
use core::ops::{Deref, DerefMut};

/// The first two entries of a row or a column of up to four.
#[derive(Debug)]
#[repr(C)]
pub struct Xy<T, Rest> {
    /// Entry 0.
    pub x: T,
    /// Entry 1.
    pub y: T,
    rest: Rest,
}

/// The third entry.
#[derive(Debug)]
#[repr(C)]
pub struct Z<T, Rest> {
    /// Entry 2.
    pub z: T,
    rest: Rest,
}

/// The fourth entry.
#[derive(Debug)]
#[repr(C)]
pub struct W<T> {
    /// Entry 3.
    pub w: T,
}

pub trait Short<const R: usize, const C: usize> {
    /// The entries after `y`.
    type Rest<T>;
}

macro_rules! lengths {
    ($($length:literal $rest:ty,)*) => {$(
        impl Short<$length, 1> for () {
            type Rest<T> = $rest;
        }

        impl Short<1, $length> for () {
            type Rest<T> = $rest;
        }
    )*};
}

lengths! { 2 (), 3 Z<T, ()>, 4 Z<T, W<T>>, }

/// The fields `x`, `y`, `z` and `w` of a row or a column of two to four entries.
impl<T, const R: usize, const C: usize> Deref for Matrix<T, R, C>
where
    (): Short<R, C>,
{
    type Target = Xy<T, <() as Short<R, C>>::Rest<T>>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: both types are `repr(transparent)` or `repr(C)` over equally many `T`, with no invariant.
        unsafe { &*(&raw const *self).cast() }
    }
}

impl<T, const R: usize, const C: usize> DerefMut for Matrix<T, R, C>
where
    (): Short<R, C>,
{
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        // SAFETY: as in `deref`.
        unsafe { &mut *(&raw mut *self).cast() }
    }
}

macro_rules! then {
    ([$($generics:tt)*] $type:ident<$rest:ty>) => {
        impl<$($generics)*> Deref for $type<T, $rest> {
            type Target = $rest;

            #[inline(always)]
            fn deref(&self) -> &$rest {
                &self.rest
            }
        }

        impl<$($generics)*> DerefMut for $type<T, $rest> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut $rest {
                &mut self.rest
            }
        }
    };
}

then!([T, Rest] Xy<Z<T, Rest>>);
then!([T] Z<W<T>>);

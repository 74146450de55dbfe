//! Names for the entries of short vectors.
//!
//! Each struct has one `Deref`. With one for each length, the compiler would refuse any method call on a matrix whose
//! size it has yet to infer.

use super::{Everyday, seen_as};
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

seen_as!(Everyday => Xy<T, <() as Short<R, C>>::Rest<T>>, where (): Short<R, C>);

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

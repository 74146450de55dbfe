//! Finds the types that hold an address, which means nothing on the other side of a launch.

#![allow(missing_docs, reason = "only expansions use it")]

use core::marker::PhantomData;

pub auto trait HoldsNoAddress {}

impl<T: ?Sized> !HoldsNoAddress for &T {}
impl<T: ?Sized> !HoldsNoAddress for &mut T {}
impl<T: ?Sized> !HoldsNoAddress for *const T {}
impl<T: ?Sized> !HoldsNoAddress for *mut T {}
impl<T: ?Sized> HoldsNoAddress for PhantomData<T> {}

macro_rules! functions {
    ($($first:ident $($rest:ident)*)?) => {
        impl<Output, $($first, $($rest),*)?> !HoldsNoAddress for fn($($first, $($rest),*)?) -> Output {}
        $(functions!($($rest)*);)?
    };
}

functions!(A B C D E F G H);

/// For a concrete type, `Contents::<T>::HAS_ADDRESS` is the inherent constant if that applies, and
/// otherwise the one of [`Otherwise`].
#[derive(Debug)]
pub struct Contents<T>(PhantomData<T>);

impl<T: HoldsNoAddress> Contents<T> {
    pub const HAS_ADDRESS: u8 = 0;
}

pub trait Otherwise {
    const HAS_ADDRESS: u8 = 1;
}

impl<T> Otherwise for Contents<T> {}

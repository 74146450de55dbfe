//! The element type of a literal whose entries are all integers.
//!
//! Left alone it must be an integer variable, which falls back to `i32`, and so cannot be a float. But
//! where the context expects a float, the compiler coerces a reference to the hint until it fits.

use crate::{Element, Matrix, Tf32};
use core::ops::Deref;

#[derive(Clone, Copy, Debug)]
pub struct Hint<T>(pub T);

macro_rules! chain {
    ($last:ty) => {};
    ($from:ty, $to:ty $(, $rest:ty)*) => {
        impl Deref for Hint<$from> {
            type Target = Hint<$to>;
            #[inline(always)]
            fn deref(&self) -> &Hint<$to> {
                &Hint(<$to as Element>::ZERO)
            }
        }
        chain!($to $(, $rest)*);
    };
}

chain!(i32, f32, f64, Tf32);
#[cfg(feature = "half")]
chain!(Tf32, half::f16, half::bf16);

#[inline(always)]
pub const fn integers<T, const R: usize, const C: usize>(_: &Hint<T>, rows: [[T; C]; R]) -> Matrix<T, R, C> {
    Matrix(rows)
}

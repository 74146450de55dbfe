//! What several factorisations share.

use crate::number::{Both, Entries, Flags, parts, times};
use crate::{Element, Mask, Matrix, RealOrComplex, Vector};

/// The real type in which `T` is computed on.
pub type WidePart<T> = <<T as Element>::Wide as Element>::Part;

/// Rounds a result to `T`; it stays valid only if it is still finite.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn narrow_checked<T: RealOrComplex, const R: usize, const C: usize>(
    wide: [[T::Wide; C]; R],
    valid: T::Condition,
) -> (Matrix<T, R, C>, T::Condition) {
    let result = Matrix::<T, R, C>::narrow(Matrix(wide));
    (result, valid & parts::all_finite(&result.widen().0))
}

/// Replaces each column, with one copy of `work`, and tells whether its condition held for all. The columns move past it, since
/// an index that changed would need a stack frame on a GPU.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn map_columns<T: RealOrComplex, const N: usize, const K: usize>(
    m: Matrix<T, N, K>,
    work: impl Fn(Vector<T, N>) -> (Vector<T, N>, T::Condition),
) -> (Matrix<T, N, K>, T::Condition) {
    let mut state = Both(Entries(m), Flags([Mask::uniform(true)]));
    times::<T::Part, _>(
        K,
        &mut state,
        inlined!(|Both(Entries(m), Flags([all]))| {
            let (done, holds) = work(m.column(0));
            *m = Matrix(build!(i < N, k < K, if k + 1 < K { m.0[i][k + 1] } else { done[i] }));
            *all = *all & holds;
        }),
    );
    let Both(Entries(m), Flags([all])) = state;
    (m, all)
}

/// `Clone`, `Copy`, and a `Debug` that shows only the name, since the storage is private.
///
/// The structs also hide that storage under `cfg(doc)`: rustdoc 1.95 crashes when it derives auto
/// traits through `T::Wide`.
macro_rules! opaque {
    ($name:ident<$($size:ident),*>) => {
        impl<T: crate::RealOrComplex, $(const $size: usize),*> core::fmt::Debug for $name<T, $($size),*> {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                formatter.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }

        impl<T: crate::RealOrComplex, $(const $size: usize),*> Clone for $name<T, $($size),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T: crate::RealOrComplex, $(const $size: usize),*> Copy for $name<T, $($size),*> {}
    };
}
pub(super) use opaque;

/// `then_some` in the order that lets the optimiser build a large value in the option.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn if_valid<V>((value, valid): (V, bool)) -> Option<V> {
    let mut option = Some(value);
    if !valid {
        option = None;
    }
    option
}

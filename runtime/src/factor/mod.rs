//! Factorisations, which the methods of [`Matrix`] return.
//!
//! Apart from [`Matrix::eigenvalues`], each runs on scalars, on lanes and on
//! GPUs, and a lane's result does not depend on its neighbours. Narrow floats compute in `f32`.

pub(crate) mod balanced;
pub(crate) mod cholesky;
pub(crate) mod cofactors;
mod derivatives;
pub(crate) mod determinant;
mod eigen;
mod eigenvalues;
pub(crate) mod elimination;
mod exponential;
mod householder;
mod jacobi;
pub(crate) mod large;
mod ldl;
mod lu;
mod matching;
mod pivoted;
mod qr;
mod rank;
mod refine;
pub(crate) mod scales;
mod singularity;
mod solve;
mod svd;
mod triangular;
mod unchecked;

pub use cholesky::Cholesky;
pub use eigen::SymmetricEigen;
pub use ldl::Ldl;
pub use lu::Lu;
pub use qr::Qr;
pub use svd::{Polar, Svd};

pub(crate) use pivoted::Pivoted;

use crate::element::parts;
use crate::{Element, Matrix, Real, RealOrComplex, Vector};

/// The real type in which `T` is computed on.
type WidePart<T> = <<T as Element>::Wide as Element>::Part;

/// The manual's δ: the relative error that a factorisation of this size stays within.
#[inline(always)]
fn error_bound<T: Real>(size: usize) -> T {
    T::from_f64((8 + 2 * size) as f64) * T::EPSILON
}

/// Rounds a result to `T`; it stays valid only if it is still finite.
#[cfg_attr(not(unoptimised), inline(always))]
fn narrow_checked<T: RealOrComplex, const R: usize, const C: usize>(
    wide: [[T::Wide; C]; R],
    valid: T::Condition,
) -> (Matrix<T, R, C>, T::Condition) {
    let result = Matrix::<T, R, C>::narrow(Matrix(wide));
    (result, valid & parts::all_finite(&result.widen().0))
}

/// Replaces each column, with one copy of `work`. The columns move past it, since an index that
/// changed would need a stack frame on a GPU.
#[cfg_attr(not(unoptimised), inline(always))]
fn map_columns<T: Element, const N: usize, const K: usize>(
    mut m: Matrix<T, N, K>,
    mut work: impl FnMut(Vector<T, N>) -> Vector<T, N>,
) -> Matrix<T, N, K> {
    for _ in 0..K {
        let done = work(m.column(0));
        m = Matrix(build!(i < N, k < K, if k + 1 < K { m.0[i][k + 1] } else { done[i] }));
    }
    m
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
use opaque;

/// `then_some` in the order that lets the optimiser build a large value in the option.
#[cfg_attr(not(unoptimised), inline(always))]
fn if_valid<V>((value, valid): (V, bool)) -> Option<V> {
    let mut option = Some(value);
    if !valid {
        option = None;
    }
    option
}

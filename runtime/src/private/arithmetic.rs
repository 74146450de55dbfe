//! How a formula takes values in and gives them back.

use super::SameFunction;
use crate::matrix::inverse;
use crate::{Commutative, Cost, Element, Field, Matrix, SmallMatrix};
use core::marker::PhantomData;

/// Carries a formula's element type, which may be known only by inference.
#[derive(Clone, Copy, Debug)]
pub struct Arithmetic<T>(PhantomData<T>);

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a matrix that a formula knows",
    note = "a struct becomes one with `#[derive(SmallMatrix)]`"
)]
pub trait HasElement {
    type Of;
}

/// The derive implements it and a formula demands it, so a name cannot bring another's layout.
#[diagnostic::on_unimplemented(message = "`{Self}` does not have the {R}x{C} layout that this formula assumes for it")]
pub trait HasLayout<const R: usize, const C: usize, const FINGERPRINT: u64>: SmallMatrix<R, C> {}

impl<T, const R: usize, const C: usize> HasElement for Matrix<T, R, C> {
    type Of = T;
}

#[diagnostic::do_not_recommend]
impl<T: Element, const R: usize, const C: usize> HasLayout<R, C, 0> for Matrix<T, R, C> {}

#[diagnostic::on_unimplemented(
    message = "expected a scalar of type `{T}`, found `{Self}`",
    note = "in a formula, a matrix must be brought in by a `let` with its type, as in `let m: Matrix3x3<f32> = m;`"
)]
pub trait SameAs<T> {
    fn same(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> SameAs<T> for T {
    #[inline(always)]
    fn same(self) -> T {
        self
    }
}

impl<T> Arithmetic<T> {
    pub const NEW: Self = Self(PhantomData);

    #[inline(always)]
    pub fn require_ours<Ours, const N: usize>(self, _: Ours, _: impl SameFunction<Ours>)
    where
        Ours: Fn(Matrix<T, N, 1>) -> Matrix<T, N, N>,
    {
    }
}

impl<T: Element> Arithmetic<T> {
    pub const PREFERS_VECTORS: bool = crate::arch::has_vectors::<T::Wide>();
    pub const IS_INTEGER: bool = T::IS_INTEGER;

    #[inline(always)]
    pub fn commutative(self) -> Self
    where
        T: Commutative,
    {
        self
    }

    #[inline(always)]
    pub fn zero_and_one(self) -> (T::Wide, T::Wide) {
        (Element::ZERO, Element::ONE)
    }

    #[inline(always)]
    pub fn widen(self, value: T) -> T::Wide {
        value.widen()
    }

    #[inline(always)]
    pub fn scalar(self, value: impl SameAs<T>) -> T::Wide {
        value.same().widen()
    }

    #[inline(always)]
    pub fn typed_scalar<S: Element<Wide = T::Wide>>(self, value: S) -> T::Wide {
        value.widen()
    }

    #[inline(always)]
    pub fn load<M, const R: usize, const C: usize, const FINGERPRINT: u64>(self, matrix: M) -> [[T::Wide; C]; R]
    where
        M: HasLayout<R, C, FINGERPRINT, Element: Element<Wide = T::Wide>>,
    {
        super::widen(matrix)
    }

    #[inline(always)]
    pub fn store<M, const R: usize, const C: usize, const FINGERPRINT: u64>(self, entries: [[T::Wide; C]; R]) -> M
    where
        M: HasLayout<R, C, FINGERPRINT, Element: Element<Wide = T::Wide>>,
    {
        super::narrow(entries)
    }

    #[inline(always)]
    pub fn scalar_result(self, value: T::Wide) -> T {
        T::narrow(value)
    }

    #[inline(always)]
    pub fn typed_result<S: Element<Wide = T::Wide>>(self, value: T::Wide) -> S {
        S::narrow(value)
    }

    #[inline(always)]
    pub fn matrix_result<const R: usize, const C: usize>(self, entries: [[T::Wide; C]; R]) -> Matrix<T, R, C> {
        Matrix(T::narrow_all(entries))
    }

    #[inline(always)]
    pub fn determinant<const N: usize>(self, entries: [[T::Wide; N]; N]) -> T::Wide
    where
        T: Commutative,
    {
        T::determinant_of(entries)
    }

    #[inline(always)]
    pub fn closed_determinant<const N: usize>(self, closed: T::Wide, entries: [[T::Wide; N]; N]) -> T::Wide
    where
        T: Commutative,
    {
        if const { T::IS_INTEGER } { T::determinant_of(entries) } else { closed }
    }

    #[inline(always)]
    pub fn inverse<const N: usize>(self, entries: [[T::Wide; N]; N]) -> [[T::Wide; N]; N]
    where
        T: Field,
    {
        inverse::unchecked(Matrix(entries)).0
    }
}

#[must_use]
pub const fn cost(multiplications: usize, additions: usize, divisions: usize) -> Cost {
    Cost { multiplications, additions, divisions }
}

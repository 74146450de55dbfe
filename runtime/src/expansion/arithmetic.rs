//! How a formula takes values in and gives them back.

use crate::number::{Peek, SameAs};
use crate::{Commutative, Element, Field, Matrix, Real, SmallMatrix};
use core::marker::PhantomData;

/// A type that is `N` numbers, in the order of its memory.
pub trait Record<const N: usize>: Copy {
    type Number;

    fn to_numbers(self) -> [Self::Number; N];
    fn from_numbers(numbers: [Self::Number; N]) -> Self;
}

/// Carries a formula's element type, which may be known only by inference.
#[derive(Clone, Copy, Debug)]
pub struct Arithmetic<T>(PhantomData<T>);

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a matrix that a formula knows",
    note = "a struct becomes one with `#[derive(SmallMatrix)]`"
)]
pub trait HasElement: Sized {
    type Of;

    #[inline(always)]
    fn keep_skipped(self, _old: Self) -> Self {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "a formula cannot tell which value the skipped fields of this `{Self}` come from",
    note = "take them from one argument on both sides of an `if`, as in `Name {{ x: new.x, ..argument }}`"
)]
pub trait SkipsNothing {}

#[diagnostic::do_not_recommend]
impl<T, const R: usize, const C: usize> SkipsNothing for Matrix<T, R, C> {}

#[diagnostic::on_unimplemented(
    message = "this plain Rust runs only under a condition, which may differ from lane to lane",
    note = "move it before the condition, or make it a `#[formula]` function and `use` that"
)]
pub trait IsBool {}

#[diagnostic::do_not_recommend]
impl IsBool for bool {}

/// What stands for a value from plain Rust that did not run.
pub trait Zeros {
    const ZEROS: Self;
}

impl<T: Element> Zeros for T {
    const ZEROS: Self = T::ZERO;
}

impl<T: Element, const R: usize, const C: usize> Zeros for [[T; C]; R] {
    const ZEROS: Self = [[T::ZERO; C]; R];
}

/// The derive implements it and a formula demands it, so a name cannot bring another's layout.
#[diagnostic::on_unimplemented(message = "`{Self}` does not have the {R}x{C} layout that this formula assumes for it")]
pub trait HasLayout<const R: usize, const C: usize, const FINGERPRINT: u64>: SmallMatrix<R, C> {}

impl<T, const R: usize, const C: usize> HasElement for Matrix<T, R, C> {
    type Of = T;
}

#[diagnostic::do_not_recommend]
impl<T: Element, const R: usize, const C: usize> HasLayout<R, C, 0> for Matrix<T, R, C> {}

#[diagnostic::do_not_recommend]
impl<T: Element, const R: usize, const C: usize> HasLayout<R, C, 1> for Matrix<T, R, C> {}

impl<T> Arithmetic<T> {
    pub const NEW: Self = Self(PhantomData);

    pub fn of_element<M: HasElement<Of = T>>(self, sample: M) -> M {
        sample
    }

    #[inline(always)]
    pub fn skipping_nothing<M: SkipsNothing>(self, value: M) -> M {
        value
    }
}

impl<T: Element> Arithmetic<T> {
    pub const PREFERS_VECTORS: bool = crate::dense::has_vectors::<T::Wide>();

    #[inline(always)]
    pub fn commutative(self) -> Self
    where
        T: Commutative,
    {
        self
    }

    #[inline(always)]
    pub fn field(self) -> Self
    where
        T: Field,
    {
        self
    }

    #[inline(always)]
    pub fn real_parts(self)
    where
        T: Element<Part = T>,
    {
    }

    #[inline(always)]
    pub fn wide(self, value: T::Wide) -> T::Wide {
        value
    }

    #[inline(always)]
    pub fn unpack<R: Record<N, Number = T>, const N: usize>(self, record: R) -> [[T::Wide; N]; 1] {
        T::widen_all([record.to_numbers()])
    }

    #[inline(always)]
    pub fn pack<R: Record<N, Number = T>, const N: usize>(self, numbers: [[T::Wide; N]; 1]) -> R {
        R::from_numbers(T::narrow_all(numbers)[0])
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
}

impl<T: Real> Arithmetic<T> {
    #[inline(always)]
    pub fn truth(self, holds: bool) -> T::Wide {
        if holds { Element::ONE } else { Element::ZERO }
    }

    #[inline(always)]
    pub fn holds_somewhere(self, truth: T::Wide) -> bool {
        truth.greater(Element::ZERO).anywhere()
    }

    #[inline(always)]
    pub fn runs(self, truth: T::Wide) -> bool
    where
        T::Mask: IsBool,
    {
        self.holds_somewhere(truth)
    }
}

/// A field that is a block of its struct's layout.
#[inline(always)]
pub fn entries<M: HasLayout<R, C, FINGERPRINT>, const R: usize, const C: usize, const FINGERPRINT: u64>(
    block: M,
) -> [[M::Element; C]; R] {
    block.to_matrix().0
}

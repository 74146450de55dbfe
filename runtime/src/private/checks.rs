//! What a formula assumes from tokens alone, and has the compiler confirm.

use super::{Arithmetic, HasElement};
use crate::Element;
use core::marker::PhantomData;

/// Its methods are the checks: after a method that is not found, the compiler adds no more errors.
#[derive(Debug)]
pub struct Check<T>(pub PhantomData<T>);

impl<T: Element> Check<T> {
    /// The compiler's message shows only this name.
    #[inline(always)]
    #[must_use]
    pub const fn take_for_a_scalar_since_the_let_gives_no_layout(self) -> Self {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "in a formula this name is an identity matrix, but it is also a constant of type `{T}`",
    label = "this could mean either",
    note = "to use the constant, bring it in by a `let` with its type, as in `let moment: f32 = I1;`"
)]
pub trait Unclaimed<T> {}

/// No constant has this type.
#[derive(Clone, Copy, Debug)]
pub enum NewVariable {}

#[diagnostic::do_not_recommend]
impl Unclaimed<NewVariable> for () {}

impl<T> Check<T> {
    #[inline(always)]
    pub const fn typed(self, value: T) -> T {
        value
    }

    #[inline(always)]
    pub const fn arithmetic(self) -> Arithmetic<T> {
        Arithmetic::NEW
    }

    #[inline(always)]
    pub const fn arithmetic_of_matrix(self) -> Arithmetic<T::Of>
    where
        T: HasElement,
    {
        Arithmetic::NEW
    }

    #[inline(always)]
    pub fn pattern(_: impl Fn(T)) -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn unclaimed(self)
    where
        (): Unclaimed<T>,
    {
    }
}

#[diagnostic::on_unimplemented(
    message = "a formula takes this for `Matrix::from_diagonal` at the size of its argument, but it is another function",
    note = "call your own function in a `let` of its own, in braces, as in `let r: Matrix2x2<f32> = {{ Noise::from_diagonal(v) }};`"
)]
pub trait SameFunction<Ours> {}

#[diagnostic::do_not_recommend]
impl<F> SameFunction<F> for F {}

/// A formula knows `PI` and its kin by their spelling. It passes bits, since clippy refuses the digits.
pub const fn is_standard(found: f64, bits: u64) {
    let standard = f64::from_bits(bits);
    assert!(
        found == standard || found == standard as f32 as f64,
        "a formula takes this name for the constant of `core::f64::consts`"
    );
}

/// Stands for a formula that calls a function with an error, which has been reported.
pub fn broken() -> ! {
    unreachable!("this does not compile")
}

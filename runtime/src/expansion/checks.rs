//! What a formula assumes from tokens alone, and has the compiler confirm.

use super::{Arithmetic, HasElement};
use crate::{Element, Matrix};
use core::marker::PhantomData;
use core::ops::{Add, AddAssign, Div, DivAssign, Index, Mul, MulAssign, Neg, Sub, SubAssign};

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
pub trait NoConstant<T> {}

/// No constant has this type.
#[derive(Clone, Copy, Debug)]
pub enum NewVariable {}

#[diagnostic::do_not_recommend]
impl NoConstant<NewVariable> for () {}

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
    pub fn is_no_constant(self)
    where
        (): NoConstant<T>,
    {
    }
}

/// A value of any type, in code that never runs.
pub fn any<T>() -> T {
    unreachable!("this only has its types checked")
}

pub fn argument_of<T>(_: impl Fn(T)) -> T {
    any()
}

#[diagnostic::on_unimplemented(
    message = "a formula takes this name for smallmatrix's own, but here it is something else",
    note = "import yours under another name, or call it outside the formula and pass the result in"
)]
pub trait Same<Ours> {}

#[diagnostic::do_not_recommend]
impl<F> Same<F> for F {}

pub fn same<Ours>(_: Ours, _: impl Same<Ours>) {}

#[diagnostic::on_unimplemented(
    message = "two functions have this name here, and a formula cannot tell which of them is meant",
    note = "rename one of them"
)]
pub trait NotHidden<Ours> {}

#[diagnostic::do_not_recommend]
impl<F> NotHidden<F> for F {}

pub fn not_hidden<Ours>(_: Ours, _: impl NotHidden<Ours>) {}

/// What a method or an operator gives if the user has none of that name.
#[derive(Clone, Copy, Debug)]
pub struct Unclaimed;

#[diagnostic::on_unimplemented(
    message = "in Rust this would call your own method or operator, which a formula cannot see",
    note = "for the formula's meaning, write `.to_matrix()` first; for yours, make it a `#[formula]` function or move it outside"
)]
pub trait IsUnclaimed {}

#[diagnostic::do_not_recommend]
impl IsUnclaimed for Unclaimed {}

pub fn unclaimed(_: impl IsUnclaimed) {}

/// That the derive wrote a struct's [`Operators`], [`Methods`] or [`Indexing`].
pub trait Derives<What> {}

#[derive(Clone, Copy, Debug)]
pub struct Operators;
#[derive(Clone, Copy, Debug)]
pub struct Methods;
#[derive(Clone, Copy, Debug)]
pub struct Indexing;
#[derive(Clone, Copy, Debug)]
pub struct OtherMethods;

// A repeated layout may be that of a `Matrix`.
impl<T, const R: usize, const C: usize> Derives<Operators> for Matrix<T, R, C> {}
impl<T, const R: usize, const C: usize> Derives<Methods> for Matrix<T, R, C> {}
impl<T, const R: usize, const C: usize> Derives<Indexing> for Matrix<T, R, C> {}
impl<T, const R: usize, const C: usize> Derives<OtherMethods> for Matrix<T, R, C> {}

/// Gives its last field, or what has no methods and no operators if the derive wrote them for the two before.
/// Here and below, an inherent method whose bounds hold comes before a trait's.
#[derive(Debug)]
pub struct Unless<What, A, B, Then>(pub What, pub A, pub B, pub Then);

impl<What, S: Derives<What>, Then> Unless<What, S, S, Then> {
    pub fn derived(self) -> Operands<(), ()> {
        Operands((), ())
    }
}

pub trait Underived<Then> {
    fn derived(self) -> Then;
}

impl<What, A, B, Then> Underived<Then> for Unless<What, A, B, Then> {
    fn derived(self) -> Then {
        self.3
    }
}

#[derive(Debug)]
pub struct Operands<L, R>(pub L, pub R);

macro_rules! operators {
    ($($name:ident $bound:path,)*) => {
        $(#[allow(non_snake_case)] impl<L: $bound, R> Operands<L, R> { pub fn $name(self) {} })*

        #[allow(non_snake_case)]
        pub trait Unimplemented: Sized {
            $(fn $name(self) -> Unclaimed { Unclaimed })*
        }
    };
}

operators! {
    Add Add<R>, Sub Sub<R>, Mul Mul<R>, Div Div<R>, Neg Neg, Index Index<usize>, IndexPair Index<(usize, usize)>,
    AddAssign AddAssign<R>, SubAssign SubAssign<R>, MulAssign MulAssign<R>, DivAssign DivAssign<R>,
}

impl<L, R> Unimplemented for Operands<L, R> {}

/// A `#[formula]` constant implements it for `()`, so that its value can be found without its name.
pub trait Defined<const IDENTITY: u64, Local> {
    const DIGEST: u64;
}

pub const fn digest(mut numbers: &[f64]) -> u64 {
    let mut digest = 0_u64;
    while let [first, rest @ ..] = numbers {
        (digest, numbers) = ((digest ^ first.to_bits()).wrapping_mul(0x100_0000_01b3).rotate_left(23), rest);
    }
    digest
}

#[track_caller]
pub const fn is_defined_as<const IDENTITY: u64, Local>(digest: u64)
where
    (): Defined<IDENTITY, Local>,
{
    assert!(digest == <()>::DIGEST, "this constant hides a `#[formula]` constant of the same name; rename one of them");
}

/// A formula knows `PI` and its kin by their spelling. It passes bits, since clippy refuses the digits.
#[track_caller]
pub const fn is_standard(found: f64, bits: u64) {
    let standard = f64::from_bits(bits);
    assert!(
        found == standard || found == standard as f32 as f64,
        "a formula takes this name for the constant of `core::f64::consts`; rename yours"
    );
}

/// Stands for a formula that calls a function with an error, which has been reported.
pub fn broken() -> ! {
    unreachable!("this does not compile")
}

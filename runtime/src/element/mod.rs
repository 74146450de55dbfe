//! The element traits, and the types that implement them.

pub mod array;
pub mod bit_array;
mod cast;
mod complex;
mod custom;
mod float;
mod integer;
mod lanes;
pub(crate) mod literal;
pub(crate) mod mask;
mod narrow;
pub(crate) mod parts;
mod real;
pub(crate) mod rounding;
mod tf32;

pub use cast::{Cast, Widen};
pub use literal::Literal;
pub use mask::Mask;
pub(crate) use mask::Peek;
pub use real::{Real, RealOrComplex, Scalar};
pub use tf32::Tf32;

use crate::grid::entrywise::Operation;
use crate::matrix::determinant;
use core::ops::{Add, Div, Mul, Neg, Sub};
use literal::{Text, Value};

/// A number that a matrix can hold: it has 0, 1, `+`, `-` and `*`.
///
/// Implement this and the traits above it with [`element!`](crate::element!). Their hidden items
/// may change in any release.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the element of a matrix",
    note = "elements are the primitive numbers, `f16`, `bf16`, `Tf32`, `Complex`, `Quaternion` and `Array`; `smallmatrix::element!` adds your own"
)]
pub trait Element: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    /// The type that sums run in: `f32` for the narrow floats, and otherwise `Self`.
    type Wide: Element<Wide = Self::Wide>;
    /// The type of the real part: `T` for `Complex<T>` and `Quaternion<T>`, and otherwise `Self`.
    type Part: Element;

    /// The additive identity.
    const ZERO: Self;
    /// The multiplicative identity.
    const ONE: Self;

    /// Converts to [`Self::Wide`], exactly.
    fn widen(self) -> Self::Wide;

    /// Rounds from [`Self::Wide`].
    fn narrow(wide: Self::Wide) -> Self;

    /// Negates the imaginary parts, if there are any.
    #[inline(always)]
    #[must_use]
    fn conjugate(self) -> Self {
        self
    }

    #[doc(hidden)]
    type Literal<L: Text>: Value<Self>;

    #[doc(hidden)]
    type Machine: crate::arch::Machine<Self>;

    #[doc(hidden)]
    const PARTS: usize = 1;

    #[doc(hidden)]
    fn part(value: Self, index: usize) -> Self::Part;

    #[doc(hidden)]
    fn from_parts(part: impl Fn(usize) -> Self::Part) -> Self;

    /// Negation that unsigned integers have too.
    #[doc(hidden)]
    #[inline(always)]
    fn negate(value: Self) -> Self {
        Self::ZERO - value
    }

    /// For a real number: whether `Wide` is another type.
    #[doc(hidden)]
    const IS_NARROW: bool = false;

    #[doc(hidden)]
    const IS_INTEGER: bool = false;

    /// An integer's operator, which wraps if told to or if the least signed value takes part.
    #[doc(hidden)]
    fn leniently(_: Operation, _wraps: bool, _: Self, _: Self) -> Self {
        unreachable!("only integers overflow")
    }

    /// One step of a matrix product, fused where the target and the features say so.
    #[doc(hidden)]
    #[inline(always)]
    fn add_product(sum: Self, a: Self, b: Self) -> Self {
        sum + a * b
    }

    #[doc(hidden)]
    #[inline(always)]
    fn subtract_product(sum: Self, a: Self, b: Self) -> Self {
        sum - a * b
    }

    /// `a * b + c`, rounded once on every target.
    #[doc(hidden)]
    #[inline(always)]
    fn multiply_add(a: Self, b: Self, c: Self) -> Self {
        a * b + c
    }

    #[doc(hidden)]
    #[inline(always)]
    fn widen_all<const R: usize, const C: usize>(grid: [[Self; C]; R]) -> [[Self::Wide; C]; R] {
        build!(i < R, j < C, grid[i][j].widen())
    }

    #[doc(hidden)]
    #[inline(always)]
    fn narrow_all<const R: usize, const C: usize>(grid: [[Self::Wide; C]; R]) -> [[Self; C]; R] {
        build!(i < R, j < C, Self::narrow(grid[i][j]))
    }

    /// `Some` if the type has a better way than its operator on each entry.
    #[doc(hidden)]
    #[inline(always)]
    fn entrywise<const R: usize, const C: usize>(
        _: Operation,
        _operands: [&[[Self; C]; R]; 3],
    ) -> Option<[[Self; C]; R]> {
        None
    }
}

/// An element for which `a * b == b * a`: all of ours but [`Quaternion`](crate::Quaternion).
#[diagnostic::on_unimplemented(
    message = "this needs `a * b == b * a`, which `{Self}` does not promise",
    note = "determinants, inverses and formulas need a `Commutative` element; products of `Matrix` values do not"
)]
pub trait Commutative: Element {
    /// `closed` is the closed form, if a formula has computed it without its known zeros.
    #[doc(hidden)]
    #[inline(always)]
    fn determinant_of<const N: usize>(closed: Option<Self::Wide>, grid: [[Self::Wide; N]; N]) -> Self::Wide {
        determinant::in_ring(closed, grid)
    }
}

/// An element with negation and a division that does not truncate.
#[diagnostic::on_unimplemented(
    message = "this needs fractions, which `{Self}` does not have",
    note = "use a `Field` element such as `f32`; `.cast::<f32>()` converts a matrix"
)]
pub trait Field: Element<Wide = <Self as Field>::WideField> + Div<Output = Self> + Neg<Output = Self> {
    /// The outcome of a test: `bool` for one number, or one for each lane.
    type Condition: Mask;

    /// `Wide` again, since a bound on it here would be a cycle.
    #[doc(hidden)]
    type WideField: Field<WideField = Self::WideField, Condition = Self::Condition>;

    /// Whether `a` is a strictly better pivot than `b`.
    #[doc(hidden)]
    fn outweighs(a: Self, b: Self) -> Self::Condition;

    #[doc(hidden)]
    fn choose(condition: Self::Condition, yes: Self, no: Self) -> Self;

    /// Division that neither overflows nor underflows on the way.
    #[doc(hidden)]
    #[inline(always)]
    fn quotient(a: Self, b: Self) -> Self {
        a / b
    }

    #[doc(hidden)]
    #[inline(always)]
    fn reciprocal(value: Self) -> Self {
        Self::quotient(Self::ONE, value)
    }
}

/// Calls a macro with each built-in real type, for impls that coherence allows only by name.
macro_rules! for_each_number {
    ($action:ident) => {
        $crate::element::for_each_number!($action: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, $crate::Tf32);
        #[cfg(feature = "half")]
        $crate::element::for_each_number!($action: $crate::f16, $crate::bf16);
    };
    ($action:ident: $($number:ty),*) => { $($action!($number);)* };
}
pub(crate) use for_each_number;

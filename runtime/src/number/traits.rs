//! The element traits. They share a file because each names the next: an element's parts and floats are `Real`.

use super::floats::Floats;
use super::functions::for_each_function;
use super::integers::{Integers, OnIntegers};
use super::literal::{Decimal, Text, Value};
use super::mask::{Mask, Peek, Selectable};
use crate::Matrix;
use crate::arch::{self, Job, Tiers};
use crate::grid::entrywise::Operation;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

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
    type Float: Float;

    #[doc(hidden)]
    const FLOATS: Floats<Self, Self::Float> = Floats::NONE;

    /// Runs `work` in a function of its own that has the instructions that this type needs.
    #[doc(hidden)]
    #[inline(always)]
    fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
        arch::out_of_line(work)
    }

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
    fn determinant_of<const N: usize>(closed: Option<Self::Wide>, grid: [[Self::Wide; N]; N]) -> Self::Wide;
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

/// A [`Real`] or a `Complex` number: what the checked inverse and the factorisations take.
#[diagnostic::on_unimplemented(
    message = "this needs real or complex floating-point elements, and `{Self}` is neither",
    note = "`.cast::<f64>()` converts a matrix of integers"
)]
pub trait RealOrComplex:
    Field<WideField = <Self as RealOrComplex>::WideFloat, Part = <Self as RealOrComplex>::RealPart> + Commutative
{
    #[doc(hidden)]
    type WideFloat: RealOrComplex<WideFloat = Self::WideFloat, Condition = Self::Condition>;

    #[doc(hidden)]
    type RealPart: Real<Mask = Self::Condition>;
}

macro_rules! declare {
    ($($(#[$doc:meta])* $name:ident($first:ident $(, $second:ident)?);)*) => {$(
        #[doc = concat!("[`math::", stringify!($name), "`](crate::math::", stringify!($name), "), as a method.")]
        #[must_use]
        fn $name(self $(, $second: Self)?) -> Self;
    )*};
}

/// A floating-point number, or several side by side in lanes.
///
/// Code that is generic over `Real` runs unchanged on vector lanes. Comparisons therefore give a
/// [`Mask`]; [`select`](Self::select) and [`Mask::when`] take the place of `if`, and [`repeat`](Self::repeat) that
/// of `while`. [`math`](crate::math) says how accurate the elementary functions are.
///
/// Generic code can write `s * v` for vectors and square matrices of size 2, 3, 4 or 6, and `v * s` for any shape.
///
/// ```
/// use smallmatrix::{Array, Real};
///
/// fn clamp_below<T: Real>(x: T, floor: T) -> T {
///     T::select(x.less(floor), floor, x)
/// }
/// assert_eq!(clamp_below(-1.0, 0.0), 0.0);
/// assert_eq!(clamp_below(Array::new([-1.0, 2.0]), Array::uniform(0.0)), Array::new([0.0, 2.0]));
/// ```
#[diagnostic::on_unimplemented(
    message = "this needs real floating-point elements, which `{Self}` is not",
    note = "`.cast::<f64>()` converts a matrix of integers"
)]
pub trait Real:
    RealOrComplex<WideFloat = <Self as Real>::WideReal, RealPart = Self, Condition = <Self as Real>::Mask>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + Mul<Matrix<Self, 2, 1>, Output = Matrix<Self, 2, 1>>
    + Mul<Matrix<Self, 3, 1>, Output = Matrix<Self, 3, 1>>
    + Mul<Matrix<Self, 4, 1>, Output = Matrix<Self, 4, 1>>
    + Mul<Matrix<Self, 6, 1>, Output = Matrix<Self, 6, 1>>
    + Mul<Matrix<Self, 2, 2>, Output = Matrix<Self, 2, 2>>
    + Mul<Matrix<Self, 3, 3>, Output = Matrix<Self, 3, 3>>
    + Mul<Matrix<Self, 4, 4>, Output = Matrix<Self, 4, 4>>
    + Mul<Matrix<Self, 6, 6>, Output = Matrix<Self, 6, 6>>
{
    /// The result of a comparison.
    type Mask: Mask;

    #[doc(hidden)]
    type WideReal: Real<WideReal = Self::WideReal, Mask = Self::Mask>;

    /// One half.
    const HALF: Self = whole::<Self, Decimal<false, { 0.5_f64.to_bits() }, { 0.5_f64.to_bits() }, 1, 2>>();
    /// Two.
    const TWO: Self = whole::<Self, Decimal<false, { 2_f64.to_bits() }, { 2_f64.to_bits() }, 2, 1>>();
    /// The gap between 1 and the next larger number.
    const EPSILON: Self;
    /// The smallest positive number that has full precision.
    const MIN_POSITIVE: Self;

    /// The smallest power of two that the algorithms scale by.
    #[doc(hidden)]
    const MIN_SCALE: Self = Self::MIN_POSITIVE;

    /// True for a symbol, on which a mask that is not a constant holds somewhere. So a loop must be recorded as one.
    #[doc(hidden)]
    const IS_RECORDED: bool = false;

    #[doc(hidden)]
    fn record_loop(
        _starts: Self::Mask,
        _: &mut [Self],
        _: &mut [IntegersOf<Self>],
        _step: impl FnOnce(&mut [Self], &mut [IntegersOf<Self>]) -> Self::Mask,
    ) {
        unreachable!("only a symbol is recorded")
    }

    #[doc(hidden)]
    fn record_failure(_: Self::Mask) {}

    /// True for a user's type, which may be a dual number.
    #[doc(hidden)]
    const MAY_CARRY_DERIVATIVES: bool = false;

    #[doc(hidden)]
    #[inline(always)]
    fn without_derivatives(value: Self) -> Self {
        value
    }

    /// The nearest value, rounded once.
    fn from_f64(value: f64) -> Self;

    /// The square root, correctly rounded.
    #[must_use]
    fn sqrt(self) -> Self;

    /// The sine and the cosine of an angle in radians.
    fn sin_cos(self) -> (Self, Self);

    /// `self < other`; false for NaN.
    fn less(self, other: Self) -> Self::Mask;

    /// `self <= other`; false for NaN.
    fn less_equal(self, other: Self) -> Self::Mask;

    /// `self > other`; false for NaN.
    #[inline(always)]
    fn greater(self, other: Self) -> Self::Mask {
        other.less(self)
    }

    /// `self >= other`; false for NaN.
    #[inline(always)]
    fn greater_equal(self, other: Self) -> Self::Mask {
        other.less_equal(self)
    }

    /// `self == other`; false for NaN.
    #[inline(always)]
    fn equal(self, other: Self) -> Self::Mask {
        self.less_equal(other) & other.less_equal(self)
    }

    /// `yes` in the lanes where `mask` holds, and `no` in the others.
    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self::choose(mask, yes, no)
    }

    /// Runs `step` on the state, and again for as long as it returns a mask that holds. A lane whose mask fails keeps the
    /// state that came with that mask, however long the other lanes go on.
    ///
    /// ```
    /// # use smallmatrix::{Array, Real};
    /// fn halve_until_small<T: Real>(x: T) -> T {
    ///     T::repeat(x, |x| (x * T::HALF, x.greater(T::TWO)))
    /// }
    /// assert_eq!(halve_until_small(Array::new([1.5, 1024.0])), Array::new([0.75, 1.0]));
    /// ```
    #[inline(always)]
    fn repeat<I: Selectable<Self::Mask>>(mut state: I, step: impl Fn(I) -> (I, Self::Mask)) -> I {
        let mut is_running = <Self::Mask>::uniform(true);
        while is_running.anywhere() {
            let (next, goes_on) = step(state);
            (state, is_running) = (I::selected(is_running, next, state), is_running & goes_on);
        }
        state
    }

    /// The sine of an angle in radians.
    #[inline(always)]
    #[must_use]
    fn sin(self) -> Self {
        self.sin_cos().0
    }

    /// The cosine of an angle in radians.
    #[inline(always)]
    #[must_use]
    fn cos(self) -> Self {
        self.sin_cos().1
    }

    /// The absolute value.
    #[inline(always)]
    #[must_use]
    fn abs(self) -> Self {
        Self::select(Self::has_sign_bit(self), -self, self)
    }

    /// The smaller value. One NaN gives the other operand, and -0 is below +0.
    #[inline(always)]
    #[must_use]
    fn minimum(self, other: Self) -> Self {
        Self::select(precedes(self, other) | !other.equal(other), self, other)
    }

    /// The larger value. One NaN gives the other operand, and -0 is below +0.
    #[inline(always)]
    #[must_use]
    fn maximum(self, other: Self) -> Self {
        Self::select(precedes(other, self) | !other.equal(other), self, other)
    }

    for_each_function!([declare]);

    /// [`minimum`](Self::minimum), under its name in the standard library.
    #[inline(always)]
    #[must_use]
    fn min(self, other: Self) -> Self {
        self.minimum(other)
    }

    /// [`maximum`](Self::maximum), under its name in the standard library.
    #[inline(always)]
    #[must_use]
    fn max(self, other: Self) -> Self {
        self.maximum(other)
    }

    /// The angle from -π/2 to π/2 whose tangent this is.
    #[inline(always)]
    #[must_use]
    fn atan(self) -> Self {
        self.atan2(Self::ONE)
    }

    /// The value, with no derivative: in a formula, and for a dual number.
    #[inline(always)]
    #[must_use]
    fn detach(self) -> Self {
        Self::without_derivatives(self)
    }

    /// One over it.
    #[inline(always)]
    #[must_use]
    fn recip(self) -> Self {
        Self::ONE / self
    }

    /// `low` below `low`, `high` above `high`, and otherwise itself, which may be NaN.
    #[inline(always)]
    #[must_use]
    fn clamp(self, low: Self, high: Self) -> Self {
        Self::select(self.less(low), low, Self::select(high.less(self), high, self))
    }

    /// A power by repeated squaring. The error is at most `|exponent|` units in the last place.
    #[inline(always)]
    #[must_use]
    fn powi(self, exponent: i32) -> Self {
        let one = <Self::Wide>::ONE;
        // The power of a large number may overflow although its reciprocal is in range.
        let is_large = one.less(self.widen().abs());
        let base = if exponent < 0 { Real::select(is_large, one / self.widen(), self.widen()) } else { self.widen() };
        let (mut square, mut power, mut rest) = (base, one, exponent.unsigned_abs());
        while rest > 0 {
            power = if rest & 1 == 1 { power * square } else { power };
            (square, rest) = (square * square, rest >> 1);
        }
        Self::narrow(if exponent < 0 { Real::select(is_large, power, one / power) } else { power })
    }

    /// `a` where it is larger, and otherwise `b`.
    #[doc(hidden)]
    #[inline(always)]
    fn larger_of(a: Self, b: Self) -> Self {
        Self::select(b.less(a), a, b)
    }

    #[doc(hidden)]
    #[inline(always)]
    fn smaller_of(a: Self, b: Self) -> Self {
        Self::select(a.less(b), a, b)
    }

    /// Does as much of `job` as fills vector registers, and says how many items that was.
    #[doc(hidden)]
    #[inline(always)]
    fn on_registers(_: &mut impl Job<Self>) -> usize {
        0
    }

    #[doc(hidden)]
    #[inline(always)]
    fn multiply_add_relu(a: Self, b: Self, c: Self) -> Self {
        match Self::entrywise(Operation::MultiplyAddRelu, [&[[a]], &[[b]], &[[c]]]) {
            Some([[rectified]]) => rectified,
            None => <Self as Element>::multiply_add(a, b, c).maximum(Self::ZERO),
        }
    }

    #[doc(hidden)]
    #[inline(always)]
    fn has_sign_bit(value: Self) -> Self::Mask {
        value.less(Self::ZERO)
    }

    /// For a power of two well within the range.
    #[doc(hidden)]
    #[inline(always)]
    fn reciprocal_of_power(power: Self) -> Self {
        Self::ONE / power
    }

    /// The value with its sign and its fraction cleared: a power of two, zero or infinity.
    #[doc(hidden)]
    fn exponent_part(value: Self) -> Self;

    /// As `as` does it. This form needs only comparisons, and finds one bit at a time.
    #[doc(hidden)]
    fn to_integer(value: Self, is_signed: bool) -> IntegersOf<Self> {
        let (mut rest, mut bits) = (value.abs(), IntegersOf::<Self>::splat(0));
        for bit in (0..32).rev().map(|place| 1_u32 << place) {
            let is_set = Self::from_f64(bit.into()).less_equal(rest);
            rest = Self::select(is_set, rest - Self::from_f64(bit.into()), rest);
            bits = Integers::select(is_set, Integers::apply_constant(OnIntegers::Or, bits, bit), bits);
        }
        let [below, above] = if is_signed { [1 << 31, i32::MAX as u32] } else { [0, u32::MAX] }.map(|limit| {
            let limit = Integers::splat(limit);
            Integers::select(Integers::less(bits, limit, false), bits, limit)
        });
        Integers::select(
            value.less(Self::ZERO),
            Integers::apply(OnIntegers::Subtract, Integers::splat(0), below),
            above,
        )
    }

    /// Each half is exact, so their sum rounds once.
    #[doc(hidden)]
    fn from_integer(bits: IntegersOf<Self>, is_signed: bool) -> Self {
        let mut halves = [Self::ZERO; 2];
        for place in 0..32 {
            let masked = Integers::apply_constant(OnIntegers::And, bits, 1 << place);
            let weight = Self::from_f64(f64::from(1_u32 << place) * if is_signed && place == 31 { -1.0 } else { 1.0 });
            halves[place / 16] += Self::select(Integers::equal(masked, Integers::splat(0)), Self::ZERO, weight);
        }
        halves[0] + halves[1]
    }
}

/// An integer for each lane of `T`.
pub type IntegersOf<T> = <<T as Real>::Mask as Mask>::Integers;

#[inline(always)]
fn precedes<T: Real>(a: T, b: T) -> T::Mask {
    a.less(b) | (a.equal(b) & T::has_sign_bit(a))
}

/// A [`Real`] that is one number, so that `if` and `Option` work with it.
#[diagnostic::on_unimplemented(
    message = "this needs a single real number, which `{Self}` is not",
    note = "on lanes, use the method whose name ends in `_masked`"
)]
pub trait Scalar: Real<Mask = bool> + PartialOrd {}

impl<T: Real<Mask = bool> + PartialOrd> Scalar for T {}

/// `f32` or `f64`.
pub trait Float: Scalar + Tiers {}

impl<F: Scalar + Tiers> Float for F {}

/// A literal that any element type has.
#[inline(always)]
pub const fn whole<T: Element, L: Text>() -> T {
    <T::Literal<L>>::VALUE
}

/// The bound turns `0.5` as an integer into an error from `cargo check`.
#[inline(always)]
pub const fn fraction<T: Field, L: Text>() -> T {
    whole::<T, L>()
}

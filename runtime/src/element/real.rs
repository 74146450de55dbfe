//! The traits of elements that round.

use super::{Commutative, Element, Field, Mask, Peek};
use crate::batch::{Item, words::selected};
use crate::grid::entrywise::Operation;
use crate::{Matrix, math, matrix};
use core::ops::{AddAssign, DivAssign, Mul, MulAssign, SubAssign};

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

macro_rules! from_math {
    ($($name:ident($($argument:ident: $type:ty),*))*) => {$(
        #[doc = concat!("[`math::", stringify!($name), "`], as a method.")]
        #[inline(always)]
        #[must_use]
        fn $name(self, $($argument: $type),*) -> Self {
            math::$name(self, $($argument),*)
        }
    )*};
}

/// A floating-point number, or several side by side in lanes.
///
/// Code that is generic over `Real` runs unchanged on vector lanes. Comparisons therefore give a
/// [`Mask`]; [`select`](Self::select) and [`Mask::when`] take the place of `if`, and [`repeat`](Self::repeat) that
/// of `while`. [`math`] says how accurate the elementary functions are.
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
    const HALF: Self = matrix![<Self> 0.5].0[0][0];
    /// Two.
    const TWO: Self = matrix![<Self> 2].0[0][0];
    /// The gap between 1 and the next larger number.
    const EPSILON: Self;
    /// The smallest positive number that has full precision.
    const MIN_POSITIVE: Self;

    /// The smallest power of two that the algorithms scale by.
    #[doc(hidden)]
    const MIN_SCALE: Self = Self::MIN_POSITIVE;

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
    fn repeat<I: Item<Number = Self>>(mut state: I, step: impl Fn(I) -> (I, Self::Mask)) -> I {
        let mut is_running = <Self::Mask>::uniform(true);
        while is_running.anywhere() {
            let (next, goes_on) = step(state);
            (state, is_running) = (selected(is_running, next, state), is_running & goes_on);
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

    from_math! {
        exp() ln() tan() tanh() asin() acos() atan() atan2(x: Self) floor() powi(exponent: i32) recip()
        exp_m1() ln_1p() powf(exponent: Self) cbrt() hypot(other: Self) signum() detach()
        clamp(low: Self, high: Self) min(other: Self) max(other: Self)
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

    #[doc(hidden)]
    fn elementary_function<F: crate::math::Elementary>(a: Self, b: Self) -> Self;

    /// The value with its sign and its fraction cleared: a power of two, zero or infinity.
    #[doc(hidden)]
    fn exponent_part(value: Self) -> Self;
}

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

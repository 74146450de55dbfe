//! The traits of elements that round.

use super::{Commutative, Element, Field, Mask};
use crate::grid::entrywise::Operation;
use crate::{Matrix, matrix};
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

/// A floating-point number, or several side by side in lanes.
///
/// Code that is generic over `Real` runs unchanged on vector lanes. Comparisons therefore give a
/// [`Mask`], and [`select`](Self::select) takes the place of `if`.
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

    /// The sine and the cosine of an angle in radians. [`math`](crate::math) has the other elementary functions.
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

macro_rules! real_ops {
    ($($rows:literal $columns:literal,)*) => {
        /// A [`Real`] with which generic code can write `s += t`, and `s * v` for vectors and square matrices of size 2, 3, 4
        /// or 6. For any other shape, write `v * s`. It is implemented for the floats and for lanes, so a kernel may ask for it.
        ///
        /// ```
        /// use smallmatrix::{RealOps, Vector, vector};
        ///
        /// fn fall<T: RealOps>(velocity: Vector<T, 3>, mut time: T, step: T) -> Vector<T, 3> {
        ///     time += step;
        ///     time * velocity
        /// }
        /// assert_eq!(fall(vector![0.0, 0.0, -2.0], 1.0, 0.5), vector![0.0, 0.0, -3.0]);
        /// ```
        pub trait RealOps:
            Real + AddAssign + SubAssign + MulAssign + DivAssign
            $(+ Mul<Matrix<Self, $rows, $columns>, Output = Matrix<Self, $rows, $columns>>)*
        {
        }

        impl<T> RealOps for T where
            T: Real + AddAssign + SubAssign + MulAssign + DivAssign
            $(+ Mul<Matrix<T, $rows, $columns>, Output = Matrix<T, $rows, $columns>>)*
        {
        }
    };
}

real_ops! { 2 1, 3 1, 4 1, 6 1, 2 2, 3 3, 4 4, 6 6, }

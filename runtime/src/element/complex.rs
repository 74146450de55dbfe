//! `Complex<T>`, over any real element that num-complex has arithmetic for.

use super::custom::commutative;
use crate::grid::entrywise::Operation;
use crate::number::literal::{Convert, Text, Value};
use crate::number::{parts, whole};
use crate::{Element, Field, Real, RealOrComplex};
use num_complex::Complex;
use num_traits::Num;

impl<T: Real<WideReal: Num> + Num> Element for Complex<T> {
    type Wide = Complex<T::Wide>;
    type Part = T;
    type Literal<L: Text> = Convert<L>;
    type Float = f32;

    const ZERO: Self = Self::new(T::ZERO, T::ZERO);
    const ONE: Self = Self::new(T::ONE, T::ZERO);
    const PARTS: usize = 2;

    #[inline(always)]
    fn widen(self) -> Self::Wide {
        Complex::new(self.re.widen(), self.im.widen())
    }

    #[inline(always)]
    fn narrow(wide: Self::Wide) -> Self {
        Self::new(T::narrow(wide.re), T::narrow(wide.im))
    }

    #[inline(always)]
    fn conjugate(self) -> Self {
        Self::new(self.re, -self.im)
    }

    #[inline(always)]
    fn part(value: Self, index: usize) -> T {
        if index == 0 { value.re } else { value.im }
    }

    #[inline(always)]
    fn from_parts(part: impl Fn(usize) -> T) -> Self {
        Self::new(part(0), part(1))
    }

    #[inline(always)]
    fn negate(value: Self) -> Self {
        -value
    }

    #[inline(always)]
    fn multiply_add(a: Self, b: Self, c: Self) -> Self {
        let (a, b, c, fused) = (a.widen(), b.widen(), c.widen(), Element::multiply_add);
        Self::narrow(Complex::new(
            fused(-a.im, b.im, fused(a.re, b.re, c.re)),
            fused(a.im, b.re, fused(a.re, b.im, c.im)),
        ))
    }

    /// num-complex's operators would round narrow floats at every step, and overflow in division.
    #[inline(always)]
    fn entrywise<const R: usize, const C: usize>(
        operation: Operation,
        [a, b, _]: [&[[Self; C]; R]; 3],
    ) -> Option<[[Self; C]; R]> {
        match operation {
            Operation::Multiply => Some(build!(i < R, j < C, Self::narrow(a[i][j].widen() * b[i][j].widen()))),
            Operation::Divide => Some(build!(i < R, j < C, Self::quotient(a[i][j], b[i][j]))),
            _ => None,
        }
    }
}

impl<T: Element, L: Text> Value<Complex<T>> for Convert<L> {
    const VALUE: Complex<T> = Complex::new(whole::<T, L>(), T::ZERO);
}

commutative!([T: Real<WideReal: Num> + Num] Complex<T>, determinant_in_floats);

impl<T: Real<WideReal: Num> + Num> Field for Complex<T> {
    type Condition = T::Mask;
    type WideField = Complex<T::Wide>;

    #[inline(always)]
    fn outweighs(a: Self, b: Self) -> T::Mask {
        parts::peak(b).less(parts::peak(a))
    }

    #[inline(always)]
    fn choose(condition: T::Mask, yes: Self, no: Self) -> Self {
        Self::new(T::select(condition, yes.re, no.re), T::select(condition, yes.im, no.im))
    }

    #[inline(always)]
    fn quotient(a: Self, b: Self) -> Self {
        Self::narrow(parts::quotient(a.widen(), b.widen()))
    }
}

impl<T: Real<WideReal: Num> + Num> RealOrComplex for Complex<T> {
    type WideFloat = Complex<T::Wide>;
    type RealPart = T;
}

//! `Array` as an element.

use super::array::{Array, lanes};
use crate::grid::entrywise::Operation;
use crate::number::IntegersOf;
use crate::number::functions::for_each_function;
use crate::number::integers::Integers;
use crate::number::literal::{Convert, Text, Value};
use crate::number::mask::{OfOneItem, Permit, Sealed};
use crate::number::{Floats, Peek, whole};
use crate::{Commutative, Element, Field, Mask, Real, RealOrComplex};

impl<T: Element, const N: usize> Element for Array<T, N> {
    type Wide = Array<T::Wide, N>;
    type Part = Array<T::Part, N>;
    type Literal<L: Text> = Convert<L>;
    const IS_NARROW: bool = T::IS_NARROW;
    type Float = T::Float;

    const ZERO: Self = Self::uniform(T::ZERO);
    const ONE: Self = Self::uniform(T::ONE);
    const PARTS: usize = T::PARTS;
    const IS_INTEGER: bool = T::IS_INTEGER;
    // SAFETY: an `Array` is its lanes.
    const FLOATS: Floats<Self, T::Float> = unsafe { Floats::lanes(N * T::FLOATS.count()) };

    #[inline(always)]
    fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
        T::out_of_line(work)
    }

    #[inline(always)]
    fn widen(self) -> Self::Wide {
        Array(T::widen_all([self.0])[0])
    }

    #[inline(always)]
    fn narrow(wide: Self::Wide) -> Self {
        Self(T::narrow_all([wide.0])[0])
    }

    #[inline(always)]
    fn conjugate(self) -> Self {
        self.map(T::conjugate)
    }

    #[inline(always)]
    fn part(value: Self, index: usize) -> Self::Part {
        lanes!(|value| T::part(value, index))
    }

    #[inline(always)]
    fn from_parts(part: impl Fn(usize) -> Self::Part) -> Self {
        let parts = build!(index < 4, if index < T::PARTS { part(index) } else { Element::ZERO });
        Self(build!(k < N, T::from_parts(inlined!(|index| parts[index].0[k]))))
    }

    #[inline(always)]
    fn negate(value: Self) -> Self {
        lanes!(Negate, |value| T::negate(value))
    }

    #[inline(always)]
    fn leniently(operation: Operation, wraps: bool, a: Self, b: Self) -> Self {
        lanes!(|a, b| T::leniently(operation, wraps, a, b))
    }

    #[inline(always)]
    fn add_product(sum: Self, a: Self, b: Self) -> Self {
        lanes!(|sum, a, b| T::add_product(sum, a, b))
    }

    #[inline(always)]
    fn subtract_product(sum: Self, a: Self, b: Self) -> Self {
        lanes!(|sum, a, b| T::subtract_product(sum, a, b))
    }

    #[inline(always)]
    fn multiply_add(a: Self, b: Self, c: Self) -> Self {
        lanes!(MultiplyAdd, |a, b, c| T::multiply_add(a, b, c))
    }
}

impl<T: Element, L: Text, const N: usize> Value<Array<T, N>> for Convert<L> {
    const VALUE: Array<T, N> = Array::uniform(whole::<T, L>());
}

impl<T: Commutative, const N: usize> Commutative for Array<T, N> {
    #[inline(always)]
    fn determinant_of<const M: usize>(closed: Option<Self::Wide>, grid: [[Self::Wide; M]; M]) -> Self::Wide {
        Array(build!(k < N, T::determinant_of(closed.map(|closed| closed.0[k]), build!(i < M, j < M, grid[i][j].0[k]))))
    }
}

impl<T: Field, const N: usize> Field for Array<T, N> {
    type Condition = Array<T::Condition, N>;
    type WideField = Array<T::Wide, N>;

    #[inline(always)]
    fn outweighs(a: Self, b: Self) -> Self::Condition {
        lanes!(|a, b| T::outweighs(a, b))
    }

    #[inline(always)]
    fn choose(condition: Self::Condition, yes: Self, no: Self) -> Self {
        lanes!(|condition, yes, no| T::choose(condition, yes, no))
    }

    #[inline(always)]
    fn quotient(a: Self, b: Self) -> Self {
        lanes!(Divide, |a, b| T::quotient(a, b))
    }
}

impl<T: RealOrComplex, const N: usize> RealOrComplex for Array<T, N> {
    type WideFloat = Array<T::Wide, N>;
    type RealPart = Array<T::Part, N>;
}

macro_rules! by_lane {
    ($($(#[$doc:meta])* $name:ident($first:ident $(, $second:ident)?);)*) => {$(
        #[inline(always)]
        fn $name(self $(, $second: Self)?) -> Self {
            let $first = self;
            lanes!(|$first $(, $second)?| T::$name($first $(, $second)?))
        }
    )*};
}

impl<T: Real, const N: usize> Real for Array<T, N> {
    type Mask = Array<T::Mask, N>;
    type WideReal = Array<T::Wide, N>;

    const EPSILON: Self = Self::uniform(T::EPSILON);
    const MIN_POSITIVE: Self = Self::uniform(T::MIN_POSITIVE);
    const MIN_SCALE: Self = Self::uniform(T::MIN_SCALE);
    const MAY_CARRY_DERIVATIVES: bool = T::MAY_CARRY_DERIVATIVES;

    #[inline(always)]
    fn without_derivatives(value: Self) -> Self {
        value.map(T::without_derivatives)
    }

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        Self::uniform(T::from_f64(value))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.map(T::sqrt)
    }

    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        let both = self.map(T::sin_cos);
        (lanes!(|both| both.0), lanes!(|both| both.1))
    }

    for_each_function!([by_lane]);

    #[inline(always)]
    fn less(self, b: Self) -> Self::Mask {
        let a = self;
        lanes!(|a, b| a.less(b))
    }

    #[inline(always)]
    fn less_equal(self, b: Self) -> Self::Mask {
        let a = self;
        lanes!(|a, b| a.less_equal(b))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.map(T::abs)
    }

    #[inline(always)]
    fn minimum(self, b: Self) -> Self {
        let a = self;
        lanes!(Minimum, |a, b| a.minimum(b))
    }

    #[inline(always)]
    fn maximum(self, b: Self) -> Self {
        let a = self;
        lanes!(Maximum, |a, b| a.maximum(b))
    }

    #[inline(always)]
    fn multiply_add_relu(a: Self, b: Self, c: Self) -> Self {
        match T::entrywise(Operation::MultiplyAddRelu, [&[a.0], &[b.0], &[c.0]]) {
            Some([rectified]) => Self(rectified),
            None => Self::multiply_add(a, b, c).maximum(Self::ZERO),
        }
    }

    #[inline(always)]
    fn has_sign_bit(value: Self) -> Self::Mask {
        value.map(T::has_sign_bit)
    }

    #[inline(always)]
    fn exponent_part(value: Self) -> Self {
        value.map(T::exponent_part)
    }

    #[inline(always)]
    fn to_integer(value: Self, is_signed: bool) -> IntegersOf<Self> {
        Array(build!(k < N, T::to_integer(value.0[k], is_signed)))
    }

    #[inline(always)]
    fn from_integer(bits: IntegersOf<Self>, is_signed: bool) -> Self {
        Self(build!(k < N, T::from_integer(bits.0[k], is_signed)))
    }
}

#[diagnostic::do_not_recommend]
impl<M: OfOneItem, const N: usize> OfOneItem for Array<M, N> {}

impl<M: Mask, const N: usize> Sealed for Array<M, N> {
    #[inline(always)]
    fn holds_in_a_lane(self, _: Permit) -> bool {
        let mut any = false;
        each!(k < N, { any |= self.0[k].anywhere() });
        any
    }
}

impl<M: Mask, const N: usize> Mask for Array<M, N> {
    type Integers = Array<M::Integers, N>;

    #[inline(always)]
    fn uniform(value: bool) -> Self {
        Self([M::uniform(value); N])
    }
}

impl<I: Integers<Mask: Copy>, const N: usize> Integers for Array<I, N> {
    type Mask = Array<I::Mask, N>;

    const WIDTH: usize = N * I::WIDTH;

    #[inline(always)]
    fn from_fn(lane: impl Fn(usize) -> u32) -> Self {
        Self(build!(k < N, I::from_fn(inlined!(|j| lane(k * I::WIDTH + j)))))
    }

    #[inline(always)]
    fn lane(value: Self, index: usize) -> u32 {
        I::lane(value.0[index / I::WIDTH], index % I::WIDTH)
    }

    #[inline(always)]
    fn less(a: Self, b: Self, is_signed: bool) -> Self::Mask {
        Array(build!(k < N, I::less(a.0[k], b.0[k], is_signed)))
    }

    #[inline(always)]
    fn equal(a: Self, b: Self) -> Self::Mask {
        Array(build!(k < N, I::equal(a.0[k], b.0[k])))
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(build!(k < N, I::select(mask.0[k], yes.0[k], no.0[k])))
    }
}

//! The element, its mask and its integers, which record what is done to them.
//!
//! A shader's compiler may assume that nothing is NaN or infinite. So whatever would tell, looks at the bits.

use super::graph::{Exchange, Value, as_scale, is_scale, joined, made_of, not, repeat, select, text, with_graph};
use crate::arch::Primitive;
use crate::element::custom::{commutative, literal, own_wide, single_part};
use crate::number::functions::for_each_function;
use crate::number::integers::{Integers, OnIntegers};
use crate::number::mask::{Permit, Sealed};
use crate::number::{Float, Selectable};
use crate::{Element, Field, Mask, Matrix, Real, RealOrComplex};
use core::marker::PhantomData;
use core::ops::{Add, AddAssign, BitAnd, BitOr, Div, DivAssign, Mul, MulAssign, Neg, Not, Sub, SubAssign};
use std::vec::Vec;

#[derive(Clone, Copy, Debug)]
pub struct Symbol<F>(pub Value, PhantomData<F>);

#[derive(Clone, Copy, Debug)]
pub struct Condition(pub Value);

#[derive(Clone, Copy, Debug)]
pub struct Bits(pub Value);

impl<F: Float> Symbol<F> {
    pub const IS_DOUBLE: bool = size_of::<F>() == 8;

    pub const fn of(value: Value) -> Self {
        Self(value, PhantomData)
    }

    const fn constant(single: f32, double: f64) -> Self {
        Self::of(Value::Number(if Self::IS_DOUBLE { double } else { single as f64 }.to_bits()))
    }

    fn known(self) -> Option<F> {
        if let Value::Number(bits) = self.0 { Some(F::from_f64(f64::from_bits(bits))) } else { None }
    }

    fn is(self, number: f64) -> bool {
        self.0 == Value::Number(number.to_bits())
    }

    /// Constants fold, since WGSL refuses those that would leave the range.
    pub fn apply(template: &'static str, a: Self, b: Self, fold: impl Fn(F, F) -> F) -> Self {
        match a.known().zip(b.known()) {
            Some((a, b)) => Self::from_f64(Primitive::to_double(fold(a, b))),
            None => Self::of(made_of(text(template, &[a.0, b.0]), [a.0, b.0])),
        }
    }

    /// A compiler that moved a scale to another factor would let the product overflow, so the second template pins it.
    fn scaling(templates: [&'static str; 2], a: Self, b: Self, fold: impl Fn(F, F) -> F) -> Self {
        Self::apply(templates[usize::from(is_scale(a.0) || is_scale(b.0))], a, b, fold)
    }

    fn test(template: &'static str, a: Self, b: Self, fold: impl Fn(F, F) -> bool) -> Condition {
        Condition(
            a.known().zip(b.known()).map_or_else(|| text(template, &[a.0, b.0]), |(a, b)| Value::Flag(fold(a, b))),
        )
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self(not(self.0))
    }
}

macro_rules! operators {
    ($([$($generics:tt)*] $type:ty: $name:ident $method:ident $(and $assigning:ident $assign:ident)? |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl<$($generics)*> $name for $type {
            type Output = Self;

            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $result
            }
        }

        $(impl<F: Float> $assigning for $type {
            fn $assign(&mut self, other: Self) {
                *self = $name::$method(*self, other);
            }
        })?
    )*};
}

operators! {
    [] Condition: BitAnd bitand |a, b| Self(joined(false, a.0, b.0));
    [] Condition: BitOr bitor |a, b| Self(joined(true, a.0, b.0));
    [F: Float] Symbol<F>: Add add and AddAssign add_assign |a, b| match () {
        () if a.is(0.0) || a.is(-0.0) => b,
        () if b.is(0.0) || b.is(-0.0) => a,
        () => Self::apply("{0} + {1}", a, b, F::add),
    };
    [F: Float] Symbol<F>: Sub sub and SubAssign sub_assign |a, b| match () {
        () if a.0 == b.0 => a * Self::ZERO,
        () => Self::apply("{0} - {1}", a, b, F::sub),
    };
    [F: Float] Symbol<F>: Mul mul and MulAssign mul_assign |a, b| match () {
        () if a.is(1.0) => b,
        () if b.is(1.0) => a,
        () if a.is(0.0) || a.is(-0.0) => Self::apply("$times_zero({1})", a, b, F::mul),
        () if b.is(0.0) || b.is(-0.0) => Self::apply("$times_zero({0})", a, b, F::mul),
        () => Self::scaling(["{0} * {1}", "$pinned({0} * {1})"], a, b, F::mul),
    };
    [F: Float] Symbol<F>: Div div and DivAssign div_assign |a, b| if b.is(1.0) { a } else { Self::scaling(["{0} / {1}", "$pinned({0} / {1})"], a, b, F::div) };
}

impl<F: Float> Neg for Symbol<F> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::apply("-{0}", self, self, |a, _| -a)
    }
}

impl<F: Float, const R: usize, const C: usize> Mul<Matrix<Self, R, C>> for Symbol<F> {
    type Output = Matrix<Self, R, C>;

    fn mul(self, matrix: Self::Output) -> Self::Output {
        matrix.map(|entry| self * entry)
    }
}

/// Work that may be needed is recorded. Once the record is full, nothing is needed, so that every loop ends.
impl Sealed for Condition {
    fn holds_in_a_lane(self, _: Permit) -> bool {
        self.0 != Value::Flag(false) && !with_graph(|graph| graph.is_full())
    }

    fn chosen(mask: Self, yes: Self, no: Self) -> Self {
        Self(chosen(mask.0, yes.0, no.0))
    }
}

impl Mask for Condition {
    type Integers = Bits;

    fn uniform(value: bool) -> Self {
        Self(Value::Flag(value))
    }
}

impl Bits {
    fn test(template: &'static str, a: Self, b: Self, fold: impl Fn(u32, u32) -> bool) -> Condition {
        Condition(if let (Value::Bits(a), Value::Bits(b)) = (a.0, b.0) {
            Value::Flag(fold(a, b))
        } else {
            text(template, &[a.0, b.0])
        })
    }
}

impl Integers for Bits {
    type Mask = Condition;

    /// As for lanes, no plain integer can stand for it.
    const WIDTH: usize = 2;

    fn from_fn(lane: impl Fn(usize) -> u32) -> Self {
        Self(Value::Bits(lane(0)))
    }

    /// A formula asks this only of a slice's length, to skip one that is empty.
    fn lane(value: Self, _: usize) -> u32 {
        if let Value::Bits(bits) = value.0 { bits } else { 1 }
    }

    fn less(a: Self, b: Self, is_signed: bool) -> Condition {
        Self::test(if is_signed { "$signed({0}) < $signed({1})" } else { "{0} < {1}" }, a, b, |a, b| {
            Integers::less(a, b, is_signed)
        })
    }

    fn equal(a: Self, b: Self) -> Condition {
        Self::test("{0} == {1}", a, b, |a, b| a == b)
    }

    fn select(mask: Condition, yes: Self, no: Self) -> Self {
        Self(select(mask.0, yes.0, no.0))
    }

    fn apply(operation: OnIntegers, a: Self, b: Self) -> Self {
        use OnIntegers::*;
        let template = match (operation, a.0, b.0) {
            (_, Value::Bits(a), Value::Bits(b)) => return Self::splat(operation.of(a, b)),
            (Add, ..) => "{0} + {1}",
            (Subtract, ..) => "{0} - {1}",
            (Multiply, ..) => "{0} * {1}",
            (MultiplyHigh, ..) => "$multiply_high({0}, {1})",
            (And, ..) => "{0} & {1}",
            (Or, ..) => "{0} | {1}",
            (Xor, ..) => "{0} ^ {1}",
            (ShiftLeft, ..) => "{0} << ({1} & 31u)",
            (ShiftRight, ..) => "{0} >> ({1} & 31u)",
            (ShiftRightSigned, ..) => "u32($signed({0}) >> ({1} & 31u))",
            (Divide, _, Value::Bits(1..)) => "{0} / {1}",
            (Divide, ..) => "select({0} / max({1}, 1u), 0u, {1} == 0u)",
            (DivideSigned, ..) => "select(u32($signed({0}) / $signed({1})), 0u, {1} == 0u)",
            (CountOnes, ..) => "countOneBits({0})",
            (LeadingZeros, ..) => "countLeadingZeros({0})",
            (TrailingZeros, ..) => "countTrailingZeros({0})",
        };
        Self(text(template, &[a.0, b.0]))
    }
}

impl<F: Float> Element for Symbol<F> {
    single_part!(Self::constant(0.0, 0.0), Self::constant(1.0, 1.0));
    own_wide!();

    type Float = F;

    fn negate(value: Self) -> Self {
        -value
    }

    fn multiply_add(a: Self, b: Self, c: Self) -> Self {
        match (a.known(), b.known(), c.known()) {
            (Some(_), Some(_), Some(c)) => Self::apply("", a, b, |a, b| F::multiply_add(a, b, c)),
            _ => Self::of(text("fma({0}, {1}, {2})", &[a.0, b.0, c.0])),
        }
    }
}

literal!([F: Float] Symbol<F>, |text| Symbol::constant(text.to_f32(), text.to_f64()));
commutative!([F: Float] Symbol<F>, determinant_in_floats);

impl<F: Float> Field for Symbol<F> {
    type Condition = Condition;
    type WideField = Self;

    fn outweighs(a: Self, b: Self) -> Condition {
        b.abs().less(a.abs())
    }

    fn choose(condition: Condition, yes: Self, no: Self) -> Self {
        Self::of(chosen(condition.0, yes.0, no.0))
    }
}

impl<F: Float> RealOrComplex for Symbol<F> {
    type WideFloat = Self;
    type RealPart = Self;
}

fn chosen(condition: Value, yes: Value, no: Value) -> Value {
    let exchanged = with_graph(|graph| {
        let Exchange { taken, given } = graph.exchange.as_mut()?;
        taken.push(yes);
        Some(given.get(taken.len() - 1).copied().unwrap_or(yes))
    });
    exchanged.unwrap_or_else(|| select(condition, yes, no))
}

/// The state with the `given` numbers, and those that it had.
fn exchanged<I: Selectable<Condition>>(state: I, given: &[Value]) -> (I, Vec<Value>) {
    with_graph(|graph| graph.exchange = Some(Exchange { taken: Vec::new(), given: given.into() }));
    let state = I::selected(Mask::uniform(true), state, state);
    (state, with_graph(|graph| graph.exchange.take().unwrap_or_default().taken))
}

macro_rules! by_helpers {
    ($($(#[$doc:meta])* $name:ident($first:ident $(, $second:ident)?);)*) => {$(
        fn $name(self $(, $second: Self)?) -> Self {
            let [.., last] = [self $(, $second)?];
            by_helpers!(@call $name self last $($second)?)
        }
    )*};
    (@call floor $a:ident $b:ident) => { Self::apply("floor({0})", $a, $b, |a, _| Real::floor(a)) };
    (@call $name:ident $a:ident $b:ident) => { Self::apply(concat!("$", stringify!($name), "({0})"), $a, $b, |a, _| Real::$name(a)) };
    (@call $name:ident $a:ident $b:ident $second:ident) => { Self::apply(concat!("$", stringify!($name), "({0}, {1})"), $a, $b, Real::$name) };
}

impl<F: Float> Real for Symbol<F> {
    type Mask = Condition;
    type WideReal = Self;

    const EPSILON: Self = Self::constant(f32::EPSILON, f64::EPSILON);
    const MIN_POSITIVE: Self = Self::constant(f32::MIN_POSITIVE, f64::MIN_POSITIVE);
    const IS_RECORDED: bool = true;

    fn from_f64(value: f64) -> Self {
        Self::constant(value as f32, value)
    }

    fn sqrt(self) -> Self {
        Self::apply("sqrt({0})", self, self, |a, _| a.sqrt())
    }

    fn sin_cos(self) -> (Self, Self) {
        (Self::apply("$sin({0})", self, self, |a, _| a.sin()), Self::apply("$cos({0})", self, self, |a, _| a.cos()))
    }

    for_each_function!([by_helpers]);

    fn less(self, other: Self) -> Condition {
        Self::test("$less({0}, {1})", self, other, F::less)
    }

    fn less_equal(self, other: Self) -> Condition {
        Self::test("$less_equal({0}, {1})", self, other, F::less_equal)
    }

    fn equal(self, other: Self) -> Condition {
        Self::test(if self.0 == other.0 { "!$is_nan({0})" } else { "$equal({0}, {1})" }, self, other, F::equal)
    }

    fn abs(self) -> Self {
        Self::apply("abs({0})", self, self, |a, _| a.abs())
    }

    fn minimum(self, other: Self) -> Self {
        Self::apply("$minimum({0}, {1})", self, other, F::minimum)
    }

    fn maximum(self, other: Self) -> Self {
        Self::apply("$maximum({0}, {1})", self, other, F::maximum)
    }

    fn has_sign_bit(value: Self) -> Condition {
        Self::test("$has_sign({0})", value, value, |a, _| F::has_sign_bit(a))
    }

    fn exponent_part(value: Self) -> Self {
        Self::of(as_scale(Self::apply("$exponent_part_{T}({0})", value, value, |a, _| F::exponent_part(a)).0))
    }

    fn to_integer(value: Self, is_signed: bool) -> Bits {
        let template = if is_signed { "$to_signed({0})" } else { "$to_unsigned({0})" };
        Bits(
            value
                .known()
                .map_or_else(|| text(template, &[value.0]), |known| Value::Bits(F::to_integer(known, is_signed))),
        )
    }

    fn from_integer(bits: Bits, is_signed: bool) -> Self {
        match bits.0 {
            Value::Bits(bits) => Self::from_f64(Primitive::to_double(F::from_integer(bits, is_signed))),
            bits => Self::of(text(if is_signed { "{T}($signed({0}))" } else { "{T}({0})" }, &[bits])),
        }
    }

    fn repeat<I: Selectable<Condition>>(state: I, step: impl Fn(I) -> (I, Condition)) -> I {
        let mut values = exchanged(state, &[]).1;
        repeat(Value::Flag(true), &mut values, |values| {
            let (next, goes_on) = step(exchanged(state, values).0);
            *values = exchanged(next, &[]).1;
            goes_on.0
        });
        exchanged(state, &values).0
    }

    fn record_loop(
        starts: Condition,
        numbers: &mut [Self],
        integers: &mut [Bits],
        step: impl FnOnce(&mut [Self], &mut [Bits]) -> Condition,
    ) {
        let listed = |numbers: &[Self], integers: &[Bits]| {
            numbers.iter().map(|x| x.0).chain(integers.iter().map(|x| x.0)).collect()
        };
        let refill = |values: &[Value], numbers: &mut [Self], integers: &mut [Bits]| {
            let places = numbers.iter_mut().map(|x| &mut x.0).chain(integers.iter_mut().map(|x| &mut x.0));
            places.zip(values).for_each(|(place, &value)| *place = value);
        };
        let mut values = listed(numbers, integers);
        repeat(starts.0, &mut values, |values| {
            refill(values, numbers, integers);
            let goes_on = step(numbers, integers);
            *values = listed(numbers, integers);
            goes_on.0
        });
        refill(&values, numbers, integers);
    }

    fn record_failure(fails: Condition) {
        let has_failed = joined(true, with_graph(|graph| graph.has_failed), fails.0);
        with_graph(|graph| graph.has_failed = has_failed);
    }
}

//! A register as an element, so that generic algebra runs on it.

use super::custom::{commutative, own_wide, single_part};
use super::register_integers::{COUNTING, LaneIntegers, LaneMask};
use crate::arch::{FUSES, HAS_FUSED, Lanes, MAX_WIDTH, Primitive, Register};
use crate::math::{Binary, on_bits};
use crate::number::functions::for_each_function;
use crate::number::integers::{Integers, OnIntegers};
use crate::number::literal::{Convert, Text, Value};
use crate::number::mask::{Permit, Sealed};
use crate::number::{Floats, whole};
use crate::{Element, Field, Mask, Real, RealOrComplex};

operators! {
    [R: Register<Number: Real>] Add add(a: Lanes<R>, b: Self) -> Self = Self(R::add(a.0, b.0));
    [R: Register<Number: Real>] Sub sub(a: Lanes<R>, b: Self) -> Self = Self(R::subtract(a.0, b.0));
    [R: Register<Number: Real>] Mul mul(a: Lanes<R>, b: Self) -> Self = Self(R::multiply(a.0, b.0));
    [R: Register<Number: Real>] Div div(a: Lanes<R>, b: Self) -> Self = Self(R::divide(a.0, b.0));
    [R: Register<Number: Real>] Neg neg(a: Lanes<R>) -> Self = Self(R::xor(a.0, Self::sign_bit()));
    [R: Register<Number: Real>] BitAnd bitand(a: LaneMask<R>, b: Self) -> Self = Self(R::both(a.0, b.0));
    [R: Register<Number: Real>] BitOr bitor(a: LaneMask<R>, b: Self) -> Self = Self(R::either(a.0, b.0));
    [R: Register<Number: Real>] Not not(a: LaneMask<R>) -> Self = Self(R::differ(a.0, Self::uniform(true).0));
}

assignments!([R: Register<Number: Real>] Lanes<R>, Lanes<R>);

impl<R: Register<Number: Real>> Sealed for LaneMask<R> {
    #[inline(always)]
    fn holds_in_a_lane(self, _: Permit) -> bool {
        R::any(self.0)
    }
}

impl<R: Register<Number: Real>> Mask for LaneMask<R> {
    type Integers = LaneIntegers<R>;

    #[inline(always)]
    fn uniform(value: bool) -> Self {
        Lanes::<R>::ZERO.less(if value { Lanes::ONE } else { Lanes::ZERO })
    }
}

impl<R: Register<Number: Real>> Element for Lanes<R> {
    single_part!(Self::splat(Element::ZERO), Self::splat(Element::ONE));
    own_wide!();

    type Float = <R::Number as Element>::Float;

    // SAFETY: a register is `WIDTH` numbers.
    const FLOATS: Floats<Self, Self::Float> = unsafe { Floats::lanes(R::WIDTH * <R::Number>::FLOATS.count()) };

    #[inline(always)]
    fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
        R::enter(work)
    }

    #[inline(always)]
    fn negate(value: Self) -> Self {
        -value
    }

    #[inline(always)]
    fn add_product(sum: Self, a: Self, b: Self) -> Self {
        if FUSES { Self::multiply_add(a, b, sum) } else { sum + a * b }
    }

    #[inline(always)]
    fn subtract_product(sum: Self, a: Self, b: Self) -> Self {
        // A subtraction, unlike the `xor` of `neg`, always merges into the multiply-add.
        if FUSES { Self::multiply_add(Self(Self::sign_bit()) - a, b, sum) } else { sum - a * b }
    }

    #[inline(always)]
    fn multiply_add(a: Self, b: Self, c: Self) -> Self {
        if const { HAS_FUSED || R::ALWAYS_FUSES } { Self(R::fused(a.0, b.0, c.0)) } else { a.fused_by_lane(b, c) }
    }
}

impl<R: Register<Number: Real>, L: Text> Value<Lanes<R>> for Convert<L> {
    const VALUE: Lanes<R> = Lanes::splat(whole::<R::Number, L>());
}

commutative!([R: Register<Number: Real>] Lanes<R>, determinant_in_floats);

impl<R: Register<Number: Real>> Field for Lanes<R> {
    type Condition = LaneMask<R>;
    type WideField = Self;

    #[inline(always)]
    fn outweighs(a: Self, b: Self) -> LaneMask<R> {
        b.abs().less(a.abs())
    }

    #[inline(always)]
    fn choose(condition: LaneMask<R>, yes: Self, no: Self) -> Self {
        Self(R::select(condition.0, yes.0, no.0))
    }
}

impl<R: Register<Number: Real>> RealOrComplex for Lanes<R> {
    type WideFloat = Self;
    type RealPart = Self;
}

macro_rules! on_bits {
    ($($(#[$doc:meta])* $name:ident($first:ident $(, $second:ident)?);)*) => {$(
        #[inline(always)]
        fn $name(self $(, $second: Self)?) -> Self {
            on_bits::$name(self $(, $second)?)
        }
    )*};
}

impl<R: Register<Number: Real>> Real for Lanes<R> {
    type Mask = LaneMask<R>;
    type WideReal = Self;

    const EPSILON: Self = Self::splat(Real::EPSILON);
    const MIN_POSITIVE: Self = Self::splat(Real::MIN_POSITIVE);

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        Self::splat(Real::from_f64(value))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(R::root(self.0))
    }

    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        on_bits::sin_cos(self)
    }

    for_each_function!([on_bits]);

    #[inline(always)]
    fn less(self, other: Self) -> LaneMask<R> {
        LaneMask(R::less(self.0, other.0))
    }

    #[inline(always)]
    fn less_equal(self, other: Self) -> LaneMask<R> {
        LaneMask(R::less_equal(self.0, other.0))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(R::xor(self.0, R::and(self.0, Self::sign_bit())))
    }

    #[inline(always)]
    fn larger_of(a: Self, b: Self) -> Self {
        Self(R::larger(a.0, b.0))
    }

    #[inline(always)]
    fn smaller_of(a: Self, b: Self) -> Self {
        Self(R::smaller(a.0, b.0))
    }

    #[inline(always)]
    fn has_sign_bit(value: Self) -> LaneMask<R> {
        Self(R::xor(Self::ONE.0, R::and(value.0, Self::sign_bit()))).less(Self::ZERO)
    }

    #[inline(always)]
    fn exponent_part(value: Self) -> Self {
        Self(R::and(value.0, Self::from_f64(f64::INFINITY).0))
    }

    #[inline(always)]
    fn to_integer(value: Self, is_signed: bool) -> LaneIntegers<R> {
        let half = f64::from(1_u32 << 31);
        let (low, high) = if is_signed { (-half, half) } else { (0.0, 2.0 * half) };
        let number = if is_signed { Self::select(value.less_equal(value), value, Self::ZERO) } else { value };
        let raised = Self::larger_of(number, Self::from_f64(low));
        let bits = if const { Self::IS_DOUBLE } {
            let (size, counting) = (raised.abs(), Self::from_f64(COUNTING));
            let nearest = size + counting;
            let below = nearest - Self::select(size.less(nearest - counting), Self::ONE, Self::ZERO);
            let negated = Integers::apply(OnIntegers::Subtract, Integers::splat(0), LaneIntegers(below.0));
            if is_signed {
                Integers::select(raised.less(Self::ZERO), negated, LaneIntegers(below.0))
            } else {
                LaneIntegers(below.0)
            }
        } else if is_signed {
            LaneIntegers(R::truncate_words(raised.0))
        } else {
            let is_small = raised.less(Self::from_f64(half));
            LaneIntegers(R::truncate_words(Self::select(is_small, raised, raised - Self::from_f64(high)).0))
        };
        Integers::select(raised.less(Self::from_f64(high)), bits, Integers::splat((high - 1.0) as u32))
    }

    #[inline(always)]
    fn from_integer(bits: LaneIntegers<R>, is_signed: bool) -> Self {
        if const { Self::IS_DOUBLE } {
            let offset = COUNTING + if is_signed { f64::from(1_u32 << 31) } else { 0.0 };
            Self(bits.turned_if(is_signed).counted()) - Self::from_f64(offset)
        } else if is_signed {
            Self(R::from_words(bits.0))
        } else {
            let [high, low] = [R::shift_right(bits.0, 16), Integers::apply_constant(OnIntegers::And, bits, 0xffff).0];
            Self(R::from_words(high)) * Self::from_f64(65_536.0) + Self(R::from_words(low))
        }
    }
}

impl<R: Register<Number: Real>> Binary for Lanes<R> {
    const IS_DOUBLE: bool = size_of::<R::Number>() == 8;

    #[inline(always)]
    fn and(a: Self, b: Self) -> Self {
        Self(R::and(a.0, b.0))
    }

    #[inline(always)]
    fn xor(a: Self, b: Self) -> Self {
        Self(R::xor(a.0, b.0))
    }

    #[inline(always)]
    fn add_bits(a: Self, b: Self) -> Self {
        Self(R::add_bits(a.0, b.0))
    }

    #[inline(always)]
    fn shift_left(value: Self, bits: i32) -> Self {
        Self(R::shift_left(value.0, bits))
    }

    #[inline(always)]
    fn shift_right(value: Self, bits: i32) -> Self {
        Self(R::shift_right(value.0, bits))
    }

    #[inline(always)]
    fn reduce_exactly(angle: Self) -> [Self; 3] {
        #[cold]
        #[inline(never)]
        fn each_lane<N: Real + Primitive>([quadrants, heads, tails]: &mut [[N; MAX_WIDTH]; 3], width: usize) {
            for k in 0..width {
                let angle = N::to_double(heads[k]);
                let parts = if size_of::<N>() == 8 {
                    f64::reduce_exactly(angle)
                } else {
                    f32::reduce_exactly(angle as f32).map(f64::from)
                };
                [quadrants[k], heads[k], tails[k]] = parts.map(N::from_f64);
            }
        }
        let mut parts = [[Element::ZERO; MAX_WIDTH]; 3];
        angle.store(&mut parts[1]);
        each_lane(&mut parts, R::WIDTH);
        [Self::load(&parts[0]), Self::load(&parts[1]), Self::load(&parts[2])]
    }
}

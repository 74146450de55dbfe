//! A register as an element, so that generic algebra runs on it.

use super::Register;
use crate::__private::{own_wide, single_part};
use crate::arch::{FUSES, HAS_FUSED};
use crate::element::literal::{Convert, Text, Value, whole};
use crate::element::mask::{Permit, Sealed};
use crate::grid::flat;
use crate::math::{Binary, Elementary, binary_sin_cos};
use crate::matrix::determinant;
use crate::{Commutative, Element, Field, Mask, Real, RealOrComplex};

const MAX_WIDTH: usize = 16;

/// Gives in each lane the bits that `R::Number` would.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Lanes<R>(pub R);

#[derive(Clone, Copy, Debug)]
pub struct LaneMask<R: Register>(R::Bits);

impl<R: Register> Lanes<R> {
    #[inline(always)]
    pub const fn splat(number: R::Number) -> Self {
        // `[number; N]` would be a loop for the optimiser to remove at every use.
        let four = [number, number, number, number];
        Self::load(flat(&[four, four, four, four]))
    }

    /// The first `R::WIDTH` numbers.
    #[inline(always)]
    pub const fn load(numbers: &[R::Number]) -> Self {
        assert!(numbers.len() >= R::WIDTH);
        // SAFETY: a register is `WIDTH` numbers, and the slice has that many.
        unsafe { numbers.as_ptr().cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    pub fn store(self, numbers: &mut [R::Number]) {
        assert!(numbers.len() >= R::WIDTH);
        // SAFETY: as in `load`.
        unsafe { numbers.as_mut_ptr().cast::<Self>().write_unaligned(self) }
    }

    /// The compiler turns lanes that come from other registers into shuffles.
    #[inline(always)]
    pub fn from_fn(mut lane: impl FnMut(usize) -> R::Number) -> Self {
        let mut numbers = [Element::ZERO; MAX_WIDTH];
        each_of!(k, R::WIDTH, { numbers[k] = lane(k) });
        Self::load(&numbers)
    }

    #[inline(always)]
    pub fn lane(self, index: usize) -> R::Number {
        assert!(index < R::WIDTH);
        // SAFETY: a register is `WIDTH` numbers.
        unsafe { (&raw const self).cast::<R::Number>().add(index).read() }
    }

    /// For four lanes: two of `self`, then two of `other`.
    #[inline(always)]
    pub fn mix(self, other: Self, lanes: [usize; 4]) -> Self {
        Self::from_fn(inlined!(|k| if k < 2 { self } else { other }.lane(lanes[k])))
    }

    /// For up to four lanes: those of `self`, rearranged.
    #[inline(always)]
    pub fn pick(self, lanes: [usize; 4]) -> Self {
        self.mix(self, lanes)
    }

    #[inline(always)]
    pub fn pinned(self) -> Self {
        Self(R::pinned(self.0))
    }

    #[inline(always)]
    fn sign_bit() -> R {
        Self::splat(-<R::Number>::ZERO).0
    }
}

operators! {
    [R: Register] Add add(a: Lanes<R>, b: Self) -> Self = Self(R::add(a.0, b.0));
    [R: Register] Sub sub(a: Lanes<R>, b: Self) -> Self = Self(R::subtract(a.0, b.0));
    [R: Register] Mul mul(a: Lanes<R>, b: Self) -> Self = Self(R::multiply(a.0, b.0));
    [R: Register] Div div(a: Lanes<R>, b: Self) -> Self = Self(R::divide(a.0, b.0));
    [R: Register] Neg neg(a: Lanes<R>) -> Self = Self(R::xor(a.0, Self::sign_bit()));
    [R: Register] BitAnd bitand(a: LaneMask<R>, b: Self) -> Self = Self(R::both(a.0, b.0));
    [R: Register] BitOr bitor(a: LaneMask<R>, b: Self) -> Self = Self(R::either(a.0, b.0));
    [R: Register] Not not(a: LaneMask<R>) -> Self = Self(R::differ(a.0, Self::uniform(true).0));
}

assignments!([R: Register] Lanes<R>, Lanes<R>);

impl<R: Register> Sealed for LaneMask<R> {
    #[inline(always)]
    fn holds_in_a_lane(self, _: Permit) -> bool {
        R::any(self.0)
    }
}

impl<R: Register> Mask for LaneMask<R> {
    #[inline(always)]
    fn uniform(value: bool) -> Self {
        Lanes::<R>::ZERO.less(if value { Lanes::ONE } else { Lanes::ZERO })
    }
}

impl<R: Register> Element for Lanes<R> {
    single_part!(Self::splat(Element::ZERO), Self::splat(Element::ONE));
    own_wide!();

    type Machine = crate::arch::Native;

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
        if const { HAS_FUSED || R::ALWAYS_FUSES } {
            Self(R::fused(a.0, b.0, c.0))
        } else {
            Self::from_fn(inlined!(|k| Element::multiply_add(a.lane(k), b.lane(k), c.lane(k))))
        }
    }
}

impl<R: Register, L: Text> Value<Lanes<R>> for Convert<L> {
    const VALUE: Lanes<R> = Lanes::splat(whole::<R::Number, L>());
}

impl<R: Register> Commutative for Lanes<R> {
    #[inline(always)]
    fn determinant_of<const N: usize>(closed: Option<Self::Wide>, grid: [[Self; N]; N]) -> Self {
        determinant::in_floats(closed, grid)
    }
}

impl<R: Register> Field for Lanes<R> {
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

impl<R: Register> RealOrComplex for Lanes<R> {
    type WideFloat = Self;
    type RealPart = Self;
}

impl<R: Register> Real for Lanes<R> {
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
        binary_sin_cos(self)
    }

    #[inline(always)]
    fn elementary_function<F: Elementary>(a: Self, b: Self) -> Self {
        F::binary(a, b)
    }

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
    fn has_sign_bit(value: Self) -> LaneMask<R> {
        Self(R::xor(Self::ONE.0, R::and(value.0, Self::sign_bit()))).less(Self::ZERO)
    }

    #[inline(always)]
    fn exponent_part(value: Self) -> Self {
        Self(R::and(value.0, Self::from_f64(f64::INFINITY).0))
    }
}

impl<R: Register> Binary for Lanes<R> {
    const IS_DOUBLE: bool = <R::Number>::IS_DOUBLE;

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
        fn each_lane<N: Binary>([quadrants, heads, tails]: &mut [[N; MAX_WIDTH]; 3], width: usize) {
            (0..width).for_each(|k| [quadrants[k], heads[k], tails[k]] = N::reduce_exactly(heads[k]));
        }
        let mut parts = [[Element::ZERO; MAX_WIDTH]; 3];
        angle.store(&mut parts[1]);
        each_lane(&mut parts, R::WIDTH);
        [Self::load(&parts[0]), Self::load(&parts[1]), Self::load(&parts[2])]
    }
}

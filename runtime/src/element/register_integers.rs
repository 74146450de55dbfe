//! Integers in a register of floats. Each lies in the low 32 bits of its lane, and any other bits are arbitrary.

use crate::arch::{Lanes, Register};
use crate::number::integers::{Integers, OnIntegers, by_lane};

const SIGN: u32 = 1 << 31;
/// From here to twice as much, the low bits of an `f64` count ones.
pub const COUNTING: f64 = (1_u64 << 52) as f64;

#[derive(Clone, Copy, Debug)]
pub struct LaneMask<R: Register>(pub R::Bits);

#[derive(Clone, Copy, Debug)]
pub struct LaneIntegers<R>(pub R);

impl<R: Register> LaneIntegers<R> {
    pub const IS_DOUBLE: bool = size_of::<R::Number>() == 8;

    #[inline(always)]
    fn clean(self) -> R {
        if Self::IS_DOUBLE { R::and(self.0, Self::splat(u32::MAX).0) } else { self.0 }
    }

    /// In the order of unsigned integers, if it is in that of signed ones, and the other way about.
    #[inline(always)]
    pub fn turned_if(self, condition: bool) -> Self {
        if condition { Self(R::xor(self.0, Self::splat(SIGN).0)) } else { self }
    }

    /// In a register of `f64`: `COUNTING` plus the unsigned value.
    #[inline(always)]
    pub fn counted(self) -> R {
        R::xor(self.clean(), Lanes::<R>::from_bits(inlined!(|_| COUNTING.to_bits())).0)
    }
}

/// The optimiser finds the one instruction that each of the longer forms stands for.
impl<R: Register> Integers for LaneIntegers<R> {
    type Mask = LaneMask<R>;

    const WIDTH: usize = R::WIDTH;

    #[inline(always)]
    fn from_fn(lane: impl Fn(usize) -> u32) -> Self {
        Self(Lanes::from_bits(inlined!(|k| lane(k).into())).0)
    }

    #[inline(always)]
    fn splat(bits: u32) -> Self {
        Self(Lanes::splat(crate::arch::Primitive::of_bits(bits.into())).0)
    }

    #[inline(always)]
    fn lane(value: Self, index: usize) -> u32 {
        Lanes(value.0).bits(index) as u32
    }

    #[inline(always)]
    fn less(a: Self, b: Self, is_signed: bool) -> LaneMask<R> {
        LaneMask(if const { Self::IS_DOUBLE } {
            R::less(a.turned_if(is_signed).counted(), b.turned_if(is_signed).counted())
        } else {
            R::less_words(a.turned_if(!is_signed).0, b.turned_if(!is_signed).0)
        })
    }

    #[inline(always)]
    fn equal(a: Self, b: Self) -> LaneMask<R> {
        Self::less(Self(R::xor(a.0, b.0)), Self::splat(1), false)
    }

    #[inline(always)]
    fn select(mask: LaneMask<R>, yes: Self, no: Self) -> Self {
        Self(R::select(mask.0, yes.0, no.0))
    }

    #[inline(always)]
    fn apply(operation: OnIntegers, a: Self, b: Self) -> Self {
        Self(match operation {
            OnIntegers::Add => R::add_bits(a.0, b.0),
            OnIntegers::Subtract => {
                R::add_bits(R::add_bits(a.0, R::xor(b.0, Self::splat(u32::MAX).0)), Self::splat(1).0)
            }
            OnIntegers::Multiply => R::multiply_words(a.0, b.0)[0],
            OnIntegers::MultiplyHigh => R::multiply_words(a.0, b.0)[1],
            OnIntegers::And => R::and(a.0, b.0),
            OnIntegers::Or => R::xor(R::xor(a.0, b.0), R::and(a.0, b.0)),
            OnIntegers::Xor => R::xor(a.0, b.0),
            _ => R::pinned(by_lane(operation, a, b).0),
        })
    }

    #[inline(always)]
    fn apply_constant(operation: OnIntegers, a: Self, b: u32) -> Self {
        let distance = (b % 32) as i32;
        Self(match operation {
            OnIntegers::ShiftLeft => R::shift_left(a.0, distance),
            OnIntegers::ShiftRight => R::shift_right(a.clean(), distance),
            OnIntegers::ShiftRightSigned => {
                let offset = Self::splat((SIGN >> distance).wrapping_neg());
                R::add_bits(R::shift_right(a.turned_if(true).clean(), distance), offset.0)
            }
            _ => return Self::apply(operation, a, Self::splat(b)),
        })
    }
}

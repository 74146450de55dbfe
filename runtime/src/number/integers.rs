//! The integers of a formula: 32 bits for each lane of its element.

#![allow(missing_docs, reason = "only expansions see it")]

/// What is done to the bits of two integers. None of it panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnIntegers {
    Add,
    Subtract,
    Multiply,
    /// The upper half of the unsigned product.
    MultiplyHigh,
    And,
    Or,
    Xor,
    /// Shifts look at the lowest five bits of their distance.
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    /// A quotient by zero is zero.
    Divide,
    DivideSigned,
    /// These three ignore the second operand.
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

impl OnIntegers {
    #[inline(always)]
    pub fn of(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::MultiplyHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::ShiftRight => a.wrapping_shr(b),
            Self::ShiftRightSigned => (a as i32).wrapping_shr(b) as u32,
            Self::Divide => a.checked_div(b).unwrap_or(0),
            Self::DivideSigned if b == 0 => 0,
            Self::DivideSigned => (a as i32).wrapping_div(b as i32) as u32,
            Self::CountOnes => a.count_ones(),
            Self::LeadingZeros => a.leading_zeros(),
            Self::TrailingZeros => a.trailing_zeros(),
        }
    }
}

/// A `u32`, or one for each lane. A signed integer has the same bits.
pub trait Integers: Copy {
    type Mask;

    const WIDTH: usize;

    fn from_fn(lane: impl Fn(usize) -> u32) -> Self;
    fn lane(value: Self, index: usize) -> u32;
    fn less(a: Self, b: Self, is_signed: bool) -> Self::Mask;
    fn equal(a: Self, b: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    #[inline(always)]
    fn splat(bits: u32) -> Self {
        Self::from_fn(inlined!(|_| bits))
    }

    #[inline(always)]
    fn apply(operation: OnIntegers, a: Self, b: Self) -> Self {
        by_lane(operation, a, b)
    }

    /// The same where every lane has one second operand.
    #[inline(always)]
    fn apply_constant(operation: OnIntegers, a: Self, b: u32) -> Self {
        Self::apply(operation, a, Self::splat(b))
    }
}

#[inline(always)]
pub fn by_lane<I: Integers>(operation: OnIntegers, a: I, b: I) -> I {
    I::from_fn(inlined!(|k| operation.of(I::lane(a, k), I::lane(b, k))))
}

impl Integers for u32 {
    type Mask = bool;

    const WIDTH: usize = 1;

    #[inline(always)]
    fn from_fn(lane: impl Fn(usize) -> u32) -> u32 {
        lane(0)
    }

    #[inline(always)]
    fn lane(value: u32, _: usize) -> u32 {
        value
    }

    #[inline(always)]
    fn less(a: u32, b: u32, is_signed: bool) -> bool {
        if is_signed { (a as i32) < b as i32 } else { a < b }
    }

    #[inline(always)]
    fn equal(a: u32, b: u32) -> bool {
        a == b
    }

    #[inline(always)]
    fn select(mask: bool, yes: u32, no: u32) -> u32 {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn apply(operation: OnIntegers, a: u32, b: u32) -> u32 {
        operation.of(a, b)
    }
}

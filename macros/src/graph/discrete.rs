//! The operations on integers, tables and random numbers.

use super::{Words, words};

/// The runtime has an enum of the same name and variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OnIntegers {
    Add,
    Subtract,
    Multiply,
    MultiplyHigh,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Divide,
    DivideSigned,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

/// Why Rust would panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    Index,
    Division,
    Overflow,
    Bounds,
}

/// An operation through which no derivative flows. A `bool` says whether its integers are signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Discrete {
    Constant(u32),
    Apply(OnIntegers),
    Less(bool),
    Equal,
    /// A condition and two integers.
    Select,
    ToInteger(bool),
    ToReal(bool),
    /// Its first operand. The item fails where the second holds.
    Unless(Fault),
    /// Of a slice's reader and an index. Its `Output`s are so many real numbers, and then so many integers.
    Entry(usize, usize),
    /// Of a seed, an index and a draw. It has two `Output`s, which are the operands of the other two.
    RandomBits,
    Uniform,
    Normal,
}

words! { enum OnIntegers {
    Add, Subtract, Multiply, MultiplyHigh, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightSigned, Divide, DivideSigned,
    CountOnes, LeadingZeros, TrailingZeros
} }
words! { enum Fault { Index, Division, Overflow, Bounds } }
words! { enum Discrete {
    Constant(bits), Apply(operation), Less(is_signed), Equal, Select, ToInteger(is_signed), ToReal(is_signed), Unless(fault),
    Entry(reals, integers), RandomBits, Uniform, Normal
} }

impl OnIntegers {
    pub fn of(self, a: u32, b: u32) -> Option<u32> {
        Some(match self {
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
            Self::Divide => a.checked_div(b)?,
            Self::DivideSigned => (a as i32).checked_div(b as i32)? as u32,
            Self::CountOnes => a.count_ones(),
            Self::LeadingZeros => a.leading_zeros(),
            Self::TrailingZeros => a.trailing_zeros(),
        })
    }
}

impl Fault {
    pub const fn message(self) -> &'static str {
        match self {
            Self::Index => "index out of bounds in a formula",
            Self::Division => "attempt to divide by zero, or with overflow, in a formula",
            Self::Overflow => "a `usize` in a formula is negative, or needs more than 32 bits",
            Self::Bounds => "`clamp` in a formula has its lower bound above its upper one",
        }
    }
}

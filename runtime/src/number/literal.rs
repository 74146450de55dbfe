//! Literals that become any element type, in `const` and in generic code.

use core::marker::PhantomData;

/// A number as it was written in a macro. [`element!`](crate::element!) asks how to convert one.
#[derive(Clone, Copy, Debug)]
pub struct Literal {
    nearest: f64,
    /// Rounded to odd, from which any narrower format rounds as if from the exact value.
    pub(crate) sticky: f64,
    pub(crate) negative: bool,
    pub(crate) numerator: u128,
    /// Zero if the ratio does not fit.
    denominator: u128,
}

impl Literal {
    #[doc(hidden)]
    #[must_use]
    pub const fn from_f64(value: f64) -> Self {
        Self { nearest: value, sticky: value, negative: value < 0.0, numerator: 0, denominator: 0 }
    }

    /// The nearest `f64`.
    #[must_use]
    pub const fn to_f64(self) -> f64 {
        self.nearest
    }

    /// The nearest `f32`, rounded once.
    #[must_use]
    pub const fn to_f32(self) -> f32 {
        self.sticky as f32
    }

    /// The exact numerator and denominator, in lowest terms and with a positive denominator.
    ///
    /// # Panics
    /// If either does not fit, which is a compile error where the literal is written.
    #[must_use]
    pub const fn to_ratio(self) -> (i128, i128) {
        let limit = i128::MAX as u128;
        assert!(
            self.denominator != 0 && self.denominator <= limit && self.numerator <= limit,
            "this literal has too many digits for an exact ratio"
        );
        (if self.negative { -(self.numerator as i128) } else { self.numerator as i128 }, self.denominator as i128)
    }
}

/// A literal as a type, so that associated constants can depend on it.
pub trait Text {
    /// The literal that the type stands for.
    const LITERAL: Literal;
}

/// What the macros write for a literal: its sign, its two roundings as bits, and its ratio.
#[derive(Debug)]
pub struct Decimal<
    const NEGATIVE: bool,
    const NEAREST: u64,
    const STICKY: u64,
    const NUMERATOR: u128,
    const DENOMINATOR: u128,
>;

impl<const NEGATIVE: bool, const NEAREST: u64, const STICKY: u64, const NUMERATOR: u128, const DENOMINATOR: u128> Text
    for Decimal<NEGATIVE, NEAREST, STICKY, NUMERATOR, DENOMINATOR>
{
    const LITERAL: Literal = Literal {
        nearest: f64::from_bits(NEAREST | (NEGATIVE as u64) << 63),
        sticky: f64::from_bits(STICKY | (NEGATIVE as u64) << 63),
        negative: NEGATIVE,
        numerator: NUMERATOR,
        denominator: DENOMINATOR,
    };
}

/// A literal converted to `T`.
pub trait Value<T> {
    /// The converted value.
    const VALUE: T;
}

/// Each element type implements [`Value`] for this.
#[derive(Debug)]
pub struct Convert<L>(PhantomData<L>);

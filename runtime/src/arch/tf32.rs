//! NVIDIA's TensorFloat-32.

use super::rounding::f64_to_odd_f32;
use core::fmt;

/// A float with the range of `f32` and the 10 fraction bits of `f16`.
///
/// It is stored as an `f32` whose low 13 bits are zero. Every conversion and operation rounds
/// once, with ties away from zero, as the GPU's `cvt.rna` does.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
#[repr(transparent)]
#[doc(alias = "tfloat32_t")]
pub struct Tf32(f32);

const DROPPED_BITS: u32 = (1 << 13) - 1;

impl Tf32 {
    /// Zero.
    pub const ZERO: Self = Self(0.0);
    /// One.
    pub const ONE: Self = Self(1.0);
    /// The gap between 1 and the next larger number.
    pub const EPSILON: Self = Self(1.0 / 1024.0);
    /// The smallest positive number that has full precision.
    pub const MIN_POSITIVE: Self = Self(f32::MIN_POSITIVE);
    /// The largest finite number.
    pub const MAX: Self = Self::from_bits(f32::MAX.to_bits());

    /// The nearest value.
    #[inline]
    #[must_use]
    pub const fn from_f32(value: f32) -> Self {
        const QUIET: u32 = 1 << 22;
        Self::from_bits(if value.is_nan() {
            value.to_bits() | QUIET
        } else {
            value.to_bits() + DROPPED_BITS.div_ceil(2)
        })
    }

    /// The nearest value, rounded once.
    #[inline]
    #[must_use]
    pub const fn from_f64(value: f64) -> Self {
        Self::from_f32(f64_to_odd_f32(value))
    }

    /// The `f32` with these bits, less the low 13.
    #[inline]
    #[must_use]
    pub const fn from_bits(bits: u32) -> Self {
        Self(f32::from_bits(bits & !DROPPED_BITS))
    }

    /// The same value, exactly.
    #[inline]
    #[must_use]
    pub const fn to_f32(self) -> f32 {
        self.0
    }

    /// The same value, exactly.
    #[inline]
    #[must_use]
    pub const fn to_f64(self) -> f64 {
        self.0 as f64
    }

    /// The bits of the equal `f32`.
    #[inline]
    #[must_use]
    pub const fn to_bits(self) -> u32 {
        self.0.to_bits()
    }

    /// Whether this is NaN.
    #[inline]
    #[must_use]
    pub const fn is_nan(self) -> bool {
        self.0.is_nan()
    }
}

// Through `f64`, because through `f32` a subnormal result would round twice.
operators! {
    [] Add add(a: Tf32, b: Self) -> Self = Self::from_f64(a.to_f64() + b.to_f64());
    [] Sub sub(a: Tf32, b: Self) -> Self = Self::from_f64(a.to_f64() - b.to_f64());
    [] Mul mul(a: Tf32, b: Self) -> Self = Self::from_f64(a.to_f64() * b.to_f64());
    [] Div div(a: Tf32, b: Self) -> Self = Self::from_f64(a.to_f64() / b.to_f64());
    [] Rem rem(a: Tf32, b: Self) -> Self = Self::from_f64(a.to_f64() % b.to_f64());
    [] Neg neg(a: Tf32) -> Self = Self(-a.0);
}

assignments!([] Tf32, Tf32);
assignments!([] Tf32, Tf32: RemAssign rem_assign Rem rem);

conversions! {
    [] |value: Tf32| -> f32 = value.0;
    [] |value: Tf32| -> f64 = value.to_f64();
}

impl fmt::Debug for Tf32 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}

impl fmt::Display for Tf32 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

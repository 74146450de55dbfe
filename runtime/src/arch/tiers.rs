//! The registers that a target has for each float.

use super::{Primitive, Register};

pub trait Tiers: Primitive {
    /// Those of `Level::Avx512`, of `Level::Avx2`, and of every processor of the target.
    type Widest: Register<Number = Self>;
    type Middle: Register<Number = Self>;
    type Baseline: Register<Number = Self>;
    /// The widest that code may use without asking the processor.
    type Inlined: Register<Number = Self>;

    /// Whether single matrices use them. Unoptimised intrinsics are function calls, and slower than scalar code.
    const ENABLED: bool = !cfg!(debug_assertions) && <Self::Baseline>::WIDTH > 1;
    /// Whether they also differ.
    const HAS_TIERS: bool = Self::ENABLED && <Self::Baseline>::WIDTH < <Self::Widest>::WIDTH;
    /// Whether every processor of the target has the middle one.
    const STARTS_IN_MIDDLE: bool = cfg!(all(target_feature = "avx2", target_feature = "fma"));

    /// Keeps the optimiser from vectorising the loop that this is in.
    #[inline(always)]
    fn keep_loop() {}
}

/// For a target that has one size of register.
#[allow(unused_macros)]
macro_rules! only_register {
    ($number:ty: $register:ty) => {
        impl $crate::arch::Tiers for $number {
            type Widest = $register;
            type Middle = $register;
            type Baseline = $register;
            type Inlined = $register;
        }
    };
}
#[allow(unused_imports)]
pub(super) use only_register;

//! Everything that depends on the target. Nothing outside this module has instructions of an architecture.

// Which parts of the shared vector code are used depends on the target.
#[allow(dead_code)]
mod simd;

#[cfg(not(target_arch = "nvptx64"))]
mod host;
mod machine;
#[cfg(target_arch = "nvptx64")]
mod nvptx;
#[cfg(not(target_arch = "nvptx64"))]
pub use host::{device, keep_rolled, out_of_line};
#[cfg(target_arch = "nvptx64")]
pub use nvptx::{device, keep_rolled, out_of_line};

#[cfg(all(target_arch = "aarch64", target_feature = "neon", not(feature = "portable")))]
mod aarch64;
#[cfg(any(
    feature = "portable",
    not(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon"),
        all(target_arch = "wasm32", target_feature = "simd128")
    ))
))]
mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128", not(feature = "portable")))]
mod wasm32;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(feature = "portable")))]
mod x86;

pub use machine::*;
pub use simd::pack::Pack;
pub(crate) use simd::pack::widest;
pub use simd::{Lanes, Register};

use crate::batch::{Job, Level};
use crate::grid::entrywise::Operation;

/// Whether every processor of the compile-time target has a fused multiply-add.
const HAS_FUSED: bool =
    cfg!(any(target_feature = "fma", all(target_arch = "aarch64", target_feature = "neon"), target_arch = "nvptx64",));

/// Whether the steps of a matrix product are fused.
pub const FUSES: bool = HAS_FUSED && !cfg!(feature = "reproducible");

/// The functions of `f32` and `f64` that `core` lacks.
pub trait Math: Sized {
    fn fused(a: Self, b: Self, c: Self) -> Self;
    fn root(value: Self) -> Self;
}

/// The vector code of `f32` and `f64`. `None` leaves a shape to the portable code.
pub trait Vectorised: Sized {
    /// The registers of `Level::Avx512`, of `Level::Avx2`, and of every processor of the target.
    type Widest: Pack<Float = Self>;
    type Middle: Pack<Float = Self>;
    type Baseline: Pack<Float = Self>;

    /// Whether those three differ.
    const HAS_TIERS: bool = false;
    /// Whether every processor of the target has the middle one.
    const STARTS_IN_MIDDLE: bool = cfg!(all(target_feature = "avx2", target_feature = "fma"));
    /// Unoptimised intrinsics are function calls, and slower than scalar code.
    const ENABLED: bool = !cfg!(debug_assertions);

    #[inline(always)]
    fn product<const R: usize, const K: usize, const C: usize>(
        _: &[[Self; K]; R],
        _: &[[Self; C]; K],
    ) -> Option<[[Self; C]; R]> {
        None
    }

    #[inline(always)]
    fn inverse<const N: usize>(_: &[[Self; N]; N]) -> Option<([[Self; N]; N], Self)> {
        None
    }

    #[inline(always)]
    fn pivoted_inverse<const N: usize>(_: &[[Self; N]; N]) -> Option<[[Self; N]; N]> {
        None
    }

    /// Whether the processor has this level.
    #[inline]
    fn supports(level: Level) -> bool {
        level == Level::Scalar
    }

    #[inline(always)]
    fn run(_: &mut impl Job<Self>) -> usize {
        0
    }
}

/// The conversions and the packed arithmetic of a narrow float.
pub trait ViaSingle: Copy {
    fn to_single(value: Self) -> f32;
    fn from_single(value: f32) -> Self;

    #[inline(always)]
    fn all_to_single<const R: usize, const C: usize>(grid: [[Self; C]; R]) -> [[f32; C]; R] {
        build!(i < R, j < C, Self::to_single(grid[i][j]))
    }

    #[inline(always)]
    fn all_from_single<const R: usize, const C: usize>(grid: [[f32; C]; R]) -> [[Self; C]; R] {
        build!(i < R, j < C, Self::from_single(grid[i][j]))
    }

    #[inline(always)]
    fn packed<const R: usize, const C: usize>(_: Operation, _operands: [&[[Self; C]; R]; 3]) -> Option<[[Self; C]; R]> {
        None
    }
}

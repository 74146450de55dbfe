//! What the target can do with single floats.

use crate::grid::entrywise::Operation;

/// Whether every processor of the compile-time target has a fused multiply-add.
pub const HAS_FUSED: bool =
    cfg!(any(target_feature = "fma", all(target_arch = "aarch64", target_feature = "neon"), target_arch = "nvptx64",));

/// Whether the steps of a matrix product are fused.
pub const FUSES: bool = HAS_FUSED && !cfg!(feature = "reproducible");

/// The functions of `f32` and `f64` that `core` lacks.
pub trait Math: Sized {
    fn fused(a: Self, b: Self, c: Self) -> Self;
    fn root(value: Self) -> Self;
}

/// `f32` or `f64`.
pub trait Primitive: Math + Copy + 'static {
    const NOUGHT: Self;
    /// Only the sign bit.
    const SIGN: Self;
    /// Each entry is its own index.
    const INDICES: [Self; 32];

    fn to_double(value: Self) -> f64;
    fn bits_of(value: Self) -> u64;
    /// An `f32` takes the low half.
    fn of_bits(bits: u64) -> Self;
}

macro_rules! primitives {
    ($($float:ty),*) => {$(
        impl Primitive for $float {
            const NOUGHT: Self = 0.0;
            const SIGN: Self = -0.0;
            const INDICES: [Self; 32] = {
                let (mut indices, mut k) = ([0.0; 32], 0);
                while k < indices.len() {
                    (indices[k], k) = (k as Self, k + 1);
                }
                indices
            };

            #[inline(always)]
            fn bits_of(value: Self) -> u64 {
                value.to_bits().into()
            }

            #[inline(always)]
            fn of_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            #[inline(always)]
            fn to_double(value: Self) -> f64 {
                value.into()
            }
        }
    )*};
}

primitives!(f32, f64);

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

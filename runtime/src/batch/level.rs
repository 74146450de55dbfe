//! The choice of vector instructions.

use core::sync::atomic::{AtomicU8, Ordering};

/// A set of vector instructions that kernels can run on. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Level {
    /// One item at a time.
    Scalar,
    /// 128 bits, on any x86-64.
    Sse2,
    /// 128 bits, on any AArch64.
    Neon,
    /// 256 bits, with FMA.
    Avx2,
    /// 512 bits.
    Avx512,
}

static CEILING: AtomicU8 = AtomicU8::new(u8::MAX);
static WIDEST: AtomicU8 = AtomicU8::new(u8::MAX);

impl Level {
    /// The levels that this processor and this build offer, narrowest first.
    ///
    /// Without the `std` feature, these are the ones that the compile-time target promises.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Scalar, Self::Sse2, Self::Neon, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|&level| <f32 as crate::arch::Vectorised>::supports(level))
    }

    /// The level that kernels use: the widest available one within the limit.
    #[inline]
    #[must_use]
    pub fn current() -> Self {
        let ceiling = CEILING.load(Ordering::Relaxed);
        Self::available().filter(|&level| level as u8 <= ceiling).last().unwrap_or(Self::Scalar)
    }

    /// A quick `current() as u8`, which is exact for the levels of x86-64.
    #[inline(always)]
    pub(crate) fn rank() -> u8 {
        #[cold]
        fn detect() -> u8 {
            WIDEST.store(Level::available().last().unwrap_or(Level::Scalar) as u8, Ordering::Relaxed);
            Level::known_rank().unwrap_or(0)
        }
        Self::known_rank().unwrap_or_else(detect)
    }

    /// `None` until `rank` has been called once.
    #[inline(always)]
    pub(crate) fn known_rank() -> Option<u8> {
        let widest = WIDEST.load(Ordering::Relaxed);
        (widest != u8::MAX).then(|| widest.min(CEILING.load(Ordering::Relaxed)))
    }

    /// Keeps the whole process at or below this level, to test, to measure, or to avoid AVX-512.
    pub fn set_limit(self) {
        CEILING.store(self as u8, Ordering::Relaxed);
    }
}

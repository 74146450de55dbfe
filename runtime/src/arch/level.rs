//! The choice of vector instructions.

use super::{Register, Tiers};
#[cfg(target_has_atomic = "8")]
use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering;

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
    /// 128 bits, in WebAssembly that is built with `simd128`.
    Simd128,
}

/// A target without atomics has only one level, so there is nothing to remember.
#[cfg(not(target_has_atomic = "8"))]
struct AtomicU8(u8);

#[cfg(not(target_has_atomic = "8"))]
impl AtomicU8 {
    const fn new(value: u8) -> Self {
        Self(value)
    }

    fn load(&self, _: Ordering) -> u8 {
        self.0
    }

    fn store(&self, _: u8, _: Ordering) {}
}

macro_rules! x86_has {
    ($($feature:tt),*) => {
        cfg_select! {
            not(all(target_arch = "x86_64", target_feature = "sse2")) => false,
            feature = "std" => true $(&& std::is_x86_feature_detected!($feature))*,
            _ => cfg!(all($(target_feature = $feature),*)),
        }
    };
}

static CEILING: AtomicU8 = AtomicU8::new(u8::MAX);
static WIDEST: AtomicU8 = AtomicU8::new(u8::MAX);

impl Level {
    /// The levels that this processor and this build offer, narrowest first.
    ///
    /// Without the `std` feature, these are the ones that the compile-time target promises.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Scalar, Self::Sse2, Self::Neon, Self::Simd128, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|&level| level.is_supported())
    }

    #[inline]
    fn is_supported(self) -> bool {
        match self {
            Self::Scalar => true,
            _ if cfg!(feature = "portable") => false,
            Self::Sse2 => cfg!(all(target_arch = "x86_64", target_feature = "sse2")),
            Self::Neon => cfg!(all(target_arch = "aarch64", target_feature = "neon")),
            Self::Simd128 => cfg!(all(target_arch = "wasm32", target_feature = "simd128")),
            Self::Avx2 => x86_has!("avx2", "fma"),
            Self::Avx512 => x86_has!("avx2", "fma", "avx512f", "avx512dq"),
        }
    }

    /// The level that kernels use: the widest available one within the limit.
    #[inline]
    #[must_use]
    pub fn current() -> Self {
        let ceiling = CEILING.load(Ordering::Relaxed);
        Self::available().filter(|&level| level.order() <= ceiling).last().unwrap_or(Self::Scalar)
    }

    /// Wider levels are greater.
    #[inline(always)]
    fn order(self) -> u8 {
        (if self == Self::Simd128 { Self::Sse2 } else { self }) as u8
    }

    /// A quick `current() as u8`, which is exact for the levels of x86-64.
    #[inline(always)]
    pub(crate) fn rank() -> u8 {
        #[cold]
        fn detect() -> u8 {
            WIDEST.store(Level::available().last().unwrap_or(Level::Scalar).order(), Ordering::Relaxed);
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
        CEILING.store(self.order(), Ordering::Relaxed);
    }
}

/// Work whose type of register is chosen at run time.
pub trait Job<T> {
    /// Does the items that fill whole registers, and returns their number.
    fn run<R: Register<Number = T>>(&mut self) -> usize;
}

/// Does as much of `job` as fills the widest registers, and says how many items that was.
#[inline(always)]
pub fn on_registers<F: Tiers>(job: &mut impl Job<F>) -> usize {
    match Level::current() {
        Level::Avx512 if const { <F::Widest>::WIDTH > <F::Baseline>::WIDTH } => {
            <F::Widest>::enter(inlined!(|| job.run::<F::Widest>()))
        }
        Level::Avx2 if const { <F::Middle>::WIDTH > <F::Baseline>::WIDTH } => {
            <F::Middle>::enter(inlined!(|| job.run::<F::Middle>()))
        }
        Level::Scalar => 0,
        _ if const { <F::Baseline>::WIDTH > 1 } => <F::Baseline>::enter(inlined!(|| job.run::<F::Baseline>())),
        _ => 0,
    }
}

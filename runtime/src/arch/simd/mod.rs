//! Vector code that is the same on every architecture, over the registers that each provides.

mod apply;
pub mod elimination;
pub mod inverse;
mod lanes;
pub mod pack;
pub mod product;
pub mod tiled;
mod transpose;

pub use lanes::Lanes;

use crate::Element;
use crate::factor::large::Float;
use core::fmt::Debug;
use core::mem::MaybeUninit;

/// A vector register.
///
/// The methods are safe on one condition, which this private module keeps: code names a register
/// type only if the compile-time target has it, or after `supports` has found it at run time.
pub trait Register: Copy + Debug {
    type Number: Float + crate::math::Binary;
    /// One condition for each lane.
    type Bits: Copy + Debug;

    const WIDTH: usize = size_of::<Self>() / size_of::<Self::Number>();
    /// Whether `fused` may be called although the compile-time target lacks it.
    const ALWAYS_FUSES: bool = size_of::<Self>() > 16;

    fn add(a: Self, b: Self) -> Self;
    fn subtract(a: Self, b: Self) -> Self;
    fn multiply(a: Self, b: Self) -> Self;
    fn divide(a: Self, b: Self) -> Self;
    fn root(a: Self) -> Self;
    /// `a * b + c`.
    fn fused(a: Self, b: Self, c: Self) -> Self;
    fn and(a: Self, b: Self) -> Self;
    fn xor(a: Self, b: Self) -> Self;
    /// These three take each lane's bits as an unsigned integer.
    fn add_bits(a: Self, b: Self) -> Self;
    fn shift_left(a: Self, bits: i32) -> Self;
    fn shift_right(a: Self, bits: i32) -> Self;

    fn less(a: Self, b: Self) -> Self::Bits;
    fn less_equal(a: Self, b: Self) -> Self::Bits;
    fn select(mask: Self::Bits, yes: Self, no: Self) -> Self;
    fn both(a: Self::Bits, b: Self::Bits) -> Self::Bits;
    fn either(a: Self::Bits, b: Self::Bits) -> Self::Bits;
    fn differ(a: Self::Bits, b: Self::Bits) -> Self::Bits;
    fn any(mask: Self::Bits) -> bool;

    /// `a` where it is larger, and otherwise `b`.
    #[inline(always)]
    fn larger(a: Self, b: Self) -> Self {
        Self::select(Self::less(b, a), a, b)
    }

    #[inline(always)]
    fn smaller(a: Self, b: Self) -> Self {
        Self::select(Self::less(a, b), a, b)
    }

    /// Within each 128 bits: the even lanes of `a`, then those of `b`.
    fn evens(a: Self, b: Self) -> Self;
    fn odds(a: Self, b: Self) -> Self;

    /// A hint that this address will soon be read. It need not be valid.
    #[inline(always)]
    fn prefetch(_: *const u8) {}

    /// The same value, hidden from the optimiser, which would merge cheap shuffles into dear ones.
    #[inline(always)]
    fn pinned(a: Self) -> Self {
        a
    }

    /// The same for an integer, whose comparisons the optimiser would turn into slower ones.
    #[inline(always)]
    fn pinned_integer(value: i64) -> i64 {
        value
    }

    /// Part `k` of 128 bits is the start of `numbers(k)`.
    #[inline(always)]
    fn load_parts<'a>(numbers: impl Fn(usize) -> &'a [Self::Number]) -> Self {
        Lanes::load(numbers(0)).0
    }

    /// `load_parts`, and the same for the 128 bits that follow each part.
    #[inline(always)]
    fn load_pairs<'a>(numbers: impl Fn(usize) -> &'a [Self::Number]) -> [Self; 2] {
        build!(k < 2, Self::load_parts(inlined!(|part| &numbers(part)[k * Lanes::<Self>::SIDE..])))
    }

    /// Each 128 bits go `stride` numbers further on than the last.
    #[inline(always)]
    fn store_parts(value: Self, numbers: &mut [Self::Number], _stride: usize) {
        Lanes(value).store(numbers);
    }

    /// As many of the numbers as fit, and then zeros.
    #[inline(always)]
    fn load_some(numbers: &[Self::Number]) -> Self {
        Lanes::from_fn(inlined!(|k| numbers.get(k).copied().unwrap_or(Element::ZERO))).0
    }

    /// As many lanes as there is room for.
    #[inline(always)]
    fn store_some(value: Self, numbers: &mut [MaybeUninit<Self::Number>]) {
        each_of!(k, Self::WIDTH, {
            if let Some(number) = numbers.get_mut(k) {
                number.write(Lanes(value).lane(k));
            }
        });
    }

    /// Like `enter`, in a function that each user has a copy of. The optimiser then sees that it keeps no
    /// pointer, and spares the caller its copies of the operands.
    #[inline(always)]
    fn call<A, B, C>(a: A, b: B, c: C, work: impl FnOnce(A, B, C)) {
        work(a, b, c);
    }

    /// Runs `work` in a function that is compiled for this register's instructions.
    #[inline(always)]
    fn enter<O>(work: impl FnOnce() -> O) -> O {
        super::out_of_line(work)
    }
}

/// Implements methods of `Register`, each by an expression of intrinsics.
#[allow(unused_macros)]
macro_rules! intrinsics {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name($($argument: $type),*) -> $output {
            // SAFETY: the processor has this register's instructions; see `Register`.
            unsafe { $body }
        }
    )*};
    ($add:ident $subtract:ident $multiply:ident $divide:ident $root:ident $evens:path, $odds:path) => {
        intrinsics! {
            add(a: Self, b: Self) -> Self = $add(a, b);
            subtract(a: Self, b: Self) -> Self = $subtract(a, b);
            multiply(a: Self, b: Self) -> Self = $multiply(a, b);
            divide(a: Self, b: Self) -> Self = $divide(a, b);
            root(a: Self) -> Self = $root(a);
            evens(a: Self, b: Self) -> Self = $evens(a, b);
            odds(a: Self, b: Self) -> Self = $odds(a, b);
        }
    };
}
#[allow(unused_imports)]
pub(super) use intrinsics;

/// The vector code of a target that has one size of register.
#[allow(unused_macros)]
macro_rules! only_register {
    ($number:ty: $register:ty, $level:ident) => {
        const _: () = {
            use $crate::arch::Vectorised;
            use $crate::arch::simd::{Lanes, elimination, inverse::inverse, product::product};
            use $crate::batch::{Job, Level};

            impl Vectorised for $number {
                type Widest = Lanes<$register>;
                type Middle = Lanes<$register>;
                type Baseline = Lanes<$register>;

                #[inline(always)]
                fn product<const R: usize, const K: usize, const C: usize>(
                    a: &[[Self; K]; R],
                    b: &[[Self; C]; K],
                ) -> Option<[[Self; C]; R]> {
                    product::<$register, $register, _, R, K, C>(a, b)
                }

                #[inline(always)]
                fn inverse<const N: usize>(m: &[[Self; N]; N]) -> Option<([[Self; N]; N], Self)> {
                    inverse::<$register, _, N>(m)
                }

                #[inline(always)]
                fn pivoted_inverse<const N: usize>(m: &[[Self; N]; N]) -> Option<[[Self; N]; N]> {
                    elimination::inverse::<$register, N>(m)
                }

                #[inline]
                fn supports(level: Level) -> bool {
                    matches!(level, Level::Scalar | Level::$level)
                }

                #[inline(always)]
                fn run(job: &mut impl Job<Self>) -> usize {
                    if Level::current() == Level::$level { job.run::<$register>() } else { 0 }
                }
            }
        };
    };
}
#[allow(unused_imports)]
pub(super) use only_register;

//! What the kernels for large matrices compute on: a register, or one number where there is none.

use crate::arch::{Lanes, Register};
use crate::number::Float;
use crate::number::parts::larger;
use crate::{Element, Real};
use core::mem::MaybeUninit;

/// Consecutive numbers of a row. Results must not depend on how many, so no kernel sums across them.
pub trait Pack: Real {
    type Number: Float;

    const WIDTH: usize;
    /// Columns in one step of a transposition.
    const SIDE: usize;

    fn splat(number: Self::Number) -> Self;
    fn load(numbers: &[Self::Number]) -> Self;
    fn store(self, numbers: &mut [Self::Number]);

    fn first(self) -> Self::Number;
    /// The largest number, in every lane.
    fn spread_largest(self) -> Self;
    /// Negated where `source` has its sign bit.
    fn flipped_by(self, source: Self) -> Self;
    /// A bit for each lane, from the lowest.
    fn bits(mask: Self::Mask) -> u32;

    /// Keeps the optimiser from turning a short loop into a call, or into a long one.
    #[inline(always)]
    fn hidden(self) -> Self {
        self
    }

    /// Like `load` and `store`, for a slice that is not empty but may be short. Missing numbers are zero.
    fn load_some(numbers: &[Self::Number]) -> Self;
    fn store_some(self, numbers: &mut [MaybeUninit<Self::Number>]);

    /// `SIDE` columns from `left` on, of `WIDTH` rows from `top` on. Rows past the end repeat the last.
    fn load_columns(matrix: &[Self::Number], size: (usize, usize), top: usize, left: usize) -> [Self; 4];

    #[inline(always)]
    fn call<A, B, C>(a: A, b: B, c: C, work: impl FnOnce(A, B, C)) {
        work(a, b, c);
    }
}

impl<R: Register<Number: Float>> Pack for Lanes<R> {
    type Number = R::Number;

    const WIDTH: usize = R::WIDTH;
    const SIDE: usize = Self::SIDE;

    #[inline(always)]
    fn splat(number: R::Number) -> Self {
        Self::splat(number)
    }

    #[inline(always)]
    fn load(numbers: &[R::Number]) -> Self {
        Self::load(numbers)
    }

    #[inline(always)]
    fn store(self, numbers: &mut [R::Number]) {
        self.store(numbers);
    }

    #[inline(always)]
    fn first(self) -> R::Number {
        self.lane(0)
    }

    #[inline(always)]
    fn spread_largest(mut self) -> Self {
        each_of!(level, R::WIDTH.ilog2() as usize, {
            self = larger(self, Self::from_fn(inlined!(|k| self.lane(k ^ 1 << level))))
        });
        self
    }

    #[inline(always)]
    fn bits(mask: Self::Mask) -> u32 {
        R::pinned_integer(R::signs(Self::select(mask, Self(Self::sign_bit()), Self::ZERO).0).into()) as u32
    }

    #[inline(always)]
    fn flipped_by(self, source: Self) -> Self {
        Self(R::xor(self.0, R::and(source.0, Self::sign_bit())))
    }

    #[inline(always)]
    fn hidden(self) -> Self {
        self.pinned()
    }

    #[inline(always)]
    fn load_some(numbers: &[R::Number]) -> Self {
        Self(R::load_some(numbers))
    }

    #[inline(always)]
    fn store_some(self, numbers: &mut [MaybeUninit<R::Number>]) {
        R::store_some(self.0, numbers);
    }

    #[inline(always)]
    fn load_columns(matrix: &[R::Number], (rows, columns): (usize, usize), top: usize, left: usize) -> [Self; 4] {
        assert!(
            rows > 0
                && left <= columns
                && Self::SIDE <= columns - left
                && rows.checked_mul(columns).is_some_and(|all| all <= matrix.len())
        );
        let mut tile = [Self::ZERO; 4];
        each_of!(row, Self::SIDE, {
            tile[row] = Self(R::load_parts(inlined!(|part| {
                let start = (top + row + part * Self::SIDE).min(rows - 1) * columns + left;
                // SAFETY: the assertion covers these columns in every row.
                unsafe { matrix.get_unchecked(start..start + Self::SIDE) }
            })));
        });
        Self::transpose(tile)
    }

    #[inline(always)]
    fn call<A, B, C>(a: A, b: B, c: C, work: impl FnOnce(A, B, C)) {
        R::call(a, b, c, work);
    }
}

impl<F: Float> Pack for F {
    type Number = Self;

    const WIDTH: usize = 1;
    const SIDE: usize = 1;

    #[inline(always)]
    fn splat(number: Self) -> Self {
        number
    }

    #[inline(always)]
    fn load(numbers: &[Self]) -> Self {
        numbers[0]
    }

    #[inline(always)]
    fn store(self, numbers: &mut [Self]) {
        numbers[0] = self;
    }

    #[inline(always)]
    fn first(self) -> Self {
        self
    }

    #[inline(always)]
    fn spread_largest(self) -> Self {
        self
    }

    #[inline(always)]
    fn bits(mask: bool) -> u32 {
        mask.into()
    }

    #[inline(always)]
    fn flipped_by(self, source: Self) -> Self {
        if Self::has_sign_bit(source) { -self } else { self }
    }

    #[inline(always)]
    fn load_some(numbers: &[Self]) -> Self {
        numbers[0]
    }

    #[inline(always)]
    fn store_some(self, numbers: &mut [MaybeUninit<Self>]) {
        numbers[0].write(self);
    }

    #[inline(always)]
    fn load_columns(matrix: &[Self], (rows, columns): (usize, usize), top: usize, left: usize) -> [Self; 4] {
        [matrix[top.min(rows - 1) * columns + left]; 4]
    }
}

/// `widest!(F, count, kernel[N](a, b))` calls `kernel::<V, N>(a, b)` out of line. `V` is the narrowest pack of `F`
/// that holds `count` numbers, or else the widest that the processor has. A `const` count leaves wider ones uncompiled.
macro_rules! widest {
    ($float:ident, const $count:ident, $($call:tt)*) => { widest!(@ $float, $count, $count, $($call)*) };
    ($float:ident, $count:ident, $($call:tt)*) => { widest!(@ $float, usize::MAX, $count, $($call)*) };
    (@ $float:ident, $most:expr, $count:ident, $kernel:ident[$($size:ident),*] $arguments:tt) => {{
        use $crate::arch::{Lanes, Level, Register};
        let level = if const { $float::HAS_TIERS } { Level::rank() } else { 0 };
        if const { $float::HAS_TIERS && $most > <$float::Middle>::WIDTH } && level >= Level::Avx512 as u8 && $count > <$float::Middle>::WIDTH {
            out_of_line!(Lanes<$float::Widest>, $kernel::<Lanes<$float::Widest>, $($size),*> $arguments)
        } else if const { $float::HAS_TIERS } && level >= Level::Avx2 as u8 && $count > <$float::Baseline>::WIDTH {
            out_of_line!(Lanes<$float::Middle>, $kernel::<Lanes<$float::Middle>, $($size),*> $arguments)
        } else if const { $float::ENABLED } {
            out_of_line!(Lanes<$float::Baseline>, $kernel::<Lanes<$float::Baseline>, $($size),*> $arguments)
        } else {
            out_of_line!($float, $kernel::<$float, $($size),*> $arguments)
        }
    }};
}
pub(crate) use widest;

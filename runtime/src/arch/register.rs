//! A vector register, and its numbers in memory.

use super::{Math, Primitive};
use crate::grid::flat;
use core::fmt::Debug;
use core::mem::MaybeUninit;

pub const MAX_WIDTH: usize = 16;

/// A vector register.
///
/// The methods are safe on one condition, which this private module keeps: code names a register
/// type only if the compile-time target has it, or after `Level` has found it at run time.
pub trait Register: Copy + Debug {
    type Number: Primitive;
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

    /// The low and the high half of the product of each lane's low 32 bits, each in the low 32 bits.
    #[inline(always)]
    fn multiply_words(a: Self, b: Self) -> [Self; 2] {
        let word = |value: Self, k: usize| u64::from(Lanes(value).bits(k) as u32);
        build!(half < 2, Self::pinned(Lanes::from_bits(inlined!(|k| (word(a, k) * word(b, k)) >> (32 * half))).0))
    }

    /// These three are for a register of `f32`, and take a lane as an `i32`.
    #[inline(always)]
    fn less_words(a: Self, b: Self) -> Self::Bits {
        let is_less = Lanes::from_bits(inlined!(|k| ((Lanes(a).bits(k) as i32) < Lanes(b).bits(k) as i32).into())).0;
        Self::less(Lanes::CLEAR.0, Self::from_words(is_less))
    }

    /// A lane that is out of range gives anything.
    #[inline(always)]
    fn truncate_words(a: Self) -> Self {
        Lanes::from_bits(inlined!(|k| u64::from(f32::from_bits(Lanes(a).bits(k) as u32) as i32 as u32))).0
    }

    #[inline(always)]
    fn from_words(a: Self) -> Self {
        Lanes::from_bits(inlined!(|k| (Lanes(a).bits(k) as i32 as f32).to_bits().into())).0
    }

    /// Writes those of 32 values whose bit is set, in order, and then anything. There is room for 32.
    #[inline(always)]
    fn keep_where(mut bits: u32, values: &[u32], room: &mut [MaybeUninit<u32>]) {
        // Four at a time, since the end of the loop is hard to predict.
        for places in room[..32].as_chunks_mut::<4>().0.iter_mut().take(bits.count_ones().div_ceil(4) as usize) {
            each!(k < 4, {
                places[k].write(values[..32][bits.trailing_zeros() as usize % 32]);
                bits &= bits.wrapping_sub(1);
            });
        }
    }

    /// The sign bit of each lane, from the lowest bit on.
    #[inline(always)]
    fn signs(a: Self) -> u32 {
        let mut signs = 0;
        each_of!(k, Self::WIDTH, {
            signs |= u32::from(Primitive::to_double(Lanes(a).lane(k)).is_sign_negative()) << k
        });
        signs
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
        Lanes::from_fn(inlined!(|k| numbers.get(k).copied().unwrap_or(Primitive::NOUGHT))).0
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
        #[inline(never)]
        fn apart<O>(work: impl FnOnce() -> O) -> O {
            work()
        }
        apart(work)
    }
}

/// Gives in each lane the bits that `R::Number` would.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Lanes<R>(pub R);

impl<R: Register> Lanes<R> {
    /// Numbers in 128 bits.
    pub const SIDE: usize = 16 / size_of::<R::Number>();
    pub const CLEAR: Self = Self::splat(Primitive::NOUGHT);

    #[inline(always)]
    pub const fn splat(number: R::Number) -> Self {
        // `[number; N]` would be a loop for the optimiser to remove at every use.
        let four = [number, number, number, number];
        Self::load(flat(&[four, four, four, four]))
    }

    /// The first `R::WIDTH` numbers.
    #[inline(always)]
    pub const fn load(numbers: &[R::Number]) -> Self {
        assert!(numbers.len() >= R::WIDTH);
        // SAFETY: a register is `WIDTH` numbers, and the slice has that many.
        unsafe { numbers.as_ptr().cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    pub fn store(self, numbers: &mut [R::Number]) {
        assert!(numbers.len() >= R::WIDTH);
        // SAFETY: as in `load`.
        unsafe { numbers.as_mut_ptr().cast::<Self>().write_unaligned(self) }
    }

    /// The compiler turns lanes that come from other registers into shuffles.
    #[inline(always)]
    pub fn from_fn(mut lane: impl FnMut(usize) -> R::Number) -> Self {
        let mut numbers = [Primitive::NOUGHT; MAX_WIDTH];
        each_of!(k, R::WIDTH, { numbers[k] = lane(k) });
        Self::load(&numbers)
    }

    #[inline(always)]
    pub fn from_bits(lane: impl Fn(usize) -> u64) -> Self {
        Self::from_fn(inlined!(|k| Primitive::of_bits(lane(k))))
    }

    #[inline(always)]
    pub fn bits(self, index: usize) -> u64 {
        Primitive::bits_of(self.lane(index))
    }

    /// `load` for numbers that other loads overlap. Whole loads would keep a matrix in memory, and wait for it there.
    #[inline(always)]
    pub fn overlapping(numbers: &[R::Number]) -> Self {
        Self::from_fn(inlined!(|k| numbers[k]))
    }

    #[inline(always)]
    pub fn lane(self, index: usize) -> R::Number {
        assert!(index < R::WIDTH);
        // SAFETY: a register is `WIDTH` numbers.
        unsafe { (&raw const self).cast::<R::Number>().add(index).read() }
    }

    /// For four lanes: two of `self`, then two of `other`.
    #[inline(always)]
    pub fn mix(self, other: Self, lanes: [usize; 4]) -> Self {
        Self::from_fn(inlined!(|k| if k < 2 { self } else { other }.lane(lanes[k])))
    }

    /// For up to four lanes: those of `self`, rearranged.
    #[inline(always)]
    pub fn pick(self, lanes: [usize; 4]) -> Self {
        self.mix(self, lanes)
    }

    /// `self * b + c`, for a target without the instruction.
    #[inline(always)]
    pub fn fused_by_lane(self, b: Self, c: Self) -> Self {
        Self::from_fn(inlined!(|k| Math::fused(self.lane(k), b.lane(k), c.lane(k))))
    }

    #[inline(always)]
    pub fn pinned(self) -> Self {
        Self(R::pinned(self.0))
    }

    #[inline(always)]
    pub fn sign_bit() -> R {
        Self::splat(Primitive::SIGN).0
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

//! A formula's integers, tables and loops.

use super::Arithmetic;
use crate::number::integers::Integers;
use crate::number::{IntegersOf, Peek};
use crate::{Mask, Real, random};

/// What becomes of a step at which Rust would panic.
pub trait Watch {
    fn fail(&self, why: &'static str);
    /// The formula goes on with wrong values after that, so its loops must end.
    fn has_failed(&self) -> bool;
}

#[derive(Clone, Copy, Debug)]
pub struct Panics;

impl Watch for Panics {
    #[inline(always)]
    #[track_caller]
    fn fail(&self, why: &'static str) {
        crate::arch::fail(why)
    }

    #[inline(always)]
    fn has_failed(&self) -> bool {
        false
    }
}

/// The most entries in a table, so that no negative index is taken for a large one.
pub const MAX_TABLE: usize = i32::MAX as u32 as usize;

/// The real numbers and the integers that a loop changes.
type State<T, const N: usize, const K: usize> = ([<T as crate::Element>::Wide; N], [IntegersOf<T>; K]);

impl<T: Real> Arithmetic<T> {
    #[inline(always)]
    pub fn require_one_lane(self) {
        const {
            assert!(
                IntegersOf::<T>::WIDTH == 1,
                "a formula that returns an integer or takes a slice is called on lanes; make the caller a `#[formula]` too, or give it the bound `T: Scalar`"
            );
        }
    }

    #[inline(always)]
    pub fn integer(self, bits: u32) -> IntegersOf<T> {
        Integers::splat(bits)
    }

    #[inline(always)]
    pub fn first_lane(self, value: IntegersOf<T>) -> u32 {
        Integers::lane(value, 0)
    }

    #[inline(always)]
    pub fn mask(self, holds: bool) -> T::Mask {
        Mask::uniform(holds)
    }

    #[inline(always)]
    pub fn to_integer(self, value: T::Wide, is_signed: bool) -> IntegersOf<T> {
        Real::to_integer(value, is_signed)
    }

    #[inline(always)]
    pub fn to_real(self, bits: IntegersOf<T>, is_signed: bool) -> T::Wide {
        Real::from_integer(bits, is_signed)
    }

    #[inline(always)]
    pub fn random_bits(self, counters: [IntegersOf<T>; 3]) -> State<T, 0, 2> {
        ([], random::philox(counters))
    }

    #[inline(always)]
    pub fn uniform(self, high: IntegersOf<T>, low: IntegersOf<T>) -> T::Wide {
        random::uniform_of::<T>([high, low])
    }

    #[inline(always)]
    pub fn normal(self, high: IntegersOf<T>, low: IntegersOf<T>) -> T::Wide {
        random::normal_of([high, low])
    }

    #[inline(always)]
    #[track_caller]
    pub fn unless(self, watch: &impl Watch, value: IntegersOf<T>, is_bad: T::Mask, why: &'static str) -> IntegersOf<T> {
        if const { T::IS_RECORDED } {
            T::record_failure(is_bad);
        } else if is_bad.anywhere() {
            core::hint::cold_path();
            watch.fail(why);
        }
        value
    }

    #[inline(always)]
    #[track_caller]
    pub fn table_length(self, length: usize) -> IntegersOf<T> {
        if length > MAX_TABLE {
            crate::arch::fail("a formula's slice has fewer than 2³¹ entries");
        }
        Integers::splat(length as u32)
    }

    /// A slice, as its length and what reads one entry.
    #[inline(always)]
    pub fn reader<F: Fn(IntegersOf<T>) -> O, O>(self, length: IntegersOf<T>, read: F) -> (IntegersOf<T>, F) {
        (length, read)
    }

    /// An index that is out of range is that of a step which has failed, or which Rust would skip.
    #[inline(always)]
    pub fn entry<const N: usize, const K: usize>(
        self,
        (length, read): &(IntegersOf<T>, impl Fn(IntegersOf<T>) -> State<T, N, K>),
        index: IntegersOf<T>,
    ) -> State<T, N, K> {
        if Integers::lane(*length, 0) == 0 {
            return ([crate::Element::ZERO; N], [*length; K]);
        }
        read(Integers::select(Integers::less(index, *length, false), index, Integers::splat(0)))
    }

    /// Each lane keeps the state with which its own steps ended.
    #[inline(always)]
    pub fn repeat<const N: usize, const K: usize>(
        self,
        watch: &impl Watch,
        mut is_running: T::Mask,
        (mut numbers, mut integers): State<T, N, K>,
        step: impl Fn(T::Mask, State<T, N, K>) -> (T::Mask, State<T, N, K>),
    ) -> State<T, N, K> {
        if const { T::IS_RECORDED } {
            Real::record_loop(is_running, &mut numbers, &mut integers, |numbers, integers| {
                let (goes_on, next) =
                    step(Mask::uniform(true), (build!(k < N, numbers[k]), build!(k < K, integers[k])));
                numbers.copy_from_slice(&next.0);
                integers.copy_from_slice(&next.1);
                goes_on
            });
            return (numbers, integers);
        }
        while is_running.anywhere() && !watch.has_failed() {
            let (goes_on, next) = step(is_running, (numbers, integers));
            each_of!(k, N, { numbers[k] = Real::select(is_running, next.0[k], numbers[k]) });
            each_of!(k, K, { integers[k] = Integers::select(is_running, next.1[k], integers[k]) });
            is_running = is_running & goes_on;
        }
        (numbers, integers)
    }
}

//! Which instructions run an element's arithmetic. The element traits say only what that arithmetic is.

use super::{Lanes, Register, Vectorised};
use crate::batch::Job;
use crate::factor::large::Float;
use crate::{Array, Element, Quaternion, Real};

/// The largest product that is inlined. A larger one would gain little, and be slow to optimise.
pub const MAX_INLINED_TERMS: usize = 64;

/// How matrices of `T` are computed on. `None` leaves the work to the generic code, whose bits it has.
///
/// # Safety
/// Unless `LANES` is zero, a `T` must be exactly that many `Float`s, with any values.
pub unsafe trait Machine<T> {
    type Float: Float;

    /// How many independent `Float`s a `T` is, or zero if it is anything else.
    const LANES: usize = 0;
    /// Whether `T` is `f32` or `f64`.
    const IS_FLOAT: bool = false;
    /// Whether single matrices have vector code.
    const HAS_VECTORS: bool = false;

    #[inline(always)]
    fn product<const R: usize, const K: usize, const C: usize>(
        _: &[[T; K]; R],
        _: &[[T; C]; K],
    ) -> Option<[[T; C]; R]> {
        None
    }

    /// The inverse and the determinant, in closed form.
    #[inline(always)]
    fn inverse<const N: usize>(_: &[[T; N]; N]) -> Option<([[T; N]; N], T)> {
        None
    }

    #[inline(always)]
    fn larger(a: T, b: T) -> T
    where
        T: Real,
    {
        T::select(b.less(a), a, b)
    }

    #[inline(always)]
    fn smaller(a: T, b: T) -> T
    where
        T: Real,
    {
        T::select(a.less(b), a, b)
    }

    /// Runs `work` in a function of its own that has the instructions that `T` needs.
    #[inline(always)]
    fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
        super::out_of_line(work)
    }

    /// Does as much of `job` as fills vector registers, and says how many items that was.
    #[inline(always)]
    fn run(_: &mut impl Job<T>) -> usize {
        0
    }
}

/// Only the element's own operators.
#[derive(Debug)]
pub enum Portable {}

// SAFETY: it claims no lanes.
unsafe impl<T> Machine<T> for Portable {
    type Float = f32;
}

/// `f32`, `f64`, and what is made of them.
#[derive(Debug)]
pub enum Native {}

macro_rules! floats {
    ($($float:ty),*) => {$(
        // SAFETY: it is one of itself.
        unsafe impl Machine<$float> for Native {
            type Float = $float;

            const LANES: usize = 1;
            const IS_FLOAT: bool = true;
            const HAS_VECTORS: bool = <$float>::ENABLED;

            #[inline(always)]
            fn product<const R: usize, const K: usize, const C: usize>(
                a: &[[$float; K]; R],
                b: &[[$float; C]; K],
            ) -> Option<[[$float; C]; R]> {
                if const { !<$float>::ENABLED } {
                    None
                } else if const { R * K * C > MAX_INLINED_TERMS } {
                    Some(super::simd::tiled::product(a, b))
                } else {
                    Vectorised::product(a, b)
                }
            }

            #[inline(always)]
            fn inverse<const N: usize>(m: &[[$float; N]; N]) -> Option<([[$float; N]; N], $float)> {
                if const { <$float>::ENABLED } { Vectorised::inverse(m) } else { None }
            }

            #[inline(always)]
            fn run(job: &mut impl Job<$float>) -> usize {
                Vectorised::run(job)
            }
        }
    )*};
}

floats!(f32, f64);

// SAFETY: a register is `WIDTH` numbers.
unsafe impl<R: Register> Machine<Lanes<R>> for Native {
    type Float = R::Number;

    const LANES: usize = R::WIDTH;

    #[inline(always)]
    fn larger(a: Lanes<R>, b: Lanes<R>) -> Lanes<R> {
        Lanes(R::larger(a.0, b.0))
    }

    #[inline(always)]
    fn smaller(a: Lanes<R>, b: Lanes<R>) -> Lanes<R> {
        Lanes(R::smaller(a.0, b.0))
    }

    #[inline(always)]
    fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
        R::enter(work)
    }
}

// SAFETY: an `Array` is its lanes.
unsafe impl<T: Element, const N: usize> Machine<Array<T, N>> for Native {
    type Float = FloatOf<T>;

    const LANES: usize = N * lanes::<T>();

    #[inline(always)]
    fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
        T::Machine::out_of_line(work)
    }
}

// SAFETY: it claims no lanes.
unsafe impl<T: Real> Machine<Quaternion<T>> for Native {
    type Float = f32;

    #[inline(always)]
    fn out_of_line<O>(work: impl FnOnce() -> O) -> O {
        T::Machine::out_of_line(work)
    }
}

pub type FloatOf<T> = <<T as Element>::Machine as Machine<T>>::Float;

pub const fn lanes<T: Element>() -> usize {
    <T::Machine as Machine<T>>::LANES
}

#[inline(always)]
pub fn run_on_lanes<T: Element>(job: &mut impl Job<T>) -> usize {
    T::Machine::run(job)
}

pub const fn has_vectors<T: Element>() -> bool {
    <T::Machine as Machine<T>>::HAS_VECTORS
}

/// Writes a product in place, if `T` is a single float and the product is too large to inline.
#[inline(always)]
pub fn write_product<T: Element, const R: usize, const K: usize, const C: usize>(
    a: &[[T; K]; R],
    b: &[[T; C]; K],
    result: &mut [[T; C]; R],
) -> bool {
    if const { has_vectors::<T>() && lanes::<T>() == 1 && R * K * C > MAX_INLINED_TERMS } {
        // SAFETY: `T` is one float, and the kernel writes only numbers.
        unsafe {
            super::simd::tiled::write_product::<FloatOf<T>, R, K, C>(
                &*core::ptr::from_ref(a).cast(),
                &*core::ptr::from_ref(b).cast(),
                &mut *core::ptr::from_mut(result).cast(),
            );
        }
        true
    } else {
        false
    }
}

/// All lanes of the first value, then those of the second.
#[inline(always)]
pub fn floats<T: Element>(values: &[T]) -> &[FloatOf<T>] {
    assert!(const { lanes::<T>() > 0 });
    // SAFETY: the promise of `Machine`.
    unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), values.len() * lanes::<T>()) }
}

#[inline(always)]
pub fn floats_mut<T: Element>(values: &mut [T]) -> &mut [FloatOf<T>] {
    let length = floats(values).len();
    // SAFETY: the promise of `Machine`.
    unsafe { core::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), length) }
}

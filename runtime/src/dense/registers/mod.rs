//! Code for one small matrix, with its entries in registers. It has the bits of the generic code, and gives `None`
//! for a shape where that is as quick.

mod apply;
mod elimination;
mod fours;
mod inverse;
mod product;

use super::choose::SMALL;
use crate::arch::{FUSES, Lanes, Level, Register};
use crate::grid::entrywise::Operation;
use crate::number::Float;

/// Whether inline code has 256 bits.
const fn is_wide<F: Float>() -> bool {
    size_of::<F::Inlined>() > 16
}

#[inline(always)]
pub fn product<F: Float, const R: usize, const K: usize, const C: usize>(
    a: &[[F; K]; R],
    b: &[[F; C]; K],
) -> Option<[[F; C]; R]> {
    if const { is_wide::<F>() && R * K > 8 } {
        // LLVM would vectorise a loop over such matrices with gathers, which is several times slower than not at all.
        F::keep_loop();
    }
    // A loop of the smallest products is best left to be vectorised across items.
    if const { is_wide::<F>() && (R + C) * K * size_of::<F>() <= 32 } {
        return None;
    }
    product::product::<F::Inlined, F::Baseline, _, R, K, C>(a, b)
}

/// The closed form of the inverse, and the determinant.
#[inline(always)]
pub fn closed_inverse<F: Float, const N: usize>(m: &[[F; N]; N]) -> Option<([[F; N]; N], F)> {
    if const { if is_wide::<F>() { N == 2 && size_of::<F>() == 4 } else { N == 3 && cfg!(target_arch = "x86_64") } } {
        None
    } else if const { <F::Inlined>::WIDTH == 4 } {
        inverse::inverse::<F::Inlined, _, N>(m)
    } else {
        inverse::inverse::<F::Baseline, _, N>(m)
    }
}

/// The inverse by elimination, up to 8x8.
#[inline(never)]
pub fn inverse<F: Float, const N: usize>(m: &[[F; N]; N]) -> [[F; N]; N] {
    if const { N > SMALL && F::HAS_TIERS && !is_wide::<F>() } && Level::rank() >= Level::Avx2 as u8 {
        return <F::Middle>::enter(inlined!(|| elimination::inverse::<F::Middle, N>(m)));
    }
    elimination::inverse::<F::Inlined, N>(m)
}

/// `work` on the register of four lanes, if there is one.
macro_rules! in_fours {
    ($float:ident, |$($name:ident),*| $work:expr) => {{
        let mut result = [$float::ZERO; 4];
        if const { <$float::Baseline>::WIDTH == 4 } {
            $(let $name = Lanes::<$float::Baseline>::load($name).pinned();)*
            $work.pinned().store(&mut result);
        } else if const { <$float::Inlined>::WIDTH == 4 } {
            $(let $name = Lanes::<$float::Inlined>::load($name).pinned();)*
            $work.pinned().store(&mut result);
        } else {
            return None;
        }
        Some(result)
    }};
}

/// Quaternions are x, y, z and w.
#[inline]
pub fn quaternion_product<F: Float>(a: &[F; 4], b: &[F; 4]) -> Option<[F; 4]> {
    in_fours!(F, |a, b| fours::quaternion_product(a, b))
}

/// Fused terms cannot be multiplied all at once.
#[inline]
pub fn quaternion_dot<F: Float>(a: &[F; 4], b: &[F; 4]) -> Option<F> {
    if FUSES {
        return None;
    }
    let sums: Option<[F; 4]> = in_fours!(F, |a, b| fours::dot(a, b));
    sums.map(|sums| sums[0])
}

#[inline]
pub fn quaternion_conjugate<F: Float>(a: &[F; 4]) -> Option<[F; 4]> {
    in_fours!(F, |a| fours::flip(a, [true, true, true, false]))
}

/// The closed form of a 3x3 inverse, and then what `factor::closed::measures` gives.
#[inline(always)]
pub fn measured_inverse<F: Float, const N: usize>(m: &[[F; N]; N]) -> Option<([[F; N]; N], [F; 3])> {
    if const { N == 3 && <F::Baseline>::WIDTH == 4 } { Some(inverse::measured::<F::Baseline, N>(m)) } else { None }
}

/// Sums and products of corresponding entries, where each row is a register. The optimiser would find worse ones.
#[inline(always)]
pub fn entrywise<F: Float, const R: usize, const C: usize>(
    operation: Operation,
    [a, b, _]: [&[[F; C]; R]; 3],
) -> Option<[[F; C]; R]> {
    if const { !(F::ENABLED && R == 3 && C == 4 && <F::Baseline>::WIDTH == 4) } {
        return None;
    }
    let mut result = *a;
    each!(i < R, {
        let (a, b) = (Lanes::<F::Baseline>::load(&a[i]), Lanes::load(&b[i]));
        (if operation == Operation::Add { a + b } else { a * b }).store(&mut result[i]);
    });
    matches!(operation, Operation::Add | Operation::Multiply).then_some(result)
}

//! Code for one small matrix, with its entries in registers. It has the bits of the generic code, and gives `None`
//! for a shape where that is as quick.

mod apply;
mod elimination;
mod inverse;
mod product;

use crate::arch::Register;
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
    elimination::inverse::<F::Inlined, N>(m)
}

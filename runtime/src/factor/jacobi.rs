//! What the eigenvalue and singular value algorithms share.

use super::pivoted::swap_if;
use crate::number::Peek;
use crate::number::parts::binade_of;
use crate::{Matrix, Real};

/// Convergence is quadratic and takes under a dozen sweeps; the bound is for safety.
pub const MAX_SWEEPS: usize = 30;

/// A plane rotation that applies only in some lanes. The others keep their exact bits.
#[derive(Clone, Copy)]
pub struct Rotation<T: Real> {
    cosine: T,
    sine: T,
    /// What moves from the first diagonal entry to the second.
    shift: T,
    active: T::Mask,
}

impl<T: Real> Rotation<T> {
    /// The smaller rotation that makes `[first, off; off, second]` diagonal.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(first: T, second: T, off: T, active: T::Mask) -> Self {
        let gap = (second - first) * T::HALF;
        let radius = (gap * gap + off * off).sqrt();
        let (adjacent, opposite) = (gap.abs() + radius, T::select(gap.less(T::ZERO), -off, off));
        let hypotenuse = (adjacent * adjacent + off * off).sqrt();
        Self { cosine: adjacent / hypotenuse, sine: opposite / hypotenuse, shift: off * (opposite / adjacent), active }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn by_tangent(tangent: T, active: T::Mask) -> Self {
        let cosine = T::ONE / (T::ONE + tangent * tangent).sqrt();
        Self { cosine, sine: tangent * cosine, shift: T::ZERO, active }
    }

    /// The two diagonal entries afterwards.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn diagonal(self, first: T, second: T) -> (T, T) {
        (T::select(self.active, first - self.shift, first), T::select(self.active, second + self.shift, second))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn apply(self, x: T, y: T) -> (T, T) {
        let Self { cosine, sine, active, .. } = self;
        (
            T::select(active, T::subtract_product(cosine * x, sine, y), x),
            T::select(active, T::add_product(cosine * y, sine, x), y),
        )
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn apply_to_rows<const N: usize, const K: usize>(self, rows: &mut [[T; K]; N], p: usize, q: usize) {
        each!(j < K, { (rows[p][j], rows[q][j]) = self.apply(rows[p][j], rows[q][j]) });
    }
}

/// The matrix with its largest entry near 1, and the factor that scales results back. Both are
/// NaN if an entry is not finite.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn normalised<T: Real, const R: usize, const C: usize>(a: Matrix<T, R, C>) -> (Matrix<T, R, C>, T) {
    // The matrix goes through this sum too. A sum that only the results needed would be put off
    // until then, and a GPU would hold the whole input meanwhile.
    let unit = binade_of(&a.0) + Matrix([build!(i < R, (a.row(i) * T::ZERO).sum())]).sum();
    (a * (T::ONE / unit), unit)
}

/// Sorts `keys` upwards, and calls `swap` for each exchange that it makes in some lanes.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn sort<T: Real, const N: usize>(keys: [T; N], mut swap: impl FnMut(T::Mask, usize, usize)) -> [T; N] {
    let mut keys = Matrix([keys]).transpose().0;
    each!(p < N, q < N, {
        if p < q {
            let is_reversed = keys[q][0].less(keys[p][0]);
            // Long vectors are worth a branch, which also keeps a GPU from putting their swaps off.
            if N <= 4 || is_reversed.anywhere() {
                swap_if(is_reversed, &mut keys, p, q);
                swap(is_reversed, p, q);
            }
        }
    });
    Matrix(keys).into()
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn dot<T: Real, const N: usize>(a: [T; N], b: [T; N]) -> T {
    Matrix([a]).dot(Matrix([b]))
}

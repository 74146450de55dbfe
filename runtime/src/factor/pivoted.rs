//! Gaussian elimination with partial pivoting, over any field.

use super::triangular::{backward, forward};
use crate::number::Peek;
use crate::{Field, Mask, Matrix, Vector};

/// `P * A = L * U`.
#[derive(Clone, Copy)]
pub struct Pivoted<T: Field, const N: usize> {
    /// `U`, and below it `L` without its unit diagonal.
    pub factors: [[T; N]; N],
    /// Whether step `k` exchanged row `k` with row `i`, for at most one `i > k`. Conditions stand
    /// in for row indices, which would differ from lane to lane and index a GPU's registers.
    pub swaps: [[T::Condition; N]; N],
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn swap_if<T: Field, const N: usize, const K: usize>(
    condition: T::Condition,
    rows: &mut [[T; K]; N],
    a: usize,
    b: usize,
) {
    // In loops that are not unrolled, a branch is cheaper than the choices.
    if N > 8 && !condition.anywhere() {
        return;
    }
    let (first, second) = (rows[a], rows[b]);
    rows[a] = build!(j < K, T::choose(condition, second[j], first[j]));
    rows[b] = build!(j < K, T::choose(condition, first[j], second[j]));
}

/// Which candidates after `first` outweigh all before them. The last that does is the pivot.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn improvements<T: Field, const N: usize>(candidates: [T; N], first: usize) -> [T::Condition; N] {
    let (mut best, mut improves) = (candidates[first], [<T::Condition>::uniform(false); N]);
    each!(k < N, {
        if k > first {
            improves[k] = T::outweighs(candidates[k], best);
            best = T::choose(improves[k], candidates[k], best);
        }
    });
    improves
}

impl<T: Field, const N: usize> Pivoted<T, N> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(mut a: [[T; N]; N]) -> Self {
        let mut swaps = [[<T::Condition>::uniform(false); N]; N];
        each!(k < N, {
            swaps[k] = improvements(build!(i < N, a[i][k]), k);
            let mut is_found = <T::Condition>::uniform(false);
            each!(back < N, {
                let i = N - 1 - back;
                if i > k {
                    (swaps[k][i], is_found) = (swaps[k][i] & !is_found, swaps[k][i] | is_found);
                    swap_if(swaps[k][i], &mut a, k, i);
                }
            });
            // A zero pivot has only zeros below it, and the determinant must come out as zero.
            let pivot = T::choose(T::outweighs(a[k][k], T::ZERO), a[k][k], T::ONE);
            each!(i < N, {
                if i > k {
                    a[i][k] = T::quotient(a[i][k], pivot);
                    each!(j < N, {
                        a[i][j] = if j > k { T::subtract_product(a[i][j], a[i][k], a[k][j]) } else { a[i][j] }
                    });
                }
            });
        });
        Self { factors: a, swaps }
    }

    /// `P * rows`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn permute<U: Field<Condition = T::Condition>, const K: usize>(&self, mut rows: [[U; K]; N]) -> [[U; K]; N] {
        each!(k < N, i < N, {
            if i > k {
                swap_if(self.swaps[k][i], &mut rows, k, i);
            }
        });
        rows
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn determinant(&self) -> T {
        let mut product = T::ONE;
        each!(k < N, { product = product * self.factors[k][k] });
        self.signed(product)
    }

    /// `value` times the determinant of `P`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn signed(&self, mut value: T) -> T {
        each!(k < N, i < N, { value = if i > k { T::choose(self.swaps[k][i], -value, value) } else { value } });
        value
    }

    /// Solves without dividing, for repeated use.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solver(&self) -> impl Copy + Fn(Vector<T, N>) -> Vector<T, N> {
        let scales = build!(i < N, T::reciprocal(self.factors[i][i]));
        #[inline(always)]
        move |rows| {
            let rows = forward(&self.factors, self.permute(rows.0), inlined!(|_, value| value));
            Matrix(backward(&self.factors, rows, inlined!(|i, value| value * scales[i])))
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn inverse(&self) -> [[T; N]; N] {
        // Forward substitution on the identity, without the zeros above the diagonal.
        let mut x = Matrix::<T, N, N>::identity().0;
        each!(i < N, k < N, {
            if k < i {
                each!(j < N, {
                    x[i][j] = if j <= k { T::subtract_product(x[i][j], self.factors[i][k], x[k][j]) } else { x[i][j] }
                });
            }
        });
        let scales = build!(i < N, T::reciprocal(self.factors[i][i]));
        let mut columns = Matrix(backward(&self.factors, x, inlined!(|i, value| value * scales[i]))).transpose().0;
        each!(step < N, back < N, {
            let (k, i) = (N - 1 - step, N - 1 - back);
            if i > k {
                swap_if(self.swaps[k][i], &mut columns, k, i);
            }
        });
        Matrix(columns).transpose().0
    }
}

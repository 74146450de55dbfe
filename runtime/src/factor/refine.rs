//! Iterative refinement. Its test does not depend on scale, so it mends what poor pivots have cost.

use crate::number::parts::size;
use crate::number::{Both, Entries, Flags, Peek, sweeps};
use crate::{Mask, Matrix, Real, RealOrComplex, Vector};

/// Nearly every result needs no step, or one. The rest serve entries that should be exactly zero.
const MAX_STEPS: usize = 5;

/// `b - a * x`, and whether each entry of it is within `tolerance` of its terms.
#[cfg_attr(not(unoptimised), inline(always))]
fn residual<T: RealOrComplex, const N: usize>(
    a: Matrix<T, N, N>,
    x: Vector<T, N>,
    b: Vector<T, N>,
    tolerance: T::Part,
) -> (Vector<T, N>, T::Condition) {
    let (mut residual, mut is_small) = (b, Mask::uniform(true));
    each!(i < N, {
        let (row, sizes) = (a.row(i), a.row(i).map(size));
        residual[i] = b[i] - (row * x)[0];
        is_small = is_small & size(residual[i]).less_equal((sizes * x.map(size))[0] * tolerance);
    });
    (residual, is_small)
}

/// Solves `a * x == b` with an approximate solver, and corrects `x` until its residual is rounding
/// error. Also returns whether it got there.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn solution<T: RealOrComplex, const N: usize>(
    a: Matrix<T, N, N>,
    b: Vector<T, N>,
    solve: impl Fn(Vector<T, N>) -> Vector<T, N>,
) -> (Vector<T, N>, T::Condition) {
    let tolerance = <T::Part>::from_f64(2.0 + N as f64 / 2.0) * <T::Part>::EPSILON;
    let mut state = Both(Both(Entries(Vector::zero()), Entries(b)), Flags([Mask::uniform(false)]));
    sweeps::<T::Part, _>(
        1 + MAX_STEPS,
        &mut state,
        inlined!(|Both(Both(Entries(x), Entries(rest)), Flags([is_done]))| {
            *x = Matrix::select(*is_done, *x, *x + solve(*rest));
            (*rest, *is_done) = residual(a, *x, b, tolerance);
            !*is_done
        }),
    );
    let Both(Both(Entries(x), _), Flags([is_done])) = state;
    (x, is_done)
}

/// Newton's iteration on an inverse, one column at a time so that a GPU holds no third matrix.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn inverse<T: RealOrComplex, const N: usize>(a: Matrix<T, N, N>, x: Matrix<T, N, N>) -> Matrix<T, N, N> {
    // A step adds noise of its own in proportion to this condition number.
    let condition = a.map(size).dot(x.transpose().map(size));
    let tolerance = (condition + <T::Part>::from_f64(16.0 * N as f64)) * <T::Part>::EPSILON;
    let mut state = Entries(x);
    sweeps::<T::Part, _>(
        MAX_STEPS,
        &mut state,
        inlined!(|Entries(x)| {
            let mut has_changed = <T::Condition>::uniform(false);
            seldom!(j < N, {
                let column = x.column(j);
                let (rest, is_small) = residual(a, column, Matrix::<T, N, N>::identity().column(j), tolerance);
                if !is_small.everywhere() {
                    has_changed = has_changed | !is_small;
                    x.set_column(j, Matrix::select(is_small, column, column + *x * rest));
                }
            });
            has_changed
        }),
    );
    state.0
}

//! Symmetric eigenvalues on lanes and in a GPU's registers: reflections to a tridiagonal matrix, and then QR steps.
//!
//! A lane that has nothing to do turns by no angle, which changes at most the sign of a zero. The results have no
//! negative zeros, so no lane shows what its neighbours needed.

use crate::number::{Peek, sweeps};
use crate::{Mask, Real};

/// Two or three steps for each value are usual; the bound is for safety.
const MAX_STEPS: usize = 60;

/// The diagonal, the entries beside it, and the basis in rows.
type Band<T, const N: usize> = ([T; N], [T; N], [[T; N]; N]);

/// The eigenvalues in no order, and the eigenvectors in rows. The largest entry must be near 1.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn diagonalise<T: Real, const N: usize>(a: [[T; N]; N]) -> ([T; N], [[T; N]; N]) {
    let (zero_or_nan, mut band) = (a[0][0] * T::ZERO + T::ZERO, reflected(a));
    within!(done in 1..N, N, {
        let last = N - done;
        if matters(band.1[last - 1]).anywhere() {
            sweeps::<T, _>(MAX_STEPS, &mut band, inlined!(|band| step(band, last)));
        }
    });
    (build!(k < N, band.0[k] + zero_or_nan), build!(i < N, j < N, band.2[i][j] + zero_or_nan))
}

#[cfg_attr(not(unoptimised), inline(always))]
fn matters<T: Real>(off_diagonal: T) -> T::Mask {
    T::EPSILON.less(off_diagonal.abs())
}

/// Only the lower triangle is kept up to date, and each reflection's normal takes the place of the column that it clears.
#[cfg_attr(not(unoptimised), inline(always))]
fn reflected<T: Real, const N: usize>(mut a: [[T; N]; N]) -> Band<T, N> {
    let (mut beside, mut weights) = ([T::ZERO; N], [T::ZERO; N]);
    within!(k in 0..N - 1, N, {
        let (lead, mut rest) = (a[k + 1][k], T::ZERO);
        within!(i in k + 2..N, N, { rest = T::add_product(rest, a[i][k], a[i][k]) });
        let (is_needed, length) = ((T::EPSILON * T::EPSILON).less(rest), T::add_product(rest, lead, lead).sqrt());
        beside[k] = T::select(is_needed, T::select(lead.less(T::ZERO), length, -length), lead);
        let scale = T::select(is_needed, T::ONE / (lead - beside[k]), T::ZERO);
        weights[k] = T::select(is_needed, (beside[k] - lead) / beside[k], T::ZERO);
        let (mut v, mut w, mut overlap) = ([T::ONE; N], [T::ZERO; N], T::ZERO);
        within!(i in k + 2..N, N, { (v[i], a[i][k]) = (a[i][k] * scale, a[i][k] * scale) });
        within!(i in k + 1..N, N, {
            let mut sum = a[i][i] * v[i];
            within!(j in k + 1..i, N, {
                (sum, w[j]) = (T::add_product(sum, a[i][j], v[j]), T::add_product(w[j], a[i][j], v[i]));
            });
            w[i] = sum;
        });
        within!(i in k + 1..N, N, { overlap = T::add_product(overlap, w[i], v[i]) });
        let correction = overlap * weights[k] * T::HALF;
        within!(i in k + 1..N, N, {
            w[i] = T::subtract_product(w[i], correction, v[i]) * weights[k];
            within!(j in k + 1..i + 1, N, { a[i][j] = T::subtract_product(T::subtract_product(a[i][j], v[i], w[j]), w[i], v[j]) });
        });
    });
    let mut basis = [[T::ZERO; N]; N];
    basis[0][0] = T::ONE;
    within!(done in 2..N + 1, N, {
        let k = N - done;
        basis[k + 1][k + 1] = T::ONE - weights[k];
        within!(row in k + 2..N, N, {
            let mut overlap = T::ZERO;
            within!(i in k + 2..N, N, { overlap = T::add_product(overlap, basis[row][i], a[i][k]) });
            (basis[row][k + 1], basis[k + 1][row]) = (-(overlap * weights[k]), -(a[row][k] * weights[k]));
            within!(i in k + 2..N, N, { basis[row][i] = T::add_product(basis[row][i], basis[row][k + 1], a[i][k]) });
        });
    });
    (build!(k < N, a[k][k]), beside, basis)
}

/// One step with Wilkinson's shift, on the rows that are still tied to `last`. Returns whether any are afterwards.
#[cfg_attr(not(unoptimised), inline(always))]
fn step<T: Real, const N: usize>((diagonal, beside, basis): &mut Band<T, N>, last: usize) -> T::Mask {
    crate::arch::keep_rolled();
    let mut is_tied = [T::Mask::uniform(true); N];
    within!(up in 1..last + 1, N, { is_tied[last - up] = is_tied[last - up + 1] & matters(beside[last - up]) });
    let (gap, off) = ((diagonal[last - 1] - diagonal[last]) * T::HALF, beside[last - 1]);
    let radius = T::add_product(gap * gap, off, off).sqrt();
    let shift = diagonal[last] - off * off / (gap + T::select(gap.less(T::ZERO), -radius, radius));
    let mut bulge = T::ZERO;
    within!(k in 0..last, N, {
        if is_tied[k].anywhere() {
            let (above, goes_on) = (k.saturating_sub(1), is_tied[k.saturating_sub(1)] & Mask::uniform(k > 0));
            let (x, y) = (T::select(goes_on, beside[above], diagonal[k] - shift), T::select(goes_on, bulge, beside[k]));
            // A square that is nearly subnormal has too few digits for a rotation.
            let square = T::add_product(x * x, y, y);
            let (turns, length) = (is_tied[k] & T::MIN_POSITIVE.less(square * T::EPSILON), square.sqrt());
            let (cosine, sine) = (T::select(turns, x / length, T::ONE), T::select(turns, y / length, T::ZERO));
            beside[above] = T::select(goes_on & turns, length, beside[above]);
            let moved = T::add_product(sine * (diagonal[k + 1] - diagonal[k]), cosine, beside[k] + beside[k]);
            diagonal[k] = T::add_product(diagonal[k], sine, moved);
            diagonal[k + 1] = T::subtract_product(diagonal[k + 1], sine, moved);
            beside[k] = T::add_product(-beside[k], cosine, moved);
            if k + 1 < last {
                (bulge, beside[k + 1]) = (sine * beside[k + 1], cosine * beside[k + 1]);
            }
            within!(j in 0..N, N, {
                let (first, second) = (basis[k][j], basis[k + 1][j]);
                basis[k][j] = T::add_product(cosine * first, sine, second);
                basis[k + 1][j] = T::subtract_product(cosine * second, sine, first);
            });
        }
    });
    matters(beside[last - 1])
}

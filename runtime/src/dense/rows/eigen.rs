//! Symmetric eigenvalues: reflections to a tridiagonal matrix, and then QR steps with Wilkinson's shift.

use super::reflections::{Reflection, project, reflect};
use super::row::{Room, Row, dispatched, normalise, registers, rotate_pair, turning};
use crate::dense::choose::LIMIT;
use crate::dense::pack::{Pack, widest};
use crate::number::Float;
use crate::number::parts::larger;
use crate::{Element, Real};

/// Two or three steps for each value are usual; the bound is for safety.
pub const MAX_STEPS: usize = 30 * LIMIT;

pub fn decompose<F: Float, const N: usize>(a: &[F], values: &mut [F], vectors: &mut [F]) {
    let (n, mut first, mut second) = (values.len(), Room::<F, N>::new(), Room::<F, N>::new());
    let rows = first.load(n, a, n);
    (0..n).for_each(|i| (0..i).for_each(|j| rows[j][i] = a[i * n + j]));
    let unit = normalise(rows, n);
    if !unit.equal(unit) {
        values.fill(unit);
        return vectors.fill(unit);
    }
    let (basis, mut diagonal, mut beside) = (second.identity(n), [F::ZERO; LIMIT], [F::ZERO; LIMIT]);
    for k in 0..n - 1 {
        let (row, rest) = rows[k..].split_at_mut(1);
        let v = &mut row[0];
        let Reflection { weight, length, phase } = Reflection::new(&mut v[k + 1..n]);
        (diagonal[k], beside[k]) = (v[k], phase * length);
        if weight > F::ZERO {
            reflect_both_sides(rest, v, weight, n);
            reflect(&mut basis[k + 1..], &v[k + 1..], weight, 0..n);
        }
    }
    diagonal[n - 1] = rows[n - 1][n - 1];
    iterate(&mut diagonal, &mut beside, basis);
    for (k, from) in sorted(&diagonal[..n], |a, b| a < b).0.into_iter().take(n).enumerate() {
        values[k] = diagonal[from] * unit;
        (0..n).for_each(|i| vectors[i * n + k] = basis[from][i]);
    }
}

/// The indices of the values in order, and whether that permutation is odd.
pub fn sorted<F: Float>(values: &[F], precedes: impl Fn(F, F) -> bool) -> ([usize; LIMIT], bool) {
    let (mut order, mut inversions) = ([0; LIMIT], 0);
    for (k, &value) in values.iter().enumerate() {
        let earlier = values[..k].iter().filter(|&&other| !precedes(value, other)).count();
        let later = values[k..].iter().filter(|&&other| precedes(other, value)).count();
        (order[earlier + later], inversions) = (k, inversions + later);
    }
    (order, inversions % 2 == 1)
}

dispatched! {
    /// `rows` are the last of a symmetric matrix, whose corner stays exactly symmetric.
    reflect_both_sides(rows: &mut [Row<F>], v: &Row<F>, weight: F, n: usize) = reflect_both_sides_with for n;
}

#[inline(always)]
fn reflect_both_sides_with<V: Pack>(rows: &mut [Row<V::Number>], v: &Row<V::Number>, weight: V::Number, n: usize) {
    let (first, mut w) = (n - rows.len(), Row::ZERO);
    project::<V>(rows, &v[first..], weight, first..n, &mut w);
    let overlap = w[first..n].iter().zip(&v[first..n]).fold(<V::Number>::ZERO, |sum, (&w, &v)| sum + w * v);
    let correction = V::splat(overlap * weight * <V::Number>::HALF);
    for j in registers::<V>(first..n) {
        w.set(j, V::subtract_product(w.get(j), correction, v.get(j)));
    }
    for j in registers::<V>(first..n) {
        let (across_v, across_w): (V, V) = (v.get(j), w.get(j));
        for ((row, &v), &w) in rows.iter_mut().zip(&v[first..]).zip(&w[first..]) {
            row.set(j, row.get::<V>(j) - (V::splat(v) * across_w + V::splat(w) * across_v));
        }
    }
}

/// The eigenvalue of `[first, off; off, last]` that is nearer to `last`.
pub fn shift<F: Float>(first: F, off: F, last: F) -> F {
    let gap = (first - last) * F::HALF;
    let (_, _, radius) = turning(gap, off);
    if radius > F::ZERO { last - off * (off / (gap + if gap < F::ZERO { -radius } else { radius })) } else { last }
}

/// The last stretch of rows up to `end` that entries beside the diagonal still tie together.
pub fn last_block<F: Float>(diagonal: &[F; LIMIT], beside: &mut [F; LIMIT], end: usize) -> Option<(usize, usize)> {
    let matters = |k: usize| {
        let scale = larger(diagonal[k].abs() + diagonal[k + 1].abs(), F::HALF);
        beside[k].abs() > scale * (F::EPSILON * F::HALF)
    };
    let last = (0..end).rfind(|&k| matters(k))? + 1;
    let Some(gap) = (0..last).rfind(|&k| !matters(k)) else { return Some((0, last)) };
    beside[gap] = F::ZERO;
    Some((gap + 1, last))
}

fn iterate<F: Float>(diagonal: &mut [F; LIMIT], beside: &mut [F; LIMIT], basis: &mut [Row<F>]) {
    let (n, mut end) = (basis.len(), basis.len() - 1);
    for _ in 0..MAX_STEPS {
        let Some((first, last)) = last_block(diagonal, beside, end) else { return };
        end = last;
        let (mut x, mut bulge) =
            (diagonal[first] - shift(diagonal[last - 1], beside[last - 1], diagonal[last]), beside[first]);
        for k in first..last {
            let (cosine, sine, length) = turning(x, bulge);
            if k > first {
                beside[k - 1] = length;
            }
            let moved = F::add_product(sine * (diagonal[k + 1] - diagonal[k]), cosine, beside[k] + beside[k]);
            (diagonal[k], diagonal[k + 1]) = (diagonal[k] + sine * moved, diagonal[k + 1] - sine * moved);
            x = cosine * moved - beside[k];
            beside[k] = x;
            if k + 1 < last {
                (bulge, beside[k + 1]) = (sine * beside[k + 1], cosine * beside[k + 1]);
            }
            rotate_pair(basis, [k, k + 1], cosine, sine, n);
        }
    }
}

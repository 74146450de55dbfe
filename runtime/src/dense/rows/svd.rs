//! The SVD after Golub and Kahan: reflections to a bidiagonal matrix, and then shifted QR steps.

use super::eigen::{MAX_STEPS, last_block, shift, sorted};
use super::reflections::{Reflection, accumulate, reflect};
use super::row::{Room, Row, normalise, rotate_pair, subtract_outer, turning};
use crate::dense::choose::LIMIT;
use crate::number::Float;

/// A bidiagonal matrix, and the columns of `u` and `v` in rows.
struct Bidiagonal<'a, F> {
    diagonal: [F; LIMIT],
    beside: [F; LIMIT],
    left: &'a mut [Row<F>],
    right: &'a mut [Row<F>],
    /// The length of a column of `u`.
    height: usize,
}

/// For a matrix that is not wide. The values are divided by a unit, which comes before the determinants
/// of a square `u` and of `v`.
pub fn decompose<F: Float, const N: usize>(
    a: &[F],
    u: &mut [F],
    values: &mut [F],
    v: &mut [F],
    unit_and_signs: &mut [F],
) {
    let (n, height) = (values.len(), a.len() / values.len());
    let [mut first, mut second, mut third] = [Room::<F, N>::new(), Room::<F, N>::new(), Room::<F, N>::new()];
    let rows = first.load(height, a, n);
    let unit = normalise(rows, n);
    if !unit.equal(unit) {
        return [u, values, v, unit_and_signs].into_iter().for_each(|numbers| numbers.fill(unit));
    }
    let (vectors, right) = (second.zeros(n), third.identity(n));
    let ([mut diagonal, mut beside, mut weights], mut signs) = ([[F::ZERO; LIMIT]; 3], [F::ONE; 2]);
    let flip_if = |sign: &mut F, condition: bool| *sign = if condition { -*sign } else { *sign };
    for k in 0..n {
        let Reflection { weight, length, phase } = Reflection::clear_column(rows, k, n, &mut vectors[k].0);
        (diagonal[k], weights[k]) = (phase * length, weight);
        flip_if(&mut signs[0], weight > F::ZERO);
        if k + 1 < n {
            let (row, rest) = rows[k..].split_at_mut(1);
            let Reflection { weight, length, phase } = Reflection::new(&mut row[0][k + 1..n]);
            beside[k] = phase * length;
            if weight > F::ZERO {
                reflect_rows(rest, &row[0], weight, k + 1, n);
                reflect(&mut right[k + 1..], &row[0][k + 1..], weight, 0..n);
                flip_if(&mut signs[1], true);
            }
        }
    }
    let columns = first.zeros(height);
    (0..n).for_each(|k| columns[k][k] = F::ONE);
    accumulate(columns, n, vectors.iter().map(|row| &row[..]).zip(weights[..n].iter().copied()));
    let left = vectors;
    (0..n).for_each(|k| (0..height).for_each(|i| left[k][i] = columns[i][k]));

    let mut matrix = Bidiagonal { diagonal, beside, left, right, height };
    matrix.iterate();
    let Bidiagonal { diagonal, left, right, .. } = matrix;
    let (order, is_odd) = sorted(&diagonal[..n], |a, b| a.abs() > b.abs());
    signs.iter_mut().for_each(|sign| flip_if(sign, is_odd));
    for (k, from) in order.into_iter().take(n).enumerate() {
        let sign = if diagonal[from] < F::ZERO { -F::ONE } else { F::ONE };
        (values[k], signs[1]) = (diagonal[from].abs(), signs[1] * sign);
        (0..height).for_each(|i| u[i * n + k] = left[from][i]);
        (0..n).for_each(|i| v[i * n + k] = right[from][i] * sign);
    }
    unit_and_signs.copy_from_slice(&[unit, signs[0], signs[1]]);
}

/// Reflects each row, from column `first` on.
fn reflect_rows<F: Float>(rows: &mut [Row<F>], v: &Row<F>, weight: F, first: usize, n: usize) {
    let mut along = [F::ZERO; LIMIT];
    for (along, row) in along.iter_mut().zip(rows.iter()) {
        *along = row[first..n].iter().zip(&v[first..n]).fold(F::ZERO, |sum, (&x, &v)| sum + x * v) * weight;
    }
    subtract_outer(rows, &along, v, first..n);
}

impl<F: Float> Bidiagonal<'_, F> {
    fn iterate(&mut self) {
        let mut end = self.right.len() - 1;
        for _ in 0..MAX_STEPS {
            let Some((first, last)) = last_block(&self.diagonal, &mut self.beside, end) else { return };
            end = last;
            match (first..=last).find(|&k| self.diagonal[k].abs() < F::EPSILON * F::HALF * F::HALF) {
                Some(zero) => self.split_at(zero, first, last),
                None => self.step(first, last),
            }
        }
    }

    /// A zero on the diagonal would stop a step, but rotations can clear its row, or else its column.
    fn split_at(&mut self, zero: usize, first: usize, last: usize) {
        let Self { diagonal, beside, left, right, height } = self;
        diagonal[zero] = F::ZERO;
        let mut stray = core::mem::replace(&mut beside[zero.min(last - 1)], F::ZERO);
        for step in 0..if zero < last { last - zero } else { last - first } {
            let k = if zero < last { zero + 1 + step } else { last - 1 - step };
            let (cosine, sine, length) = turning(diagonal[k], stray);
            diagonal[k] = length;
            if let Some(next) = if zero < last { (k < last).then_some(k) } else { (k > first).then(|| k - 1) } {
                (stray, beside[next]) = (-sine * beside[next], cosine * beside[next]);
            }
            let (basis, length) = if zero < last { (&mut **left, *height) } else { (&mut **right, LIMIT) };
            rotate_pair(basis, [k, zero], cosine, sine, length);
        }
    }

    fn step(&mut self, first: usize, last: usize) {
        let Self { diagonal: d, beside: e, left, right, height } = self;
        let (n, above) = (right.len(), if last - 1 > first { e[last - 2] } else { F::ZERO });
        let (p, q, r) = (d[last - 1], e[last - 1], d[last]);
        let (mut x, mut bulge) =
            (d[first] * d[first] - shift(p * p + above * above, p * q, r * r + q * q), d[first] * e[first]);
        for k in first..last {
            let (cosine, sine, length) = turning(x, bulge);
            if k > first {
                e[k - 1] = length;
            }
            let (head, off, below) = (cosine * d[k] + sine * e[k], cosine * e[k] - sine * d[k], sine * d[k + 1]);
            let next = cosine * d[k + 1];
            rotate_pair(right, [k, k + 1], cosine, sine, n);
            let (cosine, sine, length) = turning(head, below);
            (d[k], x, d[k + 1]) = (length, cosine * off + sine * next, cosine * next - sine * off);
            if k + 1 < last {
                (bulge, e[k + 1]) = (sine * e[k + 1], cosine * e[k + 1]);
            }
            rotate_pair(left, [k, k + 1], cosine, sine, *height);
        }
        e[last - 1] = x;
    }
}

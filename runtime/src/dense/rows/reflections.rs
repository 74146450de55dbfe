//! Householder reflections, and QR with the bits of the generic code.

use super::row::{self, Room, Row, dispatched, in_groups};
use crate::dense::choose::LIMIT;
use crate::dense::pack::{Pack, widest};
use crate::number::Float;
use crate::number::parts::binade;
use core::ops::Range;

/// `I - weight * v * vᵀ` takes a vector to `phase * length` in its first entry.
#[derive(Clone, Copy)]
pub struct Reflection<F> {
    pub weight: F,
    pub length: F,
    pub phase: F,
}

impl<F: Float> Reflection<F> {
    /// Turns the vector into `v`, whose first entry is 1. No entry may be much above 1.
    #[inline(always)]
    pub fn new(v: &mut [F]) -> Self {
        let head = core::mem::replace(&mut v[0], F::ONE);
        let phase = if head < F::ZERO { -F::ONE } else { F::ONE };
        let tail = v[1..].iter().fold(F::ZERO, |sum, &x| sum + x * x);
        let is_done = tail < F::MIN_POSITIVE / F::EPSILON;
        let length = if is_done { head.abs() } else { (head * head + tail).sqrt() };
        let scale = if is_done { F::ZERO } else { phase * (F::ONE / (head.abs() + length)) };
        v[1..].iter_mut().for_each(|x| *x *= scale);
        if is_done {
            Self { weight: F::ZERO, length, phase }
        } else {
            Self { weight: F::ONE + head.abs() / length, length, phase: -phase }
        }
    }

    /// Reflects column `k` from the diagonal down, and applies that to the columns after it.
    #[inline(always)]
    pub fn clear_column(rows: &mut [Row<F>], k: usize, columns: usize, v: &mut [F]) -> Self {
        let (rows, v) = (&mut rows[k..], &mut v[k..]);
        v.iter_mut().zip(rows.iter()).for_each(|(to, row)| *to = row[k]);
        let reflection = Self::new(&mut v[..rows.len()]);
        if rows.len() > 1 && k + 1 < columns {
            reflect(rows, v, reflection.weight, k + 1..columns);
        }
        reflection
    }
}

dispatched! {
    reflect(rows: &mut [Row<F>], v: &[F], weight: F, columns: Range<usize>) = reflect_with for columns.end;
}

/// Sets `along` to `weight * vᵀ * rows`.
#[inline(always)]
pub fn project<V: Pack>(
    rows: &[Row<V::Number>],
    v: &[V::Number],
    weight: V::Number,
    columns: Range<usize>,
    along: &mut Row<V::Number>,
) {
    in_groups!(V, columns, |left, COUNT| {
        let mut sums = build!(j < COUNT, rows[0].get::<V>(left + j * V::WIDTH));
        for (row, &factor) in rows[1..].iter().zip(&v[1..]) {
            each!(j < COUNT, { sums[j] = V::add_product(sums[j], V::splat(factor), row.get(left + j * V::WIDTH)) });
        }
        each!(j < COUNT, { along.set(left + j * V::WIDTH, sums[j] * V::splat(weight)) });
    });
}

#[inline(always)]
fn reflect_with<V: Pack>(rows: &mut [Row<V::Number>], v: &[V::Number], weight: V::Number, columns: Range<usize>) {
    let mut along = Row::ZERO;
    project::<V>(rows, v, weight, columns.clone(), &mut along);
    row::subtract_outer_with::<V>(rows, v, &along, columns);
}

/// Multiplies `rows`, which are diagonal, by the reflections.
pub fn accumulate<'a, F: Float>(
    rows: &mut [Row<F>],
    columns: usize,
    reflections: impl DoubleEndedIterator<Item = (&'a [F], F)> + ExactSizeIterator,
) {
    let count = rows.len();
    for (k, (v, weight)) in reflections.enumerate().rev().filter(|(k, _)| k + 1 < count) {
        reflect(&mut rows[k..], &v[k..], weight, k..columns);
        // Before column `k` these rows hold zeros, but a register that reaches them brings any NaN along.
        if k > 0 && rows[k][k - 1] != F::ZERO {
            rows[k..].iter_mut().for_each(|row| row[..k].fill(F::ZERO));
        }
    }
}

/// `steps` gets the weights and then the phases. Each column is first divided by its unit.
pub fn qr<F: Float>(count: usize, a: &[F], r: &mut [F], vectors: &mut [F], steps: &mut [F], units: &mut [F]) {
    let (mut room, columns, size) = (Room::<_>::new(), units.len(), steps.len() / 2);
    let rows = room.load(count, a, columns);
    let mut factors = row::peaks(rows, columns);
    for (unit, factor) in units.iter_mut().zip(factors.iter_mut()) {
        *unit = binade(*factor);
        *factor = F::ONE / *unit;
    }
    row::scale(rows, &factors, columns);
    for (k, v) in vectors.chunks_exact_mut(count).enumerate() {
        let Reflection { weight, length, phase } = Reflection::clear_column(rows, k, columns, v);
        (steps[k], steps[size + k], r[k * columns + k]) = (weight, phase, length);
        r[k * columns..][k + 1..columns].iter_mut().zip(&rows[k][k + 1..]).for_each(|(to, &x)| *to = phase * x);
    }
}

pub fn q<F: Float>(count: usize, vectors: &[F], steps: &[F], q: &mut [F]) {
    let (mut room, (weights, phases)) = (Room::<_>::new(), steps.split_at(steps.len() / 2));
    let rows = room.zeros(count.min(LIMIT));
    phases.iter().enumerate().for_each(|(k, &phase)| rows[k][k] = phase);
    accumulate(rows, phases.len(), vectors.chunks_exact(count).zip(weights.iter().copied()));
    row::write(rows, q, phases.len());
}

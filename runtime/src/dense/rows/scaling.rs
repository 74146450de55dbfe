//! Powers of two that balance a matrix before its elimination.

use super::row::{Row, dispatched, is_padding, load_within, registers, tiles};
use crate::dense::choose::LIMIT;
use crate::dense::pack::{Pack, widest};
use crate::dense::scaling::root_of;
use crate::number::parts::larger;
use crate::number::{Float, Peek};
use crate::{Element, Mask, Real};

/// Entry `(i, j)` is multiplied by `(rows[i] * columns[j])²`, as in the generic code.
pub struct Scaling<F> {
    pub rows: Row<F>,
    pub columns: Row<F>,
    /// The squared length of each scaled column.
    pub squares: Row<F>,
    /// Whether all entries are finite, and too alike for anything to underflow.
    pub is_moderate: bool,
}

impl<F: Float> Scaling<F> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { rows: Row::ZERO, columns: Row::ZERO, squares: Row::ZERO, is_moderate: false }
    }
}

dispatched! {
    scale(a: &[F], rows: &mut [Row<F>], scaling: &mut Scaling<F>) = scale_with for rows.len();
}

/// Products of two numbers from this to its reciprocal keep all their digits.
#[inline(always)]
pub fn least<T: Real>() -> T {
    (T::MIN_POSITIVE / T::EPSILON).sqrt()
}

/// Whether the square of `root_of(peak)` is far inside the range.
#[inline(always)]
fn has_root<T: Real>(peak: T) -> T::Mask {
    (least::<T>() * least::<T>()).less(peak) & peak.less(T::ONE / least() / least())
}

#[inline(always)]
fn scale_with<V: Pack>(a: &[V::Number], rows: &mut [Row<V::Number>], scaling: &mut Scaling<V::Number>) {
    assert!((V::SIDE..=LIMIT).contains(&rows.len()) && a.len() == rows.len() * rows.len());
    scaling.is_moderate = scale_evenly::<V>(a, rows, scaling) || scale_each::<V>(a, rows, scaling);
}

/// Gives every entry the scale of the first row, which spares a transposition. Says whether the matrix is moderate,
/// and so well balanced that this is enough.
#[inline(always)]
fn scale_evenly<V: Pack>(a: &[V::Number], rows: &mut [Row<V::Number>], scaling: &mut Scaling<V::Number>) -> bool {
    let n = rows.len();
    let first = a[..n].iter().fold(Element::ZERO, |peak, entry| larger(entry.abs(), peak));
    let (root, unit, mut large_rows) = (V::splat(root_of(first)), V::splat(first), 0_u64);
    let (row_floor, column_floor) = (unit * V::from_f64(0.25), unit * V::from_f64(0.0625));
    let (ceiling, tiny) = (unit * V::from_f64(4.0), unit * least::<V>());
    for j in registers::<V>(0..n) {
        let (mut peak, mut square, mut has_tiny) = (V::ZERO, V::ZERO, V::Mask::uniform(false));
        for (i, row) in rows.iter_mut().enumerate() {
            let entry = load_within::<V>(&a[i * n..][j..n]);
            let (size, scaled) = (entry.abs(), entry * (root * root));
            (peak, square) = (larger(size, peak), V::add_product(square, scaled, scaled));
            has_tiny = has_tiny | (V::ZERO.less(size) & size.less_equal(tiny));
            large_rows |= u64::from(row_floor.less(size).anywhere()) << i;
            row.set(j, scaled);
        }
        // Only the square is sure to keep a NaN.
        let is_balanced = column_floor.less(peak) & peak.less(ceiling) & square.less_equal(square) & !has_tiny;
        if !(is_balanced | is_padding::<V>(j, n)).everywhere() {
            return false;
        }
        scaling.rows.set(j, root);
        scaling.columns.set(j, V::ONE);
        scaling.squares.set(j, square);
    }
    large_rows == (1 << n) - 1 && has_root(first)
}

/// Scales each row, and then each column that needs it. Says whether the matrix is moderate.
#[inline(always)]
fn scale_each<V: Pack>(a: &[V::Number], rows: &mut [Row<V::Number>], scaling: &mut Scaling<V::Number>) -> bool {
    let (n, least, mut is_moderate) = (rows.len(), least::<V>(), V::Mask::uniform(true));
    for top in registers::<V>(0..n) {
        let mut peak = V::ZERO;
        for left in tiles::<V>(n, n) {
            let columns = V::load_columns(a, (n, n), top, left);
            let mut high = columns[0].abs();
            each_of!(k, V::SIDE - 1, { high = larger(columns[k + 1].abs(), high) });
            peak = larger(high, peak);
        }
        is_moderate = is_moderate & has_root(peak);
        scaling.rows.set(top, root_of(peak));
    }
    for j in registers::<V>(0..n) {
        let (mut peak, mut square) = (least * least, V::ZERO);
        for (i, row) in rows.iter_mut().enumerate() {
            let entry = load_within::<V>(&a[i * n..][j..n]);
            let scaled = entry * V::splat(scaling.rows[i] * scaling.rows[i]);
            (peak, square) = (larger(scaled.abs(), peak), V::add_product(square, scaled, scaled));
            is_moderate = is_moderate & (entry.abs().less_equal(V::ZERO) | least.less(scaled.abs()));
            row.set(j, scaled);
        }
        let is_small = peak.less(V::from_f64(0.0625)) & (least * least).less(peak);
        scaling.columns.set(j, V::ONE);
        scaling.squares.set(j, square);
        // A column needs no scaling once its largest entry is a sixteenth, so the elimination seldom waits.
        if is_small.anywhere() {
            let root = V::select(is_small, root_of(peak), V::ONE);
            scaling.columns.set(j, root);
            scaling.squares.set(j, square * (root * root) * (root * root));
            for row in rows.iter_mut() {
                row.set(j, row.get::<V>(j) * (root * root));
            }
        }
    }
    is_moderate.everywhere()
}

//! Powers of two by which to scale a matrix's rows and columns, so that its pivots are well chosen.
//!
//! A factor may lie beyond the exponent range, so each is held as its square root.

use super::matching;
use crate::element::parts::{all_finite, binade, binade_of, larger, peak, scaled, smaller};
use crate::{Element, Mask, Matrix, Real};

/// Entry `(i, j)` is multiplied by `(rows[i] * columns[j])²`.
#[derive(Clone, Copy)]
pub struct Scales<P, const N: usize> {
    pub rows: [P; N],
    pub columns: [P; N],
}

/// `value * (p * q)²`, which leaves the range on the way only if the result does.
#[inline(always)]
pub fn rescaled<T: Element<Part: Real>>(value: T, p: T::Part, q: T::Part) -> T {
    // An infinite factor would turn zero into NaN.
    let root = smaller(p * q, top());
    scaled(scaled(value, root), root)
}

#[inline(always)]
fn top<P: Real>() -> P {
    P::ONE / P::MIN_SCALE
}

/// The power of two whose square brings the largest entry to between 1 and 4.
#[inline(always)]
fn root_for<T: Element<Part: Real>, const N: usize>(entries: [T; N]) -> T::Part {
    <T::Part>::ONE / Real::exponent_part(binade_of(&[entries]).sqrt())
}

impl<P: Real, const N: usize> Scales<P, N> {
    /// Brings the largest entry of each row near 1, and then that of each column.
    #[inline(always)]
    pub fn plain<T: Element<Part = P>>(a: &[[T; N]; N]) -> Self {
        let (rows, lift) = (build!(i < N, root_for(a[i])), top::<P>().sqrt());
        // Columns are measured with every row at the top of the range, where nothing underflows.
        let lifted = build!(j < N, i < N, rescaled(a[i][j], rows[i], lift));
        Self { rows, columns: build!(j < N, root_for(lifted[j]) * lift) }
    }

    /// The plain scales where they are good enough, and otherwise matched ones. They are not if
    /// several rows have their only large entries in the same column.
    #[inline(always)]
    pub fn best<T: Element<Part = P>>(a: &[[T; N]; N]) -> Self {
        out_of_line!(T, {
            let plain = Self::plain(a);
            let is_good = plain.is_moderate() & has_large_transversal(&plain.apply(a));
            if is_good.all() { plain } else { plain.matched(a, !is_good) }
        })
    }

    #[inline(always)]
    pub fn apply<T: Element<Part = P>>(&self, a: &[[T; N]; N]) -> [[T; N]; N] {
        build!(i < N, j < N, rescaled(a[i][j], self.rows[i], self.columns[j]))
    }

    /// Whether the scales are too alike to make anything underflow that matters in the result.
    #[inline(always)]
    fn is_moderate(&self) -> P::Mask {
        const MAX_SPREAD: f64 = (1 << 24) as f64;
        let (mut least, mut most, mut column) = (self.rows[0], self.rows[0], self.columns[0]);
        each!(k < N, {
            (least, most) = (smaller(least, self.rows[k]), larger(most, self.rows[k]));
            column = larger(column, self.columns[k]);
        });
        (most * column).less(least * P::from_f64(MAX_SPREAD))
    }

    /// Scales under which each row has an entry near 1 in a column of its own, and none is larger.
    /// Unwanted lanes keep `self`, as does a matrix whose every matching takes a zero.
    ///
    /// A sparse matrix has many such scales. The geometric mean of those with the least rows and
    /// those with the least columns keeps each error in the inverse small beside its row and column.
    #[inline(always)]
    pub fn matched<T: Element<Part = P>>(self, a: &[[T; N]; N], is_wanted: P::Mask) -> Self {
        out_of_line!(T, {
            let (mut a, mut mean) = (Matrix(*a), Self { rows: [P::ONE; N], columns: [P::ONE; N] });
            for _ in 0..2 {
                let Self { rows, columns } = matching::least_row_scales(&a.0, is_wanted);
                // Both are transposed for the second pass, and so are back in place after it.
                mean = Self {
                    rows: build!(k < N, mean.columns[k] * columns[k].sqrt()),
                    columns: build!(k < N, mean.rows[k] * rows[k].sqrt()),
                };
                a = a.transpose();
            }
            let is_found = is_wanted & all_finite(&[mean.rows, mean.columns]);
            let keep = |new: P, old: P| P::select(is_found, binade(new * P::TWO.sqrt()), old);
            Self {
                rows: build!(k < N, keep(mean.rows[k], self.rows[k])),
                columns: build!(k < N, keep(mean.columns[k], self.columns[k])),
            }
        })
    }
}

/// A cheap proof that a matching has little to gain: large entries, one in each row and column.
/// It tries the diagonal, and then gives each row its largest entry in a column that is left.
#[inline(always)]
fn has_large_transversal<T: Element<Part: Real>, const N: usize>(a: &[[T; N]; N]) -> <T::Part as Real>::Mask {
    const MIN_PRODUCT: f64 = 1.0 / 1024.0;
    let (one, enough) = (<T::Part>::ONE, <T::Part>::from_f64(MIN_PRODUCT));
    let mut diagonal = one;
    each!(k < N, { diagonal = diagonal * smaller(peak(a[k][k]), one) });
    if enough.less(diagonal).all() {
        return Mask::uniform(true);
    }
    let (mut greedy, mut free) = (one, [one; N]);
    each!(i < N, {
        let (best, column) = matching::largest(build!(j < N, peak(a[i][j]) * free[j]));
        free = build!(j < N, Real::select(column.equal(matching::index(j)), Element::ZERO, free[j]));
        greedy = greedy * smaller(best, one);
    });
    enough.less(diagonal) | enough.less(greedy)
}

//! Powers of two by which to scale a matrix's rows and columns, so that its pivots are well chosen.

use super::matching;
use crate::dense::scaling::{rescaled, root_for, scaled_entry, top};
use crate::number::Peek;
use crate::number::parts::{all_finite, binade, binade_of, larger, peak, smaller};
use crate::{Element, Mask, Matrix, Real, RealOrComplex};

/// Entry `(i, j)` is multiplied by `(rows[i] * columns[j])²`.
#[derive(Clone, Copy)]
pub struct Scales<P, const N: usize> {
    pub rows: [P; N],
    pub columns: [P; N],
}

impl<P: Real, const N: usize> Scales<P, N> {
    /// Brings the largest entry of each row near 1, and then that of each column.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn plain<T: Element<Part = P>>(a: &[[T; N]; N]) -> Self {
        let (rows, lift) = (build!(i < N, root_for(a[i])), top::<P>().sqrt());
        // Columns are measured with every row at the top of the range, where nothing underflows.
        let columns = build!(j < N, root_for(build!(i < N, scaled_entry(a[i][j], rows[i], lift))) * lift);
        Self { rows, columns }
    }

    /// The plain scales where they are good enough, and otherwise matched ones. They are not if
    /// several rows have their only large entries in the same column.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn best<T: RealOrComplex<RealPart = P>>(a: &[[T; N]; N]) -> Self {
        out_of_line!(T, {
            let plain = Self::plain(a);
            let is_good = plain.is_moderate() & plain.has_large_transversal(a);
            if is_good.everywhere() { plain } else { plain.matched(a, !is_good) }
        })
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn apply<T: Element<Part = P>>(&self, a: Matrix<T, N, N>) -> Matrix<T, N, N> {
        Matrix(build!(i < N, j < N, self.entry(&a.0, i, j)))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn entry<T: Element<Part = P>>(&self, a: &[[T; N]; N], i: usize, j: usize) -> T {
        scaled_entry(a[i][j], self.rows[i], self.columns[j])
    }

    /// From the inverse of the scaled matrix to that of the matrix.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn apply_to_inverse<T: Element<Part = P>>(&self, x: Matrix<T, N, N>) -> Matrix<T, N, N> {
        self.apply_to_solution(x, self.rows)
    }

    /// Scales each right-hand side like one more column, and returns the unit that it is then in.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn apply_to_sides<T: Element<Part = P>, const K: usize>(
        &self,
        b: Matrix<T, N, K>,
    ) -> (Matrix<T, N, K>, [P; K]) {
        let units = build!(k < K, binade_of(&[build!(i < N, peak(b.0[i][k]).sqrt() * self.rows[i])]));
        (Matrix(build!(i < N, k < K, rescaled(b.0[i][k], self.rows[i], P::ONE / units[k]))), units)
    }

    /// From the solution of the scaled system to that of the system.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn apply_to_solution<T: Element<Part = P>, const K: usize>(
        &self,
        x: Matrix<T, N, K>,
        units: [P; K],
    ) -> Matrix<T, N, K> {
        Matrix(build!(j < N, k < K, rescaled(x.0[j][k], self.columns[j], units[k])))
    }

    /// Whether the scales are too alike to make anything underflow that matters in the result.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn is_moderate(&self) -> P::Mask {
        const MAX_SPREAD: f64 = (1 << 24) as f64;
        let (mut least, mut most, mut column) = (self.rows[0], self.rows[0], self.columns[0]);
        each!(k < N, {
            (least, most) = (smaller(least, self.rows[k]), larger(most, self.rows[k]));
            column = larger(column, self.columns[k]);
        });
        (most * column).less(least * P::from_f64(MAX_SPREAD))
    }

    /// A cheap proof that a matching has little to gain: large entries, one in each row and column.
    /// It tries the diagonal, and then gives each row its largest entry in a column that is left.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn has_large_transversal<T: Element<Part = P>>(&self, a: &[[T; N]; N]) -> P::Mask {
        const MIN_PRODUCT: f64 = 1.0 / 1024.0;
        let (enough, mut diagonal) = (P::from_f64(MIN_PRODUCT), P::ONE);
        each!(k < N, { diagonal *= smaller(peak(self.entry(a, k, k)), P::ONE) });
        if enough.less(diagonal).everywhere() {
            return Mask::uniform(true);
        }
        let (mut greedy, mut is_taken) = (P::ONE, [<P::Mask>::uniform(false); N]);
        seldom!(i < N, {
            let (best, column) =
                matching::largest(build!(j < N, P::select(is_taken[j], P::ZERO, peak(self.entry(a, i, j)))));
            is_taken = build!(j < N, is_taken[j] | column.equal(matching::index(j)));
            greedy *= smaller(best, P::ONE);
        });
        enough.less(diagonal) | enough.less(greedy)
    }

    /// Scales under which each row has an entry near 1 in a column of its own, and none is larger.
    /// Unwanted lanes keep `self`. A matrix whose every matching takes a zero is left unscaled.
    ///
    /// A sparse matrix has many such scales. The geometric mean of those with the least rows and
    /// those with the least columns keeps each error in the inverse small beside its row and column.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn matched<T: RealOrComplex<RealPart = P>>(self, a: &[[T; N]; N], is_wanted: P::Mask) -> Self {
        let matched = out_of_line!(T, {
            let mut mean = Self { rows: [P::ONE; N], columns: [P::ONE; N] };
            for pass in 0..2 {
                let [rows, columns] = matching::least_row_scales(a, pass == 1, is_wanted);
                // Each pass exchanges rows and columns, so they are back in place after both.
                mean = Self {
                    rows: build!(k < N, mean.columns[k] * columns[k].sqrt()),
                    columns: build!(k < N, mean.rows[k] * rows[k].sqrt()),
                };
            }
            let roots = Matrix([mean.rows, mean.columns]);
            let is_found = all_finite(&roots.0);
            roots.map(inlined!(|root| P::select(is_found, binade(root * P::TWO.sqrt()), P::ONE)))
        });
        // For single numbers this folds away, so a GPU need not hold `self` meanwhile.
        let Matrix([rows, columns]) = Matrix::select(is_wanted, matched, Matrix([self.rows, self.columns]));
        Self { rows, columns }
    }
}

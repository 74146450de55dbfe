//! Derivatives through the factorisations, for elements that may carry them, such as dual numbers.
//!
//! The algorithms skip a step where a value is already zero, although its derivative is not. So they
//! find the values alone, and these functions add rotations by angles whose value is exactly zero.
//! Each sweep of those makes one more order of derivative right. Plain floats never come here.

use super::closed::in_ring;
use super::jacobi::{Rotation, dot};
use crate::dense::scaling::error_bound;
use crate::number::Peek;
use crate::number::parts::{constant, larger};
use crate::{Matrix, Real, RealOrComplex, Vector};

/// The order up to which derivatives are right.
const ORDER: usize = 3;

/// The derivatives of `x`, with a value of zero.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn variation<T: Real>(x: T) -> T {
    x - constant(x)
}

/// Calls `step` for each pair `p < q`, once for each order.
fn sweep(size: usize, mut step: impl FnMut(usize, usize)) {
    for _ in 0..ORDER {
        (0..size).for_each(|p| (p + 1..size).for_each(|q| step(p, q)));
    }
}

/// Gives the eigenvalues of `a`, and its eigenvectors in rows, their derivatives.
pub fn eigen<T: Real, const N: usize>(
    a: Matrix<T, N, N>,
    (values, vectors): ([T; N], [[T; N]; N]),
) -> ([T; N], [[T; N]; N]) {
    let (values, Matrix(mut vectors)) = (Vector::from(values).map(constant), Matrix(vectors).map(constant));
    let turned = Matrix(vectors) * a * Matrix(vectors).transpose();
    let mut rest = build!(i < N, j < N, variation(turned.0[i][j]) + if i == j { values[i] } else { T::ZERO });
    // Closer values count as equal, and their vectors have no derivative.
    let least_gap = error_bound::<T>(N) * constant(values.dot(values).sqrt());
    sweep(N, |p, q| {
        let rotation = Rotation::new(rest[p][p], rest[q][q], rest[q][p], least_gap.less((values[q] - values[p]).abs()));
        rotation.apply_to_rows(&mut vectors, p, q);
        rotation.apply_to_rows(&mut rest, p, q);
        rest.iter_mut().for_each(|row| (row[p], row[q]) = rotation.apply(row[p], row[q]));
    });
    (build!(k < N, rest[k][k]), vectors)
}

/// The rows of `columns` are the perpendicular columns of `a * vᵀ`. This keeps them so as `a` varies.
pub fn svd<T: Real, const R: usize, const C: usize>(
    a: Matrix<T, R, C>,
    columns: &mut [[T; R]; C],
    v: &mut [[T; C]; C],
) {
    *v = Matrix(*v).map(constant).0;
    *columns = (Matrix(*columns).map(constant) + (Matrix(*v) * a.transpose()).map(variation)).0;
    let squares = build!(k < C, constant(dot(columns[k], columns[k])));
    let tolerance = error_bound::<T>(R) * error_bound::<T>(R) * Matrix([squares]).sum();
    sweep(C, |p, q| {
        let (gap, overlap) = (squares[p] - squares[q], variation(dot(columns[p], columns[q])));
        let is_apart = (tolerance * larger(squares[p], squares[q])).less(gap * gap);
        let rotation = Rotation::new(dot(columns[p], columns[p]), dot(columns[q], columns[q]), overlap, is_apart);
        rotation.apply_to_rows(columns, p, q);
        rotation.apply_to_rows(v, p, q);
    });
}

/// The polar factors of `a = u * diag(values) * vᵀ`. They vary smoothly even where `u` and `v` do not.
pub fn polar<T: Real, const N: usize>(
    a: Matrix<T, N, N>,
    (u, values, v): (Matrix<T, N, N>, Vector<T, N>, Matrix<T, N, N>),
) -> [Matrix<T, N, N>; 2] {
    let (Matrix(mut left), values, v) = (u.transpose().map(constant), values.map(constant), v.map(constant));
    let turned = Matrix(left) * a * v;
    let mut stretch = build!(i < N, j < N, variation(turned.0[i][j]) + if i == j { values[i] } else { T::ZERO });
    sweep(N, |p, q| {
        let is_determined = (error_bound::<T>(N) * values[0]).less((values[p] + values[q]).abs());
        let tangent = (stretch[p][q] - stretch[q][p]) / (stretch[p][p] + stretch[q][q]);
        let rotation = Rotation::by_tangent(tangent, is_determined);
        rotation.apply_to_rows(&mut stretch, p, q);
        rotation.apply_to_rows(&mut left, p, q);
    });
    let stretch = (Matrix(stretch) + Matrix(stretch).transpose()) * T::HALF;
    [Matrix(left).transpose() * v.transpose(), v * stretch * v.transpose()]
}

/// Factors whose product is the determinant of single numbers. With complete pivoting, a zero pivot leaves only zeros,
/// and their derivatives go through the method that does not divide.
pub fn determinant<T: RealOrComplex, const N: usize>(mut a: [[T; N]; N]) -> ([T; N], T) {
    let (mut pivots, mut sign) = ([T::ONE; N], T::ONE);
    for k in 0..N {
        let (mut best, mut row, mut column) = (constant(a[k][k]), k, k);
        for (i, j) in (k..N).flat_map(|i| (k..N).map(move |j| (i, j))) {
            if T::outweighs(constant(a[i][j]), best).anywhere() {
                (best, row, column) = (constant(a[i][j]), i, j);
            }
        }
        if !T::outweighs(best, T::ZERO).anywhere() {
            return (pivots, sign * in_ring(None, a));
        }
        a.swap(k, row);
        a.iter_mut().for_each(|entries| entries.swap(k, column));
        sign = if (row == k) == (column == k) { sign } else { -sign };
        let pivot_row = core::mem::replace(&mut a[k], Matrix::<T, N, N>::identity().0[k]);
        pivots[k] = pivot_row[k];
        for entries in &mut a[k + 1..] {
            let factor = T::quotient(entries[k], pivots[k]);
            *entries =
                build!(j < N, if j > k { T::subtract_product(entries[j], factor, pivot_row[j]) } else { T::ZERO });
        }
    }
    (pivots, sign)
}

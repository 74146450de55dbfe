//! The matrix algorithms that a formula leaves to the runtime: their shapes, and what is provable of them.

use super::residue::Number;
use super::{Residue, Words, words};

/// Each holds its sizes. Operands and results are matrices, row by row, one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    Product(usize, usize, usize),
    Inverse(usize),
    Determinant(usize),
    /// Its first operand is the closed form, which is the result unless its terms leave the range.
    ClosedDeterminant(usize),
    /// `orthogonal` and `symmetric`. With `true`, the first is a rotation.
    Polar(usize, bool),
    /// `u`, `values` and `v`.
    Svd(usize, usize),
    /// `values` and `vectors`.
    SymmetricEigen(usize),
    /// Of a determinant and its matrix.
    Cofactors(usize),
    /// `left`, `pivots` and `right`, for which `left * a * right` is diagonal. The outer two have a determinant of one.
    /// Then come the reciprocals of the pivots, with one for that of zero.
    Diagonalised(usize),
    /// Of a scale and a symmetric matrix, whose directions that are rounding error beside the scale are left out.
    SemidefiniteInverse(usize),
    /// `x` to the power `p - 1`, of `x`, `p` and `x` to the power `p`.
    LowerPower,
    /// It only states a rule, and never runs.
    Pullback(Pullback),
}

/// The gradient in a matrix of `weights.dot(left * diagonal(g) * rightᵀ)`, where the outer two are among its singular vectors
/// or eigenvectors. The operands are its first value, `g`, what `g` has read besides the values, and the weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pullback {
    pub shape: (usize, usize),
    /// For each of the two, 0 for `u` and 1 for `v`.
    pub sides: (usize, usize),
    pub held: usize,
}

words! { struct Pullback { shape, sides, held } }

words! { enum Routine {
    Product(r, k, c), Inverse(n), Determinant(n), ClosedDeterminant(n), Polar(n, is_rotation), Svd(r, c),
    SymmetricEigen(n), Cofactors(n), Diagonalised(n), SemidefiniteInverse(n), LowerPower, Pullback(pullback)
} }

impl Routine {
    pub fn operand_shapes(self) -> Vec<(usize, usize)> {
        match self {
            Self::Product(rows, inner, columns) => vec![(rows, inner), (inner, columns)],
            Self::ClosedDeterminant(n) | Self::Cofactors(n) | Self::SemidefiniteInverse(n) => vec![(1, 1), (n, n)],
            Self::Diagonalised(n) => vec![(n, n)],
            Self::LowerPower => vec![(1, 3)],
            Self::Pullback(Pullback { shape: (r, c), sides, held }) => {
                vec![(1, 1), (r.min(c), 1), (held, 1), ([r, c][sides.0], [r, c][sides.1])]
            }
            Self::Svd(rows, columns) => vec![(rows, columns)],
            Self::Inverse(n) | Self::Determinant(n) | Self::Polar(n, _) | Self::SymmetricEigen(n) => vec![(n, n)],
        }
    }

    pub fn result_shapes(self) -> Vec<(usize, usize)> {
        match self {
            Self::Product(rows, _, columns) => vec![(rows, columns)],
            Self::Inverse(n) | Self::Cofactors(n) | Self::SemidefiniteInverse(n) => vec![(n, n)],
            Self::Diagonalised(n) => vec![(n, n), (1, n), (n, n), (1, n)],
            Self::Pullback(pullback) => vec![pullback.shape],
            Self::Determinant(_) | Self::ClosedDeterminant(_) | Self::LowerPower => vec![(1, 1)],
            Self::Polar(n, _) => vec![(n, n), (n, n)],
            Self::Svd(r, c) => vec![(r, r.min(c)), (r.min(c), 1), (c, r.min(c))],
            Self::SymmetricEigen(n) => vec![(n, 1), (n, n)],
        }
    }

    /// The results as algebra, or `None` where nothing is known. The inverse of a singular matrix is zero.
    pub fn evaluate<N: Number>(self, operands: &[N]) -> Option<Vec<N>> {
        let zero = N::from(Residue::ZERO);
        Some(match self {
            Self::Product(rows, inner, columns) => {
                let (a, b) = operands.split_at(rows * inner);
                let entry =
                    |i: usize, j: usize| (0..inner).fold(zero, |sum, k| sum + a[i * inner + k] * b[k * columns + j]);
                (0..rows * columns).map(|k| entry(k / columns, k % columns)).collect()
            }
            Self::Inverse(n) => eliminate(operands, n).map_or(vec![zero; n * n], |(_, inverse)| inverse),
            Self::Determinant(n) => vec![eliminate(operands, n).map_or(zero, |(determinant, _)| determinant)],
            Self::ClosedDeterminant(_) => vec![operands[0]],
            Self::Cofactors(n) => {
                let (determinant, inverse) = eliminate(&operands[1..], n)?;
                (0..n * n).map(|k| determinant * inverse[k % n * n + k / n]).collect()
            }
            _ => return None,
        })
    }
}

/// Gauss-Jordan elimination: the determinant and the inverse.
fn eliminate<N: Number>(entries: &[N], size: usize) -> Option<(N, Vec<N>)> {
    let unit = |i: usize| (0..size).map(move |j| N::from(Residue::integer(u64::from(i == j))));
    let mut rows: Vec<Vec<N>> =
        entries.chunks(size).enumerate().map(|(i, row)| row.iter().copied().chain(unit(i)).collect()).collect();
    let mut determinant = N::from(Residue::ONE);
    for k in 0..size {
        let (found, scale) = (k..size).find_map(|i| Some((i, rows[i][k].inverse()?)))?;
        rows.swap(k, found);
        determinant = determinant * if found == k { rows[k][k] } else { -rows[k][k] };
        let pivot_row: Vec<N> = rows[k].iter().map(|&entry| entry * scale).collect();
        for row in &mut rows {
            let factor = row[k];
            row.iter_mut().zip(&pivot_row).for_each(|(entry, &above)| *entry = *entry - factor * above);
        }
        rows[k] = pivot_row;
    }
    Some((determinant, rows.into_iter().flat_map(|row| row[size..].to_vec()).collect()))
}

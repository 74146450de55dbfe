//! The trait that `Matrix` and derived structs share.

use crate::dense::product;
use crate::shape::Multiplies;
use crate::{Element, Matrix};

/// What a layout says about one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Entry {
    /// Always 0.
    Zero,
    /// Always 1.
    One,
    /// Always -1.
    MinusOne,
    /// The stored number with this index. Entries with one index are equal.
    Stored(u16),
    /// The negation of the stored number with this index.
    Negated(u16),
}

/// A type that is an `R` by `C` matrix. [Derive it](macro@crate::SmallMatrix) for your own structs.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a {R}x{C} matrix",
    note = "a struct becomes one with `#[derive(SmallMatrix)]`"
)]
pub trait SmallMatrix<const R: usize, const C: usize>: Copy {
    /// The type of the entries.
    type Element: Element;

    /// The number of rows.
    const ROWS: usize = R;
    /// The number of columns.
    const COLUMNS: usize = C;
    /// Which entries are constant, and which share storage.
    const LAYOUT: [[Entry; C]; R];

    /// All the entries.
    fn to_matrix(self) -> Matrix<Self::Element, R, C>;

    /// Reads the entries that the type stores, and ignores the others.
    fn from_matrix(matrix: Matrix<Self::Element, R, C>) -> Self;

    /// Like [`from_matrix`](Self::from_matrix), or `None` if the matrix does not have the layout exactly.
    #[inline]
    fn try_from_matrix(matrix: Matrix<Self::Element, R, C>) -> Option<Self>
    where
        Self::Element: PartialEq,
    {
        let value = Self::from_matrix(matrix);
        // A stored NaN comes back unchanged, although it equals nothing.
        let is_nan = |entry: &Self::Element| entry.ne(entry);
        value.to_matrix().iter().zip(&matrix).all(|(a, b)| a == b || (is_nan(a) && is_nan(b))).then_some(value)
    }

    /// Multiplies by any other matrix type, skipping the known zeros of both.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn product<B, const H: usize, const W: usize>(self, other: B) -> Matrix<Self::Element, R, W>
    where
        B: SmallMatrix<H, W, Element = Self::Element>,
        (): Multiplies<R, C, H, W>,
    {
        if const { !has_constants(&Self::LAYOUT) && !has_constants(&B::LAYOUT) } {
            let (a, b) = (self.to_matrix(), other.to_matrix());
            // Vector code, whose elements commute, runs along rows; these columns are the transpose's rows.
            if const { crate::dense::has_vectors::<<Self::Element as Element>::Wide>() && is_column_major(&Self::LAYOUT) }
            {
                return Matrix::narrow(Matrix(product(
                    &b.with_shape().transpose().widen().0,
                    &a.transpose().widen().0,
                )))
                .transpose();
            }
            return a * b;
        }
        let (a, b) = (self.to_matrix().widen().0, other.to_matrix().widen().0);
        let (left, right) = (const { &Self::LAYOUT }, const { &B::LAYOUT });
        Matrix::narrow(Matrix(build!(i < R, j < W, {
            let (mut sum, mut is_first) = (Element::ZERO, true);
            each!(k < C, {
                if !matches!((left[i][k], right[k][j]), (Entry::Zero, _) | (_, Entry::Zero)) {
                    sum = if is_first { a[i][k] * b[k][j] } else { Element::add_product(sum, a[i][k], b[k][j]) };
                    is_first = false;
                }
            });
            sum
        })))
    }
}

const fn is_column_major<const R: usize, const C: usize>(layout: &[[Entry; C]; R]) -> bool {
    R > 1
        && C > 1
        && matches!((layout[1][0], layout[0][1]), (Entry::Stored(1), Entry::Stored(next)) if next as usize == R)
}

const fn has_constants<const R: usize, const C: usize>(layout: &[[Entry; C]; R]) -> bool {
    let mut entries = layout.as_flattened();
    while let [Entry::Stored(_) | Entry::Negated(_), rest @ ..] = entries {
        entries = rest;
    }
    !entries.is_empty()
}

impl<T: Element, const R: usize, const C: usize> SmallMatrix<R, C> for Matrix<T, R, C> {
    type Element = T;

    const LAYOUT: [[Entry; C]; R] = {
        let (mut layout, mut k) = ([[Entry::Zero; C]; R], 0);
        while k < R * C {
            layout[k / C][k % C] = Entry::Stored(k as u16);
            k += 1;
        }
        layout
    };

    #[cfg_attr(not(unoptimised), inline(always))]
    fn to_matrix(self) -> Self {
        self
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn from_matrix(matrix: Self) -> Self {
        matrix
    }
}

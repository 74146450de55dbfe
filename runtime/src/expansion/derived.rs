//! The parts of a derived struct's operations that need no expansion.

use crate::{Element, Entry, Matrix, RealOrComplex, SmallMatrix};

type Wide<M, const R: usize, const C: usize> = <<M as SmallMatrix<R, C>>::Element as Element>::Wide;

/// Names the bound of `try_inverse` without an equality, which would clash with a struct's own `T: Real`.
#[diagnostic::on_unimplemented(
    message = "`try_inverse` needs single real or complex numbers, which `{Self}` is not",
    note = "on lanes, use `try_inverse_masked`"
)]
pub trait TryInverse: Sized {
    fn try_inverse<const N: usize>(matrix: Matrix<Self, N, N>) -> Option<Matrix<Self, N, N>>;
}

#[diagnostic::do_not_recommend]
impl<T: RealOrComplex<Condition = bool>> TryInverse for T {
    #[inline(always)]
    fn try_inverse<const N: usize>(matrix: Matrix<T, N, N>) -> Option<Matrix<T, N, N>> {
        matrix.try_inverse()
    }
}

pub const fn require<M: Copy, T: Element>() {}

#[inline(always)]
pub fn widen<M: SmallMatrix<R, C>, const R: usize, const C: usize>(matrix: M) -> [[Wide<M, R, C>; C]; R] {
    Element::widen_all(matrix.to_matrix().0)
}

#[inline(always)]
pub fn narrow<M: SmallMatrix<R, C>, const R: usize, const C: usize>(entries: [[Wide<M, R, C>; C]; R]) -> M {
    M::from_matrix(Matrix(Element::narrow_all(entries)))
}

/// A known zero stays zero, whatever it was scaled by.
#[inline(always)]
pub fn keeping_zeros<M: SmallMatrix<R, C>, O: SmallMatrix<R, C>, const R: usize, const C: usize>(
    scaled: Matrix<O::Element, R, C>,
) -> O {
    let layout = const { &M::LAYOUT };
    O::from_matrix(Matrix(build!(
        i < R,
        j < C,
        if matches!(layout[i][j], Entry::Zero) { Element::ZERO } else { scaled.0[i][j] }
    )))
}

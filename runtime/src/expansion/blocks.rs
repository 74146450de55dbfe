//! How `block!` ties the sizes of its entries together.

use crate::shape::Block;
use crate::{Element, Matrix};
use core::marker::PhantomData;

/// The height of a row of blocks, or the width of a column. It passes the element type on too, so
/// that the only thing left to be wrong with a later block is its size.
#[derive(Clone, Copy, Debug)]
pub struct Size<T, const N: usize>(PhantomData<T>);

impl<T, const R: usize> Size<T, R> {
    pub const INFERRED: Self = Self(PhantomData);

    #[inline(always)]
    pub fn fit<const C: usize>(self, _: Size<T, C>, block: impl Block<T, R, C>) -> Matrix<T, R, C> {
        block.into_matrix()
    }
}

#[inline(always)]
pub const fn identity<T: Element, const N: usize>() -> Matrix<T, N, N> {
    Matrix::identity()
}

//! A buffer of vectors or blocks as one of their numbers.

use crate::Matrix;
use crate::batch::backend::{InOrder, Place};
use crate::batch::{Buffer, Container, ContainerMut, Device};

#[repr(transparent)]
pub struct Numbers<T, const R: usize, const C: usize, D: Device>(Buffer<Matrix<T, R, C>, D>);

pub const fn numbers<T, const R: usize, const C: usize, D: Device>(
    buffer: &Buffer<Matrix<T, R, C>, D>,
) -> &Numbers<T, R, C, D> {
    // SAFETY: the wrapper is transparent.
    unsafe { &*core::ptr::from_ref(buffer).cast() }
}

pub const fn numbers_mut<T, const R: usize, const C: usize, D: Device>(
    buffer: &mut Buffer<Matrix<T, R, C>, D>,
) -> &mut Numbers<T, R, C, D> {
    // SAFETY: as above.
    unsafe { &mut *core::ptr::from_mut(buffer).cast() }
}

// SAFETY: a matrix is an array of that many numbers.
unsafe impl<T, const R: usize, const C: usize, D: Device> Container<D::Memory, T> for Numbers<T, R, C, D> {
    type Order = InOrder;

    const IS_NEVER_MISSED: bool = true;

    fn count(&self) -> usize {
        self.0.len() * R * C
    }

    fn place(&self) -> Place<'_, D::Memory> {
        self.0.place()
    }
}

// SAFETY: as above.
unsafe impl<T, const R: usize, const C: usize, D: Device> ContainerMut<D::Memory, T> for Numbers<T, R, C, D> {
    fn place_mut(&mut self) -> Place<'_, D::Memory> {
        self.0.place_mut()
    }
}

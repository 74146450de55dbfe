//! What conjugate gradients can solve with.

use super::matrix::BlockMatrix;
use crate::batch::{Buffer, Device};
use crate::{Scalar, Vector};

/// A symmetric positive definite matrix, as [`conjugate_gradient`](super::conjugate_gradient) needs it.
///
/// A `&BlockMatrix` is one. So is a closure `|x: &Buffer<_, D>, product: &mut Buffer<_, D>|` that stores its product with
/// `x`, and a pair of such a closure and a `&BlockMatrix` that only preconditions it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no operator on vectors of {B} `{T}`, on this device",
    note = "pass `&matrix`, a closure `|x: &Buffer<_, D>, product: &mut Buffer<_, D>|`, or `(closure, &matrix)`"
)]
pub trait Operator<T, const B: usize, D: Device> {
    /// Stores the product with `x`.
    ///
    /// # Errors
    /// If the device has one.
    fn apply(
        &mut self,
        device: &D,
        x: &Buffer<Vector<T, B>, D>,
        product: &mut Buffer<Vector<T, B>, D>,
    ) -> Result<(), D::Error>;

    /// The matrix whose blocks on the diagonal are the preconditioner, and whose held coordinates are left out.
    fn preconditioner(&self) -> Option<&BlockMatrix<T, B, D>> {
        None
    }
}

impl<T: Scalar + Send + Sync, const B: usize, D: Device> Operator<T, B, D> for &BlockMatrix<T, B, D> {
    fn apply(
        &mut self,
        device: &D,
        x: &Buffer<Vector<T, B>, D>,
        product: &mut Buffer<Vector<T, B>, D>,
    ) -> Result<(), D::Error> {
        self.multiply(device, x, product)
    }

    fn preconditioner(&self) -> Option<&BlockMatrix<T, B, D>> {
        Some(self)
    }
}

impl<T, const B: usize, D: Device, F> Operator<T, B, D> for F
where
    F: FnMut(&Buffer<Vector<T, B>, D>, &mut Buffer<Vector<T, B>, D>) -> Result<(), D::Error>,
{
    fn apply(
        &mut self,
        _: &D,
        x: &Buffer<Vector<T, B>, D>,
        product: &mut Buffer<Vector<T, B>, D>,
    ) -> Result<(), D::Error> {
        self(x, product)
    }
}

impl<T, const B: usize, D: Device, F: Operator<T, B, D>> Operator<T, B, D> for (F, &BlockMatrix<T, B, D>) {
    fn apply(
        &mut self,
        device: &D,
        x: &Buffer<Vector<T, B>, D>,
        product: &mut Buffer<Vector<T, B>, D>,
    ) -> Result<(), D::Error> {
        self.0.apply(device, x, product)
    }

    fn preconditioner(&self) -> Option<&BlockMatrix<T, B, D>> {
        Some(self.1)
    }
}

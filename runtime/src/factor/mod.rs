//! Factorisations, which the methods of [`Matrix`](crate::Matrix) return.
//!
//! Apart from [`Matrix::eigenvalues`](crate::Matrix::eigenvalues), each runs on scalars, on lanes and on
//! GPUs, and a lane's result does not depend on its neighbours. Narrow floats compute in `f32`.

mod balanced;
mod cholesky;
pub(crate) mod closed;
pub(crate) mod cofactors;
mod common;
mod derivatives;
pub(crate) mod determinant;
mod eigen;
mod eigenvalues;
mod elimination;
mod exponential;
mod householder;
pub(crate) mod inverse;
mod jacobi;
mod ldl;
mod lu;
mod matching;
mod padded;
mod pivoted;
mod qr;
mod rank;
mod refine;
mod scales;
mod singularity;
mod solve;
mod svd;
mod triangular;
mod tridiagonal;
mod unchecked;

pub use cholesky::Cholesky;
pub use eigen::SymmetricEigen;
pub use ldl::Ldl;
pub use lu::Lu;
pub use qr::Qr;
pub use svd::{Polar, Svd};

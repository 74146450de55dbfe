//! Sparse matrices of small blocks, and conjugate gradients, on any [`Device`](crate::batch::Device).
//!
//! ```
//! use smallmatrix::batch::{Cpu, Device, Indices};
//! use smallmatrix::sparse::{BlockMatrix, Limits, Outcome, conjugate_gradient};
//! use smallmatrix::{Matrix, Real, Vector, formula, kernel, vector};
//!
//! #[kernel]
//! #[formula]
//! fn spring<T: Real>(ends: [Vector<T, 2>; 2]) -> ([Vector<T, 2>; 2], Matrix<T, 4, 4>) {
//!     let energy = (ends[1] - ends[0]).norm_squared();
//!     (energy.gradient(ends), energy.semidefinite_hessian(ends))
//! }
//!
//! let x = Cpu.upload(&[vector![0.0, 0.0], vector![5.0, 3.0], vector![2.0, 0.0]])?;
//! let ends = Indices::<2>::new(vec![[0, 1], [1, 2]], x.len())?;
//! let mut hessian = BlockMatrix::<f64, 2>::for_indices(&Cpu, &ends)?;
//! hessian.hold(&Cpu, &[[true; 2], [false; 2], [true; 2]])?;
//! let (mut gradient, mut step) = (Cpu.buffer(3, Vector::zero())?, Cpu.buffer(3, Vector::zero())?);
//! Cpu.run(spring::entry(), (ends.gather(&x),), (ends.scatter_add(&mut gradient), ends.scatter_blocks(&mut hessian)))?;
//! let report = conjugate_gradient(&Cpu, &hessian, &gradient, &mut step, Limits::default())?;
//! assert!(report.outcome == Outcome::Converged && (x[1] - step[1]).distance(vector![1.0, 0.0]) < 1e-12);
//! # Ok::<(), smallmatrix::batch::RunError>(())
//! ```

mod kernels;
#[cfg(feature = "std")]
pub(crate) mod matrix;
#[cfg(feature = "std")]
mod numbers;
#[cfg(feature = "std")]
mod operator;
#[cfg(feature = "std")]
mod pattern;
#[cfg(feature = "std")]
mod solve;

pub use kernels::Outcome;
#[cfg(feature = "std")]
pub use {
    matrix::BlockMatrix,
    operator::Operator,
    pattern::Elements,
    solve::{Limits, Report, conjugate_gradient},
};

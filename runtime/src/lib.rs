//! Small fixed-size matrices for CPUs and NVIDIA GPUs.
//!
//! - [`Matrix`] is the dense type, for any [`Element`] and any shape.
//! - [`matrix!`] writes literals, and *formulas*: blocks of algebra that expand at compile time
//!   into scalar code without the terms that are known to be zero or equal.
//! - [`formula`] does the same for whole functions, with loops, calls and derivatives.
//! - [`Real`] has the elementary functions, for numbers and for vector lanes.
//! - [`geometry`] has rotations, poses and Euler angles; [`Perspective`] and [`Orthographic`] are cameras.
//! - [`SmallMatrix`](macro@SmallMatrix) makes a matrix of your own struct.
//! - [`kernel`] runs a function of one item over slices, on vector lanes, threads and GPUs.
//!
//! ```
//! use smallmatrix::{matrix, vector};
//!
//! let a = matrix![2.0, 1.0; 1.0, 3.0];
//! assert_eq!(a * vector![1.0, 2.0], vector![4.0, 7.0]);
//! assert_eq!(a.determinant(), 5.0);
//! ```
//!
//! # Features
//!
//! | Feature | Effect |
//! |---|---|
//! | `std` (default) | Vector instructions chosen at run time, and `batch::Device`, `Indices` and `Soa`. |
//! | `half` (default) | `f16` and `bf16`. |
//! | `reproducible` | Never fuses a product's multiply-adds, so every target gives the same bits. |
//! | `portable` | Turns the CPU vector code off. |
//! | `rayon` | `batch::Threads`, and the `par_` calls of kernels. |
//! | `approx`, `approx-05`, `bytemuck`, `cudarc`, `glam`, `mint`, `nalgebra`, `num-dual`, `rand`, `serde` | Those crates' traits and conversions. |
//! | `glam-033`, `glam-032` | Like `glam`, which is for 0.34, for those versions. |

#![no_std]
#![cfg_attr(
    target_os = "cuda",
    feature(allow_internal_unsafe, allow_internal_unstable, asm_experimental_arch, core_float_math, stdarch_nvptx),
    feature(abi_ptx, auto_traits, negative_impls, stmt_expr_attributes),
    allow(internal_features)
)]
#![warn(missing_debug_implementations)]

#[cfg(feature = "std")]
extern crate std;

// The layers, from the lowest. Each imports only from those before it.
#[macro_use]
mod grid;

mod arch;

#[macro_use]
mod number;

pub mod math;

#[macro_use]
mod dense;

mod matrix;

pub mod factor;

mod element;

pub mod functional;

pub mod random;

mod expansion;

pub mod constants;

#[allow(unused_imports, reason = "within this crate, those of a formula's expansion are reported")]
pub mod geometry;

mod item;

pub mod batch;

mod gpu;

pub mod sparse;

#[cfg(feature = "wgsl")]
pub mod wgsl;

mod integrations;

// These two only gather names.
#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
pub mod device;

pub use arch::Tf32;
pub use element::{Quaternion, array::Array, bit_array::BitArray};
pub use expansion::Cost;
pub use expansion::macros::{Item, SmallMatrix, formula, kernel};
pub use geometry::camera::{Depth, Orthographic, Perspective};
pub use grid::{Matrix, aliases::*, shape};
#[cfg(feature = "half")]
pub use half::{bf16, f16};
pub use item::Retract;
pub use matrix::small_matrix::{Entry, SmallMatrix};
pub use num_complex::Complex;
pub use number::{Cast, Commutative, Element, Field, Literal, Mask, Real, RealOrComplex, Scalar};

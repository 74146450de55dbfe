//! What the macros' expansions use. None of it is public API.

#![allow(missing_docs)]

pub use crate::Quaternion;
pub use crate::batch::run::{mismatch, run, total};
pub use crate::batch::signature::Outside;
pub use crate::element::custom::{commutative, literal, ordered_field, own_wide, single_part};
pub use crate::expansion::*;
pub use crate::factor::closed::{in_field as determinant_in_field, in_ring as determinant_in_ring};
pub use crate::factor::determinant::in_floats as determinant_in_floats;
pub use crate::geometry::{Pose2, Pose3, Rotation2, Rotation3};
pub use crate::gpu::teams::team_size;
pub use crate::item::order::{CHUNK, MAX_CHAIN, STRAND};
pub use crate::item::words::{added, from_numbers, updated};
pub use crate::item::{
    Fingerprint, Fits, NoNumber, Number, OnlyNumbers, Outline, has_only_numbers, is_flat, step_part,
};
pub use crate::number::IntegersOf;
pub use crate::number::functions::for_each_function;
pub use crate::number::integers::{Integers, OnIntegers};
pub use crate::number::literal::{Convert, Decimal, Text, Value};
pub use crate::number::{SameAs, fraction, whole};
pub use core::alloc::Layout;
pub use core::marker::{Copy, PhantomData, Send, Sync};
pub use core::mem::{MaybeUninit, offset_of, size_of};
pub use core::primitive::{bool, f32, f64, i32, str, u32, u64, usize};
pub use core::{cfg_select, convert::identity as typed, default::Default, ops, option::Option, result::Result};
pub use core::{convert::AsRef, convert::From, fmt};
pub use num_traits;
pub use smallmatrix_macros::{block, discard, matrix, resume_formula, resume_function, unanswered_formula, vector};

pub const IS_REPRODUCIBLE: bool = cfg!(feature = "reproducible");

pub mod tasks {
    pub use crate::gpu::tasks::*;
}

/// The macros that a formula knows by name.
pub mod macros {
    pub use crate::{block, matrix, vector};
}

pub use crate::{__always as always, __gpu_batched as gpu_batched, __no_layout as no_layout};
#[cfg(target_arch = "nvptx64")]
pub use crate::{__gpu_entry as gpu_entry, __gpu_panic_handler as gpu_panic_handler};
#[cfg(not(target_arch = "nvptx64"))]
pub use crate::{__never as gpu_entry, __never as gpu_panic_handler};

#[cfg(feature = "rayon")]
pub use crate::__always as with_rayon;
#[cfg(feature = "std")]
pub use crate::__always as with_std;
#[cfg(not(feature = "rayon"))]
pub use crate::__never as with_rayon;
#[cfg(not(feature = "std"))]
pub use crate::__never as with_std;

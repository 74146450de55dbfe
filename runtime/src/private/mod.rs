//! What the macros' expansions use. None of it is public API.

#![allow(missing_docs)]

mod arithmetic;
mod blocks;
mod checks;
mod derived;
mod hint;
mod indexing;
mod operations;
mod record;
mod routines;

pub use crate::Quaternion;
pub use crate::arch::Portable;
#[cfg(feature = "std")]
pub use crate::batch::cells::{MAX_CHAIN, STRAND};
pub use crate::batch::item::{has_only_numbers, is_flat, step_part};
#[cfg(feature = "rayon")]
pub use crate::batch::parallel::{par_fill, par_run};
pub use crate::batch::run::{Kernel, fill, run, total};
pub use crate::batch::source::{InPlace, given};
pub use crate::batch::sum::CHUNK;
pub use crate::batch::teams::team_size;
pub use crate::batch::uniforms::{Fixed, Uniforms};
pub use crate::batch::words::{from_numbers, updated};
pub use crate::batch::{fingerprint::Fingerprint, item::OnlyNumbers};
pub use crate::element::literal::{Convert, Decimal, Text, Value, fraction, whole};
pub use crate::geometry::{Pose2, Pose3, Rotation2, Rotation3};
pub use crate::math::sealed::Elementary;
pub use crate::matrix::determinant::{in_field as determinant_in_field, in_floats as determinant_in_floats};
pub use arithmetic::*;
pub use blocks::*;
pub use checks::*;
pub use core::alloc::Layout;
pub use core::marker::{Copy, PhantomData, Send, Sync};
pub use core::mem::{MaybeUninit, offset_of, size_of};
pub use core::primitive::{bool, f32, f64, str, u64, usize};
pub use core::{cfg_select, convert::identity as typed, default::Default, ops, option::Option, result::Result};
pub use core::{convert::From, fmt};
pub use derived::*;
pub use hint::*;
pub use indexing::*;
pub use num_traits;
pub use operations::*;
pub use record::Record;
pub use smallmatrix_macros::{block, discard, matrix, resume_formula, resume_function, unanswered_formula, vector};

use crate::device::EntryPoint;

/// The macros that a formula knows by name.
pub mod macros {
    pub use crate::{block, matrix, vector};
}

pub use crate::{__always as always, __gpu_batched as gpu_batched, __literal as literal, __no_layout as no_layout};
#[cfg(target_arch = "nvptx64")]
pub use crate::{__gpu_entry as gpu_entry, __gpu_panic_handler as gpu_panic_handler, __gpu_runner as gpu_runner};
#[cfg(not(target_arch = "nvptx64"))]
pub use crate::{__never as gpu_entry, __never as gpu_panic_handler, __never as gpu_runner};
pub use crate::{__ordered_field as ordered_field, __own_wide as own_wide, __single_part as single_part};

#[cfg(feature = "rayon")]
pub use crate::__always as with_rayon;
#[cfg(feature = "std")]
pub use crate::__always as with_std;
#[cfg(not(feature = "rayon"))]
pub use crate::__never as with_rayon;
#[cfg(not(feature = "std"))]
pub use crate::__never as with_std;

#[doc(hidden)]
#[macro_export]
macro_rules! __always {
    ($($tokens:tt)*) => { $($tokens)* };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __never {
    ($($tokens:tt)*) => {};
}

/// Answers a formula for a type that has no companion macro.
#[doc(hidden)]
#[macro_export]
macro_rules! __no_layout {
    ([$($resume:tt)*] $($rest:tt)*) => { $($resume)*! { "" $($rest)* } };
}

mod sealed {
    pub trait Sealed {}
}
pub(crate) use sealed::Sealed;

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no GPU entry point for `{T}`",
    note = "list the element types, as in `#[kernel(gpu(f32, f64))]`"
)]
pub trait BuiltFor<T> {
    const SYMBOL: &'static str;
}

#[must_use]
pub const fn entry_point<Arguments, Output>(
    symbol: &'static str,
    fingerprints: &'static [u64],
) -> EntryPoint<Arguments, Output> {
    EntryPoint { symbol, fingerprints, signature: core::marker::PhantomData }
}

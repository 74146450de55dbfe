//! Matrices that are too large for one thread. A *team* of a warp's threads shares each one.
//!
//! The warp copies its items into tiles in shared memory. Thread `t` of a team then holds rows `t`, `t + TEAM` and so on
//! in registers, one in each of its *slots*, and reads from the tile what all of them need.
//!
//! Every function here is unsafe for one reason: it must run in all threads of a block of one warp, and the buffers
//! must have `length` items.

#![allow(missing_docs, clippy::missing_safety_doc, reason = "only expansions use it, under the launch's promises")]

#[macro_use]
mod team;

mod cholesky;
mod elimination;
mod product;
mod tensor;

pub use team::Batch;

/// The entry point of one batched operation.
#[doc(hidden)]
#[macro_export]
#[allow_internal_unstable(abi_ptx)]
#[allow_internal_unsafe]
macro_rules! __gpu_batched {
    ($operation:ident $name:ident $number:ty, $rows:literal $inner:literal $columns:literal) => {
        #[unsafe(export_name = ::core::concat!("smallmatrix_", ::core::stringify!($operation), "_", ::core::stringify!($name), "_", $rows, "_", $inner, "_", $columns))]
        unsafe extern "ptx-kernel" fn __entry(batch: $crate::device::Batch<$number>) {
            const TEAM: $crate::__private::usize = $crate::__private::team_size::<$number>(::core::stringify!($operation), [$rows, $inner, $columns]);
            // SAFETY: the launch's promises.
            unsafe { batch.$operation::<$rows, $inner, $columns, TEAM, { $crate::__private::usize::div_ceil($rows, TEAM) }>() }
        }
    };
}

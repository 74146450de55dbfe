//! What runs on an NVIDIA GPU.

mod batched;
mod entry;
mod plain;
mod runner;
mod staging;

pub use staging::{load_staged, store_staged, thread_index};
#[doc(hidden)]
pub use {
    batched::Batch,
    entry::{fits_parameters, trap},
    plain::{Contents, Otherwise},
    runner::{Lists, Origin, Part, join_partials, sum_results},
    staging::Warp,
};

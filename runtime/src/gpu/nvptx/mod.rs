//! What runs on an NVIDIA GPU.

mod batched;
mod entry;
mod moves;
mod origin;
mod plain;
mod reductions;
mod scatters;
mod staging;
mod tasks;

pub use staging::{load_staged, store_staged, thread_index};
#[doc(hidden)]
pub use {
    batched::Batch,
    entry::{fits_parameters, trap},
    origin::{Origin, Shared},
    plain::{Contents, Otherwise},
    reductions::sum_results,
    staging::Warp,
};

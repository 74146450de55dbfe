//! What runs on an NVIDIA GPU.

/// `each_of!` that unrolls up to 256 steps.
macro_rules! each_of_many {
    ($index:ident, $count:expr, $body:block) => {
        each_of!(high, usize::div_ceil($count, 8), {
            each!(low < 8, {
                let $index = 8 * high + low;
                if $index < $count $body
            })
        })
    };
}

mod batched;
mod entry;
mod faults;
mod moves;
mod origin;
mod pairs;
mod plain;
mod reductions;
mod scatters;
mod search;
mod sorting;
mod staging;
mod tasks;

#[doc(hidden)]
pub use crate::arch::fail;
pub use staging::{load_staged, store_staged, thread_index};
#[doc(hidden)]
pub use {
    batched::Batch,
    entry::fits_parameters,
    faults::Table,
    origin::{Origin, Shared},
    pairs::Side,
    plain::{Contents, Otherwise},
    reductions::sum_results,
    scatters::add_results,
    staging::Warp,
};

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

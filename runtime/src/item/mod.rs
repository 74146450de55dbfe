//! Items: what a kernel takes and returns, as lists of numbers.

mod arrays;
mod fingerprint;
mod integers;
pub mod order;
mod outline;
mod retract;
mod traits;
pub mod words;

pub use fingerprint::Fingerprint;
pub use outline::{Kind, Outline};
pub use retract::Retract;
pub(crate) use traits::common;
pub use traits::{
    Fits, Item, MaybeReal, NoNumber, Number, OnlyNumbers, Over, Wide, has_only_numbers, has_others, is_flat, step_part,
    sums_in_registers,
};

//! Items: what a kernel takes and returns, as lists of numbers.

mod arrays;
mod fingerprint;
pub mod order;
mod retract;
mod traits;
pub mod words;

pub use fingerprint::Fingerprint;
pub use retract::Retract;
pub use traits::{Item, OnlyNumbers, Wide, has_only_numbers, is_flat, step_part};
